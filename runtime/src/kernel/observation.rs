//! What passes between a game and its agents in a tick: an observation goes in, and an act comes out.

use std::sync::Arc;

use planwright_engine_api::{AgentName, CapabilityName, Definition, Excess, Fact, GoalName, RequestId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{AgentId, ItemId, Refusal, State, state::Phase};

/// All that one agent learns in one tick.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Observation {
    pub(super) tick: u64,
    pub(super) outcome: Option<(Act, Result<Value, String>)>,
    pub(super) facts: Map<String, Value>,
    pub(super) beliefs: Vec<Fact>,
    pub(super) text: String,
    pub(super) percepts: Vec<Percept>,
}

/// Something that an agent witnesses or is told. It becomes a memory.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Percept {
    pub(super) text: String,
    pub(super) importance: u8,
    pub(super) about: Option<(AgentName, f64)>,
    pub(super) teller: Option<AgentName>,
    pub(super) claims: Vec<Fact>,
}

/// An action that has passed the policy, and is for the game to carry out. It is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Act {
    /// What the observation that tells its outcome knows it by.
    pub id: RequestId,
    /// Who acts.
    pub agent: AgentName,
    /// The goal that it serves.
    pub goal: GoalName,
    /// What is done.
    pub capability: CapabilityName,
    /// With what.
    pub input: Arc<Value>,
}

impl Observation {
    /// A tick in which nothing is learnt. One whose number is not above the agent's last is dropped, unless it tells an
    /// outcome that is still awaited; so it is safe to send one again.
    pub fn new(tick: u64) -> Self {
        let (facts, beliefs, text, percepts) = Default::default();
        Observation { tick, outcome: None, facts, beliefs, text, percepts }
    }

    /// Tells that the agent's act worked, with its output.
    pub fn done(self, act: &Act, output: impl Into<Value>) -> Self {
        Observation { outcome: Some((act.clone(), Ok(output.into()))), ..self }
    }

    /// Tells that the agent's act failed, and why.
    pub fn failed(self, act: &Act, reason: impl Into<String>) -> Self {
        Observation { outcome: Some((act.clone(), Err(reason.into()))), ..self }
    }

    /// Sets one of the agent's facts, over whatever its act was predicted to change. The others stay as they are.
    pub fn fact(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.facts.insert(key.into(), value.into());
        self
    }

    /// Adds one entry to a list among the agent's facts, or with a negated fact takes one out.
    pub fn believing(mut self, fact: Fact) -> Self {
        self.beliefs.push(fact);
        self
    }

    /// Says in words what the agent sees. Its model is shown these in place of its facts.
    pub fn text(self, text: impl Into<String>) -> Self {
        Observation { text: text.into(), ..self }
    }

    /// Adds something that it has witnessed or been told.
    pub fn percept(mut self, percept: Percept) -> Self {
        self.percepts.push(percept);
        self
    }

    /// Whether an agent of this definition could take it in.
    pub(crate) fn check(&self, agent: &AgentName, definition: &Definition) -> Result<(), Refusal> {
        if let Some((act, _)) = self.outcome.as_ref().filter(|(act, _)| act.agent != *agent) {
            return Err(Refusal::AnothersAct { told: agent.clone(), actor: act.agent.clone() });
        }
        match (definition.agents.get(agent), self.facts.iter().find_map(|(key, it)| Some((key, Excess::of(it)?)))) {
            (None, _) => Err(Refusal::UnknownAgent(agent.clone())),
            (Some(descriptor), _) if !descriptor.ticks => Err(Refusal::NoClock(agent.clone())),
            (_, Some((key, excess))) => Err(Refusal::UnusableOutput(format!("the fact `{key}` {excess}"))),
            (Some(_), None) => Ok(()),
        }
    }
}

impl Percept {
    /// Something of importance 3 that the agent has witnessed.
    pub fn new(text: impl Into<String>) -> Self {
        Percept { text: text.into(), importance: 3, about: None, teller: None, claims: Vec::new() }
    }

    /// Sets how much it matters, from 1 to 10.
    pub fn importance(self, importance: u8) -> Self {
        Percept { importance, ..self }
    }

    /// Says whose conduct it shows, from -1, the worst, to 1, the best. That moves the agent's trust in them.
    pub fn about(self, other: impl Into<AgentName>, conduct: f64) -> Self {
        let conduct = if conduct.is_nan() { 0.0 } else { conduct.clamp(-1.0, 1.0) };
        Percept { about: Some((other.into(), conduct)), ..self }
    }

    /// Makes it hearsay. It counts as far as the agent trusts the teller, and not at all if it distrusts them.
    pub fn told_by(self, teller: impl Into<AgentName>) -> Self {
        Percept { teller: Some(teller.into()), ..self }
    }

    /// Adds a fact that the agent takes to be so, if it believes this.
    pub fn claiming(mut self, fact: Fact) -> Self {
        self.claims.push(fact);
        self
    }
}

impl State {
    /// The act that a step has handed to the game, while its outcome is untold.
    pub fn act(&self, id: ItemId) -> Option<Act> {
        let Phase::Waiting(request) = &self.get(id)?.phase else { return None };
        let (capability, goal) = (self.capability(id).filter(|it| it.is_of_world())?, self.goal_of(id));
        Some(Act {
            id: request.id.clone(),
            agent: goal.agent.clone(),
            goal: goal.goal.name.clone(),
            capability: capability.name.clone(),
            input: self[id].input.clone()?,
        })
    }

    /// Every step that has an act with the game.
    pub fn acting(&self) -> impl Iterator<Item = ItemId> {
        self.asking.iter().copied().filter(|&item| self.act(item).is_some())
    }

    /// The agent of a step that is for a game to carry out.
    pub(crate) fn actor(&self, id: ItemId) -> Option<AgentId> {
        self.capability(id).filter(|capability| capability.is_of_world()).map(|_| self.goal_of(id).owner)
    }
}
