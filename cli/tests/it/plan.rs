//! `planwright plan`.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

/// `prepare` can be decomposed at once. `send` cannot, since its guard needs a fact that only running gives.
const PARCEL: &str = r#"
name: parcel
context: { fragile: true }
capabilities:
  wrap: { worker: { command: [sh, work.sh, wrap] } }
  label: { worker: { command: [sh, work.sh, label] } }
  weigh: { risk: read, save: grams, worker: { command: [sh, -c, echo 900] } }
  post: { worker: { command: [sh, work.sh, post] } }
tasks:
  prepare:
    methods:
      - name: careful
        when: context.fragile
        steps: [{ do: wrap }, { do: label, after: [] }, { id: pad, do: wrap, after: [wrap, label] }]
  send:
    methods:
      - { name: letter, when: context.grams < 100, steps: [{ do: post }] }
      - { name: freight, steps: [{ do: label }, { do: post }] }
goals:
  deliver:
    steps: [{ do: prepare }, { do: weigh }, { do: send }]
"#;

#[test]
fn nested_and_deferred_tasks_in_each_format() {
    let sandbox = Sandbox::new(PARCEL);
    sandbox.run("plan case.yaml").exits(0);
    sandbox.run("plan case.yaml --format mermaid").exits(0);
    sandbox.run("plan case.yaml --format dot").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn planning_runs_nothing_and_stores_nothing() {
    let sandbox = Sandbox::new(PARCEL);
    assert_eq!(sandbox.run("plan case.yaml --json").exits(0).json()["status"], "planned");
    assert!(sandbox.lines("started").is_empty());
    assert!(!sandbox.path().join(".planwright").exists());
}

#[test]
fn a_deferred_task_is_decomposed_on_the_real_facts() {
    let sandbox = Sandbox::new(PARCEL);
    sandbox.run("run case.yaml --id p --quiet").exits(0);
    sandbox.run("status p").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn no_plan_comes_with_its_reasons() {
    let sandbox = Sandbox::new(PARCEL);
    sandbox.run(r#"plan case.yaml --input '{"fragile": false}'"#).exits(1);
    assert_snapshot!(sandbox.transcript());
}
