//! The ways in which a turn comes to nothing before it reaches the house.

use planwright_runtime::{Entry, ErrorKind, Event};

/// Both the story and its figures are made from these, so that neither can overlook one.
pub(super) enum Setback<'a> {
    /// The policy forbade the action.
    Denied { capability: &'a str, reason: &'a str },
    /// A model called for something that is no action, or not with that input.
    Invalid { reason: &'a str },
    /// A call to a model had no answer.
    Unanswered { reason: &'a str },
}

impl<'a> Setback<'a> {
    pub(super) fn of(entry: &'a Entry) -> Option<Self> {
        match &entry.event {
            Event::StepFailed { error, .. } if error.kind == ErrorKind::Denied => {
                // A step's id begins with its action: `steal-key-pell-hall`, or under an intent `…/steal-1`.
                let capability = entry.step.as_deref()?.rsplit('/').next()?.split('-').next()?;
                Some(Setback::Denied { capability, reason: &error.message })
            }
            Event::TurnTaken { calls, .. } => Some(Setback::Invalid { reason: calls.first()?.fault.as_deref()? }),
            Event::ModelFailed { reason, .. } => Some(Setback::Unanswered { reason }),
            _ => None,
        }
    }
}
