//! Asking several models at once.

use std::{num::NonZeroUsize, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{ModelName, Period};

/// Several models are asked at once for each plan and each turn, and enough of them must agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Consensus {
    /// The models that vote. A tie goes to the one that is listed first.
    pub models: Vec<ModelName>,
    /// How many must agree. By default more than half.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quorum: Option<NonZeroUsize>,
    /// A model that has not answered by then has no vote.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deadline: Option<Period>,
    /// What happens without a quorum.
    #[serde(default, skip_serializing_if = "is_default")]
    pub otherwise: Otherwise,
}

/// What happens when models do not agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Otherwise {
    /// Nothing runs, and the goal or the message fails.
    #[default]
    Fail,
    /// The valid proposal with the most support is taken.
    Best,
    /// That proposal waits for a person's approval.
    Hold,
}

impl Consensus {
    /// A majority of these models decides.
    pub fn of(models: impl IntoIterator<Item = impl Into<ModelName>>) -> Self {
        let models = models.into_iter().map(Into::into).collect();
        Consensus { models, quorum: None, deadline: None, otherwise: Otherwise::Fail }
    }

    /// Sets how many must agree. There is always one.
    #[must_use]
    pub fn quorum(self, quorum: usize) -> Self {
        Consensus { quorum: NonZeroUsize::new(quorum.max(1)), ..self }
    }

    /// Sets how long a model may take.
    #[must_use]
    pub fn deadline(self, deadline: Duration) -> Self {
        Consensus { deadline: Some(deadline.into()), ..self }
    }

    /// Sets what happens without a quorum.
    #[must_use]
    pub fn otherwise(self, otherwise: Otherwise) -> Self {
        Consensus { otherwise, ..self }
    }

    /// The quorum, as declared or by default.
    pub fn effective_quorum(&self) -> usize {
        self.quorum.map_or(self.models.len() / 2 + 1, NonZeroUsize::get)
    }
}
