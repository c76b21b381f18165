//! Plans by models: budgets, fallbacks, crashes, revisions and review.

use planwright_runtime::{
    Capability, CaseStatus, EngineError, ForeseenVerdict, Job, ModelError, ModelReply, ModelRequest, WorkError,
    testing::ScriptedModel,
};
use serde_json::{Value, json};

use crate::{
    stores::{Watched, journal_of},
    world::{Played, Slow, World, and, case, flow, play_with},
};

fn in_words(goal: Value) -> Value {
    json!({ "goals": { "g": and(json!({ "description": "Do it." }), goal) } })
}

fn plans(plans: impl IntoIterator<Item = Value>) -> ScriptedModel {
    let reply = |steps| ModelReply::new(json!({ "steps": steps }).to_string()).tokens(70, 30);
    plans.into_iter().map(reply).fold(ScriptedModel::new(), ScriptedModel::reply)
}

fn write(id: &str, with: Value) -> Value {
    json!({ "id": id, "do": "write", "with": with })
}

async fn play(keys: Value, model: &ScriptedModel) -> Played {
    play_with(keys, case(), |builder| builder.model("m", Slow(10, model.clone()))).await
}

fn twice_defective() -> ScriptedModel {
    plans([json!([]), json!([{ "do": "invented" }]), json!([{ "do": "write" }])])
}

#[tokio::test(start_paused = true)]
async fn each_budget_is_kept_inside_a_strategy() {
    let priced = json!({ "m": { "price": { "input": 10_000, "output": 20_000 } } });
    for (limits, calls, reason) in [
        (json!({}), 3, ""),
        (json!({ "repairs": 1 }), 2, "on try 2 of 2"),
        (json!({ "model_calls": 2 }), 2, "`limits.model_calls` (2)"),
        (json!({ "tokens": 100 }), 1, "`limits.tokens` (100)"),
        (json!({ "cost": 2.5 }), 2, "`limits.cost` (2.5)"),
        (json!({ "model_calls": 2, "window": "1s" }), 2, "`limits.model_calls` (2 in 1s)"),
        (json!({ "model_calls": 2, "window": "5ms" }), 3, ""),
    ] {
        let model = twice_defective();
        let report = play(and(in_words(json!({})), json!({ "limits": limits, "models": priced })), &model).await.report;
        assert_eq!((model.asked().len(), report.usage.tokens), (calls, 100 * calls as u64), "{limits}");
        assert!((report.usage.cost.unwrap() - 1.3 * calls as f64).abs() < 1e-9);
        assert!(
            report.reason.as_ref().map_or(reason.is_empty(), |it| !reason.is_empty() && it.contains(reason)),
            "{:?}",
            report.reason
        );
    }
}

#[tokio::test(start_paused = true)]
async fn calls_that_are_out_count_against_the_budget() {
    let model = plans([json!([{ "do": "read" }])]);
    let goals = json!({ "a": { "description": "One." }, "b": { "description": "Two." } });
    let report = play(json!({ "goals": goals, "limits": { "model_calls": 1 } }), &model).await.report;
    assert_eq!((model.finish().len(), report.status), (1, CaseStatus::Failed));
}

#[tokio::test(start_paused = true)]
async fn a_failing_model_falls_back_and_only_the_answer_counts() {
    let down = |what: &str| ScriptedModel::new().fails(ModelError::Unavailable(format!("{what} is down")));
    let keys = and(in_words(json!({})), json!({ "models": { "a": { "fallback": "b" }, "b": { "fallback": "a" } } }));
    let with = async |b| play_with(keys.clone(), case(), |builder| builder.model("a", down("a")).model("b", b)).await;

    let played = with(plans([json!([{ "do": "write" }])])).await;
    assert_eq!((played.report.status, played.report.usage.model_calls), (CaseStatus::Completed, 1));
    assert!(played.trace().await.contains("has an answer from `b` in place of `a`"));
    assert!(
        with(down("b")).await.report.reason.unwrap().ends_with("no model answered: `a`: a is down; `b`: b is down")
    );
}

#[tokio::test(start_paused = true)]
async fn a_crash_in_the_middle_of_planning_asks_only_what_had_no_answer() {
    let world = World::default();
    let journal = Watched::new(&world, 0..0);
    let builder = || world.builder(and(in_words(json!({})), json!({ "policy": [{ "hold": "true" }] })));
    builder().model("m", twice_defective()).store(journal.clone()).build().unwrap().run(case()).await.unwrap();
    let commits = journal.commits();
    for kept in 1..commits.len() {
        let prefix = journal_of(commits[..kept].iter().map(|(commit, _)| commit.clone())).await;
        let answered = builder().store(prefix.clone()).build().unwrap().report("c").await.unwrap().usage.model_calls;
        let rest = plans(
            [json!([]), json!([{ "do": "invented" }]), json!([{ "do": "write" }])].into_iter().skip(answered as usize),
        );
        let report = builder().model("m", rest.clone()).store(prefix).build().unwrap().run(case()).await.unwrap();
        assert_eq!((report.waiting.len(), report.usage.model_calls), (1, 3));
        rest.finish();
    }
}

#[tokio::test(start_paused = true)]
async fn a_workers_calls_are_budgeted_and_a_retry_gets_the_recorded_answer() {
    async fn ask(_: Value, job: Job) -> Result<String, WorkError> {
        let reply = job.model.expect("there is a model").complete(&ModelRequest::new("", "Well?")).await?;
        if job.attempt == 1 { Err(WorkError::try_again("busy")) } else { Ok(reply.text) }
    }
    let model = ScriptedModel::new().says("Yes.");
    let keys = and(flow(json!([{ "do": "ask" }, { "do": "ask" }])), json!({ "limits": { "model_calls": 1 } }));
    let played =
        play_with(keys, case(), |it| it.capability(Capability::new("ask", ""), ask).model("m", model.clone())).await;
    assert_eq!((&*played.report.step("ask").unwrap().output, model.finish().len()), (&json!("Yes."), 1));
    assert!(played.error("ask-2").contains("limits.model_calls"));
}

#[tokio::test(start_paused = true)]
async fn a_revision_may_not_repeat_what_failed_and_its_diff_is_in_the_history() {
    let (pay, ship) = (write("pay", json!({ "sum": 5 })), write("ship", json!({ "fails": true })));
    let tell = json!({ "id": "tell", "do": "read" });
    let model = plans([
        json!([pay, ship, tell]),
        json!([and(ship, json!({ "id": "renamed" })), tell]),
        json!([write("van", json!({ "of": "${steps.pay.sum}" })), tell]),
    ]);
    let played = play(in_words(json!({})), &model).await;
    assert_eq!(played.world.called(), ["pay", "ship", "van", "tell"]);
    assert!(model.finish()[2].to_string().contains("already failed"));

    let (mut history, mut diffs) = (played.engine.history("c").await.unwrap(), Vec::new());
    while let Some(entry) = history.next().await.unwrap() {
        diffs.extend(entry.diff);
    }
    let lines: Vec<_> = diffs[0].steps.iter().map(ToString::to_string).collect();
    insta::assert_snapshot!(format!("{}\n{}", diffs[0].cause, lines.join("\n")));
}

#[tokio::test(start_paused = true)]
async fn an_unmet_goal_is_revised() {
    let model = plans([json!([{ "do": "read" }]), json!([{ "do": "write" }])]);
    let keys = in_words(json!({ "achieved": "has(context.done)", "strategy": "llm" }));
    let played = play(and(keys, json!({ "capabilities": { "write": { "save": "done" } } })), &model).await;
    assert_eq!((played.report.status, played.report.goals[0].revision), (CaseStatus::Completed, 1));
}

#[tokio::test(start_paused = true)]
async fn where_a_goal_opts_in_its_plan_is_looked_at_after_each_step() {
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|id| write(id, json!({ "out": id })));
    let model = plans([json!([a, b, c]), json!([b, c]), json!([d, c]), json!([])]);
    let played = play(in_words(json!({ "revise": "after_each_step" })), &model).await;
    insta::assert_snapshot!(played.trace().await);
    assert_eq!((played.world.called().join(" ").as_str(), &*played.report.goals[0].output), ("a b d", &json!("d")));
    model.finish();

    let written = json!({ "goals": { "g": { "steps": [a, b], "revise": "after_each_step" } } });
    assert_eq!(play(written, &ScriptedModel::new()).await.world.called(), ["a", "b"]);
}

#[tokio::test(start_paused = true)]
async fn a_reviewed_plan_runs_as_it_is_and_no_model_is_asked_to_plan_or_revise() {
    let model = plans([json!([write("a", json!({ "n": "${context.n}" })), write("b", json!({ "fails": true }))])]);
    let mut keys = in_words(json!({}));
    keys["goals"]["written"] = json!({ "steps": [{ "do": "job" }] });
    keys["goals"]["done"] = json!({ "achieved": "true" });
    keys["tasks"] = json!({ "job": { "methods": [{ "name": "m", "when": "context.n == 1", "steps": [{ "do": "read" }] }, { "name": "other" }] } });
    let engine = |world: &World, keys| world.builder(keys).model("m", model.clone()).build().unwrap();
    let planned = engine(&World::default(), keys.clone()).plan(case().input("n", 1)).await.unwrap();
    let reviewed = || case().reviewed(serde_json::from_value(json!(planned.plans)).unwrap());

    let world = World::default();
    let report = engine(&world, keys.clone()).run(reviewed()).await.unwrap();
    assert_eq!((world.called().join(" ").as_str(), report.usage.model_calls), ("a job/read b", 0));
    assert!(report.reason.unwrap().ends_with("a reviewed plan is not revised"));

    let report = engine(&world, keys.clone()).run(reviewed().input("n", 2)).await.unwrap();
    assert!(report.reason.unwrap().contains("the reviewed plan needs `context.n == 1` to be true"));

    let rebound = and(keys.clone(), json!({ "capabilities": { "write": { "with": { "to": "another" } } } }));
    let error = engine(&world, rebound).run(reviewed()).await.unwrap_err().to_string();
    assert!(error.contains("`write` has changed since the plan was made"), "{error}");

    keys["goals"]["g"]["capabilities"] = json!(["read"]);
    assert!(matches!(engine(&world, keys).run(reviewed()).await, Err(EngineError::Invalid(_))));
    model.finish();
}

#[tokio::test(start_paused = true)]
async fn planning_foresees_what_the_policy_will_say() {
    let steps = json!([
        write("small", json!({ "sum": 1 })),
        write("large", json!({ "sum": "${context.sum}" })),
        write("unknown", json!({ "sum": "${steps.small.sum}" })),
        { "do": "idempotent", "with": { "sum": 1 } },
    ]);
    let keys = json!({
        "context": { "sum": 500 }, "policy": [{ "deny": "action.input.sum > 100" }],
        "capabilities": { "idempotent": { "risk": "irreversible" } },
    });
    let planned = World::default().builder(and(flow(steps), keys)).build().unwrap().plan(case()).await.unwrap();
    let foreseen: Vec<_> =
        planned.report.steps().map(|step| step.foreseen.as_ref().map(|it| (it.verdict, it.certain))).collect();
    let (denied, held) = (ForeseenVerdict::Denied, ForeseenVerdict::Held);
    assert_eq!(foreseen, [None, Some((denied, true)), Some((denied, false)), Some((held, true))]);
}

#[tokio::test(start_paused = true)]
async fn a_plan_whose_precondition_would_be_false_goes_back_before_any_of_it_runs() {
    let capabilities = json!({ "open": { "requires": "context.key" }, "fetch": { "effects": { "key": true } } });
    let model = plans([json!([{ "do": "write" }, { "do": "open" }]), json!([{ "do": "fetch" }, { "do": "open" }])]);
    let played =
        play(and(in_words(json!({})), json!({ "context": { "key": false }, "capabilities": capabilities })), &model)
            .await;
    assert_eq!(played.world.called(), ["fetch", "open"]);
    assert!(model.finish()[1].to_string().contains("- `open` requires `context.key`, which would be false"));
}

#[tokio::test(start_paused = true)]
async fn a_revision_hears_of_finished_items_and_running_steps_and_spelling_makes_no_new_action() {
    let each = json!({ "id": "each", "do": "write", "for_each": [{ "n": 1, "bad": false }, { "n": 2, "bad": true }], "with": { "n": "${item.n}", "fails": "${item.bad}" } });
    let slow = and(write("slow", json!({ "ms": 500 })), json!({ "after": [] }));
    let model = plans([json!([each, slow]), json!([write("again", json!({ "fails": false, "n": 1.0 })), slow])]);
    let played = play(in_words(json!({})), &model).await;
    insta::assert_snapshot!(model.finish()[1].to_string().split("[user]").nth(1).unwrap());
    assert_eq!((played.report.status, played.given("n")), (CaseStatus::Completed, json!([1, 2])));
}
