//! Holds one evaluation to a budget, since the `cel` crate has no such thing.
//!
//! The interpreter runs a copy of the tree in which each operand is wrapped in a call that charges for what is about to
//! be done with it. So a large value is paid for before it is copied, and a loop before it runs.

use std::{cell::Cell, mem};

use cel::{
    ExecutionError, FunctionContext,
    common::{
        ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators},
        types::{CelInt, Kind},
        value::CowVal,
    },
};

use super::{
    interpreter::{Answer, add_function, is_mixed_arithmetic},
    price::{self, Weight},
};

/// About 12 million operations, or 3 million values or 200 MB of text copied.
const MAX_COST: u64 = 100_000_000;

thread_local! {
    /// The interpreter hands its functions nothing of the caller's, and never leaves its thread.
    static SPENT: Cell<u64> = const { Cell::new(0) };
}

/// The budget has been spent.
#[derive(Debug, thiserror::Error)]
#[error("it costs more than the limit of {MAX_COST}; leave heavy work to a worker")]
pub(super) struct TooCostly;

impl From<TooCostly> for ExecutionError {
    fn from(error: TooCostly) -> Self {
        ExecutionError::function_error("cost", error)
    }
}

/// What an evaluation gives, unless it went over the budget: `||` and `exists` would overlook that, as any error.
pub(super) fn metered<T>(evaluate: impl FnOnce() -> T) -> Result<T, TooCostly> {
    let outer = SPENT.replace(0);
    let result = evaluate();
    if SPENT.replace(outer) > MAX_COST { Err(TooCostly) } else { Ok(result) }
}

pub(super) fn charge(cost: u64) -> Result<(), TooCostly> {
    SPENT.set(SPENT.get().saturating_add(cost));
    if SPENT.get() > MAX_COST { Err(TooCostly) } else { Ok(()) }
}

/// What is done with an operand. CEL text cannot spell the names of the functions that charge for it.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// It is handed on, or one part of it is picked.
    Pass,
    /// Its size is taken, which only for text means reading it.
    Measure,
    /// Something is sought in it, which a map finds at once.
    Search,
    Read,
    Copy,
}

const LOOP: &str = "@loop";

impl Use {
    const ALL: [Use; 5] = [Use::Pass, Use::Measure, Use::Search, Use::Read, Use::Copy];

    fn name(self) -> &'static str {
        match self {
            Use::Pass => "@pass",
            Use::Measure => "@measure",
            Use::Search => "@search",
            Use::Read => "@read",
            Use::Copy => "@copy",
        }
    }

    fn of_operand(function: &str, position: usize) -> Use {
        use operators::{
            ADD, CONDITIONAL, EQUALS, IN, INDEX, LOGICAL_AND, LOGICAL_OR, NOT_EQUALS, OPT_INDEX, OPT_SELECT,
        };
        match (function, position) {
            (CONDITIONAL | LOGICAL_AND | LOGICAL_OR, _) | (INDEX | OPT_INDEX | OPT_SELECT, 0) => Use::Pass,
            // A comparison reads no more of one side than there is of the other.
            (EQUALS | NOT_EQUALS, 0) => Use::Pass,
            (IN, 1) => Use::Search,
            ("size", _) => Use::Measure,
            _ if function == ADD || is_mixed_arithmetic(function) => Use::Copy,
            _ => Use::Read,
        }
    }

    fn cost(self, value: &CowVal<'_, '_>) -> u64 {
        let weight = || Weight::of(value.as_ref());
        match (self, value.get_type().kind()) {
            (_, kind) if !matches!(kind, Kind::String | Kind::Bytes | Kind::List | Kind::Map | Kind::Opaque) => 0,
            // It has just been made, and nothing may have paid for that.
            _ if value.is_owned() => weight().to_copy(),
            (Use::Pass, _) | (Use::Measure, Kind::List | Kind::Map) | (Use::Search, Kind::Map) => 0,
            (Use::Measure | Use::Search | Use::Read, _) => weight().to_read(),
            (Use::Copy, _) => weight().to_copy(),
        }
    }
}

pub(super) fn add_functions(library: &mut cel::Context<'static, 'static>) {
    for purpose in Use::ALL {
        add_function(library, purpose.name(), move |call| {
            // `all` and `exists` go on after an error, and even to weigh a value takes time.
            charge(0)?;
            charge(purpose.cost(&call.args[0]))?;
            Ok(call.args.swap_remove(0))
        });
    }
    add_function(library, LOOP, begin_loop);
}

/// Each pass takes a copy of its item, but only one of those is held at a time.
fn begin_loop<'c, 'v>(call: &mut FunctionContext<'c, 'v>) -> Answer<'c, 'v> {
    let per_pass = call.args[1].downcast_ref::<CelInt>().map_or(0, |cost| cost.inner().unsigned_abs());
    let range = call.args.swap_remove(0);
    charge(0)?;
    charge(Use::Pass.cost(&range))?;
    if let Some(mut items) = range.as_iterable().map(|range| range.iter()) {
        let mut largest = 0;
        while let Some(weight) = items.next().map(Weight::of) {
            charge(per_pass + weight.to_read())?;
            largest = largest.max(weight.to_copy());
        }
        charge(largest)?;
    }
    Ok(range)
}

/// The same tree, paying its way.
pub(super) fn instrument(tree: &IdedExpr) -> IdedExpr {
    let mut tree = tree.clone();
    operand(&mut tree, Use::Copy);
    tree
}

/// How many levels a node takes in that tree.
pub(super) fn levels(expr: &Expr) -> usize {
    if is_operator(expr) { 1 } else { 2 }
}

/// An operator makes no more than its operands have paid for, so it needs no wrapping.
fn is_operator(expr: &Expr) -> bool {
    use operators::{INDEX, OPT_INDEX, OPT_SELECT};
    let Expr::Call(CallExpr { func_name, .. }) = expr else { return false };
    !func_name.starts_with(char::is_alphabetic) && ![INDEX, OPT_INDEX, OPT_SELECT].contains(&func_name.as_str())
}

/// Makes a node pay for its use. Like those below, it answers what its operations cost, whatever their values.
fn operand(node: &mut IdedExpr, purpose: Use) -> u64 {
    match &mut node.expr {
        Expr::Literal(literal) => price::OPERATION + purpose.cost(&literal.to_val()),
        Expr::Ident(_) if purpose == Use::Pass => price::OPERATION,
        Expr::Call(call) if call.func_name == operators::CONDITIONAL => {
            price::OPERATION + call.args.iter_mut().map(|part| operand(part, purpose)).sum::<u64>()
        }
        expr if is_operator(expr) => parts(node),
        _ => {
            let cost = parts(node);
            wrap(node, purpose.name(), None);
            cost
        }
    }
}

/// A place in a list or a map takes memory, even for a scalar.
fn entry(node: &mut IdedExpr) -> u64 {
    Weight::SCALAR.to_copy() + operand(node, Use::Copy)
}

fn parts(node: &mut IdedExpr) -> u64 {
    price::OPERATION
        + match &mut node.expr {
            // A chain of plain names is looked up as one, since it may be that of a type.
            Expr::Select(select) if is_name(&select.operand.expr) => parts(&mut select.operand),
            Expr::Select(select) => operand(&mut select.operand, Use::Pass),
            Expr::Call(call) => operands(call),
            Expr::List(list) => list.elements.iter_mut().map(entry).sum(),
            Expr::Map(map) => {
                let entries = map.entries.iter_mut().map(|pair| match &mut pair.expr {
                    EntryExpr::MapEntry(it) => entry(&mut it.key) + entry(&mut it.value),
                    EntryExpr::StructField(field) => entry(&mut field.value),
                });
                entries.sum()
            }
            Expr::Comprehension(fold) => passes(fold),
            Expr::Ident(_) | Expr::Literal(_) | Expr::Struct(_) | Expr::Unspecified => 0,
        }
}

fn operands(call: &mut CallExpr) -> u64 {
    const NAMESPACES: [&str; 4] = ["lists", "math", "optional", "strings"];
    price::intercept(call);
    let is_namespace = |target: &IdedExpr| matches!(&target.expr, Expr::Ident(name) if NAMESPACES.contains(&&**name));
    let all = call.target.as_deref_mut().filter(|target| !is_namespace(target)).into_iter().chain(&mut call.args);
    let cost = all.enumerate().map(|(position, node)| operand(node, Use::of_operand(&call.func_name, position))).sum();
    // A function such as `lists.range` can make much of literals, and only an operand can keep it from being called.
    if let ([first @ IdedExpr { expr: Expr::Literal(_), .. }, ..], true) =
        (call.args.as_mut_slice(), call.func_name.starts_with(char::is_alphabetic))
    {
        wrap(first, Use::Pass.name(), None);
    }
    cost
}

fn passes(fold: &mut ComprehensionExpr) -> u64 {
    let per_pass = parts(&mut fold.loop_cond) + step(&mut fold.loop_step, &fold.accu_var);
    let once = parts(&mut fold.iter_range) + parts(&mut fold.accu_init) + parts(&mut fold.result);
    let per_pass = IdedExpr { id: 0, expr: Expr::Literal(LiteralValue::Int(per_pass.cast_signed().into())) };
    wrap(&mut fold.iter_range, LOOP, Some(per_pass));
    once
}

/// The interpreter knows each macro by how its step treats the accumulator, so that shape is left as it is.
fn step(node: &mut IdedExpr, accumulator: &str) -> u64 {
    let is_accumulator = |node: &IdedExpr| matches!(&node.expr, Expr::Ident(name) if name == accumulator);
    let Expr::Call(call) = &mut node.expr else { return parts(node) };
    price::OPERATION
        + match call.args.as_mut_slice() {
            [guard, then, otherwise] if is_accumulator(otherwise) => {
                operand(guard, Use::Pass) + step(then, accumulator)
            }
            [first, second] if is_accumulator(first) && matches!(second.expr, Expr::List(_)) => parts(second),
            [first, second] if is_accumulator(first) => operand(second, Use::Pass),
            _ => operands(call),
        }
}

fn is_name(expr: &Expr) -> bool {
    match expr {
        Expr::Select(select) => is_name(&select.operand.expr),
        other => matches!(other, Expr::Ident(_)),
    }
}

fn wrap(node: &mut IdedExpr, function: &str, argument: Option<IdedExpr>) {
    let args = [mem::take(node)].into_iter().chain(argument).collect();
    node.expr = Expr::Call(CallExpr { func_name: function.to_owned(), target: None, args });
}
