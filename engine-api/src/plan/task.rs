//! What a step does, and how a task breaks down.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    CapabilityName, DagPlan, Defects, Definition, Expression, Method, MethodName, NoteId, PlanNode, Scope, TaskName,
    Template, definition::is_default,
};

/// How deep tasks may nest, which also bounds a recursion.
pub const MAX_TASK_DEPTH: usize = 200;

/// What a step does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskNode {
    /// It breaks down into further steps.
    Compound(CompoundTask),
    /// It acts.
    Leaf(LeafTask),
}

/// A step that acts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum LeafTask {
    /// It invokes this capability.
    Invoke(CapabilityName),
    /// The agent's turns carry it out.
    Pursue(Arc<Intent>),
    /// It is bookkeeping: nothing runs, and what it `gives` is recorded once what it `needs` holds.
    Record {
        /// What reports say that it does.
        #[serde(rename = "record")]
        label: Arc<str>,
    },
}

/// Something to do, in words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Intent {
    /// What the agent is asked.
    pub words: Template,
    /// The only capabilities that it is offered. By default all that the goal may use.
    #[serde(default, skip_serializing_if = "is_default")]
    pub capabilities: Option<Vec<CapabilityName>>,
    /// How many turns it may take. With none, only `limits.depth` bounds them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_turns: Option<u32>,
}

impl Intent {
    /// What reports say that such a step does, and the key of its input that holds the words.
    pub const LABEL: &str = "intent";
    pub(super) const MAX_TURNS: u32 = 10;

    /// An intent with no bounds of its own.
    pub fn new(words: impl Into<Template>) -> Self {
        Intent { words: words.into(), capabilities: None, max_turns: None }
    }

    /// Whether it may use a capability, as far as it has a say.
    pub fn may_use(&self, capability: &CapabilityName) -> bool {
        self.capabilities.as_ref().is_none_or(|scope| scope.contains(capability))
    }
}

/// A step that breaks down, by one of its guarded methods or as a strategy sees fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CompoundTask {
    /// What reports call it and, unless it has `inline_methods`, the task of the definition that it stands for.
    pub name: TaskName,
    /// Its own methods, if it is not one of the definition's tasks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inline_methods: Option<Arc<[Method]>>,
    /// How it breaks down. With none, it is decomposed when it becomes ready.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expansion: Option<Arc<Expansion>>,
}

impl CompoundTask {
    /// One of the definition's tasks.
    pub fn named(name: impl Into<TaskName>) -> Self {
        CompoundTask { name: name.into(), inline_methods: None, expansion: None }
    }

    /// A task that brings its own methods.
    pub fn inline(name: impl Into<TaskName>, methods: impl IntoIterator<Item = Method>) -> Self {
        CompoundTask { inline_methods: Some(methods.into_iter().collect()), ..CompoundTask::named(name) }
    }

    /// The task, already broken down.
    #[must_use]
    pub fn expanded(self, expansion: impl Into<Expansion>) -> Self {
        CompoundTask { expansion: Some(Arc::new(expansion.into())), ..self }
    }

    /// The ways to do it, in the order to try them.
    pub fn methods<'a>(&'a self, definition: &'a Definition) -> &'a [Method] {
        let named = || definition.tasks.get(&self.name).map(|task| task.methods.as_slice());
        self.inline_methods.as_deref().or_else(named).unwrap_or_default()
    }
}

/// One way in which a compound task was broken down.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Expansion {
    /// The method that it follows, if any.
    #[serde(skip_serializing_if = "is_default")]
    pub method: Option<MethodName>,
    /// The steps; none where the method has nothing to do.
    #[serde(skip_serializing_if = "is_default")]
    pub plan: Option<DagPlan>,
    /// The task's output. By default that of the last step.
    #[serde(skip_serializing_if = "is_default")]
    pub result: Option<Template>,
    /// The predictions that chose it. If one proves wrong when the task starts, the task is decomposed afresh.
    #[serde(skip_serializing_if = "is_default")]
    pub assumes: Vec<Assumption>,
    /// The plan in a few words, as its agent is shown it. By default each step is a stage.
    #[serde(skip_serializing_if = "is_default")]
    pub stages: Vec<Stage>,
    /// The precedent that it was made from, whose standing hangs on how it fares.
    #[serde(skip_serializing_if = "is_default")]
    pub precedent: Option<NoteId>,
}

/// A part of a plan, in words. It is done when its steps are, and those of the stages before it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Stage {
    /// What it is for.
    pub words: String,
    /// How many steps it has: those that follow the last stage's, in written order. With none it needs no work.
    pub steps: usize,
}

impl Stage {
    /// A stage of this many steps.
    pub fn new(words: impl Into<String>, steps: usize) -> Self {
        Stage { words: words.into(), steps }
    }
}

impl Expansion {
    /// A method's steps as written, with the tasks among them left until they are ready.
    pub fn of_method(method: &Method, definition: &Definition) -> Result<Expansion, Defects> {
        let nodes = PlanNode::from_steps(&method.steps, definition);
        let plan = if nodes.is_empty() { None } else { Some(DagPlan::from_nodes(nodes)?) };
        let result = method.result.clone();
        Ok(Expansion { method: Some(method.name.clone()), plan, result, ..Expansion::default() })
    }

    /// The steps, in written order.
    pub fn nodes(&self) -> &[PlanNode] {
        self.plan.as_ref().map_or(&[], DagPlan::nodes)
    }

    /// Whether it makes no choice, at any depth, that `other` did not make.
    pub fn follows(&self, other: &Expansion) -> bool {
        let inner = |pair: (&PlanNode, &PlanNode)| match (&pair.0.task, &pair.1.task) {
            (TaskNode::Compound(CompoundTask { expansion: Some(own), .. }), TaskNode::Compound(theirs)) => {
                theirs.expansion.as_ref().is_none_or(|theirs| own.follows(theirs))
            }
            _ => true,
        };
        self.method == other.method
            && self.shallow().plan == other.shallow().plan
            && self.nodes().iter().zip(other.nodes()).all(inner)
    }

    /// This expansion alone, without those of the tasks inside it.
    #[must_use]
    pub fn shallow(&self) -> Expansion {
        Expansion { plan: self.plan.as_ref().map(|plan| plan.with_expansions(|_| None)), ..self.clone() }
    }
}

impl From<DagPlan> for Expansion {
    fn from(plan: DagPlan) -> Self {
        Expansion { plan: Some(plan), ..Expansion::default() }
    }
}

/// How a guard came out on predicted facts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Assumption {
    /// The guard.
    pub when: Expression,
    /// Whether it was true.
    pub held: bool,
}

impl Assumption {
    /// Records how a guard came out.
    pub fn new(when: Expression, held: bool) -> Self {
        Assumption { when, held }
    }

    /// Whether the guard comes out the same way in `scope`. One that cannot be evaluated is not true.
    pub fn stands(&self, scope: &dyn Scope) -> bool {
        (self.when.holds(scope) == Ok(true)) == self.held
    }
}
