//! When an agent reflects, and what may come of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::StrategyId;

/// When an agent stops to draw insights from its memories, and how far its goals may change when it does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Reflecting")]
#[non_exhaustive]
pub struct Reflecting {
    /// What draws the insights: `llm`, or the id of a strategy that a program has registered.
    pub strategy: StrategyId,
    /// What makes goals of them. By default the goal-formation strategy with the id of `strategy`.
    #[serde(skip_serializing_if = "is_default")]
    pub formation: Option<StrategyId>,
    /// It reflects when it has this many new memories,
    pub memories: usize,
    /// or when their importance adds up to this.
    pub importance: u32,
    /// It takes up no goal while it has this many.
    pub max_goals: usize,
    /// How many goals it may take up in one reflection.
    pub new_goals: usize,
    /// For how many ticks after it has taken up goals it takes up no more.
    pub cooldown: u64,
}

impl Reflecting {
    /// The id of the built-in strategies, which ask the agent's model.
    pub const BY_MODEL: &str = "llm";

    /// Reflection by the strategies of this id.
    pub fn by(strategy: impl Into<StrategyId>) -> Self {
        Reflecting { strategy: strategy.into(), ..Reflecting::default() }
    }

    /// Names another strategy to form its goals.
    #[must_use]
    pub fn formation(self, strategy: impl Into<StrategyId>) -> Self {
        Reflecting { formation: Some(strategy.into()), ..self }
    }

    /// Sets how many new memories make it reflect.
    #[must_use]
    pub fn memories(self, memories: usize) -> Self {
        Reflecting { memories, ..self }
    }

    /// Sets the summed importance of new memories that makes it reflect.
    #[must_use]
    pub fn importance(self, importance: u32) -> Self {
        Reflecting { importance, ..self }
    }

    /// Sets how many goals it may have.
    #[must_use]
    pub fn max_goals(self, max_goals: usize) -> Self {
        Reflecting { max_goals, ..self }
    }

    /// Sets how many goals it may take up in one reflection.
    #[must_use]
    pub fn new_goals(self, new_goals: usize) -> Self {
        Reflecting { new_goals, ..self }
    }

    /// Sets for how many ticks after it has taken up goals it takes up no more.
    #[must_use]
    pub fn cooldown(self, cooldown: u64) -> Self {
        Reflecting { cooldown, ..self }
    }

    /// The strategy that forms its goals, as declared or by default.
    pub fn effective_formation(&self) -> &StrategyId {
        self.formation.as_ref().unwrap_or(&self.strategy)
    }
}

impl Default for Reflecting {
    fn default() -> Self {
        Reflecting {
            strategy: Reflecting::BY_MODEL.into(),
            formation: None,
            memories: 10,
            importance: 25,
            max_goals: 10,
            new_goals: 2,
            cooldown: 3,
        }
    }
}
