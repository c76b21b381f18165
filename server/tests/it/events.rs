//! The stream of a case's events.

use reqwest::{Method, Response};
use serde_json::json;

use crate::desk::{Desk, flow};

async fn open(desk: &Desk, query: &str, last: Option<u64>) -> Response {
    let request = desk.request(Method::GET, &format!("/api/cases/c/events{query}"));
    last.into_iter().fold(request, |request, last| request.header("last-event-id", last)).send().await.unwrap()
}

/// The id of each event, and the name of one that has none.
fn outline(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.strip_prefix("id: ").or(line.strip_prefix("event: "))).collect()
}

#[tokio::test]
async fn a_stream_follows_a_case_through_its_waits_and_resumes_with_no_gap_or_repeat() {
    let desk = Desk::open(flow(json!([{ "do": "hook" }, { "do": "echo" }]))).await;
    desk.start("c").await;
    desk.reaches("c", "waiting").await;
    let (whole, resumed) = (open(&desk, "", None).await, open(&desk, "?after=1", Some(4)).await);
    assert_eq!(whole.headers()["content-type"], "text/event-stream");
    desk.post("/api/cases/c/signal", json!({ "name": "go" })).await;

    let (whole, resumed) = (whole.text().await.unwrap(), resumed.text().await.unwrap());
    let length = desk.log("c").await.len() as u64;
    let expected = Vec::from_iter((1..=length).map(|seq| seq.to_string()).chain(["end".to_owned()]));
    assert_eq!(outline(&whole), expected);
    assert_eq!(outline(&resumed), expected[4..]);
    for query in ["?after=6", "?after=6&follow=false"] {
        assert_eq!(outline(&open(&desk, query, None).await.text().await.unwrap()), expected[6..], "{query}");
    }
    assert_eq!(outline(&open(&desk, "", Some(6)).await.text().await.unwrap()), expected[6..]);
    assert_eq!(open(&desk, "", Some(length)).await.status(), 204);
}

#[tokio::test]
async fn a_reader_that_reads_nothing_holds_up_no_case_and_loses_no_event() {
    // Far more than the buffers between the two hold.
    let (steps, text) = (48, "x".repeat(1 << 19));
    let mut keys = flow(
        json!([{ "do": "slow" }, { "do": "echo", "for_each": vec![0; steps], "with": { "out": "${context.text}" } }, { "id": "last", "do": "echo" }]),
    );
    keys["context"]["text"] = json!(text);
    let desk = Desk::with(keys, |engine| engine, |server| server).await;
    desk.start("c").await;
    let stalled = open(&desk, "", None).await;
    desk.gate.add_permits(1);
    while desk.get("/api/cases?status=completed").await.1["cases"] == json!([]) {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
    assert_eq!(stalled.text().await.unwrap().matches(r#""type":"step_completed""#).count(), steps + 3);
}

#[tokio::test]
async fn a_drain_closes_a_stream_without_saying_that_the_case_has_ended() {
    let desk = Desk::open(flow(json!([{ "do": "hook" }]))).await;
    desk.start("c").await;
    desk.reaches("c", "waiting").await;
    let stream = open(&desk, "", None).await;
    desk.server.drain().await;
    assert_eq!(outline(&stream.text().await.unwrap()).len(), desk.log("c").await.len());
}
