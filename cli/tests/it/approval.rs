//! Held actions, and the people who answer them.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

pub(crate) const RELEASE: &str = r#"
name: release
capabilities:
  build: { worker: { command: [sh, work.sh, build] } }
  publish: { risk: irreversible, worker: { command: [sh, work.sh, publish] } }
goals:
  release:
    steps: [{ do: build }, { do: publish, with: { version: 2 } }]
"#;

#[test]
fn an_approved_action_runs_once() {
    let sandbox = Sandbox::new(RELEASE);
    sandbox.run("run case.yaml --id v2").exits(3);
    sandbox.run("status v2").exits(0);
    assert_eq!(sandbox.lines("started"), ["build"]);

    sandbox.run("approve v2 r1 --by Ada --reason 'the notes are ready'").exits(0);
    sandbox.run("approve v2 r1").exits(2);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["build", "publish"]);
}

#[test]
fn a_rejected_action_never_runs() {
    let sandbox = Sandbox::new(RELEASE);
    sandbox.run("run case.yaml --id v2 --quiet").exits(3);
    sandbox.run("reject v2 r1 --by Ada --reason 'not on a Friday'").exits(1);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["build"]);
}

#[test]
fn a_live_driver_picks_up_an_answer_from_another_process() {
    let sandbox = Sandbox::new(&RELEASE.replace("with: { version: 2 }", "after: []"));
    let driver = sandbox.start_until("build", "run case.yaml --id v2");
    driver.wait_until_it_says("waits for approval");

    sandbox.run("approve v2 r1").exits(0);
    assert_snapshot!(sandbox.transcript());

    driver.wait_until_it_says("step publish completed");
    sandbox.release("build");
    driver.finish().exits(0);
    assert_eq!(sandbox.lines("finished"), ["publish", "build"]);
}

#[test]
fn two_of_three_must_approve_what_is_rated_critical() {
    let rules = r#"
classifiers:
  version: { capabilities: [publish], critical: action.input.version > 1, reason: a major version }
policy:
  - { hold: 'action.rating == "critical"', approvers: [ada, ben, cy], quorum: 2, reason: it breaks users }
"#;
    let sandbox = Sandbox::new(&format!("{RELEASE}{rules}"));
    sandbox.run("run case.yaml --id v2").exits(3);
    sandbox.run("approve v2 r1").exits(2);
    sandbox.run("approve v2 r1 --by ada").exits(3);
    sandbox.run("approve v2 r1 --by ada").exits(2);
    sandbox.run("inbox --for ada").exits(0);
    sandbox.run("inbox --for cy").exits(0);
    assert_eq!(sandbox.lines("started"), ["build"]);

    sandbox.run("approve v2 r1 --by cy").exits(0);
    sandbox.run("status v2").exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["build", "publish"]);
}
