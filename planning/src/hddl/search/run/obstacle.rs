//! How far a run got, which is all that can be said of why there is no plan.

use super::Run;
use crate::hddl::{Problem, model::Literal};

#[derive(Default)]
pub(super) struct Obstacle {
    /// The latest stage that was reached, and whether it could be started.
    furthest: Option<(u32, bool)>,
    /// What kept it from starting.
    lacking: Option<Literal>,
}

impl Run<'_, '_> {
    /// Notes that the item in hand came to a stage.
    pub(super) fn reach(&mut self, stage: u32, could_start: bool) {
        let place = Some((stage, could_start));
        if place > self.obstacle.furthest {
            let lacking = || {
                let goal = self.goals.overdue(stage, &self.world.facts);
                goal.or_else(|| self.setting.recipe.steps[stage as usize].query.lacks(&self.world)).cloned()
            };
            self.obstacle = Obstacle { furthest: place, lacking: if could_start { None } else { lacking() } };
        }
    }

    pub(in crate::hddl::search) fn obstacle(&self) -> String {
        let problem @ Problem { domain, network, .. } = self.setting.problem;
        let (stage, _) = self.obstacle.furthest.unwrap_or_default();
        let task = network.subtasks.get(stage as usize);
        let task = task.map(|task| problem.show(domain.declared.name_of(task.callee), &task.arguments));
        match (task, self.obstacle.lacking.as_ref().map(|literal| problem.show_literal(literal))) {
            (Some(task), Some(fact)) => {
                format!("the search got as far as {task}, where {fact} had to hold and did not")
            }
            (Some(task), None) => format!("the search found no way past {task}"),
            (None, Some(fact)) => format!("the tasks can be done, but the search then lacked the goal {fact}"),
            (None, None) => "the tasks can be done, but not so that the goal holds".to_owned(),
        }
    }
}
