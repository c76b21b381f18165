//! What came of a case, and what to do next.

use planwright_runtime::{CaseStatus, GoalReport, Report, Usage};
use serde_json::Value;

use super::{Stream, counted, headline, json_line, one_line, outline::goal_title, pretty_json, printable, request};
use crate::arguments::StoreFlag;

/// What the achieved goals gave: text as it is, anything else as JSON.
pub(crate) fn outputs(report: &Report) -> impl Iterator<Item = String> {
    let output = |goal: &GoalReport| {
        let text = match &*goal.output {
            Value::Null => return None,
            Value::String(text) => printable(text).trim_end_matches('\n').to_owned(),
            other => pretty_json(other),
        };
        let title = if report.goals.len() > 1 { format!("{}:\n", goal_title(goal)) } else { String::new() };
        (!text.is_empty()).then(|| title + &text)
    };
    report.goals.iter().filter_map(output)
}

pub(crate) fn answer(report: &Report) -> Option<String> {
    report.answer.as_deref().map(|answer| printable(answer).trim_end().to_owned())
}

/// The case's status, with the reason for a failure and the commands that answer what it waits for.
pub(crate) fn verdict(report: &Report, store: &StoreFlag, stream: Stream) -> String {
    const REQUESTS: usize = 20;
    let style = stream.style().bold();
    let (verb, style) = match report.status {
        CaseStatus::Completed => ("", style.green()),
        CaseStatus::Failed => ("", style.red()),
        CaseStatus::Cancelled => ("was ", style.red()),
        CaseStatus::Waiting => ("is ", style.yellow()),
        CaseStatus::Planned | CaseStatus::Running => ("is ", style.cyan()),
    };
    let spent = spent(report.usage).map(|spent| format!(" ({spent})")).unwrap_or_default();
    let mut lines = vec![format!("case {} {verb}{}{spent}", one_line(&report.id), style.apply_to(report.status))];
    lines.extend(reasons(report).iter().map(|reason| format!("  {}", printable(reason).replace('\n', "\n    "))));
    lines.extend(report.waiting.iter().take(REQUESTS).flat_map(|waiting| request(&report.id, waiting, store)));
    if report.waiting.len() > REQUESTS {
        let (more, command) = (report.waiting.len() - REQUESTS, store.command("status", &[&report.id, "--json"]));
        lines.push(format!("  and {more} more, which `{command}` lists"));
    }
    if report.handed_over && report.status == CaseStatus::Waiting {
        lines.push(
            "It is with Temporal, which keeps its timers. Give a command `--temporal ADDRESS` to follow it.".to_owned(),
        );
    }
    lines.join("\n")
}

/// Each reason once. The case's own is either made of those of its goals and messages, or is the cause of them.
fn reasons(report: &Report) -> Vec<String> {
    let own = report.reason.as_deref().unwrap_or_default();
    let goals =
        report.goals.iter().filter_map(|goal| Some((format!("goal {}", goal_title(goal)), goal.reason.as_ref()?)));
    // A message that failed earlier in a conversation has no part in how it stands now.
    let messages =
        report.messages.iter().filter_map(|message| Some((message.name.to_string(), message.reason.as_ref()?)));
    let messages = messages.filter(|(name, reason)| own.contains(&format!("{name}: {reason}")));
    let parts: Vec<_> = goals.chain(messages).filter(|(_, reason)| *reason != own).collect();
    let is_news = !["", "cancelled"].contains(&own) && !parts.iter().any(|(_, reason)| own.contains(*reason));
    let own = is_news.then(|| own.to_owned());
    own.into_iter().chain(parts.iter().map(|(title, reason)| format!("{title}: {reason}"))).collect()
}

/// Why a goal has no plan, and what planning cost.
pub(crate) fn after_planning(report: &Report) -> Vec<String> {
    let error = Stream::Err.style().red().bold().apply_to("error");
    let mut lines = Vec::from_iter(report.reason.as_ref().map(|reason| format!("{error}: {}", printable(reason))));
    for waiting in &report.waiting {
        lines.extend([headline(waiting), format!("  best supported: {}", json_line(&waiting.input))]);
        lines.push("  `run` would hold it for approval".to_owned());
    }
    lines.extend(spent(report.usage).map(|spent| format!("Planning took {spent}.")));
    lines
}

/// What went on models, if anything did.
fn spent(Usage { model_calls, tokens, cost, .. }: Usage) -> Option<String> {
    let cost = cost.map(|cost| format!(", costing {cost:.*}", if cost < 0.01 { 6 } else { 4 })).unwrap_or_default();
    (model_calls > 0).then(|| format!("{}, {}{cost}", counted(model_calls, "model call"), counted(tokens, "token")))
}
