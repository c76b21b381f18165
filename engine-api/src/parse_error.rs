//! The error of every `FromStr`.

use std::fmt::Display;

/// Text that does not spell what it should. The message says what would.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);

impl ParseError {
    #[doc(hidden)]
    pub fn new(message: impl Display) -> Self {
        ParseError(message.to_string())
    }
}
