//! Language models on HTTP servers.
//!
//! `call` and `embedder` make attempts for as long as `retry` allows, and `endpoint` and `transport` do the IO.
//! Everything else is pure: `openai` and `anthropic` each turn a request into a body, and what comes back into a
//! `draft` of the reply.

mod anthropic;
mod call;
mod draft;
mod embedder;
mod endpoint;
mod estimate;
mod failure;
mod history;
mod openai;
mod protocol;
mod retry;
mod schema;
mod secrecy;
mod sse;
mod transport;

use std::sync::Arc;

use planwright_common_spi::{BoxError, Embedder, Model, ModelFactory};
use planwright_engine_api::ModelSpec;

pub use call::HttpModel;
use embedder::HttpEmbedder;

/// Builds an [`HttpModel`] for each model whose provider is `openai`, `ollama` or `anthropic`.
///
/// The first two also give embeddings, at `{url}/embeddings`, with a model's keys, timeouts and retries. Texts are sent
/// 32 at a time, and each counts up to its 8,000th byte.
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
    fn build(&self, spec: &ModelSpec) -> Result<Arc<dyn Model>, BoxError> {
        Ok(Arc::new(HttpModel::new(spec)?))
    }

    fn embedder(&self, spec: &ModelSpec) -> Result<Arc<dyn Embedder>, BoxError> {
        Ok(Arc::new(HttpEmbedder::new(spec)?))
    }
}
