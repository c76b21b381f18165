//! The commands on the notes that outlast cases.

use std::{collections::HashSet, num::NonZeroUsize};

use planwright_runtime::{AgentDescriptor, AgentName, Definition, MemoryStore, Note, Selection};
use serde_json::json;

use super::Invocation;
use crate::{
    arguments::{Add, Forget, Memory, StoreFlag},
    exit::{Exit, Failure},
    load::{Loaded, agent_in},
    show::{self, note, print, print_json},
    stops::Stops,
};

impl Invocation {
    pub(super) async fn memory(&self, command: Memory) -> Result<Exit, Failure> {
        match command {
            Memory::List { filter, limit, store } => self.list_notes(filter.into(), limit, &store).await,
            Memory::Forget(forget) => self.forget(forget).await,
            Memory::Add(add) => self.remember(add).await,
        }
    }

    async fn list_notes(&self, selection: Selection, limit: NonZeroUsize, store: &StoreFlag) -> Result<Exit, Failure> {
        let such = if selection == Selection::all() { "" } else { "such " };
        // One more than is shown tells whether the list is cut.
        let selection = selection.limit(limit.get().saturating_add(1));
        let mut notes = self.open(store, self.builder())?.memory().list(&selection).await?;
        let is_cut = notes.len() > limit.get();
        notes.truncate(limit.get());
        self.print_notes(&notes);
        if is_cut {
            note(format_args!("There are older notes than these {limit}; a higher `--limit` lists them."));
        } else if notes.is_empty() && !self.json {
            note(format_args!("there are no {such}notes in {store}"));
        }
        Ok(Exit::Success)
    }

    async fn forget(&self, Forget { ids, filter, dry_run, store, .. }: Forget) -> Result<Exit, Failure> {
        let memory = self.open(&store, self.builder())?.memory();
        let notes =
            if ids.is_empty() { memory.list(&filter.into()).await? } else { find(&*memory, &ids, &store).await? };
        let ids: Vec<_> = notes.iter().map(|note| note.id.clone()).collect();
        let (verb, count) = if dry_run { ("would forget", ids.len()) } else { ("forgot", memory.forget(&ids).await?) };
        self.print_notes(&notes);
        note(format_args!("{verb} {}", show::counted(count, "note")));
        Ok(Exit::Success)
    }

    async fn remember(&self, Add { source, text, agent, importance, store }: Add) -> Result<Exit, Failure> {
        if store.keeps_nothing() {
            return Err(Failure::usage("this store keeps nothing", "give `--store` the path of a SQLite file"));
        }
        let Loaded { definition, .. } = self.load(&source, None).await?;
        let agent = match agent {
            Some(name) => agent_in(&definition, &name)?.name.clone(),
            None => implied_agent(&definition),
        };
        let engine = self.create(&store, self.builder().definition(definition))?;
        let remembered = Stops::listen()?.unless_asked(engine.remember(&agent, &text, importance)).await?;
        let id = remembered.map_err(|error| store.explain("", error))?;
        print(if self.json { show::pretty_json(&json!({ "id": id })) } else { id.to_string() });
        Ok(Exit::Success)
    }

    fn print_notes(&self, notes: &[Note]) {
        match notes {
            _ if self.json => print_json(&notes),
            [] => {}
            notes => print(show::notes(notes)),
        }
    }
}

/// The notes of these ids, each once, unless one is unknown.
async fn find(memory: &dyn MemoryStore, ids: &[String], store: &StoreFlag) -> Result<Vec<Note>, Failure> {
    let (mut notes, mut seen) = (Vec::new(), HashSet::new());
    for id in ids.iter().filter(|id| seen.insert(*id)) {
        let Some(note) = memory.list(&Selection::note(id.as_str())).await?.pop() else {
            let hint = format!("`{}` shows the notes in {store}", store.command("memory", &["list"]));
            return Err(Failure::usage(format!("there is no note `{id}`, so nothing was forgotten"), hint));
        };
        notes.push(note);
    }
    Ok(notes)
}

fn implied_agent(definition: &Definition) -> AgentName {
    let mut lasting = definition.agents.iter().filter(|agent| agent.memory.lasting);
    let only = lasting.next().filter(|_| lasting.next().is_none());
    only.map_or_else(|| AgentDescriptor::DEFAULT.into(), |agent| agent.name.clone())
}
