//! Rating actions by what they are really about to do.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{CapabilityName, Expression};

/// Rates an action just before it runs. It gives the highest rating whose condition is true, and otherwise `low`. If a
/// condition cannot be evaluated, the action waits for approval.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Classifier {
    /// What a person is told that it is called.
    #[serde(skip)]
    pub name: String,
    /// The only capabilities whose actions it rates. By default all.
    #[serde(skip_serializing_if = "is_default")]
    pub capabilities: Option<Vec<CapabilityName>>,
    /// When an action is of medium risk. That holds nothing by itself, but a policy rule may ask for it.
    #[serde(skip_serializing_if = "is_default")]
    pub medium: Option<Expression>,
    /// When it is of high risk, and so waits for approval.
    #[serde(skip_serializing_if = "is_default")]
    pub high: Option<Expression>,
    /// When it is critical. It waits too, and a policy rule may ask more.
    #[serde(skip_serializing_if = "is_default")]
    pub critical: Option<Expression>,
    /// What a person is told. By default the condition that was true.
    #[serde(skip_serializing_if = "is_default")]
    pub reason: Option<String>,
}

/// How much is at stake in one action. Of several ratings, the highest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rating {
    /// Nothing speaks against it.
    #[default]
    Low,
    /// It runs, unless the policy says otherwise.
    Medium,
    /// It waits for approval.
    High,
    /// It waits for approval, and the policy may ask more.
    Critical,
}

impl Classifier {
    /// A classifier that rates everything `low`.
    pub fn new(name: impl Into<String>) -> Self {
        Classifier { name: name.into(), ..Classifier::default() }
    }

    /// Restricts it to these capabilities.
    #[must_use]
    pub fn capabilities(self, names: impl IntoIterator<Item = impl Into<CapabilityName>>) -> Self {
        Classifier { capabilities: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Says when an action is of medium risk.
    #[must_use]
    pub fn medium(self, condition: impl Into<Expression>) -> Self {
        Classifier { medium: Some(condition.into()), ..self }
    }

    /// Says when an action is of high risk.
    #[must_use]
    pub fn high(self, condition: impl Into<Expression>) -> Self {
        Classifier { high: Some(condition.into()), ..self }
    }

    /// Says when an action is critical.
    #[must_use]
    pub fn critical(self, condition: impl Into<Expression>) -> Self {
        Classifier { critical: Some(condition.into()), ..self }
    }

    /// Sets what a person is told.
    #[must_use]
    pub fn reason(self, reason: impl Into<String>) -> Self {
        Classifier { reason: Some(reason.into()), ..self }
    }

    /// Whether it rates the actions of a capability.
    pub fn rates(&self, capability: &CapabilityName) -> bool {
        self.capabilities.as_ref().is_none_or(|names| names.contains(capability))
    }

    /// Its conditions, that of the highest rating first.
    pub fn conditions(&self) -> impl Iterator<Item = (Rating, &Expression)> {
        let all = [(Rating::Critical, &self.critical), (Rating::High, &self.high), (Rating::Medium, &self.medium)];
        all.into_iter().filter_map(|(rating, condition)| Some((rating, condition.as_ref()?)))
    }
}

impl Rating {
    /// All four, lowest first.
    pub const ALL: [Rating; 4] = [Rating::Low, Rating::Medium, Rating::High, Rating::Critical];

    /// The rating as files spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Rating::Low => "low",
            Rating::Medium => "medium",
            Rating::High => "high",
            Rating::Critical => "critical",
        }
    }
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
