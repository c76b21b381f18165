//! The library's front door.

mod alarms;
mod archive;
mod builder;
mod case;
mod drivers;
mod error;
mod history;
mod inbox;
mod memory;
mod outage;
mod past;
mod replies;
mod scene;
mod scheduling;
mod service;
mod staff;
mod why;

use std::{fmt, sync::Arc};

use planwright_common_spi::{CaseSummary, Journal, JournalError, Listing};
use planwright_engine_api::{CaseId, Definition, Timestamp};

use crate::{
    VolatileJournal,
    driver::{Clock, Driver, Extent},
    kernel::{Event, Message, Moment, Payload, Refusal, Report, State, apply, inject_stimulus},
    record,
};
use alarms::Alarms;
pub use builder::EngineBuilder;
use case::Start;
pub use case::{CaseHandle, Delivery, NewCase, Planned};
use drivers::Drivers;
pub use error::EngineError;
pub use history::{Entry, History};
pub use inbox::{Inbox, InboxEntry};
pub use past::{Beat, Past};
pub use replies::Replies;
pub use scene::Scene;
use scheduling::Recent;
pub use scheduling::{Advanced, Executor, Scheduler};
pub use service::Recovery;
use staff::Staff;
pub use why::Why;

/// Runs cases on a store. It is cheap to clone, and needs a tokio runtime with the time driver.
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    definition: Arc<Definition>,
    journal: Arc<dyn Journal>,
    staff: Staff,
    drivers: Drivers,
    alarms: Alarms,
    scheduler: Option<Arc<dyn Scheduler>>,
    recent: Recent,
    clock: Clock,
}

impl Engine {
    /// A builder for an engine with nothing to do, which keeps its cases in memory.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    /// What its new cases start from.
    pub fn definition(&self) -> &Definition {
        &self.0.definition
    }

    /// Starts a case, and waits until it ends or only the outside can move it.
    ///
    /// A case that fails is not an error: its [`Report`] says why it failed.
    pub async fn run(&self, case: impl Into<NewCase>) -> Result<Report, EngineError> {
        self.start(case).await?.outcome().await
    }

    /// Starts a case, and returns once it is stored. If its id exists, that case is [resumed](Self::resume) instead.
    ///
    /// The case runs in a task of its own: dropping this future or the handle does not stop it.
    pub async fn start(&self, case: impl Into<NewCase>) -> Result<CaseHandle, EngineError> {
        let (id, start) = self.define(case.into())?;
        self.outwait_stopped(&id).await;
        self.drive(id, Some(start)).await
    }

    /// Goes on with a stored case, by the definition that it started with. If it has just been
    /// [stopped](CaseHandle::stop), this first waits for the steps that were let finish.
    pub async fn resume(&self, id: impl Into<CaseId>) -> Result<CaseHandle, EngineError> {
        let id = id.into();
        self.outwait_stopped(&id).await;
        self.drive(id, None).await
    }

    /// Plans every goal of a case. No worker runs, and nothing is stored, though the memory store is read.
    pub async fn plan(&self, case: impl Into<NewCase>) -> Result<Planned, EngineError> {
        let (id, Start { definition, .. }) = self.define(case.into())?;
        let (scratch, link) = (VolatileJournal::new(), Arc::default());
        let claim = scratch.claim(&id).await?;
        let (mut state, performers) = (State::new(id), self.0.staff.hire(&definition).map_err(EngineError::Invalid)?);
        Driver::new(&mut state, &scratch, &claim, &link, performers, Extent::Plan, self.0.clock)
            .run(vec![Payload::Start(definition)])
            .await?;
        Ok(Planned { report: state.plan_report(), plans: state.plans() })
    }

    /// Stores a message for a case, and goes on with the case unless another process is driving it. One that the case
    /// has had already, by its key, is not stored again.
    ///
    /// # Errors
    ///
    /// [`EngineError::Refused`] if the case, as it stands, could not follow the message. Nothing is stored then.
    pub async fn send(&self, id: impl Into<CaseId>, message: impl Into<Message>) -> Result<Delivery, EngineError> {
        let (id, message) = (id.into(), message.into());
        let (state, now) = self.load_with_letters(&id).await?;
        match message.check(&state, now) {
            Ok(()) => self.0.journal.post(&id, record::encode(&message, now)).await?,
            Err(Refusal::Repeated) => {}
            Err(refusal) => return Err(refusal.into()),
        }
        self.0.drivers.announce_letter(&id);
        match self.drive(id, None).await {
            Ok(handle) => Ok(Delivery::Driving(handle)),
            Err(EngineError::Store(JournalError::Busy(_))) => Ok(Delivery::Posted),
            Err(EngineError::HandedOver(_)) => Ok(Delivery::HandedOver),
            Err(EngineError::Invalid(problems)) => Ok(Delivery::Unstaffed(problems)),
            // It was pruned meanwhile, and the letter must not reach a later case of that id.
            Err(EngineError::UnknownCase(id)) => self.claim_unused(&id).await.and(Err(EngineError::UnknownCase(id))),
            Err(error) => Err(error),
        }
    }

    /// The case as it will stand once it has escalated its overdue tasks and read its mailbox, and the time.
    ///
    /// The letters are read first, so that one that is consumed meanwhile is seen twice, rather than not at all.
    async fn load_with_letters(&self, id: &CaseId) -> Result<(State, Timestamp), EngineError> {
        let letters = self.0.journal.letters(Some(id)).await?;
        let mut state = self.load(id).await?;
        let now = self.0.clock.not_before(state.latest()).now();
        let follow = |state: &mut State, payload| self.stimulate(state, payload, Moment::new(now, 0));
        while let Some(overdue) = state.overdue_task(now) {
            follow(&mut state, Payload::Due(overdue))?;
        }
        for letter in letters {
            follow(&mut state, record::letter(&letter)?)?;
        }
        Ok((state, now))
    }

    /// Passes one signal through the kernel, outside any driver.
    fn stimulate(&self, state: &mut State, payload: Payload, moment: Moment) -> Result<Vec<Event>, EngineError> {
        let events = self.0.staff.given.gates.process_signal(state, inject_stimulus(payload, moment));
        let applied = events.iter().try_for_each(|event| apply(state, event, moment.at));
        applied.map(|()| events).map_err(|fault| EngineError::Internal(fault.to_string()))
    }

    /// Where a stored case stands.
    pub async fn report(&self, id: impl Into<CaseId>) -> Result<Report, EngineError> {
        Ok(self.load(&id.into()).await?.report())
    }

    /// Where a case stood after the event of this number.
    pub async fn report_at(&self, id: impl Into<CaseId>, seq: u64) -> Result<Report, EngineError> {
        let case = id.into();
        let events = self.stored(&case).await?;
        let Some(past) = usize::try_from(seq).ok().filter(|&seq| seq > 0).and_then(|seq| events.get(..seq)) else {
            return Err(EngineError::UnknownEvent { case, seq, events: events.len() as u64 });
        };
        let mut state = State::new(case);
        past.iter().try_for_each(|text| record::replay(&mut state, text).map(drop))?;
        Ok(state.report())
    }

    /// The events that a case has stored so far.
    pub async fn history(&self, id: impl Into<CaseId>) -> Result<History, EngineError> {
        let id = id.into();
        self.summary(&id).await?.ok_or_else(|| EngineError::UnknownCase(id.clone()))?;
        Ok(History::stored(self.clone(), id))
    }

    /// What the store knows of a case without reading its events, if there is such a case.
    pub async fn summary(&self, id: impl Into<CaseId>) -> Result<Option<CaseSummary>, EngineError> {
        Ok(self.0.journal.summaries(&Listing::case(id)).await?.pop())
    }

    /// The stored cases that a listing admits.
    pub async fn cases(&self, listing: &Listing) -> Result<Vec<CaseSummary>, EngineError> {
        Ok(self.0.journal.summaries(listing).await?)
    }

    /// The engine's own falls behind while the machine sleeps.
    fn clock(&self) -> Clock {
        self.0.clock.not_before(Timestamp::default())
    }

    async fn load(&self, id: &CaseId) -> Result<State, EngineError> {
        let state = record::load(&*self.0.journal, id).await?;
        if state.events() == 0 { Err(EngineError::UnknownCase(id.clone())) } else { Ok(state) }
    }

    /// The events of a case as they are stored: at least one.
    async fn stored(&self, id: &CaseId) -> Result<Vec<String>, EngineError> {
        let events = self.0.journal.read(id, 0).await?;
        if events.is_empty() { Err(EngineError::UnknownCase(id.clone())) } else { Ok(events) }
    }

    fn define(&self, case: NewCase) -> Result<(CaseId, Start), EngineError> {
        let (id, start) = case.resolve(&self.0.definition)?;
        if !Arc::ptr_eq(&start.definition, &self.0.definition) {
            EngineError::unless_empty(self.0.staff.check(&start.definition))?;
        }
        start.say.as_ref().map(|say| say.agent_in(&start.definition)).transpose()?;
        Ok((id, start))
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("definition", &self.0.definition.name).finish_non_exhaustive()
    }
}
