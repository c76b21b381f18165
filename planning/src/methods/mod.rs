//! Hierarchical planning over the methods that an author wrote.

mod forecast;
mod reach;
mod search;

use std::{ops::ControlFlow, sync::Arc};

use async_trait::async_trait;
use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy};
use planwright_engine_api::{DagPlan, Goal, Step};

use search::Search;

/// The `methods` strategy: depth-first decomposition with backtracking, on predicted facts.
///
/// For each task it takes the first method whose guard holds and whose steps can all run, given the effects of the
/// steps that they wait for. A task whose guard needs a value that only running can give is left until it is ready.
/// Asked again, it takes another method than those that have failed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MethodsStrategy {}

impl MethodsStrategy {
    /// What `strategy` calls it.
    pub const ID: &str = "methods";

    /// The search gives up after this many moves, which bounds its memory as the timeout bounds its time.
    const MAX_MOVES: usize = 2_000_000;
    const MOVES_BETWEEN_YIELDS: usize = 1_024;
}

/// Why a plan of actions could not run on predicted facts, judged as if its steps were the goal's own.
pub(crate) fn objections(request: &DecompositionRequest, plan: &DagPlan) -> Vec<String> {
    let steps = plan.nodes().iter().map(|node| {
        let mut step = Step::new(node.target()).id(&node.id).after(&node.after);
        (step.with, step.for_each) = (node.with.clone(), node.flow().for_each.clone());
        step
    });
    let mut goal = Goal::clone(&request.goal).steps(steps);
    goal.task = None;
    let mut own =
        DecompositionRequest::with_context(Arc::clone(&request.definition), Arc::new(goal), request.context.clone());
    (own.params, own.reusable) = (Arc::clone(&request.params), request.reusable.clone());
    // With one method and no tasks, the search takes one move for each step.
    let mut search = Search::new(&own);
    match std::iter::repeat_with(|| search.advance()).find_map(ControlFlow::break_value) {
        Some(Decomposition::NoPlan(reasons)) => reasons,
        _ => Vec::new(),
    }
}

#[async_trait]
impl DecompositionStrategy for MethodsStrategy {
    fn applies(&self, request: &DecompositionRequest) -> bool {
        !request.task.methods(&request.definition).is_empty()
    }

    async fn decompose(&self, request: &DecompositionRequest) -> Decomposition {
        if !self.applies(request) {
            return Decomposition::no_plan(format!("`{}` has no `steps` and no `task`", request.task.name));
        }
        let mut search = Search::new(request);
        for moves in 1..=Self::MAX_MOVES {
            if let ControlFlow::Break(answer) = search.advance() {
                return answer;
            }
            if moves % Self::MOVES_BETWEEN_YIELDS == 0 {
                tokio::task::yield_now().await;
            }
        }
        search.give_up(format!("the search ended at its limit of {} moves", Self::MAX_MOVES))
    }
}
