//! What a state asks its driver to do.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use planwright_common_spi::{DecompositionRequest, Job, ModelReply, ModelRequest, ReflectionRequest};
use planwright_engine_api::{AdaptationContext, Capability, Consensus, ModelName, Period, Reflecting, WorkerSpec};

use serde_json::Value;

use super::{
    ItemId, State,
    state::{self, Kind},
};

/// Something to be done in the world. Its result comes back as a signal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Effect {
    /// Call a worker; answer with [`Payload::Worked`](super::Payload::Worked).
    Work(Box<Work>),
    /// Call the decomposer, once for each model of the panel; answer with [`Payload::Planned`](super::Payload::Planned).
    Plan(Box<Planning>),
    /// Ask each model of the panel; answer with [`Payload::Replied`](super::Payload::Replied).
    Turn(Box<Turn>),
    /// Call the agent's two strategies; answer with [`Payload::Reflected`](super::Payload::Reflected).
    Reflect(Box<Reflect>),
}

/// One reflection of an agent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reflect {
    /// The agent's model, if it has one. Models do not vote on a reflection.
    pub panel: Panel,
    /// Which strategies are called.
    pub settings: Reflecting,
    /// What they are given.
    pub request: ReflectionRequest,
}

/// One attempt at an action.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Work {
    /// The capability, for its timeout and for whether it may be stopped.
    pub capability: Arc<Capability>,
    /// What the worker is given. Its `attempt` is the effect's base.
    pub job: Job,
    /// The item with which the worker's instance ends, unless it ends with the case.
    pub scope: Option<ItemId>,
    /// The model that the worker may call.
    pub model: Option<Seat>,
}

impl Work {
    /// The worker that the attempt is for, as the definition declares it.
    pub(crate) fn spec(&self) -> Option<&WorkerSpec> {
        self.capability.worker_of(self.job.worker.as_ref())
    }
}

/// One planning or revision of a task.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Planning {
    /// Who is asked. With no model, the decomposer is called once without one.
    pub panel: Panel,
    /// What to plan.
    pub request: DecompositionRequest,
    /// For a revision, the plan and what happened to it.
    pub adaptation: Option<AdaptationContext>,
}

/// One turn for an intent or a message.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Turn {
    /// Who is asked.
    pub panel: Panel,
    /// The conversation so far, with the tools on offer.
    pub request: ModelRequest,
    /// Where text may be sent as it is generated: the key of the message, unless models vote on the reply.
    pub address: Option<String>,
}

/// The models that have yet to answer a question.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Panel {
    /// To be handed back with each answer.
    pub base: u32,
    /// One for each model.
    pub seats: Vec<Seat>,
    /// How long each may take.
    pub deadline: Option<Period>,
}

/// One model's part in a question. Each new call to it must first pass as [`Payload::Asking`](super::Payload::Asking).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Seat {
    /// The model.
    pub model: ModelName,
    /// The models to ask in turn if it gives no answer. A voter has none, or one model could make a quorum by itself.
    pub fallbacks: Vec<ModelName>,
    /// Its replies so far, by ordinal, which are to be handed back and not asked for again.
    pub recorded: HashMap<u32, Arc<ModelReply>>,
}

impl State {
    /// The effect that an item awaits, if it awaits one.
    pub fn effect(&self, id: ItemId) -> Option<Effect> {
        let base = self.awaited_base(id)?;
        match self[id].kind {
            Kind::Action => self.work(id).map(Box::new).map(Effect::Work),
            Kind::Task => Some(Effect::Plan(Box::new(self.planning(id, base)?))),
            Kind::Pursuit if let Some(request) = self.reflection_request(id) => {
                let settings = request.mind.agent.reflection.clone()?;
                Some(Effect::Reflect(Box::new(Reflect { panel: self.panel(id, base), settings, request })))
            }
            Kind::Pursuit => {
                let key = self.reply_address(id).filter(|_| self.consensus_for(id).is_none());
                let (panel, request) = (self.panel(id, base), self.conversation(id));
                Some(Effect::Turn(Box::new(Turn { panel, request, address: key.map(str::to_owned) })))
            }
            Kind::Each | Kind::Repeat => None,
        }
    }

    /// If an item serves a message, that message's key, or else its name.
    pub fn reply_address(&self, id: ItemId) -> Option<&str> {
        let root = &self.goals[self.get(id)?.goal];
        Some(root.message()?.key.as_deref().unwrap_or(&root.goal.name))
    }

    pub(super) fn consensus_for(&self, id: ItemId) -> Option<&Consensus> {
        let goal = self.goal_of(id);
        self.definition.consensus_of(&goal.agent).filter(|_| !goal.is_reflection())
    }

    fn work(&self, id: ItemId) -> Option<Work> {
        let capability = Arc::clone(self.capability(id)?);
        let job = self.job(id, &capability, self[id].input.clone()?);
        let model = match self.worker_spec(id) {
            Some(WorkerSpec::Prompt { model: Some(model), .. }) => Some(model),
            _ => self.definition.model_of(&job.agent),
        };
        Some(Work {
            model: model.map(|model| self.seat(id, model, true)),
            scope: self.scope_holder(id),
            capability,
            job,
        })
    }

    pub(super) fn job(&self, id: ItemId, capability: &Capability, input: Arc<Value>) -> Job {
        let mut job = Job::new(&capability.name, input);
        job.idempotency_key = format!("{}-{}", self.nonce, self[id].action.key_of.unwrap_or(id));
        job.attempt = self[id].action.attempt;
        job.case = self.id.clone();
        job.agent = self.goal_of(id).agent.clone();
        job.step = self.full_id(id);
        job.context = self.facts_at(id).clone();
        job.worker = self[id].clearance().worker.clone();
        let own = job.worker.as_ref().and_then(|worker| self.recollection(id)?.workers.get(worker)?.personality);
        job.personality = own.or(self.agent_of(id).descriptor.personality);
        job.memories = self.memories_at(id);
        job.instance = match self.scope_holder(id) {
            Some(holder) => format!("{}-{holder}-{}", self.nonce, capability.name),
            None => format!("{}-case-{}", self.nonce, capability.name),
        };
        self.kept(id).into_iter().for_each(|kept| job.state = Arc::clone(&kept.state));
        job
    }

    fn planning(&self, id: ItemId, base: u32) -> Option<Planning> {
        let state::Planning::Asked(cause) = &self[id].task.as_ref()?.planning else { return None };
        let request = self.request_for(id, cause.as_ref())?;
        let adaptation = cause.clone().zip(self.latest_plan(id)).map(|(cause, plan)| {
            AdaptationContext::new(Arc::clone(&request.goal), plan, cause)
                .completed(self.completed_steps(id))
                .running(self.running_steps(id))
        });
        let mut panel = self.panel(id, base);
        panel.seats.retain(|_| self.definition.reviewed.is_none());
        Some(Planning { panel, request, adaptation })
    }

    fn panel(&self, id: ItemId, base: u32) -> Panel {
        let consensus = self.consensus_for(id);
        let own = self.definition.model_of(&self.goal_of(id).agent).map(std::slice::from_ref).unwrap_or_default();
        let has_voted = |model| self[id].task.iter().flat_map(|task| &task.votes).any(|(voter, _)| voter == model);
        let models = consensus.map_or(own, |consensus| &consensus.models).iter().filter(|model| !has_voted(*model));
        let seats = models.map(|model| self.seat(id, model, consensus.is_none())).collect();
        Panel { base, seats, deadline: consensus.and_then(|consensus| consensus.deadline) }
    }

    fn seat(&self, id: ItemId, model: &ModelName, falls_back: bool) -> Seat {
        let next = |name: &&ModelName| self.definition.models.get(name)?.fallback.as_ref().filter(|_| falls_back);
        let mut seen = HashSet::new();
        let chain = std::iter::successors(Some(model), next).take_while(|name| seen.insert(*name));
        Seat {
            model: model.clone(),
            fallbacks: chain.skip(1).cloned().collect(),
            recorded: self.spending.recorded(id, model),
        }
    }
}
