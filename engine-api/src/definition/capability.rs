//! What an agent can do, and who does it.

use std::{num::NonZeroU32, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::is_default;
use crate::{CapabilityName, Expression, Period, Schema, Template, TemplateMap, Wait, WorkerSpec};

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
    /// What it can do to the world. By default `read` for a `value`, `prompt` or `wait` worker, and otherwise `write`.
    #[serde(skip_serializing_if = "is_default")]
    pub risk: Option<Risk>,
    /// Whether it is safe to run again when the outcome of a run is unknown. By default only `read` is.
    #[serde(skip_serializing_if = "is_default")]
    pub repeatable: Option<bool>,
    /// How long one attempt may take. By default `60s`, and for a `wait` as long as it takes.
    #[serde(skip_serializing_if = "is_default")]
    pub timeout: Option<Period>,
    /// How many attempts there are in all. By default 3. Only "try again", and an unknown outcome where `repeatable`,
    /// are retried.
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: Option<NonZeroU32>,
    /// Who does it. A program may give a closure in its place.
    #[serde(skip_serializing_if = "is_default")]
    pub worker: Option<WorkerSpec>,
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
    pub fn worker(self, worker: WorkerSpec) -> Self {
        Capability { worker: Some(worker), ..self }
    }

    /// The facts that it writes: those of its `effects`, and that of its `save`.
    pub fn writes(&self) -> impl Iterator<Item = &str> {
        self.effects.iter().map(|(key, _)| key).chain(self.save.as_deref())
    }

    /// The schema of the input that a model is left to give: `input`, without the keys that are bound.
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
        self.risk.unwrap_or(match self.worker {
            _ if self.is_of_world() => Risk::Write,
            Some(WorkerSpec::Value(_) | WorkerSpec::Prompt { .. } | WorkerSpec::Wait(_)) => Risk::Read,
            Some(WorkerSpec::Command { .. } | WorkerSpec::Http(_) | WorkerSpec::Mcp(_)) | None => Risk::Write,
        })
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
        self.attempts.map_or(3, NonZeroU32::get)
    }
}

impl CapabilityName {
    /// The name as a model's tool may have it: up to 64 letters, digits, `_` and `-`.
    pub fn as_tool(&self) -> String {
        self.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).take(64).collect()
    }
}
