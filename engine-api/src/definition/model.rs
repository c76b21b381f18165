//! Language models, as data.

use std::{num::NonZeroU32, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{ModelName, ParseError, Period};

/// A language model: where it is served, what it can do, and what it costs. It holds no key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Model")]
#[non_exhaustive]
pub struct ModelSpec {
    /// What agents and workers call it.
    #[serde(skip)]
    pub name: ModelName,
    /// The protocol that its server speaks. A program may give a model of its own in its place.
    #[serde(skip_serializing_if = "is_default")]
    pub provider: Option<Provider>,
    /// What its server calls it.
    #[serde(skip_serializing_if = "is_default")]
    pub model: String,
    /// What comes before `/chat/completions` or `/messages`. By default the provider's own.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// The environment variable that holds the key, which is read at each call. With no `url` it is by default
    /// `OPENAI_API_KEY` or `ANTHROPIC_API_KEY`; with one, no key is sent unless this names it.
    #[serde(skip_serializing_if = "is_default")]
    pub key_env: Option<String>,
    /// How long one attempt at a call may take. By default `120s`.
    #[serde(skip_serializing_if = "is_default")]
    pub timeout: Option<Period>,
    /// How many attempts one call has in all. By default 4.
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: Option<NonZeroU32>,
    /// The most tokens that one reply may have. By default 4096.
    #[serde(skip_serializing_if = "is_default")]
    pub max_tokens: Option<NonZeroU32>,
    /// The most tokens that it can read. A prompt that is clearly longer is refused before it is sent, since some
    /// servers would cut it without a word.
    #[serde(skip_serializing_if = "is_default")]
    pub context_tokens: Option<NonZeroU32>,
    /// Sent only if it is set.
    #[serde(skip_serializing_if = "is_default")]
    pub temperature: Option<f64>,
    /// Whether its server is asked to hold replies to a schema. By default it is, unless it refuses.
    #[serde(skip_serializing_if = "is_default")]
    pub schema: Option<bool>,
    /// Whether it has native tool calls, as by default. If not, its turns are JSON.
    #[serde(skip_serializing_if = "is_default")]
    pub tools: Option<bool>,
    /// The model that is asked when this one gives no answer.
    #[serde(skip_serializing_if = "is_default")]
    pub fallback: Option<ModelName>,
    /// What it costs, for `limits.cost`.
    #[serde(skip_serializing_if = "is_default")]
    pub price: Option<Price>,
}

/// The protocol of a model's server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI, and servers like it: llama.cpp, vLLM, OpenRouter, Ollama.
    OpenAi,
    /// Anthropic's Messages API.
    Anthropic,
    /// `openai`, by default at `http://127.0.0.1:11434/v1` and with no key.
    Ollama,
}

/// The price of a million tokens, in any one currency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Price {
    /// Of tokens that are read.
    pub input: f64,
    /// Of tokens that are written.
    pub output: f64,
}

impl ModelSpec {
    /// A model that the program itself supplies.
    pub fn named(name: impl Into<ModelName>) -> Self {
        ModelSpec { name: name.into(), ..ModelSpec::default() }
    }

    /// A model on a server, which is called `model` both here and there.
    pub fn new(provider: Provider, model: impl Into<String>) -> Self {
        let model = model.into();
        ModelSpec { name: model.replace('/', "-").into(), provider: Some(provider), model, ..ModelSpec::default() }
    }

    /// Sets what agents and workers call it.
    #[must_use]
    pub fn name(self, name: impl Into<ModelName>) -> Self {
        ModelSpec { name: name.into(), ..self }
    }

    /// Sets where it is served.
    #[must_use]
    pub fn url(self, url: impl Into<String>) -> Self {
        ModelSpec { url: Some(url.into()), ..self }
    }

    /// Names the environment variable that holds its key.
    #[must_use]
    pub fn key_env(self, variable: impl Into<String>) -> Self {
        ModelSpec { key_env: Some(variable.into()), ..self }
    }

    /// Bounds one attempt at a call.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        ModelSpec { timeout: Some(timeout.into()), ..self }
    }

    /// Names the model that is asked when this one gives no answer.
    #[must_use]
    pub fn fallback(self, model: impl Into<ModelName>) -> Self {
        ModelSpec { fallback: Some(model.into()), ..self }
    }

    /// Sets the prices of a million tokens read, and of a million written.
    #[must_use]
    pub fn price(self, input: f64, output: f64) -> Self {
        ModelSpec { price: Some(Price { input, output }), ..self }
    }

    /// The bound on one attempt, as declared or by default.
    pub fn effective_timeout(&self) -> Period {
        self.timeout.unwrap_or(Duration::from_secs(120).into())
    }

    /// The number of attempts, as declared or by default.
    pub fn effective_attempts(&self) -> u32 {
        self.attempts.map_or(4, NonZeroU32::get)
    }

    /// The bound on a reply, as declared or by default.
    pub fn effective_max_tokens(&self) -> u32 {
        self.max_tokens.map_or(4096, NonZeroU32::get)
    }
}

/// Reads `PROVIDER:NAME`, as in `ollama:smollm2:1.7B`.
impl std::str::FromStr for ModelSpec {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        const WANTED: &str = "`PROVIDER:NAME`, with `openai`, `anthropic` or `ollama` as provider";
        let expected = || ParseError::new(format_args!("`{text}` is not {WANTED}"));
        let (provider, model) = text.split_once(':').filter(|(_, model)| !model.is_empty()).ok_or_else(expected)?;
        Ok(ModelSpec::new(serde_json::from_value(provider.to_lowercase().into()).map_err(|_| expected())?, model))
    }
}
