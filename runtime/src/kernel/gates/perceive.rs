//! The first gate: drops what is stale, records what has happened, and passes on what calls for a choice.

use std::sync::Arc;

use planwright_common_spi::{CaseStatus, Decomposed, Decomposition, ModelReply, Suggestion};
use planwright_engine_api::{AdaptationCause, Context, Definition, ErrorKind, ModelName, StepError};

use super::{Heard, Perception, Question, Topic, finish, inbox, observe, outcome, turn};
use crate::kernel::{
    Due, Event, ItemId, ModelCall, Moment, Outcome, Payload, Receipt, ReceiptKind, Relay, State, Vote,
    state::{Kind, Phase, Planning},
};

pub(super) fn perceive(state: &State, payload: Payload, moment: Moment, depth: u32) -> Perception {
    let awaited = |item, base| state.awaited_base(item) == Some(base);
    match payload {
        Payload::Start(definition) if state.events() == 0 => Perception::Facts(start(definition, moment)),
        Payload::Message(message) => Perception::Facts(inbox::read(state, message, moment.at)),
        Payload::Observed { agent, observation } => Perception::Facts(observe::read(state, agent, observation)),
        Payload::Reflected { item, base, conclusions } if awaited(item, base) => {
            Perception::Question(Question { item, topic: Topic::Goals(conclusions) })
        }
        Payload::Due(due) if state.is_due(due, moment.at) => perceive_due(state, due, moment, depth),
        Payload::Worked { item, attempt, outcome } => perceive_result(state, item, attempt, outcome, moment),
        Payload::Relay(relay) => perceive_relay(state, relay, moment),
        Payload::Planned { item, base, voter, answer } if awaited(item, base) => {
            heard(state, item, plan(voter, answer))
        }
        Payload::Replied { item, base, voter, reply } if awaited(item, base) => {
            let vote = reply.and_then(|reply| turn::read(state, item, &reply)).map_or_else(Vote::Void, Vote::For);
            heard(state, item, Heard { voter: Some(voter), vote, passed_over: Vec::new() })
        }
        Payload::Asking { item, base, call } if awaited(item, base) && !state.spending.is_answered(item, &call) => {
            Perception::Question(Question { item, topic: Topic::Call(call) })
        }
        Payload::Answered { item, base, call, reply } if awaited(item, base) && state.spending.is_out(item, &call) => {
            fact(answered(state, item, call, reply))
        }
        Payload::Recalled { item, notes } if state.is_recalling(item) => {
            fact(Event::Recalled { item, recollection: Arc::new(state.digest(item, notes)) })
        }
        Payload::Kept { through, result } if state.learning.lessons.front().is_some_and(|(seq, _)| *seq <= through) => {
            fact(match result {
                Ok(()) => Event::LessonsKept { through },
                Err(reason) => Event::MemoryFailed { reason, through: Some(through) },
            })
        }
        Payload::MemoryFault(reason) if state.ending.is_none() && !state.learning.warnings.contains(&reason) => {
            fact(Event::MemoryFailed { reason, through: None })
        }
        Payload::Start(_)
        | Payload::Recalled { .. }
        | Payload::Kept { .. }
        | Payload::MemoryFault(_)
        | Payload::Due(_)
        | Payload::Planned { .. }
        | Payload::Reflected { .. }
        | Payload::Replied { .. }
        | Payload::Asking { .. }
        | Payload::Answered { .. } => Perception::Stale,
    }
}

fn start(definition: Arc<Definition>, moment: Moment) -> Vec<Event> {
    let context: Context = definition.context.clone().into_iter().collect();
    let agents = definition.all_agents();
    let mut events = vec![Event::CaseStarted { definition, nonce: moment.nonce() }];
    let goals = agents.iter().flat_map(|agent| agent.goals.iter().map(move |goal| (agent, goal)));
    for (index, (agent, goal)) in goals.enumerate() {
        let params = outcome::recordable(goal.with.render(&context));
        let failure =
            params.as_ref().err().map(|error| Event::GoalFailed { item: ItemId(index), reason: error.to_string() });
        events.push(Event::GoalAdopted {
            agent: agent.name.clone(),
            name: goal.name.clone(),
            params: params.unwrap_or_default(),
        });
        events.extend(failure);
    }
    events
}

/// A result counts only for the attempt that is still awaited: an older attempt may report after its timeout, and a
/// companion after its scope has ended.
fn perceive_result(state: &State, item: ItemId, attempt: u32, outcome: Outcome, moment: Moment) -> Perception {
    let awaited = state.get(item).filter(|step| step.action.attempt == attempt && !state.is_dismissed(item));
    match (awaited.map(|step| &step.phase), outcome) {
        (Some(Phase::Running), outcome) => {
            Perception::Facts(vec![outcome::attempt_ended(state, item, outcome, moment)])
        }
        // The worker's own word comes late, and settles the doubt.
        (Some(Phase::InDoubt(_)), Outcome::Done(output)) => {
            Perception::Facts(vec![outcome::worked(state, item, output)])
        }
        _ => Perception::Stale,
    }
}

/// A receipt always gives rise to an event, with whose commit it leaves the mailbox.
fn perceive_relay(state: &State, relay: Relay, moment: Moment) -> Perception {
    match relay {
        Relay::HandOver if !state.is_handed_over => fact(Event::CaseHandedOver {}),
        Relay::TakeBack if state.is_handed_over => fact(Event::CaseTakenBack {}),
        Relay::Queue(item)
            if state.get(item).is_some_and(|it| it.phase == Phase::Running) && !state.is_queued(item) =>
        {
            fact(Event::StepQueued { item })
        }
        Relay::HandOver | Relay::TakeBack | Relay::Queue(_) => Perception::Stale,
        Relay::Receipt(Receipt { item, attempt, receipt }) => {
            let perceived = match receipt {
                ReceiptKind::Ended(outcome) => perceive_result(state, item, attempt, outcome, moment),
                ReceiptKind::Taken { by, token, since }
                    if state.is_queued(item) && state[item].action.attempt == attempt =>
                {
                    fact(Event::StepTaken { item, by, token, since })
                }
                ReceiptKind::Taken { .. } => Perception::Stale,
            };
            match perceived {
                Perception::Stale => fact(Event::ReceiptDropped { of: item, attempt }),
                perceived => perceived,
            }
        }
    }
}

fn plan(voter: Option<ModelName>, Decomposed { decomposition, strategy, passed_over, .. }: Decomposed) -> Heard {
    let vote = match decomposition {
        Decomposition::Planned(expansion) => Vote::For(Suggestion::plan(strategy, expansion)),
        Decomposition::AlreadySatisfied => Vote::For(Suggestion::plan(strategy, Arc::default())),
        // With no setback, no proposal is what keeps a plan.
        Decomposition::Keep => Vote::Void(String::new()),
        Decomposition::NoPlan(reasons) => Vote::Void(reasons.join("; ")),
        unknown => Vote::Void(format!("{unknown:?} cannot be followed")),
    };
    Heard { voter, vote, passed_over }
}

/// A model has one say in each question.
fn heard(state: &State, item: ItemId, heard: Heard) -> Perception {
    match state[item].task.as_deref() {
        Some(task) if task.votes.iter().any(|(model, _)| Some(model) == heard.voter.as_ref()) => Perception::Stale,
        Some(_) => next(item, open_cause(state, item), Some(heard)),
        None => Perception::Stale,
    }
}

fn answered(state: &State, item: ItemId, call: ModelCall, reply: Result<Arc<ModelReply>, String>) -> Event {
    match reply {
        Ok(reply) => {
            let price = state.definition.models.get(call.asked()).and_then(|model| model.price);
            let (input, output) = (reply.tokens.input as f64, reply.tokens.output as f64);
            let cost = price.map(|price| (input * price.input + output * price.output) / 1e6);
            Event::ModelAnswered { item, call, reply, cost }
        }
        Err(reason) => Event::ModelFailed { item, call, reason },
    }
}

fn perceive_due(state: &State, due: Due, moment: Moment, depth: u32) -> Perception {
    let limit = state.definition.limits.depth;
    match due {
        Due::Unplanned(item) if depth > limit => {
            let whose = if state[item].is_root() {
                state.goal_of(item).goal.name.to_string()
            } else {
                format!("step `{}`", state.full_id(item))
            };
            let reason = format!("the actions and results of {whose} went deeper than `limits.depth` ({limit})");
            // One long answer must not end a game.
            fact(match state.agent_of(item).ticks() {
                true => Event::PlanningFailed { item, reason },
                false => Event::CaseHalted { status: CaseStatus::Failed, reason },
            })
        }
        Due::Ready(item) | Due::Unplanned(item) if is_achieved_unstarted(state, item) => {
            fact(finish::reached(state, item, Arc::default()))
        }
        Due::Unplanned(item) if let Some(request) = state.first_recall(item) => fact(request),
        Due::Hopeless(item) => {
            fact(Event::GoalFailing { item, reason: state.hopelessness(item).unwrap_or_default(), abandoned: true })
        }
        Due::Met(item) => fact(finish::reached(state, item, Arc::default())),
        Due::Reflection(agent) => fact(Event::ReflectionBegan { agent: state[agent].descriptor.name.clone() }),
        Due::Ready(item) => Perception::Question(Question { item, topic: Topic::Step }),
        Due::Unplanned(item) => next(item, open_cause(state, item).or_else(|| new_cause(state, item)), None),
        Due::Finished(item) if state[item].is_root() => finish::goal(state, item)
            .map_or_else(|unmet| next(item, Some(AdaptationCause::GoalUnmet(unmet)), None), fact),
        Due::Finished(item) => fact(finish::step(state, item, moment.at)),
        Due::Stranded(item) if state[item].action.unsure && state.counts_for_undo(item) => {
            let reason = "an attempt may have done the work, and there will be no other".to_owned();
            fact(Event::StepInDoubt { item, request: state.next_request(), reason })
        }
        Due::Stranded(item) => fact(Event::StepCancelled { item }),
        Due::Elapsed(item) if state.escalates(item) => Perception::Question(Question { item, topic: Topic::Overdue }),
        Due::Elapsed(item) => Perception::Facts(elapsed(state, item)),
        Due::End => fact(
            state.open_companions().next().map_or_else(|| finish::case(state), |item| Event::StepCancelled { item }),
        ),
    }
}

/// Asked before a goal is planned, and again before it starts, since it may have had to wait for others.
fn is_achieved_unstarted(state: &State, item: ItemId) -> bool {
    let achieved = state.goal_of(item).goal.achieved.as_ref().filter(|_| state[item].is_root());
    state[item].phase == Phase::Pending
        && achieved.is_some_and(|achieved| achieved.holds(state.facts_at(item)) == Ok(true))
}

fn open_cause(state: &State, item: ItemId) -> Option<AdaptationCause> {
    match &state[item].task.as_ref()?.planning {
        Planning::Asked(cause) => cause.clone(),
        Planning::Idle | Planning::Spent(_) => None,
    }
}

fn new_cause(state: &State, item: ItemId) -> Option<AdaptationCause> {
    let task = state[item].task.as_ref()?;
    let completion = || task.news.and_then(|step| state.finished(step)).map(AdaptationCause::StepCompleted);
    let failure =
        |step| state.action_failure(step).map(AdaptationCause::ActionFailed).or_else(|| state.failure_at(step));
    task.trouble.and_then(failure).or_else(|| task.review.clone()).or_else(completion)
}

/// Of a signal, the end of a timer and a deadline, the one that came first counts.
fn elapsed(state: &State, item: ItemId) -> Vec<Event> {
    let Some(request) = state[item].request() else { return Vec::new() };
    let in_time = |at| request.expires.is_none_or(|expires| at <= expires);
    let signal = request.event.as_ref().and_then(|name| state.signals.offer(name, item));
    if let Some((_, data)) = signal.filter(|(at, _)| in_time(*at)) {
        // One that came early could not be held to the schema then. It is refused now, and the step waits on.
        let refusal = outcome::unusable_output(state, item, data).map(|reason| Event::MessageRefused { reason });
        return vec![
            Event::SignalTaken { item },
            refusal.unwrap_or_else(|| outcome::worked(state, item, Arc::clone(data))),
        ];
    }
    let timeout = |message: String| outcome::failed(state, item, StepError::new(ErrorKind::Timeout, message));
    vec![match (&state[item].phase, &request.event) {
        _ if state[item].kind == Kind::Repeat => Event::IterationAdded { item },
        _ if request.until.is_some_and(in_time) => outcome::worked(state, item, Arc::default()),
        (Phase::Held(_), _) => timeout("nobody approved it before the request expired".to_owned()),
        _ if request.offer.is_some() => timeout("nobody answered it in time".to_owned()),
        (_, Some(name)) => timeout(format!("it timed out: the signal `{name}` did not come")),
        (_, None) if request.until.is_none() => timeout("it timed out: its game did not tell the outcome".to_owned()),
        (_, None) => timeout("it timed out before its timer had run".to_owned()),
    }]
}

fn next(item: ItemId, cause: Option<AdaptationCause>, heard: Option<Heard>) -> Perception {
    Perception::Question(Question { item, topic: Topic::Next { cause: cause.map(Box::new), heard } })
}

fn fact(event: Event) -> Perception {
    Perception::Facts(vec![event])
}
