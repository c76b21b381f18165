//! The steps of a plan.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    sync::Arc,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Capability, CapabilityName, CompoundTask, Definition, Expression, Fact, Flow, Intent, LeafTask, Reference, Step,
    StepId, TaskNode, Template, TemplateMap, definition::is_default,
};

/// A step of a plan: unlike a written [`Step`], it leaves nothing to a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PlanNode {
    /// Unique in its plan.
    pub id: StepId,
    /// What it does.
    pub task: TaskNode,
    /// The input of a leaf, over its capability's binding; or the `params` of a compound.
    #[serde(default, skip_serializing_if = "is_default")]
    pub with: TemplateMap,
    /// The steps that it waits for, besides those whose outputs it uses.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after: Vec<StepId>,
    /// The fact that receives the output, in place of the capability's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub save: Option<String>,
    /// What must hold just before its action runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs: Vec<Fact>,
    /// What is made so, in this order, when its action succeeds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gives: Vec<Fact>,
    /// Its condition, loops, catches and undo, if it has any.
    #[serde(default, skip_serializing_if = "is_default")]
    flow: Option<Arc<Flow>>,
}

impl PlanNode {
    /// A step that invokes a capability, and waits for nothing.
    pub fn leaf(id: impl Into<StepId>, capability: impl Into<CapabilityName>) -> Self {
        PlanNode::new(id.into(), TaskNode::Leaf(LeafTask::Invoke(capability.into())))
    }

    /// A step that the agent pursues turn by turn, and that waits for nothing.
    pub fn pursuit(id: impl Into<StepId>, intent: Intent) -> Self {
        PlanNode::new(id.into(), TaskNode::Leaf(LeafTask::Pursue(Arc::new(intent))))
    }

    /// A step that runs nothing, and is there for what it [`needs`](Self::needs) and [`gives`](Self::gives).
    pub fn bookkeeping(id: impl Into<StepId>, label: impl Into<Arc<str>>) -> Self {
        PlanNode::new(id.into(), TaskNode::Leaf(LeafTask::Record { label: label.into() }))
    }

    /// A step that breaks down, and waits for nothing.
    pub fn compound(id: impl Into<StepId>, task: CompoundTask) -> Self {
        PlanNode::new(id.into(), TaskNode::Compound(task))
    }

    fn new(id: StepId, task: TaskNode) -> Self {
        let (needs, gives) = (Vec::new(), Vec::new());
        PlanNode { id, task, with: TemplateMap::default(), after: Vec::new(), save: None, needs, gives, flow: None }
    }

    /// Written steps with their defaults filled in. A name that is no task is taken for a capability.
    pub fn from_steps(steps: &[Step], definition: &Definition) -> Vec<PlanNode> {
        let mut ids = Ids::default();
        let mut nodes = Vec::<PlanNode>::with_capacity(steps.len());
        for step in steps {
            let id = ids.assign(step);
            let node = match &step.intent {
                Some(words) => {
                    let max_turns = Some(step.max_turns.map_or(Intent::MAX_TURNS, u32::from));
                    PlanNode::pursuit(
                        id,
                        Intent { words: words.clone(), capabilities: step.capabilities.clone(), max_turns },
                    )
                }
                None => PlanNode::doing(id, &step.target, definition),
            };
            let after = step.after.clone().unwrap_or_else(|| Vec::from_iter(nodes.last().map(|last| last.id.clone())));
            nodes.push(
                PlanNode { with: step.with.clone(), after, save: step.save.clone(), ..node }.with_flow(step.flow()),
            );
        }
        nodes
    }

    fn doing(id: StepId, target: &str, definition: &Definition) -> PlanNode {
        match (definition.tasks.get(target), definition.capabilities.get(target)) {
            (_, Some(capability)) => PlanNode::leaf(id, &capability.name),
            (Some(task), None) => PlanNode::compound(id, CompoundTask::named(&task.name)),
            (None, None) => PlanNode::leaf(id, target),
        }
    }

    /// The step that takes this one back, if it has an `undo`.
    pub fn undoing(&self, definition: &Definition) -> Option<PlanNode> {
        let undo = self.flow().undo.as_ref()?;
        Some(PlanNode { with: undo.with.clone(), ..PlanNode::doing("undo".into(), &undo.target, definition) })
    }

    /// Sets its condition, loops, catches and undo.
    #[must_use]
    pub fn with_flow(self, flow: Flow) -> Self {
        PlanNode { flow: (flow != *Flow::PLAIN).then(|| Arc::new(flow)), ..self }
    }

    /// Its condition, loops, catches and undo.
    pub fn flow(&self) -> &Flow {
        self.flow.as_deref().unwrap_or(Flow::PLAIN)
    }

    /// Sets one key of the input.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<Template>) -> Self {
        self.with.insert(key, value);
        self
    }

    /// Sets the steps that it waits for.
    #[must_use]
    pub fn after(self, steps: impl IntoIterator<Item = impl Into<StepId>>) -> Self {
        PlanNode { after: steps.into_iter().map(Into::into).collect(), ..self }
    }

    /// Names the fact that receives the output.
    #[must_use]
    pub fn save(self, key: impl Into<String>) -> Self {
        PlanNode { save: Some(key.into()), ..self }
    }

    /// Sets what must hold just before its action runs.
    #[must_use]
    pub fn needs(self, facts: impl IntoIterator<Item = Fact>) -> Self {
        PlanNode { needs: facts.into_iter().collect(), ..self }
    }

    /// Sets what is made so when its action succeeds.
    #[must_use]
    pub fn gives(self, facts: impl IntoIterator<Item = Fact>) -> Self {
        PlanNode { gives: facts.into_iter().collect(), ..self }
    }

    pub(crate) fn has_facts(&self) -> bool {
        !self.needs.is_empty() || !self.gives.is_empty()
    }

    /// Whether it runs nothing, and only checks and changes facts.
    #[doc(hidden)]
    pub fn is_bookkeeping(&self) -> bool {
        matches!(self.task, TaskNode::Leaf(LeafTask::Record { .. }))
    }

    /// The name of its capability or task, the label of its bookkeeping, or else `intent`.
    pub fn target(&self) -> &str {
        match &self.task {
            TaskNode::Compound(task) => &task.name,
            TaskNode::Leaf(LeafTask::Invoke(capability)) => capability,
            TaskNode::Leaf(LeafTask::Pursue(_)) => Intent::LABEL,
            TaskNode::Leaf(LeafTask::Record { label }) => label,
        }
    }

    /// The capability that it invokes, if it invokes one that the definition has.
    pub fn capability<'a>(&self, definition: &'a Definition) -> Option<&'a Arc<Capability>> {
        match &self.task {
            TaskNode::Leaf(LeafTask::Invoke(capability)) => definition.capabilities.get(capability),
            TaskNode::Leaf(LeafTask::Pursue(_) | LeafTask::Record { .. }) | TaskNode::Compound(_) => None,
        }
    }

    /// The intent that it pursues, if it pursues one.
    pub fn intent(&self) -> Option<&Intent> {
        match &self.task {
            TaskNode::Leaf(LeafTask::Pursue(intent)) => Some(intent),
            TaskNode::Leaf(LeafTask::Invoke(_) | LeafTask::Record { .. }) | TaskNode::Compound(_) => None,
        }
    }

    /// Its whole input: its capability's binding, overridden by its own `with`; or its `with` and its intent's words.
    pub fn input<'a>(&'a self, definition: &'a Definition) -> Cow<'a, TemplateMap> {
        if let Some(intent) = self.intent() {
            let mut input = self.with.clone();
            input.insert(Intent::LABEL, intent.words.clone());
            return Cow::Owned(input);
        }
        self.capability(definition).map_or(Cow::Borrowed(&self.with), |bound| bound.with.overridden_by(&self.with))
    }

    /// The fact that receives its output: the one that it names, or else its capability's.
    #[doc(hidden)]
    pub fn saves_to<'a>(&'a self, definition: &'a Definition) -> Option<&'a str> {
        self.save.as_deref().or_else(|| self.capability(definition)?.save.as_deref())
    }

    /// Every expression that is evaluated for it to run, which leaves out those of its `undo`.
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let words = self.intent().into_iter().flat_map(|intent| intent.words.expressions());
        self.with.expressions().chain(words).chain(self.flow().expressions())
    }

    /// The steps whose outputs or errors it uses. Its `undo` may use its own.
    pub(crate) fn referenced_steps(&self) -> impl Iterator<Item = &str> {
        let of_undo = self.flow().undo.iter().flat_map(|undo| undo.with.expressions()).flat_map(Expression::references);
        let of_undo = of_undo.filter_map(Reference::step).filter(|&step| self.id != step);
        self.expressions().flat_map(Expression::references).filter_map(Reference::step).chain(of_undo)
    }
}

/// Hands out `do`, `do-2`, `do-3`, … to steps that have no id.
#[derive(Default)]
struct Ids<'a> {
    taken: HashSet<StepId>,
    uses: HashMap<&'a str, usize>,
}

impl<'a> Ids<'a> {
    fn assign(&mut self, step: &'a Step) -> StepId {
        if let Some(id) = &step.id {
            self.taken.insert(id.clone());
            return id.clone();
        }
        let uses = self.uses.entry(step.label()).or_default();
        loop {
            *uses += 1;
            let id =
                StepId::from(if *uses == 1 { step.label().to_owned() } else { format!("{}-{uses}", step.label()) });
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
}
