use insta::assert_snapshot;
use planwright_common_spi::{Stop, Tokens};
use serde_json::{Value, json};

use super::{Answer, awkward_history, call, calls, listen, outline, question};

fn anthropic() -> Value {
    json!({ "provider": "anthropic" })
}

fn ends(reason: &str) -> Answer {
    Answer::json(json!({ "content": [{ "type": "text", "text": "The moon." }], "stop_reason": reason }))
}

fn start(index: u32, block: Value) -> Value {
    json!({ "type": "content_block_start", "index": index, "content_block": block })
}

fn delta(index: u32, delta: Value) -> Value {
    json!({ "type": "content_block_delta", "index": index, "delta": delta })
}

#[tokio::test]
async fn an_awkward_history_is_made_acceptable() {
    let settings = json!({ "provider": "anthropic", "temperature": 0.5, "max_tokens": 9, "key_env": "CARGO_PKG_NAME" });
    let mut request = awkward_history();
    let with = call(settings, &request, [ends("end_turn")]).await.1;
    let sent = &with.requests()[0];
    assert_eq!(
        [&sent.target, &sent.headers["x-api-key"], &sent.headers["anthropic-version"]],
        ["/v1/messages", env!("CARGO_PKG_NAME"), "2023-06-01"]
    );
    request.tools.clear();
    request.system.clear();
    let without = call(anthropic(), &request, [ends("end_turn")]).await.1;
    assert_snapshot!([with, without].map(|server| outline(&server.requests()[0].body)).join("\nwith no tools:\n"));
}

#[tokio::test]
async fn a_reply_of_several_blocks() {
    let content = json!([
        { "type": "thinking", "thinking": "Hm." },
        { "type": "text", "text": "Let me look." },
        { "type": "tool_use", "id": "a", "name": "tide", "input": { "n": 1 } },
        { "type": "tool_use", "id": "b", "name": "wind", "input": {} },
    ]);
    let usage = json!({
        "input_tokens": 1, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 300, "output_tokens": 9,
    });
    let answer = Answer::json(json!({ "content": content, "stop_reason": "tool_use", "usage": usage }));
    let reply = call(anthropic(), &question(), [answer]).await.0.unwrap();
    assert_eq!((reply.reasoning.as_str(), reply.text.as_str()), ("Hm.", "Let me look."));
    assert_eq!((reply.stop, reply.tokens), (Stop::Finished, Tokens::new(321, 9)));
    assert_eq!(calls(&reply), [r#"a tide({"n":1})"#, "b wind({})"]);
}

#[tokio::test]
async fn each_way_to_end_is_told_apart() {
    let stops = [
        ("end_turn", Stop::Finished),
        ("max_tokens", Stop::CutOff),
        ("model_context_window_exceeded", Stop::CutOff),
        ("refusal", Stop::Refused),
    ];
    for (reason, stop) in stops {
        assert_eq!(call(anthropic(), &question(), [ends(reason)]).await.0.unwrap().stop, stop);
    }
}

#[tokio::test]
async fn a_stream_is_heard_as_it_comes_and_put_together() {
    let usage = json!({ "input_tokens": 20, "cache_read_input_tokens": 50, "output_tokens": 1 });
    let events = [
        json!({ "type": "message_start", "message": { "content": [], "usage": usage } }),
        json!({ "type": "ping" }),
        delta(0, json!({ "type": "thinking_delta", "thinking": "Hm." })),
        start(1, json!({ "type": "text", "text": "" })),
        delta(1, json!({ "type": "text_delta", "text": "Let me " })),
        delta(1, json!({ "type": "text_delta", "text": "look." })),
        start(2, json!({ "type": "tool_use", "id": "a", "name": "tide", "input": {} })),
        delta(2, json!({ "type": "input_json_delta", "partial_json": "{\"n\":" })),
        delta(2, json!({ "type": "input_json_delta", "partial_json": "1}" })),
        start(3, json!({ "type": "tool_use", "id": "b", "name": "wind", "input": {} })),
        json!({ "type": "message_delta", "delta": { "stop_reason": "max_tokens" }, "usage": { "output_tokens": 30 } }),
        json!({ "type": "message_stop" }),
    ];
    let mut request = question();
    let heard = listen(&mut request);
    let (reply, server) = call(anthropic(), &request, [Answer::stream(events)]).await;
    let reply = reply.unwrap();
    assert_eq!(heard(), [r#"Reasoning("Hm.")"#, "Let me ", "look."]);
    assert_eq!((reply.text.as_str(), reply.stop, reply.tokens), ("Let me look.", Stop::CutOff, Tokens::new(70, 30)));
    assert_eq!(calls(&reply), [r#"a tide({"n":1})"#, "b wind({})"]);
    assert_eq!(server.sent("stream"), [true]);
}

#[tokio::test]
async fn an_error_inside_a_stream_is_retracted_and_tried_again() {
    let error = json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } });
    let broken = Answer::stream([delta(0, json!({ "type": "text_delta", "text": "The su" })), error]);
    let mut request = question();
    let heard = listen(&mut request);
    assert_eq!(call(anthropic(), &request, [broken, ends("end_turn")]).await.0.unwrap().text, "The moon.");
    assert_eq!(heard(), ["The su", "Retracted", "The moon."]);
}

#[tokio::test]
async fn it_is_told_when_one_call_is_wanted() {
    let mut request = awkward_history();
    request.one_call = true;
    let sent = call(anthropic(), &request, [ends("end_turn")]).await.1.requests();
    assert_eq!(sent[0].body["tool_choice"], json!({ "type": "auto", "disable_parallel_tool_use": true }));
}
