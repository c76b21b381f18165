//! The sentences of a world, and how names are put into them.

use serde::{Deserialize, Serialize};

use super::Script;

/// Something that the story has to put into words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Phrase {
    Moves,
    Joins,
    Collides,
    Searches,
    Uncovers,
    Takes,
    Gives,
    Steals,
    Unlocks,
    Brews,
    Laces,
    Burns,
    Lays,
    Drinks,
    Signs,
    Reports,
    Waits,
    Notices,
    Elsewhere,
    Talks,
    Replies,
    HasIt,
    SawIt,
    SawItHeld,
    SawItBurnt,
    HasNotSeenIt,
    FindsLocked,
    MissesThing,
    MissesPerson,
    IsCaught,
    Fumbles,
    IsStopped,
    IsSilent,
    Intends,
    Thinks,
    Resolves,
    GivesUp,
    TriesAgain,
    Reconsiders,
}

impl Phrase {
    /// Every phrase, with the blanks that its wordings may have.
    pub(super) const BLANKS: &[(&[Phrase], &[&str])] = {
        use Phrase::*;
        &[
            (&[Moves], &["who", "room", "to"]),
            (&[Searches, Waits], &["who", "room"]),
            (&[Uncovers, Takes, Unlocks, Brews, Laces, Burns, Lays, Drinks, Signs], &["who", "room", "thing"]),
            (&[FindsLocked, MissesThing, Fumbles], &["who", "room", "thing"]),
            (&[Joins, Collides, Reports, MissesPerson], &["who", "room", "other"]),
            (&[Gives, Steals, IsCaught], &["who", "room", "thing", "other"]),
            (&[Talks, Replies], &["who", "room", "other", "words"]),
            (&[HasIt, SawItBurnt, HasNotSeenIt], &["thing"]),
            (&[SawIt, SawItHeld], &["thing", "other"]),
            (&[Notices, IsSilent, TriesAgain, Reconsiders], &["who"]),
            (&[Elsewhere], &["room", "sentence"]),
            (&[IsStopped, Thinks], &["who", "words"]),
            (&[Intends, Resolves, GivesUp], &["who", "wish"]),
        ]
    };
}

impl Script {
    /// One of the wordings of a phrase, filled in. They come round in turn, and the plainest is number 0.
    pub(crate) fn say(&self, phrase: Phrase, turn: usize, blanks: &[(&str, &str)]) -> String {
        let wordings = &self.wording[&phrase];
        fill(&wordings[turn % wordings.len()], blanks)
    }
}

/// Replaces each `$blank`, with a capital where it starts a sentence. What is put in is not looked at again.
pub(crate) fn fill(text: &str, blanks: &[(&str, &str)]) -> String {
    let mut pieces = text.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for (blank, rest) in pieces.map(split_blank) {
        // A `$` that no letter follows stands for itself.
        let blank = if blank.is_empty() { "$" } else { blank };
        let mut value = blanks.iter().find(|(name, _)| *name == blank).map_or(blank, |(_, value)| value).chars();
        if filled.is_empty() || [". ", "? ", "! "].iter().any(|stop| filled.ends_with(stop)) {
            filled.extend(value.next().into_iter().flat_map(char::to_uppercase));
        }
        filled.extend([value.as_str(), rest]);
    }
    filled
}

/// A sentence as it would be inside another.
pub(crate) fn uncapitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// The names of the blanks in a text.
pub(super) fn blanks(text: &str) -> impl Iterator<Item = &str> {
    text.split('$').skip(1).map(|piece| split_blank(piece).0).filter(|blank| !blank.is_empty())
}

fn split_blank(piece: &str) -> (&str, &str) {
    piece.split_at(piece.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(piece.len()))
}
