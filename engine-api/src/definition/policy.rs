//! Rules on actions.

use std::{fmt, num::NonZeroUsize, time::Duration};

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
    /// With `hold`: the only people who may approve or reject. By default anyone may.
    #[serde(skip_serializing_if = "is_default")]
    pub approvers: Vec<String>,
    /// With `approvers`: how many of them must approve. By default 1. One rejection is enough.
    #[serde(skip_serializing_if = "is_default")]
    pub quorum: Option<NonZeroUsize>,
}

/// So many of these people must approve. It is a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Quorum {
    /// How many.
    pub needed: usize,
    /// Of whom.
    pub of: Vec<String>,
}

impl Quorum {
    /// Whether these approvals are enough.
    pub fn is_met(&self, approved_by: &[String]) -> bool {
        self.of.iter().filter(|approver| approved_by.contains(approver)).count() >= self.needed
    }
}

/// As in `2 of ada, ben, cy`.
impl fmt::Display for Quorum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.needed, self.of.join(", "))
    }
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

    /// Makes a held action wait until `quorum` of these people have approved it. There is always one.
    #[must_use]
    pub fn approvers(self, quorum: usize, of: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Rule { approvers: of.into_iter().map(Into::into).collect(), quorum: NonZeroUsize::new(quorum.max(1)), ..self }
    }

    /// Whose approval it asks for, if it names anybody.
    pub fn effective_quorum(&self) -> Option<Quorum> {
        let needed = self.quorum.map_or(1, NonZeroUsize::get);
        (!self.approvers.is_empty()).then(|| Quorum { needed, of: self.approvers.clone() })
    }
}
