//! What the planners refuse for its size.

use std::sync::Arc;

use planwright_common_spi::{Decomposition, DecompositionStrategy, testing::ScriptedModel};
use planwright_planning::{LlmDecompositionStrategy, MethodsStrategy, SearchStrategy, hddl::Domain};
use serde_json::{Value, json};

use crate::{request, show};

#[tokio::test]
async fn methods_stop_at_the_limit_on_steps() {
    let task = |target, steps| json!({ "methods": [{ "name": "m", "steps": vec![json!({ "do": target }); steps] }] });
    let plan = async |rows| {
        let tasks = json!({ "main": task("row", rows), "row": task("act", 999) });
        MethodsStrategy::default().decompose(&request(json!({ "capabilities": { "act": {} }, "tasks": tasks }))).await
    };
    assert!(matches!(plan(250).await, Decomposition::Planned(_)));
    assert_eq!(show(&plan(251).await), "no plan: the plan has more than the limit of 250000 steps");
}

#[tokio::test]
async fn a_search_does_not_take_an_effect_that_is_too_large_for_one_that_is_still_to_come() {
    let request = request(json!({
        "context": { "text": "ab" },
        "capabilities": { "double": { "effects": { "text": "${context.text}${context.text}" } } },
        "goals": { "g": { "achieved": "context.text == ''" } },
    }));
    let answer = show(&SearchStrategy::default().decompose(&request).await);
    assert!(answer.starts_with("no plan"), "{answer}");
}

#[tokio::test]
async fn a_models_plan_may_have_so_many_parts_wherever_it_puts_them() {
    let many = Value::from(vec!["x"; 20_000]);
    for step in [
        json!({ "do": "act", "after": many }),
        json!({ "do": "act", "with": json!({ "list": many }).to_string() }),
        json!({ "do": "act", "with": { "text": "${x}".repeat(20_000) } }),
    ] {
        let goals = json!({ "g": { "description": "Act." } });
        let mut request = request(json!({ "capabilities": { "act": {} }, "goals": goals, "limits": { "repairs": 0 } }));
        request.model = Some(Arc::new(ScriptedModel::new().json(json!({ "steps": [step] }))));
        let answer = show(&LlmDecompositionStrategy::default().decompose(&request).await);
        assert!(answer.ends_with("the plan has more than the limit of 20000 values and references"), "{answer:.300}");
    }
}

fn fault_of(sections: impl Iterator<Item = String>) -> Option<String> {
    Domain::parse(&format!("(define (domain d) {})", String::from_iter(sections))).err().map(|fault| fault.message)
}

#[test]
fn a_domain_may_have_so_many_types() {
    let types = |count| fault_of((0..count).map(|id| format!("(:types t{id})")));
    assert_eq!(types(10_000), None);
    assert_eq!(types(10_001).unwrap(), "a domain may declare 10000 types, and this is one more");
}

#[test]
fn the_analysis_of_a_domain_is_bounded() {
    let link = |id: usize| {
        let method = format!("(:method m{id} :task (t{id}) :ordered-subtasks (and (a{id}) (t{})))", id - 1);
        format!("(:predicates (p{id})) (:action a{id} :effect (p{id})) (:task t{id}) {method}")
    };
    let chain = |links| fault_of((1..=links).map(link).chain(["(:action t0)".to_owned()]));
    assert_eq!(chain(50), None);
    assert_eq!(chain(5_000).unwrap(), "analysing these tasks takes more than the limit of 200000000 units of work");
}
