//! Facts that a task must leave alone, because one of its callers needs them and nothing could restore them.
//!
//! Without these, a search learns only when the task has ended that it spoilt something at its very start.

use crate::hddl::{
    bounds::bytes,
    facts::{Facts, mix},
    model::FactId,
};

/// A set of facts, each of which must stay as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Protected(u32);

impl Protected {
    pub(super) const NOTHING: Protected = Protected(u32::MAX);
}

/// The sets, as lists that share their tails.
#[derive(Default)]
pub(super) struct Protections(Vec<Link>);

struct Link {
    fact: FactId,
    holds: bool,
    rest: Protected,
    /// Of the whole set, whatever its order.
    hash: u64,
}

impl Protections {
    pub(super) fn with(&mut self, rest: Protected, fact: FactId, holds: bool, facts: &Facts) -> Protected {
        if self.covers(rest, fact, holds) {
            return rest;
        }
        self.0.push(Link { fact, holds, rest, hash: self.hash(rest) ^ mix(facts.hash(fact), holds.into()) });
        Protected(self.0.len() as u32 - 1)
    }

    pub(super) fn covers(&self, set: Protected, fact: FactId, holds: bool) -> bool {
        let mut links = std::iter::successors(self.0.get(set.0 as usize), |link| self.0.get(link.rest.0 as usize));
        links.any(|link| (link.fact, link.holds) == (fact, holds))
    }

    pub(super) fn hash(&self, set: Protected) -> u64 {
        self.0.get(set.0 as usize).map_or(0, |link| link.hash)
    }

    pub(super) fn bytes(&self) -> usize {
        bytes(&self.0)
    }
}
