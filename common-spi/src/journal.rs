//! The seam to where cases are kept.

use std::{any::Any, fmt, sync::Arc};

use async_trait::async_trait;
use planwright_engine_api::{CaseId, Timestamp};

use crate::{Backlog, CaseStatus, CaseSummary, Listing, MemoryStore};

/// Keeps each case as a list of events, with a claim that admits one driver and a mailbox for everyone else.
///
/// Events and letters are opaque text without line breaks. A case's events are numbered from 1. Every method may be
/// called from many tasks and many processes at once. Whatever a call has confirmed survives a crash, and every later
/// call sees it. `testing::check_journal` holds a store to this contract.
///
/// The runtime's `VolatileJournal` is a whole one to start from. A driver uses it like this:
///
/// ```
/// use planwright_common_spi::{CaseStatus, Commit, Journal, JournalError};
/// use planwright_engine_api::{CaseId, Timestamp};
///
/// async fn answer_letters(journal: &dyn Journal, case: &CaseId, now: Timestamp) -> Result<(), JournalError> {
///     let claim = journal.claim(case).await?;
///     let mut stored = journal.read(case, 0).await?.len() as u64;
///     for letter in journal.letters(Some(case)).await? {
///         let commit = Commit::new("orders", stored, vec![letter.text], CaseStatus::Waiting, now);
///         journal.append(&claim, commit.consuming(vec![letter.number])).await?;
///         stored += 1;
///     }
///     Ok(())
/// }
/// ```
#[async_trait]
pub trait Journal: Send + Sync {
    /// Takes the sole right to append to a case, which need not exist yet.
    ///
    /// The claim ends when it is dropped or its process dies, and never by a timer. A call that this journal is
    /// given after the drop takes effect after the claim has ended, for every process.
    ///
    /// # Errors
    ///
    /// [`JournalError::Busy`] while another claim on the case is live.
    async fn claim(&self, case: &CaseId) -> Result<Claim, JournalError>;

    /// Stores all of a commit, which has at least one event, or none of it. A commit that expects 0 creates the case.
    ///
    /// # Errors
    ///
    /// [`JournalError::Conflict`] if the case does not have exactly `commit.expected` events.
    async fn append(&self, claim: &Claim, commit: Commit) -> Result<(), JournalError>;

    /// The events of a case that follow the first `after`; none if there is no such case.
    async fn read(&self, case: &CaseId, after: u64) -> Result<Vec<String>, JournalError>;

    /// The summaries of the cases that a listing admits, by the order of their first commits.
    async fn summaries(&self, listing: &Listing) -> Result<Vec<CaseSummary>, JournalError>;

    /// What needs a driver among the cases of the definition `name`, or with `None` of all. It must not cost more for
    /// cases that only wait.
    async fn backlog(&self, name: Option<&str>, now: Timestamp) -> Result<Backlog, JournalError>;

    /// Leaves a letter for whoever drives the case, now or later.
    async fn post(&self, case: &CaseId, text: String) -> Result<(), JournalError>;

    /// The letters that no commit has consumed, oldest first: of one case, or with `None` of every case that this
    /// journal holds a claim on. A letter's number is never given out again.
    async fn letters(&self, case: Option<&CaseId>) -> Result<Vec<Letter>, JournalError>;

    /// Forgets the claimed case with its events and its letters: all of them or none. There need be no such case.
    ///
    /// The claim goes on, and the id is as if it had never been used.
    async fn remove(&self, claim: &Claim) -> Result<(), JournalError>;

    /// Has `ring` called with a case soon after another process has posted to it, for as long as it answers true.
    ///
    /// It is only a hint, so a store need not give it: an engine also looks at the mailbox five times a second.
    fn on_post(&self, ring: Doorbell) {
        drop(ring);
    }

    /// Where the same store keeps what outlasts a case, if it can. An engine uses that unless it is given another.
    fn memory(&self) -> Option<Arc<dyn MemoryStore>> {
        None
    }
}

/// Hears that a case has a letter. It must not block, and answers false once nobody is listening.
pub type Doorbell = Box<dyn Fn(&CaseId) -> bool + Send + Sync>;

/// The sole right to append to one case, until it is dropped.
pub struct Claim {
    case: CaseId,
    guard: Box<dyn Any + Send + Sync>,
}

impl Claim {
    /// A claim that ends when `guard` is dropped.
    pub fn new(case: CaseId, guard: impl Any + Send + Sync) -> Self {
        Claim { case, guard: Box::new(guard) }
    }

    /// The case that it is for.
    pub fn case(&self) -> &CaseId {
        &self.case
    }

    /// The guard that it was made with, if that is a `T`: for a store that must tell one claim from another.
    pub fn guard<T: Any>(&self) -> Option<&T> {
        self.guard.downcast_ref()
    }
}

impl fmt::Debug for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Claim").field(&self.case).finish()
    }
}

/// Events that are stored together, with what they make of the case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Commit {
    /// How many events the case must have now.
    pub expected: u64,
    /// The events to add: at least one.
    pub events: Vec<String>,
    /// The numbers of the letters that these events answer. They leave the mailbox in the same transaction.
    pub consumes: Vec<u64>,
    /// The name of the case's definition.
    pub name: String,
    /// Where the case stands after these events.
    pub status: CaseStatus,
    /// From when the case needs a driver even if no letter comes: the epoch while it runs, or else its next timer.
    pub due: Option<Timestamp>,
    /// When it was made.
    pub at: Timestamp,
    /// When the case started, if this commit creates it. That is `at`, unless the case comes from another store.
    pub started: Timestamp,
}

impl Commit {
    /// A commit that consumes no letter.
    pub fn new(name: impl Into<String>, expected: u64, events: Vec<String>, status: CaseStatus, at: Timestamp) -> Self {
        let due = (status == CaseStatus::Running).then(Timestamp::default);
        Commit { expected, events, consumes: Vec::new(), name: name.into(), status, due, at, started: at }
    }

    /// Says when a case that waits goes on by itself. It changes nothing for any other case.
    #[must_use]
    pub fn waking(self, timer: Option<Timestamp>) -> Self {
        if self.status == CaseStatus::Waiting { Commit { due: timer, ..self } } else { self }
    }

    /// Makes it consume these letters.
    #[must_use]
    pub fn consuming(self, consumes: Vec<u64>) -> Self {
        Commit { consumes, ..self }
    }

    /// Says when the case that it creates started.
    #[must_use]
    pub fn started(self, started: Timestamp) -> Self {
        Commit { started, ..self }
    }
}

/// A message that waits in a case's mailbox.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Letter {
    /// The case that it is for.
    pub case: CaseId,
    /// Higher for each later letter.
    pub number: u64,
    /// What was posted.
    pub text: String,
}

impl Letter {
    /// The letter of this number.
    pub fn new(case: impl Into<CaseId>, number: u64, text: impl Into<String>) -> Self {
        Letter { case: case.into(), number, text: text.into() }
    }
}

/// Why a journal did not do what it was asked, sorted by remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JournalError {
    /// Leave the case to its driver, or post to it.
    #[error("another live process is driving the case `{0}`")]
    Busy(CaseId),
    /// Stop: somebody else has appended.
    #[error("the case `{case}` has {found} events where {expected} were expected: another driver has written to it")]
    Conflict {
        /// The case.
        case: CaseId,
        /// How many events the commit expected.
        expected: u64,
        /// How many there are.
        found: u64,
    },
    /// Mend what the message names (a full disk, a read-only file), and try again.
    #[error("{0}")]
    Unavailable(String),
    /// Restore the store from a copy. Nothing was written to it.
    #[error("{0}")]
    Corrupt(String),
    /// Use a newer release. Nothing was written to the store.
    #[error("{0}")]
    NewerFormat(String),
}

#[async_trait]
impl<J: Journal + ?Sized> Journal for Arc<J> {
    async fn claim(&self, case: &CaseId) -> Result<Claim, JournalError> {
        (**self).claim(case).await
    }

    async fn append(&self, claim: &Claim, commit: Commit) -> Result<(), JournalError> {
        (**self).append(claim, commit).await
    }

    async fn read(&self, case: &CaseId, after: u64) -> Result<Vec<String>, JournalError> {
        (**self).read(case, after).await
    }

    async fn summaries(&self, listing: &Listing) -> Result<Vec<CaseSummary>, JournalError> {
        (**self).summaries(listing).await
    }

    async fn backlog(&self, name: Option<&str>, now: Timestamp) -> Result<Backlog, JournalError> {
        (**self).backlog(name, now).await
    }

    async fn post(&self, case: &CaseId, text: String) -> Result<(), JournalError> {
        (**self).post(case, text).await
    }

    async fn letters(&self, case: Option<&CaseId>) -> Result<Vec<Letter>, JournalError> {
        (**self).letters(case).await
    }

    async fn remove(&self, claim: &Claim) -> Result<(), JournalError> {
        (**self).remove(claim).await
    }

    fn on_post(&self, ring: Doorbell) {
        (**self).on_post(ring);
    }

    fn memory(&self) -> Option<Arc<dyn MemoryStore>> {
        (**self).memory()
    }
}
