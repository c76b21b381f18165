//! What a model is shown in a tick: no conversation, but its agent's mind, and what is before it.

use planwright_common_spi::ModelRequest;

use crate::kernel::{ItemId, State};

impl State {
    pub(super) fn tick_turn(&self, item: ItemId) -> ModelRequest {
        let (goal, agent) = (self.goal_of(item), self.agent_of(item));
        let mind = self.mind_of(goal.owner);
        // An agent with no goals has nowhere else to keep its strategy.
        let on_thinking = if mind.plans.is_empty() { include_str!("notes.txt") } else { include_str!("thinking.txt") };
        let system = format!("{}\n\n{}{on_thinking}", mind.character(), include_str!("tick.txt"));

        let step = (!self[item].is_root()).then(|| self.question(item));
        let mut lines = vec![mind.briefing(step.as_deref().unwrap_or(&mind.thinking))];
        lines.extend(agent.last.as_ref().map(|last| format!("Last turn: {}", last.text)));
        let ask = match step {
            Some(step) => format!(include_str!("step.txt"), goal = goal.goal.name, step = step),
            None => "Do what seems best.".to_owned(),
        };
        let question = format!("{}\n\n{ask}", self.cut(lines.join("\n")));
        let mut request = ModelRequest::new(system.trim(), question.trim());
        request.one_call = true;
        request
    }
}
