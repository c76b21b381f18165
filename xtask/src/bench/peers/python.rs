//! The peers, in a virtual environment of their own.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use super::{postgres_url, sample::Sample, shape::Shape};
use crate::workspace;

#[derive(Clone, Copy)]
pub(super) enum Peer {
    LangGraph,
    Dbos,
}

impl Peer {
    /// What it runs beside this shape of ours, if anything.
    pub(super) fn counterpart(self, shape: Shape) -> Option<Shape> {
        match (self, shape) {
            (Peer::LangGraph, Shape::File) => Some(Shape::Chain),
            (Peer::LangGraph, Shape::PostgresCases) => None,
            (Peer::LangGraph, _) => Some(shape),
            // It cannot do without a store.
            (Peer::Dbos, _) => shape.is_durable().then_some(shape),
        }
    }
}

pub(super) struct Python {
    interpreter: PathBuf,
}

impl Python {
    /// The environment is kept for as long as the requirements stay the same.
    pub(super) fn install() -> Result<Python> {
        let (home, requirements) = (workspace::target().join("peers"), scripts().join("requirements.txt"));
        let (interpreter, installed) = (home.join("bin/python"), home.join("installed.txt"));
        if fs::read(&installed).ok() != Some(fs::read(&requirements)?) {
            eprintln!("installing the peers in {}", home.display());
            let run = |command: &mut Command| {
                let status = command.stdout(io::stderr()).status();
                ensure!(status.with_context(|| format!("cannot run {command:?}"))?.success(), "{command:?} failed");
                Ok(())
            };
            run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&home))
                .context("the peers need Python 3.11 or later, with `venv`")?;
            run(Command::new(&interpreter).args(["-m", "pip", "install", "--quiet", "-r"]).arg(&requirements))?;
            fs::copy(requirements, installed)?;
        }
        Ok(Python { interpreter })
    }

    pub(super) fn sample(&self, peer: Peer, shape: Shape, store: &Path) -> Result<Sample> {
        let script = match peer {
            Peer::LangGraph => "on_langgraph.py",
            Peer::Dbos => "on_dbos.py",
        };
        let name = match shape {
            Shape::Chain | Shape::DurableChain | Shape::File => "chain",
            Shape::Loop => "loop",
            Shape::Fan => "fan",
            Shape::Cases => "cases",
            Shape::PostgresCases => "postgres-cases",
            Shape::Overlap => "overlap",
            Shape::Notes => "notes",
            Shape::Start => "start",
        };
        let mut python = Command::new(&self.interpreter);
        // The environment is what would turn on tracing, telemetry or a link to a cloud.
        python.env_clear().env("LANGSMITH_TRACING", "false").env("PYTHONDONTWRITEBYTECODE", "1");
        python.arg(scripts().join(script)).arg(name).arg(shape.size().to_string());
        match shape {
            Shape::PostgresCases => python.arg(postgres_url()?),
            _ => python.args(shape.is_durable().then_some(store)),
        };
        Sample::from_process(python)
    }
}

fn scripts() -> PathBuf {
    workspace::root().join("xtask/peers")
}
