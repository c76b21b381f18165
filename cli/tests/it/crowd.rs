//! Many clients, and a server that is killed under them.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{Json, Router, routing::post};
use planwright_browser::client;
use serde_json::{Value, json};
use tokio::{net::TcpListener, runtime::Runtime, sync::watch, task::JoinSet, time::sleep};

use crate::sandbox::Sandbox;

const CLIENTS: usize = 200;
const CASES: usize = 5_000;
const WRITES: [&str; 2] = ["charge", "ship"];

/// How often each write of each case has been made, as the shop knows it.
type Ledger = Arc<Mutex<HashMap<(String, String), usize>>>;

#[test]
#[ignore = "takes a minute"]
fn every_accepted_case_ends_or_is_in_doubt_and_no_write_is_repeated() {
    let (runtime, ledger) = (Runtime::new().unwrap(), Ledger::default());
    let shop = runtime.block_on(shop(&ledger));
    let write =
        |name| json!({ "with": { "case": "${context.case}", "write": name }, "worker": { "http": { "url": shop } } });
    let definition = json!({
        "name": "order",
        "capabilities": Value::from_iter(WRITES.map(|name| (name, write(name)))),
        "goals": { "order": { "steps": WRITES.map(|name| json!({ "do": name })) } },
    });
    let sandbox = Sandbox::new(&definition.to_string());
    let serve = || sandbox.start("serve case.yaml --port 0 --max-running 300");

    let first = serve();
    let (url, accepted) = (watch::Sender::new(first.url()), watch::Sender::new(0));
    let mut clients = JoinSet::new();
    for client in 0..CLIENTS {
        let cases = (client..CASES).step_by(CLIENTS);
        clients.spawn_on(start_all(cases, url.subscribe(), accepted.clone()), runtime.handle());
    }
    runtime.block_on(accepted.subscribe().wait_for(|accepted| *accepted >= CASES / 2)).unwrap();
    first.signal("KILL");
    first.finish();
    let second = serve();
    url.send_replace(second.url());
    runtime.block_on(clients.join_all());

    let reports = runtime.block_on(reports_at_rest(&second.url()));
    let (ledger, mut in_doubt) = (ledger.lock().unwrap(), 0);
    for report in &reports {
        let is_in_doubt = report["status"] == "waiting" && report["waiting"][0]["kind"] == "in_doubt";
        assert!(report["status"] == "completed" || is_in_doubt, "{report}");
        in_doubt += usize::from(is_in_doubt);
        for step in report["goals"][0]["steps"].as_array().unwrap() {
            let made = ledger.get(&(report["id"].to_string(), step["id"].to_string())).copied().unwrap_or_default();
            let allowed = match step["status"].as_str().unwrap() {
                "completed" => 1..=1,
                "in_doubt" => 0..=1,
                _ => 0..=0,
            };
            assert!(allowed.contains(&made), "{} was made {made} times: {report}", step["id"]);
        }
    }
    assert!(in_doubt > 0, "the kill has cut no write short");
    println!("{CASES} cases, {} writes, {in_doubt} cases in doubt", ledger.len());
}

/// Its writes take a while, so that some are under way at any moment.
async fn shop(ledger: &Ledger) -> String {
    let (listener, ledger) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::clone(ledger));
    let write = async move |Json(order): Json<Value>| {
        *ledger.lock().unwrap().entry((order["case"].to_string(), order["write"].to_string())).or_default() += 1;
        sleep(Duration::from_millis(100)).await;
        Json("done")
    };
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/", post(write))).into_future());
    url
}

/// As a careful client does, it asks for each case under its id until it is told that the case is stored.
async fn start_all(cases: impl Iterator<Item = usize>, url: watch::Receiver<String>, accepted: watch::Sender<usize>) {
    let client = client();
    for id in cases.map(|number| number.to_string()) {
        let start = json!({ "definition": "order", "id": id, "input": { "case": id } });
        loop {
            let request = client.post(format!("{}/api/cases", *url.borrow())).json(&start);
            match request.send().await.map(|response| response.status().as_u16()) {
                Ok(200 | 201) => break,
                Ok(429) | Err(_) => sleep(Duration::from_millis(200)).await,
                Ok(status) => panic!("case {id} was answered with {status}"),
            }
        }
        accepted.send_modify(|accepted| *accepted += 1);
    }
}

async fn reports_at_rest(url: &str) -> Vec<Value> {
    let client = client();
    let get =
        async |path: &str| -> Value { client.get(format!("{url}{path}")).send().await.unwrap().json().await.unwrap() };
    for _ in 0..600 {
        if get("/api/cases?status=running&limit=1").await["cases"] == json!([]) {
            break;
        }
        sleep(Duration::from_millis(100)).await;
    }
    let mut reports = Vec::new();
    for id in 0..CASES {
        reports.push(get(&format!("/api/cases/{id}")).await);
    }
    reports
}
