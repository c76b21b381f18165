//! What the expressions of a running plan can name.

use planwright_engine_api::{Lookup, Scope, Variable};
use serde_json::Value;

use super::{Kind, Phase, Role, State};
use crate::kernel::ItemId;

impl State {
    /// The facts, with a task's `params` and the outputs and errors of its steps.
    pub(in crate::kernel) fn scope_in(&self, task: ItemId) -> impl Scope {
        Place { state: self, task, at: None }
    }

    /// What a step sees: its task's scope, the variables of its loops, and for an undo the step that it takes back.
    pub(in crate::kernel) fn scope_at(&self, item: ItemId) -> impl Scope {
        let step = self.lineage(item).find(|&it| self[it].role == Role::Step).unwrap_or(item);
        Place { state: self, task: self[step].parent.unwrap_or(step), at: Some((item, step)) }
    }

    /// What later steps see of an item: null unless it has completed.
    pub(in crate::kernel) fn seen_output(&self, item: ItemId) -> &Value {
        self[item].output.as_deref().filter(|_| self[item].phase == Phase::Completed).unwrap_or(&Value::Null)
    }

    /// Its caught error, or null; for a `for_each` that ran, the list of those of its items.
    fn seen_error(&self, item: ItemId) -> Value {
        match &self[item] {
            each if each.kind == Kind::Each && each.phase == Phase::Completed => {
                each.children().iter().map(|&pass| self.seen_error(pass)).collect()
            }
            other => serde_json::json!(other.error),
        }
    }
}

struct Place<'a> {
    state: &'a State,
    task: ItemId,
    /// The item that asks, and the step of the task that it is or belongs to.
    at: Option<(ItemId, ItemId)>,
}

impl Place<'_> {
    /// The newest step of that id. For the undo of a step of a replaced plan, that plan's own comes first.
    fn step(&self, id: &str) -> Option<ItemId> {
        let own = self.at.map(|(_, step)| (step, &self.state[step])).filter(|(_, item)| item.replaced);
        let sibling = own.and_then(|(step, item)| {
            item.plan.nodes().iter().position(|node| node.id == id).map(|it| ItemId(step.0 - item.position + it))
        });
        sibling.or_else(|| self.state[self.task].task.as_ref()?.names.get(id).copied())
    }

    fn all_steps(&self, value: impl Fn(ItemId) -> Value) -> Value {
        let ended = self.state[self.task].children().iter().filter(|&&step| self.state[step].phase.has_ended());
        ended.map(|&step| (self.state[step].node().id.as_str(), value(step))).collect()
    }

    /// The loop of that kind around the item that asks, and the index of its pass.
    fn pass(&self, kind: Kind) -> Option<(ItemId, usize)> {
        let (item, step) = self.at?;
        let mut inside = self.state.lineage(item).take_while(|&it| it != step).map(|it| &self.state[it]);
        inside.find_map(|it| match (it.role, it.parent) {
            (Role::Pass(index), Some(parent)) if self.state[parent].kind == kind => Some((parent, index)),
            _ => None,
        })
    }

    /// The value of a variable that is one value.
    fn value(&self, variable: Variable) -> Option<&Value> {
        let state = self.state;
        let undone = || self.at.and_then(|(item, _)| state[item].parent.filter(|_| state[item].role == Role::Undo));
        match variable {
            Variable::Params => state[self.task].input.as_deref(),
            Variable::Item => self.pass(Kind::Each).and_then(|(each, index)| state[each].input.as_ref()?.get(index)),
            Variable::Previous => self.pass(Kind::Repeat).map(|(repeat, index)| {
                index.checked_sub(1).map_or(&Value::Null, |last| state.seen_output(state[repeat].children()[last]))
            }),
            Variable::Input => state[undone()?].input.as_deref(),
            Variable::Output => state[undone()?].output.as_deref(),
            _ => None,
        }
    }
}

impl Scope for Place<'_> {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        let state = self.state;
        match (variable, key) {
            (Variable::Context, _) => state.facts_at(self.task).lookup(variable, key),
            (Variable::Steps, Some(id)) => self.step(id).map(|step| state.seen_output(step)).into(),
            (Variable::Steps, None) => self.all_steps(|step| state.seen_output(step).clone()).into(),
            (Variable::Errors, Some(id)) => self.step(id).map_or(Lookup::Missing, |step| state.seen_error(step).into()),
            (Variable::Errors, None) => self.all_steps(|step| state.seen_error(step)).into(),
            (Variable::Iteration, None) => {
                self.pass(Kind::Repeat).map_or(Lookup::Missing, |(_, index)| Value::from(index).into())
            }
            _ => self.value(variable).map_or(Lookup::Missing, |value| Lookup::within(value, key)),
        }
    }
}
