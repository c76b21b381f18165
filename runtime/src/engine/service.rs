//! An engine in a service: what it does at start-up, and at shutdown.

use std::{collections::HashSet, sync::Arc, time::Duration};

use futures_util::{StreamExt, future::join_all};
use planwright_common_spi::{CaseStatus, JournalError, Listing, Observer};
use planwright_engine_api::CaseId;

use super::{CaseHandle, Engine, EngineError, History, alarms::Sweep, outage::Outage};
use crate::{kernel::State, record};

/// How many waiting cases are looked at, and so held in memory, at a time.
const PAGE: usize = 128;

/// What became of the unfinished cases that an engine found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Recovery {
    /// Those that it has taken up.
    pub resumed: Vec<CaseHandle>,
    /// Those that it cannot drive, each with the reason, such as a capability that it has no worker for. They are left
    /// as they were, with a warning through `tracing`.
    pub stuck: Vec<(CaseId, EngineError)>,
}

impl Engine {
    /// Takes up each case of this engine's definition, by its name, that has work to do and that no live process is
    /// driving. The cases that only wait stay in the store: it sets the alarm for their timers, and checks that it has
    /// their workers.
    pub async fn recover(&self) -> Result<Recovery, EngineError> {
        let mut recovery = Recovery::default();
        let mut cases = self.sweep(&self.0.definition.name, Sweep::All).await?;
        while let Some((case, taken)) = cases.next().await {
            match taken {
                Ok(handle) => recovery.resumed.push(handle),
                Err(
                    EngineError::Store(JournalError::Busy(_))
                    | EngineError::UnknownCase(_)
                    | EngineError::HandedOver(_),
                ) => {}
                Err(EngineError::ShutDown) => return Err(EngineError::ShutDown),
                Err(error) => recovery.stuck.push((case, error)),
            }
        }
        self.check_waiting(&mut recovery.stuck).await?;
        Ok(recovery)
    }

    /// Adds the waiting cases that this engine could not drive if they woke.
    async fn check_waiting(&self, stuck: &mut Vec<(CaseId, EngineError)>) -> Result<(), EngineError> {
        let named: HashSet<_> = stuck.iter().map(|(case, _)| case.clone()).collect();
        let mut next = Some(Listing::all().name(&self.0.definition.name).status(CaseStatus::Waiting).limit(PAGE));
        while let Some(listing) = next {
            let page = self.cases(&listing).await?;
            next = listing.following(&page);
            let unseen = page.into_iter().filter(|case| !case.driven && !named.contains(&case.id));
            let checks = unseen.map(|case| async { self.check_staff(&case.id).await.err().map(|it| (case.id, it)) });
            for (case, error) in join_all(checks).await.into_iter().flatten() {
                tracing::warn!(%case, %error, "it waits, and cannot be resumed when it wakes");
                stuck.push((case, error));
            }
        }
        Ok(())
    }

    /// A case's first event has its definition.
    async fn check_staff(&self, case: &CaseId) -> Result<(), EngineError> {
        let Some(first) = self.0.journal.read(case, 0).await?.into_iter().next() else { return Ok(()) };
        let mut state = State::new(case.clone());
        record::replay(&mut state, &first)?;
        self.0.staff.hire(state.definition()).map(drop).map_err(EngineError::Invalid)
    }

    /// Looks again and again, until [`shutdown`](Self::shutdown), for cases that have work to do and no driver.
    ///
    /// Spawn it where other processes share the store: it finds the cases that they have left, and the timers that
    /// they have set. It leaves alone a case that this engine has stopped or cannot drive, until that changes.
    pub async fn tend(self, every: Duration) {
        if let Some(scheduler) = &self.0.scheduler {
            return self.hand_over_strays(&**scheduler, every).await;
        }
        let mut outage = Outage::default();
        while !self.0.drivers.is_closed() {
            let cases = self.sweep(&self.0.definition.name, Sweep::News).await;
            if let Some(cases) = outage.note("the store could not be looked over", cases) {
                cases.count().await;
            }
            tokio::time::sleep(every).await;
        }
    }

    /// Lets every case go as [`CaseHandle::stop`] does, and waits until what was running is recorded. From then on this
    /// engine and its clones drive nothing. Each step's own `timeout` bounds the wait.
    pub async fn shutdown(&self) {
        let links = self.0.drivers.close();
        self.0.alarms.silence();
        links.iter().for_each(|link| link.stop());
        for link in links {
            _ = link.done().await;
        }
    }

    /// How many cases this engine is driving. One that only waits for the outside is not among them.
    pub fn driving(&self) -> usize {
        self.0.drivers.count()
    }

    /// Tells an observer of all that ends from now on, in the cases that this engine or a clone takes up.
    pub fn observe(&self, observer: impl Observer + 'static) {
        self.0.staff.given.observers.add(Arc::new(observer));
    }

    /// The events of a case that follow the first `after`, until it has ended, whichever process drives it.
    pub fn events(&self, id: impl Into<CaseId>, after: u64) -> History {
        History::live(self.clone(), id.into(), after)
    }
}
