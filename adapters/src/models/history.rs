//! Makes a conversation one that every server accepts.

use planwright_common_spi::{ModelRequest, ToolCall, Utterance};
use serde_json::{Value, json};

/// Stands for a message with no words, which servers refuse.
const NOTHING: &str = "(nothing)";

/// The conversation with no empty message, and no two from the user in a row, which some chat templates refuse.
///
/// With no tools on offer, earlier calls and results are told in words, since servers refuse them without their tools.
pub(super) fn presentable(request: &ModelRequest) -> Vec<Utterance> {
    let mut conversation = Vec::new();
    for utterance in request.conversation.iter().cloned() {
        let mut utterance = if request.tools.is_empty() { in_words(utterance) } else { utterance };
        match &mut utterance {
            Utterance::Assistant { calls, .. } if !calls.is_empty() => {}
            Utterance::User(text) | Utterance::Assistant { text, .. } | Utterance::Result { text, .. }
                if text.trim().is_empty() =>
            {
                NOTHING.clone_into(text);
            }
            _ => {}
        }
        match (conversation.last_mut(), utterance) {
            (Some(Utterance::User(earlier)), Utterance::User(text)) => earlier.extend(["\n\n", &text]),
            (_, utterance) => conversation.push(utterance),
        }
    }
    conversation
}

fn in_words(utterance: Utterance) -> Utterance {
    match utterance {
        Utterance::Assistant { text, calls, .. } => {
            let calls = calls.iter().map(|call| format!("[{}] {}({})", call.id, call.name, call.arguments));
            let lines: Vec<_> = std::iter::once(text).filter(|text| !text.is_empty()).chain(calls).collect();
            Utterance::assistant(lines.join("\n"), Vec::new())
        }
        Utterance::Result { call, text, failed, .. } => {
            Utterance::User(format!("[{call}] {}: {text}", if failed { "failed" } else { "answered" }))
        }
        told => told,
    }
}

/// The arguments of an earlier call as an object, the only thing that servers take back. Any others are quoted in
/// one, so that the model still sees what it got wrong.
pub(super) fn arguments(call: &ToolCall) -> Value {
    let object = serde_json::from_str(&call.arguments).ok().filter(Value::is_object);
    object.unwrap_or_else(|| json!({ "malformed_arguments": call.arguments }))
}
