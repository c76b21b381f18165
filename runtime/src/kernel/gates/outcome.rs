//! What the end of an attempt means for its step: done, failed, to be tried again, or in doubt.

use std::{fmt::Display, sync::Arc, time::Duration};

use planwright_common_spi::WorkError;
use planwright_engine_api::{
    Capability, ErrorKind, EvalError, Excess, MAX_VALUE_DEPTH, Memory, Note, Period, Remember, Scope, StepError,
    Template, Variable, nests_too_deep,
};
use serde_json::{Map, Value};

use crate::kernel::{
    Event, ItemId, Moment, Outcome, State,
    phrases::attribution,
    state::{Kind, Role},
};

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// The longest wait that a worker may ask for. A driver sleeps through it, and does not let the case go.
const LONGEST_WAIT_ASKED: Duration = Duration::from_secs(60);

pub(super) fn attempt_ended(state: &State, item: ItemId, outcome: Outcome, moment: Moment) -> Event {
    let Some(capability) = state.capability(item) else {
        return failed(state, item, StepError::failed("it has no capability"));
    };
    let at_once = |reason: &str, unsure| Event::RetryScheduled {
        item,
        until: moment.at,
        reason: reason.to_owned(),
        counted: false,
        unsure,
        reroute: false,
    };
    let in_doubt = |reason: String| Event::StepInDoubt { item, request: state.next_request(), reason };
    let timed_out = |words: Option<String>| {
        format!("it timed out after {}{}", capability.effective_timeout(), attribution(None, words.as_deref()))
    };
    let asked = match &outcome {
        Outcome::Error(WorkError::TryAgain { after: Some(wait), .. }) => wait.duration(),
        _ => Duration::ZERO,
    };
    let again =
        |kind, reason, unsure| retry(state, item, capability, StepError::new(kind, reason), unsure, asked, moment);
    let interrupted = match state.is_queued(item) {
        true => "the process that had taken it stopped, or was lost, while it was running",
        false => "its driver was lost while it was running",
    };
    let writes = state.is_write(item);

    if let Some(reason) = cause_to_reroute(state, item, capability, &outcome, timed_out) {
        return Event::RetryScheduled { item, until: moment.at, reason, counted: true, unsure: false, reroute: true };
    }

    match (outcome, capability.is_repeatable()) {
        (Outcome::Done(output), _) => worked(state, item, output),
        (Outcome::Error(WorkError::Failed(reason)), _) => failed(state, item, StepError::failed(reason)),
        (Outcome::Error(WorkError::TryAgain { reason, .. }), _) => again(ErrorKind::Failed, reason, false),
        (Outcome::Error(WorkError::Unknown(reason)), true) => again(ErrorKind::Failed, reason, writes),
        (Outcome::Error(WorkError::Unknown(reason)), false) => in_doubt(reason),
        (Outcome::TimedOut(words), true) => again(ErrorKind::Timeout, timed_out(words), writes),
        (Outcome::TimedOut(words), false) => in_doubt(timed_out(words)),
        // A crash is not the step's fault. Were it counted, a crash could fail a case that would have completed.
        (Outcome::Interrupted, true) => at_once(interrupted, writes),
        (Outcome::Interrupted, false) => in_doubt(interrupted.to_owned()),
        (Outcome::NotStarted, _) if state.is_queued(item) => at_once("it left its queue before it had begun", false),
        (Outcome::NotStarted, _) => at_once("its driver stopped before it had begun", false),
    }
}

/// Another worker knows nothing of this one's idempotency keys, so it gets only what cannot have been done already.
fn cause_to_reroute(
    state: &State,
    item: ItemId,
    capability: &Capability,
    outcome: &Outcome,
    timed_out: impl Fn(Option<String>) -> String,
) -> Option<String> {
    let (action, clearance) = (&state[item].action, state[item].clearance());
    clearance.eligible().find(|&other| clearance.worker.as_ref() != Some(other))?;
    let is_harmless = capability.is_repeatable() && !state.is_write(item);
    match outcome {
        _ if action.unsure || action.used + 1 >= capability.effective_attempts() => None,
        Outcome::Error(WorkError::TryAgain { reason, .. }) => Some(reason.clone()),
        Outcome::Error(WorkError::Failed(reason)) => capability.is_repeatable().then(|| reason.clone()),
        Outcome::Error(WorkError::Unknown(reason)) => is_harmless.then(|| reason.clone()),
        Outcome::TimedOut(words) => is_harmless.then(|| timed_out(words.clone())),
        Outcome::Done(output) => is_harmless.then(|| unusable_output(state, item, output)).flatten(),
        Outcome::Interrupted | Outcome::NotStarted => None,
    }
}

fn retry(
    state: &State,
    item: ItemId,
    capability: &Capability,
    mut error: StepError,
    unsure: bool,
    asked: Duration,
    moment: Moment,
) -> Event {
    let used = state[item].action.used + 1;
    if asked > LONGEST_WAIT_ASKED {
        error.message += &format!(" (it asked for a wait of {}, and a minute is the most)", Period::from(asked));
    }
    if used >= capability.effective_attempts() {
        error.message = format!("{} (attempt {used} of {used})", error.message);
        return failure(state, item, error, None, unsure);
    }
    // Up to a quarter more, so that steps that failed together do not come back together.
    let spread = 1.0 + f64::from(moment.entropy as u8) / 1024.0;
    let backoff = FIRST_BACKOFF.saturating_mul(1 << (used - 1).min(16)).mul_f64(spread).min(LONGEST_BACKOFF);
    Event::RetryScheduled {
        item,
        until: moment.at + backoff.max(asked.min(LONGEST_WAIT_ASKED)),
        reason: error.message,
        counted: true,
        unsure,
        reroute: false,
    }
}

/// The work was done. If its output is of no use the step fails, but keeps it, so that no revision does it again.
pub(super) fn worked(state: &State, item: ItemId, output: Arc<Value>) -> Event {
    let aftermath = match unusable_output(state, item, &output) {
        Some(fault) => Err(StepError::failed(fault)),
        None => aftermath(state, item, &output),
    };
    match aftermath {
        Ok(aftermath) => completion(state, item, output, aftermath),
        Err(error) => {
            let output = if nests_too_deep(&output) { Arc::new(output.to_string().into()) } else { output };
            failure(state, item, error, Some(output), false)
        }
    }
}

/// A step that has its output without having acted, and so has no effects.
pub(super) fn completed(state: &State, item: ItemId, output: Arc<Value>) -> Event {
    completion(state, item, output, Aftermath::default())
}

/// A step takes the result of one that completed. Its effects have been written, but a new scope has yet to hear of it.
pub(super) fn taken(state: &State, item: ItemId, leader: ItemId, output: Arc<Value>) -> Event {
    let is_new_scope = state.scope_holder(item) != state.scope_holder(leader);
    let keeps = is_new_scope.then(|| aftermath(state, item, &output).ok()?.keeps).flatten();
    completion(state, item, output, Aftermath { keeps, ..Aftermath::default() })
}

pub(super) fn failed(state: &State, item: ItemId, error: StepError) -> Event {
    failure(state, item, error, None, false)
}

/// An undo that fails leaves the world half done, so it waits for a person.
fn failure(state: &State, item: ItemId, error: StepError, output: Option<Arc<Value>>, unsure: bool) -> Event {
    match state[item].role {
        Role::Undo => {
            Event::StepInDoubt { item, request: state.next_request(), reason: format!("the undo failed: {error}") }
        }
        // Its undo must run if it happened, and must not if it did not. A later attempt says nothing of an earlier one.
        _ if output.is_none() && (unsure || state[item].action.unsure) && state.counts_for_undo(item) => {
            Event::StepInDoubt { item, request: state.next_request(), reason: error.message }
        }
        Role::Step | Role::Pass(_) => Event::StepFailed { item, error, output, unsure },
    }
}

pub(in crate::kernel) fn unusable_output(state: &State, item: ItemId, output: &Value) -> Option<String> {
    if let Some(excess) = Excess::of(output) {
        return Some(format!("the output {excess}"));
    }
    let violations: Vec<_> =
        state.capability(item)?.output.as_ref()?.violations(output).iter().map(ToString::to_string).collect();
    (!violations.is_empty()).then(|| format!("the output breaks its schema: {}", violations.join("; ")))
}

/// A rendered value, if it has one that a journal could give back.
pub(super) fn recordable(rendered: Result<Value, EvalError>) -> Result<Arc<Value>, StepError> {
    match rendered.map_err(StepError::failed)? {
        value if nests_too_deep(&value) => {
            Err(StepError::failed(format_args!("a value nests more than {MAX_VALUE_DEPTH} levels deep")))
        }
        value => Ok(Arc::new(value)),
    }
}

/// What a capability says must follow from its work.
#[derive(Default)]
struct Aftermath {
    effects: Map<String, Value>,
    keeps: Option<Arc<Value>>,
    memory: Option<Arc<Memory>>,
    warning: Option<String>,
}

fn aftermath(state: &State, item: ItemId, output: &Value) -> Result<Aftermath, StepError> {
    let (Some(capability), Some(input)) = (state.capability(item), &state[item].input) else {
        return Ok(Aftermath::default());
    };
    let before = state.facts_at(item).bind(Variable::Input, input);
    let after = before.bind(Variable::Output, output);
    let scope = after.bind(Variable::State, state.kept(item).map_or(&Value::Null, |kept| &kept.state));
    let render = |what: &dyn Display, template: &Template| {
        recordable(template.render(&scope))
            .map_err(|error| StepError::failed(format_args!("its {what} cannot be evaluated: {error}")))
    };
    let effect = |(key, template): (&str, &Template)| {
        render(&format_args!("effect on `{key}`"), template).map(|value| (key.to_owned(), Arc::unwrap_or_clone(value)))
    };
    let memory = |Remember { text, importance, .. }: &Remember| -> Result<_, StepError> {
        let text = match &*render(&"`remember`", text)? {
            Value::Null => String::new(),
            Value::String(text) => Note::brief(text),
            other => Note::brief(&other.to_string()),
        };
        Ok((!text.is_empty()).then(|| Arc::new(Memory::new(text, importance.unwrap_or(5), state.agent_of(item).now()))))
    };
    // No later step hangs on a memory, so a slip in one is no reason to take the work back.
    let memory = capability.remember.as_ref().map_or(Ok(None), memory);
    Ok(Aftermath {
        effects: capability.effects.iter().map(effect).collect::<Result<_, _>>()?,
        keeps: capability.keeps.as_ref().map(|keeps| render(&"`keeps`", keeps)).transpose()?,
        warning: memory.as_ref().err().map(|error| format!("nothing is remembered of `{}`: {error}", capability.name)),
        memory: memory.unwrap_or_default(),
    })
}

/// Each run of a `repeat` saves, but of a `for_each` only the whole list is saved.
fn completion(
    state: &State,
    item: ItemId,
    output: Arc<Value>,
    Aftermath { effects, keeps, memory, warning }: Aftermath,
) -> Event {
    let node = state[item].node();
    let is_one_item = node.flow().for_each.is_some() && state[item].kind != Kind::Each;
    let save = node.saves_to(&state.definition).filter(|_| !is_one_item).map(str::to_owned);
    Event::StepCompleted { item, output, effects, gives: node.gives.clone(), save, keeps, memory, warning }
}
