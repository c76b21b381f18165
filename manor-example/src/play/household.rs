//! A house, joined to the agents who live in it.

use std::sync::Arc;

use planwright_runtime::{Act, Observation};

use crate::{
    Options, cast,
    house::{Action, House},
    world::Id,
};

pub(super) struct Household {
    pub(super) house: House,
    /// What comes before a character's id in the name of their agent.
    prefix: String,
    /// The acts of the last tick, whose outcomes the next observations tell.
    pub(super) acts: Vec<(Id, Act)>,
}

impl Household {
    pub(super) fn new(options: &Options, seed: u64, prefix: String) -> Household {
        Household { house: House::new(Arc::clone(&options.world), seed), prefix, acts: Vec::new() }
    }

    pub(super) fn resolve(&mut self, acts: Vec<Act>) {
        self.acts = acts.into_iter().map(|act| (Id::from(&act.agent[self.prefix.len()..]), act)).collect();
        let actions = self.acts.iter().map(|(who, act)| (who.clone(), Action::read(&act.capability, &act.input)));
        self.house.advance(actions.collect());
    }

    pub(super) fn observations(&self) -> impl Iterator<Item = (String, Observation)> {
        self.house.script().cast.keys().map(|id| {
            let act = self.acts.iter().find(|(who, _)| who == id).map(|(_, act)| act);
            (format!("{}{id}", self.prefix), cast::observe(&self.house, id, act))
        })
    }
}
