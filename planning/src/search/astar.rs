//! A* over predicted states.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
    fmt, iter,
};

use indexmap::IndexMap;
use planwright_engine_api::Prediction;

use super::{
    action::{Action, Cost},
    domain::Domain,
    estimate,
    explain::Findings,
    state::{State, Values, Writes},
    stubborn,
};

/// An effect can double a value at each step, so a count of states does not bound memory.
const MAX_MEBIBYTES: usize = 128;
const VISITS_BETWEEN_YIELDS: usize = 16;

pub(super) struct Search<'s, 'a> {
    domain: &'s Domain<'a>,
    /// The plan that is sought must leave out some step of each of these.
    failed: &'s [Vec<Step>],
    max_nodes: usize,
    values: Values<'a>,
    nodes: IndexMap<Node<'a>, Way>,
    open: BinaryHeap<Reverse<Open>>,
    /// How often a node has been opened, and roughly the memory that this took.
    opened: usize,
    bytes: usize,
    findings: Findings,
}

pub(super) enum Outcome {
    Found(Vec<Step>),
    Impossible(Findings),
    Stopped(Limit),
}

pub(super) enum Limit {
    Nodes(usize),
    Memory,
}

#[derive(PartialEq)]
pub(super) struct Step {
    pub(super) action: usize,
    input: Prediction,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Node<'a> {
    state: State<'a>,
    /// The steps of failed plans that have been taken again, by plan and position.
    repeated: BTreeSet<(usize, usize)>,
}

/// The cheapest way to a node so far.
struct Way {
    cost: Cost,
    /// The node before it, and the action between them.
    from: Option<(usize, usize)>,
}

/// A node to visit. The fields are in order of rank: of equal totals the nearest to the goal goes first, then the oldest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Open {
    total: Cost,
    remaining: Cost,
    node: usize,
    /// Until then `remaining` is what its parent's bound implies. Most nodes never need one of their own.
    is_estimated: bool,
    /// For each condition, whether it holds.
    holds: Vec<bool>,
}

impl<'s, 'a> Search<'s, 'a> {
    pub(super) fn new(domain: &'s Domain<'a>, failed: &'s [Vec<Step>], max_nodes: usize) -> Self {
        let (values, findings) = (Values::new(domain.real), Findings::default());
        let (nodes, open) = (IndexMap::new(), BinaryHeap::new());
        Search { domain, failed, max_nodes, values, nodes, open, opened: 0, bytes: 0, findings }
    }

    pub(super) async fn run(mut self) -> Outcome {
        let domain = self.domain;
        let holds = Vec::from_iter(domain.conditions.iter().map(|linked| linked.condition.may_hold(domain.real)));
        let Some(remaining) = estimate::lower_bound(domain, &holds) else {
            return Outcome::Impossible(Findings::without_search(estimate::reachable(domain, &holds)));
        };
        self.findings.reached.clone_from(&holds);
        self.open(Node::default(), Way { cost: 0, from: None }, remaining, holds);

        let mut visits = 0;
        while let Some(Reverse(open)) = self.open.pop() {
            if let Some(outcome) = self.visit(open) {
                return outcome;
            }
            visits += 1;
            if visits % VISITS_BETWEEN_YIELDS == 0 {
                tokio::task::yield_now().await;
            }
        }
        Outcome::Impossible(self.findings)
    }

    fn visit(&mut self, mut open: Open) -> Option<Outcome> {
        let cost = open.total - open.remaining;
        if cost > self.nodes[open.node].cost {
            return None;
        }
        if self.domain.goal.iter().all(|&condition| open.holds[condition]) {
            return Some(Outcome::Found(self.steps_to(open.node)));
        }
        // With no rival, a better bound could not change what is visited next.
        if !open.is_estimated && !self.open.is_empty() {
            let remaining = estimate::lower_bound(self.domain, &open.holds)?;
            if remaining > open.remaining {
                (open.total, open.remaining, open.is_estimated) = (cost + remaining, remaining, true);
                self.open.push(Reverse(open));
                return None;
            }
        }
        self.expand(&open, cost).err().map(Outcome::Stopped)
    }

    fn expand(&mut self, open: &Open, cost: Cost) -> Result<(), Limit> {
        let domain = self.domain;
        let parent = self.node(open.node).clone();
        let choices = stubborn::choices(domain, &open.holds, |action| {
            let attempt = domain.actions[action].attempt(&self.values.view(&parent.state), &domain.history);
            attempt.map_err(|obstacle| _ = self.findings.obstacles.entry(action).or_insert(obstacle)).ok()
        });
        for (action, (input, writes)) in choices {
            let Some(node) = self.after(&parent, &Step { action, input }, writes) else { continue };
            let price = domain.actions[action].cost;
            if self.nodes.get(&node).is_some_and(|known| known.cost <= cost + price) {
                continue;
            }
            self.within_limits()?;
            let holds = self.holds_after(action, &node.state, open.holds.clone());
            let way = Way { cost: cost + price, from: Some((open.node, action)) };
            self.open(node, way, open.remaining.saturating_sub(price), holds);
        }
        Ok(())
    }

    /// Where a step leads, unless it changes nothing or completes the repetition of a plan that has failed.
    fn after(&mut self, parent: &Node<'a>, step: &Step, mut writes: Writes<'a>) -> Option<Node<'a>> {
        writes.retain(|(key, _)| self.domain.keys.contains_key(key));
        if !writes.iter().any(|(key, fact)| self.values.would_change(&parent.state, key, fact)) {
            return None;
        }
        let mut node = parent.clone();
        for (plan, steps) in self.failed.iter().enumerate() {
            let fresh = (0..steps.len()).find(|&at| steps[at] == *step && !node.repeated.contains(&(plan, at)));
            node.repeated.extend(fresh.map(|at| (plan, at)));
            if node.repeated.range((plan, 0)..(plan + 1, 0)).count() == steps.len() {
                return None;
            }
        }
        for (key, fact) in writes {
            self.values.write(&mut node.state, key, fact);
        }
        Some(node)
    }

    /// Only the conditions on what the action wrote are evaluated again.
    fn holds_after(&mut self, action: usize, state: &State<'a>, mut holds: Vec<bool>) -> Vec<bool> {
        let Domain { actions, conditions, keys, .. } = self.domain;
        let Action { capability, provides, .. } = &actions[action];
        let facts = self.values.view(state);
        for &touched in capability.writes().filter_map(|key| keys.get(key)).flat_map(|key| &key.conditions) {
            holds[touched] = provides.binary_search(&touched).is_ok() && conditions[touched].condition.may_hold(&facts);
            self.findings.reached[touched] |= holds[touched];
        }
        holds
    }

    fn open(&mut self, node: Node<'a>, way: Way, remaining: Cost, holds: Vec<bool>) {
        self.opened += 1;
        self.bytes += node.state.bytes() + node.repeated.len() * size_of::<(usize, usize)>() + holds.len();
        let total = way.cost + remaining;
        let (node, _) = self.nodes.insert_full(node, way);
        self.open.push(Reverse(Open { total, remaining, node, is_estimated: false, holds }));
    }

    fn within_limits(&self) -> Result<(), Limit> {
        if self.opened >= self.max_nodes {
            return Err(Limit::Nodes(self.max_nodes));
        }
        if self.bytes + self.values.bytes() > MAX_MEBIBYTES << 20 { Err(Limit::Memory) } else { Ok(()) }
    }

    fn steps_to(&self, goal: usize) -> Vec<Step> {
        let way = iter::successors(self.nodes[goal].from, |&(before, _)| self.nodes[before].from);
        let mut steps = Vec::from_iter(way.map(|(before, action)| {
            let facts = self.values.view(&self.node(before).state);
            Step { action, input: self.domain.actions[action].capability.with.predict(&facts) }
        }));
        steps.reverse();
        steps
    }

    fn node(&self, number: usize) -> &Node<'a> {
        self.nodes.get_index(number).expect("nodes are never removed").0
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Nodes(limit) => write!(f, "its limit of {limit} states"),
            Limit::Memory => write!(f, "its limit of {MAX_MEBIBYTES} MiB of predicted facts"),
        }
    }
}
