//! What an agent keeps beside the trees of its goals: its facts, memories, trust and thinking.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Index,
    sync::Arc,
};

use planwright_engine_api::{
    AgentDescriptor, AgentName, Context, Fate, Goal, GoalName, Memories, Memory, StepFailure, Trust,
};
use serde_json::Value;

use super::{Inconsistent, State, pace::Pace};
use crate::kernel::ItemId;

/// An agent of a case. They count from 0, in written order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AgentId(usize);

/// An agent. Its parts are the kernel's own; a [`Mind`](planwright_engine_api::Mind) shows them.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    /// If it has a mind, with the goals that it has now.
    pub(in crate::kernel) descriptor: Arc<AgentDescriptor>,
    /// The roots of those goals.
    pub(in crate::kernel) goals: Vec<ItemId>,
    pub(in crate::kernel) ended: Vec<(GoalName, Fate)>,
    /// None before its first tick.
    pub(in crate::kernel) tick: Option<u64>,
    pub(in crate::kernel) view: Arc<str>,
    pub(in crate::kernel) thinking: String,
    pub(in crate::kernel) memories: Memories,
    /// What came of its latest action.
    pub(in crate::kernel) last: Option<Arc<Memory>>,
    pub(in crate::kernel) trust: BTreeMap<AgentName, f64>,
    /// The calls that have failed within its patience, each with its tick.
    pub(in crate::kernel) failures: VecDeque<(u64, StepFailure)>,
    /// Its own facts, if it ticks.
    pub(super) context: Option<Context>,
    /// The memories on which it has yet to reflect.
    pub(super) fresh: Vec<Arc<Memory>>,
    /// The goals that it has abandoned for going wrong too often.
    pub(super) hopeless: Vec<Arc<Goal>>,
    pub(super) reflections: u32,
    pub(super) is_reflecting: bool,
    /// The tick at which it last took up a goal.
    pub(super) formed_at: Option<u64>,
    pub(super) pace: Pace,
}

impl Agent {
    pub(super) fn new(descriptor: Arc<AgentDescriptor>, facts: &Context) -> Self {
        let mut agent = Agent { context: descriptor.ticks.then(|| facts.clone()), descriptor, ..Agent::default() };
        if let Some(trust) = &agent.descriptor.trust {
            agent.set_trust(&trust.of.clone());
        }
        agent
    }

    pub(in crate::kernel) fn ticks(&self) -> bool {
        self.descriptor.ticks
    }

    /// Whether it remembers, and is shown its plans. Any other agent costs nothing.
    pub(in crate::kernel) fn has_mind(&self) -> bool {
        self.ticks() || self.descriptor.reflection.is_some()
    }

    pub(in crate::kernel) fn now(&self) -> u64 {
        self.tick.unwrap_or_default()
    }

    /// How many goals it may take up in a reflection that ends `ending` of those that it has; or why none.
    pub(in crate::kernel) fn room(&self, ending: usize) -> Result<usize, String> {
        let Some(settings) = &self.descriptor.reflection else { return Ok(0) };
        match (self.formed_at, settings.max_goals.saturating_sub(self.goals.len() - ending)) {
            (Some(at), _) if self.now() - at < settings.cooldown => {
                Err(format!("it last took up a goal at tick {at}, and `cooldown` is {}", settings.cooldown))
            }
            (_, free) => Ok(free.min(settings.new_goals)),
        }
    }

    /// Whether it has found a goal of this name, or in these words, hopeless.
    pub(in crate::kernel) fn has_despaired_of(&self, goal: &Goal) -> bool {
        let says_the_same = |other: &Goal| !goal.description.is_empty() && other.description == goal.description;
        self.hopeless.iter().any(|other| other.name == goal.name || says_the_same(other))
    }

    /// Remembers something on which it has yet to reflect.
    pub(super) fn note(&mut self, memory: Arc<Memory>) {
        self.fresh.extend(self.descriptor.reflection.is_some().then(|| Arc::clone(&memory)));
        self.memories.add(memory, &self.descriptor.memory);
    }

    pub(super) fn think(&mut self, thinking: &str) {
        if !thinking.is_empty() {
            thinking.clone_into(&mut self.thinking);
        }
    }

    pub(super) fn set_trust(&mut self, changed: &BTreeMap<AgentName, f64>) {
        self.trust.extend(changed.iter().map(|(other, trust)| (other.clone(), *trust)));
        if let Some(context) = &mut self.context {
            Trust::sides(&self.trust).into_iter().for_each(|(key, names)| context.insert(key, Value::from(names)));
        }
    }
}

impl State {
    /// The agent of that name.
    pub fn agent_id(&self, name: &str) -> Option<AgentId> {
        self.agents.get_index_of(name).map(AgentId)
    }

    pub(super) fn known_agent(&self, name: &str) -> Result<AgentId, Inconsistent> {
        self.agent_id(name).ok_or_else(|| Inconsistent::new(format_args!("there is no agent `{name}`")))
    }

    pub(in crate::kernel) fn agent_of(&self, item: ItemId) -> &Agent {
        &self[self.goal_of(item).owner]
    }

    /// The facts that an item sees: its agent's own, or else those of the case.
    pub(in crate::kernel) fn facts_at(&self, item: ItemId) -> &Context {
        self.facts_of(self.goal_of(item).owner)
    }

    pub(in crate::kernel) fn facts_of(&self, agent: AgentId) -> &Context {
        self[agent].context.as_ref().unwrap_or(&self.context)
    }

    pub(super) fn facts_mut(&mut self, agent: AgentId) -> &mut Context {
        self.agents[agent.0].context.as_mut().unwrap_or(&mut self.context)
    }

    pub(super) fn agent_mut(&mut self, agent: AgentId) -> &mut Agent {
        &mut self.agents[agent.0]
    }
}

impl Index<AgentId> for State {
    type Output = Agent;

    fn index(&self, agent: AgentId) -> &Agent {
        &self.agents[agent.0]
    }
}
