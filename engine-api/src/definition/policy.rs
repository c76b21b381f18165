//! Rules on actions.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{Expression, Period};

/// A rule that every action must pass. Give one of `deny`, `hold` and `allow`; `deny` beats `hold`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    /// The action fails if this is true, or cannot be evaluated.
    #[serde(skip_serializing_if = "is_default")]
    pub deny: Option<Expression>,
    /// The action waits for approval if this is true, or cannot be evaluated.
    #[serde(skip_serializing_if = "is_default")]
    pub hold: Option<Expression>,
    /// An `irreversible` action needs no approval if this is true. It lifts nothing else.
    #[serde(skip_serializing_if = "is_default")]
    pub allow: Option<Expression>,
    /// What a person is told. By default the rule's expression.
    #[serde(skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    /// With `hold`: the step fails if nobody has answered by then.
    #[serde(skip_serializing_if = "is_default")]
    pub expires: Option<Period>,
}

impl Rule {
    /// A rule that fails the actions that it matches.
    pub fn deny(condition: impl Into<Expression>) -> Self {
        Rule { deny: Some(condition.into()), ..Rule::default() }
    }

    /// A rule that makes the actions that it matches wait for approval.
    pub fn hold(condition: impl Into<Expression>) -> Self {
        Rule { hold: Some(condition.into()), ..Rule::default() }
    }

    /// A rule that lets the irreversible actions that it matches run without approval.
    pub fn allow(condition: impl Into<Expression>) -> Self {
        Rule { allow: Some(condition.into()), ..Rule::default() }
    }

    /// Sets what a person is told.
    #[must_use]
    pub fn reason(self, reason: impl Into<String>) -> Self {
        Rule { reason: Some(reason.into()), ..self }
    }

    /// Sets how long a held action waits.
    #[must_use]
    pub fn expires(self, after: Duration) -> Self {
        Rule { expires: Some(after.into()), ..self }
    }
}
