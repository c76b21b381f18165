use std::{
    fs::{self, File},
    future,
    os::unix::fs::symlink,
};

use planwright_adapters::Sqlite;
use planwright_common_spi::{Journal, JournalError, Listing};

use super::{Site, claim, commit, read};
use crate::peer::{Peer, eventually};

async fn is_busy(journal: &Sqlite, case: &str) -> bool {
    journal.claim(&case.into()).await.err() == Some(JournalError::Busy(case.into()))
}

#[tokio::test]
async fn a_claim_dies_with_its_process_and_what_it_confirmed_does_not() {
    if let Some(folder) = Peer::role() {
        let journal = Sqlite::open(folder.join("store.db")).unwrap();
        let held = claim(&journal, "a").await;
        journal.append(&held, commit(0, &["before"])).await.unwrap();
        fs::write(folder.join("ready"), "").unwrap();
        return future::pending().await;
    }
    let site = Site::new();
    let peer = Peer::start(site.folder.path());
    eventually("the peer has its claim", || site.folder.path().join("ready").exists()).await;
    let journal = site.open();
    let dead = site.files("store.db-locks").remove(0);
    assert!(is_busy(&journal, "a").await);
    assert!(journal.summaries(&Listing::all()).await.unwrap()[0].driven);

    drop(peer);
    // Somebody else is in the middle of a probe.
    let probe = File::open(site.folder.path().join("store.db-locks").join(&dead)).unwrap();
    probe.lock_shared().unwrap();
    assert!(!journal.summaries(&Listing::all()).await.unwrap()[0].driven);
    journal.append(&claim(&journal, "a").await, commit(1, &["after"])).await.unwrap();
    assert_eq!(read(&journal, "a").await, ["before", "after"]);
}

#[tokio::test]
async fn only_the_lock_files_of_the_dead_are_cleared_away() {
    let site = Site::new();
    let first = claim(&site.open(), "a").await;
    for name in ["1-0000dead.lock", "notes.txt"] {
        fs::write(site.folder.path().join("store.db-locks").join(name), "").unwrap();
    }
    let journal = site.open();
    assert!(is_busy(&journal, "a").await, "a claim keeps its journal alive");
    assert_eq!(site.files("store.db-locks").len(), 3);

    drop((first, journal));
    assert_eq!(site.files("store.db-locks"), ["notes.txt"]);
}

#[tokio::test]
async fn every_path_to_a_store_meets_the_same_claims() {
    let (site, elsewhere) = (Site::new(), Site::new());
    let _held = claim(&site.open(), "a").await;
    symlink(&site.path, &elsewhere.path).unwrap();
    assert!(is_busy(&elsewhere.open(), "a").await);
}

#[tokio::test]
async fn a_release_reaches_other_handles_before_the_next_call_returns() {
    let site = Site::new();
    let (one, other) = (site.open(), site.open());
    let held = claim(&one, "a").await;
    other.post(&"a".into(), "hello".to_owned()).await.unwrap();
    assert_eq!((one.letters(None).await.unwrap().len(), other.letters(None).await.unwrap().len()), (1, 0));

    drop(held);
    assert_eq!(one.letters(None).await, Ok(vec![]));
    claim(&other, "a").await;
}

#[tokio::test]
async fn a_driver_whose_claim_was_taken_over_cannot_append() {
    let site = Site::new();
    let (old, new) = (site.open(), site.open());
    let lost = claim(&old, "a").await;
    fs::remove_dir_all(site.folder.path().join("store.db-locks")).unwrap();
    let taken = claim(&new, "a").await;

    assert_eq!(old.append(&lost, commit(0, &["stale"])).await, Err(JournalError::Busy("a".into())));
    drop(lost);
    let _later = claim(&old, "b").await;
    assert!(is_busy(&new, "b").await, "the old driver has a lock file again");
    assert_eq!(new.append(&taken, commit(0, &["fresh"])).await, Ok(()), "its release left the new claim alone");
}

#[tokio::test]
async fn a_claim_that_nobody_waits_for_is_released_and_ends_no_other() {
    let site = Site::new();
    let journal = site.open();
    let _held = claim(&journal, "held").await;
    drop(site.queue([journal.claim(&"free".into()), journal.claim(&"held".into())]));

    claim(&journal, "free").await;
    assert!(is_busy(&journal, "held").await);
}

#[tokio::test]
async fn a_release_that_fails_is_tried_again() {
    let site = Site::new();
    let (journal, other) = (site.open(), site.open());
    let held = claim(&journal, "a").await;
    site.sql("CREATE TRIGGER stuck BEFORE DELETE ON claims BEGIN SELECT RAISE(ABORT, 'stuck'); END");
    drop(held);
    assert!(read(&journal, "a").await.is_empty(), "reads go on while writes fail");
    assert!(is_busy(&other, "a").await);

    site.sql("DROP TRIGGER stuck");
    read(&journal, "a").await;
    claim(&other, "a").await;
}
