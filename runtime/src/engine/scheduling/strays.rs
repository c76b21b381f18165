//! Finds the cases that need a driver and do not get one.
//!
//! A case whose steps are queued or running elsewhere looks no different in the store, and a needless wake costs as much
//! as a step. So a case is taken for a stray only after a while, and then at ever longer intervals until it changes.

use std::{
    collections::{BTreeMap, HashMap, btree_map::Entry},
    time::Duration,
};

use planwright_common_spi::{BoxError, CaseStatus, CaseSummary, Claim, JournalError};
use planwright_engine_api::{CaseId, Timestamp};
use tokio::time::Instant;

use super::Scheduler;
use crate::{
    engine::{Engine, EngineError, outage::Outage},
    kernel::State,
};

const SWEEP: Duration = Duration::from_secs(1);
const TERM_MILLIS: u64 = 5_000;
const FIRST_WAIT_IF_RUNNING: Duration = Duration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_secs(300);

#[derive(Default)]
struct Strays(HashMap<CaseId, Stray>);

struct Stray {
    updated: Timestamp,
    since: Instant,
    wait: Duration,
}

impl Engine {
    pub(super) async fn remind(&self, scheduler: &dyn Scheduler) {
        let (mut strays, mut outage, mut terms) = (Strays::default(), Outage::default(), BTreeMap::new());
        while !self.0.drivers.is_closed() {
            let swept = async {
                match self.is_in_office(&mut terms).await? {
                    true => self.wake_strays(&mut strays, scheduler).await,
                    false => Ok(()),
                }
            };
            outage.note("cases cannot go on", swept.await);
            tokio::time::sleep(SWEEP).await;
        }
    }

    /// Whoever has the claim on the present term makes the sweeps, and claims the next one ahead. So the office stays with
    /// one process for as long as that runs, and leaves one that is frozen, which would keep a single claim for ever.
    async fn is_in_office(&self, terms: &mut BTreeMap<u64, Claim>) -> Result<bool, JournalError> {
        let present = self.clock().now().millis() / TERM_MILLIS;
        terms.retain(|&term, _| term >= present);
        for term in [present, present + 1] {
            if let Entry::Vacant(vacant) = terms.entry(term) {
                // No case has a control character in its id.
                match self.0.journal.claim(&format!("\tsweeps {term}").into()).await {
                    Err(JournalError::Busy(_)) => break,
                    claim => _ = vacant.insert(claim?),
                }
            }
        }
        Ok(terms.contains_key(&present))
    }

    async fn wake_strays(&self, strays: &mut Strays, scheduler: &dyn Scheduler) -> Result<(), BoxError> {
        for case in strays.among(self, None).await? {
            if self.is_handed_over(&case).await {
                // The next sweep begins with the others, in case the fault is this one's.
                scheduler.wake(&case).await.inspect_err(|_| strays.postpone(&case, 1))?;
            }
            strays.postpone(&case, 2);
        }
        Ok(())
    }

    /// Gives the scheduler those cases of this engine's definition that other drivers have left, until a shutdown.
    pub(in crate::engine) async fn hand_over_strays(&self, scheduler: &dyn Scheduler, every: Duration) {
        let (mut strays, mut outage) = (Strays::default(), Outage::default());
        while !self.0.drivers.is_closed() {
            let found = strays.among(self, Some(&self.0.definition.name)).await;
            for case in outage.note("the store could not be looked over", found).unwrap_or_default() {
                if !self.is_handed_over(&case).await {
                    match self.hand_over(case.clone(), None, scheduler).await {
                        Ok(_) | Err(EngineError::Store(JournalError::Busy(_)) | EngineError::ShutDown) => {}
                        Err(error) => tracing::warn!(%case, %error, "it needs a driver, and cannot be handed over"),
                    }
                }
                strays.postpone(&case, 2);
            }
            tokio::time::sleep(every).await;
        }
    }

    /// One that cannot be read is of no use to a scheduler.
    async fn is_handed_over(&self, case: &CaseId) -> bool {
        self.0.recent.look(&*self.0.journal, case, State::is_handed_over).await.unwrap_or(false)
    }
}

impl Strays {
    /// The cases of the backlog whose wait is over.
    async fn among(&mut self, engine: &Engine, name: Option<&str>) -> Result<Vec<CaseId>, JournalError> {
        let backlog = engine.0.journal.backlog(name, engine.clock().now()).await?.cases;
        let mut known = std::mem::take(&mut self.0);
        let mut overdue = Vec::new();
        for CaseSummary { id, status, updated, .. } in backlog {
            let wait = if status == CaseStatus::Running { FIRST_WAIT_IF_RUNNING } else { SWEEP / 2 };
            let stray = known.remove(&id).filter(|stray| stray.updated == updated);
            let stray = stray.unwrap_or(Stray { updated, since: Instant::now(), wait });
            overdue.extend((stray.since.elapsed() >= stray.wait).then(|| id.clone()));
            self.0.insert(id, stray);
        }
        Ok(overdue)
    }

    fn postpone(&mut self, case: &CaseId, times: u32) {
        if let Some(stray) = self.0.get_mut(case) {
            (stray.since, stray.wait) =
                (Instant::now(), (stray.wait * times).clamp(FIRST_WAIT_IF_RUNNING, LONGEST_WAIT));
        }
    }
}
