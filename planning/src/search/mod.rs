//! Planning by search over preconditions and effects.
//!
//! [`domain`] keeps what can matter to the goal, [`astar`] finds the cheapest sequence of its actions, and [`Schedule`]
//! loosens that sequence into a graph. Where there is none, [`explain`] says why.

mod action;
mod astar;
mod condition;
mod domain;
mod estimate;
mod explain;
mod state;
mod stubborn;

use async_trait::async_trait;
use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy, PlanRevisionStrategy};
use planwright_engine_api::{
    AdaptationContext, DagPlan, Defects, Dispatch, Expansion, FinishedStep, Likeness, PlanNode,
};

use crate::{
    past::{self, Failure},
    schedule::Schedule,
};
use action::{Action, History};
use astar::{Outcome, Search};
use domain::Domain;

/// The `search` strategy: A* over `requires`, `effects`, `save` and `cost`, to a goal's `achieved`.
///
/// It finds the cheapest plan, and of those the shortest. A step waits only for those with which it shares a fact that
/// one of them writes. A condition on a value that only running can give is taken to hold once a step has written it.
///
/// It revises by searching again from the real facts, without the actions that have failed and the writes that are
/// done. If that gives a plan that has already failed, it takes the cheapest that does not contain that plan.
#[derive(Clone, Debug)]
pub struct SearchStrategy {
    max_nodes: usize,
}

impl SearchStrategy {
    /// What `strategy` calls it.
    pub const ID: &str = "search";

    /// Sets how many states a search may come upon before it gives up. By default 200,000.
    #[must_use]
    pub fn max_nodes(self, max_nodes: usize) -> Self {
        SearchStrategy { max_nodes }
    }

    async fn plan(&self, request: &DecompositionRequest, adaptation: Option<&AdaptationContext>) -> Decomposition {
        let Some(achieved) = request.goal.achieved.as_ref().filter(|_| request.depth == 0) else {
            return Decomposition::no_plan(format!("`{}` has no `achieved` to search for", request.task.name));
        };
        if achieved.holds(&request.context) == Ok(true) {
            return Decomposition::AlreadySatisfied;
        }
        let mut domain = Domain::new(request, achieved, history(request, adaptation));
        let completed = adaptation.map_or(&[][..], |adaptation| &adaptation.completed);
        let mut failed = Vec::new();
        // Each round rules out a plan that has failed, or puts a price on the free actions, which happens once.
        loop {
            let steps = match Search::new(&domain, &failed, self.max_nodes).run().await {
                Outcome::Found(steps) if steps.is_empty() => return Decomposition::AlreadySatisfied,
                Outcome::Found(steps) => steps,
                Outcome::Impossible(_) if !failed.is_empty() => {
                    return Decomposition::no_plan(format!("every plan for `{achieved}` has already failed"));
                }
                Outcome::Impossible(findings) => return Decomposition::NoPlan(explain::reasons(&domain, &findings)),
                Outcome::Stopped(_) if domain.price_free_actions() => continue,
                Outcome::Stopped(limit) => return Decomposition::no_plan(format!("the search ended at {limit}")),
            };
            let actions = steps.iter().map(|step| &domain.actions[step.action]);
            let expansion = match graph(actions, request.definition.dispatch, completed) {
                Ok(plan) => Expansion::from(plan),
                Err(defects) => return Decomposition::no_plan(defects.to_string()),
            };
            let has_failed = request.has_failed(&expansion);
            match adaptation.filter(|adaptation| !adaptation.cause.is_setback()) {
                Some(going_well) if has_failed || is_what_remains(&expansion, going_well) => {
                    return Decomposition::Keep;
                }
                _ if has_failed => failed.push(steps),
                _ => return Decomposition::Planned(expansion),
            }
        }
    }
}

fn graph<'a>(
    actions: impl Iterator<Item = &'a Action<'a>>,
    dispatch: Dispatch,
    completed: &[FinishedStep],
) -> Result<DagPlan, Defects> {
    let mut schedule = Schedule::new(dispatch, completed.iter().map(|done| done.step.clone()));
    for Action { capability, reads, .. } in actions {
        let node = PlanNode::leaf(schedule.id(&capability.name), &capability.name);
        let awaited = schedule.conflicts(reads.iter().copied(), capability.writes());
        schedule.push(node, awaited);
    }
    schedule.into_plan()
}

fn history<'a>(request: &'a DecompositionRequest, adaptation: Option<&'a AdaptationContext>) -> History<'a> {
    let failures = past::failures(request, adaptation).into_iter().filter(Failure::is_to_blame);
    History { failed: failures.map(|it| (it.capability, it.input)).collect(), done: &request.reusable }
}

fn is_what_remains(proposed: &Expansion, AdaptationContext { plan, completed, .. }: &AdaptationContext) -> bool {
    let remains = |position: usize| completed.iter().all(|done| done.step != plan.nodes()[position].id);
    proposed.plan.as_ref().map(Likeness::of) == Some(Likeness::of_part(plan, remains))
}

impl Default for SearchStrategy {
    fn default() -> Self {
        SearchStrategy { max_nodes: 200_000 }
    }
}

#[async_trait]
impl DecompositionStrategy for SearchStrategy {
    fn applies(&self, request: &DecompositionRequest) -> bool {
        let DecompositionRequest { definition, goal, depth, .. } = request;
        let mut usable = definition.capabilities.iter().filter(|capability| goal.may_use(&capability.name));
        *depth == 0 && goal.achieved.is_some() && usable.any(|capability| capability.writes().next().is_some())
    }

    async fn decompose(&self, request: &DecompositionRequest) -> Decomposition {
        self.plan(request, None).await
    }
}

#[async_trait]
impl PlanRevisionStrategy for SearchStrategy {
    async fn revise(&self, request: &DecompositionRequest, adaptation: &AdaptationContext) -> Decomposition {
        self.plan(request, Some(adaptation)).await
    }
}
