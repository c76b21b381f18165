//! What a planner can tell of an expression without its values: its `&&` parts, and what it cannot do without.

use cel::common::ast::{EntryExpr, Expr, operators};

use super::compile::{Access, Program};
use crate::{EvalError, Expression, Reference, Scope};

impl Expression {
    /// The parts of a condition that `&&` joins, as written. It is true exactly when all of them are.
    ///
    /// ```
    /// use planwright_engine_api::Expression;
    ///
    /// let parts = |source| Vec::from_iter(Expression::new(source).conjuncts().iter().map(ToString::to_string));
    /// assert_eq!(parts("(context.a && context.b) && context.c == '&&'"), ["context.a", "context.b", "context.c == '&&'"]);
    /// assert_eq!(parts("context.a && context.b || context.c"), ["context.a && context.b || context.c"]);
    /// ```
    pub fn conjuncts(&self) -> Vec<Expression> {
        let (mut parts, mut pending) = (Vec::new(), vec![self.clone()]);
        while let Some(expression) = pending.pop() {
            match expression.halves() {
                Some((left, right)) => pending.extend([right, left]),
                None => parts.push(expression),
            }
        }
        parts
    }

    /// The references that it reads whatever their values are, so that it has no value if one is missing.
    ///
    /// ```
    /// use planwright_engine_api::Expression;
    ///
    /// let total = Expression::new("context.price + (has(context.tip) ? context.tip : 0)");
    /// assert_eq!(Vec::from_iter(total.needs().iter().map(ToString::to_string)), ["context.price"]);
    /// ```
    pub fn needs(&self) -> Vec<&Reference> {
        let Ok(Program { tree, slots, .. }) = self.program() else { return Vec::new() };
        let (mut names, mut pending) = (Vec::new(), vec![tree]);
        while let Some(node) = pending.pop() {
            match &node.expr {
                Expr::Ident(name) => names.push(name),
                Expr::Select(select) => pending.push(&select.operand),
                Expr::Call(call) => match call.func_name.as_str() {
                    operators::LOGICAL_AND | operators::LOGICAL_OR => {}
                    operators::CONDITIONAL => pending.extend(call.args.first()),
                    "or" | "orValue" => pending.extend(call.target.as_deref()),
                    _ => pending.extend(call.target.as_deref().into_iter().chain(&call.args)),
                },
                Expr::List(list) => pending.extend(&list.elements),
                Expr::Map(map) => map.entries.iter().for_each(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => pending.extend([&entry.key, &entry.value]),
                    EntryExpr::StructField(field) => pending.push(&field.value),
                }),
                Expr::Comprehension(fold) => pending.push(&fold.iter_range),
                Expr::Struct(_) | Expr::Literal(_) | Expr::Unspecified => {}
            }
        }
        let needed = slots.iter().filter(|slot| slot.access == Access::Value && names.contains(&&slot.name));
        needed.map(|slot| &slot.reference).collect()
    }

    /// The tree keeps no text, so the parser judges where to cut: at an `&&` inside a string, a comment or brackets,
    /// what stands before it is no expression.
    fn halves(&self) -> Option<(Expression, Expression)> {
        let root = &self.program().as_ref().ok()?.tree.expr;
        if !matches!(root, Expr::Call(call) if call.func_name == operators::LOGICAL_AND) {
            return None;
        }
        let mut text = self.source().trim();
        loop {
            let mut cuts = text.match_indices("&&").map(|(at, and)| (&text[..at], &text[at + and.len()..]));
            if let Some((left, right)) = cuts.find(|(left, _)| Program::compile(&format!("[{left}]")).is_ok()) {
                let (left, right) = (Expression::new(left.trim()), Expression::new(right.trim()));
                return (left.fault().is_none() && right.fault().is_none()).then_some((left, right));
            }
            text = text.strip_prefix('(')?.strip_suffix(')')?.trim();
        }
    }
}

impl Reference {
    /// Whether it is certain not to be there. A value that is still to come is not missing.
    pub fn is_missing(&self, scope: &dyn Scope) -> bool {
        matches!(self.resolve(scope, |_| ()), Err(EvalError::Missing(_)))
    }
}
