//! What both stores do alike, so that a case or a note means the same in either.

use std::collections::HashSet;

use planwright_common_spi::{Commit, JournalError, MemoryError, Query};
use planwright_engine_api::{CaseId, Note, Timestamp};

/// One attempt to claim a case. What is done under it can never touch the claim of another attempt.
#[derive(Clone)]
pub(crate) struct Ticket {
    pub(crate) case: CaseId,
    pub(crate) number: i64,
}

impl Ticket {
    pub(crate) fn new(case: &CaseId) -> Self {
        Ticket { case: case.clone(), number: fastrand::i64(..) }
    }
}

/// A commit is one row, with an event on each line. A bad one is refused before it can fail those that it is grouped with.
pub(crate) fn check(case: &CaseId, commit: &Commit) -> Result<(), JournalError> {
    if commit.events.is_empty() || commit.events.iter().any(|event| event.contains('\n')) {
        let rule = "a commit has at least one event, and no event has a line break";
        return Err(JournalError::Unavailable(format!("a commit to the case `{case}` was refused: {rule}")));
    }
    Ok(())
}

/// A number beyond a database's integers is still more than any other.
pub(crate) fn integer(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

pub(crate) fn time(millis: i64) -> Timestamp {
    Timestamp::from_millis(millis.cast_unsigned())
}

/// Of notes with the same id, only the last.
pub(crate) fn last_of_each(notes: Vec<Note>) -> impl Iterator<Item = Note> {
    let mut seen = HashSet::new();
    Vec::from_iter(notes.into_iter().rev().filter(|note| seen.insert(note.id.clone()))).into_iter().rev()
}

/// A note as JSON. Its data can be nested too deeply to parse, and would then spoil every listing of its shelf.
pub(crate) fn body(note: &Note) -> Result<String, MemoryError> {
    let refuse = |error| MemoryError::new(format!("the note `{}` could not be read back: {error}", note.id));
    let body = serde_json::to_string(note).map_err(refuse)?;
    if !note.data.is_null() {
        serde_json::from_str::<Note>(&body).map_err(refuse)?;
    }
    Ok(body)
}

/// As much of a cue as counts.
pub(crate) fn cue(query: &Query) -> &str {
    const MOST_CHARACTERS: usize = 10_000;
    query.cue.char_indices().nth(MOST_CHARACTERS).map_or(&query.cue, |(end, _)| &query.cue[..end])
}

pub(crate) fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}
