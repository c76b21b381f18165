//! Checks one step of a list.

use super::{
    definition::{unfit_name, unknown_capabilities, unknown_task},
    expressions::Visible,
};
use crate::{
    Capability, CompoundTask, Context, Dispatch, Flow, Intent, Join, LeafTask, Path, PlanCheck, PlanNode, Problem,
    ProblemCode, Risk, Schema, Step, TaskNode, Variable,
    schema::{Part, Types},
};

impl PlanCheck<'_> {
    pub(super) fn node(self, node: &PlanNode, visible: &Visible<'_>, at: &Path, problems: &mut Vec<Problem>) {
        if node.id != node.target() {
            problems.extend(unfit_name(&node.id, &at.join("id")));
        }
        problems.extend(misplaced_facts(node, at));
        problems.extend(self.unfit_companion(node, at));
        let visible = check_flow(node, visible.clone(), at, problems);
        self.target(node, &visible, at, problems);

        let capability = node.capability(self.definition);
        let after = visible.with(Variable::Output, capability.and_then(|it| it.output.as_ref()));
        if let Some(repeat) = &node.flow().repeat {
            after.check(&repeat.until, &at.join("repeat").join("until"), problems);
        }
        if let Some(undo) = node.undoing(self.definition) {
            let visible = after.with(Variable::Input, capability.and_then(|it| it.input.as_ref()));
            self.target(&undo, &visible, &at.join("undo"), problems);
        }
    }

    /// A companion may be stopped at any moment, and nothing waits to learn how it has ended.
    fn unfit_companion(self, node: &PlanNode, at: &Path) -> Option<Problem> {
        let (why, hint) = match node.capability(self.definition) {
            _ if !node.flow().companion => return None,
            _ if self.definition.dispatch == Dispatch::Sequential => {
                ("runs beside other steps, but `dispatch` is `sequential`", "remove one of the two")
            }
            _ if node.flow().undo.is_some() => ("cannot be undone", "remove `undo`"),
            Some(it) if it.is_repeatable() && it.effective_risk() == Risk::Read && !it.is_of_world() => return None,
            Some(_) => (
                "may be stopped and started again, so its capability must be `read` and repeatable",
                "see `risk` and `repeatable`",
            ),
            None if matches!(node.task, TaskNode::Leaf(LeafTask::Invoke(_))) => return None,
            None => ("does one capability, and no task or intent", "to keep it going, give it `repeat`"),
        };
        Some(Problem::new(ProblemCode::InvalidValue, at.join("companion"), format!("a companion {why}")).hint(hint))
    }

    fn target(self, node: &PlanNode, visible: &Visible<'_>, at: &Path, problems: &mut Vec<Problem>) {
        visible.check_map(&node.with, &at.join("with"), problems);
        match (&node.task, node.capability(self.definition)) {
            (TaskNode::Compound(task), _) => self.compound(task, at, problems),
            (TaskNode::Leaf(LeafTask::Pursue(intent)), _) => self.intent(intent, visible, at, problems),
            (TaskNode::Leaf(LeafTask::Record { .. }), _) => {}
            (TaskNode::Leaf(_), Some(capability)) => {
                problems.extend(self.out_of_scope(capability, at));
                if let Some(schema) = &capability.input {
                    problems.extend(self.known_input(node, schema, at));
                    problems.extend(awaited_input(node, schema, visible, at));
                }
            }
            (TaskNode::Leaf(LeafTask::Invoke(name)), None) if name.is_empty() => {
                let problem = Problem::new(ProblemCode::MissingKey, at.clone(), "this step has no `do`");
                problems.push(problem.hint("add `do` with a capability or a task, or `intent` with words"));
            }
            (TaskNode::Leaf(LeafTask::Invoke(name)), None) => {
                let usable = self.definition.capabilities.iter().map(|capability| &capability.name);
                let usable =
                    usable.filter(|name| self.goal.is_none_or(|goal| goal.may_use(name))).map(|name| name.as_str());
                let message = format!("there is no capability or task `{name}`");
                let problem = Problem::new(ProblemCode::UnknownCapability, at.join("do"), message);
                problems.push(problem.suggest(name, usable.chain(self.definition.tasks.names())));
            }
        }
    }

    fn intent(self, intent: &Intent, visible: &Visible<'_>, at: &Path, problems: &mut Vec<Problem>) {
        visible.check_template(&intent.words, &at.join("intent"), problems);
        problems.extend(self.definition.absent_model(None, at.join("intent")));
        problems.extend(unknown_capabilities(self.definition, intent.capabilities.as_deref(), at));
    }

    fn compound(self, task: &CompoundTask, at: &Path, problems: &mut Vec<Problem>) {
        match &task.inline_methods {
            Some(methods) => PlanCheck::new(self.definition).methods(methods, at, problems),
            None => problems.extend(unknown_task(self.definition, &task.name, &at.join("do"))),
        }
        if let Some(expansion) = &task.expansion {
            PlanCheck { completed: &[], ..self }.expanded(expansion, at, problems);
        }
    }

    fn out_of_scope(self, capability: &Capability, at: &Path) -> Option<Problem> {
        let goal = self.goal.filter(|goal| !goal.may_use(&capability.name))?;
        let message = format!("the goal `{}` may not use `{}`", goal.name, capability.name);
        let problem = Problem::new(ProblemCode::OutOfScope, at.join("do"), message);
        Some(problem.hint("it is not among the goal's `capabilities`"))
    }

    /// Holds the parts of an input that are already known to its schema.
    fn known_input(self, node: &PlanNode, schema: &Schema, at: &Path) -> Vec<Problem> {
        if schema.fault().is_some() {
            return Vec::new();
        }
        let input = node.input(self.definition).predict(self.constants.unwrap_or(&Context::default()));
        let target = node.target();
        let problems = schema.certain_violations(&input).into_iter().map(|violation| {
            let place = at.join("with").extended(&violation.path);
            match &violation.absent {
                Some(key) => {
                    let key = violation.path.join(key.as_str());
                    let message = format!("`{target}` requires the input `{key}`, and nothing supplies it");
                    Problem::new(ProblemCode::MissingInput, place, message)
                        .hint(format!("add `{key}` to the step's `with`"))
                }
                None => Problem::new(
                    ProblemCode::InvalidInput,
                    place,
                    format!("the input of `{target}` is wrong: {violation}"),
                )
                .hint(format!("see the `input` schema of `{target}`")),
            }
        });
        problems.collect()
    }
}

/// Facts are checked before one action and changed after it, which leaves no meaning for a step that holds others.
fn misplaced_facts(node: &PlanNode, at: &Path) -> Option<Problem> {
    let holds_others = matches!(node.task, TaskNode::Compound(_)) || node.intent().is_some() || node.flow().loops();
    (holds_others && node.has_facts()).then(|| {
        let message = format!("`{}` is a task, an intent or a loop, so it cannot have `needs` or `gives`", node.id);
        Problem::new(ProblemCode::InvalidValue, at.clone(), message).hint("put them on single actions")
    })
}

/// Holds the parts of an input that are still to come to the types of its schema.
fn awaited_input(node: &PlanNode, schema: &Schema, visible: &Visible<'_>, at: &Path) -> Vec<Problem> {
    let mismatches = node.with.embedded().into_iter().filter_map(|embedded| {
        let Part::Described(wanted) = schema.shape().at(embedded.path.segments()) else { return None };
        let (given, what) = match embedded.alone {
            true => (visible.shape(embedded.expression.as_reference()?)?.types(), format!("`{}`", embedded.expression)),
            // Text without references is known, and so has been held to the schema already.
            false => {
                (embedded.expression.references().next().map(|_| Types::STRING)?, "text with `${…}` in it".to_owned())
            }
        };
        let (target, input, wanted) = (node.target(), &embedded.path, wanted.types());
        (!given.overlap(wanted)).then(|| {
            let message =
                format!("the input `{input}` of `{target}` must be of type {wanted}, but {what} is of type {given}");
            Problem::new(ProblemCode::TypeMismatch, at.join("with").extended(input), message)
                .hint("refer to a value of that type, or convert this one in the expression")
        })
    });
    let mut problems: Vec<Problem> = mismatches.collect();
    problems.dedup();
    problems
}

/// Checks what decides whether and how often a step runs, and adds the variables of its loops.
fn check_flow<'a>(node: &PlanNode, mut visible: Visible<'a>, at: &Path, problems: &mut Vec<Problem>) -> Visible<'a> {
    let Flow { when, join, for_each, parallel, repeat, .. } = node.flow();
    let invalid = |key, message: &str| Problem::new(ProblemCode::InvalidValue, at.join(key), message);
    if *join == Join::Any && node.after.is_empty() {
        problems.push(invalid("join", "there is nothing to join").hint("list the steps to wait for in `after`"));
    }
    if parallel.is_some() && for_each.is_none() {
        problems.push(
            invalid("parallel", "`parallel` goes only with `for_each`").hint("steps run side by side through `after`"),
        );
    }
    if let Some(list) = for_each {
        visible.check_template(list, &at.join("for_each"), problems);
        if let Some(types) = visible.types_of(list).filter(|types| !types.overlap(Types::ARRAY)) {
            let problem = invalid("for_each", &format!("`for_each` needs a list, but this is of type {types}"));
            problems.push(problem.hint("write a list, or refer to one as in `\"${context.hosts}\"`"));
        }
        visible = visible.with(Variable::Item, None);
    }
    when.iter().for_each(|when| visible.check(when, &at.join("when"), problems));
    match repeat {
        Some(_) => visible.with(Variable::Iteration, None).with(Variable::Previous, None),
        None => visible,
    }
}

/// What is wrong with a step's keys that would be lost in making it a [`PlanNode`].
pub(super) fn stray_keys(step: &Step, steps: &Path, index: usize) -> impl Iterator<Item = Problem> {
    let strays = [
        ("do", step.intent.is_some() && !step.target.is_empty(), "cannot go with"),
        ("capabilities", step.intent.is_none() && step.capabilities.is_some(), "goes only with"),
        ("max_turns", step.intent.is_none() && step.max_turns.is_some(), "goes only with"),
    ];
    strays.into_iter().filter(|(_, stray, _)| *stray).map(move |(key, _, verb)| {
        let at = steps.join(index).join(key);
        Problem::new(ProblemCode::InvalidValue, at, format!("`{key}` {verb} `intent`")).hint("remove it")
    })
}
