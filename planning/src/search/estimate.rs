//! A lower bound on the cost of reaching the goal: the landmark cut of Helmert and Domshlak, over conditions.
//!
//! It pretends that a condition which has held never stops holding, and that an action makes true all that it might.
//! Each round finds a set of actions of which every plan needs one, counts the cheapest, and takes that much off them
//! all, so that nothing is counted twice. Unlike the cost of the dearest condition, this adds up independent ones.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
};

use super::{action::Cost, domain::Domain};

/// No plan from a state in which these conditions hold costs less. `None` means that there is no plan.
pub(super) fn lower_bound(domain: &Domain<'_>, holds: &[bool]) -> Option<Cost> {
    let mut costs = Vec::from_iter(domain.actions.iter().map(|action| action.cost));
    let mut total = 0;
    // Each round makes at least one more action free.
    loop {
        let relaxed = Relaxed::explore(domain, holds, &costs);
        let mut dearest = (0, 0);
        for &condition in &domain.goal {
            dearest = dearest.max((relaxed.reached[condition]?, condition));
        }
        let (1.., condition) = dearest else { return Some(total) };
        let cut = relaxed.cut(domain, condition, &costs);
        let least = cut.iter().map(|&action| costs[action]).min()?;
        cut.iter().for_each(|&action| costs[action] -= least);
        total += least;
    }
}

/// For each condition, whether anything could lead to it.
pub(super) fn reachable(domain: &Domain<'_>, holds: &[bool]) -> Vec<bool> {
    let relaxed = Relaxed::explore(domain, holds, &vec![0; domain.actions.len()]);
    relaxed.reached.iter().map(Option::is_some).collect()
}

struct Relaxed {
    /// For each condition, the cost of the dearest chain of actions on the cheapest way to it.
    reached: Vec<Option<Cost>>,
    enabled: Vec<Enabled>,
}

#[derive(Clone, Copy)]
enum Enabled {
    Never,
    Always,
    /// By the last of its conditions to be reached.
    By(usize),
}

impl Relaxed {
    fn explore(domain: &Domain<'_>, holds: &[bool], costs: &[Cost]) -> Self {
        let Domain { actions, conditions, .. } = domain;
        let (mut reached, mut enabled) = (vec![None; conditions.len()], vec![Enabled::Never; actions.len()]);
        let mut awaited = Vec::from_iter(actions.iter().map(|action| action.requires.len()));
        let provided = |action: usize, start: Cost| {
            actions[action].provides.iter().map(move |&condition| Reverse((start + costs[action], condition)))
        };

        let mut queue = BinaryHeap::from_iter((0..holds.len()).filter(|&it| holds[it]).map(|it| Reverse((0, it))));
        for action in (0..actions.len()).filter(|&it| awaited[it] == 0 && actions[it].barred.is_none()) {
            enabled[action] = Enabled::Always;
            queue.extend(provided(action, 0));
        }
        while let Some(Reverse((cost, condition))) = queue.pop() {
            if reached[condition].is_some() {
                continue;
            }
            reached[condition] = Some(cost);
            for &action in &conditions[condition].required_by {
                awaited[action] -= 1;
                if awaited[action] == 0 {
                    enabled[action] = Enabled::By(condition);
                    queue.extend(provided(action, cost).filter(|Reverse((_, it))| reached[*it].is_none()));
                }
            }
        }
        Relaxed { reached, enabled }
    }

    /// The actions that lead into the zone from which `goal` is had for nothing. None of them is free.
    fn cut(&self, domain: &Domain<'_>, goal: usize, costs: &[Cost]) -> BTreeSet<usize> {
        let (mut zone, mut pending, mut cut) = (BTreeSet::from([goal]), vec![goal], BTreeSet::new());
        while let Some(condition) = pending.pop() {
            for &action in &domain.conditions[condition].providers {
                match self.enabled[action] {
                    Enabled::Never => {}
                    Enabled::By(last) if costs[action] == 0 => pending.extend(zone.insert(last).then_some(last)),
                    Enabled::By(_) | Enabled::Always => _ = cut.insert(action),
                }
            }
        }
        cut.retain(|&action| !matches!(self.enabled[action], Enabled::By(last) if zone.contains(&last)));
        cut
    }
}
