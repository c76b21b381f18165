//! The store as a [`MemoryStore`].

use async_trait::async_trait;
use planwright_common_spi::{Match, MemoryError, MemoryStore, Query, Selection};
use planwright_engine_api::{Note, NoteId};

use super::{
    Sqlite,
    notes::{Amendment, Entry},
    search,
    store::Request,
};
use crate::stored::last_of_each;

/// Notes are as durable as events, and stay when a case is removed.
///
/// # Searching
///
/// On a shelf of up to 1,000 notes, a search scores every note that bears on the cue. On a larger one it takes the 24
/// rarest of the cue's keywords that the shelf has, and scores these:
///
/// | notes | how many |
/// | --- | --- |
/// | those with the rarest keywords | all, while they are at most 256 together |
/// | those with each other keyword | an even share of 384, but at most 64: those that were kept last |
/// | those with each combination of the four rarest common keywords, then with the rarest five, six and so on | the 16 that were kept last |
/// | those with any common keyword | the 32 most important |
/// | the shelf's newest | 32 |
///
/// A cue counts up to its 10,000th character. One with an embedding is also compared, one by one, with the 5,000
/// embeddings of the same model that the shelf was given last.
///
/// # Forgetting
///
/// A forgotten note is overwritten in the file and in its index, and the write-ahead log is emptied unless another
/// process is using it just then. A case that has read the note still has it among its events.
#[async_trait]
impl MemoryStore for Sqlite {
    async fn keep(&self, notes: Vec<Note>) -> Result<(), MemoryError> {
        let entries = last_of_each(notes).map(Entry::new).collect::<Result<_, _>>()?;
        self.amend(Amendment::Keep(entries)).await.map(drop)
    }

    async fn search(&self, query: &Query) -> Result<Vec<Match>, MemoryError> {
        let query = query.clone();
        self.query(move |tables| search::best(tables, &query)).await.map_err(MemoryError::new)
    }

    async fn list(&self, selection: &Selection) -> Result<Vec<Note>, MemoryError> {
        let selection = selection.clone();
        self.query(move |tables| tables.notes(&selection)).await.map_err(MemoryError::new)
    }

    async fn forget(&self, ids: &[NoteId]) -> Result<usize, MemoryError> {
        self.amend(Amendment::Forget(ids.to_vec())).await
    }
}

impl Sqlite {
    async fn amend(&self, amendment: Amendment) -> Result<usize, MemoryError> {
        self.ask(|reply| Request::Amend(amendment, reply)).await.map_err(MemoryError::new)
    }
}
