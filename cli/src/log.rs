//! Warnings on stderr, for the commands whose work nobody follows case by case.

use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

/// Only our own crates are heard. The libraries below them would tell of each retry, and not say what is down.
pub(crate) fn start() {
    let wanted = Targets::new().with_target("planwright", Level::WARN).with_target("planwright_temporal", Level::INFO);
    let lines = tracing_subscriber::fmt::layer().with_ansi(false).with_target(false).with_writer(std::io::stderr);
    _ = tracing_subscriber::registry().with(lines).with(wanted).try_init();
}
