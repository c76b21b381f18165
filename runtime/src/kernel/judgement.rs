//! What classifiers and routing have said of an action. These are stored formats.

use std::fmt;

use planwright_common_spi::Assessment;
use planwright_engine_api::{Rating, WorkerName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What one classifier has said of an action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rated {
    /// The classifier.
    pub classifier: String,
    /// Its rating, unless it failed.
    pub rating: Option<Rating>,
    /// Why, or how it failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

/// Where one candidate for an action stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ranked {
    /// Who it is.
    pub worker: WorkerName,
    /// The weighted mean of their scores, unless they are excluded.
    pub score: Option<f64>,
    /// What each signal said, but for those that had nothing to say of anybody.
    pub signals: Vec<Opinion>,
}

/// What one routing signal has said of one candidate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Opinion {
    /// The signal.
    pub signal: String,
    /// How much it counts.
    pub weight: f64,
    /// What it said.
    pub assessment: Assessment,
}

/// As in ``rated high by `amount`: over 500``.
impl fmt::Display for Rated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rating {
            Some(rating) => write!(f, "rated {rating} by `{}`", self.classifier)?,
            None => write!(f, "could not be rated by `{}`", self.classifier)?,
        }
        if self.reason.is_empty() { Ok(()) } else { write!(f, ": {}", self.reason) }
    }
}

impl Ranked {
    /// Whether they could be given the action with no approval.
    pub(super) fn is_beyond_doubt(&self) -> bool {
        self.score.is_some() && !self.signals.iter().any(|it| matches!(it.assessment, Assessment::Escalate(_)))
    }
}

/// As in `ada 0.83 (workload 1.00, record 0.75 ×2)`, or `ben is excluded by skills: lacks german`.
impl fmt::Display for Ranked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(score) = self.score else {
            let exclusions = self.signals.iter().filter_map(|it| match &it.assessment {
                Assessment::Exclude(reason) => Some(format!("{}: {reason}", it.signal)),
                _ => None,
            });
            return write!(f, "{} is excluded by {}", self.worker, Vec::from_iter(exclusions).join(", and by "));
        };
        let signals = self.signals.iter().map(|Opinion { signal, weight, assessment }| match weight {
            1.0 => format!("{signal} {assessment}"),
            weight => format!("{signal} {assessment} ×{weight}"),
        });
        write!(f, "{} {score:.2}", self.worker)?;
        if self.signals.is_empty() { Ok(()) } else { write!(f, " ({})", Vec::from_iter(signals).join(", ")) }
    }
}
