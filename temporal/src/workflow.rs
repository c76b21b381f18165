//! The workflow of one case. It decides nothing: it has the case advanced, and each ticket that comes of that performed.
//!
//! Temporal replays this code against the histories of running workflows, so a change to the order or the kind of its
//! commands needs `ctx.patched`. A change to the kernel needs nothing, though what the activities take and give is
//! stored there.

#![allow(unreachable_pub, reason = "the SDK's macros make public items")]

use std::{future::poll_fn, pin::pin, task::Poll, time::Duration};

use futures::{FutureExt, future::LocalBoxFuture};
use planwright_runtime::{CaseId, CaseStatus, Ticket};
use temporalio_common::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ActivityOptions, CancellableFuture, ContinueAsNewOptions, SyncWorkflowContext, WorkflowContext, WorkflowResult,
};

use crate::{
    TemporalWorker,
    activities::{Activities, Advance},
};

/// Has the workflows, and their calls to advance. Apart from the steps, so that slow ones cannot starve those.
pub(crate) const CASES_QUEUE: &str = "planwright/cases";
/// After this long with no heartbeat, an activity is given to another process.
pub(crate) const SILENCE: Duration = Duration::from_secs(10);
/// Temporal refuses a workflow more than 2,000 pending activities.
const MOST_PERFORMING: usize = 1_000;

#[workflow]
#[derive(Default)]
pub struct CaseWorkflow {
    is_woken: bool,
}

#[workflow_methods]
impl CaseWorkflow {
    /// It ends when only the outside can move the case, so a case that waits for a person costs Temporal nothing.
    #[run(name = "planwright.case")]
    pub async fn run(ctx: &mut WorkflowContext<Self>, case: CaseId) -> WorkflowResult<CaseStatus> {
        let (ctx, mut after, mut performing) = (&*ctx, 0, Vec::new());
        loop {
            // The next run asks for every ticket again. To perform one twice does no harm.
            if ctx.continue_as_new_suggested() {
                ctx.continue_as_new(case.clone(), ContinueAsNewOptions::default())?;
            }
            ctx.state_mut(|workflow| workflow.is_woken = false);
            let request = Advance { case: case.clone(), after, room: MOST_PERFORMING - performing.len() };
            let advanced = ctx.execute_activity(Activities::advance, request, options(CASES_QUEUE, None)).await?;

            for ticket in advanced.tickets {
                after = ticket.seq;
                performing.push(perform(ctx, ticket));
            }
            if advanced.is_over {
                (after, performing) = (0, Vec::new());
            }
            // With no room for its tickets, a case that is at work would be asked for them without a pause.
            let pause = if performing.len() < MOST_PERFORMING { Duration::ZERO } else { SILENCE };
            let again_in = advanced.again_in.filter(|_| !advanced.is_over).map(|time| time.max(pause));
            if again_in == Some(Duration::ZERO) || ctx.state(|workflow| workflow.is_woken) {
                continue;
            }
            if performing.is_empty() && again_in.is_none() {
                return Ok(advanced.status);
            }
            next_occasion(ctx, &mut performing, again_in).await?;
        }
    }

    #[signal(name = "wake")]
    pub fn wake(&mut self, _: &mut SyncWorkflowContext<Self>, (): ()) {
        self.is_woken = true;
    }
}

fn perform(ctx: &WorkflowContext<CaseWorkflow>, ticket: Ticket) -> LocalBoxFuture<'_, ()> {
    let options = options(ticket.queue.as_deref().unwrap_or(TemporalWorker::DEFAULT_QUEUE), Some(&ticket.step));
    ctx.execute_activity(Activities::perform, ticket, options).map(drop).boxed_local()
}

/// Waits for a ticket to be done, for a wake, or for the timer. It polls in a fixed order, as a replay must.
async fn next_occasion(
    ctx: &WorkflowContext<CaseWorkflow>,
    performing: &mut Vec<LocalBoxFuture<'_, ()>>,
    timer: Option<Duration>,
) -> WorkflowResult<()> {
    let mut woken = pin!(ctx.wait_condition(|workflow| workflow.is_woken));
    let mut timer = timer.map(|duration| Box::pin(ctx.timer(duration)));
    poll_fn(|context| {
        let before = performing.len();
        performing.retain_mut(|ticket| ticket.poll_unpin(context).is_pending());
        let has_run = timer.take_if(|timer| timer.poll_unpin(context).is_ready()).is_some();
        if has_run || performing.len() < before { Poll::Ready(Ok(())) } else { woken.poll_unpin(context) }
    })
    .await?;
    timer.iter().for_each(|timer| timer.cancel());
    Ok(())
}

/// Both activities are tried until they succeed. That never retries a step: the journal lets an attempt be taken once,
/// and the capability's own `timeout` and `attempts` are the engine's to enforce.
fn options(queue: &str, summary: Option<&str>) -> ActivityOptions {
    const A_YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);
    let retries =
        RetryPolicy::builder().initial_interval(Duration::from_millis(250)).maximum_interval(Duration::from_secs(5));
    ActivityOptions::with_start_to_close_timeout(A_YEAR)
        .task_queue(queue)
        .maybe_summary(summary)
        .heartbeat_timeout(SILENCE)
        .retry_policy(retries.build())
        .build()
}
