//! Why a story could not be played.

use planwright_runtime::{EngineError, JournalError};

/// Why a story could not be played. A model that fails is not among these: it costs a character a turn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlayError {
    /// The model was given a part that the world does not have.
    #[error("there is no character `{name}` for the model to play; choose from {}", .cast.join(", "))]
    UnknownCharacter {
        /// The id that was given.
        name: String,
        /// The ids that there are.
        cast: Vec<String>,
    },
    /// The store holds a story that was begun with other options.
    #[error(
        "the store holds another story: it was begun with `{option}` as {stored}, not {given}; match it, or use a new store"
    )]
    AnotherStory {
        /// The first option that differs.
        option: String,
        /// What it was, as JSON.
        stored: String,
        /// What it is now.
        given: String,
    },
    /// The store could not be opened.
    #[error(transparent)]
    Store(#[from] JournalError),
    /// The engine refused or failed.
    #[error(transparent)]
    Engine(#[from] EngineError),
}
