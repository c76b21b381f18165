//! An engine in a service: what it does at start-up, and at shutdown.

use std::{collections::HashSet, time::Duration};

use planwright_common_spi::JournalError;
use planwright_engine_api::{CaseId, Timestamp};

use super::{CaseHandle, Engine, EngineError, History};
use crate::driver::Progress;

/// What became of the unfinished cases that an engine found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Recovery {
    /// Those that it has taken up. One that only waits is let go again at once, with its timers set.
    pub resumed: Vec<CaseHandle>,
    /// Those that it cannot drive, each with the reason, such as a capability that it has no worker for. They are left
    /// as they were.
    pub stuck: Vec<(CaseId, EngineError)>,
}

impl Engine {
    /// Takes up every unfinished case of this engine's definition, by its name, that no live process is driving.
    pub async fn recover(&self) -> Result<Recovery, EngineError> {
        self.take_up(self.left_alone().await?).await
    }

    /// Does so again and again until [`shutdown`](Self::shutdown), for the cases that have changed since it last looked.
    ///
    /// Spawn it where other processes share the store: it finds the cases that they have left, and the timers that
    /// they have set.
    pub async fn tend(self, every: Duration) {
        let mut seen = HashSet::new();
        while !self.0.drivers.is_closed() {
            let sweep = async {
                let cases = self.left_alone().await?;
                let earlier = std::mem::replace(&mut seen, cases.iter().cloned().collect());
                self.take_up(cases.into_iter().filter(|case| !earlier.contains(case)).collect()).await
            };
            if let Err(error) = sweep.await {
                tracing::warn!(%error, "the store could not be looked over");
            }
            tokio::time::sleep(every).await;
        }
    }

    /// Each with the time of its last commit.
    async fn left_alone(&self) -> Result<Vec<(CaseId, Timestamp)>, EngineError> {
        let own = self.list().await?.into_iter().filter(|case| case.name == self.0.definition.name);
        Ok(own.filter(|case| !case.status.has_ended() && !case.driven).map(|case| (case.id, case.updated)).collect())
    }

    async fn take_up(&self, cases: Vec<(CaseId, Timestamp)>) -> Result<Recovery, EngineError> {
        let mut recovery = Recovery::default();
        for (case, _) in cases {
            match self.resume(&case).await {
                Ok(handle) => recovery.resumed.push(handle),
                Err(EngineError::Store(JournalError::Busy(_))) => {}
                Err(EngineError::ShutDown) => return Err(EngineError::ShutDown),
                Err(error) => {
                    tracing::warn!(%case, %error, "it cannot be recovered");
                    recovery.stuck.push((case, error));
                }
            }
        }
        Ok(recovery)
    }

    /// Lets every case go as [`CaseHandle::stop`] does, and waits until what was running is recorded. From then on this
    /// engine and its clones drive nothing. Each step's own `timeout` bounds the wait.
    pub async fn shutdown(&self) {
        let links = self.0.drivers.close();
        links.iter().for_each(|link| link.stop());
        for link in links {
            _ = link.progress().wait_for(|progress| matches!(progress, Progress::Done(_))).await;
        }
    }

    /// The events of a case that follow the first `after`, until it has ended, whichever process drives it.
    pub fn events(&self, id: impl Into<CaseId>, after: u64) -> History {
        History::live(self.clone(), id.into(), after)
    }
}
