//! What goes into the kernel.

use std::sync::Arc;

use planwright_common_spi::{Decomposed, GoalChange, Insight, ModelReply, WorkError};
use planwright_engine_api::{AgentName, Definition, ModelName, Note, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AgentId, ItemId, Message, ModelCall, Observation, Relay, State};

/// Something that has happened, on its way through the gates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signal {
    /// What it is.
    pub payload: Payload,
    /// When it is processed.
    pub moment: Moment,
    /// How many actions' results lie between it and what began it.
    pub depth: u32,
}

impl State {
    /// A signal that arises inside the case. Each round of a message's or an intent's actions makes those that follow
    /// from it one deeper; a step of a plan starts at 0 again, and so does each tick.
    pub fn signal(&self, payload: Payload, moment: Moment) -> Signal {
        let converses = |&item: &ItemId| self.get(item).is_some() && !self.takes_ticks(item);
        let rounds = |item: Option<ItemId>| item.filter(converses).map_or(0, |item| self[item].rounds());
        let around = |item| rounds(self.get(item).and_then(|item| item.parent));
        let depth = match payload {
            Payload::Worked { item, .. } => around(item).max(1),
            Payload::Due(Due::Ready(item)) => around(item).saturating_sub(1),
            Payload::Due(Due::Unplanned(item))
            | Payload::Replied { item, .. }
            | Payload::Asking { item, .. }
            | Payload::Answered { item, .. } => rounds(Some(item)),
            Payload::Start(_)
            | Payload::Message(_)
            | Payload::Relay(_)
            | Payload::Due(_)
            | Payload::Planned { .. }
            | Payload::Observed { .. }
            | Payload::Recalled { .. }
            | Payload::Kept { .. }
            | Payload::MemoryFault(_)
            | Payload::Reflected { .. } => 0,
        };
        Signal { payload, moment, depth }
    }
}

/// A signal from outside the case, at depth 0.
pub fn inject_stimulus(payload: Payload, moment: Moment) -> Signal {
    Signal { payload, moment, depth: 0 }
}

/// All that the kernel knows of time and chance.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Moment {
    /// The time.
    pub at: Timestamp,
    /// Random bits, for idempotency keys and for spreading retries.
    pub entropy: u64,
}

impl Moment {
    /// A moment of this time and these random bits.
    pub fn new(at: Timestamp, entropy: u64) -> Self {
        Moment { at, entropy }
    }

    /// What sets the idempotency keys of a case that begins now apart from all others.
    pub(super) fn nonce(self) -> String {
        format!("{:x}{:016x}", self.at.millis(), self.entropy)
    }
}

/// What a signal says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Payload {
    /// The case begins, with a definition that has passed the checker.
    Start(Arc<Definition>),
    /// Somebody has a word for the case.
    Message(Message),
    /// A game's clock has ticked for an agent.
    Observed {
        /// The agent.
        agent: AgentName,
        /// What it learns.
        observation: Observation,
    },
    /// The state has something to see to.
    Due(Due),
    /// An attempt at an action is over.
    Worked {
        /// The action.
        item: ItemId,
        /// Which attempt.
        attempt: u32,
        /// How it ended.
        outcome: Outcome,
    },
    /// The case or one of its attempts is passed between processes.
    Relay(Relay),
    /// The decomposer has answered.
    Planned {
        /// The task.
        item: ItemId,
        /// The `base` of the effect.
        base: u32,
        /// The model that it planned with, if it called one.
        voter: Option<ModelName>,
        /// The answer.
        answer: Decomposed,
    },
    /// An agent's strategies have reflected.
    Reflected {
        /// The reflection.
        item: ItemId,
        /// The `base` of the effect.
        base: u32,
        /// What they came to, or why there are no insights.
        conclusions: Result<Conclusions, String>,
    },
    /// The memory store has answered an item's inquiries, or has failed to.
    Recalled {
        /// The item.
        item: ItemId,
        /// What was found, in the order of the inquiries.
        notes: Vec<Note>,
    },
    /// The memory store has been given the lessons of a [`Trip`](super::Trip).
    Kept {
        /// The `through` of the trip.
        through: u64,
        /// Why it may not have kept them all, if that is so.
        result: Result<(), String>,
    },
    /// The case has had to do without the memory store or without embeddings, for this reason.
    MemoryFault(String),
    /// A model has taken its turn.
    Replied {
        /// The intent or the message.
        item: ItemId,
        /// The `base` of the effect.
        base: u32,
        /// The model.
        voter: ModelName,
        /// Its reply, or why there is none.
        reply: Result<ModelReply, String>,
    },
    /// An effect wants to call a model. It may once [`Event::ModelAsked`](super::Event::ModelAsked) is durable.
    Asking {
        /// Whose effect it is.
        item: ItemId,
        /// The `base` of the effect.
        base: u32,
        /// The call.
        call: ModelCall,
    },
    /// A call to a model is over.
    Answered {
        /// Whose effect it is.
        item: ItemId,
        /// The `base` of the effect.
        base: u32,
        /// The call.
        call: ModelCall,
        /// Its reply, or why there is none.
        reply: Result<Arc<ModelReply>, String>,
    },
}

/// What came of a reflection.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conclusions {
    /// The reflection strategy's answer.
    pub insights: Vec<Insight>,
    /// The goal-formation strategy's answer, or why there is none.
    pub changes: Result<Vec<GoalChange>, String>,
}

impl Conclusions {
    /// The answers of the two strategies.
    pub fn new(insights: Vec<Insight>, changes: Result<Vec<GoalChange>, String>) -> Self {
        Conclusions { insights, changes }
    }
}

/// Something that follows from the state alone, so that a driver finds it again after a crash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Due {
    /// A step or a goal waits for nothing more.
    Ready(ItemId),
    /// A task needs a plan, or another one; or an intent or a message needs a turn.
    Unplanned(ItemId),
    /// Nothing inside a task is still open.
    Finished(ItemId),
    /// A step can no longer run.
    Stranded(ItemId),
    /// A wait is over: its signal is in, or its time has come.
    Elapsed(ItemId),
    /// The `achieved` of a goal has come to hold, whatever its plan has left to do.
    Met(ItemId),
    /// A goal has gone wrong too often.
    Hopeless(ItemId),
    /// An agent has enough new memories to reflect on.
    Reflection(AgentId),
    /// Every goal has ended.
    End,
}

/// How an attempt ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// The worker answered this output.
    Done(Arc<Value>),
    /// The worker failed.
    Error(WorkError),
    /// The worker was dropped at the capability's timeout, perhaps with last words.
    TimedOut(Option<String>),
    /// The driver stopped or died, and the worker with it.
    Interrupted,
    /// The driver stopped before it had called the worker.
    NotStarted,
}

impl From<Result<Value, WorkError>> for Outcome {
    fn from(result: Result<Value, WorkError>) -> Self {
        result.map_or_else(Outcome::Error, |output| Outcome::Done(Arc::new(output)))
    }
}
