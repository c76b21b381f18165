//! The facts as they are predicted to be. Nothing here is ever written to a case.

use std::{cell::Cell, collections::HashMap};

use planwright_engine_api::{Context, Lookup, Prediction, Scope, Variable};
use serde_json::Value;

/// The real facts, and on top of them the writes of the steps planned so far, which can be taken back.
pub(super) struct Forecast<'a> {
    real: &'a Context,
    facts: HashMap<&'a str, Fact>,
    /// The key of each write, oldest first.
    trail: Vec<&'a str>,
    /// Counts reads, so that the search can ask whether a fact has been read since some earlier moment.
    clock: Cell<u64>,
    /// When `context` as a whole was last read.
    all_read: Cell<u64>,
}

#[derive(Default)]
struct Fact {
    writes: Vec<(Place, Predicted)>,
    read: Cell<u64>,
}

/// A step in the tree that is being built: a frame of the search, and a position in that frame's plan.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) frame: usize,
    pub(super) node: usize,
}

pub(super) enum Predicted {
    Value(Value),
    /// It is written, with a value that only running can give.
    Promised,
    /// It may or may not be written.
    Unknown,
}

impl<'a> Forecast<'a> {
    /// `mutable` are the keys that any step could write.
    pub(super) fn new(real: &'a Context, mutable: impl IntoIterator<Item = &'a str>) -> Self {
        let facts = mutable.into_iter().map(|key| (key, Fact::default())).collect();
        Forecast { real, facts, trail: Vec::new(), clock: Cell::new(0), all_read: Cell::new(0) }
    }

    /// Records a write. `ordered` says whether the step waits for the one at a given place.
    pub(super) fn write(&mut self, key: &'a str, by: Place, value: Predicted, ordered: impl Fn(Place) -> bool) {
        let writes = &mut self.facts.entry(key).or_default().writes;
        let races = writes.last().is_some_and(|(other, _)| *other != by && !ordered(*other));
        writes.push((by, if races && matches!(value, Predicted::Value(_)) { Predicted::Promised } else { value }));
        self.trail.push(key);
    }

    pub(super) fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Takes back every write made since `mark`.
    pub(super) fn rewind(&mut self, mark: usize) {
        for key in self.trail.drain(mark..) {
            self.facts.entry(key).or_default().writes.pop();
        }
    }

    pub(super) fn now(&self) -> u64 {
        self.clock.get()
    }

    pub(super) fn read_since(&self, key: &str, moment: u64) -> bool {
        self.all_read.get() > moment || self.facts.get(key).is_some_and(|fact| fact.read.get() > moment)
    }

    fn read(&self, key: &str, visible: &dyn Fn(Place) -> bool) -> Lookup<'_> {
        let latest = self.facts.get(key).and_then(|fact| {
            fact.read.set(self.tick());
            fact.writes.iter().rev().find(|(writer, _)| visible(*writer))
        });
        match latest {
            None => self.real.get(key).into(),
            Some((_, Predicted::Value(value))) => Some(value).into(),
            Some((_, Predicted::Promised)) => Lookup::Promised,
            Some((_, Predicted::Unknown)) => Lookup::Unknown,
        }
    }

    fn read_all(&self, visible: &dyn Fn(Place) -> bool) -> Lookup<'_> {
        self.all_read.set(self.tick());
        let mut all = self.real.to_map();
        for key in self.facts.keys() {
            match self.read(key, visible) {
                Lookup::Found(value) => _ = all.insert((*key).to_owned(), value.into_owned()),
                Lookup::Missing => {}
                Lookup::Promised | Lookup::Unknown => return Lookup::Promised,
            }
        }
        Value::Object(all).into()
    }

    fn tick(&self) -> u64 {
        self.clock.update(|reads| reads + 1);
        self.clock.get()
    }
}

/// What one step will see: the writes of the steps that it waits for, and of no others.
pub(super) struct View<'a, F> {
    pub(super) forecast: &'a Forecast<'a>,
    pub(super) visible: F,
    pub(super) params: &'a Prediction,
    pub(super) input: Option<&'a Prediction>,
}

impl<F: Fn(Place) -> bool> Scope for View<'_, F> {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        match (variable, key, self.input) {
            (Variable::Context, Some(key), _) => self.forecast.read(key, &self.visible),
            (Variable::Context, None, _) => self.forecast.read_all(&self.visible),
            (Variable::Params, ..) => self.params.lookup(key),
            (Variable::Input, _, Some(input)) => input.lookup(key),
            _ => Lookup::Unknown,
        }
    }
}
