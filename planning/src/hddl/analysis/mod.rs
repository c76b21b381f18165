//! What can be known of a domain before any problem is seen.
//!
//! [`effects`] finds what each task may change. With that, [`needs`] finds what must hold for it to start, and
//! [`recipe`] moves each condition of a method as far forward as it can be tested.

mod effects;
mod needs;
mod recipe;

use std::collections::VecDeque;

use super::{
    domain::Declarations,
    model::{Callee, Formula, Id, Network, TaskId},
};
pub(super) use effects::{Effect, Slot};
pub(super) use recipe::{Recipe, Work};

#[derive(Debug)]
pub(super) struct Analysis {
    pub(super) summaries: Summaries,
    /// By method. One that can never be carried out has none.
    pub(super) recipes: Vec<Option<Recipe>>,
}

/// What is known of each task and action, in terms of its own parameters.
#[derive(Debug)]
pub(super) struct Summaries {
    tasks: Vec<Summary>,
    actions: Vec<Summary>,
}

#[derive(Clone, Debug)]
pub(super) struct Summary {
    /// Covers every change that it can make.
    pub(super) effects: Vec<Effect>,
    /// What holds whenever it can be carried out; none if it never can.
    needs: Option<Vec<Formula>>,
    /// The fewest tasks and actions that it can come to, itself included.
    size: u32,
}

impl Analysis {
    pub(super) fn of(declared: &Declarations) -> Analysis {
        let action = |(_, action)| Summary {
            effects: effects::of_action(action),
            needs: Some(needs::of_action(action)),
            size: 1,
        };
        let mut summaries = Summaries {
            tasks: vec![Summary { effects: Vec::new(), needs: None, size: u32::MAX }; declared.tasks.len()],
            actions: declared.actions.iter().map(action).collect(),
        };
        summaries.settle(declared, effects::of_task, |summary| &mut summary.effects);
        summaries.settle(declared, needs::of_task, |summary| &mut summary.needs);
        summaries.settle(declared, size_of_task, |summary| &mut summary.size);
        let recipes = declared.methods.iter().map(|(_, method)| Recipe::of_method(method, declared, &summaries));
        Analysis { recipes: recipes.collect(), summaries }
    }
}

impl Summaries {
    pub(super) fn of(&self, callee: Callee) -> &Summary {
        match callee {
            Callee::Task(task) => &self.tasks[task.index()],
            Callee::Action(action) => &self.actions[action.index()],
        }
    }

    /// Recomputes one field of the tasks' summaries, each from those of its subtasks, until none changes.
    fn settle<T: PartialEq>(
        &mut self,
        declared: &Declarations,
        compute: fn(TaskId, &Declarations, &Summaries) -> T,
        field: fn(&mut Summary) -> &mut T,
    ) {
        let mut callers = vec![Vec::new(); self.tasks.len()];
        for (_, method) in declared.methods.iter() {
            for subtask in &method.network.subtasks {
                if let Callee::Task(task) = subtask.callee {
                    callers[task.index()].push(method.task);
                }
            }
        }
        let mut queue: VecDeque<_> = declared.tasks.iter().rev().map(|(task, _)| task).collect();
        let mut is_queued = vec![true; queue.len()];
        while let Some(task) = queue.pop_front() {
            is_queued[task.index()] = false;
            let value = compute(task, declared, self);
            let known = field(&mut self.tasks[task.index()]);
            if *known != value {
                *known = value;
                let waking = callers[task.index()].iter();
                queue.extend(waking.filter(|caller| !std::mem::replace(&mut is_queued[caller.index()], true)));
            }
        }
    }
}

fn size_of_task(task: TaskId, declared: &Declarations, summaries: &Summaries) -> u32 {
    let size =
        |network: &Network| network.subtasks.iter().map(|it| summaries.of(it.callee).size).fold(1, u32::saturating_add);
    declared.tasks[task].methods.iter().map(|&method| size(&declared.methods[method].network)).min().unwrap_or(u32::MAX)
}
