//! What is known of a case. Only [`apply()`] changes it.

mod agenda;
mod agent;
mod apply;
mod companion;
mod experience;
mod fate;
mod goal;
mod growth;
mod item;
mod learning;
mod pace;
mod precedence;
mod revision;
mod scope;
mod setbacks;
mod signals;
mod spending;
mod staffing;
mod task;
#[cfg(test)]
mod tests;
mod undo;

use std::{
    collections::{BTreeSet, HashMap},
    ops::Index,
    sync::Arc,
};

use indexmap::IndexMap;
use planwright_common_spi::CaseStatus;
use planwright_engine_api::{AgentName, Capability, CaseId, Context, Definition, RequestId, Risk, StepId, Timestamp};

use super::{ItemId, MadeWrite};
use agenda::Agenda;
pub(super) use agent::Agent;
pub use agent::AgentId;
pub use apply::{Inconsistent, apply};
pub(super) use goal::{Failing, GoalState, Sort};
pub(super) use item::{Item, Kind, Phase, Queued, Request, Role};
use learning::Learning;
use precedence::Roots;
use signals::Signals;
use spending::Spending;
pub(super) use staffing::Offer;
use staffing::{Clearance, Staffing};
pub(super) use task::{Adopted, Planning, Round, Task};

/// A case, as its events have left it.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub(super) id: CaseId,
    pub(super) definition: Arc<Definition>,
    pub(super) nonce: String,
    pub(super) agents: IndexMap<AgentName, Agent>,
    /// The facts of the agents that do not tick.
    pub(super) context: Context,
    /// Its goals, and all else that is the root of a tree.
    pub(super) goals: Vec<GoalState>,
    /// The tree of every plan and turn that the case has had, each goal and message being a root.
    pub(super) items: Vec<Item>,
    /// Every request that was ever made, with its step.
    pub(super) requests: HashMap<RequestId, ItemId>,
    /// The items that have made a request, and have not ended.
    pub(super) asking: BTreeSet<ItemId>,
    /// How many of the items are steps of agents that do not tick.
    pub(super) steps: usize,
    pub(super) signals: Signals,
    pub(super) spending: Spending,
    pub(super) learning: Learning,
    /// How often the world, or what is known of it, may have changed.
    pub(super) epoch: u64,
    /// The cases from which this one was forked.
    pub(super) originals: Vec<Original>,
    /// How it must end, and why, once it has been cancelled or has broken a limit.
    pub(super) halt: Option<(CaseStatus, String)>,
    pub(super) ending: Option<(CaseStatus, Option<String>)>,
    /// How many goals and messages it had when a message last opened it again.
    pub(super) reopened_at: usize,
    /// When it began, or a message last opened it again.
    pub(super) opened: Timestamp,
    /// The items that the last event has ended.
    pub(super) just_ended: Vec<ItemId>,
    /// Whether it is with a scheduler.
    pub(super) is_handed_over: bool,
    /// Whether any of its agents ticks. It then goes on until it is cancelled.
    has_clock: bool,
    roots: Roots,
    staffing: Staffing,
    /// The companions that have begun and not ended, each after the task with which it ends, unless that is the case.
    companions: BTreeSet<(Option<ItemId>, ItemId)>,
    agenda: Agenda,
    events: u64,
    latest: Timestamp,
}

/// What a case went on to do after this one was forked from it.
#[derive(Clone, Debug)]
pub(super) struct Original {
    pub(super) case: CaseId,
    pub(super) made: Arc<[MadeWrite]>,
    pub(super) undone: Vec<StepId>,
}

impl State {
    /// A case that has not begun.
    pub fn new(id: CaseId) -> Self {
        State { id, ..State::default() }
    }

    /// The case's id.
    pub fn id(&self) -> &CaseId {
        &self.id
    }

    /// The definition that it started with.
    pub fn definition(&self) -> &Arc<Definition> {
        &self.definition
    }

    /// How many events have been applied.
    pub fn events(&self) -> u64 {
        self.events
    }

    /// The time of the last event.
    pub fn latest(&self) -> Timestamp {
        self.latest
    }

    /// Where the case stands.
    pub fn status(&self) -> CaseStatus {
        match &self.ending {
            Some((status, _)) => *status,
            None if !self.is_over() && self.agenda.needs_only_the_outside() && !self.awaits_memory() => {
                CaseStatus::Waiting
            }
            None => CaseStatus::Running,
        }
    }

    /// Whether an item has ended, and with it any scope that it holds.
    pub fn has_ended(&self, item: ItemId) -> bool {
        self.get(item).is_some_and(|item| item.phase.has_ended())
    }

    /// Whether nothing is left that could keep it going.
    fn is_over(&self) -> bool {
        self.roots.open == 0 && (!self.has_clock || self.halt.is_some())
    }

    pub(super) fn get(&self, item: ItemId) -> Option<&Item> {
        self.items.get(item.0)
    }

    pub(super) fn goal_of(&self, item: ItemId) -> &GoalState {
        &self.goals[self[item].goal]
    }

    pub(super) fn capability(&self, item: ItemId) -> Option<&Arc<Capability>> {
        self[item].node().capability(&self.definition).filter(|_| self[item].kind == Kind::Action)
    }

    pub(super) fn is_write(&self, item: ItemId) -> bool {
        self.capability(item).is_some_and(|capability| capability.effective_risk() != Risk::Read)
    }

    pub(super) fn is_cancelled(&self) -> bool {
        matches!(self.halt, Some((CaseStatus::Cancelled, _)))
    }

    /// The item, the task around it, and so on out to its goal.
    pub(super) fn lineage(&self, item: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(item), |&item| self[item].parent)
    }

    /// A step's id with those of the items around it, as in `report/gather`, `ping/0` or `pay/undo`. A goal's is empty.
    pub(super) fn full_id(&self, item: ItemId) -> StepId {
        if self[item].depth == 1 && self[item].role == Role::Step {
            return self[item].node().id.clone();
        }
        let steps = self.lineage(item).map(|step| &self[step]).filter(|step| !step.is_root());
        let mut ids: Vec<String> = steps
            .map(|step| match step.role {
                Role::Pass(index) => index.to_string(),
                Role::Step | Role::Undo => step.node().id.to_string(),
            })
            .collect();
        ids.reverse();
        ids.join("/").into()
    }

    /// Everything that is or was inside an item, oldest first. An undo is not inside its step.
    pub(super) fn descendants(&self, item: ItemId) -> Vec<ItemId> {
        let mut found = self[item].children().to_vec();
        let mut next = 0;
        while let Some(&item) = found.get(next) {
            found.extend(self[item].children());
            next += 1;
        }
        found.sort_unstable();
        found
    }

    fn item_mut(&mut self, item: ItemId) -> &mut Item {
        &mut self.items[item.0]
    }

    fn goal_mut(&mut self, item: ItemId) -> &mut GoalState {
        &mut self.goals[self.items[item.0].goal]
    }

    fn task(&mut self, item: ItemId) -> &mut Task {
        self.item_mut(item).task.as_deref_mut().expect("only an item that holds others is asked for them")
    }

    pub(super) fn next_request(&self) -> RequestId {
        format!("r{}", self.requests.len() + 1).into()
    }
}

impl Index<ItemId> for State {
    type Output = Item;

    fn index(&self, item: ItemId) -> &Item {
        &self.items[item.0]
    }
}
