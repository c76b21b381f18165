//! The shapes on Planwright. One case has one thread, as under `planwright run`; many have all, as under `serve`.

use std::{
    env,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use planwright_adapters::{Postgres, Sqlite};
use planwright_runtime::{Capability, CaseStatus, EngineBuilder, NewCase, Report, Step, WorkError};
use serde_json::Value;
use tokio::{runtime::Runtime, task::JoinSet, time::sleep};

use super::{
    postgres_url,
    sample::{SIGN_OF_LIFE, Sample},
    shape::{CASE_STEPS, NOTE_BYTES, Shape},
};
use crate::bench::{
    block_on,
    counting::{Link, chain, count_before, planned, repeated, with_pass},
};

pub(super) fn sample(shape: Shape, store: &Path, binary: Option<&Path>) -> Result<Sample> {
    match shape {
        Shape::Start => {
            let mut child = Command::new(env::current_exe()?);
            child.args(["bench", "first-step"]).arg(store);
            Sample::from_process(child)
        }
        Shape::File => on_command_line(shape.size(), &store.with_file_name("case.yaml"), binary.context("no binary")?),
        Shape::Cases | Shape::PostgresCases => Runtime::new()?.block_on(in_process(shape, store)),
        _ => block_on(in_process(shape, store)),
    }
}

/// The process whose start is measured.
#[derive(Args)]
pub(in crate::bench) struct FirstStep {
    store: PathBuf,
}

impl FirstStep {
    pub(in crate::bench) fn run(self) -> Result<()> {
        let sample = block_on(in_process(Shape::Start, &self.store))?;
        println!("{}", serde_json::to_string(&sample)?);
        Ok(())
    }
}

async fn in_process(shape: Shape, store: &Path) -> Result<Sample> {
    let builder = builder(shape);
    let engine = match shape {
        Shape::PostgresCases => builder.store(Postgres::new(&postgres_url()?)?),
        _ if shape.is_durable() => builder.store(Sqlite::open(store)?),
        _ => builder,
    }
    .build()?;
    let cases = if matches!(shape, Shape::Cases | Shape::PostgresCases) { shape.size() } else { 1 };

    if matches!(shape, Shape::DurableChain | Shape::PostgresCases) {
        // Then the log is past its first checkpoint, as the disk's is; and PostgreSQL is connected, as for DBOS.
        engine.run(NewCase::new()).await?;
    }
    let start = Instant::now();
    let runs = (0..cases).map(|_| engine.clone()).map(|engine| async move { engine.run(NewCase::new()).await });
    let reports = JoinSet::from_iter(runs).join_all().await;
    let seconds = start.elapsed().as_secs_f64();

    let steps = reports.into_iter().map(|report| steps_shown(shape, &report?)).sum::<Result<_>>()?;
    Ok(Sample { seconds, steps })
}

fn builder(shape: Shape) -> EngineBuilder {
    let size = shape.size();
    match shape {
        Shape::Chain | Shape::DurableChain | Shape::File => with_pass(planned(chain("pass", size))),
        Shape::Cases | Shape::PostgresCases => with_pass(planned(chain("pass", CASE_STEPS))),
        Shape::Loop => with_pass(planned([repeated("pass", size)])),
        Shape::Fan => {
            let items = Value::from(vec![0; size as usize]);
            with_pass(planned([Step::new("pass").for_each(items).with("count", "${item}")]))
        }
        Shape::Overlap => {
            let (slow, quick) = (Duration::from_secs(1), Duration::from_secs(1) / size);
            planned(chain("quick", size).chain([Step::new("slow").with("count", 0).at_once()]))
                .capability(Capability::new("slow", "Take a second."), move |link| pass_after(slow, link))
                .capability(Capability::new("quick", "Take a part of one."), move |link| pass_after(quick, link))
        }
        Shape::Notes => {
            let note = async || Ok(String::from_iter((0..NOTE_BYTES).map(|_| fastrand::digit(16))));
            planned((0..size).map(|index| Step::new("note").id(format!("s{index}")).save(format!("note{index}"))))
                .capability(Capability::new("note", "Write a note."), note)
        }
        Shape::Start => planned([Step::new("first")]).capability(Capability::new("first", "Show life."), async || {
            println!("{SIGN_OF_LIFE}");
            Ok(1)
        }),
    }
}

async fn pass_after(pause: Duration, link: Link) -> Result<u32, WorkError> {
    sleep(pause).await;
    Ok(link.count + 1)
}

fn steps_shown(shape: Shape, report: &Report) -> Result<u64> {
    ensure!(report.status == CaseStatus::Completed, "it failed: {}", report.reason.as_deref().unwrap_or_default());
    let output = &report.goals[0].output;
    let output_of = |step: &str| report.step(step)?.output.as_u64();
    let is_whole = |note: &&Value| note.as_str().is_some_and(|text| text.len() == NOTE_BYTES as usize);
    match shape {
        Shape::Fan => output.as_array().and_then(|counts| counts.iter().map(Value::as_u64).sum()),
        Shape::Overlap => ["slow", &format!("s{}", shape.size() - 1)].into_iter().map(output_of).sum(),
        Shape::Notes => Some(report.context.values().filter(is_whole).count() as u64),
        _ => output.as_u64(),
    }
    .context("its output is no count")
}

/// It runs with no flag but the store's, so the time includes a line of progress for each step.
fn on_command_line(steps: u32, file: &Path, binary: &Path) -> Result<Sample> {
    let mut yaml = String::from(
        "name: peers\n\
         capabilities:\n  pass: { worker: { value: \"${input.count + 1}\" } }\n\
         goals:\n  count:\n    description: Count the steps.\n    steps:\n",
    );
    for index in 0..steps {
        writeln!(yaml, r#"      - {{ id: s{index}, do: pass, with: {{ count: "{}" }} }}"#, count_before(index))?;
    }
    fs::write(file, yaml)?;
    let mut run = Command::new(binary);
    run.arg("run").arg(file).args(["--store", ":memory:"]);

    let start = Instant::now();
    let output = run.output().with_context(|| format!("cannot run {}", binary.display()))?;
    let seconds = start.elapsed().as_secs_f64();

    ensure!(output.status.success(), "it failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(Sample { seconds, steps: serde_json::from_slice(&output.stdout).context("its output is no count")? })
}
