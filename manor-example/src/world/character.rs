//! The people of a world, and what they may want, conclude and say.

use indexmap::IndexMap;
use planwright_runtime::{MentalFunction, Personality};
use serde::{Deserialize, Serialize};

use super::{Id, Pattern};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Character {
    pub(crate) name: String,
    pub(crate) role: String,
    /// What a model that plays them is told about them.
    #[serde(default)]
    pub(crate) manner: String,
    pub(crate) personality: Personality,
    #[serde(default)]
    pub(crate) trust: IndexMap<Id, f64>,
    /// The rooms among which the seed chooses.
    pub(crate) starts: Vec<Id>,
    /// The things whose starting places they know.
    #[serde(default)]
    pub(crate) knows: Vec<Id>,
    pub(crate) goals: Vec<Id>,
}

impl Character {
    /// Their chance of noticing what is done by stealth.
    pub(crate) fn alertness(&self) -> f64 {
        let sensing = self.personality.weight(MentalFunction::Se).max(self.personality.weight(MentalFunction::Si));
        0.2 + 0.6 * sensing
    }
}

/// A goal that a character may start with or form. Where it says `$who`, there is one for each other person.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Motive {
    /// What is wanted, in words that can follow "to".
    pub(crate) wish: String,
    /// A task of the HDDL domain.
    pub(crate) task: Pattern,
    /// The beliefs from which it forms. With none, it can only be a starting goal.
    #[serde(default)]
    pub(crate) when: Vec<Pattern>,
    /// The least weights of a personality in which it forms.
    #[serde(default)]
    pub(crate) temper: Personality,
    /// The facts that mean it is achieved. With none, that is when its plan is done.
    #[serde(default)]
    pub(crate) until: Vec<Pattern>,
    /// The beliefs on which it is given up.
    #[serde(default)]
    pub(crate) dropped: Vec<Pattern>,
    #[serde(default)]
    pub(crate) standing: bool,
    #[serde(default)]
    pub(crate) priority: i32,
    #[serde(default)]
    pub(crate) demands: Personality,
}

impl Motive {
    pub(crate) fn is_about_someone(&self) -> bool {
        [&self.task]
            .into_iter()
            .chain(&self.when)
            .chain(&self.until)
            .chain(&self.dropped)
            .any(Pattern::is_about_someone)
    }
}

/// A rule of reflection.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Inference {
    pub(crate) when: Vec<Pattern>,
    #[serde(default)]
    pub(crate) temper: Personality,
    /// Its wordings, which go round the cast, so that two who conclude the same do not say it alike.
    pub(crate) thoughts: Vec<String>,
    #[serde(default)]
    pub(crate) concludes: Vec<Pattern>,
}

impl Inference {
    pub(crate) fn is_about_someone(&self) -> bool {
        self.when.iter().chain(&self.concludes).any(Pattern::is_about_someone)
    }
}

/// Something that can be said about a person or a thing.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Topic {
    pub(crate) says: Vec<String>,
    /// How well it speaks of the person whom it is about, from -1 to 1.
    #[serde(default)]
    pub(crate) conduct: f64,
}

impl Topic {
    /// The one topic that the house itself knows: it has the listener answer.
    pub(crate) const ASK: &str = "ask";
}
