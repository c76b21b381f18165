//! The reply to a message, part by part.

use super::{StepReport, Waiting};
use crate::kernel::{Event, ItemId, State};

/// One part of an agent's reply to a message. Chunks are passed on as they come, and are not stored. Every other part
/// is durable by the time that it is heard.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ReplyPart {
    /// A chunk of the model's text. It turns out to be either `Thinking` or the `Answer`.
    Text(String),
    /// A chunk of the reasoning that some servers send apart from the text.
    Reasoning(String),
    /// The chunks of this turn do not count: the attempt broke off.
    Retracted,
    /// A turn has ended in calls. This is all that the model said beside them, which may be nothing.
    Thinking(String),
    /// One of those calls has started, or has come to an end.
    Action(Box<StepReport>),
    /// The reply cannot be finished until the outside has seen to this.
    Waiting(Box<Waiting>),
    /// The whole answer, which ends the reply.
    Answer(String),
    /// Why there is no answer, which ends the reply.
    Failed(String),
}

impl State {
    /// What the event just applied adds to the reply to a message.
    pub fn reply_parts(&self, event: &Event) -> Vec<ReplyPart> {
        let action = |item: ItemId| ReplyPart::Action(Box::new(self.step_report(item)));
        match event {
            Event::TurnTaken { item, thinking, calls } => {
                let steps = self[*item].children().iter().rev().take(calls.len()).rev().copied();
                let refused = steps.filter(|&step| self[step].phase.has_ended()).map(action);
                [ReplyPart::Thinking(thinking.clone())].into_iter().chain(refused).collect()
            }
            Event::StepStarted { item, .. }
            | Event::StepCompleted { item, .. }
            | Event::StepFailed { item, .. }
            | Event::StepCancelled { item } => vec![action(*item)],
            Event::StepHeld { item, .. }
            | Event::StepInDoubt { item, .. }
            | Event::StepWaiting { item, .. }
            | Event::TaskOffered { item, .. }
            | Event::ApprovalAdded { item, .. }
            | Event::ProposalHeld { item, .. } => {
                Vec::from_iter(self.request_of(*item).map(Box::new).map(ReplyPart::Waiting))
            }
            Event::GoalAchieved { output, .. } => {
                vec![ReplyPart::Answer(output.as_str().unwrap_or_default().to_owned())]
            }
            Event::GoalFailed { reason, .. } | Event::GoalAbandoned { reason, .. } => {
                vec![ReplyPart::Failed(reason.clone())]
            }
            _ => Vec::new(),
        }
    }
}
