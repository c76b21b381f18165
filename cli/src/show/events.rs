//! Events as lines: all of them for `log`, and the notable ones for progress.

use planwright_runtime::{Change, DiffLine, Entry, Event, Recollection, StepId};

use super::{Stream, one_line};

/// One line or, for a revision, its cause and its diff as well.
pub(crate) fn log_entry(entry: &Entry) -> String {
    const INDENT: &str = "        ";
    let mut lines = vec![format!("{:>4}  {}  {}", entry.seq, entry.at, one_line(&entry.to_string()))];
    if let Some(diff) = &entry.diff {
        lines.push(format!("{INDENT}cause: {}", one_line(&diff.cause.to_string())));
        lines.extend(diff.steps.iter().map(|step| format!("{INDENT}{}", diff_line(step))));
    }
    lines.join("\n")
}

fn diff_line(step: &DiffLine) -> String {
    let (style, text) = (Stream::Out.style(), one_line(&step.to_string()));
    match step.change {
        Change::Added => style.green().apply_to(text).to_string(),
        Change::Removed => style.red().apply_to(text).to_string(),
        Change::Kept => format!("  {text}"),
        _ => style.dim().apply_to(text).to_string(),
    }
}

/// Tells a case line by line. The verdict follows it, so it leaves to that the warnings, and why anything ended.
#[derive(Default)]
pub(crate) struct Narrator {
    /// The last reason that was given, and for which step.
    told: Option<(StepId, String)>,
}

impl Narrator {
    pub(super) fn tell(&mut self, entry: &Entry) -> Option<String> {
        let reason = match &entry.event {
            Event::StepFailed { error, .. } => Some(&error.message),
            Event::ModelFailed { reason, .. } => Some(reason),
            Event::RequestAnswered { reason, .. } => reason.as_ref(),
            _ => None,
        };
        let step = entry.step.clone().unwrap_or_default();
        // A failure climbs through the steps around it, and its reason with it.
        let is_told = |(inner, told): &(StepId, String)| {
            let is_around = inner.strip_prefix(step.as_str()).is_some_and(|it| it.is_empty() || it.starts_with('/'));
            is_around && reason.is_some_and(|reason| reason.contains(told))
        };
        let mut line = entry.to_string();
        match &entry.event {
            event if is_routine(event) => return None,
            Event::Recalled { recollection, .. } if is_blank(recollection) => return None,
            Event::GoalFailing { abandoned: true, .. } => {
                line = format!("goal {} is being abandoned", entry.goal.as_ref()?);
            }
            Event::GoalFailing { .. } => line = format!("goal {} is being undone", entry.goal.as_ref()?),
            Event::CaseHalted { .. } => line = "case starts nothing new".to_owned(),
            Event::StepFailed { error, .. } if self.told.as_ref().is_some_and(is_told) => {
                line = line.strip_suffix(&format!(": {error}")).unwrap_or(&line).to_owned();
            }
            _ => self.told = reason.map(|reason| (step, reason.clone())).or(self.told.take()),
        }
        Some(one_line(&line))
    }
}

/// Every worker has a record, even one that has never had any work.
fn is_blank(Recollection { memories, precedents, personality, setbacks, workers, .. }: &Recollection) -> bool {
    let has_worked = workers.values().any(|record| record.done > 0 || record.failed > 0 || record.load > 0);
    memories.is_empty() && precedents.is_empty() && personality.is_none() && setbacks.is_none() && !has_worked
}

fn is_routine(event: &Event) -> bool {
    matches!(
        event,
        Event::GoalAdopted { .. }
            | Event::GoalStarted { .. }
            | Event::GoalFailed { .. }
            | Event::GoalAbandoned { .. }
            | Event::RecallRequested { .. }
            | Event::LessonsKept { .. }
            | Event::MemoryFailed { .. }
            | Event::PlanningRequested { .. }
            | Event::PlanningFailed { .. }
            | Event::PlanKept { .. }
            | Event::TurnRequested { .. }
            | Event::ModelAsked { .. }
            | Event::ModelAnswered { .. }
            | Event::IterationAdded { .. }
            | Event::SignalTaken { .. }
            | Event::UndoAdded { .. }
            | Event::CaseEnded { .. }
    )
}
