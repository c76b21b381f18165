//! What a search may spend, and the meter that holds it to that.

use std::{
    cell::Cell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use super::Bound;

/// What a search may spend. By default 1 GiB of memory, and as long as it takes.
#[derive(Clone, Debug)]
pub struct Bounds {
    timeout: Option<Duration>,
    memory: usize,
    work: u64,
    flag: Option<Arc<AtomicBool>>,
}

impl Bounds {
    /// Bounds the time, from when the search starts.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Bounds { timeout: Some(timeout), ..self }
    }

    /// Bounds the bytes that the problem, the search and the plan take together.
    #[must_use]
    pub fn memory(self, bytes: usize) -> Self {
        Bounds { memory: bytes, ..self }
    }

    /// Bounds the work, of which looking up one fact is one unit. Unlike time, it comes out the same on every run.
    #[must_use]
    pub fn work(self, work: u64) -> Self {
        Bounds { work, ..self }
    }

    /// Ends the search soon after another thread sets this flag.
    #[must_use]
    pub fn stop_on(self, flag: Arc<AtomicBool>) -> Self {
        Bounds { flag: Some(flag), ..self }
    }
}

impl Default for Bounds {
    fn default() -> Self {
        Bounds { timeout: None, memory: 1 << 30, work: u64::MAX, flag: None }
    }
}

/// Counts work. Every loop whose length the input decides reports to it.
pub(super) struct Meter {
    bounds: Bounds,
    started: Instant,
    spent: Cell<u64>,
    next_look: Cell<u64>,
}

impl Meter {
    /// The work between two looks at the clock: about a tenth of a millisecond.
    const STRIDE: u64 = 4096;
    /// Tables are indexed by 32 bits, and their entries take 4 bytes or more.
    const ADDRESSABLE: u64 = 8 << 30;

    pub(super) fn start(bounds: &Bounds) -> Self {
        Meter { bounds: bounds.clone(), started: Instant::now(), spent: Cell::new(0), next_look: Cell::new(0) }
    }

    #[inline]
    pub(super) fn spend(&self, work: usize) -> Result<(), Bound> {
        self.spent.set(self.spent() + work as u64);
        if self.spent < self.next_look { Ok(()) } else { self.look() }
    }

    pub(super) fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub(super) fn hold(&self, bytes: usize) -> Result<(), Bound> {
        if bytes > self.bounds.memory || bytes as u64 > Meter::ADDRESSABLE { Err(Bound::Memory) } else { Ok(()) }
    }

    #[cold]
    fn look(&self) -> Result<(), Bound> {
        let Bounds { timeout, work, flag, .. } = &self.bounds;
        if self.spent() > *work {
            Err(Bound::Work)
        } else if flag.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            Err(Bound::Flag)
        } else if timeout.is_some_and(|timeout| self.started.elapsed() >= timeout) {
            Err(Bound::Time)
        } else {
            self.next_look.set((self.spent() + Meter::STRIDE).min(*work));
            Ok(())
        }
    }
}

/// The bytes that the items of a list take. Room that it has not yet used is not backed by memory.
pub(super) fn bytes<T>(items: &[T]) -> usize {
    size_of_val(items)
}

/// The most bytes that a hash table of this capacity takes, which is while it grows and holds its old room too.
pub(super) fn table_bytes<T>(capacity: usize) -> usize {
    3 * (capacity + capacity / 7) * (size_of::<T>() + 1)
}
