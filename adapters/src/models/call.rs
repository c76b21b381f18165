//! One call of a model, through all its attempts.

use std::{
    fmt,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use planwright_common_spi::{Model, ModelError, ModelReply, ModelRequest};
use planwright_engine_api::ModelSpec;

use super::{
    endpoint::Endpoint,
    estimate,
    failure::{Failure, Remedy},
    protocol::{Cap, Form},
    retry, schema, transport,
};

/// A model on a server that speaks OpenAI's chat completions or Anthropic's messages.
///
/// | the server | the call |
/// | --- | --- |
/// | answers 408, 409, 429 or 5xx, or reports an error inside a 200 | is tried again, up to `attempts` in all |
/// | cannot be reached, breaks off, or takes longer than `timeout` | likewise |
/// | says `x-should-retry` | does as it says |
/// | asks for a wait of over a minute | ends as [`ModelError::Unavailable`] |
/// | answers 400 or 422 to a schema, or to the name of the token cap | is sent another way, at no cost in attempts |
/// | answers 401 or 403 | ends as [`ModelError::Unauthorized`] |
/// | answers 413, or says that the prompt is too long | ends as [`ModelError::TooLong`] |
/// | redirects, answers any other status, or sends nonsense or over 64 MiB | ends as [`ModelError::Rejected`] |
///
/// The wait between attempts is the server's `Retry-After`, or else doubles from half a second up to eight. A way of
/// asking that has worked is kept for later calls. The reply is streamed if the request has a listener. Tokens are
/// estimated if the server counts none.
///
/// It needs a tokio runtime with IO and time enabled.
///
/// ```no_run
/// use planwright_adapters::HttpModel;
/// use planwright_common_spi::{Model, ModelRequest};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let model = HttpModel::new(&"ollama:smollm2:1.7B".parse()?)?;
/// let reply = model.complete(&ModelRequest::new("Be brief.", "Why are there tides?")).await?;
/// println!("{}", reply.words());
/// # Ok(())
/// # }
/// ```
pub struct HttpModel {
    spec: ModelSpec,
    endpoint: Endpoint,
    /// How the server likes to be asked, as far as is known.
    form: Mutex<Form>,
}

impl HttpModel {
    /// The model that `spec` describes, or what is wrong with it. It reads no key and no certificate, and connects to
    /// nothing.
    pub fn new(spec: &ModelSpec) -> Result<Self, ModelError> {
        let endpoint = Endpoint::new(spec).map_err(ModelError::Rejected)?;
        let form = Form::new(endpoint.is_openai(), spec.schema.unwrap_or(true));
        Ok(HttpModel { spec: spec.clone(), endpoint, form: Mutex::new(form) })
    }

    fn form(&self) -> MutexGuard<'_, Form> {
        self.form.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The form to begin with. OpenAI takes no schema but an object's, so any other is left to the prompt.
    fn first_form(&self, request: &ModelRequest) -> Form {
        let known = *self.form();
        let sendable = |schema| {
            !self.endpoint.is_openai() || schema::is_object(schema) || schema::for_strict_mode(schema).is_some()
        };
        Form { schema: known.schema && request.schema.as_ref().is_some_and(sendable), ..known }
    }

    /// Keeps what a call had to concede before it was answered.
    fn learn(&self, request: &ModelRequest, first: Form, answered: Form) {
        let mut known = self.form();
        if answered.cap != first.cap {
            known.cap = answered.cap;
        }
        known.stream_usage &= answered.stream_usage;
        known.one_call &= answered.one_call;
        // A server that refuses a list's schema may well take an object's.
        if answered.schema != first.schema && request.schema.as_ref().is_some_and(schema::is_object) {
            tracing::info!(model = %self.spec.name, "the server refuses schemas, and is sent no more of them");
            known.schema = false;
        }
    }

    fn check_length(&self, request: &ModelRequest) -> Result<(), ModelError> {
        let Some(limit) = self.spec.context_tokens else { return Ok(()) };
        let tokens = estimate::prompt(request);
        if estimate::clearly_exceeds(tokens, limit.get().into()) {
            let name = &self.spec.name;
            return Err(ModelError::TooLong(format!(
                "the prompt is too long for the model `{name}`: it has about {tokens} tokens, and `context_tokens` is \
                 {limit}"
            )));
        }
        Ok(())
    }

    /// How long to wait before the next attempt, or the error that ends the call.
    fn next_wait(&self, failure: &Failure, attempt: u32, request: &ModelRequest) -> Result<Duration, ModelError> {
        retry::next_wait(&self.spec, &self.endpoint, failure, attempt).map_err(|error| match error {
            ModelError::Rejected(why) if !request.tools.is_empty() && failure.is_about_tools() => {
                ModelError::Rejected(format!("{why}; if it cannot call tools, set `tools: false` on the model"))
            }
            other => other,
        })
    }
}

#[async_trait]
impl Model for HttpModel {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        self.check_length(request)?;
        let headers = self.endpoint.headers(&self.spec.name)?;
        let first = self.first_form(request);
        let (mut form, mut attempt) = (first, 1);
        // It ends, since each round uses up an attempt or makes a concession that it never takes back.
        loop {
            let body = self.endpoint.protocol.body(&self.spec, request, form);
            let sent = transport::attempt(&self.endpoint, &headers, &body, request, self.spec.effective_timeout());
            let failure = match sent.await {
                Ok(draft) => {
                    self.learn(request, first, form);
                    return Ok(draft.finish(request));
                }
                Err(failure) => failure,
            };
            tracing::debug!(model = %self.spec.name, attempt, "the server {failure}");
            let differs = |other: &Form| self.endpoint.protocol.body(&self.spec, request, *other) != body;
            if let Some(other) = concessions(&failure, first.cap, form).find(differs) {
                form = other;
                continue;
            }
            tokio::time::sleep(self.next_wait(&failure, attempt, request)?).await;
            attempt += 1;
        }
    }
}

/// The other ways to ask that a refusal suggests, likeliest first.
fn concessions(failure: &Failure, first_cap: Cap, form: Form) -> impl Iterator<Item = Form> {
    // Whichever name was sent, a server that wants the other one mentions the newer.
    let misnamed = failure.mentions(Cap::MaxCompletionTokens.key()) && !failure.mentions("too large");
    let suggested = [
        misnamed.then_some(Form { cap: first_cap.other(), ..form }),
        failure.mentions("stream_options").then_some(Form { stream_usage: false, ..form }),
        failure.mentions("parallel_tool").then_some(Form { one_call: false, ..form }),
        Some(Form { schema: false, ..form }),
    ];
    suggested.into_iter().flatten().filter(|_| failure.remedy == Remedy::Rephrase)
}

/// Not derived, since the spec's URL may hold a password.
impl fmt::Debug for HttpModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpModel")
            .field("model", &self.spec.model)
            .field("url", &self.endpoint.to_string())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use planwright_engine_api::Provider;
    use serde_json::json;

    use super::*;

    #[test]
    fn openai_itself_is_asked_in_its_own_way() {
        let form = |spec: &ModelSpec, schema| {
            let form = HttpModel::new(spec).unwrap().first_form(&ModelRequest::new("", "?").schema(schema));
            (form.cap.key(), form.schema)
        };
        let own = ModelSpec::new(Provider::OpenAi, "m");
        assert_eq!(form(&own, json!({ "type": "object" })), ("max_completion_tokens", true));
        assert!(form(&own, json!({ "properties": { "a": { "const": 1 } }, "required": ["a"] })).1);
        assert_eq!(form(&own, json!({ "type": "array" })), ("max_completion_tokens", false));
        assert_eq!(form(&own.url("http://127.0.0.1:1/v1"), json!({ "type": "array" })), ("max_tokens", true));
    }
}
