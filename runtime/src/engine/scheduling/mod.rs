//! Cases whose steps are spread over processes by a scheduler.

mod attempt;
mod executor;
mod handover;
mod recent;
mod strays;

use std::sync::Arc;

use async_trait::async_trait;
use planwright_engine_api::CaseId;

pub use executor::{Advanced, Executor};
pub(super) use recent::Recent;

/// Decides where and when cases are driven and their steps are run. `planwright-temporal` has one.
///
/// A scheduler owns queues, timers and failover, and nothing else. The journal stays the only record, so a scheduler
/// may repeat any call or lose all that it knows, and no step is run twice for that. Its own processes do the work
/// through an [`Executor`].
#[async_trait]
pub trait Scheduler: Send + Sync {
    /// Sees to it that some process [advances](Executor::advance) the case after this call, or says what is down.
    async fn wake(&self, case: &CaseId) -> Result<(), String>;
}

#[async_trait]
impl<S: Scheduler + ?Sized> Scheduler for Arc<S> {
    async fn wake(&self, case: &CaseId) -> Result<(), String> {
        (**self).wake(case).await
    }
}
