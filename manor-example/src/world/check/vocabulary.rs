//! The facts and tasks that a world file may name, and what each is about.

use std::fmt;

use crate::{
    house::Mark,
    world::{Id, Kind, Script, word},
};

/// A name, and the sort of each of its arguments.
pub(super) type Signature = (String, Vec<Sort>);

#[derive(Clone, Copy)]
pub(super) enum Sort {
    Room,
    Person,
    Thing,
    Portable,
    Of(Kind),
    /// Where a portable thing can be.
    Place,
    Topic,
    /// What can be spoken of.
    Subject,
}

/// The top tasks of `manor.hddl`.
pub(super) fn tasks() -> Vec<Signature> {
    use {Kind::*, Sort::*};
    signatures([
        ("recover", &[Portable]),
        ("deliver", &[Portable, Person]),
        ("destroy", &[Portable]),
        ("serve", &[Of(Tea), Of(Table)]),
        ("envenom", &[Of(Tea), Of(Poison), Of(Table)]),
        ("inherit", &[Of(Deed), Of(Tea), Of(Table)]),
        ("tell", &[Person, Topic, Subject]),
        ("report", &[Person]),
        ("retire", &[Room]),
    ])
}

pub(super) fn facts() -> Vec<Signature> {
    use Sort::*;
    let observed = signatures([
        ("me", &[Person]),
        ("at", &[Room]),
        ("whereabouts", &[Person, Room]),
        ("holds", &[Portable]),
        ("lies", &[Portable, Place]),
        ("located", &[Portable]),
        ("told", &[Person, Topic, Subject]),
        ("said", &[Person, Topic]),
        ("asked", &[Person, Subject]),
        ("heard", &[Topic, Subject]),
        ("trusts", &[Person]),
        ("distrusts", &[Person]),
    ]);
    let marks = Mark::ALL.map(|mark| (word(mark), vec![if mark.is_of_people() { Person } else { Thing }]));
    [observed, marks.into(), opinions()].concat()
}

/// The facts that an insight may conclude. No observation overwrites them.
pub(super) fn opinions() -> Vec<Signature> {
    ["doubts", "suspects", "fears"].map(|name| (name.to_owned(), vec![Sort::Person])).into()
}

fn signatures<const N: usize>(table: [(&str, &[Sort]); N]) -> Vec<Signature> {
    table.map(|(name, sorts)| (name.to_owned(), sorts.to_vec())).into()
}

impl Sort {
    pub(super) fn has_people(self) -> bool {
        matches!(self, Sort::Person | Sort::Place | Sort::Subject)
    }

    pub(super) fn members(self, script: &Script) -> Vec<&str> {
        let union = |sorts: &[Sort]| sorts.iter().flat_map(|sort| sort.members(script)).collect();
        match self {
            Sort::Room => script.rooms.keys().map(Id::as_str).collect(),
            Sort::Person => script.cast.keys().map(Id::as_str).collect(),
            Sort::Thing => script.things.keys().map(Id::as_str).collect(),
            Sort::Portable => script.things_that(|kind| !kind.is_fixed()).map(Id::as_str).collect(),
            Sort::Of(wanted) => script.things_that(move |kind| kind == wanted).map(Id::as_str).collect(),
            Sort::Place => union(&[Sort::Room, Sort::Of(Kind::Cabinet), Sort::Person]),
            Sort::Topic => script.topics.keys().map(Id::as_str).collect(),
            Sort::Subject => union(&[Sort::Person, Sort::Thing, Sort::Room]),
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Sort::Room => "room",
            Sort::Person => "person",
            Sort::Thing => "thing",
            Sort::Portable => "portable thing",
            Sort::Of(kind) => return f.write_str(&word(kind)),
            Sort::Place => "room, cabinet or person",
            Sort::Topic => "topic",
            Sort::Subject => "person, thing or room",
        })
    }
}
