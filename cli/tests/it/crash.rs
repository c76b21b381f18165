//! A driver that dies in the middle of a step, and one that does not.

use insta::assert_snapshot;

use crate::sandbox::{ORDER, Sandbox};

/// The case `o`, whose driver was killed while `worker` was at work.
fn killed_during(worker: &str) -> Sandbox {
    let sandbox = Sandbox::new(ORDER);
    let driver = sandbox.start_until(worker, "run case.yaml --id o --quiet");
    driver.signal("KILL");
    driver.finish();
    sandbox.release(worker);
    sandbox
}

/// The case `o`, with the request `r1` to say whether `pay` happened, and an empty transcript.
fn in_doubt() -> Sandbox {
    let sandbox = killed_during("pay");
    assert_eq!(sandbox.run("resume o --json").exits(3).request(), "r1");
    sandbox.transcript();
    sandbox
}

#[test]
fn a_read_runs_again_by_the_stored_definition() {
    let sandbox = killed_during("quote");
    sandbox.write("case.yaml", "name: edited");
    sandbox.run("resume o").exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["quote", "quote", "pay", "ship"]);
}

#[test]
fn a_write_is_left_in_doubt() {
    let sandbox = killed_during("pay");
    sandbox.run("list").exits(0);
    sandbox.run("status o").exits(0);
    sandbox.run("resume o").exits(3);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["quote", "pay"]);
}

#[test]
fn settled_with_an_output_it_does_not_run_again() {
    let sandbox = in_doubt();
    sandbox.run(r#"settle o r1 --output '"receipt 7"' --by Ada"#).exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.run("status o --json").json()["goals"][0]["steps"][2]["input"]["receipt"], "receipt 7");
    assert_eq!(sandbox.lines("started"), ["quote", "pay", "ship"]);
}

#[test]
fn retried_it_keeps_its_idempotency_key() {
    let sandbox = in_doubt();
    sandbox.run("settle o r1 --retry").exits(0);
    assert_snapshot!(sandbox.transcript());
    let keys = sandbox.lines("pay.keys");
    assert_eq!(keys, [&*keys[0]; 2]);
    assert_ne!(keys[0], sandbox.lines("ship.keys")[0]);
}

#[test]
fn given_up_it_fails_the_case() {
    let sandbox = in_doubt();
    sandbox.run("settle o r1 --fail --reason 'the bank has no record'").exits(1);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["quote", "pay"]);
}

#[test]
fn a_wrong_answer_changes_nothing() {
    let sandbox = in_doubt();
    for arguments in ["approve o r1", "settle o r9 --retry", "settle o r1 --output 7", "settle o r1 --output paid"] {
        sandbox.run(arguments).exits(2);
    }
    assert_snapshot!(sandbox.transcript());
    sandbox.run("settle o r1").exits(2);
    sandbox.run("settle o r1 --retry --fail").exits(2);
    assert_eq!(sandbox.run("resume o --json").exits(3).request(), "r1");
}

#[test]
fn a_live_driver_keeps_its_case() {
    let sandbox = Sandbox::new(ORDER);
    let driver = sandbox.start_until("pay", "run case.yaml --id o");
    sandbox.run("resume o").exits(4);
    sandbox.run("run case.yaml --id o").exits(4);
    sandbox.run("list").exits(0);
    assert_snapshot!(sandbox.transcript());

    sandbox.release("pay");
    driver.finish().exits(0);
    assert_eq!(sandbox.lines("started"), ["quote", "pay", "ship"]);
}
