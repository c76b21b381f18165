//! `when`, `join: any` and `catch`.

use planwright_runtime::{CaseStatus, Reply};
use serde_json::json;

use crate::world::{and, flow, play};

#[tokio::test(start_paused = true)]
async fn a_skipped_step_is_null_saves_nothing_and_lets_later_ones_run() {
    let steps = json!([
        { "id": "yes", "do": "read", "when": "context.n == 1", "with": { "out": "yes" }, "save": "said" },
        { "id": "no", "do": "read", "when": "context.n == 2", "with": { "out": "no" }, "save": "said" },
        { "do": "write", "with": { "saw": ["${steps.yes}", "${steps.no}", "${errors.no}", "${context.said}"] } },
    ]);
    let played = play(and(flow(steps), json!({ "context": { "n": 1 } }))).await;
    assert_eq!(played.rows(), ["yes completed", "no skipped", "write completed"]);
    assert_eq!(played.given("saw"), json!([["yes", null, null, "yes"]]));
}

#[tokio::test(start_paused = true)]
async fn a_when_that_cannot_be_evaluated_fails_the_step() {
    let played = play(flow(json!([{ "do": "write", "when": "context.absent" }]))).await;
    assert_eq!(played.error("write"), "Failed: its `when` cannot be evaluated: `context.absent` is missing");
}

#[tokio::test(start_paused = true)]
async fn join_any_fires_once_on_the_first_and_the_others_may_fail_or_finish() {
    let played = play(flow(json!([
        { "id": "broken", "do": "write", "with": { "fails": true } },
        { "id": "skipped", "do": "write", "when": "false", "after": [] },
        { "id": "quick", "do": "read", "with": { "ms": 10, "out": "q" }, "after": [] },
        { "id": "slow", "do": "write", "with": { "ms": 50, "out": "s" }, "after": [] },
        { "id": "late", "do": "write", "with": { "ms": 30, "fails": true }, "after": [] },
        { "id": "use", "do": "write", "after": ["broken", "skipped", "quick", "slow", "late"], "join": "any",
          "with": { "saw": ["${steps.quick}", "${steps.slow}"] } },
    ])))
    .await;
    insta::assert_snapshot!(played.trace().await);
    assert_eq!((played.report.status, played.given("saw")), (CaseStatus::Completed, json!([["q", null]])));
}

#[tokio::test(start_paused = true)]
async fn the_waits_of_a_losing_branch_are_cancelled_wherever_they_stand() {
    let steps = json!([
        { "id": "ask", "do": "read", "with": { "ms": 20 } },
        { "id": "answer", "do": "hook", "with": { "event": "answer" } },
        { "id": "note", "do": "write" },
        { "id": "held", "do": "idempotent", "after": [] },
        { "id": "quick", "do": "read", "after": [] },
        { "id": "use", "do": "write", "after": ["note", "held", "quick"], "join": "any" },
    ]);
    let played = play(and(flow(steps), json!({ "policy": [{ "hold": "action.step == 'held'" }] }))).await;
    let expected =
        ["ask completed", "answer cancelled", "note cancelled", "held cancelled", "quick completed", "use completed"];
    assert_eq!((played.report.status, played.rows()), (CaseStatus::Completed, expected.map(String::from).to_vec()));
}

#[tokio::test(start_paused = true)]
async fn a_join_with_no_way_left_fails_by_the_step_that_was_to_blame() {
    let played = play(flow(json!([
        { "id": "a", "do": "write", "with": { "fails": true } },
        { "id": "b1", "do": "write", "with": { "fails": true, "ms": 5 }, "after": [] },
        { "id": "b2", "do": "write" },
        { "id": "use", "do": "write", "after": ["a", "b2"], "join": "any" },
    ])))
    .await;
    assert_eq!(played.rows(), ["a failed", "b1 failed", "b2 cancelled", "use cancelled"]);
    assert!(played.report.reason.unwrap().contains("step `b1` failed: broke down"));
}

#[tokio::test(start_paused = true)]
async fn an_alternative_that_another_step_needs_may_not_fail() {
    let played = play(flow(json!([
        { "id": "a", "do": "write", "with": { "fails": true } },
        { "id": "needs-a", "do": "write" },
        { "id": "b", "do": "read", "after": [] },
        { "id": "use", "do": "write", "after": ["a", "b"], "join": "any" },
    ])))
    .await;
    assert_eq!(played.report.status, CaseStatus::Failed);
}

#[tokio::test(start_paused = true)]
async fn each_kind_of_failure_is_caught_only_by_its_own_name() {
    let keys = json!({
        "capabilities": { "read": { "risk": "read", "timeout": "1s", "attempts": 1 } },
        "policy": [{ "deny": "has(action.input.denied)" }, { "hold": "has(action.input.held)" }],
    });
    let ways = [
        ("failed", json!({ "fails": true })),
        ("timeout", json!({ "first": ["hang"] })),
        ("denied", json!({ "denied": true })),
        ("rejected", json!({ "held": true })),
    ];
    for (kind, input) in &ways {
        for (caught, _) in &ways {
            let steps = json!([
                { "id": "try", "do": "read", "with": input, "catch": [caught] },
                { "do": "write", "with": { "saw": ["${errors['try'].kind}", "${steps['try']}"] } },
            ]);
            let mut played = play(and(flow(steps), keys.clone())).await;
            if *kind == "rejected" {
                played.reply("r1", Reply::Reject).await;
            }
            let expected = if kind == caught { json!([[kind, null]]) } else { json!([]) };
            assert_eq!(played.given("saw"), expected, "{kind} under {caught}");
            assert_eq!(played.report.status == CaseStatus::Completed, kind == caught);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_doubt_is_never_caught() {
    let played =
        play(flow(json!([{ "do": "write", "with": { "first": ["hang"] }, "catch": ["timeout", "failed"] }]))).await;
    assert_eq!(played.rows(), ["write in_doubt"]);
}

#[cfg(feature = "planning")]
#[tokio::test(start_paused = true)]
async fn a_task_is_caught_once_its_methods_are_spent_and_a_rejection_spends_them_all() {
    let method = |name, input| json!({ "name": name, "steps": [{ "id": name, "do": "write", "with": input }, { "do": "read" }] });
    for (first, tried) in [(json!({ "fails": true }), "job/m0 job/m1 write"), (json!({ "held": true }), "write")] {
        let steps = json!([{ "do": "job", "catch": ["failed", "rejected"] }, { "do": "write", "with": { "saw": "${errors.job.kind}" } }]);
        let tasks =
            json!({ "job": { "methods": [method("m0", first), method("m1", json!({ "fails": true, "n": 2 }))] } });
        let mut played =
            play(and(flow(steps), json!({ "tasks": tasks, "policy": [{ "hold": "has(action.input.held)" }] }))).await;
        if played.report.status == CaseStatus::Waiting {
            played.reply("r1", Reply::Reject).await;
        }
        assert_eq!((played.report.status, played.world.called().join(" ").as_str()), (CaseStatus::Completed, tried));
    }
}

#[tokio::test(start_paused = true)]
async fn a_later_step_may_ask_how_a_race_went() {
    let played = play(flow(json!([
        { "id": "ack", "do": "hook", "with": { "event": "ack" } },
        { "do": "nap", "with": { "for": "1s" }, "after": [] },
        { "do": "read", "after": ["ack", "nap"], "join": "any" },
        { "do": "write", "when": "steps.ack == null" },
    ])))
    .await;
    assert_eq!(played.rows(), ["ack cancelled", "nap completed", "read completed", "write completed"]);
}

#[tokio::test(start_paused = true)]
async fn a_join_that_is_lost_is_lost_to_a_rejection_if_there_was_one() {
    let steps = json!([
        { "do": "idempotent" },
        { "do": "hook", "with": { "event": "go" }, "after": [] },
        { "do": "write", "with": { "fails": true } },
        { "do": "read", "after": ["idempotent", "write"], "join": "any" },
    ]);
    let mut played = play(and(flow(steps), json!({ "policy": [{ "hold": "action.step == 'idempotent'" }] }))).await;
    played.reply("r2", Reply::Reject).await;
    played.send(planwright_runtime::ExternalSignal::new("go")).await;
    assert_eq!(played.report.reason.unwrap(), "goal `main`: step `idempotent` failed: rejected");
}
