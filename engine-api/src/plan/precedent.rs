//! Plans that have worked before.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Expansion, Expression, Goal, Note, NoteId, definition::is_default};

/// A plan that achieved a goal with no revision, and what it was made for. It is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Precedent {
    /// The note that holds it. A plan that is made from it names this as its [`precedent`](Expansion::precedent).
    #[serde(default)]
    pub id: NoteId,
    /// From 1 to 10. It begins at 5, gains 1 with each success, and loses 3 with each failure.
    #[serde(default)]
    pub standing: u8,
    /// The description of the goal.
    pub goal: String,
    /// The goal's `achieved`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub achieved: Option<Expression>,
    /// The goal's `params`.
    pub params: Arc<Value>,
    /// The facts from which it was planned.
    pub context: Map<String, Value>,
    /// The memories that its planner was given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub memories: Arc<[Note]>,
    /// The plan.
    pub expansion: Arc<Expansion>,
}

impl Precedent {
    /// The id of the strategy that uses precedents. An engine looks for them only where this strategy could be asked.
    pub const STRATEGY: &str = "recall";
    /// The standing below which a precedent is passed over.
    pub const GOOD_STANDING: u8 = 3;

    /// A new precedent, of standing 5, that was planned with no memories.
    pub fn new(
        id: impl Into<NoteId>,
        goal: &Goal,
        params: Arc<Value>,
        context: Map<String, Value>,
        expansion: impl Into<Arc<Expansion>>,
    ) -> Self {
        let (achieved, goal) = (goal.achieved.clone(), goal.description.clone());
        let (id, memories, expansion) = (id.into(), Arc::default(), expansion.into());
        Precedent { id, standing: 5, goal, achieved, params, context, memories, expansion }
    }
}
