//! The store as a [`MemoryStore`].

use std::collections::HashMap;

use async_trait::async_trait;
use planwright_common_spi::{JournalError, Match, MemoryError, MemoryStore, Query, Selection};
use planwright_engine_api::{Embedding, Note, NoteId, Shelf, keywords};
use serde_json::{Value, json};
use tokio_postgres::Row;

use super::{Postgres, storable};
use crate::stored::{self, floats, integer, last_of_each};

/// Up to this many notes, a shelf is scored in full.
const SMALL_SHELF: i64 = 1_000;
/// Counts stop here, so that a search costs no more on a larger shelf. A word that is so common says little anyway.
const MOST_COUNTED: i64 = 20_000;

const ON_SHELF: &str = "definition = $1 AND kind = $2 AND owner = $3";

/// # Searching
///
/// On a shelf of up to 1,000 notes, a search scores every note that bears on the cue. On a larger one it takes the 24
/// rarest of the cue's keywords, and scores for each the 64 notes with it that were kept last, and the 32 most important
/// notes with any. A cue with an embedding is also compared with the 5,000 latest embeddings of the same model.
///
/// A forgotten note stays in PostgreSQL's files until they are vacuumed, and in its backups.
#[async_trait]
impl MemoryStore for Postgres {
    async fn keep(&self, notes: Vec<Note>) -> Result<(), MemoryError> {
        let rows = last_of_each(notes).map(|note| row(&note)).collect::<Result<Vec<_>, _>>()?;
        // They are numbered in the order given, and locked in the order of their ids, so two calls cannot deadlock.
        let sql = "WITH given AS MATERIALIZED (
                       SELECT nextval('planwright.keepings') AS fresh, *
                       FROM jsonb_populate_recordset(NULL::planwright.notes, $1::text::jsonb)
                   )
                   INSERT INTO planwright.notes
                   SELECT id, fresh, definition, kind, owner, at, importance, words, model, vector, body FROM given ORDER BY id
                   ON CONFLICT (id) DO UPDATE SET (number, at, importance, words, model, vector, body) = (
                       excluded.number, excluded.at, excluded.importance, excluded.words, excluded.model,
                       excluded.vector, excluded.body
                   )";
        self.database.query(sql, &[&Value::from(rows).to_string()]).await.map(drop).map_err(MemoryError::new)
    }

    async fn search(&self, query: &Query) -> Result<Vec<Match>, MemoryError> {
        self.candidates(query).await.map(|notes| query.best(notes)).map_err(MemoryError::new)
    }

    async fn list(&self, selection: &Selection) -> Result<Vec<Note>, MemoryError> {
        let Selection { id, definition, kind, owner, since, limit, .. } = selection;
        let texts = [id.as_deref(), definition.as_deref(), kind.map(|kind| kind.as_str()), owner.as_deref()];
        // A condition that may be void cannot use an index.
        let conditions =
            ["id", "definition", "kind", "owner"].iter().zip(&texts).zip(1..).map(|((column, text), place)| {
                if text.is_some() {
                    format!("{column} = ${place} AND ")
                } else {
                    format!("${place}::text IS NULL AND ")
                }
            });
        let sql = format!(
            "SELECT id, body, model, vector FROM planwright.notes WHERE {}at >= $5 ORDER BY at DESC, number DESC LIMIT $6",
            String::from_iter(conditions)
        );
        let [id, definition, kind, owner] = texts.map(|text| text.map(storable));
        let (since, limit) = (since.map_or(0, |since| integer(since.millis())), limit.map(integer));
        let rows = self.database.query(&sql, &[&id, &definition, &kind, &owner, &since, &limit]).await;
        rows.and_then(|rows| rows.iter().map(|row| self.note(row)).collect()).map_err(MemoryError::new)
    }

    async fn forget(&self, ids: &[NoteId]) -> Result<usize, MemoryError> {
        let sql = "DELETE FROM planwright.notes
                   WHERE id IN (SELECT id FROM planwright.notes WHERE id = ANY ($1) ORDER BY id FOR UPDATE) RETURNING 1";
        let ids = Vec::from_iter(ids.iter().map(|id| storable(id)));
        self.database.query(sql, &[&ids]).await.map(|rows| rows.len()).map_err(MemoryError::new)
    }
}

impl Postgres {
    /// The notes that are worth scoring, each with the summed rarity of the keywords that it shares with the cue.
    async fn candidates(&self, query: &Query) -> Result<Vec<(Note, f64)>, JournalError> {
        let Shelf { definition, kind, owner, .. } = &query.shelf;
        let (definition, kind, owner) = (storable(definition), kind.as_str(), storable(owner));
        let count = |condition| {
            format!(
                "(SELECT count(*) FROM (SELECT FROM planwright.notes WHERE {ON_SHELF} {condition} LIMIT {MOST_COUNTED}) it)"
            )
        };
        let sql =
            format!("SELECT word, {}, {} FROM unnest($4::text[]) word", count("AND words @> ARRAY[word]"), count(""));
        let cue = tokens(stored::cue(query));
        let counts = self.database.query(&sql, &[&definition, &kind, &owner, &cue]).await?;
        let size: i64 = counts.first().map_or(0, |row| row.get(2));
        let mut known: Vec<(i64, &str)> =
            counts.iter().map(|row| (row.get(1), row.get(0))).filter(|it| it.0 > 0).collect();
        known.sort_unstable();
        let rarities: HashMap<_, _> =
            known.iter().map(|&(holders, word)| (word, Query::rarity(holders as usize, size as usize))).collect();

        let (words, each) = if size <= SMALL_SHELF { (known.len(), SMALL_SHELF) } else { (24, 64) };
        let words = Vec::from_iter(known.iter().take(words).map(|(_, word)| *word));
        let near = self.near(query).await?;
        let sql = format!(
            "SELECT id, body, model, vector, words FROM planwright.notes WHERE id IN (
                 SELECT id FROM unnest($4::text[]) word, LATERAL (
                     SELECT id FROM planwright.notes WHERE {ON_SHELF} AND words @> ARRAY[word] ORDER BY number DESC LIMIT $5
                 ) latest
                 UNION ALL (SELECT id FROM planwright.notes WHERE {ON_SHELF} AND words && $4 ORDER BY importance DESC LIMIT 32)
                 UNION ALL SELECT unnest($6::text[])
             )"
        );
        let rows = self.database.query(&sql, &[&definition, &kind, &owner, &words, &each, &near]).await?;
        let shared = |row: &Row| row.get::<_, Vec<&str>>(4).iter().filter_map(|word| rarities.get(word)).sum();
        rows.iter().map(|row| Ok((self.note(row)?, shared(row)))).collect()
    }

    /// The ids of the notes that are nearest to the cue in meaning.
    async fn near(&self, query: &Query) -> Result<Vec<String>, JournalError> {
        let (Some(cue), Shelf { definition, kind, owner, .. }) = (&query.embedding, &query.shelf) else {
            return Ok(Vec::new());
        };
        let sql = format!(
            "SELECT id, vector FROM planwright.notes WHERE {ON_SHELF} AND model = $4 ORDER BY number DESC LIMIT 5000"
        );
        let rows = self
            .database
            .query(&sql, &[&storable(definition), &kind.as_str(), &storable(owner), &storable(&cue.model)])
            .await?;
        let similarities = rows.iter().map(|row| (cue.similarity(&embedding(&cue.model, row.get(1))), row.get(0)));
        let mut near: Vec<(f64, String)> = similarities.filter(|(similarity, _)| *similarity >= Query::NEAR).collect();
        near.sort_by(|one, other| other.0.total_cmp(&one.0));
        Ok(near.into_iter().take(SMALL_SHELF as usize).map(|(_, id)| id).collect())
    }

    fn note(&self, row: &Row) -> Result<Note, JournalError> {
        let damaged = |_| self.database.corrupt(&format!("the note `{}` has been altered", row.get::<_, &str>(0)));
        let mut note: Note = serde_json::from_str(row.get(1)).map_err(damaged)?;
        note.embedding = row.get::<_, Option<&str>>(2).map(|model| embedding(model, row.get(3)));
        Ok(note)
    }
}

/// As the table has it.
fn row(note: &Note) -> Result<Value, MemoryError> {
    let body = stored::body(note)?;
    let hex = |it: &Embedding| {
        String::from_iter(it.vector.iter().map(|float| format!("{:08x}", float.to_bits().swap_bytes())))
    };
    Ok(json!({
        "id": storable(&note.id),
        "definition": storable(&note.shelf.definition),
        "kind": note.shelf.kind.as_str(),
        "owner": storable(&note.shelf.owner),
        "at": integer(note.at.millis()),
        "importance": note.importance,
        "words": tokens(&note.text),
        "model": note.embedding.as_ref().map(|it| storable(&it.model)),
        "vector": note.embedding.as_ref().map(|it| format!(r"\x{}", hex(it))),
        "body": body,
    }))
}

/// A text's keywords. One that is too long for an index is cut, and told from others by its checksum.
fn tokens(text: &str) -> Vec<String> {
    let token = |word: String| match word.len() {
        ..=100 => word,
        _ => format!("{}#{:x}", &word[..word.floor_char_boundary(100)], crc32fast::hash(word.as_bytes())),
    };
    keywords(text).into_iter().map(token).collect()
}

fn embedding(model: &str, bytes: &[u8]) -> Embedding {
    Embedding::new(model, floats(bytes))
}
