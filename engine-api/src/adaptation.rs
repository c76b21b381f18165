//! Why a plan needs revising, and what a reviser is told.

use std::{fmt, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{CapabilityName, DagPlan, Expression, Fact, Goal, StepId};

/// What happened that a plan did not foresee.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AdaptationCause {
    /// A step of the plan failed.
    StepFailed(StepFailure),
    /// A step completed, and its output may change what should follow.
    StepCompleted(FinishedStep),
    /// An action that served the plan, without being one of its steps, failed.
    ActionFailed(ActionFailure),
    /// The agent has reflected, and sees things differently.
    Reflection(Reflection),
    /// The plan ran to its end, and the goal is still not achieved.
    GoalUnmet(GoalUnmet),
    /// Something that only the caller knows about.
    Custom(CustomCause),
}

/// A cause that Planwright did not foresee.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CustomCause {
    /// What sort of thing happened.
    pub kind: String,
    /// Its details.
    pub data: Value,
}

impl AdaptationCause {
    /// [`AdaptationCause::Custom`].
    pub fn custom(kind: impl Into<String>, data: impl Into<Value>) -> Self {
        Self::Custom(CustomCause { kind: kind.into(), data: data.into() })
    }

    /// Whether the plan cannot go on as it is. After any other cause it may be kept.
    pub fn is_setback(&self) -> bool {
        match self {
            Self::StepFailed(_) | Self::ActionFailed(_) | Self::GoalUnmet(_) | Self::Custom(_) => true,
            Self::StepCompleted(_) | Self::Reflection(_) => false,
        }
    }
}

/// What a reviser needs. It has nothing of a case in it, so any caller can make one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AdaptationContext {
    /// What the plan is for.
    pub goal: Arc<Goal>,
    /// The plan to revise.
    pub plan: DagPlan,
    /// Why.
    pub cause: AdaptationCause,
    /// The steps that have completed. They are frozen, and a revision may use their outputs.
    pub completed: Vec<FinishedStep>,
    /// The steps that are under way. Their actions finish whatever a revision says.
    pub running: Vec<StepId>,
}

impl AdaptationContext {
    /// The context of a plan of which nothing has completed.
    pub fn new(goal: impl Into<Arc<Goal>>, plan: DagPlan, cause: AdaptationCause) -> Self {
        AdaptationContext { goal: goal.into(), plan, cause, completed: Vec::new(), running: Vec::new() }
    }

    /// Sets the steps that have completed.
    #[must_use]
    pub fn completed(self, completed: Vec<FinishedStep>) -> Self {
        AdaptationContext { completed, ..self }
    }

    /// Sets the steps that are under way.
    #[must_use]
    pub fn running(self, running: Vec<StepId>) -> Self {
        AdaptationContext { running, ..self }
    }
}

/// A step that failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StepFailure {
    /// The step, by its full id.
    pub step: StepId,
    /// Its capability or task.
    pub target: String,
    /// What it was given; null if it failed before it had an input.
    #[serde(default)]
    pub input: Arc<Value>,
    /// What went wrong.
    pub error: StepError,
}

impl StepFailure {
    /// Describes the failure.
    pub fn new(step: impl Into<StepId>, target: impl Into<String>, error: StepError) -> Self {
        StepFailure { step: step.into(), target: target.into(), input: Arc::default(), error }
    }

    /// Says what the step was given.
    #[must_use]
    pub fn input(self, input: impl Into<Arc<Value>>) -> Self {
        StepFailure { input: input.into(), ..self }
    }
}

/// A step that has its result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FinishedStep {
    /// The step.
    pub step: StepId,
    /// Its capability or task.
    pub target: String,
    /// What it was given.
    pub input: Arc<Value>,
    /// What it answered.
    pub output: Arc<Value>,
}

impl FinishedStep {
    /// Describes the step.
    pub fn new(
        step: impl Into<StepId>,
        target: impl Into<String>,
        input: impl Into<Arc<Value>>,
        output: impl Into<Arc<Value>>,
    ) -> Self {
        FinishedStep { step: step.into(), target: target.into(), input: input.into(), output: output.into() }
    }
}

/// An action that failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ActionFailure {
    /// What was tried.
    pub capability: CapabilityName,
    /// With what.
    pub input: Value,
    /// What went wrong.
    pub error: StepError,
}

impl ActionFailure {
    /// Describes the failure.
    pub fn new(capability: impl Into<CapabilityName>, input: Value, error: StepError) -> Self {
        ActionFailure { capability: capability.into(), input, error }
    }
}

/// What an agent has come to think.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Reflection {
    /// Its new insights, in words.
    pub insights: Vec<String>,
}

impl Reflection {
    /// Describes the reflection.
    pub fn new(insights: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Reflection { insights: insights.into_iter().map(Into::into).collect() }
    }
}

/// A goal that its plan did not achieve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GoalUnmet {
    /// The condition that should be true by now.
    pub condition: Expression,
    /// How it came out instead.
    pub reason: String,
}

impl GoalUnmet {
    /// Describes the shortfall.
    pub fn new(condition: impl Into<Expression>, reason: impl Into<String>) -> Self {
        GoalUnmet { condition: condition.into(), reason: reason.into() }
    }
}

/// Why a step failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct StepError {
    /// The sort of failure.
    pub kind: ErrorKind,
    /// What a person is told.
    pub message: String,
    /// What the step needed and did not find, if that is why it never ran. Its action is then not to blame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unmet: Option<Arc<Fact>>,
}

impl StepError {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        StepError { kind, message: message.into(), unmet: None }
    }

    /// An error of the plain kind.
    pub fn failed(message: impl fmt::Display) -> Self {
        StepError::new(ErrorKind::Failed, message.to_string())
    }

    /// The error of a step that needs a fact which is not so.
    pub fn unmet(need: Fact) -> Self {
        let error = StepError::failed(format_args!("it needs `{need}`, which is no longer so"));
        StepError { unmet: Some(Arc::new(need)), ..error }
    }
}

/// The sorts of failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The worker failed, or the step could not be given to one.
    Failed,
    /// The worker, or the person who was asked, took too long.
    Timeout,
    /// The policy forbade it.
    Denied,
    /// A person refused it.
    Rejected,
}

impl fmt::Display for AdaptationCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StepFailed(StepFailure { step, error, .. }) => write!(f, "step `{step}` failed: {error}"),
            Self::StepCompleted(FinishedStep { step, .. }) => write!(f, "step `{step}` completed"),
            Self::ActionFailed(ActionFailure { capability, error, .. }) => write!(f, "`{capability}` failed: {error}"),
            Self::Reflection(Reflection { insights }) => write!(f, "on reflection: {}", insights.join("; ")),
            Self::GoalUnmet(GoalUnmet { reason, .. }) => write!(f, "the plan ran to its end, but {reason}"),
            Self::Custom(CustomCause { kind, data }) => write!(f, "{kind}: {data}"),
        }
    }
}
