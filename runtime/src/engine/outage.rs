//! Warns of a fault when it begins, and not each time that it is met again.

use std::fmt::Display;

#[derive(Default)]
pub(super) struct Outage(Option<String>);

impl Outage {
    /// The value, if there is one.
    pub(super) fn note<T>(&mut self, what: &str, result: Result<T, impl Display>) -> Option<T> {
        let fault = result.as_ref().err().map(ToString::to_string);
        if let Some(error) = fault.as_ref().filter(|_| fault != self.0) {
            tracing::warn!("{what}: {error}");
        }
        self.0 = fault;
        result.ok()
    }
}
