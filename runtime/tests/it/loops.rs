//! `for_each` and `repeat`.

use planwright_runtime::{CaseStatus, WaitingKind};
use serde_json::json;

use crate::world::{and, flow, play};

#[tokio::test(start_paused = true)]
async fn for_each_keeps_the_order_of_its_list_and_its_own_parallel() {
    for (parallel, last_started) in [(json!(null), 0), (json!(2), 10), (json!(1), 40)] {
        let each = json!({ "do": "write", "for_each": [30, 10, 20], "parallel": parallel, "with": { "ms": "${item}", "out": "${item}" }, "save": "all" });
        let played = play(flow(json!([each]))).await;
        assert_eq!(played.report.context["all"], json!([30, 10, 20]));
        assert_eq!(played.started("write/2"), last_started, "{parallel}");
    }
}

#[tokio::test(start_paused = true)]
async fn catch_and_a_when_that_names_the_item_apply_to_each_item() {
    let played = play(flow(json!([
        { "id": "each", "do": "write", "for_each": [1, 2, 3], "when": "item != 3", "catch": ["failed"],
          "with": { "fails": "${item == 2}", "out": "${item}" } },
        { "id": "none", "do": "write", "for_each": [] },
        { "do": "read", "with": { "saw": ["${steps.each}", "${errors.each}", "${steps.none}"] } },
    ])))
    .await;
    let errors = json!([null, { "kind": "failed", "message": "broke down" }, null]);
    assert_eq!(played.given("saw"), json!([[[1, null, null], errors, []]]));
}

#[tokio::test(start_paused = true)]
async fn an_item_that_fails_uncaught_lets_those_under_way_finish_and_starts_no_more() {
    let each = json!({ "do": "write", "for_each": [1, 20, 5], "parallel": 2, "with": { "ms": "${item}", "fails": "${item == 1}" } });
    let played = play(flow(json!([each, { "do": "read" }]))).await;
    assert_eq!(
        played.rows(),
        ["write failed", "write/0 failed", "write/1 completed", "write/2 cancelled", "read cancelled"]
    );
}

#[tokio::test(start_paused = true)]
async fn for_each_over_what_is_not_a_list_says_what_it_got() {
    let steps =
        json!([{ "do": "read", "with": { "out": { "a": 1 } } }, { "do": "write", "for_each": "${steps.read}" }]);
    assert_eq!(play(flow(steps)).await.error("write"), r#"Failed: `for_each` needs a list, and got {"a":1}"#);
}

#[tokio::test(start_paused = true)]
async fn repeat_hands_on_its_output_pauses_and_has_a_fresh_key_each_time() {
    let repeat = json!({ "until": "output >= 4", "max": 9, "every": "1s" });
    let with = json!({ "out": "${previous == null ? 1 : previous * 2}", "n": "${iteration}" });
    let played = play(flow(json!([{ "do": "write", "with": with, "repeat": repeat }]))).await;
    insta::assert_snapshot!(played.trace().await);
    assert_eq!((played.given("n"), &*played.report.goals[0].output), (json!([0, 1, 2]), &json!(4)));
    let keys: std::collections::HashSet<_> =
        played.world.ledger().calls.into_iter().map(|job| job.idempotency_key).collect();
    assert_eq!(keys.len(), 3);
}

#[tokio::test(start_paused = true)]
async fn reaching_max_fails_the_step_and_catch_is_for_the_whole_repeat() {
    let never = json!({ "until": "false", "max": 2 });
    let played = play(flow(json!([
        { "id": "spent", "do": "read", "repeat": never, "catch": ["failed"] },
        { "id": "broken", "do": "write", "with": { "fails": true }, "repeat": never, "catch": ["failed"] },
    ])))
    .await;
    assert_eq!(played.error("spent"), "Failed: it ran 2 times, its `max`, and `false` is still false");
    assert_eq!((played.report.status, played.world.called().len()), (CaseStatus::Completed, 3));
}

#[tokio::test(start_paused = true)]
async fn a_long_pause_lets_the_case_go() {
    let played = play(flow(json!([{ "do": "read", "repeat": { "until": "false", "max": 2, "every": "1h" } }]))).await;
    assert_eq!((played.report.status, played.report.waiting[0].kind), (CaseStatus::Waiting, WaitingKind::Timer));
}

#[tokio::test(start_paused = true)]
async fn under_both_loops_each_item_repeats_by_itself() {
    let step = json!({ "do": "read", "for_each": [1, 2], "with": { "out": "${iteration + 1}" }, "repeat": { "until": "output == item", "max": 5 } });
    let played = play(and(flow(json!([step])), json!({ "dispatch": "sequential" }))).await;
    assert_eq!(played.world.called(), ["read/0/0", "read/1/0", "read/1/1"]);
    assert_eq!(*played.report.goals[0].output, json!([1, 2]));
}

#[cfg(feature = "planning")]
#[tokio::test(start_paused = true)]
async fn each_item_of_a_task_gets_its_own_method_and_its_own_revision() {
    let methods = json!([
        { "name": "small", "when": "params.n < 3", "steps": [{ "do": "write", "with": { "fails": "${params.n == 2}", "out": "small" } }] },
        { "name": "any", "steps": [{ "do": "read", "with": { "out": "any" } }] },
    ]);
    let steps = json!([{ "do": "job", "for_each": [1, 2, 2, 3], "with": { "n": "${item}" } }]);
    let played =
        play(and(flow(steps), json!({ "tasks": { "job": { "methods": methods } }, "limits": { "revisions": 1 } })))
            .await;
    assert_eq!(
        (&*played.report.goals[0].output, played.report.goals[0].revision),
        (&json!(["small", "any", "any", "any"]), 2)
    );
}

#[cfg(feature = "planning")]
#[tokio::test(start_paused = true)]
async fn a_case_that_is_taken_up_in_a_repeat_goes_on_with_its_plan() {
    let wait = json!({ "do": "hook", "with": { "event": "bell" }, "repeat": { "until": "true", "max": 2 } });
    let goal = json!({ "revise": "after_each_step", "steps": [{ "do": "read" }, wait, { "do": "write" }] });
    let mut played = play(json!({ "goals": { "main": goal } })).await;
    played.send(planwright_runtime::ExternalSignal::new("bell")).await;
    assert_eq!(played.world.called(), ["read", "write"]);
}
