//! A scene's stored events, tick by tick.

use std::{collections::VecDeque, fmt, sync::Arc};

use planwright_common_spi::JournalError;
use planwright_engine_api::{CaseId, Mind, Timestamp};

use super::{EngineError, Entry};
use crate::{
    kernel::{Act, Event, State},
    record,
};

/// The stored ticks of a [`Scene`](super::Scene), oldest first.
///
/// A game that starts from its seed and resolves each beat's acts again has the world as it was. For that, all its
/// agents must number their ticks alike.
pub struct Past {
    state: State,
    unread: VecDeque<(Event, Timestamp)>,
    tick: Option<u64>,
}

/// One stored tick, and what led up to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Beat {
    /// The number that its observations had.
    pub tick: u64,
    /// The acts whose outcomes those observations told, in the order of their agents.
    pub acts: Vec<Act>,
    /// The events from the observations of the beat before, up to but without those of this one.
    pub entries: Vec<Entry>,
}

impl Past {
    pub(super) fn new(case: CaseId, events: &[String]) -> Result<Self, EngineError> {
        let mut past = Past { state: State::new(case), unread: VecDeque::new(), tick: None };
        past.add(events)?;
        Ok(past)
    }

    /// The next tick, or `None` after the last.
    pub fn next_beat(&mut self) -> Result<Option<Beat>, EngineError> {
        let observations = self.unread.iter().enumerate().filter_map(|(place, (event, _))| match event {
            Event::Observed { tick, resolves, .. } => Some((place, *tick, resolves.as_ref())),
            _ => None,
        });
        let mut observations = observations.skip_while(|&(_, tick, _)| Some(tick) <= self.tick).peekable();
        let Some(&(place, tick, first)) = observations.peek() else { return Ok(None) };
        let told = observations.take_while(|&(_, later, _)| later <= tick).filter_map(|(.., act)| act);
        let mut acts: Vec<Act> = told.map(Arc::as_ref).cloned().collect();

        // An outcome is stored just before the observation that tells it.
        let entries = self.follow(place.saturating_sub(first.iter().len()))?;
        acts.sort_by_key(|act| self.state.agent_id(&act.agent));
        self.tick = Some(tick);
        Ok(Some(Beat { tick, acts, entries }))
    }

    /// The minds as they were just before the observations of the last beat that was handed out.
    pub fn minds(&self) -> Vec<Mind> {
        self.state.minds()
    }

    /// How many of the case's events it has been given.
    pub(super) fn known(&self) -> u64 {
        self.state.events() + self.unread.len() as u64
    }

    /// All that is unread, and then these further events.
    pub(super) fn rest(&mut self, more: &[String]) -> Result<Vec<Entry>, EngineError> {
        self.add(more)?;
        self.follow(self.unread.len())
    }

    fn add(&mut self, events: &[String]) -> Result<(), JournalError> {
        for text in events {
            let what = || format!("event {} of the case `{}`", self.known() + 1, self.state.id());
            self.unread.push_back(record::decode(text, what)?);
        }
        Ok(())
    }

    fn follow(&mut self, count: usize) -> Result<Vec<Entry>, EngineError> {
        let entries = self.unread.drain(..count).map(|(event, at)| {
            record::replay_decoded(&mut self.state, &event, at)?;
            Ok(Entry::of(&self.state, event))
        });
        entries.collect()
    }
}

impl fmt::Debug for Past {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Past").field("case", self.state.id()).field("tick", &self.tick).finish()
    }
}
