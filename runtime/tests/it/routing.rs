//! Which of several workers gets an action, and when another gets it after that.

use std::time::Duration;

use planwright_runtime::{
    Action, Assessment, Candidate, CaseStatus, NewCase, NoteKind, Reply, Selection, StepStatus, WaitingKind,
};
use serde_json::{Value, json};

use crate::world::{Played, World, and, case, flow, play, play_with};

/// One step of `job`, which `ann`, `bob` and `cy` can do. Its input is made of the facts `topic` and `mishaps`.
fn desk(job: Value, more: Value) -> Value {
    let with = json!({ "topic": "${context.topic}", "mishaps": "${context.mishaps}" });
    let job = and(json!({ "workers": { "ann": null, "bob": null, "cy": null }, "with": with }), job);
    let keys = json!({ "capabilities": { "job": job }, "context": { "topic": "parcel", "mishaps": {} } });
    and(and(flow(json!([{ "do": "job" }])), keys), more)
}

fn weights(weights: Value) -> Value {
    json!({ "routing": { "weights": weights } })
}

fn failing(mishaps: Value) -> Value {
    json!({ "context": { "topic": "parcel", "mishaps": mishaps } })
}

async fn next_worker(played: &Played, facts: Value) -> String {
    let report = played.another(and(json!({ "mishaps": {} }), facts)).await;
    report.step("job").unwrap().worker.as_ref().unwrap().to_string()
}

#[tokio::test(start_paused = true)]
async fn skills_score_and_exclude_and_why_shows_it() {
    let team = json!({ "team": { "bob": { "skills": ["parcel"] }, "cy": { "skills": ["parcel", "german"] } } });
    let needs = json!({ "skills": ["${input.topic}", "german"] });
    let played = play(desk(and(needs.clone(), weights(json!({ "skills": 3 }))), team.clone())).await;
    assert_eq!(played.world.workers(), ["cy"]);
    insta::assert_snapshot!(played.why("job").await);

    assert_eq!(play(desk(and(needs.clone(), weights(json!({ "skills": 0 }))), team)).await.world.workers(), ["ann"]);
    let nobody = play(desk(needs, json!({}))).await;
    assert!(nobody.error("job").contains("no worker can have it: ann is excluded by skills: lacks parcel and german"));
}

#[tokio::test(start_paused = true)]
async fn workload_spreads_the_passes_of_a_loop_and_cases_that_start_together() {
    let spread = json!([{ "do": "job", "for_each": [1, 2, 3, 4, 5, 6] }]);
    let played = play(desk(json!({}), flow(spread.clone()))).await;
    assert_eq!(played.world.workers(), ["ann", "bob", "cy", "ann", "bob", "cy"]);
    assert_eq!(played.engine.memory().list(&Selection::all().kind(NoteKind::Assignment)).await.unwrap(), []);
    assert_eq!(play(desk(weights(json!({ "workload": 0 })), flow(spread))).await.world.workers(), ["ann"; 6]);

    let world = World::default();
    let engine = world.builder(desk(json!({}), json!({}))).build().unwrap();
    futures_util::future::try_join_all((0..3).map(|_| engine.run(NewCase::new()))).await.unwrap();
    assert_eq!(world.workers(), ["ann", "bob", "cy"]);
}

#[tokio::test(start_paused = true)]
async fn a_failure_counts_against_a_worker_until_the_window_has_passed() {
    let ann_fails = failing(json!({ "ann": "fails" }));
    for (routing, later, expected) in [
        (json!({ "weights": { "similar": 0 } }), 0, "bob"),
        (json!({ "weights": { "similar": 0, "record": 0 } }), 0, "ann"),
        (json!({ "weights": { "similar": 0, "record": 0, "trust": 1 } }), 0, "bob"),
        (json!({ "window": "2h" }), 1, "bob"),
        (json!({ "window": "2h" }), 3, "ann"),
    ] {
        let played = play(desk(json!({}), and(ann_fails.clone(), json!({ "routing": routing })))).await;
        tokio::time::sleep(Duration::from_secs(later * 3600)).await;
        assert_eq!(next_worker(&played, json!({})).await, expected, "{routing}");
    }
}

#[tokio::test(start_paused = true)]
async fn similar_cases_count_only_for_inputs_that_are_alike() {
    let played = play(desk(weights(json!({ "record": 0 })), failing(json!({ "ann": "fails" })))).await;
    assert_eq!(next_worker(&played, json!({ "topic": "lost parcels" })).await, "bob");
    assert_eq!(next_worker(&played, json!({ "topic": "wrong invoice" })).await, "ann");
}

#[tokio::test(start_paused = true)]
async fn a_write_for_a_distrusted_worker_waits_for_approval() {
    let only_ann = and(json!({ "workers": { "ann": null } }), weights(json!({ "trust": 1 })));
    let distrusted = json!({ "team": { "ann": { "trust": 0.2 } } });
    let mut played = play(desk(only_ann.clone(), distrusted.clone())).await;
    assert_eq!(
        played.report.waiting[0].reason,
        "it would go to `ann`, and `trust` escalates: it is 0.20, too low for a write"
    );
    assert!(played.world.called().is_empty());
    played.reply("r1", Reply::Approve).await;
    assert_eq!(played.report.status, CaseStatus::Completed);
    assert_eq!(
        play(desk(and(only_ann, json!({ "risk": "read" })), distrusted)).await.report.status,
        CaseStatus::Completed
    );
}

#[tokio::test(start_paused = true)]
async fn an_approval_of_the_policy_s_hold_does_not_cover_an_escalation() {
    let more = json!({ "policy": [{ "hold": "true" }], "routing": { "signals": { "new": { "escalate": "true" } } } });
    let mut played = play(desk(json!({}), more)).await;
    played.reply("r1", Reply::Approve).await;
    assert!(played.report.waiting[0].reason.contains("`new` escalates"));
    played.reply("r2", Reply::Approve).await;
    assert_eq!(played.world.workers(), ["ann"]);
}

#[tokio::test(start_paused = true)]
async fn nor_does_an_approval_of_an_escalation_cover_a_later_hold() {
    let steps = json!([{ "do": "job" }, { "do": "read", "after": [], "save": "frozen" }]);
    let more = json!({ "policy": [{ "hold": "has(context.frozen)" }], "routing": { "signals": { "new": { "escalate": "true" } } } });
    let mut played = play(desk(json!({}), and(flow(steps), more))).await;
    played.reply("r1", Reply::Approve).await;
    assert_eq!(played.report.waiting[0].reason, "`has(context.frozen)`");
}

#[tokio::test(start_paused = true)]
async fn declared_signals_score_exclude_escalate_or_abstain() {
    for (signal, expected) in [
        (json!({ "score": "worker.name == 'cy'" }), "cy"),
        (json!({ "score": "worker.name == 'ann' ? 0.4 : null" }), "bob"),
        (json!({ "score": "null" }), "ann"),
        (json!({ "exclude": "worker.name == 'ann' && action.input.topic == context.topic" }), "bob"),
        (json!({ "exclude": "worker.name == 'cy' ? false : context.absent" }), "cy"),
        (json!({ "escalate": "worker.name == 'bob'" }), "ann"),
        (json!({ "escalate": "worker.name == 'ann'" }), "held for ann"),
        (json!({ "score": "7" }), "held for ann"),
        (json!({ "score": "'much'" }), "held for ann"),
        (json!({ "score": "context.absent" }), "held for ann"),
    ] {
        let played = play(desk(json!({ "routing": { "signals": { "own": signal } } }), json!({}))).await;
        let step = played.report.step("job").unwrap();
        let held = if step.status == StepStatus::Held { "held for " } else { "" };
        assert_eq!(format!("{held}{}", step.worker.as_ref().unwrap()), expected, "{signal}");
    }
}

#[tokio::test(start_paused = true)]
async fn scores_combine_by_weight_and_a_capability_overrides_the_definition() {
    let likes =
        |name: &'static str| move |_: &Action<'_>, it: &Candidate| Assessment::Score(f64::from(it.name == name));
    for (own, expected) in [(json!({}), "bob"), (json!({ "for_cy": 3 }), "cy"), (json!({ "for_bob": 0 }), "cy")] {
        let keys = desk(weights(own), weights(json!({ "for_bob": 2 })));
        let played = play_with(keys, case(), |it| {
            it.routing_signal("for_bob", likes("bob")).routing_signal("for_cy", likes("cy"))
        });
        assert_eq!(played.await.world.workers(), [expected]);
    }
    let error = World::default().builder(desk(weights(json!({ "worklod": 2 })), json!({}))).build().unwrap_err();
    assert!(error.to_string().ends_with("there is no routing signal `worklod` (did you mean `workload`?)"), "{error}");

    let broken = |_: &Action<'_>, _: &Candidate| panic!("oops");
    let played =
        play_with(desk(json!({}), json!({})), case(), |builder| builder.routing_signal("broken", broken)).await;
    assert!(played.report.waiting[0].reason.ends_with("it panicked"));
}

#[tokio::test(start_paused = true)]
async fn a_step_is_rerouted_only_where_it_cannot_be_done_twice() {
    let (read, idempotent, write) = (json!({ "risk": "read" }), json!({ "repeatable": true }), json!({}));
    for (job, mishap, workers, status) in [
        (&write, "again", "ann bob", StepStatus::Completed),
        (&write, "fails", "ann", StepStatus::Failed),
        (&write, "lost", "ann", StepStatus::InDoubt),
        (&write, "hang", "ann", StepStatus::InDoubt),
        (&idempotent, "fails", "ann bob", StepStatus::Completed),
        (&idempotent, "lost", "ann ann ann", StepStatus::Failed),
        (&read, "lost", "ann bob", StepStatus::Completed),
        (&read, "hang", "ann bob", StepStatus::Completed),
    ] {
        let played = play(desk(job.clone(), failing(json!({ "ann": mishap })))).await;
        let outcome = (played.world.workers().join(" "), played.report.step("job").unwrap().status);
        assert_eq!(outcome, (workers.to_owned(), status), "{job} {mishap}");
    }
    let unsure = flow(json!([{ "do": "job", "with": { "first": ["lost", "again"] } }]));
    assert_eq!(play(desk(idempotent, unsure)).await.world.workers(), ["ann"; 3], "ann may have done it");
}

#[cfg(feature = "planning")]
#[tokio::test(start_paused = true)]
async fn a_revised_step_that_may_have_been_done_goes_to_the_worker_that_knows_its_key() {
    let method = |name| json!({ "name": name, "steps": [{ "do": "job", "with": { "first": ["lost"] } }] });
    let twice =
        json!({ "tasks": { "t": { "methods": [method("a"), method("b")] } }, "goals": { "g": { "task": "t" } } });
    for policy in [json!([]), json!([{ "hold": "true" }])] {
        let more = and(twice.clone(), json!({ "policy": policy }));
        let mut played = play(desk(json!({ "repeatable": true, "attempts": 1 }), more)).await;
        while let Some(request) = played.report.waiting.first().map(|waiting| waiting.id.clone()) {
            played.reply(&request, Reply::Approve).await;
        }
        let calls = played.world.ledger().calls;
        assert_eq!(
            (played.report.status, played.world.workers().join(" ")),
            (CaseStatus::Completed, "ann ann".to_owned())
        );
        assert_eq!(calls[0].idempotency_key, calls[1].idempotency_key);
    }
}

#[tokio::test(start_paused = true)]
async fn rerouting_counts_against_attempts_and_the_last_worker_is_retried() {
    let busy = failing(json!({ "ann": "again", "bob": "again", "cy": "again" }));
    assert_eq!(play(desk(json!({ "attempts": 2 }), busy.clone())).await.world.workers(), ["ann", "bob"]);
    let four = json!({ "workers": { "ann": null, "bob": null, "cy": null, "di": null } });
    assert_eq!(play(desk(four, busy.clone())).await.world.workers(), ["ann", "bob", "cy", "di"]);
    assert_eq!(play(desk(json!({ "attempts": 4 }), busy)).await.world.workers(), ["ann", "bob", "cy", "cy"]);
}

#[tokio::test(start_paused = true)]
async fn what_a_program_cannot_do_goes_to_a_person() {
    let job =
        json!({ "risk": "read", "timeout": "5s", "workers": { "ann": null, "desk": { "human": { "ask": "Help." } } } });
    let mut played = play(desk(job, failing(json!({ "ann": "hang" })))).await;
    assert_eq!((played.report.waiting[0].kind, played.report.waiting[0].expires), (WaitingKind::Task, None));
    played.reply("r1", Reply::Output(json!("done"))).await;
    insta::assert_snapshot!(played.trace().await);
}
