//! A process that takes work from Temporal.

use std::{collections::BTreeSet, fmt::Display, time::Duration};

use futures::future::{join, try_join_all};
use planwright_runtime::{Engine, Executor};
use temporalio_client::NamespacedClient;
use temporalio_sdk::{
    Runtime, Worker, WorkerOptions,
    runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder},
};

use crate::{
    Temporal, TemporalError,
    activities::Activities,
    workflow::{CASES_QUEUE, CaseWorkflow, SILENCE},
};

/// How many cases a process advances at once. One that waits for a model holds its place meanwhile.
const CASES: usize = 512;
/// How long a workflow waits for the process that has it in memory, before any other replays it.
const STICKINESS: Duration = Duration::from_secs(2);
/// How often it is checked that Temporal is there.
const CHECKING: Duration = Duration::from_secs(2);

/// Runs the steps that wait on some queues and, if the default one is among them, drives cases.
#[derive(Debug)]
#[must_use]
pub struct TemporalWorker {
    temporal: Temporal,
    engine: Engine,
    queues: BTreeSet<String>,
    slots: usize,
}

impl TemporalWorker {
    /// The task queue of the capabilities that name none.
    pub const DEFAULT_QUEUE: &str = "planwright";
    /// How many steps of each queue run at once, unless [`slots`](Self::slots) is set.
    pub const DEFAULT_SLOTS: usize = 64;

    /// A worker with this engine's store, workers and models. It serves the cases of any definition that those can.
    pub fn new(temporal: Temporal, engine: Engine) -> Self {
        TemporalWorker { temporal, engine, queues: [Self::DEFAULT_QUEUE.to_owned()].into(), slots: Self::DEFAULT_SLOTS }
    }

    /// Sets the queues that it takes steps from, in place of the default one.
    pub fn queues(self, queues: impl IntoIterator<Item = impl Into<String>>) -> Self {
        TemporalWorker { queues: queues.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets how many steps of each queue it runs at once: at least one.
    pub fn slots(self, slots: usize) -> Self {
        TemporalWorker { slots: slots.max(1), ..self }
    }

    /// Works until `stop` is ready, and then [shuts the engine down](Engine::shutdown).
    ///
    /// It outlasts an outage of Temporal or of the store, and warns of each through `tracing`. The future is not `Send`,
    /// since the SDK's is not: await it in `main`, or on a thread of its own.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<(), TemporalError> {
        let executor = Executor::new(self.engine.clone(), self.temporal.client.identity());
        let runtime = Runtime::from_current_tokio(Default::default()).map_err(unusable)?;
        let mut workers = self.workers(&runtime, &executor)?;
        let shutdowns: Vec<_> = workers.iter().map(Worker::shutdown_handle).collect();

        let mut polling = std::pin::pin!(try_join_all(workers.iter_mut().map(Worker::run)));
        let failed = tokio::select! {
            () = stop => None,
            _ = join(executor.remind(&self.temporal), self.watch()) => None,
            polled = &mut polling => Some(polled),
        };
        shutdowns.iter().for_each(|shut_down| shut_down());
        let Some(polled) = failed else {
            // Once all is in the journal, Temporal can do without the last reports. It may be down.
            let drained = async {
                executor.shutdown().await;
                tokio::time::sleep(SILENCE / 2).await;
            };
            tokio::select! {
                _ = polling => executor.shutdown().await,
                () = drained => {}
            }
            return Ok(());
        };
        executor.shutdown().await;
        polled.map(drop).map_err(unusable)
    }

    fn workers(&self, runtime: &Runtime, executor: &Executor) -> Result<Vec<Worker>, TemporalError> {
        if self.queues.is_empty() || self.queues.iter().any(|queue| queue.is_empty() || queue == CASES_QUEUE) {
            return Err(unusable(format_args!("it needs a queue, and none may be empty or `{CASES_QUEUE}`")));
        }
        let on = |queue: &str, slots| {
            let tuner = TunerHolder::builder()
                .activity_task_slot_supplier(FixedSizeSlotSupplier::new(slots))
                .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(CASES))
                .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(1))
                .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
            WorkerOptions::new(queue)
                .tuner(tuner.build())
                .max_heartbeat_throttle_interval(SILENCE / 3)
                .sticky_queue_schedule_to_start_timeout(STICKINESS)
                .register_activities(Activities(executor.clone()))
        };
        let mut options: Vec<_> = self.queues.iter().map(|queue| on(queue, self.slots).build()).collect();
        if self.queues.contains(Self::DEFAULT_QUEUE) {
            options.push(on(CASES_QUEUE, CASES).register_workflow::<CaseWorkflow>().map_err(unusable)?.build());
        }
        let worker = |options| Worker::new(runtime, self.temporal.client.clone(), options).map_err(unusable);
        options.into_iter().map(worker).collect()
    }

    /// The SDK retries in silence.
    async fn watch(&self) {
        let mut was_down = false;
        loop {
            tokio::time::sleep(CHECKING).await;
            let checked = self.temporal.check().await;
            match (&checked, was_down) {
                (Err(error), false) => tracing::warn!("{error}; running steps finish, and the rest waits for it"),
                (Ok(()), true) => tracing::info!("Temporal is back"),
                (Err(_), true) | (Ok(()), false) => {}
            }
            was_down = checked.is_err();
        }
    }
}

fn unusable(error: impl Display) -> TemporalError {
    TemporalError::Unusable(format!("the Temporal worker cannot run: {error}"))
}
