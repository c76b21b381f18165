//! What a schema says for certain about a part of a value that does not exist yet.
//!
//! Only keywords that always apply are read, so an answer may be vague but is never wrong.

use std::fmt;

use serde_json::Value;

use crate::Segment;

/// A schema, or a part of one.
#[derive(Clone, Copy)]
pub(crate) struct Shape<'a> {
    root: &'a Value,
    node: &'a Value,
}

/// What lies at the end of a path.
pub(crate) enum Part<'a> {
    Described(Shape<'a>),
    /// No value that fits the schema has it; `within` is the last part that exists.
    Impossible {
        segment: &'a Segment,
        within: Shape<'a>,
    },
    Undescribed,
}

impl<'a> Shape<'a> {
    pub(super) fn new(root: &'a Value) -> Self {
        Shape { root, node: root }.followed()
    }

    pub(crate) fn at(mut self, path: &'a [Segment]) -> Part<'a> {
        for segment in path {
            let impossible = Part::Impossible { segment, within: self };
            let node = match segment {
                Segment::Key(_) if !self.types().overlap(Types::OBJECT) => return impossible,
                Segment::Index(_) if !self.types().overlap(Types::ARRAY) => return impossible,
                Segment::Key(key) => self.node.get("properties").and_then(|fields| fields.get(key)).or_else(|| {
                    self.node.get("additionalProperties").filter(|_| self.node.get("patternProperties").is_none())
                }),
                Segment::Index(_) => self.node.get("items").filter(|_| self.node.get("prefixItems").is_none()),
            };
            match node {
                Some(Value::Bool(false)) => return impossible,
                Some(node) => self = Shape { node, ..self }.followed(),
                None => return Part::Undescribed,
            }
        }
        Part::Described(self)
    }

    pub(crate) fn types(self) -> Types {
        match self.node.get("type") {
            Some(Value::Array(names)) => Types(names.iter().fold(0, |all, name| all | Types::named(name).0)),
            Some(name) => Types::named(name),
            None => Types::ANY,
        }
    }

    pub(crate) fn fields(self) -> impl Iterator<Item = &'a str> {
        self.node.get("properties").and_then(Value::as_object).into_iter().flatten().map(|(key, _)| key.as_str())
    }

    /// Follows `$ref`s, but not for ever: they may form a ring.
    fn followed(mut self) -> Self {
        for _ in 0..16 {
            let pointer = self.node.get("$ref").and_then(Value::as_str).and_then(|uri| uri.strip_prefix('#'));
            match pointer.and_then(|pointer| self.root.pointer(pointer)) {
                Some(node) => self.node = node,
                None => break,
            }
        }
        self
    }
}

/// A set of JSON types. Integers count as numbers, since a number may turn out to be whole.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Types(u8);

impl Types {
    const NAMES: [&str; 6] = ["object", "array", "string", "number", "boolean", "null"];
    pub(crate) const OBJECT: Types = Types(1);
    pub(crate) const ARRAY: Types = Types(1 << 1);
    pub(crate) const STRING: Types = Types(1 << 2);
    const ANY: Types = Types(u8::MAX);

    pub(crate) fn of(value: &Value) -> Types {
        let bit = match value {
            Value::Object(_) => 0,
            Value::Array(_) => 1,
            Value::String(_) => 2,
            Value::Number(_) => 3,
            Value::Bool(_) => 4,
            Value::Null => 5,
        };
        Types(1 << bit)
    }

    fn named(name: &Value) -> Types {
        let name = name.as_str().map(|name| if name == "integer" { "number" } else { name });
        Types::NAMES.iter().position(|known| Some(*known) == name).map_or(Types::ANY, |bit| Types(1 << bit))
    }

    pub(crate) fn overlap(self, other: Types) -> bool {
        self.0 & other.0 != 0
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Types::NAMES.iter().enumerate().filter(|(bit, _)| self.0 & (1 << bit) != 0);
        f.write_str(&names.map(|(_, name)| *name).collect::<Vec<_>>().join(" or "))
    }
}
