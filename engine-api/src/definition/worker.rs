//! Workers, as data.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{Human, ModelName, Period, ServerName, Template, TemplateMap};

/// Who does a capability's work. Give one of `value`, `command`, `http`, `prompt`, `wait`, `human` and `mcp`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WorkerKeys", into = "WorkerKeys")]
#[schemars(rename = "Worker")]
#[non_exhaustive]
pub enum WorkerSpec {
    /// Answers a template.
    Value(Template),
    /// Runs a program, with no shell.
    #[non_exhaustive]
    Command {
        /// The program and its arguments.
        argv: Vec<Template>,
        /// Variables to add to its environment.
        env: TemplateMap,
    },
    /// Asks a model, and holds it to the capability's `output` schema.
    #[non_exhaustive]
    Prompt {
        /// What it is asked.
        prompt: Template,
        /// Which model. By default the agent's.
        model: Option<ModelName>,
    },
    /// Makes an HTTP request.
    Http(HttpSpec),
    /// Waits. The engine itself does this, so it takes no process, no task and no slot of `limits.parallel`.
    Wait(Wait),
    /// Waits for a person's answer. The engine itself does this too.
    Human(Human),
    /// Calls a tool of an MCP server.
    Mcp(McpTool),
}

/// An HTTP request with an `Idempotency-Key` header. The input is its JSON body, and the answer's body is the output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Http")]
#[non_exhaustive]
pub struct HttpSpec {
    /// Where it goes. Values put into it are percent-encoded, except one that begins it.
    pub url: Template,
    /// By default `POST`. `GET` and `HEAD` send no body.
    #[serde(default, skip_serializing_if = "is_default")]
    pub method: Option<String>,
    /// Headers to send.
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers: TemplateMap,
}

/// What a step waits for. Give one of `event`, `for` and `world`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Wait {
    /// The name of a signal, whose data is the output. A signal that comes early is kept, and each serves one wait.
    #[serde(skip_serializing_if = "is_default")]
    pub event: Option<Template>,
    /// A duration, for a timer that outlasts the process.
    #[serde(rename = "for", skip_serializing_if = "is_default")]
    pub period: Option<Template>,
    /// For the game: the action is handed to it, and a later observation of the agent tells the outcome.
    #[serde(skip_serializing_if = "is_default")]
    pub world: bool,
}

/// One tool of one of the `servers`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct McpTool {
    /// The server.
    pub server: ServerName,
    /// What the server calls the tool.
    pub tool: String,
}

impl WorkerSpec {
    /// Every setting that is rendered when it runs.
    pub fn templates(&self) -> Vec<&Template> {
        match self {
            WorkerSpec::Value(template) | WorkerSpec::Prompt { prompt: template, .. } => vec![template],
            WorkerSpec::Command { argv, env } => argv.iter().chain(env.iter().map(|(_, value)| value)).collect(),
            WorkerSpec::Http(http) => {
                [&http.url].into_iter().chain(http.headers.iter().map(|(_, value)| value)).collect()
            }
            WorkerSpec::Wait(wait) => wait.event.iter().chain(&wait.period).collect(),
            WorkerSpec::Human(human) => human.ask.iter().collect(),
            WorkerSpec::Mcp(_) => Vec::new(),
        }
    }

    /// Whether it only waits for the outside, which the engine does by itself.
    #[doc(hidden)]
    pub fn only_waits(&self) -> bool {
        matches!(self, WorkerSpec::Wait(_) | WorkerSpec::Human(_))
    }

    /// Answers a template.
    pub fn value(template: impl Into<Template>) -> Self {
        WorkerSpec::Value(template.into())
    }

    /// Runs a program with these arguments.
    pub fn command(argv: impl IntoIterator<Item = impl Into<Template>>) -> Self {
        WorkerSpec::command_with(argv, TemplateMap::default())
    }

    /// The same, with variables added to its environment.
    pub fn command_with(argv: impl IntoIterator<Item = impl Into<Template>>, env: TemplateMap) -> Self {
        WorkerSpec::Command { argv: argv.into_iter().map(Into::into).collect(), env }
    }

    /// Asks one of the definition's models.
    pub fn prompt_to(model: impl Into<ModelName>, prompt: impl Into<Template>) -> Self {
        WorkerSpec::Prompt { prompt: prompt.into(), model: Some(model.into()) }
    }

    /// Asks the agent's model.
    pub fn prompt(prompt: impl Into<Template>) -> Self {
        WorkerSpec::Prompt { prompt: prompt.into(), model: None }
    }

    /// Waits for a signal of this name.
    pub fn event(name: impl Into<Template>) -> Self {
        WorkerSpec::Wait(Wait { event: Some(name.into()), ..Wait::default() })
    }

    /// Waits this long.
    pub fn timer(period: Duration) -> Self {
        WorkerSpec::Wait(Wait { period: Some(Period::from(period).to_string().into()), ..Wait::default() })
    }

    /// Hands the action to the game, and waits for an observation to tell the outcome.
    pub fn world() -> Self {
        WorkerSpec::Wait(Wait { world: true, ..Wait::default() })
    }

    /// Calls a tool of one of the definition's servers.
    pub fn mcp(server: impl Into<ServerName>, tool: impl Into<String>) -> Self {
        WorkerSpec::Mcp(McpTool { server: server.into(), tool: tool.into() })
    }
}

impl From<Human> for WorkerSpec {
    fn from(human: Human) -> Self {
        WorkerSpec::Human(human)
    }
}

impl HttpSpec {
    /// A request with no headers of its own.
    pub fn new(method: impl Into<String>, url: impl Into<Template>) -> Self {
        HttpSpec { url: url.into(), method: Some(method.into()), headers: TemplateMap::default() }
    }

    /// Adds a header.
    #[must_use]
    pub fn header(mut self, name: impl Into<String>, value: impl Into<Template>) -> Self {
        self.headers.insert(name, value);
        self
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct WorkerKeys {
    /// Answers this template, with no process and no IO.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "present")]
    value: Option<Template>,
    /// Runs this program with these arguments, with no shell. The input is JSON on stdin; stdout is the output.
    #[serde(skip_serializing_if = "is_default")]
    command: Option<Vec<Template>>,
    /// With `command`: variables to add to its environment.
    #[serde(skip_serializing_if = "is_default")]
    env: TemplateMap,
    /// Asks a model this. An answer that breaks the `output` schema is sent back, up to `limits.repairs` times.
    #[serde(skip_serializing_if = "is_default")]
    prompt: Option<Template>,
    /// With `prompt`: the model to ask. By default the agent's.
    #[serde(skip_serializing_if = "is_default")]
    model: Option<ModelName>,
    /// Makes this request.
    #[serde(skip_serializing_if = "is_default")]
    http: Option<HttpSpec>,
    /// Waits for a signal or a timer.
    #[serde(skip_serializing_if = "is_default")]
    wait: Option<Wait>,
    /// Waits for a person's answer.
    #[serde(skip_serializing_if = "is_default")]
    human: Option<Human>,
    /// Calls this tool. Each of a server's tools gets such a worker by itself.
    #[serde(skip_serializing_if = "is_default")]
    mcp: Option<McpTool>,
}

/// Keeps `value: null` apart from no `value` at all.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Template>, D::Error> {
    Template::deserialize(deserializer).map(Some)
}

impl TryFrom<WorkerKeys> for WorkerSpec {
    type Error = &'static str;

    fn try_from(
        WorkerKeys { value, command, env, prompt, model, http, wait, human, mcp }: WorkerKeys,
    ) -> Result<Self, Self::Error> {
        if command.is_none() && !env.is_empty() {
            return Err("`env` goes only with `command`");
        }
        if prompt.is_none() && model.is_some() {
            return Err("`model` goes only with `prompt`");
        }
        let given = [
            value.map(WorkerSpec::Value),
            command.map(|argv| WorkerSpec::Command { argv, env }),
            prompt.map(|prompt| WorkerSpec::Prompt { prompt, model }),
            http.map(WorkerSpec::Http),
            wait.map(WorkerSpec::Wait),
            human.map(WorkerSpec::Human),
            mcp.map(WorkerSpec::Mcp),
        ];
        let mut given = given.into_iter().flatten();
        given
            .next()
            .filter(|_| given.next().is_none())
            .ok_or("a worker has exactly one of `value`, `command`, `http`, `prompt`, `wait`, `human` and `mcp`")
    }
}

impl From<WorkerSpec> for WorkerKeys {
    fn from(spec: WorkerSpec) -> Self {
        let none = WorkerKeys::default();
        match spec {
            WorkerSpec::Value(value) => WorkerKeys { value: Some(value), ..none },
            WorkerSpec::Command { argv, env } => WorkerKeys { command: Some(argv), env, ..none },
            WorkerSpec::Prompt { prompt, model } => WorkerKeys { prompt: Some(prompt), model, ..none },
            WorkerSpec::Http(http) => WorkerKeys { http: Some(http), ..none },
            WorkerSpec::Wait(wait) => WorkerKeys { wait: Some(wait), ..none },
            WorkerSpec::Human(human) => WorkerKeys { human: Some(human), ..none },
            WorkerSpec::Mcp(tool) => WorkerKeys { mcp: Some(tool), ..none },
        }
    }
}
