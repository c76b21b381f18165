//! Commits, stops, rival drivers and stores that fail.

use std::time::Duration;

use planwright_runtime::{
    Answer, CaseStatus, Commit, Delivery, Engine, EngineError, ExternalSignal, Job, JournalError, Refusal, Reply,
    StepStatus, VolatileJournal, WorkError, worker_fn,
};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::{
    stores::{Watched, journal_of},
    world::{World, and, case, flow, play},
};

fn chain() -> Value {
    flow(json!([{ "id": "a", "do": "write" }, { "id": "b", "do": "write" }]))
}

async fn commits_of(keys: Value) -> Vec<Commit> {
    let world = World::default();
    let journal = Watched::new(&world, 0..0);
    world.builder(keys).store(journal.clone()).build().unwrap().run(case()).await.unwrap();
    journal.commits().into_iter().map(|(commit, _)| commit).collect()
}

#[tokio::test(start_paused = true)]
async fn a_request_is_durable_before_it_is_performed_and_shares_a_commit_with_the_last_result() {
    let world = World::default();
    let journal = Watched::new(&world, 0..0);
    world.builder(chain()).store(journal.clone()).build().unwrap().run(case()).await.unwrap();
    let line = |(commit, before): &(Commit, crate::world::Ledger)| {
        let types = commit.events.iter().map(|event| serde_json::from_str::<Value>(event).unwrap()["type"].to_string());
        format!("after {} calls: {}", before.calls.len(), types.collect::<Vec<_>>().join(" "))
    };
    insta::assert_snapshot!(journal.commits().iter().map(line).collect::<Vec<_>>().join("\n"));
}

#[tokio::test(start_paused = true)]
async fn a_crash_costs_a_repeatable_step_no_attempt() {
    let keys =
        and(flow(json!([{ "do": "read" }])), json!({ "capabilities": { "read": { "risk": "read", "attempts": 1 } } }));
    let journal = journal_of(commits_of(keys.clone()).await.into_iter().take(2)).await;
    let report = World::default().builder(keys).store(journal).build().unwrap().run(case()).await.unwrap();
    assert_eq!((report.status, report.step("read").unwrap().attempts), (CaseStatus::Completed, 2));
}

#[tokio::test(start_paused = true)]
async fn stopping_lets_a_write_finish_and_stops_a_read() {
    let world = World::default();
    let steps = json!([{ "do": "write", "with": { "ms": 50 } }, { "id": "next", "do": "write" }, { "do": "read", "with": { "first": ["hang"] }, "after": [] }]);
    let engine = world.builder(flow(steps)).build().unwrap();
    let handle = engine.start(case()).await.unwrap();
    sleep(Duration::from_millis(10)).await;
    handle.stop();

    let stopped = handle.outcome().await.unwrap();
    assert_eq!((stopped.status, stopped.step("write").unwrap().status), (CaseStatus::Running, StepStatus::Completed));
    assert_eq!(engine.run(case()).await.unwrap().status, CaseStatus::Completed);
    assert_eq!(world.called(), ["write", "read", "read", "next"]);
}

#[tokio::test(start_paused = true)]
async fn a_rival_cannot_drive_and_its_message_is_picked_up_within_a_second() {
    let (world, journal) = (World::default(), VolatileJournal::new());
    let steps = json!([{ "do": "read", "with": { "ms": 30_000 } }, { "do": "write", "after": [] }]);
    let keys = and(flow(steps), json!({ "policy": [{ "hold": "action.risk == 'write'" }] }));
    let [driver, rival] = [(); 2].map(|()| world.builder(keys.clone()).store(journal.clone()).build().unwrap());
    let handle = driver.start(case()).await.unwrap();
    sleep(Duration::from_millis(1_234)).await;

    assert_eq!(rival.resume("c").await.unwrap_err(), JournalError::Busy("c".into()).into());
    let sent = Instant::now();
    assert!(matches!(rival.send("c", Answer::new("r1", Reply::Approve)).await, Ok(Delivery::Posted)));
    let second_thoughts = rival.send("c", Answer::new("r1", Reply::Reject)).await;
    assert_eq!(second_thoughts.unwrap_err(), Refusal::Closed("r1".into()).into());
    let mut history = handle.follow();
    while history.next().await.unwrap().unwrap().to_string() != "step write had r1 approved" {}
    assert!(sent.elapsed() < Duration::from_secs(1));
    assert_eq!((handle.outcome().await.unwrap().status, world.called().len()), (CaseStatus::Completed, 2));
}

#[tokio::test(start_paused = true)]
async fn a_message_that_arrives_as_the_driver_leaves_is_not_stranded() {
    let (world, journal) = (World::default(), VolatileJournal::new());
    let steps = json!([{ "do": "read", "with": { "ms": 20 } }, { "do": "write", "after": [] }]);
    let keys = and(flow(steps), json!({ "policy": [{ "hold": "action.risk == 'write'" }] }));
    let [driver, rival] = [(); 2].map(|()| world.builder(keys.clone()).store(journal.clone()).build().unwrap());
    let handle = driver.start(case()).await.unwrap();
    sleep(Duration::from_millis(10)).await;
    rival.send("c", Answer::new("r1", Reply::Approve)).await.unwrap();
    assert_eq!(handle.outcome().await.unwrap().status, CaseStatus::Completed);
}

#[tokio::test(start_paused = true)]
async fn a_message_is_not_left_to_a_rival_who_has_gone_since_a_claim_was_refused() {
    let (world, journal) = (World::default(), VolatileJournal::new());
    let steps = json!([{ "do": "read", "with": { "ms": 20 } }, { "do": "write", "after": [] }]);
    let keys = and(flow(steps), json!({ "policy": [{ "hold": "action.risk == 'write'" }] }));
    let rival = world.builder(keys.clone()).store(journal.clone()).build().unwrap();
    let engine = world.builder(keys).store(Watched::lagging(&journal, Duration::from_millis(100))).build().unwrap();
    let leaving = rival.start(case()).await.unwrap();
    let (_, delivery) = tokio::join!(engine.resume("c"), async {
        leaving.outcome().await.unwrap();
        engine.send("c", Answer::new("r1", Reply::Approve)).await.unwrap()
    });
    let Delivery::Driving(handle) = delivery else { panic!("the letter was left to nobody") };
    assert_eq!(handle.outcome().await.unwrap().status, CaseStatus::Completed);
}

#[tokio::test(start_paused = true)]
async fn a_store_that_fails_starts_nothing_unrecorded_and_keeps_what_it_can() {
    let steps = json!([{ "id": "a", "do": "write" }, { "id": "b", "do": "write" }, { "id": "slow", "do": "write", "with": { "ms": 50 }, "after": [] }]);
    for (failing, after_resume) in [(2..3, CaseStatus::Completed), (2..4, CaseStatus::Waiting)] {
        let world = World::default();
        let engine = world.builder(flow(steps.clone())).store(Watched::new(&world, failing)).build().unwrap();
        assert_eq!(engine.run(case()).await.unwrap_err().to_string(), "the disk is full");
        assert_eq!((world.called().join(" "), world.ledger().done.len()), ("a slow".to_owned(), 2));

        assert_eq!(engine.run(case()).await.unwrap().status, after_resume);
        assert_eq!(world.called().iter().filter(|step| *step != "b").count(), 2);
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_whose_answer_was_lost_is_in_doubt_for_its_undo_however_its_next_attempt_ends() {
    let held = json!([{ "hold": "has(context.closed)" }]);
    for (with, policy) in [
        (json!({ "first": ["lost", "again", "again"] }), json!([])),
        (json!({ "first": ["lost", "fails"] }), json!([])),
        (json!({ "first": ["lost"] }), held),
    ] {
        let pay = json!({ "id": "pay", "do": "idempotent", "with": with, "undo": { "do": "write" } });
        let steps = json!([pay, { "do": "read", "save": "closed", "after": [] }]);
        assert_eq!(play(and(flow(steps), json!({ "policy": policy }))).await.rows()[0], "pay in_doubt", "{with}");
    }
}

#[tokio::test(start_paused = true)]
async fn damaged_and_newer_events_are_told_apart() {
    for (event, expected) in [
        (r#"{"v":2,"at":0,"type":"from_the_future"}"#, "is of format 2"),
        (r#"{"v":1,"at":0,"type":"step_cancelled","item":77}"#, "is damaged (item 77"),
        (r#"{"v":1,"at":0,"type":"planning_fai"#, "is damaged"),
    ] {
        let mut first = commits_of(chain()).await.remove(0);
        first.events.push(event.to_owned());
        let engine = World::default().builder(chain()).store(journal_of([first]).await).build().unwrap();
        let error = engine.resume("c").await.unwrap_err().to_string();
        assert!(error.starts_with("event 4 of the case `c`") && error.contains(expected), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_engine_that_lacks_a_worker_names_it_and_touches_nothing() {
    let journal = journal_of(commits_of(chain()).await.into_iter().take(2)).await;
    let engine = Engine::builder().store(journal).build().unwrap();
    let before = engine.report("c").await.unwrap();
    let error = engine.resume("c").await.unwrap_err();
    assert!(matches!(&error, EngineError::Invalid(_)) && error.to_string().contains("`write` has no worker"));
    assert_eq!(engine.report("c").await.unwrap(), before);
}

#[tokio::test(start_paused = true)]
async fn a_message_to_an_engine_that_lacks_a_worker_is_kept_for_one_that_has_it() {
    let (world, journal) = (World::default(), VolatileJournal::new());
    let keys = flow(json!([{ "do": "hook", "with": { "event": "go" } }, { "do": "write" }]));
    let service = world.builder(keys).store(journal.clone()).build().unwrap();
    service.run(case()).await.unwrap();

    let bare = Engine::builder().store(journal).build().unwrap();
    let delivery = bare.send("c", ExternalSignal::new("go")).await.unwrap();
    assert!(matches!(delivery, Delivery::Unstaffed(problems) if problems[0].message.contains("has no worker")));
    let resumed = service.recover().await.unwrap().resumed;
    assert_eq!(resumed[0].outcome().await.unwrap().status, CaseStatus::Completed);
    assert_eq!(world.called(), ["write"]);
}

#[tokio::test(start_paused = true)]
async fn a_case_that_has_just_been_stopped_can_be_resumed_or_started_again() {
    for by_resume in [true, false] {
        let world = World::default();
        let engine = world.builder(chain()).build().unwrap();
        engine.start(case()).await.unwrap().stop();
        let handle = if by_resume { engine.resume("c").await } else { engine.start(case()).await };
        assert_eq!(handle.unwrap().outcome().await.unwrap().status, CaseStatus::Completed);
        assert_eq!(world.called(), ["a", "b"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_retry_waits_for_as_long_as_its_worker_asks_up_to_a_minute() {
    for (asked, waited) in [(0, 0), (7, 7), (3_600, 60)] {
        let busy = move |_: Value, job: Job| async move {
            if job.attempt == 1 { Err(WorkError::try_after(Duration::from_secs(asked), "busy")) } else { Ok(1) }
        };
        let builder = World::default().builder(flow(json!([{ "do": "write" }]))).worker("write", worker_fn(busy));
        let (began, engine) = (Instant::now(), builder.build().unwrap());
        let handle = engine.start(case()).await.unwrap();
        sleep(Duration::from_millis(50)).await;
        let step = engine.report("c").await.unwrap().step("write").cloned().unwrap();
        assert_eq!(step.retry_at.unwrap().since(step.started.unwrap()).as_secs(), waited);
        let report = handle.outcome().await.unwrap();
        assert_eq!((report.status, began.elapsed().as_secs()), (CaseStatus::Completed, waited));
    }
}
