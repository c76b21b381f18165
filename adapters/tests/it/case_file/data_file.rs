use std::collections::BTreeMap;

use insta::assert_snapshot;
use planwright_adapters::DataFile;
use planwright_engine_api::{Path, Problem, ProblemCode};
use serde::Deserialize;

use super::{listed, with_file};

#[derive(Debug, PartialEq, Deserialize)]
struct Ferry {
    ports: BTreeMap<String, u8>,
    route: Vec<String>,
}

fn unknown_ports(ferry: &Ferry) -> Vec<Problem> {
    let unknown = ferry.route.iter().enumerate().filter(|(_, port)| !ferry.ports.contains_key(*port));
    let problems = unknown.map(|(index, port)| {
        Problem::new(ProblemCode::InvalidValue, Path::ROOT.join("route").join(index), format!("no port `{port}`"))
            .suggest(port, ferry.ports.keys().map(String::as_str))
    });
    problems.collect()
}

fn problems(text: &str) -> String {
    listed(DataFile::yaml("ferry.yaml", text).unwrap().check(unknown_ports).unwrap_err())
}

#[test]
fn yaml_in_memory_and_json_on_disk_read_the_same() {
    let yaml = DataFile::yaml("ferry.yaml", "ports: { dover: 2 }\r\nroute: [dover]\r\n").unwrap();
    let json = with_file("ferry.json", r#"{"ports": {"dover": 2}, "route": ["dover"]}"#, |path| DataFile::open(path));
    assert_eq!(yaml.check(unknown_ports).unwrap(), json.unwrap().check(unknown_ports).unwrap());
}

#[test]
fn faults_of_form_and_of_meaning_come_together() {
    assert_snapshot!(problems("ports: { dover: many, calais: 1 }\nruote: [dover, callais]\n"), @"
    1:17 InvalidValue: `dover` must be a whole number, but this is the text `many` | write a number such as `3`
    2:1 UnknownKey: unknown key `ruote` | did you mean `route`?
    2:16 InvalidValue: no port `callais` | did you mean `calais`?
    ");
}

#[test]
fn a_name_inside_a_bad_value_is_not_missed_again() {
    let problems = problems("ports: [dover]\nroute: [dover]\n");
    assert!(problems.contains("`ports` must be a map") && problems.lines().count() == 1, "{problems}");
}
