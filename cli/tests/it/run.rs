//! `planwright run`, and the commands that look at a case afterwards.

use insta::assert_snapshot;

use crate::sandbox::{ORDER, Sandbox};

const GREETING: &str = r#"
name: greeting
context: { word: Hello, name: world }
capabilities:
  greet: { worker: { value: "${context.word}, ${context.name}" } }
goals:
  greet: { steps: [{ do: greet }] }
"#;

#[test]
fn a_case_from_start_to_end() {
    let sandbox = Sandbox::new(ORDER);
    for arguments in ["list", "run case.yaml --id o", "status o", "log o", "list"] {
        sandbox.run(arguments).exits(0);
    }
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("finished"), ["quote", "pay", "ship"]);
}

#[test]
fn json_goes_to_stdout_alone() {
    let sandbox = Sandbox::new(ORDER);
    let report = sandbox.run("run case.yaml --id o --json").exits(0).json();
    assert_eq!(report["context"]["receipt"], "pay done");
    assert_eq!(sandbox.run("status o --json").exits(0).json(), report);

    let cases = sandbox.run("list --json").exits(0).json();
    assert_eq!([&cases[0]["id"], &cases[0]["status"]], ["o", "completed"]);

    let events = sandbox.run("log o --json").exits(0).json_lines();
    assert!(events.iter().zip(1..).all(|(event, seq)| event["seq"] == seq));
    assert_eq!([&events[0]["type"], &events[events.len() - 1]["type"]], ["case_started", "case_ended"]);
}

#[test]
fn an_id_that_exists_repeats_nothing() {
    let sandbox = Sandbox::new(ORDER);
    sandbox.run("run case.yaml --id o --quiet").exits(0);
    sandbox.run("run case.yaml --id o").exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["quote", "pay", "ship"]);
}

#[test]
fn input_replaces_facts_key_by_key() {
    let sandbox = Sandbox::new(GREETING);
    sandbox.write("input.json", r#"{"word": "Welcome"}"#);
    assert_eq!(sandbox.run(r#"run case.yaml --input '{"name": "Ada"}'"#).exits(0).stdout, "Hello, Ada\n");
    assert_eq!(sandbox.run("run case.yaml --input @input.json").exits(0).stdout, "Welcome, world\n");
}

#[test]
fn input_that_is_no_json_object_is_refused() {
    let sandbox = Sandbox::new(GREETING);
    for input in ["'{name'", "[1]", "@missing.json"] {
        sandbox.run(&format!("run case.yaml --input {input}")).exits(2);
    }
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn quiet_leaves_only_the_result() {
    let run = Sandbox::new(GREETING).run("run case.yaml --quiet").exits(0);
    assert_eq!([run.stdout, run.stderr], ["Hello, world\n", ""]);
}

#[test]
fn an_unknown_case() {
    let sandbox = Sandbox::new(ORDER);
    for arguments in ["status nope", "log nope", "resume nope", "approve nope r1"] {
        sandbox.run(arguments).exits(2);
    }
    assert_snapshot!(sandbox.transcript());
    assert!(!sandbox.path().join(".planwright").exists());
}

#[test]
fn a_reader_that_has_gone_away_is_no_error() {
    let sandbox = Sandbox::new(ORDER);
    for arguments in ["run case.yaml --id o --quiet", "log o", "status o --json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(sandbox.start_with(arguments, |command| command.stdout(writer)).finish().exits(0).stderr, "");
    }
}

#[test]
fn a_failing_worker_cannot_take_over_the_terminal() {
    let sandbox = Sandbox::new(ORDER);
    sandbox.write("work.sh", r"printf '\033[2J\033[31mno stock\033[0m\033]0;title\007\rall is well\n' >&2; exit 1");
    for (arguments, code) in [("run case.yaml --id o", 1), ("status o", 0), ("log o", 0)] {
        let shown = sandbox.run(arguments).exits(code);
        shown.is_harmless();
        assert!(shown.to_string().contains("no stock"), "{shown}");
    }
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_result_that_cannot_be_written_is_an_error() {
    let Ok(full) = std::fs::OpenOptions::new().write(true).open("/dev/full") else { return };
    let sandbox = Sandbox::new(GREETING);
    let run = sandbox.start_with("run case.yaml --quiet", |command| command.stdout(full)).finish().exits(1);
    assert!(run.stderr.starts_with("error: the result could not be written"), "{run}");
}

#[test]
fn the_help_gives_the_exit_codes() {
    let help = Sandbox::new("").run("--help").exits(0);
    assert!(help.stdout.contains("- 3: the case waits"), "{help}");
}
