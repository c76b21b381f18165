//! From a sequence of actions to a graph in which every order gives each action the same facts.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    hash::Hash,
};

use indexmap::IndexSet;
use planwright_engine_api::{
    Capability, DagPlan, Defects, Dispatch, Expression, PlanNode, Reference, StepId, Template, Variable,
};

/// A plan in the making. `F` is whatever its steps read and write.
pub(crate) struct Schedule<F> {
    dispatch: Dispatch,
    nodes: Vec<PlanNode>,
    taken: HashSet<StepId>,
    uses: HashMap<String, usize>,
    /// For each fact, the step that wrote it last and those that have read it since.
    writer: HashMap<F, usize>,
    readers: HashMap<F, Vec<usize>>,
}

impl<F: Copy + Eq + Hash> Schedule<F> {
    /// The steps get no id that is `taken`, whose row in the report they would replace.
    pub(crate) fn new(dispatch: Dispatch, taken: impl IntoIterator<Item = StepId>) -> Self {
        Schedule {
            dispatch,
            nodes: Vec::new(),
            taken: taken.into_iter().collect(),
            uses: HashMap::new(),
            writer: HashMap::new(),
            readers: HashMap::new(),
        }
    }

    /// Hands out `name`, `name-2`, `name-3`, …
    pub(crate) fn id(&mut self, name: &str) -> StepId {
        let mut id = StepId::from(name);
        while !self.taken.insert(id.clone()) {
            let uses = self.uses.entry(name.to_owned()).or_insert(1);
            *uses += 1;
            id = format!("{name}-{uses}").into();
        }
        id
    }

    /// Notes what the next step reads and writes, and gives the earlier ones that it conflicts with.
    pub(crate) fn conflicts(
        &mut self,
        reads: impl IntoIterator<Item = F>,
        writes: impl IntoIterator<Item = F>,
    ) -> BTreeSet<usize> {
        let position = self.nodes.len();
        let mut awaited = BTreeSet::new();
        for fact in reads {
            awaited.extend(self.writer.get(&fact));
            self.readers.entry(fact).or_default().push(position);
        }
        for fact in writes {
            let writer = self.writer.insert(fact, position);
            // The readers wait for the last writer already.
            awaited.extend(self.readers.remove(&fact).unwrap_or_else(|| Vec::from_iter(writer)));
        }
        awaited.remove(&position);
        awaited
    }

    /// Adds a step that waits for the steps at these positions or, under `dispatch: sequential`, for the last one.
    pub(crate) fn push(&mut self, node: PlanNode, awaited: BTreeSet<usize>) {
        let awaited = match self.dispatch {
            Dispatch::Sequential => BTreeSet::from_iter(self.nodes.len().checked_sub(1)),
            _ => awaited,
        };
        let node = node.after(awaited.into_iter().map(|position| self.nodes[position].id.clone()));
        self.nodes.push(node);
    }

    pub(crate) fn into_plan(self) -> Result<DagPlan, Defects> {
        DagPlan::from_nodes(self.nodes)
    }
}

/// Which of the writable facts a capability reads.
pub(crate) fn keys_read<'a>(capability: &Capability, writable: &IndexSet<&'a str>) -> Vec<&'a str> {
    let expressions = templates(capability).flat_map(Template::expressions).chain(&capability.requires);
    reads(expressions.flat_map(Expression::references), writable)
}

/// All that is rendered when it runs. A fact that only its worker's settings name must be there just as much.
pub(crate) fn templates(capability: &Capability) -> impl Iterator<Item = &Template> {
    let Capability { skills, recall, keeps, remember, .. } = capability;
    let around = skills.iter().chain(recall).chain(keeps).chain(remember.iter().map(|remember| &remember.text));
    let settings = capability.declared_workers().flat_map(|(_, worker)| worker.templates()).chain(around);
    capability.with.iter().chain(capability.effects.iter()).map(|(_, template)| template).chain(settings)
}

/// Which of the writable facts these references reach. `context` as a whole reaches them all.
pub(crate) fn reads<'a, 'r>(
    references: impl IntoIterator<Item = &'r Reference>,
    writable: &IndexSet<&'a str>,
) -> Vec<&'a str> {
    let mut keys = BTreeSet::<&str>::new();
    for reference in references.into_iter().filter(|reference| reference.variable() == Variable::Context) {
        match reference.key() {
            Some(key) => keys.extend(writable.get(key)),
            None => keys.extend(writable),
        }
    }
    keys.into_iter().collect()
}
