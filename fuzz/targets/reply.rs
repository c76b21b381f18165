//! Any text, as a model's reply: to a request for JSON, and to a request for a plan.

#![no_main]

use std::{
    sync::{Arc, LazyLock},
    task::{Context, Poll, Waker},
};

use planwright_common_spi::{
    Decomposition, DecompositionRequest, DecompositionStrategy, ModelReply, testing::ScriptedModel,
};
use planwright_engine_api::{Definition, Expansion, PlanCheck};
use planwright_planning::LlmDecompositionStrategy;
use serde_json::{Value, json};

static SHOP: LazyLock<DecompositionRequest> = LazyLock::new(|| {
    let definition: Definition = serde_json::from_str(include_str!("shop.json")).unwrap();
    assert_eq!(definition.check(), []);
    let goal = Arc::clone(definition.goals.iter().next().unwrap());
    DecompositionRequest::new(definition, goal)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let found = ModelReply::new(text).json();
    if let Ok(value) = serde_json::from_str::<Value>(text) {
        assert_eq!(found.as_ref(), Ok(&value), "JSON is read as it stands");
    }
    if let Ok(value) = found {
        survives_wrapping(&value);
        if let Decomposition::Planned(plan) = plan_from(text) {
            is_safe(&plan);
        }
    }
});

fn survives_wrapping(value: &Value) {
    if value.is_object() {
        let wrapped = format!("<think>{{\"or\": 1}}</think>Here it is:\n```json\n{value}\n```\nDone.");
        assert_eq!(ModelReply::new(wrapped).json().as_ref(), Ok(value), "a wrapping changes nothing");
        let whole = value.to_string();
        let half = &whole[..whole.floor_char_boundary(whole.len() / 2)];
        assert!(ModelReply::new(half).json().is_err(), "no part of a broken value is taken");
    }
}

fn plan_from(reply: &str) -> Decomposition {
    let mut request = SHOP.clone();
    request.model = Some(Arc::new(ScriptedModel::new().says(reply)));
    let strategy = LlmDecompositionStrategy::default();
    match strategy.decompose(&request).as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(answer) => answer,
        Poll::Pending => unreachable!("a scripted model answers at once"),
    }
}

fn is_safe(plan: &Expansion) {
    assert_eq!(PlanCheck::new(&SHOP.definition).goal(&SHOP.goal).expansion(plan), [], "the checker passes it");
    let stored: Expansion = serde_json::from_str(&json!(plan).to_string()).expect("it can be read back");
    assert_eq!(&stored, plan, "storing changes nothing");
    for node in plan.nodes() {
        assert!(node.target() != "pay" || node.with.get("account").is_none(), "the binding wins");
        let lists = node.flow().for_each.iter().flat_map(|list| list.expressions());
        assert!(node.with.expressions().chain(lists).all(|it| it.as_reference().is_some()), "a model computes nothing");
    }
}
