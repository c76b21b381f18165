//! What the full-text index holds in place of words.
//!
//! A token begins with its shelf's number, so a search never meets another shelf's notes. It has a word's number, not
//! its letters, so no text can upset FTS5's tokenizer or its query syntax, or linger in the keys of its pages.

use std::ops::RangeInclusive;

use planwright_engine_api::Memory;

/// The importances that have a token.
pub(super) const IMPORTANCES: RangeInclusive<u8> = 1..=Memory::MAX_IMPORTANCE;

pub(super) fn word(shelf: i64, word: i64) -> String {
    format!("{shelf}w{word}")
}

pub(super) fn importance(shelf: i64, importance: u8) -> String {
    format!("{shelf}i{}", importance.clamp(*IMPORTANCES.start(), *IMPORTANCES.end()))
}

/// The numbers of the words among a note's tokens, in their order.
pub(super) fn words_among(tokens: &str) -> impl Iterator<Item = i64> {
    tokens.split(' ').filter_map(|token| token.split_once('w')?.1.parse().ok())
}
