//! One run of one shape, whoever runs it.

use std::{
    fs,
    io::{self, BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::shape::{NOTE_BYTES, Shape, Unit};
use crate::workspace;

/// What the first step of [`Shape::Start`] prints.
pub(super) const SIGN_OF_LIFE: &str = "alive";

#[derive(Serialize, Deserialize)]
pub(super) struct Sample {
    pub(super) seconds: f64,
    /// How many steps the result shows to have run.
    pub(super) steps: u64,
}

/// Takes a sample on a fresh store, which `take` must close, and gives it in the shape's unit.
pub(super) fn figure(shape: Shape, take: impl FnOnce(&Path) -> Result<Sample>) -> Result<f64> {
    let folder = workspace::scratch()?;
    let Sample { seconds, steps } = take(&folder.path().join("store.db")).context(shape.title())?;
    ensure!(steps == u64::from(shape.steps()), "{}: {steps} steps ran, not {}", shape.title(), shape.steps());
    Ok(match shape.unit() {
        Unit::StepsPerSecond => steps as f64 / seconds,
        Unit::Seconds => seconds,
        Unit::BytesPerByte => bytes_in(folder.path())? as f64 / f64::from(shape.steps() * NOTE_BYTES),
    })
}

impl Sample {
    /// The sample that a process prints. If it first prints a sign of life, the time is from its spawning to that.
    pub(super) fn from_process(mut command: Command) -> Result<Sample> {
        let start = Instant::now();
        let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.with_context(|| format!("cannot run {command:?}"))?;
        let (mut alive, mut last) = (None, String::new());
        for line in BufReader::new(child.stdout.take().expect("it is piped")).lines() {
            last = line?;
            if last == SIGN_OF_LIFE {
                alive = Some(start.elapsed());
            }
        }
        let status = child.wait()?;
        ensure!(status.success(), "{command:?} failed: {status}");
        let sample: Sample = serde_json::from_str(&last).with_context(|| format!("{command:?} printed no sample"))?;
        Ok(Sample { seconds: alive.map_or(sample.seconds, |time| time.as_secs_f64()), ..sample })
    }
}

fn bytes_in(folder: &Path) -> io::Result<u64> {
    let size = |entry: fs::DirEntry| match entry.metadata()? {
        found if found.is_dir() => bytes_in(&entry.path()),
        found => Ok(found.len()),
    };
    fs::read_dir(folder)?.map(|entry| size(entry?)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_result_gives_no_figure() {
        let error = figure(Shape::Cases, |_| Ok(Sample { seconds: 1.0, steps: 1_999 })).unwrap_err();
        assert_eq!(error.to_string(), "200 cases of 10 steps, durable: 1999 steps ran, not 2000");
    }

    #[test]
    fn every_file_of_a_store_counts() {
        let stored = figure(Shape::Notes, |store| {
            fs::write(store, vec![0; 200_000])?;
            fs::write(store.with_extension("db-wal"), vec![0; 100_000])?;
            Ok(Sample { seconds: 1.0, steps: 200 })
        });
        assert_eq!(stored.unwrap(), 1.5);
    }
}
