//! The seam for rules that CEL cannot say.

use planwright_engine_api::{AgentName, Capability, Context, GoalName, Rating, StepId};
use serde_json::Value;

use crate::BoxError;

/// Judges every action just before it runs, whoever proposed it, and again after an approval.
///
/// It runs inside the kernel, so it must be quick and must not block. The strictest of all guards and policy rules
/// wins. An error or a panic denies the action.
///
/// A function that cannot fail is one:
///
/// ```
/// use planwright_common_spi::{Action, Ruling};
///
/// fn no_shouting(action: &Action<'_>) -> Ruling {
///     match action.input["text"].as_str() {
///         Some(text) if text.ends_with("!!!") => Ruling::Deny("it shouts".into()),
///         _ => Ruling::Allow,
///     }
/// }
/// # let _: &dyn planwright_common_spi::Guard = &no_shouting;
/// ```
pub trait Guard: Send + Sync {
    /// What it has to say about one action.
    fn judge(&self, action: &Action<'_>) -> Result<Ruling, BoxError>;
}

/// An action that is about to run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Action<'a> {
    /// What it does.
    pub capability: &'a Capability,
    /// With what.
    pub input: &'a Value,
    /// The step, by its full id.
    pub step: &'a StepId,
    /// The goal that it serves, or `message N`.
    pub goal: &'a GoalName,
    /// The agent that acts.
    pub agent: &'a AgentName,
    /// The facts.
    pub context: &'a Context,
    /// The highest rating that a classifier has given it. To the classifiers themselves it is `Low`.
    pub rating: Rating,
}

/// What a guard says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ruling {
    /// It has no objection. This lifts nothing that another guard or the policy says.
    Allow,
    /// The action waits for approval, for this reason.
    Hold(String),
    /// The action fails, for this reason.
    Deny(String),
}

impl<'a> Action<'a> {
    /// Describes the action.
    pub fn new(
        capability: &'a Capability,
        input: &'a Value,
        step: &'a StepId,
        goal: &'a GoalName,
        agent: &'a AgentName,
        context: &'a Context,
    ) -> Self {
        Action { capability, input, step, goal, agent, context, rating: Rating::Low }
    }
}

impl<F: Fn(&Action<'_>) -> Ruling + Send + Sync> Guard for F {
    fn judge(&self, action: &Action<'_>) -> Result<Ruling, BoxError> {
        Ok(self(action))
    }
}
