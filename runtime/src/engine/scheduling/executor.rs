//! What a scheduler's processes call.

use std::{sync::Arc, time::Duration};

use planwright_common_spi::{CaseStatus, JournalError};
use planwright_engine_api::CaseId;
use serde::{Deserialize, Serialize};

use super::Scheduler;
use crate::{
    driver::{Charge, Link},
    engine::{Engine, EngineError},
    kernel::{State, Ticket},
};

/// How often the store is read for new tickets while a driver is at work, on a plan or with a model.
const GLANCE: Duration = Duration::from_millis(200);

/// An engine at work for a [`Scheduler`]. It is cheap to clone.
///
/// For each case that is woken, the scheduler has some process [`advance`](Self::advance) it, and then has some process
/// [`perform`](Self::perform) each ticket that comes of that. It advances the case again after each of those, and
/// when the case's timer has run. A call that fails or is lost must be made again, and any call may be.
#[derive(Clone, Debug)]
pub struct Executor {
    engine: Engine,
    name: Arc<str>,
}

/// What a case needs of its scheduler. It holds none of the case's values, and its JSON is a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Advanced {
    /// Where the case stands.
    pub status: CaseStatus,
    /// The attempts to perform, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tickets: Vec<Ticket>,
    /// How soon the case must be advanced again, even if nothing else happens: at once if its driver is still at work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub again_in: Option<Duration>,
    /// Whether it has ended or was taken back, so that no earlier ticket matters.
    pub is_over: bool,
}

impl Executor {
    /// An executor with the workers, the models and the store of this engine. Cases record it under `name`.
    pub fn new(engine: Engine, name: impl Into<String>) -> Self {
        Executor { engine, name: name.into().into() }
    }

    /// Drives a case until it waits only for tickets, timers or the outside, or else until it has a new ticket.
    ///
    /// It answers with the tickets whose `seq` is above `after`. Plans, calls to models and `value` workers are seen to
    /// by the driver, which goes on with those after this call has returned.
    pub async fn advance(&self, case: &CaseId, after: u64) -> Result<Advanced, EngineError> {
        let (engine, now) = (&self.engine, || self.engine.clock().now());
        let mut at_work = None;
        loop {
            let link = match at_work.take() {
                Some(link) => link,
                None => engine.appoint(case, &Link::with_charge(Charge::Scheduled), None)?,
            };
            let is_idle = match tokio::time::timeout(GLANCE, link.done()).await {
                // It may have been stopped with work left to do.
                Ok(Ok(_)) if link.is_stopping() => return Err(EngineError::ShutDown),
                Ok(Ok(_)) => true,
                Ok(Err(EngineError::Store(JournalError::Busy(_)))) => {
                    tokio::time::sleep(GLANCE / 4).await;
                    false
                }
                Ok(Err(error)) => return Err(error),
                Err(_) => {
                    at_work = Some(link);
                    false
                }
            };
            let look = |state: &State| {
                let again_in =
                    if is_idle { state.next_timer().map(|at| at.since(now())) } else { Some(Duration::ZERO) };
                let is_over = !state.is_handed_over() || is_idle && state.status().has_ended();
                let tickets = if is_over { Vec::new() } else { state.tickets(after) };
                (Advanced { status: state.status(), tickets, again_in, is_over }, state.unwanted_tickets())
            };
            let (advanced, unwanted) = engine.0.recent.look(&*engine.0.journal, case, look).await?;
            let has_news = is_idle || advanced.is_over || !advanced.tickets.is_empty();
            if has_news && (advanced.is_over || !engine.withdraw_any(&unwanted).await?) {
                return Ok(advanced);
            }
        }
    }

    /// Makes a ticket's attempt, and leaves its outcome in the case's mailbox.
    ///
    /// However often it is called, and by however many processes, the worker is called at most once. If an earlier call
    /// began the attempt and died, this one reports that it was cut off. While the store is down it holds on to the
    /// outcome.
    ///
    /// # Errors
    ///
    /// [`JournalError::Busy`] while an earlier call is still at work, and not yet well past the capability's timeout.
    pub async fn perform(&self, ticket: &Ticket) -> Result<(), EngineError> {
        // In a task of its own, so that a scheduler which gives up on this call does not cut a write short.
        let (Executor { engine, name }, ticket) = (self.clone(), ticket.clone());
        let performed = tokio::spawn(async move { engine.perform(&ticket, &name).await }).await;
        performed.unwrap_or_else(|error| Err(EngineError::Internal(error.to_string())))
    }

    /// Wakes the cases that seem to have been forgotten, until [`shutdown`](Self::shutdown). Spawn it in each process;
    /// one of them at a time does the work.
    ///
    /// It makes up for a wake that was lost, for a message from an engine that has no scheduler, and for a scheduler
    /// that has lost its records.
    pub async fn remind(&self, scheduler: &dyn Scheduler) {
        self.engine.remind(scheduler).await;
    }

    /// As [`Engine::shutdown`]: it takes nothing more, stops what is repeatable, and waits until the rest is recorded.
    /// If the store is down, that is when it is back.
    pub async fn shutdown(&self) {
        self.engine.shutdown().await;
    }
}
