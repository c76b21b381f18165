//! Scenarios in, traces out, on tokio's paused clock.

#[cfg(feature = "planning")]
mod abandonment;
mod archive;
mod branches;
mod consensus;
mod engine;
#[cfg(feature = "planning")]
mod facts;
mod formats;
mod game;
#[cfg(feature = "planning")]
mod games;
#[cfg(feature = "planning")]
mod generated;
#[cfg(feature = "planning")]
mod hddl;
mod human;
mod limits;
mod loops;
mod memory;
#[cfg(feature = "planning")]
mod models;
mod personality;
#[cfg(feature = "planning")]
mod planning;
#[cfg(feature = "planning")]
mod precedents;
mod recovery;
mod reflection;
#[cfg(feature = "planning")]
mod revision;
mod risk;
mod routing;
mod scene;
mod scheduling;
#[cfg(feature = "planning")]
mod scopes;
mod service;
#[cfg(feature = "planning")]
mod simulation;
#[cfg(feature = "planning")]
mod spans;
mod steps;
mod stores;
#[cfg(feature = "planning")]
mod thinking;
mod ticks;
mod turns;
mod undo;
mod waits;
#[cfg(feature = "planning")]
mod why;
mod world;
