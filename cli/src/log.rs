//! Warnings on stderr, for the commands whose work nobody follows case by case.

use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

/// Temporal's SDK would tell of each retry of each call.
pub(crate) fn start() {
    let wanted = Targets::new().with_default(Level::WARN).with_target("planwright_temporal", Level::INFO);
    let wanted = wanted.with_target("temporalio", tracing::level_filters::LevelFilter::OFF);
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(std::io::stderr);
    _ = tracing_subscriber::registry().with(lines).with(wanted).try_init();
}
