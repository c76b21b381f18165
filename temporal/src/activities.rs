//! The two things that a workflow asks of a process.

#![allow(unreachable_pub, reason = "the SDK's macros make public items")]

use std::sync::Arc;

use planwright_runtime::{Advanced, CaseId, EngineError, Executor, JournalError, Ticket};
use serde::{Deserialize, Serialize};
use temporalio_macros::activities;
use temporalio_sdk::{
    ApplicationFailure,
    activities::{ActivityContext, ActivityError},
};

use crate::workflow::SILENCE;

/// A case that so many tries have not found was pruned, and not just missed by a process on the wrong store.
const TRIES_FOR_AN_UNKNOWN_CASE: u32 = 10;

pub struct Activities(pub(crate) Executor);

#[derive(Serialize, Deserialize)]
pub struct Advance {
    pub(crate) case: CaseId,
    /// The `seq` of the last ticket that the workflow has had.
    pub(crate) after: u64,
    /// How many more it can take.
    pub(crate) room: usize,
}

#[activities]
impl Activities {
    #[activity(name = "planwright.advance")]
    pub async fn advance(self: Arc<Self>, ctx: ActivityContext, request: Advance) -> Result<Advanced, ActivityError> {
        match attend(&ctx, &request.case, self.0.advance(&request.case, request.after)).await {
            Ok(mut advanced) => {
                advanced.tickets.truncate(request.room);
                Ok(advanced)
            }
            Err(error @ EngineError::UnknownCase(_)) if ctx.info().attempt >= TRIES_FOR_AN_UNKNOWN_CASE => {
                Err(ApplicationFailure::non_retryable(error).into())
            }
            Err(error) => Err(error.into()),
        }
    }

    #[activity(name = "planwright.perform")]
    pub async fn perform(self: Arc<Self>, ctx: ActivityContext, ticket: Ticket) -> Result<(), ActivityError> {
        Ok(attend(&ctx, &ticket.case, self.0.perform(&ticket)).await?)
    }
}

/// Heartbeats until the work is done. Temporal's cancellation is not heeded: only the journal says what is still wanted.
async fn attend<T>(
    ctx: &ActivityContext,
    case: &CaseId,
    work: impl Future<Output = Result<T, EngineError>>,
) -> Result<T, EngineError> {
    let mut work = std::pin::pin!(work);
    loop {
        match tokio::time::timeout(SILENCE / 5, &mut work).await {
            Ok(done) => return done.inspect_err(|error| warn(case, error, ctx.info().attempt)),
            Err(_) => _ = ctx.record_heartbeat(()).await,
        }
    }
}

fn warn(case: &CaseId, error: &EngineError, tries: u32) {
    match error {
        // These pass by themselves, and a store that is down is told of once for all cases.
        EngineError::Store(JournalError::Busy(_) | JournalError::Unavailable(_)) | EngineError::ShutDown => {}
        _ if !tries.is_power_of_two() => {}
        EngineError::UnknownCase(_) => tracing::warn!("{error} in this store; every process must use the same one"),
        _ => tracing::warn!("the case `{case}` cannot go on here: {error}"),
    }
}
