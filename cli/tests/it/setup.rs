//! The first five minutes, and the manners of a command line.

use std::process::Stdio;

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

#[test]
fn the_first_case_runs_as_it_stands_and_as_its_comments_say() {
    let sandbox = Sandbox::new("");
    sandbox.run("init 'my démo/one'").exits(0);
    sandbox.run("check 'my démo/one/case.yaml'").exits(0);
    sandbox.run("run 'my démo/one/case.yaml' -q").exits(0);
    sandbox.run(r#"run 'my démo/one/case.yaml' -q --input '{"weight": 20}'"#).exits(0);
    sandbox.run(r#"run 'my démo/one/case.yaml' -q --input '{"wieght": 20}'"#).exits(0);
    sandbox.run("run 'my démo/one/case.yaml' --input case.yaml").exits(2);
    assert_snapshot!(sandbox.transcript());

    assert!(sandbox.read("my démo/one/case.yaml").starts_with("# yaml-language-server: $schema=case.schema.json\n"));
    assert_eq!(sandbox.read("my démo/one/case.schema.json"), sandbox.run("schema").stdout);
}

#[test]
fn init_replaces_no_case() {
    let sandbox = Sandbox::new("name: mine");
    assert!(sandbox.run("init").exits(2).stderr.contains("exists already"));
    assert!(sandbox.run("init case.yaml").exits(2).stderr.contains("cannot be made"));
    assert_eq!((sandbox.read("case.yaml"), sandbox.lines("case.schema.json")), ("name: mine".to_owned(), vec![]));
}

#[test]
fn bash_completes_a_command_and_a_flag() {
    let sandbox = Sandbox::new("");
    sandbox.write("completions", &sandbox.run("completions bash").exits(0).stdout);
    let complete = |words: &str, last: usize| {
        let script = format!(
            r#". ./completions; COMP_WORDS=({words}); COMP_CWORD={last}
            _planwright planwright "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[*]}}""#
        );
        String::from_utf8(sandbox.command("bash").args(["-c", &script]).output().unwrap().stdout).unwrap()
    };
    assert_eq!([complete("planwright appr", 1), complete("planwright run --inp", 2)], ["approve\n", "--input\n"]);
}

#[test]
fn it_tells_its_version() {
    assert_eq!(Sandbox::new("").run("--version").stdout, format!("planwright {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn every_command_ends_quietly_on_a_closed_pipe() {
    let sandbox = Sandbox::new("");
    let commands = ["init demo", "run demo/case.yaml --id c -q", "plan demo/case.yaml --json", "log c", "status c"];
    for arguments in commands.into_iter().chain(["export c", "list", "schema", "completions zsh", "--help"]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = sandbox.start_with(arguments, |command| command.stdout(Stdio::from(writer))).finish().exits(0);
        assert!(!outcome.stderr.contains("error") && !outcome.stderr.contains("panic"), "{arguments}: {outcome}");
    }
}
