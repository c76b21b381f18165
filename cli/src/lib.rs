//! The `planwright` command line. To embed the engine in a program, use `planwright-runtime`.

mod arguments;
mod chat;
mod commands;
mod exit;
mod follow;
mod load;
mod log;
mod output;
mod show;
mod stops;
mod store;
#[cfg_attr(not(feature = "temporal"), path = "temporal/absent.rs")]
mod temporal;
mod tokens;
mod watchdog;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use tokio::runtime::Builder;

use arguments::{Arguments, Command};
use exit::{Exit, Failure};

/// Runs the command that the process was given.
#[doc(hidden)]
pub fn main() -> ExitCode {
    let arguments = Arguments::from_arg_matches(&command().get_matches()).unwrap_or_else(|error| error.exit());
    // Workers are processes and the store has a thread of its own, so one thread is enough for one case.
    let mut threads = match arguments.command {
        Command::Serve(_) | Command::Worker(_) => Builder::new_multi_thread(),
        _ => Builder::new_current_thread(),
    };
    let exit = match threads.enable_all().build() {
        Ok(runtime) => {
            let exit = runtime.block_on(commands::perform(arguments));
            // A read of stdin cannot be cancelled, and must not be waited for.
            runtime.shutdown_background();
            exit
        }
        Err(error) => Failure::System(error).report(arguments.json),
    };
    if show::a_result_was_lost() { Exit::Failed } else { exit }.into()
}

/// The commands and their flags, from which the reference is generated.
#[doc(hidden)]
pub fn command() -> clap::Command {
    arguments::with_examples(Arguments::command())
}

/// The manual's programs are compiled and run as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/planning.md")]
struct PlanningGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct LibraryGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/hddl.md")]
struct HddlGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/minds.md")]
struct MindsGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/server.md")]
struct ServerGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/telemetry.md")]
struct TelemetryGuide;
