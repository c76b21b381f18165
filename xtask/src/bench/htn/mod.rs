//! The HDDL planner, on a set of problems as the International Planning Competition runs them, or on one small one.

mod small;
mod table;
mod trial;

use std::{
    fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Mutex,
    thread,
};

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use clap::Args;
use planwright_runtime::Period;

use crate::workspace;
use trial::{Ending, Instance, Rules, Trial};

#[derive(Args)]
pub(super) struct Htn {
    /// A folder with `problems.tsv`, each line of which is the path of a domain, a tab, and the path of a problem.
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The time for each problem.
    #[arg(long, value_name = "DURATION", default_value = "10s", requires = "data")]
    timeout: Period,
    /// The memory for each problem.
    #[arg(long, value_name = "SIZE", default_value = "4GiB", requires = "data")]
    memory: ByteSize,
    /// Only the problems whose path contains this, in any letter case. It may be given several times.
    #[arg(long, value_name = "TEXT", requires = "data")]
    only: Vec<String>,
    /// How many problems run at a time.
    #[arg(long, value_name = "N", default_value = "1", requires = "data")]
    jobs: NonZeroUsize,
    /// A second verifier. It is given the domain, the problem and the plan, and exits 0 to accept.
    #[arg(long, value_name = "COMMAND", requires = "data")]
    verifier: Option<String>,
    /// The `planwright` to measure. By default a release build is made.
    #[arg(long, value_name = "PATH", requires = "data")]
    binary: Option<PathBuf>,
}

impl Htn {
    /// If so, it makes no difference how this program was built.
    pub(super) fn measures_other_processes(&self) -> bool {
        self.data.is_some()
    }

    pub(super) fn run(self) -> Result<()> {
        let Some(data) = &self.data else { return small::run() };
        let instances = self.instances(data)?;
        let words =
            |command| shlex::split(command).filter(|words| !words.is_empty()).context("`--verifier` is no command");
        let rules = Rules {
            verifier: self.verifier.as_deref().map(words).transpose()?,
            binary: self.binary.map_or_else(workspace::release_binary, Ok)?,
            timeout: self.timeout,
            memory: self.memory,
        };

        let trials = run_all(&instances, &rules, self.jobs)?;
        print!("{}", table::markdown(&trials, self.timeout.duration()));

        let broken = Vec::from_iter(trials.iter().filter(|trial| matches!(trial.ending, Ending::Broken(_))));
        if !broken.is_empty() {
            let lines = String::from_iter(broken.iter().map(|trial| format!("\n{trial}")));
            bail!("{} of {} runs broke a promise:{lines}", broken.len(), trials.len());
        }
        Ok(())
    }

    fn instances(&self, data: &Path) -> Result<Vec<Instance>> {
        let index = data.join("problems.tsv");
        let text = fs::read_to_string(&index).with_context(|| format!("cannot read {}", index.display()))?;
        let mut instances = Vec::new();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let (domain, problem) =
                line.split_once('\t').with_context(|| format!("{}:{number}: there is no tab", index.display()))?;
            let is_named = |part: &String| problem.to_lowercase().contains(&part.to_lowercase());
            if self.only.is_empty() || self.only.iter().any(is_named) {
                instances.push(Instance {
                    name: problem.into(),
                    domain: data.join(domain),
                    problem: data.join(problem),
                });
            }
        }
        ensure!(!instances.is_empty(), "{} lists no such problem", index.display());
        Ok(instances)
    }
}

/// Each trial is reported as it ends, since a whole set takes many minutes.
fn run_all<'a>(instances: &'a [Instance], rules: &Rules, jobs: NonZeroUsize) -> Result<Vec<Trial<'a>>> {
    let queue = Mutex::new(instances.iter());
    let job = || -> Result<Vec<Trial<'a>>> {
        std::iter::from_fn(|| queue.lock().ok()?.next())
            .map(|instance| rules.try_out(instance).inspect(|trial| eprintln!("{trial}")))
            .collect()
    };
    thread::scope(|scope| {
        let mut trials = Vec::new();
        for job in Vec::from_iter((0..jobs.get()).map(|_| scope.spawn(job))) {
            trials.extend(job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(trials)
    })
}
