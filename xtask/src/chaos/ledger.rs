//! What really happened, as the workers and the person wrote it down. The engine knows nothing of it.

use std::{fs, io::Write, path::Path, str::FromStr};

use anyhow::{Result, bail};

#[derive(Default)]
pub(super) struct Ledger(pub(super) Vec<Line>);

pub(super) struct Line {
    pub(super) step: String,
    pub(super) mark: Mark,
}

#[derive(PartialEq)]
pub(super) enum Mark {
    /// A worker began, under this idempotency key.
    Start(String),
    /// It did nothing, and asked to be tried again.
    Refuse,
    /// It did its deed, and will answer this receipt.
    Finish(String),
    /// The person lets the step run: by an approval, or by settling a doubt.
    Allow,
}

impl Ledger {
    pub(super) fn read(folder: &Path) -> Result<Ledger> {
        fs::read_to_string(folder.join("ledger"))?.parse()
    }

    pub(super) fn allow(folder: &Path, step: &str) -> Result<()> {
        Ok(writeln!(fs::File::options().append(true).open(folder.join("ledger"))?, "allow {step} -")?)
    }

    pub(super) fn marks(&self, step: &str) -> impl Iterator<Item = &Mark> {
        self.0.iter().filter(move |line| line.step == step).map(|line| &line.mark)
    }

    pub(super) fn receipts(&self, step: &str) -> impl Iterator<Item = &str> {
        self.marks(step).filter_map(|mark| match mark {
            Mark::Finish(receipt) => Some(receipt.as_str()),
            _ => None,
        })
    }
}

impl FromStr for Ledger {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Ledger> {
        let line = |line: &str| {
            let (step, mark) = match Vec::from_iter(line.split_whitespace())[..] {
                ["start", step, key] => (step, Mark::Start(key.to_owned())),
                ["refuse", step, "-"] => (step, Mark::Refuse),
                ["finish", step, receipt] => (step, Mark::Finish(receipt.to_owned())),
                ["allow", step, "-"] => (step, Mark::Allow),
                _ => bail!("the ledger has the line `{line}`"),
            };
            Ok(Line { step: step.to_owned(), mark })
        };
        text.lines().map(line).collect::<Result<_>>().map(Ledger)
    }
}
