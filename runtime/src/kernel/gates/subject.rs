//! An action, as those who judge it are shown it.

use planwright_common_spi::Action;
use planwright_engine_api::{Capability, Rating};
use serde_json::{Value, json};

use crate::kernel::{ItemId, State};

#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) state: &'a State,
    pub(super) item: ItemId,
    pub(super) capability: &'a Capability,
    pub(super) input: &'a Value,
}

impl Subject<'_> {
    pub(super) fn rating(self) -> Rating {
        self.state[self.item].clearance().rating().unwrap_or_default()
    }

    /// For expressions.
    pub(super) fn as_value(self) -> Value {
        let goal = self.state.goal_of(self.item);
        json!({
            "capability": self.capability.name, "input": self.input, "risk": self.capability.effective_risk(),
            "step": self.state.full_id(self.item), "goal": goal.goal.name, "agent": goal.agent, "rating": self.rating(),
        })
    }

    /// For a program's own rules.
    pub(super) fn as_action<T>(self, judge: impl FnOnce(&Action<'_>) -> T) -> T {
        let Subject { state, item, capability, input } = self;
        let (step, goal) = (state.full_id(item), state.goal_of(item));
        let mut action = Action::new(capability, input, &step, &goal.goal.name, &goal.agent, state.facts_at(item));
        action.rating = self.rating();
        judge(&action)
    }
}
