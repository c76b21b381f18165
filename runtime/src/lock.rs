//! Locks that outlast a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock in this crate is held across a change that a panic could leave half made.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
