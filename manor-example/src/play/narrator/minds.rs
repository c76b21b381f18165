//! Insights, goals and changes of plan, read from the engine's events.

use planwright_runtime::{AdaptationCause, Entry, Event, Goal, Mind};

use super::Narrator;
use crate::{
    frame::{Line, LineKind},
    house::House,
    play::setback::Setback,
    world::{Character, Id, Phrase, Script, uncapitalised},
};

impl Narrator {
    pub(super) fn introductions(&mut self, script: &Script) -> Vec<Line> {
        let introduce = |(who, character): (&Id, &Character)| {
            let wishes = Vec::from_iter(character.goals.iter().map(|goal| script.goals[goal].wish.as_str()));
            self.line(script, who, LineKind::Goal, Phrase::Intends, &wishes.join(", and to "))
        };
        script.cast.iter().filter(|(_, character)| !character.goals.is_empty()).map(introduce).collect()
    }

    /// One character after another, since the engine keeps the order of an agent's events but not that between agents.
    pub(super) fn inner_lives(&mut self, script: &Script, entries: &[Entry], minds: &[Mind]) -> Vec<Line> {
        let mut lines = Vec::new();
        for (who, mind) in script.cast.keys().zip(minds) {
            let own = entries.iter().filter(|entry| entry.agent.as_deref() == Some(who));
            lines.extend(self.inner_life(script, who, own));
            self.wishes.extend(mind.agent.goals.iter().map(|it| ((who.clone(), it.name.to_string()), wish_of(it))));
        }
        lines
    }

    fn inner_life<'a>(&mut self, script: &Script, who: &Id, entries: impl Iterator<Item = &'a Entry>) -> Vec<Line> {
        let mut lines: Vec<Line> = Vec::new();
        for entry in entries {
            for (kind, phrase, words) in self.news(who, entry) {
                // Plans change all the time. That is told once, and on reflection only where a thought explains it.
                let last = lines.last().map(|line| line.kind);
                let is_news = match phrase {
                    Phrase::TriesAgain => last.is_none(),
                    Phrase::Reconsiders => last == Some(LineKind::Insight) && lines[0].kind != LineKind::Revision,
                    _ => true,
                };
                if is_news {
                    lines.push(self.line(script, who, kind, phrase, &words));
                }
            }
        }
        lines
    }

    /// The sentences that an event is worth, each with the words for its blank.
    fn news(&mut self, who: &Id, entry: &Entry) -> Vec<(LineKind, Phrase, String)> {
        let revision = |phrase| Some((LineKind::Revision, phrase, String::new()));
        let sentence = match (&entry.event, entry.diff.as_ref().map(|diff| &diff.cause)) {
            (Event::Reflected { insights, .. }, _) => {
                self.thoughts.extend(insights.last().map(|insight| (who.clone(), insight.text.clone())));
                return insights.iter().map(|it| (LineKind::Insight, Phrase::Thinks, it.text.clone())).collect();
            }
            (Event::GoalFormed { goal, .. }, _) => Some((LineKind::Goal, Phrase::Resolves, wish_of(goal))),
            (Event::GoalFailed { .. } | Event::GoalAbandoned { .. }, _) => {
                let wish = entry.goal.as_ref().and_then(|goal| self.wishes.get(&(who.clone(), goal.to_string())));
                wish.map(|wish| (LineKind::Goal, Phrase::GivesUp, wish.clone()))
            }
            _ if let Some(setback) = Setback::of(entry) => self.setback(setback),
            (_, Some(AdaptationCause::ActionFailed(_))) => revision(Phrase::TriesAgain),
            (_, Some(AdaptationCause::Reflection(_))) => revision(Phrase::Reconsiders),
            _ => None,
        };
        Vec::from_iter(sentence)
    }

    fn setback(&mut self, setback: Setback<'_>) -> Option<(LineKind, Phrase, String)> {
        let words = match setback {
            Setback::Denied { capability, reason } => format!("`{capability}` is {reason}"),
            Setback::Invalid { reason } => reason.to_owned(),
            // A server that is down gives the same reason for every call.
            Setback::Unanswered { reason } if self.last_fault.as_deref() == Some(reason) => return None,
            Setback::Unanswered { reason } => self.last_fault.insert(reason.to_owned()).clone(),
        };
        Some((LineKind::Failure, Phrase::IsStopped, words.trim_end_matches('.').to_owned()))
    }

    /// A line for each character whose model has come up with nothing in time, unless the story has said why.
    pub(super) fn silences(&mut self, house: &House, minds: &[Mind], told: &[Line]) -> Vec<Line> {
        let is_stopped = |who: &Id| told.iter().any(|line| line.who == **who && line.kind == LineKind::Failure);
        let played = house.script().cast.keys().zip(minds).filter(|(_, mind)| mind.agent.model.is_some());
        let silent = played.filter(|(who, _)| house.tick > 0 && house.outcome_for(who).is_none() && !is_stopped(who));
        silent.map(|(who, _)| self.line(house.script(), who, LineKind::Failure, Phrase::IsSilent, "")).collect()
    }
}

/// A goal's description as words that can follow "to".
fn wish_of(goal: &Goal) -> String {
    uncapitalised(goal.description.trim_end_matches('.'))
}
