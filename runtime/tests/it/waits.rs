//! Signals and durable timers.

use planwright_runtime::{
    Answer, CaseStatus, EngineError, ExternalSignal, Refusal, Reply, VolatileJournal, WaitingKind,
};
use serde_json::{Value, json};

use crate::world::{World, and, case, flow, play};

fn hook(id: &str) -> Value {
    json!({ "id": id, "do": "hook", "with": { "event": "paid" } })
}

fn paid(sum: u32) -> ExternalSignal {
    ExternalSignal::new("paid").data(sum)
}

#[tokio::test(start_paused = true)]
async fn each_signal_serves_one_wait_and_an_early_one_is_kept() {
    let go = json!({ "id": "go", "do": "hook", "with": { "event": "go" } });
    let steps = json!([go, hook("a"), hook("b"), { "do": "write", "with": { "saw": ["${steps.a}", "${steps.b}"] } }]);
    let mut played = play(flow(steps)).await;
    for message in [paid(1).key("k"), paid(9).key("k"), ExternalSignal::new("go")] {
        played.send(message).await;
    }
    let waiting = &played.report.waiting[0];
    assert_eq!(
        (waiting.kind, waiting.step.as_str(), waiting.event.as_deref()),
        (WaitingKind::Event, "b", Some("paid"))
    );
    played.send(paid(2)).await;
    assert_eq!(played.given("saw"), json!([[1, 2]]));

    played.send(paid(1).key("k")).await;
    let late = played.engine.send("c", paid(3)).await.unwrap_err();
    assert_eq!(late, Refusal::Ended(CaseStatus::Completed).into());
    assert_eq!(played.engine.send("nobody", paid(3)).await.unwrap_err(), EngineError::UnknownCase("nobody".into()));
}

#[tokio::test(start_paused = true)]
async fn data_that_the_wait_could_not_give_is_refused_and_so_is_settling_it() {
    let typed = json!({ "output": { "type": "string" }, "worker": { "wait": { "event": "paid" } } });
    let played = play(and(flow(json!([{ "do": "hook" }])), json!({ "capabilities": { "hook": typed } }))).await;
    assert!(played.engine.send("c", paid(3)).await.unwrap_err().to_string().contains("breaks its schema"));
    let settled = played.engine.send("c", Answer::new("r1", Reply::Retry)).await;
    assert_eq!(settled.unwrap_err(), Refusal::NeedsWaiting("r1".into()).into());
}

#[tokio::test(start_paused = true)]
async fn a_wait_times_out_once_and_takes_no_slot() {
    let hook = json!({ "timeout": "5s", "worker": { "wait": { "event": "paid" } } });
    let steps = json!([{ "do": "hook" }, { "do": "write", "after": [] }]);
    let played = play(and(flow(steps), json!({ "capabilities": { "hook": hook }, "limits": { "parallel": 1 } }))).await;
    assert_eq!(played.error("hook"), "Timeout: it timed out: the signal `paid` did not come");
    assert_eq!(played.started("write"), 0);
}

#[tokio::test(start_paused = true)]
async fn an_engine_takes_a_case_up_again_when_its_long_timer_has_run() {
    let world = World::default();
    let engine =
        world.builder(flow(json!([{ "do": "nap", "with": { "for": "1h" } }, { "do": "write" }]))).build().unwrap();
    let handle = engine.start(case()).await.unwrap();
    assert_eq!(handle.outcome().await.unwrap().waiting[0].kind, WaitingKind::Timer);
    assert!(!engine.summary("c").await.unwrap().unwrap().driven);

    let report = handle.ended().await.unwrap();
    let [nap, write] = ["nap", "write"].map(|id| report.step(id).unwrap().started.unwrap());
    assert_eq!((report.status, write.since(nap).as_secs()), (CaseStatus::Completed, 3_600));
}

#[tokio::test(start_paused = true)]
async fn a_timer_that_ran_while_nobody_drove_beats_a_later_signal() {
    let steps = json!([
        hook("paid"),
        { "do": "nap", "with": { "for": "3d" }, "after": [] },
        { "do": "write", "after": ["paid", "nap"], "join": "any", "with": { "saw": "${steps.paid}" } },
    ]);
    for (days, saw) in [(2, json!([7])), (4, json!([null]))] {
        let (world, journal) = (World::default(), VolatileJournal::new());
        let [first, later] =
            [(); 2].map(|()| world.builder(flow(steps.clone())).store(journal.clone()).build().unwrap());
        first.run(case()).await.unwrap();
        first.shutdown().await;
        tokio::time::sleep(std::time::Duration::from_secs(days * 86_400)).await;
        crate::world::answer(&later, paid(7)).await;
        assert_eq!(world.ledger().calls.iter().map(|job| job.input["saw"].clone()).collect::<Value>(), saw);
    }
}

#[tokio::test(start_paused = true)]
async fn a_period_that_is_none_fails_the_step() {
    let played = play(flow(json!([{ "do": "nap", "with": { "for": "soon" } }]))).await;
    assert!(played.error("nap").contains("`soon` is not a duration"));
}

#[tokio::test(start_paused = true)]
async fn an_early_signal_that_does_not_fit_is_dropped_and_the_next_is_taken() {
    let typed = json!({ "output": { "type": "integer" }, "worker": { "wait": { "event": "paid" } } });
    let steps = json!([{ "do": "hook", "with": { "event": "go" } }, { "do": "typed" }]);
    let mut played = play(and(flow(steps), json!({ "capabilities": { "typed": typed } }))).await;
    for signal in [ExternalSignal::new("paid").data("five"), paid(5), ExternalSignal::new("go")] {
        played.send(signal).await;
    }
    assert_eq!(*played.report.goals[0].output, 5);
}
