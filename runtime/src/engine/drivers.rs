//! The life of a driver: one for each case, from its claim until it lets the case go.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use planwright_common_spi::{Claim, JournalError};
use planwright_engine_api::CaseId;

use super::{CaseHandle, Engine, EngineError, Start, outage::Outage};
use crate::{
    driver::{Charge, Driver, Extent, Link, Progress},
    kernel::{Payload, Relay, Report, State},
    lock::lock,
    record,
};

/// How often the mailbox is looked at for letters from other processes: once for all cases.
pub(super) const POLL: Duration = Duration::from_millis(200);

/// The cases that an engine is driving.
#[derive(Default)]
pub(super) struct Drivers(Mutex<Roster>);

#[derive(Default)]
struct Roster {
    links: HashMap<CaseId, Arc<Link>>,
    polling: bool,
    closed: bool,
}

/// Takes a driver off the roster and tells its handles, however it ends: by a panic, or with its runtime.
pub(super) struct Duty {
    engine: Engine,
    id: CaseId,
    link: Arc<Link>,
    outcome: Result<Option<Arc<Report>>, EngineError>,
}

impl Engine {
    /// A handle on the case's driver, which is started unless this engine has one already.
    pub(super) async fn drive(&self, id: CaseId, start: Option<Start>) -> Result<CaseHandle, EngineError> {
        match &self.0.scheduler {
            Some(scheduler) => self.hand_over(id, start, &**scheduler).await,
            None => self.drive_as(Charge::Own, id, start).await,
        }
    }

    pub(super) async fn drive_as(
        &self,
        charge: Charge,
        id: CaseId,
        start: Option<Start>,
    ) -> Result<CaseHandle, EngineError> {
        let link = self.appoint(&id, &Link::with_charge(charge), start)?;
        if (charge, link.charge) == (Charge::TakingBack, Charge::Scheduled) {
            return Err(JournalError::Busy(id).into());
        }
        let handle = CaseHandle::new(id, link, self.clone());
        handle.opened().await.map(|()| handle)
    }

    /// A driver that has just been stopped is still letting its case go, and is of no use to whoever wants it to go on.
    pub(super) async fn outwait_stopped(&self, id: &CaseId) {
        if let Some(earlier) = self.0.drivers.link(id).filter(|link| link.is_stopping() && !self.0.drivers.is_closed())
        {
            _ = earlier.done().await;
        }
    }

    /// The link of the case's driver. If it has none, one is started with `fresh`.
    pub(super) fn appoint(
        &self,
        id: &CaseId,
        fresh: &Arc<Link>,
        start: Option<Start>,
    ) -> Result<Arc<Link>, EngineError> {
        let link = self.enlist(id, fresh).ok_or(EngineError::ShutDown)?;
        if Arc::ptr_eq(&link, fresh) {
            tokio::spawn(Duty::new(self, id, fresh).serve(start));
        }
        Ok(link)
    }

    /// Puts other work than a driver's on the roster, under a name that is no case's, so that a shutdown stops it and
    /// waits for it.
    pub(super) fn sign_on(&self, name: &CaseId, link: &Arc<Link>) -> Result<Duty, EngineError> {
        match Arc::ptr_eq(link, &self.enlist(name, link).ok_or(EngineError::ShutDown)?) {
            true => Ok(Duty::new(self, name, link)),
            false => Err(JournalError::Busy(name.clone()).into()),
        }
    }

    /// The link of the case's driver, which is `link` unless it has another; or none, after a shutdown.
    fn enlist(&self, id: &CaseId, link: &Arc<Link>) -> Option<Arc<Link>> {
        let mut roster = Some(self.0.drivers.roster()).filter(|roster| !roster.closed)?;
        if !std::mem::replace(&mut roster.polling, true) {
            tokio::spawn(self.clone().poll_mailbox());
        }
        Some(Arc::clone(roster.links.entry(id.clone()).or_insert_with(|| Arc::clone(link))))
    }

    pub(super) fn listen_for_letters(&self) {
        let weak = Arc::downgrade(&self.0);
        let ring = move |case: &CaseId| weak.upgrade().map(|shared| shared.drivers.announce_letter(case)).is_some();
        self.0.journal.on_post(Box::new(ring));
    }

    /// It holds the engine only while it looks, so that dropping an idle engine closes its store at once.
    fn poll_mailbox(self) -> impl Future<Output = ()> {
        let weak = Arc::downgrade(&self.0);
        async move {
            let mut outage = Outage::default();
            loop {
                tokio::time::sleep(POLL).await;
                let Some(shared) = weak.upgrade().filter(|shared| shared.drivers.keep_polling()) else { return };
                let letters = outage.note("the mailbox could not be read", shared.journal.letters(None).await);
                letters.iter().flatten().for_each(|letter| shared.drivers.announce_letter(&letter.case));
            }
        }
    }
}

impl Duty {
    fn new(engine: &Engine, id: &CaseId, link: &Arc<Link>) -> Self {
        let outcome = Err(EngineError::Internal(format!("the driver of the case `{id}` ended without a word")));
        Duty { engine: engine.clone(), id: id.clone(), link: Arc::clone(link), outcome }
    }

    async fn serve(mut self, start: Option<Start>) {
        let state = self.until_idle(start).await;
        if self.link.charge == Charge::Scheduled {
            self.outcome = match state {
                Ok(state) => {
                    self.engine.0.recent.keep(state).await;
                    Ok(None)
                }
                Err(error) => Err(error),
            };
            return;
        }
        self.outcome = state.map(|state| Some(Arc::new(state.report())));
        // Whoever started it has been told that all is well, and may have let the handle go.
        if let (Err(error), Some(_)) = (&self.outcome, self.link.inherited.get()) {
            tracing::warn!(case = %self.id, %error, "its driver has stopped, and it must be resumed");
        }
    }

    /// A sender posts and then tries to drive; a driver lets go and then looks for letters. So whichever way they
    /// interleave, one of the two finds the letter.
    async fn until_idle(&self, mut start: Option<Start>) -> Result<Box<State>, EngineError> {
        let journal = &self.engine.0.journal;
        let mut claim = self.claim().await?;
        loop {
            let state = self.under(&claim, start.take()).await?;
            self.engine.let_go(&state, &self.link);
            self.engine.0.drivers.dismiss(&self.id, &self.link);
            drop(claim);
            if self.link.is_stopping() || !self.may_drive(&state) || journal.letters(Some(&self.id)).await?.is_empty() {
                return Ok(state);
            }
            if !self.reenlist() {
                return Ok(state);
            }
            claim = match self.claim().await {
                Err(JournalError::Busy(_)) => return Ok(state),
                claimed => claimed?,
            };
        }
    }

    /// A refusal may be older than the letter of a sender who has joined this driver meanwhile, and the rival gone.
    async fn claim(&self) -> Result<Claim, JournalError> {
        loop {
            let refusal = match self.engine.0.journal.claim(&self.id).await {
                Err(refusal @ JournalError::Busy(_)) => refusal,
                answer => return answer,
            };
            self.engine.0.drivers.dismiss(&self.id, &self.link);
            if !(self.link.take_fresh_letter() && self.reenlist()) {
                return Err(refusal);
            }
        }
    }

    fn may_drive(&self, state: &State) -> bool {
        match self.link.charge {
            Charge::Own => !state.is_handed_over(),
            Charge::TakingBack => true,
            Charge::Scheduled => state.is_handed_over(),
        }
    }

    fn reenlist(&self) -> bool {
        self.engine.enlist(&self.id, &self.link).is_some_and(|link| Arc::ptr_eq(&link, &self.link))
    }

    /// The state is boxed, or each running case's future would have room for it several times over.
    async fn under(&self, claim: &Claim, start: Option<Start>) -> Result<Box<State>, EngineError> {
        let shared = &self.engine.0;
        let mut state = match self.link.charge {
            Charge::Scheduled => shared.recent.take(&*shared.journal, &self.id).await?,
            Charge::Own | Charge::TakingBack => Box::new(record::load(&*shared.journal, &self.id).await?),
        };
        let (definition, stimuli) = match (state.events(), start) {
            (0, None) => return Err(EngineError::UnknownCase(self.id.clone())),
            (0, Some(start)) => (Arc::clone(&start.definition), start.stimuli()),
            _ if self.link.charge == Charge::TakingBack && state.is_handed_over() => {
                self.engine.withdraw_all(&state).await?;
                (Arc::clone(state.definition()), vec![Payload::Relay(Relay::TakeBack)])
            }
            _ => (Arc::clone(state.definition()), Vec::new()),
        };
        // An engine that lacks the workers of a case that has ended may still look at it.
        if state.status().has_ended() && stimuli.is_empty() && shared.journal.letters(Some(&self.id)).await?.is_empty()
        {
            self.link.inherited.get_or_init(|| state.events());
            return Ok(state);
        }
        match self.link.charge {
            _ if self.may_drive(&state) => {}
            Charge::Scheduled => return Ok(state),
            Charge::Own | Charge::TakingBack => return Err(EngineError::HandedOver(self.id.clone())),
        }
        let performers = shared.staff.hire(&definition).map_err(EngineError::Invalid)?;
        let clock = shared.clock.not_before(state.latest());
        Driver::new(&mut state, &*shared.journal, claim, &self.link, performers, Extent::Run, clock)
            .run(stimuli)
            .await?;
        Ok(state)
    }
}

impl Drop for Duty {
    fn drop(&mut self) {
        self.engine.0.drivers.dismiss(&self.id, &self.link);
        self.link.publish(Progress::Done(self.outcome.clone()));
    }
}

impl Drivers {
    pub(super) fn announce_letter(&self, id: &CaseId) {
        self.roster().links.get(id).into_iter().for_each(|link| link.announce_letter());
    }

    pub(super) fn link(&self, id: &CaseId) -> Option<Arc<Link>> {
        self.roster().links.get(id).cloned()
    }

    /// Admits no further driver, and hands back the links of those that there are.
    pub(super) fn close(&self) -> Vec<Arc<Link>> {
        let mut roster = self.roster();
        roster.closed = true;
        roster.links.values().cloned().collect()
    }

    pub(super) fn count(&self) -> usize {
        self.roster().links.len()
    }

    pub(super) fn is_closed(&self) -> bool {
        self.roster().closed
    }

    fn dismiss(&self, id: &CaseId, link: &Arc<Link>) {
        let mut roster = self.roster();
        if roster.links.get(id).is_some_and(|enlisted| Arc::ptr_eq(enlisted, link)) {
            roster.links.remove(id);
        }
    }

    fn keep_polling(&self) -> bool {
        let mut roster = self.roster();
        roster.polling = !roster.links.is_empty();
        roster.polling
    }

    fn roster(&self) -> MutexGuard<'_, Roster> {
        lock(&self.0)
    }
}
