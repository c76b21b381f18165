//! Steps that run beside the others. Once one has begun, nothing waits for it, and it lasts no longer than its scope.

use planwright_engine_api::WorkerScope;

use super::{Role, State};
use crate::kernel::ItemId;

impl State {
    /// If a companion has just begun, lets its task and the steps after it go on without it.
    pub(super) fn set_aside(&mut self, id: ItemId) {
        let item = &self[id];
        if !item.is_companion() || item.role != Role::Step || item.aside {
            return;
        }
        self.item_mut(id).aside = true;
        self.companions.insert((self.host(id), id));
        self.let_go(id);
    }

    /// The task with which a companion ends, unless that is the case.
    fn host(&self, id: ItemId) -> Option<ItemId> {
        let scope = self[id].node().capability(&self.definition).map(|capability| capability.scope);
        (scope != Some(WorkerScope::Case)).then(|| self.task_around(id))
    }

    /// Whether it is a companion, or a pass of one, whose scope has ended.
    pub(in crate::kernel) fn is_dismissed(&self, id: ItemId) -> bool {
        self[id].is_companion() && self.host(id).is_some_and(|host| self[host].phase.has_ended())
    }

    /// The companions that have begun and not ended.
    pub(in crate::kernel) fn open_companions(&self) -> impl Iterator<Item = ItemId> {
        self.companions.iter().map(|&(_, companion)| companion)
    }

    /// An item has ended, which may be a companion, or have some.
    pub(super) fn part_company(&mut self, id: ItemId) {
        if self[id].aside {
            self.companions.remove(&(self.host(id), id));
        }
        let own = self.companions.range((Some(id), ItemId(0))..=(Some(id), ItemId(usize::MAX)));
        for companion in own.map(|&(_, companion)| companion).collect::<Vec<_>>() {
            self.refresh_tree(companion);
        }
    }
}
