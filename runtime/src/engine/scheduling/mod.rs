//! Cases whose steps are spread over processes by a scheduler.

mod attempt;
mod executor;
mod handover;
mod recent;
mod strays;

use std::sync::Arc;

use async_trait::async_trait;
use planwright_common_spi::BoxError;
use planwright_engine_api::CaseId;

pub use executor::{Advanced, Executor};
pub(super) use recent::Recent;

/// Decides where and when cases are driven and their steps are run. `planwright-temporal` has one.
///
/// A scheduler owns queues, timers and failover, and nothing else. The journal stays the only record, so a scheduler
/// may repeat any call or lose all that it knows, and no step is run twice for that. Its own processes do the work
/// through an [`Executor`].
///
/// ```
/// use planwright_runtime::{BoxError, CaseId, EngineError, Executor, Scheduler, async_trait};
///
/// /// Does everything in this process, one attempt at a time, and tries nothing again.
/// struct OneByOne(Executor);
///
/// #[async_trait]
/// impl Scheduler for OneByOne {
///     async fn wake(&self, case: &CaseId) -> Result<(), BoxError> {
///         tokio::spawn(see_to(self.0.clone(), case.clone()));
///         Ok(())
///     }
/// }
///
/// async fn see_to(executor: Executor, case: CaseId) -> Result<(), EngineError> {
///     loop {
///         let advanced = executor.advance(&case, 0).await?;
///         match (advanced.tickets.first(), advanced.again_in) {
///             (Some(ticket), _) => executor.perform(ticket).await?,
///             (None, Some(wait)) => tokio::time::sleep(wait).await,
///             (None, None) => return Ok(()),
///         }
///     }
/// }
/// ```
#[async_trait]
pub trait Scheduler: Send + Sync {
    /// Sees to it that some process [advances](Executor::advance) the case after this call, or says what is down.
    async fn wake(&self, case: &CaseId) -> Result<(), BoxError>;
}

#[async_trait]
impl<S: Scheduler + ?Sized> Scheduler for Arc<S> {
    async fn wake(&self, case: &CaseId) -> Result<(), BoxError> {
        (**self).wake(case).await
    }
}
