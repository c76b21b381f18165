//! JSON with `${…}` in its strings.

use std::{borrow::Cow, fmt, sync::Arc};

use indexmap::IndexMap;
use schemars::{JsonSchema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::{EvalError, Excess, Expression, Lookup, Path, Scope, size::Room};

/// A JSON value whose strings may embed expressions.
///
/// A string that is exactly one `${…}` keeps the type of its value. Any other string is text, in which values that
/// are not text are written as JSON. `$${` is a literal `${`.
///
/// ```
/// use planwright_engine_api::{Context, Template};
/// use serde_json::json;
///
/// let mut context = Context::default();
/// context.insert("n", json!(2));
/// let template = Template::from(json!({ "next": "${context.n + 1}", "line": "${context.n} of $${total}" }));
/// assert_eq!(template.render(&context)?, json!({ "next": 3, "line": "2 of ${total}" }));
/// # Ok::<(), planwright_engine_api::EvalError>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Template(Arc<Node>);

#[derive(PartialEq)]
enum Node {
    /// A null, a boolean, a number, or a string without `${`.
    Plain(Value),
    Text {
        source: String,
        pieces: Vec<Piece>,
    },
    List(Vec<Template>),
    Map(TemplateMap),
}

#[derive(PartialEq)]
enum Piece {
    Literal(String),
    Embedded(Expression),
}

/// A template rendered as far as its values are known.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The result, with null at each unknown place.
    pub value: Value,
    /// The places that could not be rendered.
    pub unknown: Vec<Path>,
}

impl Prediction {
    /// A scope's answer for a variable that has this predicted value.
    pub fn lookup(&self, key: Option<&str>) -> Lookup<'_> {
        let within = key.map_or(Path::ROOT, |key| Path::ROOT.join(key));
        match self.unknown.iter().any(|place| place.starts_with(&within)) {
            true => Lookup::Promised,
            false => Lookup::within(&self.value, key),
        }
    }
}

impl From<Value> for Prediction {
    fn from(value: Value) -> Self {
        Prediction { value, unknown: Vec::new() }
    }
}

/// An expression inside a template.
pub(crate) struct Embedded<'a> {
    pub(crate) path: Path,
    pub(crate) expression: &'a Expression,
    /// Whether it is the whole string, and so keeps its type.
    pub(crate) alone: bool,
}

impl Template {
    /// A template that renders as exactly this value, whatever its strings contain.
    pub fn literal(value: &Value) -> Template {
        Template(Arc::new(match value {
            Value::String(text) => return Template::from(text.replace("${", "$${")),
            Value::Array(items) => Node::List(items.iter().map(Template::literal).collect()),
            Value::Object(fields) => {
                Node::Map(fields.iter().map(|(key, field)| (key, Template::literal(field))).collect())
            }
            plain => Node::Plain(plain.clone()),
        }))
    }

    /// The value, with every expression evaluated. All that they put in must fit the [limits](Excess) of one value.
    pub fn render(&self, scope: &dyn Scope) -> Result<Value, EvalError> {
        self.render_in(scope, &mut Room::default())
    }

    fn render_in(&self, scope: &dyn Scope, room: &mut Room) -> Result<Value, EvalError> {
        match &*self.0 {
            Node::Plain(value) => Ok(value.clone()),
            Node::Text { pieces, .. } => match pieces.as_slice() {
                [Piece::Embedded(alone)] => embed(alone, scope, room),
                pieces => pieces.iter().map(|it| it.text(scope, room)).collect::<Result<String, _>>().map(Value::from),
            },
            Node::List(items) => items.iter().map(|item| item.render_in(scope, room)).collect(),
            Node::Map(fields) => fields.render_in(scope, room),
        }
    }

    /// The value as text: a string as it is, anything else as JSON.
    pub fn render_text(&self, scope: &dyn Scope) -> Result<String, EvalError> {
        self.render(scope).map(into_text)
    }

    /// The same text in pieces, each with the expression that gave it, if one did: for escaping what was put in.
    #[doc(hidden)]
    pub fn render_pieces(&self, scope: &dyn Scope) -> Result<Vec<(String, Option<&Expression>)>, EvalError> {
        let Node::Text { pieces, .. } = &*self.0 else { return Ok(vec![(self.render_text(scope)?, None)]) };
        let mut room = Room::default();
        let rendered = pieces.iter().map(|piece| match piece {
            Piece::Literal(text) => Ok((text.clone(), None)),
            Piece::Embedded(expression) => Ok((piece.text(scope, &mut room)?.into_owned(), Some(expression))),
        });
        rendered.collect()
    }

    /// Renders what can be rendered, and says where the rest is.
    pub fn predict(&self, scope: &dyn Scope) -> Prediction {
        let mut unknown = Vec::new();
        Prediction { value: self.predict_at(&Path::ROOT, scope, &mut Room::default(), &mut unknown), unknown }
    }

    fn predict_at(&self, path: &Path, scope: &dyn Scope, room: &mut Room, unknown: &mut Vec<Path>) -> Value {
        match &*self.0 {
            Node::List(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| item.predict_at(&path.join(index), scope, room, unknown))
                .collect(),
            Node::Map(fields) => fields.predict_at(path, scope, room, unknown),
            Node::Plain(_) | Node::Text { .. } => self.render_in(scope, room).unwrap_or_else(|_| {
                unknown.push(path.clone());
                Value::Null
            }),
        }
    }

    /// Every expression in it.
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let mut found = Vec::new();
        self.gather(&mut found);
        found.into_iter()
    }

    /// Every plan that is made asks for these, and has no use for the paths of [`embedded`](Self::embedded).
    fn gather<'a>(&'a self, found: &mut Vec<&'a Expression>) {
        match &*self.0 {
            Node::Plain(_) => {}
            Node::Text { pieces, .. } => found.extend(pieces.iter().filter_map(Piece::expression)),
            Node::List(items) => items.iter().for_each(|item| item.gather(found)),
            Node::Map(fields) => fields.0.values().for_each(|field| field.gather(found)),
        }
    }

    /// A value that is equal for templates that mean the same, once `rename` has been applied to the steps they name.
    pub(crate) fn canonical(&self, rename: &dyn Fn(&str) -> String) -> Value {
        let piece = |piece: &Piece| match piece {
            Piece::Literal(text) => Value::from(text.as_str()),
            Piece::Embedded(expression) => Value::from([expression.canonical(rename)]),
        };
        match &*self.0 {
            Node::Plain(value) => crate::with_whole_numbers(value),
            Node::Text { pieces, .. } => Value::from_iter([("$", Value::from_iter(pieces.iter().map(piece)))]),
            Node::List(items) => items.iter().map(|item| item.canonical(rename)).collect(),
            Node::Map(fields) => fields.canonical(rename),
        }
    }

    pub(crate) fn embedded(&self) -> Vec<Embedded<'_>> {
        let mut found = Vec::new();
        self.collect(&Path::ROOT, &mut found);
        found
    }

    fn collect<'a>(&'a self, path: &Path, found: &mut Vec<Embedded<'a>>) {
        match &*self.0 {
            Node::Plain(_) => {}
            Node::Text { pieces, .. } => {
                let embedded = |expression| Embedded { path: path.clone(), expression, alone: pieces.len() == 1 };
                found.extend(pieces.iter().filter_map(Piece::expression).map(embedded));
            }
            Node::List(items) => {
                items.iter().enumerate().for_each(|(index, item)| item.collect(&path.join(index), found));
            }
            Node::Map(fields) => fields.iter().for_each(|(key, field)| field.collect(&path.join(key), found)),
        }
    }
}

impl Piece {
    fn expression(&self) -> Option<&Expression> {
        match self {
            Piece::Literal(_) => None,
            Piece::Embedded(expression) => Some(expression),
        }
    }

    fn text(&self, scope: &dyn Scope, room: &mut Room) -> Result<Cow<'_, str>, EvalError> {
        match self {
            Piece::Literal(text) => Ok(text.into()),
            Piece::Embedded(expression) => embed(expression, scope, room).map(|value| into_text(value).into()),
        }
    }
}

/// A prediction goes on after an error, so nothing more is evaluated once the room is full.
fn embed(expression: &Expression, scope: &dyn Scope, room: &mut Room) -> Result<Value, EvalError> {
    let refuse = |excess: Excess| expression.failed(format!("the template's result {excess}"));
    room.check().map_err(refuse)?;
    let value = expression.evaluate(scope)?;
    room.take(&value).map_err(refuse)?;
    Ok(value)
}

fn into_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

fn split(mut rest: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut literal = String::new();
    while let Some((before, after)) = rest.split_once("${") {
        literal.push_str(before);
        rest = after;
        if before.ends_with('$') {
            literal.push('{');
            continue;
        }
        if !literal.is_empty() {
            pieces.push(Piece::Literal(std::mem::take(&mut literal)));
        }
        let Some(end) = closing_brace(after) else {
            let fault = "this `${` is never closed; write `$${` for the characters themselves";
            pieces.push(Piece::Embedded(Expression::malformed(after, fault)));
            return pieces;
        };
        pieces.push(Piece::Embedded(Expression::new(&after[..end])));
        rest = &after[end + 1..];
    }
    literal.push_str(rest);
    pieces.extend((!literal.is_empty()).then_some(Piece::Literal(literal)));
    pieces
}

/// Where an expression ends: at the first `}` that belongs to none of its own maps and strings.
fn closing_brace(text: &str) -> Option<usize> {
    let (mut depth, mut quote) = (0_usize, None);
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => drop(characters.next()),
            (Some(open), _) if open == character => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, '{') => depth += 1,
            (None, '}') if depth == 0 => return Some(at),
            (None, '}') => depth -= 1,
            _ => {}
        }
    }
    None
}

impl<T: Into<Value>> From<T> for Template {
    fn from(value: T) -> Self {
        Template(Arc::new(match value.into() {
            Value::String(source) if source.contains("${") => Node::Text { pieces: split(&source), source },
            Value::Array(items) => Node::List(items.into_iter().map(Template::from).collect()),
            Value::Object(fields) => Node::Map(fields.into_iter().collect()),
            plain => Node::Plain(plain),
        }))
    }
}

impl fmt::Debug for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Template {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &*self.0 {
            Node::Plain(value) => value.serialize(serializer),
            Node::Text { source, .. } => source.serialize(serializer),
            Node::List(items) => items.serialize(serializer),
            Node::Map(fields) => fields.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Template {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Template::from)
    }
}

impl JsonSchema for Template {
    fn schema_name() -> Cow<'static, str> {
        "Template".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> schemars::Schema {
        json_schema!({ "description": "Any value. Its strings may embed CEL as `${…}`." })
    }
}

/// Templates by key, in written order: a step's `with`, a capability's `effects`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct TemplateMap(IndexMap<String, Template>);

impl TemplateMap {
    /// Sets one key.
    pub fn insert(&mut self, key: impl Into<String>, template: impl Into<Template>) {
        self.0.insert(key.into(), template.into());
    }

    /// The template of one key.
    pub fn get(&self, key: &str) -> Option<&Template> {
        self.0.get(key)
    }

    /// The keys with their templates.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Template)> {
        self.0.iter().map(|(key, template)| (key.as_str(), template))
    }

    /// Every expression in them.
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.0.values().flat_map(Template::expressions)
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These templates, with those of `overrides` in place of any of the same key.
    #[doc(hidden)]
    pub fn overridden_by<'a>(&'a self, overrides: &'a TemplateMap) -> Cow<'a, TemplateMap> {
        match (self.is_empty(), overrides.is_empty()) {
            (_, true) => Cow::Borrowed(self),
            (true, _) => Cow::Borrowed(overrides),
            _ => {
                Cow::Owned(self.iter().chain(overrides.iter()).map(|(key, template)| (key, template.clone())).collect())
            }
        }
    }

    /// A JSON object with every template rendered.
    pub fn render(&self, scope: &dyn Scope) -> Result<Value, EvalError> {
        self.render_in(scope, &mut Room::default())
    }

    fn render_in(&self, scope: &dyn Scope, room: &mut Room) -> Result<Value, EvalError> {
        self.iter().map(|(key, template)| Ok((key, template.render_in(scope, room)?))).collect()
    }

    /// Renders what can be rendered, and says where the rest is.
    pub fn predict(&self, scope: &dyn Scope) -> Prediction {
        let mut unknown = Vec::new();
        Prediction { value: self.predict_at(&Path::ROOT, scope, &mut Room::default(), &mut unknown), unknown }
    }

    fn predict_at(&self, path: &Path, scope: &dyn Scope, room: &mut Room, unknown: &mut Vec<Path>) -> Value {
        self.iter().map(|(key, template)| (key, template.predict_at(&path.join(key), scope, room, unknown))).collect()
    }

    pub(crate) fn canonical(&self, rename: &dyn Fn(&str) -> String) -> Value {
        self.iter().map(|(key, template)| (key, template.canonical(rename))).collect()
    }

    pub(crate) fn embedded(&self) -> Vec<Embedded<'_>> {
        let mut found = Vec::new();
        self.iter().for_each(|(key, template)| template.collect(&Path::ROOT.join(key), &mut found));
        found
    }
}

impl<K: Into<String>, T: Into<Template>> FromIterator<(K, T)> for TemplateMap {
    fn from_iter<I: IntoIterator<Item = (K, T)>>(entries: I) -> Self {
        TemplateMap(entries.into_iter().map(|(key, template)| (key.into(), template.into())).collect())
    }
}
