//! Work for people.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{Period, Template};

/// A task for a person, whose answer must fit the capability's `output` schema.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Human {
    /// What they are asked. By default the capability's `description`.
    #[serde(skip_serializing_if = "is_default")]
    pub ask: Option<Template>,
    /// The groups of the `team` whose members may take it. Routing assigns it to one of them. By default anyone may.
    #[serde(skip_serializing_if = "is_default")]
    pub groups: Vec<String>,
    /// How long they have. It then goes to the first of `escalate`, or with none the step times out.
    #[serde(skip_serializing_if = "is_default")]
    pub deadline: Option<Period>,
    /// Whom it goes to next, each time that a deadline passes. Those who had it may still answer.
    #[serde(skip_serializing_if = "is_default")]
    pub escalate: Vec<Escalation>,
}

/// Whom a task goes to when its deadline has passed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Escalation {
    /// The groups of the `team` whose members get it.
    pub groups: Vec<String>,
    /// How long they have. By default as long as it takes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deadline: Option<Period>,
}

impl Human {
    /// A task that anyone may answer, at any time.
    pub fn asks(ask: impl Into<Template>) -> Self {
        Human { ask: Some(ask.into()), ..Human::default() }
    }

    /// Leaves it to the members of these groups.
    #[must_use]
    pub fn groups(self, groups: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Human { groups: groups.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets how long they have.
    #[must_use]
    pub fn deadline(self, deadline: Duration) -> Self {
        Human { deadline: Some(deadline.into()), ..self }
    }

    /// Adds those whom it goes to when the last deadline has passed.
    #[must_use]
    pub fn escalate(mut self, escalation: Escalation) -> Self {
        self.escalate.push(escalation);
        self
    }

    /// The groups that have it in turn, each with their deadline.
    pub fn levels(&self) -> impl Iterator<Item = (&[String], Option<Period>)> {
        let later = self.escalate.iter().map(|it| (it.groups.as_slice(), it.deadline));
        [(self.groups.as_slice(), self.deadline)].into_iter().chain(later)
    }
}

impl Escalation {
    /// To the members of these groups, for as long as it takes.
    pub fn to(groups: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Escalation { groups: groups.into_iter().map(Into::into).collect(), deadline: None }
    }

    /// Sets how long they have.
    #[must_use]
    pub fn deadline(self, deadline: Duration) -> Self {
        Escalation { deadline: Some(deadline.into()), ..self }
    }
}
