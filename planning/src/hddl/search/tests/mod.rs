//! Tests that choose the tactics, which a user cannot.

mod generated;
mod tactics;
