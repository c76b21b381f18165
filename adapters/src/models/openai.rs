//! OpenAI's chat completions, as it and the servers like it speak them.

use planwright_common_spi::{ModelRequest, Stop, Tool, ToolCall, Utterance};
use planwright_engine_api::ModelSpec;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{
    draft::Draft,
    failure::Failure,
    history,
    protocol::{self, Flow, Form, Protocol, items, text},
    schema,
};

pub(super) struct OpenAi;

impl Protocol for OpenAi {
    fn path(&self) -> &'static str {
        "/chat/completions"
    }

    fn headers(&self) -> HeaderMap {
        HeaderMap::new()
    }

    fn credentials(&self, key: &str) -> (HeaderName, String) {
        (AUTHORIZATION, format!("Bearer {key}"))
    }

    fn body(&self, spec: &ModelSpec, request: &ModelRequest, form: Form) -> Value {
        let system = Some(&request.system).filter(|system| !system.trim().is_empty());
        let system = system.map(|system| json!({ "role": "system", "content": system }));
        let messages: Value = system.into_iter().chain(history::presentable(request).iter().map(message)).collect();
        let mut body = json!({ "model": spec.model, "messages": messages });
        body[form.cap.key()] = spec.effective_max_tokens().into();
        if let Some(temperature) = spec.temperature {
            body["temperature"] = temperature.into();
        }
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(tool).collect();
            if request.one_call && form.one_call {
                body["parallel_tool_calls"] = false.into();
            }
        }
        if let Some(schema) = request.schema.as_ref().filter(|_| form.schema) {
            body["response_format"] = response_format(schema);
        }
        if request.listener.is_some() {
            body["stream"] = true.into();
            if form.stream_usage {
                body["stream_options"] = json!({ "include_usage": true });
            }
        }
        body
    }

    fn read_reply(&self, reply: &Value, draft: &mut Draft) -> Result<(), Failure> {
        let choice = &reply["choices"][0];
        if !choice["message"].is_object() && !choice["finish_reason"].is_string() {
            return Err(Failure::nonsense(reply));
        }
        read_words(&choice["message"], draft);
        for (index, call) in (0..).zip(items(&choice["message"]["tool_calls"])) {
            draft.begin_call(index, read_call(call));
        }
        read_ending(reply, draft)
    }

    fn read_event(&self, data: &str, draft: &mut Draft) -> Result<Flow, Failure> {
        if data == "[DONE]" {
            return Ok(Flow::Done);
        }
        let event = protocol::parse(data)?;
        let delta = &event["choices"][0]["delta"];
        read_words(delta, draft);
        for piece in items(&delta["tool_calls"]) {
            add_piece(piece["index"].as_u64().unwrap_or_default(), read_call(piece), draft);
        }
        read_ending(&event, draft).map(|()| Flow::More)
    }
}

fn message(utterance: &Utterance) -> Value {
    match utterance {
        Utterance::Assistant { text, calls, .. } if calls.is_empty() => json!({ "role": "assistant", "content": text }),
        Utterance::Assistant { text, calls, .. } => {
            let calls = calls.iter().map(|call| {
                let function = json!({ "name": call.name, "arguments": history::arguments(call).to_string() });
                json!({ "id": call.id, "type": "function", "function": function })
            });
            let content = Some(text).filter(|text| !text.trim().is_empty());
            json!({ "role": "assistant", "content": content, "tool_calls": calls.collect::<Value>() })
        }
        Utterance::Result { call, text, failed, .. } => {
            // The protocol has no mark for a call that failed.
            let content = if *failed { format!("Error: {text}") } else { text.clone() };
            json!({ "role": "tool", "tool_call_id": call, "content": content })
        }
        told => json!({ "role": "user", "content": told.text() }),
    }
}

fn tool(Tool { name, description, input, .. }: &Tool) -> Value {
    let function = json!({ "name": name, "description": description, "parameters": schema::for_tool(input) });
    json!({ "type": "function", "function": function })
}

fn response_format(schema: &Value) -> Value {
    let strict = schema::for_strict_mode(schema);
    let format = json!({ "name": "reply", "strict": strict.is_some(), "schema": strict.as_ref().unwrap_or(schema) });
    json!({ "type": "json_schema", "json_schema": format })
}

/// Reads a message, or a stream's piece of one.
fn read_words(message: &Value, draft: &mut Draft) {
    let content = &message["content"];
    draft.text.push_str(text(content));
    draft.text.extend(items(content).iter().map(|part| text(&part["text"])));
    let refusal = text(&message["refusal"]);
    draft.text.push_str(refusal);
    draft.refused |= !refusal.is_empty();
    // Some servers send the same reasoning under both names.
    let reasoning = ["reasoning", "reasoning_content"].map(|key| text(&message[key]));
    draft.reasoning.extend(reasoning.into_iter().find(|reasoning| !reasoning.is_empty()));
}

fn read_call(call: &Value) -> ToolCall {
    let arguments = match &call["function"]["arguments"] {
        Value::Null => String::new(),
        Value::String(arguments) => arguments.clone(),
        parsed => parsed.to_string(),
    };
    ToolCall::new(text(&call["id"]), text(&call["function"]["name"]), arguments)
}

fn add_piece(index: u64, piece: ToolCall, draft: &mut Draft) {
    let Some(call) = draft.open_call(index).filter(|call| !is_another(call, &piece)) else {
        return draft.begin_call(index, piece);
    };
    call.arguments.push_str(&piece.arguments);
    if call.id.is_empty() {
        call.id = piece.id;
    }
    if call.name.is_empty() {
        call.name = piece.name;
    }
}

/// Some servers give every call the same index, or none; others repeat a call's name in each of its pieces.
fn is_another(call: &ToolCall, piece: &ToolCall) -> bool {
    let both_named = !call.name.is_empty() && !piece.name.is_empty();
    let other_id = !piece.id.is_empty() && piece.id != call.id;
    let more_after_whole =
        || !piece.arguments.is_empty() && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok();
    both_named && (other_id || piece.name != call.name || more_after_whole())
}

/// Reads the reason to stop and the count of tokens, where a reply or an event has them.
fn read_ending(reply: &Value, draft: &mut Draft) -> Result<(), Failure> {
    let count = |key| reply["usage"][key].as_u64().unwrap_or_default();
    draft.count(count("prompt_tokens"), count("completion_tokens"));
    let choice = &reply["choices"][0];
    draft.stop = match text(&choice["finish_reason"]) {
        "" => draft.stop,
        "length" | "model_length" => Some(Stop::CutOff),
        "content_filter" => Some(Stop::Refused),
        "error" | "abort" => return Err(Failure::reported(choice)),
        _ => Some(Stop::Finished),
    };
    Ok(())
}
