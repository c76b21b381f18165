//! Where a search runs, and what ends it.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
    time::{Duration, Instant},
};

use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy};
use planwright_planning::HddlStrategy;
use serde_json::json;
use tokio::runtime::Builder;

use super::{POST, post, show, two_trips};
use crate::request;

/// There is no ferry, which would make every place a candidate at every stop.
fn long_road(stops: usize) -> DecompositionRequest {
    let road = Vec::from_iter((0..stops).map(|n| [format!("p{n}"), format!("p{}", n + 1)]));
    let text = POST.replace("(or (road ?from ?to) (ferry ?to))", "(road ?from ?to)");
    let changes = json!({ "domains/post/text": text, "context": { "at": [["v1", "p0"]], "road": road } });
    request(post(json!([["reach", "v1", format!("p{stops}")]]), changes))
}

/// Thirty pigeons and twenty-nine holes, which no search gets to the end of.
fn pigeons(timeout: &str) -> DecompositionRequest {
    let text = "(define (domain loft) (:types hole) (:predicates (taken ?h - hole))
        (:task roost) (:method any :parameters (?h - hole) :task (roost) :subtasks (fill ?h))
        (:action fill :parameters (?h - hole) :precondition (not (taken ?h)) :effect (taken ?h)))";
    let holes = Vec::from_iter((0..29).map(|n| format!("h{n}")));
    let changes =
        json!({ "domains/post": { "text": text }, "context": { "hole": holes }, "limits/planning_timeout": timeout });
    request(post(json!(vec![["roost"]; 30]), changes))
}

fn first_poll(request: &DecompositionRequest) -> Poll<Decomposition> {
    pin!(HddlStrategy::default().decompose(request)).poll(&mut Context::from_waker(Waker::noop()))
}

#[tokio::test]
async fn a_small_problem_is_answered_without_yielding() {
    assert!(matches!(first_poll(&request(post(two_trips(), json!({})))), Poll::Ready(Decomposition::Planned(_))));
}

#[tokio::test]
async fn a_large_problem_is_solved_on_another_thread_within_the_memory_that_is_set() {
    let request = long_road(10_000);
    let Decomposition::Planned(plan) = HddlStrategy::default().decompose(&request).await else { panic!("no plan") };
    assert_eq!(plan.nodes().len(), 10_000);
    let cramped = HddlStrategy::default().max_memory(1 << 20).decompose(&request).await;
    assert_eq!(show(&cramped), "no plan: the search ended at its limit of 1048576 bytes");
}

#[test]
fn a_search_stops_when_its_future_is_dropped() {
    let runtime = Builder::new_current_thread().build().unwrap();
    assert!(runtime.block_on(async { first_poll(&pigeons("1h")) }).is_pending());
    // A shutdown waits for the blocking threads.
    let (began, patience) = (Instant::now(), Duration::from_secs(10));
    runtime.shutdown_timeout(patience);
    assert!(began.elapsed() < patience);
}

#[test]
fn with_no_runtime_a_search_keeps_to_the_timeout_itself() {
    assert_eq!(
        first_poll(&pigeons("20ms")).map(|it| show(&it)),
        Poll::Ready("no plan: the search ran out of time".into())
    );
}
