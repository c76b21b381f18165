mod claims;
mod faults;
mod memory;

use std::{fs, path::PathBuf, sync::Barrier, thread};

use futures_util::{
    FutureExt,
    future::{JoinAll, join_all},
};
use planwright_adapters::Sqlite;
use planwright_common_spi::{CaseStatus, Claim, Commit, Journal, JournalError, Listing, testing::check_journal};
use planwright_engine_api::Timestamp;
use rusqlite::Connection;
use tempfile::TempDir;

use crate::peer::Peer;

struct Site {
    folder: TempDir,
    path: PathBuf,
}

impl Site {
    fn new() -> Site {
        let folder = tempfile::tempdir().unwrap();
        Site { path: folder.path().join("store.db"), folder }
    }

    fn open(&self) -> Sqlite {
        Sqlite::open(&self.path).unwrap()
    }

    /// Runs statements as another program would.
    fn sql(&self, sql: &str) -> Connection {
        let connection = Connection::open(&self.path).unwrap();
        connection.execute_batch(sql).unwrap();
        connection
    }

    fn files(&self, within: &str) -> Vec<String> {
        let entries = fs::read_dir(self.folder.path().join(within)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// How many pages each transaction in the write-ahead log wrote.
    fn transactions(&self) -> Vec<usize> {
        let log = fs::read(self.folder.path().join("store.db-wal")).unwrap();
        let (header, frames) = log.split_at(32);
        let current = frames.chunks(24 + 4096).take_while(|frame| frame[8..16] == header[16..24]);
        let commits: Vec<bool> = current.map(|frame| frame[4..8] != [0; 4]).collect();
        commits.split_inclusive(|&commits| commits).map(<[bool]>::len).collect()
    }

    /// Queues calls while the store is locked, so that all but the first few must wait together.
    fn queue<F: Future<Output: Unpin> + Unpin>(&self, calls: impl IntoIterator<Item = F>) -> JoinAll<F> {
        let _lock = self.sql("BEGIN IMMEDIATE");
        let mut calls: Vec<_> = calls.into_iter().collect();
        calls.iter_mut().for_each(|call| assert!(call.now_or_never().is_none(), "answered before its commit"));
        join_all(calls)
    }
}

fn commit(expected: u64, events: &[&str]) -> Commit {
    let events = events.iter().map(|&event| event.to_owned()).collect();
    Commit::new("test", expected, events, CaseStatus::Running, Timestamp::from_millis(1))
}

async fn claim(journal: &Sqlite, case: &str) -> Claim {
    journal.claim(&case.into()).await.unwrap()
}

async fn read(journal: &Sqlite, case: &str) -> Vec<String> {
    journal.read(&case.into(), 0).await.unwrap()
}

#[tokio::test]
async fn it_keeps_the_contract() {
    check_journal(&Site::new().open()).await;
}

#[tokio::test]
async fn open_creates_folders_and_open_existing_creates_nothing() {
    let site = Site::new();
    let nested = site.folder.path().join("a/b/store.db");
    assert!(Sqlite::open_existing(&nested).unwrap().is_none());
    fs::write(&site.path, "").unwrap();
    assert!(Sqlite::open_existing(&site.path).unwrap().is_none());
    assert_eq!((site.files(""), fs::read(&site.path).unwrap()), (vec!["store.db".to_owned()], vec![]));

    drop(Sqlite::open(&nested).unwrap());
    assert_eq!(Sqlite::open_existing(&nested).unwrap().unwrap().summaries(&Listing::all()).await, Ok(vec![]));
    assert_eq!(site.files("a/b"), ["store.db"]);
}

#[test]
fn the_header_names_the_format() {
    let site = Site::new();
    drop(site.open());
    let sql = "SELECT * FROM pragma_application_id, pragma_user_version, pragma_journal_mode";
    let header: (i32, i32, String) = site.sql("").query_row(sql, [], |row| row.try_into()).unwrap();
    assert_eq!(header, (0x506c_7772, 1, "wal".to_owned()));
}

#[tokio::test]
async fn dropping_the_last_handle_finishes_what_is_queued() {
    let site = Site::new();
    let (journal, case) = (site.open(), "a".into());
    let held = claim(&journal, "a").await;
    drop(site.queue([journal.append(&held, commit(0, &["kept"])), journal.post(&case, "too".to_owned())]));
    drop((held, journal));

    assert_eq!(site.files(""), ["store.db", "store.db-locks"], "the log is gone once the file is closed");
    let journal = site.open();
    assert_eq!(read(&journal, "a").await, ["kept"]);
    assert_eq!(journal.letters(Some(&case)).await.unwrap().len(), 1);
}

#[tokio::test]
async fn waiting_writes_share_a_transaction_and_a_conflict_fails_alone() {
    let site = Site::new();
    let journal = site.open();
    let claims = join_all((0..200).map(async |n| claim(&journal, &n.to_string()).await)).await;
    let before = site.transactions().len();

    let appends = claims.iter().enumerate().map(|(n, claim)| journal.append(claim, commit((n == 150).into(), &["x"])));
    let failures: Vec<_> = site.queue(appends).await.into_iter().filter_map(Result::err).collect();

    assert_eq!(failures, [JournalError::Conflict { case: "150".into(), expected: 1, found: 0 }]);
    assert_eq!(journal.summaries(&Listing::all()).await.unwrap().len(), 199);
    assert!(matches!(site.transactions().len() - before, 1..=2), "{:?}", site.transactions());
}

#[tokio::test]
async fn an_append_writes_as_few_pages_in_a_large_store_as_in_a_small_one() {
    let site = Site::new();
    let journal = site.open();
    let event = "e".repeat(100);
    let claims = join_all((0..200).map(async |n| claim(&journal, &n.to_string()).await)).await;
    for round in 0..100 {
        let answers = join_all(claims.iter().map(|claim| journal.append(claim, commit(round, &[&event])))).await;
        assert!(answers.iter().all(Result::is_ok));
    }
    site.sql("PRAGMA wal_checkpoint(TRUNCATE)");

    for round in 100..200 {
        journal.append(&claims[100], commit(round, &[&event])).await.unwrap();
    }
    let pages = site.transactions();
    assert_eq!(pages.len(), 100);
    assert!(pages.iter().sum::<usize>() < 400, "{pages:?}");
}

#[tokio::test]
async fn reading_needs_no_write_lock() {
    let site = Site::new();
    let journal = site.open();
    let held = claim(&journal, "a").await;
    journal.append(&held, commit(0, &["x"])).await.unwrap();

    let _lock = site.sql("BEGIN IMMEDIATE; DELETE FROM commits");
    let onlooker = site.open();
    assert_eq!(read(&onlooker, "a").await, ["x"]);
    assert!(onlooker.summaries(&Listing::all()).await.unwrap()[0].driven);
    assert_eq!(journal.letters(None).await, Ok(vec![]));
}

#[tokio::test]
async fn a_commit_that_could_not_be_read_back_is_refused() {
    let site = Site::new();
    let journal = site.open();
    let held = claim(&journal, "a").await;
    for events in [&[][..], &["two\nlines"]] {
        assert!(matches!(journal.append(&held, commit(0, events)).await, Err(JournalError::Unavailable(_))));
    }
    assert_eq!(journal.summaries(&Listing::all()).await, Ok(vec![]));
}

#[tokio::test]
async fn a_case_is_removed_whole_or_not_at_all_and_only_by_its_claimant() {
    let site = Site::new();
    let journal = site.open();
    let held = claim(&journal, "a").await;
    journal.append(&held, commit(0, &["x"])).await.unwrap();
    journal.post(held.case(), "unread".to_owned()).await.unwrap();
    let rows = || {
        let sql = "SELECT (SELECT count(*) FROM cases), (SELECT count(*) FROM commits), (SELECT count(*) FROM letters)";
        site.sql("").query_row(sql, [], |row| <(u32, u32, u32)>::try_from(row)).unwrap()
    };

    assert_eq!(site.open().remove(&held).await, Err(JournalError::Busy("a".into())));
    site.sql("CREATE TRIGGER stuck BEFORE DELETE ON letters BEGIN SELECT RAISE(FAIL, 'stuck'); END");
    assert!(journal.remove(&held).await.is_err());
    assert_eq!(rows(), (1, 1, 1));

    site.sql("DROP TRIGGER stuck");
    journal.remove(&held).await.unwrap();
    assert_eq!(rows(), (0, 0, 0));
}

#[test]
fn many_handles_can_create_the_store_at_once() {
    for _ in 0..25 {
        let (site, start) = (Site::new(), Barrier::new(8));
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    start.wait();
                    site.open()
                });
            }
        });
    }
}

#[tokio::test]
async fn processes_that_compete_for_a_case_take_turns() {
    if let Some(folder) = Peer::role() {
        let journal = Sqlite::open(folder.join("store.db")).unwrap();
        for _ in 0..25 {
            let held = loop {
                match journal.claim(&"counter".into()).await {
                    Err(JournalError::Busy(_)) => thread::yield_now(),
                    other => break other.unwrap(),
                }
            };
            let count = read(&journal, "counter").await.len();
            journal.append(&held, commit(count as u64, &[&count.to_string()])).await.unwrap();
        }
        return;
    }
    let site = Site::new();
    [(); 4].map(|()| Peer::start(site.folder.path())).into_iter().for_each(Peer::succeeds);
    assert_eq!(read(&site.open(), "counter").await, (0..100).map(|n| n.to_string()).collect::<Vec<_>>());
}
