//! `planwright check`, and what other commands do with a faulty file.

use insta::assert_snapshot;

use crate::sandbox::{ORDER, Sandbox};

const FAULTY: &str = r#"
name: faulty
capabilities:
  pay:
    timeuot: 5s
    input: { type: object, required: [amount] }
    worker: { command: [sh, work.sh, pay] }
goals:
  deliver:
    steps:
      - { do: pay }
      - { do: pya, after: [quote] }
"#;

#[test]
fn a_clean_file() {
    let sandbox = Sandbox::new(ORDER);
    sandbox.run("check case.yaml").exits(0);
    sandbox.run("check case.yaml --json").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn every_problem_is_shown_at_once() {
    let sandbox = Sandbox::new(FAULTY);
    sandbox.run("check case.yaml").exits(2);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn problems_as_json() {
    let check = Sandbox::new(FAULTY).run("check case.yaml --json").exits(2);
    assert_snapshot!(check.stdout);
}

#[test]
fn a_faulty_file_runs_nothing_and_makes_no_store() {
    let sandbox = Sandbox::new(FAULTY);
    assert_eq!(sandbox.run("run case.yaml").exits(2).stderr, sandbox.run("check case.yaml").stderr);
    assert!(sandbox.lines("started").is_empty());
    assert!(!sandbox.path().join(".planwright").exists());
}

#[test]
fn a_file_that_is_missing_or_is_not_yaml() {
    let sandbox = Sandbox::new("name: [unclosed\n");
    sandbox.run("check case.yaml").exits(2);
    sandbox.run("check missing.yaml").exits(2);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_warning_has_its_place_and_stops_nothing() {
    let sandbox = Sandbox::new(
        &ORDER.replace("{ do: quote }, { do: pay,", "{ do: quote, save: receipt }, { do: pay, after: [],"),
    );
    sandbox.run("check case.yaml").exits(0);
    sandbox.run("check case.yaml --json").exits(0);
    assert_snapshot!(sandbox.transcript());
    assert!(sandbox.run("run case.yaml").exits(0).stderr.starts_with("warning: "));
    assert_eq!(sandbox.run("run case.yaml --quiet").exits(0).stderr, "");
}
