//! Files that are well-formed, and wrong.

use insta::assert_snapshot;
use planwright_adapters::CaseFile;
use planwright_engine_api::{Capability, Definition, Path, Problem, ProblemCode};
use serde_json::json;

use super::{listed, load, problems, rendered, with_file};

#[test]
fn all_problems_come_at_once_and_in_order() {
    let file = "\
name: tides
goals:
  report:
    steps:
      - { do: gahter }
      - { do: gather, wiht: { n: '${context.n +}' } }
      - { id: last }
    priority: high
capabilities:
  gather:
    risk: raed
    timeout: soon
    risk: write
";
    assert_snapshot!(rendered(file), @r"
    error: there is no capability or task `gahter`
     --> case.yaml:5:15
      |
    5 |       - { do: gahter }
      |               ^^^^^^
      |
      = help: did you mean `gather`?

    error: unknown key `wiht`
     --> case.yaml:6:23
      |
    6 |       - { do: gather, wiht: { n: '${context.n +}' } }
      |                       ^^^^
      |
      = help: did you mean `with`?

    error: `context.n +` is not a valid expression
     --> case.yaml:6:34
      |
    6 |       - { do: gather, wiht: { n: '${context.n +}' } }
      |                                  ^^^^^^^^^^^^^^^^
      |
      = help: mismatched input '<EOF>' expecting expression

    error: this step has no `do`
     --> case.yaml:7:9
      |
    7 |       - { id: last }
      |         ^^^^^^^^^^^^
      |
      = help: add `do` with a capability or a task, or `intent` with words

    error: `priority` must be a whole number, but this is the text `high`
     --> case.yaml:8:15
      |
    8 |     priority: high
      |               ^^^^
      |
      = help: write a number such as `3`

    error: `risk` cannot be `raed`
      --> case.yaml:11:11
       |
    11 |     risk: raed
       |           ^^^^
       |
       = help: did you mean `read`?

    error: `soon` is not a duration such as `250ms`, `30s`, `5m`, `2h`, `3d` or a number of seconds
      --> case.yaml:12:14
       |
    12 |     timeout: soon
       |              ^^^^
       |
       = help: change what is given for `timeout`

    error: the key `risk` is given twice
      --> case.yaml:13:5
       |
    13 |     risk: write
       |     ^^^^
       |
       = help: rename or remove one
    ");
}

#[test]
fn bad_values_are_put_in_a_users_words() {
    let file = "\
name: [a]
description:
context: { big: 18446744073709551616, odd: [.nan, -.inf], [k]: 1 }
capabilities:
  a: { attempts: 0, repeatable: yes, risk: [read], requires: 5 }
  b: { attempts: '3', repeatable: 'true', with: [x], worker: { value: 1, command: [x] } }
  c: { attempts: -1, worker: echo, risk: { read: 1 } }
policy: { deny: 'true' }
limits: { parallel: 1.5, revisions: 99999999999 }
dispatch: whenever
strategy: { a: b }
";
    assert_snapshot!(problems(file), @r"
    1:1 InvalidValue: `name` must be text, but this is a list | if it is meant as text, put it in quotes
    2:1 InvalidValue: `description` must be text, but this is empty | give it a value, or remove it
    3:17 InvalidValue: `18446744073709551616` is too large for a 64-bit whole number | put it in quotes to keep it as text
    3:45 InvalidValue: `.nan` is not a number that JSON can hold | put it in quotes to keep it as text
    3:51 InvalidValue: `-.inf` is not a number that JSON can hold | put it in quotes to keep it as text
    3:59 Syntax: a key must be text, but this is a list | if it is meant as text, put it in quotes
    5:18 InvalidValue: `attempts` must be above zero, but this is `0` | write a number such as `3`
    5:33 InvalidValue: `repeatable` must be `true` or `false`, but this is the text `yes` | write `true` or `false`
    5:38 InvalidValue: `risk` must be one word, but this is a list | choose from `read`, `write`, `irreversible`
    5:62 InvalidValue: expected an expression such as `context.n > 0`, found 5 | change what is given for `requires`
    6:18 InvalidValue: `attempts` must be a whole number, but this is the text `3` | remove the quotes
    6:35 InvalidValue: `repeatable` must be `true` or `false`, but this is the text `true` | remove the quotes
    6:43 InvalidValue: `with` must be a map, but this is a list | write `key: value` pairs, with no `-` before them
    6:54 InvalidValue: a worker has exactly one of `value`, `command`, `http`, `prompt`, `wait`, `human` and `mcp` | change what is given for `worker`
    7:18 InvalidValue: `attempts` must be from 0 to 4294967295, but this is `-1` | use a number in that range
    7:30 InvalidValue: `worker` must be a map, but this is the text `echo` | write `key: value` pairs; the keys are `value`, `command`, `env`…
    7:36 InvalidValue: `risk` must be one word, but this is a map | choose from `read`, `write`, `irreversible`
    8:1 InvalidValue: `policy` must be a list, but this is a map | write `[a, b]`, or start each item's line with `- `
    9:21 InvalidValue: `parallel` must be a whole number, but this is `1.5` | write a number such as `3`
    9:37 InvalidValue: `revisions` must be from 0 to 4294967295, but this is `99999999999` | use a number in that range
    10:11 InvalidValue: `dispatch` cannot be `whenever` | choose from `parallel`, `sequential`
    11:1 InvalidValue: expected the id of a strategy, or a list of them | change what is given for `strategy`
    ");
}

#[test]
fn a_missing_or_misspelt_name_does_not_stop_the_check() {
    let rest = "goals: { g: { task: gone } }";
    assert_snapshot!([problems(rest), problems(format!("nmae: x\n{rest}")), problems("- a"), problems("words")].join("\n\n"), @r"
    1:1 MissingKey: the file has no `name` | add the key `name`, which is required
    1:21 UnknownTask: there is no task `gone` | there are none to choose from

    1:1 UnknownKey: unknown key `nmae` | did you mean `name`?
    2:21 UnknownTask: there is no task `gone` | there are none to choose from

    1:1 InvalidValue: the file must be a map, but this is a list | write `key: value` pairs; the keys are `name`, `description`, `context`…

    1:1 InvalidValue: the file must be a map, but this is the text `words` | write `key: value` pairs; the keys are `name`, `description`, `context`…
    ");
}

#[test]
fn what_only_follows_from_a_problem_is_left_out() {
    let file = "\
name: x
capabilities:
  whole: 5
  shell: { worker: { command: python3 job.py } }
  web: { worker: { telegraph: {} } }
  typed: { input: { required: [n] } }
misplaced: { worker: { value: 1 } }
tasks:
  t: { methods: { name: m } }
  u: { methods: [{ steps: [] }, { steps: [] }] }
goals:
  a: { steps: { do: whole } }
  b:
    steps:
      - bare
      - { do: whole, after: [bare] }
      - { id: nameless }
      - { do: misplaced, with: { x: '${steps.nameless}' } }
      - { do: typed, with: [n] }
      - { do: really-unknown }
policy:
  - { deny: [x] }
";
    assert_snapshot!(problems(file), @r#"
    3:10 InvalidValue: `whole` must be a map, but this is `5` | write `key: value` pairs; the keys are `description`, `input`, `output`…
    4:31 InvalidValue: `command` must be a list, but this is the text `python3 job.py` | write `[a, b]`, or start each item's line with `- `
    5:20 UnknownKey: unknown key `telegraph` | choose from `value`, `command`, `env`…
    7:1 UnknownKey: unknown key `misplaced` | choose from `name`, `description`, `context`…
    9:8 InvalidValue: `methods` must be a list, but this is a map | write `[a, b]`, or start each item's line with `- `
    10:18 MissingKey: an item of `methods` has no `name` | add the key `name`, which is required
    10:33 MissingKey: an item of `methods` has no `name` | add the key `name`, which is required
    12:8 InvalidValue: `steps` must be a list, but this is a map | write `[a, b]`, or start each item's line with `- `
    15:9 InvalidValue: an item of `steps` must be a map, but this is the text `bare` | write `key: value` pairs; the keys are `id`, `do`, `intent`…
    17:9 MissingKey: this step has no `do` | add `do` with a capability or a task, or `intent` with words
    19:22 InvalidValue: `with` must be a map, but this is a list | write `key: value` pairs, with no `-` before them
    20:15 UnknownCapability: there is no capability or task `really-unknown` | choose from `whole`, `shell`, `web`…
    22:7 InvalidValue: expected an expression such as `context.n > 0`, found ["x"] | change what is given for `deny`
    "#);
    assert_snapshot!(problems("name: x\ncapabilities: [{ name: a }]\ngoals: { g: { steps: [{ do: a }] } }"), @"2:1 InvalidValue: `capabilities` must be a map, but this is a list | write `key: value` pairs, with no `-` before them");
}

#[test]
fn a_key_is_not_read_as_one_that_is_there() {
    assert_snapshot!(problems("name: x\nnane: [y]\ngoal: { g: { task: gone } }\ngoalz: 5"), @r"
    2:1 UnknownKey: unknown key `nane` | did you mean `name`?
    3:1 UnknownKey: unknown key `goal` | did you mean `goals`?
    3:20 UnknownTask: there is no task `gone` | there are none to choose from
    4:1 UnknownKey: unknown key `goalz` | did you mean `goals`?
    ");
}

#[test]
fn a_shared_value_is_reported_once_and_only_where_it_is_wrong() {
    let file = "\
name: x
context: { shared: &shared { tiemout: 1s, attempts: many }, word: &word often }
capabilities: { a: *shared, b: { <<: *shared }, c: { attempts: *word } }
";
    assert_snapshot!(problems(file), @r"
    2:30 UnknownKey: unknown key `tiemout` | did you mean `timeout`?
    2:53 InvalidValue: `attempts` must be a whole number, but this is the text `many` | write a number such as `3`
    3:64 InvalidValue: `attempts` must be a whole number, but this is the text `often` | write a number such as `3`
    ");
}

#[test]
fn the_callers_problems_land_on_the_deepest_node_that_exists() {
    let at = |path| Problem::new(ProblemCode::InvalidValue, path, "no");
    let error = with_file("case.yaml", "name: x\nstrategy: guess\ncapabilities:\n  é: {}\n", |path| {
        CaseFile::open(path).unwrap().check(|definition| {
            let mut problems = definition.check_strategies(&["methods".into()]);
            problems
                .extend([Path::ROOT.join("capabilities").join("é").join("worker"), Path::ROOT.join("limits")].map(at));
            problems
        })
    });
    assert_snapshot!(listed(error.unwrap_err()), @r"
    1:1 InvalidValue: no | change or remove it
    2:11 UnknownStrategy: there is no strategy `guess` | choose from `methods`
    4:3 InvalidValue: no | change or remove it
    ");
}

#[test]
fn a_diagnostic_is_data_and_counts_characters() {
    let error = load("name: x\r\ncapabilities: { é🌊: { riks: read } }").unwrap_err();
    let [diagnostic] = error.diagnostics() else { panic!("{error}") };
    let expected = json!({
        "code": "unknown_key",
        "message": "unknown key `riks`",
        "hint": "did you mean `risk`?",
        "file": diagnostic.file,
        "line": 2,
        "column": 23,
    });
    assert_eq!(serde_json::to_value(diagnostic).unwrap(), expected);
    assert!(error.render(true).contains('\x1b') && !error.render(false).contains('\x1b'));
}

#[test]
fn the_file_cannot_write_to_the_terminal() {
    let text = rendered("name: x\ncapabilities: { \"a\\e[2J\": {} }\ngoals: { g: { steps: [{ do: \"b\\e[2J\" }] } }");
    assert!(text.contains("did you mean") && !text.contains('\x1b'), "{text:?}");
    let text = rendered("{ \"name\": \"x\", \"a\u{9b}2J\u{202e}\": 1 }");
    assert!(text.contains("unknown key") && !text.contains(['\u{9b}', '\u{202e}']), "{text:?}");
}

#[test]
fn a_long_line_is_cropped_and_keeps_its_column() {
    let padding = "é".repeat(5000);
    assert_snapshot!(rendered(format!("{{ name: {padding}, dispatch: never, description: {padding} }}")), @r"
    error: `dispatch` cannot be `never`
     --> case.yaml:1:5021
      |
    1 | ...éééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé, dispatch: never, description: éééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé...
      |                                                                                    ^^^^^
      |
      = help: choose from `parallel`, `sequential`
    ");
}

#[test]
fn many_problems_on_one_line_are_all_shown_at_a_bounded_size() {
    let steps = vec![json!({ "do": "a", "svae": "x" }); 5000];
    let file = json!({ "name": "x", "capabilities": { "a": {} }, "goals": { "g": { "steps": steps } } });
    let error = load(file.to_string()).unwrap_err();
    assert_eq!(error.diagnostics().len(), 5000);
    assert!(error.to_string().len() < 5000 * 600);
}

#[test]
fn the_check_says_when_it_stops_early() {
    let error = load(format!("name: x\npolicy:\n{}", "- 5\n".repeat(500))).unwrap_err();
    assert_eq!(error.diagnostics().len(), 101);
    assert_eq!(error.diagnostics()[100].message, "checking stopped here");
}

#[tokio::test]
async fn a_check_may_add_to_the_definition_and_a_failed_server_is_blamed_once() {
    let file = "\
name: x
servers: { up: { command: [up] }, down: { command: [down] } }
capabilities: { down.save: { risk: read } }
goals: { g: { steps: [{ do: up.list }, { do: down.list }, { do: up.lsit }, { do: downhill }] } }
";
    let file = with_file("case.yaml", file, |path| CaseFile::open(path).unwrap());
    let checked = file.check_async(async |definition| {
        definition.capabilities.add(Capability::new("up.list", ""));
        let down = Problem::new(ProblemCode::InvalidValue, Path::ROOT.join("servers").join("down"), "it died");
        let idle = Problem::new(ProblemCode::MissingKey, Path::ROOT.join("capabilities").join("down.save"), "idle");
        [down, idle].into_iter().chain(definition.check()).collect()
    });
    assert_snapshot!(listed(checked.await.unwrap_err()), @r"
    2:35 InvalidValue: it died | change or remove it
    4:65 UnknownCapability: there is no capability or task `up.lsit` | did you mean `up.list`?
    4:82 UnknownCapability: there is no capability or task `downhill` | choose from `down.save`, `up.list`
    ");
}

#[test]
fn reviewed_plans_answer_for_their_own_problems() {
    let case = "name: x\ncapabilities: { a: {} }\ngoals: { g: { description: Do it. } }";
    let plans = r#"context: { n: 1, m: 2 }
plans:
  - agent: default
    goal: g
    expansion: { plan: [{ id: s, task: { leaf: b }, flow: { for_each: 5 } }] }
"#;
    let file = with_file("case.yaml", case, |path| CaseFile::open(path).unwrap());
    let file = with_file("plans.yaml", plans, |path| file.with_plans(path).unwrap());
    let input = CaseFile::read_input(r#"{ "n": 1, "m": 3, "new": 4 }"#).unwrap();
    let error = file.with_input(input).check(Definition::check).unwrap_err();
    assert!(error.diagnostics().iter().all(|it| it.file.ends_with("plans.yaml")));
    assert_snapshot!(listed(error), @r#"
    1:1 InvalidValue: the plans were not made for the `new` that the input gives | leave `new` out of the input, or make the plans again with it
    1:21 InvalidValue: the plans were not made for the `m` that the input gives | leave `m` out of the input, or make the plans again with it
    5:48 UnknownCapability: there is no capability or task `b` | choose from `a`
    5:71 InvalidValue: `for_each` needs a list, but this is of type number | write a list, or refer to one as in `"${context.hosts}"`
    "#);
}
