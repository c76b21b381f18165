//! What values cost, and the functions that can do far more than read their operands once.

use std::{cell::RefCell, ops::Add};

use cel::{
    ExecutionError, FunctionContext, Value as Cel,
    common::{
        ast::{CallExpr, Expr, IdedExpr, LiteralValue},
        types::{CelBool, CelBytes, CelList, CelMap, CelOptional, CelString},
        value::{CowVal, Val},
    },
};
use regex_automata::meta::Regex;
use serde_json::Value;

use super::{
    interpreter::{Answer, add_function},
    meter::charge,
};

/// One node of the tree, in one pass of a loop.
pub(super) const OPERATION: u64 = 8;

/// How much there is of a value.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    values: u64,
    bytes: u64,
}

impl Weight {
    pub(super) const SCALAR: Weight = Weight { values: 1, bytes: 0 };
    /// Even the smallest table has room for several entries.
    const MAP: Weight = Weight { values: 3, bytes: 0 };

    pub(super) fn of(value: &dyn Val) -> Weight {
        if let Some(list) = value.downcast_ref::<CelList>() {
            list.inner().iter().fold(Weight::SCALAR, |sum, item| sum + Weight::of(item.as_ref()))
        } else if let Some(map) = value.downcast_ref::<CelMap>() {
            map.inner().iter().fold(Weight::MAP, |sum, (key, it)| sum + Weight::of(key.inner()) + Weight::of(&**it))
        } else if let Some(present) = value.downcast_ref::<CelOptional>().and_then(CelOptional::option) {
            Weight::SCALAR + Weight::of(present)
        } else {
            Weight::of_bytes(value.downcast_ref::<CelBytes>().map_or(text(value).as_bytes(), CelBytes::inner))
        }
    }

    pub(super) fn of_json(value: &Value) -> Weight {
        let entry = |(key, field): (&String, _)| Weight::of_bytes(key.as_bytes()) + Weight::of_json(field);
        match value {
            Value::Array(items) => items.iter().map(Weight::of_json).fold(Weight::SCALAR, Add::add),
            Value::Object(fields) => fields.iter().map(entry).fold(Weight::MAP, Add::add),
            scalar => Weight::of_bytes(scalar.as_str().unwrap_or_default().as_bytes()),
        }
    }

    fn of_bytes(bytes: &[u8]) -> Weight {
        Weight { values: 1, bytes: bytes.len() as u64 }
    }

    /// Reading takes only time.
    pub(super) fn to_read(self) -> u64 {
        self.values + self.bytes / 16
    }

    /// A copy may be kept, so this price is what bounds the memory.
    pub(super) fn to_copy(self) -> u64 {
        self.values * 32 + self.bytes / 2
    }
}

impl Add for Weight {
    type Output = Weight;

    fn add(self, other: Weight) -> Weight {
        Weight { values: self.values + other.values, bytes: self.bytes + other.bytes }
    }
}

/// The cost of a call, from its target and its arguments.
type Price = fn(&dyn Val, &[CowVal<'_, '_>]) -> u64;

const DEAR: [(&str, Price); 7] = [
    ("distinct", |list, _| length(list) * Weight::of(list).to_read() / 2),
    // A number can take hundreds of digits.
    ("format", |_, args| 8 * args.iter().map(|list| Weight::of(list.as_ref()).to_copy()).sum::<u64>()),
    ("indexOf", search),
    ("lastIndexOf", search),
    ("join", |list, args| Weight { values: 1, bytes: length(list) * argument(args, 0).len() as u64 }.to_copy()),
    ("replace", |it, args| Weight { values: 1, bytes: places(it, args) * argument(args, 1).len() as u64 }.to_copy()),
    ("split", |it, args| Weight { values: places(it, args), bytes: 0 }.to_copy()),
];
const PRICED: &str = "@priced";
const MATCHES: &str = "@matches";

/// Has a call of such a function go by way of one that charges for it first.
pub(super) fn intercept(call: &mut CallExpr) {
    let name = IdedExpr { id: 0, expr: Expr::Literal(LiteralValue::String(call.func_name.clone().into())) };
    if call.func_name == "matches" && call.target.iter().len() + call.args.len() == 2 {
        call.args.splice(..0, call.target.take().map(|target| *target));
        call.func_name = MATCHES.to_owned();
    } else if let Some(target) = call.target.take_if(|_| DEAR.iter().any(|(dear, _)| *dear == call.func_name)) {
        call.args.splice(..0, [name, *target]);
        call.func_name = PRICED.to_owned();
    }
}

pub(super) fn add_functions(library: &mut cel::Context<'static, 'static>) {
    add_function(library, PRICED, priced);
    add_function(library, MATCHES, matches);
}

/// The library's functions can be reached only through a tree, so this makes one of the operands that it has.
fn priced<'c, 'v>(call: &mut FunctionContext<'c, 'v>) -> Answer<'c, 'v> {
    let func_name = text(call.args.remove(0).as_ref()).to_owned();
    for (_, price) in DEAR.iter().filter(|(dear, _)| *dear == func_name) {
        charge(price(call.args[0].as_ref(), &call.args[1..]))?;
    }
    let (mut scope, mut args) = (call.ptx.new_inner_scope(), Vec::new());
    for (position, value) in call.args.drain(..).enumerate() {
        charge(Weight::of(value.as_ref()).to_copy())?;
        let name = format!("@{position}");
        scope.add_variable_as_val(&name, value.into_owned());
        args.push(IdedExpr { id: 0, expr: Expr::Ident(name) });
    }
    let target = Some(Box::new(args.remove(0)));
    let tree = IdedExpr { id: 0, expr: Expr::Call(CallExpr { func_name, target, args }) };
    Cel::resolve_val(&tree, &scope).map(|result| CowVal::Owned(result.into_owned()))
}

/// The library's own `matches` compiles its pattern on every call, and does not tell how large that came out.
fn matches<'c, 'v>(call: &mut FunctionContext<'c, 'v>) -> Answer<'c, 'v> {
    let [Some(text), Some(pattern)] = [0, 1].map(|position| call.args[position].downcast_ref::<CelString>()) else {
        return Err(ExecutionError::function_error("matches", "it needs a text and a pattern"));
    };
    let found = PATTERNS.with_borrow_mut(|compiled| {
        let known = compiled.iter().position(|(source, _)| source == pattern.inner());
        let place = known.map_or_else(|| compile(pattern.inner(), compiled), Ok)?;
        let regex = &compiled[place].1;
        // At worst each byte of the text meets each state of the pattern.
        charge(place as u64 + text.inner().len() as u64 * (1 + regex.memory_usage() as u64 / 8_192))?;
        Ok::<_, ExecutionError>(regex.is_match(text.inner()))
    })?;
    Ok(CowVal::owned(CelBool::from(found)))
}

thread_local! {
    /// The patterns of the evaluation that is under way.
    static PATTERNS: RefCell<Vec<(String, Regex)>> = const { RefCell::new(Vec::new()) };
}

/// An evaluation must cost the same whatever came before it, or a case could not be repeated.
pub(super) fn forget_patterns() {
    PATTERNS.take();
}

/// Adds a pattern to those that are compiled, and answers its place.
fn compile(pattern: &str, compiled: &mut Vec<(String, Regex)>) -> Result<usize, ExecutionError> {
    const MAX_BYTES: usize = 4_096;
    /// The most that the regex crate builds before it gives up, which a faulty pattern may have come to.
    const LARGEST: u64 = 10 << 20;
    let refuse = |why: String| ExecutionError::function_error("matches", why);
    if pattern.len() > MAX_BYTES {
        return Err(refuse(format!("the pattern is longer than the limit of {MAX_BYTES} bytes")));
    }
    let regex = Regex::new(pattern);
    charge(1_000 * pattern.len() as u64 + regex.as_ref().map_or(LARGEST, |regex| regex.memory_usage() as u64))?;
    let regex = regex.map_err(|error| match error.syntax_error() {
        Some(fault) => refuse(fault.to_string()),
        None => refuse(format!("the compiled pattern is larger than the limit of {} MiB", LARGEST >> 20)),
    })?;
    compiled.push((pattern.to_owned(), regex));
    Ok(compiled.len() - 1)
}

/// The library compares what is sought with the text at every place, at four bytes a character.
fn search(within: &dyn Val, args: &[CowVal<'_, '_>]) -> u64 {
    text(within).len() as u64 * (2 + argument(args, 0).len() as u64 / 16)
}

/// How often the first argument occurs in a text.
fn places(within: &dyn Val, args: &[CowVal<'_, '_>]) -> u64 {
    text(within).matches(argument(args, 0)).count() as u64
}

/// An operand of the wrong type counts as empty, here and below: the function itself will refuse it.
fn argument<'a>(args: &'a [CowVal<'_, '_>], position: usize) -> &'a str {
    args.get(position).map_or("", |value| text(value.as_ref()))
}

fn text(value: &dyn Val) -> &str {
    value.downcast_ref::<CelString>().map_or("", CelString::inner)
}

fn length(value: &dyn Val) -> u64 {
    value.downcast_ref::<CelList>().map_or(0, |list| list.inner().len() as u64)
}
