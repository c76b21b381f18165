//! Revisions of a plan that finds an order, pays it and tells everyone.

use std::sync::Arc;

use planwright_common_spi::{ModelRequest, PlanRevisionStrategy, testing::ScriptedModel};
use planwright_engine_api::{
    AdaptationCause, AdaptationContext, DagPlan, FinishedStep, Flow, GoalUnmet, Likeness, PlanNode, StepError,
    StepFailure,
};
use planwright_planning::LlmDecompositionStrategy as Llm;
use serde_json::{Value, json};

use super::{answering, last_words, shop, steps};

fn found() -> FinishedStep {
    FinishedStep::new("find", "find", json!({ "who": "Ada" }), json!({ "total": 12, "items": vec!["tea"; 900] }))
}

fn declined(sum: u32) -> StepFailure {
    let error = StepError::failed(format!("the bank declined {sum}"));
    StepFailure::new("pay", "pay", error).input(json!({ "account": "hidden", "sum": sum }))
}

/// What remains of the plan, under other ids.
fn the_rest() -> Value {
    json!([{ "id": "x", "do": "pay", "with": { "sum": "${steps.find.total}" }, "after": ["find"] }, { "do": "tell-all" }])
}

async fn revise(cause: AdaptationCause, model: ScriptedModel) -> (String, Vec<ModelRequest>) {
    let plan = DagPlan::from_nodes(vec![
        PlanNode::leaf("find", "find").with("who", "Ada"),
        PlanNode::leaf("pay", "pay").with("sum", "${steps.find.total}").after(["find"]),
        PlanNode::leaf("tell", "tell-all").after(["pay"]),
    ]);
    let (plan, mut request) = (plan.unwrap(), shop(json!({})));
    request.model = Some(Arc::new(model.clone()));
    request.failed.push(Arc::new(plan.clone().into()));
    request.remainders.push(Likeness::of_part(&plan, |position| position > 0));
    if let AdaptationCause::StepFailed(failure) = &cause {
        request.failures = vec![declined(99), failure.clone()];
    }
    let adaptation = AdaptationContext::new(Arc::clone(&request.goal), plan, cause).completed(vec![found()]);
    (steps(&Llm::default().max_value_bytes(200).revise(&request, &adaptation).await), model.finish())
}

#[tokio::test]
async fn the_model_hears_what_failed_and_may_build_on_what_completed() {
    let again = json!([{ "do": "find", "with": { "who": "${steps.find.items[0]}" }, "after": ["find"] }]);

    let (plan, asked) = revise(AdaptationCause::StepFailed(declined(12)), answering([again])).await;

    assert_eq!(plan, r#"find-2=find{"who":"${steps.find.items[0]}"}[]"#);
    assert!(!asked[0].to_string().contains("hidden"));
    insta::assert_snapshot!(last_words(&asked[0]));
}

#[tokio::test]
async fn after_a_setback_these_answers_go_back() {
    for (answer, why) in [
        (the_rest(), "this plan has already failed"),
        (json!([]), "the plan has no steps"),
        (json!([{ "id": "find", "do": "tell-all" }]), "`find` has completed"),
        (json!([{ "do": "tell-all", "with": { "v": "${steps.find.items[900]}" } }]), "there is no `${steps.find."),
        (json!([{ "do": "tell-all", "with": { "v": "${steps.pay.x}" } }]), "`pay`, which is not a step"),
    ] {
        let cause = AdaptationCause::GoalUnmet(GoalUnmet::new("context.paid", "nothing is paid"));
        let (plan, asked) = revise(cause, answering([answer, json!([{ "do": "tell-all" }])])).await;
        assert_eq!(plan, "tell-all=tell-all{}[]");
        assert!(last_words(&asked[0]).contains("nothing is paid"));
        assert!(last_words(&asked[1]).contains(why), "{}", last_words(&asked[1]));
    }
}

#[tokio::test]
async fn after_a_completed_step_the_rest_may_be_kept_changed_or_dropped() {
    let changed = json!([{ "do": "tell-all" }]);
    for (answer, expected) in [(the_rest(), "kept"), (changed, "tell-all=tell-all{}[]"), (json!([]), "satisfied")] {
        let (outcome, asked) = revise(AdaptationCause::StepCompleted(found()), answering([answer])).await;
        assert_eq!(outcome, expected);
        insta::allow_duplicates!(insta::assert_snapshot!("review", last_words(&asked[0])));
    }
}

#[tokio::test]
async fn loops_are_shown_and_a_completed_one_has_given_a_list() {
    let over = |list: Value| {
        let mut flow = Flow::default();
        flow.for_each = Some(list.into());
        flow
    };
    let plan = DagPlan::from_nodes(vec![
        PlanNode::leaf("all", "find").with("who", "${item}").with_flow(over(json!(["Ada", "Bo"]))),
        PlanNode::leaf("pay", "pay").with("sum", "${item.total}").with_flow(over(json!("${steps.all}"))),
    ]);
    let all = FinishedStep::new("all", "find", json!(["Ada", "Bo"]), json!([{ "total": 12 }, { "total": 3 }]));
    let pay = |sum| json!([{ "do": "pay", "with": { "sum": sum } }]);
    let model = answering([pay("${steps.all.total}"), pay("${steps.all[1].total}")]);
    let mut request = shop(json!({}));
    request.model = Some(Arc::new(model.clone()));
    let cause = AdaptationCause::StepFailed(declined(12));
    let adaptation = AdaptationContext::new(Arc::clone(&request.goal), plan.unwrap(), cause).completed(vec![all]);

    let revised = steps(&Llm::default().revise(&request, &adaptation).await);

    let asked = model.finish();
    assert_eq!(revised, r#"pay=pay{"sum":"${steps.all[1].total}"}[]"#);
    assert!(last_words(&asked[1]).contains("there is no `${steps.all.total}`"));
    insta::assert_snapshot!(last_words(&asked[0]));
}
