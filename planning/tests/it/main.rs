//! A definition in, and its plan out as text.

mod decomposer;
mod hddl;
mod hddl_strategy;
mod intents;
mod limits;
mod llm;
mod methods;
mod recall;
mod search;

use std::sync::Arc;

use planwright_common_spi::{Decomposition, DecompositionRequest};
use planwright_engine_api::{Definition, Expansion, TaskNode};
use serde_json::{Value, json};

/// The request for the first goal of a definition, which is by default the task `main`.
fn request(mut keys: Value) -> DecompositionRequest {
    keys["name"] = json!("test");
    if keys.get("goals").is_none() {
        keys["goals"] = json!({ "g": { "task": "main" } });
    }
    let definition: Definition = serde_json::from_value(keys).unwrap();
    assert_eq!(definition.check(), []);
    let goal = Arc::clone(definition.goals.iter().next().unwrap());
    DecompositionRequest::new(definition, goal)
}

/// A plan as `method(step task=method(step))`, with `task?` for one that is left until it is ready.
fn show(decomposition: &Decomposition) -> String {
    fn tree(expansion: &Expansion) -> String {
        let nodes = expansion.nodes().iter().map(|node| match &node.task {
            TaskNode::Leaf(_) => node.id.to_string(),
            TaskNode::Compound(task) => match &task.expansion {
                Some(inner) => format!("{}={}", node.id, tree(inner)),
                None => format!("{}?", node.id),
            },
        });
        format!("{}({})", expansion.method.as_deref().unwrap_or_default(), nodes.collect::<Vec<_>>().join(" "))
    }
    match decomposition {
        Decomposition::Planned(expansion) => tree(expansion),
        Decomposition::AlreadySatisfied => "satisfied".to_owned(),
        Decomposition::Keep => "kept".to_owned(),
        Decomposition::NoPlan(reasons) => format!("no plan: {}", reasons.join("\n")),
        other => panic!("{other:?}"),
    }
}
