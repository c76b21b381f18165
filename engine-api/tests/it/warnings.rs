use planwright_engine_api::Definition;
use serde_json::{Value, json};

/// Every warning of a definition that has no problems, one a line. It has the capabilities `work` and `strict`.
fn warnings(mut keys: Value) -> String {
    keys["name"] = json!("test");
    keys["capabilities"]["work"] = json!({});
    keys["capabilities"]["strict"] = json!({ "input": { "properties": { "v": { "type": "string" } } } });
    let definition: Definition = serde_json::from_value(keys).unwrap();
    assert_eq!(definition.check(), []);
    definition.warnings().iter().map(|warning| format!("{:?} at {warning}\n", warning.code)).collect()
}

/// Steps that `work`, unless they say otherwise.
fn working(mut steps: Value) -> Value {
    for step in steps.as_array_mut().unwrap() {
        step.as_object_mut().unwrap().entry("do").or_insert(json!("work"));
    }
    steps
}

fn of_steps(steps: Value) -> String {
    warnings(json!({ "goals": { "g": { "steps": working(steps) } } }))
}

fn of_methods(methods: &Value, mut keys: Value) -> String {
    keys["tasks"]["t"] = json!({ "methods": methods });
    warnings(keys)
}

#[test]
fn an_output_that_may_be_null_needs_a_guard() {
    insta::assert_snapshot!(of_steps(json!([
        { "id": "may-skip", "when": "context.a" },
        { "id": "risky", "catch": ["failed"] },
        { "with": { "v": "${steps['may-skip'].x}", "again": "${steps['may-skip'].y}" } },
        { "with": { "v": ["${size(steps.risky)}"] }, "when": "context.other" },
        { "do": "strict", "with": { "v": "${steps.risky}" } },
        { "for_each": "${steps.risky}" },
        { "when": "steps.risky.ok", "with": { "v": "${steps.risky.x}" } },
        { "repeat": { "until": "output == steps.risky + 1", "max": 2 } },
        { "undo": { "do": "work", "with": { "v": "${steps.risky.x}" } } },
        { "id": "both", "when": "context.a", "catch": ["failed"] },
        { "when": "context.a", "with": { "v": "${steps.both.x}" } },
        { "id": "left", "after": [] },
        { "id": "right", "after": [] },
        { "after": ["left", "right"], "join": "any", "with": { "v": "${steps.left.x}" } },
    ])));
}

#[test]
fn a_result_is_held_to_the_same() {
    let steps = working(json!([{ "id": "a" }, { "id": "b", "after": [] }, { "after": ["a", "b"], "join": "any" }]));
    let of_result = |result| of_methods(&json!([{ "name": "m", "steps": steps, "result": result }]), json!({}));
    assert!(of_result("${steps.a.x}").starts_with("MayBeNull at tasks.t.methods[0].result: "));
    assert_eq!(of_result("${steps.a != null ? steps.a.x : steps.b.x} ${steps.work.x}"), "");
}

#[test]
fn whatever_may_be_a_guard_silences_it() {
    let skipped = json!({ "id": "a", "when": "context.n > 0", "save": "out" });
    for when in ["context.n > 0", "context.n > 5 && context.b", "steps.a != null", "has(steps.a.x)", "has(context.out)"]
    {
        assert_eq!(of_steps(json!([skipped, { "when": when, "with": { "v": "${steps.a.x}" } }])), "", "{when}");
    }
    for v in [
        "${steps.a}",
        "got ${steps.a}",
        "${[steps.a]}",
        "${steps.a == null}",
        "${steps.a == null ? 0 : steps.a.x}",
        "${steps.a != null && steps.a.x}",
        "${steps.a.?x.orValue(0)}",
    ] {
        assert_eq!(of_steps(json!([skipped, { "with": { "v": v } }])), "", "{v}");
    }
    let uses_a = json!({ "with": { "v": "${steps.a[0]}" } });
    for steps in [
        json!([{ "id": "a", "catch": ["failed"] }, { "when": "errors.a == null", "with": { "v": "${steps.a.x}" } }]),
        json!([{ "id": "a", "catch": ["failed"], "undo": { "do": "work", "with": { "v": "${steps.a.x}" } } }]),
        json!([{ "id": "a", "for_each": [1], "when": "item > 0", "catch": ["failed"] }, uses_a]),
        json!([{ "id": "a", "when": true }, uses_a]),
        json!([{ "id": "a" }, { "id": "b", "after": [] }, { "after": ["a", "b"], "join": "any" }, uses_a]),
        json!([{ "id": "a" }, { "id": "late", "after": [] },
            { "after": ["a", "late"], "join": "any", "when": "steps.late == null", "with": { "v": "${steps.a.x}" } }]),
    ] {
        assert_eq!(of_steps(steps.clone()), "", "{steps}");
    }
}

#[test]
fn steps_that_race_to_one_key_are_named() {
    let steps = working(json!([
        { "id": "a", "save": "k", "when": "context.a" },
        { "id": "between" },
        { "id": "b", "do": "keep", "after": [] },
        { "id": "c", "save": "k", "after": ["between"] },
    ]));
    let goals = json!({ "goals": { "g": { "steps": steps } } });
    insta::assert_snapshot!(warnings(json!({ "capabilities": { "keep": { "save": "k" } }, "agents": { "x": goals } })));
    for steps in [
        json!([{ "save": "k" }, {}, { "save": "k" }, { "after": [] }]),
        json!([{ "save": "k", "when": "context.a" }, { "save": "k", "when": "context.b", "after": [] }]),
        json!([{ "id": "a", "save": "k" }, { "id": "b", "save": "k", "after": [] }, { "after": ["a", "b"], "join": "any" }]),
    ] {
        assert_eq!(of_steps(steps.clone()), "", "{steps}");
    }
}

#[test]
fn a_method_is_unreachable_only_behind_one_that_cannot_fail() {
    let steps = json!([{ "do": "work" }]);
    let methods = json!([
        { "name": "first", "steps": steps },
        { "name": "fallback", "steps": steps },
        { "name": "off", "when": "1 > 2", "steps": steps },
        { "name": "computed", "result": "${params.x}" },
        { "name": "done", "when": "context.n == 0" },
        { "name": "twin", "when": "context.n == 0", "steps": steps },
        { "name": "idle", "when": true },
        { "name": "more", "when": "context.n > 0", "steps": steps },
    ]);
    insta::assert_snapshot!(of_methods(&methods, json!({})));
    for backtracking in [
        json!({ "goals": { "g": { "task": "t", "achieved": "context.done" } } }),
        json!({ "capabilities": { "later": { "requires": "context.done" } } }),
        json!({ "tasks": { "later": { "methods": [{ "name": "m", "when": "context.done" }] } } }),
    ] {
        assert_eq!(of_methods(&methods, backtracking).lines().count(), 1, "only `off` is left");
    }
}

#[test]
fn a_rule_must_name_capabilities_that_there_are() {
    insta::assert_snapshot!(warnings(json!({
        "servers": { "git": { "command": ["git-server"] }, "unlisted": { "command": ["other"] } },
        "capabilities": { "git.commit": { "worker": { "mcp": { "server": "git", "tool": "commit" } } } },
        "tasks": { "deploy": { "methods": [{ "name": "m" }] } },
        "policy": [
            { "deny": "action.capability == 'wrok' && action.input.to == 'anyone'" },
            { "hold": "!(action.capability in ['work', 'deploy', 'git.comit', 'unlisted.tool'])" },
            { "allow": "'git_commit' != action.capability || action.capability.startsWith('g')" },
            { "deny": "action.capability in context.banned || action.capability == context.worst" },
        ],
    })));
}

#[test]
fn a_large_plan_is_read_to_its_end() {
    let steps = (0..10_000).map(|n| match n {
        0 => json!({ "id": "s0", "when": "context.a" }),
        9_999 => json!({ "with": { "v": "${steps.s0.x}" }, "after": [] }),
        n => json!({ "id": format!("s{n}"), "save": format!("k{}", n % 5_000) }),
    });
    let told = of_steps(steps.collect());
    assert!(told.starts_with("MayBeNull at goals.g.steps[9999]") && told.lines().count() == 1, "{told}");
}

#[test]
fn settings_of_routing_that_change_nothing_are_named() {
    insta::assert_snapshot!(warnings(json!({
        "team": { "alice": { "skills": ["de"], "trust": 0.1 } },
        "capabilities": {
            "alone": { "skills": ["de"], "timeout": "2s", "worker": { "human": { "deadline": "4h" } } },
            "misspelt": { "skills": ["de"], "workers": { "alcie": { "value": 1 } } },
            "in_code": { "skills": ["de"] },
        },
    })));
}

#[test]
fn what_is_not_read_as_it_was_meant() {
    let methods = json!([
        { "name": "light", "when": "context.wieght < 5", "steps": [{ "do": "work", "with": { "v": "${params.lable}" } }] },
        { "name": "given-later", "when": "context.volume < 5 && has(context.weigth)", "steps": [{ "do": "work" }] },
    ]);
    let steps = json!([
        { "do": "t", "with": { "label": "to {{ context.town }}" } },
        { "do": "work", "with": { "v": "to $context.town", "price": "$5.00" } },
    ]);
    let command = |argv: &[&str]| json!({ "worker": { "command": argv } });
    let keys = json!({
        "context": { "weight": 2 },
        "capabilities": { "pasted": command(&["echo", "–n", "“a", "– b"]), "script": command(&["sh", "-c", "cat $input.txt"]) },
        "goals": { "g": { "steps": steps } },
    });
    insta::assert_snapshot!(of_methods(&methods, keys));
}

#[test]
fn a_habit_from_another_language_is_named() {
    for (condition, advice) in
        [("context.a = 1", "write `==`"), ("context.a and true", "`&&`"), ("1 <\u{a0}2", "plain one")]
    {
        let definition = json!({ "name": "test", "goals": { "g": { "achieved": condition } } });
        let problems = serde_json::from_value::<Definition>(definition).unwrap().check();
        assert!(problems[0].hint.as_ref().unwrap().contains(advice), "{problems:?}");
    }
}
