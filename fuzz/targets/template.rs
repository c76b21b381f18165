//! Any text, as a template and as an expression.

#![no_main]

use std::sync::LazyLock;

use planwright_engine_api::{Context, Expression, Template};
use serde_json::{Value, json};

static FACTS: LazyLock<Context> = LazyLock::new(|| {
    let facts = [
        ("n", json!(10)),
        ("x", json!(-2.5)),
        ("huge", json!(u64::MAX)),
        ("yes", json!(true)),
        ("none", json!(null)),
        ("text", json!("Zoë ${context.n}")),
        ("rows", json!([{ "n": 1, "tags": ["a", "b"] }, { "n": 2, "tags": [] }])),
    ];
    facts.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    template(text);
    expression(text);
});

fn template(text: &str) {
    let written = Value::from(text);
    assert_eq!(Template::literal(&written).render(&*FACTS).as_ref(), Ok(&written), "a literal is never evaluated");

    let template = Template::from(text);
    assert_eq!(json!(template), written, "a template is stored as it was written");
    let (rendered, prediction) = (template.render(&*FACTS), template.predict(&*FACTS));
    assert_eq!(rendered.is_ok(), prediction.unknown.is_empty(), "only what cannot be rendered is unknown");
}

fn expression(text: &str) {
    let expression = Expression::new(text);
    let value = expression.evaluate(&*FACTS);
    if let Some(missing) = expression.needs().into_iter().find(|it| it.is_missing(&*FACTS)) {
        assert!(value.is_err(), "it needs `{missing}`, and did without");
    }
    let all_hold = expression.conjuncts().iter().all(|part| part.holds(&*FACTS) == Ok(true));
    assert_eq!(value == Ok(Value::Bool(true)), all_hold, "it is true exactly when all its conjuncts are");
}
