//! The `hddl` strategy: a context and tasks in, steps out.

mod bounds;
mod checking;
mod facts;
mod revising;

use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy, GoalDecomposer};
use planwright_engine_api::{Fact, PlanNode};
use planwright_planning::{DefaultGoalDecomposer, HddlStrategy, hddl::Domain};
use serde_json::{Value, json};

use crate::request;

const POST: &str = include_str!("post.hddl");

/// A definition over `post.hddl` whose goal has these tasks. `changes` replace values, by their JSON pointers.
fn post(tasks: Value, changes: Value) -> Value {
    let mut keys = json!({
        "name": "test",
        "context": {
            "at": [["v1", "depot"], ["v2", "depot"]],
            "road": [["depot", "mill"], ["mill", "quay"], ["depot", "ford"], ["ford", "quay"]],
        },
        "domains": { "post": { "text": POST, "actions": { "DRIVE": "fleet.drive", "log": null } } },
        "capabilities": { "fleet.drive": {}, "fill": {}, "all-clear": {}, "phone": {} },
        "goals": { "g": { "hddl": { "tasks": tasks } } },
    });
    for (pointer, value) in changes.as_object().into_iter().flatten() {
        *pointer.split('/').fold(&mut keys, |inner, key| &mut inner[key]) = value.clone();
    }
    keys
}

async fn decompose(tasks: Value, changes: Value) -> Decomposition {
    HddlStrategy::default().decompose(&request(post(tasks, changes))).await
}

async fn plan(tasks: Value, changes: Value) -> String {
    show(&decompose(tasks, changes).await)
}

async fn steps(tasks: Value, changes: Value) -> Vec<PlanNode> {
    match decompose(tasks, changes).await {
        Decomposition::Planned(expansion) => expansion.nodes().to_vec(),
        other => panic!("{other:?}"),
    }
}

/// Each step, with those that it waits for in brackets.
fn show(decomposition: &Decomposition) -> String {
    let Decomposition::Planned(expansion) = decomposition else { return crate::show(decomposition) };
    let step = |node: &PlanNode| format!("{}[{}]", node.id, node.after.join(" "));
    Vec::from_iter(expansion.nodes().iter().map(step)).join(" ")
}

fn words(facts: &[Fact]) -> String {
    Vec::from_iter(facts.iter().map(Fact::to_string)).join("; ")
}

fn two_trips() -> Value {
    json!([["reach", "v1", "mill"], ["reach", "v2", "ford"], ["reach", "v1", "quay"]])
}

#[tokio::test]
async fn a_step_has_its_capability_its_input_and_its_facts() {
    let steps = steps(json!([["reach", "v1", "mill"], ["log", "v1"]]), json!({})).await;
    assert_eq!(
        (steps[0].target(), json!(steps[0].with)),
        ("fleet.drive", json!({ "v": "v1", "from": "Depot", "to": "mill" }))
    );
    assert_eq!(words(&steps[0].needs), "at(v1, Depot); road(Depot, mill)");
    assert_eq!(words(&steps[0].gives), "not at(v1, Depot); at(v1, mill)");
    assert_eq!((steps[1].is_bookkeeping(), words(&steps[1].gives)), (true, "logged(v1)".to_owned()));
}

#[tokio::test]
async fn a_step_waits_only_for_those_that_share_a_changing_fact() {
    assert_eq!(
        plan(two_trips(), json!({})).await,
        "drive-v1-Depot-mill[] drive-v2-Depot-ford[] drive-v1-mill-quay[drive-v1-Depot-mill]"
    );
}

#[tokio::test]
async fn sequential_dispatch_gives_a_chain() {
    assert_eq!(
        plan(two_trips(), json!({ "dispatch": "sequential" })).await,
        "drive-v1-Depot-mill[] drive-v2-Depot-ford[drive-v1-Depot-mill] drive-v1-mill-quay[drive-v2-Depot-ford]"
    );
}

#[tokio::test]
async fn the_precondition_of_a_method_is_read_by_its_first_action() {
    assert_eq!(
        plan(json!([["park", "v1"], ["reach", "v1", "mill"]]), json!({})).await,
        "log-v1[] drive-v1-Depot-mill[log-v1]"
    );
}

#[tokio::test]
async fn an_empty_method_guards_the_next_action() {
    let stormy = json!({ "context/storm_warning": true });
    assert_eq!(plan(json!([["all-clear"], ["moor", "v1"]]), stormy).await, "all-clear[] log-v1[all-clear]");
}

#[tokio::test]
async fn an_action_with_no_effects_keeps_its_place_in_its_own_method() {
    assert_eq!(
        plan(json!([["visit", "v1", "mill"], ["visit", "v2", "mill"]]), json!({})).await,
        "log-v1[] phone-mill[log-v1] drive-v1-Depot-mill[phone-mill] \
         log-v2[] phone-mill-2[log-v2] drive-v2-Depot-mill[phone-mill-2]"
    );
    assert_eq!(
        plan(json!([["log", "v1"], ["log", "v2"], ["phone", "mill"], ["fill", "v3"]]), json!({})).await,
        "log-v1[] log-v2[] phone-mill[log-v1 log-v2] fill-v3[phone-mill]"
    );
}

#[tokio::test]
async fn what_a_capability_does_with_the_context_orders_its_steps_too() {
    let tasks = json!([["fill", "v3"], ["reach", "v1", "mill"], ["all-clear"]]);
    assert_eq!(plan(tasks.clone(), json!({})).await, "fill-v3[] drive-v1-Depot-mill[] all-clear[]");
    let changes =
        json!({ "capabilities/fill/save": "road", "capabilities/all-clear/requires": "size(context.at) > 0" });
    assert_eq!(plan(tasks, changes).await, "fill-v3[] drive-v1-Depot-mill[fill-v3] all-clear[drive-v1-Depot-mill]");
}

#[tokio::test]
async fn tasks_and_goal_are_templates() {
    let changes = json!({ "context/vans": ["v1", "v2"] });
    let tasks = json!("${context.vans.map(v, ['reach', v, params.to])}");
    let mut request = request(post(tasks, changes));
    request.params = json!({ "to": "mill" }).into();
    assert_eq!(show(&HddlStrategy::default().decompose(&request).await), "drive-v1-Depot-mill[] drive-v2-Depot-mill[]");

    for van in ["v8", "v9"] {
        let goal = json!([["has-fuel", "${context.pick}"]]);
        let changes = json!({ "context/van": ["v8", "v9"], "context/pick": van, "goals/g/hddl/goal": goal });
        assert_eq!(plan(json!([["fill-one"]]), changes).await, format!("fill-{van}[]"));
    }
}

#[tokio::test]
async fn tasks_that_need_no_action_are_already_satisfied() {
    assert_eq!(plan(json!([["reach", "v1", "depot"]]), json!({})).await, "satisfied");
    assert_eq!(plan(json!([]), json!({})).await, "satisfied");
}

#[tokio::test]
async fn an_action_outside_the_goals_capabilities_is_not_used() {
    let reasons =
        plan(json!([["reach", "v1", "mill"]]), json!({ "goals/g/capabilities": ["fill", "phone", "all-clear"] })).await;
    assert!(reasons.ends_with("`drive` was left out, since the goal may not use `fleet.drive`"), "{reasons}");
}

#[tokio::test]
async fn a_goal_picks_its_domain() {
    let other = "(define (domain other) (:action fill :parameters (?v)))";
    let first_fact = async |domain| {
        let changes = json!({ "domains/other": { "text": other }, "goals/g/hddl/domain": domain });
        words(&steps(json!([["fill", "v1"]]), changes).await[0].gives)
    };
    assert_eq!([first_fact("post").await, first_fact("other").await], ["has_fuel(v1)", ""]);
}

#[tokio::test]
async fn a_domain_can_be_given_from_rust() {
    let strategy = HddlStrategy::default().domain("post", Domain::parse(POST).unwrap());
    let request = request(post(json!([["reach", "v1", "mill"]]), json!({ "domains/post/text": null })));
    assert_eq!(strategy.check(&request.definition), []);
    assert_eq!(show(&strategy.decompose(&request).await), "drive-v1-Depot-mill[]");
}

#[tokio::test]
async fn it_comes_between_search_and_llm_and_applies_to_goals_that_have_hddl() {
    let decomposer = DefaultGoalDecomposer::new();
    assert_eq!(decomposer.strategies(), ["methods", "search", "hddl", "recall", "llm", "intents"]);
    assert_eq!(decomposer.decompose(&request(post(two_trips(), json!({})))).await.strategy.unwrap(), "hddl");
    let without: DecompositionRequest = request(post(json!([]), json!({ "goals/g": { "description": "Rest." } })));
    assert!(!HddlStrategy::default().applies(&without));
}
