//! An agent's tick costs the same in a large crowd as in a small one.

use std::{num::NonZeroU32, time::Instant};

use anyhow::{Result, ensure};
use clap::Args;
use manor_example::{Crowd, Options};

use super::Scaling;

#[derive(Args)]
pub(super) struct Agents {
    /// How many agents the two crowds have. Each is a whole number of the manor's casts.
    #[arg(long, num_args = 2, value_names = ["SMALL", "LARGE"], default_values = ["100", "1000"])]
    #[arg(action = clap::ArgAction::Set)]
    sizes: Vec<NonZeroU32>,
    /// How many ticks are played.
    #[arg(long, default_value = "20")]
    ticks: NonZeroU32,
    /// How many runs of each the median is taken from.
    #[arg(long, default_value = "7")]
    runs: NonZeroU32,
}

impl Agents {
    pub(super) fn run(self) -> Result<()> {
        let scaling = Scaling { things: "agents", unit: "an agent and tick", runs: self.runs, worst_ratio: 2.0 };
        scaling.compare([self.sizes[0], self.sizes[1]], |agents| micros_per_tick(agents, self.ticks))
    }
}

/// The time covers all from checking the definition on: planning, reflection, the journal and the houses' own rules.
async fn micros_per_tick(agents: u32, ticks: NonZeroU32) -> Result<f64> {
    let options = Options::default();
    let cast = options.world.cast().count();
    ensure!((agents as usize).is_multiple_of(cast), "a house has {cast} characters, so {agents} cannot be had");

    let start = Instant::now();
    let (mut crowd, mut played) = (Crowd::open(&options, agents as usize / cast).await?, 0);
    for _ in 0..ticks.get() {
        played += crowd.step().await?;
    }
    Ok(start.elapsed().as_secs_f64() * 1e6 / played as f64)
}
