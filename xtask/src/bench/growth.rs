//! Ten times as much of anything takes at most 12 times as long to run, resume, report and list.
//!
//! Every case is on SQLite, and runs until it waits for a signal at its last step. So it can be resumed many times.

use std::{num::NonZeroU32, path::Path, time::Instant};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use planwright_adapters::Sqlite;
use planwright_runtime::{
    Capability, Definition, Engine, EngineError, Goal, Listing, NewCase, Report, Step, WaitingKind, WorkerSpec,
};
use tokio::task::JoinSet;

use super::{
    Scaling, block_on,
    counting::{chain, repeated, with_pass},
};
use crate::workspace;

const FACTOR: NonZeroU32 = NonZeroU32::new(10).unwrap();
const WORST_RATIO: f64 = 12.0;
/// The steps of a plan where it is something else that grows.
const FEW_STEPS: u32 = 10;
const FACT_BYTES: usize = 100;

#[derive(Args)]
pub(super) struct Growth {
    /// Only this dimension. It may be given several times.
    #[arg(long, value_name = "DIMENSION")]
    only: Vec<Dimension>,
    /// The smaller size of each dimension. The larger is ten times that.
    #[arg(long, value_name = "N", default_value = "1000")]
    size: NonZeroU32,
    /// How many runs of each the median is taken from.
    #[arg(long, default_value = "5")]
    runs: NonZeroU32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dimension {
    /// The steps of one plan.
    Steps,
    /// The facts of one case, of 100 bytes each.
    Context,
    /// The cases of one store, all of which are run, resumed or reported at once.
    Cases,
    /// The events of one case whose plan stays the same: the passes of a loop.
    Journal,
}

#[derive(Clone, Copy)]
enum Operation {
    Run,
    Resume,
    Status,
    List,
}

impl Growth {
    pub(super) fn run(self) -> Result<()> {
        let dimensions = if self.only.is_empty() { Dimension::value_variants() } else { &self.only };
        let mut faults = Vec::new();
        for &dimension in dimensions {
            faults.extend(self.faults_of(dimension)?.iter().map(|fault| format!("{fault:#}")));
        }
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        Ok(())
    }

    fn faults_of(&self, dimension: Dimension) -> Result<Vec<anyhow::Error>> {
        let sizes = [self.size, self.size.checked_mul(FACTOR).context("`--size` is too large")?];
        let folder = workspace::scratch()?;
        let filled = |size: u32| folder.path().join(format!("{size}.db"));
        for size in sizes.map(NonZeroU32::get) {
            block_on(dimension.micros(Operation::Run, size, &filled(size)))?;
        }
        let verdicts = [
            (Operation::Run, "a run"),
            (Operation::Resume, "a resume"),
            (Operation::Status, "a status"),
            (Operation::List, "a list"),
        ]
        .map(|(operation, unit)| {
            let scaling = Scaling { things: dimension.things(), unit, runs: self.runs, worst_ratio: WORST_RATIO };
            scaling.compare(sizes, async |size| match operation {
                Operation::Run => dimension.micros(operation, size, &workspace::scratch()?.path().join("new.db")).await,
                _ => dimension.micros(operation, size, &filled(size)).await,
            })
        });
        Ok(verdicts.into_iter().filter_map(Result::err).collect())
    }
}

impl Dimension {
    fn things(self) -> &'static str {
        match self {
            Dimension::Steps => "steps",
            Dimension::Context => "facts",
            Dimension::Cases => "cases",
            Dimension::Journal => "passes",
        }
    }

    /// The time covers the operation on every case, by a new engine with its store open and its definition checked.
    async fn micros(self, operation: Operation, size: u32, store: &Path) -> Result<f64> {
        let engine =
            with_pass(Engine::builder().definition(self.definition(size))).store(Sqlite::open(store)?).build()?;
        let cases = if let Dimension::Cases = self { size } else { 1 };

        let start = Instant::now();
        match operation {
            Operation::Run => {
                on_all(cases, &engine, |engine, id| async move { engine.run(NewCase::new().id(id)).await }).await?;
            }
            Operation::Resume => {
                on_all(cases, &engine, |engine, id| async move { engine.resume(id).await?.outcome().await }).await?;
            }
            Operation::Status => on_all(cases, &engine, |engine, id| async move { engine.report(id).await }).await?,
            Operation::List => {
                ensure!(
                    engine.cases(&Listing::all()).await?.len() == cases as usize,
                    "a case is missing from the list"
                );
            }
        }
        Ok(start.elapsed().as_secs_f64() * 1e6)
    }

    fn definition(self, size: u32) -> Definition {
        let (steps, facts) = match self {
            Dimension::Steps => (Vec::from_iter(chain("pass", size)), 0),
            Dimension::Context => (Vec::from_iter(chain("pass", FEW_STEPS)), size),
            Dimension::Cases => (Vec::from_iter(chain("pass", FEW_STEPS)), 0),
            Dimension::Journal => (vec![repeated("pass", size)], 0),
        };
        let definition = Definition::new("growth")
            .capability(Capability::new("wait", "Wait for the word.").worker(WorkerSpec::event("go")))
            .goal(Goal::new("count", "Count, and then wait.").steps(steps.into_iter().chain([Step::new("wait")])));
        (0..facts).fold(definition, |definition, index| definition.fact(format!("f{index}"), "x".repeat(FACT_BYTES)))
    }
}

/// Does something to all cases at once, after which each must be at its last step.
async fn on_all<F>(cases: u32, engine: &Engine, operation: impl Fn(Engine, String) -> F) -> Result<()>
where
    F: Future<Output = Result<Report, EngineError>> + Send + 'static,
{
    let mut all = JoinSet::from_iter((0..cases).map(|number| operation(engine.clone(), number.to_string())));
    while let Some(joined) = all.join_next().await {
        let report = joined??;
        let is_at_its_end = report.waiting.iter().any(|request| request.kind == WaitingKind::Event);
        ensure!(is_at_its_end, "the case {} did not reach its last step: it is {}", report.id, report.status);
    }
    Ok(())
}
