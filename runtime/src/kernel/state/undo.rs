//! Which steps a goal would have to take back, so that no work is undone twice and none is forgotten.

use std::collections::BTreeSet;

use super::{Kind, Role, State};
use crate::kernel::ItemId;

impl State {
    /// Whether it matters to an undo if this action happened.
    pub(in crate::kernel) fn counts_for_undo(&self, action: ItemId) -> bool {
        self.is_write(action)
            && !self.is_undoing(action)
            && self.lineage(action).any(|it| self[it].node().flow().undo.is_some())
    }

    /// The step that the undo around an item takes back, if there is one around it.
    pub(in crate::kernel) fn undone_by(&self, item: ItemId) -> Option<ItemId> {
        self.lineage(item).find(|&it| self[it].role == Role::Undo).and_then(|undo| self[undo].parent)
    }

    fn is_undoing(&self, item: ItemId) -> bool {
        self.undone_by(item).is_some()
    }

    /// A step has done its work. Work that two plans share is undone once: by the undo that covers more of it, or else
    /// by the newer.
    pub(super) fn note_undo(&mut self, id: ItemId) {
        let item = &self[id];
        if item.node().flow().undo.is_none() || item.kind.is_loop() || self.is_undoing(id) {
            return;
        }
        let (goal, own) = (item.goal, self.writes_of(id));
        // What it did itself has a higher number than it has.
        if own.first().is_some_and(|&oldest| oldest < id) {
            let twins =
                self.goals[goal].undoable.iter().filter(|&&other| self[other].replaced && self.undo_alike(id, other));
            let twins: Vec<_> =
                twins.map(|&other| (other, self.writes_of(other))).filter(|(_, theirs)| !theirs.is_empty()).collect();
            if twins.iter().any(|(_, theirs)| theirs.len() > own.len() && theirs.is_superset(&own)) {
                return;
            }
            let covered = |step: &ItemId| twins.iter().any(|(other, theirs)| other == step && theirs.is_subset(&own));
            self.goals[goal].undoable.retain(|step| !covered(step));
        }
        self.goals[goal].undoable.push(id);
    }

    /// Two undos of one action are alternatives. Where a task is one of the two, only undos that do the same are.
    fn undo_alike(&self, one: ItemId, other: ItemId) -> bool {
        let target = |step: ItemId| self[step].node().flow().undo.as_ref().map(|undo| &undo.target);
        (self[one].kind, self[other].kind) == (Kind::Action, Kind::Action) || target(one) == target(other)
    }

    /// The writes in an item that have a result, each as the action that really made it.
    fn writes_of(&self, id: ItemId) -> BTreeSet<ItemId> {
        let done =
            [id].into_iter().chain(self.descendants(id)).filter(|&it| self.is_write(it) && self[it].output.is_some());
        done.filter_map(|write| std::iter::successors(Some(write), |&it| self[it].action.source).last()).collect()
    }
}
