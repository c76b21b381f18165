//! The outline of a JSON Schema: what a model needs in order to fill it in. The checker has the last word on the rest.

use std::fmt;

use serde_json::{Map, Value};

use super::abridge;

/// `$ref`s may form a ring, or multiply, so an outline ends at this depth and after this many parts.
const MAX_DEPTH: usize = 8;
const MAX_PARTS: usize = 200;
const MAX_NOTE_BYTES: usize = 300;

/// The keywords that are passed on in words.
const NOTED: [&str; 11] = [
    "format",
    "pattern",
    "default",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
];

pub(super) enum Shape {
    /// Anything, or more than an outline can say.
    Any,
    /// A type with no parts, by its name.
    Scalar(String),
    Choice(Vec<Value>),
    List(Box<Shape>),
    Record {
        fields: Vec<Field>,
        /// Whether it is meant to have other fields as well.
        open: bool,
    },
    Either(Vec<Shape>),
}

pub(super) struct Field {
    pub(super) name: String,
    pub(super) shape: Shape,
    pub(super) required: bool,
    note: String,
}

impl Shape {
    pub(super) fn of(schema: &Value) -> Shape {
        Outliner { root: schema, parts: 0 }.shape(schema, 0)
    }

    /// Leaves out the optional fields that are null, which is a model's only way to omit one under a strict schema.
    pub(super) fn drop_unset(&self, object: &mut Map<String, Value>) {
        match self {
            Shape::Record { fields, .. } => fields.iter().for_each(|field| match object.get_mut(&field.name) {
                Some(Value::Null) if !field.required => drop(object.shift_remove(&field.name)),
                Some(value) => field.shape.drop_unset_within(value),
                None => {}
            }),
            Shape::Either(shapes) => {
                let fitting = shapes.iter().find(|shape| shape.has_fields(object));
                fitting.into_iter().for_each(|shape| shape.drop_unset(object));
            }
            _ => {}
        }
    }

    fn drop_unset_within(&self, value: &mut Value) {
        match (self, value) {
            (_, Value::Object(object)) => self.drop_unset(object),
            (Shape::List(item), Value::Array(items)) => items.iter_mut().for_each(|it| item.drop_unset_within(it)),
            (Shape::Either(shapes), value) => shapes.iter().for_each(|shape| shape.drop_unset_within(value)),
            _ => {}
        }
    }

    fn has_fields(&self, object: &Map<String, Value>) -> bool {
        match self {
            Shape::Record { fields, .. } => object.keys().all(|key| fields.iter().any(|field| field.name == *key)),
            Shape::Either(shapes) => shapes.iter().any(|shape| shape.has_fields(object)),
            _ => false,
        }
    }
}

struct Outliner<'a> {
    root: &'a Value,
    parts: usize,
}

impl<'a> Outliner<'a> {
    fn shape(&mut self, schema: &'a Value, depth: usize) -> Shape {
        self.parts += 1;
        if depth > MAX_DEPTH || self.parts > MAX_PARTS {
            return Shape::Any;
        }
        let depth = depth + 1;
        if let Some(uri) = schema["$ref"].as_str() {
            let target = uri.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
            return target.map_or(Shape::Any, |target| self.shape(target, depth));
        }
        if let Some(only) = schema.get("const") {
            return Shape::Choice(vec![only.clone()]);
        }
        if let Some(values) = schema["enum"].as_array() {
            return Shape::Choice(values.clone());
        }
        match (alternatives(schema), &schema["type"]) {
            _ if schema.get("properties").is_some() && !schema["type"].is_array() => self.record(schema, depth),
            (Some(parts), _) => Shape::Either(parts.iter().map(|part| self.shape(part, depth)).collect()),
            (None, Value::Array(names)) => {
                Shape::Either(names.iter().map(|name| self.typed(name, schema, depth)).collect())
            }
            (None, name) => self.typed(name, schema, depth),
        }
    }

    fn typed(&mut self, name: &Value, schema: &'a Value, depth: usize) -> Shape {
        match name.as_str() {
            Some("object") => self.record(schema, depth),
            Some("array") if schema.get("prefixItems").is_some() => Shape::List(Box::new(Shape::Any)),
            Some("array") => Shape::List(Box::new(self.shape(&schema["items"], depth))),
            Some(name) => Shape::Scalar(name.to_owned()),
            None => Shape::Any,
        }
    }

    fn record(&mut self, schema: &'a Value, depth: usize) -> Shape {
        let required = || schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let declared = schema["properties"].as_object().into_iter().flatten().map(|(name, it)| (name.as_str(), it));
        let undeclared = required().filter(|name| schema["properties"].get(name).is_none());
        let fields = declared.chain(undeclared.map(|name| (name, &Value::Null))).map(|(name, field)| Field {
            name: name.to_owned(),
            shape: self.shape(field, depth),
            required: required().any(|required| required == name),
            note: note(field),
        });
        // An author who lists the properties, and says nothing of others, does not expect others.
        let others = schema.get("additionalProperties").map_or(schema.get("properties").is_none(), |it| it != false);
        let composed = ["allOf", "anyOf", "oneOf", "patternProperties"].iter().any(|it| schema.get(it).is_some());
        Shape::Record { fields: fields.collect(), open: others || composed }
    }
}

fn alternatives(schema: &Value) -> Option<&Vec<Value>> {
    let wrapped = || schema["allOf"].as_array().filter(|parts| parts.len() == 1);
    schema["anyOf"].as_array().or(schema["oneOf"].as_array()).or_else(wrapped)
}

fn note(schema: &Value) -> String {
    let words = schema["description"].as_str().map(|words| words.split_whitespace().collect::<Vec<_>>().join(" "));
    let limits = NOTED.iter().filter_map(|keyword| Some(format!("{keyword} {}", schema.get(keyword)?)));
    abridge::text(&words.into_iter().chain(limits).collect::<Vec<_>>().join("; "), MAX_NOTE_BYTES)
}

/// Much as TypeScript would write it, which is far shorter than the schema.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn each<T: ToString>(parts: &[T]) -> Vec<String> {
            parts.iter().map(T::to_string).collect()
        }
        match self {
            Shape::Any => f.write_str("any"),
            Shape::Scalar(name) => f.write_str(name),
            Shape::Choice(values) => f.write_str(&abridge::text(&each(values).join("|"), 2 * MAX_NOTE_BYTES)),
            Shape::List(item) => write!(f, "[{item}]"),
            Shape::Record { fields, open } => {
                let parts: Vec<String> = each(fields).into_iter().chain(open.then(|| "…".to_owned())).collect();
                write!(f, "{{{}}}", parts.join(", "))
            }
            Shape::Either(shapes) => f.write_str(&each(shapes).join("|")),
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}: {}", self.name, if self.required { "" } else { "?" }, self.shape)?;
        if self.note.is_empty() { Ok(()) } else { write!(f, " ({})", self.note) }
    }
}
