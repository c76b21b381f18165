//! Holds a cost at a large size to the same cost at a small one.

use std::num::NonZeroU32;

use anyhow::{Result, ensure};

use super::{block_on, median};

pub(super) struct Scaling {
    /// What a size counts.
    pub(super) things: &'static str,
    /// What a cost is for.
    pub(super) unit: &'static str,
    pub(super) runs: NonZeroU32,
    /// How many times dearer it may be at the large size.
    pub(super) worst_ratio: f64,
}

impl Scaling {
    pub(super) fn compare(&self, sizes: [NonZeroU32; 2], micros: impl AsyncFn(u32) -> Result<f64>) -> Result<()> {
        let Scaling { things, unit, runs, worst_ratio } = self;

        // The sizes take turns, so that a machine that gets busier slows both alike. Each sample has a runtime of its
        // own, or the tasks that one leaves behind would be charged to the next.
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..runs.get() {
            for (size, samples) in sizes.into_iter().zip(&mut samples) {
                samples.push(block_on(micros(size.get()))?);
            }
        }

        let costs = samples.map(median);
        for (size, cost) in sizes.into_iter().zip(costs) {
            println!("{size:>7} {things}: {cost:6.1} µs {unit} (median of {runs})");
        }
        let ratio = costs[1] / costs[0];
        println!("{:>width$}: {ratio:6.2}", "ratio", width = things.len() + 8);
        ensure!(ratio <= *worst_ratio, "{unit} costs over {worst_ratio} times as much with {} {things}", sizes[1]);
        Ok(())
    }
}
