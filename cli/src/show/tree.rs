//! Goals and messages as a tree, with each step's status and time.

use console::{Alignment, Style, measure_text_width, pad_str, truncate_str};
use planwright_runtime::{Foreseen, ForeseenVerdict, StepKind, StepReport, StepStatus, Timestamp};

use super::{
    Stream, brief, json_line, one_line,
    outline::{Branch, Drawing, Section},
    remarks,
};

/// A loop with more passes than this is folded.
const PASSES: usize = 6;

#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) lines: Vec<String>,
    /// The line of the first action that is under way, or still to come, or has gone wrong.
    pub(super) focus: Option<usize>,
}

impl Drawing<'_> {
    /// With `now`, the case is running, and steps show their time so far.
    pub(crate) fn tree(&self, stream: Stream, now: Option<Timestamp>) -> Tree {
        let (painter, mut tree) = (Painter { plain: stream.style(), now }, Tree::default());
        self.sections.iter().for_each(|section| painter.section(section, &mut tree));
        tree
    }
}

pub(super) fn spinner(now: Timestamp) -> &'static str {
    const FRAMES: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
    FRAMES[(now.millis() / 100) as usize % FRAMES.len()]
}

enum Row {
    Step {
        head: String,
        time: String,
        remark: String,
        is_open: bool,
    },
    /// A line that has no part in the columns.
    Free(String),
}

/// What the steps of one level are to the row above them.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Steps,
    Passes,
    Calls,
}

struct Painter {
    plain: Style,
    now: Option<Timestamp>,
}

impl Painter {
    fn section(&self, section: &Section<'_>, tree: &mut Tree) {
        let title = self.plain.clone().bold().apply_to(&section.title);
        tree.lines.push(format!("{title}  {}", self.dim(&section.remarks.join(", "))).trim_end().to_owned());
        let mut rows = Vec::new();
        self.level(
            &section.branches,
            if section.is_message { Relation::Calls } else { Relation::Steps },
            "",
            &mut rows,
        );
        let (head_width, time_width) = rows.iter().fold((0, 0), |(heads, times), row| match row {
            Row::Step { head, time, .. } => (measure_text_width(head).max(heads), time.len().max(times)),
            Row::Free(_) => (heads, times),
        });
        for row in rows {
            let line = match row {
                Row::Free(line) => line,
                Row::Step { head, time, remark, is_open } => {
                    tree.focus = tree.focus.or(is_open.then_some(tree.lines.len()));
                    let time = if time_width == 0 { String::new() } else { format!("  {time:>time_width$}") };
                    format!("{}{time}  {remark}", pad_str(&head, head_width, Alignment::Left, None))
                }
            };
            tree.lines.push(line.trim_end().to_owned());
        }
        let last_word = section.last_word.map(|words| format!("   “{}”", truncate_str(&one_line(words), 100, "…")));
        tree.lines.extend(last_word.map(|words| self.dim(&words)));
    }

    fn level(&self, branches: &[Branch<'_>], relation: Relation, indent: &str, rows: &mut Vec<Row>) {
        let (shown, folded) = fold(branches, relation);
        let mut previous = None;
        for (index, branch) in shown.iter().enumerate() {
            let is_last = index + 1 == shown.len() && folded.is_none();
            let (twig, stem) = if is_last { ("└─", "   ") } else { ("├─", "│  ") };
            let (step, inner) = (branch.step, format!("{indent}{stem}"));
            let elapsed = step.started.zip(step.ended.or(self.now.filter(|_| step.status == StepStatus::Running)));
            // The id of a pass follows from its loop, and that of a call from its tool.
            let title = if relation == Relation::Steps { branch.title() } else { branch.short(&step.id) };
            rows.push(Row::Step {
                head: format!("{} {} {title}", self.dim(&format!("{indent}{twig}")), self.mark(branch)),
                time: elapsed.map(|(started, until)| brief(until.since(started))).unwrap_or_default(),
                remark: self.remark(branch, relation, previous),
                is_open: step.kind == StepKind::Action && (step.status == StepStatus::Pending || is_notable(branch)),
            });
            rows.extend(branch.input.iter().map(|input| Row::Free(format!("{}    {input}", self.dim(&inner)))));
            let relation_inside = match step.kind {
                _ if branch.is_loop() => Relation::Passes,
                StepKind::Intent => Relation::Calls,
                _ => Relation::Steps,
            };
            self.level(&branch.inside, relation_inside, &inner, rows);
            previous = Some(step).filter(|_| relation == Relation::Steps);
        }
        rows.extend(folded.map(|folded| Row::Free(self.dim(&format!("{indent}└─ … {folded}")))));
    }

    fn mark(&self, branch: &Branch<'_>) -> String {
        let style = self.plain.clone();
        let (mark, style) = match (branch.step.status, branch.step.foreseen.as_ref().map(is_doom)) {
            (StepStatus::Held | StepStatus::InDoubt, _) | (_, Some(false)) => ("?", style.yellow()),
            (StepStatus::Failed, _) if branch.step.caught => ("✗", style.yellow()),
            (StepStatus::Failed, _) | (_, Some(true)) => ("✗", style.red()),
            (StepStatus::Running, _) if branch.waiting.is_some() => ("◷", style.yellow()),
            (StepStatus::Running, _) => (self.now.map_or("▸", spinner), style.cyan()),
            (StepStatus::Completed, _) => ("✓", style.green()),
            (StepStatus::Undone, _) => ("↶", style.magenta()),
            (StepStatus::Pending, _) => ("○", style.dim()),
            _ => ("–", style.dim()),
        };
        style.apply_to(mark).to_string()
    }

    fn remark(&self, branch: &Branch<'_>, relation: Relation, previous: Option<&StepReport>) -> String {
        let step = branch.step;
        let has_input = step.input.as_object().is_some_and(|input| !input.is_empty());
        let input = (relation == Relation::Calls && has_input).then(|| json_line(&step.input));
        let input = input.map(|input| truncate_str(&input, 60, "…").into_owned());
        // Every failed call goes back to its model, so there that is no news.
        let caught = (step.caught && relation != Relation::Calls).then(|| "caught".to_owned());
        let plain = input.into_iter().chain(remarks::plain(branch, previous)).chain(caught);
        let plain = self.dim(&plain.collect::<Vec<_>>().join("; "));

        let is_told_inside = branch.inside.iter().any(|it| it.step.error.is_some() && !it.step.caught);
        let error = step.error.as_ref().filter(|_| !is_told_inside || step.kind == StepKind::Intent);
        let is_mild = step.caught || step.foreseen.as_ref().is_some_and(|it| !is_doom(it));
        let style = if is_mild { self.plain.clone().yellow() } else { self.plain.clone().red() };
        match error.map(|error| one_line(&error.message)).or_else(|| remarks::foreseen(step)) {
            Some(alarm) if plain.is_empty() => style.apply_to(alarm).to_string(),
            Some(alarm) => format!("{plain}{} {}", self.dim(";"), style.apply_to(alarm)),
            None => plain,
        }
    }

    fn dim(&self, text: &str) -> String {
        if text.is_empty() { String::new() } else { self.plain.clone().dim().apply_to(text).to_string() }
    }
}

/// The branches to show and, for a long loop, a count of the rest. Those that are shown are the ones to look at.
fn fold<'a, 'b>(branches: &'b [Branch<'a>], relation: Relation) -> (Vec<&'b Branch<'a>>, Option<String>) {
    if relation != Relation::Passes || branches.len() <= PASSES {
        return (branches.iter().collect(), None);
    }
    let (mut shown, mut counts) = (Vec::new(), Vec::<(StepStatus, usize)>::new());
    let mut examples = 0..2;
    for pass in branches {
        let is_shown = shown.len() < PASSES && (is_notable(pass) || (pass.step.caught && examples.next().is_some()));
        match counts.iter_mut().find(|(status, _)| *status == pass.step.status) {
            _ if is_shown => shown.push(pass),
            Some((_, count)) => *count += 1,
            None => counts.push((pass.step.status, 1)),
        }
    }
    let counts = counts.iter().map(|(status, count)| format!("{count} {}", remarks::word(*status)));
    let counts = counts.collect::<Vec<_>>().join(", ");
    (shown, Some(counts))
}

fn is_doom(foreseen: &Foreseen) -> bool {
    foreseen.certain && foreseen.verdict == ForeseenVerdict::Denied
}

fn is_notable(branch: &Branch<'_>) -> bool {
    match branch.step.status {
        StepStatus::Running | StepStatus::Held | StepStatus::InDoubt => true,
        StepStatus::Failed => !branch.step.caught,
        _ => branch.inside.iter().any(is_notable),
    }
}
