//! What lasts from one process to the next, and `planwright memory`.

use insta::assert_snapshot;
use regex::Regex;
use serde_json::json;

use crate::{
    model::{Model, Reply},
    routing::REPLIES,
    sandbox::Sandbox,
    say::HOSTILE,
    tasks::REFUNDS,
};

const SUPPORT: &str = r#"
name: support
context: { customer: Ada Lovell, wish: store credit }
agents:
  default: { memory: { lasting: true } }
capabilities:
  look_back: { recall: "${context.customer}", worker: { value: "${memories}" } }
  listen:
    with: { customer: "${context.customer}", wish: "${context.wish}" }
    worker: { value: "${input.wish}" }
    remember: { text: "${input.customer} prefers ${output}.", importance: 7 }
goals:
  help: { steps: [{ do: look_back, save: known }, { do: listen }] }
"#;

fn count(sandbox: &Sandbox) -> usize {
    sandbox.run("memory list --json").exits(0).json().as_array().unwrap().len()
}

#[test]
fn a_memory_reaches_later_cases_until_it_is_forgotten() {
    let sandbox = Sandbox::new(SUPPORT);
    sandbox.run("run case.yaml --id a").exits(0);
    sandbox.run("run case.yaml --id b").exits(0);
    sandbox.run("why b look_back").exits(0);
    let listed = sandbox.run("memory list --json").exits(0).json();
    let id = listed[0]["id"].as_str().unwrap();
    sandbox.run(&format!("memory forget {id} {id}")).exits(0);
    sandbox.run("memory list").exits(0);
    assert_snapshot!(Regex::new(r#""at": [0-9]+"#).unwrap().replace(&sandbox.transcript(), r#""at": [TIME]"#));

    assert_eq!(sandbox.run("run case.yaml --json").exits(0).json()["context"]["known"], json!([]));
    assert_eq!(sandbox.run("status b --json").json()["context"]["known"], json!(["Ada Lovell prefers store credit."]));
}

#[test]
fn memories_are_added_listed_and_forgotten_by_a_filter() {
    let sandbox = Sandbox::new(SUPPORT);
    sandbox.write("sales.yaml", "{ name: sales, agents: { clerk: {}, seller: { memory: { lasting: true } } } }");
    sandbox.run("memory add case.yaml 'Ada Lovell is deaf; do not ring her.' --importance 9").exits(0);
    sandbox.run("memory add case.yaml 'Ben pays late.' --json").exits(0);
    sandbox.run("memory add sales.yaml 'Ada Lovell buys in May.'").exits(0);
    sandbox.run("memory list --limit 2").exits(0);
    sandbox.run("memory list --owner seller --limit 1").exits(0);
    sandbox.run("memory list --kind plan").exits(0);
    sandbox.run("memory forget --all --dry-run").exits(0);
    sandbox.run("memory forget --definition sales").exits(0);
    assert_snapshot!(sandbox.transcript());

    assert_eq!(count(&sandbox), 2);
    let known = sandbox.run("run case.yaml --json").exits(0).json()["context"]["known"].take();
    assert_eq!(known, json!(["Ada Lovell is deaf; do not ring her."]));
    sandbox.run("memory forget --all").exits(0);
    assert_eq!(count(&sandbox), 0);
}

#[test]
fn a_slip_forgets_nothing_and_adds_nothing() {
    let sandbox = Sandbox::new(SUPPORT);
    sandbox.write("plain.yaml", "name: plain");
    let id = sandbox.run("memory add case.yaml 'Ben pays late.'").exits(0).stdout;
    sandbox.run(&format!("memory forget {} 0123", id.trim())).exits(2);
    sandbox.run("memory forget").exits(2);
    sandbox.run("memory forget --kind memories").exits(2);
    sandbox.run("memory add case.yaml Hello. --agent defualt").exits(2);
    sandbox.run("memory add case.yaml Hello. --importance 11").exits(2);
    sandbox.run("memory add case.yaml Hello. --store :memory:").exits(2);
    sandbox.run("memory add case.yaml ' '").exits(2);
    sandbox.run("memory add plain.yaml Hello.").exits(2);
    assert_snapshot!(sandbox.transcript());

    for arguments in ["--dry-run", "--all --owner default", &format!("{} --kind memory", id.trim())] {
        sandbox.run(&format!("memory forget {arguments}")).exits(2);
    }
    assert_eq!(count(&sandbox), 1);
}

#[test]
fn notes_on_workers_and_on_goals_are_readable() {
    let sandbox = Sandbox::new(REPLIES);
    sandbox.write("refunds.yaml", REFUNDS);
    let hopeless = "{ description: Reach the courier., steps: [{ do: call }], abandon: { after: 3, for: 1d } }";
    let call = "{ worker: { command: [sh, -c, 'echo no answer >&2; exit 1'] } }";
    sandbox.write(
        "chase.yaml",
        &format!("{{ name: chase, capabilities: {{ call: {call} }}, goals: {{ g: {hopeless} }} }}"),
    );
    sandbox.run("run case.yaml --id a").exits(0);
    sandbox.run("run refunds.yaml --id b").exits(3);
    sandbox.run("run chase.yaml --id c").exits(1);
    sandbox.transcript();

    for kind in ["outcome", "profile", "assignment", "setback"] {
        sandbox.run(&format!("memory list --kind {kind}")).exits(0);
    }
    // The id of an outcome or an assignment follows from its case's nonce.
    assert_snapshot!(Regex::new("[0-9a-f]{16}").unwrap().replace_all(&sandbox.transcript(), "[ID]"));
}

#[test]
fn plan_reads_earlier_plans_and_stores_nothing() {
    let plan = || Reply::plan(json!([{ "id": "hello", "do": "greet" }]));
    let model = Model::scripted([plan(), plan()]);
    let case =
        "{ name: hall, capabilities: { greet: { worker: { value: Hi } } }, goals: { g: { description: Greet. } } }";
    let (sandbox, flags) = (Sandbox::new(case), format!("case.yaml --store hall.db {}", model.flags()));
    sandbox.run(&format!("plan {flags}")).exits(0);
    assert!(!sandbox.path().join("hall.db").exists());

    sandbox.run(&format!("run {flags} --id a --quiet")).exits(0);
    let before = sandbox.run("memory list --store hall.db").exits(0).stdout;
    sandbox.run(&format!("plan {flags} --out plan.json")).exits(0);
    sandbox.run(&format!("plan {flags} --out hall.db")).exits(2);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.run("memory list --store hall.db").stdout, before);
    assert_eq!(sandbox.run("list --store hall.db --json").json().as_array().unwrap().len(), 1);
}

#[test]
fn an_embedder_that_fails_is_a_warning_even_when_quiet() {
    let model = Model::scripted([Reply::error(400, "no such model"), Reply::error(400, "no such model")]);
    let sandbox = Sandbox::new(&format!(
        "
name: hall
embeddings: {{ provider: openai, model: m, url: '{}' }}
agents: {{ default: {{ memory: {{ lasting: true }} }} }}
capabilities: {{ greet: {{ worker: {{ value: Hi }} }} }}
goals: {{ greet: {{ steps: [{{ do: greet }}] }} }}",
        model.url()
    ));
    sandbox.run("plan case.yaml").exits(0);
    sandbox.run("run case.yaml --id a --quiet").exits(0);
    sandbox.run("status a").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_note_can_forge_no_line() {
    let sandbox = Sandbox::new(SUPPORT);
    sandbox.write("input.json", &json!({ "wish": format!("{HOSTILE}\nforged") }).to_string());
    sandbox.run("run case.yaml --input @input.json").exits(0);
    sandbox.run("memory list --json").exits(0).is_harmless();
    let listed = sandbox.run("memory list").exits(0);
    listed.is_harmless();
    assert_eq!(listed.stdout.lines().count(), 2, "{listed}");
}

#[test]
fn with_no_store_there_are_no_notes_and_none_is_made() {
    let sandbox = Sandbox::new("");
    assert_eq!(count(&sandbox), 0);
    sandbox.run("memory forget --all").exits(0);
    assert!(!sandbox.path().join(".planwright").exists());
}
