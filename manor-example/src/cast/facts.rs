//! A picture as the facts that `manor.hddl` and the world's rules are written in.

use planwright_runtime::Context;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    house::{Beliefs, Mark, Picture},
    world::{Id, Kind, Script, Topic, word},
};

type Facts = Vec<(String, Value)>;

/// What need be said only once: the objects of each type, their names, and the lie of the house.
pub(super) fn lasting(script: &Script, picture: &Picture, me: &Id) -> Facts {
    let ways = |from| script.rooms.ways(from).into_iter().map(move |(to, next)| [from, to, next]);
    let mut facts = vec![
        list("me", [me]),
        list("room", script.rooms.keys()),
        list("person", script.cast.keys()),
        list("way", script.rooms.keys().flat_map(ways)),
        list("stands", script.things_that(Kind::is_fixed).map(|it| [it, &picture.places[it]])),
        list("secret", script.things.keys().filter(|thing| script.is_secret(me, thing))),
        ("called".to_owned(), script.names().map(|(id, name)| (id.as_str(), name)).collect()),
    ];
    facts.extend(Kind::ALL.map(|kind| list(&word(kind), script.things_that(move |it| it == kind))));
    facts
}

/// Every key that an action's effects may touch is here, so that what is seen replaces what was hoped for.
pub(super) fn present(script: &Script, beliefs: &Beliefs, me: &Id) -> Facts {
    let mut facts = seen_by(script, &beliefs.picture, me);
    let rooms = &beliefs.picture.whereabouts;
    let company = rooms.values().filter(|room| **room == rooms[me]).count() - 1;
    facts.extend([list("promising", beliefs.promising(script)), ("crowded".to_owned(), json!(company > 1))]);
    facts
}

/// The facts as someone would have them who missed nothing.
pub(crate) fn true_facts(script: &Script, truth: &Picture, me: &Id) -> Context {
    seen_by(script, truth, me).into_iter().collect()
}

fn seen_by(script: &Script, picture: &Picture, me: &Id) -> Facts {
    let portable = picture.places.iter().filter(|(thing, _)| !script.things[*thing].kind.is_fixed());
    let told = picture.remarks.iter().filter(|(speaker, ..)| speaker == me);
    let concerning = picture.remarks.iter().filter(|(_, remark, listener)| listener == me || remark.about == *me);
    let questions = concerning.clone().filter(|(_, remark, _)| remark.topic.as_str() == Topic::ASK);
    let mut facts = vec![
        list("at", [&picture.whereabouts[me]]),
        list("whereabouts", &picture.whereabouts),
        list("holds", picture.things_at(me)),
        list("lies", portable.clone()),
        list("located", portable.map(|(thing, _)| thing)),
        list("told", told.map(|(_, remark, listener)| [listener, &remark.topic, &remark.about])),
        list("said", concerning.map(|(speaker, remark, _)| [speaker, &remark.topic])),
        list("asked", questions.map(|(speaker, remark, _)| [speaker, &remark.about])),
    ];
    let marked = |mark| picture.marks.iter().filter(move |(it, _)| *it == mark).map(|(_, subject)| subject);
    facts.extend(Mark::ALL.map(|mark| list(&word(mark), marked(mark))));
    facts
}

fn list(key: &str, entries: impl IntoIterator<Item = impl Serialize>) -> (String, Value) {
    (key.to_owned(), entries.into_iter().map(|entry| json!(entry)).collect())
}
