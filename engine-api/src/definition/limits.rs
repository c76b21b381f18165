//! Bounds on a case.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::Period;

/// Bounds on planning and running.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// How many rounds of actions may follow from one message or one intent. One more fails the case.
    pub depth: u32,
    /// How many times one goal's plan may be revised. Each pass of a loop has as many of its own.
    pub revisions: u32,
    /// How many times a model's defective plan or answer is sent back to it.
    pub repairs: u32,
    /// How many steps may run at once.
    pub parallel: u32,
    /// How long each planning or revision of one goal may take.
    pub planning_timeout: Period,
    /// How many model calls a case may have answered.
    pub model_calls: u64,
    /// No further model call is made once a case's calls have read and written this many tokens.
    pub tokens: u64,
    /// No further model call is made once a case's calls have cost this much. Every model needs a `price`.
    #[serde(skip_serializing_if = "is_default")]
    pub cost: Option<f64>,
    /// Makes `model_calls`, `tokens` and `cost` count only the calls that were answered within this time.
    #[serde(skip_serializing_if = "is_default")]
    pub window: Option<Period>,
    /// How many bytes of one result a model is shown in a turn. The rest is cut, and the cut is marked.
    pub result_bytes: usize,
    /// How many bytes of a conversation a model is shown in a turn. The oldest part is left out, and that is marked.
    pub history_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            depth: 10,
            revisions: 5,
            repairs: 2,
            parallel: 64,
            planning_timeout: Duration::from_secs(120).into(),
            model_calls: 200,
            tokens: 2_000_000,
            cost: None,
            window: None,
            result_bytes: 16_000,
            history_bytes: 120_000,
        }
    }
}

impl Limits {
    /// Sets how many rounds of actions may follow from one message or one intent.
    #[must_use]
    pub fn depth(self, depth: u32) -> Self {
        Limits { depth, ..self }
    }

    /// Sets how many bytes of one result, and of a whole conversation, a model is shown in a turn.
    #[must_use]
    pub fn shown(self, result_bytes: usize, history_bytes: usize) -> Self {
        Limits { result_bytes, history_bytes, ..self }
    }

    /// Sets how many times one goal's plan may be revised.
    #[must_use]
    pub fn revisions(self, revisions: u32) -> Self {
        Limits { revisions, ..self }
    }

    /// Sets how many steps may run at once.
    #[must_use]
    pub fn parallel(self, parallel: u32) -> Self {
        Limits { parallel, ..self }
    }

    /// Sets how long each planning or revision of one goal may take.
    #[must_use]
    pub fn planning_timeout(self, timeout: Duration) -> Self {
        Limits { planning_timeout: timeout.into(), ..self }
    }

    /// Sets how many times a model's defective plan or answer is sent back to it.
    #[must_use]
    pub fn repairs(self, repairs: u32) -> Self {
        Limits { repairs, ..self }
    }

    /// Sets how many model calls a case may have answered.
    #[must_use]
    pub fn model_calls(self, model_calls: u64) -> Self {
        Limits { model_calls, ..self }
    }

    /// Sets how many tokens a case may use.
    #[must_use]
    pub fn tokens(self, tokens: u64) -> Self {
        Limits { tokens, ..self }
    }

    /// Sets how much a case may spend on models.
    #[must_use]
    pub fn cost(self, cost: f64) -> Self {
        Limits { cost: Some(cost), ..self }
    }

    /// Makes the budgets for models count only the calls within this time.
    #[must_use]
    pub fn window(self, window: Duration) -> Self {
        Limits { window: Some(window.into()), ..self }
    }
}

/// Whether steps may run side by side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Dispatch {
    /// A step starts as soon as what it waits for is done.
    #[default]
    Parallel,
    /// One step runs at a time, and a plan that branches is refused.
    Sequential,
}
