//! Plans: graphs of steps, whose compound steps hold graphs of their own.

mod flow;
mod graph;
mod likeness;
mod node;
mod precedent;
mod task;

use std::{borrow::Cow, sync::Arc};

use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use flow::{Flow, Join, Repeat, Undo};
pub(crate) use graph::Edges;
pub use graph::{Defect, Defects};
pub use likeness::Likeness;
pub use node::PlanNode;
pub use precedent::Precedent;
pub use task::{Assumption, CompoundTask, Expansion, Intent, LeafTask, MAX_TASK_DEPTH, Stage, TaskNode};

/// One or more steps with no cycle among them. It cannot be changed, and is cheap to clone.
///
/// Steps are addressed by their position in [`nodes`](Self::nodes), which is the written order.
///
/// ```
/// use planwright_engine_api::{DagPlan, PlanNode};
///
/// let plan = DagPlan::from_nodes(vec![
///     PlanNode::leaf("data", "gather"),
///     PlanNode::leaf("up", "trends").after(["data"]),
///     PlanNode::leaf("down", "risks").with("rows", "${steps.data.rows}"),
/// ])?;
/// assert!(matches!(plan, DagPlan::Branching(_)));
/// assert_eq!(plan.dependencies(2), [0]);
/// # Ok::<(), planwright_engine_api::Defects>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum DagPlan {
    /// Its steps can run in only one order.
    Linear(LinearPlan),
    /// Some of its steps can run side by side.
    Branching(BranchingPlan),
}

/// The content of [`DagPlan::Linear`].
#[derive(Clone, Debug, PartialEq)]
pub struct LinearPlan(Graph);

/// The content of [`DagPlan::Branching`].
#[derive(Clone, Debug, PartialEq)]
pub struct BranchingPlan(Graph);

#[derive(Clone, Debug, PartialEq)]
struct Graph {
    nodes: Arc<[PlanNode]>,
    edges: Arc<Edges>,
    has_facts: bool,
}

impl DagPlan {
    /// The only way to make a plan. A node waits for those in its `after`, and for those whose outputs it uses.
    ///
    /// # Errors
    ///
    /// An empty list, and every duplicate id, dangling edge and cycle.
    pub fn from_nodes(nodes: Vec<PlanNode>) -> Result<DagPlan, Defects> {
        let edges = Arc::new(Edges::link(&nodes)?);
        let has_facts = nodes.iter().any(PlanNode::has_facts);
        Ok(DagPlan::from_graph(Graph { nodes: nodes.into(), edges, has_facts }))
    }

    /// The steps, in written order.
    pub fn nodes(&self) -> &[PlanNode] {
        &self.graph().nodes
    }

    /// Whether any of its own steps `needs` or `gives` a fact.
    #[doc(hidden)]
    pub fn has_facts(&self) -> bool {
        self.graph().has_facts
    }

    /// The steps that one step waits for.
    pub fn dependencies(&self, node: usize) -> &[usize] {
        &self.graph().edges.dependencies[node]
    }

    /// The steps that wait for one step.
    pub fn dependants(&self, node: usize) -> &[usize] {
        &self.graph().edges.dependants[node]
    }

    /// Whether `node` waits for `dependency` only as one of several, of which the first to complete will do.
    #[doc(hidden)]
    pub fn is_alternative(&self, dependency: usize, node: usize) -> bool {
        graph::is_alternative(&self.nodes()[dependency], &self.nodes()[node])
    }

    /// Whether `node` comes after a `join: any`, and only refers to `dependency`, which is one of that join's ways. It
    /// then waits for it to end in any way.
    #[doc(hidden)]
    pub fn is_glance(&self, dependency: usize, node: usize) -> bool {
        self.graph().edges.glances.contains(&(dependency, node))
    }

    /// Whether the plan can do without a step: all that it leads to is a `join: any` that has another way.
    #[doc(hidden)]
    pub fn is_optional(&self, node: usize) -> bool {
        self.graph().edges.optional[node]
    }

    /// Every step, each after all that it waits for.
    pub fn order(&self) -> &[usize] {
        &self.graph().edges.order
    }

    /// Whether `later` waits for `earlier`, directly or through other steps.
    pub fn precedes(&self, earlier: usize, later: usize) -> bool {
        let rank = &self.graph().edges.rank;
        if rank[earlier] >= rank[later] || matches!(self, DagPlan::Linear(_)) {
            return rank[earlier] < rank[later];
        }
        self.graph().edges.precedes(earlier, later)
    }

    /// The same graph, with each compound step expanded as `expansion` says for its position; `None` leaves it until
    /// it is ready.
    #[must_use]
    #[doc(hidden)]
    pub fn with_expansions(&self, mut expansion: impl FnMut(usize) -> Option<Expansion>) -> DagPlan {
        if self.nodes().iter().all(|node| matches!(node.task, TaskNode::Leaf(_))) {
            return self.clone();
        }
        let mut nodes = self.nodes().to_vec();
        for (position, node) in nodes.iter_mut().enumerate() {
            if let TaskNode::Compound(task) = &mut node.task {
                task.expansion = expansion(position).map(Arc::new);
            }
        }
        DagPlan::from_graph(Graph { nodes: nodes.into(), ..self.graph().clone() })
    }

    fn from_graph(graph: Graph) -> DagPlan {
        match graph.edges.first_fork() {
            None => DagPlan::Linear(LinearPlan(graph)),
            Some(_) => DagPlan::Branching(BranchingPlan(graph)),
        }
    }

    pub(crate) fn edges(&self) -> &Edges {
        &self.graph().edges
    }

    fn graph(&self) -> &Graph {
        let (DagPlan::Linear(LinearPlan(graph)) | DagPlan::Branching(BranchingPlan(graph))) = self;
        graph
    }
}

impl Serialize for DagPlan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.nodes().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for DagPlan {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        DagPlan::from_nodes(Vec::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl JsonSchema for DagPlan {
    fn schema_name() -> Cow<'static, str> {
        "DagPlan".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> schemars::Schema {
        Vec::<PlanNode>::json_schema(generator)
    }
}
