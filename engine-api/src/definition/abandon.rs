//! When a goal is given up.

use std::{num::NonZeroU32, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::Period;

/// When a goal that keeps failing is given up. What can be undone of it is then undone, and it is not planned again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Abandon {
    /// After this many setbacks. One is a step whose failure is not caught, or a plan that leaves the goal unmet.
    pub after: NonZeroU32,
    /// Setbacks are remembered this long after the last, and count for the same goal in later cases: one with the same
    /// name and description, and the same `with` or, if it has none, the same starting facts. By default they count only in their own case.
    #[serde(rename = "for", default, skip_serializing_if = "is_default")]
    pub period: Option<Period>,
}

impl Abandon {
    /// After this many setbacks in one case. There is always one.
    pub fn after(setbacks: u32) -> Self {
        Abandon { after: NonZeroU32::new(setbacks).unwrap_or(NonZeroU32::MIN), period: None }
    }

    /// Makes setbacks count in later cases, for this long after the last.
    #[must_use]
    pub fn remembered_for(self, period: Duration) -> Self {
        Abandon { period: Some(period.into()), ..self }
    }
}
