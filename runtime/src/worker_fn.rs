//! Workers made of typed async functions.

use std::marker::PhantomData;

use async_trait::async_trait;
use planwright_common_spi::{Job, WorkError, Worker};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

/// An async function that can serve as a worker. `Args` only tells its three forms apart:
///
/// - `async fn() -> Result<Output, WorkError>`
/// - `async fn(Input) -> Result<Output, WorkError>`
/// - `async fn(Input, Job) -> Result<Output, WorkError>`, where the [`Job`] has the idempotency key and the facts
pub trait WorkerFn<Args>: Send + Sync + 'static {
    /// What the action's input is read as.
    type Input: DeserializeOwned;
    /// What is written as the action's output.
    type Output: Serialize;

    /// Calls the function.
    fn call(&self, input: Self::Input, job: Job) -> impl Future<Output = Result<Self::Output, WorkError>> + Send;
}

/// A worker that reads its input as the function's argument, and writes the function's result as its output.
pub fn worker_fn<Args: 'static>(function: impl WorkerFn<Args>) -> impl Worker {
    Typed(function, PhantomData)
}

struct Typed<F, Args>(F, PhantomData<fn(Args)>);

#[async_trait]
impl<F: WorkerFn<Args>, Args> Worker for Typed<F, Args> {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        let work = match serde::Deserialize::deserialize(&*job.input) {
            Ok(input) => self.0.call(input, job),
            Err(error) => return Err(WorkError::failed(format_args!("the input does not fit the worker: {error}"))),
        };
        // The work is done by now, so this must not count as a failure after which it could be done again.
        serde_json::to_value(work.await?)
            .map_err(|error| WorkError::unknown(format_args!("the output is not JSON: {error}")))
    }
}

impl<F, Work, Output> WorkerFn<()> for F
where
    F: Fn() -> Work + Send + Sync + 'static,
    Work: Future<Output = Result<Output, WorkError>> + Send,
    Output: Serialize,
{
    type Input = Value;
    type Output = Output;

    fn call(&self, _: Value, _: Job) -> impl Future<Output = Result<Output, WorkError>> + Send {
        self()
    }
}

impl<F, Work, Input, Output> WorkerFn<(Input,)> for F
where
    F: Fn(Input) -> Work + Send + Sync + 'static,
    Work: Future<Output = Result<Output, WorkError>> + Send,
    Input: DeserializeOwned,
    Output: Serialize,
{
    type Input = Input;
    type Output = Output;

    fn call(&self, input: Input, _: Job) -> impl Future<Output = Result<Output, WorkError>> + Send {
        self(input)
    }
}

impl<F, Work, Input, Output> WorkerFn<(Input, Job)> for F
where
    F: Fn(Input, Job) -> Work + Send + Sync + 'static,
    Work: Future<Output = Result<Output, WorkError>> + Send,
    Input: DeserializeOwned,
    Output: Serialize,
{
    type Input = Input;
    type Output = Output;

    fn call(&self, input: Input, job: Job) -> impl Future<Output = Result<Output, WorkError>> + Send {
        self(input, job)
    }
}
