//! Someone who sees one case to its end, from the command line.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use serde::Deserialize;
use serde_json::json;

use super::{CASE, audit::Accounts, killer::Fate, ledger::Ledger, scenario::Decision};

pub(super) struct Person<'a> {
    pub(super) folder: &'a Path,
    pub(super) decision: Decision,
    pub(super) random: Rng,
}

/// A command of `planwright`.
pub(super) struct Move {
    pub(super) verb: &'static str,
    pub(super) arguments: Vec<String>,
}

#[derive(Deserialize)]
struct Report {
    status: String,
    waiting: Vec<Request>,
}

#[derive(Deserialize)]
struct Request {
    id: String,
    kind: String,
    step: String,
}

impl Move {
    pub(super) fn run() -> Move {
        Move::new("run", ["case.yaml", "--id", CASE])
    }

    fn new<const N: usize>(verb: &'static str, arguments: [&str; N]) -> Move {
        Move { verb, arguments: arguments.map(str::to_owned).into() }
    }
}

impl Person<'_> {
    /// What to do after a command has met this fate, or nothing if it said that the case has ended.
    pub(super) fn next(&mut self, fate: &Fate, accounts: &Accounts) -> Result<Option<Move>> {
        let Fate::Exited { status, stdout, stderr } = fate else {
            // An answer that died with its process is asked for again.
            return Ok(Some(if accounts.journal.0.is_empty() { Move::run() } else { Move::new("resume", [CASE]) }));
        };
        let failure = || format!("it ended with {status}: {stderr}{stdout}");
        ensure!(matches!(status.code(), Some(0 | 1 | 3)), failure());
        let report: Report = serde_json::from_str(stdout).with_context(failure)?;
        if accounts.journal.ending() == Some(&report.status) {
            return Ok(None);
        }
        let request = self.random.choice(&report.waiting);
        let request = request.with_context(|| format!("the case is left {}, and waits for nothing", report.status))?;
        self.answer(request, &accounts.ledger).map(Some)
    }

    fn answer(&self, Request { id, kind, step }: &Request, ledger: &Ledger) -> Result<Move> {
        let allowing = |answer| Ledger::allow(self.folder, step).map(|()| answer);
        Ok(match (kind.as_str(), self.decision) {
            ("in_doubt", _) => match ledger.receipts(step).last() {
                Some(receipt) => Move::new("settle", [CASE, id, "--output", &json!(receipt).to_string()]),
                None => allowing(Move::new("settle", [CASE, id, "--retry"]))?,
            },
            ("event", _) => Move::new("signal", [CASE, "paid", "--data", r#""ship""#]),
            ("approval", Decision::Approve) => allowing(Move::new("approve", [CASE, id]))?,
            ("approval", Decision::Reject) => Move::new("reject", [CASE, id]),
            ("approval", Decision::Cancel) => Move::new("cancel", [CASE]),
            _ => bail!("`{step}` has a request of the kind `{kind}`"),
        })
    }
}
