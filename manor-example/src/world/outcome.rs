//! The endings.

use serde::{Deserialize, Serialize};

/// The ways in which a story ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The heiress signed the deed.
    Inherited,
    /// Somebody drank poisoned tea.
    Poisoned,
    /// The deed was burnt.
    Disinherited,
    /// The constable came for the poisoner.
    Unmasked,
    /// The constable came for somebody else.
    Wronged,
    /// The ticks ran out.
    Nightfall,
}

impl Outcome {
    /// All six.
    pub const ALL: [Outcome; 6] = {
        use Outcome::*;
        [Inherited, Poisoned, Disinherited, Unmasked, Wronged, Nightfall]
    };
}
