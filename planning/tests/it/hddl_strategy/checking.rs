//! What is found wrong before any case starts.

use planwright_common_spi::GoalDecomposer;
use planwright_engine_api::Definition;
use planwright_planning::DefaultGoalDecomposer;
use serde_json::{Value, json};

use super::post;

fn problems(tasks: Value, changes: Value) -> Vec<String> {
    let definition: Definition = serde_json::from_value(post(tasks, changes)).unwrap();
    let problems = definition.check().into_iter().chain(DefaultGoalDecomposer::new().check(&definition));
    problems.map(|problem| format!("{:?} {problem}", problem.code)).collect()
}

#[test]
fn what_cannot_be_known_yet_passes() {
    let tasks = json!([["reach", "${context.van}", "mill"], "${context.next}", ["${params.task}", "a"]]);
    let bound = json!({ "input": { "required": ["v", "litres"] }, "with": { "litres": 40 } });
    let changes = json!({ "goals/g/hddl/goal": "${context.wanted}", "capabilities/fill": bound });
    assert_eq!(problems(tasks, changes), [""; 0]);
}

#[test]
fn faulty_domains() {
    let all = [
        json!({ "domains/post/text": "(define (domain d)\n  (:predicates (at ?x))\n  (:action go :effect (att)))" }),
        json!({ "domains/post/text": null }),
        json!({ "domains/post/actions/fil": "fill" }),
        json!({ "domains/post/actions/DRIVE": "fleet.driev" }),
        json!({ "domains/post/actions": { "drive": "fleet.drive" } }),
        json!({ "capabilities/fill/input": { "required": ["v", "litres"] } }),
        json!({ "capabilities/fill/input": { "properties": { "v": { "type": "integer" } } } }),
        json!({ "capabilities/phone/input": { "properties": { "who": true }, "additionalProperties": false } }),
    ];
    insta::assert_snapshot!(all.map(|changes| problems(json!([]), changes).join("\n")).join("\n"));
}

#[test]
fn faulty_goals() {
    let all = [
        (json!([["raech", "v1", "mill"], ["reach", "${context.van}"], "calm", [], ["fill", 7]]), json!({})),
        (json!("reach"), json!({})),
        (json!([["fill", "${item}"]]), json!({})),
        (json!([]), json!({ "goals/g/hddl/goal": [["att", "v1", "mill"], ["ferry"]] })),
        (json!([]), json!({ "goals/g/hddl/domain": "pots" })),
        (json!([]), json!({ "domains": {} })),
        (json!([]), json!({ "domains/other": { "text": "(define (domain other))" } })),
        (json!([]), json!({ "goals/g/steps": [{ "do": "fill" }] })),
    ];
    insta::assert_snapshot!(all.map(|(tasks, changes)| problems(tasks, changes).join("\n")).join("\n"));
}
