//! The form of a turn in which only one call counts. It leaves a small model no way to say nothing.

use planwright_common_spi::Tool;
use serde_json::{Value, json};

use super::closed;

pub(super) fn form(tools: &str) -> String {
    format!(include_str!("one-call.txt"), tools = tools)
}

/// Each tool comes with the schema of its input, so that a server that holds a model to the schema holds it to that too.
/// One that refers to its own parts would not be understood inside another, and is left open.
pub(super) fn schema(tools: &[Tool]) -> Value {
    let calls = tools.iter().map(|tool| {
        let stands_alone = tool.input["type"] == "object" && !tool.input.to_string().contains("\"$ref\"");
        let input = if stands_alone { tool.input.clone() } else { json!({ "type": "object" }) };
        closed(json!({ "do": { "type": "string", "enum": [tool.name] }, "with": input }))
    });
    let call = json!({ "anyOf": Value::from_iter(calls.chain([json!({ "type": "null" })])) });
    closed(json!({ "thinking": { "type": "string", "maxLength": 300 }, "call": call }))
}

/// A turn in this form as one in the general form. Any other stays as it is.
pub(super) fn widen(turn: Value) -> Value {
    match turn.get("call") {
        Some(Value::Null) => json!({ "answer": turn["thinking"] }),
        Some(call) => json!({ "thinking": turn["thinking"], "calls": [call] }),
        None => turn,
    }
}
