//! Scenarios in, traces out, on tokio's paused clock.

mod branches;
mod consensus;
mod engine;
#[cfg(feature = "planning")]
mod facts;
#[cfg(feature = "planning")]
mod generated;
#[cfg(feature = "planning")]
mod hddl;
mod loops;
#[cfg(feature = "planning")]
mod models;
#[cfg(feature = "planning")]
mod planning;
mod recovery;
#[cfg(feature = "planning")]
mod revision;
mod service;
mod steps;
mod stores;
mod turns;
mod undo;
mod waits;
mod world;

mod archive;
#[cfg(feature = "planning")]
mod why;
