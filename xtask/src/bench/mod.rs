//! Benchmarks. Each prints its figures, and fails if they break a promise.

mod chain;

use std::{env, process};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};

use crate::workspace;

#[derive(Args)]
pub(crate) struct Bench {
    #[command(subcommand)]
    benchmark: Benchmark,
    /// Measure this build even if it is a debug one, to try a benchmark out.
    #[arg(long, global = true)]
    debug: bool,
}

#[derive(Subcommand)]
enum Benchmark {
    /// The cost of a step in a short and in a long chain, which must be about the same.
    Chain(chain::Chain),
}

impl Bench {
    pub(crate) fn run(self) -> Result<()> {
        if cfg!(debug_assertions) && !self.debug {
            return rerun_optimised();
        }
        match self.benchmark {
            Benchmark::Chain(chain) => chain.run(),
        }
    }
}

fn rerun_optimised() -> Result<()> {
    let mut cargo = workspace::cargo();
    // A release build that had debug assertions would start itself again for ever.
    cargo.args(["run", "--release", "--config=profile.release.debug-assertions=false", "--package=xtask", "--"]);
    let status = cargo.args(env::args_os().skip(1)).status().context("cannot run cargo")?;
    process::exit(status.code().unwrap_or(1))
}
