//! What people say to a case.

use planwright_common_spi::CaseStatus;
use planwright_engine_api::{AgentDescriptor, AgentName, Definition, Excess, RequestId, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Answer, ItemId, State, gates::unusable_output};

/// A word for a case from outside. It is a stored format, since it may wait in a mailbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Message {
    /// Answers one of the requests that the case is waiting on.
    Answer(Answer),
    /// Asks an agent something, which it answers in turns. It opens a case that has completed or failed.
    Say(Say),
    /// Tells of an event that a step waits for, or will.
    Signal(ExternalSignal),
    /// Ends the case: nothing new starts, repeatable steps are stopped, the others finish, and what is done is undone.
    Cancel(Cancel),
}

/// Words for an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Say {
    /// What is said.
    pub text: String,
    /// To whom. By default the definition's only agent, or else `default`.
    pub agent: Option<AgentName>,
    /// The address of its reply. A case takes one message for each key.
    pub key: Option<String>,
}

/// An event in the world, for a `wait` worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExternalSignal {
    /// The `event` that a step waits for.
    pub name: String,
    /// That step's output.
    pub data: Value,
    /// A case takes one signal of a name for each key, so that a sender may safely send it again.
    pub key: Option<String>,
}

/// The word to end a case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cancel {
    /// Who says so.
    pub by: Option<String>,
    /// Why.
    pub reason: Option<String>,
}

/// Why a message cannot be followed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The case has made no such request.
    #[error("there is no request `{0}`")]
    UnknownRequest(RequestId),
    /// It was answered, or its step was dropped.
    #[error("the request `{0}` is closed: it was answered, or its step is no longer needed")]
    Closed(RequestId),
    /// The answer comes too late.
    #[error("the request `{0}` has expired")]
    Expired(RequestId),
    /// An approval was answered as if it were a doubt.
    #[error("the request `{0}` is an approval: approve or reject it")]
    NeedsApproval(RequestId),
    /// A doubt was answered as if it were an approval.
    #[error("the request `{0}` is a step in doubt: settle it")]
    NeedsSettling(RequestId),
    /// A wait was answered as if it were a question.
    #[error("the request `{0}` is a wait: only its signal, its timer or its game ends it")]
    NeedsWaiting(RequestId),
    /// A task was answered as if it were an approval or a doubt.
    #[error("the request `{0}` is a task: claim it, settle it with an output, or decline it by settling it as failed")]
    NeedsDoing(RequestId),
    /// The request names those who may answer it, and the answer is from none of them.
    #[error("the request `{request}` is only for {}, and {}", .entitled.join(", "), stranger(.by.as_deref()))]
    #[non_exhaustive]
    NotEntitled {
        /// The request.
        request: RequestId,
        /// Who may answer.
        entitled: Vec<String>,
        /// Who did, if the answer says.
        by: Option<String>,
    },
    /// Each approver counts once.
    #[error("{by} has approved `{request}` already, and it needs somebody else")]
    #[non_exhaustive]
    AlreadyApproved {
        /// The request.
        request: RequestId,
        /// The approver.
        by: String,
    },
    /// Somebody else has the task.
    #[error("{by} has claimed `{request}`; nobody else can have it until it is released")]
    #[non_exhaustive]
    Claimed {
        /// The request.
        request: RequestId,
        /// Who has it.
        by: String,
    },
    /// A claim is always somebody's.
    #[error("say who claims `{0}`, with `by`")]
    Nameless(RequestId),
    /// The output, or the signal's data, could not have come from that capability.
    #[error("{0}")]
    UnusableOutput(String),
    /// It comes too late.
    #[error("the case has ended, or is ending, as {0}")]
    Ended(CaseStatus),
    /// The case has had this very message, which therefore needs no second following.
    #[error("the case has had this message already")]
    Repeated,
    /// There is nobody to answer.
    #[error("the case has no model to answer with")]
    NoModel,
    /// There is nobody of that name.
    #[error("the case has no agent `{0}`")]
    UnknownAgent(AgentName),
    /// Only an agent that ticks takes observations.
    #[error("the agent `{0}` does not tick; give it `ticks: true`")]
    NoClock(AgentName),
    /// What it was to remember would never come back to it.
    #[error("the memories of the agent `{0}` do not last; give it `memory: {{ lasting: true }}`")]
    Forgetful(AgentName),
    /// An outcome is told only to the agent that acted.
    #[error("`{told}` is told the outcome of an act of `{actor}`; tell it to `{actor}`")]
    #[non_exhaustive]
    AnothersAct {
        /// Whose observation it is.
        told: AgentName,
        /// Whose act it is.
        actor: AgentName,
    },
    /// There is nothing to answer.
    #[error("the message is empty")]
    Empty,
}

fn stranger(by: Option<&str>) -> String {
    by.map_or("the answer does not say whom it is by".to_owned(), |by| format!("not for {by}"))
}

impl Say {
    /// Words for the default agent.
    pub fn new(text: impl Into<String>) -> Self {
        Say { text: text.into(), agent: None, key: None }
    }

    /// Says whom they are for.
    #[must_use]
    pub fn to(self, agent: impl Into<AgentName>) -> Self {
        Say { agent: Some(agent.into()), ..self }
    }

    /// Makes it safe to send again.
    #[must_use]
    pub fn key(self, key: impl Into<String>) -> Self {
        Say { key: Some(key.into()), ..self }
    }

    /// The agent that would answer it, by a definition.
    pub(crate) fn agent_in(&self, definition: &Definition) -> Result<AgentName, Refusal> {
        let mut declared = definition.agents.names();
        let only = declared.next().filter(|_| declared.next().is_none());
        let agent = self.agent.as_deref().or(only).unwrap_or(AgentDescriptor::DEFAULT);
        match definition.agents.get(agent) {
            None if agent != AgentDescriptor::DEFAULT => Err(Refusal::UnknownAgent(agent.into())),
            _ if definition.models.is_empty() => Err(Refusal::NoModel),
            _ if self.text.trim().is_empty() => Err(Refusal::Empty),
            _ => Ok(agent.into()),
        }
    }
}

impl ExternalSignal {
    /// A signal with no data.
    pub fn new(name: impl Into<String>) -> Self {
        ExternalSignal { name: name.into(), data: Value::Null, key: None }
    }

    /// Sets the output of the step that takes it.
    #[must_use]
    pub fn data(self, data: impl Into<Value>) -> Self {
        ExternalSignal { data: data.into(), ..self }
    }

    /// Makes it safe to send again.
    #[must_use]
    pub fn key(self, key: impl Into<String>) -> Self {
        ExternalSignal { key: Some(key.into()), ..self }
    }
}

impl Cancel {
    /// A cancel with no author and no reason.
    pub fn new() -> Self {
        Cancel::default()
    }

    /// Says who gives it.
    #[must_use]
    pub fn by(self, author: impl Into<String>) -> Self {
        Cancel { by: Some(author.into()), ..self }
    }

    /// Says why.
    #[must_use]
    pub fn reason(self, reason: impl Into<String>) -> Self {
        Cancel { reason: Some(reason.into()), ..self }
    }
}

impl Message {
    /// Whether the case, as it stands, would follow this message.
    pub fn check(&self, state: &State, now: Timestamp) -> Result<(), Refusal> {
        let ended = state.ending.as_ref().map(|(status, _)| *status);
        let over = ended.or(state.halt.as_ref().map(|(status, _)| *status)).map(Refusal::Ended);
        match self {
            Message::Answer(answer) => answer.addressee(state, now).map(drop),
            Message::Say(Say { key: Some(key), .. }) if state.has_had_message(key) => Err(Refusal::Repeated),
            Message::Say(say) => match over.filter(|_| state.is_cancelled() || ended.is_none()) {
                Some(refusal) => Err(refusal),
                None => say.agent_in(&state.definition).map(drop),
            },
            Message::Signal(ExternalSignal { name, key: Some(key), .. }) if state.signals.has_had(name, key) => {
                Err(Refusal::Repeated)
            }
            // An undo may wait for a signal, so a case that is only halted still takes them.
            Message::Signal(ExternalSignal { name, data, .. }) => match (ended, state.signals.listener(name)) {
                (Some(status), _) => Err(Refusal::Ended(status)),
                (None, Some(step)) => usable(state, step, data),
                (None, None) if let Some(excess) = Excess::of(data) => {
                    Err(Refusal::UnusableOutput(format!("the data {excess}")))
                }
                (None, None) => Ok(()),
            },
            Message::Cancel(_) if state.is_cancelled() => Err(Refusal::Repeated),
            Message::Cancel(_) => ended.map(Refusal::Ended).map_or(Ok(()), Err),
        }
    }
}

pub(super) fn usable(state: &State, step: ItemId, output: &Value) -> Result<(), Refusal> {
    unusable_output(state, step, output).map(Refusal::UnusableOutput).map_or(Ok(()), Err)
}

impl From<Say> for Message {
    fn from(say: Say) -> Self {
        Message::Say(say)
    }
}

impl From<ExternalSignal> for Message {
    fn from(signal: ExternalSignal) -> Self {
        Message::Signal(signal)
    }
}

impl From<Cancel> for Message {
    fn from(cancel: Cancel) -> Self {
        Message::Cancel(cancel)
    }
}

impl From<Answer> for Message {
    fn from(answer: Answer) -> Self {
        Message::Answer(answer)
    }
}

impl<T: Into<String>> From<T> for Say {
    fn from(text: T) -> Self {
        Say::new(text)
    }
}
