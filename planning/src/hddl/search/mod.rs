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

use std::cell::Cell;

use super::{
    Fault, NoPlan, Plan, Problem,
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
    if let Some(fact) = goals::contradiction(problem) {
        return Err(NoPlan::Impossible(format!(
            "the goal asks for {} and for its negation",
            problem.show_literal(fact)
        )));
    }
    let recipe = Recipe::of_problem(problem).ok_or_else(|| impossible(problem, endless(problem)))?;
    let root = MethodId::new(problem.domain.declared.methods.len());
    portfolio::solve(&Setting { problem, meter, root, recipe, record: Cell::new(0) }, tactics)
}

/// What it means that there is no plan in the one order that is tried.
fn impossible(problem: &Problem, why: String) -> NoPlan {
    match problem.partial_order() {
        Some(fault) => {
            NoPlan::PartialOrder(Fault { message: format!("{}; in that order {why}", fault.message), ..*fault })
        }
        None => NoPlan::Impossible(why),
    }
}

/// Why a problem has no recipe.
fn endless(Problem { domain, network, .. }: &Problem) -> String {
    let mut callees = network.subtasks.iter().map(|subtask| subtask.callee);
    let endless = callees.find(|&callee| domain.analysis.summaries.of(callee).needs.is_none());
    let name = endless.map_or("", |callee| domain.declared.name_of(callee));
    format!("the task `{name}` never comes down to actions: a task has no method, or only ones that recurse for ever")
}

/// What all runs share.
struct Setting<'p> {
    problem: &'p Problem,
    meter: Meter,
    /// The number that stands for the problem's own network, whose recipe this is.
    root: MethodId,
    recipe: Recipe,
    /// The latest stage that any run has got to.
    record: Cell<u32>,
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
