//! What a model is asked.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ToolCall;

/// A conversation so far, and what form the next reply may take.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ModelRequest {
    /// The standing instructions. They come first and change least, so that providers can cache them.
    pub system: String,
    /// What has been said, oldest first.
    pub conversation: Vec<Utterance>,
    /// What the model may call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Tool>,
    /// Whether only the reply's first call will count. A model may ignore it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub one_call: bool,
    /// A JSON Schema for the reply's text. A server may ignore it, so say it in the prompt too, and check the reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
    /// Who wants the reply as it is generated. A model that cannot stream may ignore it.
    #[serde(skip)]
    pub listener: Option<Listener>,
}

/// One entry of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Utterance {
    /// What the model was told.
    User(String),
    /// What it replied.
    #[non_exhaustive]
    Assistant {
        /// Its words.
        text: String,
        /// Its calls. Each is followed by its result.
        calls: Vec<ToolCall>,
    },
    /// What came of a call.
    #[non_exhaustive]
    Result {
        /// The call's id.
        call: String,
        /// The output, or the error.
        text: String,
        /// Whether it is an error.
        failed: bool,
    },
}

impl Utterance {
    /// [`Utterance::Assistant`].
    pub fn assistant(text: impl Into<String>, calls: Vec<ToolCall>) -> Self {
        Utterance::Assistant { text: text.into(), calls }
    }

    /// [`Utterance::Result`].
    pub fn result(call: impl Into<String>, text: impl Into<String>, failed: bool) -> Self {
        Utterance::Result { call: call.into(), text: text.into(), failed }
    }

    /// Its words. A model passes on an entry of a sort that it does not know as these, from the user.
    pub fn text(&self) -> &str {
        let (Utterance::User(text) | Utterance::Assistant { text, .. } | Utterance::Result { text, .. }) = self;
        text
    }

    /// The calls in it.
    pub fn calls(&self) -> &[ToolCall] {
        if let Utterance::Assistant { calls, .. } = self { calls } else { &[] }
    }
}

/// Something that a model may call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tool {
    /// Up to 64 letters, digits, `_` and `-`.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments, which are an object.
    pub input: Value,
}

/// Hears a reply as it is generated. It must not block.
#[derive(Clone)]
pub struct Listener(Arc<dyn Fn(Chunk<'_>) + Send + Sync>);

/// A piece of a reply that is being generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Chunk<'a> {
    /// More of its text.
    Text(&'a str),
    /// More of the reasoning that some servers send apart from the text.
    Reasoning(&'a str),
    /// The attempt broke off: what it has sent so far does not count.
    Retracted,
}

impl ModelRequest {
    /// A conversation of one question.
    pub fn new(system: impl Into<String>, question: impl Into<String>) -> Self {
        let conversation = vec![Utterance::User(question.into())];
        ModelRequest { system: system.into(), conversation, ..ModelRequest::default() }
    }

    /// Asks for JSON that fits a schema.
    #[must_use]
    pub fn schema(self, schema: Value) -> Self {
        ModelRequest { schema: Some(schema), ..self }
    }
}

/// As a transcript, for logs and snapshots.
impl fmt::Display for ModelRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[system]\n{}", self.system.trim_end())?;
        self.tools
            .iter()
            .try_for_each(|tool| write!(f, "\n[tool {}] {} {}", tool.name, tool.description, tool.input))?;
        self.conversation.iter().try_for_each(|utterance| match utterance {
            Utterance::User(text) => write!(f, "\n[user]\n{}", text.trim_end()),
            Utterance::Assistant { text, calls } => {
                write!(f, "\n[assistant]")?;
                text.lines().try_for_each(|line| write!(f, "\n{line}"))?;
                calls.iter().try_for_each(|call| write!(f, "\n{}({})", call.name, call.arguments))
            }
            Utterance::Result { text, failed, .. } => {
                write!(f, "\n[{}]\n{text}", if *failed { "error" } else { "result" })
            }
        })
    }
}

impl Tool {
    /// Describes the tool.
    pub fn new(name: impl Into<String>, description: impl Into<String>, input: Value) -> Self {
        Tool { name: name.into(), description: description.into(), input }
    }
}

impl Listener {
    /// A listener that calls `hear` with each chunk.
    pub fn new(hear: impl Fn(Chunk<'_>) + Send + Sync + 'static) -> Self {
        Listener(Arc::new(hear))
    }

    /// Passes a chunk on.
    pub fn hear(&self, chunk: Chunk<'_>) {
        (self.0)(chunk);
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Listener")
    }
}
