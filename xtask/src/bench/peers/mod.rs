//! The same shapes on Planwright, LangGraph and DBOS, in one run and at equal durability.
//!
//! Durable means SQLite with a write-ahead log and `synchronous=FULL`, in a fresh folder under `target/`. Each peer's
//! connections are asked for those settings after the work. Each step is handed a count and answers the next, so the
//! result shows that all of them ran. None of ours is repeatable, so each is on disk before it starts.
//!
//! A time covers the call that runs the cases, until it has their results: for us, planning and the report too. Before
//! it, the store is opened, the graph is built and checked, and a peer runs two steps to warm up. Three shapes differ:
//!
//! - `start` is from spawning a process until its first step prints a line. That includes loading the libraries,
//!   creating the store and building the graph.
//! - `file` is the whole process of `planwright run`. LangGraph's figure is that of `chain`, which is kinder to it,
//!   since its steps get dearer as a graph grows.
//! - `notes` is the size of the store's files once it is closed, empty tables included.
//!
//! The peers' scripts are in `xtask/peers/`, and say why each has the form that it has.

mod disk;
mod ours;
mod python;
mod sample;
mod shape;
mod table;

use std::{env, num::NonZeroU32, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use super::median;
use crate::workspace;
pub(super) use ours::FirstStep;
use python::{Peer, Python};
use shape::{Shape, Target};
use table::Row;

/// How many samples of ours, and of the disk, are taken for each one of a peer.
const OWN_SAMPLES: u32 = 5;

#[derive(Args)]
pub(super) struct Peers {
    /// Only this shape. It may be given several times.
    #[arg(long, value_name = "SHAPE")]
    only: Vec<Shape>,
    /// Measure just Planwright and the disk. It needs no Python.
    #[arg(long)]
    alone: bool,
    /// How many runs of each peer the median is taken from. Planwright and the disk have five times as many.
    #[arg(long, default_value = "3")]
    runs: NonZeroU32,
    /// The `planwright` to measure. By default a release build is made.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

fn postgres_url() -> Result<String> {
    let server = env::var("TEST_POSTGRES").context("there is no PostgreSQL; run it under `cargo xtask services`")?;
    Ok(format!("{server}/postgres?sslmode=disable"))
}

impl Peers {
    pub(super) fn run(mut self) -> Result<()> {
        if self.only.is_empty() {
            self.only = Shape::value_variants().to_vec();
            self.only.retain(|&shape| shape != Shape::PostgresCases || postgres_url().is_ok());
        }
        // Nothing is built once the measuring has begun.
        if self.only.contains(&Shape::File) && self.binary.is_none() {
            self.binary = Some(workspace::release_binary()?);
        }
        let python = (!self.alone).then(Python::install).transpose()?;

        let rows = self.only.iter().map(|&shape| self.measure(shape, python.as_ref())).collect::<Result<Vec<_>>>()?;
        print!("{}", table::markdown(&rows));

        let missed = Vec::from_iter(rows.iter().filter(|row| row.holds() == Some(false)).map(|row| row.shape.title()));
        ensure!(missed.is_empty(), "these miss their targets: {}", missed.join("; "));
        Ok(())
    }

    /// All take turns, so that a machine that gets busier slows them alike.
    fn measure(&self, shape: Shape, python: Option<&Python>) -> Result<Row> {
        let [mut ours, mut disk, mut langgraph, mut dbos] = [const { Vec::new() }; 4];
        for run in 1..=self.runs.get() {
            eprintln!("{}: run {run} of {}", shape.title(), self.runs);
            for _ in 0..OWN_SAMPLES {
                ours.push(sample::figure(shape, |store| ours::sample(shape, store, self.binary.as_deref()))?);
                if let Target::OfDisk(_) = shape.target() {
                    disk.push(sample::figure(shape, |store| disk::sample(shape.size(), store))?);
                }
            }
            for (peer, figures) in [(Peer::LangGraph, &mut langgraph), (Peer::Dbos, &mut dbos)] {
                if let Some((python, shape)) = python.zip(peer.counterpart(shape)) {
                    figures.push(sample::figure(shape, |store| python.sample(peer, shape, store))?);
                }
            }
        }
        let [disk, langgraph, dbos] = [disk, langgraph, dbos].map(|all| (!all.is_empty()).then(|| median(all)));
        Ok(Row { shape, ours: median(ours), langgraph, dbos, disk })
    }
}
