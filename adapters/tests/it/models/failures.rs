use insta::assert_snapshot;
use planwright_adapters::HttpModel;
use planwright_common_spi::{ModelError, ModelRequest};
use serde_json::json;
use tokio::net::TcpSocket;

use super::{Answer, awkward_history, call, model, question, says, told};

#[tokio::test]
async fn only_what_may_pass_is_tried_again() {
    let requests = async |answer| call(json!({}), &question(), [answer, says("")]).await.1.requests().len();
    for status in [408, 409, 429, 500, 503, 529] {
        assert_eq!(requests(Answer::error(status, "")).await, 2, "{status}");
    }
    for status in [400, 401, 403, 404, 413, 422] {
        assert_eq!(requests(Answer::error(status, "")).await, 1, "{status}");
    }
    assert_eq!(requests(Answer::error(400, "").header("x-should-retry", "true")).await, 2);
    assert_eq!(requests(Answer::error(503, "").header("x-should-retry", "false")).await, 1);
    assert_eq!(requests(Answer::error(429, "").header("retry-after", "3600")).await, 1);
    assert_eq!(requests(Answer::Send(String::new())).await, 2);
}

#[tokio::test]
async fn attempts_are_counted_in_all() {
    for (settings, attempts) in [(json!({}), 4), (json!({ "attempts": 2 }), 2)] {
        let (outcome, server) = call(settings, &question(), vec![Answer::error(503, ""); 9]).await;
        assert!(matches!(outcome, Err(ModelError::Unavailable(_))));
        assert_eq!(server.requests().len(), attempts);
    }
}

#[tokio::test]
async fn each_error_names_its_cause() {
    let answers = [
        Answer::error(401, "Bad key."),
        Answer::error(529, "Overloaded"),
        Answer::error(429, "Slow down").header("retry-after", "3600"),
        Answer::error(400, "m does not support tools"),
        Answer::error(400, "prompt is too long: 9 tokens > 8 maximum"),
        Answer::error(500, "the request exceeds the available context size"),
        Answer::new(400, "application/json", r#"{"error":{"message":"No.","code":"context_length_exceeded"}}"#),
        Answer::new(404, "application/json", r#"{"error":"model 'm' not found"}"#),
        Answer::new(502, "text/html", "<h1>Bad\n\u{1b}[2Jgateway</h1>"),
        Answer::new(200, "text/html", "<h1>Welcome</h1>"),
        Answer::json(json!({ "object": "list" })),
        Answer::json(json!({ "error": { "message": "upstream failed" } })),
        Answer::stream([json!("{half")]),
        Answer::new(200, "application/json", " ".repeat((64 << 20) + 1)),
        says("").header("content-length", "999"),
    ];
    let mut messages = Vec::new();
    for answer in answers {
        messages.push(told(&call(json!({ "attempts": 1 }), &awkward_history(), [answer]).await));
    }
    assert_snapshot!(messages.join("\n"));
}

#[tokio::test]
async fn a_long_message_is_cut() {
    let message = told(&call(json!({}), &question(), [Answer::error(404, &"é".repeat(9000))]).await);
    assert!(message.ends_with("é…") && message.chars().count() < 600, "{message}");
}

#[tokio::test]
async fn a_silent_server_is_given_up_on() {
    let message = told(&call(json!({ "timeout": "20ms", "attempts": 2 }), &question(), vec![Answer::Hang; 2]).await);
    assert!(message.ends_with("took longer than its `timeout` of 20ms (attempt 2 of 2)"), "{message}");
}

#[tokio::test]
async fn a_server_that_is_not_there_is_named() {
    // Bound but not listening, so that nothing else can take the port.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let model = model(&format!("http://ada:hunter2@{address}/v1?key=hunter2"), json!({ "attempts": 1 }));
    let Err(ModelError::Unavailable(message)) = model.complete(&question()).await else { panic!("it was reached") };
    assert!(message.contains(&address) && message.contains("refused") && !message.contains("hunter2"), "{message}");
}

#[tokio::test]
async fn a_prompt_that_is_clearly_too_long_is_not_sent() {
    let ask = async |words| {
        call(json!({ "context_tokens": 100 }), &ModelRequest::new("", "sea ".repeat(words)), [says("")]).await
    };
    assert!(ask(110).await.0.is_ok());
    let refused = ask(200).await;
    assert!(refused.1.requests().is_empty());
    assert_eq!(
        told(&refused),
        "TooLong: the prompt is too long for the model `m`: it has about 200 tokens, and `context_tokens` is 100"
    );
}

#[test]
fn faulty_settings_are_refused_without_repeating_them() {
    let specs = [
        json!({ "model": "m" }),
        json!({ "provider": "openai" }),
        json!({ "provider": "openai", "model": "m", "url": "localhost:8080/v1" }),
        json!({ "provider": "openai", "model": "m", "url": "http://ada:hunter2@localhost:port/v1" }),
        json!({ "provider": "openai", "model": "m", "key_env": "sk-hunter2" }),
    ];
    let errors =
        specs.map(|spec| HttpModel::new(&serde_json::from_value(spec).unwrap()).unwrap_err().to_string()).join("\n");
    assert!(!errors.contains("hunter2"));
    assert_snapshot!(errors);
}
