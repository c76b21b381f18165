//! A goal that keeps going wrong is given up, undone, and not planned again.

use std::time::Duration;

use planwright_runtime::{
    CaseStatus, Goal, GoalChange, GoalStatus, Insight, ModelError, NoteKind, ReflectionRequest, Reply, Selection, Step,
    testing::ScriptedModel,
};
use serde_json::{Value, json};

use crate::{
    game::{Game, saying},
    world::{and, case, play, play_with},
};

/// Each of four methods reserves, and then tries a carrier. All of those fail while the fact `strike` holds.
fn shipping(abandon: Value) -> Value {
    let method = |carrier: &str| {
        let reserve = json!({ "id": "reserve", "do": "write", "undo": { "do": "write", "with": { "release": true } } });
        let ship = json!({ "id": carrier, "do": "write", "with": { "by": carrier, "fails": "${context.strike}" } });
        json!({ "name": carrier, "steps": [reserve, ship] })
    };
    json!({
        "context": { "strike": true },
        "tasks": { "ship": { "methods": (["van", "rail", "air", "sea"].map(method)) } },
        "goals": { "send": { "task": "ship", "abandon": abandon } },
    })
}

#[tokio::test(start_paused = true)]
async fn it_is_abandoned_with_its_reason_and_undone() {
    let played = play(shipping(json!({ "after": 2 }))).await;
    assert_eq!(played.world.called(), ["reserve", "van", "rail", "reserve/undo"]);
    assert_eq!((played.report.status, played.report.goals[0].status), (CaseStatus::Failed, GoalStatus::Abandoned));
    insta::assert_snapshot!(played.trace().await);

    assert_eq!(play(shipping(Value::Null)).await.given("by"), json!(["van", "rail", "air", "sea"]));
    let by_agent = json!({ "agents": { "default": { "abandon": { "after": 3 } } } });
    assert_eq!(play(and(shipping(Value::Null), by_agent.clone())).await.given("by"), json!(["van", "rail", "air"]));
    assert_eq!(play(and(shipping(json!({ "after": 1 })), by_agent)).await.given("by"), json!(["van"]));
}

#[tokio::test(start_paused = true)]
async fn a_plan_that_leaves_the_goal_unmet_is_a_setback_and_a_caught_failure_is_none() {
    let keys = |steps: Value| {
        let methods = [0, 1, 2].map(|n| json!({ "name": n.to_string(), "steps": steps }));
        let goal = json!({ "task": "t", "achieved": "context.ok", "abandon": { "after": 2 } });
        json!({ "tasks": { "t": { "methods": methods } }, "goals": { "g": goal }, "context": { "ok": false } })
    };
    let unmet = play(keys(json!([{ "do": "read", "with": { "out": false }, "save": "ok" }]))).await;
    assert_eq!((unmet.report.goals[0].status, unmet.world.called().len()), (GoalStatus::Abandoned, 2));

    let caught = json!({ "do": "read", "with": { "fails": true }, "catch": ["failed"] });
    let played = play(keys(json!([caught, caught, { "do": "read", "with": { "out": true }, "save": "ok" }]))).await;
    assert_eq!(played.report.status, CaseStatus::Completed);
}

#[tokio::test(start_paused = true)]
async fn a_failure_counts_only_where_nothing_further_out_absorbs_it() {
    let fails = |id| json!({ "id": id, "do": "read", "with": { "fails": true }, "after": [] });
    let caught = |step| and(step, json!({ "catch": ["failed"] }));
    let join = json!({ "do": "read", "after": ["a", "b"], "join": "any" });
    for (steps, status) in [
        (json!([caught(json!({ "do": "t", "for_each": [1, 2] }))]), GoalStatus::Achieved),
        (json!([caught(and(fails("a"), json!({ "repeat": { "until": "true", "max": 2 } })))]), GoalStatus::Achieved),
        (json!([fails("a"), { "id": "b", "do": "read", "after": [] }, join]), GoalStatus::Achieved),
        (json!([fails("a"), fails("b"), join]), GoalStatus::Abandoned),
    ] {
        let tasks = json!({ "t": { "methods": [{ "name": "m", "steps": [fails("a")] }] } });
        let played =
            play(json!({ "tasks": tasks, "goals": { "g": { "steps": steps, "abandon": { "after": 1 } } } })).await;
        assert_eq!(played.report.goals[0].status, status, "{steps}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_goal_with_params_is_known_by_those_and_a_rejection_is_not_held_against_it() {
    let mut keys = shipping(json!({ "after": 1, "for": "1d" }));
    (keys["goals"]["send"]["with"], keys["context"]["parcel"]) = (json!({ "parcel": "${context.parcel}" }), json!(1));
    let played = play(keys.clone()).await;
    assert!(played.another(json!({ "ticket": 2 })).await.goals[0].steps.is_empty());
    assert!(!played.another(json!({ "parcel": 2 })).await.goals[0].steps.is_empty());

    let mut played = play(and(keys, json!({ "policy": [{ "hold": "true" }] }))).await;
    played.reply("r1", Reply::Reject).await;
    assert_eq!(played.another(json!({})).await.status, CaseStatus::Waiting);
}

#[tokio::test(start_paused = true)]
async fn with_for_the_same_goal_is_not_planned_in_later_cases_until_that_time_is_over() {
    let played = play(shipping(json!({ "after": 2, "for": "1d" }))).await;
    let calls = || played.world.called().len();
    for _ in 0..2 {
        tokio::time::sleep(Duration::from_secs(10 * 3600)).await;
        let goal = played.another(json!({})).await.goals.remove(0);
        assert_eq!((goal.status, goal.steps.len(), calls()), (GoalStatus::Abandoned, 0, 4));
        assert!(goal.reason.unwrap().starts_with("it has gone wrong 2 times in earlier cases"));
    }
    assert_eq!(
        played.another(json!({ "strike": false })).await.status,
        CaseStatus::Completed,
        "other facts, another goal"
    );
    tokio::time::sleep(Duration::from_secs(5 * 3600)).await;
    played.another(json!({})).await;
    assert_eq!(calls(), 10);

    let forgetful = play(shipping(json!({ "after": 2 }))).await;
    forgetful.another(json!({})).await;
    assert_eq!(forgetful.world.called().len(), 8);
}

#[tokio::test(start_paused = true)]
async fn setbacks_add_up_across_cases_and_forgetting_them_gives_another_chance() {
    let played = play(shipping(json!({ "after": 6, "for": "1d" }))).await;
    assert_eq!(played.report.goals[0].status, GoalStatus::Failed);
    let reason = played.another(json!({})).await.goals.remove(0).reason.unwrap();
    assert!(reason.starts_with("it has gone wrong 6 times, 4 of them in earlier cases"), "{reason}");

    let notes = played.engine.memory().list(&Selection::all().kind(NoteKind::Setback)).await.unwrap();
    played.engine.memory().forget(&[notes[0].id.clone()]).await.unwrap();
    assert_eq!(played.another(json!({})).await.goals[0].status, GoalStatus::Failed);
}

#[tokio::test(start_paused = true)]
async fn to_find_no_plan_is_remembered_unless_the_model_was_away() {
    let away = || ScriptedModel::new().fails(ModelError::Unavailable("away".into())).says("No.");
    for (goal, model, next) in [
        (json!({ "description": "Fly." }), ScriptedModel::new().says("No."), GoalStatus::Abandoned),
        (json!({ "description": "Fly." }), away(), GoalStatus::Failed),
        (json!({ "steps": [{ "intent": "Fly." }] }), away(), GoalStatus::Achieved),
    ] {
        let goal = and(goal, json!({ "abandon": { "after": 1, "for": "1d" } }));
        let keys = json!({ "goals": { "g": goal }, "limits": { "repairs": 0 } });
        let played = play_with(keys, case(), |builder| builder.model("m", model.clone())).await;
        assert_eq!(played.another(json!({})).await.goals[0].status, next);
        model.finish();
    }
}

#[tokio::test(start_paused = true)]
async fn reflection_cannot_take_it_up_again() {
    let reflection = json!({ "strategy": "rules", "importance": 12, "cooldown": 0 });
    let keys = and(shipping(json!({ "after": 1 })), json!({ "agents": { "default": { "reflection": reflection } } }));
    let again = |_: &ReflectionRequest, _: &[Insight]| {
        Ok(vec![GoalChange::Form(Goal::new("send", "").steps([Step::new("read")]))])
    };
    let played = play_with(keys, case(), |builder| {
        builder.reflection("rules", |_: &ReflectionRequest| Ok(Vec::new())).goal_formation("rules", again)
    });
    let trace = played.await.trace().await;
    assert!(trace.contains("refused `send`: it has been abandoned for going wrong too often"), "{trace}");
}

#[tokio::test(start_paused = true)]
async fn even_a_goal_that_stands_is_given_up() {
    let goal = and(saying(&["hello"]), json!({ "standing": true, "abandon": { "after": 2 } }));
    let mut game = Game::new(json!({ "goals": { "greet": goal }, "patience": 0 })).await;
    for _ in 0..2 {
        while game.act.is_none() {
            assert!(game.next < 9, "it should have tried again");
            game.tick().await;
        }
        game.fail("nobody is there").await;
    }
    assert_eq!(game.ticks(3).await, ["-"; 3]);
    assert!(game.goals().await.is_empty());
}
