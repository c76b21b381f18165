//! The envelope in which events and messages are stored.

use planwright_common_spi::{Commit, Journal, JournalError, Letter};
use planwright_engine_api::{CaseId, Timestamp};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

use crate::kernel::{Event, Payload, Relay, State, apply};

/// The version of what this release writes. It reads this one and every earlier one.
const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Envelope<T> {
    v: u32,
    at: Timestamp,
    #[serde(flatten)]
    content: T,
}

#[derive(Deserialize)]
struct Head {
    v: u32,
    at: Option<Timestamp>,
}

/// Why a record cannot be read, in words that follow its name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("is of format {0}, and this release reads up to {FORMAT}; use a newer release")]
    Newer(u32),
    #[error("has something that this release does not know ({0}); use a newer release")]
    Unknown(String),
    #[error("is damaged ({0})")]
    Damaged(String),
}

pub(crate) fn encode(content: &impl Serialize, at: Timestamp) -> String {
    serde_json::to_string(&Envelope { v: FORMAT, at, content }).expect("events and messages have only text for keys")
}

/// The commit of the newest events of a state.
pub(crate) fn commit(state: &State, events: Vec<String>) -> Commit {
    let stored = state.events() - events.len() as u64;
    Commit::new(&state.definition().name, stored, events, state.status(), state.latest()).waking(state.next_timer())
}

/// `what` says, for an error, which record this is.
pub(crate) fn decode<T: DeserializeOwned>(
    text: &str,
    what: impl Fn() -> String,
) -> Result<(T, Timestamp), JournalError> {
    parse(text).map_err(|fault| fault.in_store(&what()))
}

/// What a letter to the case says.
pub(crate) fn letter(letter: &Letter) -> Result<Payload, JournalError> {
    parse_letter(&letter.text).map_err(|fault| fault.in_store(&format!("a message to the case `{}`", letter.case)))
}

/// A letter is a receipt or a message.
pub(crate) fn parse_letter(text: &str) -> Result<Payload, Fault> {
    #[derive(Deserialize)]
    struct Sort {
        receipt: Option<IgnoredAny>,
    }
    Ok(match serde_json::from_str::<Sort>(text)?.receipt {
        Some(_) => Payload::Relay(Relay::Receipt(parse(text)?.0)),
        None => Payload::Message(parse(text)?.0),
    })
}

/// When a stored record was made.
pub(crate) fn time(text: &str) -> Option<Timestamp> {
    serde_json::from_str::<Head>(text).ok()?.at
}

/// To read the text twice is quicker than `flatten`, which copies all that is in it.
fn parse<T: DeserializeOwned>(text: &str) -> Result<(T, Timestamp), Fault> {
    match serde_json::from_str(text)? {
        Head { v, .. } if v > FORMAT => Err(Fault::Newer(v)),
        Head { at: Some(at), .. } => Ok((serde_json::from_str(text)?, at)),
        Head { at: None, .. } => Err(Fault::Damaged("missing field `at`".to_owned())),
    }
}

/// Applies the next stored event of a case, and hands it back.
pub(crate) fn replay(state: &mut State, text: &str) -> Result<Event, JournalError> {
    as_stored(state, |state| follow(state, text))
}

/// As [`replay`], for an event that has been decoded already.
pub(crate) fn replay_decoded(state: &mut State, event: &Event, at: Timestamp) -> Result<(), JournalError> {
    as_stored(state, |state| apply(state, event, at).map_err(|error| Fault::Damaged(error.to_string())))
}

fn as_stored<T>(state: &mut State, next: impl FnOnce(&mut State) -> Result<T, Fault>) -> Result<T, JournalError> {
    let seq = state.events() + 1;
    next(state).map_err(|fault| fault.in_store(&format!("event {seq} of the case `{}`", state.id())))
}

/// As [`replay`], for an event that is in no store.
pub(crate) fn follow(state: &mut State, text: &str) -> Result<Event, Fault> {
    let (event, at) = parse(text)?;
    apply(state, &event, at).map_err(|error| Fault::Damaged(error.to_string()))?;
    Ok(event)
}

/// A case as its stored events leave it. One that does not exist has no events.
pub(crate) async fn load(journal: &dyn Journal, case: &CaseId) -> Result<State, JournalError> {
    let mut state = State::new(case.clone());
    for text in journal.read(case, 0).await? {
        replay(&mut state, &text)?;
    }
    Ok(state)
}

impl Fault {
    fn in_store(self, what: &str) -> JournalError {
        match self {
            Fault::Newer(_) | Fault::Unknown(_) => JournalError::NewerFormat(format!("{what} {self}")),
            Fault::Damaged(_) => JournalError::Corrupt(format!("{what} {self}; restore the store from a copy")),
        }
    }
}

impl From<serde_json::Error> for Fault {
    /// A later release may add events and keys to a format. A record is one line, so serde's "line 1" would only mislead.
    fn from(error: serde_json::Error) -> Self {
        let said = error.to_string().replace(" at line 1 column ", " at column ");
        match said.split_once(", expected").filter(|(what, _)| what.starts_with("unknown ")) {
            Some((what, _)) => Fault::Unknown(what.to_owned()),
            None => Fault::Damaged(said),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_letter_of_format_1_is_read_whole() {
        for text in include_str!("../tests/formats/1/letters.txt").lines() {
            let again = match parse_letter(text) {
                Ok(Payload::Message(message)) => encode(&message, Timestamp::default()),
                Ok(Payload::Relay(Relay::Receipt(receipt))) => encode(&receipt, Timestamp::default()),
                _ => panic!("{text} cannot be read"),
            };
            assert_eq!(again, text);
        }
    }
}
