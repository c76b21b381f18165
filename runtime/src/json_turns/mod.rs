//! Turns for a model that has no native tool calls: the tools go into the prompt, and the calls come back as JSON.

mod one_call;

use std::sync::Arc;

use async_trait::async_trait;
use planwright_common_spi::{Model, ModelError, ModelReply, ModelRequest, Stop, Tool, ToolCall, Utterance};
use serde_json::{Value, json};

pub(crate) struct JsonTurns(pub(crate) Arc<dyn Model>);

#[async_trait]
impl Model for JsonTurns {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        if request.tools.is_empty() {
            return self.0.complete(request).await;
        }
        let listed: Vec<_> =
            request.tools.iter().map(|it| format!("- {}: {} Input: {}", it.name, it.description, it.input)).collect();
        let (form, schema) = match (request.one_call, listed.join("\n")) {
            (true, tools) => (one_call::form(&tools), one_call::schema(&request.tools)),
            (false, tools) => (format!(include_str!("form.txt"), tools = tools), schema(&request.tools)),
        };
        let mut plain = ModelRequest::default().schema(schema);
        plain.system = format!("{}\n\n{form}", request.system);
        plain.conversation = in_words(&request.conversation);
        self.0.complete(&plain).await.map(read)
    }
}

fn schema(tools: &[Tool]) -> Value {
    let names: Vec<_> = tools.iter().map(|tool| &tool.name).collect();
    let call = closed(json!({ "do": { "type": "string", "enum": names }, "with": { "type": "object" } }));
    closed(json!({
        "thinking": { "type": "string" },
        "calls": { "type": "array", "items": call },
        "answer": { "type": ["string", "null"] },
    }))
}

fn closed(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// The model's own turns are shown in the form that it is asked for, and the results of each as one message.
fn in_words(conversation: &[Utterance]) -> Vec<Utterance> {
    let (mut plain, mut open): (Vec<Utterance>, &[ToolCall]) = (Vec::new(), &[]);
    for utterance in conversation {
        match utterance {
            Utterance::Assistant { text, calls, .. } => {
                open = calls;
                plain.push(Utterance::assistant(written(text, calls), Vec::new()));
            }
            Utterance::Result { call, text, .. } => {
                let tool = open.iter().find(|made| made.id == *call).filter(|made| !made.name.is_empty());
                let line = tool.map_or_else(|| text.clone(), |made| format!("Result of {}: {text}", made.name));
                match plain.last_mut() {
                    Some(Utterance::User(results)) => *results += &format!("\n{line}"),
                    _ => plain.push(Utterance::User(line)),
                }
            }
            told => plain.push(told.clone()),
        }
    }
    plain
}

fn written(text: &str, calls: &[ToolCall]) -> String {
    let call = |made: &ToolCall| json!({ "do": made.name, "with": serde_json::from_str(&made.arguments).unwrap_or_else(|_| json!(made.arguments)) });
    match calls {
        [] => json!({ "thinking": "", "calls": [], "answer": text }).to_string(),
        [malformed] if malformed.name.is_empty() => malformed.arguments.clone(),
        _ => json!({ "thinking": text, "calls": Value::from_iter(calls.iter().map(call)), "answer": null }).to_string(),
    }
}

/// Words with no JSON in them are an answer. Any other reply that is not a turn becomes a call with no name, so that
/// the model hears of it as of any malformed call.
fn read(mut reply: ModelReply) -> ModelReply {
    if reply.stop != Stop::Finished || !reply.words().contains('{') {
        return reply;
    }
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let turn = one_call::widen(reply.json().unwrap_or_default());
    let thinking = turn["thinking"].as_str().unwrap_or_default().to_owned();
    match (&turn["calls"], &turn["answer"]) {
        (Value::Array(calls), _) if !calls.is_empty() && calls.iter().all(is_call) => {
            let call = |call: &Value| ToolCall::new("", call["do"].as_str().unwrap_or_default(), text(&call["with"]));
            (reply.text, reply.calls) = (thinking, calls.iter().map(call).collect());
        }
        (calls, answer) if (calls.is_null() || *calls == json!([])) && !answer.is_null() && answer != "" => {
            (reply.text, reply.reasoning) = (text(answer), thinking);
        }
        _ => reply.calls = vec![ToolCall::new("", "", std::mem::take(&mut reply.text))],
    }
    reply
}

/// Under any other key the input would be lost, and the call would run without it.
fn is_call(call: &Value) -> bool {
    call.as_object().is_some_and(|keys| keys.keys().all(|key| matches!(key.as_str(), "do" | "with" | "id")))
}
