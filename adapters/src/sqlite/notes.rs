//! What keeping, listing and forgetting notes do to the tables of `schema.sql`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use planwright_common_spi::{MemoryError, Selection};
use planwright_engine_api::{Embedding, Note, NoteId, NoteKind, Shelf, keywords};
use rusqlite::{Row, params, params_from_iter, types::Value};

use super::{
    fault::Fault,
    tables::{Tables, checksum},
    token,
};
use crate::stored::{self, integer};

pub(super) enum Amendment {
    /// No two have the same id.
    Keep(Vec<Entry>),
    Forget(Vec<NoteId>),
}

/// What an amendment has done.
pub(super) struct Amended {
    /// How many notes it kept, or forgot.
    pub(super) notes: usize,
    /// Whether it forgot something that must not linger in the write-ahead log.
    pub(super) needs_scrub: bool,
}

/// A note, with all that can be worked out before it reaches the thread that every case waits for.
pub(super) struct Entry {
    note: Note,
    body: String,
    words: BTreeSet<String>,
}

impl Entry {
    pub(super) fn new(note: Note) -> Result<Self, MemoryError> {
        let body = stored::body(&note)?;
        Ok(Entry { words: keywords(&note.text), body, note })
    }
}

impl Tables<'_> {
    pub(super) fn amend(&self, amendment: &Amendment) -> Result<Amended, Fault> {
        match amendment {
            Amendment::Keep(entries) => {
                self.discard(entries.iter().map(|entry| &entry.note.id))?;
                self.insert(entries)?;
                Ok(Amended { notes: entries.len(), needs_scrub: false })
            }
            Amendment::Forget(ids) => {
                let kinds = self.discard(ids)?;
                // An assignment is forgotten whenever an action ends, which is too often to empty the log.
                let needs_scrub = kinds.iter().any(|kind| kind != NoteKind::Assignment.as_str());
                Ok(Amended { notes: kinds.len(), needs_scrub })
            }
        }
    }

    pub(super) fn notes(&self, selection: &Selection) -> Result<Vec<Note>, Fault> {
        let (sql, values) = listing(selection);
        self.select(&sql, params_from_iter(values), note)
    }

    fn insert(&self, entries: &[Entry]) -> Result<(), Fault> {
        let mut groups: HashMap<&Shelf, Vec<&Entry>> = HashMap::new();
        for entry in entries {
            groups.entry(&entry.note.shelf).or_default().push(entry);
        }
        let counted = groups.into_iter().map(|(shelf, group)| Ok((shelf, self.count_in(shelf, &group)?)));
        let numbers: HashMap<_, _> = counted.collect::<Result<_, Fault>>()?;

        let mut postings = Vec::with_capacity(entries.len());
        for Entry { note, body, words } in entries {
            let Numbers { shelf, words: known } = &numbers[&note.shelf];
            let tokens = words.iter().map(|word| token::word(*shelf, known[word.as_str()]));
            let tokens = Vec::from_iter(tokens.chain([token::importance(*shelf, note.importance)])).join(" ");
            let id = note.id.as_str();
            let number = self.number(
                "INSERT INTO notes (id, shelf, at, importance, tokens, checksum, body)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) RETURNING number",
                params![id, shelf, integer(note.at.millis()), note.importance, tokens, checksum(id, body), body],
            )?;
            if let Some(Embedding { model, vector, .. }) = &note.embedding {
                let bytes: Vec<u8> = vector.iter().flat_map(|float| float.to_le_bytes()).collect();
                let sql = "INSERT INTO embeddings (note, shelf, model, vector) VALUES (?1, ?2, ?3, ?4)";
                self.execute(sql, params![number, shelf, &**model, bytes])?;
            }
            postings.push((number, tokens));
        }
        // These go in together, since any statement between two of them could make FTS5 write a segment for each.
        let sql = "INSERT INTO postings (rowid, tokens) VALUES (?1, ?2)";
        postings.into_iter().try_for_each(|posting| self.execute(sql, posting))
    }

    /// Adds these entries to the counts of their shelf and of its words.
    fn count_in<'e>(&self, shelf: &Shelf, entries: &[&'e Entry]) -> Result<Numbers<'e>, Fault> {
        let shelf = self.number(
            "INSERT INTO shelves (definition, kind, owner, size) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET size = size + ?4 RETURNING number",
            params![shelf.definition, shelf.kind.as_str(), shelf.owner, entries.len() as i64],
        )?;
        let mut holders: BTreeMap<&str, i64> = BTreeMap::new();
        for word in entries.iter().flat_map(|entry| &entry.words) {
            *holders.entry(word).or_default() += 1;
        }
        let sql = "INSERT INTO words (shelf, word, holders) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET holders = holders + ?3 RETURNING number";
        let words = holders.into_iter().map(|(word, more)| Ok((word, self.number(sql, (shelf, word, more))?)));
        Ok(Numbers { shelf, words: words.collect::<Result<_, Fault>>()? })
    }

    /// Removes these notes, with any word or shelf that only they had, and answers the kind of each that there was.
    fn discard<'i>(&self, ids: impl IntoIterator<Item = &'i NoteId>) -> Result<Vec<String>, Fault> {
        let sql = "SELECT notes.number, shelf, kind, tokens FROM notes JOIN shelves ON shelves.number = shelf
                   WHERE id = ?1";
        let mut kinds = Vec::new();
        for id in ids {
            let found: Option<(i64, i64, String, String)> = self.find(sql, [id.as_str()], |row| Ok(row.try_into()?))?;
            let Some((number, shelf, kind, tokens)) = found else { continue };
            self.execute(
                "INSERT INTO postings (postings, rowid, tokens) VALUES ('delete', ?1, ?2)",
                (number, &tokens),
            )?;
            self.execute("DELETE FROM notes WHERE number = ?1", [number])?;
            self.execute("DELETE FROM embeddings WHERE note = ?1", [number])?;
            for word in token::words_among(&tokens) {
                self.execute("DELETE FROM words WHERE number = ?1 AND holders = 1", [word])?;
                self.execute("UPDATE words SET holders = holders - 1 WHERE number = ?1", [word])?;
            }
            self.execute("DELETE FROM shelves WHERE number = ?1 AND size = 1", [shelf])?;
            self.execute("UPDATE shelves SET size = size - 1 WHERE number = ?1", [shelf])?;
            kinds.push(kind);
        }
        Ok(kinds)
    }
}

/// What the tables call a shelf, and some of its words.
struct Numbers<'a> {
    shelf: i64,
    words: HashMap<&'a str, i64>,
}

/// The statement has only the conditions that are set, since one that may be void cannot use an index.
fn listing(selection: &Selection) -> (String, Vec<Value>) {
    let text = |text: &str| Value::Text(text.to_owned());
    let conditions = [
        selection.id.as_ref().map(|id| (" AND id = ?", text(id.as_str()))),
        selection.definition.as_ref().map(|name| (" AND definition = ?", text(name))),
        selection.kind.map(|kind| (" AND kind = ?", text(kind.as_str()))),
        selection.owner.as_ref().map(|owner| (" AND owner = ?", text(owner))),
        selection.since.map(|since| (" AND at >= ?", Value::Integer(integer(since.millis())))),
    ];
    let (filter, mut values): (String, Vec<_>) = conditions.into_iter().flatten().unzip();
    values.push(Value::Integer(selection.limit.and_then(|limit| limit.try_into().ok()).unwrap_or(i64::MAX)));
    // `CROSS JOIN` starts from its left. A bare `LIMIT ?` would have the statement compiled anew for each call.
    let tables = if selection.id.is_some() { "notes CROSS JOIN shelves" } else { "shelves CROSS JOIN notes" };
    let sql = format!(
        "SELECT id, checksum, body FROM {tables} WHERE shelves.number = shelf{filter}
         ORDER BY at DESC, notes.number DESC LIMIT +?"
    );
    (sql, values)
}

fn note(row: &Row<'_>) -> Result<Note, Fault> {
    let (id, sum, body): (String, u32, String) = row.try_into()?;
    let note = serde_json::from_str(&body).ok().filter(|_| sum == checksum(&id, &body));
    note.ok_or_else(|| Fault::Damaged(format!("the note `{id}` has been altered")))
}

#[cfg(test)]
mod tests {
    use planwright_engine_api::Timestamp;
    use rusqlite::Connection;

    use super::*;

    #[test]
    fn a_shelf_or_a_note_is_listed_with_no_scan_and_no_sort() {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch(include_str!("schema.sql")).unwrap();
        let shelf = Selection::shelf(Shelf::new("desk", NoteKind::Outcome, "ada"));
        for selection in [Selection::note("1"), shelf.clone(), shelf.since(Timestamp::default()).limit(5)] {
            let (sql, values) = listing(&selection);
            let mut plan = connection.prepare(&format!("EXPLAIN QUERY PLAN {sql}")).unwrap();
            let steps = plan.query_map(params_from_iter(values), |row| row.get("detail")).unwrap();
            let steps: Vec<String> = steps.map(Result::unwrap).collect();
            assert!(steps.iter().all(|step| step.starts_with("SEARCH")), "{steps:?}");
        }
    }
}
