//! The order in which an agent that ticks sees to things.
//!
//! It has one question or one action out at a time, and picks the next from its own state alone. So however the effects
//! of different agents interleave, each goes the same way.
//!
//! | in a tick it | until |
//! | --- | --- |
//! | ends goals that are met, and makes, mends and reassesses plans | no plan needs it |
//! | reflects, if enough memories are new | it has done so once |
//! | acts, for the most urgent goal that has a ready step | it has used its move |
//!
//! That is one round. A tick that finds the agent still thinking begins no other, or a slow model would never get to act.

use std::{cmp::Reverse, collections::BTreeSet};

use planwright_engine_api::Urgency;

use super::{
    Kind, Phase, Planning, Sort, State,
    agenda::{Need, put},
};
use crate::kernel::{AgentId, Due, ItemId};

#[derive(Clone, Debug, Default)]
pub(super) struct Pace {
    /// Of goals that are equally urgent, the one that it has had longest comes first.
    queue: BTreeSet<(Concern, Reverse<Urgency>, usize, ItemId)>,
    /// Its questions and actions that are out. As a rule there is one at most.
    out: BTreeSet<(Concern, ItemId)>,
    /// How many more turns it may take in this tick. An action leaves none.
    turns: u8,
    /// The tick with which its round began.
    pub(super) round: Option<u64>,
    /// The round in which it last reflected.
    pub(super) reflected_in: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Concern {
    /// To make the call that its model has just chosen, before a new round makes that stale.
    FollowThrough,
    Think,
    Move,
}

impl Pace {
    /// A turn that only says that a step is done is free, once in a tick, so that the next step loses no time.
    pub(super) fn begin_tick(&mut self, tick: u64) {
        self.turns = 2;
        if !matches!(self.out.first(), Some((Concern::Think, _))) {
            self.round = Some(tick);
        }
    }

    pub(super) fn use_turn(&mut self) {
        self.turns = self.turns.saturating_sub(1);
    }

    pub(super) fn use_move(&mut self) {
        self.turns = 0;
    }
}

impl State {
    /// What an agent should see to now, beside what the agenda has for it.
    pub(super) fn next_for(&self, id: AgentId) -> Option<Due> {
        let pace = &self[id].pace;
        let due = |item: ItemId| match self[item].need {
            Some(Need::Queued(_, due)) => Some(due(item)),
            _ => None,
        };
        match pace.queue.first() {
            _ if !pace.out.is_empty() => None,
            Some(&(Concern::FollowThrough | Concern::Think, .., item)) => due(item),
            _ if self.should_reflect(id) => Some(Due::Reflection(id)),
            // The undoing of a case that has been cancelled does not wait for a clock that may well have stopped.
            Some(&(Concern::Move, .., item)) if pace.turns > 0 || self.halt.is_some() => due(item),
            Some(_) | None => None,
        }
    }

    /// Without a clock, each reflection follows from the one before it, so `limits.depth` bounds them.
    fn should_reflect(&self, id: AgentId) -> bool {
        let agent = &self[id];
        let Some(settings) = &agent.descriptor.reflection else { return false };
        let importance = || agent.fresh.iter().map(|memory| u32::from(memory.importance)).sum::<u32>();
        let has_turn = match agent.ticks() {
            true => agent.pace.reflected_in != agent.pace.round,
            false => !agent.is_reflecting && agent.reflections < self.definition.limits.depth,
        };
        has_turn
            && self.halt.is_none()
            && (agent.fresh.len() >= settings.memories || importance() >= settings.importance)
    }

    /// What becomes of the need of an item whose agent ticks.
    pub(super) fn paced(&self, id: ItemId, need: Option<Need>) -> Option<Need> {
        let (item, goal, round) = (&self[id], self.goal_of(id), self.agent_of(id).pace.round);
        let is_idle = item.task.as_ref().is_some_and(|task| task.planning == Planning::Idle);
        if item.is_root() && goal.is_goal() && is_idle && !item.halted && !item.phase.has_ended() {
            round?;
            let is_met = goal.goal.achieved.as_ref().is_some_and(|it| it.holds(self.facts_at(id)) == Ok(true));
            // A step that is in doubt must still be settled.
            let is_met = is_met && !self.descendants(id).into_iter().any(|step| self[step].is_under_way());
            match (is_met, item.expansion()) {
                (true, None) if goal.goal.standing => return None,
                (true, _) => return Some(Need::Queued(Concern::Think, Due::Met)),
                (false, None) if goal.planned_in == round => return None,
                (false, _) => {}
            }
        }
        let due = match need? {
            Need::Now(due) => due,
            Need::Slot => Due::Ready,
            Need::Queued(..) | Need::Retry(_) | Need::Timer(_) | Need::Worker | Need::Planner | Need::Memory => {
                return need;
            }
        };
        let is_new = item.started.is_none() && !item.action.approved;
        let is_new_call = || is_new && item.parent.is_some_and(|parent| self.takes_ticks(parent));
        Some(match (due(id), item.kind) {
            (Due::Ready(_), Kind::Action) if is_new_call() => Need::Queued(Concern::FollowThrough, due),
            (Due::Ready(_), Kind::Action) => Need::Queued(Concern::Move, due),
            (Due::Unplanned(_), _) if self.takes_ticks(id) => Need::Queued(Concern::Move, due),
            (Due::Unplanned(_), _) => Need::Queued(Concern::Think, due),
            (Due::Finished(_), _) if item.is_root() && !item.halted => Need::Queued(Concern::Think, due),
            _ => Need::Now(due),
        })
    }

    /// Whether it is pursued a turn at a tick. The turns for a message cost no tick, though its calls do.
    pub(in crate::kernel) fn takes_ticks(&self, id: ItemId) -> bool {
        self[id].kind == Kind::Pursuit
            && self.agent_of(id).ticks()
            && matches!(self.goal_of(id).sort, Sort::Goal | Sort::Improvising)
    }

    pub(super) fn queue(&mut self, item: ItemId, concern: Concern, present: bool) {
        let entry = (concern, Reverse(self[item].filed_as), self[item].goal, item);
        put(&mut self.agent_mut(self.goal_of(item).owner).pace.queue, entry, present);
    }

    /// Takes note of whether an item keeps its agent waiting. One that waits for a person or a timer does not.
    pub(super) fn count_out(&mut self, id: ItemId) {
        let concern = match self[id].need {
            _ if self[id].is_companion() => None,
            Some(Need::Memory) => Some(Concern::Think),
            Some(Need::Planner) if !self.takes_ticks(id) => Some(Concern::Think),
            Some(Need::Planner | Need::Worker | Need::Retry(_)) => Some(Concern::Move),
            _ => self.is_with_game(id).then_some(Concern::Move),
        };
        let out = &mut self.agent_mut(self.goal_of(id).owner).pace.out;
        [Concern::Think, Concern::Move].into_iter().for_each(|it| put(out, (it, id), concern == Some(it)));
    }

    pub(super) fn is_with_game(&self, id: ItemId) -> bool {
        matches!(self[id].phase, Phase::Waiting(_)) && self.capability(id).is_some_and(|it| it.is_of_world())
    }
}
