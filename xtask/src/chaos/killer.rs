//! Runs the binary, and may kill it at a random moment.

use std::{
    collections::HashMap,
    io::{self, Read, Seek},
    os::unix::process::ExitStatusExt,
    process::{Child, Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use rustix::io::{FdFlags, fcntl_setfd};

const SIGKILL: i32 = 9;
/// The share of commands that are left alone, so that cases get on, and their times are known.
const SPARED: f64 = 0.25;
/// A command that is left alone has hung after this long.
const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_micros(200);

pub(super) struct Killer {
    kills_left: u32,
    random: Rng,
    /// How long each command has lately taken when it was left alone. So the kills fit any build and any machine.
    usual: HashMap<&'static str, Duration>,
}

pub(super) enum Fate {
    Killed,
    Exited { status: ExitStatus, stdout: String, stderr: String },
}

impl Killer {
    pub(super) fn new(kills: u32, random: Rng) -> Self {
        Killer { kills_left: kills, random, usual: HashMap::new() }
    }

    pub(super) fn is_done(&self) -> bool {
        self.kills_left == 0
    }

    /// A kill counts only if it was the end of the process.
    pub(super) fn run(&mut self, verb: &'static str, command: Command) -> Result<Fate> {
        let is_target = !self.is_done() && self.random.f64() >= SPARED;
        let moment = self.usual.get(verb).filter(|_| is_target).map(|usual| usual.mul_f64(self.random.f64()));

        let start = Instant::now();
        let fate = run_for(moment.unwrap_or(PATIENCE), command)?;
        match (&fate, moment) {
            (Fate::Killed, _) => {
                ensure!(moment.is_some(), "`{verb}` had not ended after {PATIENCE:?}");
                self.kills_left -= 1;
            }
            (Fate::Exited { .. }, None) => {
                let time = start.elapsed();
                self.usual.entry(verb).and_modify(|usual| *usual = (*usual * 3 + time) / 4).or_insert(time);
            }
            // Only the quick ones escape, so their times would mislead.
            (Fate::Exited { .. }, Some(_)) => {}
        }
        Ok(fate)
    }
}

/// Returns once the process and all that it started are gone, since until then the ledger could still change.
fn run_for(time: Duration, mut command: Command) -> Result<Fate> {
    // Every descendant inherits this pipe's writing end, so the pipe closes when the last of them dies.
    let (mut family, inherited) = io::pipe()?;
    fcntl_setfd(&inherited, FdFlags::empty())?;
    let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);

    let deadline = Instant::now() + time;
    let child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    drop(inherited);
    let status = kill_at(deadline, child)?;
    family.read_to_end(&mut Vec::new())?;

    if status.signal() == Some(SIGKILL) {
        return Ok(Fate::Killed);
    }
    stdout.rewind()?;
    stderr.rewind()?;
    Ok(Fate::Exited { status, stdout: io::read_to_string(stdout)?, stderr: io::read_to_string(stderr)? })
}

fn kill_at(deadline: Instant, mut child: Child) -> io::Result<ExitStatus> {
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        thread::sleep(left.min(POLL));
    }
    child.kill()?;
    child.wait()
}
