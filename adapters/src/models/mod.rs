//! Language models on HTTP servers.
//!
//! `call` owns retries, and `endpoint` and `transport` do the IO. Everything else is pure: `openai` and `anthropic`
//! each turn a request into a body, and what comes back into a `draft` of the reply.

mod anthropic;
mod call;
mod draft;
mod endpoint;
mod estimate;
mod failure;
mod history;
mod openai;
mod protocol;
mod schema;
mod sse;
mod transport;

use std::sync::Arc;

use planwright_common_spi::{Model, ModelFactory};
use planwright_engine_api::ModelSpec;

pub use call::HttpModel;

/// Builds an [`HttpModel`] for each model whose provider is `openai`, `ollama` or `anthropic`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StandardModels;

impl StandardModels {
    /// The factory.
    pub fn new() -> Self {
        StandardModels
    }
}

impl ModelFactory for StandardModels {
    fn build(&self, spec: &ModelSpec) -> Result<Arc<dyn Model>, String> {
        Ok(Arc::new(HttpModel::new(spec)?))
    }
}
