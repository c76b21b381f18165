//! Goals and tasks on their way through the decomposer.

use std::time::Duration;

use planwright_runtime::{
    CaseStatus, Decomposition, DecompositionRequest, DecompositionStrategy, DefaultGoalDecomposer, EngineError,
    GoalStatus, Listing, ProblemCode, async_trait,
};
use serde_json::json;

use crate::world::{World, and, case, flow, play};

#[tokio::test(start_paused = true)]
async fn a_recursive_task_hands_its_result_back_up() {
    let tasks = json!({ "sum": { "methods": [
        { "name": "none", "when": "params.n == 0", "result": 0 },
        { "name": "more", "result": "${steps.rest + steps.read}", "steps": [
            { "do": "read", "with": { "out": "${params.n}" } },
            { "id": "rest", "do": "sum", "with": { "n": "${params.n - 1}" }, "after": [] },
        ] },
    ] } });
    let goals = json!({ "g": { "task": "sum", "with": { "n": "${context.n}" } } });
    let played = play(json!({ "context": { "n": 150 }, "tasks": tasks, "goals": goals })).await;
    assert_eq!(*played.report.goals[0].output, json!(150 * 151 / 2));
    assert_eq!(played.rows()[..4], ["read completed", "rest completed", "rest/read completed", "rest/rest completed"]);
    assert_eq!(played.engine.report("c").await.unwrap(), played.report);
}

#[tokio::test(start_paused = true)]
async fn a_recursion_on_results_is_planned_as_it_goes_and_cannot_go_on_for_ever() {
    let case = |until: u32| {
        let tasks = json!({ "poll": { "methods": [
            { "name": "done", "when": format!("context.n >= {until}") },
            { "name": "again", "steps": [{ "do": "read", "with": { "out": "${context.n + 1}" }, "save": "n" }, { "do": "poll" }] },
        ] } });
        json!({ "context": { "n": 0 }, "tasks": tasks, "goals": { "g": { "task": "poll" } } })
    };
    insta::assert_snapshot!(play(case(2)).await.trace().await);
    assert!(play(case(1000)).await.report.reason.unwrap().contains("more than 200 deep"));
}

#[tokio::test(start_paused = true)]
async fn a_task_is_planned_afresh_when_a_prediction_proves_wrong() {
    let tasks = json!({ "go": { "methods": [
        { "name": "sunny", "when": "!context.rain", "steps": [{ "id": "walk", "do": "write" }] },
        { "name": "wet", "steps": [{ "id": "drive", "do": "write" }] },
    ] } });
    let goals = json!({
        "trip": { "steps": [{ "id": "pack", "do": "read", "with": { "ms": 10 } }, { "do": "go" }] },
        "weather": { "steps": [{ "do": "read", "with": { "out": true }, "save": "rain" }] },
    });
    let played = play(json!({ "context": { "rain": false }, "tasks": tasks, "goals": goals })).await;
    assert_eq!(played.rows()[1..4], ["go completed", "go/walk obsolete", "go/drive completed"]);
    assert_eq!(played.report.goals[0].revision, 0);
}

#[tokio::test(start_paused = true)]
async fn a_lower_goal_waits_for_what_an_undecided_task_may_write() {
    let tasks =
        json!({ "later": { "methods": [{ "name": "m", "when": "context.seen", "steps": [{ "do": "write" }] }] } });
    let look = json!({ "do": "read", "with": { "ms": 10, "out": true }, "save": "seen" });
    let goals = json!({ "low": { "steps": [{ "id": "low", "do": "write" }] }, "high": { "priority": 1, "steps": [look, { "do": "later" }] } });
    assert_eq!(play(json!({ "tasks": tasks, "goals": goals })).await.world.called(), ["read", "later/write", "low"]);
}

struct Slow;

#[async_trait]
impl DecompositionStrategy for Slow {
    async fn decompose(&self, _: &DecompositionRequest) -> Decomposition {
        tokio::time::sleep(Duration::from_secs(10)).await;
        Decomposition::AlreadySatisfied
    }
}

#[tokio::test(start_paused = true)]
async fn a_goal_whose_planner_is_slow_or_panics_fails_alone() {
    let run = async |timeout| {
        let goals = json!({
            "slow": { "strategy": "slow", "priority": 1 }, "broken": { "strategy": "broken" }, "plain": { "steps": [{ "do": "read" }] },
        });
        let decomposer = DefaultGoalDecomposer::new()
            .strategy("slow", Slow)
            .strategy("broken", |_: &DecompositionRequest| panic!("oh no"));
        let builder = World::default().builder(json!({ "goals": goals, "limits": { "planning_timeout": timeout } }));
        builder.decomposer(decomposer).build().unwrap().run(case()).await.unwrap().goals
    };
    let goals = run("5s").await;
    assert_eq!(goals[0].reason.as_deref(), Some("no plan: planning timed out after 5s (`limits.planning_timeout`)"));
    assert_eq!(goals[1].reason.as_deref(), Some("no plan: planning panicked: oh no"));
    assert_eq!(goals[2].status, GoalStatus::Achieved);
    assert_eq!(run("15s").await[0].status, GoalStatus::Achieved);
}

#[tokio::test(start_paused = true)]
async fn planning_alone_runs_and_stores_nothing() {
    let world = World::default();
    let engine = world.builder(flow(json!([{ "do": "write" }]))).build().unwrap();
    let report = engine.plan(case()).await.unwrap().report;
    assert_eq!((report.status, report.goals[0].strategy.as_deref()), (CaseStatus::Planned, Some("methods")));
    assert_eq!((world.called().len(), engine.cases(&Listing::all()).await.unwrap().len()), (0, 0));
}

#[test]
fn an_unknown_strategy_is_a_problem() {
    let built = World::default().builder(and(flow(json!([{ "do": "read" }])), json!({ "strategy": "method" }))).build();
    assert!(matches!(built, Err(EngineError::Invalid(problems)) if problems[0].code == ProblemCode::UnknownStrategy));
}
