//! What a message from outside means for a case.

use std::sync::Arc;

use planwright_common_spi::CaseStatus;
use planwright_engine_api::{ErrorKind, StepError, Timestamp};

use super::outcome;
use crate::kernel::{
    Answer, Cancel, Event, ExternalSignal, ItemId, Message, Refusal, Reply, ReplyKind, State, phrases::attribution,
    state::Phase,
};

/// There is always an event, if only a refusal, so that the message can leave the mailbox with it.
pub(super) fn read(state: &State, message: Message, now: Timestamp) -> Vec<Event> {
    follow(state, message, now).unwrap_or_else(|refusal| vec![Event::MessageRefused { reason: refusal.to_string() }])
}

fn follow(state: &State, message: Message, now: Timestamp) -> Result<Vec<Event>, Refusal> {
    message.check(state, now)?;
    Ok(vec![match message {
        Message::Answer(answer) => return answered(state, answer, now),
        Message::Say(say) => {
            Event::MessageReceived { agent: say.agent_in(&state.definition)?, text: say.text, key: say.key }
        }
        Message::Signal(ExternalSignal { name, data, key }) => {
            Event::SignalReceived { name, data: Arc::new(data), key }
        }
        Message::Cancel(Cancel { by, reason }) => {
            let reason = format!("cancelled{}", attribution(by.as_deref(), reason.as_deref()));
            Event::CaseHalted { status: CaseStatus::Cancelled, reason }
        }
    }])
}

fn answered(state: &State, answer: Answer, now: Timestamp) -> Result<Vec<Event>, Refusal> {
    let item = answer.addressee(state, now)?;
    let Answer { request, reply, by, reason } = answer;
    let said = attribution(by.as_deref(), reason.as_deref());
    // A person's word is final, so even an undo simply fails.
    let refused = |kind, verb: &str| Event::StepFailed {
        item,
        error: StepError::new(kind, format!("{verb}{said}")),
        output: None,
        unsure: false,
    };
    let failure = if state.offer(item).is_some() { "declined" } else { "settled as failed" };
    let (reply, consequence) = match reply {
        Reply::Claim => return Ok(vec![Event::TaskClaimed { item, by: by.unwrap_or_default() }]),
        Reply::Release => return Ok(vec![Event::TaskReleased { item, by }]),
        Reply::Approve if let Some(by) = by.clone().filter(|by| needs_more_than(by, state, item)) => {
            return Ok(vec![Event::ApprovalAdded { item, by, reason }]);
        }
        Reply::Approve => (ReplyKind::Approve, None),
        Reply::Reject => {
            let is_held = matches!(state[item].phase, Phase::Held(_));
            (ReplyKind::Reject, is_held.then(|| refused(ErrorKind::Rejected, "rejected")))
        }
        Reply::Retry => (ReplyKind::Retry, None),
        Reply::Fail => (ReplyKind::Fail, Some(refused(ErrorKind::Failed, failure))),
        Reply::Output(output) => (ReplyKind::Output, Some(outcome::worked(state, item, Arc::new(output)))),
    };
    Ok([Event::RequestAnswered { item, request, reply, by, reason }].into_iter().chain(consequence).collect())
}

fn needs_more_than(approver: &String, state: &State, item: ItemId) -> bool {
    let approvals = [&state[item].clearance().approved_by, std::slice::from_ref(approver)].concat();
    state[item].request().is_some_and(|request| request.quorums.iter().any(|quorum| !quorum.is_met(&approvals)))
}
