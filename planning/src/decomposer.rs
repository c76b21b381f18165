//! Which strategies a task gets, and in what order.

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use planwright_common_spi::{
    Decomposed, Decomposition, DecompositionRequest, DecompositionStrategy, GoalDecomposer, PlanRevisionStrategy,
};
use planwright_engine_api::{AdaptationContext, Definition, Expansion, PlanCheck, Problem, StrategyId};

use crate::{HddlStrategy, IntentsStrategy, LlmDecompositionStrategy, MethodsStrategy, RecallStrategy, SearchStrategy};

/// Tries a task's strategies in order, and answers the first plan that passes the checker. The first plan of a task that
/// has only one strategy is left for the engine to check; without an engine, give it to a [`PlanCheck`].
///
/// A goal gets the strategies that it names; or `methods`, if it has `steps` or `task`; or those that its definition
/// names; or else every one that applies. A task inside a plan gets `methods`, if it has any.
#[derive(Clone)]
pub struct DefaultGoalDecomposer {
    entries: Vec<Entry>,
}

#[derive(Clone)]
struct Entry {
    id: StrategyId,
    planner: Option<Arc<dyn DecompositionStrategy>>,
    reviser: Option<Arc<dyn PlanRevisionStrategy>>,
}

impl DefaultGoalDecomposer {
    /// A decomposer with the built-in strategies.
    pub fn new() -> Self {
        DefaultGoalDecomposer { entries: Vec::new() }
            .strategy(MethodsStrategy::ID, MethodsStrategy::default())
            .revising_strategy(SearchStrategy::ID, SearchStrategy::default())
            .revising_strategy(HddlStrategy::ID, HddlStrategy::default())
            .revising_strategy(RecallStrategy::ID, RecallStrategy::default())
            .revising_strategy(LlmDecompositionStrategy::ID, LlmDecompositionStrategy::default())
            .revising_strategy(IntentsStrategy::ID, IntentsStrategy::default())
    }

    /// Registers a strategy that also revises its plans, in place of any of that id.
    #[must_use]
    pub fn revising_strategy<S>(self, id: impl Into<StrategyId>, strategy: S) -> Self
    where
        S: DecompositionStrategy + PlanRevisionStrategy + Clone + 'static,
    {
        let id = id.into();
        self.strategy(&id, strategy.clone()).reviser(id, strategy)
    }

    /// Registers a strategy, in place of any of that id.
    ///
    /// Unless it is then given a [`reviser`](Self::reviser), it revises by planning afresh, and only when something has
    /// gone wrong; a plan that has already failed is not taken.
    #[must_use]
    pub fn strategy(mut self, id: impl Into<StrategyId>, strategy: impl DecompositionStrategy + 'static) -> Self {
        let entry = self.entry(id.into());
        entry.planner = Some(Arc::new(strategy));
        entry.reviser = None;
        self
    }

    /// Registers how the strategy of that id revises. Under a new id, it is a strategy that only revises.
    #[must_use]
    pub fn reviser(mut self, id: impl Into<StrategyId>, reviser: impl PlanRevisionStrategy + 'static) -> Self {
        self.entry(id.into()).reviser = Some(Arc::new(reviser));
        self
    }

    fn entry(&mut self, id: StrategyId) -> &mut Entry {
        let position = self.entries.iter().position(|entry| entry.id == id).unwrap_or_else(|| {
            self.entries.push(Entry { id, planner: None, reviser: None });
            self.entries.len() - 1
        });
        &mut self.entries[position]
    }

    fn candidates(&self, request: &DecompositionRequest) -> Vec<StrategyId> {
        let DecompositionRequest { definition, goal, task, depth, .. } = request;
        if !task.methods(definition).is_empty() && (*depth > 0 || goal.strategy.is_empty()) {
            return vec![MethodsStrategy::ID.into()];
        }
        let named = [&goal.strategy, &definition.strategy].into_iter().find(|ids| !ids.is_empty());
        named.cloned().unwrap_or_else(|| {
            let applies = |entry: &&Entry| entry.planner.as_ref().is_none_or(|planner| planner.applies(request));
            self.entries.iter().filter(applies).map(|entry| entry.id.clone()).collect()
        })
    }

    async fn first_plan(&self, request: &DecompositionRequest, adaptation: Option<&AdaptationContext>) -> Decomposed {
        let candidates = self.candidates(request);
        let mut reasons = Vec::new();
        for id in &candidates {
            let answer = match self.entries.iter().find(|entry| entry.id == *id) {
                Some(entry) => entry.ask(request, adaptation).await,
                None => Decomposition::no_plan(format!("there is no strategy `{id}`")),
            };
            let objections = match &answer {
                // The engine checks every plan, and here no other strategy could use the turn.
                Decomposition::Planned(_) if candidates.len() == 1 && adaptation.is_none() => Vec::new(),
                Decomposition::Planned(expansion) => objections(expansion, request, adaptation),
                Decomposition::AlreadySatisfied => Vec::new(),
                Decomposition::Keep if adaptation.is_some_and(|adaptation| !adaptation.cause.is_setback()) => {
                    Vec::new()
                }
                Decomposition::Keep => vec!["it would keep a plan, and there is none that could go on".to_owned()],
                Decomposition::NoPlan(why) => why.clone(),
                unknown => vec![format!("{unknown:?} cannot be followed")],
            };
            if objections.is_empty() && !matches!(answer, Decomposition::NoPlan(_)) {
                let mut found = Decomposed::by(id, answer);
                found.passed_over = reasons;
                return found;
            }
            tracing::debug!(strategy = %id, task = %request.task.name, ?objections, "no plan");
            let several = candidates.len() > 1;
            reasons.extend(objections.into_iter().map(|why| if several { format!("{id}: {why}") } else { why }));
        }
        if candidates.is_empty() {
            reasons.push("no strategy applies: give the goal `steps`, a `task` or `hddl`; or `achieved`, with capabilities that have `effects`; \
                 or a `description`, with a model".to_owned());
        }
        Decomposition::NoPlan(reasons).into()
    }
}

impl Entry {
    async fn ask(&self, request: &DecompositionRequest, adaptation: Option<&AdaptationContext>) -> Decomposition {
        match (&self.planner, self.reviser.as_ref().zip(adaptation)) {
            (_, Some((reviser, adaptation))) => reviser.revise(request, adaptation).await,
            _ if adaptation.is_some_and(|adaptation| !adaptation.cause.is_setback()) => {
                Decomposition::NoPlan(Vec::new())
            }
            (Some(planner), None) => planner.decompose(request).await,
            (None, None) => Decomposition::no_plan(format!("`{}` only revises plans", self.id)),
        }
    }
}

/// Why a plan cannot be taken. The engine would refuse it too, but by then the next strategy has lost its turn.
fn objections(
    expansion: &Expansion,
    request: &DecompositionRequest,
    adaptation: Option<&AdaptationContext>,
) -> Vec<String> {
    if request.has_failed(expansion) {
        return vec!["it proposed a plan that has already failed".to_owned()];
    }
    let completed = adaptation.map_or(&[][..], |adaptation| &adaptation.completed);
    let check = PlanCheck::new(&request.definition).goal(&request.goal).completed(completed).depth(request.depth);
    check.expansion(expansion).iter().map(ToString::to_string).collect()
}

#[async_trait]
impl GoalDecomposer for DefaultGoalDecomposer {
    fn strategies(&self) -> Vec<StrategyId> {
        self.entries.iter().map(|entry| entry.id.clone()).collect()
    }

    fn check(&self, definition: &Definition) -> Vec<Problem> {
        self.entries.iter().flat_map(|entry| &entry.planner).flat_map(|planner| planner.check(definition)).collect()
    }

    async fn decompose(&self, request: &DecompositionRequest) -> Decomposed {
        self.first_plan(request, None).await
    }

    async fn revise(&self, request: &DecompositionRequest, adaptation: &AdaptationContext) -> Decomposed {
        self.first_plan(request, Some(adaptation)).await
    }
}

impl Default for DefaultGoalDecomposer {
    fn default() -> Self {
        DefaultGoalDecomposer::new()
    }
}

impl fmt::Debug for DefaultGoalDecomposer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DefaultGoalDecomposer").field(&self.strategies()).finish()
    }
}
