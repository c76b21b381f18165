use insta::assert_snapshot;
use planwright_common_spi::WorkError;
use serde_json::{Value, json};

use super::{Rig, server::reply};
use crate::http_server::{Request, Server, refusing, response};

const JSON: &str = "content-type: application/json";
const EVENTS: &str = "content-type: text/event-stream";

/// Answers a call as a stream of events, and all else as JSON. Some tools are named for how they go wrong.
fn answer(habit: &str, request: &Request) -> Vec<u8> {
    let Ok(message) = serde_json::from_str::<Value>(&request.body) else { return response(405, &[], "") };
    let Some(reply) = reply(habit, &message) else { return response(202, &[], "") };
    match message["params"]["name"].as_str() {
        None if message["method"] == "initialize" => response(200, &[JSON, "mcp-session-id: s1"], reply.to_string()),
        None => response(200, &[JSON], reply.to_string()),
        Some("hang-up") => Vec::new(),
        Some("cut-short") => response(200, &[EVENTS], ": wait\n\n"),
        Some(tool) => match tool.parse() {
            Ok(status) => response(status, &[], format!("no, {}", request.headers["authorization"])),
            Err(_) => response(200, &[EVENTS], format!("data: {reply}\n\n")),
        },
    }
}

fn rig(url: &str) -> Rig {
    let url = format!("{url}/mcp?key=${{env.CARGO_PKG_NAME}}");
    Rig::new(json!({ "url": url, "headers": { "Authorization": "Bearer ${env.CARGO_PKG_NAME}" } }))
}

#[tokio::test]
async fn a_server_on_http_is_listed_and_called_in_either_protocol() {
    for (habit, farewells) in [("", 1), ("newest", 0)] {
        let server = Server::start(|request| answer(habit, request)).await;
        let mut rig = rig(&server.url);
        assert_eq!(rig.discover().await, "");
        assert_eq!(Vec::from_iter(rig.definition.capabilities.names()), ["s.echo", "s.wipe", "s.put", "s.post"]);
        assert_eq!(rig.call("echo", json!({ "text": "hi" })).await, Ok(json!({ "text": "hi" })));
        rig.workers.close().await;

        let requests = server.requests();
        assert!(requests.iter().all(|it| it.headers["authorization"] == concat!("Bearer ", env!("CARGO_PKG_NAME"))));
        assert_eq!(requests.iter().filter(|it| it.line.starts_with("DELETE")).count(), farewells);
    }
}

#[tokio::test]
async fn how_a_request_fails_decides_the_remedy_and_spoils_no_later_call() {
    let server = Server::start(|request| answer("", request)).await;
    let rig = rig(&server.url);
    let tools = ["503", "500", "401", "hang-up", "cut-short"];
    let mut reasons = Vec::new();
    for tool in tools {
        reasons.push(format!("{:?}", rig.call(tool, json!({})).await.unwrap_err()));
        assert_eq!(rig.call("echo", json!({})).await, Ok(json!({})));
    }
    assert_snapshot!(reasons.join("\n"), @r#"
    TryAgain { reason: "the server `s` answered HTTP 503", after: None }
    Unknown("the server `s` answered HTTP 500")
    Failed("the server `s` answered HTTP 401 Unauthorized: no, Bearer [redacted]")
    Unknown("the server `s` lost its connection: connection closed before message completed")
    Unknown("the server `s` closed the connection before it answered")
    "#);
    let calls = server.requests().iter().filter(|request| request.body.contains("tools/call")).count();
    assert_eq!(calls, 2 * tools.len(), "no call is sent twice");
}

#[tokio::test]
async fn a_server_that_cannot_be_reached_has_done_nothing() {
    let (url, _port) = refusing();
    let outcome = rig(&url).call("echo", json!({})).await;
    assert!(matches!(&outcome, Err(WorkError::TryAgain { reason: why, .. }) if why.contains("refused")), "{outcome:?}");

    let mut reasons = Vec::new();
    for bytes in [response(401, &["www-authenticate: Bearer"], ""), response(404, &[], ""), response(502, &[], "")] {
        let server = Server::start(move |_| bytes.clone()).await;
        reasons.push(format!("{:?}", rig(&server.url).call("echo", json!({})).await.unwrap_err()));
    }
    assert_snapshot!(reasons.join("\n"), @r#"
    Failed("the server `s` refused access; give it a valid `Authorization` under `headers`")
    Failed("the server `s` answered HTTP 404 Not Found")
    TryAgain { reason: "the server `s` answered HTTP 502", after: None }
    "#);
}
