//! What was done, less the walking, waiting and searching in vain that would drown it.

use planwright_runtime::Mind;

use super::Narrator;
use crate::{
    frame::{Line, LineKind},
    house::{Answer, Deed, Happening, House},
    world::{Id, Phrase, Script, uncapitalised},
};

/// One action's happenings: a deed, or a question with its reply.
type Episode<'a> = &'a [Happening];

impl Narrator {
    /// All that matters, and all that a model chose. A quiet tick also gets one of the other episodes: that of whoever
    /// has gone longest without a mention.
    pub(super) fn deeds(&mut self, house: &House, minds: &[Mind]) -> Vec<Line> {
        let has_model = |who: &Id| minds.iter().any(|it| it.agent.name == who.as_str() && it.agent.model.is_some());
        let episodes = house.happenings.chunk_by(|_, next| matches!(next.deed, Deed::Replies { .. }));
        let (mut told, idle): (Vec<Episode<'_>>, Vec<_>) =
            episodes.partition(|it| has_model(&it[0].who) || it.iter().all(|it| matters(house, it)));
        if told.len() < 2 {
            let is_dull = |it: &Happening| it.deed == Deed::Waits || is_walk(it) && met_by(house, it).is_none();
            told.extend(idle.into_iter().min_by_key(|it| (is_dull(&it[0]), self.last_told.get(&it[0].who))));
        }
        let mut lines = Vec::new();
        for episode in told {
            self.last_told.insert(episode[0].who.clone(), house.tick);
            episode.iter().for_each(|happening| lines.extend(self.deed(house, happening)));
        }
        lines
    }

    fn deed(&mut self, house: &House, happening: &Happening) -> Vec<Line> {
        let (script, Happening { who, room, deed, witnesses }) = (house.script(), happening);
        let (text, words) = match (deed, met_by(house, happening)) {
            (Deed::Moves { to }, Some(other)) => {
                let blanks = [("who", who), ("other", other), ("room", to)].map(|(blank, id)| (blank, script.name(id)));
                (script.say(Phrase::Joins, self.turn(Phrase::Joins), &blanks), None)
            }
            _ => happening.tell(script, |phrase| self.turn(phrase)),
        };
        let text = self.placed(script, text, if let Deed::Moves { to } = deed { to } else { room });
        let kind = match deed {
            Deed::Fails(_) => LineKind::Failure,
            Deed::Talks { .. } | Deed::Replies { .. } => LineKind::Speech,
            _ => LineKind::Deed,
        };
        let mut lines = vec![Line { who: who.to_string(), kind, text, words }];
        if deed.is_furtive(script) {
            lines.extend(witnesses.iter().map(|it| self.line(script, it, LineKind::Deed, Phrase::Notices, "")));
        }
        lines
    }

    /// Says where a sentence takes place, unless the audience knows.
    fn placed(&mut self, script: &Script, sentence: String, room: &Id) -> String {
        let (name, is_same) = (script.name(room), self.setting.replace(room.clone()).as_ref() == Some(room));
        if is_same || sentence.to_lowercase().contains(&name.to_lowercase()) {
            return sentence;
        }
        let starts_with_a_name = script.cast.values().any(|character| sentence.starts_with(&character.name));
        let sentence = if starts_with_a_name { sentence } else { uncapitalised(&sentence) };
        script.say(Phrase::Elsewhere, self.turn(Phrase::Elsewhere), &[("room", name), ("sentence", &sentence)])
    }
}

fn matters(house: &House, Happening { who, deed, .. }: &Happening) -> bool {
    match deed {
        Deed::Moves { .. } | Deed::Collides { .. } | Deed::Searches | Deed::Waits => false,
        // A denial matters if it is a lie.
        Deed::Replies { answer: Answer::Unknown, thing, .. } => house.truth.has(who, thing),
        _ => true,
    }
}

fn is_walk(happening: &Happening) -> bool {
    matches!(happening.deed, Deed::Moves { .. })
}

/// Someone whom a walker finds in the room that they enter.
fn met_by<'a>(house: &House, walk: &'a Happening) -> Option<&'a Id> {
    let Deed::Moves { to } = &walk.deed else { return None };
    walk.witnesses.iter().find(|it| house.truth.whereabouts[*it] == *to && !house.outcome_for(it).is_some_and(is_walk))
}
