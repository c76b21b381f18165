//! Planning by a language model.

mod abridge;
mod prompt;
mod read;
mod references;
mod relevance;
mod schema;
mod shape;

use async_trait::async_trait;
use planwright_common_spi::{
    Decomposition, DecompositionRequest, DecompositionStrategy, ModelRequest, PlanRevisionStrategy,
};
use planwright_engine_api::{AdaptationContext, Capability, Dispatch, FinishedStep, PlanNode, Task};

pub(crate) use prompt::memories;
use schema::ReplySchema;

/// The `llm` strategy: the agent's model proposes steps, and hears every problem with them until they pass.
///
/// The model's job is narrow. It picks capabilities, orders them, and gives the inputs that bindings leave open, as
/// values or as plain references. It has `limits.repairs` further tries for each plan and each revision.
///
/// ```
/// use planwright_planning::{DefaultGoalDecomposer, LlmDecompositionStrategy};
///
/// let for_a_small_model = LlmDecompositionStrategy::default().max_capabilities(8).max_value_bytes(1_000);
/// let decomposer = DefaultGoalDecomposer::new().revising_strategy(LlmDecompositionStrategy::ID, for_a_small_model);
/// ```
#[derive(Clone, Debug)]
pub struct LlmDecompositionStrategy {
    max_capabilities: usize,
    max_steps: usize,
    max_value_bytes: usize,
}

impl LlmDecompositionStrategy {
    /// What `strategy` calls it.
    pub const ID: &str = "llm";

    /// Sets how many capabilities the model is shown: by default 40, and at least one. Where a goal may use more, it
    /// is shown those that are most relevant.
    #[must_use]
    pub fn max_capabilities(self, count: usize) -> Self {
        LlmDecompositionStrategy { max_capabilities: count.max(1), ..self }
    }

    /// Sets how many steps a plan may have: by default 50, and at least one.
    #[must_use]
    pub fn max_steps(self, count: usize) -> Self {
        LlmDecompositionStrategy { max_steps: count.max(1), ..self }
    }

    /// Sets about how much of the prompt the facts may fill: by default 4,000 bytes. The params, the memories, the
    /// completed steps and the failures each have as much again. What is cut is marked.
    #[must_use]
    pub fn max_value_bytes(self, bytes: usize) -> Self {
        LlmDecompositionStrategy { max_value_bytes: bytes, ..self }
    }

    async fn ask(&self, job: Job<'_>) -> Decomposition {
        let name = &job.request.task.name;
        let Some(model) = &job.request.model else {
            return Decomposition::no_plan(format!("there is no model to plan `{name}`: add one under `models`"));
        };
        if !job.can_be_stated() {
            return Decomposition::no_plan(format!("`{name}` has no `description` and no `achieved` to tell a model"));
        }
        let shown = relevance::choose(job, self.max_capabilities);
        if shown.is_empty() {
            return Decomposition::no_plan(format!("`{name}` has no capabilities to plan with"));
        }
        let schema = ReplySchema::new(&shown, job.is_chain());
        let system = prompt::system(job, &shown, schema.input);
        let question = ModelRequest::new(system, prompt::question(job, self.max_value_bytes)).schema(schema.value);
        let answer = question.insist(model.as_ref(), job.request.definition.limits.repairs, |reply| {
            read::plan(job, reply.json().map_err(|problem| vec![problem])?, self.max_steps)
        });
        answer.await.unwrap_or_else(|unusable| Decomposition::no_plan(unusable.to_string()))
    }
}

impl Default for LlmDecompositionStrategy {
    fn default() -> Self {
        LlmDecompositionStrategy { max_capabilities: 40, max_steps: 50, max_value_bytes: 4_000 }
    }
}

#[async_trait]
impl DecompositionStrategy for LlmDecompositionStrategy {
    fn applies(&self, request: &DecompositionRequest) -> bool {
        !request.ticks() && request.model.is_some() && Job { request, adaptation: None }.can_be_stated()
    }

    async fn decompose(&self, request: &DecompositionRequest) -> Decomposition {
        self.ask(Job { request, adaptation: None }).await
    }
}

#[async_trait]
impl PlanRevisionStrategy for LlmDecompositionStrategy {
    async fn revise(&self, request: &DecompositionRequest, adaptation: &AdaptationContext) -> Decomposition {
        self.ask(Job { request, adaptation: Some(adaptation) }).await
    }
}

/// A first plan or a revision.
#[derive(Clone, Copy)]
struct Job<'a> {
    request: &'a DecompositionRequest,
    adaptation: Option<&'a AdaptationContext>,
}

impl<'a> Job<'a> {
    fn can_be_stated(self) -> bool {
        let goal = &self.request.goal;
        !goal.description.trim().is_empty() || goal.achieved.is_some() || self.task().is_some()
    }

    /// The definition's task that is being planned, if it is one and has a description.
    fn task(self) -> Option<&'a Task> {
        let DecompositionRequest { definition, task, .. } = self.request;
        let named = definition.tasks.get(&task.name).filter(|_| task.inline_methods.is_none())?;
        Some(named.as_ref()).filter(|task| !task.description.trim().is_empty())
    }

    fn in_scope(self) -> impl Iterator<Item = &'a Capability> {
        let all = self.request.definition.capabilities.iter().map(AsRef::as_ref);
        all.filter(|capability: &&Capability| self.request.goal.may_use(&capability.name))
    }

    fn is_chain(self) -> bool {
        self.request.definition.dispatch == Dispatch::Sequential
    }

    fn completed(self) -> &'a [FinishedStep] {
        self.adaptation.map_or(&[], |adaptation| &adaptation.completed)
    }

    fn finished(self, id: &str) -> Option<&'a FinishedStep> {
        self.completed().iter().find(|done| done.step == id)
    }

    /// The steps of the plan under revision that have not completed.
    fn remaining(self) -> impl Iterator<Item = &'a PlanNode> {
        let nodes = self.adaptation.into_iter().flat_map(|adaptation| adaptation.plan.nodes());
        nodes.filter(move |node| self.finished(&node.id).is_none())
    }
}
