//! What the binary really reads and prints fits the schemas that are committed.

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::{approval::RELEASE, example::EXAMPLE, sandbox::Sandbox};

const CASE: &str = include_str!("../../../schemas/case.schema.json");
const REPORT: &str = include_str!("../../../schemas/report.schema.json");
const EVENT: &str = include_str!("../../../schemas/event.schema.json");

#[test]
fn reports_and_events() {
    let (reports, events) = (validator(REPORT), validator(EVENT));
    let sandbox = Sandbox::new(RELEASE);
    assert_fits(&reports, &sandbox.run("plan case.yaml --json").json());
    for answer in ["approve", "reject"] {
        assert_fits(&reports, &sandbox.run(&format!("run case.yaml --id {answer}d --json")).exits(3).json());
        assert_fits(&reports, &sandbox.run(&format!("{answer} {answer}d r1 --by Ada --json")).json());
        let log = sandbox.run(&format!("log {answer}d --json")).exits(0);
        log.json_lines().iter().for_each(|event| assert_fits(&events, event));
    }
    assert!(!reports.is_valid(&json!({ "id": "a" })));
    assert!(!events.is_valid(&json!({ "seq": 1, "at": 0, "type": "unheard_of" })));
}

#[test]
fn the_example_as_it_is_written() {
    assert_fits(&validator(CASE), &serde_saphyr::from_str(&std::fs::read_to_string(EXAMPLE).unwrap()).unwrap());
}

#[test]
fn the_schema_and_the_loader_agree_on_keys() {
    let (cases, sandbox) = (validator(CASE), Sandbox::new(""));
    for (case, valid) in [
        (json!({ "name": "a", "$schema": "case.schema.json" }), true),
        (json!({ "name": "a", "gaols": {} }), false),
        (json!({ "description": "It has no name." }), false),
    ] {
        sandbox.write("case.json", &case.to_string());
        assert_eq!([cases.is_valid(&case), sandbox.run("check case.json").status.success()], [valid; 2], "{case}");
    }
}

fn validator(schema: &str) -> Validator {
    jsonschema::validator_for(&serde_json::from_str(schema).unwrap()).unwrap()
}

#[track_caller]
fn assert_fits(schema: &Validator, value: &Value) {
    let errors: Vec<_> = schema.iter_errors(value).map(|error| format!("{}: {error}", error.instance_path())).collect();
    assert!(errors.is_empty(), "{}\nin {value:#}", errors.join("\n"));
}
