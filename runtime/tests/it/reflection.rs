//! Memories become insights, and insights change goals.

use std::sync::{Arc, Mutex};

use planwright_runtime::{
    BoxError, CaseStatus, Event, Fact, Goal, GoalChange, GoalStatus, Insight, Observation, Percept, ReflectionRequest,
    Step,
};
use serde_json::{Value, json};

use crate::{
    game::{Game, saying},
    world::{World, and, case},
};

fn echo(request: &ReflectionRequest) -> Result<Vec<Insight>, BoxError> {
    Ok(vec![Insight::new(format!("{} things happened.", request.fresh.len()))])
}

/// A game whose reflections propose these lists of changes, one after another.
async fn reflecting(settings: Value, ann: Value, mut script: Vec<Vec<GoalChange>>) -> Game {
    script.reverse();
    let script = Mutex::new(script);
    let form = move |_: &ReflectionRequest, _: &[Insight]| Ok(script.lock().unwrap().pop().unwrap_or_default());
    let settings = and(json!({ "strategy": "rules", "memories": 99, "importance": 10, "cooldown": 0 }), settings);
    let ann = and(ann, json!({ "reflection": settings }));
    Game::with(ann, json!({}), |builder| builder.reflection("rules", echo).goal_formation("rules", form)).await
}

fn shock(seen: Observation) -> Observation {
    seen.percept(Percept::new("A scream.").importance(10))
}

fn goal(name: &str, priority: i32) -> Goal {
    Goal::new(name, "").steps([Step::new("say").with("word", name)]).priority(priority).standing()
}

fn form(name: &str, priority: i32) -> GoalChange {
    GoalChange::Form(goal(name, priority))
}

#[tokio::test(start_paused = true)]
async fn reflection_fires_on_a_count_of_memories_or_on_their_importance() {
    for (settings, expected) in [
        (json!({ "memories": 2, "importance": 99 }), &["2 things happened."; 3][..]),
        (json!({ "memories": 99, "importance": 7 }), &["3 things happened."; 2]),
        (json!({ "memories": 7, "importance": 19 }), &[]),
    ] {
        let mut game = reflecting(settings, json!({}), Vec::new()).await;
        for _ in 0..6 {
            game.see(|seen| seen.percept(Percept::new("A creak.").importance(3))).await;
        }
        let mind = game.mind().await;
        let insights: Vec<_> = mind.memories.iter().map(|it| &it.text).filter(|it| *it != "A creak.").collect();
        assert_eq!(insights, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn new_goals_are_bounded_in_number_and_by_a_cooldown() {
    let script =
        || vec![vec![form("a", 1), form("b", 3), form("c", 2)], vec![form("d", 0)], vec![form("e", 0), form("f", 0)]];
    for (settings, expected) in [
        (json!({}), &["b", "c", "d", "e", "f"][..]),
        (json!({ "new_goals": 1 }), &["b", "d", "e"]),
        (json!({ "max_goals": 4 }), &["b", "c", "d", "e"]),
        (json!({ "cooldown": 2 }), &["b", "c", "e", "f"]),
    ] {
        let mut game = reflecting(settings, json!({}), script()).await;
        for _ in 0..3 {
            assert_eq!(game.see(shock).await, "say b", "a goal is planned, and acted on, in the tick that forms it");
        }
        assert_eq!(game.goals().await, expected);
        assert_eq!(game.mind().await.agent.goals.names().count(), expected.len());
    }
}

#[tokio::test(start_paused = true)]
async fn goals_are_revised_achieved_and_abandoned_as_far_as_the_engine_agrees() {
    let goals = json!({
        "boast": { "priority": 1, "steps": [{ "do": "say", "with": { "word": "me" }, "undo": { "do": "nod" } }, { "do": "go" }] },
        "dust": saying(&["dust"]),
        "prove": and(saying(&["qed"]), json!({ "achieved": "has(context.proof)" })),
        "sing": saying(&["la"]),
    });
    let changes = vec![
        GoalChange::abandon("boast", "nobody listens"),
        GoalChange::Achieve("dust".into()),
        GoalChange::Achieve("prove".into()),
        GoalChange::Revise(Goal::new("sing", "Sing now.").steps([Step::new("say").with("word", "la")]).priority(1)),
        GoalChange::Achieve("absent".into()),
        form("sing", 0),
        GoalChange::Form(Goal::new("fly", "").steps([Step::new("flap")])),
    ];
    let mut game = reflecting(json!({ "importance": 11 }), json!({ "goals": goals }), vec![changes]).await;
    assert_eq!(game.tick().await, "say me");
    game.trace().await;
    assert_eq!([game.see(shock).await, game.tick().await, game.tick().await], ["nod", "say la", "say qed"]);
    insta::assert_snapshot!(game.trace().await);
    let statuses: Vec<_> = game.scene.close().await.unwrap().goals.iter().map(|goal| goal.status).collect();
    assert_eq!(statuses, [GoalStatus::Abandoned, GoalStatus::Achieved, GoalStatus::Active, GoalStatus::Achieved]);
}

#[tokio::test(start_paused = true)]
async fn an_agent_reflects_once_a_tick_however_much_that_stirs_up() {
    let at_once = vec![GoalChange::Form(Goal::new("breathe", "").achieved("true"))];
    let mut game = reflecting(json!({ "memories": 1 }), json!({}), vec![at_once; 9]).await;
    game.see(shock).await;
    game.tick().await;
    assert_eq!(game.trace().await.matches("stops to reflect").count(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_goal_that_is_given_other_steps_is_planned_afresh() {
    let ann = json!({ "goals": { "sing": saying(&["la", "di", "da"]) } });
    let mut game = reflecting(json!({}), ann, vec![vec![GoalChange::Revise(goal("sing", 0))]]).await;
    assert_eq!([game.tick().await, game.see(shock).await], ["say la", "say sing"]);
}

#[tokio::test(start_paused = true)]
async fn a_new_goal_cannot_widen_its_agents_scope() {
    for (scope, act) in [(json!(["say"]), "say a"), (json!(["nod"]), "-")] {
        let mut game = reflecting(json!({}), json!({ "capabilities": scope }), vec![vec![form("a", 0)]]).await;
        assert_eq!(game.see(shock).await, act);
    }
}

#[tokio::test(start_paused = true)]
async fn a_strategy_that_fails_costs_only_that_reflection() {
    let calls = Arc::new(Mutex::new(0));
    let reflect = move |_: &ReflectionRequest| match std::mem::replace(&mut *calls.lock().unwrap(), 1) {
        0 => Err("my head hurts".into()),
        _ => Ok(vec![Insight::new("It was Bob.").believing(Fact::new("guilty", ["bob"]))]),
    };
    let broken = |_: &ReflectionRequest, _: &[Insight]| -> Result<Vec<GoalChange>, BoxError> { panic!("no idea") };
    let reflection = json!({ "strategy": "moody", "formation": "broken", "importance": 10 });
    let ann = json!({ "reflection": reflection, "goals": { "tell": saying(&["a", "b"]) } });
    let mut game =
        Game::with(ann, json!({}), |it| it.reflection("moody", reflect).goal_formation("broken", broken)).await;
    assert_eq!([game.see(shock).await, game.see(shock).await], ["say a", "say b"]);
    assert_eq!(game.mind().await.context.get("guilty"), Some(&json!(["bob"])));
    insta::assert_snapshot!(game.trace().await);
}

#[tokio::test(start_paused = true)]
async fn an_agent_with_no_clock_reflects_on_its_outcomes_within_the_limit_of_depth() {
    let again = |request: &ReflectionRequest, _: &[Insight]| {
        let name = format!("again-{}", request.mind.ended.len());
        Ok(vec![GoalChange::Form(Goal::new(name, "").steps([Step::new("write")]))])
    };
    let reflection = json!({ "strategy": "rules", "memories": 2, "cooldown": 0 });
    let agent = json!({ "reflection": reflection, "goals": { "first": { "steps": [{ "do": "write" }] } } });
    let builder = World::default().builder(json!({ "agents": { "ann": agent }, "limits": { "depth": 3 } }));
    let engine = builder.reflection("rules", echo).goal_formation("rules", again).build().unwrap();

    let report = engine.run(case()).await.unwrap();
    assert_eq!(report.status, CaseStatus::Completed);
    let goals: Vec<_> = report.goals.iter().map(|goal| goal.name.as_str()).collect();
    assert_eq!(goals, ["first", "again-1", "again-2", "again-3"]);
    assert_eq!(engine.report("c").await.unwrap(), report, "a replay comes to the same");
}

#[test]
fn a_strategy_that_is_not_registered_is_a_problem() {
    let agents =
        json!({ "ann": { "reflection": { "strategy": "rulez" } }, "bob": { "reflection": { "strategy": "rules" } } });
    let error = World::default().builder(json!({ "agents": agents })).reflection("rules", echo).build().unwrap_err();
    let lines: Vec<_> = error.to_string().lines().map(|line| line.split(" (").next().unwrap().to_owned()).collect();
    assert_eq!(
        lines,
        [
            "agents.ann.reflection.strategy: there is no reflection strategy `rulez`",
            "agents.bob.reflection.strategy: there is no goal-formation strategy `rules`",
        ]
    );
}

#[tokio::test(start_paused = true)]
async fn a_fork_at_a_reflection_has_all_of_its_changes() {
    let script = vec![vec![GoalChange::Achieve("tell".into()), form("flee", 0)]];
    let mut game = reflecting(json!({}), json!({ "goals": { "tell": saying(&["a", "b"]) } }), script).await;
    game.see(shock).await;
    let news = game.scene.news().await.unwrap();
    let reflected = news.iter().find(|entry| matches!(entry.event, Event::Reflected { .. })).unwrap();
    let fork = game.engine.fork("c", reflected.seq, None).await.unwrap();
    let goals = game.engine.report(fork).await.unwrap().goals;
    let goals = Vec::from_iter(goals.iter().map(|goal| (goal.name.as_str(), goal.status)));
    assert_eq!(goals, [("tell", GoalStatus::Achieved), ("flee", GoalStatus::Active)]);
}
