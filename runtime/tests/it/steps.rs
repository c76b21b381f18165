//! Written plans: order, attempts, doubts and approvals. None of this needs the feature `planning`.

use planwright_runtime::{Answer, CaseStatus, EngineError, Refusal, Reply, WaitingKind};
use serde_json::{Value, json};

use crate::world::{and, answer, flow, play};

fn step(id: &str, capability: &str, with: Value) -> Value {
    json!({ "id": id, "do": capability, "with": with })
}

fn free(id: &str, capability: &str, with: Value) -> Value {
    and(step(id, capability, with), json!({ "after": [] }))
}

#[tokio::test(start_paused = true)]
async fn a_step_starts_when_its_own_dependencies_are_done() {
    let join = json!({ "id": "join", "do": "write", "with": { "out": "${steps.slow + steps.second}" }, "save": "sum" });
    let played = play(flow(json!([
        step("slow", "read", json!({ "ms": 100, "out": 1 })),
        free("first", "read", json!({ "ms": 10, "out": 2 })),
        step("second", "read", json!({ "ms": 10, "out": "${steps.first * 10}" })),
        join,
    ])))
    .await;
    assert_eq!((played.started("second"), &played.report.context["sum"]), (10, &json!(21)));
    insta::assert_snapshot!(played.trace().await);
}

#[tokio::test(start_paused = true)]
async fn the_limit_on_parallel_steps_holds() {
    let steps: Value = ["a", "b", "c"].map(|id| free(id, "read", json!({ "ms": 10 }))).into();
    for (parallel, last_start) in [(3, 0), (2, 10), (1, 20)] {
        let played = play(and(flow(steps.clone()), json!({ "limits": { "parallel": parallel } }))).await;
        assert_eq!(played.started("c"), last_start);
    }
}

#[tokio::test(start_paused = true)]
async fn sequential_dispatch_runs_one_step_at_a_time_across_goals() {
    let goal = |id| json!({ "steps": [step(id, "read", json!({ "ms": 10 }))] });
    for (dispatch, second_start) in [("parallel", 0), ("sequential", 10)] {
        let played = play(json!({ "goals": { "x": goal("a"), "y": goal("b") }, "dispatch": dispatch })).await;
        assert_eq!(played.started("b"), second_start);
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_cancels_its_dependants_and_spares_other_branches() {
    let played = play(flow(json!([
        step("bad", "write", json!({ "fails": true })),
        step("next", "write", json!({})),
        step("last", "write", json!({})),
        free("other", "write", json!({ "ms": 50 })),
        step("more", "write", json!({})),
    ])))
    .await;
    assert_eq!(played.rows(), ["bad failed", "next cancelled", "last cancelled", "other completed", "more completed"]);
    assert_eq!(played.report.reason.as_deref(), Some("goal `main`: step `bad` failed: broke down"));
}

#[tokio::test(start_paused = true)]
async fn goals_that_share_a_write_go_by_priority_and_others_side_by_side() {
    let goal = |priority, id, capability| json!({ "priority": priority, "steps": [step(id, capability, json!({ "ms": 10 }))] });
    let played = play(json!({
        "goals": { "low": goal(1, "low", "write"), "reader": goal(0, "reader", "read") },
        "agents": { "chief": { "goals": { "high": goal(9, "high", "write"), "peer": goal(9, "peer", "read") } } },
    }))
    .await;
    assert_eq!(["high", "peer", "reader", "low"].map(|id| played.started(id)), [0, 0, 0, 10]);
    assert_eq!(played.world.ledger().calls[0].agent, "chief");
}

#[tokio::test(start_paused = true)]
async fn retries_back_off_under_one_key_until_the_attempts_are_spent() {
    let case = |attempts| {
        let steps = json!([step("a", "write", json!({ "first": vec!["again"; 11] })), step("b", "write", json!({}))]);
        and(flow(steps), json!({ "capabilities": { "write": { "attempts": attempts } } }))
    };
    let spent = play(case(2)).await;
    assert_eq!((spent.world.called().len(), spent.error("a").as_str()), (2, "Failed: busy (attempt 2 of 2)"));

    let played = play(case(12)).await;
    let mut keys: Vec<_> = played.world.ledger().calls.into_iter().map(|job| job.idempotency_key).collect();
    keys.dedup();
    assert_eq!((played.report.status, keys.len()), (CaseStatus::Completed, 2));
    assert_ne!(spent.world.ledger().calls[0].idempotency_key, keys[0]);
    // Nine waits double from 100 ms, each up to a quarter longer; the last two are capped at 30 s.
    assert!((111_100..=123_900).contains(&played.started("b")), "{}", played.started("b"));
}

#[tokio::test(start_paused = true)]
async fn a_timeout_is_retried_only_where_that_is_safe() {
    let case = |keys| {
        and(flow(json!([step("a", "write", json!({ "ms": 2000 }))])), json!({ "capabilities": { "write": keys } }))
    };
    assert_eq!(play(case(json!({ "timeout": "3s" }))).await.rows(), ["a completed"]);
    assert_eq!(play(case(json!({ "timeout": "1s" }))).await.rows(), ["a in_doubt"]);
    let repeated = play(case(json!({ "timeout": "1s", "repeatable": true }))).await;
    assert_eq!(repeated.error("a"), "Timeout: it timed out after 1s (attempt 3 of 3)");
}

fn doubtful() -> Value {
    let steps = json!([
        step("pay", "write", json!({ "first": ["lost"], "out": 1 })),
        step("use", "read", json!({ "out": "${steps.pay}" }))
    ]);
    and(
        flow(steps),
        json!({ "capabilities": { "write": { "output": { "type": "integer" }, "effects": { "paid": true } } } }),
    )
}

#[tokio::test(start_paused = true)]
async fn a_doubt_is_settled_in_one_of_three_ways() {
    for (reply, called, output) in [
        (Reply::Output(json!(7)), vec!["pay", "use"], json!(7)),
        (Reply::Retry, vec!["pay", "pay", "use"], json!(1)),
        (Reply::Fail, vec!["pay"], json!(null)),
    ] {
        let mut played = play(doubtful()).await;
        assert_eq!((played.report.status, played.report.waiting[0].kind), (CaseStatus::Waiting, WaitingKind::InDoubt));
        played.reply("r1", reply).await;
        assert_eq!(
            (played.world.called(), &*played.report.goals[0].output),
            (called.iter().map(|it| it.to_string()).collect(), &output)
        );
        assert_eq!(played.report.context.contains_key("paid"), !output.is_null());
    }
}

#[tokio::test(start_paused = true)]
async fn an_answer_that_does_not_fit_is_refused_and_changes_nothing() {
    let mut played = play(doubtful()).await;
    let engine = played.engine.clone();
    let refusal = async |request, reply| match engine.send("c", Answer::new(request, reply)).await {
        Err(EngineError::Refused(refusal)) => refusal,
        other => panic!("{other:?}"),
    };
    assert!(matches!(refusal("r9", Reply::Retry).await, Refusal::UnknownRequest(_)));
    assert!(matches!(refusal("r1", Reply::Approve).await, Refusal::NeedsSettling(_)));
    assert!(matches!(refusal("r1", Reply::Output(json!("text"))).await, Refusal::UnusableOutput(_)));
    assert_eq!(engine.report("c").await.unwrap(), played.report);
    played.reply("r1", Reply::Fail).await;
    assert!(matches!(refusal("r1", Reply::Retry).await, Refusal::Closed(_)));
}

#[tokio::test(start_paused = true)]
async fn real_values_are_held_to_schemas_and_preconditions() {
    let capabilities = json!({
        "takes": { "input": { "properties": { "n": { "type": "integer" } } } },
        "gives": { "output": { "type": "integer" } },
        "needs": { "requires": "context.text == 'yes'" },
    });
    let deep = (0..101).fold(json!(1), |inner, _| json!([inner]));
    let after_text = |id, with| and(step(id, id, with), json!({ "after": ["text"] }));
    let steps = json!([
        and(step("text", "read", json!({ "out": "no" })), json!({ "save": "text" })),
        after_text("takes", json!({ "n": "${steps.text}" })),
        after_text("gives", json!({ "out": "seven" })),
        after_text("needs", json!({})),
        after_text("read", json!({ "out": deep })),
    ]);
    let played = play(and(flow(steps), json!({ "capabilities": capabilities }))).await;
    assert_eq!(played.world.called(), ["text", "gives"]);
    insta::assert_snapshot!(["takes", "gives", "needs", "read"].map(|id| played.error(id)).join("\n"));
}

#[tokio::test(start_paused = true)]
async fn an_approval_covers_the_input_that_was_shown() {
    let steps = json!([
        step("send", "send", json!({ "to": "${context.to}" })),
        and(free("change", "read", json!({ "out": "Eve" })), json!({ "save": "to" })),
    ]);
    let keys = json!({ "context": { "to": "Ada" }, "capabilities": { "send": { "risk": "irreversible" } } });
    let mut played = play(and(flow(steps), keys)).await;
    assert_eq!(played.rows(), ["send held", "change completed"]);
    played.reply("r1", Reply::Approve).await;
    assert_eq!(*played.report.step("send").unwrap().output, json!({ "to": "Ada" }));
}

#[tokio::test(start_paused = true)]
async fn a_rejection_ends_its_goal_and_closes_its_other_requests() {
    let steps = json!([free("a", "write", json!({})), free("b", "write", json!({})), step("c", "read", json!({}))]);
    let mut played = play(and(flow(steps), json!({ "policy": [{ "hold": "action.risk == 'write'" }] }))).await;
    played.report = answer(&played.engine, Answer::new("r1", Reply::Reject).by("Ada").reason("too dear")).await;
    assert_eq!(played.rows(), ["a failed", "b cancelled", "c cancelled"]);
    assert_eq!((played.error("a").as_str(), played.report.waiting.len()), ("Rejected: rejected by Ada: too dear", 0));
}

#[tokio::test(start_paused = true)]
async fn a_short_expiry_is_slept_through_and_a_long_one_lets_the_case_go() {
    let case =
        |expires| and(flow(json!([{ "do": "write" }])), json!({ "policy": [{ "hold": "true", "expires": expires }] }));
    assert_eq!(play(case("30s")).await.error("write"), "Timeout: nobody approved it before the request expired");
    assert_eq!(play(case("3d")).await.report.status, CaseStatus::Waiting);
}

#[tokio::test(start_paused = true)]
async fn achieved_is_checked_before_the_plan_and_after_it() {
    let case = |done, capability| {
        let goal = json!({ "achieved": "context.done", "steps": [{ "do": capability }] });
        json!({ "context": { "done": done }, "capabilities": { "finish": { "effects": { "done": true } } }, "goals": { "g": goal } })
    };
    let already = play(case(true, "finish")).await;
    assert_eq!((already.report.status, already.world.called().len()), (CaseStatus::Completed, 0));
    assert_eq!(play(case(false, "finish")).await.report.status, CaseStatus::Completed);
    let unmet = play(case(false, "write")).await.report.reason;
    assert_eq!(unmet.as_deref(), Some("goal `g`: the plan ran to its end, but `context.done` is false"));
}

#[cfg(not(feature = "planning"))]
#[tokio::test(start_paused = true)]
async fn without_planning_a_task_has_no_plan_and_says_why() {
    let played =
        play(and(flow(json!([{ "do": "t" }])), json!({ "tasks": { "t": { "methods": [{ "name": "m" }] } } }))).await;
    assert!(played.report.reason.unwrap().contains("this engine has no decomposer"));
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_may_have_done_the_work_is_retried_whatever_has_become_of_its_precondition() {
    let steps = json!([
        { "do": "idempotent", "with": { "first": ["lost"], "ms": 10 } },
        { "do": "read", "with": { "out": false }, "save": "ok", "after": [] },
    ]);
    let keys = json!({ "context": { "ok": true }, "capabilities": { "idempotent": { "repeatable": true, "requires": "context.ok" } } });
    assert_eq!(play(and(flow(steps.clone()), keys.clone())).await.rows()[0], "idempotent completed");
    let denying = and(keys, json!({ "policy": [{ "deny": "!context.ok" }] }));
    assert_eq!(play(and(flow(steps), denying)).await.rows()[0], "idempotent in_doubt");
}

#[tokio::test(start_paused = true)]
async fn a_goal_that_a_higher_one_has_achieved_while_it_waited_does_not_run() {
    let goal = |priority| json!({ "priority": priority, "achieved": "has(context.open)", "steps": [{ "do": "write", "save": "open" }] });
    let played = play(json!({ "goals": { "high": goal(1), "low": goal(0) } })).await;
    assert_eq!((played.report.status, played.world.called().len()), (CaseStatus::Completed, 1));
}
