//! How much a server takes on. It refuses what is too much at once, and queues nothing.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{
    fault::{Code, Fault},
    hub::Hub,
};

#[derive(Debug)]
pub(crate) struct Capacity {
    requests: Slots,
    pub(crate) streams: Slots,
    running: usize,
}

#[derive(Debug)]
pub(crate) struct Slots {
    free: Arc<Semaphore>,
    limit: usize,
    of: &'static str,
}

impl Capacity {
    pub(crate) fn new(requests: usize, streams: usize, running: usize) -> Self {
        Capacity { requests: Slots::new(requests, "requests"), streams: Slots::new(streams, "open streams"), running }
    }

    pub(crate) fn admit_case(&self, running: usize) -> Result<(), Fault> {
        if running < self.running { Ok(()) } else { Err(overloaded(self.running, "running cases")) }
    }
}

impl Slots {
    fn new(limit: usize, of: &'static str) -> Self {
        let limit = limit.min(Semaphore::MAX_PERMITS);
        Slots { free: Arc::new(Semaphore::new(limit)), limit, of }
    }

    pub(crate) fn take(&self) -> Result<OwnedSemaphorePermit, Fault> {
        Arc::clone(&self.free).try_acquire_owned().map_err(|_| overloaded(self.limit, self.of))
    }

    pub(crate) fn taken(&self) -> usize {
        self.limit - self.free.available_permits()
    }
}

/// A request has its slot until its response is made, and not until that is read.
pub(crate) async fn shed(State(hub): State<Arc<Hub>>, request: Request, next: Next) -> Result<Response, Fault> {
    let _slot = hub.capacity.requests.take()?;
    Ok(next.run(request).await)
}

fn overloaded(limit: usize, of: &str) -> Fault {
    Code::Overloaded.because(format!("the server is at its limit of {limit} {of}; try again shortly"))
}
