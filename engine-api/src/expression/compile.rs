//! From CEL text to a tree in which every reference is a numbered slot.
//!
//! With `steps.a.rows[0]` replaced by a slot, the interpreter is handed that one row and nothing around it, a missing
//! value is known by its full name, and the checker sees what an expression reads without running it.

use std::sync::OnceLock;

use cel::{
    common::ast::{CallExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators},
    parser::PrattParser,
};

use super::{interpreter, meter};
use crate::{Path, Reference, Segment, Variable, nearest};

/// The tree is walked by recursion, here and in the interpreter, which unoptimised takes 40 KB of stack a level.
const MAX_NESTING: usize = 40;
/// Bounds the tree that the parser can build, since even one that is refused is dropped by recursion.
const MAX_BYTES: usize = 4_096;

/// Types and function namespaces, which CEL itself resolves.
const BUILT_IN: &[&str] = &[
    "bool",
    "bytes",
    "double",
    "google",
    "int",
    "list",
    "lists",
    "map",
    "math",
    "null_type",
    "optional",
    "string",
    "strings",
    "type",
    "uint",
];

pub(super) struct Program {
    pub(super) tree: IdedExpr,
    pub(super) slots: Vec<Slot>,
    metered: OnceLock<Box<IdedExpr>>,
}

pub(super) struct Slot {
    /// What the tree calls it. CEL text cannot spell this name.
    pub(super) name: String,
    pub(super) reference: Reference,
    pub(super) access: Access,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// `a.b`
    Value,
    /// `has(a.b)`
    Presence,
    /// `a.?b`
    Optional,
}

impl Program {
    pub(super) fn compile(source: &str) -> Result<Program, String> {
        if source.trim_start().starts_with("${") {
            return Err("this is an expression already: leave out the `${` and `}`".to_owned());
        }
        if source.len() > MAX_BYTES {
            return Err(format!("it is longer than the limit of {MAX_BYTES} bytes"));
        }
        let parser = PrattParser::new().enable_optional_syntax(true).max_recursion_depth(MAX_NESTING as u16);
        let mut tree = parser.parse(source).map_err(|faults| {
            faults.errors.first().map_or_else(|| faults.to_string(), |first| first.msg.replace("Syntax error: ", ""))
        })?;
        let mut rewriter = Rewriter::default();
        rewriter.rewrite(&mut tree, 0)?;
        Ok(Program { tree, slots: rewriter.slots, metered: OnceLock::new() })
    }

    /// The tree as the interpreter runs it.
    pub(super) fn metered(&self) -> &IdedExpr {
        self.metered.get_or_init(|| Box::new(meter::instrument(&self.tree)))
    }

    pub(super) fn reads(&self) -> impl Iterator<Item = &Reference> {
        self.slots.iter().filter(|slot| slot.access == Access::Value).map(|slot| &slot.reference)
    }

    pub(super) fn as_reference(&self) -> Option<&Reference> {
        self.reads().next().filter(|_| matches!(self.tree.expr, Expr::Ident(_)))
    }
}

#[derive(Default)]
struct Rewriter {
    slots: Vec<Slot>,
    /// The names that enclosing macros bind, such as `x` in `list.map(x, …)`.
    locals: Vec<String>,
}

impl Rewriter {
    fn rewrite(&mut self, node: &mut IdedExpr, depth: usize) -> Result<(), String> {
        if depth > MAX_NESTING {
            return Err(format!("it nests more than {MAX_NESTING} levels deep"));
        }
        if let Some((reference, access)) = self.access(&node.expr) {
            let name = format!("#{}", self.slots.len());
            node.expr = Expr::Ident(name.clone());
            self.slots.push(Slot { name, reference, access });
            return Ok(());
        }
        let depth = depth + meter::levels(&node.expr);
        match &mut node.expr {
            Expr::Ident(name) => self.known(name),
            Expr::Select(select) => self.rewrite(&mut select.operand, depth),
            Expr::Call(call) => self.call(call, depth),
            Expr::List(list) => list.elements.iter_mut().try_for_each(|element| self.rewrite(element, depth)),
            Expr::Map(map) => map.entries.iter_mut().try_for_each(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => {
                    self.rewrite(&mut entry.key, depth)?;
                    self.rewrite(&mut entry.value, depth)
                }
                EntryExpr::StructField(field) => self.rewrite(&mut field.value, depth),
            }),
            Expr::Comprehension(fold) => {
                self.rewrite(&mut fold.iter_range, depth)?;
                self.rewrite(&mut fold.accu_init, depth)?;
                let outer = self.locals.len();
                self.locals.extend([&fold.iter_var, &fold.accu_var].into_iter().chain(&fold.iter_var2).cloned());
                for part in [&mut fold.loop_cond, &mut fold.loop_step, &mut fold.result] {
                    self.rewrite(part, depth)?;
                }
                self.locals.truncate(outer);
                Ok(())
            }
            Expr::Struct(message) => Err(format!("there is no type `{}`", message.type_name)),
            Expr::Literal(_) | Expr::Unspecified => Ok(()),
        }
    }

    fn call(&mut self, call: &mut CallExpr, depth: usize) -> Result<(), String> {
        let namespaced = matches!(call.target.as_deref(), Some(IdedExpr { expr: Expr::Ident(name), .. })
            if BUILT_IN.contains(&name.as_str()));
        let named = call.func_name.starts_with(|c: char| c.is_ascii_alphabetic());
        if named && !interpreter::has_function(call, namespaced) {
            return Err(format!("there is no function `{}`", call.func_name));
        }
        // Appending to a list keeps its operator, by which the interpreter recognises `map` and `filter`.
        let appends = call.args.iter().any(|arg| matches!(arg.expr, Expr::List(_)));
        if let Some(mixed) = interpreter::mixed_arithmetic(&call.func_name).filter(|_| !appends) {
            call.func_name = mixed.to_owned();
        }
        call.target.as_deref_mut().into_iter().chain(&mut call.args).try_for_each(|arg| self.rewrite(arg, depth))
    }

    fn known(&self, name: &str) -> Result<(), String> {
        if self.is_local(name) || BUILT_IN.contains(&name) {
            return Ok(());
        }
        Err(match nearest(name, Variable::ALL.iter().map(|variable| variable.name())) {
            Some(variable) => format!("there is no `{name}`; did you mean `{variable}`?"),
            None => format!("there is no `{name}`; write `context.{name}` for a fact, or `\"{name}\"` for text"),
        })
    }

    fn access(&self, expr: &Expr) -> Option<(Reference, Access)> {
        let (operand, last, access) = match expr {
            Expr::Select(select) if select.test => {
                (&select.operand.expr, select.field.as_str().into(), Access::Presence)
            }
            Expr::Call(CallExpr { func_name, args, .. })
                if matches!(func_name.as_str(), operators::OPT_SELECT | operators::OPT_INDEX) =>
            {
                (&args.first()?.expr, segment(&args.get(1)?.expr)?, Access::Optional)
            }
            _ => return Some((self.reference(expr)?, Access::Value)),
        };
        let Reference { variable, path } = self.reference(operand)?;
        Some((Reference { variable, path: path.join(last) }, access))
    }

    fn reference(&self, mut expr: &Expr) -> Option<Reference> {
        let mut backwards = Vec::new();
        loop {
            match expr {
                Expr::Select(select) if !select.test => {
                    backwards.push(select.field.as_str().into());
                    expr = &select.operand.expr;
                }
                Expr::Call(call) if call.func_name == operators::INDEX => {
                    backwards.push(segment(&call.args.get(1)?.expr)?);
                    expr = &call.args.first()?.expr;
                }
                Expr::Ident(name) if !self.is_local(name) => {
                    let variable = *Variable::ALL.iter().find(|variable| variable.name() == name)?;
                    return Some(Reference { variable, path: backwards.into_iter().rev().collect::<Path>() });
                }
                _ => return None,
            }
        }
    }

    fn is_local(&self, name: &str) -> bool {
        self.locals.iter().any(|local| local == name)
    }
}

fn segment(index: &Expr) -> Option<Segment> {
    match index {
        Expr::Literal(LiteralValue::String(key)) => Some(key.inner().into()),
        Expr::Literal(LiteralValue::Int(index)) => usize::try_from(*index.inner()).ok().map(Segment::Index),
        _ => None,
    }
}
