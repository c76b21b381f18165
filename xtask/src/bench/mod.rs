//! Benchmarks. Each prints its figures, and fails if they break a promise.

mod agents;
mod chain;
mod counting;
mod growth;
mod htn;
mod load;
mod memory;
mod peers;
mod scaling;
#[cfg(target_os = "linux")]
mod workers;

use std::{env, process};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};

use crate::workspace;
use scaling::Scaling;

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
    /// The cost of an agent's tick in a small and in a large crowd, which must be about the same.
    Agents(agents::Agents),
    /// The cost of a search among few and among many memories, which may be 20 times as much.
    Memory(memory::Memory),
    /// The HDDL planner: on a set of problems, or without `--data` on one small problem.
    Htn(htn::Htn),
    /// The same shapes on Planwright, LangGraph and DBOS, each of which has a target.
    Peers(peers::Peers),
    /// The memory that many running cases take, and many waiting ones.
    Load(load::Load),
    /// The time to run, resume, report and list ten times as much, which may be 12 times as long.
    Growth(growth::Growth),
    /// Slow steps on Temporal with one worker and with three, which must be 2.5 times as quick; and the cost of a step.
    #[cfg(target_os = "linux")]
    Workers(workers::Workers),
    #[command(hide = true)]
    LoadStage(load::LoadStage),
    #[command(hide = true)]
    FirstStep(peers::FirstStep),
}

impl Bench {
    pub(crate) fn run(self) -> Result<()> {
        match self.benchmark {
            Benchmark::Htn(htn) if htn.measures_other_processes() => htn.run(),
            #[cfg(target_os = "linux")]
            Benchmark::Workers(workers) => workers.run(),
            Benchmark::FirstStep(child) => child.run(),
            Benchmark::LoadStage(child) => child.run(),
            _ if cfg!(debug_assertions) && !self.debug => rerun_optimised(),
            Benchmark::Chain(chain) => chain.run(),
            Benchmark::Agents(agents) => agents.run(),
            Benchmark::Memory(memory) => memory.run(),
            Benchmark::Htn(htn) => htn.run(),
            Benchmark::Peers(peers) => peers.run(),
            Benchmark::Load(load) => load.run(),
            Benchmark::Growth(growth) => growth.run(),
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

/// The runtime ends with the work, and so does every task that could keep a store open.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
