//! What an agent wants.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::is_default;
use crate::{
    Abandon, CapabilityName, CompoundTask, Expression, GoalName, HddlGoal, Method, Personality, Step, StrategyId,
    TaskName, Template, TemplateMap,
};

/// Something that an agent wants, and how to get it where the author knows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Goal {
    /// What reports and policy call it.
    #[serde(skip)]
    pub name: GoalName,
    /// What is to be achieved, in words.
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// The steps that achieve it. Give these or `task`.
    #[serde(skip_serializing_if = "is_default")]
    pub steps: Option<Arc<[Step]>>,
    /// The task that achieves it. Give this or `steps`.
    #[serde(skip_serializing_if = "is_default")]
    pub task: Option<TaskName>,
    /// The tasks of an HDDL domain that achieve it.
    #[serde(skip_serializing_if = "is_default")]
    pub hddl: Option<HddlGoal>,
    /// The `params` of its task, its steps or its `hddl`, evaluated when the case starts.
    #[serde(skip_serializing_if = "is_default")]
    pub with: TemplateMap,
    /// Checked before planning (true: nothing runs) and after the plan (false: the plan is revised).
    #[serde(skip_serializing_if = "is_default")]
    pub achieved: Option<Expression>,
    /// The only capabilities that its plans may use. By default all.
    #[serde(skip_serializing_if = "is_default")]
    pub capabilities: Option<Vec<CapabilityName>>,
    /// Higher goes first. A goal whose plan shares a capability that is not `read` with a higher goal's plan starts
    /// when that plan has ended.
    #[serde(skip_serializing_if = "is_default")]
    pub priority: i32,
    /// How it is planned: one strategy, or a list to try in order. By default `methods` if it has `steps` or `task`,
    /// and otherwise the case's.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "one_or_many")]
    #[schemars(with = "OneOrMany")]
    pub strategy: Vec<StrategyId>,
    /// When its plan is revised.
    #[serde(skip_serializing_if = "is_default")]
    pub revise: Revise,
    /// When it is given up, if it keeps failing. By default as its agent says.
    #[serde(skip_serializing_if = "is_default")]
    pub abandon: Option<Abandon>,
    /// For an agent that ticks: it never ends. It rests while `achieved` holds or there is no plan, and is planned
    /// afresh each time that its plan has run.
    #[serde(skip_serializing_if = "is_default")]
    pub standing: bool,
    /// What it calls on in a personality. Of goals with one `priority`, the one that fits its agent best goes first.
    #[serde(skip_serializing_if = "is_default")]
    pub demands: Option<Personality>,
}

/// When a goal's plan is revised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Revise {
    /// When a step fails, or the plan ends with the goal unmet.
    #[default]
    OnFailure,
    /// Also after each step that completes. No further step starts until the strategy has looked at its output.
    AfterEachStep,
}

impl Goal {
    /// A goal in words.
    pub fn new(name: impl Into<GoalName>, description: impl Into<String>) -> Self {
        Goal { name: name.into(), description: description.into(), ..Goal::default() }
    }

    /// Writes out the steps that achieve it.
    #[must_use]
    pub fn steps(self, steps: impl IntoIterator<Item = Step>) -> Self {
        Goal { steps: Some(steps.into_iter().collect()), ..self }
    }

    /// Names the task that achieves it.
    #[must_use]
    pub fn task(self, task: impl Into<TaskName>) -> Self {
        Goal { task: Some(task.into()), ..self }
    }

    /// Names the tasks of an HDDL domain that achieve it.
    #[must_use]
    pub fn hddl(self, hddl: HddlGoal) -> Self {
        Goal { hddl: Some(hddl), ..self }
    }

    /// Sets one of the `params`.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<Template>) -> Self {
        self.with.insert(key, value);
        self
    }

    /// Says how to tell that it is achieved.
    #[must_use]
    pub fn achieved(self, condition: impl Into<Expression>) -> Self {
        Goal { achieved: Some(condition.into()), ..self }
    }

    /// Restricts its plans to these capabilities.
    #[must_use]
    pub fn capabilities(self, names: impl IntoIterator<Item = impl Into<CapabilityName>>) -> Self {
        Goal { capabilities: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Sets the priority.
    #[must_use]
    pub fn priority(self, priority: i32) -> Self {
        Goal { priority, ..self }
    }

    /// Adds a strategy to those that it is planned with.
    #[must_use]
    pub fn strategy(mut self, id: impl Into<StrategyId>) -> Self {
        self.strategy.push(id.into());
        self
    }

    /// Sets when its plan is revised.
    #[must_use]
    pub fn revise(self, revise: Revise) -> Self {
        Goal { revise, ..self }
    }

    /// Sets when it is given up, if it keeps failing.
    #[must_use]
    pub fn abandon(self, abandon: Abandon) -> Self {
        Goal { abandon: Some(abandon), ..self }
    }

    /// Makes it stand for ever.
    #[must_use]
    pub fn standing(self) -> Self {
        Goal { standing: true, ..self }
    }

    /// Says what it calls on in a personality.
    #[must_use]
    pub fn demands(self, demands: Personality) -> Self {
        Goal { demands: Some(demands), ..self }
    }

    /// Whether its plans may use a capability.
    pub fn may_use(&self, capability: &CapabilityName) -> bool {
        self.capabilities.as_ref().is_none_or(|scope| scope.contains(capability))
    }

    /// Whether its author said how to achieve it.
    pub fn is_written(&self) -> bool {
        self.steps.is_some() || self.task.is_some()
    }

    /// The goal as a task to decompose. Written steps are its one method; a goal in words has none.
    #[doc(hidden)]
    pub fn compound_task(&self) -> CompoundTask {
        if let Some(task) = &self.task {
            return CompoundTask::named(task);
        }
        let written = self.steps.clone().map(|steps| Method { steps, ..Method::new("steps") });
        CompoundTask::inline(self.name.as_str(), written)
    }
}

/// The id of a strategy, or a list of them to try in order.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected the id of a strategy, or a list of them")]
#[schemars(rename = "Strategies")]
pub(super) enum OneOrMany {
    One(StrategyId),
    Many(Vec<StrategyId>),
}

pub(super) fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<StrategyId>, D::Error> {
    Ok(match Option::deserialize(deserializer)? {
        Some(OneOrMany::One(id)) => vec![id],
        Some(OneOrMany::Many(ids)) => ids,
        None => Vec::new(),
    })
}
