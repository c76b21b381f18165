//! Evaluations on public data, which is not part of the project. `docs/evaluation.md` gives the methods.

mod corpora;
mod nestful;
mod plans;
mod score;

use std::{fs, path::Path};

use anyhow::{Context, Result};
use clap::Subcommand;
use serde::de::DeserializeOwned;

#[derive(Subcommand)]
pub(crate) enum Eval {
    /// How well a model plans NESTFUL's requests, with and without a schema and repair.
    Plans(Box<plans::Plans>),
    /// How the reader and the checker take plans and replies that are on record. It needs no model.
    Corpora(corpora::Corpora),
}

impl Eval {
    pub(crate) fn run(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        match self {
            Eval::Plans(plans) => runtime.block_on(plans.run()),
            Eval::Corpora(corpora) => runtime.block_on(corpora.run()),
        }
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read(path)?).with_context(|| format!("cannot make sense of {}", path.display()))
}

fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let entries: Result<_, _> = serde_json::Deserializer::from_str(&read(path)?).into_iter().collect();
    entries.with_context(|| format!("cannot make sense of {}", path.display()))
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
