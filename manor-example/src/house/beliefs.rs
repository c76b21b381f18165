//! What one character takes to be so. It comes only from what they have seen and heard, and may be out of date.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter,
};

use super::{Answer, Deed, Happening, Mark, Mishap, Picture};
use crate::world::{Id, Kind, Script, Topic};

#[derive(Clone, Debug)]
pub(crate) struct Beliefs {
    me: Id,
    pub(crate) picture: Picture,
    /// The things that the last look around showed to be elsewhere than they had thought.
    pub(crate) surprises: Vec<Id>,
    searched: BTreeSet<Id>,
    /// The tick at which they were last in each room.
    visited: BTreeMap<Id, u64>,
}

impl Beliefs {
    /// Everybody knows the furniture, but not that a cabinet is locked.
    pub(super) fn at_first(me: &Id, truth: &Picture, script: &Script) -> Beliefs {
        let known = script.things_that(Kind::is_fixed).chain(&script.cast[me].knows);
        let places = known.map(|thing| (thing.clone(), truth.places[thing].clone())).collect();
        // Until they are seen, the others are taken to be where they most often are.
        let whereabouts = script.cast.iter().map(|(id, character)| (id.clone(), character.starts[0].clone())).collect();
        Beliefs {
            me: me.clone(),
            picture: Picture { whereabouts, places, ..Picture::default() },
            surprises: Vec::new(),
            searched: BTreeSet::new(),
            visited: BTreeMap::new(),
        }
    }

    /// The nearest room that they have not searched.
    pub(crate) fn promising<'a>(&'a self, script: &'a Script) -> Option<&'a Id> {
        let here = &self.picture.whereabouts[&self.me];
        iter::once(here).chain(script.rooms.ways(here).into_keys()).find(|room| !self.searched.contains(*room))
    }

    /// What they say when they are asked where a thing is.
    pub(super) fn answer(&self, thing: &Id, script: &Script) -> Answer {
        match self.picture.places.get(thing) {
            _ if script.is_secret(&self.me, thing) => Answer::Unknown,
            Some(place) => Answer::At(place.clone()),
            None if self.picture.is(Mark::Burnt, thing) => Answer::Burnt,
            None => Answer::Unknown,
        }
    }

    pub(super) fn witness(&mut self, happening: &Happening, script: &Script) {
        self.picture.apply(happening, script);
        match &happening.deed {
            Deed::Searches | Deed::Uncovers { .. } => self.cross_off(&happening.room, script),
            Deed::Replies { thing, answer: Answer::Burnt, .. } => self.picture.burn(thing),
            // What they have seen for themselves counts for more.
            Deed::Replies { thing, answer: Answer::At(place), .. } if !self.picture.is(Mark::Burnt, thing) => {
                self.picture.places.entry(thing.clone()).or_insert_with(|| place.clone());
            }
            Deed::Fails(Mishap::EmptyPocket { thing, of }) if self.picture.has(of, thing) => {
                self.picture.places.remove(thing);
            }
            _ => {}
        }
    }

    /// Takes in the room that they are in, and their own pockets.
    pub(super) fn look_around(&mut self, truth: &Picture, hidden: &BTreeSet<Id>, tick: u64, script: &Script) {
        let here = &truth.whereabouts[&self.me];
        self.visited.insert(here.clone(), tick);
        for (person, room) in &truth.whereabouts {
            if room == here {
                self.picture.whereabouts.insert(person.clone(), here.clone());
            } else if self.picture.whereabouts[person] == *here {
                let guess = script.rooms.ways(here).into_keys().min_by_key(|room| self.visited.get(*room));
                self.picture.whereabouts.insert(person.clone(), guess.unwrap_or(here).clone());
            }
        }
        truth.things_at(here).filter(|it| truth.is(Mark::Open, it)).for_each(|cabinet| self.picture.open(cabinet));

        self.surprises.clear();
        for thing in script.things_that(|kind| !kind.is_fixed()) {
            let would_show = |picture: &Picture| {
                let carrier = picture.places.get(thing).and_then(|place| truth.whereabouts.get(place));
                let is_carried_openly = carrier == Some(here) && !script.things[thing].kind.is_small();
                picture.has(&self.me, thing) || is_carried_openly || picture.is_within_reach(thing, here)
            };
            let is_known = self.picture.places.get(thing) == truth.places.get(thing);
            if would_show(truth) && !hidden.contains(thing) {
                self.surprises.extend((!is_known).then(|| thing.clone()));
                self.picture.places.insert(thing.clone(), truth.places[thing].clone());
                self.picture.set(Mark::Brewed, thing, truth.is(Mark::Brewed, thing));
            } else if would_show(&self.picture) && !is_known {
                self.surprises.push(thing.clone());
                self.picture.places.remove(thing);
            }
        }
    }

    /// Someone who has searched everywhere starts again, and will ask everyone again too.
    fn cross_off(&mut self, room: &Id, script: &Script) {
        self.searched.insert(room.clone());
        if self.searched.len() == script.rooms.len() {
            self.searched.clear();
            self.picture
                .remarks
                .retain(|(speaker, remark, _)| *speaker != self.me || remark.topic.as_str() != Topic::ASK);
        }
    }
}
