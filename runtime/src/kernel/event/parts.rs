//! The values that only events carry. They are a stored format too.

use std::{fmt, sync::Arc};

use planwright_common_spi::Suggestion;
use planwright_engine_api::{CapabilityName, ModelName, StepId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A goal, a message or a step in the tree of a case's plans. Items count from 0, in the order in which events bring them in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct ItemId(pub(in crate::kernel) usize);

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One of the calls to a model that are made for one question.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ModelCall {
    /// The model that the question is for.
    pub model: ModelName,
    /// How many calls to it came before, for this question.
    pub ordinal: u32,
    /// The model that is asked in its place, if it gave no answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fallback: Option<ModelName>,
}

impl ModelCall {
    /// Describes the call.
    pub fn new(model: ModelName, ordinal: u32, fallback: Option<ModelName>) -> Self {
        ModelCall { model, ordinal, fallback }
    }

    /// The model that is really asked.
    pub fn asked(&self) -> &ModelName {
        self.fallback.as_ref().unwrap_or(&self.model)
    }
}

/// What one model made of a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Vote {
    /// It proposes this.
    For(Suggestion),
    /// It has no valid proposal, for this reason.
    Void(String),
    /// It proposes calls of which some cannot run. That is no vote, but if no model does better it hears why.
    Faulty(Suggestion),
}

impl Vote {
    /// Why it does not count, if it does not.
    pub fn fault(&self) -> Option<&str> {
        match self {
            Vote::Void(reason) => Some(reason),
            Vote::Faulty(Suggestion::Calls { calls, .. }) => calls.iter().find_map(|call| call.fault.as_deref()),
            Vote::For(_) | Vote::Faulty(_) => None,
        }
    }
}

/// An action other than a `read` that was given to its worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MadeWrite {
    /// The step, by its full id.
    pub step: StepId,
    /// Its capability.
    pub capability: CapabilityName,
    /// Its input.
    pub input: Arc<Value>,
}

/// What a person answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReplyKind {
    /// The held action may run.
    Approve,
    /// The held action must not run.
    Reject,
    /// The doubtful action did happen, or the task is answered.
    Output,
    /// The doubtful action should run again.
    Retry,
    /// The doubtful action counts as failed, or the task is declined.
    Fail,
}
