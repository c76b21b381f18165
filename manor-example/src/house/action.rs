//! What a character can try.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::world::Id;

/// A capability with its input. Keys that only the planner needs are ignored.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "capability", content = "input", rename_all = "lowercase")]
pub(crate) enum Action {
    Move { to: Id },
    Look {},
    Take { thing: Id },
    Give { thing: Id, to: Id },
    Use { thing: Id, on: Option<Id> },
    Steal { thing: Id, from: Id },
    Talk { to: Id, topic: Option<Id>, about: Option<Id>, words: Option<String> },
    Wait {},
}

impl Action {
    /// The engine has held the input to the capability's schema, so anything else can only be taken as idling.
    pub(crate) fn read(capability: &str, input: &Value) -> Action {
        Action::deserialize(json!({ "capability": capability, "input": input })).unwrap_or(Action::Wait {})
    }
}
