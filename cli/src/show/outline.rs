//! A report's rows, nested again and joined with what else is known of them.

use std::{collections::HashMap, iter::Peekable, slice};

use planwright_runtime::{
    AgentDescriptor, Definition, GoalReport, GoalStatus, MessageReport, PlanNode, Planned, Report, StepKind,
    StepReport, Waiting, WorkerName,
};

use super::{json_line, one_line};

/// The strategy that follows what the author wrote, which needs neither naming nor reviewing.
const WRITTEN: &str = "methods";

/// Goals and messages, ready to be drawn as a tree or as a graph.
pub(crate) struct Drawing<'a> {
    pub(super) sections: Vec<Section<'a>>,
}

/// A goal or a message.
pub(super) struct Section<'a> {
    pub(super) title: String,
    pub(super) is_message: bool,
    pub(super) remarks: Vec<String>,
    pub(super) branches: Vec<Branch<'a>>,
    /// What the agent answered, or else what it last thought.
    pub(super) last_word: Option<&'a str>,
}

/// A step, and the steps inside it.
pub(super) struct Branch<'a> {
    pub(super) step: &'a StepReport,
    /// The part of a full id that the steps around it give.
    pub(super) prefix: &'a str,
    pub(super) waiting: Option<&'a Waiting>,
    /// The step as it is planned, in a case that was only planned.
    pub(super) node: Option<&'a PlanNode>,
    /// Its whole input, in a plan that is to be reviewed.
    pub(super) input: Option<String>,
    /// Those among whom routing will choose, in a case that was only planned.
    pub(super) candidates: Vec<&'a WorkerName>,
    pub(super) inside: Vec<Branch<'a>>,
}

impl<'a> Drawing<'a> {
    pub(crate) fn of(report: &'a Report) -> Self {
        Drawing::with_messages(report, report.messages.iter())
    }

    /// Leaves out the earlier exchanges of a conversation.
    pub(super) fn of_the_present(report: &'a Report) -> Self {
        let is_last = |message: &MessageReport| report.messages.last().is_some_and(|last| last.name == message.name);
        let is_present = |message: &&MessageReport| {
            is_last(message) || message.answer.as_ref().or(message.reason.as_ref()).is_none()
        };
        Drawing::with_messages(report, report.messages.iter().filter(is_present))
    }

    pub(crate) fn of_plans(Planned { report, plans, .. }: &'a Planned, definition: &'a Definition) -> Self {
        let section = |goal: &'a GoalReport| {
            let plans = plans.plans.iter().filter(|plan| plan.agent == goal.agent && plan.goal == goal.name);
            let nodes = plans.flat_map(|plan| {
                plan.expansion.nodes().iter().map(|node| ((plan.step.as_str(), node.id.as_str()), node))
            });
            let (nodes, definition) = (nodes.collect(), Some(definition));
            let shows_inputs = goal.strategy.as_ref().is_some_and(|strategy| *strategy != WRITTEN);
            Section::of_goal(goal, &Sources { nodes, definition, shows_inputs, ..Sources::default() })
        };
        Drawing { sections: report.goals.iter().map(section).collect() }
    }

    fn with_messages(report: &'a Report, messages: impl Iterator<Item = &'a MessageReport>) -> Self {
        let sources = |name: &str| {
            let waiting = report.waiting.iter().filter(|waiting| waiting.goal == name);
            Sources { waiting: waiting.map(|waiting| (waiting.step.as_str(), waiting)).collect(), ..Sources::default() }
        };
        let goals = report.goals.iter().map(|goal| Section::of_goal(goal, &sources(&goal.name)));
        let messages = messages.map(|message| Section::of_message(message, &sources(&message.name)));
        Drawing { sections: goals.chain(messages).collect() }
    }
}

impl<'a> Section<'a> {
    fn of_goal(goal: &'a GoalReport, sources: &Sources<'a>) -> Self {
        let status = match goal.status {
            GoalStatus::Achieved if goal.steps.is_empty() => Some("achieved, with nothing to do"),
            GoalStatus::Achieved => Some("achieved"),
            GoalStatus::Failed => Some("failed"),
            GoalStatus::Abandoned => Some("abandoned"),
            _ if goal.reason.is_some() => Some("failing"),
            _ => None,
        };
        let remarks = [
            status.map(str::to_owned),
            goal.strategy.as_ref().filter(|strategy| **strategy != WRITTEN).map(|it| format!("strategy {it}")),
            goal.method.as_ref().map(|method| format!("method {method}")),
            (goal.revision > 0).then(|| format!("revision {}", goal.revision)),
        ];
        Section {
            title: format!("goal {}", goal_title(goal)),
            is_message: false,
            remarks: remarks.into_iter().flatten().map(|remark| one_line(&remark)).collect(),
            branches: sources.level(&mut goal.steps.iter().peekable(), ""),
            last_word: None,
        }
    }

    fn of_message(message: &'a MessageReport, sources: &Sources<'a>) -> Self {
        let agent = (message.agent != AgentDescriptor::DEFAULT).then(|| format!(" to {}", message.agent));
        let text = one_line(&message.text);
        let text = console::truncate_str(&text, 72, "…");
        let status = message.answer.as_ref().map(|_| "answered").or(message.reason.as_ref().map(|_| "failed"));
        Section {
            title: one_line(&format!("{}{}: {text}", message.name, agent.unwrap_or_default())),
            is_message: true,
            remarks: Vec::from_iter(status.map(str::to_owned)),
            branches: sources.level(&mut message.steps.iter().peekable(), ""),
            last_word: message.answer.as_deref().or(message.thinking.as_deref()),
        }
    }
}

pub(super) fn goal_title(goal: &GoalReport) -> String {
    match goal.agent == AgentDescriptor::DEFAULT {
        true => one_line(&goal.name),
        false => one_line(&format!("{}: {}", goal.agent, goal.name)),
    }
}

/// What is known of the steps of one section, besides their rows.
#[derive(Default)]
struct Sources<'a> {
    waiting: HashMap<&'a str, &'a Waiting>,
    /// By the full id of the task around each, and its own id.
    nodes: HashMap<(&'a str, &'a str), &'a PlanNode>,
    definition: Option<&'a Definition>,
    shows_inputs: bool,
}

impl<'a> Sources<'a> {
    fn level(&self, rows: &mut Peekable<slice::Iter<'a, StepReport>>, prefix: &'a str) -> Vec<Branch<'a>> {
        let mut branches = Vec::new();
        while let Some(step) = rows.next_if(|step| prefix.is_empty() || within(&step.id, prefix).is_some()) {
            let node = self.nodes.get(&(prefix, within(&step.id, prefix).unwrap_or(&step.id))).copied();
            let planned = node.zip(self.definition);
            let input = planned.filter(|_| self.shows_inputs).map(|(node, definition)| node.input(definition));
            let candidates = planned.and_then(|(node, it)| Some(it.candidates(node.capability(it)?)));
            branches.push(Branch {
                step,
                prefix,
                waiting: self.waiting.get(step.id.as_str()).copied(),
                node,
                input: input.filter(|input| !input.is_empty()).map(|input| json_line(&input)),
                candidates: candidates.unwrap_or_default(),
                // A model may name a call anything, or nothing.
                inside: if step.id.is_empty() { Vec::new() } else { self.level(rows, &step.id) },
            });
        }
        branches
    }
}

fn within<'a>(id: &'a str, prefix: &str) -> Option<&'a str> {
    id.strip_prefix(prefix)?.strip_prefix('/')
}

impl Branch<'_> {
    /// Its id, and what it does where the id does not say so.
    pub(super) fn title(&self) -> String {
        let (id, target) = (self.short(&self.step.id), one_line(&self.step.target));
        if id == target { id } else { format!("{id} ({target})") }
    }

    /// Its own full id or a sibling's, without the part that they share.
    pub(super) fn short(&self, id: &str) -> String {
        one_line(within(id, self.prefix).unwrap_or(id))
    }

    /// Whether it is a task that will be decomposed when it becomes ready.
    pub(super) fn is_undecided(&self) -> bool {
        self.step.kind == StepKind::Task
            && self.step.method.is_none()
            && self.inside.is_empty()
            && self.step.ended.is_none()
    }

    pub(super) fn is_loop(&self) -> bool {
        matches!(self.step.kind, StepKind::ForEach | StepKind::Repeat)
    }
}
