//! The workers that a definition can declare with no code.

#[cfg(feature = "http")]
pub(crate) mod address;
mod command;
pub(crate) mod discreet;
pub(crate) mod group;
#[cfg(feature = "http")]
mod http;
pub(crate) mod process;
pub(crate) mod program;
mod prompt;
pub(crate) mod tail;

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use planwright_common_spi::{BoxError, Job, WorkError, Worker, WorkerFactory};
use planwright_engine_api::{Capability, Definition, Template, WorkerSpec};
use serde_json::Value;

use command::CommandWorker;
use discreet::discreet;
use program::Program;
use prompt::PromptWorker;

/// Builds the `value`, `command` and `prompt` workers and, by the features of those names, `http` and `mcp`.
///
/// A clone is cheap, and shares the connections of the original. What a worker's or a server's settings read from `env`
/// is shown as `[redacted]` in its errors. An output is never changed.
///
/// A command runs with no shell, in the definition's folder, with its input as one line of JSON on stdin. Its
/// environment is this process's, with its `env`, `PLANWRIGHT_IDEMPOTENCY_KEY` and `PLANWRIGHT_INSTANCE` added.
///
/// | the command | the attempt |
/// | --- | --- |
/// | exits 0 | answers stdout: JSON if it parses, else text without its last newline |
/// | exits 75, or cannot start for want of memory, processes or files | [`WorkError::TryAgain`] |
/// | exits otherwise | [`WorkError::Failed`], with the last 4 KiB of stderr |
/// | cannot start | [`WorkError::Failed`] |
/// | is killed by a signal, or writes to stdout more than 16 MiB, JSON beyond the limits of a value, or anything but UTF-8 | [`WorkError::Unknown`] |
///
/// On Unix a command has a process group of its own, which is killed if the attempt is dropped or this process dies.
/// What a command leaves running when it exits by itself is left alone.
///
/// A request carries its input as JSON, unless it is a `GET` or a `HEAD`, and an `Idempotency-Key`.
///
/// | the answer | the attempt |
/// | --- | --- |
/// | 2xx | answers the body: null if it is empty, JSON if it parses, else text |
/// | 429, 503, or no connection | [`WorkError::TryAgain`] |
/// | another 4xx, or a redirect, which is never followed | [`WorkError::Failed`] |
/// | another 5xx, 303, a broken connection, or a body that would be refused on stdout | [`WorkError::Unknown`] |
///
/// A prompt goes to the job's model, under its agent's instructions and the job's personality. The job's memories
/// follow it, unless it names `memories` itself. With an `output` schema the output is the JSON in the reply, and a
/// reply that breaks the schema is sent back, up to `limits.repairs` times. With none, or that of a plain string, the
/// output is the reply's words. Any error is [`WorkError::Failed`], since the model owns retries.
///
/// ```
/// use planwright_adapters::StandardWorkers;
/// use planwright_common_spi::{Job, WorkerFactory};
/// use planwright_engine_api::{Capability, Definition, WorkerSpec};
/// use serde_json::json;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), planwright_common_spi::BoxError> {
/// let spec = WorkerSpec::Value("Hello, ${input.name}".into());
/// let worker = StandardWorkers::new().build(&spec, &Capability::new("greet", ""), &Definition::new("greeting"))?;
/// let output = worker.work(Job::new("greet", json!({ "name": "Ada" }))).await;
/// assert_eq!(output, Ok(json!("Hello, Ada")));
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct StandardWorkers {
    #[cfg(feature = "http")]
    clients: Arc<crate::http::Clients>,
    #[cfg(feature = "mcp")]
    servers: Arc<crate::mcp::Servers>,
}

impl StandardWorkers {
    /// The factory, with no connections yet.
    pub fn new() -> Self {
        StandardWorkers::default()
    }

    /// Starts the definition's `servers` side by side, and adds each of their tools as the capability `NAME.TOOL`.
    ///
    /// Call it before [`Definition::check`], which reports a server whose settings are faulty: such a one is not
    /// started. Settings see `env` and the definition's starting facts. A stored definition already has its tools, and
    /// its workers start their server when they first need it.
    ///
    /// An entry that is already there overrides single keys. A schema that cannot be used is left out, and `/` and
    /// control characters in a tool's name become `_`.
    ///
    /// | the call | the attempt |
    /// | --- | --- |
    /// | has a result | answers its structured content, or else its text |
    /// | has a result with `isError`, or is refused | [`WorkError::Failed`] |
    /// | was never sent | [`WorkError::TryAgain`] if the cause may pass, else [`WorkError::Failed`] |
    /// | loses its server | [`WorkError::Unknown`], with the last 4 KiB of stderr; the next call starts another |
    /// | is dropped | cancels the request; the server is replaced unless it then answers a ping within 2 s |
    ///
    /// ```no_run
    /// use planwright_adapters::StandardWorkers;
    /// use planwright_engine_api::{Definition, ServerSpec};
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let workers = StandardWorkers::new();
    /// let mut definition = Definition::new("notes").server(ServerSpec::command("git", ["mcp-server-git"]));
    /// assert_eq!(workers.discover(&mut definition).await, []);
    /// assert!(definition.capabilities.get("git.git_log").is_some());
    /// workers.close().await;
    /// # }
    /// ```
    #[cfg(feature = "mcp")]
    pub async fn discover(&self, definition: &mut Definition) -> Vec<planwright_engine_api::Problem> {
        crate::mcp::discover(&self.servers, &self.clients, definition).await
    }

    /// Stops every server, and all that it started: by closing its stdin, after 2 s by TERM, and after 2 more by KILL.
    ///
    /// A later call starts its server again. A server that is never closed is killed when this process ends, however
    /// it ends.
    #[cfg(feature = "mcp")]
    pub async fn close(&self) {
        self.servers.close().await;
    }
}

impl WorkerFactory for StandardWorkers {
    fn build(
        &self,
        spec: &WorkerSpec,
        capability: &Capability,
        definition: &Definition,
    ) -> Result<Arc<dyn Worker>, BoxError> {
        let settings = spec.templates();
        Ok(match spec {
            WorkerSpec::Value(template) => discreet(ValueWorker(template.clone()), settings),
            WorkerSpec::Command { argv, env, .. } => {
                discreet(CommandWorker(Program::new(argv, env, definition.folder.clone())?), settings)
            }
            WorkerSpec::Prompt { prompt, .. } => discreet(PromptWorker::new(prompt, capability, definition), settings),
            #[cfg(feature = "http")]
            WorkerSpec::Http(spec) => discreet(http::HttpWorker::new(spec, Arc::clone(&self.clients))?, settings),
            #[cfg(not(feature = "http"))]
            WorkerSpec::Http(_) => return Err("this worker needs the feature `http` of planwright-adapters".into()),
            #[cfg(feature = "mcp")]
            WorkerSpec::Mcp(tool) => {
                let spec = definition.servers.get(&tool.server);
                let spec = spec.ok_or_else(|| format!("there is no server `{}`", tool.server))?;
                let server = self.servers.get(spec, definition, &self.clients);
                discreet(crate::mcp::ToolWorker::new(server, &tool.tool, capability), crate::mcp::templates(spec))
            }
            #[cfg(not(feature = "mcp"))]
            WorkerSpec::Mcp(_) => return Err("this worker needs the feature `mcp` of planwright-adapters".into()),
            _ => return Err("this is not one of the standard workers; it needs another factory".into()),
        })
    }
}

impl fmt::Debug for StandardWorkers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StandardWorkers").finish_non_exhaustive()
    }
}

struct ValueWorker(Template);

#[async_trait]
impl Worker for ValueWorker {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        Ok(self.0.render(&job.scope())?)
    }
}
