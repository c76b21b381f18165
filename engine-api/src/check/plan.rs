//! Checks one list of steps, written or proposed, and the lists inside it.

use std::{collections::HashSet, sync::LazyLock};

use super::{expressions::Visible, step::stray_keys};
use crate::{
    Context, Defect, Definition, Dispatch, Excess, Expansion, FinishedStep, Goal, MAX_TASK_DEPTH, Method, Path,
    PlanNode, Problem, ProblemCode, Schema, Segment, Step, TaskNode, Template, Variable, plan::Edges,
};

/// What is known of the output of a step with `for_each`.
static LIST: LazyLock<Schema> = LazyLock::new(|| serde_json::json!({ "type": "array" }).into());

/// The checker for plans. It reports every problem at once; what cannot be known yet passes.
#[derive(Clone, Copy)]
pub struct PlanCheck<'a> {
    pub(super) definition: &'a Definition,
    pub(super) goal: Option<&'a Goal>,
    pub(super) constants: Option<&'a Context>,
    pub(super) completed: &'a [FinishedStep],
    pub(super) depth: usize,
}

impl<'a> PlanCheck<'a> {
    /// A checker for plans over the capabilities and tasks of a definition.
    pub fn new(definition: &'a Definition) -> Self {
        PlanCheck { definition, goal: None, constants: None, completed: &[], depth: 0 }
    }

    /// Holds the plan to the capabilities that a goal may use.
    #[must_use]
    pub fn goal(self, goal: &'a Goal) -> Self {
        PlanCheck { goal: Some(goal), ..self }
    }

    /// Lets a revision refer to these steps.
    #[must_use]
    pub fn completed(self, completed: &'a [FinishedStep]) -> Self {
        PlanCheck { completed, ..self }
    }

    /// Says how many tasks enclose the one that the plan is for.
    #[must_use]
    pub fn depth(self, depth: usize) -> Self {
        PlanCheck { depth, ..self }
    }

    /// Gives the facts that no step can change, so that inputs made from them are known.
    pub(super) fn constants(self, constants: &'a Context) -> Self {
        PlanCheck { constants: Some(constants), ..self }
    }

    /// The problems of steps that are not yet a plan, the defects of their graph among them.
    pub fn nodes(self, nodes: &[PlanNode]) -> Vec<Problem> {
        let mut problems = Vec::from_iter(inner(nodes).find_map(|expansion| outgrown(expansion, self.depth + 1)));
        if problems.is_empty() {
            self.list(nodes, None, None, &Path::ROOT, &mut problems);
        }
        problems
    }

    /// The problems of a task's expansion, and of the expansions inside it.
    pub fn expansion(self, expansion: &Expansion) -> Vec<Problem> {
        let mut problems = Vec::from_iter(outgrown(expansion, self.depth));
        if problems.is_empty() {
            self.expanded(expansion, &Path::ROOT, &mut problems);
        }
        problems
    }

    pub(super) fn methods(self, methods: &[Method], at: &Path, problems: &mut Vec<Problem>) {
        let mut names = HashSet::new();
        for (index, method) in methods.iter().enumerate() {
            let at = at.join("methods").join(index);
            if !names.insert(&method.name) {
                let message = format!("two methods are named `{}`", method.name);
                let problem = Problem::new(ProblemCode::DuplicateName, at.join("name"), message);
                problems.push(problem.hint("rename one, so that reports and revisions can tell them apart"));
            }
            if let Some(guard) = &method.when {
                Visible::default().with(Variable::Params, None).check(guard, &at.join("when"), problems);
            }
            self.written(&method.steps, method.result.as_ref(), &at, problems);
        }
    }

    pub(super) fn written(self, steps: &[Step], result: Option<&Template>, at: &Path, problems: &mut Vec<Problem>) {
        let listed = at.join("steps");
        if let Some(excess) = Excess::of_steps(steps.len()) {
            return problems.push(too_long(excess, listed));
        }
        steps.iter().enumerate().for_each(|(index, step)| problems.extend(stray_keys(step, &listed, index)));
        match PlanNode::from_steps(steps, self.definition).as_slice() {
            [] => self.result(result, &self.visible(&[]), at, problems),
            nodes => self.list(nodes, None, result, at, problems),
        }
    }

    pub(super) fn expanded(self, expansion: &Expansion, at: &Path, problems: &mut Vec<Problem>) {
        match &expansion.plan {
            Some(plan) => self.list(plan.nodes(), Some(plan.edges()), expansion.result.as_ref(), at, problems),
            None => self.result(expansion.result.as_ref(), &self.visible(&[]), at, problems),
        }
    }

    fn list(
        self,
        nodes: &[PlanNode],
        edges: Option<&Edges>,
        result: Option<&Template>,
        at: &Path,
        problems: &mut Vec<Problem>,
    ) {
        let visible = self.visible(nodes);
        let steps = at.join("steps");
        for (index, node) in nodes.iter().enumerate() {
            // Most steps are sound, so the way to one is worked out only for its problems.
            let found = problems.len();
            self.node(node, &visible, &Path::ROOT, problems);
            problems[found..].iter_mut().for_each(|problem| problem.path = steps.join(index).extended(&problem.path));
        }
        match edges {
            Some(edges) => self.sequence(nodes, edges, &steps, problems),
            None => match Edges::link(nodes) {
                Ok(edges) => self.sequence(nodes, &edges, &steps, problems),
                Err(defects) => {
                    problems.extend(defects.into_iter().map(|defect| explain(&defect, nodes, &visible, &steps)));
                }
            },
        }
        self.result(result, &visible, at, problems);
    }

    fn visible<'b>(self, nodes: &'b [PlanNode]) -> Visible<'b>
    where
        'a: 'b,
    {
        let output = |target: &str| self.definition.capabilities.get(target).and_then(|it| it.output.as_ref());
        // The output of a completed loop is a list of its capability's outputs.
        let fits = |done: &FinishedStep| output(&done.target).filter(|it| it.violations(&done.output).is_empty());
        let completed = self.completed.iter().map(|done| (done.step.as_str(), fits(done)));
        let gives = |node: &PlanNode| node.flow().for_each.as_ref().map_or(output(node.target()), |_| Some(&*LIST));
        let planned = nodes.iter().map(|node| (node.id.as_str(), gives(node)));
        Visible::default().with(Variable::Params, None).with_steps(completed.chain(planned))
    }

    fn result(self, result: Option<&Template>, visible: &Visible<'_>, at: &Path, problems: &mut Vec<Problem>) {
        result.into_iter().for_each(|result| visible.check_template(result, &at.join("result"), problems));
    }

    fn sequence(self, nodes: &[PlanNode], edges: &Edges, steps: &Path, problems: &mut Vec<Problem>) {
        if self.definition.dispatch == Dispatch::Sequential
            && let Some((first, second)) = edges.first_fork()
        {
            let (a, b) = (&nodes[first].id, &nodes[second].id);
            let message = format!("`{a}` and `{b}` could run side by side, but `dispatch` is `sequential`");
            let problem = Problem::new(ProblemCode::NotSequential, steps.join(second), message);
            problems.push(problem.hint(format!("make `{b}` wait for `{a}`")));
        }
    }
}

/// Tasks may share one expansion, so the count stops at the limit: in full it could take for ever.
fn outgrown(root: &Expansion, depth: usize) -> Option<Problem> {
    let (mut steps, mut pending) = (0, vec![(root, depth)]);
    while let Some((expansion, depth)) = pending.pop() {
        if depth >= MAX_TASK_DEPTH {
            let message = format!("tasks nest more than {MAX_TASK_DEPTH} deep");
            return Some(Problem::new(ProblemCode::InvalidValue, Path::ROOT, message));
        }
        steps += expansion.nodes().len();
        if let Some(excess) = Excess::of_steps(steps) {
            return Some(too_long(excess, Path::ROOT));
        }
        pending.extend(inner(expansion.nodes()).map(|inner| (inner, depth + 1)));
    }
    None
}

fn inner(nodes: &[PlanNode]) -> impl Iterator<Item = &Expansion> {
    nodes.iter().filter_map(|node| match &node.task {
        TaskNode::Compound(task) => task.expansion.as_deref(),
        TaskNode::Leaf(_) => None,
    })
}

fn too_long(excess: Excess, at: Path) -> Problem {
    Problem::new(ProblemCode::InvalidValue, at, format!("the plan {excess}"))
        .hint("divide the work among several cases")
}

fn explain(defect: &Defect, nodes: &[PlanNode], visible: &Visible<'_>, steps: &Path) -> Problem {
    let problem = |code, path| Problem::new(code, path, defect.to_string());
    match defect {
        Defect::Empty => problem(ProblemCode::InvalidValue, steps.clone()),
        Defect::DuplicateId { node, .. } => {
            problem(ProblemCode::DuplicateName, steps.join(*node).join("id")).hint("give each step an `id` of its own")
        }
        Defect::Dangling { node, step, missing } => {
            let entry = nodes[*node].after.iter().position(|id| id == missing).unwrap_or_default();
            let path = steps.join(*node).join("after").join(Segment::Index(entry));
            visible.suggest_step(problem(ProblemCode::UnknownStep, path), missing, Some(step))
        }
        Defect::Cycle { node, .. } => problem(ProblemCode::Cycle, steps.join(*node).join("after")).hint(
            "a step waits for its `after` (by default the step before it), and for each step whose output it uses",
        ),
    }
}
