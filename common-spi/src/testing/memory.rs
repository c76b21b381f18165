//! The conformance suite for memory stores.

use std::{collections::BTreeSet, slice};

use planwright_engine_api::{Embedding, Note, NoteId, NoteKind, Remembering, Shelf, Timestamp, keywords};
use serde_json::json;

use super::journal::{must, together};
use crate::{Match, MemoryStore, Query, Selection};

/// Holds a store, which must be empty, to the contract of [`MemoryStore`]. It runs on any executor.
///
/// No shelf gets more than 200 notes, and a search of so few must give what scoring each would. It sees one handle in
/// one process, so a store needs tests of its own for large shelves, for crashes and for several processes.
///
/// # Panics
///
/// At the first breach of the contract, naming the rule.
pub async fn check_memory(memory: &dyn MemoryStore) {
    let store = Store(memory);
    starts_empty(store).await;
    selections_list_the_newest_first(store).await;
    notes_come_back_as_given(store).await;
    a_note_takes_the_place_of_its_id(store).await;
    a_search_stays_on_its_shelf(store).await;
    any_text_is_a_cue(store).await;
    a_search_ranks_as_if_it_scored_every_note(store).await;
    embeddings_find_what_words_do_not(store).await;
    a_forgotten_note_leaves_nothing(store).await;
    rivals_lose_nothing(store).await;
}

const NONE: [&str; 0] = [];
const DAY: u64 = 24 * 60 * 60 * 1000;
const NOW: Timestamp = day(100);

async fn starts_empty(store: Store<'_>) {
    store.keep(&[]).await;
    assert_eq!(store.list(Selection::all()).await, [], "the store must be empty when the check starts");
    assert_eq!(store.found(&shelf("absent"), "anything").await, NONE, "an unknown shelf has no notes");
    assert_eq!(store.forget(&["absent".into()]).await, 0, "an unknown note is not counted as forgotten");
}

async fn selections_list_the_newest_first(store: Store<'_>) {
    use NoteKind::{Memory, Outcome};
    let shelves = [("a", Memory, "x"), ("a", Memory, "y"), ("a", Outcome, "x"), ("b", Memory, "x")];
    let shelves = shelves.map(|(definition, kind, owner)| Shelf::new(definition, kind, owner));
    let mut notes = Vec::from_iter((0..24).map(|n| note(&shelves[n % 4], &n.to_string(), n as u64 * 2 % 3)));
    for batch in notes.chunks(9) {
        store.keep(batch).await;
    }
    // To keep a note again is to keep it last.
    notes.rotate_left(1);
    store.keep(&notes[23..]).await;
    notes.sort_by_key(|note| note.at);
    notes.reverse();

    let (all, id) = (Selection::all, &notes[5].id);
    let selections = [
        all(),
        all().definition("a"),
        all().definition("absent"),
        all().kind(Outcome),
        all().owner("x"),
        all().definition("a").kind(Memory),
        all().since(day(1)),
        all().since(Timestamp::from_millis(u64::MAX)),
        Selection::shelf(shelves[0].clone()),
        Selection::shelf(shelves[1].clone()).since(day(2)),
        Selection::note(id.clone()),
        Selection::note(id.clone()).owner("absent"),
        Selection::note("absent"),
    ];
    for selection in selections {
        let fitting = Vec::from_iter(notes.iter().filter(|note| selection.includes(note)).cloned());
        assert_eq!(store.list(selection.clone()).await, fitting, "the newest, then the last kept: {selection:?}");
        for limit in [0, 2, usize::MAX] {
            let listed = store.list(selection.clone().limit(limit)).await;
            assert_eq!(listed, fitting[..limit.min(fitting.len())], "a limit leaves the newest: {selection:?}");
        }
    }
}

async fn notes_come_back_as_given(store: Store<'_>) {
    let long = "long ".repeat(20_000);
    let texts = ["", " padded\t", "two\nlines", "nul\0", "'; -- %_\\\"", "żółć 潮 🌊", "007", &long];
    let data = json!({ "z": [1, -2.5, null, u64::MAX], "a": { "text": "\n" } });
    for owner in ["Opaque", "opaque", "o p'a%q/🌊", "1", "01", ""] {
        let shelf = shelf(owner);
        let mut notes = texts.map(|text| note(&shelf, text, 1).importance(9).data(data.clone()));
        store.keep(&notes).await;
        notes.reverse();
        assert!(store.list(Selection::shelf(shelf)).await == notes, "the notes of `{owner}` must come back as given");
    }
}

async fn a_note_takes_the_place_of_its_id(store: Store<'_>) {
    let shelf = shelf("replaced");
    let version = |text: &str| Note::new(shelf.clone(), "key", text, NOW);
    store.keep(&[version("first draft").data(json!(1))]).await;
    store.keep(&[version("second draft"), version("third draft").importance(2)]).await;
    let listed = store.list(Selection::shelf(shelf.clone())).await;
    assert_eq!(listed, [version("third draft").importance(2)], "the last note of an id is the only one");
    assert_eq!(store.found(&shelf, "first second").await, NONE, "a note is not found by the words that it had");
    assert_eq!(store.found(&shelf, "draft").await, ["third draft"], "a note is found once, by the words that it has");
}

async fn a_search_stays_on_its_shelf(store: Store<'_>) {
    let own = shelf("own");
    let others = [shelf("other"), Shelf::new("other", own.kind, "own"), Shelf::new("desk", NoteKind::Plan, "own")];
    let notes = [note(&own, "late parcel", 1), note(&own, "late refund", 1)];
    store.keep(&notes).await;
    store.keep(&others.map(|other| note(&other, "parcel lost", 100))).await;
    store.ranks(&Query::new(own, "late parcel lost", NOW), &notes, "other shelves count for nothing").await;
}

async fn any_text_is_a_cue(store: Store<'_>) {
    let (shelf, word) = (shelf("cued"), "x".repeat(5_000));
    let texts =
        ["Invoices were REFUNDED", "not near or far", "Żółć café", "cafe", "潮汐 İstanbul ½", "order_id 7", &word];
    let notes = texts.map(|text| note(&shelf, text, 1));
    store.keep(&notes).await;
    let long = String::from_iter((0..400).map(|n| format!("w{n} "))) + "invoice";
    let syntax = ["\"", "'", "(", "*", "NOT", "NEAR(far", "far AND", "-far", "^far", "text: far", "caf*", "%", "\0far"];
    let words = ["", " ", "🌊", "the of", "refunding an invoice", "ŻÓŁĆ", "café", "orderId", &word[1..], &long];
    for cue in syntax.into_iter().chain(words).chain(texts) {
        store.ranks(&Query::new(shelf.clone(), cue, NOW), &notes, "a cue is its keywords and nothing else").await;
    }
}

async fn a_search_ranks_as_if_it_scored_every_note(store: Store<'_>) {
    let shelf = shelf("ranked");
    // The word `dN` is in every Nth note, so that words run from the commonest to the rarest.
    let text = |n: u64| String::from_iter((1..=200).filter(|d| n.is_multiple_of(*d)).map(|d| format!("d{d} ")));
    let notes = (1..=200).map(|n| note(&shelf, &text(n), n * 37 % 101).importance((n * 7 % 10 + 1) as u8));
    let mut notes = Vec::from_iter(notes);
    store.keep(&notes).await;

    let with = |change: fn(&mut Remembering)| {
        let mut settings = Remembering::default();
        change(&mut settings);
        settings
    };
    let settings = [
        Remembering::default(),
        with(|it| it.shown = 0),
        with(|it| it.shown = usize::MAX),
        with(|it| (it.recency, it.importance) = (0.0, 0.0)),
        with(|it| it.relevance = 0.0),
    ];
    for rule in ["a search ranks as `Query::best` does", "a word's rarity is that among the notes that are left"] {
        for cue in ["d1", "d199", "d2 d3", "d1 d2 d7 d150 unknown", &text(0)] {
            for settings in &settings {
                store.ranks(&Query::new(shelf.clone(), cue, NOW).settings(settings.clone()), &notes, rule).await;
            }
        }
        store.forget(&Vec::from_iter(notes.drain(..30).map(|note| note.id))).await;
    }
}

async fn embeddings_find_what_words_do_not(store: Store<'_>) {
    let shelf = shelf("embedded");
    let meaning = |text: &str, model: &str, vector: &[f32]| {
        let mut note = note(&shelf, text, 1);
        note.embedding = Some(Embedding::new(model, vector));
        note
    };
    let mut notes = [
        meaning("money back", "m", &[0.9, 0.1]),
        meaning("parcel lost", "m", &[0.0, 1.0]),
        meaning("another model", "n", &[1.0, 0.0]),
        meaning("another length", "m", &[1.0, 0.0, 0.0]),
        note(&shelf, "refund sent", 1),
    ];
    store.keep(&notes).await;
    assert_eq!(store.found(&shelf, "refund").await, ["refund sent"], "a cue with no embedding goes by its words");
    let embedding = Some(Embedding::new("m", [1.0_f32, 0.0]));
    let query = |cue| Query { embedding: embedding.clone(), ..Query::new(shelf.clone(), cue, NOW) };
    for cue in ["", "refund", "money, parcel lost"] {
        store.ranks(&query(cue), &notes, "a note that is near in meaning is found as well").await;
    }
    notes[0].embedding = None;
    store.keep(&notes[..1]).await;
    store.ranks(&query("refund"), &notes, "an embedding goes with the note that is replaced").await;
}

async fn a_forgotten_note_leaves_nothing(store: Store<'_>) {
    let shelf = shelf("forgetful");
    let (kept, secret) = (note(&shelf, "shared kept", 1), note(&shelf, "shared secret", 1));
    store.keep(&[kept.clone(), secret.clone()]).await;
    let ids = [secret.id.clone(), "absent".into(), secret.id.clone()];
    assert_eq!(store.forget(&ids).await, 1, "`forget` counts each note that there was, once");
    assert_eq!(store.list(Selection::note(secret.id.clone())).await, [], "a forgotten note is not listed");
    assert_eq!(store.found(&shelf, "shared secret").await, ["shared kept"], "only the forgotten note is not found");

    assert_eq!(store.forget(slice::from_ref(&kept.id)).await, 1, "a shelf's last note can be forgotten");
    store.keep(&[secret]).await;
    assert_eq!(store.found(&shelf, "shared kept").await, ["shared secret"], "a forgotten note can be kept again");
}

async fn rivals_lose_nothing(store: Store<'_>) {
    let shelf = shelf("rivals");
    let (shared, own) = (note(&shelf, "shared", 1), |n: u32| note(&shelf, &format!("own {n}"), 1));
    for answer in together((0..16).map(|n| store.0.keep(vec![own(n), shared.clone()]))).await {
        must("keep", answer);
    }
    assert_eq!(store.list(Selection::shelf(shelf)).await.len(), 17, "calls that overlap keep each note, once");
    let answers = together((0..16).map(|_| store.0.forget(slice::from_ref(&shared.id)))).await;
    let forgotten: usize = answers.into_iter().map(|answer| must("forget", answer)).sum();
    assert_eq!(forgotten, 1, "of calls that overlap, only one forgets a note");
}

/// A store whose calls are all expected to succeed.
#[derive(Clone, Copy)]
struct Store<'a>(&'a dyn MemoryStore);

impl Store<'_> {
    async fn keep(self, notes: &[Note]) {
        must("keep", self.0.keep(notes.to_vec()).await);
    }

    async fn list(self, selection: Selection) -> Vec<Note> {
        must("list", self.0.list(&selection).await).into_iter().map(bare).collect()
    }

    async fn forget(self, ids: &[NoteId]) -> usize {
        must("forget", self.0.forget(ids).await)
    }

    async fn found(self, shelf: &Shelf, cue: &str) -> Vec<String> {
        let matches = must("search", self.0.search(&Query::new(shelf.clone(), cue, NOW)).await);
        matches.into_iter().map(|found| found.note.text).collect()
    }

    /// Holds a search to the result of scoring `notes`, which are all that its shelf has.
    async fn ranks(self, query: &Query, notes: &[Note], rule: &str) {
        let split = |matches: Vec<Match>| -> (Vec<_>, Vec<_>) {
            matches.into_iter().map(|Match { note, score }| (bare(note), score)).unzip()
        };
        let (found, scores) = split(must("search", self.0.search(query).await));
        let (best, due) = split(score_all(query, notes));
        assert_eq!(found, best, "{rule}: {query:?}");
        let alike = scores.iter().zip(&due).all(|(score, due)| (score - due).abs() < 1e-9);
        assert!(alike, "{rule}: the scores are {scores:?}, not {due:?}, for {query:?}");
    }
}

fn score_all(query: &Query, notes: &[Note]) -> Vec<Match> {
    let cue = keywords(&query.cue);
    let shared: Vec<BTreeSet<String>> = notes.iter().map(|note| &keywords(&note.text) & &cue).collect();
    let rarity = |word: &String| Query::rarity(shared.iter().filter(|it| it.contains(word)).count(), notes.len());
    query.best(notes.iter().cloned().zip(shared.iter().map(|words| words.iter().map(rarity).sum())).collect())
}

/// A store need not give embeddings back.
fn bare(mut note: Note) -> Note {
    note.embedding = None;
    note
}

fn shelf(owner: &str) -> Shelf {
    Shelf::new("desk", NoteKind::Memory, owner)
}

fn note(shelf: &Shelf, text: &str, days: u64) -> Note {
    Note::new(shelf.clone(), text, text, day(days))
}

const fn day(days: u64) -> Timestamp {
    Timestamp::from_millis(days * DAY)
}
