use std::fs;

use futures_util::FutureExt;
use insta::assert_snapshot;
use planwright_adapters::Sqlite;
use planwright_common_spi::{Journal, MemoryError, MemoryStore, Query, Selection, testing::check_memory};
use planwright_engine_api::{Embedding, Note, NoteKind, Shelf, Timestamp};
use serde_json::{Value, json};

use super::{Site, claim, commit, read};

const LONG_AGO: Timestamp = Timestamp::from_millis(0);
const NOW: Timestamp = Timestamp::from_millis(1 << 40);

fn memory(text: &str) -> Note {
    Note::memory("desk", "ada", text, LONG_AGO)
}

fn query(cue: &str) -> Query {
    Query::new(Shelf::new("desk", NoteKind::Memory, "ada"), cue, NOW)
}

async fn found(store: &Sqlite, query: Query) -> Vec<String> {
    store.search(&query).await.unwrap().into_iter().map(|found| found.note.text).collect()
}

/// Routine notes, none of which has both `refund` and `parcel`, or all of `late`, `urgent` and `gold`.
fn routine(notes: u32) -> Vec<Note> {
    let text = |n: u32| {
        let (topic, manner) = (["refund", "parcel"], ["late urgent", "urgent gold", "gold late"]);
        format!("ticket {} {}", topic[n as usize % 2], manner[n as usize % 3])
    };
    (0..notes).map(|n| Note::new(query("").shelf, &n.to_string(), text(n), LONG_AGO)).collect()
}

impl Site {
    /// Checks the index and the counts against the notes.
    fn audit(&self) {
        let connection = self.sql(
            "INSERT INTO postings (postings, rank) VALUES ('integrity-check', 1);
             CREATE VIRTUAL TABLE temp.indexed USING fts5vocab (main, postings, row)",
        );
        let sql = "WITH counted AS (SELECT shelf || 'w' || number, holders FROM words),
                        held AS (SELECT term, doc FROM indexed WHERE term LIKE '%w%')
                   SELECT (SELECT count(*) FROM (SELECT * FROM counted EXCEPT SELECT * FROM held))
                        + (SELECT count(*) FROM (SELECT * FROM held EXCEPT SELECT * FROM counted))
                        + (SELECT count(*) FROM shelves
                           WHERE size = 0 OR size != (SELECT count(*) FROM notes WHERE shelf = shelves.number))";
        assert_eq!(connection.query_row(sql, [], |row| row.get(0)), Ok(0), "some counts are wrong");
    }

    fn holds(&self, text: &str) -> bool {
        let files = self.files("").into_iter().filter(|name| !name.ends_with("-shm"));
        let mut contents = files.filter_map(|name| fs::read(self.folder.path().join(name)).ok());
        contents.any(|bytes| bytes.windows(text.len()).any(|window| window == text.as_bytes()))
    }
}

#[tokio::test]
async fn it_keeps_the_contract() {
    let site = Site::new();
    check_memory(&*site.open().memory().unwrap()).await;
    site.audit();
}

#[tokio::test]
async fn notes_outlast_their_handle_and_any_case() {
    let site = Site::new();
    let mut note = memory("Bo wants refunds by cheque");
    note.embedding = Some(Embedding::new("m", [0.6_f32, 0.8]));
    let store = site.open();
    let held = claim(&store, "a").await;
    store.append(&held, commit(0, &["x"])).await.unwrap();
    store.keep(vec![note.clone()]).await.unwrap();
    store.remove(&held).await.unwrap();
    drop((held, store));

    let mut by_meaning = query("money back");
    by_meaning.embedding = note.embedding;
    for query in [query("refund"), by_meaning] {
        assert_eq!(found(&site.open(), query).await, [note.text.as_str()]);
    }
}

#[tokio::test]
async fn two_handles_see_each_others_notes() {
    let site = Site::new();
    let (one, other) = (site.open(), site.open());
    let (late, lost) = (memory("parcel late"), memory("parcel lost"));
    let kept = tokio::join!(one.keep(vec![late.clone()]), other.keep(vec![lost]));
    assert_eq!(kept, (Ok(()), Ok(())));
    assert_eq!(found(&one, query("lost parcel")).await, ["parcel lost", "parcel late"]);
    assert_eq!(other.forget(&[late.id]).await, Ok(1));
    assert_eq!(found(&one, query("late parcel")).await, ["parcel lost"]);
    site.audit();
}

#[tokio::test]
async fn a_large_shelf_gives_up_its_needles() {
    let site = Site::new();
    let store = site.open();
    let mut recent = memory("ticket of today");
    recent.at = NOW;
    let needles = ["ticket from Zanzibar", "refund for a parcel", "late urgent gold"].map(memory);
    store.keep(needles.into_iter().chain([memory("ticket to mind").importance(9), recent]).collect()).await.unwrap();
    let routine = routine(20_000);
    store.keep(routine.clone()).await.unwrap();

    let long = String::from_iter((0..400).map(|n| format!("w{n} "))) + "Zanzibar";
    // FTS5 reads its index in another way once something has been deleted from it.
    for forgotten in [&routine[..0], &routine[9_990..10_010]] {
        store.forget(&Vec::from_iter(forgotten.iter().map(|note| note.id.clone()))).await.unwrap();
        assert_eq!(found(&store, query("Zanzibar refund")).await[0], "ticket from Zanzibar");
        assert_eq!(found(&store, query(&long)).await, ["ticket from Zanzibar"]);
        assert_eq!(found(&store, query("parcel refund")).await[0], "refund for a parcel");
        assert_eq!(found(&store, query("gold, urgent and late")).await[0], "late urgent gold");
        assert_eq!(found(&store, query("ticket")).await[..2], ["ticket of today", "ticket to mind"]);
        assert!(found(&store, query("parcel refund, gold")).await.contains(&"refund for a parcel".to_owned()));
    }
    site.audit();
}

#[tokio::test]
async fn every_holder_of_a_rare_word_is_scored() {
    let site = Site::new();
    let store = site.open();
    // The best is the first to be kept, and is neither among the newest notes nor among the most important.
    let dated = |n: u64, at| Note::new(query("").shelf, &format!("v{n}"), format!("voucher {n}"), at).importance(5);
    let others = (1..200).map(|n| dated(n, LONG_AGO).importance(6));
    let later = routine(1_000).into_iter().map(|note| Note::new(note.shelf, note.id.as_str(), note.text, NOW));
    let best = dated(0, Timestamp::from_millis(NOW.millis() - 1));
    store.keep([best].into_iter().chain(others).chain(later).collect()).await.unwrap();
    assert_eq!(found(&store, query("voucher")).await[0], "voucher 0");
}

#[tokio::test]
async fn the_index_stays_true_as_notes_come_and_go() {
    let site = Site::new();
    let (store, mut random) = (site.open(), fastrand::Rng::with_seed(1));
    let mut note = || {
        let shelf = Shelf::new("desk", NoteKind::Assignment, random.u8(..3).to_string());
        let text = String::from_iter((0..random.u8(..5)).map(|_| format!("w{} ", random.u8(..12))));
        Note::new(shelf, &random.u8(..6).to_string(), text, NOW)
    };
    for _ in 0..60 {
        let (one, other) = (note(), note());
        let ids = [one.id.clone(), note().id, note().id];
        // They are queued together, and so mostly share a transaction.
        let answers = tokio::join!(
            store.keep(vec![note(), one]),
            store.forget(&ids),
            store.keep(vec![note(), other.clone()]),
            store.keep(vec![Note::new(other.shelf, "0", "w1 w2", NOW)]),
        );
        assert!(matches!(answers, (Ok(()), Ok(_), Ok(()), Ok(()))), "{answers:?}");
        site.audit();
    }
}

#[tokio::test]
async fn what_is_forgotten_is_in_no_file() {
    let site = Site::new();
    let store = site.open();
    let secrets = Vec::from_iter((0..20).map(|n| memory(&format!("ticket: zanzibar{n} has diabetes"))));
    for (secret, routine) in secrets.iter().zip(routine(2_000).chunks(100)) {
        store.keep([secret].into_iter().chain(routine).cloned().collect()).await.unwrap();
    }
    assert!(site.holds("zanzibar") && site.holds("diabet"));

    assert_eq!(store.forget(&Vec::from_iter(secrets.into_iter().map(|note| note.id))).await, Ok(20));
    assert!(!site.holds("zanzibar") && !site.holds("diabet"));
}

#[tokio::test]
async fn a_reader_cannot_hold_up_forgetting() {
    let site = Site::new();
    let store = site.open();
    store.keep(vec![memory("secret")]).await.unwrap();
    let reader = site.sql("BEGIN");
    assert_eq!(reader.query_row("SELECT count(*) FROM notes", [], |row| row.get(0)), Ok(1));
    assert_eq!(store.forget(&[memory("secret").id]).await, Ok(1));
    drop((reader, store));
    assert!(!site.holds("secret"));
}

#[tokio::test]
async fn a_fault_among_the_notes_keeps_none_of_them_and_spares_the_journal() {
    let site = Site::new();
    let store = site.open();
    let held = claim(&store, "a").await;
    site.sql("CREATE TRIGGER stuck BEFORE INSERT ON notes WHEN new.importance = 9 BEGIN SELECT RAISE(FAIL, ''); END");

    let keep = store.keep(vec![memory("one"), memory("two").importance(9)]).map(|answer| answer.is_ok());
    let append = store.append(&held, commit(0, &["x"])).map(|answer| answer.is_ok());
    let first = store.post(held.case(), "first".to_owned()).map(|answer| answer.is_ok());
    assert_eq!(site.queue([first.boxed(), keep.boxed(), append.boxed()]).await, [true, false, true]);
    assert_eq!(read(&store, "a").await, ["x"]);
    assert_eq!(store.list(&Selection::all()).await, Ok(vec![]));
    site.audit();
}

#[tokio::test]
async fn a_note_that_cannot_be_read_is_refused_or_reported() {
    let site = Site::new();
    let store = site.open();
    let show = |error: MemoryError| error.to_string().replace(site.path.to_str().unwrap(), "STORE");
    let deep = (0..200).fold(Value::Null, |inner, _| json!([inner]));
    let refusal = show(store.keep(vec![memory("deep").data(deep)]).await.unwrap_err());
    assert!(refusal.contains("could not be read back: recursion limit exceeded"), "{refusal}");

    let note = memory("pay 100");
    store.keep(vec![note.clone()]).await.unwrap();
    site.sql("UPDATE notes SET body = replace(body, 'pay 100', 'pay 900')");
    let error = show(store.search(&query("pay")).await.unwrap_err()).replace(note.id.as_str(), "ID");
    assert_snapshot!(error, @"the store `STORE` is corrupt: the note `ID` has been altered; restore it from a copy");
    assert_eq!(store.forget(&[note.id]).await, Ok(1), "it can still be forgotten");
}
