//! `plan --out`, and `run --plan`.

use insta::assert_snapshot;
use serde_json::json;

use crate::{
    model::{Model, Reply},
    models::DELIVERY,
    sandbox::Sandbox,
};

fn by_rail() -> Reply {
    Reply::plan(json!([
        { "id": "pack", "do": "pack" },
        { "id": "send", "do": "rail", "with": { "to": "${context.town}", "what": "${steps.pack}" } },
    ]))
}

/// A sandbox with a model's plan in `plan.json`. The model is gone by then.
fn planned() -> Sandbox {
    let (sandbox, model) = (Sandbox::new(DELIVERY), Model::scripted([by_rail()]));
    sandbox.run(&format!(r#"plan case.yaml --out plan.json --input '{{"town": "Hull"}}' {}"#, model.flags())).exits(0);
    sandbox
}

#[test]
fn what_was_reviewed_is_what_runs() {
    let sandbox = planned();
    sandbox.run(r#"run case.yaml --plan plan.json --id d --input '{"town": "Hull"}'"#).exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.run("status d --json").json()["goals"][0]["steps"][1]["input"]["to"], "Hull");
    assert_eq!(sandbox.run("run case.yaml --plan plan.json --json").exits(0).json()["context"]["town"], "Hull");
}

#[test]
fn a_faulty_plan_file_is_shown_with_its_places() {
    let sandbox = planned();
    let plan = sandbox.read("plan.json");
    sandbox.transcript();
    sandbox.run(r#"run case.yaml --plan plan.json --input '{"town": "Rye"}'"#).exits(2);
    for (from, to) in [
        (r#""leaf": "rail""#, r#""leaf": "rial""#),
        ("steps.pack", "steps.wrap"),
        (r#""with""#, r#""whit""#),
        (r#""goal": "deliver""#, r#""goal": "send""#),
        (r#""plans": ["#, r#""plans": "#),
    ] {
        sandbox.write("plan.json", &plan.replace(from, to));
        sandbox.run("run case.yaml --plan plan.json").exits(2);
    }
    sandbox.run("run case.yaml --plan none.json").exits(2);
    assert_snapshot!(sandbox.transcript());
    assert!(sandbox.lines("started").is_empty());
}

#[test]
fn the_file_is_written_whole_or_not_at_all() {
    let (sandbox, model) = (planned(), Model::scripted([Reply::error(404, "no such model"), by_rail()]));
    let plan = sandbox.read("plan.json");
    sandbox.transcript();
    sandbox.run(&format!("plan case.yaml --out plan.json {}", model.flags())).exits(1);
    sandbox.run(&format!("plan case.yaml --out no/plan.json {}", model.flags())).exits(2);
    sandbox.run("plan case.yaml --out ./case.yaml").exits(2);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.read("plan.json"), plan);
}

#[test]
fn steps_that_will_be_held_or_denied_are_marked_in_each_format() {
    let sandbox = Sandbox::new(
        r#"
name: payments
capabilities:
  quote: { risk: read, worker: { command: [sh, work.sh, quote] } }
  pay: { worker: { command: [sh, work.sh, pay] } }
  publish: { risk: irreversible, worker: { command: [sh, work.sh, publish] } }
policy: [{ deny: 'action.capability == "pay" && action.input.sum > 100', reason: over the limit }]
goals:
  settle:
    steps:
      - { do: quote }
      - { id: fee, do: pay, with: { sum: 500 }, catch: [denied] }
      - { do: pay, with: { sum: "${steps.quote}" } }
      - { do: publish }
"#,
    );
    for format in ["text", "mermaid", "dot"] {
        sandbox.run(&format!("plan case.yaml --format {format}")).exits(0);
    }
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.run("plan case.yaml --json").json()["goals"][0]["steps"][1]["foreseen"]["verdict"], "denied");
}
