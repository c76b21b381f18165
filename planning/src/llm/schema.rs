//! The schema that a reply is held to.
//!
//! It keeps to the strictest dialect, OpenAI's: every object is closed, and every field of it is required. So an
//! optional input may be null, and an input of no fixed shape has to travel in a string.

use planwright_engine_api::Capability;
use serde_json::{Map, Value, json};

use super::shape::{Field, Shape};

/// Servers limit a schema's size and nesting, and a large grammar is slow to compile.
const MAX_TYPED_BYTES: usize = 20_000;
const MAX_INPUT_DEPTH: usize = 4;
const MAX_CHOICES: usize = 50;

/// One `${…}`. Its classes leave out what would end a JSON string, since some servers use them on the raw output.
const REFERENCE: &str = r#"^[$][{][^"\\}]+[}]$"#;

pub(super) struct ReplySchema {
    pub(super) value: Value,
    pub(super) input: InputForm,
}

/// How a step's `with` is asked for.
#[derive(Clone, Copy)]
pub(super) enum InputForm {
    /// As an object, with the fields of the step's capability.
    Object,
    /// As JSON inside a string.
    String,
}

impl ReplySchema {
    pub(super) fn new(capabilities: &[&Capability], chain: bool) -> Self {
        let step = |capabilities: &[&Capability], input: Value| {
            let names: Vec<&str> = capabilities.iter().map(|capability| capability.name.as_str()).collect();
            let id = json!({ "type": "string" });
            let after = (!chain).then(|| ("after", json!({ "type": ["null", "array"], "items": id })));
            // A strict list must say what it holds. One of records can still be referred to.
            let list = json!({ "type": "array", "items": { "type": ["string", "number"] } });
            let list = any_of(vec![json!({ "type": "null" }), reference(), list]);
            let action = [("for_each", list), ("do", json!({ "type": "string", "enum": names })), ("with", input)];
            // At the end of a step, small models take `after` for what comes next.
            object([("id", id)].into_iter().chain(after).chain(action))
        };
        let typed = capabilities.iter().map(|&capability| match Shape::of(&capability.open_input()) {
            Shape::Record { fields, open: false } => Some(step(&[capability], record(&fields, 0)?)),
            _ => None,
        });
        let typed = typed.collect::<Option<_>>().map(any_of).filter(|it| it.to_string().len() <= MAX_TYPED_BYTES);
        let (step, input) = match typed {
            Some(step) => (step, InputForm::Object),
            None => (step(capabilities, json!({ "type": "string" })), InputForm::String),
        };
        ReplySchema { value: object([("steps", json!({ "type": "array", "items": step }))]), input }
    }
}

fn record(fields: &[Field], depth: usize) -> Option<Value> {
    let fields = fields.iter().map(|field| Some((field.name.as_str(), place(&field.shape, field.required, depth)?)));
    Some(object(fields.collect::<Option<Vec<_>>>()?))
}

/// What may stand where a value of this shape is wanted: such a value, a reference, or null if it is not required.
fn place(shape: &Shape, required: bool, depth: usize) -> Option<Value> {
    let (text, null) = (json!({ "type": "string" }), json!({ "type": "null" }));
    let mut forms = forms(shape, depth + 1)?;
    if !forms.contains(&text) {
        forms.push(reference());
    }
    if !required && !forms.contains(&null) {
        forms.push(null);
    }
    Some(any_of(forms))
}

fn reference() -> Value {
    json!({ "type": "string", "pattern": REFERENCE })
}

/// The forms of a shape, unless it cannot be described strictly.
fn forms(shape: &Shape, depth: usize) -> Option<Vec<Value>> {
    match shape {
        _ if depth > MAX_INPUT_DEPTH => None,
        Shape::Any | Shape::Record { open: true, .. } => None,
        Shape::Scalar(name) => Some(vec![json!({ "type": name })]),
        Shape::Choice(values) => choices(values),
        Shape::List(item) => Some(vec![json!({ "type": "array", "items": place(item, true, depth)? })]),
        Shape::Record { fields, open: false } => Some(vec![record(fields, depth)?]),
        Shape::Either(shapes) => {
            Some(shapes.iter().map(|shape| forms(shape, depth)).collect::<Option<Vec<_>>>()?.concat())
        }
    }
}

/// An `enum` must have a type, so there is one for each type among the values.
fn choices(values: &[Value]) -> Option<Vec<Value>> {
    let type_of = |value: &Value| match value {
        Value::String(_) => Some("string"),
        Value::Number(_) => Some("number"),
        Value::Bool(_) => Some("boolean"),
        Value::Null => Some("null"),
        Value::Array(_) | Value::Object(_) => None,
    };
    let mut types = values.iter().map(type_of).collect::<Option<Vec<_>>>()?;
    types.sort_unstable();
    types.dedup();
    let form = |name| match values.iter().filter(|value| type_of(value) == Some(name)).collect::<Vec<_>>() {
        values if name == "null" || values.len() > MAX_CHOICES => json!({ "type": name }),
        values => json!({ "type": name, "enum": values }),
    };
    Some(types.into_iter().map(form).collect())
}

fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<String, Value> = fields.into_iter().map(|(name, field)| (name.to_owned(), field)).collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn any_of(forms: Vec<Value>) -> Value {
    <[Value; 1]>::try_from(forms).map_or_else(|forms| json!({ "anyOf": forms }), |[only]| only)
}
