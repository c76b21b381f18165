//! Ctrl-C.

use insta::assert_snapshot;

use crate::sandbox::{ORDER, Process, Sandbox};

/// The driver of the case `o`, which has taken note of a Ctrl-C while `worker` is at work.
fn interrupted_during<'a>(sandbox: &'a Sandbox, worker: &str) -> Process<'a> {
    let driver = sandbox.start_until(worker, "run case.yaml --id o --store cases.db");
    driver.wait_until_it_says(&format!("step {worker} started"));
    driver.signal("INT");
    driver.wait_until_it_says("Stopping");
    driver
}

#[test]
fn a_write_finishes_first() {
    let sandbox = Sandbox::new(ORDER);
    let driver = interrupted_during(&sandbox, "pay");
    sandbox.release("pay");
    driver.finish().exits(130);
    assert_eq!(sandbox.lines("finished"), ["quote", "pay"]);

    sandbox.run("resume o --store cases.db").exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["quote", "pay", "ship"]);
}

#[test]
fn a_repeatable_step_is_stopped() {
    let sandbox = Sandbox::new(ORDER);
    let stopped = interrupted_during(&sandbox, "quote").finish().exits(130);
    assert!(stopped.stderr.ends_with("To go on: planwright resume o --store cases.db\n"), "{stopped}");
    assert!(sandbox.lines("finished").is_empty());

    sandbox.release("quote");
    sandbox.run("resume o --store cases.db").exits(0);
    assert_eq!(sandbox.lines("started"), ["quote", "quote", "pay", "ship"]);
}

#[test]
fn a_second_one_leaves_the_write_in_doubt() {
    let sandbox = Sandbox::new(ORDER);
    let driver = interrupted_during(&sandbox, "pay");
    driver.signal("INT");
    driver.finish().exits(130);

    sandbox.run("resume o --store cases.db").exits(3);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["quote", "pay"]);
}
