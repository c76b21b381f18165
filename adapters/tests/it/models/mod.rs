//! `HttpModel` against scripted servers, and on request against a real one.

mod anthropic;
mod embeddings;
mod failures;
mod keys;
mod openai;
mod real;
mod schemas;
mod server;

use std::sync::{Arc, Mutex};

use planwright_adapters::StandardModels;
use planwright_common_spi::{
    Chunk, Listener, Model, ModelError, ModelFactory, ModelReply, ModelRequest, Tool, ToolCall, Utterance,
};
use planwright_engine_api::ModelSpec;
use serde_json::{Value, json};

use server::{Answer, Server};

/// The model `m` at `url`, with these settings as a file would give them. Its provider is `openai` unless they differ.
fn model(url: &str, settings: Value) -> Arc<dyn Model> {
    let mut spec = json!({ "provider": "openai", "model": "m", "url": url });
    spec.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    StandardModels::new().build(&serde_json::from_value::<ModelSpec>(spec).unwrap().name("m")).unwrap()
}

/// One call of a new model, on a new server.
async fn call(
    settings: Value,
    request: &ModelRequest,
    script: impl IntoIterator<Item = Answer>,
) -> (Result<ModelReply, ModelError>, Server) {
    let server = Server::start(script).await;
    (model(&server.url(), settings).complete(request).await, server)
}

/// The kind and the message of a call's error, with the server's address left out.
fn told((outcome, server): &(Result<ModelReply, ModelError>, Server)) -> String {
    let error = outcome.as_ref().unwrap_err();
    let kind: String = format!("{error:?}").chars().take_while(char::is_ascii_alphabetic).collect();
    format!("{kind}: {error}").replace(&server.address, "SERVER")
}

fn question() -> ModelRequest {
    ModelRequest::new("Be brief.", "Why are there tides?")
}

/// A whole reply in OpenAI's protocol.
fn says(text: &str) -> Answer {
    Answer::json(json!({ "choices": [{ "message": { "content": text }, "finish_reason": "stop" }] }))
}

/// Gives the request a listener, and answers what it hears.
fn listen(request: &mut ModelRequest) -> impl Fn() -> Vec<String> + use<> {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&heard);
    request.listener = Some(Listener::new(move |chunk| {
        log.lock().unwrap().push(match chunk {
            Chunk::Text(text) => text.to_owned(),
            other => format!("{other:?}"),
        });
    }));
    move || heard.lock().unwrap().clone()
}

/// A conversation with tools, and with everything in it that servers are apt to refuse.
fn awkward_history() -> ModelRequest {
    let result = Utterance::result;
    let calls =
        vec![ToolCall::new("call_1", "tide", r#"{"port":"Brest"}"#), ToolCall::new("f.tide:1", "tide", "{oops")];
    let mut request = question();
    request.tools = vec![Tool::new("tide", "Reads a gauge.", json!({}))];
    request.conversation.extend([
        Utterance::assistant(String::new(), calls),
        result("call_1", "", false),
        result("f.tide:1", "not JSON", true),
        Utterance::User("Go on.".into()),
        Utterance::assistant(" ", Vec::new()),
        Utterance::User("Well?".into()),
    ]);
    request
}

/// A request's body, with a line for each key and each message.
fn outline(body: &Value) -> String {
    let line = |(key, value): (&String, &Value)| match value.as_array() {
        Some(items) => items.iter().fold(format!("{key}:\n"), |text, item| format!("{text}  {item}\n")),
        None => format!("{key}: {value}\n"),
    };
    body.as_object().unwrap().iter().map(line).collect()
}

fn calls(reply: &ModelReply) -> Vec<String> {
    reply.calls.iter().map(|call| format!("{} {}({})", call.id, call.name, call.arguments)).collect()
}
