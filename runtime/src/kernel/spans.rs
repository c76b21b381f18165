//! What has ended, as an observer is told of it.

use std::sync::Arc;

use planwright_common_spi::{Activity, CaseStatus, Ending, Span};
use planwright_engine_api::{StepError, Timestamp};

use super::{
    Event, ItemId, State,
    state::{Kind, Phase, Role},
};

/// A span's place in its trace.
#[derive(Clone, Copy)]
enum Place {
    Case,
    Item(ItemId),
    /// What the event of this number has ended.
    Event(u64),
}

impl State {
    /// The spans of the items, or the case, that the event which was just applied has ended.
    pub(crate) fn spans(&self, event: &Event) -> impl Iterator<Item = Span> {
        let case = match event {
            Event::CaseEnded { status, reason } => {
                let ending = match status {
                    CaseStatus::Failed => Ending::Failed(StepError::failed(reason.as_deref().unwrap_or_default())),
                    CaseStatus::Cancelled => Ending::Cancelled,
                    _ => Ending::Completed,
                };
                Some(self.span(Place::Case, None, Activity::Case, self.opened, ending))
            }
            _ => None,
        };
        self.just_ended.iter().filter_map(|&item| self.span_of(item)).chain(case)
    }

    /// The span of something that was done for an item, and that the event which was just applied has ended.
    pub(crate) fn span_within(&self, item: ItemId, activity: Activity, started: Timestamp, ending: Ending) -> Span {
        self.span(Place::Event(self.events()), Some(Place::Item(item)), activity, started, ending)
    }

    /// A step that was dropped before it began has none.
    fn span_of(&self, id: ItemId) -> Option<Span> {
        let (item, goal) = (&self[id], self.goal_of(id));
        let ending = match (&item.phase, &item.error) {
            (Phase::Completed, _) => Ending::Completed,
            (Phase::Failed, error) => Ending::Failed(error.clone().unwrap_or_else(|| StepError::failed(""))),
            _ => Ending::Cancelled,
        };
        let Some(parent) = item.parent else {
            let activity = Activity::goal(goal.agent.clone(), goal.goal.name.clone());
            return Some(self.span(Place::Item(id), Some(Place::Case), activity, goal.arose, ending));
        };
        let started = item.started.or((ending != Ending::Cancelled).then_some(self.latest()))?;
        let (step, target) = (self.full_id(id), item.node().target().to_owned());
        let activity = match item.kind {
            Kind::Action => {
                let [input, output] = [&item.input, &item.output].map(|it| it.clone().unwrap_or_default());
                Activity::action(step, target, item.action.attempt, input, output)
            }
            Kind::Task | Kind::Pursuit | Kind::Each | Kind::Repeat => Activity::task(step, target),
        };
        // An undo comes after its step has ended.
        let parent = if item.role == Role::Undo { goal.root } else { parent };
        Some(self.span(Place::Item(id), Some(Place::Item(parent)), activity, started, ending))
    }

    fn span(
        &self,
        place: Place,
        parent: Option<Place>,
        activity: Activity,
        started: Timestamp,
        ending: Ending,
    ) -> Span {
        let mut span = Span::of_case(self.id.clone(), Arc::clone(&self.definition), started, self.latest());
        span.trace = fnv(self.nonce.bytes().chain((self.reopened_at as u64).to_le_bytes()));
        (span.id, span.parent) = (place.id_in(span.trace), parent.map(|parent| parent.id_in(span.trace)));
        (span.activity, span.ending) = (activity, ending);
        span
    }
}

impl Place {
    fn id_in(self, trace: u128) -> u64 {
        let ordinal = match self {
            Place::Case => 1,
            Place::Item(item) => 2 * item.0 as u64 + 2,
            Place::Event(seq) => 2 * seq + 3,
        };
        ((trace >> 65) as u64) + ordinal
    }
}

/// FNV-1a, since every process and every release must come to the same ids.
fn fnv(bytes: impl Iterator<Item = u8>) -> u128 {
    const BASIS: u128 = 0x6c62272e_07bb0142_62b82175_6295c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    bytes.fold(BASIS, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME))
}
