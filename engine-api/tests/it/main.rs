//! The vocabulary's rules, through its public API.

mod check;
mod expression;
mod limits;
mod mind;
mod plan;
mod warnings;
