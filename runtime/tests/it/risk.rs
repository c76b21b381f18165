//! Classifiers, and holds that need several approvers.

use planwright_runtime::{Action, Answer, CaseStatus, Rating, Reply, Ruling, StepStatus};
use serde_json::{Value, json};

use crate::world::{World, and, case, flow, play, play_with};

/// The sum is the output of an earlier step, so no plan could tell it.
fn paying(sum: impl Into<Value>, more: Value) -> Value {
    let steps = json!([
        { "id": "look", "do": "read", "with": { "out": sum.into() } },
        { "id": "pay", "do": "write", "with": { "sum": "${steps.look}" } },
    ]);
    let by_sum = json!({
        "capabilities": ["write"],
        "medium": "action.input.sum > 10", "high": "action.input.sum > 100", "critical": "action.input.sum > 1000",
    });
    let round = json!({ "capabilities": ["write"], "high": "action.input.sum == 50", "reason": "suspiciously round" });
    and(and(flow(steps), json!({ "classifiers": { "sum": by_sum, "round": round } })), more)
}

fn two_of_three() -> Value {
    json!({ "policy": [{ "hold": "action.rating == 'critical'", "approvers": ["ada", "ben", "cy"], "quorum": 2 }] })
}

fn approval(by: &str) -> Answer {
    Answer::new("r1", Reply::Approve).by(by)
}

#[tokio::test(start_paused = true)]
async fn the_strictest_rating_counts_and_an_error_holds() {
    let mut lines = Vec::new();
    for sum in [json!(5), json!(20), json!(50), json!(500), json!(5000), json!("lots")] {
        let played = play(paying(sum.clone(), json!({}))).await;
        let reason = played.report.waiting.first().map_or("runs", |waiting| &waiting.reason);
        assert_eq!(played.world.called().contains(&"pay".to_owned()), reason == "runs");
        assert_eq!(played.report.step("look").unwrap().rating, None);
        lines.push(format!("{sum}: {:?}, {reason}", played.report.step("pay").unwrap().rating));
    }
    insta::assert_snapshot!(lines.join("\n"));
}

#[tokio::test(start_paused = true)]
async fn the_policy_and_guards_see_the_rating_and_allow_does_not_lift_it() {
    for (sum, rule, status) in [
        (20, json!({ "hold": "action.rating == 'medium'" }), StepStatus::Held),
        (5000, json!({ "deny": "action.rating == 'critical'" }), StepStatus::Failed),
        (500, json!({ "allow": "true" }), StepStatus::Held),
    ] {
        assert_eq!(play(paying(sum, json!({ "policy": [rule] }))).await.report.step("pay").unwrap().status, status);
    }
    let wary =
        |action: &Action<'_>| if action.rating > Rating::Low { Ruling::Deny("no".into()) } else { Ruling::Allow };
    let played = play_with(paying(20, json!({})), case(), |builder| builder.guard(wary)).await;
    assert_eq!(played.rows(), ["look completed", "pay failed"]);
}

#[tokio::test(start_paused = true)]
async fn a_program_s_classifier_may_rate_pass_fail_or_panic() {
    let own = |action: &Action<'_>| match action.input["sum"].as_u64() {
        Some(1) => Ok(Some((Rating::High, "a test payment".to_owned()))),
        Some(2) => Err("the list is away".into()),
        Some(3) => panic!("oops"),
        _ => Ok(None),
    };
    for (sum, reason) in [
        (1, Some("rated high by `own`: a test payment")),
        (2, Some("could not be rated by `own`: the list is away")),
        (3, Some("could not be rated by `own`: it panicked")),
        (4, None),
    ] {
        let played = play_with(paying(sum, json!({})), case(), |builder| builder.classifier("own", own)).await;
        assert_eq!(played.report.waiting.first().map(|waiting| waiting.reason.as_str()), reason);
    }
}

#[tokio::test(start_paused = true)]
async fn a_hold_needs_its_quorum_of_different_named_approvers() {
    let mut played = play(paying(5000, two_of_three())).await;
    let only = "the request `r1` is only for ada, ben, cy, and";
    assert_eq!(
        played.refusal(Answer::new("r1", Reply::Approve)).await,
        format!("{only} the answer does not say whom it is by")
    );
    assert_eq!(played.refusal(Answer::new("r1", Reply::Reject).by("eve")).await, format!("{only} not for eve"));

    played.send(approval("ada")).await;
    assert_eq!(played.refusal(approval("ada")).await, "ada has approved `r1` already, and it needs somebody else");
    let waiting = &played.report.waiting[0];
    assert_eq!(["ada", "ben", "eve"].map(|person| waiting.is_for(person)), [false, true, false]);
    assert_eq!(played.world.called(), ["look"]);

    played.send(approval("cy")).await;
    assert_eq!(played.report.status, CaseStatus::Completed);
    insta::assert_snapshot!(played.why("pay").await);
}

#[tokio::test(start_paused = true)]
async fn one_rejection_ends_it_and_every_rule_needs_its_own_quorum() {
    let mut played = play(paying(5000, two_of_three())).await;
    played.send(approval("ada")).await;
    played.send(Answer::new("r1", Reply::Reject).by("ben")).await;
    assert_eq!(played.error("pay"), "Rejected: rejected by ben");

    let rule = |approvers| json!({ "hold": "action.step == 'pay'", "approvers": approvers });
    let mut played = play(paying(5, json!({ "policy": [rule(json!(["ada", "ben"])), rule(json!(["cy"]))] }))).await;
    for (approver, status) in
        [("ada", CaseStatus::Waiting), ("ben", CaseStatus::Waiting), ("cy", CaseStatus::Completed)]
    {
        played.send(approval(approver)).await;
        assert_eq!(played.report.status, status);
    }
}

#[tokio::test(start_paused = true)]
async fn neither_a_classifier_s_error_nor_an_earlier_approval_gets_round_a_quorum() {
    assert_eq!(play(paying("lots", two_of_three())).await.report.waiting[0].quorums[0].needed, 2);

    let denying = json!({ "policy": [{ "deny": "action.rating == 'critical'", "reason": "too much" }] });
    assert!(play(paying("lots", denying)).await.report.waiting[0].reason.ends_with("it might be denied: too much"));

    let steps = json!([{ "do": "write" }, { "do": "read", "after": [], "with": { "out": true }, "save": "audit" }]);
    let policy = json!([
        { "hold": "action.capability == 'write'" },
        { "hold": "action.capability == 'write' && has(context.audit)", "approvers": ["ada", "ben"], "quorum": 2 },
    ]);
    let mut played = play(and(flow(steps), json!({ "policy": policy }))).await;
    played.send(approval("ada")).await;
    assert_eq!(
        (played.report.waiting[0].id.as_str(), &played.report.waiting[0].approved_by[..]),
        ("r2", &["ada".to_owned()][..])
    );
    played.send(Answer::new("r2", Reply::Approve).by("ben")).await;
    assert_eq!(played.report.status, CaseStatus::Completed);
}

#[tokio::test(start_paused = true)]
async fn a_plan_says_which_steps_a_classifier_will_or_may_hold() {
    let known = flow(json!([{ "id": "pay", "do": "write", "with": { "sum": 500 } }]));
    for (keys, certain) in [(paying(5, known), true), (paying(5, json!({})), false)] {
        let planned = World::default().builder(keys).build().unwrap().plan(case()).await.unwrap();
        assert_eq!(planned.report.step("pay").unwrap().foreseen.as_ref().unwrap().certain, certain);
    }
}

#[test]
fn ratings_are_not_compared_by_the_alphabet() {
    let error =
        World::default().builder(paying(5, json!({ "policy": [{ "hold": "action.rating >= 'high'" }] }))).build();
    assert!(error.unwrap_err().to_string().starts_with("policy[0].hold: a rating is text"));
}
