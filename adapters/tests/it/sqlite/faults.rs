use std::{
    fs::{self, Permissions},
    os::unix::{
        fs::{MetadataExt, PermissionsExt, chown},
        process::CommandExt,
    },
    path::Path,
};

use insta::assert_snapshot;
use planwright_adapters::Sqlite;
use planwright_common_spi::{Journal, JournalError, Listing};

use super::{Site, claim, commit, read};
use crate::peer::Peer;

fn show(error: JournalError, path: &Path) -> String {
    format!("{error:?}").replace(path.to_str().unwrap(), "STORE")
}

/// Why neither way of opening works, given that neither changes a byte.
fn refusal(site: &Site) -> String {
    let before = (site.files(""), fs::read(&site.path).ok());
    let error = Sqlite::open(&site.path).unwrap_err();
    assert_eq!(Sqlite::open_existing(&site.path).unwrap_err(), error);
    assert!((site.files(""), fs::read(&site.path).ok()) == before, "the file was touched");
    show(error, &site.path)
}

/// A closed store whose case `a` has the commits 1-2, 3 and 4-5, and a letter.
async fn filled() -> Site {
    let site = Site::new();
    let journal = site.open();
    let held = claim(&journal, "a").await;
    for (expected, events) in [(0, &["one", "two"][..]), (2, &["pay 100"]), (3, &["four", "five"])] {
        journal.append(&held, commit(expected, events)).await.unwrap();
    }
    journal.post(held.case(), "approve".to_owned()).await.unwrap();
    site
}

async fn damaged_by(sql: &str) -> String {
    let site = filled().await;
    site.sql(sql);
    show(site.open().read(&"a".into(), 0).await.unwrap_err(), &site.path)
}

#[test]
fn a_folder_is_refused() {
    let site = Site::new();
    fs::create_dir(&site.path).unwrap();
    assert_snapshot!(refusal(&site), @r#"Unavailable("the store `STORE` is a folder; name a file, such as `store.db` inside it")"#);
}

#[test]
fn a_path_through_a_file_is_refused() {
    let site = Site::new();
    fs::write(&site.path, "").unwrap();
    let error = Sqlite::open(site.path.join("inner.db")).unwrap_err();
    assert_snapshot!(show(error, &site.path), @r#"Unavailable("the store `STORE/inner.db` cannot be opened: Not a directory (os error 20); check the path, or name another")"#);
}

#[test]
fn what_is_not_a_store_is_left_untouched() {
    let texts = ["\n", "short", &"name: tides\n".repeat(500)].map(|text| {
        let site = Site::new();
        fs::write(&site.path, text).unwrap();
        refusal(&site)
    });
    let table = "CREATE TABLE theirs (x)";
    let databases = [table, &format!("PRAGMA journal_mode = WAL; {table}"), "PRAGMA application_id = 7"].map(|sql| {
        let site = Site::new();
        site.sql(sql);
        refusal(&site)
    });
    assert!(texts.iter().chain(&databases).all(|refusal| *refusal == texts[0]), "{texts:?} {databases:?}");
    assert_snapshot!(texts[0], @r#"Corrupt("the store `STORE` is not a Planwright store, and was left as it is; name another file, or restore this one from a copy")"#);
}

#[tokio::test]
async fn a_newer_format_is_left_untouched_even_with_a_log_to_recover() {
    let site = filled().await;
    let newer = site.sql("PRAGMA user_version = 2");
    newer.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    drop(newer);
    assert_snapshot!(refusal(&site), @r#"NewerFormat("the store `STORE` has format 2, which is newer than this release's 1; upgrade Planwright to use it")"#);
}

#[tokio::test]
async fn a_gap_is_found_wherever_it_is() {
    let without = async |last| damaged_by(&format!("DELETE FROM commits WHERE position & 255 = {last}")).await;
    assert_snapshot!([without(2).await, without(3).await, without(5).await].join("\n"), @r#"
    Corrupt("the store `STORE` is corrupt: event 1 of the case `a` is missing; restore it from a copy")
    Corrupt("the store `STORE` is corrupt: event 3 of the case `a` is missing; restore it from a copy")
    Corrupt("the store `STORE` is corrupt: event 4 of the case `a` is missing; restore it from a copy")
    "#);
}

#[tokio::test]
async fn changed_tables_are_found() {
    let found = [
        damaged_by("UPDATE cases SET length = 3").await,
        damaged_by("UPDATE cases SET length = -1").await,
        damaged_by("DROP TABLE commits").await,
    ];
    assert_snapshot!(found.join("\n"), @r#"
    Corrupt("the store `STORE` is corrupt: event 4 of the case `a` lies beyond its recorded end; restore it from a copy")
    Corrupt("the store `STORE` is corrupt: Integer -1 out of range at index 1; restore it from a copy")
    Corrupt("the store `STORE` is corrupt: no such table: commits; restore it from a copy")
    "#);
}

#[tokio::test]
async fn a_changed_byte_is_found() {
    let site = filled().await;
    let mut bytes = fs::read(&site.path).unwrap();
    for text in [b"pay 100", b"approve"] {
        let at = bytes.windows(text.len()).position(|window| window == text).unwrap();
        bytes[at + 4] ^= 8;
    }
    fs::write(&site.path, bytes).unwrap();

    let (journal, case) = (site.open(), "a".into());
    let errors = [journal.read(&case, 0).await.unwrap_err(), journal.letters(Some(&case)).await.unwrap_err()];
    assert_snapshot!(errors.map(|error| show(error, &site.path)).join("\n"), @r#"
    Corrupt("the store `STORE` is corrupt: event 3 of the case `a` is in a commit that has been altered; restore it from a copy")
    Corrupt("the store `STORE` is corrupt: letter 1 to the case `a` has been altered; restore it from a copy")
    "#);
    assert_eq!(journal.read(&case, 4).await.unwrap(), ["five"], "later events are read without the earlier ones");
}

#[tokio::test]
async fn a_truncated_file_is_corrupt() {
    let site = filled().await;
    fs::File::options().write(true).open(&site.path).unwrap().set_len(6000).unwrap();
    assert_snapshot!(refusal(&site), @r#"Corrupt("the store `STORE` is corrupt: database disk image is malformed; restore it from a copy")"#);
}

#[tokio::test]
async fn a_failed_commit_confirms_nothing_of_its_group() {
    let site = filled().await;
    // A deferred foreign key lets every statement succeed, and fails the COMMIT.
    site.sql(
        "CREATE TABLE trap (id REFERENCES cases DEFERRABLE INITIALLY DEFERRED);
         CREATE TRIGGER spring AFTER INSERT ON letters BEGIN INSERT INTO trap VALUES (-1); END",
    );
    let (journal, case) = (site.open(), "b".into());
    let answers = site.queue((0..20).map(|n| journal.post(&case, n.to_string()))).await;
    assert!(answers.iter().all(Result::is_err), "{answers:?}");

    site.sql("DROP TRIGGER spring");
    journal.post(&case, "mended".to_owned()).await.unwrap();
    assert_eq!(journal.letters(Some(&case)).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_read_only_store_is_read_and_can_be_mended() {
    const NOBODY: u32 = 65534;
    let permit = |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    if let Some(folder) = Peer::role() {
        let path = folder.join("store.db");
        permit(&path, 0o444);
        permit(&folder, 0o555);
        let journal = Sqlite::open(&path).unwrap();
        let (events, summaries) = (journal.read(&"a".into(), 0).await, journal.summaries(&Listing::all()).await);
        let refused = journal.claim(&"a".into()).await;
        let uncreated = Sqlite::open(folder.join("new.db"));
        permit(&path, 0o644);
        permit(&folder, 0o755);

        assert_eq!((events.unwrap().len(), summaries.unwrap().len()), (5, 1));
        for error in [refused.unwrap_err(), uncreated.unwrap_err()] {
            assert!(matches!(&error, JournalError::Unavailable(why) if why.contains("read-only")), "{error:?}");
        }
        return journal.append(&claim(&journal, "a").await, commit(5, &["six"])).await.unwrap();
    }
    let site = filled().await;
    let peer = Peer::start_with(site.folder.path(), |command| {
        // Permissions do not bind root.
        if fs::metadata(&site.path).unwrap().uid() == 0 {
            for name in ["", "store.db", "store.db-locks"] {
                chown(site.folder.path().join(name), Some(NOBODY), Some(NOBODY)).unwrap();
            }
            command.uid(NOBODY).gid(NOBODY);
        }
    });
    peer.succeeds();
    assert_eq!(read(&site.open(), "a").await.len(), 6);
}
