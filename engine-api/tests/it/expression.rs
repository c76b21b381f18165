use std::cell::RefCell;

use planwright_engine_api::{Context, EvalError, Expression, Lookup, Period, Scope, Template, Variable};
use serde_json::{Value, json};

fn facts() -> Context {
    let facts = json!({
        "price": 10, "round": 4.0, "name": "Ada", "none": null, "huge": u64::MAX, "raw": "${context.name}",
        "rows": [{ "n": 1 }, { "n": 2 }], "odd key": true,
    });
    facts.as_object().unwrap().clone().into_iter().collect()
}

fn evaluate(source: &str) -> Result<Value, String> {
    Expression::new(source).evaluate(&facts()).map_err(|error| error.to_string())
}

#[test]
fn values() {
    for (source, expected) in [
        ("context.price + 1", json!(11)),
        ("context.price * 1.25", json!(12.5)),
        ("1.5 * context.price", json!(15)),
        ("context.price / 4", json!(2)),
        ("context.round + 1", json!(5)),
        ("context.price < 10.5", json!(true)),
        ("context.huge", json!(u64::MAX)),
        ("context.name + '!'", json!("Ada!")),
        ("context.rows[1].n", json!(2)),
        ("context.rows.map(row, row.n * 0.5)", json!([0.5, 1])),
        ("context.rows.filter(row, row.n > 1) + [3]", json!([{ "n": 2 }, 3])),
        ("context.rows + context.rows == context.rows", json!(false)),
        ("[1].map(context, context + 1)", json!([2])),
        ("context['odd key'] && 'name' in context", json!(true)),
        ("has(context.none) && !has(context.absent) && !has(context.absent.deeper)", json!(true)),
        ("has(context.absent) && context.absent > 1", json!(false)),
        ("context.?absent.orValue(7) + context.?price.orValue(0)", json!(17)),
        ("['a', 'b'].join('-').upperAscii()", json!("A-B")),
        ("math.abs(0 - context.price)", json!(10)),
        ("timestamp('2026-01-01T00:00:00Z') + duration('24h')", json!("2026-01-02T00:00:00+00:00")),
        ("{'b': 1, 'a': context.none}", json!({ "a": null, "b": 1 })),
    ] {
        assert_eq!(evaluate(source), Ok(expected), "{source}");
    }
}

#[test]
fn errors_name_their_cause() {
    let sources = [
        "context.rows[5].n",
        "context.absent.deeper + 1",
        "context.rows.map(row, row.m)",
        "context.name * 2",
        "1 / 0",
        "1.0 / 0",
        "9223372036854775807 + 1",
        "contxt.price",
        "full",
        "context.name.shout()",
        "math.guess(1)",
        "${context.price}",
        "1 +",
    ];
    let errors: Vec<String> = sources.iter().map(|source| evaluate(source).unwrap_err()).collect();
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn a_condition_must_be_a_boolean() {
    assert!(matches!(Expression::new("context.price").holds(&facts()), Err(EvalError::Failed { .. })));
}

#[test]
fn extreme_nesting_is_refused_and_not_run() {
    for source in [100_000, 2_000, 1_000]
        .into_iter()
        .flat_map(|n| ["(", "1+", "[1]", "-!", "a."].map(|part| part.repeat(n) + "1"))
    {
        assert!(evaluate(&source).is_err());
    }
}

#[test]
fn an_expression_is_given_only_what_it_names() {
    struct Spy(RefCell<Vec<Option<String>>>, Context);
    impl Scope for Spy {
        fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
            self.0.borrow_mut().push(key.map(str::to_owned));
            self.1.lookup(variable, key)
        }
    }
    let spy = Spy(RefCell::default(), facts());
    Expression::new("has(context.name) ? context.rows[0].n : 0").evaluate(&spy).unwrap();
    assert_eq!(spy.0.into_inner(), [Some("name".to_owned()), Some("rows".to_owned())]);
}

#[test]
fn a_value_still_to_come_decides_nothing_unless_the_rest_does() {
    struct Planner;
    impl Scope for Planner {
        fn lookup(&self, _: Variable, key: Option<&str>) -> Lookup<'_> {
            match key {
                Some("promised") => Lookup::Promised,
                Some("unknown") => Lookup::Unknown,
                _ => Lookup::Missing,
            }
        }
    }
    let holds = |source| Expression::new(source).holds(&Planner);
    assert_eq!(holds("has(context.promised)"), Ok(true));
    assert_eq!(holds("context.promised && false"), Ok(false));
    for source in
        ["context.promised", "has(context.unknown)", "has(context.promised.x)", "context.no || context.promised"]
    {
        assert!(matches!(holds(source), Err(EvalError::NotYetKnown(_))), "{source}");
    }
}

#[test]
fn templates() {
    for (template, expected) in [
        (json!("${context.rows[0]}"), json!({ "n": 1 })),
        (json!(" ${context.price}"), json!(" 10")),
        (json!("${context.name} has ${context.rows[0]} and ${context.none}"), json!("Ada has {\"n\":1} and null")),
        (json!("$${context.name} costs $5"), json!("${context.name} costs $5")),
        (json!("${ {'a': '}'}.a }"), json!("}")),
        (json!("${context.raw}"), json!("${context.name}")),
        (json!({ "list": ["${context.price}", 1] }), json!({ "list": [10, 1] })),
    ] {
        assert_eq!(Template::from(template.clone()).render(&facts()), Ok(expected), "{template}");
    }
    assert!(Template::from("${context.name").render(&facts()).unwrap_err().to_string().contains("never closed"));
}

#[test]
fn a_literal_template_survives_storage() {
    let value = json!(["${context.name}", "$${x}", "$$", { "k": "a${" }]);
    let stored: Template = serde_json::from_value(json!(Template::literal(&value))).unwrap();
    assert_eq!(stored.render(&facts()), Ok(value));
}

#[test]
fn durations() {
    let millis = |value| serde_json::from_value::<Period>(value).map(|period| period.duration().as_millis()).ok();
    for (written, expected) in [
        (json!("250ms"), Some(250)),
        (json!("30 s"), Some(30_000)),
        (json!("5M"), None),
        (json!("5 MIN"), Some(300_000)),
        (json!("1h30m"), Some(5_400_000)),
        (json!("3d"), Some(259_200_000)),
        (json!(1.5), Some(1_500)),
        (json!("2"), Some(2_000)),
        (json!(-1), None),
        (json!("soon"), None),
        (json!("inf"), None),
    ] {
        assert_eq!(millis(written.clone()), expected, "{written}");
    }
}
