use std::{env, process::Command};

use planwright_adapters::HttpModel;
use planwright_engine_api::{ModelSpec, Provider};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::{Answer, Server, call, model, question, says, told};

/// A test cannot set a variable, so one that cargo sets stands for a key.
const KEY: &str = env!("CARGO_PKG_NAME");

fn keyed() -> Value {
    json!({ "key_env": "CARGO_PKG_NAME" })
}

#[tokio::test]
async fn a_key_is_sent_and_never_repeated() {
    let refused = call(keyed(), &question(), [Answer::error(401, &format!("Bad key: {KEY}."))]).await;
    assert_eq!(refused.1.requests()[0].headers["authorization"], format!("Bearer {KEY}"));
    assert!(told(&refused).ends_with("401 Unauthorized: Bad key: [redacted]; check the key in `CARGO_PKG_NAME`"));

    let at_the_cut = Answer::error(404, &format!("{}{KEY}", "x".repeat(490)));
    let in_a_stream = Answer::stream([json!({ "error": { "message": KEY } })]);
    for echo in [at_the_cut, in_a_stream, Answer::new(200, "text/plain", KEY)] {
        let settings = json!({ "provider": "anthropic", "key_env": "CARGO_PKG_NAME", "attempts": 1 });
        let message = told(&call(settings, &question(), [echo]).await);
        assert!(message.contains("[redacted]") && !message.contains(&KEY[..5]), "{message}");
    }
}

#[tokio::test]
async fn a_missing_key_names_its_variable_and_nothing_is_sent() {
    // Cargo sets the second to nothing, in any release.
    for (variable, fault) in [("PLANWRIGHT_TEST_NO_SUCH_KEY", "is not set"), ("CARGO_PKG_VERSION_PRE", "is empty")] {
        let refused = call(json!({ "key_env": variable }), &question(), []).await;
        let expected = format!("the model `m` needs a key, and the environment variable `{variable}` {fault}");
        assert_eq!(told(&refused), format!("Unauthorized: {expected}"));
        assert!(refused.1.requests().is_empty());
    }
}

#[tokio::test]
async fn a_urls_password_and_query_are_sent_and_never_repeated() {
    let basic = "YWRhOmh1bnRlckAy";
    let server =
        Server::start([Answer::error(404, &format!("no ?token=se%2Fsame (se/same) for hunter@2 {basic}"))]).await;
    let url = format!("http://ada:hunter%402@{}/v1/?token=se%2Fsame", server.address);
    let message = model(&url, json!({})).complete(&question()).await.unwrap_err().to_string();
    let request = &server.requests()[0];
    assert_eq!(request.target, "/v1/chat/completions?token=se%2Fsame");
    assert_eq!(request.headers["authorization"], format!("Basic {basic}"));

    let debug = format!("{:?}", HttpModel::new(&ModelSpec::new(Provider::OpenAi, "m").url(url)).unwrap());
    for shown in [message, debug] {
        assert!(shown.contains(&server.url()), "{shown}");
        assert!(!["hunter", "same", basic].iter().any(|secret| shown.contains(secret)), "{shown}");
    }
}

#[tokio::test]
async fn no_redirect_carries_a_key_elsewhere() {
    let elsewhere = Server::start([says("")]).await;
    let redirect = Answer::new(307, "text/plain", "").header("location", &elsewhere.url());
    assert!(told(&call(keyed(), &question(), [redirect]).await).ends_with("307, a redirect, which is never followed"));
    assert!(elsewhere.requests().is_empty());
}

/// Runs another test in a process of its own, since only that can be given an environment.
#[tokio::test]
async fn loopback_needs_no_certificates_and_takes_no_proxy_or_default_key() {
    let (proxy, nothing) = (Server::start([]).await, tempfile::tempdir().unwrap());
    let mut test = Command::new(env::current_exe().unwrap());
    test.args(["--exact", "models::openai::a_question_and_its_answer"])
        .envs(["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, format!("http://{}", proxy.address))))
        .envs([("no_proxy", ""), ("NO_PROXY", ""), ("OPENAI_API_KEY", "not-for-this-server")])
        .envs([("SSL_CERT_DIR", nothing.path()), ("SSL_CERT_FILE", &nothing.path().join("none.pem"))]);
    let output = spawn_blocking(move || test.output()).await.unwrap().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
    assert!(proxy.requests().is_empty());
}
