use planwright_engine_api::{
    Capability, DagPlan, Definition, Expansion, FinishedStep, PlanCheck, PlanNode, ProblemCode, Schema,
};
use serde_json::{Value, json};

fn definition(mut keys: Value) -> Definition {
    keys["name"] = json!("test");
    serde_json::from_value(keys).unwrap()
}

/// Every problem, one a line. Each must come with a hint.
fn check(keys: Value) -> String {
    let problems = definition(keys).check();
    assert!(problems.iter().all(|problem| problem.hint.is_some()), "{problems:?}");
    problems.iter().map(|problem| format!("{:?} at {problem}\n", problem.code)).collect()
}

fn typed_capabilities() -> Value {
    json!({
        "gather": { "output": {
            "type": "object", "additionalProperties": false,
            "properties": { "rows": { "type": "array", "items": { "$ref": "#/$defs/row" } }, "count": { "type": "integer" } },
            "$defs": { "row": { "type": "object", "properties": { "name": { "type": "string" } } } },
        } },
        "print": { "input": {
            "type": "object", "required": ["title"], "additionalProperties": false,
            "properties": {
                "title": { "type": "string", "minLength": 2 }, "copies": { "type": "number" },
                "paper": { "oneOf": [{ "const": ["a4"] }, { "const": ["a3"] }] },
            },
        } },
    })
}

#[test]
fn the_problems_of_a_list_come_together() {
    insta::assert_snapshot!(check(json!({
        "capabilities": { "gather": {}, "secret": {} },
        "goals": { "g": { "capabilities": ["gather"], "steps": [
            { "id": "a", "do": "gahter" },
            { "id": "a", "do": "secret" },
            { "id": "b/c", "do": "gather", "after": ["ghost"] },
            { "id": "my-step", "do": "gather", "with": { "x": "${steps.hen}", "y": "${steps.nowhere.x}" } },
            { "id": "hen", "do": "gather", "with": { "x": "${steps.my-step}", "y": "${output}", "z": "${steps.my-1}" } },
        ] } },
    })));
}

#[test]
fn inputs_and_references_are_held_to_schemas() {
    let print = |with| json!({ "do": "print", "with": with });
    insta::assert_snapshot!(check(json!({
        "context": { "fixed": 7 },
        "capabilities": typed_capabilities(),
        "goals": { "g": { "steps": [
            { "do": "gather" },
            print(json!({})),
            print(json!({ "title": "x", "colour": "${steps.gather.count}" })),
            print(json!({ "title": "${context.fixed}" })),
            print(json!({ "title": "${steps.gather.rows}", "copies": "${steps.gather.count} times" })),
            print(json!({ "title": "${steps.gather.row}", "copies": "${steps.gather.rows[0].name}" })),
            print(json!({ "title": "${steps.gather.count.digits}" })),
        ] } },
    })));
}

#[test]
fn what_cannot_be_known_yet_passes() {
    let problems = check(json!({
        "context": { "changes": 7 },
        "capabilities": typed_capabilities(),
        "goals": { "g": { "steps": [
            { "do": "gather", "save": "changes" },
            { "do": "print", "with": { "title": "${context.changes}", "copies": "${steps.gather.count}" } },
            { "do": "print", "with": { "title": "${steps.gather.rows[0].other}", "paper": ["${context.size}"] } },
            { "do": "print", "with": { "title": "${has(steps.gather.extra) ? 'yes' : 'no'}" } },
        ] } },
    }));
    assert_eq!(problems, "");
}

#[test]
fn a_binding_supplies_an_input() {
    let mut capabilities = typed_capabilities();
    capabilities["print"]["with"] = json!({ "title": "bound" });
    assert_eq!(check(json!({ "capabilities": capabilities, "goals": { "g": { "steps": [{ "do": "print" }] } } })), "");
}

#[test]
fn declarations_are_checked_where_they_stand() {
    insta::assert_snapshot!(check(json!({
        "capabilities": {
            "a": { "input": { "type": "text" }, "output": { "$ref": "#/nowhere" }, "timeout": 0, "requires": "steps.a" },
            "b": { "input": { "type": "array" }, "with": { "x": "${input.x}" }, "worker": { "command": [] } },
            "both": { "effects": { "x": "${output.x +}" }, "worker": { "value": "${params.x}" } },
        },
        "tasks": {
            "both": { "methods": [{ "name": "m", "when": "steps.a" }, { "name": "m", "result": "${steps.a}" }] },
            "empty": {},
        },
        "goals": { "twice": { "task": "a" }, "vague": {}, "greedy": { "task": "bot", "steps": [], "capabilities": ["c"] } },
        "agents": { "default": { "goals": { "twice": { "achieved": "params.x" } } } },
        "policy": [{}, { "deny": "action.capabilty == 'a'", "expires": "1h" }],
        "limits": { "parallel": 0, "planning_timeout": 0 },
    })));
}

#[test]
fn sequential_dispatch_refuses_a_fork() {
    let steps = json!([{ "do": "a" }, { "id": "b", "do": "a", "after": [] }]);
    let case =
        |dispatch| json!({ "capabilities": { "a": {} }, "goals": { "g": { "steps": steps } }, "dispatch": dispatch });
    assert_eq!(check(case("parallel")), "");
    assert!(check(case("sequential")).starts_with("NotSequential at goals.g.steps[1]"));
}

#[test]
fn a_name_given_twice_in_code_is_a_problem() {
    let problems =
        Definition::new("d").capability(Capability::new("a", "")).capability(Capability::new("a", "")).check();
    assert_eq!(problems[0].code, ProblemCode::DuplicateName);
}

#[test]
fn a_revision_may_refer_to_completed_steps() {
    let definition = definition(json!({ "capabilities": typed_capabilities() }));
    let nodes = [PlanNode::leaf("p", "print").with("title", "${steps.data.rows[0].name}")];
    let completed = [FinishedStep::new("data", "gather", json!({}), json!({}))];
    assert_eq!(PlanCheck::new(&definition).nodes(&nodes)[0].code, ProblemCode::UnknownStep);
    assert_eq!(PlanCheck::new(&definition).completed(&completed).nodes(&nodes), []);
}

#[test]
fn the_schema_of_a_struct_that_is_written_is_closed() {
    #[derive(schemars::JsonSchema, serde::Serialize)]
    struct Receipt {
        total: u32,
    }
    let extra = json!({ "total": 1, "tip": 2 });
    assert_eq!(Schema::produced_by::<Receipt>().violations(&json!(Receipt { total: 1 })), []);
    assert_eq!(Schema::produced_by::<Receipt>().violations(&extra).len(), 1);
    assert_eq!(Schema::accepted_by::<Receipt>().violations(&extra), []);
}

#[test]
fn the_keys_of_a_step_are_checked() {
    insta::assert_snapshot!(check(json!({
        "capabilities": typed_capabilities(),
        "goals": { "g": { "steps": [
            { "do": "gather", "join": "any", "parallel": 2 },
            { "do": "gather", "for_each": "${steps.gather.count}" },
            { "do": "gather", "for_each": "${item}", "when": "iteration > 0" },
            { "do": "gather", "for_each": { "a": 1 } },
            { "do": "gather", "with": { "x": "${item}", "y": "${previous}" }, "when": "errors.nobody == null" },
            { "do": "gather", "repeat": { "until": "output.cuont > 0", "max": 2 } },
            { "do": "gather", "undo": { "do": "prnt" } },
            { "do": "gather", "undo": { "do": "print", "with": { "title": "${output.count}" } } },
            { "do": "gather", "intent": "Look." },
            { "intent": "${params.x +}", "capabilities": ["gahter"] },
            { "do": "gather", "capabilities": [], "max_turns": 2 },
            { "id": "idle" },
        ] } },
    })));
}

#[test]
fn each_key_of_a_step_brings_its_variables() {
    let steps = json!([
        { "id": "each", "do": "gather", "for_each": "${context.hosts}", "parallel": 2, "when": "item != ''",
          "with": { "x": "${[item, iteration, previous]}" }, "repeat": { "until": "output.count > iteration", "max": 3 },
          "catch": ["timeout"], "undo": { "do": "print", "with": { "title": "${output.rows[0].name} ${input.x} ${item}" } } },
        { "intent": "Sum up ${steps.each[0].count} and ${errors.each}.", "capabilities": ["print"], "max_turns": 2 },
    ]);
    let keys =
        json!({ "models": { "m": {} }, "capabilities": typed_capabilities(), "goals": { "g": { "steps": steps } } });
    assert_eq!(check(keys), "");
}

#[test]
fn a_value_with_unknown_parts_is_not_quoted() {
    let print = |title| json!({ "do": "print", "with": { "title": title } });
    let steps = [print(json!(["${context.later}"])), print(json!([null]))];
    let problems = check(json!({ "capabilities": typed_capabilities(), "goals": { "g": { "steps": steps } } }));
    let lines: Vec<&str> = problems.lines().collect();
    assert!(lines[0].contains(r#"`title`: the value is not of type "string""#), "{problems}");
    assert!(lines[1].contains(r#"`title`: [null] is not of type "string""#), "{problems}");
}

#[test]
fn workers_and_servers_are_checked() {
    let worker = |worker| json!({ "worker": worker });
    insta::assert_snapshot!(check(json!({
        "capabilities": {
            "run": worker(json!({ "command": ["x", "${steps.a}"], "env": { "K": "${env.KEY}", "L": "${output}" } })),
            "post": worker(json!({ "http": { "url": "${env.URL}/${item}", "headers": { "k": "${input.k +}" } } })),
            "both": worker(json!({ "wait": { "event": "${env.NAME}", "for": "soon" } })),
            "neither": worker(json!({ "wait": {} })),
            "sound": worker(json!({ "wait": { "for": "${input.pause}" } })),
            "ask": worker(json!({ "prompt": "${params.x}" })),
            "tool": worker(json!({ "mcp": { "server": "locl", "tool": "t" } })),
        },
        "servers": {
            "local": { "command": ["x", "${input.x}"], "headers": { "k": "v" }, "start_timeout": 0 },
            "remote": { "url": "${env.URL}", "env": { "K": "v" } },
            "empty": {},
        },
    })));
}

#[test]
fn models_and_their_consensus_are_checked() {
    let price = json!({ "input": 1, "output": 2 });
    insta::assert_snapshot!(check(json!({
        "models": {
            "big": { "provider": "openai", "key_env": "not a name", "timeout": 0, "temperature": -1, "fallback": "smal" },
            "small": { "price": { "input": -1, "output": 1 } },
            "sound": { "provider": "openai", "model": "m", "key_env": "KEY_1", "price": price, "fallback": "big" },
        },
        "consensus": { "models": ["big", "big", "bog"], "quorum": 4, "deadline": 0 },
        "agents": { "a": { "model": "nobody" } },
        "capabilities": { "a.b": { "worker": { "prompt": "Hi.", "model": "snall" } }, "a_b": {} },
        "limits": { "cost": -1, "window": 0 },
    })));
}

#[test]
fn reviewed_plans_must_fit_their_definition() {
    let plan = |goal, target| {
        let nodes = DagPlan::from_nodes(vec![PlanNode::leaf("s", target)]).unwrap();
        json!({ "agent": "default", "goal": goal, "expansion": Expansion::from(nodes) })
    };
    let goal = json!({ "description": "Go." });
    insta::assert_snapshot!(check(json!({
        "capabilities": { "gather": {} },
        "goals": { "sound": goal, "changed": goal, "new": goal },
        "reviewed": { "plans": [plan("sound", "gather"), plan("changed", "gahter"), plan("gone", "gather")] },
    })));
}
