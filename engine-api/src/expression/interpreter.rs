//! Runs a compiled expression on the `cel` crate, with JSON values on both sides.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use cel::{
    Env, ExecutionError, Value as Cel,
    common::ast::{CallExpr, Expr, IdedExpr, LiteralValue, operators},
    extensions,
    objects::OptionalValue,
};
use serde_json::{Number, Value};

use super::compile::{Access, Program, Slot};
use crate::{EvalError, Scope};

type Operation = fn(Cel, Cel) -> Result<Cel, ExecutionError>;

/// CEL refuses `10 * 1.2`. These stand in for its operators, and first make a double of an int that meets one.
const MIXED: [(&str, &str, Operation); 4] = [
    (operators::ADD, "@add", |a, b| a + b),
    (operators::SUBSTRACT, "@subtract", |a, b| a - b),
    (operators::MULTIPLY, "@multiply", |a, b| a * b),
    (operators::DIVIDE, "@divide", |a, b| a / b),
];

static LIBRARY: LazyLock<cel::Context<'static, 'static>> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    for extension in [extensions::strings, extensions::lists, extensions::math] {
        env.add_extension(extension).expect("the standard extensions fit together");
    }
    let mut library = cel::Context::with_env(Arc::new(env));
    for (_, name, operation) in MIXED {
        let mixed = move |a: Cel, b: Cel| match (a, b) {
            (Cel::Int(a), b @ Cel::Float(_)) => operation(Cel::Float(a as f64), b),
            (a @ Cel::Float(_), Cel::Int(b)) => operation(a, Cel::Float(b as f64)),
            (a, b) => operation(a, b),
        };
        library.add_function(name, mixed).expect("CEL has no function of this name");
    }
    library
});

pub(super) fn run(
    program: &Program,
    scope: &dyn Scope,
    failed: impl Fn(String) -> EvalError,
) -> Result<Value, EvalError> {
    if let Some(reference) = program.as_reference() {
        return reference.resolve(scope, Value::clone);
    }
    // A slot with no value stays unbound, so that it is an error only if evaluation reaches it.
    let mut bindings = LIBRARY.new_inner_scope();
    let mut unbound = Vec::new();
    for slot in &program.slots {
        match fill(slot, scope) {
            Ok(value) => bindings.add_variable_from_value(slot.name.as_str(), value),
            Err(error) => unbound.push((slot.name.as_str(), error)),
        }
    }
    let error = match bindings.resolve(&program.tree) {
        Ok(value) => return to_json(&value).map_err(failed),
        Err(error) => error,
    };
    // A value that is still to come may yet decide an `||` or an `&&` whose other side is an error.
    let awaited = unbound.iter().find(|(_, error)| matches!(error, EvalError::NotYetKnown(_)));
    let reached = || match &error {
        ExecutionError::UndeclaredReference(name) => unbound.iter().find(|(slot, _)| slot == &name.as_str()),
        _ => None,
    };
    Err(awaited.or_else(reached).map_or_else(|| failed(explain(&error)), |(_, error)| error.clone()))
}

pub(super) fn mixed_arithmetic(operator: &str) -> Option<&'static str> {
    MIXED.iter().find(|(known, ..)| *known == operator).map(|(_, name, _)| *name)
}

/// The library cannot be asked for its functions, but calling one with nulls tells an unknown name from a bad fit.
pub(super) fn has_function(call: &CallExpr, namespaced: bool) -> bool {
    let null = || IdedExpr { id: 0, expr: Expr::Literal(LiteralValue::Null) };
    let probe = CallExpr {
        func_name: call.func_name.clone(),
        target: call.target.as_ref().map(|target| if namespaced { target.clone() } else { Box::new(null()) }),
        args: call.args.iter().map(|_| null()).collect(),
    };
    !matches!(
        LIBRARY.resolve(&IdedExpr { id: 0, expr: Expr::Call(probe) }),
        Err(ExecutionError::UndeclaredReference(_))
    )
}

fn fill(slot: &Slot, scope: &dyn Scope) -> Result<Cel, EvalError> {
    let optional = |value| Cel::Opaque(Arc::new(value));
    match slot.access {
        Access::Value => slot.reference.resolve(scope, to_cel),
        Access::Presence => match slot.reference.resolve(scope, |_| ()) {
            Ok(()) => Ok(Cel::Bool(true)),
            Err(EvalError::Missing(_)) => Ok(Cel::Bool(false)),
            Err(EvalError::NotYetKnown(awaited)) if awaited.is_promised(scope) => Ok(Cel::Bool(true)),
            Err(error) => Err(error),
        },
        Access::Optional => match slot.reference.resolve(scope, to_cel) {
            Ok(value) => Ok(optional(OptionalValue::of(value))),
            Err(EvalError::Missing(_)) => Ok(optional(OptionalValue::none())),
            Err(error) => Err(error),
        },
    }
}

fn explain(error: &ExecutionError) -> String {
    match error {
        ExecutionError::NoSuchKey(key) => format!("`{key}` is missing"),
        ExecutionError::UnsupportedBinaryOperator(_, a, b) => {
            format!("the operator does not work on {} and {}", a.type_of(), b.type_of())
        }
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => "division by zero".to_owned(),
        ExecutionError::Overflow(..) => "the result is too large".to_owned(),
        ExecutionError::IndexOutOfBounds(Cel::Int(index)) => format!("the list has no item {index}"),
        other => other.to_string(),
    }
}

fn to_cel(value: &Value) -> Cel {
    match value {
        Value::Null => Cel::Null,
        Value::Bool(truth) => Cel::Bool(*truth),
        Value::Number(number) => {
            let double = number.as_f64().unwrap_or(f64::NAN);
            let int = number.as_i64().or_else(|| whole(double)).map(Cel::Int);
            int.or_else(|| number.as_u64().map(Cel::UInt)).unwrap_or(Cel::Float(double))
        }
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => Cel::List(Arc::new(items.iter().map(to_cel).collect())),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.as_str(), to_cel(field))).collect::<HashMap<_, _>>().into()
        }
    }
}

fn to_json(value: &Cel) -> Result<Value, String> {
    Ok(match value {
        Cel::Null => Value::Null,
        Cel::Bool(truth) => Value::Bool(*truth),
        Cel::Int(int) => Value::from(*int),
        Cel::UInt(uint) => Value::from(*uint),
        Cel::Float(double) => match whole(*double) {
            Some(int) => Value::from(int),
            None => Number::from_f64(*double).ok_or_else(|| format!("the result is {double}, not a number"))?.into(),
        },
        Cel::String(text) => Value::from(text.as_str()),
        Cel::Timestamp(time) => Value::from(time.to_rfc3339()),
        Cel::Duration(length) => Value::from(format!("{}s", length.as_seconds_f64())),
        Cel::List(items) => items.iter().map(to_json).collect::<Result<_, _>>()?,
        Cel::Map(map) => {
            let fields = map.map.iter().map(|(key, field)| Ok((key.to_string(), to_json(field)?)));
            let mut fields = fields.collect::<Result<serde_json::Map<_, _>, String>>()?;
            fields.sort_keys();
            Value::Object(fields)
        }
        other => return Err(format!("the result is {}, which JSON cannot hold", other.type_of())),
    })
}

/// The value with every `2.0` as `2`, for comparing values by what they mean.
pub fn with_whole_numbers(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(with_whole_numbers).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key, with_whole_numbers(field))).collect(),
        plain => plain.as_f64().filter(|_| plain.is_f64()).and_then(whole).map_or_else(|| plain.clone(), Value::from),
    }
}

/// The int that a double stands for, where doubles still tell neighbouring ints apart.
fn whole(double: f64) -> Option<i64> {
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    (double.fract() == 0.0 && double.abs() <= EXACT).then_some(double as i64)
}
