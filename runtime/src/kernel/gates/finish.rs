//! What it means when nothing inside a task, a loop, a goal or the case is still open.

use std::sync::Arc;

use planwright_common_spi::CaseStatus;
use planwright_engine_api::{AdaptationCause, ErrorKind, GoalUnmet, Repeat, Scope, StepError, Timestamp, Variable};
use serde_json::Value;

use super::outcome;
use crate::kernel::{
    Event, ItemId, State,
    state::{Failing, Kind, Phase},
};

pub(super) fn step(state: &State, id: ItemId, now: Timestamp) -> Event {
    let item = &state[id];
    if let Some(rejection) = rejection(state, id).and_then(|step| state[step].error.clone()) {
        return outcome::failed(state, id, rejection);
    }
    let was_cut_short =
        || item.children().iter().any(|&it| state[it].phase == Phase::Cancelled && !state[it].is_optional());
    let result = match (state.failure_of(id), &item.node().flow().repeat, item.kind) {
        _ if item.halted && !is_whole(state, id) => return Event::StepCancelled { item: id },
        (Some(error), ..) => Err(error),
        _ if item.moot && was_cut_short() => return Event::StepCancelled { item: id },
        (None, Some(repeat), Kind::Repeat) => return again_or_done(state, id, repeat, now),
        (None, _, Kind::Each) => {
            outcome::recordable(Ok(item.children().iter().map(|&pass| state.seen_output(pass).clone()).collect()))
        }
        (None, ..) => task_output(state, id),
    };
    result.map_or_else(|error| outcome::failed(state, id, error), |output| outcome::completed(state, id, output))
}

/// Whether a halted task had started its last step in time, and so has done all its work, which its `undo` is for.
fn is_whole(state: &State, id: ItemId) -> bool {
    let done = |step: ItemId| state.lets_others_go_on(step);
    state[id].task.as_ref().and_then(|task| task.current.as_ref()).is_some_and(|plan| plan.steps().all(done))
}

fn again_or_done(state: &State, item: ItemId, repeat: &Repeat, now: Timestamp) -> Event {
    let Repeat { until, max, every, .. } = repeat;
    let runs = state[item].children();
    let last = runs.last().copied().unwrap_or(item);
    let output = state[last].output.clone().unwrap_or_default();
    let failed = |message: String| outcome::failed(state, item, StepError::failed(message));
    match (until.holds(&state.scope_at(last).bind(Variable::Output, &output)), every) {
        (Ok(true), _) => outcome::completed(state, item, output),
        (Err(error), _) => failed(format!("its `until` cannot be evaluated: {error}")),
        _ if runs.len() >= max.get() as usize => {
            failed(format!("it ran {max} times, its `max`, and `{until}` is still false"))
        }
        (Ok(false), None) => Event::IterationAdded { item },
        (Ok(false), Some(pause)) => {
            let (request, until) = (state.next_request(), Some(now + pause.duration()));
            Event::StepWaiting { item, request, input: None, event: None, until, expires: None }
        }
    }
}

/// The next event on a goal's way to its end, unless its plan has run and left it unmet.
pub(super) fn goal(state: &State, item: ItemId) -> Result<Event, GoalUnmet> {
    let goal = state.goal_of(item);
    let ending = match (&goal.failing, goal.undoable.last()) {
        (Some(_), Some(&undoes)) => return Ok(Event::UndoAdded { item, undoes }),
        (Some(failing), None) => {
            Failing { reason: format!("{}{}", failing.reason, not_undone(state, item)), ..*failing }
        }
        (None, _) => match goal_output(state, item) {
            Ok(output) => return settled(state, item, output),
            Err(Failing { reason, abandoned }) if !goal.undoable.is_empty() => {
                return Ok(Event::GoalFailing { item, reason, abandoned });
            }
            Err(failing) => failing,
        },
    };
    Ok(match ending {
        Failing { reason, abandoned: true } => Event::GoalAbandoned { item, reason },
        Failing { reason, abandoned: false } => Event::GoalFailed { item, reason },
    })
}

fn settled(state: &State, item: ItemId, output: Arc<Value>) -> Result<Event, GoalUnmet> {
    let did_nothing = state[item].expansion().is_some_and(|expansion| expansion.plan.is_none());
    match achieved(state, item) {
        Ok(()) => Ok(reached(state, item, output)),
        // Until the next tick, the planner would only say so again.
        Err(unmet) if did_nothing && state.agent_of(item).ticks() => {
            Ok(unplanned(state, item, format!("its plan has nothing to do, but {}", unmet.reason)))
        }
        Err(unmet) if state.goal_of(item).goal.standing => {
            Ok(Event::GoalResting { item, reason: AdaptationCause::GoalUnmet(unmet).to_string() })
        }
        Err(unmet) => Err(unmet),
    }
}

pub(super) fn reached(state: &State, item: ItemId, output: Arc<Value>) -> Event {
    match state.goal_of(item).goal.standing {
        true => Event::GoalMet { item },
        false => Event::GoalAchieved { item, output },
    }
}

/// There is no plan for a task. For the goal of an agent that ticks, a later tick may bring one.
pub(super) fn unplanned(state: &State, item: ItemId, reason: String) -> Event {
    let (goal, agent) = (state.goal_of(item), state.agent_of(item));
    let waited = goal.stuck_since.map_or(0, |since| agent.now() - since);
    let has_hope =
        goal.goal.standing || state.spending.went_unanswered(item) || waited < agent.descriptor.effective_patience();
    match state[item].is_root() && agent.ticks() && has_hope {
        true => Event::GoalResting { item, reason },
        false => Event::PlanningFailed { item, reason },
    }
}

/// To end a goal's reason: the steps whose undos a person gave up.
fn not_undone(state: &State, goal: ItemId) -> String {
    let stands = |&step: &ItemId| state[step].undo.is_some_and(|undo| state[undo].phase != Phase::Completed);
    state
        .descendants(goal)
        .into_iter()
        .filter(stands)
        .map(|step| format!("; `{}` was not undone", state.full_id(step)))
        .collect()
}

fn goal_output(state: &State, item: ItemId) -> Result<Arc<Value>, Failing> {
    let failing = |reason: String| Failing { reason, abandoned: false };
    let rejection = rejection(state, item).and_then(|step| match step == item {
        true => state[item].error.as_ref().map(ToString::to_string),
        false => state.failure_at(step).map(|failure| failure.to_string()),
    });
    match (rejection.or_else(|| state[item].spent().map(str::to_owned)), &state.halt) {
        (Some(reason), _) => Err(failing(reason)),
        (None, Some((_, reason))) => Err(Failing { reason: reason.clone(), abandoned: state.is_cancelled() }),
        (None, None) => task_output(state, item).map_err(|error| failing(error.message)),
    }
}

fn achieved(state: &State, item: ItemId) -> Result<(), GoalUnmet> {
    let Some(achieved) = &state.goal_of(item).goal.achieved else { return Ok(()) };
    match achieved.holds(state.facts_at(item)) {
        Ok(true) => Ok(()),
        Ok(false) => Err(GoalUnmet::new(achieved.clone(), format!("`{achieved}` is false"))),
        Err(error) => Err(GoalUnmet::new(achieved.clone(), format!("`achieved` cannot be evaluated: {error}"))),
    }
}

/// The step inside an item whose rejection has halted it.
fn rejection(state: &State, item: ItemId) -> Option<ItemId> {
    let is_rejected =
        |&step: &ItemId| state[step].error.as_ref().is_some_and(|error| error.kind == ErrorKind::Rejected);
    state[item].task.as_ref()?.trouble.filter(is_rejected)
}

/// Its method's `result`, or else the output of its last step that is no companion; or, if a revision found nothing left to do, that of
/// the last step that completed.
fn task_output(state: &State, item: ItemId) -> Result<Arc<Value>, StepError> {
    let Some(plan) = state[item].task.as_ref().and_then(|task| task.current.as_ref()) else {
        return Ok(Arc::default());
    };
    if let Some(result) = &plan.expansion.result {
        return outcome::recordable(result.render(&state.scope_in(item)))
            .map_err(|error| StepError::failed(format_args!("its `result` cannot be evaluated: {error}")));
    }
    let takes_part = |step: &ItemId| !state[*step].is_companion();
    let completed = |step: &ItemId| state[*step].phase == Phase::Completed && takes_part(step);
    let earlier =
        || state[item].children().iter().copied().rfind(completed).filter(|_| plan.expansion.method.is_none());
    let last = plan.steps().rfind(takes_part).or_else(earlier);
    Ok(last.filter(completed).and_then(|last| state[last].output.clone()).unwrap_or_default())
}

pub(super) fn case(state: &State) -> Event {
    match (state.halt.clone(), state.failures()) {
        (Some((status, reason)), _) => Event::CaseEnded { status, reason: Some(reason) },
        (None, Some(reason)) => Event::CaseEnded { status: CaseStatus::Failed, reason: Some(reason) },
        (None, None) => Event::CaseEnded { status: CaseStatus::Completed, reason: None },
    }
}
