//! The search.

mod chart;
mod extract;
mod frontier;
mod goals;
mod run;
mod states;

use super::{
    NoPlan, Plan, Problem,
    analysis::Recipe,
    bounds::Meter,
    facts::Arguments,
    model::{ActionId, Id, MethodId, TaskId},
    world::World,
};
use frontier::Tactic;
use goals::Goals;
use run::{Ending, Run};

pub(super) fn solve(problem: &Problem, mut meter: Meter) -> Result<Plan<'_>, NoPlan> {
    let impossible =
        |why: String| problem.partial_order().cloned().map_or(NoPlan::Impossible(why), NoPlan::PartialOrder);
    let mut world = World::new(problem, &mut meter)?;
    let goals = Goals::new(problem, &mut world, &mut meter)?;
    let goals = goals.ok_or_else(|| impossible("the goal contradicts itself".to_owned()))?;
    let recipe = Recipe::of_problem(problem).ok_or_else(|| impossible("a task has no method that ends".to_owned()))?;
    let setting = Setting { problem, goals, root: MethodId::new(problem.domain.declared.methods.len()), recipe };
    let spec = std::env::var("T").unwrap_or("a0s- e0s- d3w- a0sr".into());
    let tactics: Vec<Tactic> = spec
        .split(' ')
        .map(|t| {
            let t = t.as_bytes();
            Tactic { order: t[0] - b'a', novelty: t[1] - b'0', shortest_first: t[2] == b's', shuffled: t[3] == b'r' }
        })
        .collect();
    let mut share = if tactics.len() == 1 && !tactics[0].shuffled { u64::MAX } else { 100_000 };
    for round in 0.. {
        for &tactic in &tactics {
            let mut run = Run::new(&setting, &mut world, &mut meter, tactic, round);
            match run.search(share)? {
                Ending::Solved(trace) => {
                    let (held, chart) = (run.bytes(), run.chart);
                    if std::env::var("V").is_ok() {
                        eprintln!("work {} {tactic:?} mem {}M", meter.spent(), held >> 20);
                    }
                    return Ok(extract::plan(&setting, &chart, trace, held, &mut meter)?);
                }
                Ending::Exhausted => return Err(impossible(format!("stage {}", run.furthest))),
                Ending::Tired => {
                    if std::env::var("V").is_ok() {
                        eprintln!("tired {share} {tactic:?} stage {}", run.furthest);
                    }
                    run.rewind()
                }
            }
        }
        share += share / if tactics.len() == 1 { 4 } else { 1 };
    }
    unreachable!()
}

/// What all attempts at a problem share.
struct Setting<'p> {
    problem: &'p Problem,
    goals: Goals<'p>,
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
