//! What is said beside a step.

use planwright_runtime::{
    Flow, Foreseen, ForeseenVerdict, Join, Rating, StepKind, StepReport, StepStatus, Template, Waiting, WaitingKind,
};
use serde_json::{Value, json};

use super::{counted, json_line, one_line, outline::Branch};

/// How many names a remark lists.
const SHOWN: usize = 6;

/// All that is not an alarm. `previous` is the step above it.
pub(super) fn plain(branch: &Branch<'_>, previous: Option<&StepReport>) -> Vec<String> {
    let step = branch.step;
    let state = match step.status {
        StepStatus::Pending => order(branch, previous),
        StepStatus::Skipped | StepStatus::Undone | StepStatus::Cancelled | StepStatus::Obsolete => {
            Some(word(step.status).to_owned())
        }
        _ => branch.waiting.map(wait),
    };
    let remarks = [
        method(step),
        worker(branch),
        step.queue.as_ref().map(|queue| one_line(&format!("queue {queue}"))),
        step.rating.filter(|&rating| rating > Rating::Low).map(|rating| format!("rated {rating}")),
        passes(branch),
        branch.is_undecided().then(|| "planned when it is ready".to_owned()),
        step.reused.as_ref().map(|source| one_line(&format!("took the result of {source}"))),
        (step.attempts > 1).then(|| format!("attempt {}", step.attempts)),
        step.retry_at.map(|time| format!("is tried again at {time}")),
        state,
    ];
    flow(branch).into_iter().chain(remarks.into_iter().flatten()).collect()
}

pub(super) fn method(step: &StepReport) -> Option<String> {
    step.method.as_ref().map(|method| one_line(&format!("method {method}")))
}

/// Who has a routed step or, in a plan, who could get it.
pub(super) fn worker(branch: &Branch<'_>) -> Option<String> {
    let names = Vec::from_iter(branch.candidates.iter().map(|name| name.as_str()));
    let remark = match (&branch.step.worker, names.as_slice()) {
        (Some(worker), _) => format!("worker {worker}"),
        (None, []) => return None,
        (None, [only]) => format!("worker {only}"),
        (None, [first @ .., last]) if names.len() <= SHOWN => format!("worker {} or {last}", first.join(", ")),
        (None, all) => format!("one of {} workers", all.len()),
    };
    Some(one_line(&remark))
}

/// Whether a step is a companion; and for a planned one its condition, its loops, its catches and its undo.
pub(super) fn flow(branch: &Branch<'_>) -> Vec<String> {
    let companion = branch.step.companion.then(|| "companion".to_owned());
    let Some(Flow { when, join, for_each, repeat, catch, undo, .. }) = branch.node.map(|node| node.flow()) else {
        return Vec::from_iter(companion);
    };
    let caught = catch.iter().map(|kind| bare(&json!(kind))).collect::<Vec<_>>().join(", ");
    let remarks = [
        companion,
        when.as_ref().map(|when| format!("when {when}")),
        (*join == Join::Any).then(|| "joins any".to_owned()),
        for_each.as_ref().map(|list: &Template| format!("for each of {}", bare(&json!(list)))),
        repeat.as_ref().map(|repeat| format!("until {}, at most {}", repeat.until, counted(repeat.max, "time"))),
        (!catch.is_empty()).then(|| format!("catches {caught}")),
        undo.as_ref().map(|undo| format!("undone by {}", undo.target)),
    ];
    remarks.into_iter().flatten().map(|remark| one_line(&remark)).collect()
}

pub(super) fn foreseen(step: &StepReport) -> Option<String> {
    let Foreseen { verdict, certain, reason, .. } = step.foreseen.as_ref()?;
    let fate = if *verdict == ForeseenVerdict::Held { "wait for approval" } else { "be denied" };
    Some(format!("{} {fate}: {}", if *certain { "will" } else { "may" }, one_line(reason)))
}

pub(super) fn word(status: StepStatus) -> &'static str {
    match status {
        StepStatus::Pending => "pending",
        StepStatus::Running => "running",
        StepStatus::Held => "held",
        StepStatus::InDoubt => "in doubt",
        StepStatus::Completed => "completed",
        StepStatus::Failed => "failed",
        StepStatus::Skipped => "skipped",
        StepStatus::Undone => "undone",
        StepStatus::Cancelled => "cancelled",
        _ => "obsolete",
    }
}

fn wait(waiting: &Waiting) -> String {
    match waiting.kind {
        WaitingKind::Approval => "waits for approval".to_owned(),
        WaitingKind::InDoubt if waiting.undoes.is_some() => "waits to be settled".to_owned(),
        WaitingKind::InDoubt => "in doubt".to_owned(),
        WaitingKind::Task => "waits for a person".to_owned(),
        _ => one_line(&waiting.reason),
    }
}

fn passes(branch: &Branch<'_>) -> Option<String> {
    let all = branch.inside.len();
    let ended = branch.inside.iter().filter(|pass| pass.step.ended.is_some()).count();
    match branch.step.kind {
        _ if branch.node.is_some() => None,
        StepKind::ForEach if branch.step.started.is_none() => Some("for each".to_owned()),
        StepKind::ForEach if branch.step.ended.is_none() => Some(format!("{ended} of {}", counted(all, "item"))),
        StepKind::ForEach => Some(counted(all, "item")),
        StepKind::Repeat if all == 0 => Some("repeats".to_owned()),
        StepKind::Repeat => Some(counted(all, "run")),
        _ => None,
    }
}

/// What a step waits for, unless that is simply the step above it.
fn order(branch: &Branch<'_>, previous: Option<&StepReport>) -> Option<String> {
    let after = &branch.step.after;
    let named = after.iter().take(SHOWN).map(|id| branch.short(id)).collect::<Vec<_>>().join(", ");
    match after.len() {
        _ if after.iter().eq(previous.map(|previous| &previous.id)) => None,
        0 => Some("starts at once".to_owned()),
        1..=SHOWN => Some(format!("after {named}")),
        all => Some(format!("after {named} and {} more", all - SHOWN)),
    }
}

fn bare(value: &Value) -> String {
    value.as_str().map_or_else(|| json_line(value), str::to_owned)
}
