//! What the examples of the support desk share: the customers of a shop that sells kettles and teapots, their tickets,
//! and the `--model` flag.

use std::{
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::Result;
use async_trait::async_trait;
use clap::Parser;
use planwright_adapters::HttpModel;
use planwright_runtime::{
    Engine, Entry, GoalReport, LinkKind, Model, ModelError, ModelReply, ModelRequest, ModelSpec, NewCase, Report,
};

/// A regular.
pub const INES: Customer = Customer { name: "Ines", language: "english" };
/// He writes from Bremen.
pub const JONAS: Customer = Customer { name: "Jonas", language: "german" };
/// She runs a tea room.
pub const MEI: Customer = Customer { name: "Mei", language: "english" };

/// Somebody who buys from the shop.
#[derive(Clone, Copy, Debug)]
pub struct Customer {
    /// What the desk calls them.
    pub name: &'static str,
    /// What they must be answered in.
    pub language: &'static str,
}

impl Customer {
    /// The case for a ticket of theirs. Its facts are `customer`, `language` and `text`.
    pub fn writes(self, text: &str) -> NewCase {
        NewCase::new().input("customer", self.name).input("language", self.language).input("text", text)
    }
}

/// Every event that a case has stored.
pub async fn events(engine: &Engine, case: &Report) -> Result<Vec<Entry>> {
    let (mut history, mut entries) = (engine.history(&case.id).await?, Vec::new());
    while let Some(entry) = history.next().await? {
        entries.push(entry);
    }
    Ok(entries)
}

/// What `why` says of the routing of a step: each candidate's scores, and who got it.
pub async fn scores(engine: &Engine, case: &Report, step: &str) -> Result<Vec<String>> {
    let links = engine.why(&case.id, step).await?.chains.into_iter().flat_map(|chain| chain.links);
    Ok(links.filter(|link| link.kind == LinkKind::Routing).map(|link| link.text).collect())
}

/// How a goal stands, with its reason or its output.
pub fn outcome(goal: &GoalReport) -> String {
    let status = format!("{:?}", goal.status).to_lowercase();
    match goal.reason.as_deref().or(goal.output.as_str()) {
        Some(words) => format!("{status}: {words}"),
        None => status,
    }
}

/// An example of the support desk. Its model is scripted, unless `--model` names a real one.
#[derive(Debug, Default, Parser)]
pub struct Flags {
    /// A real model, of `openai`, `anthropic` or `ollama`.
    #[arg(long, value_name = "PROVIDER:NAME")]
    model: Option<ModelSpec>,
    /// Where the model is served. No key goes there, unless `--model-key-env` names one.
    #[arg(long, value_name = "URL", requires = "model")]
    model_url: Option<String>,
    /// The environment variable that holds the model's key.
    #[arg(long, value_name = "VARIABLE", requires = "model")]
    model_key_env: Option<String>,
}

impl Flags {
    /// The model that the flags name, or else the `script`.
    pub fn model_or(&self, script: impl Model + 'static) -> Result<Overheard> {
        let model: Arc<dyn Model> = match self.model.clone() {
            Some(mut spec) => {
                (spec.url, spec.key_env) = (self.model_url.clone(), self.model_key_env.clone());
                Arc::new(HttpModel::new(&spec)?)
            }
            None => Arc::new(script),
        };
        Ok(Overheard { model, prompt: Arc::default() })
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.model {
            Some(spec) => write!(f, "The model is {}.", spec.model),
            None => f.write_str("The model is scripted. For a real one, add `-- --model PROVIDER:NAME`."),
        }
    }
}

/// A model whose prompts an example can show, since a case does not store them.
#[derive(Clone, Debug)]
pub struct Overheard {
    model: Arc<dyn Model>,
    prompt: Arc<Mutex<ModelRequest>>,
}

impl Overheard {
    /// What it was asked last.
    pub fn prompt(&self) -> ModelRequest {
        self.prompt.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

#[async_trait]
impl Model for Overheard {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        self.prompt.lock().unwrap_or_else(PoisonError::into_inner).clone_from(request);
        self.model.complete(request).await
    }
}
