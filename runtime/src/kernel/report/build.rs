//! From a state to its report.

use std::sync::Arc;

use indexmap::IndexMap;
use planwright_common_spi::{CaseStatus, Suggestion};
use planwright_engine_api::{
    Expansion, Lookup, MethodName, Mind, PlanNode, Prediction, ReviewedPlan, ReviewedPlans, Scope, StepId, Variable,
};
use serde_json::{Value, json};

use super::{
    AgentReport, GoalReport, GoalStatus, MessageReport, Report, StepKind, StepReport, StepStatus, TaskOffer, Waiting,
    WaitingKind,
};
use crate::kernel::{
    ItemId, State, Vote,
    gates::foresee,
    phrases::shown_input,
    state::{GoalState, Kind, Phase, Role},
};

/// Why a report is made.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Run,
    Plan,
}

impl State {
    /// The case at a glance. It takes time in proportion to the size of the plans.
    pub fn report(&self) -> Report {
        self.report_on(Occasion::Run)
    }

    /// The report of a case that was only to be planned.
    pub(crate) fn plan_report(&self) -> Report {
        let reason = self.failures();
        let report = self.report_on(Occasion::Plan);
        let status = match (&reason, report.waiting.is_empty()) {
            (Some(_), _) => CaseStatus::Failed,
            (None, true) => CaseStatus::Planned,
            (None, false) => CaseStatus::Waiting,
        };
        Report { status, reason, ..report }
    }

    /// The plans of a case that was only to be planned. A goal that needed none has an empty one.
    pub(crate) fn plans(&self) -> ReviewedPlans {
        let mut reviewed = ReviewedPlans::default();
        reviewed.context = self.context.to_map();
        for goal in &self.goals {
            for id in [goal.root].into_iter().chain(self.descendants(goal.root)) {
                let needless = (self[id].is_root() && self[id].phase == Phase::Completed).then(Expansion::default);
                let Some(expansion) = self[id].expansion().map(|it| Expansion::clone(it)).or(needless) else {
                    continue;
                };
                let mut plan = ReviewedPlan::default();
                (plan.agent, plan.goal, plan.step) = (goal.agent.clone(), goal.goal.name.clone(), self.full_id(id));
                (plan.strategy, plan.expansion) = (goal.strategy.clone().filter(|_| id == goal.root), expansion);
                reviewed.plans.push(plan);
            }
        }
        reviewed.pin(&self.definition);
        reviewed
    }

    /// What the case needs from the outside, oldest step first.
    pub fn waiting(&self) -> Vec<Waiting> {
        self.asking.iter().filter_map(|&item| self.request_of(item)).collect()
    }

    /// A goal's own steps are a method only inside the planner.
    pub(in crate::kernel) fn method(&self, task: ItemId) -> Option<MethodName> {
        let own_steps = self[task].is_root() && self.goal_of(task).goal.steps.is_some();
        self[task].expansion()?.method.clone().filter(|_| !own_steps)
    }

    fn report_on(&self, occasion: Occasion) -> Report {
        let (goals, messages): (Vec<_>, Vec<_>) =
            self.goals.iter().filter(|goal| !goal.is_reflection()).partition(|goal| goal.message().is_none());
        let messages: Vec<_> = messages.into_iter().map(|message| self.message_report(message)).collect();
        Report {
            id: self.id.clone(),
            name: self.definition.name.clone(),
            status: self.status(),
            reason: self.ending.as_ref().and_then(|(_, reason)| reason.clone()),
            context: self.context.to_map(),
            answer: messages.last().and_then(|message| message.answer.clone()),
            goals: goals.into_iter().map(|goal| self.goal_report(goal, occasion)).collect(),
            messages,
            agents: self.minds().iter().map(|mind| self.agent_report(mind)).collect(),
            waiting: self.waiting(),
            usage: self.spending.total,
            handed_over: self.is_handed_over(),
            warnings: self.learning.warnings.clone(),
        }
    }

    fn agent_report(&self, mind: &Mind) -> AgentReport {
        let (name, ticks) = (mind.agent.name.clone(), mind.agent.ticks);
        AgentReport {
            tick: self.agent_id(&name).and_then(|agent| self[agent].tick).filter(|_| ticks),
            mind: mind.to_string(),
            plans: mind.plans.clone(),
            thinking: mind.thinking.clone(),
            trust: mind.trust.clone(),
            context: ticks.then(|| mind.context.to_map()),
            name,
        }
    }

    pub(in crate::kernel) fn step_report(&self, step: ItemId) -> StepReport {
        self.row(step, Occasion::Run)
    }

    fn goal_report(&self, goal: &GoalState, occasion: Occasion) -> GoalReport {
        let root = &self[goal.root];
        let mut steps = Vec::new();
        self.rows(&[goal.root], occasion, &mut steps);
        let failing = goal.failing.as_ref().map(|failing| failing.reason.as_str());
        GoalReport {
            name: goal.goal.name.clone(),
            agent: goal.agent.clone(),
            description: goal.goal.description.clone(),
            status: match root.phase {
                Phase::Completed => GoalStatus::Achieved,
                Phase::Failed => GoalStatus::Failed,
                Phase::Cancelled => GoalStatus::Abandoned,
                _ => GoalStatus::Active,
            },
            reason: root
                .error
                .as_ref()
                .map(|error| error.message.as_str())
                .or(failing)
                .or(root.spent())
                .map(str::to_owned),
            strategy: goal.strategy.clone(),
            method: self.method(goal.root),
            revision: goal.revision,
            output: root.output.clone().unwrap_or_default(),
            steps,
        }
    }

    fn message_report(&self, message: &GoalState) -> MessageReport {
        let root = &self[message.root];
        let mut steps = Vec::new();
        self.rows(&[message.root], Occasion::Run, &mut steps);
        let thinking = root.task.as_ref().and_then(|task| task.turns.rounds.last()).map(|round| &round.thinking);
        MessageReport {
            name: message.goal.name.clone(),
            agent: message.agent.clone(),
            text: message.goal.description.clone(),
            answer: root.output.as_deref().and_then(Value::as_str).map(str::to_owned),
            reason: root.error.as_ref().map(ToString::to_string),
            thinking: thinking.filter(|thinking| !thinking.is_empty()).cloned(),
            steps,
        }
    }

    /// The rows inside `holders`, which are all the items that have had one id.
    fn rows(&self, holders: &[ItemId], occasion: Occasion, rows: &mut Vec<StepReport>) {
        let mut by_id: IndexMap<(&StepId, Role), Vec<ItemId>> = IndexMap::new();
        let inside = holders.iter().flat_map(|&holder| self[holder].children());
        for &step in inside.chain(holders.iter().filter_map(|&holder| self[holder].undo.as_ref())) {
            by_id.entry((&self[step].node().id, self[step].role)).or_default().push(step);
        }
        for versions in by_id.values() {
            rows.extend(versions.last().map(|&newest| self.row(newest, occasion)));
            self.rows(versions, occasion, rows);
        }
    }

    fn row(&self, id: ItemId, occasion: Occasion) -> StepReport {
        let item = &self[id];
        let sibling = |&position: &usize| self.full_id(ItemId(id.0 - item.position + position));
        let after = if item.role == Role::Step { item.plan.dependencies(item.position) } else { &[] };
        StepReport {
            id: self.full_id(id),
            target: item.node().target().to_owned(),
            kind: match item.kind {
                Kind::Action => StepKind::Action,
                Kind::Task => StepKind::Task,
                Kind::Pursuit => StepKind::Intent,
                Kind::Each => StepKind::ForEach,
                Kind::Repeat => StepKind::Repeat,
            },
            method: self.method(id),
            companion: item.is_companion() && item.role == Role::Step,
            queue: self.is_queued(id).then(|| self.capability(id)?.queue.clone()).flatten(),
            retry_at: if let Phase::BackingOff { until } = item.phase { Some(until) } else { None },
            after: after.iter().map(sibling).collect(),
            status: self.step_status(id),
            input: item.input.clone().unwrap_or_default(),
            output: item.output.clone().filter(|_| item.phase == Phase::Completed).unwrap_or_default(),
            error: item.error.clone(),
            caught: self.is_caught(id),
            foreseen: (occasion == Occasion::Plan).then(|| foresee(self, id, &self.predicted_input(id))).flatten(),
            rating: item.clearance().rating(),
            worker: item.clearance().worker.clone(),
            attempts: item.action.attempt,
            reused: item.action.source.map(|source| self.full_id(source)),
            started: item.started,
            ended: item.ended,
        }
    }

    fn step_status(&self, id: ItemId) -> StepStatus {
        match self[id].phase {
            Phase::Pending | Phase::Following(_) => StepStatus::Pending,
            Phase::Running | Phase::BackingOff { .. } | Phase::Waiting(_) | Phase::Open => StepStatus::Running,
            Phase::Held(_) => StepStatus::Held,
            Phase::InDoubt(_) => StepStatus::InDoubt,
            Phase::Completed if self.is_undone(id) => StepStatus::Undone,
            Phase::Completed => StepStatus::Completed,
            Phase::Skipped => StepStatus::Skipped,
            Phase::Failed => StepStatus::Failed,
            Phase::Cancelled => StepStatus::Cancelled,
            Phase::Obsolete => StepStatus::Obsolete,
        }
    }

    /// A loop is undone when all that it completed is, and a shared result when either of its steps is.
    fn is_undone(&self, id: ItemId) -> bool {
        let item = &self[id];
        if item.kind.is_loop() {
            let mut completed = item.children().iter().filter(|&&pass| self[pass].phase == Phase::Completed).peekable();
            return completed.peek().is_some() && completed.all(|&pass| self.is_undone(pass));
        }
        let earlier = std::iter::successors(Some(id), |&step| self[step].action.source);
        let later = std::iter::successors(item.action.follower, |&step| self[step].action.follower);
        earlier.chain(later).filter_map(|step| self[step].undo).any(|undo| self[undo].phase == Phase::Completed)
    }

    /// As much of a step's input as the starting facts give.
    fn predicted_input(&self, id: ItemId) -> Prediction {
        match self[id].parent {
            Some(parent) => {
                let scope = Start { state: self, params: self.predicted_input(parent) };
                self[id].node().input(&self.definition).predict(&scope)
            }
            None => Value::clone(&self[id].input.clone().unwrap_or_default()).into(),
        }
    }

    pub(super) fn request_of(&self, id: ItemId) -> Option<Waiting> {
        let item = &self[id];
        let request = item.request()?;
        let (kind, reason) = match (&item.phase, &request.event, request.until) {
            (Phase::InDoubt(_), ..) => (WaitingKind::InDoubt, request.reason.clone()),
            _ if request.offer.is_some() => (WaitingKind::Task, request.reason.clone()),
            (_, Some(event), _) => (WaitingKind::Event, format!("waits for the signal `{event}`")),
            (_, _, Some(until)) => (WaitingKind::Timer, format!("waits until {until}")),
            (Phase::Waiting(_), ..) => (WaitingKind::Tick, "waits for its game to tell the outcome".to_owned()),
            _ => (WaitingKind::Approval, request.reason.clone()),
        };
        let (capability, input) = match item.task.as_ref().and_then(|task| task.referred()) {
            Some(Vote::For(suggestion)) => ("consensus", Arc::new(shown(suggestion))),
            _ => (item.node().target(), item.input.clone().unwrap_or_default()),
        };
        Some(Waiting {
            id: request.id.clone(),
            goal: self.goal_of(id).goal.name.clone(),
            step: self.full_id(id),
            capability: capability.to_owned(),
            expires: request.expires,
            event: request.event.clone(),
            until: request.until,
            undoes: item.parent.filter(|_| item.role == Role::Undo).map(|step| self.full_id(step)),
            proposer: item.task.as_ref().and_then(|task| task.referral.as_ref()).map(|referral| referral.model.clone()),
            quorums: request.quorums.clone(),
            approved_by: request.quorums.first().map(|_| item.clearance().approved_by.clone()).unwrap_or_default(),
            task: request.offer.as_ref().map(|offer| TaskOffer {
                candidates: offer.candidates.clone(),
                assignee: item.clearance().worker.clone().filter(|_| !offer.candidates.is_empty()),
                claimed_by: offer.claimed_by.clone(),
                escalates: offer.escalates,
                output: self.capability(id).and_then(|capability| capability.output.clone()),
            }),
            kind,
            input,
            reason,
        })
    }
}

/// A proposal, as a person is asked to approve it.
fn shown(suggestion: &Suggestion) -> Value {
    match suggestion {
        Suggestion::Plan { expansion, .. } => {
            let step = |node: &PlanNode| json!({ "id": node.id, "do": node.target(), "with": shown_input(node), "after": node.after, "for_each": node.flow().for_each });
            json!({ "steps": Value::from_iter(expansion.nodes().iter().map(step)) })
        }
        Suggestion::Calls { calls, .. } => {
            json!({ "calls": Value::from_iter(calls.iter().map(|call| json!({ "do": call.capability, "with": call.input }))) })
        }
        other => json!(other),
    }
}

struct Start<'a> {
    state: &'a State,
    params: Prediction,
}

impl Scope for Start<'_> {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        match variable {
            Variable::Params => self.params.lookup(key),
            _ => self.state.context.lookup(variable, key),
        }
    }
}
