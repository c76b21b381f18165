//! Who has which action, what they have kept in their scopes, and what their outcomes teach.

use std::{collections::HashMap, sync::Arc};

use planwright_engine_api::{
    Capability, CapabilityName, Note, NoteKind, Rating, Timestamp, WorkerName, WorkerScope, WorkerSpec,
};
use serde_json::{Value, json};

use super::{Inconsistent, Kind, Phase, Role, State};
use crate::kernel::{
    Due, ItemId, Lesson, Ranked, Rated, ReplyKind,
    memory::{Assignment, Change, Ending, QUOTED, words_of},
};

#[derive(Clone, Debug, Default)]
pub(super) struct Staffing {
    /// How many of this case's actions each worker has in hand, and until when at the latest.
    loads: HashMap<WorkerName, (u32, Timestamp)>,
    /// By capability, and by the item with which the scope ends. The case has none.
    scopes: HashMap<(CapabilityName, Option<ItemId>), Kept>,
}

#[derive(Clone, Debug, Default)]
pub(in crate::kernel) struct Kept {
    pub(in crate::kernel) state: Arc<Value>,
    pub(in crate::kernel) worker: Option<WorkerName>,
}

/// What the decide gate has settled about an action. Most actions need none of it.
#[derive(Clone, Debug, Default)]
pub(in crate::kernel) struct Clearance {
    pub(in crate::kernel) ratings: Vec<Rated>,
    /// Who has approved it, as far as they gave their names.
    pub(in crate::kernel) approved_by: Vec<String>,
    /// The candidates at its latest routing, best first.
    pub(in crate::kernel) ranking: Vec<Ranked>,
    /// Who has it, or had it when it ended.
    pub(in crate::kernel) worker: Option<WorkerName>,
    /// Why a person must approve that choice, if one must.
    escalation: Option<String>,
    /// Whether one has.
    pub(super) is_cleared: bool,
    /// Those from whom it has been rerouted.
    pub(in crate::kernel) tried: Vec<WorkerName>,
    /// Whether its worker has been asked, and the outcome is still to be noted.
    pub(super) is_engaged: bool,
}

/// A task, as it stands open to people.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::kernel) struct Offer {
    /// How often it has escalated.
    pub(in crate::kernel) level: usize,
    /// Who may take it. With none, anyone may.
    pub(in crate::kernel) candidates: Vec<WorkerName>,
    pub(in crate::kernel) claimed_by: Option<String>,
    pub(in crate::kernel) escalates: Option<Timestamp>,
}

impl Clearance {
    pub(super) const NONE: &Clearance = &Clearance {
        ratings: Vec::new(),
        approved_by: Vec::new(),
        ranking: Vec::new(),
        worker: None,
        escalation: None,
        is_cleared: false,
        tried: Vec::new(),
        is_engaged: false,
    };

    /// The highest that any classifier has given.
    pub(in crate::kernel) fn rating(&self) -> Option<Rating> {
        self.ratings.iter().filter_map(|rated| rated.rating).max()
    }

    /// Why the choice of its worker waits for approval, if it does.
    pub(in crate::kernel) fn open_escalation(&self) -> Option<&String> {
        self.escalation.as_ref().filter(|_| !self.is_cleared)
    }

    /// Those whom routing has not excluded, best first.
    pub(in crate::kernel) fn eligible(&self) -> impl Iterator<Item = &WorkerName> {
        self.ranking.iter().filter(|ranked| ranked.score.is_some()).map(|ranked| &ranked.worker)
    }
}

impl State {
    /// How many of this case's actions a worker has in hand.
    pub(in crate::kernel) fn load(&self, worker: &WorkerName) -> u32 {
        self.staffing.loads.get(worker).map_or(0, |(actions, _)| *actions)
    }

    /// The worker that an action has, as it is declared.
    pub(in crate::kernel) fn worker_spec(&self, id: ItemId) -> Option<&WorkerSpec> {
        self.capability(id)?.worker_of(self[id].clearance().worker.as_ref())
    }

    /// The item with which the scope of an action's worker ends, unless that is the case.
    pub(in crate::kernel) fn scope_holder(&self, id: ItemId) -> Option<ItemId> {
        match self.capability(id)?.scope {
            WorkerScope::Task => Some(self.task_around(id)),
            WorkerScope::Case => None,
            _ => self.lineage(id).find(|&it| !matches!(self[it].role, Role::Pass(_))),
        }
    }

    pub(super) fn task_around(&self, id: ItemId) -> ItemId {
        self.lineage(id).find(|&it| self[it].kind == Kind::Task).unwrap_or(self.goal_of(id).root)
    }

    pub(in crate::kernel) fn kept(&self, id: ItemId) -> Option<&Kept> {
        self.staffing.scopes.get(&self.scope_key(id)?)
    }

    pub(super) fn kept_mut(&mut self, id: ItemId) -> Option<&mut Kept> {
        Some(self.staffing.scopes.entry(self.scope_key(id)?).or_default())
    }

    /// With no state, the passes of a loop share nothing, and so may go to different workers.
    fn scope_key(&self, id: ItemId) -> Option<(CapabilityName, Option<ItemId>)> {
        let capability = self.capability(id).filter(|it| it.scope != WorkerScope::Step || it.keeps.is_some())?;
        Some((capability.name.clone(), self.scope_holder(id)))
    }

    pub(super) fn route(&mut self, id: ItemId, worker: &WorkerName, ranking: &[Ranked], escalation: Option<&String>) {
        self.assign(id, Some(worker.clone()));
        let clearance = self.item_mut(id).clearance_mut();
        (clearance.ranking, clearance.escalation, clearance.is_cleared) =
            (ranking.to_vec(), escalation.cloned(), false);
        self.kept_mut(id).into_iter().for_each(|kept| kept.worker = Some(worker.clone()));
    }

    /// Takes an action from the worker that has failed it. What that one's model said is not for the next to hear.
    pub(super) fn reroute(&mut self, id: ItemId) {
        let clearance = self.item_mut(id).clearance_mut();
        clearance.tried.extend(clearance.worker.clone());
        self.assign(id, None);
        self.spending.close(id);
    }

    /// An approval is of what the person was shown: an escalation, or else a hold of the policy.
    pub(super) fn take_approval(&mut self, id: ItemId, reply: ReplyKind, by: Option<&String>) {
        match (reply, &self[id].phase) {
            (ReplyKind::Approve, Phase::Held(held)) if self[id].clearance().open_escalation() == Some(&held.reason) => {
                self.item_mut(id).clearance_mut().is_cleared = true;
            }
            (ReplyKind::Approve, Phase::Held(_)) => {
                let item = self.item_mut(id);
                item.action.approved = true;
                item.clearance_mut().approved_by.extend(by.cloned());
            }
            _ => self.hand_to(id, by),
        }
    }

    /// Who could have an action. One that carries on the key of an unsure one must go where that key is known.
    pub(in crate::kernel) fn candidates_for<'a>(
        &'a self,
        id: ItemId,
        capability: &'a Capability,
    ) -> Vec<&'a WorkerName> {
        match self.unsure_leader(id) {
            Some(leader) => Vec::from_iter(&self[leader].clearance().worker),
            None => self.definition.candidates(capability),
        }
    }

    /// A person has claimed or answered a task, or with none has let it go. Unless it is routed, nobody keeps count.
    pub(super) fn hand_to(&mut self, id: ItemId, person: Option<&String>) {
        if self.offer(id).is_some_and(|offer| !offer.candidates.is_empty()) {
            self.assign(id, person.map(|person| person.as_str().into()));
        }
    }

    fn assign(&mut self, id: ItemId, worker: Option<WorkerName>) {
        if self[id].clearance().worker == worker {
            return;
        }
        self.unload(id);
        self.item_mut(id).clearance_mut().worker.clone_from(&worker);
        let Some((worker, capability)) = worker.zip(self.capability(id).cloned()) else { return };
        let longest = match self.worker_spec(id) {
            Some(WorkerSpec::Human(_)) => self.definition.routing_of(&capability).effective_window().duration(),
            _ => capability.effective_timeout().duration().saturating_mul(capability.effective_attempts()),
        };
        let (actions, until) = self.staffing.loads.entry(worker.clone()).or_default();
        (*actions, *until) = (*actions + 1, (self.latest + longest).max(*until));
        self.publish_load(&worker);
    }

    /// An action no longer counts against its worker.
    pub(super) fn unload(&mut self, id: ItemId) {
        if let Some(worker) = self[id].clearance().worker.clone() {
            self.staffing.loads.entry(worker.clone()).and_modify(|(actions, _)| *actions -= 1);
            self.publish_load(&worker);
        }
    }

    /// Other cases read one note for each worker and case, however many actions that is.
    fn publish_load(&mut self, worker: &WorkerName) {
        let (actions, until) = self.staffing.loads[worker];
        let (shelf, text) = (self.shelf(NoteKind::Assignment, worker), format!("{actions} in the case {}", self.id));
        let note = Note::new(shelf, &self.nonce, text, self.latest);
        self.teach(match actions {
            0 => Lesson::Forget(note.id),
            _ => Lesson::Keep(note.data(json!(Assignment { case: self.id.clone(), actions, until }))),
        });
    }

    /// Says whether an action's worker has been asked, and answers whether it had been.
    pub(super) fn engage(&mut self, id: ItemId, is_engaged: bool) -> bool {
        let clearance = self.item_mut(id).action.clearance.as_deref_mut();
        clearance.is_some_and(|clearance| std::mem::replace(&mut clearance.is_engaged, is_engaged))
    }

    /// Notes how an action has ended for its worker, unless that one was never asked.
    pub(super) fn credit(&mut self, id: ItemId, done: bool) {
        let worker = self.engage(id, false).then(|| self[id].clearance().worker.clone()).flatten();
        let Some((worker, capability)) = worker.and_then(|it| Some((it, self.capability(id).cloned()?))) else {
            return;
        };
        let (key, text) = (format!("{}-{}", self.nonce, self.events), words_of(self[id].input.as_deref(), QUOTED));
        let ending = Ending { case: self.id.clone(), capability: capability.name.clone(), done };
        let note = Note::new(self.shelf(NoteKind::Outcome, &worker), &key, text, self.latest);
        self.teach(Lesson::Keep(note.data(json!(ending))));
        if let Some((profile, member)) = self.worker_profile(&worker).zip(self.definition.team.get(&worker)) {
            self.amend(
                profile,
                Change::Experience { done, demands: capability.demands, plasticity: member.plasticity },
            );
        }
    }

    /// A task whose time to go to the next groups has come. That is seen to before anybody's word on it is heard.
    pub(crate) fn overdue_task(&self, now: Timestamp) -> Option<Due> {
        self.timers_run(now).find(|&item| self.escalates(item)).map(Due::Elapsed)
    }

    /// Whether a task will go to the next groups before it fails.
    pub(in crate::kernel) fn escalates(&self, id: ItemId) -> bool {
        let expires = self[id].request().and_then(|request| request.expires);
        self.offer(id).and_then(|offer| offer.escalates).is_some_and(|at| expires.is_none_or(|expires| at < expires))
    }

    pub(in crate::kernel) fn offer(&self, id: ItemId) -> Option<&Offer> {
        self[id].request()?.offer.as_ref()
    }

    pub(super) fn offer_mut(&mut self, id: ItemId) -> Result<&mut Offer, Inconsistent> {
        let offer = match &mut self.item_mut(id).phase {
            Phase::Waiting(request) => request.offer.as_mut(),
            _ => None,
        };
        offer.ok_or_else(|| Inconsistent::new(format_args!("item {id} is no open task")))
    }

    /// A deadline has passed, which counts against whoever had the task.
    pub(super) fn escalate_task(
        &mut self,
        id: ItemId,
        more: &[WorkerName],
        escalates: Option<Timestamp>,
        expires: Option<Timestamp>,
    ) -> Result<(), Inconsistent> {
        let offer = self.offer_mut(id)?;
        offer.candidates.retain(|earlier| !more.contains(earlier));
        offer.candidates.splice(..0, more.iter().cloned());
        (offer.level, offer.claimed_by, offer.escalates) = (offer.level + 1, None, escalates);
        if let Phase::Waiting(request) = &mut self.item_mut(id).phase {
            request.expires = expires;
        }
        self.credit(id, false);
        self.assign(id, None);
        self.engage(id, true);
        Ok(())
    }
}
