//! The seam between a decided action and the world.

use std::{
    error::Error,
    fmt,
    sync::{Arc, OnceLock},
    time::Duration,
};

use async_trait::async_trait;
use planwright_engine_api::{
    AgentDescriptor, AgentName, Capability, CapabilityName, CaseId, Context, Definition, Lookup, Note, Period,
    Personality, Scope, StepId, Variable, WorkerName, WorkerSpec,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::{BoxError, Model};

/// Does the actions of one capability.
///
/// A worker is called only after the request is durable. It never retries by itself: it says how it failed, and the
/// engine decides. The future is dropped when the attempt times out or its driver stops, and must then stop working.
///
/// ```
/// use planwright_common_spi::{Job, WorkError, Worker, async_trait};
/// use serde_json::{Value, json};
///
/// struct Measure;
///
/// #[async_trait]
/// impl Worker for Measure {
///     async fn work(&self, job: Job) -> Result<Value, WorkError> {
///         let path = job.input["path"].as_str().ok_or(WorkError::failed("there is no `path`"))?;
///         Ok(json!({ "bytes": std::fs::metadata(path)?.len() }))
///     }
/// }
/// ```
#[async_trait]
pub trait Worker: Send + Sync {
    /// Makes one attempt, and answers the output.
    async fn work(&self, job: Job) -> Result<Value, WorkError>;
}

/// Builds the workers that a definition declares as data.
///
/// ```
/// use std::sync::Arc;
///
/// use planwright_common_spi::{BoxError, Worker, WorkerFactory};
/// use planwright_engine_api::{Capability, Definition, WorkerSpec};
///
/// struct NoCommands<F>(F);
///
/// impl<F: WorkerFactory> WorkerFactory for NoCommands<F> {
///     fn build(&self, spec: &WorkerSpec, of: &Capability, within: &Definition) -> Result<Arc<dyn Worker>, BoxError> {
///         match spec {
///             WorkerSpec::Command { .. } => Err("this service runs no commands".into()),
///             _ => self.0.build(spec, of, within),
///         }
///     }
/// }
/// ```
pub trait WorkerFactory: Send + Sync {
    /// The worker for `spec`, or why there can be none. It must be quick, and change nothing.
    fn build(
        &self,
        spec: &WorkerSpec,
        capability: &Capability,
        definition: &Definition,
    ) -> Result<Arc<dyn Worker>, BoxError>;
}

/// One attempt at one action.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// What to do.
    pub capability: CapabilityName,
    /// With what: an object that fits the capability's `input` schema.
    pub input: Arc<Value>,
    /// The same on every attempt at this action, and different for every other action and case.
    pub idempotency_key: String,
    /// Which attempt this is, from 1.
    pub attempt: u32,
    /// The case that asks.
    pub case: CaseId,
    /// The agent that acts.
    pub agent: AgentName,
    /// The step, by its full id.
    pub step: StepId,
    /// The facts, as they were when the attempt started.
    pub context: Context,
    /// Which of the capability's `workers` it is for, if it has several.
    pub worker: Option<WorkerName>,
    /// That worker's personality, or else the agent's, as experience has left it.
    pub personality: Option<Personality>,
    /// The agent's lasting memories that were recalled for this action, or else for its goal, best first.
    pub memories: Arc<[Note]>,
    /// The same for all the actions of this capability in one `scope`, and different for every other scope and case.
    pub instance: String,
    /// What the capability's `keeps` has made of the earlier actions in that scope: at first null.
    pub state: Arc<Value>,
    /// The model that the capability names, or else the agent's, if there is one.
    pub model: Option<Arc<dyn Model>>,
    /// Fires when the attempt times out, its case is cancelled, or its driver is stopping. It is for work that does not
    /// stop with the worker's future, and for a worker that is let finish but can leave off sooner.
    pub cancellation: CancellationToken,
    /// What the worker knows of why it is late. If it sets this, even as its future is dropped, a timeout tells of it.
    pub last_words: LastWords,
}

/// A place for one remark, which its clones share.
#[derive(Clone, Debug, Default)]
pub struct LastWords(Arc<OnceLock<String>>);

impl LastWords {
    /// Leaves the remark, unless there is one.
    pub fn set(&self, words: impl Into<String>) {
        _ = self.0.set(words.into());
    }

    /// The remark.
    pub fn get(&self) -> Option<&str> {
        self.0.get().map(String::as_str)
    }
}

#[async_trait]
impl<W: Worker + ?Sized> Worker for Arc<W> {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        (**self).work(job).await
    }
}

impl Job {
    /// A first attempt that belongs to no case, for calling a worker directly.
    pub fn new(capability: impl Into<CapabilityName>, input: impl Into<Arc<Value>>) -> Self {
        Job {
            capability: capability.into(),
            input: input.into(),
            idempotency_key: String::new(),
            attempt: 1,
            case: CaseId::default(),
            agent: AgentDescriptor::DEFAULT.into(),
            step: StepId::default(),
            context: Context::default(),
            worker: None,
            personality: None,
            memories: Arc::default(),
            instance: String::new(),
            state: Arc::default(),
            model: None,
            cancellation: CancellationToken::new(),
            last_words: LastWords::default(),
        }
    }

    /// What templates in a worker's settings can name: `context`, `input`, `state`, `memories` and `env`.
    pub fn scope(&self) -> impl Scope {
        WithEnv(Given(self))
    }
}

struct Given<'a>(&'a Job);

impl Scope for Given<'_> {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        match (variable, key) {
            (Variable::Input, _) => Lookup::within(&self.0.input, key),
            (Variable::State, _) => Lookup::within(&self.0.state, key),
            (Variable::Memories, None) => Value::from_iter(self.0.memories.iter().map(|it| it.text.as_str())).into(),
            _ => self.0.context.lookup(variable, key),
        }
    }
}

/// A scope that also has `env`: the variables of this process, each read when it is named.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct WithEnv<S>(pub S);

impl<S: Scope> Scope for WithEnv<S> {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        match (variable, key) {
            (Variable::Env, Some(name)) => {
                std::env::var(name).map_or(Lookup::Missing, |value| Value::from(value).into())
            }
            // The whole environment is never handed out, so that a definition shows which secrets it reads.
            (Variable::Env, None) => Lookup::Missing,
            _ => self.0.lookup(variable, key),
        }
    }
}

/// How an attempt failed, sorted by what may be done about it.
///
/// `?` turns any error into [`WorkError::Failed`], which is why this type is not an [`Error`] itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkError {
    /// Nothing happened, and another attempt may work.
    #[non_exhaustive]
    TryAgain {
        /// What stood in its way.
        reason: String,
        /// How long the next attempt should wait at least. The engine heeds up to a minute.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        after: Option<Period>,
    },
    /// It did not work, and will not.
    Failed(String),
    /// It may or may not have happened. It runs again only if it is repeatable; otherwise a person is asked.
    Unknown(String),
}

impl WorkError {
    /// [`WorkError::TryAgain`], from anything that can be shown.
    pub fn try_again(reason: impl fmt::Display) -> Self {
        WorkError::TryAgain { reason: reason.to_string(), after: None }
    }

    /// The same, but not before this time has passed, as when a server answers with `Retry-After`.
    pub fn try_after(wait: Duration, reason: impl fmt::Display) -> Self {
        WorkError::TryAgain { reason: reason.to_string(), after: Some(wait.into()) }
    }

    /// [`WorkError::Failed`], from anything that can be shown.
    pub fn failed(reason: impl fmt::Display) -> Self {
        WorkError::Failed(reason.to_string())
    }

    /// [`WorkError::Unknown`], from anything that can be shown.
    pub fn unknown(reason: impl fmt::Display) -> Self {
        WorkError::Unknown(reason.to_string())
    }

    /// The same sort of failure, in other words.
    #[must_use]
    pub fn map_reason(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        let (WorkError::TryAgain { reason, .. } | WorkError::Failed(reason) | WorkError::Unknown(reason)) = &mut self;
        *reason = reword(reason);
        self
    }
}

impl<E: Error> From<E> for WorkError {
    fn from(error: E) -> Self {
        let causes = std::iter::successors(error.source(), |&cause| cause.source());
        WorkError::Failed(causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}")))
    }
}

impl fmt::Display for WorkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (WorkError::TryAgain { reason, .. } | WorkError::Failed(reason) | WorkError::Unknown(reason)) = self;
        f.write_str(reason)
    }
}
