//! Each example, on its happy path and on a failure. Where one needs a model, a scripted one stands in.

#![cfg(unix)]

mod jobs;
mod orders;
#[expect(dead_code, reason = "each `main` is the example's own")]
#[path = "../../desk"]
mod programs {
    pub(crate) mod abandonment;
    pub(crate) mod hierarchical;
    pub(crate) mod human_tasks;
    pub(crate) mod learning;
    pub(crate) mod memory;
    pub(crate) mod personality;
    pub(crate) mod recall;
    pub(crate) mod reflection;
    pub(crate) mod risk;
    pub(crate) mod routing;
    pub(crate) mod scopes;
}
#[expect(dead_code, reason = "its `main` is the example's own")]
#[path = "../../service/main.rs"]
mod service;
#[expect(dead_code, reason = "its `main` is the example's own")]
#[path = "../../order-saga/shop.rs"]
mod shop;
mod support_desk;

use planwright_adapters::{CaseFile, StandardWorkers};
use planwright_runtime::{Engine, EngineBuilder};

/// A builder for the example in that folder.
fn example(name: &str) -> EngineBuilder {
    let definition = CaseFile::load(format!("{}/{name}/case.yaml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    Engine::builder().definition(definition).worker_factory(StandardWorkers::new())
}
