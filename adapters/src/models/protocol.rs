//! What a wire format must do. It is all pure.

use planwright_common_spi::ModelRequest;
use planwright_engine_api::{Excess, ModelSpec};
use reqwest::header::{HeaderMap, HeaderName};
use serde_json::Value;

use super::{draft::Draft, failure::Failure};

/// Servers that claim a protocol stray from it in many small ways, so what they send is read as loose JSON: a field
/// that is absent, null or of another type counts as not sent.
pub(super) trait Protocol: Send + Sync {
    /// What follows the model's `url`.
    fn path(&self) -> &'static str;

    /// The headers that every request has.
    fn headers(&self) -> HeaderMap;

    /// The header that carries a key.
    fn credentials(&self, key: &str) -> (HeaderName, String);

    /// What to post. It asks for a stream if the request has a listener.
    fn body(&self, spec: &ModelSpec, request: &ModelRequest, form: Form) -> Value;

    /// Reads a reply that came whole.
    fn read_reply(&self, reply: &Value, draft: &mut Draft) -> Result<(), Failure>;

    /// Reads the data of one event of a stream.
    fn read_event(&self, data: &str, draft: &mut Draft) -> Result<Flow, Failure>;
}

/// Whether a stream has more to say.
#[derive(PartialEq)]
pub(super) enum Flow {
    More,
    Done,
}

/// The ways of asking on which servers differ.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub(super) schema: bool,
    pub(super) cap: Cap,
    /// Whether a stream is asked to end with a count of its tokens.
    pub(super) stream_usage: bool,
    /// Whether it is told when only one call is wanted.
    pub(super) one_call: bool,
}

/// What the bound on a reply's tokens is called in OpenAI's protocol.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cap {
    MaxTokens,
    MaxCompletionTokens,
}

impl Form {
    /// OpenAI's reasoning models refuse the older name of the cap, and Ollama ignores the newer.
    pub(super) fn new(is_openai: bool, schema: bool) -> Self {
        let cap = if is_openai { Cap::MaxCompletionTokens } else { Cap::MaxTokens };
        Form { schema, cap, stream_usage: true, one_call: true }
    }
}

impl Cap {
    pub(super) fn key(self) -> &'static str {
        match self {
            Cap::MaxTokens => "max_tokens",
            Cap::MaxCompletionTokens => "max_completion_tokens",
        }
    }

    pub(super) fn other(self) -> Self {
        match self {
            Cap::MaxTokens => Cap::MaxCompletionTokens,
            Cap::MaxCompletionTokens => Cap::MaxTokens,
        }
    }
}

/// Parses a reply or an event, unless it is a report of an error, which both protocols may send under a 200.
pub(super) fn parse(data: &str) -> Result<Value, Failure> {
    if let Some(excess) = Excess::of_json(data) {
        return Err(Failure::excessive(excess));
    }
    let value: Value = serde_json::from_str(data).map_err(|_| Failure::nonsense(data))?;
    if value["error"].is_null() { Ok(value) } else { Err(Failure::reported(&value)) }
}

/// A string's text, and nothing for any other value.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list's items, and none for any other value.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
