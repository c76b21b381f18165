//! The chain from a goal to one of its steps, in words.
//!
//! The state says where a step stands and what is around it. It forgets votes and attempts, so [`notes`] reads those
//! from the events.

mod notes;

use std::{collections::HashMap, fmt};

use planwright_engine_api::{AgentName, GoalName, Join, StepId, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{
    Event, Inconsistent, ItemId, State, StepReport,
    phrases::{quote, some_of},
    state::{Kind, Phase, Role},
};
use notes::Notes;

/// All that led to one step of one goal or message, and all that came of it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Chain {
    /// The goal or the message.
    pub goal: GoalName,
    /// Whose it is.
    pub agent: AgentName,
    /// The step, as a report has it: the newest of its id.
    pub step: StepReport,
    /// From the goal inwards, and then in the order of time.
    pub links: Vec<ChainLink>,
}

/// One line of a [`Chain`].
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ChainLink {
    /// What it is about.
    pub kind: LinkKind,
    /// The event that it tells of, unless it tells how things stand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seq: Option<u64>,
    /// The words, which are for people and may change.
    pub text: String,
}

/// What a [`ChainLink`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LinkKind {
    /// The goal or the message, and its agent.
    Goal,
    /// What was read from the memory store.
    Memory,
    /// Why a plan was replaced.
    Revision,
    /// What models were asked, what they proposed, and what won.
    Proposal,
    /// What a model said beside its calls.
    Thinking,
    /// The plan, the turn, the loop or the undoing that a step is part of.
    Plan,
    /// What a step waited for, or still does.
    Wait,
    /// What the decide gate said, and what a person answered.
    Verdict,
    /// Who could have had the action, their scores, and who got it.
    Routing,
    /// One call of a worker.
    Attempt,
    /// How the step ended, or where it stands.
    Outcome,
}

impl State {
    /// A chain for each goal and message that has this step. `events` are those that this state is the fold of.
    pub(crate) fn why(&self, step: &StepId, events: &[(Event, Timestamp)]) -> Result<Vec<Chain>, Inconsistent> {
        let mut versions: HashMap<usize, Vec<ItemId>> = HashMap::new();
        for id in (0..self.items.len()).map(ItemId).filter(|&id| !self[id].is_root() && self.full_id(id) == *step) {
            versions.entry(self[id].goal).or_default().push(id);
        }
        let newest = versions.values().filter_map(|versions| versions.last());
        let notes = notes::take(newest.flat_map(|&id| self.lineage(id)), events)?;

        let chains = self.goals.iter().enumerate().filter_map(|(index, goal)| {
            let (&id, earlier) = versions.get(&index)?.split_last()?;
            let (step, links) = (self.step_report(id), self.links(id, earlier, &notes));
            Some(Chain { goal: goal.goal.name.clone(), agent: goal.agent.clone(), step, links })
        });
        Ok(chains.collect())
    }

    fn links(&self, id: ItemId, earlier: &[ItemId], notes: &HashMap<ItemId, Notes>) -> Vec<ChainLink> {
        let mut links = vec![ChainLink::new(LinkKind::Goal, self.purpose(id))];
        let lineage: Vec<ItemId> = self.lineage(id).collect();
        for (&item, &holder) in lineage.iter().zip(&lineage[1..]).rev() {
            match self.part(item, holder) {
                Some(part) => links.push(ChainLink::new(LinkKind::Plan, part)),
                None => links.extend(notes.get(&holder).into_iter().flat_map(|it| it.choice_of(item)).cloned()),
            }
            links.extend(self.awaits(item).map(|text| ChainLink::new(LinkKind::Wait, text)));
        }
        links.extend(earlier.iter().map(|&old| {
            let error = self[old].error.as_ref().map(|error| format!(": {error}")).unwrap_or_default();
            let text = format!("an earlier plan had a step of this id ({}{error})", self.stage(old));
            ChainLink::new(LinkKind::Revision, text)
        }));
        links.extend(self.facts(id).map(|text| ChainLink::new(LinkKind::Plan, text)));
        let own = notes.get(&id).map_or(&[][..], Notes::all);
        links.extend_from_slice(own);
        links.push(ChainLink::new(LinkKind::Outcome, self.outcome(id, own)));
        links.extend(self.sequel(id));
        links
    }

    fn purpose(&self, id: ItemId) -> String {
        let goal = self.goal_of(id);
        let (whose, words) = (if goal.message().is_some() { "to" } else { "of" }, goal.goal.description.trim());
        let colon = if words.is_empty() { "" } else { ": " };
        format!("{}, {whose} the agent `{}`{colon}{words}", self.called(goal.root), goal.agent)
    }

    /// What a pass or an undo is to the item around it. Nobody chose it, as somebody did a step.
    fn part(&self, id: ItemId, holder: ItemId) -> Option<String> {
        let (name, around) = (self.called(id), self.called(holder));
        Some(match (self[id].role, &self[holder].node().flow().repeat) {
            (Role::Step, _) => return None,
            (Role::Undo, _) => {
                let reason = self.goal_of(id).failing.as_ref().map_or("", |failing| &failing.reason);
                format!("{name} takes back {around}, since the goal had to be undone: {reason}")
            }
            (Role::Pass(index), Some(repeat)) if self[holder].kind == Kind::Repeat => {
                format!("{name} is run {} of at most {} of {around}, until `{}`", index + 1, repeat.max, repeat.until)
            }
            (Role::Pass(index), _) => {
                let item = self[holder].input.as_deref().and_then(|list| list.get(index)).unwrap_or(&Value::Null);
                format!(
                    "{name} is pass {} of {} of {around}, for {}",
                    index + 1,
                    self[holder].children().len(),
                    quote(item)
                )
            }
        })
    }

    fn awaits(&self, id: ItemId) -> Option<String> {
        let item = Some(&self[id]).filter(|item| item.role == Role::Step)?;
        let sibling = |&position: &usize| ItemId(id.0 - item.position + position);
        let all: Vec<ItemId> = item.plan.dependencies(item.position).iter().map(sibling).collect();
        let open: Vec<ItemId> = all.iter().copied().filter(|&it| !self.lets_others_go_on(it)).collect();
        let still = item.phase == Phase::Pending && item.input.is_none() && !open.is_empty();
        let (verb, steps) = if still { ("still waits", open) } else { ("waited", all) };
        let first = if item.node().flow().join == Join::Any && steps.len() > 1 { "the first of " } else { "" };
        let named = steps.iter().map(|&it| format!("{} ({})", self.called(it), self.stage(it)));
        (!steps.is_empty()).then(|| format!("{} {verb} for {first}{}", self.called(id), some_of(named)))
    }

    fn facts(&self, id: ItemId) -> impl Iterator<Item = String> {
        let node = self[id].node();
        let lists = [("needs", &node.needs), ("gives", &node.gives)].into_iter().filter(|(_, facts)| !facts.is_empty());
        lists.map(|(verb, facts)| format!("it {verb} {}", some_of(facts.iter().map(|fact| format!("`{fact}`")))))
    }

    /// Where it stands, with whatever of the reason its `own` links have not told.
    fn outcome(&self, id: ItemId, own: &[ChainLink]) -> String {
        let (item, stage) = (&self[id], self.stage(id));
        let error = item.error.as_ref().map(ToString::to_string);
        let untold = error.filter(|error| own.last().is_none_or(|link| !link.text.contains(error)));
        match (&item.phase, untold) {
            (Phase::Completed, _) => format!("{stage}, with the output {}", quote(self.seen_output(id))),
            (_, Some(error)) => format!("{stage}: {error}"),
            (Phase::Held(request), _) => format!("{stage}, until {} is approved or rejected", request.id),
            (Phase::InDoubt(request), _) => format!("{stage}, until {} is settled", request.id),
            (Phase::Running, _) => format!("{stage}: attempt {} has yet to report", item.action.attempt),
            (Phase::BackingOff { until }, _) => format!("{stage}: the next attempt is due at {until}"),
            _ => self.hindrance(id).map_or_else(|| stage.to_owned(), |reason| format!("{stage}: {reason}")),
        }
    }

    /// What has kept a step from running, besides the steps that it waits for.
    fn hindrance(&self, id: ItemId) -> Option<String> {
        let (item, parent) = (&self[id], self[id].parent?);
        let outermost =
            |phase| self.lineage(parent).filter(|&it| self[it].phase == phase).last().map(|it| self.called(it));
        match (&item.phase, item.role, item.node().flow().parallel) {
            (Phase::Skipped, ..) => outermost(Phase::Skipped).map(|around| format!("{around} was skipped")),
            (Phase::Pending, Role::Pass(_), Some(most)) => Some(format!("its loop runs {most} at a time")),
            (Phase::Pending, ..) => outermost(Phase::Pending).map(|around| format!("{around} has not started")),
            (Phase::Cancelled, ..) if item.is_companion() && item.started.is_some() => {
                Some("it is a companion, and its scope ended".to_owned())
            }
            (Phase::Cancelled, ..) if item.moot => Some("a `join: any` went on without it".to_owned()),
            (Phase::Cancelled, ..) => {
                let failed = self.lineage(parent).find_map(|it| self[it].error.as_ref().map(ToString::to_string));
                failed.or_else(|| self.halt.as_ref().map(|(_, reason)| reason.clone()))
            }
            _ => None,
        }
    }

    /// What has since been done about it: a revision of its plan, and its undo.
    fn sequel(&self, id: ItemId) -> impl Iterator<Item = ChainLink> {
        let replaced = self.lineage(id).find_map(|step| {
            let holder = self[step].parent?;
            let mut earlier = self[holder].task.as_ref()?.earlier.iter();
            let (_, cause) = earlier.find(|(plan, _)| plan.steps().any(|it| it == step))?;
            Some(ChainLink::new(
                LinkKind::Revision,
                format!("{} has since had another plan: {cause}", self.called(holder)),
            ))
        });
        let undo = self[id].undo.map(|undo| format!("{} takes it back ({})", self.called(undo), self.stage(undo)));
        replaced.into_iter().chain(undo.map(|text| ChainLink::new(LinkKind::Outcome, text)))
    }

    fn stage(&self, id: ItemId) -> &'static str {
        match self[id].phase {
            Phase::Pending | Phase::Following(_) => "pending",
            Phase::Held(_) => "held",
            Phase::Running | Phase::BackingOff { .. } | Phase::Open => "running",
            Phase::InDoubt(_) => "in doubt",
            Phase::Waiting(_) => "waiting",
            Phase::Completed => "completed",
            Phase::Skipped => "skipped",
            Phase::Failed if self.is_caught(id) => "failed, which is caught",
            Phase::Failed => "failed",
            Phase::Cancelled => "cancelled",
            Phase::Obsolete => "obsolete",
        }
    }

    fn called(&self, id: ItemId) -> String {
        match self.goal_of(id) {
            _ if !self[id].is_root() => format!("`{}`", self.full_id(id)),
            goal if goal.message().is_some() => goal.goal.name.to_string(),
            goal => format!("the goal `{}`", goal.goal.name),
        }
    }
}

impl ChainLink {
    fn new(kind: LinkKind, text: String) -> Self {
        ChainLink { kind, seq: None, text }
    }
}

impl fmt::Display for LinkKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
