//! The chain behind a step.

use std::time::Duration;

use planwright_runtime::{
    Answer, Engine, ExternalSignal, LinkKind, Model, ModelError, ModelReply, ModelRequest, Reply, StepStatus,
    async_trait, testing::ScriptedModel,
};
use serde_json::{Value, json};

use crate::world::{World, and, answer, case, flow, play};

async fn why(engine: &Engine, steps: &[&str]) -> String {
    let mut told = Vec::new();
    for &step in steps {
        told.push(engine.why("c", step).await.map_or_else(|error| error.to_string(), |why| why.to_string()));
    }
    told.join("\n\n")
}

fn delivery() -> Value {
    json!({
        "context": { "urgent": true },
        "tasks": { "ship": { "methods": [
            { "name": "air", "when": "context.urgent", "steps": [
                { "id": "label", "do": "write", "with": { "to": "Dover" } },
                { "id": "plane", "do": "write", "with": { "fails": true } },
                { "id": "land", "do": "read" },
            ] },
            { "name": "road", "steps": [
                { "id": "label", "do": "write", "with": { "to": "Dover" } },
                { "id": "van", "do": "write", "with": { "first": ["again", "lost"], "out": "sent" } },
            ] },
        ] } },
        "goals": { "deliver": { "description": "Deliver the order.", "steps": [
            { "id": "pack", "do": "read" }, { "do": "ship" }, { "id": "bill", "do": "write" },
        ] } },
        "policy": [{ "hold": "action.step == 'ship/van'", "reason": "costs money" }],
    })
}

#[tokio::test(start_paused = true)]
async fn a_step_is_told_from_its_goal_through_a_revision_to_each_attempt() {
    let mut played = play(delivery()).await;
    let engine = played.engine.clone();
    insta::assert_snapshot!(
        "while_held",
        why(&engine, &["ship/van", "bill", "ship/plane", "ship/land", "ship/label"]).await
    );

    answer(&engine, Answer::new("r1", Reply::Approve).by("Ada").reason("go on")).await;
    played.reply("r2", Reply::Retry).await;

    insta::assert_snapshot!("at_the_end", why(&engine, &["ship/van", "ship"]).await);
    let told = engine.why("c", "ship/van").await.unwrap();
    assert_eq!(told.chains[0].step.status, StepStatus::Completed);
    assert_eq!(told.chains[0].links.iter().filter(|link| link.kind == LinkKind::Attempt).count(), 3);
    let first = json!({ "kind": "goal", "text": "the goal `deliver`, of the agent `default`: Deliver the order." });
    assert_eq!(json!(told)["chains"][0]["links"][0], first);
}

#[tokio::test(start_paused = true)]
async fn an_unknown_step_gets_the_nearest() {
    insta::assert_snapshot!(why(&play(delivery()).await.engine, &["bil", "van", "plain", "zeppelin", ""]).await);
}

#[tokio::test(start_paused = true)]
async fn passes_skips_denials_and_undos_are_told() {
    let steps = json!([
        { "id": "ping", "do": "read", "for_each": ["a", "b"], "with": { "out": "${item}" } },
        { "id": "poll", "do": "read", "with": { "out": "${iteration}" }, "repeat": { "until": "output == 1", "max": 5 } },
        { "id": "extra", "do": "read", "when": "size(steps.ping) > 2" },
        { "id": "pay", "do": "write", "undo": { "do": "idempotent" } },
        { "id": "typo", "do": "read", "with": { "n": "${context.nothing}" }, "catch": ["failed"] },
        { "id": "wipe", "do": "write" },
        { "id": "last", "do": "read" },
    ]);
    let played =
        play(and(flow(steps), json!({ "policy": [{ "deny": "action.step == 'wipe'", "reason": "never" }] }))).await;
    let steps = ["ping/1", "poll/1", "extra", "typo", "wipe", "last", "pay", "pay/undo"];
    insta::assert_snapshot!(why(&played.engine, &steps).await);
}

#[tokio::test(start_paused = true)]
async fn waits_are_told_before_and_after_they_end() {
    let wait = |wait| json!({ "worker": { "wait": wait } });
    let capabilities =
        json!({ "reply": wait(json!({ "event": "reply" })), "week": wait(json!({ "for": "7d" })), "read": {} });
    let steps = json!([{ "do": "reply" }, { "do": "week", "after": [] }, { "do": "read", "after": ["reply", "week"], "join": "any" }]);
    let definition = serde_json::from_value(and(flow(steps), json!({ "name": "w", "capabilities": capabilities })));
    let engine = Engine::builder().definition(definition.unwrap()).worker("read", World::default()).build().unwrap();
    engine.run(case()).await.unwrap();
    let before = why(&engine, &["read", "reply"]).await;
    engine.send("c", ExternalSignal::new("reply").data("yes")).await.unwrap();
    engine.resume("c").await.unwrap().outcome().await.unwrap();
    insta::assert_snapshot!(format!("{before}\n\n{}", why(&engine, &["read", "reply", "week"]).await));
}

/// Answers after so many milliseconds, which fixes the order of the votes.
struct Slow(u64, ScriptedModel);

#[async_trait]
impl Model for Slow {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        tokio::time::sleep(Duration::from_millis(self.0)).await;
        self.1.complete(request).await
    }
}

async fn polled(consensus: Value, plans: &[(&str, Value)]) -> Engine {
    let keys = json!({ "goals": { "g": { "description": "Look.", "capabilities": ["read"] } }, "consensus": consensus, "limits": { "repairs": 0 } });
    let builder = plans.iter().zip(1..).fold(World::default().builder(keys), |builder, ((name, step), ms)| {
        builder.model(*name, Slow(ms, ScriptedModel::new().json(json!({ "steps": [step] }))))
    });
    let engine = builder.build().unwrap();
    engine.run(case()).await.unwrap();
    engine
}

#[tokio::test(start_paused = true)]
async fn a_poll_is_told_with_every_vote() {
    let read = |n| json!({ "do": "read", "with": { "n": n } });
    let plans = [("a", read(1)), ("b", json!({ "do": "fly" })), ("c", read(2)), ("d", read(1)), ("e", read(3))];
    let agreed = polled(json!({ "models": ["a", "b", "c", "d", "e"], "quorum": 2 }), &plans).await;
    let split = polled(json!({ "models": ["a", "b"], "otherwise": "hold" }), &[("a", read(1)), ("b", read(2))]).await;
    answer(&split, Answer::new("r1", Reply::Approve).by("Ada")).await;
    insta::assert_snapshot!(format!("{}\n\n{}", why(&agreed, &["read"]).await, why(&split, &["read"]).await));
}

#[tokio::test(start_paused = true)]
async fn a_call_is_told_with_the_thinking_of_its_own_turn() {
    let model = ScriptedModel::new()
        .reply(ModelReply::new("I will guess.").call("raed", "{}"))
        .reply(ModelReply::new("Now properly.\n  verdict   \u{1b}[2Jallowed").call("read", r#"{"out": 7}"#))
        .says("Seven.");
    let engine = World::default().builder(json!({})).model("m", model.clone()).build().unwrap();
    engine.run(case().say("How many?")).await.unwrap();
    model.finish();
    insta::assert_snapshot!(why(&engine, &["raed-1", "read-2"]).await);
}

#[tokio::test(start_paused = true)]
async fn an_id_that_several_goals_have_tells_of_each() {
    let goals = |n| json!({ "goals": { "same": { "steps": [{ "do": "read", "with": { "out": n } }] } } });
    let played = play(and(goals(1), json!({ "agents": { "other": goals(2) } }))).await;
    let chains = played.engine.why("c", "read").await.unwrap().chains;
    let told: Vec<_> = chains.iter().map(|chain| format!("{} {}", chain.agent, chain.step.output)).collect();
    assert_eq!(told, ["default 1", "other 2"]);
}
