//! Goals and messages: the roots of a case's trees, and the order in which they may start.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use planwright_engine_api::{AgentName, CapabilityName, Goal, GoalName, Intent, PlanNode, StrategyId, Template};
use serde_json::Value;

use super::{Inconsistent, Item, Phase, State};
use crate::kernel::ItemId;

/// An agent's pursuit of one goal, or its handling of one message.
#[derive(Clone, Debug)]
pub(in crate::kernel) struct GoalState {
    pub(in crate::kernel) agent: AgentName,
    /// For a message, a goal whose description is the text.
    pub(in crate::kernel) goal: Arc<Goal>,
    pub(in crate::kernel) root: ItemId,
    pub(in crate::kernel) message: Option<MessageState>,
    pub(in crate::kernel) strategy: Option<StrategyId>,
    pub(in crate::kernel) revision: u32,
    /// The completed steps that have an undo still to be added, oldest first.
    pub(in crate::kernel) undoable: Vec<ItemId>,
    /// How it will end, once its steps have been undone.
    pub(in crate::kernel) failing: Option<Failing>,
    /// The undo that was added last.
    pub(super) undoing: Option<ItemId>,
    /// The capabilities other than `read` that its plans may use, for which lower goals wait.
    pub(super) writes: HashSet<CapabilityName>,
    /// The roots that have found it in their way.
    pub(super) waiters: Vec<ItemId>,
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

/// Which goals and messages are open, kept sorted so that starting one never looks at all the others.
#[derive(Clone, Debug, Default)]
pub(super) struct Roots {
    /// How many goals and messages have not ended.
    pub(super) open: usize,
    active: BTreeSet<(Reverse<i32>, usize)>,
    unplanned: BTreeSet<(Reverse<i32>, usize)>,
    messages: usize,
    last_message: HashMap<AgentName, usize>,
}

impl State {
    pub(super) fn adopt_goal(
        &mut self,
        agent: &AgentName,
        name: &GoalName,
        params: &Arc<Value>,
    ) -> Result<(), Inconsistent> {
        let descriptor = self.agents.iter().find(|descriptor| descriptor.name == *agent);
        let goal = descriptor.and_then(|descriptor| descriptor.goals.get(name));
        let goal = Arc::clone(goal.ok_or_else(|| Inconsistent::new(format_args!("`{agent}` has no goal `{name}`")))?);
        let node = PlanNode::compound(name.as_str(), goal.compound_task());
        self.add_root(agent, goal, node, Arc::clone(params), None);
        Ok(())
    }

    /// A message opens a case that has ended, and the messages before it then have no say in how it ends.
    pub(super) fn receive_message(&mut self, agent: &AgentName, text: &str, key: Option<&String>) {
        if self.ending.take().is_some() {
            (self.halt, self.reopened_at) = (None, self.goals.len());
        }
        self.roots.messages += 1;
        let goal = Goal::new(format!("message {}", self.roots.messages), text);
        let node = PlanNode::pursuit(goal.name.as_str(), Intent::new(Template::literal(&text.into())));
        let previous = self.roots.last_message.insert(agent.clone(), self.goals.len());
        self.add_root(agent, Arc::new(goal), node, Arc::default(), Some(MessageState { previous, key: key.cloned() }));
    }

    fn add_root(
        &mut self,
        agent: &AgentName,
        goal: Arc<Goal>,
        node: PlanNode,
        input: Arc<Value>,
        message: Option<MessageState>,
    ) {
        let root = ItemId(self.items.len());
        self.items.push(Item { input: Some(input), ..Item::root(self.goals.len(), node) });
        self.goals.push(GoalState {
            agent: agent.clone(),
            goal,
            root,
            message,
            strategy: None,
            revision: 0,
            undoable: Vec::new(),
            failing: None,
            undoing: None,
            writes: HashSet::new(),
            waiters: Vec::new(),
        });
        self.roots.open += 1;
        self.refresh_root(root);
    }

    /// Takes note of what has become of a goal or a message, and tells those that it was in the way of.
    pub(super) fn refresh_root(&mut self, root: ItemId) {
        let (index, ended) = (self[root].goal, self[root].phase.has_ended());
        if self.goals[index].message.is_none() {
            let (rank, planned) = ((Reverse(self.goals[index].goal.priority), index), self[root].expansion().is_some());
            super::agenda::put(&mut self.roots.active, rank, !ended);
            super::agenda::put(&mut self.roots.unplanned, rank, !ended && !planned);
        }
        for waiter in [root].into_iter().chain(std::mem::take(&mut self.goals[index].waiters)) {
            self.refresh(waiter);
            if let Some(other) = self.in_the_way_of(waiter).filter(|_| self[waiter].phase == Phase::Pending) {
                self.goals[other].waiters.push(waiter);
            }
        }
    }

    /// What must get further before this root may start. For a message that is the one before it. For a goal it is a
    /// higher goal that has no plan yet, or whose plan writes with one of this goal's capabilities.
    pub(super) fn in_the_way_of(&self, root: ItemId) -> Option<usize> {
        let own = self.goal_of(root);
        if let Some(message) = &own.message {
            return message.previous.filter(|&previous| !self[self.goals[previous].root].phase.has_ended());
        }
        self[root].expansion()?;
        let higher = ..(Reverse(own.goal.priority), 0);
        let overlaps = |(_, other): &&(_, usize)| !self.goals[*other].writes.is_disjoint(&own.writes);
        let rival = || self.roots.active.range(higher).rev().take_while(|_| !own.writes.is_empty()).find(overlaps);
        self.roots.unplanned.range(higher).next_back().or_else(rival).map(|&(_, other)| other)
    }
}
