//! Which item an event is about.

use super::{Event, ItemId};

impl Event {
    /// The goal or step that it concerns.
    pub fn item(&self) -> Option<ItemId> {
        match self {
            Event::PlanningRequested { item, .. }
            | Event::PlanAdopted { item, .. }
            | Event::PlanDiscarded { item, .. }
            | Event::PlanKept { item, .. }
            | Event::PlanningFailed { item, .. }
            | Event::TurnRequested { item, .. }
            | Event::TurnTaken { item, .. }
            | Event::TurnPassed { item, .. }
            | Event::GoalRevised { item, .. }
            | Event::GoalResting { item, .. }
            | Event::GoalMet { item }
            | Event::Reflected { item, .. }
            | Event::ReflectionFailed { item, .. }
            | Event::ModelAsked { item, .. }
            | Event::ModelAnswered { item, .. }
            | Event::ModelFailed { item, .. }
            | Event::Voted { item, .. }
            | Event::ProposalHeld { item, .. }
            | Event::GoalFailing { item, .. }
            | Event::UndoAdded { item, .. }
            | Event::GoalAbandoned { item, .. }
            | Event::StepSkipped { item, .. }
            | Event::StepWaiting { item, .. }
            | Event::IterationAdded { item, .. }
            | Event::SignalTaken { item, .. }
            | Event::GoalStarted { item }
            | Event::GoalAchieved { item, .. }
            | Event::GoalFailed { item, .. }
            | Event::StepStarted { item, .. }
            | Event::StepQueued { item }
            | Event::StepTaken { item, .. }
            | Event::RecallRequested { item, .. }
            | Event::Recalled { item, .. }
            | Event::StepRated { item, .. }
            | Event::StepRouted { item, .. }
            | Event::TaskOffered { item, .. }
            | Event::TaskEscalated { item, .. }
            | Event::TaskClaimed { item, .. }
            | Event::TaskReleased { item, .. }
            | Event::ApprovalAdded { item, .. }
            | Event::StepHeld { item, .. }
            | Event::StepInDoubt { item, .. }
            | Event::RetryScheduled { item, .. }
            | Event::ResultClaimed { item, .. }
            | Event::StepCompleted { item, .. }
            | Event::StepFailed { item, .. }
            | Event::StepCancelled { item }
            | Event::RequestAnswered { item, .. } => Some(*item),
            Event::CaseStarted { .. }
            | Event::GoalAdopted { .. }
            | Event::GoalFormed { .. }
            | Event::Observed { .. }
            | Event::ReflectionBegan { .. }
            | Event::MessageReceived { .. }
            | Event::SignalReceived { .. }
            | Event::MessageRefused { .. }
            | Event::ReceiptDropped { .. }
            | Event::CaseHandedOver {}
            | Event::CaseTakenBack {}
            | Event::LessonsKept { .. }
            | Event::MemoryFailed { .. }
            | Event::CaseHalted { .. }
            | Event::CaseForked { .. }
            | Event::CaseEnded { .. } => None,
        }
    }

    /// The item whose [effect](crate::kernel::State::effect) a driver must perform once this event is durable.
    pub fn requests_effect(&self) -> Option<ItemId> {
        self.item().filter(|_| {
            matches!(self, Event::StepStarted { .. } | Event::PlanningRequested { .. } | Event::TurnRequested { .. })
        })
    }
}
