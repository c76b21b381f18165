use std::sync::Arc;

use planwright_common_spi::{Decomposed, Decomposition, DecompositionRequest, GoalDecomposer};
use planwright_engine_api::{AdaptationCause, AdaptationContext, DagPlan, GoalUnmet, PlanNode, Reflection};
use planwright_planning::DefaultGoalDecomposer;
use serde_json::{Value, json};

use crate::{request, show};

fn one_step(capability: &str) -> DagPlan {
    DagPlan::from_nodes(vec![PlanNode::leaf(capability, capability)]).unwrap()
}

fn decomposer() -> DefaultGoalDecomposer {
    DefaultGoalDecomposer::new()
        .strategy("stuck", |_: &DecompositionRequest| Decomposition::no_plan("no idea"))
        .strategy("wild", |_: &DecompositionRequest| one_step("teleport").into())
        .strategy("sound", |_: &DecompositionRequest| one_step("walk").into())
}

fn case(goal: Value, strategy: Value) -> DecompositionRequest {
    request(json!({ "capabilities": { "walk": {}, "run": {} }, "goals": { "g": goal }, "strategy": strategy }))
}

fn told(answer: Decomposed) -> String {
    format!("{}: {}", answer.strategy.as_deref().unwrap_or("none"), show(&answer.decomposition))
}

#[tokio::test]
async fn a_goal_gets_its_own_strategies_or_methods_or_the_cases_or_all_that_apply() {
    let written = json!([{ "do": "run" }]);
    for (goal, of_case, expected) in [
        (json!({ "steps": written, "strategy": "sound" }), json!("stuck"), "sound: (walk)"),
        (json!({ "steps": written }), json!("sound"), "methods: steps(run)"),
        (json!({ "description": "Go." }), json!("stuck"), "none: no plan: no idea"),
        (json!({ "description": "Go." }), json!(null), "sound: (walk)"),
    ] {
        assert_eq!(told(decomposer().decompose(&case(goal, of_case)).await), expected);
    }
}

#[tokio::test]
async fn each_strategy_that_fails_leaves_its_reason() {
    let request = case(json!({ "strategy": ["methods", "stuck", "wild", "absent"] }), json!(null));
    insta::assert_snapshot!(told(decomposer().decompose(&request).await));
}

#[tokio::test]
async fn a_revision_goes_to_the_reviser_and_never_repeats_a_failed_plan() {
    let mut request = case(json!({ "strategy": "sound" }), json!(null));
    request.failed.push(Arc::new(one_step("walk").into()));
    let cause = AdaptationCause::GoalUnmet(GoalUnmet::new("context.there", "it is late"));
    let adaptation = AdaptationContext::new(Arc::clone(&request.goal), one_step("walk"), cause);

    let afresh = told(decomposer().revise(&request, &adaptation).await);
    assert_eq!(afresh, "none: no plan: it proposed a plan that has already failed");

    let hurried =
        decomposer().reviser("sound", |_: &DecompositionRequest, _: &AdaptationContext| one_step("run").into());
    assert_eq!(told(hurried.revise(&request, &adaptation).await), "sound: (run)");
}

#[tokio::test]
async fn a_strategy_that_keeps_a_plan_has_the_last_word_unless_something_has_gone_wrong() {
    let request = case(json!({ "strategy": ["recall", "steady", "sound"] }), json!(null));
    let decomposer = decomposer()
        .reviser("steady", |_: &DecompositionRequest, _: &AdaptationContext| Decomposition::Keep)
        .reviser("sound", |_: &DecompositionRequest, _: &AdaptationContext| one_step("run").into());
    for (cause, expected) in [
        (AdaptationCause::Reflection(Reflection::new(["it is late"])), "steady: kept"),
        (AdaptationCause::GoalUnmet(GoalUnmet::new("context.there", "it is late")), "sound: (run)"),
    ] {
        let adaptation = AdaptationContext::new(Arc::clone(&request.goal), one_step("walk"), cause);
        assert_eq!(told(decomposer.revise(&request, &adaptation).await), expected);
    }
}
