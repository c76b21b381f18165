//! What the first release stored must open and finish in every later one. These tests may only be added to.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::{
    sandbox::Sandbox,
    services::{Database, succeed},
};

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1");

fn with_copies() -> Sandbox {
    let sandbox = Sandbox::new("");
    for name in ["case.yaml", "store.db", "mid-write.jsonl", "plans.json"] {
        fs::copy(format!("{FORMAT_1}/{name}"), sandbox.path().join(name)).unwrap();
    }
    sandbox
}

#[test]
fn a_sqlite_store_of_format_1_opens_and_its_cases_finish() {
    finishes(&with_copies(), "store.db");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_postgres_store_of_format_1_opens_and_its_cases_finish() {
    let (database, dump) = (Database::new("format"), format!("{FORMAT_1}/postgres.sql"));
    succeed(Command::new("psql").args([&database.url, "-Xq", "-v", "ON_ERROR_STOP=1", "-f", &dump]));
    finishes(&with_copies(), &database.url);
}

#[test]
fn an_export_and_reviewed_plans_of_format_1_run() {
    let sandbox = with_copies();
    sandbox.run("import mid-write.jsonl").exits(0);
    sandbox.run("resume mid-write").exits(3);
    sandbox.run("settle mid-write r1 --retry").exits(0);
    // Reviewed plans are never revised, so the drone's failure is the end.
    assert!(sandbox.run("run case.yaml --plan plans.json").exits(1).stderr.contains("step `deliver/drone` failed"));
}

fn finishes(sandbox: &Sandbox, store: &str) {
    let run = |arguments: &str, code| sandbox.run(&format!("{arguments} --store {store} --json")).exits(code).json();
    let statuses = || {
        Value::from_iter(
            run("list", 0)
                .as_array()
                .unwrap()
                .iter()
                .map(|it| (it["id"].as_str().unwrap().to_owned(), it["status"].clone())),
        )
    };
    let stored = json!({
        "completed": "completed", "cancelled": "cancelled",
        "approval": "waiting", "signal": "waiting", "timer": "waiting", "task": "waiting",
        "mid-read": "running", "mid-write": "running", "unread-letter": "running",
    });
    assert_eq!(statuses(), stored);
    assert_eq!(run("status completed", 0)["goals"][0]["revision"], 1);
    assert_eq!(run("memory list --kind memory", 0).to_string().matches("Order 7 was quoted.").count(), 1);

    assert_eq!(run("resume mid-write", 3)["waiting"][0]["kind"], "in_doubt");
    for arguments in [
        "approve approval r1",
        "signal signal paid",
        "resume timer",
        "settle task r1 --by ada --output true",
        "resume mid-read",
        "settle mid-write r1 --output 1",
    ] {
        let report = run(arguments, 0);
        assert_eq!(report["context"]["price"], 40, "{arguments}");
        assert!(report["context"]["known"].to_string().contains("Order 7 was quoted."), "{arguments}");
        assert_eq!(attempts(&report, "deliver/van"), 1, "{arguments}");
    }
    let cancelled = run("resume unread-letter", 1);
    assert_eq!((&cancelled["status"], attempts(&cancelled, "deliver/undo")), (&json!("cancelled"), 1));
}

fn attempts(report: &Value, step: &str) -> u64 {
    let steps = report["goals"][0]["steps"].as_array().unwrap();
    steps.iter().find(|it| it["id"] == step).unwrap()["attempts"].as_u64().unwrap()
}
