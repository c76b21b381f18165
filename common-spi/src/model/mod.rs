//! The seam to language models.

mod json;
mod reply;
mod request;

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use planwright_engine_api::ModelSpec;

use crate::{BoxError, Embedder};
pub use reply::{ModelReply, Stop, Tokens, ToolCall};
pub use request::{Chunk, Listener, ModelRequest, Tool, Utterance};

/// A language model. What it says is only ever a proposal.
///
/// It is the one owner of retries: nothing above it tries a call again. It bounds its own time, and stops when its
/// future is dropped. A reply that was cut off or refused is an answer, and says so in its [`Stop`]. No error holds a
/// key.
///
/// The model that an engine hands to a strategy or a worker passes each call through the kernel, where it is budgeted
/// and recorded. After a crash the recorded replies are handed back, in the order of the calls.
///
/// ```
/// use planwright_common_spi::{Model, ModelError, ModelReply, ModelRequest, async_trait};
///
/// struct Parrot;
///
/// #[async_trait]
/// impl Model for Parrot {
///     async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
///         let last = request.conversation.last().ok_or(ModelError::Rejected("nothing was said".into()))?;
///         Ok(ModelReply::new(last.text()))
///     }
/// }
/// ```
#[async_trait]
pub trait Model: Send + Sync {
    /// The model's next reply in a conversation.
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError>;
}

/// Builds the models that a definition declares as data.
///
/// ```
/// use std::sync::Arc;
///
/// use planwright_common_spi::{BoxError, Model, ModelFactory};
/// use planwright_engine_api::ModelSpec;
///
/// /// Whatever a file declares, it gets the model that the company allows.
/// struct Gateway(Arc<dyn Model>);
///
/// impl ModelFactory for Gateway {
///     fn build(&self, _: &ModelSpec) -> Result<Arc<dyn Model>, BoxError> {
///         Ok(Arc::clone(&self.0))
///     }
/// }
/// ```
pub trait ModelFactory: Send + Sync {
    /// The model for `spec`, or why there can be none. It must be quick, and must neither connect nor read a key.
    fn build(&self, spec: &ModelSpec) -> Result<Arc<dyn Model>, BoxError>;

    /// Likewise for a definition's `embeddings`.
    fn embedder(&self, _spec: &ModelSpec) -> Result<Arc<dyn Embedder>, BoxError> {
        Err("this engine's models give no embeddings".into())
    }
}

/// Why a model gave no answer, sorted by remedy. Each message names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// Wait, or ask another model: the server could not be reached, was overloaded or took too long, on every attempt.
    #[error("{0}")]
    Unavailable(String),
    /// Mend the key: it is missing, or the server refused it.
    #[error("{0}")]
    Unauthorized(String),
    /// Say less: the prompt does not fit the model's context.
    #[error("{0}")]
    TooLong(String),
    /// Mend the settings: the server refused the request, or its answer makes no sense.
    #[error("{0}")]
    Rejected(String),
    /// Raise the limit: the case has spent its budget, and the call was not made.
    #[error("{0}")]
    OverBudget(String),
}

/// Why [`ModelRequest::insist`] got nothing that could be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unusable {
    /// A call had no answer.
    #[error(transparent)]
    Unanswered(#[from] ModelError),
    /// The model would not do it, and said this.
    #[error("the model refused: {0}")]
    Refused(String),
    /// Every reply had problems.
    #[error("the model's reply is defective, on try {tries} of {tries}: {}", .problems.join("; "))]
    #[non_exhaustive]
    Defective {
        /// How many replies there were.
        tries: u32,
        /// Those of the last one.
        problems: Vec<String>,
    },
}

impl ModelRequest {
    /// Asks until `read` accepts a reply, sending each other one back with its problems, up to `repairs` times.
    ///
    /// `read` never sees a reply that was cut off or refused.
    pub async fn insist<T>(
        mut self,
        model: &dyn Model,
        repairs: u32,
        mut read: impl FnMut(&ModelReply) -> Result<T, Vec<String>>,
    ) -> Result<T, Unusable> {
        let mut tries = 0;
        loop {
            let reply = model.complete(&self).await?;
            tries += 1;
            let problems = match reply.stop {
                Stop::Refused => return Err(Unusable::Refused(reply.refusal().to_owned())),
                Stop::CutOff => {
                    vec!["the reply was cut off at the limit of `max_tokens`; it must be shorter".to_owned()]
                }
                Stop::Finished => match read(&reply) {
                    Ok(value) => return Ok(value),
                    Err(problems) => problems,
                },
            };
            if tries > repairs {
                return Err(Unusable::Defective { tries, problems });
            }
            let list: String = problems.iter().map(|problem| format!("- {problem}\n")).collect();
            self.conversation.push(Utterance::assistant(reply.text, Vec::new()));
            self.conversation.push(Utterance::User(format!(include_str!("repair.txt"), problems = list)));
        }
    }
}

impl fmt::Debug for dyn Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Model")
    }
}

#[async_trait]
impl<M: Model + ?Sized> Model for Arc<M> {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        (**self).complete(request).await
    }
}
