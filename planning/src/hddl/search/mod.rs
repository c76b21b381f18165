//! The search for a plan.
//!
//! A [run](run::Run) goes through the tasks in the order of execution, with variables bound as late as they can be, and
//! a [chart] keeps it from doing anything twice. It drops what can no longer reach the [goals], or what spoils
//! a fact under [protections]. Which alternative it tries first is up to its tactic; the runs of several
//! [tactics] take turns in the [portfolio] until one of them has a plan or has tried everything.

mod chart;
mod extract;
mod frontier;
mod goals;
mod hints;
mod portfolio;
mod protections;
mod run;
mod states;
mod tactics;
#[cfg(test)]
mod tests;

use super::{
    NoPlan, Plan, Problem,
    analysis::Recipe,
    bounds::Meter,
    facts::Arguments,
    model::{ActionId, Id, MethodId, TaskId},
};
use tactics::Tactic;

pub(super) fn solve(problem: &Problem, meter: Meter) -> Result<Plan<'_>, NoPlan> {
    solve_by(tactics::PORTFOLIO, problem, meter)
}

fn solve_by<'p>(tactics: &[Tactic], problem: &'p Problem, meter: Meter) -> Result<Plan<'p>, NoPlan> {
    let impossible = |why| problem.partial_order().cloned().map_or(NoPlan::Impossible(why), NoPlan::PartialOrder);
    if let Some(fact) = goals::contradiction(problem) {
        return Err(NoPlan::Impossible(format!(
            "the goal asks for {} and for its negation",
            problem.show_literal(fact)
        )));
    }
    let recipe = Recipe::of_problem(problem).ok_or_else(|| impossible(endless(problem)))?;
    let setting = Setting { problem, meter, root: MethodId::new(problem.domain.declared.methods.len()), recipe };
    portfolio::solve(&setting, tactics)?.map_err(impossible)
}

/// Why a problem has no recipe.
fn endless(problem: &Problem) -> String {
    let Problem { domain, network, .. } = problem;
    let endless = network.subtasks.iter().filter(|subtask| !domain.analysis.summaries.of(subtask.callee).can_end());
    let names: Vec<_> = endless.take(1).map(|subtask| domain.declared.name_of(subtask.callee)).collect();
    format!("the task `{}` has no method that ever ends", names.concat())
}

/// What all runs share.
struct Setting<'p> {
    problem: &'p Problem,
    meter: Meter,
    /// The number that stands for the problem's own network, whose recipe this is.
    root: MethodId,
    recipe: Recipe,
}

impl Setting<'_> {
    fn recipe(&self, method: MethodId) -> &Recipe {
        self.problem.domain.analysis.recipes.get(method.index()).and_then(Option::as_ref).unwrap_or(&self.recipe)
    }

    fn methods(&self, task: TaskId) -> impl Iterator<Item = (MethodId, &Recipe)> {
        let domain = &self.problem.domain;
        let recipe = |&method: &MethodId| Some((method, domain.analysis.recipes[method.index()].as_ref()?));
        domain.declared.tasks[task].methods.iter().filter_map(recipe)
    }

    fn forbids(&self, action: ActionId, arguments: impl Arguments) -> bool {
        let mut own = self.problem.forbidden.iter().filter(|(forbidden, _)| *forbidden == action);
        own.any(|(_, only)| only.as_ref().is_none_or(|only| arguments.clone().eq(only.iter().copied())))
    }
}
