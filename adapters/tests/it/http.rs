use insta::assert_snapshot;
use planwright_adapters::StandardWorkers;
use planwright_common_spi::{Job, WorkError, WorkerFactory};
use planwright_engine_api::{Definition, WorkerSpec};
use serde_json::{Value, json};

use crate::http_server::{Server, refusing, response};

fn spec(http: Value) -> WorkerSpec {
    serde_json::from_value(json!({ "http": http })).unwrap()
}

async fn work_with(workers: &StandardWorkers, http: Value, input: Value) -> Result<Value, WorkError> {
    let mut job = Job::new("test", input);
    job.idempotency_key = "café/1".to_owned();
    workers.build(&spec(http), &Default::default(), &Definition::new("test")).unwrap().work(job).await
}

async fn work(http: Value, input: Value) -> Result<Value, WorkError> {
    work_with(&StandardWorkers::new(), http, input).await
}

/// What comes of a request that is answered with these bytes. It is the only one that the server gets.
async fn answered(bytes: Vec<u8>) -> String {
    let server = Server::start(move |_| bytes.clone()).await;
    let outcome = work(json!({ "url": format!("{}/pay?token=t", server.url) }), json!({})).await;
    assert_eq!(server.requests().len(), 1);
    format!("{:?}", outcome.map(|output| output.to_string())).replace(&server.url, "URL")
}

#[tokio::test]
async fn a_request_has_its_input_its_key_and_its_headers() {
    let server = Server::start(|_| response(200, &[], "")).await;
    let (workers, input) = (StandardWorkers::new(), json!({ "who": "Ada" }));
    let headers = json!({ "X-Who": "${input.who}", "Content-Type": "application/merge-patch+json" });
    for http in [
        json!({ "url": server.url }),
        json!({ "url": server.url, "method": "get" }),
        json!({ "url": server.url, "method": "PATCH", "headers": headers }),
    ] {
        work_with(&workers.clone(), http, input.clone()).await.unwrap();
    }
    let seen = server.requests().into_iter().map(|request| {
        assert_eq!(request.connection, 0, "all workers share one client");
        let headers = ["idempotency-key", "content-type", "x-who"].map(|name| request.headers.get(name));
        format!("{} {headers:?} <{}>", request.line, request.body)
    });
    assert_snapshot!(seen.collect::<Vec<_>>().join("\n"), @r#"
    POST / [Some("caf%C3%A9/1"), Some("application/json"), None] <{"who":"Ada"}>
    GET / [Some("caf%C3%A9/1"), None, None] <>
    PATCH / [Some("caf%C3%A9/1"), Some("application/merge-patch+json"), Some("Ada")] <{"who":"Ada"}>
    "#);
}

#[tokio::test]
async fn values_in_a_url_are_encoded_except_one_that_begins_it() {
    let server = Server::start(|_| response(200, &[], "")).await;
    let url = "${input.base}/orders/${input.id}/${input.n}?q=${input.id}&up=${'..'}";
    work(json!({ "url": url }), json!({ "base": format!("{}/v1", server.url), "id": "../é x?&#%", "n": 7 }))
        .await
        .unwrap();
    assert_snapshot!(server.requests()[0].line, @"POST /v1/orders/..%2F%C3%A9%20x%3F%26%23%25/7?q=..%2F%C3%A9%20x%3F%26%23%25&up=..");
}

#[tokio::test]
async fn a_value_cannot_climb_the_path_or_add_a_header() {
    let server = Server::start(|_| response(200, &[], "")).await;
    let input = json!({ "one": ".", "two": "..", "none": "", "lines": "a\r\nx-admin: yes" });
    for path in [
        "${input.two}/b",
        "${input.one}",
        "${input.one}${input.one}?q",
        "%2E${input.one}",
        "..${input.none}",
        "${input.none}",
    ] {
        let refused = work(json!({ "url": format!("{}/a/{path}", server.url) }), input.clone()).await;
        assert!(matches!(&refused, Err(WorkError::Failed(why)) if why.contains("`.`, `..` or nothing")), "{refused:?}");
    }
    let refused = work(json!({ "url": server.url, "headers": { "x-note": "${input.lines}" } }), input).await;
    assert_eq!(refused, Err(WorkError::failed("the header `x-note` holds a control character")));
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn the_answer_decides_the_output_or_the_remedy() {
    let mut outcomes = Vec::new();
    for bytes in [
        response(201, &[], r#"{"id": 7}"#),
        response(200, &[], "plain words"),
        response(204, &[], ""),
        response(429, &["retry-after: 0"], ""),
        response(503, &[], "back\nsoon"),
        response(402, &[], r#"{"error": "no funds"}"#),
        response(307, &["location: /elsewhere"], ""),
        response(303, &["location: /receipt"], ""),
        response(500, &[], "\u{1b}[31moops"),
        response(200, &[], b"\xff"),
        response(200, &[], vec![b'a'; (16 << 20) + 1]),
        b"HTTP/1.0 200 -\r\ncontent-length: 9\r\n\r\nhalf".to_vec(),
        Vec::new(),
    ] {
        outcomes.push(answered(bytes).await);
    }
    assert_snapshot!(outcomes.join("\n"), @r#"
    Ok("{\"id\":7}")
    Ok("\"plain words\"")
    Ok("null")
    Err(TryAgain { reason: "`POST URL/pay` answered 429 Too Many Requests", after: Some(Period(0ns)) })
    Err(TryAgain { reason: "`POST URL/pay` answered 503 Service Unavailable: back soon", after: None })
    Err(Failed("`POST URL/pay` answered 402 Payment Required: {\"error\": \"no funds\"}"))
    Err(Failed("`POST URL/pay` answered 307 Temporary Redirect, and redirects are not followed"))
    Err(Unknown("`POST URL/pay` answered 303 See Other, and redirects are not followed"))
    Err(Unknown("`POST URL/pay` answered 500 Internal Server Error: [31moops"))
    Err(Unknown("`POST URL/pay` answered with a body that is not UTF-8"))
    Err(Unknown("`POST URL/pay` answered more than the limit of 16 MiB"))
    Err(Unknown("`POST URL/pay` lost its connection: end of file before message length reached"))
    Err(Unknown("`POST URL/pay` lost its connection: connection closed before message completed"))
    "#);
}

#[tokio::test]
async fn a_refused_connection_may_be_tried_again() {
    let (url, _port) = refusing();
    let outcome = work(json!({ "url": url }), json!({})).await;
    assert!(matches!(&outcome, Err(WorkError::TryAgain { reason: why, .. }) if why.contains("refused")), "{outcome:?}");
}

/// A test cannot set a variable, so those that cargo sets stand for secrets.
#[tokio::test]
async fn a_secret_is_sent_and_never_repeated() {
    let server = Server::start(|request| {
        response(401, &[], format!("{} {} {}", request.line, request.headers["authorization"], "x".repeat(600)))
    });
    let server = server.await;
    let url = format!("{}/${{env.CARGO_PKG_DESCRIPTION}}", server.url);
    let http = json!({ "url": url, "headers": { "Authorization": "Bearer ${env.CARGO_PKG_NAME}" } });
    let reason = work(http, json!({})).await.unwrap_err().to_string();
    assert_eq!(server.requests()[0].headers["authorization"], concat!("Bearer ", env!("CARGO_PKG_NAME")));
    assert!(reason.ends_with("x…"), "{reason}");
    assert_snapshot!(reason.replace(&server.url, "URL").trim_end_matches(['x', '…', ' ']), @"`POST URL/${env.CARGO_PKG_DESCRIPTION}` answered 401 Unauthorized: POST /[redacted] Bearer [redacted]");
}

#[test]
fn a_request_that_could_never_be_sent_is_not_built() {
    let refusals = [
        json!({ "url": "http://127.0.0.1/", "method": "PSOT" }),
        json!({ "url": "127.0.0.1/orders" }),
        json!({ "url": "http://127.0.0.1/", "headers": { "a b": "c" } }),
    ]
    .map(|http| StandardWorkers::new().build(&spec(http), &Default::default(), &Definition::new("")).err().unwrap());
    assert_snapshot!(refusals.map(|it| it.to_string()).join("\n"), @r#"
    "PSOT" is not an HTTP method; choose from GET, HEAD, POST, PUT, PATCH, DELETE, OPTIONS
    `url` must begin with `http://` or `https://`
    "a b" cannot be the name of a header
    "#);
}

#[tokio::test]
async fn a_busy_server_says_how_long_to_wait() {
    let outcome = answered(b"HTTP/1.0 429 -\r\nretry-after: 7\r\n\r\n".to_vec()).await;
    assert!(outcome.ends_with("after: Some(Period(7s)) })"), "{outcome}");
}
