//! The states that a search has reached, as a tree of changes to one world.
//!
//! No state is ever copied. To go from one to another, the world undoes changes up to their common ancestor and redoes
//! those below it, which for a depth-first search is an undo trail.

use crate::hddl::{bounds::bytes, facts::Facts, model::FactId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StateId(u32);

impl StateId {
    pub(super) const START: StateId = StateId(0);
}

pub(super) struct States {
    states: Vec<State>,
    /// The facts in which each state differs from its parent, one state after the other.
    changes: Vec<FactId>,
    /// The state that the world is in.
    current: StateId,
}

#[derive(Clone, Copy)]
struct State {
    /// The exclusive or of the hashes of the facts in which it differs from the start.
    hash: u64,
    parent: StateId,
    /// Where its changes end.
    end: u32,
    /// How many states lie on the way to it from the start.
    distance: u32,
}

impl States {
    pub(super) fn new() -> States {
        let start = State { hash: 0, parent: StateId::START, end: 0, distance: 0 };
        States { states: vec![start], changes: Vec::new(), current: StateId::START }
    }

    /// Records the state that the world has come to by these changes.
    pub(super) fn advance(&mut self, changes: &[FactId], facts: &Facts) -> StateId {
        if !changes.is_empty() {
            let hash = changes.iter().fold(self.hash(self.current), |hash, &fact| hash ^ facts.hash(fact));
            self.changes.extend_from_slice(changes);
            let (end, distance) = (self.changes.len() as u32, self.distance(self.current) + 1);
            self.states.push(State { hash, parent: self.current, end, distance });
            self.current = StateId(self.states.len() as u32 - 1);
        }
        self.current
    }

    /// Puts the world in a state, and counts the facts that were flipped. Flips commute, so their order is free.
    pub(super) fn go_to(&mut self, target: StateId, facts: &mut Facts) -> usize {
        let (mut ends, mut flipped) = ([self.current.0 as usize, target.0 as usize], 0);
        while ends[0] != ends[1] {
            // A state is younger than its ancestors, so the younger end is not the common one.
            let younger = &mut ends[usize::from(ends[1] > ends[0])];
            let changes = &self.changes[self.states[*younger - 1].end as usize..self.states[*younger].end as usize];
            changes.iter().for_each(|&fact| facts.flip(fact));
            flipped += changes.len();
            *younger = self.states[*younger].parent.0 as usize;
        }
        self.current = target;
        flipped
    }

    pub(super) fn hash(&self, state: StateId) -> u64 {
        self.states[state.0 as usize].hash
    }

    pub(super) fn distance(&self, state: StateId) -> u32 {
        self.states[state.0 as usize].distance
    }

    pub(super) fn bytes(&self) -> usize {
        bytes(&self.states) + bytes(&self.changes)
    }
}
