//! A step costs the same in a long plan as in a short one.

use std::{num::NonZeroU32, time::Instant};

use anyhow::{Result, ensure};
use clap::Args;
use planwright_runtime::{Engine, Goal};

use super::{Scaling, counting};

#[derive(Args)]
pub(super) struct Chain {
    /// How many steps the two chains have.
    #[arg(long, num_args = 2, value_names = ["SHORT", "LONG"], default_values = ["1000", "100000"])]
    #[arg(action = clap::ArgAction::Set)]
    sizes: Vec<NonZeroU32>,
    /// How many runs of each the median is taken from.
    #[arg(long, default_value = "7")]
    runs: NonZeroU32,
}

impl Chain {
    pub(super) fn run(self) -> Result<()> {
        Scaling { things: "steps", unit: "a step", runs: self.runs, worst_ratio: 2.0 }
            .compare([self.sizes[0], self.sizes[1]], micros_per_step)
    }
}

/// The time covers all of `Engine::run`: checking, planning, running, the journal and the report.
async fn micros_per_step(steps: u32) -> Result<f64> {
    let engine = counting::with_pass(Engine::builder()).build()?;
    let goal = Goal::new("chain", "Count the steps.").steps(counting::chain("pass", steps));

    let start = Instant::now();
    let report = engine.run(goal).await?;
    let time = start.elapsed();

    ensure!(*report.goals[0].output == steps, "the chain broke: {}", report.reason.unwrap_or_default());
    Ok(time.as_secs_f64() * 1e6 / f64::from(steps))
}
