//! CEL expressions, and the templates that embed them.

mod compile;
mod conjuncts;
mod interpreter;
mod meter;
mod operands;
mod price;
mod scope;
mod template;

use std::{
    borrow::Cow,
    fmt,
    sync::{Arc, OnceLock},
};

use schemars::{JsonSchema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use compile::Program;
pub use interpreter::with_whole_numbers;
pub use scope::{BoundScope, Lookup, Reference, Scope, Variable};
pub use template::{Prediction, Template, TemplateMap};

/// A [CEL](https://cel.dev) expression, compiled once.
///
/// Faulty text is kept with its fault, which the checker reports beside every other problem of a definition.
///
/// ```
/// use planwright_engine_api::{Context, Expression};
/// use serde_json::json;
///
/// let mut context = Context::default();
/// context.insert("price", json!(10));
/// assert_eq!(Expression::new("context.price * 1.25").evaluate(&context)?, json!(12.5));
/// # Ok::<(), planwright_engine_api::EvalError>(())
/// ```
#[derive(Clone)]
pub struct Expression(Arc<Compiled>);

struct Compiled {
    source: String,
    /// Made on first use: to replay a case needs few of its definition's expressions.
    program: OnceLock<Result<Program, String>>,
}

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EvalError {
    /// It names something that is not there.
    #[error("`{0}` is missing")]
    Missing(Reference),
    /// It needs a value that only running can give. Only a planner's scope answers so.
    #[error("`{0}` is not known yet")]
    NotYetKnown(Reference),
    /// It is malformed, or an operation does not fit its values.
    #[error("`{expression}`: {reason}")]
    #[non_exhaustive]
    Failed {
        /// The text of the expression.
        expression: String,
        /// What went wrong.
        reason: String,
    },
}

impl Expression {
    /// The expression that has this text.
    pub fn new(source: impl Into<String>) -> Self {
        Expression(Arc::new(Compiled { source: source.into(), program: OnceLock::new() }))
    }

    /// The text, as written.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// The value of the expression. It reads from `scope` only what it names.
    pub fn evaluate(&self, scope: &dyn Scope) -> Result<Value, EvalError> {
        let program = self.program().as_ref().map_err(|fault| self.failed(fault.clone()))?;
        interpreter::run(program, scope, |reason| self.failed(reason))
    }

    /// Whether a condition is true. Any value but `true` and `false` is an error.
    pub fn holds(&self, scope: &dyn Scope) -> Result<bool, EvalError> {
        let value = self.evaluate(scope)?;
        value.as_bool().ok_or_else(|| self.failed(format!("a condition must be true or false, and this is {value}")))
    }

    /// Everything that the expression names.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.program().iter().flat_map(|program| &program.slots).map(|slot| &slot.reference)
    }

    /// Whether it names any part of a variable.
    pub fn names(&self, variable: Variable) -> bool {
        self.references().any(|reference| reference.variable == variable)
    }

    /// What the expression reads outright, as opposed to testing whether it is there.
    pub(crate) fn reads(&self) -> impl Iterator<Item = &Reference> {
        self.program().iter().flat_map(Program::reads)
    }

    /// The reference, if the expression is nothing more than one.
    pub fn as_reference(&self) -> Option<&Reference> {
        self.program().as_ref().ok()?.as_reference()
    }

    /// The text, or for a plain reference to a step the path under that step's new name.
    fn canonical(&self, rename: &dyn Fn(&str) -> String) -> String {
        match self.as_reference().map(|reference| (reference, reference.variable, reference.key())) {
            Some((reference, Variable::Steps, Some(step))) => format!("{}{:?}", rename(step), reference.rest()),
            Some((reference, ..)) => reference.to_string(),
            None => self.source().to_owned(),
        }
    }

    /// Why the text does not compile.
    pub(crate) fn fault(&self) -> Option<&str> {
        self.program().as_ref().err().map(String::as_str)
    }

    fn program(&self) -> &Result<Program, String> {
        self.0.program.get_or_init(|| Program::compile(&self.0.source))
    }

    fn malformed(source: &str, fault: &str) -> Self {
        Expression(Arc::new(Compiled { source: source.to_owned(), program: Err(fault.to_owned()).into() }))
    }

    fn failed(&self, reason: String) -> EvalError {
        EvalError::Failed { expression: brief(self.source().to_owned()), reason: brief(reason) }
    }
}

/// An error may quote a value of any size, and is stored.
fn brief(text: String) -> String {
    const LONGEST: usize = 4_096;
    if text.len() > LONGEST { format!("{}…", &text[..text.floor_char_boundary(LONGEST)]) } else { text }
}

impl From<&str> for Expression {
    fn from(source: &str) -> Self {
        Expression::new(source)
    }
}

impl From<String> for Expression {
    fn from(source: String) -> Self {
        Expression::new(source)
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source()
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.source())
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}

impl Serialize for Expression {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.source())
    }
}

impl<'de> Deserialize<'de> for Expression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(source) => Ok(Expression::new(source)),
            // YAML reads `when: true` as a boolean before CEL can.
            Value::Bool(truth) => Ok(Expression::new(truth.to_string())),
            other => Err(de::Error::custom(format!("expected an expression such as `context.n > 0`, found {other}"))),
        }
    }
}

impl JsonSchema for Expression {
    fn schema_name() -> Cow<'static, str> {
        "Expression".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> schemars::Schema {
        json_schema!({ "description": "A CEL expression.", "type": ["string", "boolean"] })
    }
}
