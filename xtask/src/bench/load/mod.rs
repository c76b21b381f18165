//! Running cases take little memory, and waiting ones next to none.
//!
//! Each figure is from a process of its own, on SQLite, since a process seldom gives back memory that it has freed.

mod running;
mod waiting;

use std::{
    env,
    io::read_to_string,
    num::NonZeroU32,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use wait4::{ResUse, Wait4};

use super::block_on;
use crate::workspace;

const RUNNING_LIMIT: ByteSize = ByteSize::mib(300);
/// For each case: room for the alarm of a timer, and far less than a case's state.
const WAITING_LIMIT: ByteSize = ByteSize::kib(1);

#[derive(Args)]
pub(super) struct Load {
    /// How many cases are inside a step at once.
    #[arg(long, value_name = "N", default_value = "10000")]
    running: NonZeroU32,
    /// How many cases wait in the two stores. The memory that the further ones take is what counts.
    #[arg(long, num_args = 2, value_names = ["FEW", "MANY"], default_values = ["10000", "100000"])]
    #[arg(action = clap::ArgAction::Set)]
    waiting: Vec<NonZeroU32>,
}

impl Load {
    pub(super) fn run(self) -> Result<()> {
        let sizes = [self.waiting[0].get(), self.waiting[1].get()];
        ensure!(sizes[0] >= waiting::KINDS && sizes[0] < sizes[1], "FEW must be at least 3, and less than MANY");
        let folder = workspace::scratch()?;
        let misses = [
            hold_running(self.running.get(), folder.path())?,
            hold_waiting(Stage::Start, sizes, folder.path())?,
            hold_waiting(Stage::Recover, sizes, folder.path())?,
        ];
        let misses = Vec::from_iter(misses.into_iter().flatten());
        ensure!(misses.is_empty(), "{}", misses.join("; "));
        Ok(())
    }
}

/// How a figure breaks its limit. It is no error, since the other figures are still worth taking.
type Miss = String;

fn hold_running(cases: u32, folder: &Path) -> Result<Option<Miss>> {
    let peak = Stage::Run.measure(cases, &folder.join("running.db"))?.peak;
    println!("{cases:>7} running cases: {:6.1} MiB at the peak (limit {RUNNING_LIMIT})", peak.as_mib());
    Ok((peak > RUNNING_LIMIT).then(|| format!("running cases take over {RUNNING_LIMIT}")))
}

fn hold_waiting(stage: Stage, sizes: [u32; 2], folder: &Path) -> Result<Option<Miss>> {
    let when = if stage == Stage::Start { "once started" } else { "once recovered" };
    let measure = |cases: u32| -> Result<u64> {
        let Usage { resident, peak } = stage.measure(cases, &folder.join(format!("waiting-{cases}.db")))?;
        println!("{cases:>7} waiting cases: {:6.1} MiB {when}, {:.1} at the peak", resident.as_mib(), peak.as_mib());
        Ok(resident.as_u64())
    };
    let (few, many) = (measure(sizes[0])?, measure(sizes[1])?);
    let each = many.saturating_sub(few) / u64::from(sizes[1] - sizes[0]);
    println!("    each further case: {each:6} bytes (limit {WAITING_LIMIT})");
    Ok((ByteSize(each) > WAITING_LIMIT).then(|| format!("{when}, a waiting case takes over {WAITING_LIMIT}")))
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Stage {
    Run,
    Start,
    Recover,
}

struct Usage {
    /// While the engine was alive, and had nothing to do.
    resident: ByteSize,
    peak: ByteSize,
}

impl Stage {
    fn measure(self, cases: u32, store: &Path) -> Result<Usage> {
        let name = self.to_possible_value().expect("no stage is skipped");
        let mut command = Command::new(env::current_exe()?);
        command.args(["bench", "load-stage", name.get_name(), &cases.to_string()]).arg(store);
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        let said = read_to_string(child.stdout.take().expect("it is piped"))?;
        let ResUse { status, rusage } = child.wait4()?;
        ensure!(status.success(), "{command:?} failed: {status}");
        let resident = ByteSize(said.trim().parse()?);
        // The system counts pages in batches, so its peak can lag a little.
        Ok(Usage { resident, peak: ByteSize(rusage.maxrss).max(resident) })
    }
}

/// The process whose memory is measured. It prints its resident bytes.
#[derive(Args)]
pub(super) struct LoadStage {
    stage: Stage,
    cases: u32,
    store: PathBuf,
}

impl LoadStage {
    pub(super) fn run(self) -> Result<()> {
        let resident = match self.stage {
            Stage::Run => block_on(running::run(self.cases, &self.store)),
            Stage::Start => block_on(waiting::start(self.cases, &self.store)),
            Stage::Recover => block_on(waiting::recover(&self.store)),
        };
        println!("{}", resident?);
        Ok(())
    }
}

fn resident() -> Result<usize> {
    Ok(memory_stats::memory_stats().context("this system does not tell a process's memory")?.physical_mem)
}
