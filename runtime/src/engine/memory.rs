//! What an engine has learnt, seen from outside its cases.

use std::sync::Arc;

use planwright_common_spi::{MemoryStore, Selection};
use planwright_engine_api::{AgentDescriptor, Note, NoteId, Profile, Timestamp};

use super::{Engine, EngineError};
use crate::{
    Refusal,
    kernel::memory::{Whose, blank_profile, read_profile},
};

impl Engine {
    /// The memory store, to list, search and forget what cases have left there.
    pub fn memory(&self) -> Arc<dyn MemoryStore> {
        Arc::clone(&self.0.staff.given.librarian.store)
    }

    /// Gives an agent a lasting memory, of an importance from 1 to 10, and hands back its id.
    ///
    /// # Errors
    ///
    /// [`EngineError::Refused`] unless the definition has such an agent, with lasting memories.
    pub async fn remember(&self, agent: &str, text: &str, importance: u8) -> Result<NoteId, EngineError> {
        let definition = &self.0.definition;
        match definition.agents.get(agent) {
            None if agent != AgentDescriptor::DEFAULT => return Err(Refusal::UnknownAgent(agent.into()).into()),
            Some(agent) if agent.memory.lasting => {}
            _ => return Err(Refusal::Forgetful(agent.into()).into()),
        }
        let text = Some(text.trim()).filter(|text| !text.is_empty()).ok_or(Refusal::Empty)?;
        let now = self.clock().now();
        let note = Note::memory(&definition.name, agent, text, now).importance(importance);
        let (id, librarian) = (note.id.clone(), self.0.staff.librarian(definition));
        librarian.map_err(|problem| EngineError::Invalid(vec![problem]))?.remember(note).await?;
        Ok(id)
    }

    /// What experience has made of the personality of one of the team, or else of an agent, if that one has any.
    pub async fn profile(&self, name: &str) -> Result<Option<Profile>, EngineError> {
        let definition = &self.0.definition;
        let of_member = definition.team.get(name).and_then(|member| Some((Whose::Worker, member.personality?)));
        let of_agent = || Some((Whose::Agent, definition.agents.get(name)?.personality?));
        let Some((whose, declared)) = of_member.or_else(of_agent) else { return Ok(None) };
        let blank = blank_profile(&definition.name, whose, name, declared, Timestamp::default());
        let stored = self.memory().list(&Selection::note(blank.id)).await?;
        Ok(stored.first().and_then(read_profile).or(Some(Profile::new(declared))))
    }
}
