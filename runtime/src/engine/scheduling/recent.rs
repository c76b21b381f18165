//! The states of the cases that were looked at last. Each step of a scheduled case needs the state in two processes, and
//! to replay the case each time would make a step cost as much as all those before it.

use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use planwright_common_spi::{Journal, JournalError};
use planwright_engine_api::CaseId;

use crate::{kernel::State, lock::lock, record};

const CAPACITY: usize = 512;

type Slot = Arc<tokio::sync::Mutex<Option<Box<State>>>>;

/// The one that was used longest ago comes first.
#[derive(Default)]
pub(in crate::engine) struct Recent(Mutex<IndexMap<CaseId, Slot>>);

impl Recent {
    /// Shows the case as the store has it now.
    pub(super) async fn look<T>(
        &self,
        journal: &dyn Journal,
        case: &CaseId,
        look: impl FnOnce(&State) -> T,
    ) -> Result<T, JournalError> {
        let mut slot = self.slot(case).lock_owned().await;
        let state = caught_up(journal, case, slot.take()).await?;
        Ok(look(slot.insert(state)))
    }

    /// The case as the store has it now, for a driver.
    pub(in crate::engine) async fn take(
        &self,
        journal: &dyn Journal,
        case: &CaseId,
    ) -> Result<Box<State>, JournalError> {
        let known = self.slot(case).lock().await.take();
        caught_up(journal, case, known).await
    }

    /// All its events must be stored.
    pub(in crate::engine) async fn keep(&self, state: Box<State>) {
        let mut slot = self.slot(state.id()).lock_owned().await;
        *slot = Some(state);
    }

    fn slot(&self, case: &CaseId) -> Slot {
        let mut slots = lock(&self.0);
        let slot = slots.shift_remove(case).unwrap_or_default();
        if slots.len() == CAPACITY {
            slots.shift_remove_index(0);
        }
        slots.insert(case.clone(), Arc::clone(&slot));
        slot
    }
}

/// The last known event is read again, since the case may have been pruned and its id given to another.
async fn caught_up(
    journal: &dyn Journal,
    case: &CaseId,
    known: Option<Box<State>>,
) -> Result<Box<State>, JournalError> {
    if let Some(mut state) = known.filter(|state| state.events() > 0)
        && let [last, news @ ..] = &*journal.read(case, state.events() - 1).await?
        && record::time(last) == Some(state.latest())
    {
        news.iter().try_for_each(|text| record::replay(&mut state, text).map(drop))?;
        return Ok(state);
    }
    record::load(journal, case).await.map(Box::new)
}
