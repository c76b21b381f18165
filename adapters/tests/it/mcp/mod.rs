//! MCP, against a server that is this binary again, or a socket on loopback.

mod calls;
mod discovery;
mod lifetime;
mod remote;
mod server;

use std::{env, fs, path::Path, thread, time::Duration};

use planwright_adapters::StandardWorkers;
use planwright_common_spi::{Job, WorkError, WorkerFactory};
use planwright_engine_api::{Capability, Definition, WorkerSpec};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::{peer::eventually, workers::is_dead};

/// A definition in a scratch folder, and the workers for it.
struct Rig {
    workers: StandardWorkers,
    definition: Definition,
    folder: TempDir,
}

/// The settings of a server with this habit. In the process that they start, the call serves and never returns.
fn stdio(habit: &str) -> Value {
    if let Ok(habit) = env::var(server::HABIT) {
        server::serve(&habit);
    }
    let command = json!([env::current_exe().unwrap(), "--exact", "--nocapture", thread::current().name()]);
    json!({ "command": command, "env": { server::HABIT: habit }, "start_timeout": "5m" })
}

/// The same, through a script that gets the server's command as its arguments.
fn under_shell(script: &str) -> Value {
    let mut settings = stdio("");
    settings["command"].as_array_mut().unwrap().splice(..0, ["sh", "-c", script, "sh"].map(Value::from));
    settings
}

fn with(mut settings: Value, more: Value) -> Value {
    settings.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
    settings
}

impl Rig {
    /// With one server, `s`.
    fn new(server: Value) -> Rig {
        Rig::of(json!({ "servers": { "s": server } }))
    }

    fn of(definition: Value) -> Rig {
        let folder = tempdir().unwrap();
        let definition = with(json!({ "name": "test", "folder": folder.path() }), definition);
        Rig { workers: StandardWorkers::new(), definition: serde_json::from_value(definition).unwrap(), folder }
    }

    async fn discover(&mut self) -> String {
        let problems = self.workers.discover(&mut self.definition).await;
        problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    }

    /// Calls a tool of `s` as a stored case would: through a new worker, with no listing.
    async fn call(&self, tool: &str, input: Value) -> Result<Value, WorkError> {
        self.call_as(Capability::new(tool, "").read_only(), input).await
    }

    async fn call_as(&self, capability: Capability, input: Value) -> Result<Value, WorkError> {
        let spec = WorkerSpec::mcp("s", capability.name.as_str());
        let worker = self.workers.clone().build(&spec, &capability, &self.definition).unwrap();
        worker.work(Job::new(capability.name, input)).await
    }

    /// Which process answers.
    async fn process(&self) -> String {
        self.call("process", json!({})).await.unwrap().as_str().unwrap().to_owned()
    }

    /// Makes a call, and drops it once the server has it.
    async fn abandon(&self, tool: &str) {
        tokio::select! {
            ended = self.call(tool, json!({})) => panic!("{ended:?}"),
            () = self.hears(tool) => {}
        }
    }

    fn heard(&self) -> Vec<String> {
        lines(self.folder.path(), "heard")
    }

    async fn hears(&self, line: &str) {
        eventually(line, || self.heard().iter().any(|heard| heard == line)).await;
    }
}

fn lines(folder: &Path, file: &str) -> Vec<String> {
    fs::read_to_string(folder.join(file)).unwrap_or_default().lines().map(str::to_owned).collect()
}

/// Pauses the clock, after a turn in which the runtime reads what its pipes already hold.
async fn skip_waits() {
    tokio::time::sleep(Duration::from_millis(1)).await;
    tokio::time::pause();
}

/// Waits until every process that has noted its id in the folder is dead.
async fn none_is_left(folder: &Path) {
    let ids = lines(folder, "ids");
    assert!(!ids.is_empty());
    eventually("all are dead", || ids.iter().all(|id| is_dead(id))).await;
}
