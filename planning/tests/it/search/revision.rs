use std::sync::Arc;

use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy, PlanRevisionStrategy};
use planwright_engine_api::{
    AdaptationCause, AdaptationContext, DagPlan, Fact, FinishedStep, GoalUnmet, PlanNode, StepError, StepFailure,
};
use planwright_planning::SearchStrategy;
use serde_json::{Value, json};

use super::{case, counter, door, graph};
use crate::request;

fn failure(target: &str, input: Value) -> StepFailure {
    StepFailure::new(target, target, StepError::failed("it broke")).input(input)
}

fn done(target: &str, input: Value) -> FinishedStep {
    FinishedStep::new(target, target, input, json!(null))
}

fn unmet() -> AdaptationCause {
    AdaptationCause::GoalUnmet(GoalUnmet::new("false", "it is false"))
}

async fn revise(request: &DecompositionRequest, cause: AdaptationCause) -> Decomposition {
    let plan = DagPlan::from_nodes(vec![PlanNode::leaf("old", "old")]).unwrap();
    SearchStrategy::default().revise(request, &AdaptationContext::new(Arc::clone(&request.goal), plan, cause)).await
}

#[tokio::test]
async fn failed_actions_are_searched_around() {
    let mut request = request(door());
    let cause = AdaptationCause::StepFailed(failure("unlock", json!({})));
    assert_eq!(graph(&revise(&request, cause.clone()).await), "smash");

    request.failures.push(failure("smash", json!({})));
    insta::assert_snapshot!(graph(&revise(&request, cause).await), @"
    no plan: the goal requires `context.open`, and `smash`, which could provide it, has failed
    the goal requires `context.open`, and `unlock`, which could provide it, has failed
    ");
}

fn mirrors() -> DecompositionRequest {
    let capabilities = json!({
        "download": { "with": { "from": "${context.host}" }, "save": "file" },
        "switch": { "effects": { "host": "mirror" } },
        "post": { "save": "file", "cost": 5 },
    });
    request(case(json!({ "host": "main" }), capabilities, "has(context.file)"))
}

#[tokio::test]
async fn a_failure_rules_out_one_input_or_with_none_every_input() {
    for (input, expected) in [(json!({ "from": "main" }), "switch download<switch"), (json!(null), "post")] {
        let mut request = mirrors();
        request.failures.push(failure("download", input));
        assert_eq!(graph(&revise(&request, unmet()).await), expected);
    }
}

#[tokio::test]
async fn a_write_that_is_done_is_not_counted_on_again() {
    let mut mirrors = mirrors();
    mirrors.reusable.push(done("download", json!({ "from": "main" })));
    assert_eq!(graph(&revise(&mirrors, unmet()).await), "switch download<switch");

    let mut answers = Vec::new();
    for risk in ["read", "write"] {
        let mut counter = counter("context.n == 1");
        counter["capabilities"]["add"]["risk"] = json!(risk);
        let mut request = request(counter);
        request.reusable.push(done("add", json!({})));
        answers.push(graph(&revise(&request, unmet()).await));
    }
    assert_eq!(answers[0], "add");
    assert!(answers[1].ends_with("has run already, and a write is not repeated"), "{answers:?}");
}

#[tokio::test]
async fn a_write_whose_input_is_still_to_come_may_be_one_that_is_done() {
    let capabilities = json!({
        "quote": { "save": "price", "risk": "read" },
        "pay": { "with": { "sum": "${context.price}", "to": "Ada" }, "effects": { "paid": true } },
    });
    for (to, planned) in [("Ada", false), ("Bo", true)] {
        let mut request = request(case(json!({}), capabilities.clone(), "context.paid"));
        request.reusable.push(done("pay", json!({ "sum": 3, "to": to })));
        assert_eq!(matches!(revise(&request, unmet()).await, Decomposition::Planned(_)), planned);
    }
}

#[tokio::test]
async fn after_an_unmet_goal_each_plan_is_the_next_best_and_not_the_last_one_padded() {
    let capabilities = json!({
        "guess": { "save": "answer" },
        "log-in": { "effects": { "token": true } },
        "look-up": { "requires": "context.token", "save": "answer", "cost": 3 },
        "ask": { "save": "answer", "cost": 9 },
    });
    let mut request = request(case(json!({ "answer": 0 }), capabilities, "context.answer == 42"));
    let mut answers = Vec::new();
    for _ in 0..4 {
        let answer = revise(&request, unmet()).await;
        answers.push(graph(&answer));
        if let Decomposition::Planned(expansion) = answer {
            request.failed.push(Arc::new(expansion));
        }
    }
    let spent = "no plan: every plan for `context.answer == 42` has already failed";
    assert_eq!(answers, ["guess", "log-in look-up<log-in", "ask", spent]);
}

#[tokio::test]
async fn after_a_completed_step_the_plan_is_kept_unless_the_facts_call_for_another() {
    let mut request = request(counter("context.n == 3"));
    let Decomposition::Planned(first) = SearchStrategy::default().decompose(&request).await else { panic!("no plan") };
    let cause = AdaptationCause::StepCompleted(done("add", json!({})));
    let adaptation = AdaptationContext::new(Arc::clone(&request.goal), first.plan.unwrap(), cause)
        .completed(vec![done("add", json!({}))]);
    for (n, expected) in [(1, "kept"), (2, "add-2"), (3, "satisfied")] {
        request.context.insert("n", json!(n));
        assert_eq!(graph(&SearchStrategy::default().revise(&request, &adaptation).await), expected);
    }
}

#[tokio::test]
async fn an_action_that_failed_only_for_what_it_needs_may_be_planned_again() {
    let request = request(case(json!({}), json!({ "open": { "effects": { "in": true } } }), "context['in']"));
    for (unmet, is_planned) in [(None, false), (Some(Fact::new("unlocked", [""; 0])), true)] {
        let mut error = StepError::failed("it is locked");
        error.unmet = unmet.map(Arc::new);
        let cause = AdaptationCause::StepFailed(StepFailure::new("open", "open", error));
        assert_eq!(matches!(revise(&request, cause).await, Decomposition::Planned(_)), is_planned);
    }
}
