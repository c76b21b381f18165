//! Checks that reviewed plans fit the definition that they are to run with.

use crate::{Definition, Path, PlanCheck, Problem, ProblemCode};

impl Definition {
    pub(super) fn check_reviewed(&self, problems: &mut Vec<Problem>) {
        let Some(reviewed) = &self.reviewed else { return };
        let (agents, at) = (self.all_agents(), Path::ROOT.join("reviewed").join("plans"));
        let stale = |at, message| Problem::new(ProblemCode::InvalidValue, at, message).hint("make the plan again");
        let capabilities =
            reviewed.capabilities.iter().filter(|it| self.capabilities.get(&it.name).is_some_and(|now| now != *it));
        let tasks = reviewed.tasks.iter().filter(|it| self.tasks.get(&it.name).is_some_and(|now| now != *it));
        let changed = capabilities
            .map(|it| ("capabilities", it.name.as_str()))
            .chain(tasks.map(|it| ("tasks", it.name.as_str())));
        problems.extend(changed.map(|(list, name)| {
            stale(
                Path::ROOT.join("reviewed").join(list).join(name),
                format!("`{name}` has changed since the plan was made"),
            )
        }));
        for (index, plan) in reviewed.plans.iter().enumerate() {
            let agent = agents.iter().find(|agent| agent.name == plan.agent);
            let Some(goal) = agent.and_then(|agent| agent.goals.get(&plan.goal)) else {
                let message = format!("the agent `{}` has no goal `{}`", plan.agent, plan.goal);
                problems.push(stale(at.join(index).join("goal"), message));
                continue;
            };
            // The checker speaks of `steps`, which an expansion keeps under `plan`.
            let within = at.join(index).join("expansion").join("plan");
            problems.extend(PlanCheck::new(self).goal(goal).expansion(&plan.expansion).into_iter().map(|problem| {
                let path = within.segments().iter().chain(problem.path.segments().iter().skip(1)).cloned().collect();
                Problem { path, ..problem }
            }));
        }
        for (agent, goal) in agents.iter().flat_map(|agent| agent.goals.names().map(move |goal| (&agent.name, goal))) {
            if reviewed.get(agent, goal, "").is_none() {
                problems.push(stale(at.clone(), format!("there is no plan for the goal `{goal}`")));
            }
        }
    }
}
