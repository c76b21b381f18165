//! What observations, outcomes and reflections do to an agent.

use std::{collections::BTreeMap, sync::Arc};

use planwright_engine_api::{ActionFailure, AdaptationCause, AgentName, Fact, Fate, Memory, Reflection};
use serde_json::{Map, Value};

use super::{Inconsistent, Kind, Phase, Planning, Sort, State};
use crate::kernel::{AgentId, ItemId};

/// How much of an input or an output a memory quotes.
const QUOTED: usize = 200;

/// Of how many of its ended goals an agent keeps the names.
const ENDED_KEPT: usize = 100;

mod importance {
    pub(super) const ACTION_DONE: u8 = 1;
    pub(super) const ACTION_FAILED: u8 = 5;
    pub(super) const GOAL_ACHIEVED: u8 = 6;
    pub(super) const GOAL_LOST: u8 = 8;
    /// What a percept needs to outlast its case.
    pub(super) const LASTING: u8 = 5;
}

impl State {
    pub(super) fn begin_tick(&mut self, id: AgentId, tick: u64, view: &Arc<str>) {
        let agent = self.agent_mut(id);
        let (last, patience) = (agent.tick.replace(tick), agent.descriptor.effective_patience());
        agent.view = Arc::clone(view);
        if last == Some(tick) {
            return;
        }
        let is_recent = |at: u64| tick.saturating_sub(at) < patience;
        agent.pace.begin_tick(tick);
        agent.failures.retain(|(at, _)| is_recent(*at));
        for root in agent.goals.clone() {
            let task = self.task(root);
            task.revisions = 0;
            task.earlier.retain(|(plan, _)| is_recent(plan.replaced_at));
        }
        if last.is_none() && self[id].descriptor.improvises && self.halt.is_none() {
            self.begin_improvising(id);
        }
    }

    pub(super) fn learn(&mut self, id: AgentId, facts: &Map<String, Value>, beliefs: &[Fact]) {
        let context = self.facts_mut(id);
        facts.iter().for_each(|(key, value)| context.insert(key, value.clone()));
        beliefs.iter().for_each(|belief| context.establish(belief));
    }

    pub(super) fn witness(&mut self, id: AgentId, memories: &[Arc<Memory>], trust: &BTreeMap<AgentName, f64>) {
        memories.iter().filter(|it| it.importance >= importance::LASTING).for_each(|it| self.keep_memory(id, it));
        let agent = self.agent_mut(id);
        memories.iter().for_each(|memory| agent.note(Arc::clone(memory)));
        if !trust.is_empty() {
            agent.set_trust(trust);
        }
    }

    /// Whether a goal is met, or may be planned again, hangs on its agent's facts and on the tick.
    pub(super) fn refresh_goals(&mut self, id: AgentId) {
        self[id].goals.clone().into_iter().for_each(|root| self.refresh(root));
        self.refresh_agent(id);
    }

    /// An action has been tried, if only to be held or refused.
    pub(super) fn note_attempt(&mut self, id: ItemId) {
        if self[id].kind == Kind::Action && self[id].started.is_none() && !self[id].is_companion() {
            let owner = self.goal_of(id).owner;
            self.agent_mut(owner).pace.use_move();
        }
    }

    /// A step is about to end with its output or its error. One whose needs were not met was never tried.
    pub(super) fn note_outcome(&mut self, id: ItemId) {
        let (item, owner) = (&self[id], self.goal_of(id).owner);
        let has_memory = self[owner].has_mind() || self[owner].descriptor.memory.lasting;
        if !has_memory || item.error.as_ref().is_some_and(|error| error.unmet.is_some()) {
            return;
        }
        match item.kind {
            Kind::Action if !item.node().is_bookkeeping() => self.remember_action(id, owner),
            Kind::Pursuit if self.takes_ticks(id) && item.error.is_none() => {
                let answer = item.output.clone().unwrap_or_default();
                self.agent_mut(owner).think(answer.as_str().unwrap_or_default());
                self.agent_mut(owner).pace.use_turn();
            }
            Kind::Action | Kind::Pursuit | Kind::Task | Kind::Each | Kind::Repeat => {}
        }
    }

    fn remember_action(&mut self, id: ItemId, owner: AgentId) {
        let item = &self[id];
        let call = format!("{}{}", item.node().target(), quoted(" ", &self.tried_input(id)));
        let (text, importance) = match &item.error {
            Some(error) => (format!("You tried {call}, which failed: {error}"), importance::ACTION_FAILED),
            None => {
                let output = item.output.as_deref().map(|output| quoted(": ", output)).unwrap_or_default();
                (format!("You did {call}{output}"), importance::ACTION_DONE)
            }
        };
        if item.error.is_some() {
            self.keep_memory(owner, &Memory::new(&text, importance, 0));
        }
        if !self[owner].has_mind() {
            return;
        }
        if let Some(AdaptationCause::StepFailed(failure)) = self.failure_at(id).filter(|_| self[owner].ticks()) {
            self.note_attempt(id);
            self.review_plan_served_by(id);
            let agent = self.agent_mut(owner);
            agent.failures.push_back((agent.now(), failure));
        }
        if self[id].error.is_none() {
            self.goal_mut(id).stuck_since = None;
        }
        let agent = self.agent_mut(owner);
        if !agent.ticks() {
            agent.tick = Some(agent.now() + 1);
        }
        let memory = Arc::new(Memory::new(text, importance, agent.now()));
        agent.last = Some(Arc::clone(&memory));
        agent.note(memory);
    }

    /// What a capability says that its agent should remember.
    pub(super) fn remember(&mut self, owner: AgentId, memory: &Arc<Memory>) {
        self.keep_memory(owner, memory);
        if self[owner].has_mind() {
            self.agent_mut(owner).note(Arc::clone(memory));
        }
    }

    /// The failure of an intent's call is caught, so the plan can go on. It is looked at again all the same.
    fn review_plan_served_by(&mut self, call: ItemId) {
        let intent = self[call].parent.filter(|&parent| self[parent].kind == Kind::Pursuit);
        let task = intent.and_then(|intent| self.lineage(intent).find(|&it| self[it].kind == Kind::Task));
        if let Some((task, failure)) = task.zip(self.action_failure(call)) {
            self.review(task, AdaptationCause::ActionFailed(failure));
        }
    }

    /// The failure of an action that an agent that ticks has really tried.
    pub(in crate::kernel) fn action_failure(&self, id: ItemId) -> Option<ActionFailure> {
        let item = Some(&self[id]).filter(|item| item.kind == Kind::Action && self.agent_of(id).ticks())?;
        let error = item.error.clone().filter(|error| error.unmet.is_none())?;
        Some(ActionFailure::new(item.node().target(), Arc::unwrap_or_clone(self.tried_input(id)), error))
    }

    fn review(&mut self, id: ItemId, cause: AdaptationCause) {
        let has_steps = self[id].expansion().is_some_and(|expansion| expansion.plan.is_some());
        if has_steps && !self[id].phase.has_ended() && !self[id].halted && self[id].spent().is_none() {
            self.task(id).review = Some(cause);
            self.refresh_children(id);
            self.refresh(id);
        }
    }

    pub(super) fn end_reflection(&mut self, root: ItemId) -> Result<AgentId, Inconsistent> {
        if !self.goal_of(root).is_reflection() {
            return Err(Inconsistent::new(format_args!("item {root} is no reflection")));
        }
        self.close_question(root, Planning::Idle);
        self.end(root, Phase::Completed);
        Ok(self.goal_of(root).owner)
    }

    /// Insights are remembered, though not as something to reflect on, and each plan is looked at in their light.
    pub(super) fn take_in(&mut self, owner: AgentId, insights: &[Arc<Memory>]) {
        insights.iter().for_each(|insight| self.keep_memory(owner, insight));
        let agent = self.agent_mut(owner);
        insights.iter().for_each(|insight| agent.memories.add(Arc::clone(insight), &agent.descriptor.memory));
        let cause = AdaptationCause::Reflection(Reflection::new(insights.iter().map(|insight| &insight.text)));
        for root in agent.goals.clone() {
            self.goal_mut(root).planned_in = None;
            self.review(root, cause.clone());
        }
        self.refresh_goals(owner);
    }

    /// A root has ended.
    pub(super) fn note_end(&mut self, root: ItemId) {
        let owner = self.goal_of(root).owner;
        match self.goal_of(root).sort {
            Sort::Reflection(_) => {
                self.goal_mut(root).sort = Sort::Reflection(Vec::new());
                self.agent_mut(owner).is_reflecting = false;
            }
            Sort::Goal => {
                self.learn_from_end(root);
                self.remember_end(root, owner);
            }
            Sort::Message(_) | Sort::Improvising => {}
        }
        self.refresh_agent(owner);
    }

    fn remember_end(&mut self, root: ItemId, owner: AgentId) {
        let name = self.goal_of(root).goal.name.clone();
        let (fate, text) = match (&self[root].error, &self[root].phase) {
            (None, _) => (Fate::Achieved, format!("You achieved your goal {name}.")),
            (Some(why), Phase::Cancelled) => (Fate::Abandoned, format!("You gave up {name}: {why}")),
            (Some(why), _) => (Fate::Failed, format!("Your goal {name} failed: {why}")),
        };
        let importance = if fate == Fate::Achieved { importance::GOAL_ACHIEVED } else { importance::GOAL_LOST };
        let memory = Memory::new(text, importance, self[owner].now());
        if fate != Fate::Achieved && self.halt.is_none() {
            let text = format!(
                "{} {}",
                memory.text,
                quoted("The goal was: ", &self.goal_of(root).goal.description.as_str().into())
            );
            self.keep_memory(owner, &Memory::new(text, importance, 0));
        }
        let agent = self.agent_mut(owner);
        if agent.has_mind() {
            Arc::make_mut(&mut agent.descriptor).goals.remove(&name);
            agent.goals.retain(|&other| other != root);
            agent.ended.retain(|(earlier, _)| *earlier != name);
            agent.ended.push((name, fate));
            agent.ended.drain(..agent.ended.len().saturating_sub(ENDED_KEPT));
            agent.note(Arc::new(memory));
        }
    }
}

/// A value after `lead`, or nothing if it is empty.
fn quoted(lead: &str, value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.is_empty() => String::new(),
        Value::Object(fields) if fields.is_empty() => String::new(),
        Value::String(text) => format!("{lead}{text:.QUOTED$}"),
        other => format!("{lead}{:.QUOTED$}", other.to_string()),
    }
}
