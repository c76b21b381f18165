//! Which model is asked, with which key, and how its plans and votes are shown.

use insta::assert_snapshot;
use serde_json::json;

use crate::{
    model::{Model, Reply},
    sandbox::Sandbox,
};

pub(crate) const DELIVERY: &str = r#"
name: delivery
context: { town: Dover }
capabilities:
  pack: { description: Pack the parcel., worker: { command: [sh, work.sh, pack] } }
  van: { description: Send it by van., worker: { command: [sh, -c, 'echo no driver >&2; exit 1'] } }
  rail: { description: Send it by rail., with: { class: 2 }, worker: { command: [sh, work.sh, rail] } }
goals:
  deliver: { description: Get the parcel to the town. }
"#;

const KEY: &str = "sk-0123456789abcdef";

fn pack() -> Reply {
    Reply::plan(json!([{ "id": "pack", "do": "pack" }]))
}

fn declare(name: &str, model: &Model) -> String {
    format!("{name}: {{ provider: openai, model: {name}, url: '{}' }}", model.url())
}

#[test]
fn a_revision_is_logged_as_a_diff() {
    let model = Model::scripted([
        Reply::plan(json!([
            { "id": "pack", "do": "pack" },
            { "id": "send", "do": "van", "with": { "to": "Dover" }, "after": ["pack"] },
        ])),
        Reply::plan(json!([{ "id": "train", "do": "rail", "with": { "to": "Dover" } }])),
    ]);
    let sandbox = Sandbox::new(DELIVERY);
    for arguments in [&format!("run case.yaml --id d {}", model.flags()), "status d", "log d"] {
        sandbox.run(arguments).exits(0);
    }
    assert_snapshot!(sandbox.transcript());
    assert_eq!(model.requests()[0].body["model"], "mock");
}

#[test]
fn the_flag_takes_the_place_of_consensus_and_of_an_agents_own_model() {
    let (first, second) = (Model::scripted([]), Model::scripted([pack(), pack()]));
    let models = format!("models: {{ {}, {} }}", declare("first", &first), declare("second", &second));
    let others = "
consensus: { models: [first, second] }
agents: { clerk: { model: first, goals: { wrap: { description: Pack it. } } } }";
    let sandbox = Sandbox::new(&format!("{DELIVERY}{models}{others}"));
    assert_eq!(sandbox.run("plan case.yaml --model second --json").exits(0).json()["usage"]["model_calls"], 2);
}

#[test]
fn a_key_goes_only_where_it_was_meant_to() {
    let (declared, other) = (Model::scripted([pack()]), Model::scripted([pack(), pack(), pack()]));
    let model = declare("m", &declared).replace(" }", ", key_env: MINE }");
    let sandbox = Sandbox::new(&format!("{DELIVERY}models: {{ {model} }}"));
    let redirect = format!("--model-url {}", other.url());
    for flags in ["", &redirect, &other.flags(), &format!("{redirect} --model-key-env MINE")] {
        let keys = [("MINE", KEY), ("OPENAI_API_KEY", KEY)];
        sandbox.start_with(&format!("plan case.yaml {flags}"), |command| command.envs(keys)).finish().exits(0);
    }
    let keys = |model: &Model| model.requests().into_iter().map(|it| it.authorization).collect::<Vec<_>>();
    let sent = || Some(format!("Bearer {KEY}"));
    assert_eq!([keys(&declared), keys(&other)], [vec![sent()], vec![None, None, sent()]]);
}

#[test]
fn a_key_reaches_no_store_log_or_report() {
    let model = Model::scripted([Reply::error(401, &format!("the key {KEY} is not valid")), pack()]);
    let sandbox = Sandbox::new(DELIVERY);
    for (id, code) in [("bad", 1), ("good", 0)] {
        let run = format!("run case.yaml --id {id} {} --model-key-env MINE", model.flags());
        sandbox.start_with(&run, |command| command.env("MINE", KEY)).finish().exits(code);
        for command in ["status", "log", "status --json", "log --json"] {
            sandbox.run(&format!("{command} {id}")).exits(0);
        }
    }
    let files = std::fs::read_dir(sandbox.path().join(".planwright")).unwrap();
    let stored: Vec<u8> = files.filter_map(|file| std::fs::read(file.unwrap().path()).ok()).flatten().collect();
    for text in [sandbox.transcript(), String::from_utf8_lossy(&stored).into_owned()] {
        assert!(text.contains("is not valid") && !text.contains(KEY));
    }
}

#[test]
fn faulty_flags_are_refused() {
    let sandbox = Sandbox::new(DELIVERY);
    sandbox.run("check case.yaml --model gpt").exits(2);
    sandbox.run("check case.yaml --model-url http://127.0.0.1:1/v1").exits(2);
    sandbox.run("check case.yaml --model openai:m --model-url 127.0.0.1:1").exits(2);
    let pasted = sandbox.run(&format!("check case.yaml --model openai:m --model-key-env {KEY}")).exits(2);
    assert!(!pasted.stderr.contains(KEY));
    sandbox.write("case.yaml", "name: a\nmodels: { local: { provider: ollama, model: m } }");
    sandbox.run("check case.yaml --model locl").exits(2);
    sandbox.run("check case.yaml --model ollama:library/qwen3:0.6b").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn models_that_disagree_leave_it_to_a_person() {
    let rail = || Reply::plan(json!([{ "id": "rail", "do": "rail" }]));
    let (a, b) = (Model::scripted([pack(), pack()]), Model::scripted([rail(), rail()]));
    let models = format!("models: {{ {}, {} }}", declare("a", &a), declare("b", &b));
    let sandbox = Sandbox::new(&format!("{DELIVERY}{models}\nconsensus: {{ models: [a, b], otherwise: hold }}"));
    sandbox.run("plan case.yaml --out plan.json").exits(3);
    sandbox.run("run case.yaml --id d --quiet").exits(3);
    sandbox.run("approve d r1").exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["pack"]);
}
