//! Who is told what cases have done, for traces and metrics.

use std::sync::Arc;

use planwright_engine_api::{AgentName, CaseId, Definition, GoalName, ModelName, StepError, StepId, Timestamp};
use serde_json::Value;

use crate::{ModelReply, ModelRequest};

/// Hears of each thing that a case has finished, once that is stored.
///
/// It is called by the case's driver, so it must not block. It hears of nothing twice, and a crash may cost it the
/// spans of one commit.
///
/// A function is one:
///
/// ```
/// use planwright_common_spi::{Ending, Span};
///
/// fn log_failures(span: &Span) {
///     if let Ending::Failed(error) = &span.ending {
///         eprintln!("in the case {}: {error}", span.case);
///     }
/// }
/// # let _: &dyn planwright_common_spi::Observer = &log_failures;
/// ```
pub trait Observer: Send + Sync {
    /// Takes note of one span. Those inside it have come before, to this process or to another.
    fn observe(&self, span: &Span);
}

impl<F: Fn(&Span) + Send + Sync> Observer for F {
    fn observe(&self, span: &Span) {
        self(span);
    }
}

/// Something that took time, and has ended.
///
/// Its ids and times follow from the case's events, so the spans of a case fit together whichever processes drove it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Span {
    /// The case.
    pub case: CaseId,
    /// What the case started with.
    pub definition: Arc<Definition>,
    /// Shared by the spans of a case. A message that opens an ended case again begins a new trace.
    pub trace: u128,
    /// Unique in its trace.
    pub id: u64,
    /// The span that it is part of. Only the case's has none.
    pub parent: Option<u64>,
    /// What was done.
    pub activity: Activity,
    /// When it began.
    pub started: Timestamp,
    /// When it ended.
    pub ended: Timestamp,
    /// How it ended.
    pub ending: Ending,
}

/// What a span stands for.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Activity {
    /// The whole case.
    Case,
    /// An agent's pursuit of a goal, its answer to a message or one reflection, by the `name` that reports give it.
    #[non_exhaustive]
    Goal { agent: AgentName, name: GoalName },
    /// A step that holds others: a task, an intent or a loop. `target` is its `do`.
    #[non_exhaustive]
    Task { step: StepId, target: String },
    /// A step that invokes a capability, from its first attempt to its last.
    #[non_exhaustive]
    Action { step: StepId, capability: String, attempts: u32, input: Arc<Value>, output: Arc<Value> },
    /// One call to the definition's `model`, and the `reply` if there was one.
    #[non_exhaustive]
    Model { model: ModelName, request: Arc<ModelRequest>, reply: Option<Arc<ModelReply>> },
}

/// How a span ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Ending {
    /// It did what it was for.
    Completed,
    /// It did not.
    Failed(StepError),
    /// It was no longer wanted.
    Cancelled,
}

impl Span {
    /// The span of a case that has completed. An engine makes its spans from this, and so can a test.
    pub fn of_case(case: CaseId, definition: Arc<Definition>, started: Timestamp, ended: Timestamp) -> Self {
        let (activity, ending) = (Activity::Case, Ending::Completed);
        Span { case, definition, trace: 1, id: 1, parent: None, activity, started, ended, ending }
    }
}

impl Activity {
    /// Makes a [`Goal`](Self::Goal).
    pub fn goal(agent: AgentName, name: GoalName) -> Self {
        Activity::Goal { agent, name }
    }

    /// Makes a [`Task`](Self::Task).
    pub fn task(step: StepId, target: String) -> Self {
        Activity::Task { step, target }
    }

    /// Makes an [`Action`](Self::Action).
    pub fn action(step: StepId, capability: String, attempts: u32, input: Arc<Value>, output: Arc<Value>) -> Self {
        Activity::Action { step, capability, attempts, input, output }
    }

    /// Makes a [`Model`](Self::Model).
    pub fn model(model: ModelName, request: Arc<ModelRequest>, reply: Option<Arc<ModelReply>>) -> Self {
        Activity::Model { model, request, reply }
    }
}

impl Ending {
    /// `completed`, `failed` or `cancelled`.
    pub fn as_str(&self) -> &'static str {
        match self {
            Ending::Completed => "completed",
            Ending::Failed(_) => "failed",
            Ending::Cancelled => "cancelled",
        }
    }
}
