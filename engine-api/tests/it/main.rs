//! The vocabulary's rules, through its public API.

mod check;
mod expression;
mod plan;
mod warnings;
