//! The workers of one driver, and the instances of those that live for a scope.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use async_trait::async_trait;
use indexmap::IndexMap;
use planwright_common_spi::{Job, WorkError, Worker};
use planwright_engine_api::{CapabilityName, WorkerName, WorkerSpec};
use serde_json::Value;

use crate::kernel::{ItemId, State, Work};

/// A capability, and which of its workers if it has several.
pub(crate) type Post = (CapabilityName, Option<WorkerName>);

type Maker = Arc<dyn Fn(&Job) -> Box<dyn Worker> + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Hired {
    /// One instance does all the actions of all cases.
    Shared(Arc<dyn Worker>),
    /// An instance is made for each scope.
    Scoped(Maker),
}

pub(super) struct Crew {
    hired: IndexMap<Post, Hired>,
    /// Each with the item with which it ends, unless that is the case.
    instances: HashMap<(Post, Option<ItemId>), Arc<dyn Worker>>,
}

/// It is made in its first job, so that a panic in the making fails only that attempt.
struct Instance(Maker, OnceLock<Box<dyn Worker>>);

impl Crew {
    pub(super) fn new(hired: IndexMap<Post, Hired>) -> Self {
        Crew { hired, instances: HashMap::new() }
    }

    pub(super) fn worker_for(&mut self, work: &Work) -> Option<Arc<dyn Worker>> {
        let post = (work.job.capability.clone(), work.job.worker.clone());
        Some(Arc::clone(match self.hired.get(&post)? {
            Hired::Shared(worker) => worker,
            Hired::Scoped(make) => self
                .instances
                .entry((post, work.scope))
                .or_insert_with(|| Arc::new(Instance(Arc::clone(make), OnceLock::new()))),
        }))
    }

    /// Whether another process could make the attempt. A call to a model must pass through the driver, and a scope's
    /// instance lives with it.
    pub(super) fn can_spare(&self, work: &Work) -> bool {
        let (capability, worker) = (&work.capability, work.job.worker.as_ref());
        match (work.spec(), self.hired.get(&(capability.name.clone(), worker.cloned()))) {
            (Some(WorkerSpec::Prompt { .. }), _) => false,
            _ if capability.queue.is_some() => true,
            (_, Some(Hired::Scoped(_))) | (Some(WorkerSpec::Value(_)), _) => false,
            (Some(_), _) => true,
            (None, _) => work.model.is_none(),
        }
    }

    /// Drops the instances whose scopes have ended.
    pub(super) fn dismiss(&mut self, state: &State) {
        self.instances.retain(|(_, scope), _| scope.is_none_or(|holder| !state.has_ended(holder)));
    }
}

impl Hired {
    /// For one attempt, outside any driver.
    pub(crate) fn into_worker(self) -> Arc<dyn Worker> {
        match self {
            Hired::Shared(worker) => worker,
            Hired::Scoped(make) => Arc::new(Instance(make, OnceLock::new())),
        }
    }
}

#[async_trait]
impl Worker for Instance {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        self.1.get_or_init(|| (self.0)(&job)).work(job).await
    }
}
