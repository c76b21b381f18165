//! The seam for choosing among a capability's workers.

use std::fmt;

use planwright_engine_api::{Personality, Trust, WorkerName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Action;

/// One consideration in the choice of a worker. The definition's `routing.weights` say how much it counts.
///
/// It runs inside the kernel, so it must be quick and must not block. A panic, or a score outside 0 to 1, escalates.
///
/// A function is one:
///
/// ```
/// use planwright_common_spi::{Action, Assessment, Candidate};
///
/// fn not_their_own(action: &Action<'_>, candidate: &Candidate) -> Assessment {
///     match action.input["author"] == candidate.name.as_str() {
///         true => Assessment::Exclude("nobody reviews their own work".into()),
///         false => Assessment::Abstain,
///     }
/// }
/// # let _: &dyn planwright_common_spi::RoutingSignal = &not_their_own;
/// ```
pub trait RoutingSignal: Send + Sync {
    /// What it has to say about giving this action to this candidate.
    fn assess(&self, action: &Action<'_>, candidate: &Candidate) -> Assessment;
}

/// What a routing signal says of one candidate. It is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Assessment {
    /// They fit this well, from 0 to 1.
    Score(f64),
    /// They cannot have the action, for this reason.
    Exclude(String),
    /// Should they win, the action waits for approval, for this reason. It counts as a score of 0.5.
    Escalate(String),
    /// It has nothing to say. That counts as a score of 0.5, unless it has nothing to say of any candidate.
    Abstain,
}

/// A worker or a person that could be given an action. In CEL it is `worker`, with the fields of its record.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// Who it is.
    pub name: WorkerName,
    /// What the team says that they can do.
    pub skills: Vec<String>,
    /// Their groups.
    pub groups: Vec<String>,
    /// What experience says of them.
    #[serde(flatten)]
    pub record: WorkerRecord,
}

/// What experience says of a worker, with regard to one action. It is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WorkerRecord {
    /// How many actions they have in hand, in all cases.
    pub load: u32,
    /// Of their last 20 actions of this capability, how many they did,
    pub done: u32,
    /// and how many they failed.
    pub failed: u32,
    /// Of their actions of this capability whose input was like this one, how many they did,
    pub similar_done: u32,
    /// and how many they failed.
    pub similar_failed: u32,
    /// From 0 to 1, by their last 50 actions of any capability. It is slow to gain and quick to lose.
    pub trust: f64,
    /// Their personality, as experience has left it.
    pub personality: Option<Personality>,
}

impl Candidate {
    /// One of whom nothing is known.
    pub fn new(name: impl Into<WorkerName>) -> Self {
        Candidate { name: name.into(), skills: Vec::new(), groups: Vec::new(), record: WorkerRecord::default() }
    }
}

impl Default for WorkerRecord {
    fn default() -> Self {
        let trust = Trust::NEUTRAL;
        WorkerRecord { load: 0, done: 0, failed: 0, similar_done: 0, similar_failed: 0, trust, personality: None }
    }
}

impl fmt::Display for Assessment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Assessment::Score(score) => write!(f, "{score:.2}"),
            Assessment::Exclude(reason) => write!(f, "excludes ({reason})"),
            Assessment::Escalate(reason) => write!(f, "escalates ({reason})"),
            Assessment::Abstain => f.write_str("abstains"),
        }
    }
}

impl<F: Fn(&Action<'_>, &Candidate) -> Assessment + Send + Sync> RoutingSignal for F {
    fn assess(&self, action: &Action<'_>, candidate: &Candidate) -> Assessment {
        self(action, candidate)
    }
}
