//! How far an agent trusts each other, and how that moves.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AgentName, definition::is_default};

/// How an agent's trust in others begins, and how fast it moves. Trust runs from 0 to 1.
///
/// The agent has the facts `trusts` and `distrusts`, which list those from 0.65 up and those below 0.35. It does not
/// believe what it is told by one whom it distrusts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Trust {
    /// Its trust at the start, by name. In anyone else it is 0.5.
    #[serde(skip_serializing_if = "is_default")]
    pub of: BTreeMap<AgentName, f64>,
    /// What part of the way to 1, or to 0, the best or the worst conduct moves it.
    pub rate: f64,
}

impl Trust {
    /// Trust in one of whom nothing is known.
    pub const NEUTRAL: f64 = 0.5;
    const HIGH: f64 = 0.65;
    const LOW: f64 = 0.35;

    /// Sets its trust in one other at the start.
    #[must_use]
    pub fn of(mut self, other: impl Into<AgentName>, trust: f64) -> Self {
        self.of.insert(other.into(), trust);
        self
    }

    /// Sets how fast it moves.
    #[must_use]
    pub fn rate(self, rate: f64) -> Self {
        Trust { rate, ..self }
    }

    /// What `trust` becomes after conduct from -1, the worst, to 1, the best.
    pub fn after(&self, trust: f64, conduct: f64) -> f64 {
        let towards = if conduct > 0.0 { 1.0 } else { 0.0 };
        trust + (towards - trust) * self.rate * conduct.abs()
    }

    /// Whether one who is trusted this far is believed.
    pub fn believes(trust: f64) -> bool {
        trust >= Trust::LOW
    }

    /// The facts `trusts` and `distrusts`, each with its names.
    #[doc(hidden)]
    pub fn sides(trust: &BTreeMap<AgentName, f64>) -> [(&'static str, Vec<&str>); 2] {
        let those = |is: fn(f64) -> bool| trust.iter().filter(|(_, it)| is(**it)).map(|(name, _)| &**name).collect();
        [("trusts", those(|trust| trust >= Trust::HIGH)), ("distrusts", those(|trust| !Trust::believes(trust)))]
    }
}

impl Default for Trust {
    fn default() -> Self {
        Trust { of: BTreeMap::new(), rate: 0.5 }
    }
}
