//! Holds the whole process to a time and an amount of memory.
//!
//! A search meters itself, but reading, parsing and printing do not, and a pipe can block for ever. So the work runs on
//! another thread, which is abandoned when a limit is reached and ends with the process.

use std::{
    panic,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use planwright_runtime::hddl::{Bound, Bounds};

use crate::arguments::Limits;

pub(crate) struct Watchdog {
    deadline: Option<Instant>,
    /// The resident bytes at which work is given up.
    ceiling: usize,
}

impl Watchdog {
    const INTERVAL: Duration = Duration::from_millis(2);
    /// Memory grows between two looks, so work is given up this far below the limit, or an eighth of a small one.
    const HEADROOM: usize = 64 << 20;

    pub(crate) fn start(Limits { timeout, memory }: Limits) -> Self {
        let limit = usize::try_from(memory.as_u64()).unwrap_or(usize::MAX);
        Watchdog {
            deadline: timeout.map(|timeout| Instant::now() + timeout.duration()),
            ceiling: limit - Watchdog::HEADROOM.min(limit / 8),
        }
    }

    /// With these, a search stops before it asks for a block of memory that would take it past the limit.
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::default().memory(self.ceiling.saturating_sub(resident()))
    }

    /// What the work gives, unless a limit is reached first.
    pub(crate) fn watch<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Bound> {
        self.look()?;
        let (sender, receiver) = mpsc::channel();
        let worker = thread::spawn(move || _ = sender.send(work()));
        loop {
            match receiver.recv_timeout(Watchdog::INTERVAL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => self.look()?,
                Err(RecvTimeoutError::Disconnected) => {
                    panic::resume_unwind(worker.join().expect_err("only a panic keeps it from sending"))
                }
            }
        }
    }

    fn look(&self) -> Result<(), Bound> {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Bound::Time)
        } else if resident() > self.ceiling {
            Err(Bound::Memory)
        } else {
            Ok(())
        }
    }
}

/// Where the system does not tell, only the search's own count of its memory holds.
fn resident() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}
