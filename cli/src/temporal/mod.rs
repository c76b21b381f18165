//! All that needs Temporal's SDK.

use std::{sync::Arc, time::Duration};

use planwright_runtime::{Engine, Scheduler};
use planwright_temporal::{Temporal, TemporalError, TemporalWorker};

use crate::{arguments::Worker, exit::Failure, show::note};

pub(crate) async fn connect(address: &str) -> Result<Arc<dyn Scheduler>, Failure> {
    Ok(Arc::new(Temporal::connect(address).await?))
}

/// A worker may be started before Temporal is, and waits for it.
pub(crate) async fn work(flags: &Worker, engine: Engine, stop: impl Future<Output = ()>) -> Result<(), Failure> {
    let mut stop = std::pin::pin!(stop);
    let temporal = tokio::select! {
        temporal = connect_patiently(&flags.temporal) => temporal?,
        () = &mut stop => return Ok(()),
    };
    note(format_args!("working on {}, up to {} steps of each", flags.queue.join(", "), flags.slots));
    Ok(TemporalWorker::new(temporal, engine).queues(&flags.queue).slots(flags.slots.get()).run(stop).await?)
}

async fn connect_patiently(address: &str) -> Result<Temporal, TemporalError> {
    let mut has_warned = false;
    loop {
        match Temporal::connect(address).await {
            Err(error @ TemporalError::Unreachable { .. }) => {
                if !std::mem::replace(&mut has_warned, true) {
                    tracing::warn!("{error}; waiting for it");
                }
            }
            connected => return connected,
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

impl From<TemporalError> for Failure {
    fn from(error: TemporalError) -> Self {
        let hint = match error {
            TemporalError::Unreachable { .. } => {
                "nothing was stored; `temporal server start-dev` runs one on localhost:7233"
            }
            _ => {
                "`--temporal` takes `HOST:PORT`; `TEMPORAL_NAMESPACE`, `TEMPORAL_API_KEY` and `TEMPORAL_TLS` say the rest"
            }
        };
        Failure::usage(error.to_string(), hint)
    }
}
