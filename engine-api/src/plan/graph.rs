//! The edges between a plan's steps, and the defects that keep a list of steps from being a plan.

use std::{
    collections::{HashMap, HashSet},
    fmt,
};

use petgraph::{
    algo::{astar, kosaraju_scc, toposort},
    graph::{DiGraph, NodeIndex},
};

use crate::{Join, PlanNode, StepId};

#[derive(Debug, PartialEq)]
pub(crate) struct Edges {
    pub(super) dependencies: Vec<Vec<usize>>,
    pub(super) dependants: Vec<Vec<usize>>,
    /// A topological order: the written one, wherever that is one.
    pub(super) order: Vec<usize>,
    /// Each step's place in `order`.
    pub(super) rank: Vec<usize>,
    pub(super) optional: Vec<bool>,
    /// Each alternative of a `join: any` with each later step that only looks at it.
    pub(super) glances: HashSet<(usize, usize)>,
}

/// Everything that keeps a list of steps from being a plan.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct Defects(Vec<Defect>);

impl Defects {
    /// Each of them.
    pub fn iter(&self) -> impl Iterator<Item = &Defect> {
        self.0.iter()
    }
}

/// One thing that keeps a list of steps from being a plan. `node` is a position in the list.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its fields are")]
pub enum Defect {
    #[error("a plan needs at least one step")]
    Empty,
    #[error("two steps have the id `{id}`")]
    #[non_exhaustive]
    DuplicateId { node: usize, id: StepId },
    #[error("`{step}` waits for `{missing}`, which is not a step in the same list")]
    #[non_exhaustive]
    Dangling { node: usize, step: StepId, missing: StepId },
    #[error("these steps wait for each other: {}", ring(.steps))]
    #[non_exhaustive]
    Cycle { node: usize, steps: Vec<StepId> },
}

impl Edges {
    pub(crate) fn link(nodes: &[PlanNode]) -> Result<Edges, Defects> {
        let mut defects = Vec::from_iter(nodes.is_empty().then_some(Defect::Empty));
        let mut positions = HashMap::with_capacity(nodes.len());
        for (node, PlanNode { id, .. }) in nodes.iter().enumerate() {
            if *positions.entry(id.as_str()).or_insert(node) != node {
                defects.push(Defect::DuplicateId { node, id: id.clone() });
            }
        }

        let mut dependencies = Vec::with_capacity(nodes.len());
        let mut dependants = vec![Vec::new(); nodes.len()];
        for (node, step) in nodes.iter().enumerate() {
            let dangling = step.after.iter().filter(|id| !positions.contains_key(id.as_str()));
            defects.extend(dangling.map(|id| Defect::Dangling { node, step: step.id.clone(), missing: id.clone() }));
            // A reference to a step that is not here is no edge: a revision may use what an earlier plan completed.
            let awaited = step.after.iter().map(StepId::as_str).chain(step.referenced_steps());
            let mut before: Vec<usize> = awaited.filter_map(|id| positions.get(id).copied()).collect();
            before.sort_unstable();
            before.dedup();
            before.iter().for_each(|&dependency| dependants[dependency].push(node));
            dependencies.push(before);
        }

        let order = sort(&dependencies).unwrap_or_else(|cycles| {
            let ids = |cycle: &[usize]| cycle.iter().map(|&node| nodes[node].id.clone()).collect();
            defects.extend(cycles.iter().map(|cycle| Defect::Cycle { node: cycle[0], steps: ids(cycle) }));
            Vec::new()
        });
        if !defects.is_empty() {
            return Err(Defects(defects));
        }
        let mut rank = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &node)| rank[node] = place);
        let mut edges = Edges {
            dependencies,
            dependants,
            order,
            rank,
            optional: vec![false; nodes.len()],
            glances: HashSet::new(),
        };
        edges.glances = edges.find_glances(nodes);
        for node in edges.order.clone().into_iter().rev() {
            edges.optional[node] = edges.can_do_without(node, nodes);
        }
        Ok(edges)
    }

    /// Whether `later` waits for `earlier`, directly or through other steps.
    pub(super) fn precedes(&self, earlier: usize, later: usize) -> bool {
        let (mut frontier, mut seen) = (self.dependencies[later].clone(), HashSet::new());
        while let Some(node) = frontier.pop() {
            if node == earlier {
                return true;
            }
            if self.rank[node] > self.rank[earlier] && seen.insert(node) {
                frontier.extend(&self.dependencies[node]);
            }
        }
        false
    }

    fn find_glances(&self, nodes: &[PlanNode]) -> HashSet<(usize, usize)> {
        let mut glances = HashSet::new();
        for (source, later) in self.dependants.iter().enumerate() {
            for &join in later.iter().filter(|&&join| is_alternative(&nodes[source], &nodes[join])) {
                let only_looks =
                    |step: &&usize| !nodes[**step].after.contains(&nodes[source].id) && self.precedes(join, **step);
                glances.extend(later.iter().filter(only_looks).map(|&step| (source, step)));
            }
        }
        glances
    }

    /// Whether every step that would be lost with this one is optional. That is known already of all later steps.
    fn can_do_without(&self, node: usize, nodes: &[PlanNode]) -> bool {
        let (mut lost, mut frontier) = (HashSet::new(), vec![node]);
        while let Some(gone) = frontier.pop() {
            for &next in self.dependants[gone].iter().filter(|&&next| !self.glances.contains(&(gone, next))) {
                let alternatives =
                    self.dependencies[next].iter().filter(|&&it| is_alternative(&nodes[it], &nodes[next]));
                if is_alternative(&nodes[gone], &nodes[next])
                    && alternatives.into_iter().any(|it| *it != node && !lost.contains(it))
                {
                    continue;
                }
                if !self.optional[next] {
                    return false;
                }
                // Along a plain chain, the loss of this step is the loss of the next.
                if gone == node && self.dependants[node].len() == 1 {
                    return true;
                }
                frontier.extend(lost.insert(next).then_some(next));
            }
        }
        !self.dependants[node].is_empty()
    }

    /// The first two steps of which neither waits for the other.
    pub(crate) fn first_fork(&self) -> Option<(usize, usize)> {
        let mut neighbours = self.order.windows(2).map(|pair| (pair[0], pair[1]));
        neighbours.find(|(first, second)| self.dependencies[*second].binary_search(first).is_err())
    }
}

pub(super) fn is_alternative(dependency: &PlanNode, node: &PlanNode) -> bool {
    node.flow().join == Join::Any && node.after.contains(&dependency.id)
}

/// A topological order, or one cycle from each knot in the graph.
fn sort(dependencies: &[Vec<usize>]) -> Result<Vec<usize>, Vec<Vec<usize>>> {
    let edges = || dependencies.iter().enumerate().flat_map(|(node, before)| before.iter().map(move |&to| (node, to)));
    if edges().all(|(node, dependency)| dependency < node) {
        return Ok((0..dependencies.len()).collect());
    }
    let mut waits = DiGraph::<(), (), usize>::with_capacity(dependencies.len(), 0);
    dependencies.iter().for_each(|_| _ = waits.add_node(()));
    waits.extend_with_edges(edges());
    if let Ok(order) = toposort(&waits, None) {
        return Ok(order.into_iter().rev().map(NodeIndex::index).collect());
    }
    let shortest_cycle = |start| astar(&waits, start, |node| waits.contains_edge(node, start), |_| 1, |_| 0);
    let knots = kosaraju_scc(&waits).into_iter().filter(|knot| knot.len() > 1 || waits.contains_edge(knot[0], knot[0]));
    let cycles = knots.filter_map(|knot| shortest_cycle(knot.into_iter().min()?));
    Err(cycles.map(|(_, cycle)| cycle.into_iter().map(NodeIndex::index).collect()).collect())
}

fn ring(steps: &[StepId]) -> String {
    steps.iter().chain(steps.first()).map(|id| format!("`{id}`")).collect::<Vec<_>>().join(" → ")
}

impl IntoIterator for Defects {
    type Item = Defect;
    type IntoIter = std::vec::IntoIter<Defect>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Defects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Defect::to_string).collect::<Vec<_>>().join("; "))
    }
}
