//! Plans that were made ahead, so that a person could read them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::is_default;
use crate::{AgentName, Capability, Catalog, Definition, Expansion, GoalName, PlanNode, StepId, StrategyId, Task};

/// The plans of all of a case's goals. A case that has them runs exactly these, and revises none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReviewedPlans {
    /// The starting facts that they were made for, which replace the definition's.
    #[serde(default)]
    pub context: Map<String, Value>,
    /// One for each goal, and one for each task in it that could be decomposed ahead.
    pub plans: Vec<ReviewedPlan>,
    /// The capabilities that they could come to use, as they were. The definition's must be the same.
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub capabilities: Catalog<Capability>,
    /// Likewise the tasks.
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub tasks: Catalog<Task>,
}

/// The plan of one goal, or of one task inside it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReviewedPlan {
    /// Whose goal it is.
    pub agent: AgentName,
    /// The goal.
    pub goal: GoalName,
    /// The task step, by its full id; empty for the goal itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: StepId,
    /// The strategy that made it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub strategy: Option<StrategyId>,
    /// The steps.
    pub expansion: Expansion,
}

impl ReviewedPlans {
    /// Keeps a copy of each capability and task of a definition that the plans could come to use.
    pub fn pin(&mut self, definition: &Definition) {
        let mut nodes: Vec<PlanNode> = self.plans.iter().flat_map(|plan| plan.expansion.nodes()).cloned().collect();
        while let Some(node) = nodes.pop() {
            nodes.extend(node.undoing(definition));
            let offered = node
                .intent()
                .into_iter()
                .flat_map(|intent| definition.capabilities.iter().filter(|it| intent.may_use(&it.name)));
            offered.chain(node.capability(definition)).for_each(|it| self.capabilities.replace(it.clone()));
            if let Some(task) = definition.tasks.get(node.target()).filter(|task| self.tasks.get(&task.name).is_none())
            {
                self.tasks.replace(task.clone());
                nodes.extend(task.methods.iter().flat_map(|method| PlanNode::from_steps(&method.steps, definition)));
            }
        }
    }

    /// The plan of a goal's task step, or with an empty id of the goal itself.
    pub fn get(&self, agent: &str, goal: &str, step: &str) -> Option<&ReviewedPlan> {
        self.plans.iter().find(|plan| plan.step == step && plan.goal == goal && plan.agent == agent)
    }
}
