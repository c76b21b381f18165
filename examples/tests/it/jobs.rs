//! The case files.

use std::sync::Arc;

use planwright_runtime::{
    CaseStatus, Model, ModelError, ModelReply, ModelRequest, NewCase, StepStatus, async_trait, testing::ScriptedModel,
};
use serde_json::json;
use tokio::net::TcpListener;

use crate::{example, shop};

/// Tickets are sorted side by side, so this answers by what it is asked, and not by a script.
struct Sorter {
    billing: &'static str,
}

#[async_trait]
impl Model for Sorter {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let kinds = [("crashes", "bug"), ("charged", self.billing)];
        let kind = kinds.iter().find(|(word, _)| request.to_string().contains(word)).map_or("other", |(_, kind)| kind);
        Ok(ModelReply::new(json!({ "kind": kind }).to_string()))
    }
}

#[tokio::test]
async fn triage_routes_each_ticket_and_counts_one_that_the_model_cannot_sort() {
    let triage = async |billing| {
        example("ticket-triage").model("local", Sorter { billing }).build().unwrap().run(NewCase::new()).await.unwrap()
    };
    let [bug, billing, other] =
        ["ticket 101 goes to engineering", "ticket 102 goes to accounts", "ticket 103 goes to support"];
    assert_eq!(*triage("billing").await.goals[0].output, json!({ "handled": [bug, billing, other], "left_over": 0 }));
    assert_eq!(*triage("nonsense").await.goals[0].output, json!({ "handled": [bug, other], "left_over": 1 }));
}

#[tokio::test]
async fn an_incident_that_is_acknowledged_is_not_escalated() {
    let handle = example("incident").build().unwrap().start(NewCase::new()).await.unwrap();
    assert_eq!(handle.outcome().await.unwrap().waiting.len(), 2);
    handle.signal("ack", "Ada").await.unwrap();
    let report = handle.ended().await.unwrap();
    assert_eq!(
        (report.step("escalate").unwrap().status, &*report.goals[0].output),
        (StepStatus::Skipped, &json!(["web-2 is healthy"]))
    );
}

#[tokio::test]
async fn an_incident_that_nobody_answers_is_escalated_and_a_host_that_stays_down_fails_it() {
    let case = NewCase::new().input("patience", "1ms").input("warm_up", 99);
    let report = example("incident").build().unwrap().run(case).await.unwrap();
    assert_eq!(*report.step("escalate").unwrap().output, "paged the manager");
    assert!(report.reason.unwrap().contains("it ran 5 times"));
}

#[tokio::test]
async fn the_saga_leaves_an_order_whole_or_leaves_nothing() {
    for (country, status, kept) in [("Portugal", CaseStatus::Completed, 3), ("Atlantis", CaseStatus::Failed, 0)] {
        let (listener, records) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::default());
        let case = NewCase::new()
            .input("shop", format!("http://{}", listener.local_addr().unwrap()))
            .input("country", country);
        tokio::spawn(axum::serve(listener, shop::router(Arc::clone(&records))).into_future());

        let report = example("order-saga").build().unwrap().run(case).await.unwrap();
        assert_eq!((report.status, records.lock().unwrap().len()), (status, kept), "{:?}", report.reason);
        assert_eq!(
            report.steps().filter(|step| step.status == StepStatus::Undone).count(),
            if kept == 0 { 2 } else { 0 }
        );
    }
}

fn drafts(verdicts: &[bool]) -> ScriptedModel {
    let round = |model: ScriptedModel, (n, good)| {
        model.says(format!("Draft {n}.")).json(json!({ "notes": "Say when.", "good": good }))
    };
    verdicts.iter().enumerate().fold(ScriptedModel::new(), round)
}

#[tokio::test]
async fn a_draft_is_mended_by_its_critique_and_published_on_approval() {
    let model = drafts(&[false, true]);
    let handle = example("draft-and-critique")
        .model("local", model.clone())
        .build()
        .unwrap()
        .start(NewCase::new())
        .await
        .unwrap();
    handle.approve(&handle.outcome().await.unwrap().waiting[0].id).await.unwrap();
    assert_eq!(*handle.ended().await.unwrap().goals[0].output, "Draft 1.");
    assert!(model.finish()[2].to_string().contains("Your last draft: Draft 0. The critic says: Say when."));
}

#[tokio::test]
async fn a_draft_that_never_satisfies_is_not_published() {
    let report = example("draft-and-critique")
        .model("local", drafts(&[false; 3]))
        .build()
        .unwrap()
        .run(NewCase::new())
        .await
        .unwrap();
    assert_eq!((report.status, report.step("publish").unwrap().status), (CaseStatus::Failed, StepStatus::Cancelled));
}

#[tokio::test]
async fn a_models_plan_is_revised_when_the_policy_denies_it() {
    let time = json!({ "id": "now", "do": "get_time", "with": { "zone": "Asia/Tokyo" } });
    let send = |text: &str| json!({ "do": "send_message", "with": { "text": text } });
    let model = ScriptedModel::new().json(json!({ "steps": [time, send(&"la".repeat(101))] }));
    let model = model.json(json!({ "steps": [send("It is ${steps.now.time}.")] }));
    let report = example("model-plan").model("local", model).build().unwrap().run(NewCase::new()).await.unwrap();
    let time = report.step("now").unwrap().output["time"].as_str().unwrap();
    assert_eq!((report.goals[0].revision, &*report.goals[0].output), (1, &json!(format!("#general: It is {time}."))));
}

#[tokio::test]
async fn patch_night_moves_the_ledger_elsewhere_when_its_first_move_fails() {
    let report = example("patch-night").build().unwrap().run(NewCase::new()).await.unwrap();
    assert_eq!((report.status, report.goals[0].revision), (CaseStatus::Completed, 1));
    let [failed, beside, instead] =
        ["migrate-ledger-birch-cedar", "migrate-shop-ash-cedar", "migrate-ledger-birch-damson"]
            .map(|id| report.step(id).unwrap());
    assert_eq!([failed.status, instead.status], [StepStatus::Failed, StepStatus::Completed]);
    assert!(beside.after.iter().all(|step| !step.contains("birch")), "one host waits for the other");

    let mut runs: Vec<[String; 2]> = serde_json::from_value(report.context["runs"].clone()).unwrap();
    runs.sort();
    assert_eq!(runs, [["ledger", "damson"], ["mail", "cedar"], ["shop", "cedar"]]);
    assert_eq!(report.context["cordoned"], json!([]));
}
