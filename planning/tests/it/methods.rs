use std::sync::Arc;

use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy};
use planwright_engine_api::{Definition, FinishedStep, Goal, Method, Task};
use planwright_planning::MethodsStrategy;
use serde_json::{Value, json};

use crate::{request, show};

async fn decompose(request: &DecompositionRequest) -> Decomposition {
    MethodsStrategy::default().decompose(request).await
}

async fn plan(keys: Value) -> String {
    show(&decompose(&request(keys)).await)
}

/// A method whose steps, given by name, run one after the other.
fn method(name: &str, when: Option<&str>, steps: &[&str]) -> Value {
    json!({ "name": name, "when": when, "steps": steps.iter().map(|step| json!({ "do": step })).collect::<Value>() })
}

fn door(tasks: Value) -> Value {
    json!({
        "context": { "open": false },
        "capabilities": {
            "knock": {}, "unlock": { "effects": { "open": true } }, "enter": { "requires": "context.open" },
            "look": { "save": "open" }, "guess": { "effects": { "open": "${output.open}" } },
        },
        "tasks": tasks.as_object().unwrap().iter().map(|(name, methods)| (name, json!({ "methods": methods }))).collect::<Value>(),
    })
}

#[tokio::test]
async fn a_later_precondition_reopens_an_earlier_choice() {
    let case = door(json!({
        "main": [method("m", None, &["outer", "knock", "enter"])],
        "outer": [method("o", None, &["approach"])],
        "approach": [method("polite", None, &["knock"]), method("keyed", None, &["unlock"])],
    }));
    assert_eq!(plan(case).await, "m(outer=o(approach=keyed(unlock)) knock enter)");
}

#[tokio::test]
async fn the_effects_of_a_method_that_is_given_up_are_taken_back() {
    let mut case = door(json!({ "main": [
        method("first", None, &["unlock", "impossible"]),
        method("second", None, &["enter"]),
        method("third", None, &["knock"]),
    ] }));
    case["capabilities"]["impossible"] = json!({ "requires": "false" });
    assert_eq!(plan(case).await, "third(knock)");
}

#[tokio::test]
async fn a_step_sees_only_the_effects_of_steps_that_it_waits_for() {
    let beside = json!({ "name": "beside", "steps": [{ "do": "unlock" }, { "do": "enter", "after": [] }] });
    let behind = json!({ "name": "behind", "steps": [
        { "do": "enter", "after": ["knock"] }, { "do": "unlock", "after": [] }, { "do": "knock" }, { "do": "knock", "after": [] },
    ] });
    assert_eq!(plan(door(json!({ "main": [beside, behind] }))).await, "behind(enter unlock knock knock-2)");
}

#[tokio::test]
async fn writes_that_race_predict_nothing() {
    let case = json!({
        "context": { "n": 0 },
        "capabilities": { "add": { "effects": { "n": "${context.n + 1}" } }, "use": { "requires": "context.n == 2" } },
        "goals": { "g": { "steps": [{ "do": "add" }, { "do": "add", "after": [] }, { "do": "use", "after": ["add", "add-2"] }] } },
    });
    assert_eq!(plan(case).await, "steps(add add-2 use)");
}

#[tokio::test]
async fn a_guard_that_needs_a_result_leaves_its_task_until_it_is_ready() {
    for first in ["look", "guess"] {
        let case = door(json!({
            "main": [method("m", None, &[first, "decide", "enter"])],
            "decide": [method("in", Some("context.open"), &[]), method("out", None, &["unlock"])],
        }));
        assert_eq!(plan(case).await, format!("m({first} decide? enter)"));
    }
}

#[tokio::test]
async fn what_an_undecided_task_may_write_is_unknown_after_it() {
    let mut case = door(json!({
        "main": [method("m", None, &["look", "decide", "later"])],
        "decide": [method("in", Some("context.open"), &["fetch"]), method("out", None, &[])],
        "later": [method("has", Some("has(context.key)"), &[]), method("lacks", None, &[])],
    }));
    case["capabilities"]["fetch"] = json!({ "effects": { "key": 1 } });
    assert_eq!(plan(case).await, "m(look decide? later?)");
}

fn countdown(from: i64) -> Value {
    json!({
        "capabilities": { "say": {} },
        "tasks": { "count": { "methods": [
            { "name": "done", "when": "params.n == 0" },
            { "name": "on", "when": "params.n != 0", "steps": [{ "do": "say" }, { "do": "count", "with": { "n": "${params.n - 1}" } }] },
        ] } },
        "goals": { "g": { "steps": [{ "do": "count", "with": { "n": from } }] } },
    })
}

#[tokio::test]
async fn a_recursion_ends_by_its_parameters_or_at_the_limit() {
    assert_eq!(plan(countdown(2)).await, "steps(count=on(say count=on(say count=done())))");
    assert!(plan(countdown(190)).await.starts_with("steps(count=on("));
    assert!(plan(countdown(-1)).await.contains("more than 200 deep"));
}

#[tokio::test]
async fn no_plan_gives_each_methods_reason() {
    let mut case = door(json!({ "main": [
        method("shut", Some("context.open"), &[]),
        method("unreadable", Some("context.weather == 'dry'"), &[]),
        method("forbidden", None, &["unlock"]),
        method("blocked", None, &["enter"]),
        method("typed", None, &["count"]),
    ] }));
    case["capabilities"]["count"] =
        json!({ "input": { "properties": { "n": { "type": "integer" } } }, "with": { "n": "${context.open}" } });
    case["goals"] = json!({ "g": { "task": "main", "capabilities": ["enter", "count"] } });
    insta::assert_snapshot!(plan(case).await);
}

#[tokio::test]
async fn choices_that_cannot_matter_are_not_tried_in_every_combination() {
    let mut steps = vec!["approach"];
    steps.extend(["idle"; 60]);
    steps.push("enter");
    let case = door(json!({
        "main": [method("m", None, &steps)],
        "approach": [method("polite", None, &["knock"]), method("keyed", None, &["unlock"])],
        "idle": [method("one", None, &["knock"]), method("other", None, &["knock"])],
    }));
    assert!(plan(case).await.starts_with("m(approach=keyed(unlock) idle=one(knock)"));
}

#[tokio::test]
async fn a_plan_records_the_guards_that_chose_it() {
    let case =
        door(json!({ "main": [method("in", Some("context.open"), &[]), method("out", Some("!context.open"), &[])] }));
    let Decomposition::Planned(expansion) = decompose(&request(case)).await else { panic!("no plan") };
    let assumed: Vec<_> = expansion.assumes.iter().map(|it| (it.when.source(), it.held)).collect();
    assert_eq!(assumed, [("context.open", false), ("!context.open", true)]);
}

#[tokio::test]
async fn a_revision_skips_failed_methods_and_does_not_ask_again_for_what_is_done() {
    let mut request = request(door(json!({ "main": [method("a", None, &["knock"]), method("b", None, &["enter"])] })));
    let Decomposition::Planned(first) = decompose(&request).await else { panic!("no plan") };
    request.failed.push(Arc::new(first));
    assert!(show(&decompose(&request).await).starts_with("no plan"));

    request.reusable.push(FinishedStep::new("enter", "enter", json!({}), json!(null)));
    assert_eq!(show(&decompose(&request).await), "b(enter)");
}

#[tokio::test]
async fn a_write_whose_input_is_known_to_differ_is_not_one_that_is_done() {
    let capabilities = json!({
        "quote": { "risk": "read" },
        "pay": { "effects": { "paid": true } },
        "ship": { "requires": "has(context.paid)" },
    });
    let steps =
        json!([{ "do": "quote" }, { "do": "pay", "with": { "to": "Bo", "sum": "${steps.quote}" } }, { "do": "ship" }]);
    let mut request = request(json!({ "capabilities": capabilities, "goals": { "g": { "steps": steps } } }));
    request.reusable.push(FinishedStep::new("pay", "pay", json!({ "to": "Ada", "sum": 3 }), json!(null)));
    assert_eq!(show(&decompose(&request).await), "steps(quote pay ship)");
}

#[tokio::test]
async fn a_guard_that_the_checker_would_refuse_is_only_a_reason() {
    let unchecked = Definition::new("door").task(Task::new("main").method(Method::new("in").when("steps.a.ok")));
    let answer = show(&decompose(&DecompositionRequest::new(unchecked, Goal::new("g", "").task("main"))).await);
    assert!(answer.contains("its guard cannot be evaluated"), "{answer}");
}
