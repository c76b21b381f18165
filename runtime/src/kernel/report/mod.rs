//! A case at a glance.

mod build;
mod reply;

use std::{collections::BTreeMap, sync::Arc};

use planwright_common_spi::CaseStatus;
use planwright_engine_api::{
    AgentName, CaseId, GoalName, MethodName, ModelName, Outline, Quorum, Rating, RequestId, Schema, StepError, StepId,
    StrategyId, Timestamp, WorkerName,
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

pub use reply::ReplyPart;

/// Where a case stands, and how it got there.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// The case.
    pub id: CaseId,
    /// The name of its definition.
    pub name: String,
    /// Where it stands.
    pub status: CaseStatus,
    /// Why it failed, or was cancelled.
    pub reason: Option<String>,
    /// The facts.
    pub context: Map<String, Value>,
    /// The agent's answer to the last message, if it was sent one.
    pub answer: Option<String>,
    /// The goals of all agents, in written order.
    pub goals: Vec<GoalReport>,
    /// The messages that its agents were sent, oldest first.
    pub messages: Vec<MessageReport>,
    /// The agents that tick or reflect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<AgentReport>,
    /// What it needs from the outside.
    pub waiting: Vec<Waiting>,
    /// What it has spent on models.
    pub usage: Usage,
    /// Whether it is with a scheduler, such as Temporal, whose workers drive it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub handed_over: bool,
    /// What it has gone on without, such as a memory store that failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// One goal, and the steps of its plans.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct GoalReport {
    /// The goal.
    pub name: GoalName,
    /// Whose it is.
    pub agent: AgentName,
    /// What is wanted, in words.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Where it stands.
    pub status: GoalStatus,
    /// Why it failed, or is bound to once its other branches have ended.
    pub reason: Option<String>,
    /// The strategy that made its plan.
    pub strategy: Option<StrategyId>,
    /// The method of its task that the plan follows.
    pub method: Option<MethodName>,
    /// How many times its plan has been revised.
    pub revision: u32,
    /// Once achieved, its method's `result`: by default the output of the last step.
    pub output: Arc<Value>,
    /// One row for each id, the newest. A task's steps come right after it.
    pub steps: Vec<StepReport>,
}

/// An agent that ticks or reflects.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct AgentReport {
    /// The agent.
    pub name: AgentName,
    /// If it ticks, its latest tick, once it has had one.
    pub tick: Option<u64>,
    /// Its goals, plans, trust and thinking, as its model is shown them.
    pub mind: String,
    /// The plans of its open goals, in a few words.
    pub plans: Vec<Outline>,
    /// What it last noted down.
    pub thinking: String,
    /// Its trust in others, from 0 to 1.
    pub trust: BTreeMap<AgentName, f64>,
    /// If it ticks, its own facts.
    pub context: Option<Map<String, Value>>,
}

/// One message, and the calls that were made for it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct MessageReport {
    /// What requests, events and policy call it: `message 1`, and so on.
    pub name: GoalName,
    /// Whom it is for.
    pub agent: AgentName,
    /// What was said.
    pub text: String,
    /// The answer, once there is one.
    pub answer: Option<String>,
    /// Why there will be none.
    pub reason: Option<String>,
    /// What the model said beside its latest calls.
    pub thinking: Option<String>,
    /// One row for each call.
    pub steps: Vec<StepReport>,
}

/// Where a goal stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GoalStatus {
    /// It is being planned or pursued.
    Active,
    /// Its plan completed, and `achieved` holds.
    Achieved,
    /// No plan is left for it.
    Failed,
    /// It was given up, as when its case is cancelled.
    Abandoned,
}

/// One step.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct StepReport {
    /// Its id, after those of the steps around it: `report/gather`; `ping/0` for a pass of a loop; `pay/undo`.
    pub id: StepId,
    /// Its capability or task, or else `intent`.
    #[serde(rename = "do")]
    pub target: String,
    /// How it gets its work done.
    pub kind: StepKind,
    /// For a task, the method that it follows.
    pub method: Option<MethodName>,
    /// Whether it runs beside the others, and holds none of them up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub companion: bool,
    /// The `queue` of its capability, while its attempt waits there or runs on a worker that took it from there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<String>,
    /// When its next attempt is due, while it waits for one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<Timestamp>,
    /// The steps that it waits for.
    pub after: Vec<StepId>,
    /// Where it stands.
    pub status: StepStatus,
    /// What it was given; null before it starts.
    pub input: Arc<Value>,
    /// What it answered; null unless it completed.
    pub output: Arc<Value>,
    /// Why it failed.
    pub error: Option<StepError>,
    /// Whether later steps went on in spite of that.
    pub caught: bool,
    /// In a case that was only planned, what the policy will say of it on the starting facts.
    pub foreseen: Option<Foreseen>,
    /// The highest rating that a classifier gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<Rating>,
    /// If it was routed, who has it or had it last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worker: Option<WorkerName>,
    /// How many times its worker was called.
    pub attempts: u32,
    /// The step of an earlier plan whose result it took instead of running.
    pub reused: Option<StepId>,
    /// When it first started.
    pub started: Option<Timestamp>,
    /// When it ended.
    pub ended: Option<Timestamp>,
}

/// How a step gets its work done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepKind {
    /// By a capability.
    Action,
    /// By the steps of a method or a plan.
    Task,
    /// By the calls of the agent's turns.
    Intent,
    /// By one pass for each item of a list.
    ForEach,
    /// By one pass after another.
    Repeat,
}

/// What the policy will say of a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Foreseen {
    /// What it will say.
    pub verdict: ForeseenVerdict,
    /// False if that hangs on a value that only running can give.
    pub certain: bool,
    /// Why.
    pub reason: String,
}

/// How the policy stands in a step's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ForeseenVerdict {
    /// It will wait for approval.
    Held,
    /// It will fail.
    Denied,
}

/// Where a step stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepStatus {
    /// It has not started.
    Pending,
    /// It is with its worker, between two attempts, or waiting for a signal, a timer or a person's answer.
    Running,
    /// It waits for approval.
    Held,
    /// It may or may not have happened, and waits to be settled.
    InDoubt,
    /// It has its output.
    Completed,
    /// It has an error.
    Failed,
    /// Its `when` was false.
    Skipped,
    /// It completed, and was taken back.
    Undone,
    /// It could no longer run.
    Cancelled,
    /// Its plan was replaced before it ran.
    Obsolete,
}

/// Something that a case needs from the outside.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Waiting {
    /// The request to answer.
    pub id: RequestId,
    /// What sort of answer it needs.
    pub kind: WaitingKind,
    /// The goal or the message of the step that waits.
    pub goal: GoalName,
    /// The step that waits.
    pub step: StepId,
    /// Its capability. Where models did not agree, `consensus`.
    pub capability: String,
    /// Its input. Where models did not agree, the proposal with the most support.
    pub input: Arc<Value>,
    /// Why it waits. For a task, what is asked.
    pub reason: String,
    /// When the step fails if nobody has answered.
    pub expires: Option<Timestamp>,
    /// The name of the signal that it waits for.
    pub event: Option<String>,
    /// When its timer ends.
    pub until: Option<Timestamp>,
    /// If the step is an undo, the step that it takes back.
    pub undoes: Option<StepId>,
    /// Where models did not agree, the one whose proposal this is.
    pub proposer: Option<ModelName>,
    /// Whose approvals it needs, if a rule names them. Each of these must be met.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quorums: Vec<Quorum>,
    /// Who of them has approved so far.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approved_by: Vec<String>,
    /// For a task, who has it and what the answer must be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskOffer>,
}

/// Who has a task, and what the answer must be.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TaskOffer {
    /// Who may claim or answer it, best first. With none, anyone may.
    pub candidates: Vec<WorkerName>,
    /// The one whose load it counts for: routing's choice, until somebody claims or releases it.
    pub assignee: Option<WorkerName>,
    /// The one who has claimed it, and alone may answer.
    pub claimed_by: Option<String>,
    /// When it goes to the next groups.
    pub escalates: Option<Timestamp>,
    /// What the answer must fit.
    pub output: Option<Schema>,
}

impl Waiting {
    /// Whether it waits for a word that this person could give now.
    pub fn is_for(&self, person: &str) -> bool {
        match (self.kind, &self.task) {
            (_, Some(TaskOffer { claimed_by: Some(claimant), .. })) => claimant == person,
            (_, Some(TaskOffer { candidates, .. })) => {
                candidates.is_empty() || candidates.iter().any(|it| *it == person)
            }
            (WaitingKind::Approval, None) => {
                let open = self.quorums.iter().filter(|quorum| !quorum.is_met(&self.approved_by));
                let mut awaited = open.flat_map(|quorum| &quorum.of).filter(|it| !self.approved_by.contains(it));
                self.quorums.is_empty() || awaited.any(|approver| approver == person)
            }
            (kind, None) => kind == WaitingKind::InDoubt,
        }
    }
}

/// What sort of answer a request needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WaitingKind {
    /// Approve or reject it.
    Approval,
    /// Settle it.
    InDoubt,
    /// Settle it with an answer.
    Task,
    /// Send its signal.
    Event,
    /// Resume the case when its time has come.
    Timer,
    /// Its game is to tell the outcome, with a tick.
    Tick,
}

/// What a case has spent on models.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Usage {
    /// How many calls were answered.
    pub model_calls: u64,
    /// How many tokens they read and wrote.
    pub tokens: u64,
    /// What they cost, as far as their models have a `price`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
}

impl Report {
    /// The first goal of that name.
    pub fn goal(&self, name: &str) -> Option<&GoalReport> {
        self.goals.iter().find(|goal| goal.name == name)
    }

    /// The first step of that full id, in any goal or message.
    pub fn step(&self, id: &str) -> Option<&StepReport> {
        self.steps().find(|step| step.id == id)
    }

    /// The steps of all goals, and then the calls for all messages.
    pub fn steps(&self) -> impl Iterator<Item = &StepReport> {
        self.goals.iter().flat_map(|goal| &goal.steps).chain(self.messages.iter().flat_map(|message| &message.steps))
    }
}

impl Usage {
    pub(super) fn plus(self, more: Usage) -> Usage {
        Usage {
            model_calls: self.model_calls + more.model_calls,
            tokens: self.tokens.saturating_add(more.tokens),
            cost: self.cost.into_iter().chain(more.cost).reduce(|sum, cost| sum + cost),
        }
    }
}
