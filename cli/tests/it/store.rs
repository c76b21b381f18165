//! Where cases are kept.

use insta::assert_snapshot;

use crate::sandbox::{ORDER, Sandbox};

#[test]
fn the_flag_beats_the_environment_which_beats_the_default() {
    let sandbox = Sandbox::new(ORDER);
    for arguments in ["run case.yaml --id a", "run case.yaml --id b --store flag.db"] {
        sandbox.start_with(arguments, |command| command.env("PLANWRIGHT_STORE", "env.db")).finish().exits(0);
    }
    sandbox.run("status a --store env.db").exits(0);
    sandbox.run("status b --store flag.db").exits(0);
    assert!(!sandbox.path().join(".planwright").exists());
}

#[test]
fn memory_keeps_nothing() {
    let sandbox = Sandbox::new(ORDER);
    sandbox.run("run case.yaml --id o --store :memory:").exits(0);
    sandbox.run("status o --store :memory:").exits(2);
    assert!(!sandbox.path().join(":memory:").exists() && !sandbox.path().join(".planwright").exists());
}

#[test]
fn a_url_is_refused_without_repeating_its_password() {
    let sandbox = Sandbox::new(ORDER);
    let run = sandbox.run("run case.yaml --store nosuchdb://ada:hunter2@/cases").exits(2);
    assert!(!run.stderr.contains("hunter2"));
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_file_that_is_no_database_is_left_alone() {
    let sandbox = Sandbox::new(ORDER);
    sandbox.write("notes.txt", "Buy more tea.\n");
    sandbox.run("run case.yaml --store notes.txt").exits(2);
    sandbox.run("list --store notes.txt").exits(2);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("notes.txt"), ["Buy more tea."]);
    assert!(sandbox.lines("started").is_empty());
}
