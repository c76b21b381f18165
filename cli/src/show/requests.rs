//! What a case waits for, and the commands that answer it.

use console::truncate_str;
use planwright_runtime::{TaskOffer, Waiting, WaitingKind};

use super::{json_line, one_line, standing};
use crate::arguments::StoreFlag;

/// How much of a value is shown, and what follows one that is longer.
const ROOM: usize = 2_000;
const CUT: &str = "… (`status --json` has all of it)";

/// The request, its input, and its answers ready to paste.
pub(crate) fn request(case: &str, waiting: &Waiting, store: &StoreFlag) -> Vec<String> {
    let mut lines = vec![format!("  {}: {}", waiting.id, headline(waiting))];
    if matches!(waiting.kind, WaitingKind::Approval | WaitingKind::InDoubt | WaitingKind::Task) {
        let what =
            if waiting.proposer.is_some() { "best supported:".to_owned() } else { one_line(&waiting.capability) };
        let input = json_line(&waiting.input);
        // An approval covers the input that was shown, so none of that is left out.
        let room = if waiting.kind == WaitingKind::Approval { usize::MAX } else { ROOM };
        lines.push(format!("    {what} {}", truncate_str(&input, room, CUT)));
    }
    let task = waiting.task.as_ref();
    let schema = task.and_then(|task| task.output.as_ref()).map(json_line);
    lines.extend(schema.map(|schema| format!("    the answer must fit {}", truncate_str(&schema, ROOM, CUT))));
    lines.extend(standing(waiting).map(|standing| format!("    {standing}")));
    lines.extend(task.and_then(|task| task.escalates).map(|at| format!("    escalates at {at}")));
    lines.extend(waiting.expires.map(|at| format!("    expires at {at}")));
    if store.keeps_nothing() {
        lines.push("    the case is in memory only, so it cannot go on".to_owned());
        return lines;
    }
    lines.extend(aligned(&answers(case, waiting, store), "    "));
    lines
}

/// Commands in a column, each after its purpose.
pub(super) fn aligned(commands: &[(&str, String)], indent: &str) -> Vec<String> {
    let width = commands.iter().map(|(purpose, _)| purpose.len()).max().unwrap_or_default();
    commands.iter().map(|(purpose, command)| format!("{indent}{purpose:<width$}  {command}")).collect()
}

/// Who waits, and why.
pub(crate) fn headline(waiting: &Waiting) -> String {
    let Waiting { goal, step, reason, .. } = waiting;
    let who = if step.is_empty() { format!("`{goal}`") } else { format!("step {step}") };
    one_line(&match waiting.kind {
        WaitingKind::Approval if waiting.proposer.is_some() => {
            format!("a proposal for {who} waits for approval: {reason}")
        }
        WaitingKind::Approval => format!("{who} waits for approval: {reason}"),
        WaitingKind::InDoubt if waiting.undoes.is_some() => format!("{who} may not have been done: {reason}"),
        WaitingKind::InDoubt => format!("{who} may or may not have happened: {reason}"),
        WaitingKind::Task if reason.is_empty() => format!("{who} waits for a person"),
        WaitingKind::Task => format!("{who} waits for a person: {reason}"),
        _ => format!("{who} {reason}"),
    })
}

fn answers(case: &str, waiting: &Waiting, store: &StoreFlag) -> Vec<(&'static str, String)> {
    let by = Vec::from_iter(author(waiting).into_iter().flat_map(|name| ["--by", name]));
    let answer = |verb, flags: &[&str]| store.command(verb, &[&[case, waiting.id.as_str()], &by[..], flags].concat());
    let give_up = ("to give it up", answer("settle", &["--fail"]));
    match (waiting.kind, waiting.event.as_deref()) {
        (WaitingKind::Approval, _) => {
            let purpose = if waiting.proposer.is_some() { "to take it" } else { "to let it run" };
            vec![(purpose, answer("approve", &[])), ("to refuse", answer("reject", &[]))]
        }
        (WaitingKind::InDoubt, _) if waiting.undoes.is_some() => vec![
            ("if it was not", answer("settle", &["--retry"])),
            ("if it was, or by hand", answer("settle", &["--output", "JSON"])),
            give_up,
        ],
        (WaitingKind::InDoubt, _) => vec![
            ("if it did", answer("settle", &["--output", "JSON"])),
            ("if it did not", answer("settle", &["--retry"])),
            give_up,
        ],
        (WaitingKind::Task, _) => vec![
            match waiting.task {
                Some(TaskOffer { claimed_by: Some(_), .. }) => ("to release it", answer("claim", &["--release"])),
                _ => ("to take it", store.command("claim", &[case, &waiting.id, "--by", "NAME"])),
            },
            ("to answer it", answer("settle", &["--output", "JSON"])),
            ("to decline it", answer("settle", &["--fail"])),
        ],
        (WaitingKind::Tick, _) => Vec::new(),
        (_, Some(event)) => vec![
            ("to send it", store.command("signal", &[case, event])),
            ("with data", store.command("signal", &[case, event, "--data", "JSON"])),
        ],
        (_, None) => vec![("when it is time", store.command("resume", &[case]))],
    }
}

/// What to give as `--by`, unless anyone may answer.
fn author(waiting: &Waiting) -> Option<&str> {
    match &waiting.task {
        Some(TaskOffer { claimed_by: Some(claimant), .. }) => Some(claimant),
        Some(TaskOffer { candidates, .. }) => (!candidates.is_empty()).then_some("NAME"),
        None => (!waiting.quorums.is_empty()).then_some("NAME"),
    }
}
