//! What comes of an action, and how that is put into words.

use crate::world::{Id, Phrase, Script, fill};

/// A deed with its doer, its place and those who know of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Happening {
    pub(crate) who: Id,
    pub(crate) room: Id,
    pub(crate) deed: Deed,
    /// The others who saw or heard it.
    pub(crate) witnesses: Vec<Id>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Deed {
    Moves { to: Id },
    Collides { with: Id },
    Searches,
    Uncovers { thing: Id },
    Takes { thing: Id },
    Gives { thing: Id, to: Id },
    Steals { thing: Id, from: Id },
    Unlocks { cabinet: Id },
    Brews { tea: Id },
    Laces { tea: Id },
    Burns { thing: Id },
    Lays { thing: Id },
    Drinks { tea: Id },
    Signs { deed: Id },
    Reports { person: Id },
    Talks { to: Id, remark: Option<Remark>, words: Option<String> },
    Replies { to: Id, thing: Id, answer: Answer },
    Waits,
    Fails(Mishap),
}

/// What a speech means to the rules, whatever its words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Remark {
    pub(crate) topic: Id,
    pub(crate) about: Id,
}

/// Where someone says that a thing is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Answer {
    At(Id),
    Burnt,
    Unknown,
}

/// Why an action failed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mishap {
    Locked { cabinet: Id },
    NoSuchThing { thing: Id },
    NoSuchPerson { person: Id },
    EmptyPocket { thing: Id, of: Id },
    Caught { thing: Id, by: Id },
    Useless { thing: Id },
}

impl Happening {
    pub(crate) fn is_failure(&self) -> bool {
        matches!(self.deed, Deed::Fails(_))
    }

    pub(crate) fn is_known_to(&self, person: &Id) -> bool {
        self.who == *person || self.witnesses.contains(person)
    }

    /// It in a sentence, and the words that are spoken in that. `turn` chooses among the wordings of a phrase.
    pub(crate) fn tell(&self, script: &Script, mut turn: impl FnMut(Phrase) -> usize) -> (String, Option<String>) {
        let (phrase, thing, other) = self.deed.phrase();
        let (thing, other) = (thing.map_or("", |it| script.name(it)), other.map_or("", |it| script.name(it)));
        let turn_of_sentence = turn(phrase);
        let words = match &self.deed {
            Deed::Talks { words: Some(words), .. } => Some(words.clone()),
            Deed::Talks { remark: Some(Remark { topic, about }), .. } => {
                let says = &script.topics[topic].says;
                Some(fill(&says[turn_of_sentence % says.len()], &[("about", script.name(about))]))
            }
            Deed::Replies { answer, .. } => {
                let (phrase, place) = answer.phrase(&self.who, script);
                Some(script.say(phrase, turn(phrase), &[("thing", thing), ("other", place)]))
            }
            _ => None,
        };
        let blanks = [
            ("who", script.name(&self.who)),
            ("room", script.name(&self.room)),
            ("thing", thing),
            ("other", other),
            ("to", other),
            ("words", words.as_deref().unwrap_or("…")),
        ];
        (script.say(phrase, turn_of_sentence, &blanks), words)
    }

    /// It as a witness would put it.
    pub(crate) fn plainly(&self, script: &Script) -> String {
        self.tell(script, |_| 0).0
    }
}

impl Deed {
    /// Its phrase, with the thing and the other party that this may name.
    fn phrase(&self) -> (Phrase, Option<&Id>, Option<&Id>) {
        match self {
            Deed::Moves { to } => (Phrase::Moves, None, Some(to)),
            Deed::Collides { with } => (Phrase::Collides, None, Some(with)),
            Deed::Searches => (Phrase::Searches, None, None),
            Deed::Uncovers { thing } => (Phrase::Uncovers, Some(thing), None),
            Deed::Takes { thing } => (Phrase::Takes, Some(thing), None),
            Deed::Gives { thing, to } => (Phrase::Gives, Some(thing), Some(to)),
            Deed::Steals { thing, from } => (Phrase::Steals, Some(thing), Some(from)),
            Deed::Unlocks { cabinet } => (Phrase::Unlocks, Some(cabinet), None),
            Deed::Brews { tea } => (Phrase::Brews, Some(tea), None),
            Deed::Laces { tea } => (Phrase::Laces, Some(tea), None),
            Deed::Burns { thing } => (Phrase::Burns, Some(thing), None),
            Deed::Lays { thing } => (Phrase::Lays, Some(thing), None),
            Deed::Drinks { tea } => (Phrase::Drinks, Some(tea), None),
            Deed::Signs { deed } => (Phrase::Signs, Some(deed), None),
            Deed::Reports { person } => (Phrase::Reports, None, Some(person)),
            Deed::Talks { to, .. } => (Phrase::Talks, None, Some(to)),
            Deed::Replies { to, thing, .. } => (Phrase::Replies, Some(thing), Some(to)),
            Deed::Waits => (Phrase::Waits, None, None),
            Deed::Fails(Mishap::Locked { cabinet }) => (Phrase::FindsLocked, Some(cabinet), None),
            Deed::Fails(Mishap::NoSuchThing { thing } | Mishap::EmptyPocket { thing, .. }) => {
                (Phrase::MissesThing, Some(thing), None)
            }
            Deed::Fails(Mishap::NoSuchPerson { person }) => (Phrase::MissesPerson, None, Some(person)),
            Deed::Fails(Mishap::Caught { thing, by }) => (Phrase::IsCaught, Some(thing), Some(by)),
            Deed::Fails(Mishap::Useless { thing }) => (Phrase::Fumbles, Some(thing), None),
        }
    }
}

impl Answer {
    fn phrase<'a>(&'a self, speaker: &Id, script: &'a Script) -> (Phrase, &'a str) {
        match self {
            Answer::At(place) if place == speaker => (Phrase::HasIt, ""),
            Answer::At(place) if script.cast.contains_key(place) => (Phrase::SawItHeld, script.name(place)),
            Answer::At(place) => (Phrase::SawIt, script.name(place)),
            Answer::Burnt => (Phrase::SawItBurnt, ""),
            Answer::Unknown => (Phrase::HasNotSeenIt, ""),
        }
    }
}
