//! The fourth gate, System 2: scope, schema, precondition, rating, policy, routing and budget. Whatever it cannot evaluate, it refuses.

use std::{fmt::Display, sync::Arc};

use planwright_common_spi::Suggestion;
use planwright_engine_api::{
    Capability, ErrorKind, Excess, Expansion, Likeness, Note, PlanCheck, Scope, StepError, Timestamp, Variable,
};
use serde_json::Value;

use super::{
    Gates, Proposal, Question, Verdict, human, policy, rating, rethink,
    routing::{self, Doubt},
    subject::Subject,
    turn,
};
use crate::kernel::{Event, ItemId, State, state::Kind};

pub(super) fn decide(
    state: &State,
    question: &Question,
    mut proposal: Proposal,
    gates: &Gates,
    now: Timestamp,
) -> Verdict {
    let item = question.item;
    let passed = match &mut proposal {
        Proposal::Act { input } => return action(state, item, input, gates).unwrap_or_else(Verdict::Deny),
        Proposal::Rethink(conclusions) => return Verdict::Amend(rethink::decide(state, item, conclusions.clone())),
        Proposal::Escalate => match human::escalate(state, item, gates) {
            Some(events) => return Verdict::Amend(events),
            None => Err(StepError::new(ErrorKind::Timeout, "nobody answered it in time")),
        },
        Proposal::Record => needs(state, item),
        Proposal::Consult => within_revisions(state, question).and_then(|()| within_turns(state, item)),
        Proposal::Ask(call) => state
            .spending
            .objection(item, call, &state.definition.limits, now)
            .map(StepError::failed)
            .map_or(Ok(()), Err),
        Proposal::Heed(Suggestion::Plan { expansion, .. }) => within_revisions(state, question)
            .and_then(|()| sound(state, question, expansion))
            .and_then(|()| within_steps(state, item, expansion.nodes().len()))
            .and_then(|()| changes_something(state, question, expansion)),
        Proposal::Enter { input } if state[item].kind == Kind::Each => {
            within_steps(state, item, input.as_array().map_or(0, Vec::len))
        }
        // In a world that moves, the same call may well end another way.
        Proposal::Heed(Suggestion::Calls { .. }) if state.takes_ticks(item) => Ok(()),
        // Each call that is left comes here again, as an action.
        Proposal::Heed(Suggestion::Calls { calls, .. }) => turn::refuse_repeats(state, item, calls),
        // None of these touches the world.
        Proposal::Heed(_)
        | Proposal::Enter { .. }
        | Proposal::Skip
        | Proposal::Follow { .. }
        | Proposal::Take { .. }
        | Proposal::Await
        | Proposal::Refer { .. } => Ok(()),
    };
    passed.map_or_else(Verdict::Deny, |()| Verdict::Allow(proposal))
}

/// An action that has to be rated, informed or routed first comes here again once that is on record.
fn action(state: &State, item: ItemId, input: &Arc<Value>, gates: &Gates) -> Result<Verdict, StepError> {
    let name = state[item].node().target();
    let capability = state.capability(item).filter(|capability| state.may_use(item, &capability.name));
    let capability =
        capability.ok_or_else(|| StepError::new(ErrorKind::Denied, format!("the goal may not use `{name}`")))?;
    refuse_if_any("the input breaks its schema", capability.input.iter().flat_map(|schema| schema.violations(input)))?;
    // An attempt that may have done the work has met its precondition, and may well have changed it.
    if !state[item].action.unsure {
        needs(state, item)?;
        precondition(capability, &state.facts_at(item).bind(Variable::Input, input))?;
    }
    let (subject, clearance) = (Subject { state, item, capability, input }, state[item].clearance());
    let (input, first) = (Arc::clone(input), |event| Ok(Verdict::Amend(vec![event])));

    let ratings = if clearance.ratings.is_empty() { rating::rate(subject, gates) } else { Vec::new() };
    if !ratings.is_empty() {
        return first(Event::StepRated { item, input, ratings });
    }
    let is_lifted = |hold: &policy::Hold| {
        state[item].action.approved && hold.quorums.iter().all(|quorum| quorum.is_met(&clearance.approved_by))
    };
    if let Some(hold) = policy::judge(subject, &gates.guards)?.filter(|hold| !is_lifted(hold)) {
        return Ok(Verdict::Hold(input, hold));
    }
    let is_unrouted = clearance.worker.is_none() && capability.is_routed();
    if state.recollection(item).is_none() {
        let cue = cue(subject)?;
        if cue.is_some() || is_unrouted {
            return first(Event::RecallRequested { item, input: state[item].input.is_none().then_some(input), cue });
        }
    }
    if is_unrouted {
        return first(routing::route(subject, state.candidates_for(item, capability), gates, Doubt::Holds)?);
    }
    Ok(match clearance.open_escalation() {
        Some(reason) => Verdict::Hold(input, policy::Hold::new(reason)),
        None => Verdict::Allow(Proposal::Act { input }),
    })
}

fn cue(Subject { state, item, capability, input }: Subject<'_>) -> Result<Option<String>, StepError> {
    let cue = capability.recall.as_ref().filter(|_| state.agent_of(item).descriptor.memory.lasting);
    cue.map(|cue| cue.render_text(&state.facts_at(item).bind(Variable::Input, input)).map(|it| Note::brief(&it)))
        .transpose()
        .map_err(|error| StepError::failed(format_args!("its `recall` cannot be evaluated: {error}")))
}

fn needs(state: &State, item: ItemId) -> Result<(), StepError> {
    let unmet = state[item].node().needs.iter().find(|need| !state.facts_at(item).agrees_with(need));
    unmet.map_or(Ok(()), |need| Err(StepError::unmet(need.clone())))
}

fn precondition(capability: &Capability, scope: &dyn Scope) -> Result<(), StepError> {
    let Some(requires) = &capability.requires else { return Ok(()) };
    match requires.holds(scope) {
        Ok(true) => Ok(()),
        Ok(false) => Err(StepError::failed(format_args!("it requires `{requires}`, which is false"))),
        Err(error) => {
            Err(StepError::failed(format_args!("it requires `{requires}`, which cannot be evaluated: {error}")))
        }
    }
}

fn within_revisions(state: &State, question: &Question) -> Result<(), StepError> {
    let limit = state.definition.limits.revisions;
    match question.cause().is_some() && state.revisions_at(question.item) >= limit {
        true => Err(StepError::failed(format_args!("the goal has reached `limits.revisions` ({limit})"))),
        false => Ok(()),
    }
}

/// Loops, and tasks that are decomposed as they run, can multiply. The case of an agent that ticks grows for ever.
fn within_steps(state: &State, item: ItemId, more: usize) -> Result<(), StepError> {
    let earlier = if state.agent_of(item).ticks() { 0 } else { state.steps };
    Excess::of_steps(earlier + more).map_or(Ok(()), |excess| Err(StepError::failed(format_args!("the case {excess}"))))
}

fn within_turns(state: &State, item: ItemId) -> Result<(), StepError> {
    match state[item].node().intent().and_then(|intent| intent.max_turns) {
        Some(limit) if state[item].rounds() >= limit => {
            Err(StepError::failed(format_args!("there is no answer after {limit} turns (`max_turns`)")))
        }
        _ => Ok(()),
    }
}

/// Whether a plan passes the checker, and is not one that has failed.
pub(super) fn sound(state: &State, question: &Question, expansion: &Expansion) -> Result<(), StepError> {
    let item = question.item;
    let request = question.cause().and_then(|cause| state.request_for(item, Some(cause)));
    if request.is_some_and(|request| request.has_failed(expansion)) {
        return Err(StepError::failed("the plan that was proposed has already failed"));
    }
    let completed = state.completed_steps(item);
    let check = PlanCheck::new(&state.definition).goal(&state.goal_of(item).goal).completed(&completed);
    refuse_if_any("the plan is defective", check.depth(state[item].depth).expansion(expansion))
}

/// To say again what remains of a plan is no revision.
fn changes_something(state: &State, question: &Question, expansion: &Expansion) -> Result<(), StepError> {
    let current = state[question.item].task.as_ref().and_then(|task| task.current.as_ref());
    let remainder = current.filter(|_| question.may_keep_plan(state)).map(|it| state.remainder(it));
    match remainder.is_some_and(|remainder| remainder == expansion.plan.as_ref().map(Likeness::of).unwrap_or_default())
    {
        true => Err(StepError::failed("it is the same plan")),
        false => Ok(()),
    }
}

fn refuse_if_any(what: &str, faults: impl IntoIterator<Item = impl Display>) -> Result<(), StepError> {
    let faults: Vec<String> = faults.into_iter().map(|fault| fault.to_string()).collect();
    if faults.is_empty() { Ok(()) } else { Err(StepError::failed(format_args!("{what}: {}", faults.join("; ")))) }
}
