//! Tasks for people: who is offered them, who may answer, and what happens when nobody does.

use std::time::Duration;

use planwright_runtime::{
    Answer, Cancel, CaseStatus, Listing, NoteKind, Reply, Report, Selection, TaskOffer, VolatileJournal, WaitingKind,
};
use serde_json::{Value, json};

use crate::world::{Played, World, and, answer, case, flow, play};

const HOUR: Duration = Duration::from_secs(3600);

fn review(human: Value, more: Value) -> Value {
    let team = json!({
        "ann": { "groups": ["billing"], "skills": ["en"] },
        "bob": { "groups": ["billing"], "skills": ["en", "de"] },
        "lea": { "groups": ["leads"], "skills": ["en", "de"] },
    });
    let review = json!({
        "with": { "language": "${context.language}" }, "skills": ["${input.language}"], "output": { "type": "boolean" },
        "worker": { "human": and(json!({ "ask": "Refund in ${input.language}?", "groups": ["billing"] }), human) },
    });
    let keys =
        json!({ "team": team, "capabilities": { "review": and(review, more) }, "context": { "language": "en" } });
    and(flow(json!([{ "do": "review", "save": "verdict" }])), keys)
}

fn escalating() -> Value {
    json!({ "deadline": "4h", "escalate": [{ "groups": ["leads"], "deadline": "2h" }] })
}

fn said(by: &str, reply: Reply) -> Answer {
    Answer::new("r1", reply).by(by)
}

fn task(report: &Report) -> &TaskOffer {
    report.waiting[0].task.as_ref().unwrap()
}

fn assignee(report: &Report) -> &str {
    task(report).assignee.as_deref().unwrap_or("-")
}

async fn after(played: &mut Played, time: Duration) {
    tokio::time::sleep(time).await;
    played.report = played.engine.report("c").await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn anyone_answers_a_task_with_no_groups_if_the_answer_fits() {
    let mut played = play(review(json!({ "groups": [] }), json!({ "skills": [] }))).await;
    assert_eq!(
        (played.report.waiting[0].kind, &*played.report.waiting[0].reason),
        (WaitingKind::Task, "Refund in en?")
    );
    assert!(
        played
            .refusal(Answer::new("r1", Reply::Output(json!("yes"))))
            .await
            .starts_with("the output breaks its schema")
    );
    assert!(played.refusal(Answer::new("r1", Reply::Approve)).await.contains("is a task"));
    assert_eq!(played.refusal(Answer::new("r1", Reply::Claim)).await, "say who claims `r1`, with `by`");
    played.reply("r1", Reply::Output(json!(true))).await;
    assert_eq!(played.report.context["verdict"], true);
}

#[tokio::test(start_paused = true)]
async fn tasks_are_assigned_by_skill_and_by_load_across_cases() {
    let played = play(review(json!({}), json!({}))).await;
    assert_eq!(assignee(&played.report), "ann");
    let german = played.another(json!({ "language": "de" })).await;
    assert_eq!(task(&german).candidates, ["bob"]);
    played.another(json!({ "language": "de" })).await;
    assert_eq!(assignee(&played.another(json!({})).await), "ann", "she has one, and he has two");

    let inbox = played.engine.inbox(&Listing::all()).await.unwrap().entries;
    let for_each = ["ann", "bob", "lea"].map(|person| inbox.iter().filter(|it| it.waiting.is_for(person)).count());
    assert_eq!(for_each, [2, 4, 0]);
}

#[tokio::test(start_paused = true)]
async fn a_claim_keeps_others_out_until_it_is_released_and_the_answer_counts_for_its_author() {
    let mut played = play(review(json!({}), json!({}))).await;
    assert!(played.refusal(said("lea", Reply::Claim)).await.contains("is only for ann, bob"));
    played.send(said("ann", Reply::Claim)).await;
    played.send(said("ann", Reply::Claim)).await;
    for reply in [Reply::Claim, Reply::Output(json!(true)), Reply::Fail] {
        assert!(played.refusal(said("bob", reply)).await.starts_with("ann has claimed `r1`"));
    }
    played.send(said("bob", Reply::Release)).await;
    assert_eq!(assignee(&played.report), "-");
    played.send(said("bob", Reply::Output(json!(false)))).await;
    insta::assert_snapshot!(played.why("review").await);

    assert!(played.engine.inbox(&Listing::all()).await.unwrap().entries.is_empty());
    assert_eq!(assignee(&played.another(json!({})).await), "bob");
}

#[tokio::test(start_paused = true)]
async fn a_task_escalates_at_each_deadline_and_fails_at_the_last() {
    let mut played = play(review(escalating(), json!({}))).await;
    played.send(said("ann", Reply::Claim)).await;
    after(&mut played, HOUR * 5).await;
    assert_eq!((assignee(&played.report), task(&played.report).claimed_by.as_ref()), ("lea", None));
    assert_eq!(task(&played.report).candidates, ["lea", "ann", "bob"]);
    after(&mut played, HOUR * 2).await;
    assert_eq!(played.error("review"), "Timeout: nobody answered it in time");
    assert_eq!(assignee(&played.another(json!({})).await), "bob", "ann let hers run out");
}

#[tokio::test(start_paused = true)]
async fn the_first_groups_may_still_answer_and_timeout_bounds_all_levels() {
    let mut played = play(review(escalating(), json!({}))).await;
    after(&mut played, HOUR * 5).await;
    played.send(said("ann", Reply::Output(json!(true)))).await;
    assert_eq!(played.report.status, CaseStatus::Completed);

    let mut played = play(review(escalating(), json!({ "timeout": "1h" }))).await;
    after(&mut played, HOUR * 2).await;
    assert_eq!(played.report.status, CaseStatus::Failed);
}

#[tokio::test(start_paused = true)]
async fn a_case_that_slept_through_a_deadline_escalates_before_it_hears_anybody() {
    let store = VolatileJournal::new();
    let engine = || World::default().builder(review(escalating(), json!({}))).store(store.clone()).build().unwrap();
    let (first, later) = (engine(), engine());
    let deadline = task(&first.run(case()).await.unwrap()).escalates.unwrap();
    first.shutdown().await;
    tokio::time::sleep(HOUR * 5).await;

    let waiting = later.inbox(&Listing::all()).await.unwrap().entries.remove(0).waiting;
    assert_eq!((waiting.is_for("lea"), waiting.expires), (true, Some(deadline + HOUR * 2)));
    assert_eq!(task(&answer(&later, said("lea", Reply::Claim)).await).claimed_by.as_deref(), Some("lea"));
}

#[tokio::test(start_paused = true)]
async fn one_whom_a_signal_doubts_cannot_take_a_task_unless_that_was_approved() {
    let doubting =
        |names| json!({ "routing": { "signals": { "new": { "escalate": format!("worker.name in {names}") } } } });
    let mut played = play(review(escalating(), doubting("['bob', 'lea']"))).await;
    assert_eq!(task(&played.report).candidates, ["ann"]);
    after(&mut played, HOUR * 5).await;
    assert_eq!(task(&played.report).candidates, ["ann"]);

    let mut played = play(review(json!({}), doubting("['ann', 'bob']"))).await;
    played.reply("r1", Reply::Approve).await;
    assert_eq!(task(&played.report).candidates, ["ann"]);
}

#[cfg(feature = "planning")]
#[tokio::test(start_paused = true)]
async fn a_revision_does_not_ask_again_for_a_write_that_a_person_has_in_hand() {
    let method = |name, fails| json!({ "name": name, "steps": [{ "do": "review" }, { "do": "read", "with": { "fails": fails }, "after": [] }] });
    let twice = json!({ "tasks": { "t": { "methods": [method("a", true), method("b", false)] } }, "goals": { "g": { "task": "t" } } });
    let mut played = play(and(review(json!({}), json!({ "risk": "write" })), twice)).await;
    assert_eq!((played.report.goals[0].revision, played.report.waiting.len()), (1, 1));
    played.send(said("ann", Reply::Output(json!(true)))).await;
    assert_eq!(played.report.status, CaseStatus::Completed);
}

#[tokio::test(start_paused = true)]
async fn a_task_that_is_declined_or_cancelled_leaves_no_load_behind() {
    let (mut declined, mut cancelled) =
        (play(review(json!({}), json!({}))).await, play(review(json!({}), json!({}))).await);
    declined.send(said("ann", Reply::Fail).reason("not ours")).await;
    assert_eq!(declined.error("review"), "Failed: declined by ann: not ours");
    cancelled.send(Cancel::new()).await;
    for (played, kinds) in [(declined, &[NoteKind::Outcome][..]), (cancelled, &[])] {
        let notes = played.engine.memory().list(&Selection::all()).await.unwrap();
        assert_eq!(Vec::from_iter(notes.iter().map(|note| note.shelf.kind)), kinds);
    }
}
