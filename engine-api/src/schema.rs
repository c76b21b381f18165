//! JSON Schemas of inputs and outputs.

mod shape;
mod spread;

use std::{
    borrow::Cow,
    fmt,
    sync::{Arc, OnceLock},
};

use jsonschema::{PatternOptions, ValidationError, Validator, error::ValidationErrorKind as Kind};
use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::{Path, Prediction, Segment, size::count_values};
pub(crate) use shape::{Part, Shape, Types};

const MAX_VIOLATIONS: usize = 100;
/// The validator builds all its errors before it gives one, so a value with more parts is asked only for its first.
const MAX_SEARCHED: usize = 10_000;

/// A JSON Schema, compiled when it is first used. A `$ref` may point only inside it.
#[derive(Clone)]
pub struct Schema(Arc<Compiled>);

struct Compiled {
    source: Value,
    validator: OnceLock<Result<Validator, Violation>>,
}

/// One way in which a value breaks a schema.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// Where in the value.
    pub path: Path,
    /// What is wrong there.
    pub message: String,
    /// The key, if what is wrong is that a required one is absent.
    pub(crate) absent: Option<String>,
}

impl Schema {
    /// The schema of what `T` can be read from: for a worker's input.
    pub fn accepted_by<T: JsonSchema>() -> Schema {
        Schema::generate::<T>(SchemaSettings::draft2020_12().for_deserialize()).into()
    }

    /// The schema of what `T` is written as: for a worker's output.
    ///
    /// A plain struct writes no fields but its own, so its schema is closed, and a misspelt reference to it is caught.
    pub fn produced_by<T: JsonSchema>() -> Schema {
        const OPEN_ENDED: [&str; 6] = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref"];
        let mut schema = Schema::generate::<T>(SchemaSettings::draft2020_12().for_serialize());
        if schema.get("properties").is_some() && OPEN_ENDED.iter().all(|keyword| schema.get(keyword).is_none()) {
            schema["additionalProperties"] = false.into();
        }
        schema.into()
    }

    fn generate<T: JsonSchema>(settings: SchemaSettings) -> Value {
        let settings = settings.with(|settings| settings.meta_schema = None);
        settings.into_generator().into_root_schema_for::<T>().to_value()
    }

    /// The schema as JSON.
    pub fn as_value(&self) -> &Value {
        &self.0.source
    }

    /// The ways in which `value` breaks the schema: up to 100, and only the first if it has over 10,000 parts.
    pub fn violations(&self, value: &Value) -> Vec<Violation> {
        self.judge(value, &[])
    }

    /// The violations that stand whatever the unknown parts of a value turn out to be.
    #[doc(hidden)]
    pub fn certain_violations(&self, prediction: &Prediction) -> Vec<Violation> {
        self.judge(&prediction.value, &prediction.unknown)
    }

    fn judge(&self, value: &Value, unknown: &[Path]) -> Vec<Violation> {
        match self.validator() {
            Ok(validator) if validator.is_valid(value) => Vec::new(),
            Ok(validator) => {
                let errors = match count_values(value) {
                    ..=MAX_SEARCHED => Vec::from_iter(validator.iter_errors(value)),
                    _ => Vec::from_iter(validator.validate(value).err()),
                };
                let certain = errors.iter().filter(|error| {
                    let at = follow_pointer(error.instance_path().as_str(), value);
                    !unknown.iter().any(|place| may_mend(place, &at, error))
                });
                certain.take(MAX_VIOLATIONS).map(|error| Violation::new(error, value, unknown)).collect()
            }
            Err(fault) => {
                vec![Violation { path: Path::ROOT, message: format!("the schema is faulty: {fault}"), absent: None }]
            }
        }
    }

    /// Why this is not a valid schema.
    pub(crate) fn fault(&self) -> Option<&Violation> {
        self.validator().as_ref().err()
    }

    pub(crate) fn shape(&self) -> Shape<'_> {
        Shape::new(self.as_value())
    }

    fn validator(&self) -> &Result<Validator, Violation> {
        let source = self.as_value();
        self.0.validator.get_or_init(|| match spread::fault(source) {
            Some(message) => Err(Violation { path: Path::ROOT, message, absent: None }),
            None => compile(source),
        })
    }
}

/// A short pattern can compile to megabytes, so those of one schema have equal shares of a limit.
fn compile(source: &Value) -> Result<Validator, Violation> {
    const MAX_PATTERN_BYTES: usize = 64 << 20;
    let share = (MAX_PATTERN_BYTES / count_patterns(source).max(1)).min(10 << 20);
    let options = jsonschema::options().with_pattern_options(PatternOptions::fancy_regex().size_limit(share));
    options.build(source).map_err(|error| {
        let mut fault = Violation::new(&error, source, &[]);
        if matches!(error.kind(), Kind::Format { format } if format == "regex") {
            let limit = MAX_PATTERN_BYTES >> 20;
            fault.message += &format!(": a pattern may be faulty, or past its share of the limit of {limit} MiB");
        }
        fault
    })
}

fn count_patterns(schema: &Value) -> usize {
    let keyed = schema["patternProperties"].as_object().map_or(0, |patterns| patterns.len());
    let parts =
        schema.as_object().into_iter().flat_map(|it| it.values()).chain(schema.as_array().into_iter().flatten());
    usize::from(schema["pattern"].is_string()) + keyed + parts.map(count_patterns).sum::<usize>()
}

/// Whether the real value at an unknown `place` could do away with an error that was found at `at`.
fn may_mend(place: &Path, at: &Path, error: &ValidationError<'_>) -> bool {
    let about_outline = matches!(
        error.kind(),
        Kind::Required { .. }
            | Kind::AdditionalProperties { .. }
            | Kind::Type { .. }
            | Kind::MinItems { .. }
            | Kind::MaxItems { .. }
    );
    let conditional = || error.evaluation_path().as_str().split('/').any(|keyword| matches!(keyword, "then" | "else"));
    at.starts_with(place) || (place.starts_with(at) && !about_outline) || conditional()
}

impl Violation {
    /// A value with `unknown` parts is not quoted, since the nulls that stand for them are not what was written.
    fn new(error: &ValidationError<'_>, root: &Value, unknown: &[Path]) -> Violation {
        const LONGEST_QUOTE: usize = 80;
        let path = follow_pointer(error.instance_path().as_str(), root);
        let message = match error.instance().to_string().len() {
            ..=LONGEST_QUOTE if !unknown.iter().any(|place| place.starts_with(&path)) => error.to_string(),
            _ => error.masked_with("the value").to_string(),
        };
        let absent = match error.kind() {
            Kind::Required { property } => property.as_str().map(str::to_owned),
            _ => None,
        };
        Violation { path, message, absent }
    }
}

/// A JSON Pointer does not say whether `0` is a key or an index; the value that it points into does.
fn follow_pointer(pointer: &str, root: &Value) -> Path {
    let mut value = Some(root);
    let segment = |token: &str| {
        let segment = match (value, token.parse()) {
            (Some(Value::Array(_)), Ok(index)) => Segment::Index(index),
            _ if !token.contains('~') => Segment::from(token),
            _ => Segment::Key(token.replace("~1", "/").replace("~0", "~")),
        };
        value = value.and_then(|value| segment.enter(value));
        segment
    };
    pointer.split('/').skip(1).map(segment).collect()
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.segments() {
            [] => f.write_str(&self.message),
            _ => write!(f, "`{}`: {}", self.path, self.message),
        }
    }
}

impl From<Value> for Schema {
    fn from(source: Value) -> Self {
        Schema(Arc::new(Compiled { source, validator: OnceLock::new() }))
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.as_value() == other.as_value()
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.as_value())
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Schema::from)
    }
}

impl JsonSchema for Schema {
    fn schema_name() -> Cow<'static, str> {
        "Schema".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> schemars::Schema {
        json_schema!({ "description": "A JSON Schema.", "type": ["object", "boolean"] })
    }
}
