//! Planning again from the facts as they are.

use planwright_common_spi::{Decomposition, PlanRevisionStrategy};
use planwright_engine_api::{
    ActionFailure, AdaptationCause, AdaptationContext, DagPlan, Fact, FinishedStep, Reflection, StepError, StepFailure,
};
use planwright_planning::HddlStrategy;
use serde_json::{Value, json};

use super::{post, show, steps};
use crate::request;

/// Revises the plan for `tasks`, of which the first `done` steps have completed, and after that the context has changed.
async fn revise(tasks: Value, done: usize, changes: Value, cause: AdaptationCause) -> Decomposition {
    let steps = steps(tasks.clone(), json!({})).await;
    let mut request = request(post(tasks, json!({})));
    steps[..done].iter().flat_map(|step| &step.gives).for_each(|fact| request.context.establish(fact));
    changes.as_object().unwrap().iter().for_each(|(key, value)| request.context.insert(key, value.clone()));
    let completed = steps[..done].iter().map(|it| FinishedStep::new(&it.id, it.target(), json!(it.with), json!(null)));
    let adaptation = AdaptationContext::new(request.goal.clone(), DagPlan::from_nodes(steps.clone()).unwrap(), cause);
    HddlStrategy::default().revise(&request, &adaptation.completed(completed.collect())).await
}

fn to_the_mill() -> Value {
    json!([["reach", "v1", "mill"]])
}

fn call() -> Value {
    json!({ "v": "v1", "from": "depot", "to": "mill" })
}

fn detour() -> Value {
    json!({ "road": [["depot", "mill"], ["depot", "ford"], ["ford", "mill"]] })
}

fn failed(input: Value, error: StepError) -> AdaptationCause {
    AdaptationCause::StepFailed(StepFailure::new("drive-v1-Depot-mill", "fleet.drive", error).input(input))
}

fn reflection() -> AdaptationCause {
    AdaptationCause::Reflection(Reflection::new(["it is late"]))
}

#[tokio::test]
async fn a_call_that_failed_is_left_out() {
    let of_action =
        AdaptationCause::ActionFailed(ActionFailure::new("fleet.drive", call(), StepError::failed("flood")));
    for cause in [failed(call(), StepError::failed("flood")), of_action] {
        assert_eq!(
            show(&revise(to_the_mill(), 0, detour(), cause.clone()).await),
            "drive-v1-Depot-ford[] drive-v1-ford-mill[drive-v1-Depot-ford]"
        );
        let reasons = show(&revise(to_the_mill(), 0, json!({}), cause).await);
        assert!(reasons.ends_with("`drive v1 depot mill` was left out, since it has failed"), "{reasons}");
    }
}

#[tokio::test]
async fn with_no_input_on_record_the_whole_action_is_left_out() {
    let reasons = show(&revise(to_the_mill(), 0, detour(), failed(json!(null), StepError::failed("denied"))).await);
    assert!(reasons.ends_with("`drive` was left out, since it has failed"), "{reasons}");
}

#[tokio::test]
async fn a_step_whose_need_was_unmet_is_planned_again_under_a_new_id() {
    let cause = failed(call(), StepError::unmet(Fact::new("at", ["v1", "depot"])));
    assert_eq!(show(&revise(to_the_mill(), 0, json!({}), cause).await), "drive-v1-Depot-mill-2[]");
}

#[tokio::test]
async fn a_plan_that_is_still_what_it_would_do_is_kept() {
    for done in 0..=2 {
        let tasks = json!([["visit", "v1", "mill"]]);
        assert_eq!(revise(tasks, done, json!({}), reflection()).await, Decomposition::Keep);
    }
}

#[tokio::test]
async fn a_plan_that_the_facts_have_left_behind_is_changed() {
    let moved = json!({ "at": [["v1", "ford"]], "road": [["ford", "mill"]] });
    assert_eq!(show(&revise(to_the_mill(), 0, moved, reflection()).await), "drive-v1-ford-mill[]");
    let same_call_on_other_grounds = json!({ "road": [], "ferry": ["mill"] });
    assert_eq!(
        show(&revise(to_the_mill(), 0, same_call_on_other_grounds, reflection()).await),
        "drive-v1-Depot-mill[]"
    );
    assert_eq!(show(&revise(to_the_mill(), 0, json!({ "at": [["v1", "mill"]] }), reflection()).await), "satisfied");
}
