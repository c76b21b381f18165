//! What is known of workers and people beforehand.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{Personality, WorkerName};

/// A person, or what is known of the `workers` of this name in all capabilities.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Member {
    /// What capabilities call the worker, or what the person gives as `by`.
    #[serde(skip)]
    pub name: WorkerName,
    /// What they can do, to be matched with a capability's `skills`.
    #[serde(skip_serializing_if = "is_default")]
    pub skills: Vec<String>,
    /// The groups whose `human` tasks they may take.
    #[serde(skip_serializing_if = "is_default")]
    pub groups: Vec<String>,
    /// Their nature, to be matched with a capability's `demands`. A `prompt` worker's model is told of it.
    #[serde(skip_serializing_if = "is_default")]
    pub personality: Option<Personality>,
    /// How far each outcome moves their personality, from 0, which is not at all, to 1.
    #[serde(skip_serializing_if = "is_default")]
    pub plasticity: f64,
    /// How far they are trusted before they have done anything, from 0 to 1. By default 0.5.
    #[serde(skip_serializing_if = "is_default")]
    pub trust: Option<f64>,
}

impl Member {
    /// One of whom only the name is known.
    pub fn new(name: impl Into<WorkerName>) -> Self {
        Member { name: name.into(), ..Member::default() }
    }

    /// Sets what they can do.
    #[must_use]
    pub fn skills(self, skills: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Member { skills: skills.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets the groups whose tasks they may take.
    #[must_use]
    pub fn groups(self, groups: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Member { groups: groups.into_iter().map(Into::into).collect(), ..self }
    }

    /// Gives them a personality.
    #[must_use]
    pub fn personality(self, personality: Personality) -> Self {
        Member { personality: Some(personality), ..self }
    }

    /// Lets each outcome move their personality this far.
    #[must_use]
    pub fn plasticity(self, plasticity: f64) -> Self {
        Member { plasticity, ..self }
    }

    /// Sets how far they are trusted at first.
    #[must_use]
    pub fn trust(self, trust: f64) -> Self {
        Member { trust: Some(trust), ..self }
    }

    /// Whether they belong to any of these groups.
    pub(super) fn is_in(&self, groups: &[String]) -> bool {
        self.groups.iter().any(|group| groups.contains(group))
    }
}
