//! Forks, exports, imports and pruning.

use std::time::Duration;

use planwright_runtime::{
    Answer, CaseStatus, Engine, EngineError, Event, Journal, Listing, NewCase, Reply, Report, StepStatus,
    VolatileJournal,
};
use serde_json::{Value, json};

use crate::{
    stores::Watched,
    world::{Played, World, and, case, flow, play},
};

const HOUR: Duration = Duration::from_secs(3600);

fn errand() -> Value {
    flow(json!([
        { "id": "first", "do": "write", "with": { "n": 1 } },
        { "id": "look", "do": "read" },
        { "id": "second", "do": "write", "with": { "n": 2 } },
    ]))
}

fn held_errand() -> Value {
    and(errand(), json!({ "policy": [{ "hold": "action.step == 'second'" }] }))
}

/// The number of the first event that is told in words that begin so.
async fn seq_of(engine: &Engine, case: &str, words: &str) -> u64 {
    let mut history = engine.history(case).await.unwrap();
    loop {
        let entry = history.next().await.unwrap().expect(words);
        if entry.to_string().starts_with(words) {
            return entry.seq;
        }
    }
}

async fn resume(engine: &Engine, case: &str) -> Report {
    engine.resume(case).await.unwrap().outcome().await.unwrap()
}

async fn fork_at(engine: &Engine, case: &str, words: &str, new: &str) -> Report {
    engine.fork(case, seq_of(engine, case, words).await, Some(new.into())).await.unwrap();
    resume(engine, new).await
}

#[tokio::test(start_paused = true)]
async fn a_fork_reads_again_and_holds_the_writes_that_came_later() {
    let Played { world, engine, .. } = play(errand()).await;
    let before = engine.export("c").await.unwrap();

    let id = engine.fork("c", seq_of(&engine, "c", "step first completed").await, None).await.unwrap();
    assert_eq!((world.called().len(), engine.summary(&id).await.unwrap().unwrap().driven), (3, false));
    let report = resume(&engine, &id).await;
    assert_eq!(world.called()[3..], ["look"]);
    assert_eq!(
        report.waiting[0].reason,
        "the case `c`, from which this one was forked, has already made or tried this write"
    );

    engine.send(&id, Answer::new(&report.waiting[0].id, Reply::Approve)).await.unwrap();
    assert_eq!(resume(&engine, &id).await.status, CaseStatus::Completed);
    assert_eq!(world.called()[3..], ["look", "second"]);
    let keys: std::collections::HashSet<_> = world.ledger().calls.into_iter().map(|job| job.idempotency_key).collect();
    assert_eq!(keys.len(), 5);
    assert_eq!(engine.export("c").await.unwrap(), before);
}

#[tokio::test(start_paused = true)]
async fn a_write_that_the_original_is_still_running_is_held() {
    let world = World::default();
    let engine = world.builder(flow(json!([{ "do": "write", "with": { "ms": 5000 } }]))).build().unwrap();
    let original = engine.start(case()).await.unwrap();
    tokio::time::sleep(Duration::from_secs(1)).await;

    for (at, new) in [("goal main started", "before"), ("step write started", "during")] {
        assert_eq!(fork_at(&engine, "c", at, new).await.step("write").unwrap().status, StepStatus::Held);
    }
    assert_eq!(original.outcome().await.unwrap().status, CaseStatus::Completed);
    assert_eq!(world.called(), ["write"]);
}

#[tokio::test(start_paused = true)]
async fn a_fork_at_a_hold_says_that_the_original_went_on_to_write() {
    let mut played = play(held_errand()).await;
    played.reply("r1", Reply::Approve).await;
    let report = fork_at(&played.engine, "c", "step second waits for approval", "fork").await;
    assert!(report.waiting[0].reason.ends_with("has already made or tried this write"), "{:?}", report.waiting);
}

#[tokio::test(start_paused = true)]
async fn a_fork_neither_undoes_what_its_original_did_nor_builds_on_what_it_undid_unasked() {
    let reserve = json!({ "id": "reserve", "do": "write", "undo": { "do": "idempotent" } });
    let steps = json!([reserve, { "do": "hook", "with": { "event": "go" } }, { "id": "ship", "do": "write", "with": { "n": 1 } }]);
    let mut played = play(flow(steps)).await;
    fork_at(&played.engine, "c", "step reserve completed", "early").await;
    played.engine.send("early", planwright_runtime::Cancel::new()).await.unwrap();
    assert!(
        resume(&played.engine, "early").await.waiting[0].reason.ends_with("did `reserve`, and may still rely on it")
    );

    played.send(planwright_runtime::Cancel::new()).await;
    fork_at(&played.engine, "c", "step reserve completed", "late").await;
    played.engine.send("late", planwright_runtime::ExternalSignal::new("go")).await.unwrap();
    assert!(resume(&played.engine, "late").await.waiting[0].reason.ends_with("has since undone `reserve`"));
}

#[tokio::test(start_paused = true)]
async fn a_write_that_the_original_never_made_runs() {
    let steps = json!([{ "do": "read", "with": { "ms": 5000 } }, { "do": "write" }]);
    let engine = World::default().builder(flow(steps)).build().unwrap();
    let original = engine.start(case()).await.unwrap();
    tokio::time::sleep(Duration::from_secs(1)).await;
    original.cancel().await.unwrap();
    assert_eq!(original.outcome().await.unwrap().status, CaseStatus::Cancelled);
    assert_eq!(fork_at(&engine, "c", "step read started", "f").await.status, CaseStatus::Completed);
}

#[tokio::test(start_paused = true)]
async fn a_fork_of_a_fork_holds_what_either_original_wrote() {
    let Played { world, engine, .. } = play(errand()).await;
    fork_at(&engine, "c", "step look completed", "f").await;
    let report = fork_at(&engine, "f", "step first completed", "g").await;
    assert!(report.waiting[0].reason.starts_with("the case `c`"));
    assert_eq!(world.called()[3..], ["look"]);
}

#[tokio::test(start_paused = true)]
async fn no_fork_at_any_event_writes_unasked() {
    let mut played = play(held_errand()).await;
    played.reply("r1", Reply::Approve).await;
    let Played { world, engine, .. } = played;
    for seq in 1..seq_of(&engine, "c", "case completed").await {
        let report = resume(&engine, &engine.fork("c", seq, None).await.unwrap()).await;
        assert!(matches!(report.status, CaseStatus::Waiting | CaseStatus::Completed), "{seq}: {report:?}");
        assert_eq!(report.goals.len(), 1, "at {seq}");
    }
    assert_eq!(world.ledger().calls.iter().filter(|job| job.capability == "write").count(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_fork_keeps_a_rejection_with_its_failure_and_is_one_commit() {
    let world = World::default();
    let store = Watched::new(&world, 0..0);
    let engine = world.builder(held_errand()).store(store.clone()).build().unwrap();
    engine.run(case()).await.unwrap();
    crate::world::answer(&engine, Answer::new("r1", Reply::Reject)).await;
    let (seq, commits) = (seq_of(&engine, "c", "step second had r1 rejected").await, store.commits().len());

    let id = engine.fork("c", seq, None).await.unwrap();

    assert_eq!(store.commits().len(), commits + 1);
    assert_eq!(engine.report(&id).await.unwrap().step("second").unwrap().status, StepStatus::Failed);
    let mut later = engine.events(&id, seq + 1);
    assert!(matches!(later.next().await.unwrap().unwrap().event, Event::CaseForked { .. }));
}

#[tokio::test(start_paused = true)]
async fn a_fork_that_cannot_be_made_says_why() {
    let Played { engine, .. } = play(errand()).await;
    let last = seq_of(&engine, "c", "case completed").await;
    let mut told = Vec::new();
    for (case, seq, new) in
        [("x", 1, "f"), ("c", 0, "f"), ("c", u64::MAX, "f"), ("c", last, "f"), ("c", 1, "c"), ("c", 1, "")]
    {
        told.push(engine.fork(case, seq, Some(new.into())).await.unwrap_err().to_string());
    }
    insta::assert_snapshot!(told.join("\n"));
    assert_eq!(engine.cases(&Listing::all()).await.unwrap().len(), 1);
}

/// The export of a case that waits for an approval, which is in its mailbox.
async fn exported() -> (Engine, String) {
    let journal = VolatileJournal::new();
    let engine = World::default().builder(held_errand()).store(journal.clone()).build().unwrap();
    engine.run(case()).await.unwrap();
    let claim = journal.claim(&"c".into()).await.unwrap();
    engine.send("c", Answer::new("r1", Reply::Approve)).await.unwrap();
    drop(claim);
    let text = engine.export("c").await.unwrap();
    (engine, text)
}

#[tokio::test(start_paused = true)]
async fn a_case_goes_on_in_another_store_with_its_times_and_letters() {
    let (source, text) = exported().await;
    assert!(text.starts_with(r#"{"format":"planwright-case","v":1,"id":"c","events":"#), "{text}");
    tokio::time::sleep(HOUR).await;
    let world = World::default();
    let engine = world.builder(json!({})).build().unwrap();

    let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n \r\n"));
    assert_eq!(engine.import(&from_windows, None).await.unwrap(), "c");

    assert_eq!(engine.export("c").await.unwrap(), text);
    assert_eq!(engine.cases(&Listing::all()).await.unwrap(), source.cases(&Listing::all()).await.unwrap());
    assert_eq!(engine.import(&text, None).await, Err(EngineError::CaseExists("c".into())));
    assert_eq!(engine.import(&text, Some("copy".into())).await.unwrap(), "copy");
    assert_eq!(engine.export("c").await.unwrap(), text);
    assert_eq!(resume(&engine, "c").await.status, CaseStatus::Completed);
    assert_eq!(world.called(), ["second"]);
    assert_eq!(engine.export("x").await, Err(EngineError::UnknownCase("x".into())));
}

#[tokio::test(start_paused = true)]
async fn a_bad_export_is_refused_by_line_and_stores_nothing() {
    let ((_, text), journal) = (exported().await, VolatileJournal::new());
    let engine = Engine::builder().store(journal.clone()).build().unwrap();
    let lines: Vec<&str> = text.lines().collect();
    let with = |line: usize, new: &str| [&lines[..line - 1], &[new], &lines[line..]].concat().join("\n");
    let mut told = Vec::new();
    for bad in [
        String::new(),
        lines[1..].join("\n"),
        with(1, r#"{"format":"planwright-case","v":2}"#),
        with(1, r#"{"format":"planwright-case","v":1,"id":"c"}"#),
        r#"{"format":"planwright-case","v":1,"id":"c","events":0,"letters":0}"#.to_owned(),
        lines[..5].join("\n\n"),
        format!("{text}{text}"),
        with(3, r#"{"v":1,"at":"#),
        with(3, &lines[2].replace(r#""v":1"#, r#""v":9"#)),
        with(3, lines[7]),
        with(lines.len(), lines[2]),
    ] {
        told.push(engine.import(&bad, None).await.unwrap_err().to_string());
    }
    insta::assert_snapshot!(told.join("\n"));
    for cut in (0..text.trim_end().len()).step_by(7) {
        assert!(matches!(engine.import(&text[..cut], None).await, Err(EngineError::BadExport { .. })));
    }
    assert_eq!(
        (engine.cases(&Listing::all()).await.unwrap(), journal.letters(Some(&"c".into())).await.unwrap()),
        (vec![], vec![])
    );
}

#[tokio::test(start_paused = true)]
async fn an_import_that_the_store_fails_leaves_no_letter_and_can_be_tried_again() {
    let ((_, text), store) = (exported().await, Watched::new(&World::default(), 0..1));
    let engine = Engine::builder().store(store.clone()).build().unwrap();
    assert!(matches!(engine.import(&text, None).await, Err(EngineError::Store(_))));
    assert_eq!(store.letters(Some(&"c".into())).await.unwrap(), []);

    store.post(&"c".into(), "left by a crash".to_owned()).await.unwrap();
    engine.import(&text, None).await.unwrap();
    assert_eq!(engine.export("c").await.unwrap(), text);
}

#[tokio::test(start_paused = true)]
async fn only_old_ended_cases_that_nobody_needs_are_pruned() {
    let journal = VolatileJournal::new();
    let steps = json!([{ "do": "write", "with": { "fails": "${context.mode == 'fails'}" } }]);
    let keys = and(flow(steps), json!({ "policy": [{ "hold": "context.mode == 'waits'" }] }));
    let engine = World::default().builder(keys).store(journal.clone()).build().unwrap();
    let run = async |mode: &str| engine.run(NewCase::new().id(mode).input("mode", mode)).await.unwrap();
    for mode in ["old", "fails", "waits", "driven", "written-to"] {
        run(mode).await;
    }
    let _claim = journal.claim(&"driven".into()).await.unwrap();
    journal.post(&"written-to".into(), "unread".to_owned()).await.unwrap();
    tokio::time::sleep(2 * HOUR).await;
    run("young").await;

    assert!(engine.prune(Duration::MAX).await.unwrap().is_empty());
    assert_eq!(engine.prunable(HOUR).await.unwrap(), ["old", "fails"]);
    assert_eq!(engine.prune(HOUR).await.unwrap(), ["old", "fails"]);
    let left: Vec<_> = engine.cases(&Listing::all()).await.unwrap().into_iter().map(|case| case.id).collect();
    assert_eq!(left, ["waits", "driven", "written-to", "young"]);
    assert_eq!(run("old").await.status, CaseStatus::Completed);
}

#[tokio::test(start_paused = true)]
async fn a_letter_that_comes_after_the_listing_saves_its_case() {
    let world = World::default();
    let store = Watched::new(&world, 0..0);
    let engine = world.builder(errand()).store(store.clone()).build().unwrap();
    engine.run(case()).await.unwrap();

    store.post_at_next_claim("just in time");
    assert_eq!(engine.prunable(Duration::ZERO).await.unwrap(), ["c"]);
    assert!(engine.prune(Duration::ZERO).await.unwrap().is_empty());
    assert_eq!(engine.report("c").await.unwrap().status, CaseStatus::Completed);
}
