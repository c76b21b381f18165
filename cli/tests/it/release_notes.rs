//! `examples/release-notes`, through the real servers.

use std::{env, ffi::OsString, fs, process::Command};

use serde_json::json;

use crate::{sandbox::Sandbox, transcript::Outcome};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/release-notes/case.yaml");
const GIT_SERVER: [&str; 2] = ["mcp-server-git==2026.10.19", "mcp==2.4.1"];
const FILE_SERVER: &str = "@modelcontextprotocol/server-filesystem@2026.8.31";

#[test]
#[ignore = "installs two MCP servers from PyPI and npm"]
fn the_notes_are_committed_only_after_approval() {
    let sandbox = Sandbox::new("");
    let path = install(&sandbox);
    let repo = sandbox.path().canonicalize().unwrap().join("orchard");
    let git = |arguments: &str| {
        let mut git = sandbox.command("git");
        stdout(git.current_dir(&repo).env("GIT_CONFIG_NOSYSTEM", "1").args(shlex::split(arguments).unwrap()))
    };
    let planwright = |arguments: &str| -> Outcome {
        let outcome = sandbox.start_with(arguments, |command| command.env("PATH", &path)).finish();
        // A server's arguments name the repository, and nothing else that is still running does.
        let processes = stdout(Command::new("ps").args(["-Aww", "-o", "args="]));
        assert!(!processes.contains(repo.to_str().unwrap()), "a server is left:\n{processes}");
        outcome
    };
    let run = |id: &str| {
        let input = json!({ "repo": repo, "version": id, "commits": 2 }).to_string();
        planwright(&shlex::try_join(["run", EXAMPLE, "--id", id, "--input", &input]).unwrap())
    };

    fs::create_dir(&repo).unwrap();
    for arguments in ["init -q", "config user.name Ada", "config user.email ada@example.com"] {
        git(arguments);
    }
    for message in ["Clear the ground", "Plant the trees\n\nTwelve of them.", "Prune"] {
        git(&format!("commit -q --allow-empty -m '{message}'"));
    }

    run("v1").exits(3);
    assert_eq!(git("log -1 --format=%s"), "Prune\n");
    assert_eq!(git("status --short"), "A  RELEASE-v1.md\n");

    let denied = run("v2").exits(1);
    assert!(denied.stderr.contains("other changes are staged"), "{denied}");

    planwright("approve v1 r1").exits(0);
    assert_eq!(git("log -2 --format=%s"), "Add the notes for release v1\nPrune\n");
    assert_eq!(git("show HEAD:RELEASE-v1.md"), "# Release v1\n\n- Prune\n- Plant the trees\n");
    assert_eq!(git("status --short"), "");
}

/// Installs both servers in the sandbox, with the developer's own registry settings, and gives a `PATH` that has them.
fn install(sandbox: &Sandbox) -> OsString {
    let (python, node) = (sandbox.path().join("python"), sandbox.path().join("node"));
    stdout(Command::new("python3").args(["-m", "venv"]).arg(&python));
    stdout(Command::new(python.join("bin/pip")).args(["install", "--quiet"]).args(GIT_SERVER));
    stdout(Command::new("npm").args(["install", "--no-audit", "--ignore-scripts", FILE_SERVER, "--prefix"]).arg(&node));
    let own = env::var_os("PATH").unwrap();
    let folders = [python.join("bin"), node.join("node_modules/.bin")].into_iter().chain(env::split_paths(&own));
    env::join_paths(folders).unwrap()
}

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
