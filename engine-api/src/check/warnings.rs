//! Likely slips that are no errors. A false alarm is worse than a miss, so whatever may be meant passes.

mod nulls;
mod routing;
mod slips;

use std::collections::HashMap;

use crate::{
    Context, DagPlan, Definition, Expression, Goal, Method, Path, PlanNode, Problem, ProblemCode, Rating, Step, Task,
    Template, Variable, WorkerSpec,
};

/// How many steps may be searched for each step of a list, to tell whether two of them are in order.
const SEARCHED_PER_STEP: usize = 64;

impl Definition {
    /// What is allowed, and probably not meant. None of it keeps a case from running.
    ///
    /// It is for a definition that has passed [`check`](Self::check), and says nothing of a list that is no plan.
    pub fn warnings(&self) -> Vec<Problem> {
        let goals: Vec<(Path, &Goal)> = self.placed_goals().collect();

        // A planner that finds a fact wanting backtracks even over a method that cannot fail.
        let facts_are_wanted = goals.iter().any(|(_, goal)| goal.achieved.is_some())
            || self.capabilities.iter().any(|capability| capability.requires.is_some());
        let guarded = self.tasks.iter().filter(|task| asks_of_facts(task)).count();

        let mut warnings = Vec::new();
        for task in self.tasks.iter() {
            let at = Path::ROOT.join("tasks").join(task.name.as_str()).join("methods");
            let backtracks = facts_are_wanted || guarded > usize::from(asks_of_facts(task));
            unreachable_methods(&task.methods, backtracks, &at, &mut warnings);
            for (index, method) in task.methods.iter().enumerate() {
                self.warn_of_list(&method.steps, method.result.as_ref(), &at.join(index), &mut warnings);
            }
        }
        for (at, goal) in &goals {
            goal.steps.iter().for_each(|steps| self.warn_of_list(steps, None, at, &mut warnings));
        }
        self.likely_slips(&goals, &mut warnings);
        self.idle_rules(&mut warnings);
        self.idle_routing(&mut warnings);
        warnings
    }

    fn warn_of_list(&self, steps: &[Step], result: Option<&Template>, at: &Path, warnings: &mut Vec<Problem>) {
        let Ok(plan) = DagPlan::from_nodes(PlanNode::from_steps(steps, self)) else { return };
        nulls::unguarded(self, &plan, result, at, warnings);
        self.rival_saves(&plan, &at.join("steps"), warnings);
        for (index, step) in steps.iter().enumerate() {
            warnings.extend(self.rival_items(step, &at.join("steps").join(index)));
        }
    }

    /// The items of a `for_each` share the facts, so a task under one cannot keep a value of its own there.
    fn rival_items(&self, step: &Step, at: &Path) -> Option<Problem> {
        let side_by_side = step.for_each.is_some() && step.parallel.is_none_or(|items| items.get() > 1);
        let task = self.tasks.get(&step.target).filter(|_| side_by_side)?;
        let key = self.reachable_steps(&task.methods).into_iter().find_map(|inner| inner.save.as_deref())?;
        let message =
            format!("the items of `{}` run side by side, and each saves to `{key}`: the slowest wins", task.name);
        Some(
            Problem::new(ProblemCode::RivalSaves, at.join("for_each"), message)
                .hint("pass the value on through `steps`, or set `parallel: 1`"),
        )
    }

    /// The steps that save to one key are in order if each follows the one before it.
    fn rival_saves(&self, plan: &DagPlan, at: &Path, warnings: &mut Vec<Problem>) {
        let (nodes, mut latest) = (plan.nodes(), HashMap::new());
        let mut budget = SEARCHED_PER_STEP * nodes.len();
        for (rank, &second) in plan.order().iter().enumerate() {
            let Some(key) = nodes[second].saves_to(self) else { continue };
            let Some((earlier, first)) = latest.insert(key, (rank, second)) else { continue };
            // Two `when`s may well exclude each other, and the ways into a `join: any` race on purpose.
            let both = |test: &dyn Fn(usize) -> bool| test(first) && test(second);
            if both(&|it| nodes[it].flow().when.is_some()) || both(&|it| plan.is_optional(it)) {
                continue;
            }
            let Some(left) = budget.checked_sub(rank - earlier) else { continue };
            budget = left;
            if !plan.precedes(first, second) {
                let (a, b) = (&nodes[first].id, &nodes[second].id);
                let message =
                    format!("`{a}` and `{b}` may run side by side, and both save to `{key}`: the slower wins");
                let place = if nodes[second].save.is_some() { at.join(second).join("save") } else { at.join(second) };
                let hint = format!("give each a `save` of its own, or make `{b}` wait for `{a}`");
                warnings.push(Problem::new(ProblemCode::RivalSaves, place, message).hint(hint));
            }
        }
    }

    fn idle_rules(&self, warnings: &mut Vec<Problem>) {
        for (index, rule) in self.policy.iter().enumerate() {
            for (key, condition) in [("deny", &rule.deny), ("hold", &rule.hold), ("allow", &rule.allow)] {
                let at = Path::ROOT.join("policy").join(index).join(key);
                let compared_with = |field: &'static str| {
                    let compared = condition.iter().flat_map(Expression::compared_texts);
                    compared.filter(move |(reference, _)| reference.to_string() == field).map(|(_, name)| name)
                };
                let ratings = Rating::ALL.map(Rating::as_str);
                warnings.extend(compared_with("action.rating").filter(|name| !ratings.contains(name)).map(|name| {
                    let message = format!("`action.rating` is never `{name}`");
                    Problem::new(ProblemCode::NeverMatches, at.clone(), message).suggest(name, ratings)
                }));
                for name in compared_with("action.capability").filter(|name| !self.may_be_capability(name)) {
                    let message = format!("`action.capability` is never `{name}`, which is no capability");
                    let warning = Problem::new(ProblemCode::NeverMatches, at.clone(), message);
                    warnings.push(match self.capability_called(name) {
                        Some(tool) => warning.hint(format!("did you mean `{}`?", tool.name)),
                        None if self.tasks.get(name).is_some() => {
                            warning.hint("it is a task, and the policy sees only the actions inside it")
                        }
                        None => warning.suggest(name, self.capabilities.names()),
                    });
                }
            }
        }
    }

    /// Until a server's tools have been listed, any name under it may be one.
    fn may_be_capability(&self, name: &str) -> bool {
        let is_listed = |server: &str| {
            self.placed_workers().any(|(_, worker)| matches!(worker, WorkerSpec::Mcp(tool) if tool.server == server))
        };
        let is_under = |server: &str| name.strip_prefix(server).is_some_and(|tool| tool.starts_with('.'));
        self.capabilities.get(name).is_some() || self.servers.names().any(|it| is_under(it) && !is_listed(it))
    }
}

/// A method after an unguarded one is reached when that one fails, so only one with nothing to do can hide it.
fn unreachable_methods(methods: &[Method], backtracks: bool, at: &Path, warnings: &mut Vec<Problem>) {
    let mut hiding: HashMap<Option<&str>, &Method> = HashMap::new();
    for (index, method) in methods.iter().enumerate() {
        let guard = method.when.as_ref().filter(|guard| constant(guard) != Some(true));
        let warn = |at, why: String| {
            Problem::new(ProblemCode::UnreachableMethod, at, format!("`{}` can never be used: {why}", method.name))
        };
        let source = guard.map(Expression::source);
        if guard.and_then(constant) == Some(false) {
            let warning = warn(at.join(index).join("when"), "its guard is always false".to_owned());
            warnings.push(warning.hint("mend the guard, or remove the method"));
        } else if let Some(Method { name, .. }) = hiding.get(&None).or_else(|| hiding.get(&source)) {
            let warning = warn(at.join(index), format!("`{name}` applies whenever it does, and cannot fail"));
            warnings.push(warning.hint(format!("put `{name}` after it, or give `{name}` a narrower `when`")));
        } else if !backtracks && method.steps.is_empty() && method.result.iter().all(|it| it.embedded().is_empty()) {
            hiding.insert(source, method);
        }
    }
}

fn asks_of_facts(task: &Task) -> bool {
    task.methods.iter().flat_map(|method| &method.when).any(|guard| guard.names(Variable::Context))
}

/// The truth of a condition that names nothing.
fn constant(condition: &Expression) -> Option<bool> {
    condition.references().next().is_none().then(|| condition.holds(&Context::default()).ok()).flatten()
}
