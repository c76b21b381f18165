//! Chooses the notes that a search scores, so that their number does not grow with the shelf.
//!
//! The index only proposes notes, and [`Query::best`] ranks them. FTS5's own `bm25()` would read every holder of each
//! word, and knows nothing of recency or importance.

use std::collections::{BTreeSet, HashMap};

use planwright_common_spi::{Match, Query, Selection};
use planwright_engine_api::{Embedding, Note, Timestamp, keywords};
use rusqlite::{Params, Row};

use super::{fault::Fault, tables::Tables, token};
use crate::stored::{self, floats};

// The documentation in `memory` gives these figures to users.
/// Up to this size, every note that shares a word with the cue is scored.
const SMALL_SHELF: u32 = 1_000;
const MOST_WORDS: usize = 24;
/// The rarest words have all their holders scored, while those are no more than this together. That is both more exact
/// and cheaper than to ask the index for the best of them.
const RARE_HOLDERS: u32 = 256;
/// The other words share this many evenly. One that has more holders than its share is common.
const OTHER_HOLDERS: u32 = 384;
const LARGEST_SHARE: u32 = 64;
/// How many common words are combined in every way.
const FREELY_COMBINED: usize = 4;
const PER_COMBINATION: u32 = 16;
const MOST_IMPORTANT: u32 = 32;
const NEWEST: u32 = 32;
const MOST_EMBEDDINGS: u32 = 5_000;

pub(super) fn best(tables: &Tables<'_>, query: &Query) -> Result<Vec<Match>, Fault> {
    let sql = "SELECT number, size FROM shelves WHERE definition = ?1 AND kind = ?2 AND owner = ?3";
    let name = (&query.shelf.definition, query.shelf.kind.as_str(), &query.shelf.owner);
    let Some((shelf, size)) = tables.find(sql, name, |row| Ok(row.try_into()?))? else { return Ok(Vec::new()) };

    let mut search = Search { tables, query, shelf, size, candidates: BTreeSet::new() };
    let words = search.words()?;
    search.propose_by_words(&words)?;
    search.propose_by_meaning()?;
    let mut matches = query.best(search.outlines(&words)?);
    for Match { note, .. } in &mut matches {
        let whole = tables.notes(&Selection::note(note.id.clone()))?.pop();
        *note = whole.ok_or_else(|| Fault::Damaged(format!("the note `{}` is on no shelf", note.id)))?;
    }
    Ok(matches)
}

struct Search<'a> {
    tables: &'a Tables<'a>,
    query: &'a Query,
    shelf: i64,
    size: u32,
    /// The numbers of the notes to score.
    candidates: BTreeSet<i64>,
}

/// A keyword of the cue that the shelf has.
struct Word {
    number: i64,
    holders: u32,
}

impl Search<'_> {
    /// Rarest first.
    fn words(&self) -> Result<Vec<Word>, Fault> {
        let sql = "SELECT number, holders FROM words WHERE shelf = ?1 AND word = ?2";
        let read = |row: &Row<'_>| Ok(Word { number: row.get(0)?, holders: row.get(1)? });
        let mut words = Vec::new();
        for word in keywords(stored::cue(self.query)) {
            words.extend(self.tables.find(sql, (self.shelf, word), read)?);
        }
        words.sort_by_key(|word| word.holders);
        Ok(words)
    }

    fn propose_by_words(&mut self, words: &[Word]) -> Result<(), Fault> {
        let (rare, others) = if self.size <= SMALL_SHELF { (words, &[][..]) } else { split_rare(words) };
        for word in rare {
            self.propose_matching(&token::word(self.shelf, word.number), word.holders)?;
        }
        let share = LARGEST_SHARE.min(OTHER_HOLDERS / others.len().max(1) as u32);
        let mut common = Vec::new();
        for word in others {
            let token = token::word(self.shelf, word.number);
            self.propose_matching(&token, share)?;
            if word.holders > share {
                common.push(token);
            }
        }
        if common.is_empty() {
            return Ok(());
        }
        self.propose_combinations(&common)?;
        self.propose_important(&common)?;
        // The index has notes in the order of their keeping, which need not be that of their times.
        let sql = "SELECT number FROM notes WHERE shelf = ?1 ORDER BY at DESC LIMIT +?2";
        self.propose(sql, (self.shelf, NEWEST)).map(drop)
    }

    /// Words that are each common may be rare together. A combination has a bit for each of its words.
    fn propose_combinations(&mut self, common: &[String]) -> Result<(), Fault> {
        let rarest = |words: usize| (1_u32 << words) - 1;
        let free = (1..=rarest(common.len().min(FREELY_COMBINED))).filter(|bits| bits.count_ones() > 1);
        let mut exhausted = Vec::new();
        for combination in free.chain((FREELY_COMBINED + 1..=common.len()).map(rarest)) {
            // Once all the holders of some words are proposed, so are those that have yet more.
            if exhausted.iter().any(|part: &u32| part & !combination == 0) {
                continue;
            }
            let tokens = common.iter().enumerate().filter(|(bit, _)| combination & (1 << bit) != 0);
            let all = Vec::from_iter(tokens.map(|(_, token)| token.as_str())).join(" AND ");
            if self.propose_matching(&all, PER_COMBINATION)? < PER_COMBINATION {
                exhausted.push(combination);
            }
        }
        Ok(())
    }

    fn propose_important(&mut self, common: &[String]) -> Result<(), Fault> {
        let (any, mut wanted) = (common.join(" OR "), MOST_IMPORTANT);
        for importance in token::IMPORTANCES.rev() {
            let token = token::importance(self.shelf, importance);
            wanted -= self.propose_matching(&format!("{token} AND ({any})"), wanted)?;
            if wanted == 0 {
                break;
            }
        }
        Ok(())
    }

    fn propose_by_meaning(&mut self) -> Result<(), Fault> {
        let Some(Embedding { model, .. }) = &self.query.embedding else { return Ok(()) };
        let sql = "SELECT note FROM embeddings WHERE shelf = ?1 AND model = ?2 ORDER BY note DESC LIMIT +?3";
        self.propose(sql, (self.shelf, &**model, MOST_EMBEDDINGS)).map(drop)
    }

    /// Proposes the notes that were kept last of those that match an FTS5 expression, and answers how many.
    fn propose_matching(&mut self, expression: &str, most: u32) -> Result<u32, Fault> {
        let sql = "SELECT rowid FROM postings WHERE postings MATCH ?1 ORDER BY rowid DESC LIMIT +?2";
        self.propose(sql, (expression, most))
    }

    fn propose(&mut self, sql: &str, params: impl Params) -> Result<u32, Fault> {
        let numbers: Vec<i64> = self.tables.select(sql, params, |row| Ok(row.get(0)?))?;
        self.candidates.extend(&numbers);
        Ok(numbers.len() as u32)
    }

    /// As much of each candidate as its score depends on, with the rarity that it shares with the cue.
    fn outlines(&self, words: &[Word]) -> Result<Vec<(Note, f64)>, Fault> {
        let rarity = |word: &Word| Query::rarity(word.holders as usize, self.size as usize);
        let rarities: HashMap<i64, f64> = words.iter().map(|word| (word.number, rarity(word))).collect();
        let blank = Note::new(self.query.shelf.clone(), "", "", Timestamp::default());
        let model = self.query.embedding.as_ref().map(|embedding| &embedding.model);
        let outline = |row: &Row<'_>| {
            let (id, at, importance, tokens, vector): (String, i64, u8, String, Option<Vec<u8>>) = row.try_into()?;
            let mut note = blank.clone();
            (note.id, note.at, note.importance) = (id.into(), Timestamp::from_millis(at.cast_unsigned()), importance);
            note.embedding = model.zip(vector).map(|(model, bytes)| Embedding::new(model.clone(), floats(&bytes)));
            Ok((note, token::words_among(&tokens).filter_map(|word| rarities.get(&word)).sum::<f64>()))
        };
        // One statement for all, since to start one costs more than to read a row.
        let sql = "SELECT notes.id, at, importance, tokens, vector
                   FROM json_each(?1) CROSS JOIN notes ON number = value
                   LEFT JOIN embeddings ON note = number AND model = ?2";
        let numbers = serde_json::Value::from_iter(self.candidates.iter().copied()).to_string();
        self.tables.select(sql, (numbers, model.map(|model| &**model)), outline)
    }
}

/// The words that count on a large shelf: the rare ones, and the others.
fn split_rare(words: &[Word]) -> (&[Word], &[Word]) {
    let (words, mut holders) = (&words[..words.len().min(MOST_WORDS)], 0);
    let rare = words.iter().take_while(|word| {
        holders += word.holders;
        holders <= RARE_HOLDERS
    });
    words.split_at(rare.count())
}
