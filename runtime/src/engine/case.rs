//! A case before it starts, and while it runs.

use std::{fmt, sync::Arc};

use planwright_engine_api::{
    AgentDescriptor, AgentName, CaseId, Catalog, Definition, Goal, GoalName, Path, Problem, ProblemCode, RequestId,
    ReviewedPlans,
};
use serde_json::{Map, Value};

use super::{Engine, EngineError, History};
use crate::{
    Answer, Cancel, ExternalSignal, Message, Reply, Report, Say,
    driver::{Link, Progress, entropy},
    kernel::Payload,
};

/// What sets one case apart from the others of its engine. A [`Goal`] converts into a case with that goal.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct NewCase {
    id: Option<CaseId>,
    input: Map<String, Value>,
    goals: Vec<Goal>,
    only: Option<(AgentName, GoalName)>,
    plans: Option<ReviewedPlans>,
    say: Option<Say>,
}

/// What a case begins with, if it is new.
pub(super) struct Start {
    pub(super) definition: Arc<Definition>,
    pub(super) say: Option<Say>,
}

impl Start {
    pub(super) fn stimuli(self) -> Vec<Payload> {
        let say = self.say.map(|say| Payload::Message(say.into()));
        [Payload::Start(self.definition)].into_iter().chain(say).collect()
    }
}

/// What planning alone has come to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Planned {
    /// The plans as steps, each with what the policy will say of it; or why there are none.
    pub report: Report,
    /// The same, for [`NewCase::reviewed`] to run.
    pub plans: ReviewedPlans,
}

impl NewCase {
    const LONGEST_ID: usize = 200;

    /// A case of the engine's definition as it stands, with a fresh id.
    pub fn new() -> Self {
        NewCase::default()
    }

    /// Sets the id. Starting the same id twice makes one case.
    pub fn id(self, id: impl Into<CaseId>) -> Self {
        NewCase { id: Some(id.into()), ..self }
    }

    /// Sets a starting fact, in place of the definition's.
    pub fn input(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.input.insert(key.into(), value.into());
        self
    }

    /// Adds a goal to those of the definition.
    pub fn goal(mut self, goal: Goal) -> Self {
        self.goals.push(goal);
        self
    }

    /// Makes it pursue this one of the definition's goals, and none of the others.
    pub fn only(self, agent: impl Into<AgentName>, goal: impl Into<GoalName>) -> Self {
        NewCase { only: Some((agent.into(), goal.into())), ..self }
    }

    /// Makes it run exactly these plans, and revise none. No model is asked to plan.
    pub fn reviewed(self, plans: ReviewedPlans) -> Self {
        NewCase { plans: Some(plans), ..self }
    }

    /// Makes it begin with a message.
    pub fn say(self, say: impl Into<Say>) -> Self {
        NewCase { say: Some(say.into()), ..self }
    }

    /// The id, and the definition to pin: `base` itself, if the case adds nothing to it.
    pub(super) fn resolve(self, base: &Arc<Definition>) -> Result<(CaseId, Start), EngineError> {
        let id = NewCase::checked_id(self.id)?;
        if self.input.is_empty() && self.goals.is_empty() && self.only.is_none() && self.plans.is_none() {
            return Ok((id, Start { definition: Arc::clone(base), say: self.say }));
        }
        let definition = match self.only {
            Some((agent, goal)) => narrowed(base, &agent, &goal)?,
            None => Definition::clone(base),
        };
        let definition = self.goals.into_iter().fold(definition, Definition::goal);
        let mut definition = self.plans.into_iter().fold(definition, Definition::reviewed);
        definition.context.extend(self.input);
        Ok((id, Start { definition: Arc::new(definition), say: self.say }))
    }

    /// The id if it can be one, or with none a fresh one.
    pub(super) fn checked_id(id: Option<CaseId>) -> Result<CaseId, EngineError> {
        let id = id.unwrap_or_else(|| format!("{:012x}", entropy() >> 16).into());
        // No URL could name the dots.
        match matches!(id.as_str(), "" | "." | "..") || id.len() > NewCase::LONGEST_ID || id.contains(char::is_control)
        {
            true => Err(EngineError::InvalidId(id)),
            false => Ok(id),
        }
    }
}

/// The definition with no goal but this one.
fn narrowed(base: &Definition, agent: &AgentName, goal: &GoalName) -> Result<Definition, EngineError> {
    let agents = base.all_agents();
    let owner = agents.iter().find(|it| it.name == *agent);
    let Some((owner, kept)) = owner.and_then(|owner| Some((owner, owner.goals.get(goal)?))) else {
        let problem = Problem::new(ProblemCode::InvalidValue, Path::ROOT, format!("`{agent}` has no goal `{goal}`"));
        let known = owner.into_iter().flat_map(|owner| owner.goals.names());
        return Err(EngineError::Invalid(vec![problem.suggest(goal, known)]));
    };
    let mut definition = base.clone();
    definition.goals = Catalog::default();
    for declared in base.agents.iter() {
        let mut idle = AgentDescriptor::clone(declared);
        idle.goals = Catalog::default();
        if declared.name == owner.name {
            idle.goals.add(Arc::clone(kept));
        }
        definition.agents.replace(idle);
    }
    if base.agents.get(agent).is_none() {
        definition.goals.add(Arc::clone(kept));
    }
    Ok(definition)
}

impl From<Goal> for NewCase {
    fn from(goal: Goal) -> Self {
        NewCase::new().goal(goal)
    }
}

/// A case that this engine is driving, or has handed to its scheduler. Dropping the handle does not stop it.
#[derive(Clone)]
pub struct CaseHandle {
    id: CaseId,
    link: Arc<Link>,
    engine: Engine,
}

impl CaseHandle {
    pub(super) fn new(id: CaseId, link: Arc<Link>, engine: Engine) -> Self {
        CaseHandle { id, link, engine }
    }

    /// Waits until the driver has the case, or has found that it cannot.
    pub(super) async fn opened(&self) -> Result<(), EngineError> {
        match self.link.progress().wait_for(|progress| !matches!(progress, Progress::Opening)).await.as_deref() {
            Ok(Progress::Done(Err(error))) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// The case's id.
    pub fn id(&self) -> &CaseId {
        &self.id
    }

    /// How many events the case had when this engine took it up: none for a new case.
    pub fn inherited(&self) -> u64 {
        self.link.inherited.get().copied().unwrap_or_default()
    }

    /// Waits until the case ends, only the outside can move it, or it has been [stopped](Self::stop).
    pub async fn outcome(&self) -> Result<Report, EngineError> {
        match self.link.done().await? {
            Some(report) => Ok(Arc::unwrap_or_clone(report)),
            None => self.engine.report(&self.id).await,
        }
    }

    /// Waits until the case has ended, through all that it waits for, and whichever process drives it.
    pub async fn ended(&self) -> Result<Report, EngineError> {
        let mut events = self.events(0);
        while events.next().await?.is_some() {}
        Ok(events.report())
    }

    /// The case's events from the first, following it until its [`outcome`](Self::outcome). A slow reader holds nothing
    /// up.
    pub fn follow(&self) -> History {
        History::driven(self.engine.clone(), self.id.clone(), self.link.progress())
    }

    /// The events that follow the first `after`, until the case has [`ended`](Self::ended).
    pub fn events(&self, after: u64) -> History {
        History::live(self.engine.clone(), self.id.clone(), after)
    }

    /// Sends the case a message, as [`Engine::send`] does.
    pub async fn send(&self, message: impl Into<Message>) -> Result<Delivery, EngineError> {
        self.engine.send(&self.id, message).await
    }

    /// Sends a signal, whose data becomes the output of a step that waits for it.
    pub async fn signal(&self, name: impl Into<String>, data: impl Into<Value>) -> Result<Delivery, EngineError> {
        self.send(ExternalSignal::new(name).data(data)).await
    }

    /// Lets a held action run.
    pub async fn approve(&self, request: impl Into<RequestId>) -> Result<Delivery, EngineError> {
        self.send(Answer::new(request, Reply::Approve)).await
    }

    /// Ends the case for good, undoing what can be undone.
    pub async fn cancel(&self) -> Result<Delivery, EngineError> {
        self.send(Cancel::new()).await
    }

    /// Lets the case go, so that it can be resumed: nothing new starts, repeatable steps are stopped, and the others
    /// finish so that none is left in doubt. A case that is with a scheduler goes on, and is only no longer followed.
    pub fn stop(&self) {
        self.link.stop();
    }
}

impl fmt::Debug for CaseHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CaseHandle").field(&self.id).finish()
    }
}

/// What became of a message, once it was stored.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Delivery {
    /// This engine or its scheduler is driving the case, and will follow the message. If the case has been
    /// [stopped](CaseHandle::stop), that may be only when it is resumed.
    Driving(CaseHandle),
    /// Another process is driving the case, and will pick the message up within a second.
    Posted,
    /// The case is with a scheduler, which this engine cannot wake. Its processes find the message when they next look.
    HandedOver,
    /// This engine lacks a worker or a model of the case, as these problems say. One that has them follows the message when it
    /// [resumes](Engine::resume) or [tends](Engine::tend) the case.
    Unstaffed(Vec<Problem>),
}
