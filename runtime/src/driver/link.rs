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
    /// How many events the case had when the driver took it up.
    pub(crate) inherited: OnceLock<u64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Progress {
    /// The case is not yet known to be this driver's.
    #[default]
    Opening,
    /// Published anew after each commit.
    Committed,
    Done(Result<Arc<Report>, EngineError>),
}

impl Link {
    pub(crate) fn with_exchange(exchange: Arc<Exchange>) -> Self {
        Link { exchange: Some(exchange), ..Link::default() }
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

    pub(super) async fn stopped(&self) {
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
