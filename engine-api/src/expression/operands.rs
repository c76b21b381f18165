//! What an expression does with the values that it names, for the checker's warnings.

use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};

use super::interpreter::mixed_arithmetic;
use crate::{Expression, Reference};

impl Expression {
    /// The texts that it compares with a reference, by `==`, `!=` or `in [ … ]`.
    pub fn compared_texts(&self) -> Vec<(&Reference, &str)> {
        let mut found = Vec::new();
        for call in self.calls() {
            let (named, others) = match (call.func_name.as_str(), call.args.as_slice()) {
                (operators::EQUALS | operators::NOT_EQUALS, both) => (both, both),
                (operators::IN, [_, list]) => match &list.expr {
                    Expr::List(list) => (&call.args[..1], list.elements.as_slice()),
                    _ => continue,
                },
                _ => continue,
            };
            let reference = named.iter().find_map(|operand| self.slot(&operand.expr));
            found.extend(others.iter().filter_map(|other| match &other.expr {
                Expr::Literal(LiteralValue::String(text)) => Some((reference?, text.inner())),
                _ => None,
            }));
        }
        found
    }

    /// The references that it compares by `<`, `<=`, `>` or `>=`.
    pub(crate) fn ordered(&self) -> impl Iterator<Item = &Reference> {
        const ORDERINGS: [&str; 4] =
            [operators::LESS, operators::LESS_EQUALS, operators::GREATER, operators::GREATER_EQUALS];
        let calls = self.calls().into_iter().filter(|call| ORDERINGS.contains(&call.func_name.as_str()));
        calls.flat_map(|call| &call.args).filter_map(|operand| self.slot(&operand.expr))
    }

    /// The references that it cannot do without, and whose variable's key must not be null: it reaches into that value,
    /// or computes with it.
    pub(crate) fn trips_on_null(&self) -> Vec<&Reference> {
        use operators::{ADD, DIVIDE, GREATER, GREATER_EQUALS, LESS, LESS_EQUALS, LOGICAL_NOT, MULTIPLY, SUBSTRACT};
        const STRICT: [&str; 10] =
            ["size", ADD, SUBSTRACT, MULTIPLY, DIVIDE, LESS, LESS_EQUALS, GREATER, GREATER_EQUALS, LOGICAL_NOT];
        let is_strict = |name: &str| STRICT.iter().any(|&it| name == it || mixed_arithmetic(it) == Some(name));
        let calls = self.calls().into_iter().filter(|call| is_strict(&call.func_name));
        let operands = calls.flat_map(|call| call.target.as_deref().into_iter().chain(&call.args));
        let computed: Vec<&Reference> = operands.filter_map(|operand| self.slot(&operand.expr)).collect();
        self.needs().into_iter().filter(|it| !it.rest().is_empty() || computed.contains(it)).collect()
    }

    fn slot(&self, expr: &Expr) -> Option<&Reference> {
        let Expr::Ident(name) = expr else { return None };
        self.program().as_ref().ok()?.slots.iter().find(|slot| slot.name == *name).map(|slot| &slot.reference)
    }

    /// Every operator and function in it, from left to right.
    fn calls(&self) -> Vec<&CallExpr> {
        let (mut calls, mut pending) = (Vec::new(), Vec::from_iter(self.program().iter().map(|it| &it.tree)));
        while let Some(node) = pending.pop() {
            match &node.expr {
                Expr::Call(call) => {
                    calls.push(call);
                    pending.extend(call.target.as_deref().into_iter().chain(&call.args).rev());
                }
                Expr::Select(select) => pending.push(&select.operand),
                Expr::List(list) => pending.extend(list.elements.iter().rev()),
                Expr::Map(map) => pending.extend(map.entries.iter().rev().map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => &entry.value,
                    EntryExpr::StructField(field) => &field.value,
                })),
                Expr::Comprehension(fold) => pending.extend([&fold.loop_step, &fold.iter_range]),
                Expr::Ident(_) | Expr::Struct(_) | Expr::Literal(_) | Expr::Unspecified => {}
            }
        }
        calls
    }
}
