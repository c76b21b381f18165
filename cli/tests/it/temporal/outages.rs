//! One thing at a time goes down in the middle of a write.

use serde_json::json;

use super::Site;
use crate::{
    sandbox::{ORDER, eventually},
    serve::post,
    services::Outage,
};

#[test]
#[ignore = "needs Temporal"]
fn a_killed_workers_write_is_in_doubt_although_temporal_retries_its_activity() {
    let site = Site::new("killed", ORDER);
    let (first, run) = (site.worker(""), site.start_until("pay"));
    first.signal("KILL");
    let _second = site.worker("");
    assert!(run.finish().exits(3).stderr.contains("in doubt"));
    site.run("settle c r1 --output '\"paid\"'").exits(0);
    assert_eq!(site.sandbox.lines("started"), ["quote", "pay", "ship"]);
}

#[test]
#[ignore = "needs Temporal"]
fn on_term_a_worker_finishes_its_write_and_another_goes_on() {
    let site = Site::new("drained", ORDER);
    let (first, run) = (site.worker(""), site.start_until("pay"));
    first.signal("TERM");
    first.wait_until_it_says("stopping once");
    site.sandbox.release("pay");
    first.finish().exits(0);
    assert_eq!(site.sandbox.lines("finished"), ["quote", "pay"]);
    let _second = site.worker("");
    run.finish().exits(0);
    assert_eq!(site.sandbox.lines("started"), ["quote", "pay", "ship"]);
}

#[test]
#[ignore = "needs Temporal"]
fn a_result_outlasts_an_outage_of_the_database_and_nothing_starts_meanwhile() {
    let site = Site::new("database", ORDER);
    let (worker, run) = (site.worker(""), site.start_until("pay"));
    run.wait_until_it_says("pay was queued");
    let outage = Outage::of("postgres");
    site.sandbox.release("pay");
    worker.wait_until_it_says("the step `pay` of the case `c` waits for the store: PostgreSQL at");
    worker.signal("TERM");
    worker.wait_until_it_says("stopping once");
    let _second = site.worker("");
    assert_eq!(site.sandbox.lines("started"), ["quote", "pay"]);
    drop(outage);
    run.finish().exits(0);
    assert_eq!(site.sandbox.lines("started"), ["quote", "pay", "ship"]);
    assert!(!worker.finish().exits(0).stderr.contains("scratch-password"));
}

#[test]
#[ignore = "needs Temporal"]
fn cases_are_stored_while_temporal_is_down_and_go_on_when_it_is_back() {
    let site = Site::new("temporal", ORDER);
    let (worker, run) = (site.worker(""), site.start_until("pay"));
    let server = site.start("serve case.yaml --port 0");
    let url = server.url();
    let outage = Outage::of("temporal");
    site.sandbox.release("pay");
    let unreachable = format!("Temporal at {} cannot be reached", site.address);
    assert_eq!(post(&url, "/api/cases", json!({ "definition": "order", "id": "d" })), 201);
    [&worker, &server].iter().for_each(|process| process.wait_until_it_says(&unreachable));
    assert!(site.run("run case.yaml --id e").exits(2).stderr.contains(&unreachable));
    assert_eq!(site.sandbox.lines("started"), ["quote", "pay"]);

    drop(outage);
    run.finish().exits(0);
    site.reaches("d", "completed");
    assert_eq!(site.sandbox.lines("started").len(), 6);
}

#[test]
#[ignore = "needs Temporal"]
fn a_lost_workflow_is_started_again_and_waits_for_a_write_that_has_outlived_a_restart_of_the_database() {
    let site = Site::new("lost", ORDER);
    let (first, run) = (site.worker(""), site.start_until("pay"));
    // It keeps its write and takes nothing more, so the new workflow's ticket goes to the other.
    first.signal("TERM");
    let _second = site.worker("");
    run.wait_until_it_says("pay was queued");
    drop(Outage::of("postgres"));
    site.temporal("workflow terminate --workflow-id c");
    eventually("it has a new workflow", || site.temporal("workflow list").contains("Running"));
    eventually("the ticket has been tried", || {
        site.temporal("workflow describe --workflow-id c").contains("live process")
    });
    site.sandbox.release("pay");
    run.finish().exits(0);
    assert_eq!(site.sandbox.lines("started"), ["quote", "pay", "ship"]);
}
