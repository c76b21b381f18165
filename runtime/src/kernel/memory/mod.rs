//! What passes between a case and the memory store: lessons go out, and recollections come in.
//!
//! A lesson follows from an event, and waits in the state until a later event says that it has been kept, so a crash
//! loses none. A recollection is recorded before it is used, so replay never reads the store.

mod inquiry;
mod lesson;
mod record;

use std::{collections::BTreeMap, sync::Arc};

use planwright_common_spi::{Query, Selection, WorkerRecord};
use planwright_engine_api::{Note, Personality, Precedent, WorkerName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ItemId, State};
pub(super) use inquiry::gist;
pub(super) use lesson::Change;
pub use lesson::{Amendment, Lesson};
pub(crate) use lesson::{Whose, blank_profile, read_profile};
pub(super) use record::{Assignment, Ending, QUOTED};

/// How many items recall in one trip.
const MOST_ITEMS: usize = 64;
/// How many lessons one trip takes, but for those of the same event as the last.
const MOST_LESSONS: usize = 256;

/// What a goal, a message or an action has recalled. It is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Recollection {
    /// Its agent's memories that bear on it, best first.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub memories: Arc<[Note]>,
    /// Plans that have worked for goals in like words.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub precedents: Arc<[Precedent]>,
    /// Its agent's personality, if experience has changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub personality: Option<Personality>,
    /// Those of the same goal in earlier cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setbacks: Option<Setbacks>,
    /// The record of each who could be given the action. Their load is that of other cases.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub workers: BTreeMap<WorkerName, WorkerRecord>,
}

/// How often a goal has gone wrong. It is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Setbacks {
    /// How often.
    pub count: u32,
    /// How, the last time.
    pub last: String,
}

/// One visit to the memory store. The lessons come first, so that what is then read has them in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trip {
    /// What to keep, in order. Unless there are none, answer with [`Payload::Kept`](super::Payload::Kept).
    pub lessons: Vec<Lesson>,
    /// The event that the last of them follows from, to be handed back.
    pub through: u64,
    /// What to read. Answer each item with one [`Payload::Recalled`](super::Payload::Recalled), of all that is found.
    pub inquiries: Vec<(ItemId, Vec<Inquiry>)>,
}

/// One read of a memory store.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Inquiry {
    /// [`MemoryStore::search`](planwright_common_spi::MemoryStore::search).
    Search(Query),
    /// [`MemoryStore::list`](planwright_common_spi::MemoryStore::list).
    List(Selection),
}

impl State {
    /// What the case needs of the memory store, if anything. A driver makes one trip at a time.
    pub fn trip(&self) -> Option<Trip> {
        let waiting = &self.learning.lessons;
        let through = waiting.get(MOST_LESSONS - 1).or(waiting.back()).map_or(0, |(seq, _)| *seq);
        self.awaits_memory().then(|| Trip {
            lessons: waiting.iter().take_while(|(seq, _)| *seq <= through).map(|(_, it)| it.clone()).collect(),
            through,
            inquiries: self.recalling().take(MOST_ITEMS).map(|item| (item, self.inquiries(item))).collect(),
        })
    }

    /// The lessons of the event just applied.
    pub(crate) fn newest_lessons(&self) -> impl Iterator<Item = &Lesson> {
        let waiting = &self.learning.lessons;
        waiting.range(waiting.partition_point(|(seq, _)| *seq < self.events())..).map(|(_, lesson)| lesson)
    }
}

/// The texts and numbers in some values, as far as `room` bytes go. Keys are left out, since all inputs share them.
pub(super) fn words_of<'a>(values: impl IntoIterator<Item = &'a Value>, room: usize) -> String {
    fn gather(value: &Value, room: usize, words: &mut String) {
        let Some(left) = room.checked_sub(words.len()) else { return };
        match value {
            Value::String(text) => *words += &format!("{} ", &text[..text.floor_char_boundary(left)]),
            Value::Number(number) => *words += &format!("{number} "),
            Value::Array(items) => items.iter().take(left).for_each(|item| gather(item, room, words)),
            Value::Object(fields) => fields.values().take(left).for_each(|field| gather(field, room, words)),
            Value::Null | Value::Bool(_) => {}
        }
    }
    let mut words = String::new();
    values.into_iter().take(room).for_each(|value| gather(value, room, &mut words));
    words.trim_end().to_owned()
}
