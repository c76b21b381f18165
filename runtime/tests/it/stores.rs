//! A journal that can be watched, cut short and made to fail.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use planwright_runtime::{
    Backlog, CaseId, CaseSummary, Claim, Commit, Journal, JournalError, Letter, Listing, Timestamp, VolatileJournal,
    VolatileMemory, async_trait,
    testing::{check_journal, check_memory},
};

use crate::world::{Ledger, World};

#[derive(Default)]
pub(crate) struct Watched {
    journal: VolatileJournal,
    world: World,
    /// Each commit, with the workers' record as it stood just before.
    commits: Mutex<Vec<(Commit, Ledger)>>,
    /// Appends with these numbers, from 0, fail.
    failing: std::ops::Range<usize>,
    appends: AtomicUsize,
    late_letter: Mutex<Option<&'static str>>,
    /// How long the answer to a claim is on its way.
    lag: Duration,
}

impl Watched {
    pub(crate) fn new(world: &World, failing: std::ops::Range<usize>) -> Arc<Watched> {
        Arc::new(Watched { world: world.clone(), failing, ..Watched::default() })
    }

    pub(crate) fn lagging(journal: &VolatileJournal, lag: Duration) -> Watched {
        Watched { journal: journal.clone(), lag, ..Watched::default() }
    }

    /// Leaves a letter for the case that is claimed next, just before that.
    pub(crate) fn post_at_next_claim(&self, text: &'static str) {
        *self.late_letter.lock().unwrap() = Some(text);
    }

    pub(crate) fn commits(&self) -> Vec<(Commit, Ledger)> {
        self.commits.lock().unwrap().clone()
    }
}

/// A journal in which the case `c` has these commits, and no driver.
pub(crate) async fn journal_of(commits: impl IntoIterator<Item = Commit>) -> VolatileJournal {
    let journal = VolatileJournal::new();
    let claim = journal.claim(&"c".into()).await.unwrap();
    for commit in commits {
        journal.append(&claim, commit).await.unwrap();
    }
    journal
}

#[async_trait]
impl Journal for Watched {
    async fn claim(&self, case: &CaseId) -> Result<Claim, JournalError> {
        let late = self.late_letter.lock().unwrap().take();
        if let Some(text) = late {
            self.journal.post(case, text.to_owned()).await?;
        }
        let answer = self.journal.claim(case).await;
        if !self.lag.is_zero() {
            tokio::time::sleep(self.lag).await;
        }
        answer
    }

    async fn append(&self, claim: &Claim, commit: Commit) -> Result<(), JournalError> {
        // Were an effect started before its commit, this would let it show in the workers' record.
        tokio::task::yield_now().await;
        if self.failing.contains(&self.appends.fetch_add(1, Ordering::Relaxed)) {
            return Err(JournalError::Unavailable("the disk is full".to_owned()));
        }
        self.commits.lock().unwrap().push((commit.clone(), self.world.ledger()));
        self.journal.append(claim, commit).await
    }

    async fn read(&self, case: &CaseId, after: u64) -> Result<Vec<String>, JournalError> {
        self.journal.read(case, after).await
    }

    async fn summaries(&self, listing: &Listing) -> Result<Vec<CaseSummary>, JournalError> {
        self.journal.summaries(listing).await
    }

    async fn backlog(&self, name: Option<&str>, now: Timestamp) -> Result<Backlog, JournalError> {
        self.journal.backlog(name, now).await
    }

    async fn post(&self, case: &CaseId, text: String) -> Result<(), JournalError> {
        self.journal.post(case, text).await
    }

    async fn letters(&self, case: Option<&CaseId>) -> Result<Vec<Letter>, JournalError> {
        self.journal.letters(case).await
    }

    async fn remove(&self, claim: &Claim) -> Result<(), JournalError> {
        self.journal.remove(claim).await
    }
}

#[tokio::test]
async fn the_memory_journal_conforms() {
    check_journal(&VolatileJournal::new()).await;
}

#[tokio::test]
async fn the_volatile_memory_conforms() {
    check_memory(&VolatileMemory::new()).await;
}
