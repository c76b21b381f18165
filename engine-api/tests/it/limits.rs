//! What is refused for its size or its cost, and the real use that is not.

use planwright_engine_api::{
    Capability, CompoundTask, Context, DagPlan, Definition, Excess, Expansion, Expression, PlanCheck, PlanNode, Schema,
    Template,
};
use serde_json::{Value, json};

const MIB: usize = 1 << 20;

fn nested(levels: usize) -> Value {
    (0..levels).fold(json!(0), |inner, _| json!([inner]))
}

fn facts() -> Context {
    let row = |id| json!({ "id": id, "name": format!("row {id}"), "price": 2.5, "tags": ["a", "b"] });
    let facts = [
        ("text", json!("ab".repeat(MIB / 2))),
        ("numbers", (0..1_000).collect()),
        ("rows", (0..10_000).map(row).collect()),
        ("deep", nested(100)),
    ];
    facts.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

#[test]
fn a_value_may_reach_each_limit_and_not_pass_it() {
    let zeros = |values: usize| json!(vec![0; values - 1]);
    let keyed = |bytes: usize| json!({ "key": "x".repeat(bytes - "key".len()) });
    for (at, past, excess) in [
        (nested(100), nested(101), Excess::Depth),
        (zeros(1_000_000), zeros(1_000_001), Excess::Values),
        (keyed(16 * MIB), keyed(16 * MIB + 1), Excess::Text),
        (json!("\0".repeat(16 * MIB / 6)), json!("\0".repeat(16 * MIB / 6 + 1)), Excess::Text),
    ] {
        assert_eq!((Excess::of(&at), Excess::of(&past)), (None, Some(excess)));
    }
}

#[test]
fn json_is_measured_as_its_value_would_be() {
    // These are six values.
    let awkward = r#"[ ], { }, {"a,[": ["\\", "\",{"]}"#;
    let list = |values: usize| format!("[{}{awkward}]", "0,".repeat(values - 7));
    assert_eq!([1_000_000, 1_000_001].map(|values| Excess::of_json(&list(values))), [None, Some(Excess::Values)]);
    assert_eq!([100, 101].map(|levels| Excess::of_json(&nested(levels).to_string())), [None, Some(Excess::Depth)]);
    assert_eq!(Excess::of_json(&"[,".repeat(1_000)), None, "this is text");
}

#[test]
fn a_starting_fact_is_held_to_the_limits() {
    let problems = Definition::new("d").fact("big", "x".repeat(16 * MIB + 1)).check();
    assert_eq!(problems[0].message, "`big` has more than the limit of 16 MiB of text");
}

#[test]
fn an_expression_may_be_so_long_and_so_deep() {
    let evaluate = |source: String| Expression::new(source).evaluate(&Context::default()).map_err(|it| it.to_string());
    let text = |bytes: usize| format!("'{}'", "x".repeat(bytes - 2));
    assert!(evaluate(text(4_096)).is_ok());
    assert!(evaluate(text(4_097)).unwrap_err().ends_with("it is longer than the limit of 4096 bytes"));
    let sum = |levels| format!("1{}", " + 1".repeat(levels));
    assert_eq!(evaluate(sum(40)), Ok(json!(41)));
    assert!(evaluate(sum(41)).unwrap_err().ends_with("it nests more than 40 levels deep"));
    let calls = |count| format!("'a'{}", ".trim()".repeat(count));
    assert_eq!(evaluate(calls(20)), Ok(json!("a")));
    assert!(evaluate(calls(21)).unwrap_err().ends_with("it nests more than 40 levels deep"));
}

#[test]
fn every_way_to_multiply_work_meets_the_limit_on_cost() {
    let facts = facts();
    for source in [
        &format!("context.rows.all(a, context.numbers.all(b, true || b in [{}]))", "0, ".repeat(500)),
        &format!("['ab']{}", ".map(s, s + s + s + s)".repeat(15)),
        &format!("[[1]]{}", ".map(l, [l, l, l, l])".repeat(15)),
        &format!("[context.text].map(t, [{}])", "t, ".repeat(500)),
        &format!("size([{}])", "context.text, ".repeat(250)),
        "context.numbers.map(n, context.text)",
        "context.numbers.map(n, {context.text: n})",
        "context.numbers.map(n, size(context.?text.orValue('')))",
        "context.numbers.map(n, lists.range(1000000))",
        // These would take hours, if their loops did any work once the budget is spent.
        "lists.range(100000).all(n, lists.range(1000000).size() > 0)",
        "lists.range(100000).exists(n, context.rows + context.rows == [])",
        "context.rows.all(row, context.text.startsWith('a'))",
        "context.text.replace('', context.text)",
        "context.rows.map(row, '').join(context.text)",
        "(context.text + context.text + context.text + context.text).split('')",
        "lists.range(20000).distinct()",
        "context.text.indexOf(context.text.substring(500000) + 'c')",
        "'%s'.format([lists.range(400000)])",
        "context.text.matches('(\\\\w{50}){2}c')",
        // An error is otherwise overlooked where the other side decides.
        "context.text.replace('', context.text) == '' || true",
    ] {
        let error = Expression::new(source).evaluate(&facts).err().unwrap_or_else(|| panic!("{source} has a value"));
        assert!(error.to_string().contains("costs more than the limit of 100000000"), "{error}");
    }
}

#[test]
fn real_work_on_large_values_is_within_the_limit_on_cost() {
    let facts = facts();
    for (source, expected) in [
        ("context.rows.filter(row, row.id % 2 == 0).map(row, {'name': row.name}).size()", json!(5_000)),
        ("context.rows.all(row, row.id < size(context.rows) && context.rows[row.id] != null)", json!(true)),
        ("context.rows.filter(row, row.name.matches('(?i)^ROW \\\\w$')).size()", json!(10)),
        ("context.numbers.filter(n, n + 1 in context.numbers).distinct().size()", json!(999)),
        ("context.rows.map(row, row.name).join('\\n').split('\\n').size()", json!(10_000)),
        ("context.text.replace('a', 'cc').indexOf('bc')", json!(2)),
        ("context.rows.exists_one(row, matches(row.name, 'w 7$')) && type(1) == int", json!(true)),
        ("context.numbers.slice(0, 300).map(a, context.numbers.filter(b, a + b == 7)).flatten().size()", json!(8)),
        ("lists.range(100000).map(n, n * 2)[99999]", json!(199_998)),
    ] {
        assert_eq!(Expression::new(source).evaluate(&facts), Ok(expected), "{source}");
    }
}

#[test]
fn a_pattern_is_held_to_its_limits() {
    let error = |source| Expression::new(source).evaluate(&facts()).unwrap_err().to_string();
    assert!(error("'a'.matches(context.text.substring(0, 4097))").ends_with("longer than the limit of 4096 bytes"));
    assert!(error("'a'.matches('(a{1000}){1000}')").ends_with("larger than the limit of 10 MiB"));
}

#[test]
fn the_patterns_of_a_schema_share_a_limit() {
    let fault = |count: usize| {
        let patterns = Vec::from_iter((0..count).map(|n| json!({ "pattern": format!(r"\p{{L}}{{20}}{n}") })));
        Schema::from(json!({ "anyOf": patterns })).violations(&json!(7)).pop().map(|violation| violation.message)
    };
    assert_eq!(fault(1), None);
    assert!(fault(1_000).unwrap().ends_with("a pattern may be faulty, or past its share of the limit of 64 MiB"));
}

#[test]
fn a_template_cannot_multiply_a_value_beyond_the_limits() {
    let facts = facts();
    let render = |template: Value| Template::from(template).render(&facts).map(drop).map_err(|it| it.to_string());
    let refusal = |name, excess| Err(format!("`{name}`: the template's result {excess}"));
    assert_eq!(render(json!("${context.text}".repeat(16))), Ok(()));
    assert_eq!(render(json!("${context.text}".repeat(17))), refusal("context.text", Excess::Text));
    assert_eq!(render(json!(vec!["${context.numbers}"; 1_000])), refusal("context.numbers", Excess::Values));
    assert_eq!(render(json!("${[context.deep]}")), refusal("[context.deep]", Excess::Depth));
    assert_eq!(Template::from(vec!["${context.text}"; 20]).predict(&facts).unknown.len(), 4);
}

#[test]
fn an_error_quotes_little_of_a_large_value() {
    let error = Expression::new("context.text").holds(&facts()).unwrap_err().to_string();
    assert!(error.len() < 5_000 && error.ends_with('…'));
}

#[test]
fn only_the_first_violations_of_a_schema_are_listed() {
    let schema = Schema::from(json!({ "items": { "type": "string" } }));
    assert_eq!([100, 101, 10_000].map(|items| schema.violations(&json!(vec![0; items])).len()), [100, 100, 1]);
}

#[test]
fn the_references_of_a_schema_may_spread_so_far() {
    let violation = |links: usize, copies: usize| {
        let link = |id: usize| {
            (id.to_string(), json!({ "allOf": vec![json!({ "$ref": format!("#/$defs/{}", id + 1) }); copies] }))
        };
        let defs: Value = (0..links).map(link).chain([(links.to_string(), json!({ "type": "string" }))]).collect();
        Schema::from(json!({ "$ref": "#/$defs/0", "$defs": defs })).violations(&json!(1))[0].to_string()
    };
    assert_eq!([violation(11, 2), violation(49, 1)], [r#"1 is not of type "string""#; 2]);
    assert!([violation(12, 2), violation(50, 1)].iter().all(|it| it.contains("the limit of 10000 schemas, or of 100")));
}

#[test]
fn the_steps_inside_tasks_count_however_the_plan_shares_them() {
    let definition = Definition::new("d").capability(Capability::new("act", ""));
    let of = |nodes| Expansion::from(DagPlan::from_nodes(nodes).unwrap());
    let doubled = (0..60).fold(of(vec![PlanNode::leaf("a", "act")]), |inner, _| {
        let task = CompoundTask::inline("twice", []).expanded(inner);
        of(vec![PlanNode::compound("a", task.clone()), PlanNode::compound("b", task)])
    });
    let problems = PlanCheck::new(&definition).expansion(&doubled);
    assert_eq!(problems[0].message, "the plan has more than the limit of 250000 steps");
    assert_eq!([250_000, 250_001].map(Excess::of_steps), [None, Some(Excess::Steps)]);
}
