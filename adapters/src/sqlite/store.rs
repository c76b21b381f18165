//! The thread that owns the connection, and groups the writes.

use std::{
    iter,
    path::{Path, PathBuf},
    sync::mpsc::Receiver,
};

use planwright_common_spi::{Commit, JournalError};
use planwright_engine_api::CaseId;
use rusqlite::TransactionBehavior::Immediate;
use tokio::sync::oneshot;

use super::{
    connect::{Database, Lasting},
    fault::Fault,
    locks::Locks,
    notes::{Amended, Amendment},
    tables::{Tables, Verdict},
};
use crate::stored::Ticket;

/// Keeps a steady stream of requests from putting off the first one's answer for ever.
const LARGEST_BATCH: usize = 4096;

pub(super) struct Store {
    /// The path as the user wrote it, for messages.
    path: PathBuf,
    database: Database,
    locks: Locks,
    /// Releases whose transaction failed. Nobody awaits them, so they are tried again with every batch.
    unreleased: Vec<Ticket>,
}

pub(super) enum Request {
    Write(Write, Reply<()>),
    Amend(Amendment, Reply<usize>),
    Read(Box<dyn FnOnce(&mut Store) + Send>),
}

pub(super) enum Write {
    Claim(Ticket),
    Release(Ticket),
    Append(CaseId, Commit),
    Post(CaseId, String),
    Remove(CaseId),
}

pub(super) type Reply<T> = oneshot::Sender<Result<T, JournalError>>;

impl Store {
    pub(super) fn new(path: &Path, database: Database) -> Self {
        Store { path: path.to_owned(), locks: Locks::beside(database.path()), database, unreleased: Vec::new() }
    }

    /// Answers requests until the queue is closed and empty.
    ///
    /// A batch is whatever queued up during the last one, so a lone write never waits for company. Its reads come after
    /// its writes: they see only what is committed, hold no write lock, and work when writing does not.
    pub(super) fn serve(mut self, requests: &Receiver<Request>) {
        while let Ok(first) = requests.recv() {
            let (mut writes, mut amendments, mut reads) = (Vec::new(), Vec::new(), Vec::new());
            for request in iter::once(first).chain(requests.try_iter()).take(LARGEST_BATCH) {
                match request {
                    Request::Write(write, reply) => writes.push((write, reply)),
                    Request::Amend(amendment, reply) => amendments.push((amendment, reply)),
                    Request::Read(read) => reads.push(read),
                }
            }
            if !writes.is_empty() || !self.unreleased.is_empty() {
                self.write(writes);
            }
            if !amendments.is_empty() {
                self.amend(amendments);
            }
            reads.into_iter().for_each(|read| read(&mut self));
        }
    }

    /// Nobody is answered before the commit, since even a refusal may rest on a write that the commit then loses.
    fn write(&mut self, group: Vec<(Write, Reply<()>)>) {
        let (writes, replies): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        let verdicts = self.commit(&writes).unwrap_or_else(|fault| {
            let error = fault.at(&self.path);
            tracing::debug!(%error, writes = writes.len(), "a transaction failed");
            self.unreleased.extend(writes.iter().filter_map(Write::released).cloned());
            vec![Err(error); writes.len()]
        });
        for (reply, verdict) in replies.into_iter().zip(verdicts) {
            reply.send(verdict).ok();
        }
    }

    fn commit(&mut self, writes: &[Write]) -> Result<Vec<Verdict>, Fault> {
        let transaction = self.database.for_writing(lasting(writes))?.transaction_with_behavior(Immediate)?;
        if writes.iter().any(|write| matches!(write, Write::Claim(_))) {
            self.locks.hold(&transaction)?;
        }
        let tables = Tables::new(&transaction, &self.locks);
        self.unreleased.iter().try_for_each(|ticket| tables.release(ticket))?;
        let verdicts = writes.iter().map(|write| write.apply(&tables)).collect::<Result<_, _>>()?;
        transaction.commit()?;
        self.unreleased.clear();
        Ok(verdicts)
    }

    /// Notes have a transaction of their own: a case can go on without them, and must not lose a commit to their fault.
    fn amend(&mut self, group: Vec<(Amendment, Reply<usize>)>) {
        let (amendments, replies): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        let answers = match self.commit_amendments(&amendments) {
            Ok(done) => {
                if done.iter().any(|amended| amended.needs_scrub)
                    && let Err(fault) = self.database.empty_log()
                {
                    tracing::debug!(error = %fault.at(&self.path), "the log was not emptied");
                }
                done.iter().map(|amended| Ok(amended.notes)).collect()
            }
            Err(fault) => vec![Err(fault.at(&self.path)); replies.len()],
        };
        for (reply, answer) in replies.into_iter().zip(answers) {
            reply.send(answer).ok();
        }
    }

    fn commit_amendments(&mut self, amendments: &[Amendment]) -> Result<Vec<Amended>, Fault> {
        let transaction = self.database.for_writing(Lasting::Always)?.transaction_with_behavior(Immediate)?;
        let tables = Tables::new(&transaction, &self.locks);
        let done = amendments.iter().map(|amendment| tables.amend(amendment)).collect::<Result<_, _>>()?;
        transaction.commit()?;
        Ok(done)
    }

    /// Runs a query on one snapshot of the store.
    pub(super) fn read<T>(&mut self, query: impl FnOnce(&Tables<'_>) -> Result<T, Fault>) -> Result<T, JournalError> {
        let snapshot = self.database.for_reading().and_then(|connection| Ok(connection.transaction()?));
        snapshot.and_then(|snapshot| query(&Tables::new(&snapshot, &self.locks))).map_err(|fault| fault.at(&self.path))
    }
}

/// A power cut ends every claim anyway.
fn lasting(writes: &[Write]) -> Lasting {
    let only_claims = writes.iter().all(|write| matches!(write, Write::Claim(_) | Write::Release(_)));
    if only_claims { Lasting::UntilPowerCut } else { Lasting::Always }
}

impl Write {
    fn apply(&self, tables: &Tables<'_>) -> Result<Verdict, Fault> {
        match self {
            Write::Claim(ticket) => tables.claim(ticket),
            Write::Release(ticket) => tables.release(ticket).map(Ok),
            Write::Append(case, commit) => tables.append(case, commit),
            Write::Post(case, text) => tables.post(case, text).map(Ok),
            Write::Remove(case) => tables.remove(case),
        }
    }

    fn released(&self) -> Option<&Ticket> {
        match self {
            Write::Release(ticket) => Some(ticket),
            Write::Claim(_) | Write::Append(..) | Write::Post(..) | Write::Remove(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use planwright_common_spi::CaseStatus;
    use planwright_engine_api::Timestamp;

    use super::{super::connect, *};

    #[test]
    fn every_commit_is_synced_unless_it_has_only_claims() {
        const NORMAL: i32 = 1;
        const FULL: i32 = 2;
        let folder = tempfile::tempdir().unwrap();
        let (path, case) = (folder.path().join("store.db"), CaseId::from("a"));
        let level = |store: &mut Store| {
            store.database.for_reading().unwrap().pragma_query_value(None, "synchronous", |row| row.get::<_, i32>(0))
        };
        let commit = Commit::new("test", 0, vec!["event".to_owned()], CaseStatus::Running, Timestamp::default());
        let claim = || Write::Claim(Ticket::new(&case));

        let mut store = Store::new(&path, connect::create(&path).unwrap());
        for write in
            [Write::Append(case.clone(), commit), Write::Post(case.clone(), "hi".into()), Write::Remove("a".into())]
        {
            store.commit(&[claim()]).unwrap();
            assert_eq!(level(&mut store), Ok(NORMAL));
            store.commit(&[claim(), write]).unwrap();
            assert_eq!(level(&mut store), Ok(FULL));
        }
        store.commit(&[claim()]).unwrap();
        store.commit_amendments(&[]).unwrap();
        assert_eq!(level(&mut store), Ok(FULL));
    }
}
