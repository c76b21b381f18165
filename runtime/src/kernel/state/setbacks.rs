//! How often a goal has gone wrong, and when that is too often.

use std::time::Duration;

use planwright_engine_api::{Abandon, ErrorKind, Note, NoteKind};
use serde_json::json;

use super::{Phase, State};
use crate::kernel::{ItemId, Lesson, Setbacks, memory::Change};

impl State {
    fn abandon(&self, item: ItemId) -> Option<Abandon> {
        let goal = self.goal_of(item);
        goal.goal.abandon.or(self[goal.owner].descriptor.abandon).filter(|_| goal.is_goal())
    }

    fn earlier_setbacks(&self, root: ItemId) -> Option<&Setbacks> {
        self.recollection(root)?.setbacks.as_ref()
    }

    /// A step has failed. That is a setback unless it only passes on the failure of another, was never tried, or is an
    /// intent whose model gave no answer.
    pub(super) fn count_failure(&mut self, id: ItemId) {
        let item = &self[id];
        let is_own = item.task.as_ref().is_none_or(|task| task.trouble.is_none() && !task.went_unanswered);
        let was_tried = item.error.as_ref().is_some_and(|error| error.unmet.is_none());
        if is_own && was_tried && !item.replaced && !item.halted {
            self.count_unless_absorbed(id, id);
        }
    }

    /// A failure blocks a step of `task`. If the plan could do without the failed one until now, it has yet to count.
    pub(super) fn count_last_way(&mut self, task: ItemId, culprit: ItemId) {
        if self[culprit].is_optional() && self.task(task).trouble.is_none() {
            self.count_unless_absorbed(task, culprit);
        }
    }

    fn count_unless_absorbed(&mut self, from: ItemId, failed: ItemId) {
        let kind = self.kind_of(failed);
        if kind != ErrorKind::Rejected && !self.lineage(from).any(|item| self.absorbs(item, kind)) {
            self.failure_at(failed).into_iter().for_each(|failure| self.count_setback(failed, &failure));
        }
    }

    pub(super) fn count_setback(&mut self, item: ItemId, how: &dyn ToString) {
        if self.abandon(item).is_some() {
            let goal = self.goal_mut(item);
            goal.setbacks = Setbacks { count: goal.setbacks.count + 1, last: how.to_string() };
            self.refresh(self.goal_of(item).root);
        }
    }

    /// Why a goal must be given up now, if it must.
    pub(in crate::kernel) fn hopelessness(&self, root: ItemId) -> Option<String> {
        let item = Some(&self[root]).filter(|item| item.is_root() && !item.halted && !item.phase.has_ended())?;
        let limit = self.abandon(root)?.after.get();
        let (own, earlier) = (&self.goals[item.goal].setbacks, self.earlier_setbacks(root));
        let before = earlier.map_or(0, |earlier| earlier.count);
        let all = Some(own.count.saturating_add(before)).filter(|&all| all >= limit)?;
        let times = if all == 1 { "once".to_owned() } else { format!("{all} times") };
        let (whence, last) = match earlier {
            Some(earlier) if own.count == 0 => (" in earlier cases".to_owned(), &earlier.last),
            Some(_) => (format!(", {before} of them in earlier cases"), &own.last),
            None => (String::new(), &own.last),
        };
        let period = self.abandon(root)?.period.filter(|_| earlier.is_some());
        let relief =
            period.map(|period| format!("; that counts for {period}, unless its `setback` is forgotten from memory"));
        Some(format!(
            "it has gone wrong {times}{whence} (`abandon.after`); the last time, {last}{}",
            relief.unwrap_or_default()
        ))
    }

    /// The note by which the same goal is known in other cases, and for how long it counts, if it does.
    pub(in crate::kernel) fn setback_note(&self, root: ItemId) -> Option<(Note, Duration)> {
        let (period, pursuit) = (self.abandon(root)?.period?, self.goal_of(root));
        let goal = &pursuit.goal;
        let particulars = if goal.with.is_empty() { json!(self.definition.context) } else { json!(self[root].input) };
        let mut key = json!([goal.name, goal.description, particulars]);
        key.sort_all_objects();
        let text = if goal.description.is_empty() { goal.name.as_str() } else { &goal.description };
        let shelf = self.shelf(NoteKind::Setback, &pursuit.agent);
        Some((Note::new(shelf, &key.to_string(), text, self.latest), period.duration()))
    }

    fn has_had_an_outage(&self, root: ItemId) -> bool {
        let mut tasks = [root].into_iter().chain(self.descendants(root)).filter_map(|item| self[item].task.as_ref());
        tasks.any(|task| task.went_unanswered)
    }

    /// A goal has ended. One that was given up at once adds nothing, so that its time can run out.
    pub(super) fn remember_setbacks(&mut self, root: ItemId) {
        let Some((note, period)) = self.setback_note(root) else { return };
        let own = self.goal_of(root).setbacks.clone();
        match (&self[root].phase, &self[root].error) {
            (Phase::Completed, _) => self.teach(Lesson::Forget(note.id)),
            _ if own.count > 0 => self.amend(note, Change::Setbacks(own, period)),
            (Phase::Failed, Some(error)) if !self.has_had_an_outage(root) => {
                self.amend(note, Change::Setbacks(Setbacks { count: 1, last: error.to_string() }, period));
            }
            _ => {}
        }
    }
}
