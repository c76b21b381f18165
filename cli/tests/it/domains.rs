//! Case files with HDDL domains.

use std::fs;

use insta::assert_snapshot;
use regex::Regex;
use serde_json::json;

use crate::sandbox::Sandbox;

const TOWN: &str = "\
(define (domain town)
  (:predicates (at ?p) (road ?from ?to))
  (:task reach :parameters (?to))
  (:method there :parameters (?to) :task (reach ?to) :ordered-subtasks (stay ?to))
  (:method onward :parameters (?from ?next ?to) :task (reach ?to)
    :ordered-subtasks (and (walk ?from ?next) (reach ?to)))
  (:action stay :parameters (?p) :precondition (at ?p))
  (:action walk :parameters (?from ?to)
    :precondition (and (at ?from) (road ?from ?to))
    :effect (and (not (at ?from)) (at ?to))))
";

const ERRAND: &str = r#"
name: errand
context: { at: [home], road: [[home, bridge], [bridge, mill]] }
domains:
  town: { file: town.hddl, actions: { stay: null } }
capabilities:
  walk: { repeatable: true, worker: { command: [sh, work.sh, "${input.to}"] } }
goals:
  flour: { hddl: { tasks: [[reach, mill]] } }
"#;

fn errand() -> Sandbox {
    let sandbox = Sandbox::new(ERRAND);
    sandbox.write("town.hddl", TOWN);
    sandbox
}

#[test]
fn plan_run_log_and_why() {
    let sandbox = errand();
    for command in ["plan case.yaml", "run case.yaml --id e --quiet", "log e", "why e walk-bridge-mill"] {
        sandbox.run(command).exits(0);
    }
    let times = Regex::new("(in|after) [0-9][0-9a-z ]*").unwrap();
    assert_snapshot!(times.replace_all(&sandbox.transcript(), "$1 [DURATION]"));
}

#[test]
fn a_killed_case_goes_on_from_its_facts_and_is_revised_without_the_file() {
    let sandbox = errand();
    let driver = sandbox.start_until("mill", "run case.yaml --id e --quiet");
    driver.signal("KILL");
    driver.finish();
    fs::remove_file(sandbox.path().join("town.hddl")).unwrap();
    assert_eq!(sandbox.run("status e --json").json()["context"]["at"], json!(["bridge"]));

    sandbox.write("work.sh", "exit 1");
    let report = sandbox.run("resume e --json").exits(1).json();
    assert!(report["reason"].as_str().unwrap().contains("`walk bridge mill` was left out"), "{report}");
    assert_eq!((&report["context"]["at"], sandbox.lines("finished")), (&json!(["bridge"]), vec!["bridge".to_owned()]));
}

#[test]
fn a_reviewed_plan_keeps_its_facts() {
    let sandbox = errand();
    sandbox.run("plan case.yaml --out plan.json").exits(0);
    assert_eq!(sandbox.run("run case.yaml --plan plan.json --json").exits(0).json()["context"]["at"], json!(["mill"]));
}

#[test]
fn a_file_is_found_from_the_case_file_and_answers_for_its_own_faults() {
    let sandbox = Sandbox::new("");
    fs::create_dir(sandbox.path().join("sub")).unwrap();
    sandbox.write("sub/case.yaml", ERRAND.trim_start());
    sandbox.run("check sub/case.yaml").exits(2);
    sandbox.write("sub/town.hddl", &TOWN.replace("(at ?to))))", "(att ?to))))"));
    sandbox.run("check sub/case.yaml").exits(2);
    assert_snapshot!(sandbox.transcript());

    sandbox.run("plan sub/case.yaml").exits(2);
    let problem = &sandbox.run("run sub/case.yaml --json").exits(2).json()["problems"][0];
    assert_eq!(
        [&problem["file"], &problem["line"], &problem["column"]],
        [&json!("sub/town.hddl"), &json!(10), &json!(36)]
    );
}

#[test]
fn a_fault_in_inline_text_is_shown_in_the_case_file() {
    let sandbox = errand();
    for domain in [
        "text: |\n      (define (domain town)\n        (:action walk :effect (at)))",
        r#"text: "(define (domain\ttown)\n (:action \"walk\" :effect (at)))""#,
        "file: town.hddl\n    text: (define (domain town))",
    ] {
        sandbox.write("case.yaml", &format!("name: inline\ndomains:\n  town:\n    {domain}\n"));
        sandbox.run("check case.yaml").exits(2);
    }
    assert_snapshot!(sandbox.transcript());
}
