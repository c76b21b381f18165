//! Puts each tick into sentences: first what went on in each mind, and then what was done.

use std::collections::HashMap;

use planwright_runtime::{AdaptationCause, Entry, ErrorKind, Event, Goal, Mind};

use crate::{
    frame::{Line, LineKind},
    house::{Deed, Happening, House},
    world::{Character, Id, Phrase, Script, uncapitalised},
};

#[derive(Default)]
pub(super) struct Narrator {
    /// The wording with which each phrase begins, so that two seeds do not open alike.
    first_turn: usize,
    /// The wording that each phrase had last.
    turns: HashMap<Phrase, usize>,
    /// Each character's goals in words. An event that ends a goal gives only its name.
    wishes: HashMap<(Id, String), String>,
    /// Each character's latest insight.
    thoughts: HashMap<Id, String>,
    /// The room of the last deed that was told.
    setting: Option<Id>,
    /// What was done in the tick before, once there has been one.
    before: Option<Vec<Happening>>,
}

impl Narrator {
    pub(super) fn new(seed: u64) -> Narrator {
        Narrator { first_turn: usize::from(seed as u8), ..Narrator::default() }
    }

    pub(super) fn has_begun(&self) -> bool {
        self.before.is_some()
    }

    pub(super) fn last_thought(&self, who: &Id) -> &str {
        self.thoughts.get(who).map_or("", String::as_str)
    }

    pub(super) fn tell(&mut self, house: &House, entries: &[Entry], minds: &[Mind]) -> Vec<Line> {
        let script = house.script();
        let before = self.before.replace(house.happenings.clone());
        let mut lines = if before.is_none() { self.introductions(script) } else { Vec::new() };
        // The engine keeps the order of one agent's events, but not that between agents.
        for who in script.cast.keys() {
            let own = entries.iter().filter(|entry| entry.agent.as_deref() == Some(who));
            lines.extend(self.inner_life(script, who, own));
        }
        for mind in minds {
            let key = |goal: &str| (Id::from(mind.agent.name.as_str()), goal.to_owned());
            self.wishes.extend(mind.agent.goals.iter().map(|goal| (key(&goal.name), wish_of(goal))));
        }
        // Deeds in different rooms do not touch each other, so each room's can be told together.
        let (walks, mut deeds): (Vec<_>, Vec<_>) =
            house.happenings.iter().partition(|it| matches!(it.deed, Deed::Moves { .. }));
        deeds.sort_by_key(|deed| house.happenings.iter().position(|it| it.room == deed.room));
        // That someone is still waiting is no news.
        let waited = |who: &Id| before.iter().flatten().any(|it| it.who == *who && it.deed == Deed::Waits);
        for deed in deeds.into_iter().filter(|it| it.deed != Deed::Waits || !waited(&it.who)) {
            lines.extend(self.deed(script, deed));
        }
        lines.extend(walks.iter().filter_map(|walk| self.walk(house, walk, minds)));
        lines
    }

    fn introductions(&mut self, script: &Script) -> Vec<Line> {
        let introduce = |(who, character): (&Id, &Character)| {
            let wishes = Vec::from_iter(character.goals.iter().map(|goal| script.goals[goal].wish.as_str()));
            self.line(script, who, LineKind::Goal, Phrase::Intends, &wishes.join(", and to "))
        };
        script.cast.iter().filter(|(_, character)| !character.goals.is_empty()).map(introduce).collect()
    }

    fn inner_life<'a>(&mut self, script: &Script, who: &Id, entries: impl Iterator<Item = &'a Entry>) -> Vec<Line> {
        let mut lines: Vec<Line> = Vec::new();
        for entry in entries {
            for (kind, phrase, words) in self.news(who, entry) {
                // Plans change all the time. That is told once, and on reflection only where a thought explains it.
                let last = lines.last().map(|line| line.kind);
                let is_news = match phrase {
                    Phrase::TriesAgain => last.is_none(),
                    Phrase::Reconsiders => last == Some(LineKind::Insight),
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
            (Event::StepFailed { error, .. }, _) if error.kind == ErrorKind::Denied => {
                Some((LineKind::Failure, Phrase::IsStopped, error.message.trim_end_matches('.').to_owned()))
            }
            (_, Some(AdaptationCause::ActionFailed(_))) => revision(Phrase::TriesAgain),
            (_, Some(AdaptationCause::Reflection(_))) => revision(Phrase::Reconsiders),
            _ => None,
        };
        Vec::from_iter(sentence)
    }

    fn deed(&mut self, script: &Script, happening: &Happening) -> Vec<Line> {
        let (mut text, words) = happening.tell(script, |phrase| self.turn(phrase));
        let (room, has_cut) = (script.name(&happening.room), self.setting.as_ref() != Some(&happening.room));
        if has_cut && !text.to_lowercase().contains(&room.to_lowercase()) {
            let starts_with_a_name = script.cast.values().any(|character| text.starts_with(&character.name));
            let rest = if starts_with_a_name { text } else { uncapitalised(&text) };
            text = script.say(Phrase::Elsewhere, self.turn(Phrase::Elsewhere), &[("room", room), ("sentence", &rest)]);
        }
        self.setting = Some(happening.room.clone());
        let kind = match happening.deed {
            Deed::Fails(_) => LineKind::Failure,
            Deed::Talks { .. } | Deed::Replies { .. } => LineKind::Speech,
            _ => LineKind::Deed,
        };
        let mut lines = vec![Line { who: happening.who.to_string(), kind, text, words }];
        if happening.deed.is_furtive(script) {
            let notices = |witness| self.line(script, witness, LineKind::Deed, Phrase::Notices, "");
            lines.extend(happening.witnesses.iter().map(notices));
        }
        lines
    }

    /// Most comings and goings would only be noise. A meeting is not, and nor is any choice that a model makes.
    fn walk(&mut self, house: &House, walk: &Happening, minds: &[Mind]) -> Option<Line> {
        let (script, rooms) = (house.script(), &house.truth.whereabouts);
        let has_walked = |who: &Id| house.outcome_for(who).is_some_and(|it| matches!(it.deed, Deed::Moves { .. }));
        let text = match walk.witnesses.iter().find(|it| rooms[*it] == rooms[&walk.who] && !has_walked(it)) {
            Some(other) => {
                let blanks = [("who", &walk.who), ("other", other), ("room", &rooms[other])];
                self.setting = Some(rooms[other].clone());
                script.say(Phrase::Joins, self.turn(Phrase::Joins), &blanks.map(|(blank, id)| (blank, script.name(id))))
            }
            None if minds.iter().any(|it| it.agent.name == walk.who.as_str() && it.agent.model.is_some()) => {
                walk.tell(script, |phrase| self.turn(phrase)).0
            }
            None => return None,
        };
        Some(Line { who: walk.who.to_string(), kind: LineKind::Deed, text, words: None })
    }

    fn line(&mut self, script: &Script, who: &Id, kind: LineKind, phrase: Phrase, words: &str) -> Line {
        let blanks = [("who", script.name(who)), ("wish", words), ("words", words)];
        Line { who: who.to_string(), kind, text: script.say(phrase, self.turn(phrase), &blanks), words: None }
    }

    fn turn(&mut self, phrase: Phrase) -> usize {
        *self.turns.entry(phrase).and_modify(|turn| *turn += 1).or_insert(self.first_turn)
    }
}

/// A goal's description as words that can follow "to".
fn wish_of(goal: &Goal) -> String {
    uncapitalised(goal.description.trim_end_matches('.'))
}
