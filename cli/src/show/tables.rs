//! Cases and capabilities, one to a row.

use console::{Alignment, measure_text_width, pad_str, truncate_str};
use planwright_runtime::{Capability, CaseStatus, CaseSummary, Risk, WorkerSpec};
use serde_json::{Value, json};

use super::{Stream, one_line};

pub(crate) fn cases(cases: &[CaseSummary]) -> String {
    let row = |case: &CaseSummary| {
        let idle = if case.status == CaseStatus::Running && !case.driven { " (no driver)" } else { "" };
        [one_line(&case.id), format!("{}{idle}", case.status), one_line(&case.name), case.updated.to_string()]
    };
    table(["ID", "STATUS", "NAME", "UPDATED"], cases.iter().map(row))
}

pub(crate) fn tools(tools: &[&Capability]) -> String {
    let row = |tool: &&Capability| {
        let style = Stream::Out.style();
        let risk = match tool.effective_risk() {
            Risk::Read => style.green().apply_to("read"),
            Risk::Write => style.yellow().apply_to("write"),
            Risk::Irreversible => style.red().apply_to("irreversible"),
        };
        let repeatable = if tool.is_repeatable() { "yes" } else { "no" };
        let description = truncate_str(&one_line(&tool.description), 72, "…").into_owned();
        [one_line(&tool.name), risk.to_string(), repeatable.to_owned(), staff(tool), description]
    };
    table(["NAME", "RISK", "REPEATABLE", "WORKER", "DESCRIPTION"], tools.iter().map(row))
}

pub(crate) fn tools_as_json(tools: &[&Capability]) -> Value {
    let row = |tool: &&Capability| {
        let worker = if tool.workers.is_empty() { kind(tool.worker.as_ref()) } else { "several" };
        let mut row = json!({
            "name": tool.name, "risk": tool.effective_risk(), "repeatable": tool.is_repeatable(),
            "worker": worker, "description": tool.description, "input": tool.input, "output": tool.output,
        });
        if !tool.workers.is_empty() {
            row["workers"] = tool.workers.iter().map(|(name, spec)| (name.as_str(), kind(spec.as_ref()))).collect();
        }
        row
    };
    tools.iter().map(row).collect()
}

/// As in `human (billing)`, or `quick: value, careful: prompt`.
fn staff(tool: &Capability) -> String {
    let described = |spec: &Option<WorkerSpec>| match spec {
        Some(WorkerSpec::Human(human)) if !human.groups.is_empty() => format!("human ({})", human.groups.join(", ")),
        other => kind(other.as_ref()).to_owned(),
    };
    let named = tool.workers.iter().map(|(name, spec)| format!("{name}: {}", described(spec)));
    one_line(&named.reduce(|all, next| format!("{all}, {next}")).unwrap_or_else(|| described(&tool.worker)))
}

fn kind(worker: Option<&WorkerSpec>) -> &'static str {
    match worker {
        Some(WorkerSpec::Value(_)) => "value",
        Some(WorkerSpec::Command { .. }) => "command",
        Some(WorkerSpec::Prompt { .. }) => "prompt",
        Some(WorkerSpec::Http(_)) => "http",
        Some(WorkerSpec::Wait(_)) => "wait",
        Some(WorkerSpec::Human(_)) => "human",
        Some(WorkerSpec::Mcp(_)) => "mcp",
        _ => "other",
    }
}

pub(super) fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = [header.map(str::to_owned)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| pad_str(cell, width, Alignment::Left, None));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
