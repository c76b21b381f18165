//! The seam to what outlasts a case.

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use planwright_engine_api::{Embedding, Memory, Note, NoteId, NoteKind, Remembering, Shelf, Timestamp};

/// Keeps notes across cases: memories, plans that have worked, and what is known of workers.
///
/// Every method may be called from many tasks and many processes at once. Whatever a call has confirmed survives a
/// crash, and every later call sees it. A case records what it reads, and goes on with a warning if a call fails.
/// `testing::check_memory` holds a store to this contract.
///
/// The runtime's `VolatileMemory` is a whole one in a page. A store scores the words, and leaves the rest to the query:
///
/// ```
/// use planwright_common_spi::{Match, Query};
/// use planwright_engine_api::{Note, keywords};
///
/// fn search(notes: &[Note], query: &Query) -> Vec<Match> {
///     let cue = keywords(&query.cue);
///     let shared = |note: &Note| keywords(&note.text).iter().filter(|word| cue.contains(*word)).count() as f64;
///     let shelved = notes.iter().filter(|note| note.shelf == query.shelf);
///     query.best(shelved.map(|note| (note.clone(), shared(note))).collect())
/// }
/// ```
#[async_trait]
pub trait MemoryStore: Send + Sync {
    /// Keeps all of these or none, each in place of any note of its id.
    async fn keep(&self, notes: Vec<Note>) -> Result<(), MemoryError>;

    /// The notes of one shelf that bear most on a cue, as [`Query::best`] ranks them.
    ///
    /// A store that is too large to score in full may score a part, which must favour notes that share rare
    /// [`keywords`](planwright_engine_api::keywords) with the cue, and those that are recent or important.
    async fn search(&self, query: &Query) -> Result<Vec<Match>, MemoryError>;

    /// The notes of a selection, newest first. Of those with the same time, the one that was kept last comes first.
    async fn list(&self, selection: &Selection) -> Result<Vec<Note>, MemoryError>;

    /// Forgets these notes for good, and answers how many of them there were.
    async fn forget(&self, ids: &[NoteId]) -> Result<usize, MemoryError>;
}

/// Says what texts mean, so that memories are also found when they share no word with a cue.
///
/// ```
/// use planwright_common_spi::{Embedder, MemoryError, async_trait};
/// use planwright_engine_api::Embedding;
///
/// /// Texts with the same letters mean the same to it.
/// struct Letters;
///
/// #[async_trait]
/// impl Embedder for Letters {
///     async fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>, MemoryError> {
///         let counts = |text: &str| Vec::from_iter(('a'..='z').map(|letter| text.matches(letter).count() as f32));
///         Ok(texts.iter().map(|text| Embedding::new("letters", counts(text))).collect())
///     }
/// }
/// ```
#[async_trait]
pub trait Embedder: Send + Sync {
    /// One embedding for each text, in order.
    async fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>, MemoryError>;
}

/// Why a memory store or an embedder did not do what it was asked. The message names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct MemoryError(String);

/// A search of one shelf.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// Where to look.
    pub shelf: Shelf,
    /// The matter in hand, in words.
    pub cue: String,
    /// What the cue means, if a model has said.
    pub embedding: Option<Embedding>,
    /// The time from which recency counts.
    pub now: Timestamp,
    /// How many notes are `shown`, and the weights of their scores.
    pub settings: Remembering,
}

/// A note that a search has found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Match {
    /// The note.
    pub note: Note,
    /// Its relevance, times the weighted sum of 1, its recency and its importance.
    pub score: f64,
}

impl Match {
    /// For a store that scores notes by itself, and not with [`Query::best`].
    pub fn new(note: Note, score: f64) -> Self {
        Match { note, score }
    }
}

#[async_trait]
impl<E: Embedder + ?Sized> Embedder for Arc<E> {
    async fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>, MemoryError> {
        (**self).embed(texts).await
    }
}

/// Some of a store's notes: those that fit every part that is set.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Selection {
    /// Only that of this id.
    pub id: Option<NoteId>,
    /// Only those of the definition of this name.
    pub definition: Option<String>,
    /// Only those of this kind.
    pub kind: Option<NoteKind>,
    /// Only those of this agent or worker.
    pub owner: Option<String>,
    /// Only those of this time or later.
    pub since: Option<Timestamp>,
    /// Only the newest, up to this many.
    pub limit: Option<usize>,
}

impl MemoryError {
    /// An error with this cause.
    pub fn new(cause: impl fmt::Display) -> Self {
        MemoryError(cause.to_string())
    }
}

impl Query {
    /// The similarity of embeddings from which a note bears on a cue.
    pub const NEAR: f64 = 0.35;

    /// A search with the default settings.
    pub fn new(shelf: Shelf, cue: impl Into<String>, now: Timestamp) -> Self {
        Query { shelf, cue: cue.into(), embedding: None, now, settings: Remembering::default() }
    }

    /// Sets how many notes are shown, and the weights of their scores.
    #[must_use]
    pub fn settings(self, settings: Remembering) -> Self {
        Query { settings, ..self }
    }

    /// What it counts to share a word that `holders` of a shelf's `notes` have. Rare words count for more.
    pub fn rarity(holders: usize, notes: usize) -> f64 {
        (notes as f64 / holders.max(1) as f64).ln_1p()
    }

    /// The best of these notes, best first. Each comes with the summed [`rarity`](Self::rarity) of the keywords that it
    /// shares with the cue.
    ///
    /// A note's relevance is that sum as a part of the greatest, or the similarity of its embedding if that is
    /// [near](Self::NEAR) and more. Recency and importance count in proportion to that, or on a full shelf the many notes
    /// that share one common word would crowd out an old one that is to the point.
    pub fn best(&self, notes: Vec<(Note, f64)>) -> Vec<Match> {
        let Remembering { relevance, recency, importance, half_life, shown, .. } = self.settings;
        let greatest = notes.iter().map(|(_, shared)| *shared).fold(f64::MIN_POSITIVE, f64::max);
        let scored = notes.into_iter().filter_map(|(note, shared)| {
            let similarity = self.embedding.as_ref().zip(note.embedding.as_ref()).map(|(cue, it)| cue.similarity(it));
            let bearing = similarity.filter(|it| *it >= Query::NEAR).unwrap_or_default().max(shared / greatest);
            let halvings = self.now.since(note.at).as_secs_f64() / half_life.duration().as_secs_f64().max(1e-9);
            let weight = f64::from(note.importance) / f64::from(Memory::MAX_IMPORTANCE);
            let score = bearing * (relevance + recency * 0.5_f64.powf(halvings) + importance * weight);
            (bearing > 0.0).then_some(Match { note, score })
        });
        let mut matches: Vec<Match> = scored.collect();
        let newer_first = |one: &Note, other: &Note| (other.at, &one.id).cmp(&(one.at, &other.id));
        matches.sort_by(|one, other| other.score.total_cmp(&one.score).then(newer_first(&one.note, &other.note)));
        matches.truncate(shown);
        matches
    }
}

impl Selection {
    /// Every note.
    pub fn all() -> Self {
        Selection::default()
    }

    /// The note of this id, if there is one.
    pub fn note(id: impl Into<NoteId>) -> Self {
        Selection { id: Some(id.into()), ..Selection::all() }
    }

    /// The notes of one shelf.
    pub fn shelf(shelf: Shelf) -> Self {
        Selection::all().definition(shelf.definition).kind(shelf.kind).owner(shelf.owner)
    }

    /// Leaves those of the definition of this name.
    pub fn definition(self, name: impl Into<String>) -> Self {
        Selection { definition: Some(name.into()), ..self }
    }

    /// Leaves those of this kind.
    pub fn kind(self, kind: NoteKind) -> Self {
        Selection { kind: Some(kind), ..self }
    }

    /// Leaves those of this agent or worker.
    pub fn owner(self, owner: impl Into<String>) -> Self {
        Selection { owner: Some(owner.into()), ..self }
    }

    /// Leaves those of this time or later.
    pub fn since(self, since: Timestamp) -> Self {
        Selection { since: Some(since), ..self }
    }

    /// Leaves the newest, up to this many.
    pub fn limit(self, limit: usize) -> Self {
        Selection { limit: Some(limit), ..self }
    }

    /// Whether a note fits, the limit apart.
    pub fn includes(&self, Note { id, shelf, at, .. }: &Note) -> bool {
        self.id.as_ref().is_none_or(|it| it == id)
            && self.definition.as_ref().is_none_or(|it| *it == shelf.definition)
            && self.kind.is_none_or(|it| it == shelf.kind)
            && self.owner.as_ref().is_none_or(|it| *it == shelf.owner)
            && self.since.is_none_or(|since| since <= *at)
    }
}

#[async_trait]
impl<M: MemoryStore + ?Sized> MemoryStore for Arc<M> {
    async fn keep(&self, notes: Vec<Note>) -> Result<(), MemoryError> {
        (**self).keep(notes).await
    }

    async fn search(&self, query: &Query) -> Result<Vec<Match>, MemoryError> {
        (**self).search(query).await
    }

    async fn list(&self, selection: &Selection) -> Result<Vec<Note>, MemoryError> {
        (**self).list(selection).await
    }

    async fn forget(&self, ids: &[NoteId]) -> Result<usize, MemoryError> {
        (**self).forget(ids).await
    }
}
