//! What an agent can do, and who does it.

use std::{num::NonZeroU32, time::Duration};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::is_default;
use crate::{
    CapabilityName, Expression, Period, Personality, Routing, Schema, Template, TemplateMap, Wait, WorkerName,
    WorkerSpec,
};

/// One thing that can be done: what it takes and gives, what it needs and changes, and how safe it is to repeat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Capability {
    /// What steps call it.
    #[serde(skip)]
    pub name: CapabilityName,
    /// What planners and models are told.
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// What it takes. Checked in the plan where values are known, and again on the real values.
    #[serde(skip_serializing_if = "is_default")]
    pub input: Option<Schema>,
    /// What it gives. References to it are checked in the plan, and the real output must fit.
    #[serde(skip_serializing_if = "is_default")]
    pub output: Option<Schema>,
    /// The binding: input that every step gets, which a written step may override and a model may not.
    #[serde(skip_serializing_if = "is_default")]
    pub with: TemplateMap,
    /// The precondition. Planners check it on predicted facts, and it is checked again just before the action runs.
    #[serde(skip_serializing_if = "is_default")]
    pub requires: Option<Expression>,
    /// Facts that it sets: predicted by planners, and written on success.
    #[serde(skip_serializing_if = "is_default")]
    pub effects: TemplateMap,
    /// What the `search` strategy minimises. By default 1.
    #[serde(skip_serializing_if = "is_default")]
    pub cost: Option<f64>,
    /// The fact that receives the output, unless the step names another.
    #[serde(skip_serializing_if = "is_default")]
    pub save: Option<String>,
    /// What it can do to the world. By default `read` if each worker is a `value`, `prompt`, `wait` or `human`, and otherwise `write`.
    #[serde(skip_serializing_if = "is_default")]
    pub risk: Option<Risk>,
    /// Whether it is safe to run again when the outcome of a run is unknown. By default only `read` is.
    #[serde(skip_serializing_if = "is_default")]
    pub repeatable: Option<bool>,
    /// How long one attempt may take. By default `60s`, and for a `wait` or a `human` as long as it takes.
    #[serde(skip_serializing_if = "is_default")]
    pub timeout: Option<Period>,
    /// How many attempts there are in all. By default 3, or one for each of more `workers`. Only "try again", and an unknown outcome where `repeatable`,
    /// are retried.
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: Option<NonZeroU32>,
    /// Who does it. A program may give a closure in its place.
    #[serde(skip_serializing_if = "is_default")]
    pub worker: Option<WorkerSpec>,
    /// Several who can do it, by name, in place of `worker`. Routing picks one for each action. One that is `null` is
    /// given by the program.
    #[serde(skip_serializing_if = "is_default")]
    pub workers: IndexMap<WorkerName, Option<WorkerSpec>>,
    /// The Temporal task queue on which its actions wait for a `planwright worker --queue`. By default `planwright`. It
    /// means nothing to a case that runs in one process.
    #[serde(skip_serializing_if = "is_default")]
    pub queue: Option<String>,
    /// The skills that an action calls for. A worker that has none of them cannot have it.
    #[serde(skip_serializing_if = "is_default")]
    pub skills: Vec<Template>,
    /// What it calls on in a worker's personality.
    #[serde(skip_serializing_if = "is_default")]
    pub demands: Option<Personality>,
    /// How its worker is chosen, where that differs from the definition's `routing`.
    #[serde(skip_serializing_if = "is_default")]
    pub routing: Routing,
    /// How long its worker's instance and `state` live. Actions in one scope go to one worker.
    #[serde(skip_serializing_if = "is_default")]
    pub scope: WorkerScope,
    /// What its worker's `state` becomes after each success, from the `state` so far (at first null), the `input` and
    /// the `output`.
    #[serde(skip_serializing_if = "is_default")]
    pub keeps: Option<Template>,
    /// What its agent's lasting memories are searched for before each action. By default its worker gets those that
    /// were recalled for the goal.
    #[serde(skip_serializing_if = "is_default")]
    pub recall: Option<Template>,
    /// What its agent remembers of each success.
    #[serde(skip_serializing_if = "is_default")]
    pub remember: Option<Remember>,
}

/// How long a worker's instance and state live.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WorkerScope {
    /// For one step, with all its attempts and all the passes of its loop.
    #[default]
    Step,
    /// For the innermost task around the step, or else its goal.
    Task,
    /// For the whole case.
    Case,
}

/// What an agent remembers of an action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Remember {
    /// The memory, which may use the `input` and the `output`. If it comes out empty or null, there is none.
    pub text: Template,
    /// How much it matters, from 1 to 10. By default 5.
    #[serde(default, skip_serializing_if = "is_default")]
    pub importance: Option<u8>,
}

/// What an action can do to the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    /// It changes nothing.
    Read,
    /// It changes something.
    Write,
    /// It changes something for good, so it waits for approval unless an `allow` rule matches.
    Irreversible,
}

impl Capability {
    /// A capability that takes and gives anything, and counts as a write.
    pub fn new(name: impl Into<CapabilityName>, description: impl Into<String>) -> Self {
        Capability { name: name.into(), description: description.into(), ..Capability::default() }
    }

    /// Sets the schema of the input.
    #[must_use]
    pub fn input(self, schema: impl Into<Schema>) -> Self {
        Capability { input: Some(schema.into()), ..self }
    }

    /// Sets the schema of the output.
    #[must_use]
    pub fn output(self, schema: impl Into<Schema>) -> Self {
        Capability { output: Some(schema.into()), ..self }
    }

    /// Binds one key of the input.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<Template>) -> Self {
        self.with.insert(key, value);
        self
    }

    /// Sets the precondition.
    #[must_use]
    pub fn requires(self, condition: impl Into<Expression>) -> Self {
        Capability { requires: Some(condition.into()), ..self }
    }

    /// Adds a fact that it sets on success.
    #[must_use]
    pub fn effect(mut self, key: impl Into<String>, value: impl Into<Template>) -> Self {
        self.effects.insert(key, value);
        self
    }

    /// Sets what the `search` strategy minimises.
    #[must_use]
    pub fn cost(self, cost: f64) -> Self {
        Capability { cost: Some(cost), ..self }
    }

    /// Names the fact that receives the output.
    #[must_use]
    pub fn save(self, key: impl Into<String>) -> Self {
        Capability { save: Some(key.into()), ..self }
    }

    /// Says that it changes nothing, which also makes it repeatable.
    #[must_use]
    pub fn read_only(self) -> Self {
        Capability { risk: Some(Risk::Read), ..self }
    }

    /// Says that it cannot be taken back, so that it waits for approval.
    #[must_use]
    pub fn irreversible(self) -> Self {
        Capability { risk: Some(Risk::Irreversible), ..self }
    }

    /// Says whether it may run again when the outcome of a run is unknown.
    #[must_use]
    pub fn repeatable(self, repeatable: bool) -> Self {
        Capability { repeatable: Some(repeatable), ..self }
    }

    /// Bounds one attempt.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Capability { timeout: Some(timeout.into()), ..self }
    }

    /// Sets how many attempts there are in all. There is always one.
    #[must_use]
    pub fn attempts(self, attempts: u32) -> Self {
        Capability { attempts: Some(NonZeroU32::new(attempts).unwrap_or(NonZeroU32::MIN)), ..self }
    }

    /// Declares the worker.
    #[must_use]
    pub fn worker(self, worker: impl Into<WorkerSpec>) -> Self {
        Capability { worker: Some(worker.into()), ..self }
    }

    /// Declares one of several workers, among whom routing picks.
    #[must_use]
    pub fn named_worker(mut self, name: impl Into<WorkerName>, worker: impl Into<WorkerSpec>) -> Self {
        self.workers.insert(name.into(), Some(worker.into()));
        self
    }

    /// Names the queue on which its actions wait, if its case is with a scheduler.
    #[must_use]
    pub fn queue(self, queue: impl Into<String>) -> Self {
        Capability { queue: Some(queue.into()), ..self }
    }

    /// Sets the skills that an action calls for.
    #[must_use]
    pub fn skills(self, skills: impl IntoIterator<Item = impl Into<Template>>) -> Self {
        Capability { skills: skills.into_iter().map(Into::into).collect(), ..self }
    }

    /// Says what it calls on in a worker's personality.
    #[must_use]
    pub fn demands(self, demands: Personality) -> Self {
        Capability { demands: Some(demands), ..self }
    }

    /// Sets how its worker is chosen.
    #[must_use]
    pub fn routing(self, routing: Routing) -> Self {
        Capability { routing, ..self }
    }

    /// Sets how long its worker's instance and state live.
    #[must_use]
    pub fn scope(self, scope: WorkerScope) -> Self {
        Capability { scope, ..self }
    }

    /// Says what its worker's state becomes after each success.
    #[must_use]
    pub fn keeps(self, state: impl Into<Template>) -> Self {
        Capability { keeps: Some(state.into()), ..self }
    }

    /// Says what its agent's lasting memories are searched for before each action.
    #[must_use]
    pub fn recall(self, cue: impl Into<Template>) -> Self {
        Capability { recall: Some(cue.into()), ..self }
    }

    /// Says what its agent remembers of each success, and how much that matters, from 1 to 10.
    #[must_use]
    pub fn remember(self, text: impl Into<Template>, importance: u8) -> Self {
        Capability { remember: Some(Remember { text: text.into(), importance: Some(importance) }), ..self }
    }

    /// The facts that it writes: those of its `effects`, and that of its `save`.
    pub fn writes(&self) -> impl Iterator<Item = &str> {
        self.effects.iter().map(|(key, _)| key).chain(self.save.as_deref())
    }

    /// The schema of the input that a model is left to give: `input`, without the keys that are bound.
    #[doc(hidden)]
    pub fn open_input(&self) -> Value {
        let declared = self.input.as_ref().map(Schema::as_value).filter(|schema| schema.is_object());
        let mut schema = declared.cloned().unwrap_or_else(|| json!({}));
        schema["type"] = "object".into();
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            properties.retain(|key, _| self.with.get(key).is_none());
        }
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|key| key.as_str().is_none_or(|key| self.with.get(key).is_none()));
        }
        schema
    }

    /// What it waits for, if its worker is a `wait`.
    pub fn wait(&self) -> Option<&Wait> {
        match &self.worker {
            Some(WorkerSpec::Wait(wait)) => Some(wait),
            _ => None,
        }
    }

    /// Whether a game carries out its actions.
    pub fn is_of_world(&self) -> bool {
        self.wait().is_some_and(|wait| wait.world)
    }

    /// The cost, as declared or by default.
    pub fn effective_cost(&self) -> f64 {
        self.cost.unwrap_or(1.0)
    }

    /// The risk, as declared or by default.
    pub fn effective_risk(&self) -> Risk {
        let of = |worker: &Option<WorkerSpec>| match worker {
            Some(WorkerSpec::Wait(wait)) if wait.world => Risk::Write,
            Some(WorkerSpec::Value(_) | WorkerSpec::Prompt { .. } | WorkerSpec::Wait(_) | WorkerSpec::Human(_)) => {
                Risk::Read
            }
            Some(WorkerSpec::Command { .. } | WorkerSpec::Http(_) | WorkerSpec::Mcp(_)) | None => Risk::Write,
        };
        self.risk.or_else(|| self.workers.values().map(of).max()).unwrap_or_else(|| of(&self.worker))
    }

    /// Whether it is repeatable, as declared or by default.
    pub fn is_repeatable(&self) -> bool {
        self.repeatable.unwrap_or(self.effective_risk() == Risk::Read)
    }

    /// The bound on one attempt, as declared or by default.
    pub fn effective_timeout(&self) -> Period {
        self.timeout.unwrap_or(Duration::from_secs(60).into())
    }

    /// The number of attempts, as declared or by default.
    pub fn effective_attempts(&self) -> u32 {
        self.attempts.map_or(self.workers.len().max(3) as u32, NonZeroU32::get)
    }
}

impl CapabilityName {
    /// The name as a model's tool may have it: up to 64 letters, digits, `_` and `-`.
    pub fn as_tool(&self) -> String {
        self.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).take(64).collect()
    }
}
