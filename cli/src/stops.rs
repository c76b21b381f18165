//! The requests to stop that the process receives.

use std::io;

use crate::exit::{Exit, Failure};

/// From the first of these on, Ctrl-C does not end the process at once, so every long wait must heed one.
pub(crate) struct Stops {
    #[cfg(unix)]
    signals: [tokio::signal::unix::Signal; 2],
}

impl Stops {
    /// Does the work, unless a request to stop comes first.
    pub(crate) async fn unless_asked<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Failure> {
        tokio::select! {
            biased;
            exit = self.next() => Err(Failure::Stopped(exit)),
            done = work => Ok(done),
        }
    }
}

#[cfg(unix)]
impl Stops {
    pub(crate) fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Stops { signals: [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?] })
    }

    pub(crate) async fn next(&mut self) -> Exit {
        let [interrupt, terminate] = &mut self.signals;
        tokio::select! {
            _ = interrupt.recv() => Exit::Interrupted,
            _ = terminate.recv() => Exit::Terminated,
        }
    }
}

#[cfg(not(unix))]
impl Stops {
    pub(crate) fn listen() -> io::Result<Self> {
        Ok(Stops {})
    }

    pub(crate) async fn next(&mut self) -> Exit {
        match tokio::signal::ctrl_c().await {
            Ok(()) => Exit::Interrupted,
            Err(_) => std::future::pending().await,
        }
    }
}
