//! Tasks and their methods.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{Expression, MethodName, Step, TaskName, Template};

/// A job that breaks down into steps, in one of several ways.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Task {
    /// What steps and goals call it.
    #[serde(skip)]
    pub name: TaskName,
    /// What it is for.
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// The ways to do it, tried in order. The first that applies and decomposes is used.
    pub methods: Vec<Method>,
}

impl Task {
    /// A task with no methods yet.
    pub fn new(name: impl Into<TaskName>) -> Self {
        Task { name: name.into(), ..Task::default() }
    }

    /// Adds a way to do it, to be tried after those that it has.
    #[must_use]
    pub fn method(mut self, method: Method) -> Self {
        self.methods.push(method);
        self
    }
}

/// One way to do a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Method {
    /// What reports call it; unique in its task.
    pub name: MethodName,
    /// The guard: the method applies only if this is true.
    #[serde(default, skip_serializing_if = "is_default")]
    pub when: Option<Expression>,
    /// What to do. With no steps there is nothing to do, which is how a recursion ends.
    #[serde(default)]
    pub steps: Arc<[Step]>,
    /// The task's output. By default that of the last step.
    #[serde(default, skip_serializing_if = "is_default")]
    pub result: Option<Template>,
}

impl Method {
    /// A method that always applies and has nothing to do.
    pub fn new(name: impl Into<MethodName>) -> Self {
        Method { name: name.into(), when: None, steps: Arc::default(), result: None }
    }

    /// Sets the guard.
    #[must_use]
    pub fn when(self, guard: impl Into<Expression>) -> Self {
        Method { when: Some(guard.into()), ..self }
    }

    /// Sets the steps.
    #[must_use]
    pub fn steps(self, steps: impl IntoIterator<Item = Step>) -> Self {
        Method { steps: steps.into_iter().collect(), ..self }
    }

    /// Sets the task's output.
    #[must_use]
    pub fn result(self, result: impl Into<Template>) -> Self {
        Method { result: Some(result.into()), ..self }
    }
}
