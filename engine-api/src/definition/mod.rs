//! What a user declares: the content of a case file, or of the builder.

mod abandon;
mod agent;
mod capability;
mod catalog;
mod classifier;
mod consensus;
mod domain;
mod goal;
mod human;
mod limits;
mod model;
mod policy;
mod reflecting;
mod reviewed;
mod routing;
mod server;
mod staff;
mod step;
mod task;
mod team;
mod worker;

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{ModelName, StrategyId};
pub use abandon::Abandon;
pub use agent::{AgentDescriptor, Urgency};
pub use capability::{Capability, Remember, Risk, WorkerScope};
pub use catalog::{Catalog, Named};
pub use classifier::{Classifier, Rating};
pub use consensus::{Consensus, Otherwise};
pub use domain::{DomainSpec, HddlGoal};
pub use goal::{Goal, Revise};
pub use human::{Escalation, Human};
pub use limits::{Dispatch, Limits};
pub use model::{ModelSpec, Price, Provider};
pub use policy::{Quorum, Rule};
pub use reflecting::Reflecting;
pub use reviewed::{ReviewedPlan, ReviewedPlans};
pub use routing::{Routing, SignalSpec};
pub use server::ServerSpec;
pub use step::Step;
pub use task::{Method, Task};
pub use team::Member;
pub use worker::{HttpSpec, McpTool, Wait, WorkerSpec};

/// Everything that a case starts from. The case keeps its own copy, so later edits never reach it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Definition {
    /// What the definition is called.
    pub name: String,
    /// What it is for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// The starting facts. A case's input replaces them key by key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub context: Map<String, Value>,
    /// Language models, by name. The first is the default.
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub models: Catalog<ModelSpec>,
    /// Models that vote on each plan and each turn, for agents that name no model of their own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub consensus: Option<Consensus>,
    /// A model that gives embeddings, by which lasting memories are also found when they share no word with the matter
    /// in hand. Its `provider` is `openai` or `ollama`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub embeddings: Option<ModelSpec>,
    /// MCP servers, by name. An entry `NAME.TOOL` under `capabilities` overrides single keys of that tool.
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub servers: Catalog<ServerSpec>,
    /// What can be done, by name.
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub capabilities: Catalog<Capability>,
    /// People, and what is known of named workers, by name.
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub team: Catalog<Member>,
    /// How one of several workers is chosen, unless their capability says otherwise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub routing: Routing,
    /// Larger jobs and the ways to do them, by name.
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub tasks: Catalog<Task>,
    /// HDDL domains, by name.
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub domains: Catalog<DomainSpec>,
    /// The goals of the agent `default`, by name.
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub goals: Catalog<Goal>,
    /// Further agents, by name.
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub agents: Catalog<AgentDescriptor>,
    /// How goals are planned, unless they say otherwise: one strategy, or a list to try in order.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "goal::one_or_many")]
    #[schemars(with = "goal::OneOrMany")]
    pub strategy: Vec<StrategyId>,
    /// What rates actions from their real input, by name. The highest rating counts, and the policy sees it.
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub classifiers: Catalog<Classifier>,
    /// Rules that every action must pass just before it runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub policy: Vec<Rule>,
    /// Bounds on planning and running.
    #[serde(default)]
    pub limits: Limits,
    /// Whether steps may run side by side.
    #[serde(default)]
    pub dispatch: Dispatch,
    /// Where commands run. In a file it is relative to the file's folder, which is also the default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub folder: Option<PathBuf>,
    /// Plans to run as they are, in place of planning.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub reviewed: Option<Arc<ReviewedPlans>>,
}

impl Definition {
    /// A definition with nothing in it.
    pub fn new(name: impl Into<String>) -> Self {
        Definition { name: name.into(), ..Definition::default() }
    }

    /// Sets a starting fact.
    #[must_use]
    pub fn fact(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.context.insert(key.into(), value.into());
        self
    }

    /// Adds a model. The first is the default.
    #[must_use]
    pub fn model(mut self, model: ModelSpec) -> Self {
        self.models.add(model);
        self
    }

    /// Makes several models vote on each plan and each turn.
    #[must_use]
    pub fn consensus(self, consensus: Consensus) -> Self {
        Definition { consensus: Some(consensus), ..self }
    }

    /// Adds an MCP server. Its tools become capabilities once an adapter has listed them.
    #[must_use]
    pub fn server(mut self, server: ServerSpec) -> Self {
        self.servers.add(server);
        self
    }

    /// Adds a capability.
    #[must_use]
    pub fn capability(mut self, capability: Capability) -> Self {
        self.capabilities.add(capability);
        self
    }

    /// Names a model by whose embeddings lasting memories are also found.
    #[must_use]
    pub fn embeddings(self, model: ModelSpec) -> Self {
        Definition { embeddings: Some(model), ..self }
    }

    /// Adds a person to the team, or what is known of a named worker.
    #[must_use]
    pub fn member(mut self, member: Member) -> Self {
        self.team.add(member);
        self
    }

    /// Sets how one of several workers is chosen.
    #[must_use]
    pub fn routing(self, routing: Routing) -> Self {
        Definition { routing, ..self }
    }

    /// Adds a classifier.
    #[must_use]
    pub fn classifier(mut self, classifier: Classifier) -> Self {
        self.classifiers.add(classifier);
        self
    }

    /// Adds a task.
    #[must_use]
    pub fn task(mut self, task: Task) -> Self {
        self.tasks.add(task);
        self
    }

    /// Adds an HDDL domain.
    #[must_use]
    pub fn domain(mut self, domain: DomainSpec) -> Self {
        self.domains.add(domain);
        self
    }

    /// Gives the agent `default` a goal.
    #[must_use]
    pub fn goal(mut self, goal: Goal) -> Self {
        self.goals.add(goal);
        self
    }

    /// Adds an agent.
    #[must_use]
    pub fn agent(mut self, agent: AgentDescriptor) -> Self {
        self.agents.add(agent);
        self
    }

    /// Adds a strategy to those that goals are planned with.
    #[must_use]
    pub fn strategy(mut self, id: impl Into<StrategyId>) -> Self {
        self.strategy.push(id.into());
        self
    }

    /// Adds a policy rule.
    #[must_use]
    pub fn rule(mut self, rule: Rule) -> Self {
        self.policy.push(rule);
        self
    }

    /// Sets the limits.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Definition { limits, ..self }
    }

    /// Sets whether steps may run side by side.
    #[must_use]
    pub fn dispatch(self, dispatch: Dispatch) -> Self {
        Definition { dispatch, ..self }
    }

    /// Makes cases run exactly these plans, from the facts that they were made for.
    #[must_use]
    pub fn reviewed(mut self, plans: ReviewedPlans) -> Self {
        self.context.clone_from(&plans.context);
        Definition { reviewed: Some(Arc::new(plans)), ..self }
    }

    /// The model that an agent thinks with: its own, or else the first.
    pub fn model_of(&self, agent: &str) -> Option<&ModelName> {
        let own = self.agents.get(agent).and_then(|agent| agent.model.as_ref());
        own.or_else(|| self.models.iter().next().map(|model| &model.name))
    }

    /// The consensus that decides for an agent: the definition's, unless the agent has a model of its own.
    pub fn consensus_of(&self, agent: &str) -> Option<&Consensus> {
        self.consensus.as_ref().filter(|_| self.agents.get(agent).is_none_or(|agent| agent.model.is_none()))
    }

    /// The capability that a model means, by its name or by its name [as a tool](crate::CapabilityName::as_tool).
    #[doc(hidden)]
    pub fn capability_called(&self, name: &str) -> Option<&Arc<Capability>> {
        self.capabilities.get(name).or_else(|| self.capabilities.iter().find(|it| it.name.as_tool() == name))
    }

    /// What an agent's model is told about who it is.
    pub fn instructions_of(&self, agent: &str) -> &str {
        self.agents.get(agent).map_or("", |agent| &agent.instructions)
    }

    /// Every agent, `default` first. That one has the top-level goals as well as any of its own.
    pub fn all_agents(&self) -> Vec<Arc<AgentDescriptor>> {
        let name = AgentDescriptor::DEFAULT;
        let mut default = self.agents.get(name).map_or_else(|| AgentDescriptor::new(name), |agent| (**agent).clone());
        self.goals.iter().for_each(|goal| default.goals.add(Arc::clone(goal)));
        let others = self.agents.iter().filter(|agent| agent.name != name).cloned();
        [Arc::new(default)].into_iter().chain(others).collect()
    }

    /// Every step that any of these methods could come to, those of the tasks inside them included.
    #[doc(hidden)]
    pub fn reachable_steps<'a>(&'a self, methods: &'a [Method]) -> Vec<&'a Step> {
        let (mut steps, mut seen, mut methods) = (Vec::new(), HashSet::new(), Vec::from_iter(methods));
        while let Some(method) = methods.pop() {
            let tasks = method.steps.iter().filter_map(|step| self.tasks.get(&step.target));
            methods.extend(tasks.filter(|task| seen.insert(&task.name)).flat_map(|task| &task.methods));
            steps.extend(method.steps.iter());
        }
        steps
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
