//! An engine inside a service: start-up, shutdown and event streams.

use std::time::Duration;

use planwright_runtime::{
    CaseStatus, Definition, Engine, EngineError, ExternalSignal, Journal, Listing, NewCase, VolatileJournal,
};
use serde_json::json;

use crate::world::{World, and, case, flow};

#[tokio::test(start_paused = true)]
async fn shutdown_drains_and_start_up_goes_on() {
    let (world, journal) = (World::default(), VolatileJournal::new());
    let keys = flow(
        json!([{ "id": "a", "do": "write", "with": { "ms": 50 } }, { "do": "nap", "with": { "for": "1h" } }, { "id": "b", "do": "write" }]),
    );
    let [first, second, third] = [(); 3].map(|()| world.builder(keys.clone()).store(journal.clone()).build().unwrap());
    first.start(case()).await.unwrap();
    tokio::time::sleep(Duration::from_millis(10)).await;
    first.shutdown().await;
    assert_eq!((world.ledger().done.len(), first.report("c").await.unwrap().waiting.len()), (1, 0));
    assert_eq!(first.start(NewCase::new()).await.unwrap_err(), EngineError::ShutDown);

    assert_eq!(second.recover().await.unwrap().resumed[0].outcome().await.unwrap().status, CaseStatus::Waiting);
    second.shutdown().await;
    assert!(third.recover().await.unwrap().resumed.is_empty(), "a case that only waits stays in the store");
    tokio::time::sleep(Duration::from_secs(3_601)).await;
    let report = third.report("c").await.unwrap();
    assert_eq!((report.status, world.called().join(" ").as_str()), (CaseStatus::Completed, "a b"));
    assert!(third.recover().await.unwrap().resumed.is_empty());
}

#[tokio::test(start_paused = true)]
async fn recovery_names_the_capability_that_is_gone_and_leaves_other_definitions_alone() {
    let journal = VolatileJournal::new();
    let keys = flow(json!([{ "do": "hook", "with": { "event": "go" } }]));
    World::default().builder(keys).store(journal.clone()).build().unwrap().run(case()).await.unwrap();
    let recover = async |name| {
        Engine::builder()
            .definition(Definition::new(name))
            .store(journal.clone())
            .build()
            .unwrap()
            .recover()
            .await
            .unwrap()
    };
    assert!(recover("test").await.stuck[0].1.to_string().contains("`write` has no worker"));
    assert!(recover("another").await.stuck.is_empty());
}

#[tokio::test(start_paused = true)]
async fn events_stream_from_any_number_through_waits_and_other_drivers() {
    let (world, journal) = (World::default(), VolatileJournal::new());
    let steps = json!([{ "do": "hook", "with": { "event": "go" } }, { "do": "write" }]);
    let keys = and(flow(steps), json!({ "policy": [{ "hold": "action.risk == 'write'" }] }));
    let [engine, watcher] = [(); 2].map(|()| world.builder(keys.clone()).store(journal.clone()).build().unwrap());
    let handle = engine.start(case()).await.unwrap();
    let watching = tokio::spawn(async move {
        let (mut events, mut seen) = (watcher.events("c", 4), Vec::new());
        while let Some(entry) = events.next().await.unwrap() {
            seen.push((entry.seq, entry.to_string()));
        }
        seen
    });
    tokio::time::sleep(Duration::from_secs(5)).await;
    handle.signal("go", json!(null)).await.unwrap();
    tokio::time::sleep(Duration::from_secs(5)).await;
    handle.approve("r2").await.unwrap();

    let seen = watching.await.unwrap();
    assert!(seen.iter().map(|(seq, _)| *seq).eq(5..5 + seen.len() as u64));
    assert_eq!(seen.last().unwrap().1, "case completed");
}

#[tokio::test(start_paused = true)]
async fn a_workers_token_fires_at_its_timeout_and_not_when_it_ends() {
    let world = World::default();
    let keys = flow(json!([{ "do": "read" }, { "do": "write", "with": { "first": ["hang"] } }]));
    world.builder(keys).build().unwrap().run(case()).await.unwrap();
    let tokens: Vec<_> = world.ledger().calls.iter().map(|job| job.cancellation.is_cancelled()).collect();
    assert_eq!(tokens, [false, true]);
}

#[tokio::test(start_paused = true)]
async fn a_tending_engine_finds_the_timer_that_another_process_has_left() {
    let (world, journal) = (World::default(), VolatileJournal::new());
    let keys = flow(json!([{ "do": "nap", "with": { "for": "10m" } }, { "do": "write" }]));
    let [service, other] = [(); 2].map(|()| world.builder(keys.clone()).store(journal.clone()).build().unwrap());
    let tending = tokio::spawn(service.clone().tend(Duration::from_secs(5)));
    tokio::time::sleep(Duration::from_secs(1)).await;
    other.run(case()).await.unwrap();
    other.shutdown().await;

    tokio::time::sleep(Duration::from_secs(601)).await;
    assert_eq!(service.report("c").await.unwrap().status, CaseStatus::Completed);
    service.shutdown().await;
    tending.await.unwrap();
}

/// Cases that sleep for as many minutes as their ids say, and then write.
fn sleepers(world: &World, store: impl Journal + 'static) -> Engine {
    let keys = flow(json!([{ "do": "nap", "with": { "for": "${context.nap}" } }, { "do": "write" }]));
    world.builder(and(keys, json!({ "context": { "nap": "1m" } }))).store(store).build().unwrap()
}

fn sleeper(minutes: u32) -> NewCase {
    NewCase::new().id(minutes.to_string()).input("nap", format!("{minutes}m"))
}

async fn completed_after(minutes: u64, engine: &Engine) -> String {
    tokio::time::sleep(Duration::from_secs(minutes * 60 + 1)).await;
    let cases = engine.cases(&Listing::all().status(CaseStatus::Completed)).await.unwrap();
    Vec::from_iter(cases.iter().map(|case| case.id.as_str())).join(" ")
}

#[tokio::test(start_paused = true)]
async fn one_task_sleeps_for_all_waiting_cases_and_wakes_each_in_its_turn() {
    let engine = sleepers(&World::default(), VolatileJournal::new());
    for minutes in [30, 10, 40, 20] {
        engine.run(sleeper(minutes)).await.unwrap();
    }
    assert_eq!(completed_after(9, &engine).await, "");
    assert_eq!(tokio::runtime::Handle::current().metrics().num_alive_tasks(), 1);
    assert_eq!(completed_after(1, &engine).await, "10");
    assert_eq!(completed_after(20, &engine).await, "30 10 20");
    assert_eq!(completed_after(10, &engine).await, "30 10 40 20");
}

#[tokio::test(start_paused = true)]
async fn a_stopped_case_is_woken_by_no_other_alarm_and_by_no_tending() {
    let engine = sleepers(&World::default(), VolatileJournal::new());
    tokio::spawn(engine.clone().tend(Duration::from_secs(5)));
    let stopped = engine.start(sleeper(1)).await.unwrap();
    tokio::time::sleep(Duration::from_secs(1)).await;
    stopped.stop();
    engine.run(sleeper(10)).await.unwrap();
    assert_eq!(completed_after(10, &engine).await, "10");
    engine.recover().await.unwrap();
    assert_eq!(completed_after(0, &engine).await, "1 10");
}

#[tokio::test(start_paused = true)]
async fn start_up_finds_the_letter_of_a_sender_that_died_before_it_could_drive() {
    let (world, journal) = (World::default(), VolatileJournal::new());
    let keys = flow(json!([{ "do": "hook", "with": { "event": "go" } }]));
    let [sender, next] = [(); 2].map(|()| world.builder(keys.clone()).store(journal.clone()).build().unwrap());
    sender.run(case()).await.unwrap();
    sender.shutdown().await;
    assert_eq!(sender.send("c", ExternalSignal::new("go")).await.unwrap_err(), EngineError::ShutDown);
    assert_eq!(next.recover().await.unwrap().resumed[0].outcome().await.unwrap().status, CaseStatus::Completed);
}
