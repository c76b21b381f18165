//! Anthropic's messages.

use planwright_common_spi::{ModelRequest, Stop, Tool, ToolCall, Utterance};
use planwright_engine_api::ModelSpec;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};

use super::{
    draft::Draft,
    failure::Failure,
    history,
    protocol::{self, Flow, Form, Protocol, items, text},
    schema,
};

pub(super) struct Anthropic;

impl Protocol for Anthropic {
    fn path(&self) -> &'static str {
        "/messages"
    }

    fn headers(&self) -> HeaderMap {
        HeaderMap::from_iter([(HeaderName::from_static("anthropic-version"), HeaderValue::from_static("2023-06-01"))])
    }

    fn credentials(&self, key: &str) -> (HeaderName, String) {
        (HeaderName::from_static("x-api-key"), key.to_owned())
    }

    fn body(&self, spec: &ModelSpec, request: &ModelRequest, form: Form) -> Value {
        let mut body = json!({ "model": spec.model, "max_tokens": spec.effective_max_tokens() });
        if !request.system.trim().is_empty() {
            body["system"] = request.system.as_str().into();
        }
        body["messages"] = messages(&history::presentable(request));
        if let Some(temperature) = spec.temperature {
            body["temperature"] = temperature.into();
        }
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(tool).collect();
            if request.one_call && form.one_call {
                body["tool_choice"] = json!({ "type": "auto", "disable_parallel_tool_use": true });
            }
        }
        if let Some(schema) = request.schema.as_ref().filter(|_| form.schema).and_then(schema::for_anthropic) {
            body["output_config"] = json!({ "format": { "type": "json_schema", "schema": schema } });
        }
        if request.listener.is_some() {
            body["stream"] = true.into();
        }
        body
    }

    fn read_reply(&self, reply: &Value, draft: &mut Draft) -> Result<(), Failure> {
        if !reply["content"].is_array() && reply["type"] != "message" {
            return Err(Failure::nonsense(reply));
        }
        for (index, block) in (0..).zip(items(&reply["content"])) {
            read_block(index, block, draft);
        }
        read_stop(&reply["stop_reason"], draft);
        read_usage(&reply["usage"], draft);
        Ok(())
    }

    fn read_event(&self, data: &str, draft: &mut Draft) -> Result<Flow, Failure> {
        let event = protocol::parse(data)?;
        let index = event["index"].as_u64().unwrap_or_default();
        match text(&event["type"]) {
            "message_start" => read_usage(&event["message"]["usage"], draft),
            "content_block_start" => read_block(index, &event["content_block"], draft),
            "content_block_delta" => read_block(index, &event["delta"], draft),
            "message_delta" => {
                read_stop(&event["delta"]["stop_reason"], draft);
                read_usage(&event["usage"], draft);
            }
            "message_stop" => return Ok(Flow::Done),
            _ => {}
        }
        Ok(Flow::More)
    }
}

/// The results of one reply's calls must all be in the one message that follows it.
fn messages(conversation: &[Utterance]) -> Value {
    let role = |utterance: &Utterance| match utterance {
        Utterance::Assistant { .. } => "assistant",
        _ => "user",
    };
    let runs = conversation.chunk_by(|one, next| role(one) == role(next));
    runs.map(|run| json!({ "role": role(&run[0]), "content": run.iter().flat_map(blocks).collect::<Value>() }))
        .collect()
}

fn blocks(utterance: &Utterance) -> Vec<Value> {
    let words = |text: &str| json!({ "type": "text", "text": text });
    match utterance {
        Utterance::Assistant { text, calls, .. } => {
            let calls = calls.iter().map(|call| {
                json!({ "type": "tool_use", "id": id(&call.id), "name": call.name, "input": history::arguments(call) })
            });
            (!text.trim().is_empty()).then(|| words(text)).into_iter().chain(calls).collect()
        }
        Utterance::Result { call, text, failed, .. } => {
            vec![json!({ "type": "tool_result", "tool_use_id": id(call), "content": text, "is_error": failed })]
        }
        told => vec![words(told.text())],
    }
}

/// Another provider's model may have made the call, with an id that this one would refuse.
fn id(id: &str) -> String {
    id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

fn tool(Tool { name, description, input, .. }: &Tool) -> Value {
    json!({ "name": name, "description": description, "input_schema": schema::for_tool(input) })
}

/// Reads a block of content, or a stream's piece of one.
fn read_block(index: u64, block: &Value, draft: &mut Draft) {
    match text(&block["type"]) {
        "text" | "text_delta" => draft.text.push_str(text(&block["text"])),
        "thinking" | "thinking_delta" => draft.reasoning.push_str(text(&block["thinking"])),
        "tool_use" => {
            let arguments = match &block["input"] {
                Value::Null => String::new(),
                // A stream begins with `{}`, and then sends the real arguments from their first brace.
                Value::Object(input) if input.is_empty() => String::new(),
                Value::String(arguments) => arguments.clone(),
                input => input.to_string(),
            };
            draft.begin_call(index, ToolCall::new(text(&block["id"]), text(&block["name"]), arguments));
        }
        "input_json_delta" => {
            if let Some(call) = draft.open_call(index) {
                call.arguments.push_str(text(&block["partial_json"]));
            }
        }
        _ => {}
    }
}

fn read_stop(reason: &Value, draft: &mut Draft) {
    draft.stop = match text(reason) {
        "" => draft.stop,
        "max_tokens" | "model_context_window_exceeded" | "pause_turn" => Some(Stop::CutOff),
        "refusal" => Some(Stop::Refused),
        _ => Some(Stop::Finished),
    };
}

/// `input_tokens` leaves out what was read from the cache, and what was written to it.
fn read_usage(usage: &Value, draft: &mut Draft) {
    let count = |key| usage[key].as_u64().unwrap_or_default();
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
    draft.count(input.into_iter().fold(0, u64::saturating_add), count("output_tokens"));
}
