//! Subtasks and their order.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    forms::{Fields, conjunction},
    scope::Scope,
    sexp::{List, Sexp},
};
use crate::hddl::{
    Fault,
    model::{Network, Subtask, TaskId},
    names::Names,
};

/// The keys that a method and a problem's `:htn` share.
pub(super) const KEYS: [&str; 8] = [
    ":parameters",
    ":subtasks",
    ":tasks",
    ":ordered-subtasks",
    ":ordered-tasks",
    ":ordering",
    ":order",
    ":constraints",
];

/// The position of each subtask that has a label.
type Labels = Names<TaskId, usize>;

pub(super) fn network(fields: &Fields<'_>, scope: &mut Scope<'_>) -> Result<Network, Fault> {
    let mut network = Network { parameters: scope.variables.to_parameters(), ..Network::default() };
    network.conditions = scope.conditions(fields.get(":precondition")?)?;
    network.conditions.extend(scope.conditions(fields.get(":constraints")?)?);

    let listed = fields.entry(&[":subtasks", ":tasks", ":ordered-subtasks", ":ordered-tasks"])?;
    let mut labels = Labels::new("subtask");
    let mut written = Vec::new();
    for list in conjunction(listed.map(|(_, value)| value), "a subtask in parentheses")? {
        written.push(Some(subtask(list, written.len(), &mut labels, scope)?));
    }

    let ordering = fields.entry(&[":ordering", ":order"])?;
    let constraints = conjunction(ordering.map(|(_, value)| value), "an ordering, such as `(< first second)`")?;
    let mut edges = constraints.into_iter().map(|list| edge(list, &labels)).collect::<Result<Vec<_>, _>>()?;
    let Some((key, _)) = listed else { return Ok(network) };
    if key.is(":ordered-subtasks") || key.is(":ordered-tasks") {
        edges.extend((1..written.len()).map(|position| (position - 1, position)));
    }
    let (order, is_total) = sort(written.len(), &edges);
    let place = ordering.map_or(key, |(key, _)| key);
    if order.len() < written.len() {
        return Err(place.fault("this ordering has a cycle"));
    }
    network.subtasks = order.into_iter().filter_map(|position| written[position].take()).collect();
    network.partial_order = (!is_total).then(|| {
        place.fault("partial order is not handled: these subtasks may come in several orders, and only one was tried")
    });
    Ok(network)
}

/// `(LABEL (TASK TERM…))` or `(TASK TERM…)`
fn subtask(list: List<'_>, position: usize, labels: &mut Labels, scope: &Scope<'_>) -> Result<Subtask, Fault> {
    let mut labelled = list.clone();
    let (Some(label), Some(task)) = (labelled.next(), labelled.next().and_then(Sexp::as_list)) else {
        return scope.subtask(list);
    };
    label.place(labels.declare(label.word("a label")?, position))?;
    labelled.finish()?;
    scope.subtask(task)
}

/// `(< FIRST SECOND)`, or `(FIRST < SECOND)` as early versions of the language have it.
fn edge(list: List<'_>, labels: &Labels) -> Result<(usize, usize), Fault> {
    let position = |label: Sexp<'_>| label.place(labels.find(label.word("a subtask's label")?)).map(|id| labels[id]);
    match Vec::from_iter(list.clone())[..] {
        [sign, first, second] | [first, sign, second] if sign.is("<") => Ok((position(first)?, position(second)?)),
        _ => Err(list.fault("expected an ordering, such as `(< first second)`")),
    }
}

/// The order nearest to the written one, which is short if there is a cycle; and whether it is the only one.
fn sort(count: usize, edges: &[(usize, usize)]) -> (Vec<usize>, bool) {
    let (mut later, mut blockers) = (vec![Vec::new(); count], vec![0_usize; count]);
    for &(first, second) in edges {
        later[first].push(second);
        blockers[second] += 1;
    }
    let mut ready: BinaryHeap<_> = (0..count).filter(|&position| blockers[position] == 0).map(Reverse).collect();
    let (mut order, mut is_total) = (Vec::with_capacity(count), true);
    while let Some(Reverse(position)) = ready.pop() {
        is_total &= ready.is_empty();
        order.push(position);
        for &next in &later[position] {
            blockers[next] -= 1;
            if blockers[next] == 0 {
                ready.push(Reverse(next));
            }
        }
    }
    (order, is_total)
}
