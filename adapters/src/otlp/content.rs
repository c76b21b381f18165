//! The attributes that a user must ask for, since they hold what was said and done.

use planwright_common_spi::{Activity, ModelReply, Stop, ToolCall, Utterance};
use serde_json::{Value, json};

pub(super) fn of(activity: &Activity) -> Vec<(&'static str, Value)> {
    match activity {
        Activity::Action { input, output, .. } => {
            vec![("gen_ai.tool.call.arguments", json!(**input)), ("gen_ai.tool.call.result", json!(**output))]
        }
        Activity::Model { request, reply, .. } => {
            let answer = |reply: &ModelReply| json!({ "role": "assistant", "parts": parts(&reply.text, &reply.calls), "finish_reason": finish(reply) });
            vec![
                ("gen_ai.system_instructions", parts(&request.system, &[])),
                ("gen_ai.input.messages", request.conversation.iter().map(message).collect()),
                ("gen_ai.output.messages", reply.as_deref().map(answer).into_iter().collect()),
            ]
        }
        _ => Vec::new(),
    }
}

pub(super) fn finish(reply: &ModelReply) -> &'static str {
    match reply.stop {
        Stop::Finished if reply.calls.is_empty() => "stop",
        Stop::Finished => "tool_call",
        Stop::CutOff => "length",
        Stop::Refused => "content_filter",
        _ => "error",
    }
}

fn message(utterance: &Utterance) -> Value {
    let (role, parts) = match utterance {
        Utterance::Assistant { text, calls, .. } => ("assistant", parts(text, calls)),
        Utterance::Result { call, text, .. } => {
            ("tool", json!([{ "type": "tool_call_response", "id": call, "response": text }]))
        }
        told => ("user", parts(told.text(), &[])),
    };
    json!({ "role": role, "parts": parts })
}

fn parts(text: &str, calls: &[ToolCall]) -> Value {
    let call = |it: &ToolCall| json!({ "type": "tool_call", "id": it.id, "name": it.name, "arguments": it.arguments });
    let text = (!text.is_empty()).then(|| json!({ "type": "text", "content": text }));
    text.into_iter().chain(calls.iter().map(call)).collect()
}
