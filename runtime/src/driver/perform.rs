//! Performs one effect, under its timeout. A panic in it fails only that one.

use std::{
    any::Any,
    collections::{BTreeMap, HashMap},
    panic::AssertUnwindSafe,
    sync::Arc,
};

use futures_util::FutureExt;
use indexmap::IndexMap;
use planwright_common_spi::{
    BoxError, Decomposed, Decomposition, DecompositionRequest, GoalDecomposer, GoalFormationStrategy, Model,
    ModelReply, ModelRequest, ReflectionStrategy, WorkError, Worker,
};
use planwright_engine_api::{Excess, Expansion, ModelName, Period, StrategyId, TaskNode};
use serde_json::Value;
use tokio::time::timeout;

use super::{Audience, Hired, Librarian, Link, Observers, Post};
use crate::kernel::{Conclusions, Gates, Outcome, Planning, Reflect, Work};

/// Who does a case's work, planning and thinking, who judges it, who remembers, and who listens.
#[derive(Clone, Default)]
pub(crate) struct Performers {
    pub(crate) workers: IndexMap<Post, Hired>,
    pub(crate) models: HashMap<ModelName, Arc<dyn Model>>,
    pub(crate) decomposer: Option<Arc<dyn GoalDecomposer>>,
    pub(crate) reflection: Arc<BTreeMap<StrategyId, Arc<dyn ReflectionStrategy>>>,
    pub(crate) formation: Arc<BTreeMap<StrategyId, Arc<dyn GoalFormationStrategy>>>,
    pub(crate) gates: Gates,
    pub(crate) librarian: Librarian,
    pub(crate) audience: Arc<Audience>,
    pub(crate) observers: Observers,
}

/// The work stays boxed until the worker has it, or this future would have room for it three times.
pub(crate) async fn work(worker: Option<Arc<dyn Worker>>, work: Box<Work>, link: &Link) -> Outcome {
    let (capability, job) = (Arc::clone(&work.capability), &work.job);
    let Some(worker) = worker else { return Outcome::Error(WorkError::failed("it has no worker")) };
    if link.is_stopping() {
        return Outcome::NotStarted;
    }
    let (unless_it_ends, last_words) = (job.cancellation.clone().drop_guard(), job.last_words.clone());
    let attempt = AssertUnwindSafe(async move { worker.work(work.job).await }).catch_unwind();
    tokio::select! {
        biased;
        result = timeout(capability.effective_timeout().duration(), attempt) => match result {
            Ok(Ok(result)) => {
                unless_it_ends.disarm();
                within_limits(result).into()
            }
            Ok(Err(panic)) => Outcome::Error(WorkError::unknown(format_args!("the worker panicked: {}", words(&*panic)))),
            // The worker's future has been dropped by now.
            Err(_) => Outcome::TimedOut(last_words.get().map(str::to_owned)),
        },
        // To stop any other step would leave it in doubt.
        () = link.stopped(), if capability.is_repeatable() => Outcome::Interrupted,
    }
}

/// The work was done, so an output that is refused must not count as a failure after which it could be done again.
fn within_limits(result: Result<Value, WorkError>) -> Result<Value, WorkError> {
    match result {
        Ok(output) => match Excess::of(&output) {
            Some(excess) => {
                dismantle(output);
                Err(WorkError::Unknown(format!("the output {excess}")))
            }
            None => Ok(output),
        },
        Err(error) => Err(error.map_reason(brief)),
    }
}

/// A value is dropped by recursion, so a very deep one would overflow the stack.
fn dismantle(value: Value) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        let holds_others = |value: &Value| value.is_array() || value.is_object();
        match value {
            Value::Array(items) => pending.extend(items.into_iter().filter(holds_others)),
            Value::Object(fields) => pending.extend(fields.into_values().filter(holds_others)),
            _ => {}
        }
    }
}

fn brief(reason: &str) -> String {
    const MAX_BYTES: usize = 64 << 10;
    match reason.split_at(reason.floor_char_boundary(MAX_BYTES)) {
        (whole, "") => whole.to_owned(),
        (start, _) => format!("{start}… (cut at the limit of {} KiB)", MAX_BYTES >> 10),
    }
}

pub(super) async fn plan(decomposer: Option<Arc<dyn GoalDecomposer>>, planning: &Planning) -> Decomposed {
    let Planning { panel, request, adaptation } = planning;
    let Some(decomposer) = decomposer else {
        // To write the plan out again would start it over, although nothing has gone wrong.
        let stands = adaptation.as_ref().is_some_and(|adaptation| !adaptation.cause.is_setback());
        return if stands { Decomposition::Keep } else { as_written(request) }.into();
    };
    let answer = async {
        match adaptation {
            Some(adaptation) => decomposer.revise(request, adaptation).await,
            None => decomposer.decompose(request).await,
        }
    };
    let own = (request.definition.limits.planning_timeout, PLANNING_TIMEOUT);
    let limit = panel.deadline.map_or(own, |deadline| own.min((deadline, DEADLINE)));
    bounded("planning", Some(limit), answer).await.unwrap_or_else(|reason| Decomposition::no_plan(reason).into())
}

/// Insights are kept even if no goals come of them.
pub(super) async fn reflect(
    reflection: &dyn ReflectionStrategy,
    formation: &dyn GoalFormationStrategy,
    Reflect { request, .. }: &Reflect,
) -> Result<Conclusions, String> {
    let limit = Some((request.definition.limits.planning_timeout, PLANNING_TIMEOUT));
    let said = |error: BoxError| error.to_string();
    let insights = bounded("reflection", limit, reflection.reflect(request)).await?.map_err(said)?;
    let changes =
        bounded("goal formation", limit, formation.form(request, &insights)).await.and_then(|it| it.map_err(said));
    Ok(Conclusions::new(insights, changes))
}

pub(super) async fn turn(
    model: &dyn Model,
    request: &ModelRequest,
    deadline: Option<Period>,
) -> Result<ModelReply, String> {
    let limit = deadline.map(|deadline| (deadline, DEADLINE));
    bounded("the model", limit, model.complete(request)).await?.map_err(|error| error.to_string())
}

const PLANNING_TIMEOUT: &str = "limits.planning_timeout";
const DEADLINE: &str = "consensus.deadline";

/// `limit` comes with the key that sets it.
pub(super) async fn bounded<T>(
    what: &str,
    limit: Option<(Period, &str)>,
    future: impl Future<Output = T>,
) -> Result<T, String> {
    let future = AssertUnwindSafe(future).catch_unwind();
    let result = match limit {
        Some((limit, key)) => {
            timeout(limit.duration(), future).await.map_err(|_| format!("{what} timed out after {limit} (`{key}`)"))?
        }
        None => future.await,
    };
    result.map_err(|panic| format!("{what} panicked: {}", words(&*panic)))
}

/// With no decomposer, the only plan is a goal's own steps, if they name no task; and nothing revises it.
fn as_written(request: &DecompositionRequest) -> Decomposition {
    if !request.failed.is_empty() || !request.unmet.is_empty() {
        return Decomposition::NoPlan(Vec::new());
    }
    let method = request.task.methods(&request.definition).first().filter(|_| request.goal.steps.is_some());
    let written = method.and_then(|method| Expansion::of_method(method, &request.definition).ok());
    match written.filter(|written| written.nodes().iter().all(|node| matches!(node.task, TaskNode::Leaf(_)))) {
        Some(written) => Decomposition::Planned(written),
        None => Decomposition::no_plan("this engine has no decomposer, so it runs only `steps` that name no task"),
    }
}

fn words(panic: &(dyn Any + Send)) -> String {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    brief(message.unwrap_or("no message"))
}
