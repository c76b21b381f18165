//! The program itself.

use std::{
    io::{BufRead, BufReader},
    net::TcpListener,
    process::{Command, Output, Stdio},
};

use insta::assert_snapshot;

fn manor(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_manor-example"));
    command.args(arguments).env_remove("CLICOLOR_FORCE").stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn told(arguments: &[&str]) -> String {
    let Output { status, stdout, stderr } = manor(arguments).output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

fn refused(arguments: &[&str]) -> String {
    let Output { status, stdout, stderr } = manor(arguments).output().unwrap();
    assert_eq!((status.code(), stdout.len()), (Some(2), 0));
    String::from_utf8(stderr).unwrap()
}

#[test]
fn it_tells_a_story() {
    assert_snapshot!(told(&[]));
}

#[test]
fn it_shows_each_mind_as_it_changes() {
    assert_snapshot!(told(&["--minds", "--ticks", "3"]));
}

#[test]
fn a_seed_always_gives_the_same_figures() {
    let figures = told(&["--seed", "4", "--json"]);
    assert_eq!(told(&["--seed", "4", "--json"]), figures);
    assert_snapshot!(figures);
}

#[test]
fn a_run_that_is_killed_ends_as_the_unbroken_one_does() {
    let unbroken = told(&["--minds"]);
    // With no pause it dies in the thick of a tick, and with one between two. It may outrun a kill of the first sort.
    let mut died = 0;
    for (tick, pace) in [(0, "0s"), (2, "0s"), (4, "0s"), (5, "200ms"), (9, "50ms")] {
        let folder = tempfile::tempdir().unwrap();
        let store = folder.path().join("manor.db");
        let stored = ["--minds", "--store", store.to_str().unwrap()];

        let mut run = manor(&stored).args(["--pace", pace]).spawn().unwrap();
        let mut rows = BufReader::new(run.stdout.take().unwrap()).lines();
        assert!(rows.any(|row| row.unwrap().starts_with(&format!("{tick:>3}  "))));
        run.kill().unwrap();
        died += usize::from(!run.wait().unwrap().success());

        assert_eq!(told(&stored), unbroken, "killed after tick {tick}");
    }
    assert!(died > 0);
}

#[test]
fn a_store_retells_its_story_and_takes_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("manor.db");
    let store = store.to_str().unwrap();

    let (story, figures) = (told(&["--store", store]), told(&["--json"]));
    assert_eq!((told(&["--store", store]), told(&["--store", store, "--json"])), (story, figures));
    let message =
        "error: the store holds another story: it was begun with `--seed` as 1, not 2; match it, or use a new store\n";
    assert_eq!(refused(&["--store", store, "--seed", "2"]), message);

    let world = folder.path().join("world.yaml");
    std::fs::write(&world, crate::telling::edited(&[("wren: 0.3", "wren: 0.9")])).unwrap();
    assert!(refused(&["--store", store, "--world", world.to_str().unwrap()]).contains("`--world`"));
}

#[test]
fn bad_input_exits_with_2() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    assert!(refused(&["--serve", &port]).contains("cannot serve on port"));
    assert!(refused(&["--world", "absent.yaml"]).contains("there is no file `absent.yaml`"));
    assert!(refused(&["--model", "gpt"]).contains("PROVIDER:NAME"));
    let keyless = ["--model", "openai:m", "--model-url", "http://127.0.0.1:9/v1", "--model-key-env", "MANOR_UNSET"];
    assert!(refused(&keyless).contains("`MANOR_UNSET` is not set"));
    assert!(refused(&["--played-by-model", "wren"]).contains("--model"));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut run = manor(&["--pace", "20ms"]).spawn().unwrap();
    drop(run.stdout.take());
    let Output { status, stderr, .. } = run.wait_with_output().unwrap();
    assert!(status.success() && stderr.is_empty());
}
