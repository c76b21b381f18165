//! Undoing, and cancelling.

use std::time::Duration;

use planwright_runtime::{Cancel, CaseStatus, GoalStatus, Refusal, Reply, WaitingKind};
use serde_json::{Value, json};

use crate::world::{Played, World, and, case, flow, play};

fn undoable(id: &str, ms: u64, undo: Value) -> Value {
    json!({ "id": id, "do": "write", "with": { "ms": ms, "out": id }, "undo": { "do": "write", "with": and(json!({ "of": "${output}" }), undo) } })
}

fn broken() -> Value {
    json!({ "id": "broken", "do": "write", "with": { "fails": true } })
}

#[tokio::test(start_paused = true)]
async fn steps_are_undone_latest_first_once_every_branch_has_ended() {
    let slow = and(undoable("slow", 50, json!({})), json!({ "after": [] }));
    let played = play(flow(json!([undoable("a", 1, json!({})), undoable("b", 1, json!({})), broken(), slow]))).await;
    insta::assert_snapshot!(played.trace().await);
    assert_eq!(played.given("of"), json!(["slow", "b", "a"]));
    assert_eq!(played.rows()[..2], ["a undone", "a/undo completed"]);
}

#[tokio::test(start_paused = true)]
async fn a_goal_that_is_achieved_undoes_nothing() {
    assert_eq!(play(flow(json!([undoable("a", 1, json!({}))]))).await.rows(), ["a completed"]);
}

#[tokio::test(start_paused = true)]
async fn each_pass_of_a_loop_is_undone_with_its_own_item() {
    let each = json!({ "do": "write", "for_each": ["x", "y"], "parallel": 1, "with": { "n": 1 }, "undo": { "do": "read", "with": { "of": "${item}${input.n}" } } });
    let played = play(flow(json!([each, broken()]))).await;
    assert_eq!((played.given("of"), played.rows()[0].as_str()), (json!(["y1", "x1"]), "write undone"));
}

#[tokio::test(start_paused = true)]
async fn a_failed_or_denied_undo_waits_for_a_person_while_the_others_go_on() {
    let steps = json!([
        undoable("a", 1, json!({})),
        undoable("b", 1, json!({ "fails": true })),
        undoable("c", 1, json!({})),
        broken()
    ]);
    let mut played = play(and(flow(steps), json!({ "policy": [{ "deny": "action.step == 'c/undo'" }] }))).await;
    let waiting: Vec<_> = played.report.waiting.iter().map(|it| (it.kind, it.reason.as_str())).collect();
    let denied = "the undo failed: denied by policy: `action.step == 'c/undo'`";
    assert_eq!(waiting, [(WaitingKind::InDoubt, denied), (WaitingKind::InDoubt, "the undo failed: broke down")]);
    assert_eq!(played.given("of"), json!(["b", "a"]));

    played.reply("r1", Reply::Output(json!("by hand"))).await;
    played.reply("r2", Reply::Retry).await;
    played.reply("r3", Reply::Fail).await;
    let own: Vec<_> = played.rows().into_iter().filter(|row| !row.contains('/')).collect();
    assert!(played.report.reason.as_ref().unwrap().ends_with("; `b` was not undone"));
    assert_eq!(own, ["a undone", "b completed", "c undone", "broken failed"]);
    assert_eq!((played.report.status, played.given("of")), (CaseStatus::Failed, json!(["b", "a", "b"])));
}

#[tokio::test(start_paused = true)]
async fn a_held_undo_keeps_its_place() {
    let steps = json!([undoable("a", 1, json!({})), undoable("b", 1, json!({})), broken()]);
    let mut played = play(and(flow(steps), json!({ "policy": [{ "hold": "action.step == 'b/undo'" }] }))).await;
    assert_eq!(played.given("of"), json!([]));
    played.reply("r1", Reply::Approve).await;
    assert_eq!(played.given("of"), json!(["b", "a"]));
}

#[cfg(feature = "planning")]
#[tokio::test(start_paused = true)]
async fn a_result_that_two_plans_shared_is_undone_once() {
    let method = |name, n| json!({ "name": name, "steps": [undoable("pay", 1, json!({})), { "do": "write", "with": { "fails": true, "n": n } }] });
    let played = play(json!({ "tasks": { "job": { "methods": [method("m0", 0), method("m1", 1)] } }, "goals": { "g": { "task": "job" } } })).await;
    assert_eq!((played.given("out"), played.given("of")), (json!(["pay"]), json!(["pay"])));
}

#[cfg(feature = "planning")]
#[tokio::test(start_paused = true)]
async fn an_undo_may_be_a_task_and_a_retry_of_it_repeats_no_write() {
    let inner = json!([{ "id": "first", "do": "write" }, { "id": "second", "do": "read", "with": { "fails": true } }]);
    let steps = json!([{ "id": "a", "do": "write", "undo": { "do": "job" } }, broken()]);
    let mut played =
        play(and(flow(steps), json!({ "tasks": { "job": { "methods": [{ "name": "m", "steps": inner }] } } }))).await;
    played.reply("r1", Reply::Retry).await;
    assert_eq!(played.world.called(), ["a", "broken", "a/undo/first", "a/undo/second", "a/undo/second"]);
}

#[tokio::test(start_paused = true)]
async fn cancel_stops_reads_and_waits_lets_writes_finish_and_undoes_them() {
    let steps = json!([
        undoable("pay", 50, json!({})),
        { "id": "next", "do": "write" },
        { "do": "read", "with": { "first": ["hang"] }, "after": [] },
        { "do": "hook", "with": { "event": "never" }, "after": [] },
    ]);
    let world = World::default();
    let engine = world.builder(flow(steps)).build().unwrap();
    let handle = engine.start(case()).await.unwrap();
    tokio::time::sleep(Duration::from_millis(10)).await;
    handle.send(Cancel::new().by("Ada").reason("wrong order")).await.unwrap();
    let played = Played { report: handle.outcome().await.unwrap(), world, engine };

    insta::assert_snapshot!(played.trace().await);
    let report = &played.report;
    assert_eq!((report.status, report.goals[0].status), (CaseStatus::Cancelled, GoalStatus::Abandoned));
    assert_eq!(report.reason.as_deref(), Some("cancelled by Ada: wrong order"));
    let tokens: Vec<_> = played.world.ledger().calls.iter().map(|job| job.cancellation.is_cancelled()).collect();
    assert_eq!(tokens, [true, true, false]);
    handle.cancel().await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn cancel_waits_for_a_doubt_only_where_there_may_be_something_to_undo() {
    let lost = json!({ "with": { "first": ["lost"] }, "after": [] });
    let mut played =
        play(flow(json!([and(undoable("a", 1, json!({})), lost.clone()), and(json!({ "do": "write" }), lost)]))).await;
    played.send(Cancel::new()).await;
    assert_eq!(played.rows(), ["a in_doubt", "write cancelled"]);
    assert!(played.error("write").contains("may or may not have happened"));
    played.reply("r1", Reply::Output(json!("a"))).await;
    assert_eq!((played.report.status, played.given("of")), (CaseStatus::Cancelled, json!(["a"])));
}

#[tokio::test(start_paused = true)]
async fn a_case_that_has_ended_cannot_be_cancelled() {
    let played = play(flow(json!([{ "do": "read" }]))).await;
    assert_eq!(played.engine.send("c", Cancel::new()).await.unwrap_err(), Refusal::Ended(CaseStatus::Completed).into());
}

#[cfg(feature = "planning")]
#[tokio::test(start_paused = true)]
async fn shared_work_is_undone_once_whether_its_undo_is_on_the_action_or_on_a_task() {
    let in_task = json!({ "do": "pay", "undo": { "do": "write", "with": { "of": "${output}" } } });
    let action = undoable("pay", 1, json!({}));
    for (first, second) in [(&in_task, &in_task), (&action, &in_task), (&in_task, &action)] {
        let method = |n, pay| json!({ "name": format!("m{n}"), "steps": [pay, { "do": "write", "with": { "fails": true, "n": n } }] });
        let pay = json!({ "methods": [{ "name": "m", "steps": [{ "do": "write", "with": action["with"] }] }] });
        let tasks = json!({ "pay": pay, "job": { "methods": [method(0, first), method(1, second)] } });
        let played = play(json!({ "tasks": tasks, "goals": { "g": { "task": "job" } } })).await;
        assert_eq!((played.given("out"), played.given("of")), (json!(["pay"]), json!(["pay"])));
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_that_happened_or_may_have_is_never_left_out_of_the_undoing() {
    let idempotent = |with| and(undoable("pay", 1, json!({})), json!({ "do": "idempotent", "with": with }));
    let typed = json!({ "capabilities": { "idempotent": { "output": { "type": "string" } } } });
    assert_eq!(play(and(flow(json!([idempotent(json!({ "out": 7 }))])), typed)).await.given("of"), json!([7]));

    let unanswered = play(flow(json!([idempotent(json!({ "first": ["lost", "lost", "lost"] }))]))).await;
    assert_eq!(unanswered.rows(), ["pay in_doubt"]);

    // The cancel comes during the attempt, or between two.
    for (first, row) in [("well", "pay undone"), ("lost", "pay in_doubt")] {
        let world = World::default();
        let engine = world.builder(flow(json!([idempotent(json!({ "ms": 20, "first": [first] }))]))).build().unwrap();
        let handle = engine.start(case()).await.unwrap();
        tokio::time::sleep(Duration::from_millis(10)).await;
        handle.cancel().await.unwrap();
        assert_eq!(Played { report: handle.outcome().await.unwrap(), world, engine }.rows()[0], row);
    }
}
