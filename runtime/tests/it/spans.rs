//! What observers are told.

use std::sync::{Arc, Mutex};

use planwright_runtime::{
    Activity, Answer, CaseStatus, Engine, Reply, Say, Span, VolatileJournal, testing::ScriptedModel,
};
use serde_json::json;

use crate::{
    stores::Watched,
    world::{World, and, answer, case, flow},
};

#[derive(Clone, Default)]
struct Heard(Arc<Mutex<Vec<Span>>>);

impl Heard {
    fn from(&self, engine: Engine) -> Engine {
        let heard = self.clone();
        engine.observe(move |span: &Span| heard.0.lock().unwrap().push(span.clone()));
        engine
    }

    /// Every trace as a tree. Each span must lie within its parent, and none may be left over.
    fn trees(&self) -> String {
        let (spans, mut lines) = (self.0.lock().unwrap(), Vec::new());
        let mut pending = Vec::from_iter(spans.iter().rev().filter(|span| span.parent.is_none()).map(|span| (span, 0)));
        while let Some((span, depth)) = pending.pop() {
            let name = match &span.activity {
                Activity::Goal { name, .. } => format!("goal {name}"),
                Activity::Task { step, .. } => format!("task {step}"),
                Activity::Action { step, attempts, .. } => format!("action {step} ×{attempts}"),
                Activity::Model { request, .. } => format!("model, told {} things", request.conversation.len()),
                _ => "case".to_owned(),
            };
            lines.push(format!("{}{name}: {}", "  ".repeat(depth), span.ending.as_str()));
            for child in spans.iter().rev().filter(|it| (it.trace, it.parent) == (span.trace, Some(span.id))) {
                assert!(span.started <= child.started && child.ended <= span.ended, "{child:?} is outside {name}");
                pending.push((child, depth + 1));
            }
        }
        assert_eq!(lines.len(), spans.len(), "{lines:#?}");
        lines.join("\n")
    }
}

#[tokio::test(start_paused = true)]
async fn the_spans_of_two_engines_make_one_tree() {
    let steps = json!([
        { "id": "a", "do": "write", "with": { "first": ["again"] }, "undo": { "do": "write" } },
        { "id": "skipped", "do": "read", "when": "false" },
        { "id": "each", "do": "read", "for_each": [1, 2] },
        { "id": "race", "do": "hook", "with": { "event": "never" }, "after": [] },
        { "id": "held", "do": "write", "after": ["each", "race"], "join": "any" },
        { "do": "ship" },
        { "id": "never", "do": "read" },
    ]);
    let ship = json!({ "methods": [{ "name": "van", "steps": [{ "do": "write", "with": { "fails": true } }] }] });
    let keys = and(flow(steps), json!({ "tasks": { "ship": ship }, "policy": [{ "hold": "action.step == 'held'" }] }));
    let (world, store, heard) = (World::default(), VolatileJournal::new(), Heard::default());
    let [first, second] =
        [(); 2].map(|()| heard.from(world.builder(keys.clone()).store(store.clone()).build().unwrap()));
    let request = first.run(case()).await.unwrap().waiting.pop().unwrap().id;
    assert_eq!(answer(&second, Answer::new(request, Reply::Approve)).await.status, CaseStatus::Failed);
    insta::assert_snapshot!(heard.trees());
}

#[tokio::test(start_paused = true)]
async fn each_message_of_a_conversation_is_a_trace_with_its_calls() {
    let model = ScriptedModel::new().calls("read", json!({})).says("One.").says("Two.");
    let heard = Heard::default();
    let engine = heard.from(World::default().builder(json!({})).model("m", model).build().unwrap());
    engine.run(case().say("Hi")).await.unwrap();
    answer(&engine, Say::new("Again")).await;
    insta::assert_snapshot!(heard.trees());
}

#[tokio::test(start_paused = true)]
async fn nothing_is_told_that_was_not_stored_or_only_planned_and_a_panic_stops_no_case() {
    let (world, heard) = (World::default(), Heard::default());
    let keys = and(
        flow(json!([{ "do": "read" }])),
        json!({ "agents": { "b": { "goals": { "met": { "achieved": "true" } } } } }),
    );
    let engine = world.builder(keys).store(Watched::new(&world, 0..2)).build().unwrap();
    engine.observe(|_: &Span| panic!("an observer has a bug"));
    let engine = heard.from(engine);
    engine.plan(case()).await.unwrap();
    engine.run(case()).await.unwrap_err();
    assert_eq!(heard.trees(), "");
    assert_eq!(engine.run(case()).await.unwrap().status, CaseStatus::Completed);
    assert_eq!(heard.trees().lines().count(), 4);
}
