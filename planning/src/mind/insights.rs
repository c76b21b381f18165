//! Reflection by a language model.

use async_trait::async_trait;
use planwright_common_spi::{BoxError, Insight, ReflectionRequest, ReflectionStrategy};
use serde::Deserialize;
use serde_json::json;

use super::{Question, bullets, object, sentence};

const MOST_INSIGHTS: usize = 3;

/// The `llm` reflection strategy: the agent's model is shown its new memories, with the older ones that they call up,
/// and draws up to three insights.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LlmReflectionStrategy;

#[derive(Deserialize)]
struct Answer {
    insights: Vec<String>,
}

#[async_trait]
impl ReflectionStrategy for LlmReflectionStrategy {
    async fn reflect(&self, request: &ReflectionRequest) -> Result<Vec<Insight>, BoxError> {
        let ReflectionRequest { definition, mind, fresh, .. } = request;
        let fresh: Vec<&str> = fresh.iter().map(|memory| memory.text.as_str()).collect();
        let recalled = mind.recall(&fresh.join(" "));
        let older = recalled.iter().map(|memory| memory.text.as_str()).filter(|text| !fresh.contains(text));
        let shown = format!("{mind}{}{}", bullets("You remember:", older), bullets("Lately:", fresh.iter().copied()));

        let insights = json!({ "type": "array", "items": sentence(), "maxItems": MOST_INSIGHTS });
        let read = |Answer { insights }| {
            let said = insights.iter().map(|text| text.trim()).filter(|text| !text.is_empty());
            Ok(said.take(MOST_INSIGHTS).map(Insight::new).collect())
        };
        let question = Question { definition, mind, model: request.model.as_deref() };
        question.ask(include_str!("prompts/insights.txt"), shown, object(&json!({ "insights": insights })), read).await
    }
}
