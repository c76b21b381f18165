//! Single entries of the context's lists, which a step can need or give without touching the rest.

use std::{fmt, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Context, definition::is_default};

/// That a relation holds of some names, or that it does not.
///
/// The context keeps a relation under one key: as a bool if it has no arguments, as a list of names if it has one, and
/// otherwise as a list of lists. A missing key holds of nothing. Names are compared without regard to case.
///
/// ```
/// use planwright_engine_api::{Context, Fact};
/// use serde_json::json;
///
/// let mut context = Context::default();
/// context.insert("at", json!([["van", "depot"], ["bike", "mill"]]));
///
/// context.establish(&Fact::new("at", ["van", "depot"]).negated());
/// context.establish(&Fact::new("at", ["van", "quay"]));
///
/// assert!(context.agrees_with(&Fact::new("at", ["van", "quay"])));
/// assert_eq!(context.get("at"), Some(&json!([["bike", "mill"], ["van", "quay"]])));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fact {
    /// The key of the context that has the relation.
    pub key: Arc<str>,
    /// The names that it is about.
    #[serde(default, skip_serializing_if = "is_default")]
    pub of: Vec<Arc<str>>,
    /// Whether it says that the relation does not hold.
    #[serde(default, skip_serializing_if = "is_default")]
    pub not: bool,
}

impl Fact {
    /// That the relation under `key` holds of these names.
    pub fn new(key: impl Into<Arc<str>>, of: impl IntoIterator<Item = impl Into<Arc<str>>>) -> Self {
        Fact { key: key.into(), of: of.into_iter().map(Into::into).collect(), not: false }
    }

    /// The opposite.
    #[must_use]
    pub fn negated(self) -> Self {
        Fact { not: !self.not, ..self }
    }

    fn is_entry(&self, entry: &Value) -> bool {
        let is = |name: &Arc<str>, value: &Value| value.as_str().is_some_and(|it| same_name(it, name));
        match (self.of.as_slice(), entry) {
            (names, Value::Array(values)) => {
                names.len() == values.len() && names.iter().zip(values).all(|(name, value)| is(name, value))
            }
            ([name], value) => is(name, value),
            _ => false,
        }
    }

    fn to_entry(&self) -> Value {
        match self.of.as_slice() {
            [name] => Value::from(&**name),
            names => names.iter().map(|name| &**name).collect(),
        }
    }
}

fn same_name(one: &str, other: &str) -> bool {
    one.eq_ignore_ascii_case(other) || (!one.is_ascii() && one.to_lowercase() == other.to_lowercase())
}

impl Context {
    /// Whether things are as a fact says.
    pub fn agrees_with(&self, fact: &Fact) -> bool {
        let holds = match self.get(&fact.key) {
            Some(Value::Bool(holds)) => *holds && fact.of.is_empty(),
            Some(Value::Array(entries)) => entries.iter().any(|entry| fact.is_entry(entry)),
            _ => false,
        };
        holds != fact.not
    }

    /// Makes things as a fact says, and leaves the other entries of its list as they are.
    pub fn establish(&mut self, fact: &Fact) {
        if fact.of.is_empty() {
            return self.insert(&*fact.key, Value::Bool(!fact.not));
        }
        if self.agrees_with(fact) {
            return;
        }
        match self.get_mut(&fact.key) {
            Some(Value::Array(entries)) if fact.not => entries.retain(|entry| !fact.is_entry(entry)),
            Some(Value::Array(entries)) => entries.push(fact.to_entry()),
            _ => self.insert(&*fact.key, Value::from([fact.to_entry()])),
        }
    }
}

/// As in `at(van, depot)` or `not raining`.
impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.not { "not " } else { "" }, self.key)?;
        if self.of.is_empty() { Ok(()) } else { write!(f, "({})", self.of.join(", ")) }
    }
}
