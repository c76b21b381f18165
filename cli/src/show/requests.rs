//! What a case waits for, and the commands that answer it.

use console::truncate_str;
use planwright_runtime::{Waiting, WaitingKind};

use super::{json_line, one_line};
use crate::arguments::StoreFlag;

/// The request, its input, and its answers ready to paste.
pub(crate) fn request(case: &str, waiting: &Waiting, store: &StoreFlag) -> Vec<String> {
    let mut lines = vec![format!("  {}: {}", waiting.id, headline(waiting))];
    if matches!(waiting.kind, WaitingKind::Approval | WaitingKind::InDoubt) {
        let what =
            if waiting.proposer.is_some() { "best supported:".to_owned() } else { one_line(&waiting.capability) };
        let input = json_line(&waiting.input);
        // An approval covers the input that was shown, so none of that is left out.
        let room = if waiting.kind == WaitingKind::Approval { usize::MAX } else { 2_000 };
        lines.push(format!("    {what} {}", truncate_str(&input, room, "… (`status --json` has all of it)")));
    }
    lines.extend(waiting.expires.map(|at| format!("    expires at {at}")));
    if store.keeps_nothing() {
        lines.push("    the case is in memory only, so it cannot go on".to_owned());
        return lines;
    }
    let answers = answers(case, waiting, store);
    let width = answers.iter().map(|(purpose, _)| purpose.len()).max().unwrap_or_default();
    lines.extend(answers.iter().map(|(purpose, command)| format!("    {purpose:<width$}  {command}")));
    lines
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
        _ => format!("{who} {reason}"),
    })
}

fn answers(case: &str, waiting: &Waiting, store: &StoreFlag) -> Vec<(&'static str, String)> {
    let answer = |verb, flags: &[&str]| store.command(verb, &[&[case, waiting.id.as_str()], flags].concat());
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
        (WaitingKind::Tick, _) => Vec::new(),
        (_, Some(event)) => vec![
            ("to send it", store.command("signal", &[case, event])),
            ("with data", store.command("signal", &[case, event, "--data", "JSON"])),
        ],
        (_, None) => vec![("when it is time", store.command("resume", &[case]))],
    }
}
