//! The strategies of an agent that thinks in words: plans of intents, insights, and goals.

mod goals;
mod insights;
mod intents;

use planwright_common_spi::{BoxError, Model, ModelRequest};
use planwright_engine_api::{Definition, Mind};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use goals::LlmGoalFormationStrategy;
pub use insights::LlmReflectionStrategy;
pub use intents::IntentsStrategy;

/// One question to an agent's model, which is answered in JSON.
struct Question<'a> {
    definition: &'a Definition,
    mind: &'a Mind,
    model: Option<&'a dyn Model>,
}

impl Question<'_> {
    /// Asks until `read` accepts an answer. Who the agent is comes before the `rules`, since every question to it
    /// shares that, and servers cache what prompts begin with.
    async fn ask<Answer: DeserializeOwned, T>(
        &self,
        rules: &str,
        question: String,
        schema: Value,
        mut read: impl FnMut(Answer) -> Result<T, Vec<String>>,
    ) -> Result<T, BoxError> {
        let model = self.model.ok_or_else(|| format!("`{}` has no model to think with", self.mind.agent.name))?;
        let system = format!("{}\n\n{rules}", self.mind.character());
        let request = ModelRequest::new(system.trim(), question.trim()).schema(schema);
        let answer = request.insist(model, self.definition.limits.repairs, |reply| {
            let misfit = |error| format!("the reply is not in the form that was asked for: {error}");
            read(reply.json().and_then(|json| serde_json::from_value(json).map_err(misfit)).map_err(|why| vec![why])?)
        });
        Ok(answer.await?)
    }
}

/// The schema of an object that has all of these properties, and no other.
fn object(properties: &Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flatten().map(|(key, _)| key).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// The schema of a sentence. Its bounds keep a small model from saying nothing, or rambling on to its limit of tokens.
fn sentence() -> Value {
    json!({ "type": "string", "minLength": 4, "maxLength": 160 })
}

fn bullets<'a>(heading: &str, lines: impl IntoIterator<Item = &'a str>) -> String {
    let body: String = lines.into_iter().map(|line| format!("\n- {line}")).collect();
    if body.is_empty() { body } else { format!("\n{heading}{body}") }
}

/// `Warn Penelope!` as `warn-penelope`, of no more than six words.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words.take(6)).join("-").to_lowercase()
}
