//! The cast, their goals and their insights.

use planwright_runtime::{MentalFunction, Path, Personality, Reflecting};

use super::{
    Checker, Sort, entry, items,
    vocabulary::{self, Signature},
};
use crate::world::{Character, Id, Kind, Motive, Pattern, word};

impl Checker<'_> {
    pub(super) fn cast(&mut self) {
        self.refers(Path::ROOT.join("heiress"), &self.script.heiress, Sort::Person);
        self.refers(Path::ROOT.join("poisoner"), &self.script.poisoner, Sort::Person);
        if self.script.poisoner == self.script.heiress {
            self.fault(Path::ROOT.join("poisoner"), "the heiress cannot be the poisoner", "name somebody else");
        }
        for (id, character) in &self.script.cast {
            let at = entry("cast", id);
            self.weights(at.join("personality"), &character.personality);
            if character.personality == Personality::default() {
                self.fault(at.join("personality"), "no function has any weight", "give one, as in `{ fe: 0.8 }`");
            }
            for (other, trust) in &character.trust {
                self.refers(at.join("trust").join(other.as_str()), other, Sort::Person);
                self.within(at.join("trust").join(other.as_str()), *trust, 0.0..=1.0);
            }
            self.filled(at.join("starts"), &character.starts, "room");
            items(&at, "starts", &character.starts).for_each(|(at, room)| self.refers(at, room, Sort::Room));
            items(&at, "knows", &character.knows).for_each(|(at, thing)| self.refers(at, thing, Sort::Thing));
            self.starting_goals(&at, character);
        }
    }

    pub(super) fn goals(&mut self) {
        for (id, motive) in &self.script.goals {
            let at = entry("goals", id);
            self.pattern(at.join("task"), &motive.task, "task", &vocabulary::tasks());
            self.furnished(at.join("task"), &motive.task);
            if motive.task.is_negated() {
                self.fault(at.join("task"), "a task cannot be negated", "remove `not`");
            }
            for (key, facts) in [("when", &motive.when), ("until", &motive.until), ("dropped", &motive.dropped)] {
                self.facts(&at, key, facts);
            }
            if motive.standing && motive.until.is_empty() {
                self.fault(at.join("standing"), "this goal would never rest", "say under `until` when it does");
            }
            self.blanks(at.join("wish"), &motive.wish, who_if(motive.is_about_someone()));
            self.weights(at.join("temper"), &motive.temper);
            self.weights(at.join("demands"), &motive.demands);
        }
    }

    pub(super) fn insights(&mut self) {
        for (id, inference) in &self.script.insights {
            let at = entry("insights", id);
            self.filled(at.join("when"), &inference.when, "fact");
            self.facts(&at, "when", &inference.when);
            for (at, opinion) in items(&at, "concludes", &inference.concludes) {
                self.pattern(at, opinion, "opinion", &vocabulary::opinions());
            }
            self.filled(at.join("thoughts"), &inference.thoughts, "wording");
            for (at, thought) in items(&at, "thoughts", &inference.thoughts) {
                self.blanks(at, thought, who_if(inference.is_about_someone()));
            }
            self.weights(at.join("temper"), &inference.temper);
        }
    }

    /// Some tasks need a piece of furniture that they do not name.
    fn furnished(&mut self, at: Path, task: &Pattern) {
        let (task, kind) = match task.words(Pattern::WHO).next() {
            Some(task @ ("destroy" | "serve")) => (task, Kind::Stove),
            Some(task @ "report") => (task, Kind::Telephone),
            _ => return,
        };
        if self.script.things_that(|it| it == kind).next().is_none() {
            let kind = word(kind);
            self.fault(
                at,
                format!("`{task}` needs a {kind}, and the house has none"),
                format!("add a thing of `kind: {kind}`"),
            );
        }
    }

    fn starting_goals(&mut self, at: &Path, Character { goals, .. }: &Character) {
        let motives = &self.script.goals;
        for (index, (at, goal)) in items(at, "goals", goals).enumerate() {
            self.among(at.clone(), goal, "goal", motives.keys().map(Id::as_str));
            if motives.get(goal).is_some_and(Motive::is_about_someone) {
                self.fault(at, format!("`{goal}` has a `$who`, so it can only be formed"), "name the person in it");
            } else if goals[..index].contains(goal) {
                self.fault(at, format!("`{goal}` is listed twice"), "remove one");
            } else if index == Reflecting::default().max_goals {
                self.fault(at, format!("a character can have only {index} goals"), "remove some");
            }
        }
    }

    fn facts(&mut self, at: &Path, key: &str, facts: &[Pattern]) {
        let known = vocabulary::facts();
        items(at, key, facts).for_each(|(at, fact)| self.pattern(at, fact, "fact", &known));
    }

    fn pattern(&mut self, at: Path, pattern: &Pattern, what: &str, known: &[Signature]) {
        let mut words = pattern.words(Pattern::WHO);
        let (name, arguments) = (words.next().unwrap_or_default(), Vec::from_iter(words));
        let Some((_, sorts)) = known.iter().find(|(it, _)| it == name) else {
            return self.among(at, name, what, known.iter().map(|(name, _)| name.as_str()));
        };
        if arguments.len() != sorts.len() {
            let usage: String = sorts.iter().map(|sort| format!(" <{sort}>")).collect();
            let amount = if arguments.len() < sorts.len() { "few" } else { "many" };
            return self.fault(at, format!("`{name}` is given too {amount} names"), format!("write `{name}{usage}`"));
        }
        for (argument, sort) in arguments.into_iter().zip(sorts) {
            if argument != Pattern::WHO || !sort.has_people() {
                self.refers(at.clone(), argument, *sort);
            }
        }
    }

    fn weights(&mut self, at: Path, weights: &Personality) {
        for function in MentalFunction::ALL {
            self.within(at.join(function.key()), weights.weight(function), 0.0..=1.0);
        }
    }
}

fn who_if(is_about_someone: bool) -> &'static [&'static str] {
    if is_about_someone { &["who"] } else { &[] }
}
