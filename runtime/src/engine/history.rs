//! Reading a case's events.

use std::{collections::VecDeque, fmt};

use planwright_engine_api::{AgentName, CaseId, GoalName, StepId, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::watch;

use super::{Engine, EngineError, drivers::POLL};
use crate::{
    driver::Progress,
    kernel::{Diff, Event, Report, State},
    record,
};

/// A case's events in order, read from the store, with the case as it stood after each.
pub struct History {
    engine: Engine,
    state: State,
    /// How many events are passed over.
    after: u64,
    unread: VecDeque<String>,
    source: Source,
}

enum Source {
    /// A driver may add more.
    Driver(watch::Receiver<Progress>),
    /// Any driver may add more, until the case has ended.
    Live,
    /// The store is to be read once more.
    Store,
    Exhausted,
}

/// One event, with its place in the case.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Entry {
    /// Its number, from 1.
    pub seq: u64,
    /// When it happened.
    pub at: Timestamp,
    /// The agent that it concerns. In JSON, only the events that bring in a goal or a message, or concern none, name it.
    #[serde(skip)]
    pub agent: Option<AgentName>,
    /// The goal or the message that it concerns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<GoalName>,
    /// The step that it concerns, by its full id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<StepId>,
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
    /// For a revision, what it changed and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
    /// What happened, in words whose subject is the step, or else the goal, the agent or the case.
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    about_message: bool,
}

impl History {
    pub(super) fn stored(engine: Engine, id: CaseId) -> Self {
        History { engine, state: State::new(id), after: 0, unread: VecDeque::new(), source: Source::Store }
    }

    pub(super) fn driven(engine: Engine, id: CaseId, mut progress: watch::Receiver<Progress>) -> Self {
        progress.mark_changed();
        History { source: Source::Driver(progress), ..History::stored(engine, id) }
    }

    pub(super) fn live(engine: Engine, id: CaseId, after: u64) -> Self {
        History { source: Source::Live, after, ..History::stored(engine, id) }
    }

    /// The next event, or `None` at the end. Dropping the future loses no event.
    pub async fn next(&mut self) -> Result<Option<Entry>, EngineError> {
        loop {
            while let Some(text) = self.unread.pop_front() {
                let event = record::replay(&mut self.state, &text)?;
                if self.state.events() > self.after {
                    return Ok(Some(Entry::of(&self.state, event)));
                }
            }
            match &self.source {
                Source::Exhausted => return Ok(None),
                Source::Store => {
                    self.read().await?;
                    self.source = Source::Exhausted;
                }
                Source::Live => self.follow().await?,
                Source::Driver(progress) => {
                    // A copy takes note of the change, so that it is still news if this future is dropped mid-read.
                    let mut noted = progress.clone();
                    if noted.changed().await.is_err() || matches!(*noted.borrow(), Progress::Done(_)) {
                        self.source = Source::Store;
                    } else {
                        self.read().await?;
                        self.source = Source::Driver(noted);
                    }
                }
            }
        }
    }

    /// Reads what is new, or else waits: for this engine's driver to commit, or for a while if it has none.
    async fn follow(&mut self) -> Result<(), EngineError> {
        let drivers = &self.engine.0.drivers;
        let (progress, closed) = (drivers.link(self.state.id()).map(|link| link.progress()), drivers.is_closed());
        self.read().await?;
        match progress {
            _ if !self.unread.is_empty() => {}
            _ if self.state.events() == 0 => return Err(EngineError::UnknownCase(self.state.id().clone())),
            _ if self.state.status().has_ended() => self.source = Source::Exhausted,
            Some(mut progress) => _ = tokio::time::timeout(POLL, progress.changed()).await,
            None if closed => return Err(EngineError::ShutDown),
            None => tokio::time::sleep(POLL).await,
        }
        Ok(())
    }

    async fn read(&mut self) -> Result<(), EngineError> {
        self.unread = self.engine.0.journal.read(self.state.id(), self.state.events()).await?.into();
        Ok(())
    }

    /// The case as it stood after the last event that was handed out.
    pub fn report(&self) -> Report {
        self.state.report()
    }
}

impl Entry {
    /// The entry of the event that was just applied.
    pub(super) fn of(state: &State, event: Event) -> Entry {
        let (agent, goal, step) = state.subject(&event);
        let (text, diff, about_message) = (state.narrate(&event), state.diff(&event), state.is_about_message(&event));
        Entry { seq: state.events(), at: state.latest(), agent, goal, step, event, diff, text, about_message }
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("History").field("case", self.state.id()).field("seq", &self.state.events()).finish()
    }
}

/// A sentence, such as `step gather completed in 12ms`.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.goal, &self.step) {
            (_, Some(step)) => write!(f, "step {step} {}", self.text),
            (Some(message), None) if self.about_message => write!(f, "{message} {}", self.text),
            (Some(goal), None) => write!(f, "goal {goal} {}", self.text),
            (None, None) if let Some(agent) = &self.agent => write!(f, "agent {agent} {}", self.text),
            (None, None) => write!(f, "case {}", self.text),
        }
    }
}
