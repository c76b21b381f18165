//! What a planner is told of a task: what has been tried, what came of it, and what is done.

use std::sync::Arc;

use planwright_common_spi::DecompositionRequest;
use planwright_engine_api::{
    AdaptationCause, DagPlan, Expansion, FinishedStep, Likeness, StepFailure, StepId, TaskNode,
};

use super::{
    ItemId, State,
    state::{Adopted, Phase},
};

impl State {
    /// The request to plan a task or, with a cause, to revise its plan.
    pub(super) fn request_for(&self, id: ItemId, cause: Option<&AdaptationCause>) -> Option<DecompositionRequest> {
        let (item, goal) = (&self[id], self.goal_of(id));
        let (TaskNode::Compound(compound), Some(task)) = (&item.node().task, &item.task) else { return None };
        let (definition, context) = (Arc::clone(&self.definition), self.facts_at(id).clone());
        let mut request = DecompositionRequest::with_context(definition, Arc::clone(&goal.goal), context);
        request.agent = goal.agent.clone();
        request.task = compound.clone();
        request.depth = item.depth;
        request.params = item.input.clone()?;
        let agent = &self[goal.owner];
        request.mind = agent.has_mind().then(|| Arc::new(self.mind_of(goal.owner)));
        (request.memories, request.personality) = (self.memories_at(id), agent.descriptor.personality);
        if let Some(recollection) = self.recollection(id).filter(|_| cause.is_none()) {
            request.precedents = Arc::clone(&recollection.precedents);
        }

        let tried = task.earlier.iter().map(|(plan, cause)| (plan, cause)).chain(task.current.as_ref().zip(cause));
        let tried = tried.filter(|(_, cause)| cause.is_setback());
        if agent.ticks() {
            // Its world moves on, so the same steps may do next time. Only a method or a call is avoided, for a while.
            let is_to_blame =
                |cause: &AdaptationCause| !matches!(cause, AdaptationCause::StepFailed(it) if it.error.unmet.is_some());
            let by_method = tried.filter(|(plan, cause)| plan.expansion.method.is_some() && is_to_blame(cause));
            request.failed = by_method.map(|(plan, _)| Arc::clone(&plan.expansion)).collect();
            request.failures = agent.failures.iter().map(|(_, failure)| failure.clone()).collect();
            return Some(request);
        }
        request.reusable = self.reusable(id).into_iter().filter_map(|step| self.finished(step)).collect();
        for (plan, cause) in tried {
            match (cause, &plan.expansion.method) {
                // The facts changed under the plan, and once they are put right the same steps may well do.
                (AdaptationCause::StepFailed(failure), _) if failure.error.unmet.is_some() => {}
                (AdaptationCause::GoalUnmet(_), Some(_)) => request.unmet.push(self.whole(plan)),
                (_, Some(_)) => request.failed.push(Arc::clone(&plan.expansion)),
                (_, None) => {
                    request.failed.push(Arc::clone(&plan.expansion));
                    request.remainders.push(self.remainder(plan));
                }
            }
            if let AdaptationCause::StepFailed(failure) = cause {
                request.failures.push(failure.clone());
                request.failures.extend(self.failures_in(plan).filter(|other| other.step != failure.step));
            }
        }
        Some(request)
    }

    /// A plan with facts is revised once its running steps have ended, and by then more of them may have failed.
    fn failures_in(&self, plan: &Adopted) -> impl Iterator<Item = StepFailure> {
        let failed = plan.has_facts().then(|| plan.steps()).into_iter().flatten();
        failed.filter(|&step| !self.is_caught(step)).filter_map(|step| match self.failure_at(step)? {
            AdaptationCause::StepFailed(failure) => Some(failure),
            _ => None,
        })
    }

    /// The newest of a task's plans that has any steps.
    pub(super) fn latest_plan(&self, id: ItemId) -> Option<DagPlan> {
        let task = self[id].task.as_ref()?;
        let newest_first = task.current.iter().chain(task.earlier.iter().rev().map(|(plan, _)| plan));
        newest_first.into_iter().find_map(|plan| plan.expansion.plan.clone())
    }

    /// What is left to do of a plan.
    pub(super) fn remainder(&self, adopted: &Adopted) -> Likeness {
        let remains =
            |position| !matches!(self[ItemId(adopted.first.0 + position)].phase, Phase::Completed | Phase::Skipped);
        adopted.expansion.plan.as_ref().map(|plan| Likeness::of_part(plan, remains)).unwrap_or_default()
    }

    /// The steps of a task whose outputs a revision of it may use.
    pub(super) fn completed_steps(&self, task: ItemId) -> Vec<FinishedStep> {
        let Some(inner) = &self[task].task else { return Vec::new() };
        let newest = inner.children.iter().filter(|&&step| inner.names.get(&self[step].node().id) == Some(&step));
        newest.filter_map(|&step| self.finished(step)).collect()
    }

    /// The steps of a task that have an action with its worker.
    pub(super) fn running_steps(&self, task: ItemId) -> Vec<StepId> {
        let works =
            |&&step: &&ItemId| [step].into_iter().chain(self.descendants(step)).any(|it| self[it].is_under_way());
        self[task].children().iter().filter(works).map(|&step| self[step].node().id.clone()).collect()
    }

    pub(super) fn finished(&self, step: ItemId) -> Option<FinishedStep> {
        let item = Some(&self[step]).filter(|item| item.phase == Phase::Completed)?;
        // A bookkeeping step never starts, so no input is on record for it.
        let input = item.input.clone().or_else(|| item.node().is_bookkeeping().then(Arc::default))?;
        Some(FinishedStep::new(&item.node().id, item.node().target(), input, item.output.clone()?))
    }

    /// A plan with the plans of the tasks inside it.
    fn whole(&self, adopted: &Adopted) -> Expansion {
        let inner =
            |position| Some(self.whole(self[ItemId(adopted.first.0 + position)].task.as_ref()?.current.as_ref()?));
        let mut expansion = Expansion::clone(&adopted.expansion);
        expansion.plan = expansion.plan.map(|plan| plan.with_expansions(inner));
        expansion
    }
}
