//! An agent's mind, as strategies, models and games are shown it.

use std::{cmp::Reverse, sync::Arc};

use planwright_common_spi::ReflectionRequest;
use planwright_engine_api::{Mind, Outline, PlanNode};

use super::{
    AgentId, ItemId, State,
    state::{Adopted, GoalState, Phase, Sort},
};

impl State {
    /// The mind of an agent that ticks or reflects.
    pub fn mind(&self, agent: &str) -> Option<Mind> {
        self.agent_id(agent).filter(|&agent| self[agent].has_mind()).map(|agent| self.mind_of(agent))
    }

    /// The minds of all such agents, in written order.
    pub fn minds(&self) -> Vec<Mind> {
        self.agents.keys().filter_map(|agent| self.mind(agent)).collect()
    }

    pub(super) fn mind_of(&self, id: AgentId) -> Mind {
        let agent = &self[id];
        let mut goals: Vec<&GoalState> = agent.goals.iter().map(|&root| self.goal_of(root)).collect();
        goals.sort_by_key(|goal| Reverse(goal.urgency));
        let mut mind = Mind::default();
        mind.plans = goals.into_iter().map(|goal| self.outline(goal)).collect();
        (mind.agent, mind.tick, mind.context) = (Arc::clone(&agent.descriptor), agent.now(), self.facts_of(id).clone());
        (mind.view, mind.thinking) = (Arc::clone(&agent.view), agent.thinking.clone());
        (mind.memories, mind.trust, mind.ended) = (agent.memories.clone(), agent.trust.clone(), agent.ended.clone());
        mind
    }

    pub(super) fn reflection_request(&self, root: ItemId) -> Option<ReflectionRequest> {
        let GoalState { sort: Sort::Reflection(fresh), owner, .. } = self.goal_of(root) else { return None };
        let mut request = ReflectionRequest::new(Arc::clone(&self.definition), self.mind_of(*owner), fresh.clone());
        request.room = self[*owner].room(0).unwrap_or_default();
        Some(request)
    }

    fn outline(&self, goal: &GoalState) -> Outline {
        let plan = self[goal.root].task.as_ref().and_then(|task| task.current.as_ref());
        Outline::new(&goal.goal.name, plan.map(|plan| self.stages(plan)).unwrap_or_default())
    }

    fn stages(&self, plan: &Adopted) -> Vec<(String, bool)> {
        let is_done = |step: ItemId| matches!(self[step].phase, Phase::Completed | Phase::Skipped);
        if plan.expansion.stages.is_empty() {
            return plan.steps().map(|step| (self.wording(step, self[step].node()), is_done(step))).collect();
        }
        let (mut steps, mut so_far) = (plan.steps(), true);
        let stages = plan.expansion.stages.iter().map(|stage| {
            so_far &= steps.by_ref().take(stage.steps).fold(true, |done, step| done & is_done(step));
            (stage.words.clone(), so_far)
        });
        stages.collect()
    }

    /// An intent's words, as far as they can be rendered yet; or else the step's id.
    fn wording(&self, step: ItemId, node: &PlanNode) -> String {
        let words = node.intent().and_then(|intent| intent.words.render_text(&self.scope_at(step)).ok());
        words.unwrap_or_else(|| node.id.to_string())
    }
}
