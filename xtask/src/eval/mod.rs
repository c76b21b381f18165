//! Evaluations of models. The public data that some use is not part of the project.
//! `docs/evaluation.md` gives the methods.

mod corpora;
mod interval;
mod manor;
mod model;
mod nestful;
mod plans;
mod recall;
mod score;

use std::{
    fs::{self, File},
    io::Write,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use serde::{Serialize, de::DeserializeOwned};

#[derive(Subcommand)]
pub(crate) enum Eval {
    /// How well a model plans NESTFUL's requests, with and without a schema and repair.
    Plans(Box<plans::Plans>),
    /// How the reader and the checker take plans and replies that are on record. It needs no model.
    Corpora(corpora::Corpora),
    /// Whether a model plays the manor better with goals, plans and thinking than with one scratchpad.
    Manor(Box<manor::Manor>),
    /// How many planning calls `recall` saves on a stream of recurring goals. Its model is scripted.
    Recall(recall::Recall),
}

impl Eval {
    pub(crate) fn run(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        match self {
            Eval::Plans(plans) => runtime.block_on(plans.run()),
            Eval::Corpora(corpora) => runtime.block_on(corpora.run()),
            Eval::Manor(manor) => runtime.block_on(manor.run()),
            Eval::Recall(recall) => runtime.block_on(recall.run()),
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

fn append_line(path: &Path, entry: &impl Serialize) -> Result<()> {
    let line = serde_json::to_string(entry)? + "\n";
    let file = File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(line.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// The trials that an earlier run has left in its file of results, which must have had the same `settings`.
fn recorded<T: DeserializeOwned>(path: Option<&Path>, settings: &str, of: fn(&T) -> &str) -> Result<Vec<T>> {
    let Some(path) = path.filter(|path| path.exists()) else { return Ok(Vec::new()) };
    let trials: Vec<T> = read_lines(path)?;
    for theirs in trials.iter().map(of) {
        ensure!(theirs == settings, "{} is for other settings ({theirs})", path.display());
    }
    Ok(trials)
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
