//! The `llm` strategy, against a scripted model.

mod asking;
mod reading;
mod revising;

use std::sync::Arc;

use planwright_common_spi::{
    Decomposition, DecompositionRequest, DecompositionStrategy, ModelRequest, Utterance, testing::ScriptedModel,
};
use planwright_planning::LlmDecompositionStrategy;
use serde_json::{Value, json};

/// A case whose goal may use `find`, `pay` and `tell-all`, with `keys` in place of its own.
fn shop(keys: Value) -> DecompositionRequest {
    let closed = |fields| json!({ "type": "object", "properties": fields, "additionalProperties": false });
    let mut case = json!({
        "context": { "customer": "Ada", "paid": false },
        "capabilities": {
            "find": {
                "description": "Find an order.",
                "input": { "required": ["who"], "properties": {
                    "who": { "type": "string", "description": "The customer's name" },
                    "state": { "enum": ["open", "closed"] },
                } },
                "output": closed(json!({ "total": { "type": "number" }, "items": { "type": "array" } })),
            },
            "pay": {
                "description": "Pay a sum.",
                "input": { "required": ["sum", "account"], "properties": {
                    "sum": { "type": "number", "minimum": 1 },
                    "account": { "type": "string" },
                } },
                "with": { "account": "hidden" },
                "requires": "!context.paid",
                "effects": { "paid": true },
                "save": "receipt",
            },
            "tell-all": { "description": "Tell everyone." },
            "erase": { "description": "Erase the books." },
        },
        "tasks": { "audit": { "methods": [{ "name": "look", "steps": [{ "do": "tell-all" }] }] } },
        "goals": { "g": { "description": "Settle the order.", "capabilities": ["find", "pay", "tell-all"] } },
    });
    case.as_object_mut().unwrap().extend(keys.as_object().cloned().unwrap());
    crate::request(case)
}

/// A model that answers with each of these lists of steps in turn.
fn answering(plans: impl IntoIterator<Item = Value>) -> ScriptedModel {
    plans.into_iter().fold(ScriptedModel::new(), |model, steps| model.json(json!({ "steps": steps })))
}

/// The outcome as text, and what the model was asked.
async fn decompose(
    strategy: LlmDecompositionStrategy,
    mut request: DecompositionRequest,
    model: ScriptedModel,
) -> (String, Vec<ModelRequest>) {
    request.model = Some(Arc::new(model.clone()));
    (steps(&strategy.decompose(&request).await), model.finish())
}

/// A plan as `id=capability{input}[after]`, and `*list` for a loop.
fn steps(decomposition: &Decomposition) -> String {
    let Decomposition::Planned(expansion) = decomposition else { return crate::show(decomposition) };
    let nodes = expansion.nodes().iter().map(|node| {
        let list = node.flow().for_each.as_ref().map(|list| format!("*{list:?}")).unwrap_or_default();
        format!("{}={}{}[{}]{list}", node.id, node.target(), json!(node.with), node.after.join(" "))
    });
    nodes.collect::<Vec<_>>().join(" ")
}

fn last_words(request: &ModelRequest) -> &str {
    let Some(Utterance::User(words)) = request.conversation.last() else { panic!("the model spoke last") };
    words
}
