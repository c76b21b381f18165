//! The facts of a case.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::{Lookup, Scope, Variable};

/// What a case knows, by key.
///
/// A clone shares its structure with the original, so handing one to a worker or a planner copies nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Context(rpds::RedBlackTreeMapSync<String, Arc<Value>>);

impl Context {
    /// The value of one fact.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).map(Arc::as_ref)
    }

    /// Sets one fact.
    pub fn insert(&mut self, key: impl Into<String>, value: impl Into<Arc<Value>>) {
        self.0.insert_mut(key.into(), value.into());
    }

    /// The value is copied only if a clone of the context still has it.
    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.0.get_mut(key).map(Arc::make_mut)
    }

    /// The facts, in the order of their keys.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_ref()))
    }

    /// A copy of all the facts.
    pub fn to_map(&self) -> Map<String, Value> {
        self.iter().map(|(key, value)| (key.to_owned(), value.clone())).collect()
    }
}

impl FromIterator<(String, Value)> for Context {
    fn from_iter<I: IntoIterator<Item = (String, Value)>>(facts: I) -> Self {
        Context(facts.into_iter().map(|(key, value)| (key, Arc::new(value))).collect())
    }
}

impl Scope for Context {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        match (variable, key) {
            (Variable::Context, Some(key)) => self.get(key).into(),
            (Variable::Context, None) => Value::Object(self.to_map()).into(),
            _ => Lookup::Missing,
        }
    }
}

/// How deep lists and maps may nest in a value that a case records.
///
/// JSON readers refuse deep nesting, so a deeper value could be stored but never read back.
pub const MAX_VALUE_DEPTH: usize = 100;

/// Whether a value nests deeper than [`MAX_VALUE_DEPTH`].
pub fn nests_too_deep(value: &Value) -> bool {
    fn exceeds(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels == 0 || items.iter().any(|item| exceeds(item, levels - 1)),
            Value::Object(fields) => levels == 0 || fields.values().any(|field| exceeds(field, levels - 1)),
            _ => false,
        }
    }
    exceeds(value, MAX_VALUE_DEPTH)
}
