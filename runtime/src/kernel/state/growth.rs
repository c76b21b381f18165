//! How items come to be inside others: as the steps of a plan, the calls of a turn, the passes of a loop, or an undo.

use std::sync::Arc;

use planwright_common_spi::Call;
use planwright_engine_api::{DagPlan, ErrorKind, Expansion, Flow, PlanNode, StepError, Template};
use serde_json::Value;

use super::{Adopted, Inconsistent, Item, Kind, Phase, Planning, Role, Round, State};
use crate::kernel::ItemId;

impl State {
    /// Makes `expansion` the plan of a task, in place of any that it had.
    pub(super) fn adopt_plan(&mut self, id: ItemId, expansion: &Arc<Expansion>) {
        self.drop_plan(id);
        let adopted = Adopted { expansion: Arc::clone(expansion), first: ItemId(self.items.len()), replaced_at: 0 };
        let task = self.task(id);
        task.names.extend(expansion.nodes().iter().map(|node| node.id.clone()).zip(adopted.steps()));
        task.current = Some(adopted);
        expansion.plan.iter().for_each(|plan| self.add_steps(id, plan));
    }

    /// Leaves a task with no plan, and with no question open.
    pub(super) fn drop_plan(&mut self, id: ItemId) {
        self.replace_steps(id);
        let (asked, replaced_at) = (self.close_question(id, Planning::Idle), self.agent_of(id).now());
        let task = self.task(id);
        if let (Some(replaced), Planning::Asked(Some(cause))) = (task.current.take(), asked) {
            task.earlier.push((Adopted { replaced_at, ..replaced }, cause));
        }
        (task.trouble, task.news) = (None, None);
    }

    /// A call is a step like any other, except that its failure is caught, for the model to hear. A rejection ends a
    /// goal, so only the calls for a message catch that too.
    pub(super) fn take_turn(&mut self, id: ItemId, thinking: &str, calls: &Arc<[Call]>) -> Result<(), Inconsistent> {
        let mut flow = Flow::default();
        flow.catch = vec![ErrorKind::Failed, ErrorKind::Timeout, ErrorKind::Denied];
        flow.catch.extend(self[id].is_root().then_some(ErrorKind::Rejected));
        let nodes = calls.iter().zip(self[id].children().len() + 1..).map(|(call, number)| {
            let mut node = PlanNode::leaf(format!("{}-{number}", call.capability.as_tool()), &call.capability);
            let input = call.input.as_object().into_iter().flatten();
            node.with = input.map(|(key, value)| (key, Template::literal(value))).collect();
            node.with_flow(flow.clone())
        });
        let plan = DagPlan::from_nodes(nodes.collect()).map_err(Inconsistent::new)?;

        let first = ItemId(self.items.len());
        self.close_question(id, Planning::Idle);
        let owner = self.goal_of(id).owner;
        self.agent_mut(owner).think(thinking);
        self.task(id).turns.rounds.push(Round { thinking: thinking.to_owned(), calls: Arc::clone(calls), first });
        self.add_steps(id, &plan);
        for (call, step) in calls.iter().zip((first.0..).map(ItemId)) {
            let seen = self.task(id).turns.seen.entry(call.action());
            seen.and_modify(|seen| *seen = call.fault.as_ref().map_or((step, 0), |_| (seen.0, seen.1 + 1)))
                .or_insert((step, 0));
            if let Some(fault) = &call.fault {
                self.item_mut(step).input = Some(Arc::new(call.input.clone()));
                self.fail(step, StepError::failed(fault));
            }
        }
        Ok(())
    }

    /// The writes of one turn are no change of state to each other, or a model could repeat any two of them for ever.
    pub(super) fn close_round(&mut self, id: ItemId) {
        let calls =
            self.task(id).turns.rounds.last().map_or(0..0, |round| round.first.0..round.first.0 + round.calls.len());
        for call in calls.map(ItemId) {
            if self.is_write(call) {
                self.item_mut(call).epoch = self.epoch;
            }
        }
    }

    /// Lets what an item holds run. A loop gets its first passes.
    pub(super) fn open(&mut self, id: ItemId) {
        self.item_mut(id).phase = Phase::Open;
        match self[id].kind {
            Kind::Each => {
                let items = self[id].input.as_deref().and_then(Value::as_array).map_or(0, Vec::len);
                // A companion takes no slot, so nothing else would bound its passes.
                let most = if self[id].is_companion() { self.definition.limits.parallel as usize } else { items };
                self.task(id).released = self[id].node().flow().parallel.map_or(most, |limit| limit.get() as usize);
                (0..items).for_each(|_| self.add_pass(id));
            }
            Kind::Repeat => self.add_pass(id),
            Kind::Action | Kind::Task | Kind::Pursuit => self.refresh_children(id),
        }
    }

    fn add_pass(&mut self, id: ItemId) {
        let (index, released) = (self[id].children().len(), self.task(id).released);
        let mut pass = self[id].child(id, Role::Pass(index), self[id].plan.clone(), self[id].position);
        pass.entry.awaits = usize::from(self[id].kind == Kind::Each && index >= released);
        self.add_child(id, pass);
    }

    /// One pass of a `for_each` has ended, so the next may start.
    pub(super) fn release_pass(&mut self, id: ItemId) {
        let task = self.task(id);
        if let Some(&next) = task.children.get(task.released) {
            task.released += 1;
            self.item_mut(next).entry.awaits = 0;
            self.refresh(next);
        }
    }

    pub(super) fn add_undo(&mut self, root: ItemId, step: ItemId) -> Result<(), Inconsistent> {
        let goal = self[root].goal;
        let node = self.goals[goal]
            .undoable
            .pop()
            .filter(|&last| last == step)
            .and_then(|_| self[step].node().undoing(&self.definition));
        let node = node.ok_or_else(|| Inconsistent::new(format_args!("item {step} is not the next to be undone")))?;
        let plan = DagPlan::from_nodes(vec![node]).map_err(Inconsistent::new)?;
        let undo = self.add_item(Item { keeper: Some(root), ..self[step].child(step, Role::Undo, plan, 0) });
        self.item_mut(step).undo = Some(undo);
        self.goals[goal].undoing = Some(undo);
        self.task(root).open += 1;
        self.refresh(undo);
        Ok(())
    }

    /// Forgets the votes and the calls of an item's question, and hands back what the question was.
    pub(super) fn close_question(&mut self, id: ItemId, next: Planning) -> Planning {
        self.spending.close(id);
        let task = self.task(id);
        (task.version, task.votes, task.referral) = (task.version + 1, Vec::new(), None);
        std::mem::replace(&mut task.planning, next)
    }

    pub(super) fn refresh_children(&mut self, id: ItemId) {
        for index in 0..self[id].children().len() {
            self.refresh(self[id].children()[index]);
        }
    }

    fn add_steps(&mut self, id: ItemId, plan: &DagPlan) {
        for position in 0..plan.nodes().len() {
            self.add_child(id, self[id].child(id, Role::Step, plan.clone(), position));
        }
    }

    fn add_child(&mut self, id: ItemId, child: Item) {
        let new = self.add_item(child);
        let task = self.task(id);
        task.children.push(new);
        task.open += 1;
        self.refresh(new);
    }

    fn add_item(&mut self, item: Item) -> ItemId {
        let new = ItemId(self.items.len());
        self.items.push(item);
        self.steps += usize::from(!self.agent_of(new).ticks());
        new
    }
}
