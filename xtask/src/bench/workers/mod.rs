//! The binary's workers on Temporal: how they add up, and what a step costs each process.

mod cluster;
mod cpu;

use std::path::{self, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::{block_on, median};
use crate::workspace;
use cluster::{Cluster, Load, Measured};

const TARGET: f64 = 2.5;
/// There are more steps ready than slots, so the slots are the limit.
const SLOW: Load = Load { cases: 36, steps: 4, command: &["sleep", "1"], slots: 4 };
const QUICK: Load = Load { cases: 200, steps: 10, command: &["true"], slots: 64 };

#[derive(Args)]
pub(crate) struct Workers {
    /// How often each is measured.
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// A `planwright` with the feature `temporal`. By default a release build is made.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

impl Workers {
    pub(super) fn run(self) -> Result<()> {
        let binary = path::absolute(self.binary.map_or_else(|| workspace::release_binary_with("temporal"), Ok)?)?;
        let measure = |load: &Load, workers| -> Result<Vec<Measured>> {
            (0..self.runs).map(|_| block_on(Cluster::start(&binary, load, workers)?.measure())).collect()
        };
        let middle = |runs: &[Measured], figure: fn(&Measured) -> f64| median(runs.iter().map(figure).collect());

        let [one, three] = [measure(&SLOW, 1)?, measure(&SLOW, 3)?].map(|runs| middle(&runs, |it| it.rate));
        println!("{} cases of {} steps of 1 s, and {} slots a worker\n", SLOW.cases, SLOW.steps, SLOW.slots);
        println!("| workers | steps/s |\n| --- | ---: |\n| 1 | {one:.1} |\n| 3 | {three:.1} |");
        println!("| ratio | {:.2} |\n", three / one);

        println!("{} cases of {} steps that run `true`, for each step\n", QUICK.cases, QUICK.steps);
        println!("| | steps/s | Planwright, ms | PostgreSQL, ms | Temporal, ms | bytes in PostgreSQL |");
        println!("| --- | ---: | ---: | ---: | ---: | ---: |");
        for (name, workers) in [("`serve` alone", 0), ("`serve` and a worker", 1)] {
            let runs = measure(&QUICK, workers)?;
            let figures: [fn(&Measured) -> f64; 5] =
                [|it| it.rate, |it| it.ours, |it| it.postgres, |it| it.temporal, |it| it.bytes];
            let [rate, ours, postgres, temporal, bytes] = figures.map(|figure| middle(&runs, figure));
            println!("| {name} | {rate:.0} | {ours:.2} | {postgres:.2} | {temporal:.2} | {bytes:.0} |");
        }
        ensure!(three / one >= TARGET, "three workers are not {TARGET} times as quick as one");
        Ok(())
    }
}
