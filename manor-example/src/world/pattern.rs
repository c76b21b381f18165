//! Facts and tasks as a world file writes them.

use planwright_runtime::Fact;
use serde::{Deserialize, Serialize};

/// Words such as `not lies poison $who` or `deliver deed penelope`: a name and its arguments, perhaps after `not`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Pattern(String);

impl Pattern {
    /// Stands for any one person besides the thinker.
    pub(crate) const WHO: &str = "$who";

    pub(crate) fn is_negated(&self) -> bool {
        self.0.split_whitespace().next() == Some("not")
    }

    pub(crate) fn is_about_someone(&self) -> bool {
        self.words(Self::WHO).any(|word| word == Self::WHO)
    }

    /// The name and the arguments, with `who` for `$who`.
    pub(crate) fn words<'a>(&'a self, who: &'a str) -> impl Iterator<Item = &'a str> {
        let words = self.0.split_whitespace().skip(self.is_negated().into());
        words.map(move |word| if word == Self::WHO { who } else { word })
    }

    pub(crate) fn fact(&self, who: &str) -> Fact {
        let mut words = self.words(who);
        let fact = Fact::new(words.next().unwrap_or_default(), words);
        if self.is_negated() { fact.negated() } else { fact }
    }
}
