//! The case that is run, and what is expected of it.

use std::{fs, io, path::Path};

use planwright_runtime::CaseStatus;

/// The steps that run a worker: before the approval, after it, and in place of those.
const BEFORE: [&str; 8] = ["reserve", "pack/0", "pack/1", "pack/2", "look", "poll", "charge", "ship"];
const AFTER: [&str; 2] = [HELD, "notify"];
const UNDOS: [&str; 5] = ["reserve/undo", "pack/0/undo", "pack/1/undo", "pack/2/undo", "charge/undo"];

pub(super) const HELD: &str = "publish";
pub(super) const DENIED: &str = "forbidden";

pub(super) fn write_to(folder: &Path) -> io::Result<()> {
    fs::write(folder.join("case.yaml"), include_str!("case.yaml"))?;
    fs::write(folder.join("worker.sh"), include_str!("worker.sh"))?;
    fs::write(folder.join("ledger"), "")
}

pub(super) fn has_worker(step: &str) -> bool {
    [&BEFORE[..], &AFTER, &UNDOS, &[DENIED]].iter().any(|steps| steps.contains(&step))
}

pub(super) fn is_repeatable(step: &str) -> bool {
    matches!(step, "look" | "poll")
}

pub(super) fn is_undo(step: &str) -> bool {
    UNDOS.contains(&step)
}

/// What the person does about the held step.
#[derive(Clone, Copy, Debug)]
pub(super) enum Decision {
    Approve,
    Reject,
    Cancel,
}

impl Decision {
    pub(super) const ALL: [Decision; 3] = [Decision::Approve, Decision::Reject, Decision::Cancel];

    pub(super) fn status(self) -> CaseStatus {
        match self {
            Decision::Approve => CaseStatus::Completed,
            Decision::Reject => CaseStatus::Failed,
            Decision::Cancel => CaseStatus::Cancelled,
        }
    }

    /// The steps whose workers will have finished by the end.
    pub(super) fn deeds(self) -> impl Iterator<Item = &'static str> {
        let rest: &[_] = match self {
            Decision::Approve => &AFTER,
            Decision::Reject | Decision::Cancel => &UNDOS,
        };
        BEFORE.iter().chain(rest).copied()
    }
}
