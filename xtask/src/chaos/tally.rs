//! Where the kills landed.

use std::{collections::BTreeMap, fmt};

use super::{audit::Accounts, ledger::Mark, scenario};

#[derive(Default)]
pub(super) struct Tally {
    landings: BTreeMap<Landing, u32>,
    commands: BTreeMap<&'static str, u32>,
    endings: BTreeMap<String, u32>,
}

/// Where several steps were under way, the first of these that fits is counted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Landing {
    AfterDeed,
    InUndo,
    InWrite,
    InRepeatable,
    BeforeCase,
    BeforeCommit,
    AfterEnd,
    BetweenWorkers,
}

impl Tally {
    pub(super) fn kill(&mut self, verb: &'static str, before: &Accounts, after: &Accounts) {
        *self.commands.entry(verb).or_default() += 1;
        *self.landings.entry(Landing::between(before, after)).or_default() += 1;
    }

    pub(super) fn ending(&mut self, status: String) {
        *self.endings.entry(status).or_default() += 1;
    }
}

impl Landing {
    fn between(before: &Accounts, after: &Accounts) -> Landing {
        let last_marks = BTreeMap::from_iter(after.since(before).iter().map(|line| (line.step.as_str(), &line.mark)));
        let open = last_marks.into_iter().filter(|(step, _)| !after.journal.has_result(step));
        let in_steps = open.filter_map(|(step, mark)| match mark {
            Mark::Refuse | Mark::Allow => None,
            _ if scenario::is_repeatable(step) => Some(Landing::InRepeatable),
            Mark::Finish(_) => Some(Landing::AfterDeed),
            Mark::Start(_) if scenario::is_undo(step) => Some(Landing::InUndo),
            Mark::Start(_) => Some(Landing::InWrite),
        });
        in_steps.min().unwrap_or(match after.journal.0.len() {
            0 => Landing::BeforeCase,
            _ if after.journal.ending().is_some() => Landing::AfterEnd,
            events if events == before.journal.0.len() => Landing::BeforeCommit,
            _ => Landing::BetweenWorkers,
        })
    }

    fn words(self) -> &'static str {
        match self {
            Landing::AfterDeed => "after a write or an undo was done, before its result was stored",
            Landing::InUndo => "inside an undo",
            Landing::InWrite => "inside a write",
            Landing::InRepeatable => "inside a repeatable step",
            Landing::BeforeCase => "before the case was stored",
            Landing::BeforeCommit => "before the process had added an event",
            Landing::AfterEnd => "after the case had ended",
            Landing::BetweenWorkers => "between workers",
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| the kill landed | times |\n| --- | ---: |")?;
        for (landing, count) in &self.landings {
            writeln!(f, "| {} | {count} |", landing.words())?;
        }
        writeln!(f, "\ncommands killed: {}\ncases: {}", counts(&self.commands), counts(&self.endings))
    }
}

fn counts(counts: &BTreeMap<impl fmt::Display, u32>) -> String {
    Vec::from_iter(counts.iter().map(|(name, count)| format!("{count} {name}"))).join(", ")
}
