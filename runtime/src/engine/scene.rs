//! An engine in a game.

use std::{fmt, sync::Arc};

use planwright_common_spi::JournalError;
use planwright_engine_api::{AgentName, Definition, Mind};
use tokio::sync::{Mutex, oneshot};

use super::{CaseHandle, Engine, EngineError, Entry, NewCase, Past};
use crate::{
    driver::{Exchange, Link, Progress},
    kernel::{Act, Observation, Payload, Refusal, Report, State},
};

/// A case whose agents live by a game's clock. Dropping it lets the case go, to be taken up again.
///
/// ```
/// use planwright_runtime::{AgentDescriptor, Capability, Definition, Engine, Goal, NewCase, Observation, Step, WorkerSpec};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let warm = Goal::new("keep-warm", "").steps([Step::new("stoke")]).achieved("context.heat > 1").standing();
/// let definition = Definition::new("hearth")
///     .capability(Capability::new("stoke", "Put a log on.").worker(WorkerSpec::world()))
///     .agent(AgentDescriptor::new("maud").ticks().goal(warm));
/// let scene = Engine::builder().definition(definition).build()?.scene(NewCase::new()).await?;
///
/// let (mut heat, mut stoked) = (3, Vec::new());
/// for tick in 0..6 {
///     let mut seen = Observation::new(tick);
///     for act in scene.acts() {
///         (heat, seen) = (heat + 3, seen.done(&act, "It flares up."));
///         stoked.push(tick);
///     }
///     scene.tick("maud", seen.fact("heat", heat))?;
///     scene.idle().await?;
///     heat -= 1;
/// }
/// assert_eq!(stoked, [3]);
/// # Ok(())
/// # }
/// ```
pub struct Scene {
    engine: Engine,
    case: CaseHandle,
    link: Arc<Link>,
    exchange: Arc<Exchange>,
    /// The one that the case started with.
    definition: Arc<Definition>,
    /// How far [`news`](Self::news) has read, once it has been asked for.
    read: Mutex<Option<Past>>,
}

impl Engine {
    /// Starts a case for a game or, if its id exists, takes that up again. It is driven until the scene is closed.
    ///
    /// # Errors
    ///
    /// As for [`Engine::start`]; and [`JournalError::Busy`] if this engine is driving the case already.
    pub async fn scene(&self, case: impl Into<NewCase>) -> Result<Scene, EngineError> {
        let (id, start) = self.define(case.into())?;
        let (exchange, definition) = (Arc::<Exchange>::default(), Arc::clone(&start.definition));
        let link = Arc::new(Link::with_exchange(Arc::clone(&exchange)));
        self.outwait_stopped(&id).await;
        if !Arc::ptr_eq(&self.appoint(&id, &link, Some(start))?, &link) {
            return Err(JournalError::Busy(id).into());
        }
        // From here on, dropping this future must let the case go.
        let case = CaseHandle::new(id, Arc::clone(&link), self.clone());
        let mut scene = Scene { engine: self.clone(), case, link, exchange, definition, read: Mutex::default() };
        scene.case.opened().await?;
        scene.definition = scene.look(|state| Arc::clone(state.definition())).await?;
        Ok(scene)
    }
}

impl Scene {
    /// Gives an agent its next tick, and returns at once.
    ///
    /// # Errors
    ///
    /// If there is no such agent that ticks, or the case is no longer driven.
    pub fn tick(&self, agent: impl Into<AgentName>, observation: Observation) -> Result<(), EngineError> {
        self.tick_all([(agent, observation)])
    }

    /// The same for many agents, whose ticks are stored together or not at all.
    pub fn tick_all(
        &self,
        observations: impl IntoIterator<Item = (impl Into<AgentName>, Observation)>,
    ) -> Result<(), EngineError> {
        if let Progress::Done(outcome) = &*self.link.progress().borrow() {
            let ending = outcome.clone()?.map(|report| report.status).filter(|status| status.has_ended());
            return Err(ending.map_or(EngineError::ShutDown, |status| Refusal::Ended(status).into()));
        }
        let checked = observations.into_iter().map(|(agent, observation)| {
            let agent = agent.into();
            observation.check(&agent, &self.definition).map(|()| Payload::Observed { agent, observation })
        });
        let payloads = checked.collect::<Result<Vec<_>, _>>()?;
        self.exchange.cue(|cues| cues.observations.extend(payloads));
        Ok(())
    }

    /// Waits until every agent has done all that it can before its next tick, and that is stored.
    ///
    /// A seeded run calls this between ticks. To keep a slow model from holding up the game, put a timeout around it:
    /// that agent's act then comes in a later tick.
    pub async fn idle(&self) -> Result<(), EngineError> {
        let (tell, told) = oneshot::channel();
        self.exchange.cue(|cues| cues.idlers.push(tell));
        self.unless_done(told).await.map(drop)
    }

    /// The acts that have been stored since the last call, in the order of their agents. An agent makes no other until
    /// an observation has told the outcome, or the capability's `timeout` has passed.
    ///
    /// A case that is taken up again hands out once more those whose outcomes were never stored.
    pub fn acts(&self) -> Vec<Act> {
        self.exchange.take_acts()
    }

    /// What is in an agent's mind.
    pub async fn mind(&self, agent: impl Into<AgentName>) -> Result<Mind, EngineError> {
        let agent = agent.into();
        let mind = self.look(move |state| {
            let refusal = if state.agent_id(&agent).is_some() { Refusal::NoClock } else { Refusal::UnknownAgent };
            state.mind(&agent).ok_or_else(|| refusal(agent.clone()))
        });
        Ok(mind.await??)
    }

    /// The minds of all the agents that tick or reflect, in written order.
    pub async fn minds(&self) -> Result<Vec<Mind>, EngineError> {
        self.look(State::minds).await
    }

    /// The ticks that the case had stored when this scene took it up, from which a game rebuilds its world.
    pub async fn past(&self) -> Result<Past, EngineError> {
        let mut events = self.engine.0.journal.read(self.case.id(), 0).await?;
        events.truncate(usize::try_from(self.case.inherited()).unwrap_or(usize::MAX));
        Past::new(self.case.id().clone(), &events)
    }

    /// The events that have been stored since the last call. The first goes on from where [`past`](Self::past) ends.
    ///
    /// They are read from the store, so a game that never asks pays nothing for them.
    pub async fn news(&self) -> Result<Vec<Entry>, EngineError> {
        let mut read = self.read.lock().await;
        let past = match &mut *read {
            Some(past) => past,
            None => {
                let mut past = self.past().await?;
                while past.next_beat()?.is_some() {}
                read.insert(past)
            }
        };
        let more = self.engine.0.journal.read(self.case.id(), past.known()).await?;
        past.rest(&more)
    }

    /// The case, to approve a held action or to cancel it.
    pub fn case(&self) -> &CaseHandle {
        &self.case
    }

    /// Stores the ticks that have been given, and lets the case go as [`CaseHandle::stop`] does.
    pub async fn close(self) -> Result<Report, EngineError> {
        self.case.stop();
        self.case.outcome().await
    }

    /// Asks the driver, or the store once there is none.
    async fn look<T, F>(&self, at: F) -> Result<T, EngineError>
    where
        T: Send + 'static,
        F: Fn(&State) -> T + Clone + Send + 'static,
    {
        let ((tell, told), look) = (oneshot::channel(), at.clone());
        self.exchange.cue(|cues| cues.looks.push(Box::new(move |state| _ = tell.send(look(state)))));
        match self.unless_done(told).await? {
            Some(seen) => Ok(seen),
            None => Ok(at(&self.engine.load(self.case.id()).await?)),
        }
    }

    async fn unless_done<T>(&self, told: oneshot::Receiver<T>) -> Result<Option<T>, EngineError> {
        tokio::select! {
            biased;
            Ok(answer) = told => Ok(Some(answer)),
            outcome = self.case.outcome() => outcome.map(|_| None),
        }
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        self.case.stop();
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scene").field(self.case.id()).finish()
    }
}
