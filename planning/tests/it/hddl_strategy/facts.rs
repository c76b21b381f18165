//! How the context becomes facts and objects.

use serde_json::json;

use super::{plan, steps, words};

#[tokio::test]
async fn a_key_may_differ_in_case_and_hyphens_and_is_written_back_as_it_is() {
    for key in ["Storm-Warning", "storm_warning", "STORM-WARNING"] {
        let stormy = json!({ format!("context/{key}"): true });
        assert!(plan(json!([["calm"]]), stormy.clone()).await.starts_with("no plan"));
        assert_eq!(words(&steps(json!([["all-clear"]]), stormy).await[0].gives), format!("not {key}"));
    }
    assert_eq!(words(&steps(json!([["all-clear"]]), json!({})).await[0].gives), "not Storm_Warning");
    for calm in [json!(false), json!(null)] {
        assert_eq!(plan(json!([["calm"]]), json!({ "context/storm_warning": calm })).await, "satisfied");
    }
}

#[tokio::test]
async fn of_alternatives_a_step_needs_the_one_that_held() {
    let steps = steps(json!([["drive", "v1", "depot", "isle"]]), json!({ "context/ferry": ["isle"] })).await;
    assert_eq!(words(&steps[0].needs), "at(v1, Depot); ferry(isle)");
}

#[tokio::test]
async fn an_object_has_the_most_specific_type_that_anything_implies() {
    assert!(plan(json!([["fill-one"]]), json!({})).await.starts_with("no plan"));
    for key in ["context/van", "context/has_fuel"] {
        assert_eq!(plan(json!([["fill-one"]]), json!({ key: ["V2"] })).await, "fill-v2[]");
    }
}

#[tokio::test]
async fn an_object_of_two_types_is_of_one_below_both() {
    let text = "(define (domain d) (:types duck - car duck - boat) (:predicates (floats ?b - boat) (rolls ?c - car))
        (:task t) (:method m :parameters (?d - duck) :task (t) :subtasks (fill ?d)) (:action fill :parameters (?d)))";
    let changes = json!({ "domains/post": { "text": text }, "context": { "floats": ["a", "b"], "rolls": ["b"] } });
    assert_eq!(plan(json!([["t"]]), changes).await, "fill-b[]");
}

#[tokio::test]
async fn a_key_that_names_a_type_and_a_predicate_is_the_predicates() {
    let text = "(define (domain d) (:types door) (:predicates (door ?a ?b))
        (:action fill :parameters (?a ?b) :precondition (door ?a ?b)))";
    let changes = json!({ "domains/post": { "text": text }, "context": { "door": [["a", "b"]] } });
    assert_eq!(plan(json!([["fill", "a", "b"]]), changes).await, "fill-a-b[]");
}

#[tokio::test]
async fn a_name_may_be_any_text() {
    let steps = steps(json!([["fill", "${context.name}"]]), json!({ "context/name": "a/b ${c}" })).await;
    assert_eq!(steps[0].id, "fill-a_b_${c}");
    assert_eq!(steps[0].with.render(&planwright_engine_api::Context::default()).unwrap(), json!({ "v": "a/b ${c}" }));
}

#[tokio::test]
async fn a_malformed_value_is_named_with_the_shape_that_was_expected() {
    let mut reasons = Vec::new();
    for changes in [
        json!({ "context/at": "depot" }),
        json!({ "context/at": [["v1", "depot"], ["v2"]] }),
        json!({ "context/at": [["v1", 7]] }),
        json!({ "context/ferry": [["isle", "quay"]] }),
        json!({ "context/ferry": true }),
        json!({ "context/storm_warning": [] }),
        json!({ "context/van": "v1" }),
        json!({ "context/van": [3] }),
        json!({ "context/ferry": ["v1"] }),
        json!({ "context/parcel": ["depot"] }),
        json!({ "context/has-fuel": [], "context/has_fuel": [] }),
        json!({ "context/todo": "reach" }),
        json!({ "context/todo": [[]] }),
        json!({ "context/todo": [["raech", "v1", "mill"]] }),
        json!({ "context/todo": [["reach", "v1"]] }),
        json!({ "context/todo": [["reach", "mill", "v1"]] }),
        json!({}),
    ] {
        reasons.push(plan(json!("${context.todo}"), changes).await);
    }
    insta::assert_snapshot!(reasons.join("\n"));
}
