//! Giving a case to a scheduler, following it there, and taking it back.

use std::{sync::Arc, time::Duration};

use planwright_common_spi::{CaseStatus, JournalError};
use planwright_engine_api::CaseId;

use super::Scheduler;
use crate::{
    driver::{Charge, LONGEST_SLEEP, Link, Progress},
    engine::{CaseHandle, Engine, EngineError, Start, outage::Outage},
    kernel::{Payload, Relay, State},
    record,
};

/// How often the store is read for a case that somebody follows.
const FOLLOWING: Duration = Duration::from_millis(100);
/// How many times as long as that a rival is given to store a new case of the same id.
const RIVAL_PATIENCE: usize = 20;

impl Engine {
    /// Takes a case away from its scheduler, and drives it here. For any other case it is [`resume`](Self::resume).
    ///
    /// # Errors
    ///
    /// [`JournalError::Busy`] while one of the scheduler's processes drives the case or runs a step of it.
    pub async fn take_back(&self, id: impl Into<CaseId>) -> Result<CaseHandle, EngineError> {
        let id = id.into();
        self.outwait_stopped(&id).await;
        self.drive_as(Charge::TakingBack, id, None).await
    }

    /// Once the case is stored, a scheduler that is down is no error: its processes look for what they have missed.
    pub(in crate::engine) async fn hand_over(
        &self,
        id: CaseId,
        start: Option<Start>,
        scheduler: &dyn Scheduler,
    ) -> Result<CaseHandle, EngineError> {
        if self.0.drivers.is_closed() {
            return Err(EngineError::ShutDown);
        }
        let link = Arc::<Link>::default();
        let inherited = self.record_handover(&id, start).await?;
        link.inherited.get_or_init(|| inherited);
        if let Err(error) = scheduler.wake(&id).await {
            tracing::warn!(case = %id, "{error}; the case is stored, and goes on when that is mended");
        }
        link.publish(Progress::Committed);
        tokio::spawn(self.clone().follow(id.clone(), Arc::clone(&link)));
        Ok(CaseHandle::new(id, link, self.clone()))
    }

    /// How many events the case had before.
    async fn record_handover(&self, id: &CaseId, start: Option<Start>) -> Result<u64, EngineError> {
        let (journal, recent) = (&*self.0.journal, &self.0.recent);
        let mut tries = 0..RIVAL_PATIENCE;
        let claim = loop {
            let has_letters = start.is_none() && !journal.letters(Some(id)).await?.is_empty();
            let is_done = |state: &State| state.is_handed_over() || state.status().has_ended() && !has_letters;
            match recent.look(journal, id, |state| (state.events(), is_done(state))).await? {
                (events, true) => return Ok(events),
                (0, _) if start.is_none() => return Err(EngineError::UnknownCase(id.clone())),
                (events, _) => match journal.claim(id).await {
                    Err(JournalError::Busy(_)) if events == 0 && tries.next().is_some() => {}
                    claim => break claim?,
                },
            }
            tokio::time::sleep(FOLLOWING).await;
        };
        let mut state = recent.take(journal, id).await?;
        let (inherited, clock) = (state.events(), self.0.clock.not_before(state.latest()));
        let stimuli = match (inherited, start) {
            (0, None) => return Err(EngineError::UnknownCase(id.clone())),
            (0, Some(start)) => start.stimuli(),
            _ => Vec::new(),
        };
        let mut texts = Vec::new();
        for payload in stimuli.into_iter().chain([Payload::Relay(Relay::HandOver)]) {
            let moment = clock.moment_in(&state);
            texts.extend(self.stimulate(&mut state, payload, moment)?.iter().map(|it| record::encode(it, moment.at)));
        }
        if !texts.is_empty() {
            journal.append(&claim, record::commit(&state, texts)).await?;
        }
        drop(claim);
        // After this call the claim has ended for every process, so the first to be woken does not find it taken.
        journal.letters(Some(id)).await?;
        Ok(inherited)
    }

    /// Tells the handles what a driver here would have, for as long as any is left.
    async fn follow(self, id: CaseId, link: Arc<Link>) {
        let (mut seen, mut outage) = (0, Outage::default());
        loop {
            tokio::select! {
                () = tokio::time::sleep(FOLLOWING) => {}
                () = link.stopped() => break,
            }
            if !link.is_watched() || self.0.drivers.is_closed() {
                break;
            }
            let looked = match self.progress_of(&id).await {
                Err(error) if !matches!(error, JournalError::Unavailable(_)) => {
                    return link.publish(Progress::Done(Err(error.into())));
                }
                looked => outage.note("the case cannot be followed for now", looked),
            };
            match looked {
                Some((_, true)) => break,
                Some((events, _)) if events > std::mem::replace(&mut seen, events) => link.publish(Progress::Committed),
                _ => {}
            }
        }
        link.publish(Progress::Done(Ok(None)));
    }

    /// How many events a case has, and whether it has ended or only the outside can move it.
    async fn progress_of(&self, id: &CaseId) -> Result<(u64, bool), JournalError> {
        let has_letters = !self.0.journal.letters(Some(id)).await?.is_empty();
        let now = self.clock().now();
        let is_idle = |state: &State| match state.status() {
            _ if !state.is_handed_over() => true,
            CaseStatus::Running => false,
            _ => !has_letters && state.next_timer().is_none_or(|timer| timer.since(now) > LONGEST_SLEEP),
        };
        self.0.recent.look(&*self.0.journal, id, |state| (state.events(), is_idle(state))).await
    }
}
