//! A failed step, and another method.

use planwright_runtime::{CaseStatus, Reply};
use serde_json::{Value, json};

use crate::world::{and, play};

fn task(methods: impl IntoIterator<Item = Value>) -> Value {
    let named = methods.into_iter().enumerate().map(|(n, steps)| json!({ "name": format!("m{n}"), "steps": steps }));
    json!({ "methods": named.collect::<Value>() })
}

fn by_methods(methods: impl IntoIterator<Item = Value>) -> Value {
    json!({ "tasks": { "job": task(methods) }, "goals": { "g": { "task": "job" } } })
}

fn write(id: &str, with: Value) -> Value {
    json!({ "id": id, "do": "write", "with": with })
}

fn bad(id: &str) -> Value {
    write(id, json!({ "fails": true }))
}

fn at_once(step: Value) -> Value {
    and(step, json!({ "after": [] }))
}

#[tokio::test(start_paused = true)]
async fn the_innermost_task_is_revised_first() {
    let mut case =
        by_methods([json!([{ "do": "inner" }, write("after", json!({}))]), json!([write("last", json!({}))])]);
    case["tasks"]["inner"] = task([json!([bad("a"), write("never", json!({}))]), json!([bad("b")])]);
    let played = play(case).await;
    assert_eq!(played.world.called(), ["inner/a", "inner/b", "last"]);
    assert_eq!(
        played.rows(),
        [
            "inner failed",
            "inner/a failed",
            "inner/never obsolete",
            "inner/b failed",
            "after obsolete",
            "last completed"
        ]
    );
    insta::assert_snapshot!(played.trace().await);
}

#[tokio::test(start_paused = true)]
async fn each_finished_write_serves_one_revised_step_with_the_same_input() {
    let (five, six) = (json!({ "sum": 5 }), json!({ "sum": 6 }));
    let look = json!({ "do": "read" });
    let mut case = by_methods([
        json!([look, write("pay", five.clone()), bad("drone")]),
        json!([bad("boat")]),
        json!([look, write("other", six), write("bill", five.clone()), write("tip", five)]),
    ]);
    case["context"] = json!({ "charges": 0 });
    case["capabilities"] = json!({ "write": { "effects": { "charges": "${context.charges + 1}" } } });
    let played = play(case).await;
    assert_eq!(played.world.called(), ["read", "pay", "drone", "boat", "read", "other", "tip"]);
    assert_eq!(played.report.step("bill").unwrap().reused.as_deref(), Some("pay"));
    assert_eq!(played.report.context["charges"], 3);
}

#[tokio::test(start_paused = true)]
async fn a_step_outside_the_revision_takes_no_result() {
    let mut case = by_methods([json!([{ "do": "inner" }, write("own", json!({}))])]);
    case["tasks"]["inner"] = task([json!([write("first", json!({})), bad("a")]), json!([])]);
    assert_eq!(play(case).await.world.called(), ["inner/first", "inner/a", "own"]);
}

#[tokio::test(start_paused = true)]
async fn a_running_write_finishes_and_the_revision_waits_only_where_it_needs_it() {
    let slow = json!({ "ms": 100 });
    let played = play(by_methods([
        json!([write("slow", slow.clone()), write("never", json!({})), at_once(bad("drone"))]),
        json!([write("van", json!({ "n": 1 })), at_once(write("same", slow))]),
    ]))
    .await;
    assert_eq!((played.world.called().join(" "), played.started("van")), ("slow drone van".to_owned(), 1));
    insta::assert_snapshot!(played.trace().await);
}

#[tokio::test(start_paused = true)]
async fn a_write_in_doubt_holds_up_its_twin_until_it_is_settled() {
    for (reply, calls) in [(Reply::Output(json!(1)), "pay drone"), (Reply::Fail, "pay drone bill")] {
        let pay = json!({ "first": ["lost"] });
        let drone = at_once(write("drone", json!({ "ms": 10, "fails": true })));
        let mut played =
            play(by_methods([json!([write("pay", pay.clone()), drone]), json!([write("bill", pay)])])).await;
        assert_eq!(played.rows(), ["pay in_doubt", "drone failed", "bill pending"]);
        played.reply("r1", reply).await;
        assert_eq!(played.world.called().join(" "), calls);
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_whose_output_was_unusable_is_not_done_again() {
    let pay = json!([write("pay", json!({ "out": "text" }))]);
    let case = and(
        by_methods([pay.clone(), pay]),
        json!({ "capabilities": { "write": { "output": { "type": "integer" } } } }),
    );
    let played = play(case).await;
    assert_eq!((played.report.status, played.world.called().len()), (CaseStatus::Failed, 1));
}

#[tokio::test(start_paused = true)]
async fn an_unmet_goal_is_revised() {
    let mut case = by_methods([
        json!([]),
        json!([write("idle", json!({}))]),
        json!([{ "do": "write", "with": { "n": 1 }, "save": "done" }]),
    ]);
    case["goals"]["g"]["achieved"] = json!("has(context.done)");
    let report = play(case).await.report;
    assert_eq!((report.status, report.goals[0].revision), (CaseStatus::Completed, 2));
}

#[tokio::test(start_paused = true)]
async fn revisions_end_at_their_limit() {
    let case = |limit| {
        and(by_methods([json!([bad("a")]), json!([bad("b")]), json!([])]), json!({ "limits": { "revisions": limit } }))
    };
    assert_eq!(play(case(2)).await.report.status, CaseStatus::Completed);
    assert_eq!(
        play(case(1)).await.report.goals[0].reason.as_deref(),
        Some("step `b` failed: broke down; and there is no other plan: the goal has reached `limits.revisions` (1)")
    );
}

#[tokio::test(start_paused = true)]
async fn a_denial_is_planned_around_and_a_rejection_is_not() {
    let case = |verb: &str| {
        let mut case = by_methods([json!([{ "do": "inner" }]), json!([{ "do": "read" }])]);
        case["tasks"]["inner"] = task([json!([{ "do": "write" }]), json!([{ "do": "read" }])]);
        and(case, json!({ "policy": [{ verb: "action.capability == 'write'" }] }))
    };
    assert_eq!(play(case("deny")).await.world.called(), ["inner/read"]);
    let mut held = play(case("hold")).await;
    held.reply("r1", Reply::Reject).await;
    assert_eq!(
        (held.report.status, held.rows()),
        (CaseStatus::Failed, vec!["inner failed".to_owned(), "inner/write failed".to_owned()])
    );
}

#[tokio::test(start_paused = true)]
async fn a_write_that_may_have_happened_keeps_its_key_in_a_revision_and_one_that_failed_does_not() {
    for (with, keys) in [(json!({ "first": ["lost", "lost", "lost"] }), 1), (json!({ "fails": true }), 2)] {
        let charge = json!([{ "do": "idempotent", "with": with }]);
        let calls = play(by_methods([charge.clone(), charge])).await.world.ledger().calls;
        assert_eq!(calls.iter().map(|job| &job.idempotency_key).collect::<std::collections::HashSet<_>>().len(), keys);
    }
}

#[tokio::test(start_paused = true)]
async fn an_unmet_goal_tries_the_other_methods_of_the_tasks_that_could_meet_it() {
    let saving = |id: &str, out: bool| json!([and(write(id, json!({ "out": out })), json!({ "save": "done" }))]);
    let tasks = json!({ "job": task([saving("no", false), saving("yes", true)]), "other": task([json!([write("x", json!({}))]), json!([bad("y")])]) });
    let goal = json!({ "steps": [{ "do": "job" }, { "do": "other" }], "achieved": "context.?done.orValue(false)" });
    let played = play(json!({ "tasks": tasks, "goals": { "g": goal } })).await;
    assert_eq!(
        (played.report.status, played.world.called().join(" ").as_str()),
        (CaseStatus::Completed, "job/no other/x job/yes")
    );
}
