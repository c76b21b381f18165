//! The rooms, and the ways between them.

use std::{collections::VecDeque, ops::Deref};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Id;

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Floor(IndexMap<Id, Room>);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Room {
    pub(crate) name: String,
    /// Its column and row on the plan.
    pub(crate) at: (u8, u8),
    /// A door leads both ways, so either of its rooms may name it.
    #[serde(default)]
    pub(crate) doors: Vec<Id>,
}

impl Floor {
    pub(crate) fn doors(&self) -> impl Iterator<Item = (&Id, &Id)> {
        self.iter().flat_map(|(id, room)| room.doors.iter().map(move |other| (id, other)))
    }

    /// The rooms that can be reached from one, nearest first, each with the first room on the way there.
    pub(crate) fn ways<'a>(&'a self, from: &'a Id) -> IndexMap<&'a Id, &'a Id> {
        let mut ways = IndexMap::new();
        let mut frontier: VecDeque<_> = self.neighbours(from).map(|next| (next, next)).collect();
        while let Some((room, first)) = frontier.pop_front() {
            if room != from && !ways.contains_key(room) {
                ways.insert(room, first);
                frontier.extend(self.neighbours(room).map(|next| (next, first)));
            }
        }
        ways
    }

    fn neighbours<'a>(&'a self, room: &'a Id) -> impl Iterator<Item = &'a Id> {
        let both_ways = self.doors().flat_map(|(one, other)| [(one, other), (other, one)]);
        both_ways.filter(move |(from, _)| *from == room).map(|(_, to)| to)
    }
}

impl Deref for Floor {
    type Target = IndexMap<Id, Room>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
