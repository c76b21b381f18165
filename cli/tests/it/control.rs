//! Loops, waits and undos: `signal`, `cancel`, how they are shown, and a `kill -9` in the middle of each.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

const SAGA: &str = r#"
name: saga
limits: { parallel: 1 }
capabilities:
  reserve: { worker: { command: [sh, work.sh, reserve] } }
  charge: { worker: { command: [sh, work.sh, charge] } }
  release: { worker: { command: [sh, work.sh, release] } }
  refund: { repeatable: true, worker: { command: [sh, work.sh, refund] } }
  packed: { worker: { wait: { event: parcel packed } } }
  echo: { worker: { value: "${input.text}" } }
goals:
  order:
    steps:
      - { do: reserve, undo: { do: release } }
      - { do: charge, undo: { do: refund } }
      - { do: packed }
      - { do: echo, with: { text: "${steps.packed}" } }
"#;

/// The case `o`, which waits for its signal, and an empty transcript.
fn waiting(case: &str) -> Sandbox {
    let sandbox = Sandbox::new(case);
    sandbox.run("run case.yaml --id o").exits(3);
    sandbox.transcript();
    sandbox
}

#[test]
fn a_signal_ends_a_wait_once_for_each_key() {
    let sandbox = waiting(SAGA);
    sandbox.run("status o").exits(0);
    sandbox.run("signal o packd").exits(3);
    sandbox.run("signal o 'parcel packed' --data kg").exits(2);
    for _ in 0..2 {
        sandbox.run(r#"signal o 'parcel packed' --data '{"kg": 2}' --key k"#).exits(0);
    }
    sandbox.run("signal o 'parcel packed'").exits(2);
    sandbox.run("signal nope 'parcel packed'").exits(2);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_long_timer_says_when_to_resume() {
    let sandbox = waiting(&SAGA.replace("event: parcel packed", "for: 2h"));
    sandbox.run("status o").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_cancel_undoes_latest_first() {
    let sandbox = waiting(SAGA);
    sandbox.run("cancel o --by Ada --reason 'out of stock'").exits(0);
    sandbox.run("status o").exits(0);
    sandbox.run("resume o").exits(1);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.run("cancel o --json").exits(0).json()["status"], "cancelled");
    assert_eq!(sandbox.lines("started"), ["reserve", "charge", "refund", "release"]);
}

#[test]
fn a_failed_undo_waits_for_a_person() {
    let sandbox = waiting(&SAGA.replace("[sh, work.sh, refund]", "[sh, -c, 'echo the bank is shut >&2; exit 1']"));
    sandbox.run("cancel o").exits(0);
    sandbox.run("status o").exits(0);
    sandbox.run("settle o r2 --output null").exits(1);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_live_driver_is_left_the_signal_and_the_cancel() {
    let sandbox = Sandbox::new(SAGA);
    let driver = sandbox.start_until("charge", "run case.yaml --id o");
    sandbox.run("signal o early").exits(0);
    sandbox.run("cancel o").exits(0);
    assert_snapshot!(sandbox.transcript());

    driver.wait_until_it_says("starts nothing new");
    sandbox.release("charge");
    driver.finish().exits(1);
    assert_eq!(sandbox.lines("finished"), ["reserve", "charge", "refund", "release"]);
}

#[test]
fn an_ended_case_cannot_be_cancelled() {
    let sandbox = waiting(SAGA);
    sandbox.run("signal o 'parcel packed'").exits(0);
    assert!(sandbox.run("cancel o").exits(2).stderr.contains("has ended"));
}

#[test]
fn loops_skips_and_catches_in_the_tree() {
    let sandbox = Sandbox::new(
        r#"
name: flow
context: { few: [1, 2], many: [1, 2, 3, 4, 0, 6, 7, 8, 9, 10] }
capabilities:
  share: { worker: { value: "${60 / input.n}" } }
goals:
  all:
    steps:
      - { id: few, do: share, for_each: "${context.few}", with: { n: "${item}" } }
      - { id: many, do: share, for_each: "${context.many}", with: { n: "${item}" }, catch: [failed] }
      - { id: never, do: share, when: "false" }
      - { id: again, do: share, with: { n: "${iteration + 1}" }, repeat: { until: output < 30, max: 5 } }
"#,
    );
    for arguments in ["plan case.yaml", "run case.yaml --id f --quiet", "status f"] {
        sandbox.run(arguments).exits(0);
    }
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_kill_in_a_loop_loses_and_repeats_nothing() {
    let sandbox = Sandbox::new(
        r#"
name: loop
capabilities:
  ping: { worker: { command: [sh, work.sh, "${input.host}"] } }
goals:
  all: { steps: [{ do: ping, for_each: [a, b, c], parallel: 1, with: { host: "${item}" } }] }
"#,
    );
    let driver = sandbox.start_until("b", "run case.yaml --id o --quiet");
    driver.signal("KILL");
    driver.finish();
    sandbox.run("resume o --quiet").exits(3);
    sandbox.run(r#"settle o r1 --output '"b settled"' --quiet"#).exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["a", "b", "c"]);
}

#[test]
fn a_kill_in_a_wait_loses_and_repeats_nothing() {
    // A timeout as short as this keeps the driver alive while it waits.
    let sandbox = Sandbox::new(&SAGA.replace("packed: {", "packed: { timeout: 59s,"));
    let driver = sandbox.start("run case.yaml --id o");
    driver.wait_until_it_says("waits for the signal");
    driver.signal("STOP");
    assert!(sandbox.run("signal o 'parcel packed' --data 7").exits(0).stderr.contains("is stored"));
    driver.signal("KILL");
    driver.finish();
    assert_eq!(sandbox.run("resume o").exits(0).stdout, "7\n");
    assert_eq!(sandbox.lines("started"), ["reserve", "charge"]);
}

#[test]
fn a_kill_in_an_undo_loses_and_repeats_nothing() {
    let sandbox = waiting(SAGA);
    let driver = sandbox.start_until("release", "cancel o --quiet");
    driver.signal("KILL");
    driver.finish();
    sandbox.run("resume o").exits(3);
    sandbox.run("settle o r2 --output null").exits(1);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["reserve", "charge", "refund", "release"]);
}
