//! How things stand. The house has the true picture, and each character has one of their own.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Deed, Happening, Mishap, Remark};
use crate::world::{Id, Kind, Script};

#[derive(Clone, Debug, Default)]
pub(crate) struct Picture {
    /// The room of each person.
    pub(crate) whereabouts: BTreeMap<Id, Id>,
    /// The room, cabinet or person that has each thing.
    pub(crate) places: BTreeMap<Id, Id>,
    pub(crate) marks: BTreeSet<(Mark, Id)>,
    /// Who has said what to whom, in that order.
    pub(crate) remarks: BTreeSet<(Id, Remark, Id)>,
}

/// Something that is so of one thing or person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mark {
    Open,
    Locked,
    Brewed,
    /// Of tea that has not left the hands of whoever brewed it.
    Fresh,
    Tainted,
    Burnt,
    Signed,
    /// Of someone who has had tea.
    Refreshed,
    /// Of someone who has laid hands on poison.
    Meddled,
    /// Of someone who has put poison in tea.
    Laced,
    Thief,
    Reported,
}

impl Mark {
    pub(crate) const ALL: [Mark; 12] = {
        use Mark::*;
        [Open, Locked, Brewed, Fresh, Tainted, Burnt, Signed, Refreshed, Meddled, Laced, Thief, Reported]
    };

    pub(crate) fn is_of_people(self) -> bool {
        matches!(self, Mark::Refreshed | Mark::Meddled | Mark::Laced | Mark::Thief | Mark::Reported)
    }
}

impl Picture {
    pub(crate) fn is(&self, mark: Mark, subject: &Id) -> bool {
        self.marks.contains(&(mark, subject.clone()))
    }

    pub(crate) fn has(&self, place: &Id, thing: &Id) -> bool {
        self.places.get(thing) == Some(place)
    }

    pub(crate) fn things_at<'a>(&'a self, place: &'a Id) -> impl Iterator<Item = &'a Id> {
        self.places.iter().filter(move |(_, it)| *it == place).map(|(thing, _)| thing)
    }

    /// Whether a thing lies in a room, or in an open cabinet there.
    pub(crate) fn is_within_reach(&self, thing: &Id, room: &Id) -> bool {
        self.places.get(thing).is_some_and(|it| it == room || (self.has(room, it) && self.is(Mark::Open, it)))
    }

    /// The one way in which a deed changes a picture, whether that is the house's or a witness's.
    pub(super) fn apply(&mut self, Happening { who, room, deed, .. }: &Happening, script: &Script) {
        match deed {
            Deed::Moves { to } => _ = self.whereabouts.insert(who.clone(), to.clone()),
            Deed::Uncovers { thing } | Deed::Lays { thing } => self.put(thing, room, script),
            Deed::Takes { thing } => self.put(thing, who, script),
            Deed::Gives { thing, to } => self.put(thing, to, script),
            Deed::Steals { thing, .. } => {
                self.put(thing, who, script);
                self.set(Mark::Thief, who, true);
            }
            Deed::Unlocks { cabinet } => self.open(cabinet),
            Deed::Brews { tea } => {
                self.set(Mark::Brewed, tea, true);
                self.set(Mark::Fresh, tea, true);
                self.set(Mark::Tainted, tea, false);
            }
            Deed::Laces { tea } => {
                self.set(Mark::Tainted, tea, true);
                self.set(Mark::Laced, who, true);
            }
            Deed::Burns { thing } => self.burn(thing),
            Deed::Drinks { .. } => self.set(Mark::Refreshed, who, true),
            Deed::Signs { deed } => self.set(Mark::Signed, deed, true),
            Deed::Reports { person } => self.set(Mark::Reported, person, true),
            Deed::Talks { to, remark, .. } => {
                self.remarks.extend(remark.clone().map(|remark| (who.clone(), remark, to.clone())));
            }
            Deed::Fails(Mishap::Locked { cabinet }) => self.set(Mark::Locked, cabinet, true),
            Deed::Fails(Mishap::Caught { .. }) => self.set(Mark::Thief, who, true),
            Deed::Collides { .. } | Deed::Searches | Deed::Replies { .. } | Deed::Waits | Deed::Fails(_) => {}
        }
    }

    pub(super) fn set(&mut self, mark: Mark, subject: &Id, holds: bool) {
        let entry = (mark, subject.clone());
        _ = if holds { self.marks.insert(entry) } else { self.marks.remove(&entry) };
    }

    pub(super) fn open(&mut self, cabinet: &Id) {
        self.set(Mark::Open, cabinet, true);
        self.set(Mark::Locked, cabinet, false);
    }

    pub(super) fn burn(&mut self, thing: &Id) {
        self.places.remove(thing);
        self.set(Mark::Burnt, thing, true);
    }

    fn put(&mut self, thing: &Id, place: &Id, script: &Script) {
        self.places.insert(thing.clone(), place.clone());
        self.set(Mark::Fresh, thing, false);
        if script.kind(thing) == Some(Kind::Poison) && script.cast.contains_key(place) {
            self.set(Mark::Meddled, place, true);
        }
    }
}
