//! The `search` strategy.

mod generated;
mod revision;

use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy, GoalDecomposer};
use planwright_engine_api::Expression;
use planwright_planning::{DefaultGoalDecomposer, SearchStrategy};
use serde_json::{Map, Value, json};

use crate::{request, show};

fn case(context: Value, capabilities: Value, achieved: &str) -> Value {
    json!({ "context": context, "capabilities": capabilities, "goals": { "g": { "achieved": achieved } } })
}

/// A plan as `step step<awaited,awaited`.
fn graph(decomposition: &Decomposition) -> String {
    let Decomposition::Planned(expansion) = decomposition else { return show(decomposition) };
    let nodes = expansion.nodes().iter().map(|node| match node.after.as_slice() {
        [] => node.id.to_string(),
        after => format!("{}<{}", node.id, Vec::from_iter(after.iter().map(|id| id.as_str())).join(",")),
    });
    Vec::from_iter(nodes).join(" ")
}

async fn plan(keys: Value) -> String {
    graph(&SearchStrategy::default().decompose(&request(keys)).await)
}

async fn plan_within(max_nodes: usize, keys: Value) -> String {
    graph(&SearchStrategy::default().max_nodes(max_nodes).decompose(&request(keys)).await)
}

fn door() -> Value {
    let capabilities = json!({
        "smash": { "effects": { "open": true }, "cost": 10 },
        "unlock": { "requires": "context.key", "effects": { "open": true } },
        "fetch": { "effects": { "key": true } },
    });
    case(json!({ "key": false, "open": false }), capabilities, "context.open")
}

fn counter(achieved: &str) -> Value {
    case(json!({ "n": 0 }), json!({ "add": { "effects": { "n": "${context.n + 1}" } } }), achieved)
}

/// A goal of `count` parts. Each has these capabilities, with its number in place of `#`.
fn many(count: usize, context: Value, capabilities: Value, achieved: &str) -> Value {
    let numbered = |text: &str| Vec::from_iter((0..count).map(|n| text.replace('#', &n.to_string())));
    let merged = |keys: Value| {
        let parts = numbered(&keys.to_string());
        Value::from_iter(parts.iter().flat_map(|part| serde_json::from_str::<Map<_, _>>(part).unwrap()))
    };
    case(merged(context), merged(capabilities), &numbered(achieved).join(" && "))
}

#[tokio::test]
async fn the_cheapest_way_is_taken() {
    let mut door = door();
    assert_eq!(plan(door.clone()).await, "fetch unlock<fetch");
    door["capabilities"]["fetch"]["cost"] = json!(9.5);
    assert_eq!(plan(door.clone()).await, "smash");
    door["context"]["open"] = json!(true);
    assert_eq!(plan(door).await, "satisfied");
}

#[tokio::test]
async fn ties_go_to_the_shorter_plan_and_then_to_the_capability_written_first() {
    let capabilities = json!({
        "prepare": { "effects": { "ready": true }, "cost": 0.1 },
        "finish": { "requires": "context.ready", "effects": { "done": true }, "cost": 0.7 },
        "one": { "effects": { "done": true }, "cost": 0.8 },
        "another": { "effects": { "done": true }, "cost": 0.8 },
    });
    assert_eq!(plan(case(json!({}), capabilities, "context.done")).await, "one");
}

#[tokio::test]
async fn it_applies_to_a_goal_with_achieved_that_may_use_something_that_writes() {
    let applies = |goal: Value| {
        let capabilities = json!({ "idle": {}, "look": { "save": "seen" } });
        SearchStrategy::default().applies(&request(json!({ "capabilities": capabilities, "goals": { "g": goal } })))
    };
    assert!(applies(json!({ "achieved": "has(context.seen)" })));
    assert!(!applies(json!({ "achieved": "has(context.seen)", "capabilities": ["idle"] })));
    assert!(!applies(json!({ "description": "Look." })));

    let answer = DefaultGoalDecomposer::new().decompose(&request(door())).await;
    assert_eq!(answer.strategy, Some(SearchStrategy::ID.into()));
}

#[tokio::test]
async fn a_capability_is_used_as_often_as_it_takes() {
    assert_eq!(plan(counter("context.n == 3")).await, "add add-2<add add-3<add-2");

    let pay = json!({ "pay": {
        "with": { "amount": "${context.rate}" },
        "requires": "input.amount <= context.purse",
        "effects": { "purse": "${context.purse - input.amount}" },
    }, "haggle": { "effects": { "rate": 2 } } });
    assert_eq!(
        plan(case(json!({ "purse": 7, "rate": 5 }), pay, "context.purse == 0")).await,
        "pay haggle<pay pay-2<pay,haggle"
    );
}

#[tokio::test]
async fn steps_wait_only_where_they_share_a_fact_unless_dispatch_is_sequential() {
    let capabilities = json!({
        "gather": { "save": "rows" },
        "trends": { "with": { "rows": "${context.rows}" }, "save": "up" },
        "risks": { "worker": { "value": "${context.rows}" }, "save": "down" },
        "clear": { "effects": { "rows": [], "tidy": true }, "requires": "has(context.rows)" },
        "greet": { "effects": { "greeted": true } },
    });
    let achieved = "has(context.up) && has(context.down) && context.tidy && context.greeted";
    let mut report = case(json!({}), capabilities, achieved);
    assert_eq!(plan(report.clone()).await, "gather trends<gather risks<gather clear<gather,trends,risks greet");
    report["dispatch"] = json!("sequential");
    assert_eq!(plan(report).await, "gather trends<gather risks<trends clear<risks greet<clear");
}

#[tokio::test]
async fn a_fact_is_shared_wherever_a_capability_names_it() {
    let token = "${context.token}";
    for mut keys in [
        json!({ "workers": { "a": { "value": token } } }),
        json!({ "skills": [token] }),
        json!({ "recall": token }),
        json!({ "keeps": token }),
        json!({ "remember": { "text": token } }),
    ] {
        keys["save"] = json!("used");
        let capabilities = json!({ "log_in": { "effects": { "token": "abc" } }, "use": keys });
        let achieved = "context.token == 'abc' && has(context.used)";
        let mut case = case(json!({ "token": "none" }), capabilities, achieved);
        case["agents"] = json!({ "default": { "memory": { "lasting": true } } });
        assert_eq!(plan(case).await, "log_in use<log_in");
    }
}

#[tokio::test]
async fn writers_of_one_fact_take_turns_even_if_nothing_reads_it() {
    let capabilities =
        json!({ "a": { "effects": { "a": true, "last": "a" } }, "b": { "effects": { "b": true, "last": "b" } } });
    assert_eq!(plan(case(json!({}), capabilities, "context.a && context.b")).await, "a b<a");
}

#[tokio::test]
async fn a_condition_on_a_result_passes_only_once_all_that_it_needs_is_written() {
    let capabilities = json!({
        "price": { "save": "price" },
        "tax": { "effects": { "tax": "${output.rate}" } },
        "sum": { "effects": { "sum": "${context.price + context.tax}" } },
    });
    let plan = |achieved| plan(case(json!({ "tax": 0 }), capabilities.clone(), achieved));
    assert_eq!(plan("context.price.net < 5").await, "price");
    assert_eq!(plan("context.tax > 0").await, "tax");
    assert_eq!(plan("context.price > context.sum").await, "price sum<price");
    assert_eq!(plan("context.price > 0 || context.absent").await, "price");
    assert!(plan("context.price > 0 && !has(context.price)").await.ends_with("all true at once"));
}

#[tokio::test]
async fn an_action_runs_only_where_its_input_fits() {
    let capabilities = json!({
        "send": { "input": { "properties": { "to": { "type": "string" } } }, "with": { "to": "${context.to}" }, "save": "sent" },
        "address": { "effects": { "to": "Ada" } },
    });
    assert_eq!(plan(case(json!({ "to": "Bo" }), capabilities.clone(), "has(context.sent)")).await, "send");
    assert_eq!(plan(case(json!({ "to": null }), capabilities, "has(context.sent)")).await, "address send<address");
}

#[tokio::test]
async fn a_condition_may_read_the_facts_as_a_whole() {
    let mut door = door();
    door["goals"]["g"]["achieved"] = json!("['key', 'open'].all(fact, context[fact])");
    assert_eq!(plan(door).await, "fetch unlock<fetch");
}

#[tokio::test]
async fn free_actions_neither_pad_a_plan_nor_trap_the_search() {
    let mut door = door();
    door["capabilities"]["juggle"] = json!({ "effects": { "key": "${!context.key}" }, "cost": 0 });
    door["capabilities"]["smash"]["cost"] = json!(1);
    assert_eq!(plan(door).await, "smash");

    let capabilities = json!({
        "earn": { "effects": { "coins": "${context.coins + 1}" }, "cost": 0 },
        "buy": { "requires": "context.coins >= 2", "effects": { "items": "${context.items + 1}" } },
    });
    let shop = case(json!({ "coins": 0, "items": 0 }), capabilities, "context.items == 2");
    assert_eq!(plan_within(200, shop).await, "earn earn-2<earn buy<earn-2 buy-2<earn-2,buy");
}

#[tokio::test]
async fn irrelevant_capabilities_add_no_states() {
    let mut door = door();
    for n in 0..500 {
        door["capabilities"][format!("noise{n}")] =
            json!({ "effects": { format!("n{n}"): "${context.key}" }, "cost": 0 });
    }
    assert_eq!(plan_within(5, door).await, "fetch unlock<fetch");
}

#[tokio::test]
async fn a_goal_of_many_parts_takes_few_states() {
    let doors = json!({
        "smash#": { "effects": { "open#": true }, "cost": 3 },
        "unlock#": { "requires": "context.key#", "effects": { "open#": true } },
        "fetch#": { "save": "key#" },
    });
    let doors = plan_within(200, many(30, json!({}), doors, "context.open#")).await;
    assert_eq!(doors, Vec::from_iter((0..30).map(|n| format!("fetch{n} unlock{n}<fetch{n}"))).join(" "));

    let counters = json!({ "add#": { "effects": { "n#": "${context.n# + 1}" } } });
    let counters = plan_within(100, many(30, json!({ "n#": 0 }), counters, "context.n# == 3")).await;
    assert_eq!(counters.split(' ').count(), 90);

    let errands = json!({ "buy#": {
        "requires": "context.purse > 0", "effects": { "got#": true, "purse": "${context.purse - 1}" }, "cost": 0.1,
    } });
    let errands = plan_within(1_000, many(30, json!({ "purse": 40 }), errands, "context.got#")).await;
    assert!(errands.starts_with("buy0 buy1<buy0") && errands.ends_with("buy29<buy28"), "{errands}");
}

#[tokio::test]
async fn the_reason_names_the_bound_that_ended_the_search() {
    assert!(plan_within(11, counter("context.n == 10")).await.ends_with("add-10<add-9"));
    assert_eq!(
        plan_within(10, counter("context.n == 10")).await,
        "no plan: the search ended at its limit of 10 states"
    );

    let grow = json!({ "grow": { "effects": { "text": "${context.text}${context.more}" } } });
    let endless = plan(case(json!({ "text": "ab", "more": "x".repeat(1 << 18) }), grow, "context.text == ''")).await;
    assert_eq!(endless, "no plan: the search ended at its limit of 128 MiB of predicted facts");
}

#[tokio::test]
async fn an_endless_search_can_be_dropped() {
    let request: DecompositionRequest = request(counter("context.n < 0"));
    let strategy = SearchStrategy::default();
    tokio::select! {
        biased;
        answer = strategy.decompose(&request) => panic!("it never yielded: {answer:?}"),
        () = tokio::task::yield_now() => {}
    }
}

#[tokio::test]
async fn no_plan_names_what_is_lacking() {
    let unlock = json!({ "requires": "context.awake && context.key", "effects": { "open": true } });
    let with_fetch = |fetch: Value| {
        let enter = json!({ "requires": "context.open", "effects": { "inside": true } });
        case(json!({ "awake": true }), json!({ "enter": enter, "unlock": unlock, "fetch": fetch }), "context.inside")
    };
    let mut out_of_scope = with_fetch(json!({ "save": "key" }));
    out_of_scope["goals"]["g"]["capabilities"] = json!(["enter", "unlock"]);
    let seesaw =
        json!({ "up": { "effects": { "a": true, "b": false } }, "down": { "effects": { "a": false, "b": true } } });
    let cases = [
        ("no provider", with_fetch(json!({}))),
        ("the wrong value", with_fetch(json!({ "effects": { "key": false } }))),
        ("out of scope", out_of_scope),
        ("an unbound input", with_fetch(json!({ "save": "key", "input": { "required": ["from"] } }))),
        ("a missing fact", with_fetch(json!({ "save": "key", "with": { "from": "${context.drawer}" } }))),
        ("a faulty effect", with_fetch(json!({ "effects": { "key": "${context.awake + 1}" } }))),
        ("a circle", with_fetch(json!({ "save": "key", "requires": "context.inside" }))),
        ("never the right value", with_fetch(json!({ "effects": { "key": "${has(context.inside)}" } }))),
        ("a conflict", case(json!({}), seesaw, "context.a && context.b")),
        ("two lacks", counter("context.a && context.n > 0 && context.b")),
    ];
    let mut reasons = Vec::new();
    for (name, case) in cases {
        reasons.push(format!("# {name}\n{}", plan(case).await));
    }
    insta::assert_snapshot!(reasons.join("\n"));
}

#[test]
fn a_condition_is_cut_only_at_its_outermost_ands() {
    let parts = |source: &str| Vec::from_iter(Expression::new(source).conjuncts().iter().map(ToString::to_string));
    assert_eq!(parts("((true && (false))) && !(true && true)"), ["true", "(false)", "!(true && true)"]);
    assert_eq!(parts("r'\\' == '''&&'&&''' && true"), ["r'\\' == '''&&'&&'''", "true"]);
    assert_eq!(parts("true // and && not\n && false"), ["true // and && not", "false"]);
    for whole in ["true && true ? true : false", "[1].all(n, n > 0 && n < 2)", "true &&"] {
        assert_eq!(parts(whole), [whole]);
    }
}
