//! Choosing among a capability's workers.

use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{Capability, Definition, Expression, Period};

/// How one of several workers is chosen. Each signal scores each of them from 0 to 1, and the best weighted mean wins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Routing {
    /// The weight of each signal; 0 turns it off. Built in are `skills`, `workload`, `record`, `personality`, `similar`
    /// and `trust`. By default `trust` has 0, and every other signal 1.
    #[serde(skip_serializing_if = "is_default")]
    pub weights: IndexMap<String, f64>,
    /// Further signals, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub signals: IndexMap<String, SignalSpec>,
    /// How long an outcome counts, so that a worker that has failed gets another chance. By default `30d`.
    #[serde(skip_serializing_if = "is_default")]
    pub window: Option<Period>,
}

/// A routing signal in CEL, over `worker`, `action` and `context`. Its parts are asked in this order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "RoutingSignal")]
#[non_exhaustive]
pub struct SignalSpec {
    /// The worker cannot have the action if this is true, or cannot be evaluated.
    #[serde(skip_serializing_if = "is_default")]
    pub exclude: Option<Expression>,
    /// If this is true, or cannot be evaluated, and the worker wins all the same, the action waits for approval.
    #[serde(skip_serializing_if = "is_default")]
    pub escalate: Option<Expression>,
    /// A number from 0 to 1; true, which is 1; false, which is 0; or null, to abstain. Anything else escalates.
    #[serde(skip_serializing_if = "is_default")]
    pub score: Option<Expression>,
    /// What a person is told of an exclusion or an escalation. By default the expression.
    #[serde(skip_serializing_if = "is_default")]
    pub reason: Option<String>,
}

impl Routing {
    /// The names of the signals that are built in.
    pub const BUILT_IN: [&str; 6] = ["skills", "workload", "record", "personality", "similar", "trust"];

    /// The defaults.
    pub fn new() -> Self {
        Routing::default()
    }

    /// Sets the weight of a signal.
    #[must_use]
    pub fn weight(mut self, signal: impl Into<String>, weight: f64) -> Self {
        self.weights.insert(signal.into(), weight);
        self
    }

    /// Adds a signal.
    #[must_use]
    pub fn signal(mut self, name: impl Into<String>, signal: SignalSpec) -> Self {
        self.signals.insert(name.into(), signal);
        self
    }

    /// Sets how long an outcome counts.
    #[must_use]
    pub fn window(self, window: Duration) -> Self {
        Routing { window: Some(window.into()), ..self }
    }

    /// The weight of a signal, as declared or by default.
    pub fn effective_weight(&self, signal: &str) -> f64 {
        self.weights.get(signal).copied().unwrap_or(if signal == "trust" { 0.0 } else { 1.0 })
    }

    /// The window, as declared or by default.
    pub fn effective_window(&self) -> Period {
        self.window.unwrap_or(Duration::from_secs(30 * 24 * 60 * 60).into())
    }
}

impl SignalSpec {
    /// A signal that scores.
    pub fn score(score: impl Into<Expression>) -> Self {
        SignalSpec { score: Some(score.into()), ..SignalSpec::default() }
    }

    /// A signal that excludes the workers that it matches.
    pub fn exclude(condition: impl Into<Expression>) -> Self {
        SignalSpec { exclude: Some(condition.into()), ..SignalSpec::default() }
    }

    /// A signal that asks for approval before a worker that it matches gets the action.
    pub fn escalate(condition: impl Into<Expression>) -> Self {
        SignalSpec { escalate: Some(condition.into()), ..SignalSpec::default() }
    }

    /// Sets what a person is told.
    #[must_use]
    pub fn reason(self, reason: impl Into<String>) -> Self {
        SignalSpec { reason: Some(reason.into()), ..self }
    }
}

impl Definition {
    /// The definition's routing, overridden key by key with a capability's own.
    pub fn routing_of(&self, capability: &Capability) -> Routing {
        let (mut routing, own) = (self.routing.clone(), capability.routing.clone());
        routing.weights.extend(own.weights);
        routing.signals.extend(own.signals);
        Routing { window: own.window.or(routing.window), ..routing }
    }
}
