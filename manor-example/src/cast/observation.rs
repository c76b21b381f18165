//! What a character is told at the start of a tick: facts for the planner, words for a model, and things to remember.

use planwright_runtime::{Act, Fact, Observation, Percept};

use super::facts;
use crate::{
    house::{Answer, Beliefs, Deed, Happening, House, Mark, Mishap, Picture},
    world::{Id, Kind, Script, word},
};

/// The importance of something that makes a character with no model reflect at once.
pub(super) const STRIKING: u8 = 7;

/// The house as one character finds it, with the outcome of their act if they made one.
pub(crate) fn observe(house: &House, me: &Id, act: Option<&Act>) -> Observation {
    let (script, beliefs) = (house.script(), &house.beliefs[me]);
    let mut facts = facts::present(script, beliefs, me);
    if house.tick == 0 {
        facts.extend(facts::lasting(script, &beliefs.picture, me));
    }
    let observation = Observation::new(house.tick).text(view(script, beliefs, me));
    let observation = facts.into_iter().fold(observation, |observation, (key, value)| observation.fact(key, value));

    let witnessed = house.happenings.iter().filter_map(|happening| percept(script, happening, me));
    let surprises = beliefs.surprises.iter().map(|thing| match beliefs.picture.places.contains_key(thing) {
        true => format!("You saw the {}.", whereabouts(script, &beliefs.picture, thing)),
        false => format!("The {thing} was not where you thought."),
    });
    let surprises = surprises.map(|text| Percept::new(text).importance(STRIKING));
    let observation = witnessed.chain(surprises).fold(observation, Observation::percept);

    match (act, house.outcome_for(me)) {
        (Some(act), Some(outcome)) if outcome.is_failure() => observation.failed(act, outcome.plainly(script)),
        (Some(act), outcome) => observation.done(act, outcome.map(|it| it.plainly(script))),
        (None, _) => observation,
    }
}

/// What the planner gets as facts. It uses ids, since those are what a model has to answer in.
fn view(script: &Script, beliefs: &Beliefs, me: &Id) -> String {
    let picture = &beliefs.picture;
    let here = &picture.whereabouts[me];
    let described = |thing: &Id| {
        let marks = [Mark::Locked, Mark::Open, Mark::Brewed, Mark::Tainted].into_iter();
        let marks = marks.filter(|mark| picture.is(*mark, thing)).map(word);
        Vec::from_iter(marks.chain([thing.to_string()])).join(" ")
    };
    let others = picture.whereabouts.iter().filter(|(who, _)| *who != me);
    let (company, absent): (Vec<_>, Vec<_>) = others.partition(|(_, room)| *room == here);
    let absent = absent.into_iter().map(|(who, room)| format!("{who} in {room}"));
    let about = picture.places.keys().filter(|thing| !picture.has(me, thing));
    let (near, far): (Vec<_>, Vec<_>) = about.partition(|thing| picture.is_within_reach(thing, here));
    let parts: [(&str, Vec<String>); 5] = [
        ("With you", company.into_iter().map(|(who, _)| who.to_string()).collect()),
        ("Here", near.into_iter().map(described).collect()),
        ("You hold", picture.things_at(me).map(described).collect()),
        ("You believe", far.into_iter().map(|thing| whereabouts(script, picture, thing)).chain(absent).collect()),
        ("Worth searching", beliefs.promising(script).into_iter().map(ToString::to_string).collect()),
    ];
    let parts = parts.into_iter().filter(|(_, items)| !items.is_empty());
    let parts: String = parts.map(|(title, items)| format!(" {title}: {}.", items.join(", "))).collect();
    format!("You are in the {here}.{parts}")
}

fn whereabouts(script: &Script, picture: &Picture, thing: &Id) -> String {
    let place = &picture.places[thing];
    format!("{thing} {} {place}", if script.cast.contains_key(place) { "with" } else { "in" })
}

fn percept(script: &Script, happening: &Happening, me: &Id) -> Option<Percept> {
    let Happening { who, deed, .. } = happening;
    let (importance, conduct) = weigh(script, deed).filter(|_| happening.is_known_to(me))?;
    let percept = Percept::new(happening.plainly(script)).importance(importance);
    Some(match deed {
        _ if who == me => percept,
        // Whether talk is believed is for the engine to say, from the listener's trust in the speaker.
        Deed::Talks { remark: Some(remark), .. } if remark.about != *me => {
            let claim = Fact::new("heard", [remark.topic.as_str(), remark.about.as_str()]);
            let hearsay = percept.told_by(who.as_str()).claiming(claim);
            match script.cast.contains_key(&remark.about) {
                true => hearsay.about(remark.about.as_str(), script.topics[&remark.topic].conduct),
                false => hearsay,
            }
        }
        // To be spoken ill of counts against the speaker.
        Deed::Talks { remark: Some(remark), .. } => percept.about(who.as_str(), script.topics[&remark.topic].conduct),
        _ if conduct == 0.0 => percept,
        _ => percept.about(who.as_str(), conduct),
    })
}

/// How much a deed matters, and how well it speaks of its doer. Comings and goings are not worth remembering.
fn weigh(script: &Script, deed: &Deed) -> Option<(u8, f64)> {
    let is_poison = |thing: &Id| script.kind(thing) == Some(Kind::Poison);
    Some(match deed {
        Deed::Moves { .. } | Deed::Collides { .. } | Deed::Waits => return None,
        Deed::Laces { .. } => (10, -1.0),
        Deed::Steals { .. } | Deed::Fails(Mishap::Caught { .. }) => (8, -0.7),
        Deed::Takes { thing } if is_poison(thing) => (8, -0.4),
        Deed::Burns { thing } if is_poison(thing) => (8, 0.6),
        Deed::Gives { .. } => (STRIKING, 0.2),
        Deed::Replies { answer: Answer::Unknown, .. } | Deed::Searches => (2, 0.0),
        Deed::Talks { .. } | Deed::Replies { .. } | Deed::Reports { .. } | Deed::Unlocks { .. } => (STRIKING, 0.0),
        Deed::Lays { .. } | Deed::Fails(Mishap::Locked { .. }) => (STRIKING, 0.0),
        Deed::Uncovers { .. } | Deed::Takes { .. } | Deed::Burns { .. } | Deed::Brews { .. } => (4, 0.0),
        Deed::Drinks { .. } | Deed::Signs { .. } | Deed::Fails(_) => (3, 0.0),
    })
}
