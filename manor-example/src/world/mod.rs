//! What a world file holds: the rooms, the things, the cast, and the words for it all.

mod character;
mod check;
mod floor;
mod id;
mod outcome;
mod pattern;
mod wording;

use std::path::Path;

use indexmap::IndexMap;
use planwright_adapters::{DataFile, LoadError};
use planwright_runtime::Rule;
use serde::{Deserialize, Serialize};

pub(crate) use character::{Character, Inference, Motive, Topic};
pub(crate) use floor::{Floor, Room};
pub(crate) use id::Id;
pub use outcome::Outcome;
pub(crate) use pattern::Pattern;
pub(crate) use wording::{Phrase, fill, uncapitalised};

/// A house with its cast, checked: every name in it stands for something.
#[derive(Debug)]
pub struct World(pub(crate) Script);

impl World {
    /// The world that comes with the program.
    pub fn harrowmere() -> World {
        World::from_yaml("world.yaml", include_str!("../../world.yaml")).expect("the built-in world is sound")
    }

    /// Reads a YAML or JSON file.
    ///
    /// # Errors
    ///
    /// Every problem of the file, each with its line, its column and a hint.
    pub fn load(path: impl AsRef<Path>) -> Result<World, LoadError> {
        DataFile::open(path)?.check(check::problems).map(World)
    }

    /// Reads YAML that messages call `name`.
    ///
    /// # Errors
    ///
    /// As for [`World::load`].
    pub fn from_yaml(name: &str, text: &str) -> Result<World, LoadError> {
        DataFile::yaml(name, text)?.check(check::problems).map(World)
    }

    /// The ids of the characters, in the order in which their actions resolve.
    pub fn cast(&self) -> impl Iterator<Item = &str> {
        self.0.cast.keys().map(Id::as_str)
    }
}

/// The file as it is written.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Script {
    pub(crate) title: String,
    pub(crate) prologue: String,
    /// Only she can sign a deed.
    pub(crate) heiress: Id,
    /// Keeps quiet about poison and deeds, and is the one whom the police ought to take.
    pub(crate) poisoner: Id,
    pub(crate) rooms: Floor,
    pub(crate) things: IndexMap<Id, Thing>,
    pub(crate) cast: IndexMap<Id, Character>,
    pub(crate) goals: IndexMap<Id, Motive>,
    #[serde(default)]
    pub(crate) insights: IndexMap<Id, Inference>,
    pub(crate) topics: IndexMap<Id, Topic>,
    /// The closing words, in which `$who` is the person whom the outcome befalls.
    pub(crate) endings: IndexMap<Outcome, String>,
    pub(crate) wording: IndexMap<Phrase, Vec<String>>,
    #[serde(default)]
    pub(crate) policy: Vec<Rule>,
}

impl Script {
    /// What the audience calls a room, a thing or a person.
    pub(crate) fn name<'a>(&'a self, id: &'a str) -> &'a str {
        self.names().find(|(other, _)| other.as_str() == id).map_or(id, |(_, name)| name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = (&Id, &str)> {
        let rooms = self.rooms.iter().map(|(id, room)| (id, &*room.name));
        let things = self.things.iter().map(|(id, thing)| (id, &*thing.name));
        rooms.chain(things).chain(self.cast.iter().map(|(id, character)| (id, &*character.name)))
    }

    pub(crate) fn kind(&self, thing: &str) -> Option<Kind> {
        self.things.get(thing).map(|thing| thing.kind)
    }

    pub(crate) fn things_that(&self, are: impl Fn(Kind) -> bool) -> impl Iterator<Item = &Id> {
        self.things.iter().filter(move |(_, thing)| are(thing.kind)).map(|(id, _)| id)
    }

    /// Whether someone would neither ask about a thing nor admit to knowing of it.
    pub(crate) fn is_secret(&self, who: &Id, thing: &Id) -> bool {
        *who == self.poisoner && matches!(self.kind(thing), Some(Kind::Poison | Kind::Deed))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Thing {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// The rooms, cabinets and pockets among which the seed chooses.
    pub(crate) starts: Vec<Id>,
}

/// What a thing is good for. Each is a type of the HDDL domain too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Keepsake,
    Poison,
    Key,
    Tea,
    Deed,
    Cabinet,
    Stove,
    Table,
    Telephone,
}

impl Kind {
    pub(crate) const ALL: [Kind; 9] = {
        use Kind::*;
        [Keepsake, Poison, Key, Tea, Deed, Cabinet, Stove, Table, Telephone]
    };

    pub(crate) fn is_fixed(self) -> bool {
        matches!(self, Kind::Cabinet | Kind::Stove | Kind::Table | Kind::Telephone)
    }

    /// Whether it can be out of sight in a room or a pocket.
    pub(crate) fn is_small(self) -> bool {
        !self.is_fixed() && self != Kind::Tea
    }
}

/// What a world file calls a variant of one of the enums that it uses.
pub(crate) fn word(variant: impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}
