//! A scene's own life: closing, resuming, cancelling, and what becomes of acts meanwhile.

use std::time::Duration;

use planwright_runtime::{
    CaseStatus, EngineError, Fate, JournalError, Observation, Refusal, StepStatus, VolatileJournal,
};
use serde_json::{Value, json};

use crate::{
    game::{Game, builder, saying},
    world::{and, case},
};

#[tokio::test(start_paused = true)]
async fn a_scene_is_taken_up_again_with_its_past_and_its_open_acts() {
    let (store, ann) = (VolatileJournal::new(), json!({ "goals": { "tell": saying(&["a", "b", "c", "d"]) } }));
    let open = async |next| {
        let engine = builder(ann.clone(), json!({}), &store).build().unwrap();
        Game { scene: engine.scene(case()).await.unwrap(), engine, next, act: None }
    };
    let mut first = open(0).await;
    assert_eq!(first.ticks(3).await, ["say a", "say b", "say c"]);
    assert!(matches!(first.engine.scene(case()).await, Err(EngineError::Store(JournalError::Busy(_)))));
    first.scene.close().await.unwrap();

    let mut game = open(3).await;
    let (mut past, mut beats) = (game.scene.past().await.unwrap(), Vec::new());
    while let Some(beat) = past.next_beat().unwrap() {
        let done = past.minds()[0].plans[0].steps.iter().filter(|step| step.done).count();
        beats.push((beat.tick, Value::from_iter(beat.acts.iter().map(|act| act.input["word"].clone())), done));
    }
    assert_eq!(beats, [(0, json!([]), 0), (1, json!(["a"]), 0), (2, json!(["b"]), 1)]);
    assert!(game.trace().await.starts_with("  step say-2 completed"), "the news goes on where the past ends");

    game.scene.tick("ann", Observation::new(2).fact("stale", true)).unwrap();
    assert_eq!(game.settle().await, "say c");
    assert_eq!(game.ticks(2).await, ["say d", "-"]);
    assert_eq!(game.mind().await.context.get("stale"), None);
}

#[tokio::test(start_paused = true)]
async fn closing_stores_the_last_tick_and_dropping_lets_the_case_go() {
    let Game { engine, scene, .. } = Game::new(json!({})).await;
    scene.tick("ann", Observation::new(7)).unwrap();
    assert_eq!(scene.close().await.unwrap().agents[0].tick, Some(7));

    drop(engine.scene(case()).await.unwrap());
    drop(engine.scene(case()).await.unwrap());
    tokio::time::sleep(Duration::from_millis(1)).await;
    assert!(!engine.summary("c").await.unwrap().unwrap().driven);
}

#[tokio::test(start_paused = true)]
async fn a_tick_that_cannot_be_taken_is_refused() {
    let mut game = Game::new(json!({ "goals": { "tell": and(saying(&["a"]), json!({ "standing": true })) } })).await;
    let refusal = |game: &Game, agent| game.scene.tick(agent, Observation::new(9)).unwrap_err();
    assert_eq!(refusal(&game, "bob"), Refusal::UnknownAgent("bob".into()).into());

    game.tick().await;
    game.scene.case().cancel().await.unwrap();
    assert_eq!(game.scene.case().outcome().await.unwrap().status, CaseStatus::Cancelled);
    assert_eq!(refusal(&game, "ann"), Refusal::Ended(CaseStatus::Cancelled).into());
    assert_eq!(game.mind().await.fate("tell"), Some(Fate::Abandoned));
}

#[tokio::test(start_paused = true)]
async fn an_outcome_is_never_lost_to_a_slip_of_the_game() {
    let mut game = Game::new(json!({ "goals": { "tell": saying(&["a", "b"]) } })).await;
    game.tick().await;
    let act = game.act.take().unwrap();
    let refusal = game.scene.tick("bob", Observation::new(1).done(&act, "ok")).unwrap_err();
    assert!(
        matches!(refusal, EngineError::Refused(Refusal::AnothersAct { told, actor, .. }) if told == "bob" && actor == "ann")
    );

    game.scene.tick("ann", Observation::new(0).done(&act, "ok")).unwrap();
    assert_eq!(game.settle().await, "-", "an old tick brings no new move");
    assert_eq!(game.tick().await, "say b");
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_scene_learns_how_its_act_ended_and_undoes_what_was_done() {
    let steps =
        json!([{ "do": "take", "undo": { "do": "nod" } }, { "do": "go", "undo": { "do": "say" } }, { "do": "go" }]);
    let mut game = Game::new(json!({ "goals": { "raid": { "steps": steps } } })).await;
    assert_eq!(game.ticks(2).await, ["take", "go"]);
    game.scene.case().cancel().await.unwrap();
    assert_eq!(game.ticks(3).await, ["say", "nod", "-"]);
    assert_eq!(game.scene.case().outcome().await.unwrap().status, CaseStatus::Cancelled);
}

#[tokio::test(start_paused = true)]
async fn an_act_that_has_timed_out_is_not_handed_out() {
    let hasty = json!({ "capabilities": { "say": { "timeout": "1s", "worker": { "wait": { "world": true } } } } });
    let game = Game::with(json!({ "goals": { "tell": saying(&["a"]) } }), hasty, |builder| builder).await;
    game.scene.tick("ann", Observation::new(0)).unwrap();
    tokio::time::sleep(Duration::from_secs(2)).await;
    assert_eq!(game.scene.acts(), []);
}

#[tokio::test(start_paused = true)]
async fn an_act_that_loses_a_race_is_left_to_finish() {
    let nap = json!({ "worker": { "wait": { "event": "bell" } } });
    let of_world = json!({ "worker": { "wait": { "world": true } } });
    let steps =
        json!([{ "do": "nap" }, { "do": "go", "after": [] }, { "do": "say", "after": ["nap", "go"], "join": "any" }]);
    let more = json!({ "capabilities": { "nap": nap, "go": of_world, "say": of_world } });
    let mut game = Game::with(json!({ "goals": { "race": { "steps": steps } } }), more, |builder| builder).await;
    assert_eq!(game.ticks(2).await, ["-", "go"]);
    game.scene.case().signal("bell", Value::Null).await.unwrap();
    game.scene.idle().await.unwrap();
    assert_eq!(game.tick().await, "say");
    assert_eq!(game.status_of("go").await, StepStatus::Completed);
}
