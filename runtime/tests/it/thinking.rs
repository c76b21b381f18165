//! An agent on a game's clock whose model plans, thinks and reflects.

use std::time::Duration;

use planwright_runtime::{
    CaseStatus, DefaultGoalDecomposer, IntentsStrategy, ModelError, ModelReply, Observation, Percept, Say,
    VolatileJournal, testing::ScriptedModel,
};
use serde_json::{Value, json};

use crate::{
    game::{Game, builder, saying},
    world::{Slow, and, case},
};

fn maud() -> Value {
    json!({
        "instructions": "You are Maud, the housekeeper.",
        "personality": { "si": 0.9, "fe": 0.6, "ne": 0.1 },
        "capabilities": ["go", "take"],
        "goals": { "protect-penelope": { "description": "Keep Penelope alive." } },
    })
}

fn plan() -> Value {
    json!({ "steps": ["Find the poison", "Dispose of it"] })
}

fn acts(thinking: &str, tool: &str, what: &str) -> ModelReply {
    ModelReply::new(thinking).call(tool, json!({ "it": what }))
}

async fn played_by(model: &ScriptedModel, ann: Value) -> Game {
    Game::with(ann, json!({}), |builder| builder.model("m", model.clone())).await
}

#[tokio::test(start_paused = true)]
async fn goals_plans_and_thinking_are_kept_apart_and_shown_together() {
    let model = ScriptedModel::new()
        .json(plan())
        .reply(acts("The pantry is likely.", "go", "pantry").call("go", "{}"))
        .says("There it is, on the shelf.")
        .reply(acts("Grab it.", "take", "poison"))
        .json(json!({ "steps": ["Find the key", "Dispose of it"] }))
        .reply(acts("Bob had the key.", "go", "study"));
    let mut game = played_by(&model, maud()).await;

    assert_eq!(game.see(|seen| seen.text("You are in the hall.")).await, "go pantry");
    assert_eq!(game.see(|seen| seen.text("Poison stands on a shelf.")).await, "take poison");
    assert_eq!(game.fail("it is behind locked glass").await, "go study");

    let asked = model.finish();
    let second_turn = asked[2].to_string();
    assert!(second_turn.contains("Plan: protect-penelope → [PENDING] Find the poison, [PENDING] Dispose of it\n"));
    assert!(second_turn.contains("Your Current Thinking → The pantry is likely.\n"));
    let shown = [0, 4, 5].map(|call| asked[call].to_string()).join("\n\n────\n\n");
    insta::assert_snapshot!(format!("{}\n\n────\n\n{shown}", game.trace().await));
}

#[tokio::test(start_paused = true)]
async fn a_model_reflects_forms_goals_and_reassesses_every_plan() {
    let changes = json!({ "changes": [
        { "change": "form", "goal": "Watch Bob!", "text": "Keep an eye on Bob.", "priority": 9 },
        { "change": "revise", "goal": "protect-penelope", "text": "Keep Penelope from her tea.", "priority": 2 },
    ] });
    let model = ScriptedModel::new()
        .json(plan())
        .json(json!({ "insights": ["Bob means harm."] }))
        .json(json!({ "changes": [{ "change": "abandon", "goal": "nap", "text": "", "priority": 1 }] }))
        .json(changes)
        .json(json!({ "steps": ["Follow him"] }))
        .json(json!({ "steps": ["Find Bob", "Follow him"] }))
        .json(json!({ "steps": ["Fetch the teapot", "Empty it"] }))
        .calls("go", json!({ "it": "study" }));
    let mut game = played_by(&model, and(maud(), json!({ "reflection": { "importance": 9 }, "trust": {} }))).await;

    let percept = Percept::new("Bob pocketed a vial.").importance(9).about("bob", -1.0);
    assert_eq!(game.see(|seen| seen.percept(percept)).await, "go study");
    assert_eq!(game.goals().await, ["watch-bob", "protect-penelope"]);
    let asked = model.finish();
    let shown = [1, 3, 6].map(|call| asked[call].to_string()).join("\n\n────\n\n");
    insta::assert_snapshot!(format!("{}\n\n────\n\n{shown}", game.trace().await));
}

#[tokio::test(start_paused = true)]
async fn a_failing_model_costs_turns_and_no_goal() {
    let down = || ModelError::Unavailable("the server is down".to_owned());
    let model = ScriptedModel::new()
        .fails(down())
        .fails(down())
        .fails(down())
        .json(plan())
        .fails(down())
        .reply(acts("", "go", "pantry"))
        .fails(down())
        .reply(acts("", "go", "cellar"));
    let mut game = played_by(&model, and(maud(), json!({ "patience": 1 }))).await;
    assert_eq!(game.ticks(5).await, ["-", "-", "-", "-", "go pantry"]);
    assert_eq!(game.fail("it is shut").await, "go cellar", "with no revision to be had, the plan stays");
    assert_eq!(game.mind().await.plans[0].steps.len(), 2);
    model.finish();
}

#[tokio::test(start_paused = true)]
async fn a_slow_model_holds_up_no_other_agent() {
    let model = ScriptedModel::new().reply(acts("", "go", "out"));
    let bob = json!({ "ticks": true, "goals": { "chat": saying(&["a", "b", "c"]) } });
    let agents = json!({ "agents": { "ann": { "ticks": true, "improvises": true }, "bob": bob } });
    let engine = builder(json!({}), agents, &VolatileJournal::new()).model("m", Slow(2_500, model)).build().unwrap();
    let scene = engine.scene(case()).await.unwrap();

    let (mut open, mut actors) = (Vec::new(), Vec::new());
    for tick in 0..3 {
        let told = open.iter().fold(Observation::new(tick), |seen, act| seen.done(act, Value::Null));
        scene.tick_all([("ann", Observation::new(tick)), ("bob", told)]).unwrap();
        _ = tokio::time::timeout(Duration::from_secs(1), scene.idle()).await;
        open = scene.acts();
        actors.push(Vec::from_iter(open.iter().map(|act| act.agent.to_string())).join(" "));
    }
    assert_eq!(actors, ["bob", "bob", "ann bob"]);
}

#[tokio::test(start_paused = true)]
async fn an_agent_that_improvises_has_only_its_scratchpad() {
    let model = (0..12).fold(ScriptedModel::new().says("I shall wait, then nod."), |it, _| it.calls("nod", json!({})));
    let mut game = played_by(&model, json!({ "improvises": true, "capabilities": ["nod"] })).await;
    assert_eq!(game.ticks(13).await, [vec!["-"], vec!["nod"; 12]].concat(), "neither depth nor repeats stop it");
    insta::assert_snapshot!(model.finish()[2]);

    assert_eq!(played_by(&ScriptedModel::new(), json!({})).await.tick().await, "-");
}

#[tokio::test(start_paused = true)]
async fn a_tick_has_room_for_one_answer_and_a_step_for_only_so_many_turns() {
    let model = ScriptedModel::new()
        .json(json!({ "steps": ["One", "Two", "Three"] }))
        .says("Done.")
        .says("Done too.")
        .reply(acts("", "go", "up"))
        .json(json!({ "steps": ["[DONE] Two", "PENDING:", "[PENDING] Four"] }))
        .reply(acts("", "go", "down"));
    let hasty = DefaultGoalDecomposer::new().revising_strategy("intents", IntentsStrategy::default().max_turns(1));
    let mut game = Game::with(maud(), json!({}), |builder| builder.model("m", model.clone()).decomposer(hasty)).await;
    assert_eq!(game.ticks(3).await, ["-", "go up", "go down"]);
    let plan = game.mind().await.plans[0].to_string();
    assert_eq!(plan, "Plan: protect-penelope → [DONE] One, [DONE] Two, [PENDING] Four");
    model.finish();
}

#[tokio::test(start_paused = true)]
async fn a_reflection_that_is_cut_short_asks_nothing_twice() {
    let (store, ann) = (VolatileJournal::new(), json!({ "reflection": { "memories": 1 } }));
    let model = ScriptedModel::new().json(json!({ "insights": ["It rains."] })).json(json!({ "changes": [] }));
    let engine = || builder(ann.clone(), json!({}), &store).model("m", Slow(1_000, model.clone())).build().unwrap();

    let scene = engine().scene(case()).await.unwrap();
    scene.tick("ann", Observation::new(0).percept(Percept::new("Drops."))).unwrap();
    tokio::time::sleep(Duration::from_millis(1_500)).await;
    scene.close().await.unwrap();
    assert_eq!(model.asked().len(), 1);

    let scene = engine().scene(case()).await.unwrap();
    scene.idle().await.unwrap();
    assert_eq!(scene.mind("ann").await.unwrap().memories.iter().last().unwrap().text, "It rains.");
    model.finish();
}

#[tokio::test(start_paused = true)]
async fn a_slow_model_gets_to_act_however_much_there_is_to_reflect_on() {
    let model = ScriptedModel::new().json(json!({ "insights": [] })).reply(acts("", "go", "out"));
    let ann = json!({ "improvises": true, "reflection": { "memories": 1 } });
    let engine = builder(ann, json!({}), &VolatileJournal::new()).model("m", Slow(2_200, model)).build().unwrap();
    let scene = engine.scene(case()).await.unwrap();
    for tick in 0..5 {
        scene.tick("ann", Observation::new(tick).percept(Percept::new("A creak."))).unwrap();
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    assert_eq!(scene.acts().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_model_with_no_tools_gives_one_call_or_none_in_json() {
    let model = ScriptedModel::new()
        .json(plan())
        .json(json!({ "thinking": "Found it.", "call": null }))
        .json(json!({ "thinking": "Out with it.", "call": { "do": "go", "with": { "it": "yard" } } }));
    let in_json = json!({ "models": { "m": { "tools": false } } });
    let mut game = Game::with(maud(), in_json, |builder| builder.model("m", model.clone())).await;
    assert_eq!(game.tick().await, "go yard");
    assert_eq!(game.mind().await.thinking, "Out with it.");
    let asked = &model.finish()[2];
    insta::assert_snapshot!(format!("{asked}\n[schema]\n{}", json!(asked.schema)));
}

#[tokio::test(start_paused = true)]
async fn a_message_is_answered_from_the_mind_and_cannot_end_the_game() {
    let model = ScriptedModel::new().calls("nod", json!({})).calls("go", json!({}));
    let mut game = Game::with(json!({}), json!({ "limits": { "depth": 1 } }), |it| it.model("m", model.clone())).await;
    game.see(|seen| seen.text("It rains.").percept(Percept::new("Bob left."))).await;
    game.scene.case().send(Say::new("Where is Bob?")).await.unwrap();
    assert_eq!([game.settle().await, game.tick().await, game.tick().await], ["nod", "go", "-"]);
    assert!(model.finish()[0].system.ends_with("You remember:\n- Bob left.\nNow: It rains."));

    let report = game.scene.close().await.unwrap();
    assert_eq!(report.status, CaseStatus::Waiting);
    assert!(report.messages[0].reason.as_ref().unwrap().contains("limits.depth"));
}
