//! In place of Temporal's SDK, in a binary that was built without it.

use std::sync::Arc;

use planwright_runtime::{Engine, Scheduler};

use crate::{arguments::Worker, exit::Failure};

pub(crate) async fn connect(_: &str) -> Result<Arc<dyn Scheduler>, Failure> {
    Err(absent())
}

pub(crate) async fn work(_: &Worker, _: Engine, _: impl Future<Output = ()>) -> Result<(), Failure> {
    Err(absent())
}

fn absent() -> Failure {
    Failure::usage("this binary was built without Temporal", "install it with `--features temporal`")
}
