//! The rooms, and where things start.

use super::{Checker, Sort, entry, items};
use crate::world::Kind;

impl Checker<'_> {
    pub(super) fn rooms(&mut self) {
        let rooms = &self.script.rooms;
        // The largest part is taken for the house, so that one room with no door is not blamed on all the others.
        let main = rooms.keys().rev().map(|id| (id, rooms.ways(id))).max_by_key(|(_, ways)| ways.len());
        for (index, (id, room)) in rooms.iter().enumerate() {
            let at = entry("rooms", id);
            for (at, door) in items(&at, "doors", &room.doors) {
                self.refers(at.clone(), door, Sort::Room);
                if door == id {
                    self.fault(at, format!("a door cannot lead from `{id}` to itself"), "remove it");
                }
            }
            if let Some((other, _)) = rooms.iter().take(index).find(|(_, other)| other.at == room.at) {
                let message = format!("`{other}` is already at this place on the plan");
                self.fault(at.join("at"), message, "give each room its own column and row");
            }
            if let Some((first, _)) = main.as_ref().filter(|(first, ways)| *first != id && !ways.contains_key(id)) {
                let message = format!("there is no way from `{first}` to `{id}`");
                self.fault(at, message, "add a room of the house to its `doors`");
            }
        }
    }

    pub(super) fn things(&mut self) {
        for (id, thing) in &self.script.things {
            let at = entry("things", id);
            self.filled(at.join("starts"), &thing.starts, "place");
            for (at, place) in items(&at, "starts", &thing.starts) {
                self.refers(at.clone(), place, if thing.kind.is_fixed() { Sort::Room } else { Sort::Place });
                if thing.kind == Kind::Key && self.script.kind(place) == Some(Kind::Cabinet) {
                    self.fault(at, "a key would be locked in for ever", "start it in a room, or with a person");
                }
            }
        }
    }
}
