//! How long an item should wait, by the weights of the tactic.

use std::cmp::Reverse;

use super::Run;
use crate::hddl::{
    facts::mix,
    search::{
        chart::{CallId, Item},
        frontier::Rank,
    },
};

impl Run<'_, '_> {
    pub(super) fn rank(&mut self, item: &Item) -> Option<Rank> {
        let weights = self.tactic.weights?;
        let counts = [
            (weights.unmet, item.unmet),
            (weights.depth, item.depth),
            (weights.staleness, item.staleness),
            (1, self.estimate(item, item.step)),
        ];
        let cost = counts.iter().map(|&(weight, count)| weight * u64::from(count)).sum();
        Some(Rank { stage: self.chart.stage(item), thrift: Reverse(cost) })
    }

    /// The cost of what is left of an item's stage from a step on.
    pub(super) fn estimate(&mut self, item: &Item, step: u32) -> u32 {
        let Some(weights) = self.tactic.weights.filter(|_| item.call != CallId::ROOT) else { return 0 };
        let step = &self.setting.recipe(item.method).steps[step as usize];
        let mut cost = step.size.saturating_mul(weights.size);
        if weights.hope > 0 {
            self.states.go_to(item.state, &mut self.world.facts);
            let binding = &self.chart.values[item.binding as usize..];
            let missing = step.hopes.iter().filter(|hope| !self.world.may_have(&hope.atom, binding));
            cost = cost.saturating_add(weights.hope * missing.count() as u32);
        }
        cost.saturating_add(self.chart.call(item.call).cost_after)
    }

    /// Freshens an item that is the first to come to this thing, among those that are as far as it is.
    pub(super) fn notice(&mut self, item: &mut Item, thing: u64) {
        let progress = u64::from(self.chart.stage(item)) << 32 | u64::from(item.unmet);
        if self.familiar.insert(mix(mix(0, progress), thing)) {
            item.staleness = 0;
        }
    }
}
