//! The store on a real PostgreSQL: `cargo xtask services -- cargo test --test it postgres -- --ignored`.

use std::env;

use futures_util::future::join_all;
use planwright_adapters::Postgres;
use planwright_common_spi::{
    CaseStatus, Commit, Journal, JournalError, Listing, MemoryStore, Query,
    testing::{check_journal, check_memory},
};
use planwright_engine_api::{CaseId, Note, NoteKind, Shelf, Timestamp};
use tokio_postgres::{Client, NoTls};

/// A new database, with a connection of the test's own.
struct Scratch {
    url: String,
    admin: Client,
}

async fn connect(url: &str) -> Client {
    let (client, connection) = tokio_postgres::connect(url, NoTls).await.unwrap();
    tokio::spawn(connection);
    client
}

impl Scratch {
    async fn new() -> Scratch {
        Scratch::with("").await
    }

    async fn with(options: &str) -> Scratch {
        let (server, name) = (env::var("TEST_POSTGRES").expect("set TEST_POSTGRES"), format!("t{}", fastrand::u64(..)));
        let create = format!("CREATE DATABASE {name} TEMPLATE template0 {options}");
        connect(&format!("{server}/postgres")).await.batch_execute(&create).await.unwrap();
        let url = format!("{server}/{name}");
        Scratch { admin: connect(&url).await, url }
    }

    /// One that is as another process's would be.
    fn store(&self) -> Postgres {
        Postgres::new(&self.url).unwrap()
    }

    /// Returns once every connection but the test's own is gone.
    async fn cut_connections(&self) {
        let sql = "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
                   WHERE datname = current_database() AND application_name = 'planwright'";
        self.admin.batch_execute(sql).await.unwrap();
    }
}

fn commit(expected: u64, event: &str) -> Commit {
    Commit::new("test", expected, vec![event.to_owned()], CaseStatus::Running, Timestamp::default())
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn it_keeps_the_contracts() {
    let store = Scratch::new().await.store();
    check_journal(&store).await;
    check_memory(&store).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn stores_that_start_together_make_one_schema_and_each_case_has_one_winner() {
    let scratch = Scratch::new().await;
    let name = scratch.url.rsplit('/').next().unwrap();
    let defaults = format!("ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'");
    scratch.admin.batch_execute(&defaults).await.unwrap();
    let stores = [(); 8].map(|()| scratch.store());
    // Each asks in an order of its own, which could deadlock.
    let claims = stores.iter().enumerate().flat_map(|(place, store)| {
        (0..50).map(move |case| async move { store.claim(&((case * 7 + place * 13) % 50).to_string().into()).await })
    });
    let (won, lost): (Vec<_>, Vec<_>) = join_all(claims).await.into_iter().partition(Result::is_ok);
    assert_eq!(won.len(), 50);
    assert!(lost.iter().all(|lost| matches!(lost, Err(JournalError::Busy(_)))), "{lost:?}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_driver_that_has_lost_its_connection_can_append_nothing_more() {
    let (scratch, case) = (Scratch::new().await, CaseId::from("c"));
    let (store, rival) = (scratch.store(), scratch.store());
    let old = store.claim(&case).await.unwrap();
    store.append(&old, commit(0, "first")).await.unwrap();
    assert!(rival.summaries(&Listing::all()).await.unwrap()[0].driven);
    assert_eq!(rival.claim(&case).await.unwrap_err(), JournalError::Busy(case.clone()));

    scratch.cut_connections().await;
    for _ in 0..2 {
        assert!(matches!(store.append(&old, commit(1, "late")).await, Err(JournalError::Unavailable(_))));
    }
    assert_eq!(scratch.store().backlog(Some("test"), Timestamp::default()).await.unwrap().cases.len(), 1);

    // Nor does a new claim of the same process revive the old one, or end with it.
    let new = store.claim(&case).await.unwrap();
    assert!(store.append(&old, commit(1, "late")).await.is_err());
    drop(old);
    store.append(&new, commit(1, "second")).await.unwrap();
    assert_eq!(store.read(&case, 0).await.unwrap(), ["first", "second"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_letter_from_elsewhere_rings() {
    let (scratch, case) = (Scratch::new().await, CaseId::from("c"));
    let (store, (ring, mut rung)) = (scratch.store(), tokio::sync::mpsc::unbounded_channel());
    store.on_post(Box::new(move |case| ring.send(case.clone()).is_ok()));
    let _claim = store.claim(&case).await.unwrap();
    scratch.store().post(&case, "hello".to_owned()).await.unwrap();
    assert_eq!(rung.recv().await, Some(case));
    assert_eq!(store.letters(None).await.unwrap()[0].text, "hello");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_newer_a_damaged_and_an_unfit_database_are_each_named() {
    let (scratch, case) = (Scratch::new().await, CaseId::from("c"));
    let store = scratch.store();
    let claim = store.claim(&case).await.unwrap();
    for expected in 0..3 {
        store.append(&claim, commit(expected, "event")).await.unwrap();
    }
    scratch.admin.batch_execute("DELETE FROM planwright.commits WHERE last = 2").await.unwrap();
    assert!(store.read(&case, 0).await.unwrap_err().to_string().contains("event 2 of the case `c` is missing"));
    assert_eq!(store.read(&"c\0".into(), 0).await, Ok(Vec::new()));

    scratch.admin.batch_execute("UPDATE planwright.format SET version = 2").await.unwrap();
    assert!(matches!(scratch.store().read(&case, 0).await, Err(JournalError::NewerFormat(_))));
    let latin = Scratch::with("ENCODING 'LATIN1'").await.store();
    assert!(latin.read(&case, 0).await.unwrap_err().to_string().contains("its encoding is LATIN1"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn each_sslmode_does_what_it_says() {
    let (scratch, authority) = (Scratch::new().await, env::var("TEST_POSTGRES_CA").unwrap());
    let verified = format!("sslmode=verify-full&sslrootcert={authority}");
    for (place, (query, is_encrypted)) in
        [("", true), ("sslmode=disable", false), ("sslmode=require", true), (&verified, true)].into_iter().enumerate()
    {
        let store = Postgres::new(&format!("{}?application_name=a{place}&{query}", scratch.url)).unwrap();
        store.letters(None).await.unwrap();
        let sql = format!(
            "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'a{place}'"
        );
        assert_eq!(scratch.admin.query_one(&sql, &[]).await.unwrap().get::<_, bool>(0), is_encrypted, "{query}");
    }
    let misnamed = format!("{}?{verified}", scratch.url.replace("127.0.0.1", "localhost"));
    for url in [format!("{}?sslmode=verify-full", scratch.url), misnamed] {
        let error = async { Postgres::new(&url)?.letters(None).await }.await.unwrap_err().to_string();
        assert!(error.contains("certificate"), "{error}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn on_a_large_shelf_an_old_rare_note_and_an_old_important_one_are_found() {
    let (store, shelf) = (Scratch::new().await.store(), Shelf::new("desk", NoteKind::Memory, "ada"));
    let note = |key: &str, text: &str| Note::new(shelf.clone(), key, text, Timestamp::default()).importance(1);
    let old = [note("rare", "parcel zeppelin"), note("grave", "parcel exploded").importance(10)];
    let chatter = (0..3_000).map(|number| note(&number.to_string(), "parcel late"));
    store.keep(old.into_iter().chain(chatter).collect()).await.unwrap();
    for (cue, best) in [("zeppelin parcel", "parcel zeppelin"), ("parcel", "parcel exploded")] {
        let found = store.search(&Query::new(shelf.clone(), cue, Timestamp::default())).await.unwrap();
        assert_eq!(found[0].note.text, best);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_role_with_one_schema_and_a_short_lock_timeout_keeps_its_claims() {
    let (scratch, role) = (Scratch::new().await, format!("r{}", fastrand::u64(..)));
    let grant = format!(
        "CREATE ROLE {role} LOGIN PASSWORD 'few'; ALTER ROLE {role} SET lock_timeout = 10;
         CREATE SCHEMA planwright AUTHORIZATION {role}"
    );
    scratch.admin.batch_execute(&grant).await.unwrap();
    let store = Postgres::new(&format!("postgres://{role}:few@{}", scratch.url.split_once('@').unwrap().1)).unwrap();
    let claim = store.claim(&"c".into()).await.unwrap();
    scratch.admin.batch_execute("BEGIN; LOCK planwright.commits IN SHARE MODE").await.unwrap();
    let unlock = scratch.admin.batch_execute("SELECT pg_sleep(0.3); COMMIT");
    assert_eq!(tokio::join!(store.append(&claim, commit(0, "first")), unlock).0, Ok(()));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_commit_that_could_not_be_read_back_is_refused_and_costs_no_claim() {
    let store = Scratch::new().await.store();
    let claim = store.claim(&"c".into()).await.unwrap();
    store.append(&claim, commit(0, "first")).await.unwrap();
    let mut empty = commit(1, "");
    empty.events.clear();
    for bad in [empty, commit(1, "two\nlines")] {
        assert!(store.append(&claim, bad).await.unwrap_err().to_string().contains("was refused"));
    }
    store.append(&claim, commit(1, "second")).await.unwrap();
    assert_eq!(store.read(claim.case(), 0).await.unwrap(), ["first", "second"]);
}

#[tokio::test]
async fn no_message_shows_a_password() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut messages = Vec::new();
    for url in [
        "postgres://ada:hunter2@PLACE/cases",
        "postgres://ada@PLACE/cases?password=hunter2&sslmode=disable",
        "postgres://ada:hunter2password=x@PLACE/cases",
        "postgres://ada@PLACE/cases?Password=hunter2&pass%77ord=hunter2",
        "postgres://ada:hunter2@x@PLACE/cases",
        "postgres://ada:hunter2/x@PLACE/cases",
        "postgres://ada:hunter2?x@PLACE/cases",
        "postgres://ada:hunter2@PLACE/cases?sslmode=verify-ca",
        "postgres://ada:hunter2@PLACE/cases?sslmod=require",
        "postgres://ada:hunter2@PLACE/cases?sslrootcert=missing.pem",
        "postgres://ada:hunter2@PLACE/cases?sslmode=prefer&sslrootcert=missing.pem",
        "host=PLACE user=ada password=hunter2",
    ] {
        let store = Postgres::new(&url.replace("PLACE", &closed.to_string()));
        let error = async { store.clone()?.claim(&"c".into()).await }.await.unwrap_err();
        assert!(!format!("{error} {store:?}").contains("hunter2"), "{error}");
        let message = error.to_string().replace(&closed.to_string(), "PLACE");
        messages.push(message.split(" (os error").next().unwrap().to_owned());
    }
    insta::assert_snapshot!(messages.join("\n"));
}
