//! `examples/repo-report`, on a repository made for the purpose.

use std::fs;

use insta::assert_snapshot;
use serde_json::json;

use crate::{sandbox::Sandbox, transcript::Outcome};

pub(crate) const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/repo-report/case.yaml");

#[test]
fn the_full_report() {
    assert_snapshot!(report(&orchard(), "full").exits(0).stdout);
}

#[test]
fn the_brief_report() {
    assert_eq!(report(&orchard(), "brief").exits(0).stdout, "orchard: 3 commits on main, the last on 2024-03-03.\n");
}

#[test]
fn a_folder_that_is_missing_fails_with_the_reason_that_git_gives() {
    let failed = report(&Sandbox::new(""), "full").exits(1);
    assert!(failed.stderr.contains("cannot change to"), "{failed}");
}

fn report(sandbox: &Sandbox, depth: &str) -> Outcome {
    let input = json!({ "repo": sandbox.path().join("orchard"), "depth": depth }).to_string();
    sandbox.run(&shlex::try_join(["run", EXAMPLE, "--input", &input]).unwrap())
}

/// Authors and dates are fixed, and so the hashes are too.
fn orchard() -> Sandbox {
    let sandbox = Sandbox::new("");
    let folder = sandbox.path().join("orchard");
    fs::create_dir(&folder).unwrap();
    let git = || {
        let mut git = sandbox.command("git");
        git.current_dir(&folder).env("GIT_CONFIG_NOSYSTEM", "1");
        git
    };
    assert!(git().args(["init", "-q", "--initial-branch=main", "--object-format=sha1"]).status().unwrap().success());
    for (day, author, file, subject) in [
        (1, "Ada", "trees.rs", "Plant the trees"),
        (2, "Grace", "notes.md", "Take notes"),
        (3, "Ada", "trees.rs", "Prune"),
    ] {
        fs::write(folder.join(file), subject).unwrap();
        assert!(git().args(["add", file]).status().unwrap().success());
        let mut commit = git();
        commit.args(["-c", &format!("user.name={author}"), "-c", "user.email=orchard@example.com"]);
        commit.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, format!("2024-03-0{day}T12:00:00Z"))));
        assert!(commit.args(["commit", "-qm", subject]).status().unwrap().success());
    }
    sandbox
}
