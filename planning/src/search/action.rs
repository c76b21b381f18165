//! A capability with its binding as input: what it would write, and what keeps it from being planned.

use std::fmt;

use planwright_engine_api::{
    Capability, EvalError, FinishedStep, Prediction, Scope, Template, Violation, nests_too_deep,
};
use serde_json::Value;

use super::state::{Acting, Fact, Writes};
use crate::past;

pub(super) struct Action<'a> {
    pub(super) capability: &'a Capability,
    pub(super) cost: Cost,
    /// The facts that it reads, of those that anything writes.
    pub(super) reads: Vec<&'a str>,
    /// The conditions that it requires, by their numbers in the domain.
    pub(super) requires: Vec<usize>,
    /// The conditions that it might make true.
    pub(super) provides: Vec<usize>,
    /// What keeps it out of every plan. Such an action is kept only to be named in the reasons.
    pub(super) barred: Option<Obstacle>,
}

/// Billionths of a `cost` in the high bits and a count of steps in the low ones. So sums are exact, the shorter of two
/// plans that cost the same is the lesser, and no action is free.
pub(super) type Cost = u128;

/// The cost of a step whose capability has a `cost` of 0.
pub(super) const ONE_STEP: Cost = 1;

pub(super) fn cost_of(capability: &Capability) -> Cost {
    let billionths = (capability.effective_cost() * 1e9).round() as Cost;
    (billionths.min(1 << 70) << 28) + ONE_STEP
}

/// Why an action cannot be planned, even where its conditions hold.
#[derive(Clone)]
pub(super) enum Obstacle {
    OutOfScope,
    Failed,
    Done,
    Input(Violation),
    Unevaluable(EvalError),
    TooDeep,
}

/// What earlier plans have tried.
pub(super) struct History<'a> {
    /// Capabilities with the inputs on which they failed. Null stands for any.
    pub(super) failed: Vec<(&'a str, &'a Value)>,
    pub(super) done: &'a [FinishedStep],
}

impl<'a> Action<'a> {
    /// Its input and its writes, if nothing but its conditions could keep it from running on these facts.
    pub(super) fn attempt(
        &self,
        facts: &dyn Scope,
        history: &History<'_>,
    ) -> Result<(Prediction, Writes<'a>), Obstacle> {
        let capability = self.capability;
        let input = capability.with.predict(facts);
        if !input.unknown.is_empty() {
            capability.with.iter().try_for_each(|(_, template)| evaluable(template, facts))?;
        }
        if let Some(obstacle) = history.certain_obstacle(capability, &input) {
            return Err(obstacle);
        }
        if history.may_have_done(capability, &input) {
            return Err(Obstacle::Done);
        }
        let scope = Acting { facts, input: &input };
        let writes = self.writes(&scope);
        for ((_, template), (_, fact)) in capability.effects.iter().zip(&writes) {
            match fact {
                Fact::Known(value) if nests_too_deep(value) => return Err(Obstacle::TooDeep),
                Fact::Known(_) => {}
                Fact::Promised => evaluable(template, &scope)?,
            }
        }
        Ok((input, writes))
    }

    /// Its effects and then its `save`, in the order in which the engine writes them.
    pub(super) fn writes(&self, scope: &Acting<'_>) -> Writes<'a> {
        let Capability { effects, save, .. } = self.capability;
        let effects = effects.iter().map(|(key, value)| (key, value.render(scope).map_or(Fact::Promised, Fact::Known)));
        effects.chain(save.as_deref().map(|key| (key, Fact::Promised))).collect()
    }
}

impl History<'_> {
    /// What stands in an action's way whatever the unknown parts of its input turn out to be.
    pub(super) fn certain_obstacle(&self, capability: &Capability, input: &Prediction) -> Option<Obstacle> {
        let is_known = input.unknown.is_empty();
        let repeats = |failed: &Value| failed.is_null() || (is_known && *failed == input.value);
        if self.failed.iter().any(|&(target, failed)| target == capability.name.as_str() && repeats(failed)) {
            return Some(Obstacle::Failed);
        }
        if is_known && self.may_have_done(capability, input) {
            return Some(Obstacle::Done);
        }
        capability.input.iter().flat_map(|schema| schema.certain_violations(input)).next().map(Obstacle::Input)
    }

    /// Such a step would take the earlier result and write no effects. A second one would run, but to plan for that
    /// would undo the promise that a revision does not repeat a write.
    fn may_have_done(&self, capability: &Capability, input: &Prediction) -> bool {
        past::may_have_done(self.done, capability, input)
    }
}

/// Rendering stops at the first value that is still to come, which would hide an error after it. But only rendering
/// shows a result that is too large.
fn evaluable(template: &Template, scope: &dyn Scope) -> Result<(), Obstacle> {
    let parts = template.expressions().map(|expression| expression.evaluate(scope));
    parts.chain([template.render(scope)]).try_for_each(|result| match result {
        Ok(_) | Err(EvalError::NotYetKnown(_)) => Ok(()),
        Err(error) => Err(Obstacle::Unevaluable(error)),
    })
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Obstacle::OutOfScope => f.write_str("is not among the goal's `capabilities`"),
            Obstacle::Failed => f.write_str("has failed"),
            Obstacle::Done => f.write_str("has run already, and a write is not repeated"),
            Obstacle::Input(violation) => write!(f, "lacks a fitting input in its `with`: {violation}"),
            Obstacle::Unevaluable(error) => write!(f, "cannot be evaluated: {error}"),
            Obstacle::TooDeep => f.write_str("would write a value that nests too deep"),
        }
    }
}
