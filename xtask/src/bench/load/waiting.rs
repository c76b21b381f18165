//! Many cases that wait: in equal parts for a signal, an approval and a long timer.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use planwright_adapters::Sqlite;
use planwright_runtime::{
    Answer, Capability, CaseStatus, Definition, Engine, ExternalSignal, Goal, Message, NewCase, Reply, Step, WorkerSpec,
};
use tokio::task::JoinSet;

use super::resident;
use crate::bench::counting::with_pass;

/// The capabilities at which cases wait. The case `N` has the one at `N` modulo their number.
const WAITS: [&str; 3] = ["signal", "approval", "timer"];
pub(super) const KINDS: u32 = WAITS.len() as u32;
/// How many cases are started at a time: enough to share commits, and too few to weigh on the figure.
const BATCH: u32 = 100;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) async fn start(cases: u32, store: &Path) -> Result<usize> {
    let engine = engine(store)?;
    for first in (0..cases).step_by(BATCH as usize) {
        let batch = (first..cases.min(first + BATCH)).map(|number| start_one(engine.clone(), number));
        JoinSet::from_iter(batch).join_all().await.into_iter().collect::<Result<()>>()?;
    }
    resident()
}

/// Once the memory is measured, a signal and an approval must each still wake their case.
pub(super) async fn recover(store: &Path) -> Result<usize> {
    let engine = engine(store)?;
    let recovery = engine.recover().await?;
    ensure!(recovery.stuck.is_empty(), "a case is stuck: {}", recovery.stuck[0].1);
    for handle in recovery.resumed {
        handle.outcome().await?;
    }
    let resident = resident()?;

    wake(&engine, "0", ExternalSignal::new("go")).await?;
    let request = engine.report("1").await?.waiting.pop().context("the case 1 waits for nothing")?.id;
    wake(&engine, "1", Answer::new(request, Reply::Approve)).await?;
    Ok(resident)
}

fn engine(store: &Path) -> Result<Engine> {
    let definition = Definition::new("waiting")
        .capability(Capability::new("signal", "Wait for the word.").worker(WorkerSpec::event("go")))
        .capability(Capability::new("timer", "Wait for a day.").worker(WorkerSpec::timer(DAY)));
    let builder = with_pass(Engine::builder().definition(definition))
        .capability(Capability::new("approval", "Do what needs approval.").irreversible(), async || Ok(()));
    Ok(builder.store(Sqlite::open(store)?).build()?)
}

async fn start_one(engine: Engine, number: u32) -> Result<()> {
    let steps = [
        Step::new("pass").id("before").with("count", 0),
        Step::new(WAITS[(number % KINDS) as usize]),
        Step::new("pass").id("after").with("count", "${steps.before}"),
    ];
    let case = NewCase::new().id(number.to_string()).goal(Goal::new("wait", "Go on after a wait.").steps(steps));
    let status = engine.run(case).await?.status;
    ensure!(status == CaseStatus::Waiting, "the case {number} is {status}");
    Ok(())
}

async fn wake(engine: &Engine, case: &str, message: impl Into<Message>) -> Result<()> {
    engine.send(case, message).await?;
    let report = engine.resume(case).await?.outcome().await?;
    ensure!(*report.goals[0].output == 2, "the case {case} did not wake: it is {}", report.status);
    Ok(())
}
