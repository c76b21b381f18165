//! Several workers, companions and scopes.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

pub(crate) const REPLIES: &str = r#"
name: replies
context: { text: Where is my parcel? }
team:
  quick: { personality: { te: 0.6, fe: 0.4 }, plasticity: 0.1 }
  ana: { groups: [support] }
capabilities:
  reply:
    with: { text: "${context.text}" }
    risk: read
    workers:
      quick: { command: [sh, -c, "echo out of order >&2; exit 1"] }
      careful: { value: It is on its way. }
    routing: { weights: { record: 2 } }
  phone: { description: Ring the customer., worker: { human: { groups: [support] } } }
goals:
  answer: { steps: [{ do: reply }] }
"#;

#[test]
fn a_failure_is_rerouted_and_the_next_process_knows_of_it() {
    let sandbox = Sandbox::new(REPLIES);
    sandbox.run("run case.yaml --id a").exits(0);
    let second = sandbox.run("run case.yaml --id b").exits(0);
    sandbox.run("why b reply").exits(0);
    sandbox.run("status b").exits(0);
    assert_snapshot!(sandbox.transcript());
    assert!(!second.stderr.contains("out of order"));

    let log = sandbox.run("log a --json").exits(0).json_lines();
    for bookkeeping in ["recall_requested", "recalled", "lessons_kept"] {
        assert!(log.iter().any(|event| event["type"] == bookkeeping), "{bookkeeping}");
    }
}

#[test]
fn tools_has_every_worker() {
    let sandbox = Sandbox::new(REPLIES);
    sandbox.run("tools case.yaml").exits(0);
    sandbox.run("tools case.yaml --json").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_plan_marks_companions_and_names_the_candidates() {
    let sandbox = Sandbox::new(&REPLIES.replace("[{ do: reply }]", "[{ do: phone, companion: true }, { do: reply }]"));
    sandbox.run("plan case.yaml").exits(0);
    sandbox.run("plan case.yaml --format mermaid").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_worker_or_a_signal_that_nothing_declares_is_placed_in_the_file() {
    let case = REPLIES.replace("record: 2", "recrod: 2").replace("{ value: It is on its way. }", "null");
    let sandbox = Sandbox::new(&case);
    sandbox.run("check case.yaml").exits(2);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn the_commands_of_one_scope_share_an_instance() {
    let case = r#"
name: browse
capabilities:
  visit: { scope: SCOPE, worker: { command: [sh, -c, "echo $PLANWRIGHT_INSTANCE >>instances"] } }
goals:
  browse: { steps: [{ do: visit }, { do: visit }] }
"#;
    for (scope, is_shared) in [("case", true), ("step", false)] {
        let sandbox = Sandbox::new(&case.replace("SCOPE", scope));
        sandbox.run("run case.yaml").exits(0);
        sandbox.run("run case.yaml").exits(0);
        let instances = sandbox.lines("instances");
        assert_eq!(instances[0] == instances[1], is_shared, "{instances:?}");
        assert_ne!(instances[0], instances[2]);
    }
}
