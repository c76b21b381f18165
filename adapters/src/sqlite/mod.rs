//! A journal and a memory store in one SQLite file.

mod connect;
mod fault;
mod locks;
mod memory;
mod notes;
mod search;
mod store;
mod summaries;
mod tables;
mod token;

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use async_trait::async_trait;
use planwright_common_spi::{Backlog, CaseSummary, Claim, Commit, Journal, JournalError, Letter, Listing, MemoryStore};
use planwright_engine_api::{CaseId, Timestamp};
use tokio::sync::oneshot;

use crate::stored::{self, Ticket};
use fault::Fault;
use store::{Request, Store, Write};
use tables::Tables;

/// A [`Journal`] and a [`MemoryStore`] in one SQLite file, which several processes can share.
///
/// A write is confirmed once it is on disk. Writes that wait at the same moment share one transaction, so many cases
/// cost little more than one. Clones share one connection and one thread; dropping the last clone or [`Claim`]
/// finishes what is queued and closes the file.
///
/// Claims rest on file locks in the folder `STORE-locks` beside the store. Like SQLite's own write-ahead log, they
/// need a local file system.
///
/// ```
/// use planwright_adapters::Sqlite;
/// use planwright_common_spi::{CaseStatus, Commit, Journal};
/// use planwright_engine_api::Timestamp;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("cases.db");
/// let journal = Sqlite::open(&path)?;
/// let claim = journal.claim(&"q3".into()).await?;
/// let commit = Commit::new("report", 0, vec!["started".into()], CaseStatus::Running, Timestamp::default());
/// journal.append(&claim, commit).await?;
///
/// let onlooker = Sqlite::open(&path)?;
/// assert_eq!(onlooker.read(claim.case(), 0).await?, ["started"]);
/// assert!(onlooker.claim(claim.case()).await.is_err());
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Sqlite(Arc<Handle>);

struct Handle {
    path: PathBuf,
    // Fields drop in order: closing the queue is what ends the thread.
    queue: mpsc::Sender<Request>,
    _thread: JoinOnDrop,
}

impl Sqlite {
    /// Opens the store at `path`, first creating it and its folders if need be.
    ///
    /// # Errors
    ///
    /// If the path cannot be opened, or holds anything but a store that this release can read. Such a file is left as
    /// it is. A store that is merely read-only opens, and refuses each write.
    pub fn open(path: impl AsRef<Path>) -> Result<Sqlite, JournalError> {
        let path = path.as_ref();
        connect::create(path).and_then(|database| Sqlite::start(path, database)).map_err(|fault| fault.at(path))
    }

    /// Opens the store at `path` if there is one, and otherwise creates nothing.
    ///
    /// # Errors
    ///
    /// As for [`Sqlite::open`].
    pub fn open_existing(path: impl AsRef<Path>) -> Result<Option<Sqlite>, JournalError> {
        let path = path.as_ref();
        let started = connect::existing(path).and_then(|found| found.map(|it| Sqlite::start(path, it)).transpose());
        started.map_err(|fault| fault.at(path))
    }

    fn start(path: &Path, database: connect::Database) -> Result<Sqlite, Fault> {
        let store = Store::new(path, database);
        let (queue, requests) = mpsc::channel();
        let thread =
            thread::Builder::new().name("planwright-sqlite".to_owned()).spawn(move || store.serve(&requests))?;
        Ok(Sqlite(Arc::new(Handle { path: path.to_owned(), queue, _thread: JoinOnDrop(Some(thread)) })))
    }

    async fn write(&self, write: Write) -> Result<(), JournalError> {
        self.ask(|reply| Request::Write(write, reply)).await
    }

    async fn query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Tables<'_>) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, JournalError> {
        self.ask(|reply| Request::Read(Box::new(move |store| drop(reply.send(store.read(query)))))).await
    }

    async fn ask<T>(&self, request: impl FnOnce(store::Reply<T>) -> Request) -> Result<T, JournalError> {
        let (reply, answer) = oneshot::channel();
        self.send(request(reply));
        answer.await.unwrap_or_else(|_| Err(Fault::Stopped.at(&self.0.path)))
    }

    /// If the thread is gone the request is dropped with its reply, which is how the caller learns of it.
    fn send(&self, request: Request) {
        self.0.queue.send(request).ok();
    }
}

#[async_trait]
impl Journal for Sqlite {
    async fn claim(&self, case: &CaseId) -> Result<Claim, JournalError> {
        let ticket = Ticket::new(case);
        // The guard comes first, so that a caller who stops waiting leaves no claim behind.
        let mut guard = ReleaseOnDrop { journal: self.clone(), ticket: Some(ticket.clone()) };
        self.write(Write::Claim(ticket)).await.inspect_err(|_| guard.ticket = None)?;
        Ok(Claim::new(case.clone(), guard))
    }

    async fn append(&self, claim: &Claim, commit: Commit) -> Result<(), JournalError> {
        stored::check(claim.case(), &commit)?;
        self.write(Write::Append(claim.case().clone(), commit)).await
    }

    async fn read(&self, case: &CaseId, after: u64) -> Result<Vec<String>, JournalError> {
        let case = case.clone();
        self.query(move |tables| tables.events(&case, after)).await
    }

    async fn summaries(&self, listing: &Listing) -> Result<Vec<CaseSummary>, JournalError> {
        let listing = listing.clone();
        self.query(move |tables| tables.summaries(&listing)).await
    }

    async fn backlog(&self, name: Option<&str>, now: Timestamp) -> Result<Backlog, JournalError> {
        let name = name.map(str::to_owned);
        self.query(move |tables| tables.backlog(name.as_deref(), now)).await
    }

    async fn post(&self, case: &CaseId, text: String) -> Result<(), JournalError> {
        self.write(Write::Post(case.clone(), text)).await
    }

    async fn letters(&self, case: Option<&CaseId>) -> Result<Vec<Letter>, JournalError> {
        let case = case.cloned();
        self.query(move |tables| tables.letters(case.as_ref())).await
    }

    async fn remove(&self, claim: &Claim) -> Result<(), JournalError> {
        self.write(Write::Remove(claim.case().clone())).await
    }

    fn memory(&self) -> Option<Arc<dyn MemoryStore>> {
        Some(Arc::new(self.clone()))
    }
}

impl fmt::Debug for Sqlite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sqlite").field(&self.0.path).finish()
    }
}

/// Holds the journal, and with it the lock file, for as long as the claim lives.
struct ReleaseOnDrop {
    journal: Sqlite,
    ticket: Option<Ticket>,
}

impl Drop for ReleaseOnDrop {
    fn drop(&mut self) {
        if let Some(ticket) = self.ticket.take() {
            let (unheard, _) = oneshot::channel();
            self.journal.send(Request::Write(Write::Release(ticket), unheard));
        }
    }
}

struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        // Waking a caller can drop its task, and so the last handle, on the store's own thread.
        if let Some(thread) = self.0.take().filter(|it| it.thread().id() != thread::current().id()) {
            thread.join().ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use planwright_common_spi::CaseStatus;

    use super::*;

    /// The limit on pages belongs to one connection, so only a test from inside can set it.
    #[tokio::test]
    async fn a_full_disk_fails_the_write_and_spoils_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut database = connect::create(&folder.path().join("store.db")).unwrap();
        database.for_writing(connect::Lasting::Always).unwrap().pragma_update(None, "max_page_count", 40).unwrap();
        let journal = Sqlite::start("store.db".as_ref(), database).unwrap();
        let claim = journal.claim(&"a".into()).await.unwrap();
        let commit = |event| Commit::new("test", 0, vec![event], CaseStatus::Running, Timestamp::default());

        let message = "the store `store.db` cannot be written: the disk is full; free some space, and try again";
        let refused = journal.append(&claim, commit("x".repeat(1 << 20))).await;
        assert_eq!(refused, Err(JournalError::Unavailable(message.to_owned())));
        journal.append(&claim, commit("small".to_owned())).await.unwrap();
        assert_eq!(journal.read(claim.case(), 0).await.unwrap(), ["small"]);
    }
}
