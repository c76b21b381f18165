//! Plans in words, which an agent's turns carry out.

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy, PlanRevisionStrategy};
use planwright_engine_api::{
    AdaptationContext, AgentDescriptor, Dispatch, Expansion, Intent, Mind, PlanNode, Stage, Template,
};
use serde::Deserialize;
use serde_json::json;

use super::{Question, object, sentence, slug};
use crate::{llm, schedule::Schedule};

const MOST_STEPS: usize = 5;
const MEMORY_BYTES: usize = 4_000;

/// The `intents` strategy: the agent's model plans a goal in 2 to 5 steps in words, such as "Find the poison".
///
/// Each becomes an intent, which the agent pursues turn by turn. A revision gives the steps that remain, and those that
/// are done stay in view.
#[derive(Clone, Debug)]
pub struct IntentsStrategy {
    max_turns: u32,
}

#[derive(Deserialize)]
struct Answer {
    steps: Vec<String>,
}

impl IntentsStrategy {
    /// What `strategy` calls it.
    pub const ID: &str = "intents";

    /// Sets after how many turns a step that is not done has failed: by default 8, and at least one.
    #[must_use]
    pub fn max_turns(self, turns: u32) -> Self {
        IntentsStrategy { max_turns: turns.max(1) }
    }

    async fn plan(&self, request: &DecompositionRequest, adaptation: Option<&AdaptationContext>) -> Decomposition {
        let DecompositionRequest { definition, goal, .. } = request;
        if goal.description.trim().is_empty() {
            return Decomposition::no_plan(format!("`{}` has no `description` to tell a model", goal.name));
        }
        let mind = mind_of(request);
        let shown = mind.plan(&goal.name).filter(|_| adaptation.is_some()).map_or(&[][..], |plan| &plan.steps);
        let done: Vec<&str> = shown.iter().filter(|step| step.done).map(|step| step.words.as_str()).collect();
        let fewest = if done.is_empty() { 2 } else { 1 };

        let actions: Vec<_> = definition.capabilities.iter().filter(|it| goal.may_use(&it.name)).collect();
        let actions: Vec<_> = actions.iter().map(|capability| capability.name.as_str()).collect();
        let rules = format!(include_str!("prompts/intents.txt"), actions = actions.join(", "));
        let ask = match adaptation {
            None => format!(include_str!("prompts/first-plan.txt"), goal = goal.description),
            Some(it) => format!(include_str!("prompts/revision.txt"), goal = goal.description, cause = it.cause),
        };
        let steps = json!({ "type": "array", "items": sentence(), "minItems": fewest, "maxItems": MOST_STEPS });
        let read = |Answer { steps }| {
            let steps: Vec<String> = steps.iter().filter_map(|step| unmarked(step)).map(str::to_owned).collect();
            match steps.len() {
                count if (fewest..=MOST_STEPS).contains(&count) => Ok(steps),
                count => Err(vec![format!("give {fewest} to {MOST_STEPS} steps, and not {count}")]),
            }
        };
        let question = Question { definition, mind: &mind, model: request.model.as_deref() };
        // A mind of its own has the memories in it already.
        let remembered = llm::memories(if request.mind.is_none() { &request.memories } else { &[] }, MEMORY_BYTES);
        let mut parts = vec![mind.briefing(&goal.description), remembered, ask];
        parts.retain(|part| !part.is_empty());
        let briefing = parts.join("\n\n");
        match question.ask(&rules, briefing, object(&json!({ "steps": steps })), read).await {
            Ok(steps) => self.chain(&done, &steps, adaptation),
            Err(reason) => Decomposition::no_plan(reason.to_string()),
        }
    }

    fn chain(&self, done: &[&str], steps: &[String], adaptation: Option<&AdaptationContext>) -> Decomposition {
        let completed = adaptation.iter().flat_map(|adaptation| &adaptation.completed).map(|done| done.step.clone());
        let mut schedule = Schedule::<()>::new(Dispatch::Sequential, completed);
        for words in steps {
            let mut intent = Intent::new(Template::literal(&words.as_str().into()));
            intent.max_turns = Some(self.max_turns);
            let id = schedule.id(Some(slug(words)).as_deref().filter(|slug| !slug.is_empty()).unwrap_or(Intent::LABEL));
            schedule.push(PlanNode::pursuit(id, intent), BTreeSet::new());
        }
        let mut expansion = match schedule.into_plan() {
            Ok(plan) => Expansion::from(plan),
            Err(defects) => return Decomposition::no_plan(defects.to_string()),
        };
        let in_view = &done[done.len().saturating_sub(MOST_STEPS - steps.len())..];
        let stages = in_view.iter().map(|words| Stage::new(*words, 0));
        expansion.stages = stages.chain(steps.iter().map(|words| Stage::new(words, 1))).collect();
        Decomposition::Planned(expansion)
    }
}

/// A model may copy the marks of the plan that it is shown. What it marks as done is no step that remains.
fn unmarked(step: &str) -> Option<&str> {
    let step = step.trim();
    let words = ["[PENDING]", "PENDING:"].iter().find_map(|mark| step.strip_prefix(mark)).unwrap_or(step).trim();
    Some(words).filter(|words| !words.is_empty() && !words.starts_with("[DONE]"))
}

/// The agent's mind, with its personality as experience has left it.
fn mind_of(request: &DecompositionRequest) -> Arc<Mind> {
    let mut mind = request.mind.clone().unwrap_or_else(|| blank_mind(request).into());
    if request.personality.is_some() && request.personality != mind.agent.personality {
        Arc::make_mut(&mut Arc::make_mut(&mut mind).agent).personality = request.personality;
    }
    mind
}

/// For an agent that neither ticks nor reflects.
fn blank_mind(request: &DecompositionRequest) -> Mind {
    let declared = request.definition.agents.get(&request.agent).cloned();
    let mut mind = Mind::new(declared.unwrap_or_else(|| AgentDescriptor::new(&request.agent).into()));
    mind.context = request.context.clone();
    mind
}

impl Default for IntentsStrategy {
    fn default() -> Self {
        IntentsStrategy { max_turns: 8 }
    }
}

#[async_trait]
impl DecompositionStrategy for IntentsStrategy {
    fn applies(&self, request: &DecompositionRequest) -> bool {
        request.ticks() && request.model.is_some() && !request.goal.description.trim().is_empty()
    }

    async fn decompose(&self, request: &DecompositionRequest) -> Decomposition {
        self.plan(request, None).await
    }
}

#[async_trait]
impl PlanRevisionStrategy for IntentsStrategy {
    async fn revise(&self, request: &DecompositionRequest, adaptation: &AdaptationContext) -> Decomposition {
        self.plan(request, Some(adaptation)).await
    }
}
