//! What a driver and the handles on its case share.

use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use planwright_common_spi::CancellationToken;
use tokio::sync::{Notify, watch};

use super::Exchange;
use crate::{EngineError, Report};

#[derive(Debug, Default)]
pub(crate) struct Link {
    progress: watch::Sender<Progress>,
    /// Unlike a `watch`, it wakes those who wait in the same order on every run.
    stopping: CancellationToken,
    letter: Notify,
    /// Only a scene has one. Its driver keeps the case until it is stopped or the case ends.
    pub(super) exchange: Option<Arc<Exchange>>,
    pub(crate) charge: Charge,
    /// How many events the case had when the driver took it up.
    pub(crate) inherited: OnceLock<u64>,
}

/// On whose behalf a driver has its case.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Charge {
    /// Its own. It does all the work, and leaves alone a case that is with a scheduler.
    #[default]
    Own,
    /// Its own, even if it has to take the case from a scheduler.
    TakingBack,
    /// A scheduler's, to which it leaves the timers and whatever attempts it can.
    Scheduled,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Progress {
    /// The case is not yet known to be this driver's.
    #[default]
    Opening,
    /// Published anew after each commit.
    Committed,
    /// With no report, only the store has one.
    Done(Result<Option<Arc<Report>>, EngineError>),
}

impl Link {
    pub(crate) fn with_exchange(exchange: Arc<Exchange>) -> Self {
        Link { exchange: Some(exchange), ..Link::default() }
    }

    pub(crate) fn with_charge(charge: Charge) -> Arc<Self> {
        Arc::new(Link { charge, ..Link::default() })
    }

    /// Whether anybody but the caller could hear of its progress.
    pub(crate) fn is_watched(self: &Arc<Self>) -> bool {
        Arc::strong_count(self) > 1 || self.progress.receiver_count() > 0
    }

    pub(crate) async fn done(&self) -> Result<Option<Arc<Report>>, EngineError> {
        match self.progress().wait_for(|progress| matches!(progress, Progress::Done(_))).await.as_deref() {
            Ok(Progress::Done(outcome)) => outcome.clone(),
            _ => unreachable!("the link keeps the sender alive, and the wait ends only when the driver is done"),
        }
    }

    /// Outside a scene, it waits for ever.
    pub(super) async fn cued(&self) {
        match &self.exchange {
            Some(exchange) => exchange.cued().await,
            None => std::future::pending().await,
        }
    }

    pub(crate) fn publish(&self, progress: Progress) {
        self.progress.send_replace(progress);
    }

    pub(crate) fn progress(&self) -> watch::Receiver<Progress> {
        self.progress.subscribe()
    }

    pub(crate) fn stop(&self) {
        self.stopping.cancel();
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.stopping.is_cancelled()
    }

    pub(crate) async fn stopped(&self) {
        self.stopping.cancelled().await;
    }

    pub(crate) fn announce_letter(&self) {
        self.letter.notify_one();
    }

    /// Whether a letter has been announced that nobody has yet heard of.
    pub(crate) fn take_fresh_letter(&self) -> bool {
        self.letter.notified().now_or_never().is_some()
    }

    pub(super) async fn letter_posted(&self) {
        self.letter.notified().await;
    }
}
