//! The `planwright` binary, as a user meets it. The workers are `sh` scripts, and the tests send signals.

#![cfg(unix)]

mod approval;
mod archive;
mod chat;
mod check;
mod clients;
mod control;
mod crash;
mod crowd;
mod domains;
mod example;
mod formats;
mod hddl;
mod interrupt;
mod limits;
mod memory;
mod model;
mod models;
mod plan;
mod postgres;
mod release_notes;
mod review;
mod routing;
mod run;
mod sandbox;
mod say;
mod schemas;
mod serve;
mod services;
mod setup;
mod store;
mod tasks;
#[cfg(feature = "temporal")]
mod temporal;
mod tools;
mod traces;
mod transcript;
