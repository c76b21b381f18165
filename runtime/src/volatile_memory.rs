//! A memory store that lasts as long as its process.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::{Arc, Mutex, MutexGuard},
};

use async_trait::async_trait;
use planwright_common_spi::{Match, MemoryError, MemoryStore, Query, Selection};
use planwright_engine_api::{Note, NoteId, Shelf, Timestamp, keywords};

use crate::lock::lock;

/// Keeps notes in memory. It is the memory store of a [`VolatileJournal`](crate::VolatileJournal), and of any journal that
/// has none of its own. Clones share their notes.
///
/// A search reads its whole shelf, so it suits thousands of notes, and not millions.
#[derive(Clone, Debug, Default)]
pub struct VolatileMemory(Arc<Mutex<Shelves>>);

#[derive(Debug, Default)]
struct Shelves {
    shelves: HashMap<Shelf, BTreeMap<Place, Entry>>,
    places: HashMap<NoteId, (Shelf, Place)>,
    kept: u64,
}

/// A note's time, and how many were kept before it.
type Place = (Timestamp, u64);

#[derive(Debug)]
struct Entry {
    note: Note,
    words: BTreeSet<String>,
}

impl VolatileMemory {
    /// An empty store.
    pub fn new() -> Self {
        VolatileMemory::default()
    }

    fn shelves(&self) -> MutexGuard<'_, Shelves> {
        lock(&self.0)
    }
}

impl Shelves {
    fn remove(&mut self, id: &NoteId) -> Option<Entry> {
        let (shelf, place) = self.places.remove(id)?;
        self.shelves.get_mut(&shelf)?.remove(&place)
    }
}

#[async_trait]
impl MemoryStore for VolatileMemory {
    async fn keep(&self, notes: Vec<Note>) -> Result<(), MemoryError> {
        let mut all = self.shelves();
        for note in notes {
            all.remove(&note.id);
            all.kept += 1;
            let place = (note.at, all.kept);
            all.places.insert(note.id.clone(), (note.shelf.clone(), place));
            all.shelves
                .entry(note.shelf.clone())
                .or_default()
                .insert(place, Entry { words: keywords(&note.text), note });
        }
        Ok(())
    }

    async fn search(&self, query: &Query) -> Result<Vec<Match>, MemoryError> {
        let all = self.shelves();
        let entries: Vec<&Entry> = all.shelves.get(&query.shelf).into_iter().flat_map(BTreeMap::values).collect();
        let mut shared = vec![0.0; entries.len()];
        for word in keywords(&query.cue) {
            let holders: Vec<usize> = (0..entries.len()).filter(|&it| entries[it].words.contains(&word)).collect();
            holders.iter().for_each(|&holder| shared[holder] += Query::rarity(holders.len(), entries.len()));
        }
        let candidates = entries.iter().zip(shared).filter(|(_, shared)| *shared > 0.0 || query.embedding.is_some());
        Ok(query.best(candidates.map(|(entry, shared)| (entry.note.clone(), shared)).collect()))
    }

    async fn list(&self, selection: &Selection) -> Result<Vec<Note>, MemoryError> {
        let (all, limit) = (self.shelves(), selection.limit.unwrap_or(usize::MAX));
        let mut found: Vec<(&Place, &Entry)> = match &selection.id {
            Some(id) => Vec::from_iter(all.places.get(id).and_then(|(shelf, at)| all.shelves[shelf].get_key_value(at))),
            // A shelf is in the order of time, so if its newest note does not fit, none does.
            None => {
                let newest = all.shelves.values().map(|shelf| shelf.iter().rev().take(limit));
                newest.flat_map(|entries| entries.take_while(|(_, entry)| selection.includes(&entry.note))).collect()
            }
        };
        found.retain(|(_, entry)| selection.includes(&entry.note));
        found.sort_by_key(|(place, _)| Reverse(**place));
        Ok(found.into_iter().take(limit).map(|(_, entry)| entry.note.clone()).collect())
    }

    async fn forget(&self, ids: &[NoteId]) -> Result<usize, MemoryError> {
        let mut all = self.shelves();
        Ok(ids.iter().filter_map(|id| all.remove(id)).count())
    }
}
