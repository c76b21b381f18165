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
