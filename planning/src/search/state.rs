//! The facts as they would be after some actions. Nothing here is ever written to a case.

use indexmap::IndexSet;
use planwright_engine_api::{Context, Lookup, Prediction, Scope, Variable};
use serde_json::Value;

/// The facts that differ from the real ones, in the order of their keys.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct State<'a>(Vec<(&'a str, Fact<usize>)>);

/// What an action writes: a value, or in a state that value's number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fact<V = Value> {
    Known(V),
    /// Only running can give it. All such values are one to the search, so writing one again leads nowhere new.
    Promised,
}

/// The facts that one action sets. Of two with one key, the later stands.
pub(super) type Writes<'a> = Vec<(&'a str, Fact)>;

/// What all states share: the real facts, and one copy of each predicted value.
pub(super) struct Values<'a> {
    real: &'a Context,
    predicted: IndexSet<Value>,
    bytes: usize,
}

impl<'a> Values<'a> {
    pub(super) fn new(real: &'a Context) -> Self {
        Values { real, predicted: IndexSet::new(), bytes: 0 }
    }

    pub(super) fn write(&mut self, State(facts): &mut State<'a>, key: &'a str, fact: Fact) {
        let fact = match fact {
            Fact::Known(value) if self.real.get(key) == Some(&value) => None,
            Fact::Known(value) => Some(Fact::Known(self.number(value))),
            Fact::Promised => Some(Fact::Promised),
        };
        let start = facts.partition_point(|(other, _)| *other < key);
        let end = facts.partition_point(|(other, _)| *other <= key);
        facts.splice(start..end, fact.map(|fact| (key, fact)));
    }

    pub(super) fn would_change(&self, state: &State<'a>, key: &str, fact: &Fact) -> bool {
        match (View { values: self, facts: &state.0 }.read(key), fact) {
            (Lookup::Found(old), Fact::Known(new)) => *old != *new,
            (Lookup::Promised, Fact::Promised) => false,
            _ => true,
        }
    }

    pub(super) fn view<'v>(&'v self, state: &'v State<'a>) -> impl Scope + 'v {
        View { values: self, facts: &state.0 }
    }

    /// Roughly the memory that the predicted values take.
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    fn number(&mut self, value: Value) -> usize {
        let (number, is_new) = self.predicted.insert_full(value);
        if is_new {
            self.bytes += bytes_of(&self.predicted[number]);
        }
        number
    }
}

impl State<'_> {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
    }
}

/// The recursion is bounded, since a value that nests too deep is never written.
fn bytes_of(value: &Value) -> usize {
    let inside = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(bytes_of).sum(),
        Value::Object(fields) => fields.iter().map(|(key, field)| key.len() + bytes_of(field)).sum(),
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    };
    size_of::<Value>() + inside
}

struct View<'a> {
    values: &'a Values<'a>,
    facts: &'a [(&'a str, Fact<usize>)],
}

impl View<'_> {
    fn read(&self, key: &str) -> Lookup<'_> {
        match self.facts.binary_search_by_key(&key, |(key, _)| key).map(|at| self.facts[at].1) {
            Ok(Fact::Known(number)) => self.values.predicted.get_index(number).into(),
            Ok(Fact::Promised) => Lookup::Promised,
            Err(_) => self.values.real.get(key).into(),
        }
    }

    fn read_all(&self) -> Lookup<'_> {
        let mut all = self.values.real.to_map();
        for &(key, fact) in self.facts {
            let Fact::Known(number) = fact else { return Lookup::Promised };
            all.insert(key.to_owned(), self.values.predicted[number].clone());
        }
        Value::Object(all).into()
    }
}

impl Scope for View<'_> {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        match (variable, key) {
            (Variable::Context, Some(key)) => self.read(key),
            (Variable::Context, None) => self.read_all(),
            _ => Lookup::Missing,
        }
    }
}

/// Every state at once, or every state right after some writes: what is false here is false in all of them.
pub(super) struct AnyState<'a> {
    pub(super) real: &'a Context,
    pub(super) writable: &'a IndexSet<&'a str>,
    pub(super) after: &'a [(&'a str, Fact)],
}

impl Scope for AnyState<'_> {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        let (Variable::Context, Some(key)) = (variable, key) else { return Lookup::Unknown };
        match self.after.iter().rfind(|(written, _)| *written == key) {
            Some((_, Fact::Known(value))) => Some(value).into(),
            Some((_, Fact::Promised)) => Lookup::Promised,
            None if self.writable.contains(key) => Lookup::Unknown,
            None => self.real.get(key).into(),
        }
    }
}

/// What an action's precondition and effects see.
pub(super) struct Acting<'a> {
    pub(super) facts: &'a dyn Scope,
    pub(super) input: &'a Prediction,
}

impl Scope for Acting<'_> {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        match variable {
            Variable::Input => self.input.lookup(key),
            Variable::Output if key.is_none() => Lookup::Promised,
            Variable::Output => Lookup::Unknown,
            _ => self.facts.lookup(variable, key),
        }
    }
}
