//! What a task is sure to ask for, and to bring about, at some time while it runs.
//!
//! A landmark may be false when its task starts, so it cannot prune. But the fewer are false, the less is left to do.

use super::{
    Summaries,
    needs::{REACH, outward},
};
use crate::hddl::{
    domain::Declarations,
    model::{Action, Formula, Literal, Method, Subtask, TaskId},
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Landmark {
    literal: Literal,
    role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Asked,
    Given,
    /// One or the other, which may differ from method to method.
    Either,
}

pub(super) fn of_action(action: &Action) -> Vec<Landmark> {
    let given = action.effects.iter().flat_map(|effect| in_role(effect, Role::Given));
    asked(&action.conditions).chain(given).collect()
}

/// Those that all its methods have; none if it has no method that ends.
pub(super) fn of_task(task: TaskId, declared: &Declarations, summaries: &Summaries) -> Option<Vec<Landmark>> {
    let of_method = |Method { head, network, .. }: &Method| {
        let mut all: Vec<_> = asked(&network.conditions).collect();
        for subtask in &network.subtasks {
            all.extend(of_subtask(subtask, summaries)?);
        }
        let outer = |Landmark { literal, role }| match outward(&Formula::Literal(literal), head)? {
            Formula::Literal(literal) => Some(Landmark { literal, role }),
            _ => None,
        };
        Some(all.into_iter().filter_map(outer).collect())
    };
    super::common(declared.tasks[task].methods.iter().filter_map(|&method| of_method(&declared.methods[method])))
}

/// What the next subtasks will ask for, and none before them is sure to give.
pub(super) fn hopes(subtasks: &[Subtask], summaries: &Summaries) -> Vec<Literal> {
    let (mut hopes, mut given) = (Vec::new(), Vec::new());
    for subtask in subtasks.iter().take(REACH) {
        let own: Vec<_> = of_subtask(subtask, summaries).into_iter().flatten().collect();
        for Landmark { literal, .. } in own.iter().filter(|it| it.role == Role::Asked) {
            if summaries.may_make(literal) && !given.contains(literal) && !hopes.contains(literal) {
                hopes.push(literal.clone());
            }
        }
        given.extend(own.into_iter().filter(|it| it.role == Role::Given).map(|it| it.literal));
    }
    hopes
}

/// Whether the literal is sure to hold at some time during the subtask.
pub(super) fn sees_to(subtask: &Subtask, literal: &Literal, summaries: &Summaries) -> bool {
    of_subtask(subtask, summaries).into_iter().flatten().any(|landmark| landmark.literal == *literal)
}

fn of_subtask<'a>(subtask: &'a Subtask, summaries: &'a Summaries) -> Option<impl Iterator<Item = Landmark> + 'a> {
    let inward = |Landmark { literal, role }: &Landmark| Landmark {
        literal: literal.map(&mut |term| term.given(&subtask.arguments)),
        role: *role,
    };
    Some(summaries.of(subtask.callee).landmarks.as_ref()?.iter().map(inward))
}

fn asked(conditions: &[Formula]) -> impl Iterator<Item = Landmark> {
    let literals = conditions.iter().filter_map(|condition| match condition {
        Formula::Literal(literal) if literal.holds => Some(literal),
        _ => None,
    });
    literals.flat_map(|literal| in_role(literal, Role::Asked))
}

fn in_role(literal: &Literal, role: Role) -> [Landmark; 2] {
    [role, Role::Either].map(|role| Landmark { literal: literal.clone(), role })
}
