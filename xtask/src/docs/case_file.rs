//! The reference of the case file, from its JSON Schema.

use serde_json::{Map, Value};

use super::page::{Page, either, link};

pub(super) fn page(schema: &Value) -> Page {
    let mut page = Page::new("Case file", "the doc comments of the types in `engine-api/src`");
    page.text(
        "A case file is YAML or JSON, and an unknown key is an error. \
         [`case.schema.json`](../../schemas/case.schema.json) gives an editor the same keys.",
    );
    page.heading("Top level");
    describe(&mut page, schema);

    // Plain values go last, so that the types with keys read from the outside in.
    let mut types: Vec<_> = entries(&schema["$defs"]).collect();
    types.sort_by_key(|(_, schema)| schema["properties"].is_null());
    for (name, schema) in types {
        page.heading(name);
        describe(&mut page, schema);
    }
    page
}

fn describe(page: &mut Page, schema: &Value) {
    page.text(description(schema));
    page.table(["key", "type", "meaning"], entries(&schema["properties"]).map(|(key, _)| key_row(schema, key)));

    let variants = list(&schema["oneOf"]);
    let row = |variant| [type_of(variant), description(variant).to_owned()];
    page.table(["value", "meaning"], variants.iter().map(row));
    if schema["properties"].is_null() && variants.is_empty() {
        page.text(&format!("Type: {}.", type_of(schema)));
    }
}

fn key_row(parent: &Value, key: &str) -> [String; 3] {
    let schema = &parent["properties"][key];
    let remark = match list(&parent["required"]).iter().any(|required| required == key) {
        true => "Required.".to_owned(),
        false => telling_default(schema).map(|value| format!("By default {}.", literal(value))).unwrap_or_default(),
    };
    [format!("`{key}`"), type_of(schema), format!("{} {remark}", description(schema))]
}

/// An empty default goes without saying, and that of a map is given key by key in its own table.
fn telling_default(schema: &Value) -> Option<&Value> {
    Some(&schema["default"]).filter(|default| match default {
        Value::Null | Value::Object(_) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Bool(_) | Value::Number(_) => true,
    })
}

/// A type in words. Null is not mentioned, since it only stands for a key that is left out.
fn type_of(schema: &Value) -> String {
    if let Some(name) = schema["$ref"].as_str().and_then(|target| target.strip_prefix("#/$defs/")) {
        return link(name, name);
    }
    let values = schema.get("const").into_iter().chain(list(&schema["enum"])).map(literal);
    let alternatives = list(&schema["anyOf"]).iter().chain(list(&schema["oneOf"]));
    let mut choices: Vec<_> = values.chain(alternatives.filter(|one| one["type"] != "null").map(type_of)).collect();
    if choices.is_empty() {
        let kinds = list(&schema["type"]).iter().chain([&schema["type"]]).filter_map(Value::as_str);
        choices.extend(kinds.filter(|kind| *kind != "null").map(|kind| kind_of(kind, schema)));
    }
    if choices.is_empty() { "any value".to_owned() } else { either(&choices) }
}

fn kind_of(kind: &str, schema: &Value) -> String {
    let of = |inner: &Value| if inner.is_object() { format!(" of {}", type_of(inner)) } else { String::new() };
    match kind {
        "array" => format!("list{}", of(&schema["items"])),
        "object" if schema["properties"].is_object() => {
            let keys = entries(&schema["properties"]).map(|(key, schema)| format!("`{key}`: {}", type_of(schema)));
            format!("{{ {} }}", keys.collect::<Vec<_>>().join(", "))
        }
        "object" => format!("map{}", of(&schema["additionalProperties"])),
        "string" => "text".to_owned(),
        other => other.to_owned(),
    }
}

/// A value as it is written in YAML.
fn literal(value: &Value) -> String {
    value.as_str().map_or_else(|| format!("`{value}`"), |text| format!("`{text}`"))
}

fn description(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

fn list(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::type_of;

    #[test]
    fn types_are_put_in_words() {
        let step = json!({ "$ref": "#/$defs/Step" });
        assert_eq!(type_of(&json!({ "type": ["array", "null"], "items": step })), "list of [Step](#step)");
        assert_eq!(type_of(&json!({ "anyOf": [step, { "type": "null" }] })), "[Step](#step)");
        assert_eq!(type_of(&json!({ "type": "string", "enum": ["a", "b", "c"] })), "`a`, `b` or `c`");
        assert_eq!(
            type_of(&json!({ "type": "object", "properties": { "n": { "type": "integer" } } })),
            "{ `n`: integer }"
        );
        assert_eq!(type_of(&json!(true)), "any value");
    }
}
