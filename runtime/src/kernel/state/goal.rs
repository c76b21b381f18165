//! Goals, messages and reflections: the roots of a case's trees, and how they come and change.

use std::{collections::HashSet, sync::Arc};

use planwright_engine_api::{
    AgentName, CapabilityName, Context, Goal, GoalName, Intent, Memory, NoteId, PlanNode, StrategyId, Template,
    Timestamp, Urgency,
};
use serde_json::Value;

use super::{Inconsistent, Item, Phase, State};
use crate::kernel::{AgentId, ItemId, Setbacks};

/// An agent's pursuit of one goal, or whatever else is the root of a tree.
#[derive(Clone, Debug)]
pub(in crate::kernel) struct GoalState {
    pub(in crate::kernel) agent: AgentName,
    pub(in crate::kernel) owner: AgentId,
    /// For a message, a goal whose description is the text.
    pub(in crate::kernel) goal: Arc<Goal>,
    pub(in crate::kernel) root: ItemId,
    pub(in crate::kernel) sort: Sort,
    pub(in crate::kernel) arose: Timestamp,
    pub(in crate::kernel) urgency: Urgency,
    pub(in crate::kernel) strategy: Option<StrategyId>,
    pub(in crate::kernel) revision: u32,
    /// The completed steps that have an undo still to be added, oldest first.
    pub(in crate::kernel) undoable: Vec<ItemId>,
    /// How it will end, once its steps have been undone.
    pub(in crate::kernel) failing: Option<Failing>,
    /// The tick at which it first found no plan, unless one of its actions has worked since.
    pub(in crate::kernel) stuck_since: Option<u64>,
    /// The round of its agent in which its planner was last asked. Without a plan, it waits for a later one.
    pub(super) planned_in: Option<u64>,
    /// Those in this case, if it is ever to be abandoned for them.
    pub(super) setbacks: Setbacks,
    /// The facts from which it was first planned, if its plan could be retained.
    pub(super) planned_from: Option<Context>,
    /// Whether a model was asked for its plan.
    pub(super) cost_a_call: bool,
    /// The precedent that its plan was made from, until it is known how that has fared.
    pub(super) precedent: Option<NoteId>,
    /// The undo that was added last.
    pub(super) undoing: Option<ItemId>,
    /// The capabilities other than `read` that its plans may use, for which lower goals wait.
    pub(super) writes: HashSet<CapabilityName>,
    /// The roots that have found it in their way.
    pub(super) waiters: Vec<ItemId>,
}

#[derive(Clone, Debug)]
pub(in crate::kernel) enum Sort {
    Goal,
    Message(MessageState),
    /// One reflection, on these memories.
    Reflection(Vec<Arc<Memory>>),
    /// The turns that an agent takes when no plan has a step for it. They never end.
    Improvising,
}

#[derive(Clone, Debug)]
pub(in crate::kernel) struct MessageState {
    /// The message before it to the same agent, as an index of the goals.
    pub(in crate::kernel) previous: Option<usize>,
    pub(in crate::kernel) key: Option<String>,
}

#[derive(Clone, Debug)]
pub(in crate::kernel) struct Failing {
    pub(in crate::kernel) reason: String,
    pub(in crate::kernel) abandoned: bool,
}

impl GoalState {
    pub(in crate::kernel) fn is_goal(&self) -> bool {
        matches!(self.sort, Sort::Goal)
    }

    pub(in crate::kernel) fn is_reflection(&self) -> bool {
        matches!(self.sort, Sort::Reflection(_))
    }

    pub(in crate::kernel) fn message(&self) -> Option<&MessageState> {
        match &self.sort {
            Sort::Message(message) => Some(message),
            Sort::Goal | Sort::Reflection(_) | Sort::Improvising => None,
        }
    }
}

impl State {
    /// Each failed goal and each unanswered message with its reason. With any, the case fails.
    pub(in crate::kernel) fn failures(&self) -> Option<String> {
        let failure = |(index, goal): (usize, &GoalState)| {
            let (name, error) = (&goal.goal.name, self[goal.root].error.as_ref()?);
            match goal.sort {
                Sort::Goal => Some(format!("goal `{name}`: {error}")),
                Sort::Message(_) => (index >= self.reopened_at).then(|| format!("{name}: {error}")),
                Sort::Reflection(_) | Sort::Improvising => None,
            }
        };
        self.goals.iter().enumerate().filter_map(failure).reduce(|all, next| format!("{all}; {next}"))
    }

    pub(in crate::kernel) fn has_had_message(&self, key: &str) -> bool {
        self.roots.message_keys.contains(key)
    }

    pub(super) fn adopt_goal(
        &mut self,
        agent: &AgentName,
        name: &GoalName,
        params: &Arc<Value>,
    ) -> Result<(), Inconsistent> {
        let owner = self.known_agent(agent)?;
        let goal = self[owner].descriptor.goals.get(name);
        let goal = Arc::clone(goal.ok_or_else(|| Inconsistent::new(format_args!("`{agent}` has no goal `{name}`")))?);
        if self[owner].has_mind() {
            let root = ItemId(self.items.len());
            self.agent_mut(owner).goals.push(root);
        }
        self.add_root(owner, Sort::Goal, goal, Arc::clone(params));
        Ok(())
    }

    pub(super) fn form_goal(
        &mut self,
        agent: &AgentName,
        name: &GoalName,
        goal: &Goal,
        params: &Arc<Value>,
    ) -> Result<(), Inconsistent> {
        let owner = self.known_agent(agent)?;
        self.put_goal(owner, name, goal);
        self.agent_mut(owner).formed_at = Some(self[owner].now());
        self.adopt_goal(agent, name, params)
    }

    /// The goal keeps its tree; and its plan too, unless that was made for another task.
    pub(super) fn revise_goal(&mut self, root: ItemId, goal: &Goal, params: &Arc<Value>) {
        let (index, old) = (self[root].goal, self.goal_of(root));
        let (owner, name) = (old.owner, old.goal.name.clone());
        self.unrank(root);

        let goal = self.put_goal(owner, &name, goal);
        let how = |it: &Goal| (it.steps.clone(), it.task.clone(), it.hddl.clone(), it.strategy.clone());
        let is_outdated = how(&goal) != how(&self.goals[index].goal) || self[root].input.as_ref() != Some(params);
        let item = self.item_mut(root);
        (item.plan, item.input) = (Item::root(index, node_of(&goal, &Sort::Goal)).plan, Some(Arc::clone(params)));
        (self.goals[index].urgency, self.goals[index].goal) = self.as_held_by(owner, goal);
        // Its plan no longer tells of the goal that it was made for.
        (self.goals[index].planned_from, self.goals[index].precedent) = (None, None);
        if is_outdated {
            self.drop_plan(root);
            let task = self.task(root);
            (task.earlier, task.review) = (Vec::new(), None);
        }
        self.refresh_tree(root);
    }

    /// Experience has changed an agent's personality, and with it how much each of its goals presses.
    pub(super) fn reorder_goals(&mut self, owner: AgentId) {
        let open = self.goals.iter().filter(|goal| goal.owner == owner && !self[goal.root].phase.has_ended());
        for root in open.map(|goal| goal.root).collect::<Vec<_>>() {
            self.goal_mut(root).urgency = self[owner].descriptor.urgency(&self.goal_of(root).goal);
            self.refresh_tree(root);
        }
    }

    /// A goal is stored without its name.
    fn put_goal(&mut self, owner: AgentId, name: &GoalName, goal: &Goal) -> Arc<Goal> {
        let mut goal = goal.clone();
        goal.name = name.clone();
        let goal = Arc::new(goal);
        Arc::make_mut(&mut self.agent_mut(owner).descriptor).goals.replace(Arc::clone(&goal));
        goal
    }

    /// A model that gave no answer has said nothing against the goal.
    pub(super) fn rest_stuck(&mut self, root: ItemId) {
        if !self.spending.went_unanswered(root) {
            let now = self.agent_of(root).now();
            self.goal_mut(root).stuck_since.get_or_insert(now);
        }
        self.rest(root);
    }

    /// What has achieved its goal is not to be undone.
    pub(super) fn rest_met(&mut self, root: ItemId) {
        let goal = self.goal_mut(root);
        (goal.undoable, goal.setbacks) = Default::default();
        self.rest(root);
    }

    /// Drops a goal's plan, and all that it has done: the next one starts from the beginning.
    fn rest(&mut self, root: ItemId) {
        self.drop_plan(root);
        self.keep_steps(root, &[]);
        self.task(root).review = None;
    }

    /// A message opens a case that has ended, and the messages before it then have no say in how it ends.
    pub(super) fn receive_message(
        &mut self,
        agent: &AgentName,
        text: &str,
        key: Option<&String>,
    ) -> Result<(), Inconsistent> {
        let owner = self.known_agent(agent)?;
        if self.ending.take().is_some() {
            (self.halt, self.reopened_at, self.opened) = (None, self.goals.len(), self.latest);
        }
        self.roots.messages += 1;
        self.roots.message_keys.extend(key.cloned());
        let goal = Goal::new(format!("message {}", self.roots.messages), text);
        let previous = self.roots.last_message.insert(agent.clone(), self.goals.len());
        self.add_root(owner, Sort::Message(MessageState { previous, key: key.cloned() }), goal.into(), Arc::default());
        Ok(())
    }

    pub(super) fn begin_reflection(&mut self, owner: AgentId) {
        let agent = self.agent_mut(owner);
        (agent.reflections, agent.is_reflecting) = (agent.reflections + 1, true);
        agent.pace.reflected_in = agent.pace.round;
        let (goal, fresh) =
            (Goal::new(format!("reflection {}", agent.reflections), ""), std::mem::take(&mut agent.fresh));
        self.add_root(owner, Sort::Reflection(fresh), goal.into(), Arc::default());
    }

    pub(super) fn begin_improvising(&mut self, owner: AgentId) {
        self.add_root(owner, Sort::Improvising, Goal::new("improvising", "").priority(i32::MIN).into(), Arc::default());
    }

    fn add_root(&mut self, owner: AgentId, sort: Sort, goal: Arc<Goal>, input: Arc<Value>) {
        let root = ItemId(self.items.len());
        let phase = if matches!(sort, Sort::Goal | Sort::Message(_)) { Phase::Pending } else { Phase::Open };
        self.items.push(Item { input: Some(input), phase, ..Item::root(self.goals.len(), node_of(&goal, &sort)) });
        let (urgency, goal) = self.as_held_by(owner, goal);
        self.goals.push(GoalState {
            agent: self[owner].descriptor.name.clone(),
            owner,
            goal,
            urgency,
            root,
            sort,
            arose: self.latest,
            strategy: None,
            revision: 0,
            undoable: Vec::new(),
            failing: None,
            stuck_since: None,
            planned_in: None,
            setbacks: Setbacks::default(),
            planned_from: None,
            cost_a_call: false,
            precedent: None,
            undoing: None,
            writes: HashSet::new(),
            waiters: Vec::new(),
        });
        self.roots.open += 1;
        self.refresh_root(root);
    }

    /// A goal's urgency for an agent, and the goal kept within that agent's capabilities.
    fn as_held_by(&self, owner: AgentId, mut goal: Arc<Goal>) -> (Urgency, Arc<Goal>) {
        let agent = &self[owner].descriptor;
        if let Some(scope) = &agent.capabilities {
            let shared = scope.iter().filter(|capability| goal.may_use(capability)).cloned().collect();
            Arc::make_mut(&mut goal).capabilities = Some(shared);
        }
        (agent.urgency(&goal), goal)
    }
}

fn node_of(goal: &Goal, sort: &Sort) -> PlanNode {
    match sort {
        Sort::Goal => PlanNode::compound(goal.name.as_str(), goal.compound_task()),
        Sort::Message(_) | Sort::Reflection(_) | Sort::Improvising => {
            PlanNode::pursuit(goal.name.as_str(), Intent::new(Template::literal(&goal.description.as_str().into())))
        }
    }
}
