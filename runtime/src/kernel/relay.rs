//! A case whose attempts run in other processes than its driver.

use planwright_engine_api::{CaseId, StepId, Timestamp};
use serde::{Deserialize, Serialize};

use super::{
    ItemId, Outcome, State,
    state::{Item, Phase, Queued},
};

/// What passes a case, or one of its attempts, between processes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Relay {
    /// The case goes to a scheduler.
    HandOver,
    /// The case leaves its scheduler.
    TakeBack,
    /// The attempt that this action has just started is left to whichever process takes it.
    Queue(ItemId),
    /// Such a process has written to the case.
    Receipt(Receipt),
}

/// A word about a queued attempt. It is a stored format, since it comes through the mailbox.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Receipt {
    /// The action.
    pub item: ItemId,
    /// Which attempt.
    pub attempt: u32,
    /// What has become of it.
    pub receipt: ReceiptKind,
}

/// How far a process has come with a queued attempt.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReceiptKind {
    /// It means to run it.
    Taken {
        /// The process, for people to read.
        by: String,
        /// Sets this taking apart from any other.
        token: String,
        /// When.
        since: Timestamp,
    },
    /// The attempt is over.
    Ended(Outcome),
}

/// Names one queued attempt. It holds none of the case's values, so a scheduler may store and show it. Its JSON is a
/// stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ticket {
    /// The case.
    pub case: CaseId,
    /// The number of the event that queued the attempt. A case's later tickets have higher ones.
    pub seq: u64,
    /// The action.
    pub item: ItemId,
    /// Which attempt.
    pub attempt: u32,
    /// The step, by its full id.
    pub step: StepId,
    /// The `queue` of its capability.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queue: Option<String>,
}

impl State {
    /// Whether the case is with a scheduler.
    pub(crate) fn is_handed_over(&self) -> bool {
        self.is_handed_over
    }

    /// Whether the action awaits an attempt that was queued.
    pub(crate) fn is_queued(&self, item: ItemId) -> bool {
        self.queued(item).is_some()
    }

    /// The queued attempts that it awaits and that came after the event `after`, oldest first.
    pub(crate) fn tickets(&self, after: u64) -> Vec<Ticket> {
        self.tickets_where(|_, seq| seq > after)
    }

    /// Those that [must not begin](Self::must_not_begin).
    pub(crate) fn unwanted_tickets(&self) -> Vec<Ticket> {
        self.tickets_where(|item, _| self.must_not_begin(item))
    }

    fn tickets_where(&self, admits: impl Fn(ItemId, u64) -> bool) -> Vec<Ticket> {
        let ticket = |item| {
            let seq = self.queued(item).map(|queued| queued.seq).filter(|&seq| admits(item, seq))?;
            let (attempt, queue) = (self[item].action.attempt, self.capability(item)?.queue.clone());
            Some(Ticket { case: self.id.clone(), seq, item, attempt, step: self.full_id(item), queue })
        };
        let mut tickets: Vec<_> = self.awaited().filter_map(ticket).collect();
        tickets.sort_unstable_by_key(|ticket| ticket.seq);
        tickets
    }

    /// The tokens of those who have come for a ticket's attempt, or `None` if that is no longer awaited.
    pub(crate) fn takers(&self, ticket: &Ticket) -> Option<&[String]> {
        self.queued(ticket.item).filter(|queued| queued.seq == ticket.seq).map(|queued| &*queued.takers)
    }

    /// When a queued attempt runs out of time. `since` is when it was taken, if the state has yet to hear of that.
    pub(crate) fn deadline(&self, item: ItemId, since: Option<Timestamp>) -> Option<Timestamp> {
        Some(self.queued(item)?.since.or(since)? + self.capability(item)?.effective_timeout().duration())
    }

    /// Whether the output of a ticket's attempt would count: it is awaited, or would settle a doubt.
    pub(crate) fn wants(&self, ticket: &Ticket) -> bool {
        let doubts = |it: &Item| matches!(it.phase, Phase::InDoubt(_)) && it.action.attempt == ticket.attempt;
        self.takers(ticket).is_some() || self.get(ticket.item).is_some_and(doubts)
    }

    /// Whether an action's case was cancelled or its goal is failing.
    pub(crate) fn must_not_begin(&self, item: ItemId) -> bool {
        self.get(item).is_some_and(|item| item.halted)
    }

    /// Whether the case was cancelled, or has broken a limit.
    pub(crate) fn case_has_halted(&self) -> bool {
        self.halt.is_some()
    }

    fn queued(&self, item: ItemId) -> Option<&Queued> {
        self.awaited_base(item).and_then(|_| self[item].action.queued.as_deref())
    }
}
