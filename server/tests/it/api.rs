//! Starting, listing, reading and answering.

use planwright_runtime::{NewCase, testing::ScriptedModel};
use planwright_server::Server;
use reqwest::Method;
use serde_json::{Value, json};

use crate::desk::{Desk, flow, refusal, staffed};

fn ids(page: &Value) -> Vec<&str> {
    page["cases"].as_array().unwrap().iter().map(|case| case["id"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn a_case_starts_once_for_its_id_with_the_first_input() {
    let desk = Desk::open(flow(json!([{ "do": "echo", "with": { "out": "${context.amount}" } }]))).await;
    let start =
        |amount| desk.post("/api/cases", json!({ "definition": "desk", "id": "a/b ü", "input": { "amount": amount } }));
    assert_eq!([start(7).await.0, start(8).await.0], [201, 200]);
    assert_eq!(desk.reaches("a%2Fb ü", "completed").await["goals"][0]["output"], 7);
    assert_eq!(ids(&desk.get("/api/cases").await.1), ["a/b ü"]);

    let (_, fresh) = desk.post("/api/cases", json!({ "definition": "desk" })).await;
    assert_eq!(desk.reaches(fresh["id"].as_str().unwrap(), "completed").await["goals"][0]["output"], 1);
}

#[tokio::test]
async fn a_list_is_filtered_and_paged_in_either_order() {
    let desk = Desk::open(flow(json!([{ "do": "hook" }]))).await;
    for id in ["a", "b", "c"] {
        desk.start(id).await;
        desk.reaches(id, "waiting").await;
    }
    assert_eq!(desk.post("/api/cases/b/signal", json!({ "name": "go", "data": 5 })).await.0, 202);
    assert_eq!(desk.reaches("b", "completed").await["goals"][0]["output"], 5);

    for (query, expected) in [
        ("limit=2", "a b | c"),
        ("limit=2&order=newest", "c b | a"),
        ("limit=1&status=waiting", "a | c | "),
        ("definition=desk", "a b c"),
        ("definition=other", ""),
    ] {
        let (mut pages, mut after) = (Vec::new(), Some(String::new()));
        while let Some(cursor) = after {
            let (_, page) = desk.get(&format!("/api/cases?{query}{cursor}")).await;
            pages.push(ids(&page).join(" "));
            after = page["next"].as_u64().map(|next| format!("&after={next}"));
        }
        assert_eq!(pages.join(" | "), expected, "{query}");
    }
}

#[tokio::test]
async fn one_inbox_has_approvals_doubts_and_tasks_and_each_can_be_answered() {
    let steps = json!([{ "do": "pay" }, { "do": "echo", "with": { "out": "lost" }, "after": [] }, { "do": "rate", "after": [] }]);
    let desk = Desk::open(flow(steps)).await;
    desk.start("c").await;
    desk.reaches("c", "waiting").await;
    let (_, inbox) = desk.get("/api/inbox").await;
    let request = |kind: &str, verb: &str| {
        let entry = inbox["entries"].as_array().unwrap().iter().find(|entry| entry["kind"] == kind).unwrap();
        format!("/api/cases/c/requests/{}/{verb}", entry["id"].as_str().unwrap())
    };

    let mut transcript = Vec::new();
    for (kind, verb, body) in [
        ("approval", "settle", json!({ "retry": true })),
        ("approval", "approve", json!({ "by": "ann" })),
        ("approval", "reject", json!({})),
        ("in_doubt", "settle", json!({ "retry": true, "fail": true })),
        ("in_doubt", "settle", json!({ "output": null })),
        ("task", "claim", json!({})),
        ("task", "claim", json!({ "by": "ann" })),
        ("task", "settle", json!({ "by": "bob", "output": { "stars": 1 } })),
        ("task", "release", json!({ "by": "ann" })),
        ("task", "settle", json!({ "by": "bob", "output": { "stars": "many" } })),
        ("task", "settle", json!({ "by": "bob", "output": { "stars": 4 } })),
    ] {
        transcript
            .push(format!("{kind} {verb} {body}\n  {}", refusal(desk.post(&request(kind, verb), body.clone()).await)));
    }
    assert_eq!(desk.reaches("c", "completed").await["goals"][0]["output"], json!({ "stars": 4 }));
    assert_eq!(desk.get("/api/inbox").await.1["entries"], json!([]));
    insta::assert_snapshot!(transcript.join("\n"));
}

#[tokio::test]
async fn the_inbox_is_paged_by_cases_and_can_be_one_persons() {
    let mut keys = flow(json!([{ "do": "pay" }]));
    keys["policy"] = json!([{ "hold": "true", "approvers": ["ann"] }]);
    let desk = Desk::open(keys).await;
    for id in ["a", "b"] {
        desk.start(id).await;
        desk.reaches(id, "waiting").await;
    }
    let cases = |page: &Value| Vec::from_iter(page["entries"].as_array().unwrap().iter().map(|it| it["case"].clone()));
    let (_, first) = desk.get("/api/inbox?limit=1&for=ann").await;
    let (_, second) = desk.get(&format!("/api/inbox?after={}", first["next"])).await;
    assert_eq!([cases(&first), cases(&second)], [["a"], ["b"]]);
    for query in ["for=bob", "definition=other"] {
        assert_eq!(desk.get(&format!("/api/inbox?{query}")).await.1["entries"], json!([]), "{query}");
    }
}

#[tokio::test]
async fn a_case_is_shown_as_it_stood_and_says_why() {
    let desk = Desk::open(flow(json!([{ "do": "echo" }]))).await;
    desk.start("c").await;
    desk.reaches("c", "completed").await;
    let started = desk.log("c").await.into_iter().find(|event| event["type"] == "step_started").unwrap();
    let (_, then) = desk.get(&format!("/api/cases/c?at={}", started["seq"])).await;
    assert_eq!([&then["status"], &then["goals"][0]["steps"][0]["status"]], ["running", "running"]);
    assert_eq!(desk.get("/api/cases/c/why?step=echo").await.1["chains"][0]["step"]["status"], "completed");
}

#[tokio::test]
async fn an_agent_is_spoken_to_once_for_each_key_and_what_it_costs_is_counted() {
    let model = ScriptedModel::new().says("Hello.").says("Goodbye.");
    let desk = Desk::with(json!({}), |engine| engine.model("m", model.clone()), |server| server).await;
    assert_eq!(desk.get("/api/definitions").await.1[0]["listeners"], json!(["default"]));
    desk.post("/api/cases", json!({ "definition": "desk", "id": "c", "say": { "text": "Hi" } })).await;
    desk.report_when("c", "/answer", "Hello.").await;
    desk.reaches("c", "completed").await;
    for _ in 0..2 {
        assert_eq!(desk.post("/api/cases/c/say", json!({ "text": "Bye", "key": "k" })).await.0, 202);
    }
    desk.report_when("c", "/answer", "Goodbye.").await;
    let tokens = desk.reaches("c", "completed").await["usage"]["tokens"].as_u64().unwrap();
    model.finish();

    let metrics = desk.request(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    let sum = |name: &str| -> u64 {
        metrics
            .lines()
            .filter(|line| line.starts_with(name))
            .map(|it| it.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
            .sum()
    };
    assert_eq!(sum("planwright_model_tokens_total"), tokens);
    assert_eq!(sum("planwright_model_call_duration_seconds_count"), 2);
    assert_eq!(sum(r#"planwright_case_duration_seconds_count{definition="desk",outcome="completed"}"#), 2);
    assert_eq!(sum(r#"planwright_http_request_duration_seconds_count{route="/api/cases/{case}/say",status="202"}"#), 2);
}

#[tokio::test]
async fn metrics_count_actions_and_running_cases_under_any_name() {
    let mut keys = flow(json!([{ "do": "echo", "with": { "out": "fails" }, "catch": ["failed"] }, { "do": "slow" }]));
    keys["name"] = json!(r#"a "b" \c"#);
    let desk = Desk::open(keys.clone()).await;
    desk.post("/api/cases", json!({ "definition": keys["name"], "id": "c" })).await;
    desk.report_when("c", "/goals/0/steps/1/status", "running").await;
    let metrics = desk.request(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    for line in [
        r#"planwright_action_duration_seconds_count{definition="a \"b\" \\c",capability="echo",outcome="failed"} 1"#,
        r#"planwright_cases_running{definition="a \"b\" \\c"} 1"#,
    ] {
        assert!(metrics.lines().any(|it| it == line), "{line} is not in\n{metrics}");
    }
}

#[tokio::test]
async fn a_case_of_a_definition_that_is_not_hosted_can_only_be_read() {
    let desk = Desk::open(json!({})).await;
    let mut keys = flow(json!([{ "do": "pay" }]));
    keys["name"] = json!("other");
    let other = staffed(keys, &desk.gate).store(desk.store.clone()).build().unwrap();
    other.run(NewCase::new().id("c")).await.unwrap();

    assert_eq!(desk.get("/api/cases/c").await.1["status"], "waiting");
    assert_eq!(desk.get("/api/inbox").await.1["entries"], json!([]));
    assert_eq!(desk.post("/api/cases/c/requests/r1/approve", json!({})).await.1["code"], "not_hosted");
    assert_eq!(desk.post("/api/cases", json!({ "definition": "desk", "id": "c" })).await.0, 409);
}

#[tokio::test]
async fn a_draining_server_lets_steps_finish_starts_nothing_and_keeps_messages_for_the_next() {
    let keys = flow(json!([{ "do": "slow" }, { "do": "hook" }, { "do": "nap", "with": { "for": "50ms" } }]));
    let desk = Desk::open(keys.clone()).await;
    desk.start("c").await;
    desk.report_when("c", "/goals/0/steps/0/status", "running").await;
    assert_eq!(desk.get("/health").await, (200, json!({ "status": "ok" })));
    tokio::join!(biased; desk.server.drain(), async {
        assert_eq!(refusal(desk.get("/health").await), "503 unavailable: the server is draining");
        assert_eq!(desk.post("/api/cases", json!({ "definition": "desk" })).await.0, 503);
        desk.gate.add_permits(1);
    });
    assert_eq!(desk.post("/api/cases/c/signal", json!({ "name": "go" })).await.0, 202);
    let steps = desk.get("/api/cases/c").await.1["goals"][0]["steps"].take();
    assert_eq!([&steps[0]["status"], &steps[1]["status"]], ["completed", "pending"]);

    let next = Server::builder(staffed(keys, &desk.gate).store(desk.store.clone()).build().unwrap()).build().unwrap();
    next.recover().await.unwrap();
    desk.reaches("c", "completed").await;
}
