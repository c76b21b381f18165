//! What comes out of the kernel. Events are a stored format: a tag or a field, once released, keeps its meaning.

mod parts;
mod subject;

use std::{collections::BTreeMap, sync::Arc};

use planwright_common_spi::{Call, CaseStatus, ModelReply};
use planwright_engine_api::{
    AdaptationCause, AgentName, CapabilityName, CaseId, Definition, Expansion, Expression, Fact, Goal, GoalName,
    Memory, ModelName, Quorum, RequestId, StepError, StepId, StrategyId, Timestamp, WorkerName,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Act, Ranked, Rated, Recollection};
pub use parts::{ItemId, MadeWrite, ModelCall, ReplyKind, Vote};

/// One thing that happened to a case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "`item` is always the goal or step concerned; each variant explains the rest")]
pub enum Event {
    /// The case began. `nonce` sets its idempotency keys apart from those of every other case.
    #[non_exhaustive]
    CaseStarted { definition: Arc<Definition>, nonce: String },
    /// An agent took up one of its goals, which became the next item.
    #[non_exhaustive]
    GoalAdopted { agent: AgentName, name: GoalName, params: Arc<Value> },
    /// On reflection, an agent took up a new goal, which became the next item.
    #[non_exhaustive]
    GoalFormed {
        agent: AgentName,
        name: GoalName,
        #[serde(rename = "spec")]
        goal: Arc<Goal>,
        params: Arc<Value>,
    },
    /// On reflection, an agent put `spec` in the place of one of its goals, under the same name. If that changes how it
    /// is to be achieved, its plan was dropped.
    #[non_exhaustive]
    GoalRevised {
        item: ItemId,
        #[serde(rename = "spec")]
        goal: Arc<Goal>,
        params: Arc<Value>,
    },
    /// A goal of an agent that ticks has found no way for now. It dropped its plan, and will be planned afresh.
    #[non_exhaustive]
    GoalResting { item: ItemId, reason: String },
    /// A goal that stands is achieved for now. It dropped its plan, and will be planned afresh.
    #[non_exhaustive]
    GoalMet { item: ItemId },
    /// An agent had a tick. The event before this one has the outcome of the act that it `resolves`. `facts` and
    /// `trust` are those that changed, and `beliefs` the claims that it believed. With its first tick, an agent that
    /// improvises got the next item for that. A `tick` that the agent has had gives it no new move.
    #[non_exhaustive]
    Observed {
        agent: AgentName,
        tick: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        resolves: Option<Arc<Act>>,
        #[serde(default, skip_serializing_if = "str::is_empty")]
        view: Arc<str>,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        facts: Map<String, Value>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        beliefs: Vec<Fact>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        memories: Vec<Arc<Memory>>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        trust: BTreeMap<AgentName, f64>,
    },
    /// An agent began to reflect on its new memories. The reflection became the next item.
    #[non_exhaustive]
    ReflectionBegan { agent: AgentName },
    /// A reflection ended. Changes to goals follow, but for those that were `refused`. `fault` says why goal formation
    /// gave no answer. Each of the agent's plans will be reassessed.
    #[non_exhaustive]
    Reflected {
        item: ItemId,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        insights: Vec<Arc<Memory>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        beliefs: Vec<Fact>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        refused: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        fault: Option<String>,
    },
    /// A reflection came to nothing, since its strategy gave no answer.
    #[non_exhaustive]
    ReflectionFailed { item: ItemId, reason: String },
    /// An agent was sent a message, which became the next item. `key` is the address of its reply.
    #[non_exhaustive]
    MessageReceived {
        agent: AgentName,
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        key: Option<String>,
    },
    /// The memory store was asked what bears on a goal, a message or an action; and for memories, if there is a `cue`.
    /// `input` is left out once it is on record.
    #[non_exhaustive]
    RecallRequested {
        item: ItemId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        input: Option<Arc<Value>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cue: Option<String>,
    },
    /// This is what the memory store had, or as much as could be read.
    #[non_exhaustive]
    Recalled { item: ItemId, recollection: Arc<Recollection> },
    /// The memory store has what was to be learnt from the events up to the number `through`.
    #[non_exhaustive]
    LessonsKept { through: u64 },
    /// The case went on without its memory store. What was to be learnt from the events up to `through` may be lost.
    #[non_exhaustive]
    MemoryFailed {
        reason: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        through: Option<u64>,
    },
    /// The decomposer was asked for a plan or, with a `cause`, for a revision.
    #[non_exhaustive]
    PlanningRequested {
        item: ItemId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cause: Option<AdaptationCause>,
    },
    /// A task got a plan, whose steps became the next items. A task inside it gets an event of its own.
    ///
    /// A `revision` takes the place of the task's earlier plan. `writes` are the capabilities other than `read` that
    /// the whole tree may use. `passed_over` says why the strategies that were tried before this one found nothing.
    #[non_exhaustive]
    PlanAdopted {
        item: ItemId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        strategy: Option<StrategyId>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        passed_over: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        revision: Option<u32>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        writes: Vec<CapabilityName>,
        expansion: Arc<Expansion>,
    },
    /// A task's plan was dropped unused, because `guard` did not come out as predicted.
    #[non_exhaustive]
    PlanDiscarded { item: ItemId, guard: Expression },
    /// A plan that was looked at again, although nothing had gone wrong, stays as it is.
    #[non_exhaustive]
    PlanKept { item: ItemId },
    /// There is no plan, or no further plan, for a task; or no further turn for an intent or a message.
    #[non_exhaustive]
    PlanningFailed { item: ItemId, reason: String },
    /// The agent's model was asked what to do next about an intent or a message; or its strategies were asked to reflect.
    #[non_exhaustive]
    TurnRequested { item: ItemId },
    /// An agent that ticks let a tick go by: by choice, with its `thinking`, or because its model gave no answer, for a
    /// `reason`.
    #[non_exhaustive]
    TurnPassed {
        item: ItemId,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        thinking: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    /// A turn's calls became the next items. One that has a `fault` has failed already.
    #[non_exhaustive]
    TurnTaken {
        item: ItemId,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        thinking: String,
        calls: Arc<[Call]>,
    },
    /// A call to a model is within the budget, and is about to be made.
    #[non_exhaustive]
    ModelAsked { item: ItemId, call: ModelCall },
    /// A model answered. `cost` is by its price, if it has one.
    #[non_exhaustive]
    ModelAnswered {
        item: ItemId,
        call: ModelCall,
        reply: Arc<ModelReply>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cost: Option<f64>,
    },
    /// A call to a model had no answer, or was not made for want of budget.
    #[non_exhaustive]
    ModelFailed { item: ItemId, call: ModelCall, reason: String },
    /// A model had its say in a consensus.
    #[non_exhaustive]
    Voted { item: ItemId, model: ModelName, vote: Vote },
    /// There was no quorum, so the proposal of `model` waits for approval.
    #[non_exhaustive]
    ProposalHeld { item: ItemId, request: RequestId, model: ModelName, reason: String },
    /// A goal's plan began to run, or an agent took up a message.
    #[non_exhaustive]
    GoalStarted { item: ItemId },
    /// A goal was achieved, or a message was answered.
    #[non_exhaustive]
    GoalAchieved { item: ItemId, output: Arc<Value> },
    /// A goal will fail, or be `abandoned`, once its steps have been undone.
    #[non_exhaustive]
    GoalFailing { item: ItemId, reason: String, abandoned: bool },
    /// The undo of one of a goal's completed steps became the next item.
    #[non_exhaustive]
    UndoAdded { item: ItemId, undoes: ItemId },
    /// A goal failed, or a message had no answer.
    #[non_exhaustive]
    GoalFailed { item: ItemId, reason: String },
    /// A goal, or a message, was given up.
    #[non_exhaustive]
    GoalAbandoned { item: ItemId, reason: String },
    /// A task, an intent or a loop was entered, or a worker was asked for an attempt. `input` is left out once it is on
    /// record. The items of a `for_each`, or the first run of a `repeat`, became the next items.
    #[non_exhaustive]
    StepStarted {
        item: ItemId,
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
        input: Option<Arc<Value>>,
    },
    /// The attempt that was just started waits in a queue, until some process takes it.
    #[non_exhaustive]
    StepQueued { item: ItemId },
    /// The process `by` came for the queued attempt, at the time `since`. It may run it only if no other `token` has come.
    #[non_exhaustive]
    StepTaken { item: ItemId, by: String, token: String, since: Timestamp },
    /// A step's `when` was false.
    #[non_exhaustive]
    StepSkipped { item: ItemId },
    /// A step waits for the signal `event`, `until` a time, or with neither for its game; it fails if it `expires` first. A `repeat` waits so
    /// between two runs.
    #[non_exhaustive]
    StepWaiting {
        item: ItemId,
        request: RequestId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        input: Option<Arc<Value>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        event: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        until: Option<Timestamp>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        expires: Option<Timestamp>,
    },
    /// The next run of a `repeat` became the next item.
    #[non_exhaustive]
    IterationAdded { item: ItemId },
    /// A signal came from outside. It is kept until a step takes it.
    #[non_exhaustive]
    SignalReceived {
        name: String,
        data: Arc<Value>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        key: Option<String>,
    },
    /// A step took the oldest of the signals that it was waiting for.
    #[non_exhaustive]
    SignalTaken { item: ItemId },
    /// Classifiers rated an action with this `input`.
    #[non_exhaustive]
    StepRated { item: ItemId, input: Arc<Value>, ratings: Vec<Rated> },
    /// An action went to `worker`: the first of the `ranking`, or `by_scope` the one that has its scope. With an
    /// `escalation`, that needs approval.
    #[non_exhaustive]
    StepRouted {
        item: ItemId,
        worker: WorkerName,
        ranking: Vec<Ranked>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        escalation: Option<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        by_scope: bool,
    },
    /// An action waits for an answer from one of the `candidates`, or with none from anyone. It `escalates` or `expires`
    /// if there is none by then.
    #[non_exhaustive]
    TaskOffered {
        item: ItemId,
        request: RequestId,
        input: Arc<Value>,
        ask: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        candidates: Vec<WorkerName>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        escalates: Option<Timestamp>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        expires: Option<Timestamp>,
    },
    /// A task's deadline passed. It lost its assignee and its claim, and gained these `candidates`.
    #[non_exhaustive]
    TaskEscalated {
        item: ItemId,
        candidates: Vec<WorkerName>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        escalates: Option<Timestamp>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        expires: Option<Timestamp>,
    },
    /// A person took a task, so that nobody else may answer it.
    #[non_exhaustive]
    TaskClaimed { item: ItemId, by: String },
    /// A task is open to all its candidates again, and is assigned to none.
    #[non_exhaustive]
    TaskReleased {
        item: ItemId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<String>,
    },
    /// A person approved a held action, which needs more approvals.
    #[non_exhaustive]
    ApprovalAdded {
        item: ItemId,
        by: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    /// An action with this `input` waits for approval: by each of the `quorums`, or with none by anyone.
    #[non_exhaustive]
    StepHeld {
        item: ItemId,
        request: RequestId,
        input: Arc<Value>,
        reason: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        expires: Option<Timestamp>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        quorums: Vec<Quorum>,
    },
    /// An action may or may not have happened, or an undo has failed. It waits for a person to settle it.
    #[non_exhaustive]
    StepInDoubt { item: ItemId, request: RequestId, reason: String },
    /// An action will be tried again. An attempt that the driver cut short is not `counted`, and one
    /// whose outcome is unknown is `unsure`. With `reroute`, another worker will have it.
    #[non_exhaustive]
    RetryScheduled {
        item: ItemId,
        until: Timestamp,
        reason: String,
        counted: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        unsure: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        reroute: bool,
    },
    /// A revised step will take the result of the same action in an earlier plan.
    #[non_exhaustive]
    ResultClaimed { item: ItemId, from: ItemId },
    /// A step completed. Its `effects` became facts, what it `gives` was made so, and then its `output` became the fact `save`.
    /// What it `keeps` became its worker's state, and its agent got the `memory`, unless a `warning` says
    /// why not.
    #[non_exhaustive]
    StepCompleted {
        item: ItemId,
        output: Arc<Value>,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        effects: Map<String, Value>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        gives: Vec<Fact>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        save: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
        keeps: Option<Arc<Value>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        memory: Option<Arc<Memory>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        warning: Option<String>,
    },
    /// A step failed. With an `output`, its worker did the work, and the output was of no use. If it is `unsure`, its
    /// last attempt may have done the work.
    #[non_exhaustive]
    StepFailed {
        item: ItemId,
        error: StepError,
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
        output: Option<Arc<Value>>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        unsure: bool,
    },
    /// A step will never run.
    #[non_exhaustive]
    StepCancelled { item: ItemId },
    /// A person answered a request. Unless a later event ends the step, it may now run.
    #[non_exhaustive]
    RequestAnswered {
        item: ItemId,
        request: RequestId,
        reply: ReplyKind,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    /// A message was read and could not be followed.
    #[non_exhaustive]
    MessageRefused { reason: String },
    /// A process had a word about an attempt of the item `of`, which was no longer awaited.
    #[non_exhaustive]
    ReceiptDropped { of: ItemId, attempt: u32 },
    /// From here on, the case is driven only by the processes of a scheduler.
    #[non_exhaustive]
    CaseHandedOver {},
    /// The case was taken away from its scheduler.
    #[non_exhaustive]
    CaseTakenBack {},
    /// The case was cancelled, or broke a limit. Nothing new starts but undos, and then it ends with `status`.
    #[non_exhaustive]
    CaseHalted { status: CaseStatus, reason: String },
    /// The events so far are copies of those of the case `from`, which went on to make the writes in `made`, and to take
    /// back the steps in `undone`.
    #[non_exhaustive]
    CaseForked { from: CaseId, nonce: String, made: Arc<[MadeWrite]>, undone: Vec<StepId> },
    /// The case ended.
    #[non_exhaustive]
    CaseEnded {
        status: CaseStatus,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
}

/// Keeps a value of null apart from no value.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<Value>>, D::Error> {
    Arc::deserialize(deserializer).map(Some)
}
