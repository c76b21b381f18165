//! What waits across cases, one request to a row.

use console::truncate_str;
use planwright_runtime::{InboxEntry, Timestamp, Waiting, WaitingKind};

use super::{Stream, brief, one_line, people, requests::aligned, tables::table};
use crate::arguments::StoreFlag;

pub(crate) fn inbox(entries: &[InboxEntry], now: Timestamp) -> String {
    let row = |entry @ InboxEntry { case, waiting, .. }: &InboxEntry| {
        let cut = |text: String, width| truncate_str(&one_line(&text), width, "…").into_owned();
        [
            one_line(case),
            one_line(&waiting.id),
            kind(waiting.kind).to_owned(),
            cut(people::awaited(waiting), 40),
            due(entry, now),
            cut(matter(waiting), 100),
        ]
    };
    table(["CASE", "REQUEST", "KIND", "WHO", "DUE", "WHAT"], entries.iter().map(row))
}

/// The commands that answer requests of the kinds that are among these.
pub(crate) fn how_to_answer(entries: &[InboxEntry], person: Option<&str>, store: &StoreFlag) -> Vec<String> {
    let by = ["--by", person.unwrap_or("NAME")];
    let answer = |verb, flags: &[&str]| store.command(verb, &[&["CASE", "REQUEST"], &by[..], flags].concat());
    let by_kind = [
        (WaitingKind::Task, "to take a task", answer("claim", &[])),
        (WaitingKind::Task, "to answer one", answer("settle", &["--output", "JSON"])),
        (WaitingKind::Approval, "to approve", answer("approve", &[])),
        (WaitingKind::Approval, "to refuse", answer("reject", &[])),
        (WaitingKind::InDoubt, "if a step did happen", answer("settle", &["--output", "JSON"])),
        (WaitingKind::InDoubt, "if it did not", answer("settle", &["--retry"])),
        (WaitingKind::Event, "to send a signal", store.command("signal", &["CASE", "EVENT"])),
    ];
    let needed = by_kind.into_iter().filter(|(kind, ..)| entries.iter().any(|entry| entry.waiting.kind == *kind));
    let mut commands = vec![("to see all of a request", store.command("status", &["CASE"]))];
    commands.extend(needed.map(|(_, purpose, command)| (purpose, command)));
    if entries.iter().any(|entry| entry.overdue) {
        commands.push(("to act on what is overdue", store.command("resume", &["CASE"])));
    }
    aligned(&commands, "  ")
}

fn kind(kind: WaitingKind) -> &'static str {
    match kind {
        WaitingKind::Approval => "approval",
        WaitingKind::InDoubt => "in doubt",
        WaitingKind::Task => "task",
        WaitingKind::Event => "event",
        WaitingKind::Timer => "timer",
        _ => "other",
    }
}

fn due(InboxEntry { waiting, overdue, .. }: &InboxEntry, now: Timestamp) -> String {
    let escalates = waiting.task.as_ref().and_then(|task| task.escalates);
    match [escalates, waiting.expires, waiting.until].into_iter().flatten().min() {
        _ if *overdue => Stream::Out.style().red().apply_to("overdue").to_string(),
        Some(at) => format!("in {}", brief(at.since(now))),
        None => "-".to_owned(),
    }
}

/// The input is left to `status`, so that nobody approves one of which they have seen only a part.
fn matter(Waiting { capability, reason, .. }: &Waiting) -> String {
    if reason.is_empty() { capability.clone() } else { format!("{capability}: {reason}") }
}
