//! Runs a compiled expression on the `cel` crate, with JSON values on both sides.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use cel::{
    Env, ExecutionError, FunctionContext, Value as Cel,
    common::{
        ast::{CallExpr, Expr, IdedExpr, LiteralValue, operators},
        types::{CelBool, CelDouble, CelInt, CelList, CelMap, CelNull, CelOptional, CelString, CelUInt},
        value::{CowVal, Val},
    },
    extensions,
};
use serde_json::{Number, Value};

use super::{
    compile::{Access, Program, Slot},
    meter::{self, TooCostly},
    price::{self, Weight},
};
use crate::{EvalError, Scope};

pub(super) type Answer<'c, 'v> = Result<CowVal<'c, 'v>, ExecutionError>;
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
    meter::add_functions(&mut library);
    price::add_functions(&mut library);
    library
});

/// Adds a function that takes its operands as the interpreter holds them, and so copies none.
pub(super) fn add_function<F>(library: &mut cel::Context<'static, 'static>, name: &str, function: F)
where
    F: for<'c, 'v> Fn(&mut FunctionContext<'c, 'v>) -> Answer<'c, 'v> + Send + Sync + 'static,
{
    type Function = dyn for<'c, 'v> Fn(&mut FunctionContext<'c, 'v>) -> Answer<'c, 'v> + Send + Sync;
    library.add_function(name, Box::new(function) as Box<Function>).expect("CEL has no function of this name");
}

pub(super) fn run(
    program: &Program,
    scope: &dyn Scope,
    failed: impl Fn(String) -> EvalError,
) -> Result<Value, EvalError> {
    if let Some(reference) = program.as_reference() {
        return reference.resolve(scope, Value::clone);
    }
    let result = meter::metered(|| compute(program, scope, &failed));
    price::forget_patterns();
    result.unwrap_or_else(|costly| Err(failed(costly.to_string())))
}

fn compute(program: &Program, scope: &dyn Scope, failed: impl Fn(String) -> EvalError) -> Result<Value, EvalError> {
    // A slot with no value stays unbound, so that it is an error only if evaluation reaches it.
    let mut bindings = LIBRARY.new_inner_scope();
    let mut unbound = Vec::new();
    for slot in &program.slots {
        match fill(slot, scope) {
            Ok(Ok(value)) => bindings.add_variable_as_val(slot.name.as_str(), value),
            Ok(Err(costly)) => return Err(failed(costly.to_string())),
            Err(error) => unbound.push((slot.name.as_str(), error)),
        }
    }
    let error = match bindings.resolve(program.metered()) {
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

pub(super) fn is_mixed_arithmetic(function: &str) -> bool {
    MIXED.iter().any(|(_, name, _)| *name == function)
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

/// A slot's value, unless it has none or the budget does not cover a copy of it.
fn fill(slot: &Slot, scope: &dyn Scope) -> Result<Result<Box<dyn Val>, TooCostly>, EvalError> {
    let copy = |value: &Value| meter::charge(Weight::of_json(value).to_copy()).map(|()| to_cel(value));
    match slot.access {
        Access::Value => slot.reference.resolve(scope, copy),
        Access::Presence => {
            let is_there = match slot.reference.resolve(scope, |_| ()) {
                Ok(()) => true,
                Err(EvalError::Missing(_)) => false,
                Err(EvalError::NotYetKnown(awaited)) if awaited.is_promised(scope) => true,
                Err(error) => return Err(error),
            };
            Ok(Ok(Box::new(CelBool::from(is_there))))
        }
        Access::Optional => match slot.reference.resolve(scope, copy) {
            Ok(value) => Ok(value.map(|value| Box::new(CelOptional::of(value)) as _)),
            Err(EvalError::Missing(_)) => Ok(Ok(Box::new(CelOptional::none()))),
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

fn to_cel(value: &Value) -> Box<dyn Val> {
    match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(truth) => Box::new(CelBool::from(*truth)),
        Value::Number(number) => {
            let double = number.as_f64().unwrap_or(f64::NAN);
            match (number.as_i64().or_else(|| whole(double)), number.as_u64()) {
                (Some(int), _) => Box::new(CelInt::from(int)),
                (None, Some(uint)) => Box::new(CelUInt::from(uint)),
                (None, None) => Box::new(CelDouble::from(double)),
            }
        }
        Value::String(text) => Box::new(CelString::from(text.clone())),
        Value::Array(items) => Box::new(CelList::from(Vec::from_iter(items.iter().map(to_cel)))),
        Value::Object(fields) => {
            let entries = fields.iter().map(|(key, field)| (key.clone().into(), to_cel(field)));
            Box::new(CelMap::from(entries.collect::<HashMap<_, _>>()))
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
#[doc(hidden)]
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
