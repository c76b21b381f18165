//! From a sequence of actions to a graph in which every order gives each action the same facts.

use std::collections::{BTreeSet, HashMap, HashSet};

use planwright_engine_api::{DagPlan, Defects, Dispatch, FinishedStep, PlanNode, StepId};

use super::action::Action;

/// The steps take no id of a `completed` one, whose row in the report they would replace.
pub(super) fn graph<'a>(
    actions: impl Iterator<Item = &'a Action<'a>>,
    dispatch: Dispatch,
    completed: &[FinishedStep],
) -> Result<DagPlan, Defects> {
    let mut ids = Ids { taken: completed.iter().map(|done| done.step.clone()).collect(), uses: HashMap::new() };
    let mut accesses = Accesses::default();
    let mut nodes = Vec::<PlanNode>::new();
    for (position, action) in actions.enumerate() {
        let awaited = match dispatch {
            Dispatch::Sequential => BTreeSet::from_iter(position.checked_sub(1)),
            Dispatch::Parallel => accesses.record(position, action),
        };
        let name = &action.capability.name;
        let node = PlanNode::leaf(ids.assign(name), name).after(awaited.into_iter().map(|it| nodes[it].id.clone()));
        nodes.push(node);
    }
    DagPlan::from_nodes(nodes)
}

/// For each fact, the step that wrote it last and those that have read it since.
#[derive(Default)]
struct Accesses<'a> {
    writer: HashMap<&'a str, usize>,
    readers: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Accesses<'a> {
    /// Adds a step, and gives the earlier ones that it conflicts with.
    fn record(&mut self, position: usize, action: &Action<'a>) -> BTreeSet<usize> {
        let mut awaited = BTreeSet::new();
        for key in &action.reads {
            awaited.extend(self.writer.get(key));
            self.readers.entry(key).or_default().push(position);
        }
        for key in action.capability.writes() {
            let writer = self.writer.insert(key, position);
            // The readers wait for the last writer already.
            awaited.extend(self.readers.remove(key).unwrap_or_else(|| Vec::from_iter(writer)));
        }
        awaited.remove(&position);
        awaited
    }
}

/// Hands out `do`, `do-2`, `do-3`, …
struct Ids<'a> {
    taken: HashSet<StepId>,
    uses: HashMap<&'a str, usize>,
}

impl<'a> Ids<'a> {
    fn assign(&mut self, name: &'a str) -> StepId {
        let uses = self.uses.entry(name).or_default();
        loop {
            *uses += 1;
            let id = StepId::from(if *uses == 1 { name.to_owned() } else { format!("{name}-{uses}") });
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
}
