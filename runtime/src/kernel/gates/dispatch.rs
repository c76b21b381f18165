//! The fifth gate: records the verdict, as an effect to perform or as a plan to follow.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

use planwright_common_spi::Suggestion;
use planwright_engine_api::{
    AdaptationCause, CapabilityName, Definition, Expansion, Intent, Period, Risk, Scope, StepError, StrategyId,
    TaskNode, Template, Timestamp, Variable, Wait, WorkerSpec,
};
use serde_json::Value;

use super::{Proposal, Question, Topic, Verdict, finish, human, outcome, policy::Hold};
use crate::kernel::{
    Event, ItemId, State,
    state::{Kind, Phase},
};

pub(super) fn dispatch(state: &State, question: &Question, verdict: Verdict, now: Timestamp) -> Vec<Event> {
    let item = question.item;
    let proposal = match verdict {
        Verdict::Allow(proposal) => proposal,
        // A rejection would end it as if nothing had happened.
        Verdict::Hold(_, Hold { reason, .. }) if state[item].action.unsure && state.counts_for_undo(item) => {
            return vec![deny(state, question, StepError::failed(format_args!("it now needs approval: {reason}")))];
        }
        Verdict::Hold(input, Hold { reason, expires, quorums }) => {
            let expires = expires.map(|period| now + period.duration());
            return vec![Event::StepHeld { item, request: state.next_request(), input, reason, expires, quorums }];
        }
        Verdict::Amend(events) => return events,
        Verdict::Deny(error) => return vec![deny(state, question, error)],
    };
    vec![match proposal {
        Proposal::Await => return Vec::new(),
        Proposal::Enter { input } => return enter(state, item, input),
        Proposal::Heed(Suggestion::Plan { strategy, expansion, .. }) => {
            return adopt(state, question, strategy, &expansion);
        }
        Proposal::Heed(Suggestion::Calls { thinking, calls, .. }) => {
            Event::TurnTaken { item, thinking, calls: calls.into() }
        }
        Proposal::Heed(Suggestion::Answer(thinking)) if state[item].is_root() && state.takes_ticks(item) => {
            Event::TurnPassed { item, thinking, reason: None }
        }
        Proposal::Heed(Suggestion::Answer(text)) => match Arc::new(Value::String(text)) {
            output if state[item].is_root() => Event::GoalAchieved { item, output },
            output => outcome::completed(state, item, output),
        },
        unknown @ (Proposal::Heed(_) | Proposal::Rethink(_) | Proposal::Escalate) => {
            deny(state, question, StepError::failed(format_args!("{unknown:?} cannot be followed")))
        }
        Proposal::Act { input } => act(state, item, input, now).unwrap_or_else(|it| outcome::failed(state, item, it)),
        Proposal::Record => outcome::completed(state, item, Arc::default()),
        Proposal::Skip => Event::StepSkipped { item },
        Proposal::Follow { leader } => Event::ResultClaimed { item, from: leader },
        Proposal::Take { leader, output } if state[leader].phase == Phase::Completed => {
            outcome::taken(state, item, leader, output)
        }
        Proposal::Take { output, .. } => outcome::worked(state, item, output),
        Proposal::Consult if state[item].kind == Kind::Pursuit => Event::TurnRequested { item },
        Proposal::Consult => Event::PlanningRequested { item, cause: question.cause().cloned() },
        Proposal::Ask(call) => Event::ModelAsked { item, call },
        Proposal::Refer { model, reason } => Event::ProposalHeld { item, request: state.next_request(), model, reason },
    }]
}

fn deny(state: &State, question: &Question, error: StepError) -> Event {
    let item = question.item;
    match &question.topic {
        Topic::Step if state[item].action.unsure => {
            let reason = format!("an attempt may have done the work, and it cannot be tried again: {error}");
            Event::StepInDoubt { item, request: state.next_request(), reason }
        }
        Topic::Step | Topic::Overdue => outcome::failed(state, item, error),
        Topic::Call(call) => Event::ModelFailed { item, call: call.clone(), reason: error.message },
        Topic::Goals(_) => Event::ReflectionFailed { item, reason: error.message },
        Topic::Next { heard: Some(_), .. } if state.takes_ticks(item) => {
            Event::TurnPassed { item, thinking: String::new(), reason: Some(error.message) }
        }
        Topic::Next { .. } if state[item].kind == Kind::Pursuit => {
            Event::PlanningFailed { item, reason: error.message }
        }
        Topic::Next { .. } if question.may_keep_plan(state) => Event::PlanKept { item },
        Topic::Next { cause, .. } => finish::unplanned(state, item, no_plan(cause.as_deref(), &error)),
    }
}

fn act(state: &State, item: ItemId, input: Arc<Value>, now: Timestamp) -> Result<Event, StepError> {
    match state.worker_spec(item) {
        Some(WorkerSpec::Wait(wait)) => begin_wait(state, item, wait, input, now),
        Some(WorkerSpec::Human(human)) => human::offer(state, item, human, input, now),
        _ => Ok(Event::StepStarted { item, input: state[item].input.is_none().then_some(input) }),
    }
}

fn begin_wait(state: &State, item: ItemId, wait: &Wait, input: Arc<Value>, now: Timestamp) -> Result<Event, StepError> {
    if wait.world && !state.agent_of(item).ticks() {
        return Err(StepError::failed("the world answers with a tick, and its agent does not tick"));
    }
    let scope = state.facts_at(item).bind(Variable::Input, &input);
    let text = |setting: &Option<Template>| {
        setting.as_ref().map(|it| it.render_text(&scope)).transpose().map_err(StepError::failed)
    };
    let event = text(&wait.event)?;
    let period = text(&wait.period)?.map(|text| text.parse::<Period>()).transpose().map_err(StepError::failed)?;
    let timeout = state.capability(item).and_then(|capability| capability.timeout);
    let [until, expires] = [period, timeout].map(|period| period.map(|period| now + period.duration()));
    Ok(Event::StepWaiting { item, request: state.next_request(), input: Some(input), event, until, expires })
}

/// Lets what an item holds run. A task starts without its plan if the predictions that chose that plan have proved wrong.
fn enter(state: &State, item: ItemId, params: Arc<Value>) -> Vec<Event> {
    let scope = state.facts_at(item).bind(Variable::Params, &params);
    let assumptions = state[item].expansion().into_iter().flat_map(|expansion| &expansion.assumes);
    let wrong = assumptions.into_iter().find(|assumption| !assumption.stands(&scope));
    let discarded = wrong.map(|assumption| Event::PlanDiscarded { item, guard: assumption.when.clone() });
    let started = match state[item].is_root() {
        true => Event::GoalStarted { item },
        false => Event::StepStarted { item, input: Some(params) },
    };
    [started].into_iter().chain(discarded).collect()
}

/// One flat event for each task of the tree, so that no event nests as deep as the tree does.
fn adopt(state: &State, question: &Question, strategy: Option<StrategyId>, root: &Expansion) -> Vec<Event> {
    let mut tree = Vec::new();
    let mut queue = VecDeque::from([(question.item, root)]);
    let mut next = state.items.len();
    while let Some((item, expansion)) = queue.pop_front() {
        for (position, node) in expansion.nodes().iter().enumerate() {
            if let TaskNode::Compound(task) = &node.task {
                queue.extend(task.expansion.as_deref().map(|inner| (ItemId(next + position), inner)));
            }
        }
        next += expansion.nodes().len();
        tree.push((item, expansion));
    }

    let goal = &state.goal_of(question.item).goal;
    let mut writes = writes(&state.definition, tree.iter().map(|(_, expansion)| *expansion));
    writes.retain(|capability| goal.may_use(capability));
    let revision = question.cause().map(|_| state.goal_of(question.item).revision + 1);
    let passed_over = match &question.topic {
        Topic::Next { heard: Some(heard), .. } => heard.passed_over.clone(),
        _ => Vec::new(),
    };
    let mut of_root = (strategy, passed_over, revision, writes);
    let events = tree.into_iter().map(|(item, expansion)| {
        let (strategy, passed_over, revision, writes) = std::mem::take(&mut of_root);
        Event::PlanAdopted { item, strategy, passed_over, revision, writes, expansion: Arc::new(expansion.shallow()) }
    });
    events.collect()
}

/// The capabilities other than `read` that these plans use, or that an intent or a task left for later could come to use.
fn writes<'a>(definition: &'a Definition, tree: impl Iterator<Item = &'a Expansion>) -> Vec<CapabilityName> {
    let (mut targets, mut undecided) = (BTreeSet::new(), BTreeSet::new());
    let offered = |scope: &'a Option<Vec<CapabilityName>>| match scope {
        Some(names) => names.iter().map(CapabilityName::as_str).collect(),
        None => definition.capabilities.names().collect::<Vec<_>>(),
    };
    for node in tree.flat_map(Expansion::nodes) {
        match (&node.task, node.intent()) {
            (_, Some(Intent { capabilities, .. })) => targets.extend(offered(capabilities)),
            (TaskNode::Leaf(_), None) if node.is_bookkeeping() => {}
            (TaskNode::Leaf(_), None) => _ = targets.insert(node.target()),
            (TaskNode::Compound(task), None) if task.expansion.is_some() => {}
            (TaskNode::Compound(task), None) if task.inline_methods.is_none() && !undecided.insert(&task.name) => {}
            (TaskNode::Compound(task), None) => {
                for step in definition.reachable_steps(task.methods(definition)) {
                    targets.extend(
                        step.intent
                            .as_ref()
                            .map_or_else(|| vec![step.target.as_str()], |_| offered(&step.capabilities)),
                    );
                }
            }
        }
    }
    let capabilities = targets.into_iter().filter_map(|name| definition.capabilities.get(name));
    capabilities.filter(|it| it.effective_risk() != Risk::Read).map(|it| it.name.clone()).collect()
}

fn no_plan(cause: Option<&AdaptationCause>, why: &StepError) -> String {
    match (cause, why.message.is_empty()) {
        (None, true) => "no plan was found".to_owned(),
        (None, false) => format!("no plan: {why}"),
        (Some(cause), true) => cause.to_string(),
        (Some(cause), false) => format!("{cause}; and there is no other plan: {why}"),
    }
}
