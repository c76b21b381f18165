//! The smallest things that a goal or an action asks of the facts.

use std::fmt;

use planwright_engine_api::{Capability, EvalError, Expression, Reference, Scope, Template, Variable};

use super::state::Acting;
use crate::schedule::templates;

pub(super) enum Condition<'a> {
    /// One of the `&&` parts of an `achieved` or a `requires`.
    Holds(Expression),
    /// Such a part that names `input`, with the capability whose binding gives it.
    HoldsFor(Expression, &'a Capability),
    /// A fact without which something cannot be evaluated.
    Present(Reference),
}

impl<'a> Condition<'a> {
    pub(super) fn of_goal(achieved: &Expression) -> Vec<Self> {
        achieved.conjuncts().into_iter().flat_map(|part| Condition::of_part(part, None)).collect()
    }

    pub(super) fn of_action(capability: &'a Capability) -> Vec<Self> {
        let present = templates(capability).flat_map(Template::expressions).flat_map(Condition::needs);
        let parts = capability.requires.iter().flat_map(Expression::conjuncts);
        present.chain(parts.flat_map(|part| Condition::of_part(part, Some(capability)))).collect()
    }

    fn of_part(part: Expression, owner: Option<&'a Capability>) -> Vec<Self> {
        // A promise of one fact would pass `a + b > 0`, although the other is missing.
        let mut conditions = if part.references().count() > 1 { Condition::needs(&part) } else { Vec::new() };
        let names_input = part.references().any(|reference| reference.variable() == Variable::Input);
        conditions.push(match owner {
            Some(owner) if names_input => Condition::HoldsFor(part, owner),
            _ => Condition::Holds(part),
        });
        conditions
    }

    fn needs(expression: &Expression) -> Vec<Self> {
        let facts = expression.needs().into_iter().filter(|reference| reference.variable() == Variable::Context);
        facts.cloned().map(Condition::Present).collect()
    }

    /// Whether it holds, or depends on a value that only running can give.
    pub(super) fn may_hold(&self, facts: &dyn Scope) -> bool {
        let outcome = match self {
            Condition::Present(reference) => return !reference.is_missing(facts),
            Condition::Holds(part) => part.holds(facts),
            Condition::HoldsFor(part, owner) => part.holds(&Acting { facts, input: &owner.with.predict(facts) }),
        };
        matches!(outcome, Ok(true) | Err(EvalError::NotYetKnown(_)))
    }

    pub(super) fn references(&self) -> Vec<&Reference> {
        match self {
            Condition::Present(reference) => vec![reference],
            Condition::Holds(part) => part.references().collect(),
            Condition::HoldsFor(part, owner) => {
                let binding = owner.with.iter().flat_map(|(_, template)| template.expressions());
                binding.chain([part]).flat_map(Expression::references).collect()
            }
        }
    }

    /// Equal for conditions that are the same, whoever asks for them.
    pub(super) fn identity(&self) -> String {
        match self {
            Condition::Present(reference) => format!("present {reference}"),
            Condition::Holds(part) => format!("holds {part}"),
            Condition::HoldsFor(part, owner) => format!("for {} {part}", owner.name),
        }
    }
}

impl fmt::Display for Condition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Condition::Present(reference) => reference.fmt(f),
            Condition::Holds(part) | Condition::HoldsFor(part, _) => part.fmt(f),
        }
    }
}
