//! A journal that lasts as long as its process.

use std::{
    collections::{BTreeSet, HashSet},
    ops::Range,
    sync::{Arc, Mutex, MutexGuard},
};

use async_trait::async_trait;
use indexmap::IndexMap;
use planwright_common_spi::{Backlog, CaseSummary, Claim, Commit, Journal, JournalError, Letter, Listing, MemoryStore};
use planwright_engine_api::{CaseId, Timestamp};

use crate::{VolatileMemory, lock::lock};

/// Keeps cases in memory. It is the default store, and clones of it share their cases and their notes.
#[derive(Clone, Debug, Default)]
pub struct VolatileJournal(Arc<Mutex<Store>>);

#[derive(Debug, Default)]
struct Store {
    /// In the order of their numbers.
    cases: IndexMap<CaseId, Case>,
    created: u64,
    /// When each case that will need a driver does so, with its number.
    schedule: BTreeSet<(Timestamp, u64)>,
    claimed: HashSet<CaseId>,
    letters: Vec<Letter>,
    posted: u64,
    notes: VolatileMemory,
}

#[derive(Debug)]
struct Case {
    summary: CaseSummary,
    due: Option<Timestamp>,
    events: Vec<String>,
}

struct Release(VolatileJournal, CaseId);

impl VolatileJournal {
    /// An empty journal.
    pub fn new() -> Self {
        VolatileJournal::default()
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        lock(&self.0)
    }
}

impl Store {
    fn summary(&self, case: &Case) -> CaseSummary {
        case.summary.clone().driven(self.claimed.contains(&case.summary.id))
    }

    /// The cases that have these numbers, oldest first.
    fn among(&self, numbers: Range<u64>) -> impl DoubleEndedIterator<Item = &Case> {
        let place = |number| self.cases.partition_point(|_, case| case.summary.number < number);
        self.cases[place(numbers.start)..place(numbers.end)].values()
    }
}

#[async_trait]
impl Journal for VolatileJournal {
    async fn claim(&self, case: &CaseId) -> Result<Claim, JournalError> {
        match self.store().claimed.insert(case.clone()) {
            true => Ok(Claim::new(case.clone(), Release(self.clone(), case.clone()))),
            false => Err(JournalError::Busy(case.clone())),
        }
    }

    async fn append(&self, claim: &Claim, commit: Commit) -> Result<(), JournalError> {
        let Commit { expected, events, consumes, name, status, due, at, started, .. } = commit;
        let (store, id) = (&mut *self.store(), claim.case());
        let found = store.cases.get(id).map_or(0, |case| case.events.len() as u64);
        if found != expected {
            return Err(JournalError::Conflict { case: id.clone(), expected, found });
        }
        let case = store.cases.entry(id.clone()).or_insert_with(|| {
            store.created += 1;
            let (id, number) = (id.clone(), store.created);
            let summary = CaseSummary::new(id, number, name, status, started).updated(at);
            Case { summary, due: None, events: Vec::new() }
        });
        (case.summary.status, case.summary.updated) = (status, at);
        case.events.extend(events);
        if let Some(earlier) = std::mem::replace(&mut case.due, due) {
            store.schedule.remove(&(earlier, case.summary.number));
        }
        store.schedule.extend(due.map(|due| (due, case.summary.number)));
        if !consumes.is_empty() {
            store.letters.retain(|letter| letter.case != *id || !consumes.contains(&letter.number));
        }
        Ok(())
    }

    async fn read(&self, case: &CaseId, after: u64) -> Result<Vec<String>, JournalError> {
        let store = self.store();
        let later = store.cases.get(case).and_then(|case| case.events.get(usize::try_from(after).ok()?..));
        Ok(later.unwrap_or_default().to_vec())
    }

    async fn summaries(&self, listing: &Listing) -> Result<Vec<CaseSummary>, JournalError> {
        let store = self.store();
        let cases: &mut dyn Iterator<Item = &Case> = match &listing.case {
            Some(id) => &mut store.cases.get(id).into_iter(),
            None if listing.newest_first => &mut store.among(listing.numbers()).rev(),
            None => &mut store.among(listing.numbers()),
        };
        let admitted = cases.filter(|case| listing.admits(&case.summary)).take(listing.limit.unwrap_or(usize::MAX));
        Ok(admitted.map(|case| store.summary(case)).collect())
    }

    async fn backlog(&self, name: Option<&str>, now: Timestamp) -> Result<Backlog, JournalError> {
        let store = self.store();
        let is_wanted = |case: &&Case| name.is_none_or(|name| case.summary.name == name);
        let own = |number: u64| store.among(number..number + 1).find(is_wanted);
        let due = store.schedule.range(..=(now, u64::MAX)).map(|&(_, number)| number);
        let written_to = store.letters.iter().filter_map(|letter| Some(store.cases.get(&letter.case)?.summary.number));
        let cases = BTreeSet::from_iter(due.chain(written_to)).into_iter().filter_map(own);
        Ok(Backlog::new(
            cases.map(|case| store.summary(case)).filter(|case| !case.driven).collect(),
            store.schedule.range((now, u64::MAX)..).find_map(|&(_, number)| own(number)?.due),
        ))
    }

    async fn post(&self, case: &CaseId, text: String) -> Result<(), JournalError> {
        let mut store = self.store();
        store.posted += 1;
        let number = store.posted;
        store.letters.push(Letter::new(case, number, text));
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
        if let Some(Case { summary, due: Some(due), .. }) = store.cases.shift_remove(claim.case()) {
            store.schedule.remove(&(due, summary.number));
        }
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
