//! How a task is offered to people, and passed on when their time is up.

use std::sync::Arc;

use planwright_engine_api::{Capability, Human, StepError, Timestamp, WorkerName, WorkerSpec};
use serde_json::Value;

use super::{
    Gates,
    routing::{self, Doubt},
    subject::Subject,
};
use crate::kernel::{Event, ItemId, State};

/// Its assignee may take it, and so may everyone else to whom routing could have given it with no approval.
pub(super) fn offer(
    state: &State,
    item: ItemId,
    human: &Human,
    input: Arc<Value>,
    now: Timestamp,
) -> Result<Event, StepError> {
    let capability = state.capability(item).ok_or_else(|| StepError::failed("it has no capability"))?;
    let ask = human.ask.as_ref().map(|ask| ask.render_text(&state.job(item, capability, Arc::clone(&input)).scope()));
    let ask =
        ask.transpose().map_err(|error| StepError::failed(format_args!("its `ask` cannot be evaluated: {error}")))?;
    let is_person = |name: &&WorkerName| {
        !human.groups.is_empty() && matches!(capability.worker_of(Some(name)), Some(WorkerSpec::Human(_)))
    };
    let clearance = state[item].clearance();
    let entitled =
        clearance.ranking.iter().filter(|it| it.is_beyond_doubt() || clearance.worker.as_ref() == Some(&it.worker));
    let (escalates, expires) = deadlines(capability, human, 0, now, now);
    Ok(Event::TaskOffered {
        item,
        request: state.next_request(),
        input,
        ask: ask.unwrap_or_else(|| capability.description.clone()),
        candidates: entitled.map(|ranked| &ranked.worker).filter(is_person).cloned().collect(),
        escalates,
        expires,
    })
}

/// If all of the next groups are excluded, it stays with those who had it. Their time runs from the deadline that has
/// passed, so that it makes no difference when the case was woken.
pub(super) fn escalate(state: &State, item: ItemId, gates: &Gates) -> Option<Vec<Event>> {
    let (capability, level) = (state.capability(item)?, state.offer(item)?.level + 1);
    let human = capability.human()?;
    let subject = Subject { state, item, capability, input: state[item].input.as_deref()? };
    let routed =
        routing::route(subject, state.definition.members(human.levels().nth(level)?.0), gates, Doubt::Excludes).ok();
    let ranking = match &routed {
        Some(Event::StepRouted { ranking, .. }) => ranking.as_slice(),
        _ => &[],
    };
    let candidates = ranking.iter().filter(|it| it.score.is_some()).map(|it| it.worker.clone()).collect();
    let (escalates, expires) = deadlines(capability, human, level, state[item].started?, state.offer(item)?.escalates?);
    Some([Event::TaskEscalated { item, candidates, escalates, expires }].into_iter().chain(routed).collect())
}

/// When a task goes to the next level, and when it fails. Beside other workers, `timeout` is for those.
fn deadlines(
    capability: &Capability,
    human: &Human,
    level: usize,
    started: Timestamp,
    since: Timestamp,
) -> (Option<Timestamp>, Option<Timestamp>) {
    let timeout = capability.timeout.filter(|_| capability.workers.is_empty()).map(|it| started + it.duration());
    let deadline = human.levels().nth(level).and_then(|(_, deadline)| deadline).map(|it| since + it.duration());
    match level < human.escalate.len() {
        true => (deadline, timeout),
        false => (None, deadline.into_iter().chain(timeout).min()),
    }
}
