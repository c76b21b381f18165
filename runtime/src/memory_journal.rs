//! A journal that lasts as long as its process.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use async_trait::async_trait;
use indexmap::IndexMap;
use planwright_common_spi::{CaseSummary, Claim, Commit, Journal, JournalError, Letter, MemoryStore};
use planwright_engine_api::CaseId;

use crate::VolatileMemory;

/// Keeps cases in memory. It is the default store, and clones of it share their cases and their notes.
#[derive(Clone, Debug, Default)]
pub struct MemoryJournal(Arc<Mutex<Store>>);

#[derive(Debug, Default)]
struct Store {
    cases: IndexMap<CaseId, (CaseSummary, Vec<String>)>,
    claimed: HashSet<CaseId>,
    letters: Vec<Letter>,
    posted: u64,
    notes: VolatileMemory,
}

struct Release(MemoryJournal, CaseId);

impl MemoryJournal {
    /// An empty journal.
    pub fn new() -> Self {
        MemoryJournal::default()
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Journal for MemoryJournal {
    async fn claim(&self, case: &CaseId) -> Result<Claim, JournalError> {
        match self.store().claimed.insert(case.clone()) {
            true => Ok(Claim::new(case.clone(), Release(self.clone(), case.clone()))),
            false => Err(JournalError::Busy(case.clone())),
        }
    }

    async fn append(&self, claim: &Claim, commit: Commit) -> Result<(), JournalError> {
        let Commit { expected, events, consumes, name, status, at, started, .. } = commit;
        let (mut store, id) = (self.store(), claim.case());
        let found = store.cases.get(id).map_or(0, |(_, stored)| stored.len() as u64);
        if found != expected {
            return Err(JournalError::Conflict { case: id.clone(), expected, found });
        }
        let first = || CaseSummary { id: id.clone(), name, status, driven: false, started, updated: at };
        let (summary, stored) = store.cases.entry(id.clone()).or_insert_with(|| (first(), Vec::new()));
        (summary.status, summary.updated) = (status, at);
        stored.extend(events);
        if !consumes.is_empty() {
            store.letters.retain(|letter| letter.case != *id || !consumes.contains(&letter.number));
        }
        Ok(())
    }

    async fn read(&self, case: &CaseId, after: u64) -> Result<Vec<String>, JournalError> {
        let store = self.store();
        let later = store.cases.get(case).and_then(|(_, events)| events.get(usize::try_from(after).ok()?..));
        Ok(later.unwrap_or_default().to_vec())
    }

    async fn summaries(&self, case: Option<&CaseId>) -> Result<Vec<CaseSummary>, JournalError> {
        let store = self.store();
        let current = |(summary, _): &(CaseSummary, _)| CaseSummary {
            driven: store.claimed.contains(&summary.id),
            ..summary.clone()
        };
        Ok(match case {
            Some(case) => store.cases.get(case).map(current).into_iter().collect(),
            None => store.cases.values().map(current).collect(),
        })
    }

    async fn post(&self, case: &CaseId, text: String) -> Result<(), JournalError> {
        let mut store = self.store();
        store.posted += 1;
        let number = store.posted;
        store.letters.push(Letter { case: case.clone(), number, text });
        Ok(())
    }

    async fn letters(&self, case: Option<&CaseId>) -> Result<Vec<Letter>, JournalError> {
        let store = self.store();
        let wanted =
            |letter: &&Letter| case.map_or_else(|| store.claimed.contains(&letter.case), |case| letter.case == *case);
        Ok(store.letters.iter().filter(wanted).cloned().collect())
    }

    async fn remove(&self, claim: &Claim) -> Result<(), JournalError> {
        let mut store = self.store();
        store.cases.shift_remove(claim.case());
        store.letters.retain(|letter| letter.case != *claim.case());
        Ok(())
    }

    fn memory(&self) -> Option<Arc<dyn MemoryStore>> {
        Some(Arc::new(self.store().notes.clone()))
    }
}

impl Drop for Release {
    fn drop(&mut self) {
        self.0.store().claimed.remove(&self.1);
    }
}
