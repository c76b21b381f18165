//! Takes up the cases that need a driver. The store knows which those are, so a case that waits costs no memory.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use futures_util::{Stream, StreamExt, future::BoxFuture, stream};
use planwright_common_spi::{Backlog, CaseStatus, CaseSummary, JournalError};
use planwright_engine_api::{CaseId, Timestamp};
use tokio::task::AbortHandle;

use super::{CaseHandle, Engine, EngineError};
use crate::{
    driver::{Charge, Link},
    kernel::State,
    lock::lock,
};

/// How many cases are taken up at once, so that their claims share commits.
const AT_ONCE: usize = 256;
/// How soon an alarm rings again if the store was unavailable.
const SNOOZE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Alarms(Mutex<Inner>);

#[derive(Default)]
struct Inner {
    /// For each definition, by its name, the earliest timer that this engine knows of, and the task that sleeps on it.
    set: HashMap<String, (Timestamp, AbortHandle)>,
    /// The cases that were stopped on purpose or could not be driven. Each is left alone while its last commit is this.
    shelved: HashMap<CaseId, Timestamp>,
}

/// Which cases of a backlog to take up.
#[derive(Clone, Copy)]
pub(super) enum Sweep {
    All,
    /// Those that this engine has not shelved.
    News,
    /// Of those, the ones that were waiting. To take over another process's running cases must be asked for.
    Waiting,
}

impl Engine {
    /// Takes note that a driver is about to give up its case.
    pub(super) fn let_go(&self, state: &State, link: &Link) {
        if link.charge == Charge::Scheduled {
            return;
        }
        if link.is_stopping() && !state.status().has_ended() {
            self.0.alarms.lock().shelved.insert(state.id().clone(), state.latest());
        } else {
            self.0.alarms.lock().shelved.remove(state.id());
            self.ring_by(&state.definition().name, state.next_timer());
        }
    }

    /// Sets the alarm for the rest of a definition's cases, and yields what becomes of each that needs a driver now.
    pub(super) async fn sweep(
        &self,
        name: &str,
        sweep: Sweep,
    ) -> Result<impl Stream<Item = (CaseId, Result<CaseHandle, EngineError>)> + use<>, EngineError> {
        let now = self.clock().now();
        let Backlog { mut cases, next, .. } = self.0.journal.backlog(Some(name), now).await?;
        self.ring_by(name, next);
        let alarms = self.0.alarms.lock();
        let is_news = |case: &CaseSummary| alarms.shelved.get(&case.id) != Some(&case.updated);
        cases.retain(|case| match sweep {
            Sweep::All => true,
            Sweep::News => is_news(case),
            Sweep::Waiting => is_news(case) && case.status == CaseStatus::Waiting,
        });
        let engine = self.clone();
        Ok(stream::iter(cases).map(move |case| engine.clone().take_up(case)).buffered(AT_ONCE))
    }

    /// A driver sets the alarm that starts a driver, so the compiler needs to be told that this is `Send`.
    fn take_up(self, case: CaseSummary) -> BoxFuture<'static, (CaseId, Result<CaseHandle, EngineError>)> {
        Box::pin(async move {
            let taken = self.resume(&case.id).await;
            match &taken {
                Ok(_) | Err(EngineError::ShutDown | EngineError::UnknownCase(_)) => {}
                Err(EngineError::Store(JournalError::Busy(_))) => {}
                Err(EngineError::Store(JournalError::Unavailable(_))) => self.snooze(&case.name),
                Err(error) => {
                    if !matches!(error, EngineError::HandedOver(_)) {
                        tracing::warn!(case = %case.id, %error, "it needs a driver, and cannot be resumed");
                    }
                    self.0.alarms.lock().shelved.insert(case.id.clone(), case.updated);
                }
            }
            (case.id, taken)
        })
    }

    /// Makes sure that a definition's cases are looked over at `time` or sooner. The alarm does not keep the engine.
    fn ring_by(&self, name: &str, time: Option<Timestamp>) {
        let mut alarms = self.0.alarms.lock();
        let is_sooner = |time: &Timestamp| alarms.set.get(name).is_none_or(|(set, _)| time < set);
        let keeps_time = self.0.scheduler.is_none() && !self.0.drivers.is_closed();
        let Some(time) = time.filter(is_sooner).filter(|_| keeps_time) else { return };
        let (weak, clock, definition) = (Arc::downgrade(&self.0), self.clock(), name.to_owned());
        let alarm = tokio::spawn(async move {
            clock.sleep_until(Some(time)).await;
            if let Some(engine) = weak.upgrade().map(Engine) {
                engine.ring(&definition, time).await;
            }
        });
        if let Some((_, later)) = alarms.set.insert(name.to_owned(), (time, alarm.abort_handle())) {
            later.abort();
        }
    }

    async fn ring(&self, name: &str, time: Timestamp) {
        // An alarm that a sooner one has just replaced must not clear that one.
        self.0.alarms.lock().set.retain(|definition, (set, _)| (definition.as_str(), *set) != (name, time));
        match self.sweep(name, Sweep::Waiting).await {
            Ok(cases) => _ = cases.count().await,
            Err(error) => {
                tracing::warn!(%error, "a timer has run, and the store could not be looked over");
                self.snooze(name);
            }
        }
    }

    fn snooze(&self, name: &str) {
        self.ring_by(name, Some(self.clock().now() + SNOOZE));
    }
}

impl Alarms {
    pub(super) fn silence(&self) {
        self.lock().set.drain().for_each(|(_, (_, alarm))| alarm.abort());
    }

    fn lock(&self) -> MutexGuard<'_, Inner> {
        lock(&self.0)
    }
}
