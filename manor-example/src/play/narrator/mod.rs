//! Puts each tick into sentences: first what went on in each mind, and then what was done.

mod deeds;
mod minds;

use std::collections::HashMap;

use planwright_runtime::{Entry, Mind};

use crate::{
    frame::{Line, LineKind},
    house::House,
    world::{Id, Phrase, Script},
};

#[derive(Default)]
pub(super) struct Narrator {
    has_begun: bool,
    /// The wording with which each phrase begins, so that two seeds do not open alike.
    first_turn: usize,
    /// The wording that each phrase had last.
    turns: HashMap<Phrase, usize>,
    /// Each character's goals in words. An event that ends a goal gives only its name.
    wishes: HashMap<(Id, String), String>,
    /// Each character's latest insight.
    thoughts: HashMap<Id, String>,
    /// Why a model last failed to answer.
    last_fault: Option<String>,
    /// The room of the last deed that was told.
    setting: Option<Id>,
    /// The tick in which a deed of each character was last told.
    last_told: HashMap<Id, u64>,
}

impl Narrator {
    pub(super) fn new(seed: u64) -> Narrator {
        Narrator { first_turn: usize::from(seed as u8), ..Narrator::default() }
    }

    pub(super) fn has_begun(&self) -> bool {
        self.has_begun
    }

    pub(super) fn last_thought(&self, who: &Id) -> &str {
        self.thoughts.get(who).map_or("", String::as_str)
    }

    pub(super) fn tell(&mut self, house: &House, entries: &[Entry], minds: &[Mind]) -> Vec<Line> {
        let mut lines = if self.has_begun { Vec::new() } else { self.introductions(house.script()) };
        self.has_begun = true;
        lines.extend(self.inner_lives(house.script(), entries, minds));
        lines.extend(self.silences(house, minds, &lines));
        lines.extend(self.deeds(house, minds));
        lines
    }

    /// A sentence about someone, with `words` for its other blank.
    fn line(&mut self, script: &Script, who: &Id, kind: LineKind, phrase: Phrase, words: &str) -> Line {
        let blanks = [("who", script.name(who)), ("wish", words), ("words", words)];
        Line { who: who.to_string(), kind, text: script.say(phrase, self.turn(phrase), &blanks), words: None }
    }

    fn turn(&mut self, phrase: Phrase) -> usize {
        *self.turns.entry(phrase).and_modify(|turn| *turn += 1).or_insert(self.first_turn)
    }
}
