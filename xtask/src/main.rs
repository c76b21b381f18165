//! The project's own chores, run as `cargo xtask CHORE`.

mod bench;
#[cfg(unix)]
mod chaos;
mod codegen;
mod docs;
mod eval;
mod generated;
#[cfg(unix)]
mod manual;
#[cfg(unix)]
mod services;
mod tidy;
mod workspace;

use clap::Parser;

use bench::Bench;
use eval::Eval;
use generated::Output;

/// The project's own chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Write the JSON Schemas in `schemas/`, from the types.
    Codegen(Output),
    /// Write the reference in `docs/reference/`, from the commands and the types, and what the docs quote of examples.
    Docs(Output),
    /// Run the commands and the cases of the README and the manual.
    #[cfg(unix)]
    Manual(manual::Manual),
    /// Check that dependencies point the right way, and that the pure code is pure.
    Tidy,
    /// Measure an optimised build.
    Bench(Bench),
    /// Kill the real binary at random moments, and compare its journal with its workers' own ledger.
    #[cfg(unix)]
    Chaos(chaos::Chaos),
    /// Run a command beside a scratch PostgreSQL and Temporal on loopback.
    #[cfg(unix)]
    Services(services::Services),
    /// Evaluate models: their plans on public data, and their play in the manor.
    #[command(subcommand)]
    Eval(Eval),
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Codegen(output) => output.update(&codegen::files(), codegen::COMMAND),
        Chore::Docs(output) => output.update(&docs::files()?, docs::COMMAND),
        #[cfg(unix)]
        Chore::Manual(manual) => manual.run(),
        Chore::Tidy => tidy::check(),
        Chore::Bench(bench) => bench.run(),
        #[cfg(unix)]
        Chore::Chaos(chaos) => chaos.run(),
        #[cfg(unix)]
        Chore::Services(services) => services.run(),
        Chore::Eval(eval) => eval.run(),
    }
}
