//! Which precedent is taken, and how the strategy gets on with the others.

use std::sync::Arc;

use planwright_common_spi::{Decomposition, DecompositionStrategy, GoalDecomposer, testing::ScriptedModel};
use planwright_engine_api::{AdaptationCause, AdaptationContext, GoalUnmet, Precedent};
use planwright_planning::{DefaultGoalDecomposer, RecallStrategy};
use serde_json::json;

use super::{plan, precedent, recall, request};

fn refunded(id: &str, order: u32) -> Precedent {
    precedent(id, format!("Refund order {order}"), &json!({ "refund": { "order": order } }))
}

#[tokio::test]
async fn the_first_precedent_that_fits_is_named_and_no_model_is_asked() {
    let (mut request, model) = (request(json!("Refund order 34")), ScriptedModel::new());
    let mut fallen = refunded("fallen", 11);
    fallen.standing = Precedent::GOOD_STANDING - 1;
    let other = precedent("other", "Cancel order 34", &json!({ "cancel": { "order": 34 } }));
    request.precedents = [other, fallen, refunded("first", 12), refunded("second", 13)].into();
    request.model = Some(Arc::new(model.clone()));

    let answer = DefaultGoalDecomposer::new().decompose(&request).await;

    let Decomposition::Planned(expansion) = answer.decomposition else { panic!("{answer:?}") };
    assert_eq!((answer.strategy, expansion.precedent), (Some("recall".into()), Some("first".into())));
    assert!(model.finish().is_empty());
}

#[tokio::test]
async fn the_model_plans_after_a_miss_or_where_only_it_is_named() {
    let named = json!({ "description": "Refund order 34", "strategy": "llm" });
    for goal in [json!("Do not refund order 34"), named] {
        let (mut request, model) = (request(goal), ScriptedModel::new().json(json!({ "steps": [{ "do": "find" }] })));
        request.precedents = [refunded("p", 12)].into();
        request.model = Some(Arc::new(model));
        assert_eq!(DefaultGoalDecomposer::new().decompose(&request).await.strategy, Some("llm".into()));
    }
}

#[tokio::test]
async fn a_literal_is_a_constant_once_two_precedents_have_it_for_different_values() {
    let steps = |amount, fee| json!({ "move": { "amount": amount, "fee": fee } });
    let sent = |amount, fee| precedent("p", format!("Send ${amount}"), &steps(amount, fee));
    let send = async |precedents: [Precedent; 2]| recall(precedents, request(json!("Send $700"))).await.ok();

    assert_eq!(send([sent(80, 4), sent(300, 4)]).await, Some(plan(&steps(700, 4))));
    assert_eq!(send([sent(80, 4), sent(300, 15)]).await, None);
    assert_eq!(send([sent(80, 4), sent(80, 4)]).await, None);
}

#[tokio::test]
async fn the_reason_for_no_plan_is_that_of_the_precedent_that_came_closest() {
    let reason = async |precedents: Vec<_>| recall(precedents, request(json!("Refund order 34"))).await.unwrap_err();
    let other = precedent("other", "Cancel order 34", &json!({ "cancel": {} }));
    let close = precedent("close", "Refund order 12", &json!({ "refund": {} }));

    assert_eq!(reason(vec![]).await, "no plan: no plan has worked for a goal like this yet");
    assert_eq!(reason(vec![other.clone()]).await, "no plan: the plans that have worked were for other goals");
    assert_eq!(
        reason(vec![other, close]).await,
        r#"no plan: the plan that worked for "Refund order 12" does not fit: it has no place for `34`"#
    );
}

#[tokio::test]
async fn it_applies_only_to_a_goals_own_task_and_only_with_precedents() {
    let (strategy, mut request) = (RecallStrategy::default(), request(json!("Refund order 34")));
    assert!(!strategy.applies(&request));
    request.precedents = [refunded("p", 12)].into();
    assert!(strategy.applies(&request));
    request.depth = 1;
    assert!(!strategy.applies(&request));
    assert!(matches!(strategy.decompose(&request).await, Decomposition::NoPlan(_)));
}

#[tokio::test]
async fn it_never_revises_and_adds_nothing_to_a_revisions_reasons() {
    let mut request = request(json!({ "description": "Refund order 34", "strategy": ["recall", "llm"] }));
    request.precedents = [refunded("p", 12)].into();
    let cause = AdaptationCause::GoalUnmet(GoalUnmet::new("context.paid", "it is not paid"));
    let adaptation = AdaptationContext::new(Arc::clone(&request.goal), plan(&json!({ "find": {} })), cause);

    let answer = DefaultGoalDecomposer::new().revise(&request, &adaptation).await;

    let Decomposition::NoPlan(reasons) = answer.decomposition else { panic!("{answer:?}") };
    assert!(matches!(reasons.as_slice(), [only] if only.starts_with("llm: ")), "{reasons:?}");
}
