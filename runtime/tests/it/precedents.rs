//! Plans that have worked are retained, and gain or lose standing by how they fare.

use planwright_runtime::{CaseStatus, Engine, Goal, NewCase, NoteKind, Report, Selection, testing::ScriptedModel};
use serde_json::{Value, json};

use crate::world::World;

fn refund(order: u32) -> Goal {
    Goal::new("refund", format!("Refund order {order}."))
}

fn plan(capability: &str, order: u32) -> Value {
    json!({ "steps": [{ "do": capability, "with": { "order": order } }] })
}

/// `write` is denied for the order 13.
fn desk(model: &ScriptedModel) -> (World, Engine) {
    let policy = json!([{ "deny": "action.capability == 'write' && action.input.order == 13" }]);
    let world = World::default();
    (world.clone(), world.builder(json!({ "policy": policy })).model("m", model.clone()).build().unwrap())
}

async fn standings(engine: &Engine) -> Vec<u8> {
    let notes = engine.memory().list(&Selection::all().kind(NoteKind::Plan)).await.unwrap();
    notes.iter().map(|note| note.importance).collect()
}

fn how(report: &Report) -> (&str, u64) {
    assert_eq!(report.status, CaseStatus::Completed, "{:?}", report.reason);
    (report.goals[0].strategy.as_deref().unwrap(), report.usage.model_calls)
}

#[tokio::test(start_paused = true)]
async fn a_plan_is_reused_with_no_call_until_it_has_lost_its_standing() {
    let model = ScriptedModel::new().json(plan("write", 11)).json(plan("idempotent", 13)).json(plan("idempotent", 13));
    let model = model.json(plan("write", 14));
    let (world, engine) = desk(&model);
    assert_eq!(how(&engine.run(refund(11)).await.unwrap()), ("llm", 1));
    assert_eq!(how(&engine.run(NewCase::from(refund(12)).id("c")).await.unwrap()), ("recall", 0));
    assert_eq!((&*world.ledger().calls[1].input, standings(&engine).await), (&json!({ "order": 12 }), vec![6]));
    let why = engine.why("c", "write").await.unwrap().to_string();
    assert!(why.contains("of standing 5, for: Refund order 11."), "{why}");

    for standing in [3, 1] {
        assert_eq!(how(&engine.run(refund(13)).await.unwrap()), ("llm", 1), "the model mends it");
        assert_eq!(standings(&engine).await, [standing], "and a plan that needed mending is not retained");
    }
    assert_eq!(how(&engine.run(refund(14)).await.unwrap()), ("llm", 1));
    model.finish();
}

#[tokio::test(start_paused = true)]
async fn nothing_is_retained_by_planning_alone_or_where_recall_is_not_among_the_strategies() {
    let model = ScriptedModel::new().json(plan("write", 1)).json(plan("write", 2)).json(plan("write", 3));
    let (_, engine) = desk(&model);
    engine.plan(refund(1)).await.unwrap();
    engine.run(refund(2).strategy("llm")).await.unwrap();
    assert!(standings(&engine).await.is_empty());

    engine.run(refund(3)).await.unwrap();
    let planned = engine.plan(refund(4)).await.unwrap();
    assert_eq!((planned.report.goals[0].strategy.as_deref(), standings(&engine).await), (Some("recall"), vec![5]));
    model.finish();
}

#[tokio::test(start_paused = true)]
async fn of_many_goals_in_the_same_words_the_one_with_the_same_text_is_found() {
    let topics = Vec::from_iter(('a'..='t').map(|letter| format!("my {letter}idget does not work at all")));
    let model = topics.iter().fold(ScriptedModel::new(), |model, _| model.json(json!({ "steps": [{ "do": "read" }] })));
    let (_, engine) = desk(&model);
    let ticket =
        |text: &str| NewCase::from(Goal::new("g", "Resolve the ticket.")).input("ticket", json!({ "text": text }));
    for topic in &topics {
        tokio::time::sleep(std::time::Duration::from_secs(60)).await;
        engine.run(ticket(topic)).await.unwrap();
    }
    assert_eq!(how(&engine.run(ticket(&topics[0])).await.unwrap()), ("recall", 0));
    model.finish();
}

#[tokio::test(start_paused = true)]
async fn a_weighty_memory_unseats_the_plans_that_were_made_without_it() {
    let model = ScriptedModel::new().json(plan("write", 1)).json(plan("idempotent", 2));
    let lasting = json!({ "agents": { "default": { "memory": { "lasting": true } } } });
    let engine = World::default().builder(lasting).model("m", model.clone()).build().unwrap();
    engine.run(refund(1)).await.unwrap();
    engine.remember("default", "Refunds must be idempotent.", 8).await.unwrap();
    assert_eq!(how(&engine.run(NewCase::from(refund(2)).id("c")).await.unwrap()), ("llm", 1));
    let why = engine.why("c", "idempotent").await.unwrap().to_string();
    assert!(why.contains("does not fit: it was planned with other memories: Refunds must be idempotent."), "{why}");
    assert!(engine.run(refund(3)).await.unwrap().step("idempotent").is_some());
    assert!(model.finish()[1].to_string().contains("Refunds must be idempotent."));
}
