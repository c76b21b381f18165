//! What outlasts a case.

use std::{fmt, str::FromStr, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Memory, NoteId, ParseError, Timestamp};

/// One entry of a memory store. It is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Note {
    /// It follows from the shelf and a key, so that to keep a note twice is to keep it once.
    pub id: NoteId,
    /// Where it is kept.
    #[serde(flatten)]
    pub shelf: Shelf,
    /// What it is found by, and what a person is shown.
    pub text: String,
    /// How much it matters, from 1 to 10. For a plan, that is its standing.
    pub importance: u8,
    /// When it was last kept.
    pub at: Timestamp,
    /// What else its kind has to say.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
    /// What its text means, if a model has said. It stays in the store, and no case records it.
    #[serde(skip)]
    pub embedding: Option<Embedding>,
}

/// The notes of one kind that one definition has on one agent or worker. A search never leaves its shelf.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Shelf {
    /// The name of the definition.
    pub definition: String,
    /// What the notes are.
    pub kind: NoteKind,
    /// The agent, or the worker.
    pub owner: String,
}

/// What a note is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoteKind {
    /// Something that an agent remembers.
    Memory,
    /// A plan that has worked for an agent.
    Plan,
    /// How an action ended for a worker.
    Outcome,
    /// How many actions of one case a worker has in hand.
    Assignment,
    /// What experience has made of a personality.
    Profile,
    /// How often one of an agent's goals has gone wrong.
    Setback,
}

/// The meaning of a text, as one model gives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Embedding {
    /// The model.
    pub model: Arc<str>,
    /// The numbers.
    pub vector: Arc<[f32]>,
}

impl Note {
    /// A note of importance 5. It takes the place of any that has the same `key` on that shelf.
    pub fn new(shelf: Shelf, key: &str, text: impl Into<String>, at: Timestamp) -> Self {
        Note { id: shelf.id_of(key), shelf, text: text.into(), importance: 5, at, data: Value::Null, embedding: None }
    }

    /// A memory of an agent. Its text is made [`brief`](Self::brief), and is its key.
    pub fn memory(definition: &str, agent: &str, text: &str, at: Timestamp) -> Self {
        let text = Note::brief(text);
        Note::new(Shelf::new(definition, NoteKind::Memory, agent), &text, &text, at)
    }

    /// A text on one line, cut at 2,000 bytes, so that it can neither fill a prompt nor pass for a part of it.
    #[doc(hidden)]
    pub fn brief(text: &str) -> String {
        const LONGEST: usize = 2_000;
        let mut line = Vec::from_iter(text.split_whitespace().take(LONGEST)).join(" ");
        if line.len() > LONGEST {
            line.replace_range(line.floor_char_boundary(LONGEST).., "…");
        }
        line
    }

    /// Sets how much it matters, within 1 to 10.
    #[must_use]
    pub fn importance(self, importance: u8) -> Self {
        Note { importance: importance.clamp(1, Memory::MAX_IMPORTANCE), ..self }
    }

    /// Sets what else it has to say.
    #[must_use]
    pub fn data(self, data: Value) -> Self {
        Note { data, ..self }
    }
}

impl Shelf {
    /// Describes the shelf.
    pub fn new(definition: impl Into<String>, kind: NoteKind, owner: impl Into<String>) -> Self {
        Shelf { definition: definition.into(), kind, owner: owner.into() }
    }

    /// The id of the note that has this key: 64 bits of FNV-1a, which no release of Rust can change.
    pub fn id_of(&self, key: &str) -> NoteId {
        // No UTF-8 text has this byte, so no two lists of parts run together alike.
        const END: u8 = 0xff;
        let parts = [self.definition.as_str(), self.kind.as_str(), &self.owner, key];
        let bytes = parts.into_iter().flat_map(|part| part.bytes().chain([END]));
        let hash =
            bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        format!("{hash:016x}").into()
    }
}

impl NoteKind {
    /// The kind as stores spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            NoteKind::Memory => "memory",
            NoteKind::Plan => "plan",
            NoteKind::Outcome => "outcome",
            NoteKind::Assignment => "assignment",
            NoteKind::Profile => "profile",
            NoteKind::Setback => "setback",
        }
    }
}

impl fmt::Display for NoteKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for NoteKind {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        NoteKind::deserialize(Value::from(text)).map_err(ParseError::new)
    }
}

impl Embedding {
    /// Describes the embedding.
    pub fn new(model: impl Into<Arc<str>>, vector: impl Into<Arc<[f32]>>) -> Self {
        Embedding { model: model.into(), vector: vector.into() }
    }

    /// The cosine of the two. Those of different models cannot be compared, and have 0.
    pub fn similarity(&self, other: &Embedding) -> f64 {
        let dot = |one: &[f32], other: &[f32]| f64::from(one.iter().zip(other).map(|(a, b)| a * b).sum::<f32>());
        let (own, theirs) = (&*self.vector, &*other.vector);
        let cosine = dot(own, theirs) / (dot(own, own) * dot(theirs, theirs)).sqrt();
        if self.model == other.model && own.len() == theirs.len() && cosine.is_finite() { cosine } else { 0.0 }
    }
}
