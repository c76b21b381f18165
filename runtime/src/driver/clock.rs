//! Time and chance, for the kernel.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, RandomState},
    time::{SystemTime, UNIX_EPOCH},
};

use planwright_engine_api::Timestamp;
use tokio::time::Instant;

use crate::kernel::{Moment, State};

/// Wall time as of its making, moved on by tokio's clock: it never runs backwards, and tests can pause it.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    wall: Timestamp,
    made: Instant,
    /// Whether it asks the machine for neither the time nor chance.
    is_reproducible: bool,
}

impl Clock {
    pub(crate) fn new() -> Self {
        let wall = Timestamp::default() + SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Clock { wall, made: Instant::now(), is_reproducible: false }
    }

    pub(crate) fn reproducible(now: Timestamp) -> Self {
        Clock { wall: now, made: Instant::now(), is_reproducible: true }
    }

    /// This clock, put forward to the wall's time if the machine has slept, and to a case's if that is later still.
    pub(crate) fn not_before(self, latest: Timestamp) -> Self {
        let fresh = if self.is_reproducible { Clock::reproducible(self.now()) } else { Clock::new() };
        Clock { wall: fresh.wall.max(self.now()).max(latest), ..fresh }
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.wall + self.made.elapsed()
    }

    pub(crate) fn moment(&self) -> Moment {
        Moment::new(self.now(), entropy())
    }

    /// The moment of a case's next signal. Reproducible bits still differ from case to case, as its keys must.
    pub(crate) fn moment_in(&self, state: &State) -> Moment {
        let hashed = || BuildHasherDefault::<DefaultHasher>::new().hash_one((state.id(), state.events()));
        if self.is_reproducible { Moment::new(self.now(), hashed()) } else { self.moment() }
    }

    /// With no time, it sleeps for ever.
    pub(crate) async fn sleep_until(&self, time: Option<Timestamp>) {
        match time {
            Some(time) => tokio::time::sleep(time.since(self.now())).await,
            None => std::future::pending().await,
        }
    }
}

/// Random bits. The standard hasher takes its keys from the operating system, and differs on every call.
pub(crate) fn entropy() -> u64 {
    RandomState::new().hash_one(())
}
