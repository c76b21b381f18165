//! What a case has for the memory store. Each lesson is safe to hand over twice, as a crash may make a driver do.

use std::time::Duration;

use planwright_engine_api::{Note, NoteId, NoteKind, Personality, Profile, Shelf, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Setbacks;

/// How many of its latest amendments a note knows, so as not to take one twice.
const ABSORBED: usize = 32;

/// Something to be done to a memory store.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lesson {
    /// Keep this note.
    Keep(Note),
    /// Forget the note of this id.
    Forget(NoteId),
    /// Read a note, and keep what the amendment makes of it.
    Amend(Amendment),
}

/// A change to a note that hangs on what the note says.
#[derive(Clone, Debug, PartialEq)]
pub struct Amendment {
    /// What sets it apart from every other amendment of that note.
    key: String,
    /// The note as it is if the store has none.
    blank: Note,
    change: Change,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::kernel) enum Change {
    /// A plan has been made, and has worked. If it was known already, it gains standing.
    Retain,
    /// A plan that was recalled gains or loses standing. If it has been forgotten meanwhile, it stays so.
    Standing(i8),
    Experience {
        done: bool,
        demands: Option<Personality>,
        plasticity: f64,
    },
    /// They are added to those that are more recent than the period.
    Setbacks(Setbacks, Duration),
}

impl Amendment {
    pub(in crate::kernel) fn new(key: String, blank: Note, change: Change) -> Self {
        Amendment { key, blank, change }
    }

    /// The note that it changes.
    pub fn note(&self) -> &NoteId {
        &self.blank.id
    }

    /// What to keep in place of the `stored` note, if anything.
    pub fn applied_to(&self, stored: Option<&Note>) -> Option<Note> {
        let mut absorbed = stored.and_then(|note| note.data["absorbed"].as_array()).cloned().unwrap_or_default();
        if absorbed.iter().any(|key| *key == *self.key) {
            return None;
        }
        let mut note = self.changed(stored)?;
        absorbed.push(self.key.as_str().into());
        absorbed.drain(..absorbed.len().saturating_sub(ABSORBED));
        note.data.as_object_mut()?.insert("absorbed".to_owned(), Value::Array(absorbed));
        note.at = self.blank.at;
        Some(note)
    }

    fn changed(&self, stored: Option<&Note>) -> Option<Note> {
        let mut note = self.blank.clone();
        Some(match &self.change {
            Change::Retain => {
                let standing = stored.map_or(note.importance, |known| known.importance.saturating_add(1));
                note.importance(standing)
            }
            Change::Standing(by) => stored?.clone().importance(stored?.importance.saturating_add_signed(*by)),
            Change::Experience { done, demands, plasticity } => {
                let profile = stored.and_then(read_profile).or_else(|| read_profile(&note))?;
                let profile = match done {
                    true => profile.after_success(demands.as_ref(), *plasticity),
                    false => profile.after_failure(demands.as_ref(), *plasticity),
                };
                note.text = profile.personality().summary();
                note.data(json!(profile))
            }
            Change::Setbacks(Setbacks { count, last }, period) => {
                let recent = stored.filter(|earlier| note.at.since(earlier.at) <= *period);
                let earlier = recent.and_then(|it| Setbacks::deserialize(&it.data).ok()).map_or(0, |it| it.count);
                note.data(json!(Setbacks { count: count.saturating_add(earlier), last: last.clone() }))
            }
        })
    }
}

/// An agent and a worker may have the same name.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Whose {
    Agent,
    Worker,
}

/// The note on a personality that nothing has changed. What is declared is its key, so to declare another starts afresh.
pub(crate) fn blank_profile(definition: &str, whose: Whose, owner: &str, declared: Personality, at: Timestamp) -> Note {
    let shelf = Shelf::new(definition, NoteKind::Profile, owner);
    Note::new(shelf, &json!([whose, declared]).to_string(), declared.summary(), at).data(json!(Profile::new(declared)))
}

pub(crate) fn read_profile(note: &Note) -> Option<Profile> {
    Profile::deserialize(&note.data).ok()
}
