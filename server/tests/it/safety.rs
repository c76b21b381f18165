//! Whom the server obeys, and what it refuses.

use axum::{Extension, Router};
use planwright_browser::client;
use planwright_runtime::{Definition, Engine};
use planwright_server::{Identity, Server, ServerBuilder};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
};

use crate::desk::{ADA, BOB, Desk, flow, refusal};

const APPROVE: &str = "/api/cases/c/requests/r1/approve";

fn held() -> Value {
    flow(json!([{ "do": "pay" }]))
}

fn bare() -> ServerBuilder {
    Server::builder(Engine::builder().definition(Definition::new("bare")).build().unwrap())
}

#[tokio::test]
async fn a_faulty_request_gets_a_reason_and_stores_nothing() {
    let desk = Desk::open(held()).await;
    desk.start("c").await;
    let before = desk.reaches("c", "waiting").await;
    let deep = format!(r#"{{"definition":"desk","input":{{"a":{}{}}}}}"#, "[".repeat(120), "]".repeat(120));
    let large = format!(r#"{{"definition":"desk","input":{{"a":"{}"}}}}"#, "x".repeat(1 << 20));
    let mut transcript = Vec::new();
    for (line, body) in [
        ("POST /api/cases", ""),
        ("POST /api/cases", "{"),
        ("POST /api/cases", r#"["desk"]"#),
        ("POST /api/cases", r#"{"definition":{"name":"mine","capabilities":{}}}"#),
        ("POST /api/cases", r#"{"definition":"desk","capabilities":{}}"#),
        ("POST /api/cases", r#"{"definition":"dusk"}"#),
        ("POST /api/cases", r#"{"definition":"desk","id":""}"#),
        ("POST /api/cases", r#"{"definition":"desk","id":".."}"#),
        ("POST /api/cases", r#"{"definition":"desk","say":{"text":"Hi"}}"#),
        ("POST /api/cases", r#"{"definition":"desk","input":{"amout":9}}"#),
        ("POST /api/cases", &deep),
        ("POST /api/cases", &large),
        ("POST /api/cases/d/cancel", ""),
        ("POST /api/cases/c/requests/r9/approve", ""),
        ("GET /api/cases/c/requests/r1/approve", ""),
        ("GET /api/cases?limit=0", ""),
        ("GET /api/cases?state=waiting", ""),
        ("GET /api/cases/%FF", ""),
        ("GET /api/cases/c?at=99", ""),
        ("GET /api/cases/c/why?step=pai", ""),
        ("GET /api/cases/d/events", ""),
        ("GET /cases", ""),
    ] {
        let (method, path) = line.split_once(' ').unwrap();
        let request = desk.request(method.parse().unwrap(), path).header("content-type", "application/json");
        transcript.push(format!("{line} {body:.70}\n  {}", refusal(desk.send(request.body(body.to_owned())).await)));
    }
    let as_a_form = desk.request(Method::POST, APPROVE).header("content-type", "text/plain").body("{}");
    transcript.push(refusal(desk.send(as_a_form).await));
    transcript
        .push(refusal(desk.send(desk.request(Method::GET, "/api/cases/c/events").header("last-event-id", "x")).await));

    assert_eq!(desk.get("/api/cases/c").await.1, before);
    assert_eq!(desk.get("/api/cases").await.1["cases"].as_array().unwrap().len(), 1);
    insta::assert_snapshot!(transcript.join("\n").replace(" \n", "\n"));
}

#[tokio::test]
async fn no_other_page_can_approve_or_look() {
    let desk = Desk::with(
        held(),
        |engine| engine,
        |server| server.allow_host("cases.example").allow_host("other.example:8443"),
    )
    .await;
    desk.start("c").await;
    desk.reaches("c", "waiting").await;
    let own = desk.url.trim_start_matches("http://");
    let answer = async |method, path, host: &str, origin: Option<&str>| {
        let request = desk.request(method, path).header("host", host);
        desk.send(origin.into_iter().fold(request, |request, origin| request.header("origin", origin))).await
    };
    for (host, origin, code) in [
        (own, Some("https://evil.example"), "foreign_origin"),
        (own, Some("http://127.0.0.1:1"), "foreign_origin"),
        (own, Some("null"), "foreign_origin"),
        ("cases.example", Some("http://cases.example:8080"), "foreign_origin"),
        (own, Some("http://cases.example:9999"), "foreign_origin"),
        ("evil.example", Some("http://evil.example"), "foreign_host"),
        ("localhost.evil.example", None, "foreign_host"),
        ("192.0.2.1", None, "foreign_host"),
    ] {
        for (method, path) in [(Method::POST, APPROVE), (Method::GET, "/api/cases/c"), (Method::GET, "/")] {
            assert_eq!(answer(method, path, host, origin).await.1["code"], code, "{path} {host} {origin:?}");
        }
    }
    for (host, origin) in [
        ("LOCALHOST:9", None),
        ("[::1]:9", Some("http://[::1]:9")),
        ("cases.example", Some("https://cases.example")),
        ("cases.example:443", Some("https://cases.example")),
        ("other.example", Some("https://other.example:8443")),
        (own, Some("https://cases.example")),
    ] {
        assert_eq!(answer(Method::GET, "/api/cases/c", host, origin).await.1["status"], "waiting", "{host} {origin:?}");
    }
}

#[tokio::test]
async fn every_route_of_the_api_needs_a_token_and_an_approval_records_whose() {
    let desk = Desk::locked(held()).await;
    desk.start("c").await;
    desk.reaches("c", "waiting").await;
    let bare = |method: &str, path: &str| desk.client.request(method.parse().unwrap(), format!("{}{path}", desk.url));
    let description: Value = bare("GET", "/openapi.json").send().await.unwrap().json().await.unwrap();
    for (pattern, operations) in description["paths"].as_object().unwrap().iter().filter(|(it, _)| *it != "/health") {
        let path = pattern.replace("{case}", "c").replace("{request}", "r1");
        for method in operations.as_object().unwrap().keys().map(|method| method.to_uppercase()) {
            for request in [bare(&method, &path), bare(&method, &path).bearer_auth(&ADA[1..])] {
                assert_eq!(desk.send(request).await.0, 401, "{method} {path}");
            }
        }
    }
    assert_eq!(desk.send(bare("GET", "/health").header("host", "192.0.2.1")).await.0, 200);

    let by_bob = |body| desk.send(bare("POST", APPROVE).bearer_auth(BOB).json(&body));
    assert_eq!(refusal(by_bob(json!({ "by": "ada" })).await), "403 not_entitled: bob cannot answer for ada");
    assert_eq!(by_bob(json!({ "reason": "fine" })).await.0, 202);
    desk.reaches("c", "completed").await;
    let answered = desk.log("c").await.into_iter().find(|event| event["type"] == "request_answered").unwrap();
    assert_eq!([&answered["by"], &answered["reason"]], ["bob", "fine"]);
    assert!(!format!("{:?}", desk.server).contains(BOB));
}

#[tokio::test]
async fn settings_that_would_be_unsafe_or_useless_are_refused() {
    let fault = |builder: ServerBuilder| builder.build().unwrap_err().to_string();
    let twin = Engine::builder().definition(Definition::new("bare")).build().unwrap();
    insta::assert_snapshot!(
        [
            bare().build().unwrap().bind(([0, 0, 0, 0], 0).into()).await.unwrap_err().to_string(),
            fault(bare().engine(twin)),
            fault(bare().token("ada", "short")),
            fault(bare().token(" ", ADA)),
            fault(bare().token("ada", "a secret with an é in it")),
            fault(bare().token("ada", ADA).token("bob", ADA)),
            fault(bare().allow_host("https://cases.example")),
            fault(bare().allow_host("*")),
        ]
        .join("\n")
    );
}

#[tokio::test]
async fn overload_gets_429_until_there_is_room() {
    let limits = |server: ServerBuilder| server.max_running(1).max_streams(1).max_requests(1);
    let desk = Desk::with(flow(json!([{ "do": "slow" }, { "do": "hook" }])), |engine| engine, limits).await;
    let until = async |status: u16, request: &dyn Fn() -> reqwest::RequestBuilder| loop {
        match request().send().await.unwrap() {
            response if response.status() == status => return response,
            _ => tokio::task::yield_now().await,
        }
    };
    desk.start("c").await;
    let start = |id| desk.request(Method::POST, "/api/cases").json(&json!({ "definition": "desk", "id": id }));
    assert_eq!(start("d").send().await.unwrap().headers()["retry-after"], "1");
    assert_eq!([desk.send(start("d")).await.0, desk.send(start("c")).await.0], [429, 200]);
    desk.gate.add_permits(1);
    until(201, &|| start("d")).await;

    let events = || desk.request(Method::GET, "/api/cases/c/events");
    let stream = events().send().await.unwrap();
    assert!(
        refusal(desk.send(events()).await).starts_with("429 overloaded: the server is at its limit of 1 open streams")
    );
    drop(stream);
    until(200, &events).await;

    let me = || desk.request(Method::GET, "/api/me");
    let mut dawdler = TcpStream::connect(desk.url.trim_start_matches("http://")).await.unwrap();
    dawdler.write_all(b"POST /api/cases HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9\r\n\r\n{").await.unwrap();
    assert_eq!(desk.get("/health").await.0, 200);
    until(429, &me).await;
    assert_eq!(desk.get("/health").await.0, 200);
    drop(dawdler);
    until(200, &me).await;
}

#[tokio::test]
async fn it_can_be_nested_in_a_service_that_has_its_own_idea_of_who_is_asking() {
    let router = bare().token("ada", ADA).build().unwrap().router().layer(Extension(Identity::new("cleo")));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/teams/red/plans", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().nest("/teams/{team}/plans", router)).into_future());
    let get = async |path: &str| client().get(format!("{url}{path}")).send().await.unwrap().text().await.unwrap();
    assert!(get("").await.contains(r#"src="./plans/main.js""#));
    assert!(get("/openapi.json").await.contains(r#""servers":[{"url":"/teams/red/plans"}]"#));
    assert_eq!(get("/api/me").await, r#"{"name":"cleo"}"#);
    assert!(get("/api/cases/c").await.contains("there is no case `c`"));
}
