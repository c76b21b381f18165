//! The order in which goals and messages may start.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
};

use planwright_engine_api::AgentName;

use super::{Phase, State, agenda::put};
use crate::kernel::ItemId;

/// Which goals and messages are open, kept sorted so that starting one never looks at all the others.
#[derive(Clone, Debug, Default)]
pub(super) struct Roots {
    /// How many goals and messages have not ended.
    pub(super) open: usize,
    active: BTreeSet<(Reverse<i32>, usize)>,
    unplanned: BTreeSet<(Reverse<i32>, usize)>,
    pub(super) messages: usize,
    pub(super) message_keys: HashSet<String>,
    pub(super) last_message: HashMap<AgentName, usize>,
}

impl State {
    /// Takes note of what has become of a goal or a message, and tells those that it was in the way of.
    pub(super) fn refresh_root(&mut self, root: ItemId) {
        let (index, ended) = (self[root].goal, self[root].phase.has_ended());
        if self.goals[index].is_goal() && !self.agent_of(root).ticks() {
            let (rank, planned) = ((Reverse(self.goals[index].goal.priority), index), self[root].expansion().is_some());
            put(&mut self.roots.active, rank, !ended);
            put(&mut self.roots.unplanned, rank, !ended && !planned);
        }
        for waiter in [root].into_iter().chain(std::mem::take(&mut self.goals[index].waiters)) {
            self.refresh(waiter);
            if let Some(other) = self.in_the_way_of(waiter).filter(|_| self[waiter].phase == Phase::Pending) {
                self.goals[other].waiters.push(waiter);
            }
        }
    }

    /// What must get further before this root may start. For a message that is the one before it. For a goal it is a
    /// higher goal that has no plan yet, or whose plan writes with one of this goal's capabilities. The goals of an
    /// agent that ticks are in nobody's way, since they take turns.
    pub(super) fn in_the_way_of(&self, root: ItemId) -> Option<usize> {
        let own = self.goal_of(root);
        if let Some(message) = own.message() {
            return message.previous.filter(|&previous| !self[self.goals[previous].root].phase.has_ended());
        }
        self[root].expansion().filter(|_| !self.agent_of(root).ticks())?;
        let higher = ..(Reverse(own.goal.priority), 0);
        let overlaps = |(_, other): &&(_, usize)| !self.goals[*other].writes.is_disjoint(&own.writes);
        let rival = || self.roots.active.range(higher).rev().take_while(|_| !own.writes.is_empty()).find(overlaps);
        self.roots.unplanned.range(higher).next_back().or_else(rival).map(|&(_, other)| other)
    }

    /// A goal is ranked by its priority, so this must come before any change to that.
    pub(super) fn unrank(&mut self, root: ItemId) {
        let rank = (Reverse(self.goal_of(root).goal.priority), self[root].goal);
        self.roots.active.remove(&rank);
        self.roots.unplanned.remove(&rank);
    }
}
