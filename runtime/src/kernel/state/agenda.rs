//! What each item needs next, kept sorted so that finding the next thing to do never scans the plan.
//!
//! An item's need follows from the state alone. `apply` calls [`State::refresh`] on each item that an event touches.

use std::{cmp::Reverse, collections::BTreeSet};

use planwright_engine_api::{Dispatch, Timestamp, Urgency, WorkerSpec};

use super::{Kind, Phase, Planning, Request, Role, State, Task, pace::Concern};
use crate::kernel::{AgentId, Due, ItemId};

#[derive(Clone, Copy, Debug)]
pub(super) enum Need {
    /// The kernel can see to it at once.
    Now(fn(ItemId) -> Due),
    /// It waits for its turn among the items of an agent that ticks.
    Queued(Concern, fn(ItemId) -> Due),
    /// An action is ready, and may start when fewer than `limits.parallel` run.
    Slot,
    Retry(Timestamp),
    /// A wait is over at this time, unless the outside ends it sooner.
    Timer(Timestamp),
    Worker,
    /// A planner or a model.
    Planner,
    /// The memory store. Like a worker it takes a slot, so that a long list does not all recall at once.
    Memory,
}

/// The most urgent goal's items come first, and among them the oldest.
type Rank = (Reverse<Urgency>, ItemId);

#[derive(Clone, Debug, Default)]
pub(super) struct Agenda {
    now: BTreeSet<Rank>,
    slot: BTreeSet<Rank>,
    retries: BTreeSet<(Timestamp, ItemId)>,
    timers: BTreeSet<(Timestamp, ItemId)>,
    workers: BTreeSet<ItemId>,
    /// Those of the `workers` that are companions, and take no slot.
    companions: BTreeSet<ItemId>,
    planners: BTreeSet<ItemId>,
    recalls: BTreeSet<ItemId>,
    /// The agents that have something of their own to see to.
    agents: BTreeSet<AgentId>,
}

impl Agenda {
    pub(super) fn needs_only_the_outside(&self) -> bool {
        let Agenda { now, slot, retries, workers, planners, agents, .. } = self;
        agents.is_empty()
            && now.is_empty()
            && slot.is_empty()
            && retries.is_empty()
            && workers.is_empty()
            && planners.is_empty()
    }
}

pub(super) fn put<T: Ord>(set: &mut BTreeSet<T>, entry: T, present: bool) {
    _ = if present { set.insert(entry) } else { set.remove(&entry) };
}

impl State {
    /// What the kernel should be told next, most pressing first. Processing one changes the rest, so ask again.
    pub fn due(&self, now: Timestamp) -> impl Iterator<Item = Due> {
        let Agenda { now: at_once, slot, retries, agents, .. } = &self.agenda;
        let at_once = at_once.iter().filter_map(|&(_, item)| match self[item].need {
            Some(Need::Now(due)) => Some(due(item)),
            _ => None,
        });
        let passed = move |&(at, item): &(Timestamp, ItemId)| (at <= now).then_some(item);
        let actions = retries.iter().map_while(passed).chain(slot.iter().map(|&(_, item)| item));
        let of_agents = agents.iter().filter_map(|&agent| self.next_for(agent));
        // A case ends only when its lessons are kept, but its companions are dismissed before, since they add to those.
        let may_end = self.learning.lessons.is_empty() || !self.companions.is_empty();
        let over = self.events > 0 && self.is_over() && self.ending.is_none() && may_end;
        at_once
            .chain(self.timers_run(now).map(Due::Elapsed))
            .chain(of_agents.chain(actions.map(Due::Ready)).take(self.free_slots()))
            .chain(over.then_some(Due::End))
    }

    pub(super) fn timers_run(&self, now: Timestamp) -> impl Iterator<Item = ItemId> {
        self.agenda.timers.iter().map_while(move |&(at, item)| (at <= now).then_some(item))
    }

    /// When something next falls due by the clock alone.
    pub fn next_timer(&self) -> Option<Timestamp> {
        let retry = self.agenda.retries.first().filter(|_| self.free_slots() > 0);
        retry.into_iter().chain(self.agenda.timers.first()).map(|&(at, _)| at).min()
    }

    /// The items whose [effects](Self::effect) have been requested, and have not been answered.
    pub fn awaited(&self) -> impl Iterator<Item = ItemId> {
        self.agenda.workers.iter().chain(&self.agenda.planners).copied()
    }

    /// The `base` of the effect that an item awaits, if it awaits one. An answer that names another is stale.
    pub fn awaited_base(&self, id: ItemId) -> Option<u32> {
        let item = self.get(id)?;
        match item.need? {
            Need::Worker => Some(item.action.attempt),
            Need::Planner => item.task.as_ref().map(|task| task.version),
            Need::Now(_) | Need::Queued(..) | Need::Slot | Need::Retry(_) | Need::Timer(_) | Need::Memory => None,
        }
    }

    /// Whether it has a [trip](Self::trip) to make.
    pub fn awaits_memory(&self) -> bool {
        !self.learning.lessons.is_empty() || !self.agenda.recalls.is_empty()
    }

    pub(in crate::kernel) fn recalling(&self) -> impl Iterator<Item = ItemId> {
        self.agenda.recalls.iter().copied()
    }

    pub(in crate::kernel) fn is_recalling(&self, item: ItemId) -> bool {
        self.agenda.recalls.contains(&item)
    }

    /// How many actions are with their workers.
    pub fn running(&self) -> usize {
        self.agenda.workers.len()
    }

    /// Whether this is due. A signal that says otherwise is stale.
    pub(in crate::kernel) fn is_due(&self, due: Due, now: Timestamp) -> bool {
        let need = |item| self.get(item).and_then(|item| item.need);
        match due {
            Due::End => self.due(now).any(|due| due == Due::End),
            Due::Elapsed(item) => matches!(need(item), Some(Need::Timer(at)) if at <= now),
            Due::Reflection(agent) => self.agenda.agents.contains(&agent) && self.next_for(agent) == Some(due),
            Due::Ready(item)
            | Due::Unplanned(item)
            | Due::Finished(item)
            | Due::Stranded(item)
            | Due::Met(item)
            | Due::Hopeless(item) => match need(item) {
                Some(Need::Queued(..)) => self.next_for(self.goal_of(item).owner) == Some(due),
                Some(Need::Now(wanted)) => wanted(item) == due,
                Some(Need::Slot) => due == Due::Ready(item) && self.free_slots() > 0,
                Some(Need::Retry(at)) => due == Due::Ready(item) && self.free_slots() > 0 && at <= now,
                Some(Need::Timer(_) | Need::Worker | Need::Planner | Need::Memory) | None => false,
            },
        }
    }

    fn free_slots(&self) -> usize {
        let slots = match self.definition.dispatch {
            Dispatch::Sequential => 1,
            _ => self.definition.limits.parallel as usize,
        };
        slots.saturating_sub(self.running() - self.agenda.companions.len() + self.agenda.recalls.len())
    }

    pub(super) fn refresh(&mut self, item: ItemId) {
        let owner = self.goal_of(item).owner;
        let need = self.pressing_need(item).or_else(|| match self[owner].ticks() && !self[item].is_companion() {
            true => self.paced(item, self.need(item)),
            false => self.need(item),
        });
        self[item].need.into_iter().for_each(|old| self.file(item, old, false));
        (self.item_mut(item).need, self.item_mut(item).filed_as) = (need, self.goal_of(item).urgency);
        need.into_iter().for_each(|need| self.file(item, need, true));
        if self[owner].ticks() {
            self.count_out(item);
        }
        self.refresh_agent(owner);
    }

    pub(super) fn refresh_agent(&mut self, agent: AgentId) {
        if self[agent].has_mind() {
            let is_due = self.next_for(agent).is_some();
            put(&mut self.agenda.agents, agent, is_due);
        }
    }

    fn file(&mut self, item: ItemId, need: Need, present: bool) {
        let (rank, agenda) = ((Reverse(self[item].filed_as), item), &mut self.agenda);
        match need {
            Need::Now(_) => put(&mut agenda.now, rank, present),
            Need::Queued(concern, _) => self.queue(item, concern, present),
            Need::Slot => put(&mut agenda.slot, rank, present),
            Need::Retry(at) => put(&mut agenda.retries, (at, item), present),
            Need::Timer(at) => put(&mut agenda.timers, (at, item), present),
            Need::Worker => {
                put(&mut agenda.workers, item, present);
                put(&mut agenda.companions, item, present && self.items[item.0].is_companion());
            }
            Need::Memory => put(&mut agenda.recalls, item, present),
            Need::Planner => put(&mut agenda.planners, item, present),
        }
    }

    pub(super) fn refresh_tree(&mut self, root: ItemId) {
        self.refresh(root);
        self.descendants(root).into_iter().for_each(|item| self.refresh(item));
    }

    /// What comes before all else that an item needs, whatever its phase and its agent's pace.
    fn pressing_need(&self, id: ItemId) -> Option<Need> {
        match &self[id] {
            item if item.phase.has_ended() => None,
            _ if self.is_dismissed(id) => Some(Need::Now(Due::Stranded)),
            item if item.halted => None,
            _ if self.hopelessness(id).is_some() => Some(Need::Now(Due::Hopeless)),
            _ => self.learning.asked.contains_key(&id).then_some(Need::Memory),
        }
    }

    fn need(&self, id: ItemId) -> Option<Need> {
        const STRANDED: Need = Need::Now(Due::Stranded);
        let item = &self[id];
        // A cancelled case still has to know whether there is something to undo.
        let cancelled = || item.halted && self.is_cancelled() && !self.counts_for_undo(id);
        match (&item.phase, item.parent) {
            (Phase::Completed | Phase::Skipped | Phase::Failed | Phase::Cancelled | Phase::Obsolete, _) => None,
            (Phase::Running, _) if cancelled() && self.capability(id).is_some_and(|it| it.is_repeatable()) => {
                Some(STRANDED)
            }
            (Phase::Running, _) => Some(Need::Worker),
            // Like a worker, a game may be at it already, so its act is left to finish.
            (Phase::Waiting(request), _) if self.is_with_game(id) => {
                cancelled().then_some(STRANDED).or(request.expires.map(Need::Timer))
            }
            (Phase::InDoubt(_), _) => cancelled().then_some(STRANDED),
            (Phase::Open, _) | (Phase::Pending, None) => self.task_need(id, item.task.as_ref()?),
            _ if item.halted => Some(STRANDED),
            (Phase::Held(_) | Phase::Waiting(_), _) if item.moot => Some(STRANDED),
            (Phase::Pending | Phase::Held(_), Some(parent)) if self.is_unstarted_pass_of_failed_loop(id, parent) => {
                Some(STRANDED)
            }
            (Phase::Held(request) | Phase::Waiting(request), _) => self.wait_ends(id, request).map(Need::Timer),
            (Phase::BackingOff { until }, _) => Some(Need::Retry(*until)),
            (Phase::Following(leader), _) => self[*leader].phase.has_ended().then_some(Need::Slot),
            // A blocked step is not cancelled while a revision may still make it obsolete.
            (Phase::Pending, Some(parent)) if item.entry.blocked => {
                (item.is_optional() || item.moot || self.is_lost(parent)).then_some(STRANDED)
            }
            (Phase::Pending, Some(parent)) => {
                let around = &self[parent];
                let open = around.phase == Phase::Open && around.task.as_ref().is_some_and(|task| !task.is_reviewing());
                let has_begun = item.is_under_way() || item.aside;
                let ready = has_begun || item.role == Role::Undo || (item.entry.awaits == 0 && open);
                let works =
                    self.capability(id).is_some_and(|it| !it.worker.as_ref().is_some_and(WorkerSpec::only_waits));
                ready.then_some(if works && !item.is_companion() { Need::Slot } else { Need::Now(Due::Ready) })
            }
        }
    }

    fn task_need(&self, id: ItemId, task: &Task) -> Option<Need> {
        let (item, goal) = (&self[id], self.goal_of(id));
        let once_idle = |due| (task.open == 0).then_some(Need::Now(due));
        if item.is_root() && goal.failing.is_some() && !goal.undoable.is_empty() {
            // An undo that waits to be settled does not hold up the others.
            let passed = |undo: ItemId| self[undo].phase.has_ended() || matches!(self[undo].phase, Phase::InDoubt(_));
            return goal.undoing.map_or(task.open == 0, passed).then_some(Need::Now(Due::Finished));
        }
        match (&task.planning, item.kind) {
            _ if item.halted => once_idle(Due::Finished),
            (Planning::Asked(_), _) => match &task.referral {
                Some(referral) => referral.approved.then_some(Need::Now(Due::Unplanned)),
                None => Some(Need::Planner),
            },
            (Planning::Idle, Kind::Task)
                if task.current.is_none() || task.trouble.or(task.news).is_some() || task.review.is_some() =>
            {
                let is_settling = task.has_facts() && task.children.iter().any(|&step| self[step].is_under_way());
                (!is_settling).then_some(Need::Now(Due::Unplanned))
            }
            (Planning::Idle, _) if item.phase == Phase::Pending => {
                self.in_the_way_of(id).is_none().then_some(Need::Now(Due::Ready))
            }
            (Planning::Idle, Kind::Pursuit) => once_idle(Due::Unplanned),
            (Planning::Idle | Planning::Spent(_), _) => once_idle(Due::Finished),
        }
    }

    fn is_unstarted_pass_of_failed_loop(&self, id: ItemId, parent: ItemId) -> bool {
        matches!(self[id].role, Role::Pass(_)) && !self[id].is_under_way() && self[parent].spent().is_some()
    }

    /// A signal counts from when it came. So if a case sleeps through both a signal and a deadline, the earlier wins.
    fn wait_ends(&self, id: ItemId, request: &Request) -> Option<Timestamp> {
        let signal = request.event.as_ref().and_then(|name| self.signals.offer(name, id)).map(|(at, _)| *at);
        let escalates = request.offer.as_ref().and_then(|offer| offer.escalates);
        [signal, request.until, escalates, request.expires].into_iter().flatten().min()
    }
}
