//! What a model answers. Replies are stored with a case's events, so this is a stored format.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One reply of a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ModelReply {
    /// Its words.
    pub text: String,
    /// The reasoning that some servers send apart from the text.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    /// The tools that it calls.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// Why it ended.
    pub stop: Stop,
    /// What it used.
    pub tokens: Tokens,
}

/// A model's call of a tool, as it made it: the tool need not exist, nor the arguments parse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ToolCall {
    /// What its result must be sent back under.
    pub id: String,
    /// The tool.
    pub name: String,
    /// JSON text.
    pub arguments: String,
}

/// Why a reply ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The model had said all that it wanted to.
    #[default]
    Finished,
    /// It reached the limit of tokens. Nothing in such a reply is ever used.
    CutOff,
    /// The model or a filter refused.
    Refused,
}

/// The tokens of one call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Tokens {
    /// Read, from a cache or not.
    pub input: u64,
    /// Written, reasoning included.
    pub output: u64,
}

impl ModelReply {
    /// A finished reply of these words.
    pub fn new(text: impl Into<String>) -> Self {
        ModelReply { text: text.into(), ..ModelReply::default() }
    }

    /// Adds a call of a tool.
    #[must_use]
    pub fn call(mut self, tool: impl Into<String>, arguments: impl ToString) -> Self {
        self.calls.push(ToolCall::new(format!("call_{}", self.calls.len() + 1), tool, arguments.to_string()));
        self
    }

    /// Says why it ended.
    #[must_use]
    pub fn stop(self, stop: Stop) -> Self {
        ModelReply { stop, ..self }
    }

    /// Says what it used.
    #[must_use]
    pub fn tokens(self, input: u64, output: u64) -> Self {
        ModelReply { tokens: Tokens::new(input, output), ..self }
    }

    /// The text, without a `<think>` block that it begins with, and without the space around it.
    pub fn words(&self) -> &str {
        super::json::after_thinking(&self.text).trim()
    }

    /// The one JSON value in the text, or what to tell the model about why there is none.
    ///
    /// Text that is JSON is read as it stands. Otherwise the value may be in a code fence, after a `<think>` block or
    /// among prose. Nothing is ever mended, and no part of a broken value is taken for the whole.
    pub fn json(&self) -> Result<Value, String> {
        match self.stop {
            Stop::Finished => super::json::extract(&self.text),
            Stop::CutOff => Err("the reply was cut off".to_owned()),
            Stop::Refused => Err("the reply is a refusal".to_owned()),
        }
    }

    /// What a refusal gave as its reason.
    pub fn refusal(&self) -> &str {
        Some(self.words()).filter(|words| !words.is_empty()).unwrap_or("it gave no reason")
    }
}

impl ToolCall {
    /// Describes the call.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: impl Into<String>) -> Self {
        ToolCall { id: id.into(), name: name.into(), arguments: arguments.into() }
    }
}

impl Tokens {
    /// So many read, and so many written.
    pub fn new(input: u64, output: u64) -> Self {
        Tokens { input, output }
    }

    /// Read and written together.
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output)
    }
}
