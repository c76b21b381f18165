use insta::assert_snapshot;
use planwright_common_spi::ModelRequest;
use serde_json::{Value, json};

use super::{Answer, Server, call, model, question, says};

fn object(property: Value) -> Value {
    json!({ "type": "object", "properties": { "a": property }, "required": ["a"] })
}

fn asking_for_an_object() -> ModelRequest {
    question().schema(object(json!({ "type": "string" })))
}

/// What each protocol sends for a schema.
async fn dialects(schema: &Value) -> String {
    let request = question().schema(schema.clone());
    let sent =
        async |provider: &str| call(json!({ "provider": provider }), &request, []).await.1.requests().remove(0).body;
    let (openai, anthropic) = (sent("openai").await, sent("anthropic").await);
    let openai = &openai["response_format"]["json_schema"];
    let strict = if openai["strict"] == true {
        openai["schema"].to_string()
    } else {
        assert_eq!(&openai["schema"], schema);
        "no: sent as it is".to_owned()
    };
    let anthropic = anthropic.pointer("/output_config/format/schema").map_or("none".to_owned(), Value::to_string);
    format!("  given:     {schema}\n  strict:    {strict}\n  anthropic: {anthropic}\n")
}

#[tokio::test]
async fn each_provider_gets_a_schema_in_its_dialect() {
    let text = json!({ "type": "string" });
    let referring = |to: Value| {
        let mut schema = object(json!({ "$ref": "#/$defs/b", "description": "B" }));
        schema["$defs"] = json!({ "b": to });
        schema
    };
    let schemas = [
        ("an enum with no type", object(json!({ "enum": ["bug", "idea", null], "default": "bug" }))),
        ("an optional key", json!({ "type": "object", "properties": { "a": text } })),
        ("a key that is named like a keyword", json!({ "properties": { "not": text }, "required": ["not"] })),
        ("a required key that is not listed", json!({ "properties": { "a": text }, "required": ["a", "b"] })),
        ("bounds", object(json!({ "type": "integer", "format": "uint8", "minimum": 0 }))),
        ("a list", object(json!({ "type": "array", "items": { "type": "string", "format": "date" }, "minItems": 2 }))),
        ("a constraint that neither has", object(json!({ "type": "string", "not": { "const": "" } }))),
        ("oneOf", object(json!({ "oneOf": [text, { "type": "null" }] }))),
        ("allOf", json!({ "allOf": [object(text.clone())] })),
        ("a free-form object", object(json!({ "type": "object" }))),
        ("a map", object(json!({ "type": "object", "additionalProperties": text }))),
        ("any value", object(json!(true))),
        ("a reference", referring(text.clone())),
        ("recursion", referring(json!({ "type": "array", "items": { "$ref": "#/$defs/b" } }))),
        ("a root that is no object", json!({ "type": "array", "items": text })),
    ];
    let mut table = String::new();
    for (name, schema) in schemas {
        table += &format!("{name}\n{}", dialects(&schema).await);
    }
    assert_snapshot!(table);
}

/// Whether each request had a schema, when a model with one attempt is asked twice.
async fn twice(request: ModelRequest, script: impl IntoIterator<Item = Answer>) -> Vec<bool> {
    let server = Server::start(script).await;
    let model = model(&server.url(), json!({ "attempts": 1 }));
    let _ = model.complete(&request).await;
    model.complete(&request).await.unwrap();
    server.sent("response_format")
}

#[tokio::test]
async fn a_server_that_refuses_schemas_is_sent_no_more() {
    for status in [400, 422] {
        let script = [Answer::error(status, ""), says("1"), says("2")];
        assert_eq!(twice(asking_for_an_object(), script).await, [true, false, false]);
    }
}

#[tokio::test]
async fn a_refusal_for_another_reason_teaches_nothing() {
    let script = [Answer::error(400, ""), Answer::error(400, ""), says("2")];
    assert_eq!(twice(asking_for_an_object(), script).await, [true, false, true]);
    let script = [Answer::error(400, "over the maximum context length"), says("2")];
    assert_eq!(twice(asking_for_an_object(), script).await, [true, true]);
    let script = [Answer::error(400, "the root must be an object"), says("1"), says("2")];
    assert_eq!(twice(question().schema(json!({ "type": "array" })), script).await, [true, false, true]);
}

#[tokio::test]
async fn anthropic_is_asked_again_only_if_it_had_a_schema() {
    let sent = async |request| {
        let script = vec![Answer::error(400, ""); 2];
        call(json!({ "provider": "anthropic" }), &request, script).await.1.sent("output_config")
    };
    assert_eq!(sent(asking_for_an_object()).await, [true, false]);
    assert_eq!(sent(question().schema(json!({ "type": "object" }))).await, [false]);
}

#[tokio::test]
async fn schemas_can_be_turned_off() {
    for (provider, key) in [("openai", "response_format"), ("anthropic", "output_config")] {
        let (_, server) = call(json!({ "provider": provider, "schema": false }), &asking_for_an_object(), []).await;
        assert_eq!(server.sent(key), [false]);
    }
}
