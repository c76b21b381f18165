use insta::assert_snapshot;
use planwright_common_spi::{ModelReply, Stop, Tokens};
use serde_json::{Value, json};

use super::{Answer, Server, awkward_history, call, calls, listen, model, outline, question, says, told};

async fn read(message: Value, finish: &str) -> ModelReply {
    let answer = Answer::json(json!({ "choices": [{ "message": message, "finish_reason": finish }] }));
    call(json!({}), &awkward_history(), [answer]).await.0.unwrap()
}

fn delta(delta: Value) -> Value {
    json!({ "choices": [{ "delta": delta, "finish_reason": null }], "usage": null })
}

fn finish(reason: &str) -> Value {
    json!({ "choices": [{ "delta": {}, "finish_reason": reason }] })
}

#[tokio::test]
async fn a_question_and_its_answer() {
    let choice = json!({ "message": { "content": "The moon." }, "finish_reason": "stop" });
    let answer = json!({ "choices": [choice], "usage": { "prompt_tokens": 70, "completion_tokens": 30 } });
    let (reply, server) = call(json!({}), &question(), [Answer::json(answer)]).await;
    assert_eq!(reply, Ok(ModelReply::new("The moon.").tokens(70, 30)));
    let request = &server.requests()[0];
    assert_eq!((request.target.as_str(), request.headers.get("authorization")), ("/v1/chat/completions", None));
    assert_snapshot!(outline(&request.body));
}

#[tokio::test]
async fn an_awkward_history_is_made_acceptable() {
    let (settings, mut request) = (json!({ "temperature": 0.5, "max_tokens": 9 }), awkward_history());
    let with = call(settings, &request, [says("")]).await.1;
    request.tools.clear();
    let without = call(json!({ "provider": "ollama" }), &request, [says("")]).await.1;
    assert_snapshot!([with, without].map(|server| outline(&server.requests()[0].body)).join("\nwith no tools:\n"));
}

#[tokio::test]
async fn each_way_to_end_is_told_apart() {
    assert_eq!(read(json!({ "content": "The mo" }), "length").await.stop, Stop::CutOff);
    assert_eq!(read(json!({ "content": null }), "content_filter").await.stop, Stop::Refused);
    assert_eq!(read(json!({ "content": null, "refusal": null }), "stop").await.stop, Stop::Finished);
    let refusal = read(json!({ "content": null, "refusal": "I will not." }), "stop").await;
    assert_eq!((refusal.stop, refusal.refusal()), (Stop::Refused, "I will not."));
}

#[tokio::test]
async fn reasoning_is_kept_apart_under_either_name() {
    for keys in [&["reasoning"][..], &["reasoning_content"], &["reasoning", "reasoning_content"]] {
        let mut message = json!({ "content": [{ "type": "text", "text": "Yes." }] });
        keys.iter().for_each(|&key| message[key] = "Hm.".into());
        let reply = read(message, "stop").await;
        assert_eq!((reply.text.as_str(), reply.reasoning.as_str()), ("Yes.", "Hm."));
    }
}

#[tokio::test]
async fn tokens_are_estimated_if_the_server_counts_none() {
    assert_eq!(call(json!({}), &question(), [says("The moon.")]).await.0.unwrap().tokens, Tokens::new(8, 3));
}

#[tokio::test]
async fn sloppy_calls_get_ids_of_their_own_and_arguments_as_text() {
    let call =
        |id: Value, arguments: Value| json!({ "id": id, "function": { "name": "tide", "arguments": arguments } });
    let sent = [
        call(json!("a"), json!("{broken")),
        call(json!("a"), json!({ "port": "Cork" })),
        call(json!(null), json!("")),
        call(json!("f.tide:1"), json!(null)),
    ];
    assert_eq!(
        calls(&read(json!({ "content": null, "tool_calls": sent }), "tool_calls").await),
        ["a tide({broken)", r#"call_2 tide({"port":"Cork"})"#, "call_3 tide({})", "call_4 tide({})"]
    );
}

#[tokio::test]
async fn a_stream_is_heard_as_it_comes_and_put_together() {
    let piece = |piece: Value| delta(json!({ "tool_calls": [piece] }));
    let events = [
        delta(json!({ "role": "assistant", "content": "", "reasoning_content": "Hm." })),
        delta(json!({ "content": "Let me " })),
        delta(json!({ "content": "look." })),
        piece(json!({ "index": 0, "id": "a", "function": { "name": "tide", "arguments": "" } })),
        piece(json!({ "index": 1, "id": "b", "function": { "name": "wind", "arguments": "{" } })),
        piece(json!({ "index": 0, "function": { "arguments": "{\"n\":" } })),
        piece(json!({ "index": 1, "id": "b", "function": { "name": "wind", "arguments": "}" } })),
        piece(json!({ "index": 0, "function": { "arguments": "1}" } })),
        finish("tool_calls"),
        json!({ "choices": [], "usage": { "prompt_tokens": 70, "completion_tokens": 30 } }),
        json!("[DONE]"),
    ];
    let mut request = question();
    let heard = listen(&mut request);
    let (reply, server) = call(json!({}), &request, [Answer::stream(events)]).await;
    let (reply, body) = (reply.unwrap(), &server.requests()[0].body);
    assert_eq!(heard(), [r#"Reasoning("Hm.")"#, "Let me ", "look."]);
    assert_eq!((reply.text.as_str(), reply.tokens), ("Let me look.", Tokens::new(70, 30)));
    assert_eq!(calls(&reply), [r#"a tide({"n":1})"#, "b wind({})"]);
    assert_eq!((&body["stream"], &body["stream_options"]), (&json!(true), &json!({ "include_usage": true })));
}

#[tokio::test]
async fn streamed_calls_with_no_index_stay_apart() {
    let whole = |n| delta(json!({ "tool_calls": [{ "function": { "name": "tide", "arguments": { "n": n } } }] }));
    let (reply, _) = call(json!({}), &question(), [Answer::stream([whole(1), whole(2), finish("stop")])]).await;
    assert_eq!(calls(&reply.unwrap()), [r#"call_1 tide({"n":1})"#, r#"call_2 tide({"n":2})"#]);
}

#[tokio::test]
async fn a_stream_that_ends_early_is_retracted_and_tried_again() {
    let half = Answer::stream([delta(json!({ "content": "The su" }))]);
    let mut request = question();
    let heard = listen(&mut request);
    let (reply, _) = call(json!({}), &request, [half.clone(), Answer::error(503, ""), says("The moon.")]).await;
    assert_eq!(reply.unwrap().text, "The moon.");
    assert_eq!(heard(), ["The su", "Retracted", "The moon."]);
    assert!(told(&call(json!({ "attempts": 1 }), &request, [half]).await).contains("ended before the reply did"));
}

#[tokio::test]
async fn the_caps_other_name_is_tried_once_and_kept() {
    let refusal = || Answer::error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.");
    let server = Server::start([refusal(), says("1"), says("2"), refusal(), refusal()]).await;
    let model = model(&server.url(), json!({ "attempts": 1 }));
    for answered in [true, true, false] {
        assert_eq!(model.complete(&question()).await.is_ok(), answered);
    }
    assert_eq!(server.sent("max_tokens"), [true, false, false, false, true]);
    assert_eq!(server.sent("max_completion_tokens"), [false, true, true, true, false]);
}

#[tokio::test]
async fn a_server_that_refuses_to_count_a_stream_is_not_asked_to() {
    let server = Server::start([Answer::error(422, "extra field: stream_options"), says("1"), says("2")]).await;
    let (model, mut request) = (model(&server.url(), json!({})), question());
    let heard = listen(&mut request);
    for _ in 0..2 {
        model.complete(&request).await.unwrap();
    }
    assert_eq!(heard(), ["1", "2"]);
    assert_eq!(server.sent("stream_options"), [true, false, false]);
}

#[tokio::test]
async fn a_server_is_told_when_one_call_is_wanted_unless_it_refuses_to_be() {
    let refusal = Answer::error(400, "Unsupported parameter: 'parallel_tool_calls'");
    let server = Server::start([says("1"), refusal, says("2"), says("3")]).await;
    let (model, mut request) = (model(&server.url(), json!({})), awkward_history());
    for one_call in [false, true, true] {
        request.one_call = one_call;
        model.complete(&request).await.unwrap();
    }
    assert_eq!(server.sent("parallel_tool_calls"), [false, true, false, false]);
    assert_eq!(server.requests()[1].body["parallel_tool_calls"], false);
}
