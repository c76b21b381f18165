//! The second gate, System 1: gathers proposals. A ready step proposes itself; otherwise planners or models are asked.

use std::sync::Arc;

use planwright_common_spi::Suggestion;
use planwright_engine_api::{ReviewedPlans, Scope, StepError, Variable};
use serde_json::Value;

use super::{Heard, Proposal, Proposals, Question, Topic, decide, outcome};
use crate::kernel::{
    ItemId, State, Vote,
    state::{Kind, Phase, Role},
};

/// The proposals for a question, or why there are none.
pub(super) fn neuro(state: &State, question: &Question) -> Result<Proposals, StepError> {
    let item = question.item;
    match &question.topic {
        Topic::Step => step(state, item).map(Proposals::One),
        Topic::Overdue => Ok(Proposals::One(Proposal::Escalate)),
        Topic::Call(call) => Ok(Proposals::One(Proposal::Ask(call.clone()))),
        Topic::Goals(conclusions) => {
            conclusions.clone().map(Proposal::Rethink).map(Proposals::One).map_err(StepError::failed)
        }
        Topic::Next { heard: None, .. } => unprompted(state, question).map(Proposals::One),
        Topic::Next { heard: Some(Heard { voter: Some(voter), vote, .. }), .. }
            if state.consensus_for(item).is_some() =>
        {
            let earlier = state[item].task.iter().flat_map(|task| &task.votes).cloned();
            Ok(Proposals::Poll(earlier.chain([(voter.clone(), valid(state, question, vote))]).collect()))
        }
        Topic::Next { heard: Some(Heard { vote, .. }), .. } => heed(vote).map(Proposals::One),
    }
}

fn step(state: &State, id: ItemId) -> Result<Proposal, StepError> {
    let item = &state[id];
    if let Phase::Following(leader) = item.phase
        && let Some(output) = &state[leader].output
    {
        return Ok(Proposal::Take { leader, output: Arc::clone(output) });
    }
    let input = match &item.input {
        Some(fixed) => Arc::clone(fixed),
        None if is_skipped(state, id)? => return Ok(Proposal::Skip),
        None => input(state, id)?,
    };
    if item.kind != Kind::Action {
        return Ok(Proposal::Enter { input });
    }
    if item.node().is_bookkeeping() {
        return Ok(Proposal::Record);
    }
    let spare = if item.is_under_way() || item.action.leader.is_some() { None } else { state.spare_for(id, &input) };
    Ok(spare.map_or(Proposal::Act { input }, |leader| Proposal::Follow { leader }))
}

/// `when` is asked once for the whole step, unless it names `item`.
fn is_skipped(state: &State, id: ItemId) -> Result<bool, StepError> {
    let (item, flow) = (&state[id], state[id].node().flow());
    let asked_here = match flow.filters() {
        true => item.parent.is_some_and(|parent| state[parent].kind == Kind::Each) && item.role != Role::Undo,
        false => item.role == Role::Step,
    };
    let holds = flow.when.as_ref().filter(|_| asked_here).map_or(Ok(true), |when| when.holds(&state.scope_at(id)));
    holds
        .map(|holds| !holds)
        .map_err(|error| StepError::failed(format_args!("its `when` cannot be evaluated: {error}")))
}

fn input(state: &State, id: ItemId) -> Result<Arc<Value>, StepError> {
    let (node, scope) = (state[id].node(), state.scope_at(id));
    match (state[id].kind, &node.flow().for_each) {
        (Kind::Each, Some(list)) => match outcome::recordable(list.render(&scope))? {
            list if list.is_array() => Ok(list),
            other => Err(StepError::failed(format_args!("`for_each` needs a list, and got {:.80}", other.to_string()))),
        },
        (Kind::Repeat, _) => Ok(Arc::default()),
        _ => outcome::recordable(node.input(&state.definition).render(&scope)),
    }
}

/// What there is to propose before anybody has been asked.
fn unprompted(state: &State, question: &Question) -> Result<Proposal, StepError> {
    let item = &state[question.item];
    match (item.task.as_ref().and_then(|task| task.referred()), &state.definition.reviewed) {
        (Some(approved), _) => heed(approved),
        (None, Some(reviewed)) if item.kind == Kind::Task => as_reviewed(state, question, reviewed),
        (None, _) => Ok(Proposal::Consult),
    }
}

/// A task that could not be decomposed ahead has no reviewed plan, and gets one from its methods.
fn as_reviewed(state: &State, question: &Question, reviewed: &ReviewedPlans) -> Result<Proposal, StepError> {
    if question.cause().is_some() {
        return Err(StepError::failed("a reviewed plan is not revised"));
    }
    let (item, goal) = (question.item, state.goal_of(question.item));
    let Some(plan) = reviewed.get(&goal.agent, &goal.goal.name, &state.full_id(item)) else {
        return Ok(Proposal::Consult);
    };
    let params = state[item].input.clone().unwrap_or_default();
    match plan.expansion.assumes.iter().find(|it| !it.stands(&state.facts_at(item).bind(Variable::Params, &params))) {
        Some(wrong) => {
            Err(StepError::failed(format_args!("the reviewed plan needs `{}` to be {}", wrong.when, wrong.held)))
        }
        None => Ok(Proposal::Heed(Suggestion::plan(plan.strategy.clone(), plan.expansion.clone()))),
    }
}

/// The vote, unless it is for something that could not run.
fn valid(state: &State, question: &Question, vote: &Vote) -> Vote {
    match vote {
        Vote::For(Suggestion::Plan { expansion, .. }) if let Err(error) = decide::sound(state, question, expansion) => {
            Vote::Void(error.message)
        }
        Vote::For(faulty @ Suggestion::Calls { calls, .. }) if calls.iter().any(|call| call.fault.is_some()) => {
            Vote::Faulty(faulty.clone())
        }
        _ => vote.clone(),
    }
}

fn heed(vote: &Vote) -> Result<Proposal, StepError> {
    match vote {
        Vote::For(suggestion) | Vote::Faulty(suggestion) => Ok(Proposal::Heed(suggestion.clone())),
        Vote::Void(reason) => Err(StepError::failed(reason)),
    }
}
