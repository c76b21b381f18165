//! Tasks for people, and the inbox.

use std::fs;

use insta::assert_snapshot;
use regex::bytes::Regex;
use serde_json::json;

use crate::{
    approval::RELEASE,
    sandbox::{Sandbox, eventually},
    say::HOSTILE,
};

pub(crate) const REFUNDS: &str = r#"
name: refunds
context: { order: 4711, language: english }
team:
  ana: { groups: [billing], skills: [english] }
  ben: { groups: [billing], skills: [english, german] }
  lea: { groups: [leads], skills: [english, german] }
capabilities:
  review:
    with: { order: "${context.order}", language: "${context.language}" }
    skills: ["${input.language}"]
    output: { type: object, required: [refund], properties: { refund: { type: boolean } } }
    worker:
      human: { ask: "Refund order ${input.order}?", groups: [billing], deadline: 4h, escalate: [{ groups: [leads] }] }
goals:
  decide: { steps: [{ do: review }] }
"#;

const PROOFREAD: &str = r#"
name: proofread
context: { text: Helo }
capabilities:
  check: { worker: { human: { ask: "Is this right? ${context.text}" } } }
goals:
  proofread: { steps: [{ do: check }] }
"#;

#[test]
fn tasks_of_two_cases_are_listed_claimed_and_answered() {
    let sandbox = Sandbox::new(REFUNDS);
    sandbox.run("run case.yaml --id a").exits(3);
    sandbox.run(r#"run case.yaml --id b --quiet --input '{"order": 12, "language": "german"}'"#).exits(3);
    sandbox.run("inbox").exits(0);
    sandbox.run("claim a r1 --by ben").exits(3);
    sandbox.run("inbox --for ben").exits(0);
    sandbox.run("inbox --for ana").exits(0);
    sandbox.run("status a").exits(0);
    sandbox.run(r#"settle a r1 --by ben --output '{"refund": "yes"}'"#).exits(2);
    let answered = sandbox.run(r#"settle a r1 --by ben --output '{"refund": true}'"#).exits(0);
    sandbox.run("settle b r1 --by ben --fail --reason 'not my order'").exits(1);
    sandbox.run("inbox").exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(answered.json(), json!({ "refund": true }));
}

#[test]
fn a_task_is_only_for_its_candidates_and_then_for_its_claimant() {
    let sandbox = Sandbox::new(REFUNDS);
    sandbox.run("run case.yaml --id a").exits(3);
    sandbox.run("claim a r1 --by ben").exits(3);
    sandbox.transcript();

    sandbox.run("settle a r1 --fail").exits(2);
    sandbox.run("claim a r1 --by lea").exits(2);
    sandbox.run("claim a r1 --by ana").exits(2);
    sandbox.run("approve a r1 --by ben").exits(2);
    sandbox.run("claim a r1 --by ana --release").exits(3);
    sandbox.run(r#"settle a r1 --by ana --output '{"refund": false}' --quiet"#).exits(0);
    sandbox.run("claim a r1 --by ben").exits(2);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_task_with_no_groups_needs_no_name() {
    let sandbox = Sandbox::new(PROOFREAD);
    sandbox.run("run case.yaml --id p").exits(3);
    sandbox.run("inbox --for anybody --json").exits(0);
    sandbox.run("claim p r1 --by ''").exits(2);
    sandbox.run("settle p r1 --output false").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn the_inbox_shows_an_escalation_that_no_driver_has_recorded_yet() {
    let sandbox = Sandbox::new(&REFUNDS.replace("4h", "3s"));
    // A driver would sleep through so short a deadline.
    let driver = sandbox.start("run case.yaml --id a");
    driver.wait_until_it_says("waits for a person");
    drop(driver);
    eventually("the task is the lead's", || sandbox.run("inbox --for lea --json").json()[0].is_object());
    sandbox.transcript();

    sandbox.run("inbox").exits(0);
    sandbox.run("resume a").exits(3);
    sandbox.run("inbox --for lea").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_claim_that_is_left_for_a_live_driver_promises_nothing() {
    let case = PROOFREAD.replace("goals:", "  print: { worker: { command: [sh, work.sh, print] } }\ngoals:");
    let sandbox = Sandbox::new(&case.replace("{ do: check }", "{ do: check }, { do: print, after: [] }"));
    let driver = sandbox.start_until("print", "run case.yaml --id p");
    driver.wait_until_it_says("waits for a person");

    sandbox.run("claim p r1 --by ada").exits(0);
    assert_snapshot!(sandbox.transcript());
    driver.wait_until_it_says("claimed by ada");
    sandbox.release("print");
    driver.finish().exits(3);
}

#[test]
fn the_inbox_has_every_kind_of_request() {
    let sandbox = Sandbox::new(
        r#"
name: shop
capabilities:
  paid: { worker: { wait: { event: paid } } }
  cool: { worker: { wait: { for: 5h } } }
  ship: { worker: { command: [sh, -c, "kill -9 $$"] } }
goals:
  sell: { steps: [{ do: paid }, { do: cool, after: [] }, { do: ship, after: [] }] }
"#,
    );
    sandbox.write("release.yaml", RELEASE);
    sandbox.run("run case.yaml --id s --store shop.db").exits(3);
    sandbox.run("run release.yaml --id v2 --store shop.db").exits(3);
    sandbox.transcript();

    sandbox.run("inbox --store shop.db").exits(0);
    sandbox.run("inbox --store shop.db --for ada").exits(0);
    sandbox.run("claim v2 r1 --by ada --store shop.db").exits(2);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_damaged_case_is_a_warning_and_hides_no_other() {
    let sandbox = Sandbox::new(PROOFREAD);
    sandbox.run(r#"run case.yaml --id damaged --store s.db --input '{"text": "Fragile"}'"#).exits(3);
    sandbox.run("run case.yaml --id sound --store s.db").exits(3);
    let path = sandbox.path().join("s.db");
    let store = fs::read(&path).unwrap();
    fs::write(&path, Regex::new("Fragile").unwrap().replace_all(&store, b"Fragged")).unwrap();
    sandbox.transcript();

    sandbox.run("inbox --store s.db").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn with_no_store_nothing_waits_and_none_is_made() {
    let sandbox = Sandbox::new("");
    assert_eq!(sandbox.run("inbox").exits(0).stdout, "");
    assert_eq!(sandbox.run("inbox --json").exits(0).json(), json!([]));
    assert!(!sandbox.path().join(".planwright").exists());
}

#[test]
fn what_is_asked_and_who_claims_it_can_forge_no_line() {
    let (sandbox, forged) = (Sandbox::new(PROOFREAD), format!("{HOSTILE}\nforged  r9  task"));
    sandbox.write("input.json", &json!({ "text": forged }).to_string());
    let claim = format!("claim p r1 --by '{forged}'");
    for arguments in ["run case.yaml --id p --input @input.json", &claim, "inbox", "status p", "claim p r1 --by ada"] {
        let outcome = sandbox.run(arguments);
        outcome.is_harmless();
        let mut lines = outcome.stdout.lines().chain(outcome.stderr.lines());
        assert!(!lines.any(|line| line.trim_start().starts_with("forged")), "{outcome}");
    }
}
