//! `why`, `fork`, `export`, `import` and `prune`.

use insta::assert_snapshot;

use crate::{
    approval::RELEASE,
    sandbox::{ORDER, Sandbox},
};

/// The case `o`, as far as it goes by itself, and an empty transcript.
fn ran(case: &str) -> Sandbox {
    let sandbox = Sandbox::new(case);
    sandbox.run("run case.yaml --id o");
    sandbox.transcript();
    sandbox
}

#[test]
fn why_a_step_is_held() {
    let sandbox = ran(RELEASE);
    sandbox.run("why o publish").exits(0);
    sandbox.run("why o pubilsh").exits(2);
    sandbox.run("why nope publish").exits(2);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.run("why o publish --json").exits(0).json()["chains"][0]["step"]["status"], "held");
}

#[test]
fn a_fork_goes_on_and_holds_the_writes_of_its_original() {
    let sandbox = ran(ORDER);
    sandbox.run("fork o --at 9 --id f").exits(3);
    for arguments in ["fork o --at 9 --id f", "fork o --at 99", "fork o --at 13"] {
        sandbox.run(arguments).exits(2);
    }
    assert_snapshot!(sandbox.transcript());
    sandbox.run("approve f r1").exits(0);
    assert_eq!(sandbox.lines("started"), ["quote", "pay", "ship", "ship"]);
    assert_ne!(sandbox.run("fork o --at 9 --json").exits(3).json()["id"], "o");
}

#[test]
fn a_case_moves_to_another_store() {
    let sandbox = ran(RELEASE);
    sandbox.run("export o --out o.jsonl").exits(0);
    sandbox.run("import o.jsonl --store other.db").exits(0);
    sandbox.run("import o.jsonl --store other.db").exits(2);
    sandbox.run("approve o r1 --store other.db --quiet").exits(0);
    sandbox.run("import case.yaml").exits(2);
    sandbox.run("export o --out .planwright/store.db").exits(2);
    assert_snapshot!(sandbox.transcript());

    let exported = sandbox.run("export o").exits(0).stdout;
    assert_eq!(exported, sandbox.read("o.jsonl"));
    let copy = sandbox.run_typing("import - --id copy --json", &Vec::from_iter(exported.lines())).exits(0).json();
    assert_eq!([&copy["id"], &copy["status"]], ["copy", "waiting"]);
    sandbox.run("import none.jsonl").exits(2);
}

#[test]
fn only_cases_that_ended_long_enough_ago_are_pruned() {
    let sandbox = ran(ORDER);
    sandbox.write("case.yaml", RELEASE);
    sandbox.run("run case.yaml --id held").exits(3);
    sandbox.transcript();
    for flags in ["30d", "0 --dry-run --json", "0"] {
        sandbox.run(&format!("prune --older-than {flags}")).exits(0);
    }
    for vague in ["soon", "30", "1M"] {
        sandbox.run(&format!("prune --older-than {vague}")).exits(2);
    }
    sandbox.run("list").exits(0);
    assert_snapshot!(sandbox.transcript());
}
