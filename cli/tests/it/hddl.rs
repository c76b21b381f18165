//! `hddl solve` and `hddl verify`.

use std::{fs, process::Stdio};

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::Sandbox;

const DOMAIN: &str = include_str!("../../../examples/hddl/domain.hddl");
const PROBLEM: &str = include_str!("../../../examples/hddl/problem.hddl");

const SOLVE: &str = "hddl solve domain.hddl problem.hddl";
const VERIFY: &str = "hddl verify domain.hddl problem.hddl";

/// The butler has one way to do this, so the transcripts do not depend on the order of the search.
const ERRAND: &str = "\
(define (problem errand) (:domain butler)
  (:objects Hall Study - room Tea - thing)
  (:htn :subtasks (bring tea study))
  (:init (in hall) (door hall study) (lies tea hall)))
";

fn files(domain: &str, problem: &str) -> Sandbox {
    let sandbox = Sandbox::new("");
    sandbox.write("domain.hddl", domain);
    sandbox.write("problem.hddl", problem);
    sandbox
}

/// The one plan has two to the power of `levels` actions.
fn doubling(levels: usize) -> Sandbox {
    let level = |id| format!("(:task t{id}) (:method m{id} :task (t{id}) :ordered-tasks (and (t{0}) (t{0})))", id - 1);
    let domain = format!("(define (domain d) (:action t0) {})", String::from_iter((1..=levels).map(level)));
    files(&domain, &format!("(define (problem p) (:htn :tasks (t{levels})))"))
}

#[test]
fn the_example_is_solved_and_its_plan_verified_from_stdin() {
    let sandbox = files(DOMAIN, PROBLEM);
    let plan = sandbox.run(SOLVE).exits(0).stdout;
    let verdict = sandbox.run_typing(&format!("{VERIFY} -"), &[&plan]).exits(0);
    assert!(verdict.stdout.starts_with("valid: "), "{verdict}");
}

#[test]
fn a_plan_and_its_verdict_in_words_and_in_json() {
    let sandbox = files(DOMAIN, ERRAND);
    let plan = sandbox.run(SOLVE).exits(0).stdout;
    assert_eq!(sandbox.run(&format!("{SOLVE} --json")).exits(0).json()["plan"], json!(plan));
    for (plan, exit) in [(&*plan, 0), (&plan.replace("take Tea Hall", "take Tea Study"), 1), ("no plan today\n", 2)] {
        sandbox.write("plan", plan);
        sandbox.run(&format!("{VERIFY} plan")).exits(exit);
        sandbox.run(&format!("{VERIFY} plan --json")).exits(exit);
    }
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn no_plan_is_told_from_no_time_and_no_memory() {
    for (sandbox, flags, status, words) in [
        (files(DOMAIN, &ERRAND.replace("(door hall study)", "")), "", "impossible", "no plan exists"),
        (doubling(60), "--timeout 50ms", "out_of_time", "ran out of time: `--timeout` is 50ms"),
        (doubling(60), "--memory 64MiB", "out_of_memory", "ran out of memory: `--memory` is 64.0 MiB"),
    ] {
        let outcome = sandbox.run(&format!("{SOLVE} {flags}")).exits(1);
        assert!(outcome.stdout.is_empty() && outcome.stderr.starts_with(words), "{outcome}");
        assert_eq!(sandbox.run(&format!("{SOLVE} {flags} --json")).exits(1).json()["status"], status);
    }
}

#[test]
fn the_limits_hold_while_reading() {
    let sandbox = files(DOMAIN, ERRAND);
    let silent = sandbox.start_with(&format!("{VERIFY} - --timeout 200ms"), |command| command.stdin(Stdio::piped()));
    assert!(silent.finish().exits(1).stderr.starts_with("ran out of time"));

    sandbox.write("problem.hddl", &ERRAND.replace("(in hall)", &"(in hall)".repeat(4_000_000)));
    assert!(sandbox.run(&format!("{SOLVE} --memory 64MiB")).exits(1).stderr.starts_with("ran out of memory"));
}

#[test]
fn the_timeout_holds_when_nobody_reads_the_plan() {
    let sandbox = doubling(14);
    let unread = sandbox.start_with(&format!("{SOLVE} --timeout 1s"), |command| command.stdout(Stdio::piped()));
    assert!(unread.finish().exits(1).stderr.starts_with("ran out of time"));
}

#[test]
fn a_fault_is_shown_at_its_place_in_its_file() {
    let unordered = "(and (reach study) (fetch tea))";
    let transcripts = [
        (DOMAIN.replace("(holding ?thing))\n\n  (:method go", "(holding ?thing)\n\n  (:method go"), ERRAND.to_owned()),
        (DOMAIN.replace(":effect (not (locked", ":effect (when (locked"), ERRAND.to_owned()),
        (DOMAIN.to_owned(), ERRAND.replace("(lies tea", "(lies tee")),
        (DOMAIN.to_owned(), ERRAND.replace("(door hall study)", "(door hall)")),
        (DOMAIN.to_owned(), ERRAND.replace("(bring tea study)", unordered)),
        (ERRAND.to_owned(), DOMAIN.to_owned()),
    ]
    .map(|(domain, problem)| {
        let sandbox = files(&domain, &problem);
        sandbox.run(SOLVE).exits(2);
        sandbox.transcript()
    });
    assert_snapshot!(transcripts.join("\n"));

    let report =
        files(DOMAIN, &ERRAND.replace("(lies tea", "(lies tee")).run(&format!("{SOLVE} --json")).exits(2).json();
    let problem = &report["problems"][0];
    assert_eq!(json!([problem["file"], problem["line"], problem["column"]]), json!(["problem.hddl", 4, 44]));
}

#[test]
fn bad_usage() {
    let sandbox = files(DOMAIN, ERRAND);
    for arguments in ["missing.hddl", ".", "problem.hddl --memory 4096", "problem.hddl --timeout soon"] {
        sandbox.run(&format!("hddl solve domain.hddl {arguments}")).exits(2);
    }
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn files_may_be_saved_as_windows_saves_them() {
    let sandbox = files(DOMAIN, ERRAND);
    let plan = sandbox.run(SOLVE).exits(0).stdout;
    for (file, text) in [("domain.hddl", DOMAIN), ("problem.hddl", ERRAND), ("plan", &plan)] {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        fs::write(sandbox.path().join(file), Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    }
    assert_eq!(sandbox.run(SOLVE).exits(0).stdout, plan);
    sandbox.run(&format!("{VERIFY} plan")).exits(0);
}
