//! Kills the real binary at random moments, and compares its journal with its workers' own ledger.
//!
//! Each case has a folder and a store of its own. A person drives it from the command line, resumes it after each kill,
//! and settles its doubts from the ledger. A kill spares what the system has cached, so this is no test of a power cut.

mod audit;
mod journal;
mod killer;
mod ledger;
mod person;
mod scenario;
mod tally;

use std::{
    fs::File,
    io::Write,
    path::{self, Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use fastrand::Rng;

use crate::workspace;
use audit::Accounts;
use journal::Journal;
use killer::{Fate, Killer};
use ledger::Ledger;
use person::{Move, Person};
use scenario::Decision;
use tally::Tally;

const CASE: &str = "order";
const STORE: &str = "store.db";
/// A case that needs more commands than this is taken never to end.
const MOST_COMMANDS: u32 = 1_000;

#[derive(Args)]
pub(crate) struct Chaos {
    /// How many live processes are killed.
    #[arg(long, value_name = "N", default_value = "1000")]
    kills: u32,
    /// It fixes the random choices, though not how far a process has got at each. By default it is random too.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The `planwright` to kill. By default a release build is made.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

struct Campaign {
    binary: PathBuf,
    killer: Killer,
    tally: Tally,
}

impl Chaos {
    pub(crate) fn run(self) -> Result<()> {
        let binary = path::absolute(self.binary.map_or_else(workspace::release_binary, Ok)?)?;
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        eprintln!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let mut campaign = Campaign { binary, killer: Killer::new(self.kills, random.fork()), tally: Tally::default() };

        for decision in Decision::ALL.into_iter().cycle() {
            let folder = workspace::scratch()?;
            let person = Person { folder: folder.path(), decision, random: random.fork() };
            if let Err(fault) = campaign.see_through(person) {
                return Err(fault.context(format!("the store, ledger and commands are in {}", folder.keep().display())));
            }
            campaign.tally.ending(decision.status().to_string());
            if campaign.killer.is_done() {
                break;
            }
        }
        println!("{}\nNo promise was broken in {} kills.", campaign.tally, self.kills);
        Ok(())
    }
}

impl Campaign {
    fn see_through(&mut self, mut person: Person<'_>) -> Result<()> {
        let folder = person.folder;
        scenario::write_to(folder)?;
        let mut transcript = File::create(folder.join("commands"))?;
        let (mut before, mut next) = (Accounts::default(), Move::run());

        for _ in 0..MOST_COMMANDS {
            let line = format!("{} {}", next.verb, next.arguments.join(" "));
            let fate = self.killer.run(next.verb, self.command(&next, folder))?;
            let is_killed = matches!(fate, Fate::Killed);
            writeln!(transcript, "{line}{}", if is_killed { " (killed)" } else { "" })?;

            let after = Accounts { ledger: Ledger::read(folder)?, journal: Journal::read(&self.binary, folder)? };
            let faults = Vec::from_iter(
                after.faults(&before, person.decision).into_iter().chain(after.unheard()).map(|it| it.to_string()),
            );
            ensure!(faults.is_empty(), "after `{line}`: {}", faults.join("; "));
            if is_killed {
                self.tally.kill(next.verb, &before, &after);
            } else {
                ensure!(
                    after.journal.has_heard(next.verb, &next.arguments),
                    "`{line}` ended, and the journal lacks it"
                );
            }

            match person.next(&fate, &after).with_context(|| format!("after `{line}`"))? {
                Some(further) => (before, next) = (after, further),
                None => return Ok(()),
            }
        }
        bail!("the case had not ended after {MOST_COMMANDS} commands")
    }

    fn command(&self, Move { verb, arguments }: &Move, folder: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.arg(verb).args(arguments).args(["--json", "--store", STORE]).current_dir(folder);
        command
    }
}
