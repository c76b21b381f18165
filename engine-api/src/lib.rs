//! Planwright's vocabulary and its rules.
//!
//! A [`Definition`] says what can be done ([`Capability`]), how larger jobs break down ([`Task`]), and what each
//! agent wants ([`Goal`]). Planning turns a goal into a [`DagPlan`] of [`TaskNode`]s, which [`PlanCheck`] must pass
//! before any of it runs. An [`AdaptationCause`] says why a plan needs revising.
//!
//! Nothing here is async, reads a clock or does IO.
//!
//! ```
//! use planwright_engine_api::{Capability, Definition, Goal, Step};
//!
//! let definition = Definition::new("tides")
//!     .capability(Capability::new("gather", "Collect the figures.").read_only())
//!     .goal(Goal::new("report", "Report on the tides.").steps([Step::new("gahter")]));
//!
//! let problems = definition.check();
//! assert_eq!(problems[0].hint.as_deref(), Some("did you mean `gather`?"));
//! ```

mod adaptation;
mod check;
mod context;
mod definition;
mod expression;
mod fact;
mod id;
mod mind;
mod parse_error;
mod path;
mod plan;
mod schema;
mod size;
mod time;

pub use adaptation::{
    ActionFailure, AdaptationCause, AdaptationContext, CustomCause, ErrorKind, FinishedStep, GoalUnmet, Reflection,
    StepError, StepFailure,
};
pub use check::{PlanCheck, Position, Problem, ProblemCode, nearest, slips, suggestion};
pub use context::Context;
pub use definition::{
    Abandon, AgentDescriptor, Capability, Catalog, Classifier, Consensus, Definition, Dispatch, DomainSpec, Escalation,
    Goal, HddlGoal, HttpSpec, Human, Limits, McpTool, Member, Method, ModelSpec, Named, Otherwise, Price, Provider,
    Quorum, Rating, Reflecting, Remember, ReviewedPlan, ReviewedPlans, Revise, Risk, Routing, Rule, ServerSpec,
    SignalSpec, Step, Task, Urgency, Wait, WorkerScope, WorkerSpec,
};
pub use expression::{
    BoundScope, EvalError, Expression, Lookup, Prediction, Reference, Scope, Template, TemplateMap, Variable,
    with_whole_numbers,
};
pub use fact::Fact;
pub use id::{
    AgentName, CapabilityName, CaseId, DomainName, GoalName, MethodName, ModelName, NoteId, RequestId, ServerName,
    StepId, StrategyId, TaskName, WorkerName,
};
pub use mind::{
    Embedding, Fate, Memories, Memory, MentalFunction, Mind, Note, NoteKind, Outline, OutlineStep, Personality,
    Profile, Remembering, Shelf, Trust, keywords, stems,
};
pub use parse_error::ParseError;
pub use path::{Path, Segment};
pub use plan::{
    Assumption, BranchingPlan, CompoundTask, DagPlan, Defect, Defects, Expansion, Flow, Intent, Join, LeafTask,
    Likeness, LinearPlan, MAX_TASK_DEPTH, PlanNode, Precedent, Repeat, Stage, TaskNode, Undo,
};
pub use schema::{Schema, Violation};
pub use size::{Excess, MAX_VALUE_DEPTH, nests_too_deep};
pub use time::{Period, Timestamp};
