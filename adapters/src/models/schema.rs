//! Translates ordinary JSON Schema into what each provider can hold a reply to.
//!
//! Both want every object closed. Closing one that lists its properties takes away only keys that nobody asked for.
//! Closing a map or a free-form object would leave the model nothing to say, so such a schema has no translation.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::protocol::{items, text};

/// Those that both know. Any other format is only a note.
const FORMATS: [&str; 9] = ["date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "time", "uuid"];

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    /// No constraint may be lost, since the schema can be sent as it is instead, without `strict`.
    Strict,
    /// Constraints that it refuses are left out, for the caller to check: the only other choice is no schema at all.
    Anthropic,
}

/// The schema for OpenAI's strict mode, if that can say the same thing.
pub(super) fn for_strict_mode(schema: &Value) -> Option<Value> {
    translate(schema, Dialect::Strict).filter(is_object)
}

/// The schema for Anthropic, if there is one that lets the model say all that it may need to.
pub(super) fn for_anthropic(schema: &Value) -> Option<Value> {
    translate(schema, Dialect::Anthropic).filter(|schema| !is_recursive(schema))
}

/// A tool's schema, which servers refuse unless it says that it is an object with properties.
pub(super) fn for_tool(schema: &Value) -> Value {
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    schema.entry("type").or_insert("object".into());
    schema.entry("properties").or_insert(json!({}));
    schema.into()
}

pub(super) fn is_object(schema: &Value) -> bool {
    schema["type"] == "object"
}

fn translate(schema: &Value, dialect: Dialect) -> Option<Value> {
    let mut kept = Map::new();
    for (keyword, value) in schema.as_object()? {
        let value = match (keyword.as_str(), dialect) {
            ("properties" | "$defs" | "definitions", _) => {
                let each = value.as_object()?.iter();
                each.map(|(name, schema)| Some((name, translate(schema, dialect)?))).collect::<Option<_>>()?
            }
            ("items", _) => translate(value, dialect)?,
            ("anyOf", _) | ("oneOf", Dialect::Anthropic) => {
                let each = value.as_array()?.iter().map(|schema| translate(schema, dialect));
                kept.insert("anyOf".to_owned(), each.collect::<Option<_>>()?);
                continue;
            }
            ("type" | "required" | "enum" | "const" | "$ref", _) => value.clone(),
            // Strict mode refuses notes beside a reference.
            ("title" | "description", _) if schema.get("$ref").is_none() => value.clone(),
            ("additionalProperties", _) if value == false => value.clone(),
            ("format", _) if FORMATS.contains(&text(value)) => value.clone(),
            (keyword, _) if is_note(keyword) => continue,
            // These let in keys or items that a closed schema would shut out.
            ("additionalProperties" | "patternProperties" | "unevaluatedProperties" | "prefixItems", _) => return None,
            ("allOf" | "then" | "else" | "dependentSchemas" | "dependencies", _) => return None,
            (keyword, Dialect::Strict) if is_strict_bound(keyword) => value.clone(),
            (_, Dialect::Strict) => return None,
            ("minItems", Dialect::Anthropic) => value.as_u64()?.min(1).into(),
            (_, Dialect::Anthropic) => continue,
        };
        kept.insert(keyword.clone(), value);
    }
    complete(kept.into(), dialect)
}

fn is_note(keyword: &str) -> bool {
    let notes = ["$comment", "$schema", "default", "deprecated", "description", "examples", "format", "title"];
    notes.contains(&keyword) || matches!(keyword, "readOnly" | "writeOnly") || keyword.starts_with("x-")
}

fn is_strict_bound(keyword: &str) -> bool {
    let of_numbers = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
    of_numbers.contains(&keyword) || matches!(keyword, "minItems" | "maxItems" | "pattern")
}

/// Spells out what the dialects will not assume: a schema's type, and that an object is closed.
fn complete(mut schema: Value, dialect: Dialect) -> Option<Value> {
    let has = |keyword| schema.get(keyword).is_some();
    if has("anyOf") || has("$ref") {
        return (!["type", "properties", "required", "items", "enum", "const"].into_iter().any(has)).then_some(schema);
    }
    let values = || items(&schema["enum"]).iter().chain(schema.get("const"));
    let mut types = values().map(primitive_type).collect::<Option<Vec<_>>>()?;
    if !has("type") {
        types.extend(has("properties").then_some("object"));
        types.sort_unstable();
        types.dedup();
        schema["type"] = match types[..] {
            [] => return None,
            [only] => only.into(),
            _ => types.into(),
        };
    }
    let may_be = |kind| schema["type"] == kind || items(&schema["type"]).iter().any(|one| one == kind);
    if may_be("array") && schema.get("items").is_none() {
        return None;
    }
    if may_be("object") { close(schema, dialect) } else { Some(schema) }
}

fn primitive_type(value: &Value) -> Option<&'static str> {
    match value {
        Value::Null => Some("null"),
        Value::Bool(_) => Some("boolean"),
        Value::Number(_) => Some("number"),
        Value::String(_) => Some("string"),
        Value::Array(_) | Value::Object(_) => None,
    }
}

fn close(mut schema: Value, dialect: Dialect) -> Option<Value> {
    let listed: HashSet<_> =
        schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
    let required: HashSet<_> = items(&schema["required"]).iter().map(text).collect();
    let free_form = listed.is_empty() && schema["additionalProperties"] != false;
    // Strict mode has no optional keys, and to demand one would force the model to make a value up.
    if free_form || !required.is_subset(&listed) || (dialect == Dialect::Strict && required != listed) {
        return None;
    }
    let keywords = schema.as_object_mut()?;
    keywords.entry("properties").or_insert(json!({}));
    keywords.entry("required").or_insert(json!([]));
    keywords.insert("additionalProperties".to_owned(), false.into());
    Some(schema)
}

/// Whether some reference leads back to itself.
fn is_recursive(root: &Value) -> bool {
    references(root).into_iter().any(|start| {
        let (mut pending, mut seen) = (vec![start], HashSet::new());
        while let Some(reference) = pending.pop() {
            let target = reference.strip_prefix('#').and_then(|pointer| root.pointer(pointer));
            pending.extend(target.map(references).into_iter().flatten().filter(|next| seen.insert(*next)));
        }
        seen.contains(start)
    })
}

fn references(schema: &Value) -> HashSet<&str> {
    match schema {
        Value::Object(keywords) => keywords.values().flat_map(references).chain(schema["$ref"].as_str()).collect(),
        Value::Array(schemas) => schemas.iter().flat_map(references).collect(),
        _ => HashSet::new(),
    }
}
