//! What can be known of a domain before any problem is seen.
//!
//! [`effects`] finds what each task may change. With that, [`needs`] finds what must hold for it to start, and
//! [`recipe`] moves each condition of a method as far forward as it can be tested.

mod effects;
mod landmarks;
mod needs;
mod recipe;

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::{
    domain::Declarations,
    model::{Callee, Formula, Id, Literal, Network, TaskId},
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
    /// The predicates of which some action makes a fact false, and true.
    made: [FixedBitSet; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Summary {
    /// Covers every change that it can make.
    pub(super) effects: Vec<Effect>,
    /// What holds whenever it can be carried out; none if it never can.
    pub(super) needs: Option<Vec<Formula>>,
    /// What it asks for or gives at some time; none if it can never be carried out.
    landmarks: Option<Vec<landmarks::Landmark>>,
    /// The fewest tasks and actions that it can come to, itself included.
    size: u32,
}

/// A task's summary holds those of all the tasks below it, so the work can grow with the cube of a domain's size.
pub(super) const MAX_WORK: usize = 200_000_000;

impl Analysis {
    /// None, if that takes more than [`MAX_WORK`].
    pub(super) fn of(declared: &Declarations) -> Option<Analysis> {
        let action = |(_, action)| Summary {
            effects: effects::of_action(action),
            needs: Some(needs::of_action(action)),
            landmarks: Some(landmarks::of_action(action)),
            size: 1,
        };
        let effects = || declared.actions.iter().flat_map(|(_, action)| &action.effects);
        let made = |holds| effects().filter(|it| it.holds == holds).map(|it| it.atom.predicate.index()).collect();
        let mut summaries = Summaries {
            made: [false, true].map(made),
            tasks: vec![
                Summary { effects: Vec::new(), needs: None, landmarks: None, size: u32::MAX };
                declared.tasks.len()
            ],
            actions: declared.actions.iter().map(action).collect(),
        };
        let mut work = MAX_WORK;
        summaries.settle(declared, effects::of_task, |summary| &mut summary.effects, &mut work)?;
        summaries.settle(declared, needs::of_task, |summary| &mut summary.needs, &mut work)?;
        summaries.settle(declared, landmarks::of_task, |summary| &mut summary.landmarks, &mut work)?;
        summaries.settle(declared, size_of_task, |summary| &mut summary.size, &mut work)?;
        let recipes = declared.methods.iter().map(|(_, method)| Recipe::of_method(method, declared, &summaries));
        Some(Analysis { recipes: recipes.collect(), summaries })
    }
}

impl Summary {
    fn entries(&self) -> usize {
        self.effects.len() + self.needs.as_ref().map_or(0, Vec::len) + self.landmarks.as_ref().map_or(0, Vec::len)
    }
}

impl Summaries {
    pub(super) fn of(&self, callee: Callee) -> &Summary {
        match callee {
            Callee::Task(task) => &self.tasks[task.index()],
            Callee::Action(action) => &self.actions[action.index()],
        }
    }

    /// Whether any action makes a fact of this predicate so.
    fn may_make(&self, Literal { atom, holds }: &Literal) -> bool {
        self.made[usize::from(*holds)].contains(atom.predicate.index())
    }

    /// Recomputes one field of the tasks' summaries, each from those of its subtasks, until none changes or the
    /// `work` is used up.
    fn settle<T: PartialEq>(
        &mut self,
        declared: &Declarations,
        compute: fn(TaskId, &Declarations, &Summaries) -> T,
        field: fn(&mut Summary) -> &mut T,
        work: &mut usize,
    ) -> Option<()> {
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
            *work = work.checked_sub(self.work_for(task, declared))?;
            let value = compute(task, declared, self);
            let known = field(&mut self.tasks[task.index()]);
            if *known != value {
                *known = value;
                let waking = callers[task.index()].iter();
                queue.extend(waking.filter(|caller| !std::mem::replace(&mut is_queued[caller.index()], true)));
            }
        }
        Some(())
    }

    /// Each entry of each subtask is copied, and compared with those that have been kept.
    fn work_for(&self, task: TaskId, declared: &Declarations) -> usize {
        let subtasks = declared.tasks[task].methods.iter().flat_map(|&it| &declared.methods[it].network.subtasks);
        let entries = subtasks.map(|subtask| self.of(subtask.callee).entries());
        let (all, most) = entries.fold((0, 0), |(all, most), entries| (all + 1 + entries, entries.max(most)));
        all.saturating_mul(16 + most)
    }
}

/// What is in all of the lists, in order; none if there is no list.
fn common<T: Ord>(lists: impl Iterator<Item = Vec<T>>) -> Option<Vec<T>> {
    let mut common = lists.reduce(|mut common, own| {
        common.retain(|it| own.contains(it));
        common
    })?;
    common.sort_unstable();
    common.dedup();
    Some(common)
}

fn size_of_task(task: TaskId, declared: &Declarations, summaries: &Summaries) -> u32 {
    let size =
        |network: &Network| network.subtasks.iter().map(|it| summaries.of(it.callee).size).fold(1, u32::saturating_add);
    declared.tasks[task].methods.iter().map(|&method| size(&declared.methods[method].network)).min().unwrap_or(u32::MAX)
}
