//! The support desk: what each example prints, and that its result hangs on its feature. `docs/examples.md` and
//! `docs/learning.md` quote the snapshots, so run `cargo xtask docs` when one changes.

use anyhow::Result;
use axum::{Json, Router, routing::post};
use clap::Parser;
use desk::{Flags, INES, MEI};
use planwright_common_spi::testing::ScriptedModel;
use planwright_runtime::{
    CaseStatus, Definition, GoalStatus, Human, Limits, MentalFunction, NewCase, NoteKind, Rating, Reply, Selection,
    Step, StepStatus, WorkerScope,
};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::programs::{
    abandonment, hierarchical, human_tasks, learning, memory, personality, recall, reflection, risk, routing, scopes,
};

async fn printed(story: impl AsyncFnOnce(&mut Vec<u8>) -> Result<()>) -> String {
    let mut out = Vec::new();
    story(&mut out).await.unwrap();
    String::from_utf8(out).unwrap()
}

#[track_caller]
fn check(example: &str, output: &str) {
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(example, output);
    });
}

#[tokio::test]
async fn without_revision_an_empty_shelf_fails_the_goal() -> Result<()> {
    check("hierarchical", &printed(async |out| hierarchical::story(out).await).await);
    let with = hierarchical::engine(Limits::default())?.run(hierarchical::ticket()).await?;
    let without = hierarchical::engine(Limits::default().revisions(0))?.run(hierarchical::ticket()).await?;
    assert_eq!((with.status, without.status), (CaseStatus::Completed, CaseStatus::Failed));
    assert_eq!(with.step("send-new").unwrap().method.as_deref(), Some("from-maker"));
    Ok(())
}

#[tokio::test]
async fn without_signals_the_bot_gets_what_it_has_failed_and_what_it_must_not_have() -> Result<()> {
    check("routing", &printed(async |out| routing::story(out).await).await);
    let hands = async |signals| -> Result<Vec<String>> {
        Ok(routing::morning(&routing::engine(signals)?).await?.into_iter().map(|(_, hands)| hands).collect())
    };
    assert_eq!(hands(routing::signals()).await?, ["bot", "bot → ada", "ada", "bot → ben", "ada", "bot"]);
    assert_eq!(hands(routing::no_signals()).await?, ["bot", "bot → ada", "bot → ada", "bot → ada", "bot", "bot"]);
    Ok(())
}

#[tokio::test]
async fn without_plasticity_ada_never_calms_a_customer() -> Result<()> {
    check("personality", &printed(async |out| personality::story(&Flags::default(), out).await).await);
    for (plasticity, calmed, dominant) in [(0.15, 2, MentalFunction::Fe), (0.0, 0, MentalFunction::Te)] {
        let (desk, mut done) = (personality::engine(plasticity, ScriptedModel::new())?, 0);
        for _ in 0..5 {
            done += u32::from(personality::work(&desk, "soothe", &["ben"]).await?.status == CaseStatus::Completed);
        }
        assert_eq!((done, desk.profile("ada").await?.unwrap().base().dominant()), (calmed, Some(dominant)));
    }
    Ok(())
}

#[tokio::test]
async fn without_reflection_the_faulty_batch_stays_on_sale() -> Result<()> {
    check("reflection", &printed(async |out| reflection::story(&Flags::default(), out).await).await);
    let model = reflection::script();
    let without = reflection::engine(reflection::clerk(), model.clone())?.run(NewCase::new()).await?;
    let with = reflection::engine(reflection::thoughtful_clerk(), model.clone())?.run(NewCase::new()).await?;
    assert_eq!((&with.context["off_sale"], &without.context["off_sale"]), (&json!(["B7"]), &json!([])));
    assert!(model.finish()[0].to_string().contains("order 1063, from batch B7"));
    Ok(())
}

#[tokio::test]
async fn without_lasting_memory_neither_planner_nor_worker_hears_the_wish() -> Result<()> {
    check("memory", &printed(async |out| memory::story(&Flags::default(), out).await).await);
    for (who_remembers, is_heard) in [("default", true), ("another", false)] {
        let (folder, model) = (tempfile::tempdir()?, memory::script());
        let start = || memory::engine(&folder.path().join("desk.db"), who_remembers, model.clone());
        memory::monday(&start()?).await?;
        let label = memory::friday(&start()?).await?.goals[0].output.to_string();
        assert_eq!([label, model.asked()[0].to_string()].map(|text| text.contains("number 12")), [is_heard; 2]);
    }
    Ok(())
}

#[tokio::test]
async fn without_abandonment_every_supplier_is_asked_every_time() -> Result<()> {
    check("abandonment", &printed(async |out| abandonment::story(out).await).await);
    let expected = [
        (abandonment::sensible(), GoalStatus::Abandoned, [4, 0]),
        (abandonment::stubborn(), GoalStatus::Failed, [6, 6]),
    ];
    for (goal, status, actions) in expected {
        let desk = abandonment::engine(goal)?;
        let [(first, done), (second, again)] = [abandonment::ask(&desk).await?, abandonment::ask(&desk).await?];
        assert_eq!([first.goals[0].status, second.goals[0].status], [status; 2]);
        assert_eq!([done.len(), again.len()], actions);
        assert_eq!(first.step("hold-payment").unwrap().status, StepStatus::Undone);
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn without_the_scope_of_a_task_the_bot_forgets_or_confuses_orders() -> Result<()> {
    check("scopes", &printed(async |out| scopes::story(out).await).await);
    let expected = [
        (WorkerScope::Task, json!([1042, null])),
        (WorkerScope::Step, json!([null, null])),
        (WorkerScope::Case, json!([1042, 1042])),
    ];
    for (scope, orders) in expected {
        let report = scopes::shift(&scopes::engine(scope, None)?).await?;
        assert_eq!(json!(["Ines/second", "Mei/first"].map(|id| &report.step(id).unwrap().output["order"])), orders);
    }
    for (search, is_kept) in [(Step::new("find-offer").companion(), false), (Step::new("find-offer"), true)] {
        let report = scopes::shift(&scopes::engine(WorkerScope::Task, Some(search))?).await?;
        assert_eq!((report.status, report.context.contains_key("offer")), (CaseStatus::Completed, is_kept));
    }
    Ok(())
}

#[tokio::test]
async fn without_classifiers_every_refund_is_paid() -> Result<()> {
    check("risk", &printed(async |out| risk::story(out).await).await);
    let expected = [
        (StepStatus::Completed, Rating::Low),
        (StepStatus::Held, Rating::High),
        (StepStatus::Held, Rating::Low),
        (StepStatus::Held, Rating::Critical),
    ];
    for (request, (status, rating)) in risk::REFUNDS.into_iter().zip(expected) {
        assert_eq!(risk::refund(&risk::trusting()?, request).await?.status, CaseStatus::Completed);
        let rated = risk::refund(&risk::wary()?, request).await?;
        assert_eq!(rated.step("refund").map(|step| (step.status, step.rating)), Some((status, Some(rating))));
    }
    Ok(())
}

#[tokio::test]
async fn without_recall_each_refund_costs_a_call() -> Result<()> {
    check("recall", &printed(async |out| recall::story(&Flags::default(), out).await).await);
    let plans = [("refund-card", 1042), ("refund-card", 1057), ("refund-card", 1063)];
    for (definition, calls) in [(Definition::new("desk"), 1), (Definition::new("desk").strategy("llm"), 3)] {
        let model = recall::script(&plans[..calls]);
        let desk = recall::engine(definition, model.clone())?;
        for (words, (_, order)) in recall::GOALS.into_iter().zip(plans) {
            let report = recall::pursue(&desk, words).await?;
            assert_eq!(*report.goals[0].output, format!("order {order} refunded to the card"));
        }
        assert_eq!(model.finish().len(), calls);
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn without_groups_a_customer_can_answer_her_own_task_and_nothing_escalates() -> Result<()> {
    check("human_tasks", &printed(async |out| human_tasks::story(out).await).await);
    let desks = [
        (human_tasks::engine(human_tasks::support)?, CaseStatus::Waiting, Some("dev")),
        (human_tasks::engine(|_| Human::asks("What do we offer?"))?, CaseStatus::Completed, None),
    ];
    for (desk, status, assignee) in desks {
        let case = human_tasks::open(&desk, "late", MEI, "It is late.", "decide").await?;
        human_tasks::reply(&desk, &case, "mei", Reply::Output(json!({ "euros": 50 }))).await?;
        assert_eq!(desk.report("late").await?.status, status);
        let urgent = human_tasks::open(&desk, "urgent", INES, "It leaks.", "decide-now").await?;
        assert_eq!(urgent.waiting[0].task.as_ref().unwrap().assignee.as_deref(), assignee);
    }
    Ok(())
}

#[tokio::test]
async fn the_agent_of_the_guide_needs_no_model_on_its_second_run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    for (run, calls) in [("learning", [1, 0, 1, 0]), ("learning_again", [0; 4])] {
        let engine = learning::engine(&folder.path().join("desk.db"), learning::model(None)?).await?;
        let mut lines = Vec::new();
        for ticket in learning::TICKETS {
            lines.push(learning::handle(&engine, ticket).await?);
        }
        engine.shutdown().await;
        // The first line is the one that `main` prints.
        check(run, &format!("The model is scripted.\n{}", lines.join("\n")));
        assert!(lines.iter().zip(calls).all(|(line, calls)| line.contains(&format!("(model calls: {calls})"))));
        assert!(lines[1].contains("A lid for Mei, by van."));
    }
    Ok(())
}

#[tokio::test]
async fn the_agent_of_the_guide_tries_to_restock_again_once_its_setback_is_forgotten() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let start = async || learning::engine(&folder.path().join("desk.db"), learning::model(None)?).await;
    let engine = start().await?;
    for ticket in learning::TICKETS {
        learning::handle(&engine, ticket).await?;
    }
    let setbacks = engine.memory().list(&Selection::all().kind(NoteKind::Setback)).await?;
    assert_eq!(engine.memory().forget(&Vec::from_iter(setbacks.into_iter().map(|note| note.id))).await?, 1);
    engine.shutdown().await;

    let again = learning::handle(&start().await?, learning::TICKETS[2]).await?;
    assert!(again.contains("(model calls: 1)") && again.contains("step `restock` failed"), "{again}");
    Ok(())
}

/// The flags for a server on loopback, whose model gives the same reply to everything.
async fn model_that_says(reply: &str) -> Result<Flags> {
    let body =
        json!({ "choices": [{ "message": { "role": "assistant", "content": reply }, "finish_reason": "stop" }] });
    let router = Router::new().route("/chat/completions", post(move |_: Json<Value>| async { Json(body) }));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(Flags::try_parse_from(["example", "--model", "openai:mock", "--model-url", &url])?)
}

#[tokio::test]
async fn a_named_model_takes_the_place_of_the_script() -> Result<()> {
    let plan = json!({ "steps": [{ "do": "ship", "with": { "customer": "Ines", "item": "spout" } }] });
    let flags = model_that_says(&plan.to_string()).await?;
    let output = printed(async |out| memory::story(&flags, out).await).await;
    assert!(output.starts_with("The model is mock.") && output.contains("a spout for Ines [Ines: Leave"), "{output}");
    Ok(())
}

#[tokio::test]
async fn a_model_that_talks_nonsense_gives_a_readable_outcome() -> Result<()> {
    let flags = model_that_says("Tea is nice.").await?;
    let outputs = [
        (printed(async |out| personality::story(&flags, out).await).await, "achieved: Tea is nice."),
        (printed(async |out| reflection::story(&flags, out).await).await, "could not reflect"),
        (printed(async |out| memory::story(&flags, out).await).await, "the model's reply is defective"),
        (printed(async |out| recall::story(&flags, out).await).await, "the model's reply is defective"),
    ];
    for (output, expected) in outputs {
        assert!(output.contains(expected), "{output}");
    }
    Ok(())
}
