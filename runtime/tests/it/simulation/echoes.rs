//! Results that come twice, or after their question has been closed.
//!
//! The engine's own driver never delivers a result twice, but another may. So after each commit the kernel is given
//! every earlier result again. It is pure, so if it answers with no event, the run is the same as if that had happened.

use std::{collections::BTreeMap, sync::Arc};

use planwright_runtime::{
    Decomposition, Event, ModelName, ModelReply,
    kernel::{Effect, ItemId, Moment, Outcome, Payload, State, process_signal},
};
use serde_json::json;

use super::log::{Log, Promise};

#[derive(Default)]
pub(super) struct Echoes {
    /// For each item, a result for its latest effect.
    latest: BTreeMap<ItemId, (Payload, Standing)>,
    spent: Vec<Payload>,
}

#[derive(Clone, Copy)]
enum Standing {
    Awaited,
    InDoubt,
    Closed,
}

impl Echoes {
    /// `effect` is the one that the event requests.
    pub(super) fn note(&mut self, state: &State, event: &Event, effect: Option<&Effect>) {
        let Some(item) = event.item() else { return };
        let base = state.awaited_base(item);
        if let Some((effect, base)) = effect.zip(base) {
            let result = match effect {
                Effect::Work(_) => Payload::Worked { item, attempt: base, outcome: Outcome::Done(Arc::new(json!({}))) },
                Effect::Turn(_) => reply(item, base, "m0".into()),
                _ => Payload::Planned { item, base, voter: None, answer: Decomposition::no_plan("an echo").into() },
            };
            self.spent.extend(self.latest.insert(item, (result, Standing::Awaited)).map(|(earlier, _)| earlier));
        }
        let mut stand = |standing| _ = self.latest.entry(item).and_modify(|(_, it)| *it = standing);
        match (event, base) {
            (Event::ModelAnswered { call, reply, .. }, Some(base)) => {
                self.spent.push(Payload::Asking { item, base, call: call.clone() });
                self.spent.push(Payload::Answered { item, base, call: call.clone(), reply: Ok(Arc::clone(reply)) });
            }
            (Event::Voted { model, .. }, Some(base)) => self.spent.push(reply(item, base, model.clone())),
            (Event::StepInDoubt { .. }, _) => stand(Standing::InDoubt),
            (
                Event::StepCompleted { .. }
                | Event::StepFailed { .. }
                | Event::StepCancelled { .. }
                | Event::RetryScheduled { .. }
                | Event::RequestAnswered { .. }
                | Event::PlanAdopted { .. }
                | Event::PlanKept { .. }
                | Event::PlanningFailed { .. }
                | Event::ProposalHeld { .. }
                | Event::TurnTaken { .. }
                | Event::GoalAchieved { .. },
                _,
            ) => stand(Standing::Closed),
            _ => {}
        }
    }

    pub(super) fn sound(&self, state: &State, log: &mut Log) {
        for (result, standing) in self.latest.values() {
            match (standing, result) {
                (Standing::InDoubt, Payload::Worked { item, .. }) => {
                    let settles = matches!(hear(state, result)[..], [Event::StepCompleted { .. }]);
                    log.check(Promise::NothingLost, settles, format_args!("a late result left item {item} in doubt"));
                    log.reach("result: late, for a step in doubt");
                }
                (Standing::Closed, _) => ignored(state, result, log),
                (Standing::Awaited | Standing::InDoubt, _) => {}
            }
        }
        self.spent.iter().for_each(|result| ignored(state, result, log));
    }
}

fn ignored(state: &State, result: &Payload, log: &mut Log) {
    let events = hear(state, result);
    log.check(Promise::StaleResultsDropped, events.is_empty(), format_args!("{result:?} led to {events:?}"));
    log.reach("result: duplicate or stale");
}

fn hear(state: &State, result: &Payload) -> Vec<Event> {
    process_signal(state, state.signal(result.clone(), Moment::new(state.latest(), 0)))
}

fn reply(item: ItemId, base: u32, voter: ModelName) -> Payload {
    Payload::Replied { item, base, voter, reply: Ok(ModelReply::new("An echo.")) }
}
