//! What a revision leaves of the plan that it replaces: steps that finish, and results that new steps may take.

use planwright_engine_api::{CapabilityName, with_whole_numbers};
use serde_json::Value;

use super::{Phase, Role, State};
use crate::kernel::ItemId;

impl State {
    /// How many revisions have counted against the limit that a revision of this task would count against.
    pub(in crate::kernel) fn revisions_at(&self, task: ItemId) -> u32 {
        self[self.revision_account(task)].task.as_ref().map_or(0, |task| task.revisions)
    }

    /// Each pass of a loop and each undo has a limit of its own, or a long list would use up its goal's.
    pub(super) fn revision_account(&self, task: ItemId) -> ItemId {
        self.lineage(task).find(|&it| self[it].role != Role::Step).unwrap_or(self.goal_of(task).root)
    }

    /// Retires everything inside a task. What has ended is frozen, and what is under way finishes in the task's keeping.
    pub(super) fn replace_steps(&mut self, task: ItemId) {
        let (mut spares, mut under_way) = (Vec::new(), 0);
        for id in self.descendants(task) {
            let newly = !std::mem::replace(&mut self.item_mut(id).replaced, true);
            let inner = self.item_mut(id).task.as_mut().map(|inner| std::mem::take(&mut inner.spares));
            spares.extend(inner.into_iter().flat_map(|spares| spares.into_values()).flatten());
            match self[id].action.leader {
                Some(leader) if newly && !self.may_yield_result(id) && self[id].action.attempt == 0 => {
                    spares.push(leader);
                }
                _ if newly && self.is_write(id) && self.may_yield_result(id) => spares.push(id),
                _ => {}
            }
            if self[id].is_under_way() {
                self.item_mut(id).keeper = Some(task);
                under_way += 1;
            } else if !self[id].phase.has_ended() {
                let error = self.failure_of(id);
                let phase = if error.is_some() { Phase::Failed } else { Phase::Obsolete };
                self.item_mut(id).error = error;
                self.close(id, phase);
            }
        }
        self.task(task).open = under_way;
        if self.agent_of(task).ticks() {
            // The same action again is a new one in a world that moves. And a goal may live for ever, so it must not
            // carry all its old steps along.
            let latest = self[task].task.as_ref().and_then(|task| task.current.as_ref()).map(|plan| plan.first);
            let done =
                self[task].children().iter().filter(|&&it| Some(it) >= latest && self[it].phase == Phase::Completed);
            return self.keep_steps(task, &done.copied().collect::<Vec<_>>());
        }
        for spare in spares {
            if let Some(key) = self.spare_key(spare) {
                self.task(task).spares.entry(key).or_default().push_back(spare);
            }
        }
    }

    /// Forgets the steps of a task that have ended, but for those in `keep`, which is sorted.
    pub(super) fn keep_steps(&mut self, task: ItemId, keep: &[ItemId]) {
        let is_live = |step| [step].into_iter().chain(self.descendants(step)).any(|it| !self[it].phase.has_ended());
        let kept = self[task]
            .children()
            .iter()
            .copied()
            .filter(|&step| keep.binary_search(&step).is_ok() || is_live(step))
            .collect();
        self.task(task).children = kept;
    }

    /// A write of a replaced plan whose result a step with this input may take.
    pub(in crate::kernel) fn spare_for(&self, step: ItemId, input: &Value) -> Option<ItemId> {
        let tasks = self.within_reach(step).filter_map(|task| self[task].task.as_ref());
        let mut pools = tasks.map(|task| &task.spares).filter(|spares| !spares.is_empty()).peekable();
        pools.peek()?;
        let key = (self.capability(step)?.name.clone(), with_whole_numbers(input));
        // Work that has since been reversed must be done again: a drive from a to b, after one back to a.
        let stands = self[step].node().gives.iter().all(|fact| self.facts_at(step).agrees_with(fact));
        let serves =
            |&spare: &ItemId| self.may_yield_result(spare) && (stands || self[spare].phase != Phase::Completed);
        pools.filter_map(|spares| spares.get(&key)).flatten().copied().find(serves)
    }

    /// The writes whose results the steps of a task's next plan may take.
    pub(in crate::kernel) fn reusable(&self, task: ItemId) -> Vec<ItemId> {
        let inside = self.descendants(task);
        let tasks = self.within_reach(task).chain(inside.iter().copied()).filter_map(|task| self[task].task.as_ref());
        let spare = tasks.flat_map(|task| task.spares.values()).flatten().copied();
        spare.chain(inside.iter().copied().filter(|&step| !self[step].replaced && self.is_write(step))).collect()
    }

    pub(super) fn claim_spare(&mut self, step: ItemId, spare: ItemId) {
        if let Some(key) = self.spare_key(spare) {
            for task in self.within_reach(step).skip(1).collect::<Vec<_>>() {
                self.task(task).spares.entry(key.clone()).and_modify(|spares| spares.retain(|&other| other != spare));
            }
        }
        self.item_mut(spare).action.follower = Some(step);
        let input = self[spare].input.clone();
        let step = self.item_mut(step);
        (step.phase, step.input) = (Phase::Following(spare), input);
        step.action.leader = Some(spare);
    }

    /// The action of an earlier plan that may have done this one's work, until this one has taken over its key.
    pub(super) fn unsure_leader(&self, step: ItemId) -> Option<ItemId> {
        self[step].action.leader.filter(|&leader| self[leader].action.unsure && self[step].action.attempt == 0)
    }

    /// The item and those around it. An undo must really run, so it sees nothing of the step that it takes back.
    fn within_reach(&self, item: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(item), |&item| self[item].parent.filter(|_| self[item].role != Role::Undo))
    }

    /// An action that failed unsure has no result, but its key is what keeps the same action from being done twice.
    fn may_yield_result(&self, action: ItemId) -> bool {
        self[action].output.is_some() || self[action].is_under_way() || self[action].action.unsure
    }

    fn spare_key(&self, action: ItemId) -> Option<(CapabilityName, Value)> {
        Some((self.capability(action)?.name.clone(), with_whole_numbers(self[action].input.as_ref()?)))
    }
}
