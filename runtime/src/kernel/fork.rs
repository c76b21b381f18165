//! Going on from an earlier point of a case, as another case.

use super::{Event, ItemId, MadeWrite, Moment, State};

impl State {
    /// The event that makes this state, which is an earlier one of `original`, a case of its own.
    pub fn fork_from(&self, original: &State, moment: Moment) -> Event {
        let was_over = |id| self.get(id).is_some_and(|item| item.phase.has_ended());
        let later = (0..original.items.len()).map(ItemId).filter(|&id| !was_over(id));
        let made = later.filter(|&id| original.is_write(id) && original[id].action.attempt > 0).filter_map(|id| {
            let (capability, input) = (original.capability(id)?.name.clone(), original[id].input.clone()?);
            Some(MadeWrite { step: original.full_id(id), capability, input })
        });
        let is_undone = |id: &ItemId| was_over(*id) && self[*id].undo.is_none() && original[*id].undo.is_some();
        let undone = (0..self.items.len()).map(ItemId).filter(is_undone).map(|id| self.full_id(id)).collect();
        Event::CaseForked { from: original.id.clone(), nonce: moment.nonce(), made: made.collect(), undone }
    }
}

impl Event {
    /// Whether it tells the rest of what the last of the `earlier` events began, so that a case cannot be cut before it.
    pub(crate) fn continues(&self, earlier: &[Event]) -> bool {
        let Some(previous) = earlier.last() else { return false };
        let follows_reflection =
            || matches!(earlier.iter().rfind(|event| !event.changes_a_goal()), Some(Event::Reflected { .. }));
        let ends_it =
            matches!(self, Event::StepCompleted { .. } | Event::StepFailed { .. } | Event::StepInDoubt { .. });
        match previous {
            _ if matches!(self, Event::Observed { resolves: Some(_), .. }) => true,
            _ if self.changes_a_goal() && follows_reflection() => true,
            Event::SignalTaken { .. } => true,
            Event::TaskEscalated { item, .. } => matches!(self, Event::StepRouted { .. }) && self.item() == Some(*item),
            Event::RequestAnswered { item, .. } => ends_it && self.item() == Some(*item),
            Event::Voted { item, .. } => {
                self.item() == Some(*item)
                    && !matches!(
                        self,
                        Event::Voted { .. }
                            | Event::ModelAsked { .. }
                            | Event::ModelAnswered { .. }
                            | Event::ModelFailed { .. }
                    )
            }
            Event::StepStarted { .. } | Event::GoalStarted { .. } => matches!(self, Event::PlanDiscarded { .. }),
            Event::GoalAdopted { .. } if matches!(self, Event::GoalFailed { .. }) => true,
            Event::CaseStarted { .. } if matches!(self, Event::MessageReceived { .. }) => true,
            _ => matches!(self, Event::GoalAdopted { .. }),
        }
    }

    fn changes_a_goal(&self) -> bool {
        matches!(
            self,
            Event::GoalFormed { .. }
                | Event::GoalRevised { .. }
                | Event::GoalAchieved { .. }
                | Event::GoalFailing { .. }
        )
    }
}
