//! The house and the minds in it, as the audience sees them.

use planwright_runtime::{Mind, Outline, Trust};

use super::narrator::Narrator;
use crate::{
    Options,
    frame::{Aim, Billing, Ending, Figure, Frame, Line, Prop, RoomPlan, Setting},
    house::{House, Mark},
    world::{Character, Id, Kind, Outcome, Room, fill, word},
};

pub(super) fn setting(options: &Options) -> Setting {
    let script = &options.world.0;
    let room = |(id, room): (&Id, &Room)| RoomPlan { id: id.to_string(), name: room.name.clone(), at: room.at };
    let billing = |(id, character): (&Id, &Character)| Billing {
        id: id.to_string(),
        name: character.name.clone(),
        role: character.role.clone(),
        model: options.model_for(id).map(|casting| casting.spec.name.to_string()),
    };
    Setting {
        title: script.title.clone(),
        prologue: script.prologue.clone(),
        seed: options.seed,
        rooms: script.rooms.iter().map(room).collect(),
        doors: script.rooms.doors().map(|(one, other)| (one.to_string(), other.to_string())).collect(),
        cast: script.cast.iter().map(billing).collect(),
    }
}

pub(super) fn frame(house: &House, minds: &[Mind], lines: Vec<Line>, narrator: &Narrator) -> Frame {
    let script = house.script();
    Frame {
        tick: house.tick,
        lines,
        characters: script.cast.keys().zip(minds).map(|(id, mind)| figure(house, id, mind, narrator)).collect(),
        props: script.things.keys().filter_map(|thing| prop(house, thing)).collect(),
        ending: house.ending.as_ref().map(|(outcome, who)| Ending {
            outcome: word(outcome),
            text: fill(&script.endings[outcome], &[("who", script.name(who))]),
        }),
    }
}

fn figure(house: &House, id: &Id, mind: &Mind, narrator: &Narrator) -> Figure {
    let script = house.script();
    let condition = house.ending.as_ref().filter(|(_, who)| who == id).and_then(|(outcome, _)| match outcome {
        Outcome::Poisoned => Some("poisoned"),
        Outcome::Unmasked | Outcome::Wronged => Some("arrested"),
        Outcome::Inherited | Outcome::Disinherited | Outcome::Nightfall => None,
    });
    let aim = |Outline { goal, steps, .. }: &Outline| Aim {
        name: goal.to_string(),
        description: mind.agent.goals.get(goal).map(|it| it.description.clone()).unwrap_or_default(),
        steps: steps.iter().map(|step| (step.words.clone(), step.done)).collect(),
    };
    let others = script.cast.keys().filter(|other| *other != id && mind.agent.trust.is_some());
    let trust_in = |other: &Id| mind.trust.get(other.as_str()).copied().unwrap_or(Trust::NEUTRAL);
    Figure {
        id: id.to_string(),
        room: house.truth.whereabouts[id].to_string(),
        holds: house.truth.things_at(id).map(|thing| script.name(thing).to_owned()).collect(),
        condition: condition.map(str::to_owned),
        goals: mind.plans.iter().map(aim).collect(),
        // Only a model has a scratchpad.
        thinking: if mind.thinking.is_empty() { narrator.last_thought(id) } else { &mind.thinking }.to_owned(),
        trust: others.map(|other| (other.to_string(), trust_in(other))).collect(),
    }
}

/// A thing that is neither carried nor burnt.
fn prop(house: &House, thing: &Id) -> Option<Prop> {
    let (script, truth) = (house.script(), &house.truth);
    let place = truth.places.get(thing).filter(|place| !script.cast.contains_key(*place))?;
    let state = match [Mark::Locked, Mark::Open, Mark::Brewed].into_iter().find(|mark| truth.is(*mark, thing)) {
        _ if truth.is(Mark::Tainted, thing) => Some("poisoned".to_owned()),
        _ if script.kind(place) == Some(Kind::Cabinet) => Some(format!("in {}", script.name(place))),
        _ if house.hidden.contains(thing) => Some("hidden".to_owned()),
        mark => mark.map(word),
    };
    let room = truth.places.get(place).unwrap_or(place);
    Some(Prop { name: script.name(thing).to_owned(), room: room.to_string(), state })
}
