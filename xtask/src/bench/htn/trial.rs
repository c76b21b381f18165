//! One problem in one process, and the check of its plan.

use std::{
    fmt,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use planwright_runtime::Period;
use wait4::{ResUse, Wait4};

/// How long after its timeout a planner is killed. Giving back gigabytes takes the system a moment.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Rules {
    pub(super) binary: PathBuf,
    pub(super) timeout: Period,
    pub(super) memory: ByteSize,
    /// A program and its first arguments.
    pub(super) verifier: Option<Vec<String>>,
}

pub(super) struct Instance {
    /// The problem's path within the set. Its folder names the domain.
    pub(super) name: PathBuf,
    pub(super) domain: PathBuf,
    pub(super) problem: PathBuf,
}

pub(super) struct Trial<'a> {
    pub(super) instance: &'a Instance,
    pub(super) ending: Ending,
    pub(super) time: Duration,
    pub(super) peak: ByteSize,
}

#[derive(PartialEq)]
pub(super) enum Ending {
    Solved,
    Impossible,
    OutOfTime,
    OutOfMemory,
    /// A wrong plan, a crash, a file that was refused or a limit that was not kept.
    Broken(String),
}

impl Rules {
    pub(super) fn try_out<'a>(&self, instance: &'a Instance) -> Result<Trial<'a>> {
        // The plan never enters this process, whose own peak of memory each child would inherit.
        let scratch = tempfile::tempdir()?;
        let (plan, log) = (scratch.path().join("plan"), scratch.path().join("log"));
        let mut solve = Command::new(&self.binary);
        solve.args(["hddl", "solve"]).args([&instance.domain, &instance.problem]);
        solve.args([format!("--timeout={}", self.timeout), format!("--memory={}B", self.memory.as_u64())]);
        solve.stdin(Stdio::null()).stdout(File::create(&plan)?).stderr(File::create(&log)?);

        let start = Instant::now();
        let child = solve.spawn().with_context(|| format!("cannot run {}", self.binary.display()))?;
        let ResUse { status, rusage } = wait_until(start + self.timeout.duration() + GRACE, child)?;
        let (time, peak, said) = (start.elapsed(), ByteSize(rusage.maxrss), fs::read_to_string(log)?);

        let ending = match status.code() {
            _ if time > self.timeout.duration() + GRACE => Ending::Broken("it overran its time".to_owned()),
            _ if peak > self.memory => Ending::Broken("it overran its memory".to_owned()),
            Some(0) => match self.rejection(instance, &plan)? {
                Some(why) => Ending::Broken(why),
                None if time > self.timeout.duration() => Ending::OutOfTime,
                None => Ending::Solved,
            },
            Some(1) if said.starts_with("no plan exists") => Ending::Impossible,
            Some(1) if said.starts_with("ran out of time") => Ending::OutOfTime,
            Some(1) if said.starts_with("ran out of memory") => Ending::OutOfMemory,
            _ => Ending::Broken(format!("{status}: {}", said.trim())),
        };
        Ok(Trial { instance, ending, time, peak })
    }

    fn rejection(&self, instance: &Instance, plan: &Path) -> Result<Option<String>> {
        let mut own = Command::new(&self.binary);
        own.args(["hddl", "verify"]);
        let other = self.verifier.as_deref().and_then(<[_]>::split_first).map(|(program, arguments)| {
            let mut other = Command::new(program);
            other.args(arguments);
            other
        });
        for mut verifier in [own].into_iter().chain(other) {
            let name = Path::new(verifier.get_program()).display().to_string();
            verifier.args([&instance.domain, &instance.problem]).arg(plan);
            let output = verifier.output().with_context(|| format!("cannot run {name}"))?;
            if !output.status.success() {
                let said = [output.stdout, output.stderr].concat();
                return Ok(Some(format!("{name} rejected the plan: {}", String::from_utf8_lossy(&said).trim())));
            }
        }
        Ok(None)
    }
}

fn wait_until(deadline: Instant, mut child: Child) -> Result<ResUse> {
    while Instant::now() < deadline {
        if let Some(usage) = child.try_wait4()? {
            return Ok(usage);
        }
        thread::sleep(Duration::from_millis(1));
    }
    child.kill()?;
    Ok(child.wait4()?)
}

impl fmt::Display for Trial<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seconds, mebibytes) = (self.time.as_secs_f64(), self.peak.as_mib());
        write!(f, "{seconds:7.3} s {mebibytes:5.0} MiB  {}: ", self.instance.name.display())?;
        match &self.ending {
            Ending::Solved => write!(f, "solved"),
            Ending::Impossible => write!(f, "impossible"),
            Ending::OutOfTime => write!(f, "out of time"),
            Ending::OutOfMemory => write!(f, "out of memory"),
            Ending::Broken(why) => write!(f, "FAILED: {why}"),
        }
    }
}
