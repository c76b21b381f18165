//! How one item's fate reaches the others: along its plan's edges, and up to the items around it.

use std::sync::Arc;

use planwright_engine_api::{AdaptationCause, ErrorKind, Revise, StepError, StepFailure};
use serde_json::Value;

use super::{Item, Kind, Phase, Planning, Role, State};
use crate::kernel::ItemId;

impl State {
    pub(super) fn complete(&mut self, id: ItemId, output: &Arc<Value>) {
        self.item_mut(id).output = Some(Arc::clone(output));
        self.note_result(id);
        self.note_news(id);
        self.note_outcome(id);
        self.credit(id, true);
        self.end(id, Phase::Completed);
    }

    pub(super) fn fail(&mut self, id: ItemId, error: StepError) {
        if let Some(parent) = self[id].parent.filter(|&parent| self[parent].kind == Kind::Pursuit) {
            self.task(parent).turns.rejected |= error.kind == ErrorKind::Rejected;
        }
        self.item_mut(id).error = Some(error);
        // An output of no use does not take the work back.
        if self[id].output.is_some() {
            self.note_result(id);
        }
        self.note_outcome(id);
        self.credit(id, false);
        self.end(id, Phase::Failed);
        self.count_failure(id);
        self.escalate(id, id);
    }

    /// Ends an item, and in the phase `inside` whatever is still open in it. Companions end with their own scopes.
    pub(super) fn drop_tree(&mut self, id: ItemId, inside: Phase, phase: Phase) {
        if let Phase::InDoubt(request) = &self[id].phase {
            let doubt = format!("it may or may not have happened: {}", request.reason);
            self.item_mut(id).error = Some(StepError::failed(doubt));
        }
        for inner in self.descendants(id) {
            let is_apart = !self[id].is_companion() && self.lineage(inner).any(|it| self[it].aside);
            if !self[inner].phase.has_ended() && !is_apart {
                self.close(inner, inside.clone());
            }
        }
        self.end(id, phase);
    }

    /// Ends an item, and tells those that wait for it.
    pub(super) fn end(&mut self, id: ItemId, phase: Phase) {
        self.close(id, phase);
        if !self[id].aside {
            self.let_go(id);
        }
    }

    /// Tells those that wait for an item that they no longer do.
    pub(super) fn let_go(&mut self, id: ItemId) {
        let Item { plan, position, role, parent, keeper, replaced, .. } = &self[id];
        let (plan, position, keeper) = (plan.clone(), *position, *keeper);
        match (*role, *parent) {
            _ if *replaced => {}
            (Role::Pass(_), Some(parent)) if self[parent].kind == Kind::Each => self.release_pass(parent),
            (Role::Pass(_) | Role::Undo, _) => {}
            (Role::Step, _) => {
                for &next in plan.dependants(position) {
                    self.tell(ItemId(id.0 - position + next), id);
                }
            }
        }
        if let Some(follower) = self[id].action.follower {
            self.refresh(follower);
        }
        match keeper {
            Some(keeper) => {
                self.task(keeper).open -= 1;
                self.refresh(keeper);
            }
            None => {
                self.roots.open -= 1;
                self.note_end(id);
            }
        }
    }

    /// Ends an item, and tells nobody.
    pub(super) fn close(&mut self, id: ItemId, phase: Phase) {
        let (now, epoch) = (self.latest, self.epoch);
        self.just_ended.push(id);
        let item = self.item_mut(id);
        (item.ended, item.epoch) = (Some(now), epoch);
        if let Phase::Waiting(request) = std::mem::replace(&mut item.phase, phase)
            && let Some(name) = &request.event
        {
            self.signals.stop_listening(name, id);
            self.signals.listener(name).into_iter().for_each(|next| self.refresh(next));
        }
        self.spending.close(id);
        self.stop_recalling(id);
        self.unload(id);
        self.part_company(id);
        self.refresh(id);
    }

    /// Tells a step that one that it waits for has ended.
    fn tell(&mut self, step: ItemId, ended: ItemId) {
        let (plan, from, to) = (&self[step].plan, self[ended].position, self[step].position);
        let (as_alternative, completed) = (plan.is_alternative(from, to), self[ended].phase == Phase::Completed);
        let passed = self.lets_others_go_on(ended) || plan.is_glance(from, to);
        let culprit = self.culprit(ended).filter(|_| !passed);
        let rejection = culprit.filter(|&culprit| self.kind_of(culprit) == ErrorKind::Rejected);
        let entry = &mut self.item_mut(step).entry;
        // Should the step come to be blocked, no other failure may hide a rejection, which is never planned around.
        entry.culprit = rejection.or(entry.culprit);
        if as_alternative {
            entry.alternatives -= 1;
            entry.passed |= passed;
            if entry.joined || (!completed && entry.alternatives > 0) {
                return;
            }
            entry.joined = entry.passed;
            entry.culprit = entry.culprit.filter(|_| !entry.joined || entry.blocked);
        }
        match (as_alternative, entry.joined, passed) {
            (false, _, true) => entry.awaits -= 1,
            (true, true, _) => {
                entry.awaits -= 1;
                self.make_moot(step);
            }
            (false, _, false) | (true, false, _) => self.block(step, culprit),
        }
        self.refresh(step);
    }

    /// The failure of an optional step does harm only when it blocks one that is not.
    fn block(&mut self, step: ItemId, culprit: Option<ItemId>) {
        let item = self.item_mut(step);
        (item.entry.blocked, item.entry.culprit) = (true, item.entry.culprit.or(culprit));
        if let (Some(parent), Some(culprit)) = (item.parent, item.entry.culprit)
            && !self[step].is_optional()
        {
            self.count_last_way(parent, culprit);
            self.trouble(parent, culprit);
        }
    }

    fn culprit(&self, ended: ItemId) -> Option<ItemId> {
        if self[ended].phase == Phase::Failed { Some(ended) } else { self[ended].entry.culprit }
    }

    /// A `join: any` has gone on. Marks the branches that led only to it.
    fn make_moot(&mut self, join: ItemId) {
        let (plan, first) = (self[join].plan.clone(), join.0 - self[join].position);
        let mut frontier = plan.dependencies(self[join].position).to_vec();
        while let Some(position) = frontier.pop() {
            let step = ItemId(first + position);
            let does_without = |&next: &usize| {
                let later = &self[ItemId(first + next)];
                later.moot
                    || plan.is_glance(position, next)
                    || (later.entry.joined && plan.is_alternative(position, next))
            };
            if self[step].moot || self[step].phase.has_ended() || !plan.dependants(position).iter().all(does_without) {
                continue;
            }
            self.mark_tree(step, |item| item.moot = true);
            frontier.extend(plan.dependencies(position));
        }
    }

    /// `from` cannot succeed, because of `trouble`. Unless that ends there, it is for the item around it to deal with.
    pub(super) fn escalate(&mut self, from: ItemId, trouble: ItemId) {
        let ends_here = self[from].replaced || self.absorbs(from, self.kind_of(trouble));
        if let Some(parent) = self[from].parent.filter(|_| !ends_here) {
            self.trouble(parent, trouble);
        }
    }

    /// A task is revised. A loop starts no further pass. A person's rejection is never planned around.
    pub(super) fn trouble(&mut self, id: ItemId, trouble: ItemId) {
        if self.kind_of(trouble) == ErrorKind::Rejected {
            if !self[id].halted {
                self.task(id).trouble = Some(trouble);
                self.mark_tree(id, |item| item.halted = true);
                self.escalate(id, trouble);
            }
        } else if self.task(id).trouble.is_none() {
            self.task(id).trouble = Some(trouble);
            if let Some(failure) = self.failure_at(trouble).filter(|_| self[id].kind.is_loop()) {
                self.task(id).planning = Planning::Spent(failure.to_string());
                self.escalate(id, trouble);
                self.refresh_tree(id);
            }
            self.pause(id);
            self.refresh(id);
        }
    }

    /// A plan with facts is not looked at until its running steps have ended. Those that wait for a slot must not take
    /// their places meanwhile.
    fn pause(&mut self, id: ItemId) {
        if self.task(id).has_facts() {
            self.refresh_children(id);
        }
    }

    pub(super) fn mark_tree(&mut self, root: ItemId, mark: impl Fn(&mut Item)) {
        [root].into_iter().chain(self.descendants(root)).for_each(|id| mark(self.item_mut(id)));
        self.refresh_tree(root);
    }

    /// Whether neither this item nor any that would hear of its failure can be revised.
    pub(super) fn is_lost(&self, id: ItemId) -> bool {
        let kind =
            self[id].task.as_ref().and_then(|task| task.trouble).map_or(ErrorKind::Failed, |it| self.kind_of(it));
        let mut outwards = std::iter::successors(Some(id), |&it| self[it].parent.filter(|_| !self.absorbs(it, kind)));
        outwards.all(|item| self[item].spent().is_some())
    }

    /// The error of an item that can go no further. It is of the same kind as the failure that caused it.
    pub(in crate::kernel) fn failure_of(&self, id: ItemId) -> Option<StepError> {
        let kind = self[id].task.as_ref()?.trouble.map_or(ErrorKind::Failed, |trouble| self.kind_of(trouble));
        Some(StepError::new(kind, self[id].spent()?))
    }

    /// A step's failure, as a reviser is told of it.
    pub(in crate::kernel) fn failure_at(&self, step: ItemId) -> Option<AdaptationCause> {
        let item = &self[step];
        let failure = StepFailure::new(self.full_id(step), item.node().target(), item.error.clone()?);
        Some(AdaptationCause::StepFailed(failure.input(self.tried_input(step))))
    }

    /// In a plan with facts, and for an agent that ticks, the input tells one action from another, even one that was
    /// refused before it began.
    pub(super) fn tried_input(&self, step: ItemId) -> Arc<Value> {
        let item = &self[step];
        let matters = item.plan.has_facts() || self.agent_of(step).ticks();
        let planned = || matters.then(|| item.node().with.render(self.facts_at(step)).ok())?.map(Arc::new);
        item.input.clone().or_else(planned).unwrap_or_default()
    }

    /// Whether the steps that wait for it need wait no longer, and may run.
    pub(in crate::kernel) fn lets_others_go_on(&self, id: ItemId) -> bool {
        matches!(self[id].phase, Phase::Completed | Phase::Skipped) || self[id].aside || self.is_caught(id)
    }

    /// Whether it failed, and later steps go on all the same.
    pub(in crate::kernel) fn is_caught(&self, id: ItemId) -> bool {
        self[id].phase == Phase::Failed && self.catches(id, self.kind_of(id))
    }

    /// `catch` is for each item of a `for_each`, but for the whole of a `repeat`.
    fn catches(&self, id: ItemId, kind: ErrorKind) -> bool {
        let repeats = self[id].parent.is_some_and(|parent| self[parent].kind == Kind::Repeat);
        !repeats && (self[id].is_companion() || self[id].node().flow().catch.contains(&kind))
    }

    pub(super) fn absorbs(&self, id: ItemId, kind: ErrorKind) -> bool {
        self.catches(id, kind) || self[id].is_optional() || self[id].role == Role::Undo
    }

    pub(super) fn kind_of(&self, failed: ItemId) -> ErrorKind {
        self[failed].error.as_ref().map_or(ErrorKind::Failed, |error| error.kind)
    }

    fn note_result(&mut self, id: ItemId) {
        let step = self.item_mut(id);
        if let Phase::Following(source) = step.phase {
            step.action.source = Some(source);
        }
        self.note_undo(id);
    }

    fn note_news(&mut self, id: ItemId) {
        let (item, goal) = (&self[id], self.goal_of(id));
        let revisable =
            self.revisions_at(goal.root) < self.definition.limits.revisions && self[goal.root].spent().is_none();
        let own_step =
            item.parent == Some(goal.root) && !item.replaced && item.action.source.is_none() && !item.is_companion();
        if goal.goal.revise == Revise::AfterEachStep && revisable && own_step {
            let root = goal.root;
            self.task(root).news = Some(id);
            self.pause(root);
        }
    }
}
