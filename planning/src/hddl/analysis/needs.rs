//! What must hold for a task to start, whichever method it takes.
//!
//! A subtask's condition that nothing before it can bring about must already hold where its method starts. A task
//! needs what all its methods need. Each task begins as one that cannot be done, so recursion costs no condition.

use super::{Summaries, effects::View};
use crate::hddl::{
    domain::Declarations,
    model::{Action, Formula, Id, Method, TaskId, Term, VariableId},
};

/// How many subtasks a condition is moved past, so that the work on a long network is linear.
pub(super) const REACH: usize = 32;

pub(super) fn of_action(action: &Action) -> Vec<Formula> {
    action.conditions.iter().filter(|condition| can_move(condition)).cloned().collect()
}

pub(super) fn of_task(task: TaskId, declared: &Declarations, summaries: &Summaries) -> Option<Vec<Formula>> {
    let methods = declared.tasks[task].methods.iter().map(|&method| &declared.methods[method]);
    super::common(methods.filter_map(|method| of_method(method, declared, summaries)))
}

fn of_method(
    Method { head, network, .. }: &Method,
    declared: &Declarations,
    summaries: &Summaries,
) -> Option<Vec<Formula>> {
    let view = View { network, types: &declared.types, objects: &declared.constants };
    let own = network.conditions.iter().filter(|condition| can_move(condition)).cloned();
    let pulled = of_subtasks(view, summaries)?.into_iter().filter(|need| need.earliest == 0).map(|need| need.formula);
    Some(own.chain(pulled).filter_map(|need| outward(&need, head)).collect())
}

/// A method's formula in terms of its task's parameters; none if it has a variable that is the method's own.
pub(super) fn outward(formula: &Formula, head: &[Term]) -> Option<Formula> {
    let position =
        |term| head.iter().position(|&own| own == term).map(|position| Term::Variable(VariableId::new(position)));
    let is_outer = formula.variables().into_iter().all(|it| position(Term::Variable(it)).is_some());
    is_outer.then(|| formula.map(&mut |term| term.variable().and(position(term)).unwrap_or(term)))
}

/// A condition of one subtask, which must hold all the way from before an earlier one.
pub(super) struct Need {
    pub(super) formula: Formula,
    pub(super) earliest: usize,
    pub(super) origin: usize,
}

/// None if one of them can never be done.
pub(super) fn of_subtasks(view: View<'_>, summaries: &Summaries) -> Option<Vec<Need>> {
    let (subtasks, mut needs) = (&view.network.subtasks, Vec::new());
    for (origin, subtask) in subtasks.iter().enumerate() {
        for need in summaries.of(subtask.callee).needs.as_ref()? {
            let formula = need.map(&mut |term| term.given(&subtask.arguments));
            let provides = |position: &usize| matches!(&formula, Formula::Literal(it) if view.may_set(&subtasks[*position], it, it.holds, summaries));
            let limit = origin.saturating_sub(REACH);
            let earliest = (limit..origin).rfind(provides).map_or(limit, |provider| provider + 1);
            needs.push(Need { formula, earliest, origin });
        }
    }
    Some(needs)
}

fn can_move(condition: &Formula) -> bool {
    matches!(condition, Formula::Literal(_) | Formula::Equal { .. } | Formula::Sort { .. })
}
