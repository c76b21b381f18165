//! Agents.

use std::{cmp::Reverse, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{
    Abandon, AgentName, CapabilityName, Catalog, Goal, ModelName, Personality, Reflecting, Remembering, Trust,
};

/// Who an agent is, and what it wants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Agent")]
#[non_exhaustive]
pub struct AgentDescriptor {
    /// What reports and policy call it.
    #[serde(skip)]
    pub name: AgentName,
    /// What its model is told about who it is, and how to behave.
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: String,
    /// The model that it thinks with. By default the first of `models`.
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<ModelName>,
    /// Its goals, by name.
    pub goals: Catalog<Goal>,
    /// The only capabilities that it may use, whatever goals it comes to have. By default all.
    #[serde(skip_serializing_if = "is_default")]
    pub capabilities: Option<Vec<CapabilityName>>,
    /// It lives by a game's clock: it has facts of its own, which observations change, and takes one action a tick.
    #[serde(skip_serializing_if = "is_default")]
    pub ticks: bool,
    /// In a tick in which no plan has a step for it, its model chooses an action all the same.
    #[serde(skip_serializing_if = "is_default")]
    pub improvises: bool,
    /// For how many ticks it avoids a call that has failed, and keeps a goal for which it finds no plan. By default 5.
    #[serde(skip_serializing_if = "is_default")]
    pub patience: Option<u64>,
    /// Its nature. It orders its goals by their `demands`, and its model is told of it.
    #[serde(skip_serializing_if = "is_default")]
    pub personality: Option<Personality>,
    /// How far the end of each goal moves its personality, from 0, which is not at all, to 1. That outlasts the case.
    #[serde(skip_serializing_if = "is_default")]
    pub plasticity: f64,
    /// When it gives up a goal that keeps failing, unless the goal says. By default it goes on while it has a plan.
    #[serde(skip_serializing_if = "is_default")]
    pub abandon: Option<Abandon>,
    /// Makes it keep track of its trust in others. Without this it believes everybody.
    #[serde(skip_serializing_if = "is_default")]
    pub trust: Option<Trust>,
    /// What it keeps and recalls. Unless that is `lasting`, only an agent that ticks or reflects has memories.
    #[serde(skip_serializing_if = "is_default")]
    pub memory: Remembering,
    /// Makes it reflect, and so change its goals.
    #[serde(skip_serializing_if = "is_default")]
    pub reflection: Option<Reflecting>,
}

/// How much a goal presses on one agent: by its priority, and then by how well it fits the agent's personality.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub struct Urgency {
    priority: i32,
    fit: u16,
}

impl AgentDescriptor {
    /// The name of the agent that has a definition's top-level goals.
    pub const DEFAULT: &str = "default";

    /// An agent with no goals yet.
    pub fn new(name: impl Into<AgentName>) -> Self {
        AgentDescriptor { name: name.into(), ..AgentDescriptor::default() }
    }

    /// Sets what its model is told about who it is.
    #[must_use]
    pub fn instructions(self, instructions: impl Into<String>) -> Self {
        AgentDescriptor { instructions: instructions.into(), ..self }
    }

    /// Names the model that it thinks with.
    #[must_use]
    pub fn model(self, model: impl Into<ModelName>) -> Self {
        AgentDescriptor { model: Some(model.into()), ..self }
    }

    /// Gives it a goal.
    #[must_use]
    pub fn goal(mut self, goal: Goal) -> Self {
        self.goals.add(goal);
        self
    }

    /// Restricts it to these capabilities.
    #[must_use]
    pub fn capabilities(self, names: impl IntoIterator<Item = impl Into<CapabilityName>>) -> Self {
        AgentDescriptor { capabilities: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Makes it live by a game's clock.
    #[must_use]
    pub fn ticks(self) -> Self {
        AgentDescriptor { ticks: true, ..self }
    }

    /// Lets its model choose an action in a tick in which no plan has a step for it.
    #[must_use]
    pub fn improvises(self) -> Self {
        AgentDescriptor { improvises: true, ..self }
    }

    /// Sets for how many ticks it avoids a call that has failed, and keeps a goal for which it finds no plan.
    #[must_use]
    pub fn patience(self, ticks: u64) -> Self {
        AgentDescriptor { patience: Some(ticks), ..self }
    }

    /// Gives it a personality.
    #[must_use]
    pub fn personality(self, personality: Personality) -> Self {
        AgentDescriptor { personality: Some(personality), ..self }
    }

    /// Lets the end of each goal move its personality this far.
    #[must_use]
    pub fn plasticity(self, plasticity: f64) -> Self {
        AgentDescriptor { plasticity, ..self }
    }

    /// Sets when it gives up a goal that keeps failing.
    #[must_use]
    pub fn abandon(self, abandon: Abandon) -> Self {
        AgentDescriptor { abandon: Some(abandon), ..self }
    }

    /// Makes it keep track of its trust in others.
    #[must_use]
    pub fn trust(self, trust: Trust) -> Self {
        AgentDescriptor { trust: Some(trust), ..self }
    }

    /// Sets what it keeps and recalls.
    #[must_use]
    pub fn memory(self, memory: Remembering) -> Self {
        AgentDescriptor { memory, ..self }
    }

    /// Makes it reflect.
    #[must_use]
    pub fn reflection(self, reflection: Reflecting) -> Self {
        AgentDescriptor { reflection: Some(reflection), ..self }
    }

    /// Its patience, as declared or by default.
    pub fn effective_patience(&self) -> u64 {
        self.patience.unwrap_or(5)
    }

    /// Whether it may use a capability, as far as it has a say.
    pub fn may_use(&self, capability: &CapabilityName) -> bool {
        self.capabilities.as_ref().is_none_or(|scope| scope.contains(capability))
    }

    /// How much a goal presses on it.
    #[doc(hidden)]
    pub fn urgency(&self, goal: &Goal) -> Urgency {
        let fit = self.personality.as_ref().zip(goal.demands.as_ref()).map_or(0.0, |(own, demands)| own.fit(demands));
        Urgency { priority: goal.priority, fit: (fit * f64::from(u16::MAX)) as u16 }
    }

    /// Its goals, most urgent first; equals stay in written order.
    pub(crate) fn goals_by_priority(&self) -> Vec<&Arc<Goal>> {
        let mut goals: Vec<_> = self.goals.iter().collect();
        goals.sort_by_key(|goal| Reverse(self.urgency(goal)));
        goals
    }
}
