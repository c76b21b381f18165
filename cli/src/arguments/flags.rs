//! The flags that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use planwright_runtime::{Excess, ParseError, Period};
use serde_json::Value;

#[derive(Debug, Args)]
pub(crate) struct Source {
    /// The case file, in YAML or JSON.
    pub(crate) file: PathBuf,
    /// Facts that replace those of the file's `context`, key by key: a JSON object, or `@FILE` that holds one.
    #[arg(long, value_name = "JSON")]
    pub(crate) input: Option<String>,
    #[command(flatten)]
    pub(crate) model: ModelFlags,
}

#[derive(Clone, Debug, Args)]
pub(crate) struct ModelFlags {
    /// The default model, which also takes the place of the agents' own and of `consensus`: the name of one that the
    /// file declares, or `openai`, `anthropic` or `ollama` and its name there, as in `ollama:qwen3:8b`.
    #[arg(id = "model", long, value_name = "PROVIDER:NAME")]
    pub(crate) name: Option<String>,
    /// Where the default model is served. No key goes there, unless `--model-key-env` names one.
    #[arg(long = "model-url", value_name = "URL")]
    pub(crate) url: Option<String>,
    /// The environment variable that holds the key of the default model.
    #[arg(long = "model-key-env", value_name = "VARIABLE")]
    pub(crate) key_env: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct Attribution {
    /// Who says so. It is taken on trust, and needed where a request names those who may answer.
    #[arg(long, value_name = "NAME")]
    pub(crate) by: Option<String>,
    /// Why, for the record.
    #[arg(long, value_name = "TEXT")]
    pub(crate) reason: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct StoreFlag {
    /// What keeps the cases and their memories: a SQLite file or a `postgres://` URL. `:memory:` keeps nothing.
    #[arg(long, value_name = "PATH_OR_URL", env = "PLANWRIGHT_STORE", hide_env_values = true, default_value = crate::store::DEFAULT)]
    pub(crate) store: PathBuf,
}

#[derive(Debug, Default, Args)]
pub(crate) struct TemporalFlag {
    /// Leave the work to the `planwright worker`s on the Temporal service at this `HOST:PORT`.
    #[arg(id = "temporal", long, value_name = "ADDRESS", env = "PLANWRIGHT_TEMPORAL", hide_env_values = true)]
    address: Option<String>,
}

impl TemporalFlag {
    /// An empty one is none, so that a command can set the variable aside.
    pub(crate) fn address(&self) -> Option<&str> {
        self.address.as_deref().filter(|address| !address.is_empty())
    }
}

#[derive(Debug, Args)]
pub(crate) struct Driving {
    #[command(flatten)]
    pub(crate) store: StoreFlag,
    #[command(flatten)]
    pub(crate) temporal: TemporalFlag,
    /// Show no progress.
    #[arg(long, short)]
    pub(crate) quiet: bool,
}

#[derive(Debug, Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Settlement {
    /// The answer to a task, which must fit its `output` schema. Of a step in doubt: it happened, with this output.
    #[arg(long, value_name = "JSON", value_parser = json, allow_hyphen_values = true)]
    pub(crate) output: Option<Value>,
    /// The step in doubt did not happen: run it again, under the same idempotency key.
    #[arg(long)]
    pub(crate) retry: bool,
    /// Decline a task, which fails its step; or count a step in doubt as failed.
    #[arg(long)]
    pub(crate) fail: bool,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(crate) enum Format {
    /// A tree for the terminal.
    #[default]
    Text,
    /// A Mermaid flowchart.
    Mermaid,
    /// A Graphviz graph.
    Dot,
}

/// For what cannot be taken back: whoever writes `30` there means days, and not seconds.
pub(super) fn with_unit(text: &str) -> Result<Period, String> {
    match text.trim().parse::<f64>() {
        Ok(number) if number != 0.0 => Err(format!("give it a unit, as in `{number}d` or `{number}s`")),
        _ => text.parse().map_err(|error: ParseError| error.to_string()),
    }
}

pub(super) fn json(text: &str) -> Result<Value, String> {
    if let Some(excess) = Excess::of_json(text) {
        return Err(format!("this {excess}"));
    }
    serde_json::from_str(text)
        .map_err(|error| format!("this is not JSON ({error}); text needs its quotes, as in '\"paid\"'"))
}
