//! The `recall` strategy: a precedent and a goal in, and the adapted plan or the reason out.

mod choosing;
mod facts;
mod values;
mod wording;

use std::sync::Arc;

use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy};
use planwright_engine_api::{DagPlan, Definition, Expansion, Goal, PlanNode, Precedent, Step};
use planwright_planning::RecallStrategy;
use serde_json::{Value, json};

fn desk() -> Definition {
    let input = |properties: Value| json!({ "input": { "properties": properties } });
    let capabilities = json!({
        "find": {}, "move": {}, "say": {}, "translate": {}, "close_account": {}, "cancel": {},
        "refund": input(json!({ "order": { "type": "integer" }, "amount": { "type": "number", "maximum": 5000 } })),
        "triage": input(json!({
            "priority": { "enum": ["low", "high", "very_high"] },
            "when": { "enum": ["before", "after"] },
            "way": { "enum": ["upgrade", "downgrade"] },
        })),
        "notify": { "with": { "to": "${context.contact}" } },
        "weigh": { "worker": { "value": "${context.weight}" } },
        "ship": { "requires": "context.stock > 0" },
    });
    serde_json::from_value(json!({ "name": "desk", "capabilities": capabilities })).unwrap()
}

/// A goal from its description, or from an object with the keys of a goal, its `params` and its `context`.
fn request(mut goal: Value) -> DecompositionRequest {
    if goal.is_string() {
        goal = json!({ "description": goal });
    }
    let mut take = |key| goal.as_object_mut().unwrap().remove(key).unwrap_or_else(|| json!({}));
    let (params, context) = (take("params"), take("context"));
    let goal: Goal = serde_json::from_value(goal).unwrap();
    let context = context.as_object().cloned().unwrap().into_iter().collect();
    let mut request = DecompositionRequest::with_context(desk().into(), goal.into(), context);
    request.params = Arc::new(params);
    request
}

/// A plan from written steps, or from an object that gives each capability its input.
fn plan(steps: &Value) -> DagPlan {
    let steps = match steps.as_object() {
        Some(calls) => calls.iter().map(|(name, with)| json!({ "do": name, "with": with })).collect(),
        None => steps.clone(),
    };
    let steps: Vec<Step> = serde_json::from_value(steps).unwrap();
    DagPlan::from_nodes(PlanNode::from_steps(&steps, &desk())).unwrap()
}

fn precedent(id: &str, goal: impl Into<Value>, steps: &Value) -> Precedent {
    let then = request(goal.into());
    Precedent::new(id, &then.goal, then.params, then.context.to_map(), Expansion::from(plan(steps)))
}

async fn recall(precedents: impl Into<Arc<[Precedent]>>, mut request: DecompositionRequest) -> Result<DagPlan, String> {
    request.precedents = precedents.into();
    match RecallStrategy::default().decompose(&request).await {
        Decomposition::Planned(expansion) => Ok(expansion.plan.unwrap()),
        other => Err(crate::show(&other)),
    }
}

/// Checks rows of `[goal then, its plan, goal now, outcome]`. The outcome is a plan, or a part of the reason for none.
async fn check(rows: Value) {
    let mut wrong = Vec::new();
    for row in rows.as_array().unwrap() {
        let [then, steps, now, expected] = row.as_array().unwrap().as_slice() else { panic!("{row}") };
        let outcome = recall([precedent("p", then.clone(), steps)], request(now.clone())).await;
        let is_right = match expected.as_str() {
            Some(reason) => outcome.as_ref().is_err_and(|why| why.contains(reason)),
            None => outcome == Ok(plan(expected)),
        };
        if !is_right {
            wrong.push(format!("{row}\n  gave {}", json!(outcome)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
