//! Makes a case's trips to the memory store. Whatever goes wrong there, the case is answered and goes on.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
    time::Duration,
};

use indexmap::IndexMap;
use planwright_common_spi::{Embedder, MemoryError, MemoryStore, Selection};
use planwright_engine_api::{Embedding, Note, NoteId, NoteKind};
use tokio::time::{Instant, timeout};

use super::{Extent, perform::bounded};
use crate::{
    VolatileMemory,
    kernel::{Inquiry, Lesson, Payload, Trip},
    lock::lock,
};

/// How long one call to the store or the embedder may take.
const PATIENCE: Duration = Duration::from_secs(10);
/// For how long one that has not answered is left alone, so that it does not hold up every trip of every case.
const RESPITE: Duration = Duration::from_secs(30);

/// An engine's way to its memory store. Its clones share all but the embedder, which is their definition's.
#[derive(Clone)]
pub(crate) struct Librarian {
    pub(crate) store: Arc<dyn MemoryStore>,
    pub(crate) embedder: Option<Arc<dyn Embedder>>,
    /// Held from reading a note until its amendment is kept, so that this engine's cases lose none of each other's.
    amending: Arc<tokio::sync::Mutex<()>>,
    assignments: Arc<Mutex<HashMap<NoteId, Note>>>,
    with_store: Patience,
    with_embedder: Patience,
    /// By the name of the definition that declares each.
    with_declared: Arc<Mutex<HashMap<String, Patience>>>,
}

/// When a service last failed to answer in time, unless it has answered since.
#[derive(Clone, Default)]
struct Patience(Arc<Mutex<Option<Instant>>>);

/// One driver's part in the assignments that its engine's live cases have made.
///
/// Cases that start together all read the store before any has written to it, and would all pick the same worker.
pub(super) struct Board {
    all: Arc<Mutex<HashMap<NoteId, Note>>>,
    own: HashSet<NoteId>,
}

impl Librarian {
    /// Takes up the embedder that a definition declares. Its silence says nothing of another definition's.
    pub(crate) fn embed_with(&mut self, embedder: Arc<dyn Embedder>, definition: &str) {
        self.with_embedder = lock(&self.with_declared).entry(definition.to_owned()).or_default().clone();
        self.embedder = Some(embedder);
    }

    pub(super) fn board(&self) -> Board {
        Board { all: Arc::clone(&self.assignments), own: HashSet::new() }
    }

    pub(super) async fn travel(
        &self,
        Trip { mut lessons, through, mut inquiries }: Trip,
        extent: Extent,
    ) -> Vec<Payload> {
        let (mut answers, has_lessons) = (Vec::new(), !lessons.is_empty());
        lessons.retain(|_| extent == Extent::Run);
        if let Err(reason) = self.embed(&mut lessons, inquiries.iter_mut().flat_map(|(_, all)| all)).await {
            answers.push(Payload::MemoryFault(format!("memories are found by their words alone: {reason}")));
        }
        if has_lessons {
            let result =
                self.keep(lessons).await.map_err(|reason| format!("what was learnt could not be kept: {reason}"));
            answers.push(Payload::Kept { through, result });
        }
        let mut lists = Vec::new();
        for (item, inquiries) in inquiries {
            let notes = self.read(inquiries, &mut lists).await.unwrap_or_else(|reason| {
                answers.push(Payload::MemoryFault(format!("nothing could be recalled: {reason}")));
                Vec::new()
            });
            answers.push(Payload::Recalled { item, notes });
        }
        answers
    }

    /// Keeps one note from outside any case, where there is somebody to hear of an error.
    pub(crate) async fn remember(&self, note: Note) -> Result<(), MemoryError> {
        let mut lessons = vec![Lesson::Keep(note)];
        self.embed(&mut lessons, std::iter::empty()).await.map_err(MemoryError::new)?;
        self.keep(lessons).await.map_err(MemoryError::new)
    }

    async fn embed<'a>(
        &self,
        lessons: &'a mut [Lesson],
        inquiries: impl Iterator<Item = &'a mut Inquiry>,
    ) -> Result<(), String> {
        let Some(embedder) = &self.embedder else { return Ok(()) };
        let (texts, places) = to_embed(lessons, inquiries);
        if !texts.is_empty() {
            let embeddings = self.with_embedder.with("the embedder", embedder.embed(&texts)).await?;
            places.into_iter().zip(embeddings).for_each(|(place, embedding)| *place = Some(embedding));
        }
        Ok(())
    }

    /// Only the last word on each note reaches the store, in one call to keep and one to forget.
    async fn keep(&self, lessons: Vec<Lesson>) -> Result<(), String> {
        let (mut last_words, mut _turn) = (IndexMap::<NoteId, Option<Note>>::new(), None);
        for lesson in lessons {
            match lesson {
                Lesson::Keep(note) => _ = last_words.insert(note.id.clone(), Some(note)),
                Lesson::Forget(id) => _ = last_words.insert(id, None),
                Lesson::Amend(amendment) => {
                    if _turn.is_none() {
                        _turn = Some(self.amending.lock().await);
                    }
                    let stored = match last_words.get(amendment.note()) {
                        Some(newer) => newer.clone(),
                        None => self.call(self.store.list(&Selection::note(amendment.note()))).await?.pop(),
                    };
                    last_words.extend(amendment.applied_to(stored.as_ref()).map(|note| (note.id.clone(), Some(note))));
                }
            }
        }
        let gone: Vec<NoteId> =
            last_words.iter().filter(|(_, note)| note.is_none()).map(|(id, _)| id.clone()).collect();
        let notes: Vec<Note> = last_words.into_values().flatten().collect();
        if !notes.is_empty() {
            self.call(self.store.keep(notes)).await?;
        }
        if !gone.is_empty() {
            self.call(self.store.forget(&gone)).await?;
        }
        Ok(())
    }

    async fn call<T>(&self, call: impl Future<Output = Result<T, MemoryError>>) -> Result<T, String> {
        self.with_store.with("the memory store", call).await
    }

    /// `lists` has those that this trip has read already, since the passes of a loop all ask for the same.
    async fn read(
        &self,
        inquiries: Vec<Inquiry>,
        lists: &mut Vec<(Selection, Vec<Note>)>,
    ) -> Result<Vec<Note>, String> {
        let mut notes = Vec::new();
        for inquiry in inquiries {
            match inquiry {
                Inquiry::Search(query) => {
                    notes.extend(self.call(self.store.search(&query)).await?.into_iter().map(|it| it.note));
                }
                Inquiry::List(selection) if let Some((_, known)) = lists.iter().find(|(it, _)| *it == selection) => {
                    notes.extend_from_slice(known);
                }
                Inquiry::List(selection) => {
                    let found = self.call(self.store.list(&selection)).await?;
                    notes.extend_from_slice(&found);
                    lists.push((selection, found));
                }
            }
        }
        Ok(notes)
    }
}

/// The texts of the memories and of the cues for memories, each with the place for its embedding.
fn to_embed<'a>(
    lessons: &'a mut [Lesson],
    inquiries: impl Iterator<Item = &'a mut Inquiry>,
) -> (Vec<&'a str>, Vec<&'a mut Option<Embedding>>) {
    let memories = lessons.iter_mut().filter_map(|lesson| match lesson {
        Lesson::Keep(note) => Some((note.shelf.kind, note.text.as_str(), &mut note.embedding)),
        Lesson::Forget(_) | Lesson::Amend(_) => None,
    });
    let cues = inquiries.filter_map(|inquiry| match inquiry {
        Inquiry::Search(query) => Some((query.shelf.kind, query.cue.as_str(), &mut query.embedding)),
        Inquiry::List(_) => None,
    });
    let all = memories.chain(cues).filter(|(kind, text, _)| *kind == NoteKind::Memory && !text.trim().is_empty());
    all.map(|(_, text, place)| (text, place)).unzip()
}

impl Patience {
    async fn with<T>(&self, what: &str, call: impl Future<Output = Result<T, MemoryError>>) -> Result<T, String> {
        let silent = || format!("{what} did not answer within {}s", PATIENCE.as_secs());
        if lock(&self.0).is_some_and(|lost| lost.elapsed() < RESPITE) {
            return Err(silent());
        }
        let answer = timeout(PATIENCE, bounded(what, None, call)).await;
        *lock(&self.0) = answer.is_err().then(Instant::now);
        answer.map_err(|_| silent())??.map_err(|error| error.to_string())
    }
}

impl Default for Librarian {
    fn default() -> Self {
        let store = Arc::new(VolatileMemory::new());
        Librarian {
            store,
            embedder: None,
            amending: Arc::default(),
            assignments: Arc::default(),
            with_store: Patience::default(),
            with_embedder: Patience::default(),
            with_declared: Arc::default(),
        }
    }
}

impl Board {
    pub(super) fn post(&mut self, lesson: &Lesson) {
        match lesson {
            Lesson::Keep(note) if note.shelf.kind == NoteKind::Assignment => {
                self.own.insert(note.id.clone());
                lock(&self.all).insert(note.id.clone(), note.clone());
            }
            Lesson::Forget(id) if self.own.remove(id) => _ = lock(&self.all).remove(id),
            Lesson::Keep(_) | Lesson::Forget(_) | Lesson::Amend(_) => {}
        }
    }

    /// Puts the assignments that the store may not have been told of before what it has answered, since the first counts.
    pub(super) fn complete(&self, notes: &mut Vec<Note>) {
        notes.splice(..0, lock(&self.all).values().cloned());
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        if !self.own.is_empty() {
            let mut all = lock(&self.all);
            self.own.iter().for_each(|id| _ = all.remove(id));
        }
    }
}
