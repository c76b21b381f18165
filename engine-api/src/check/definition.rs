//! Checks a whole definition.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    agents::{unfit_abandon, unfit_weights},
    expressions::Visible,
    workers::{check_queue, check_worker},
};
use crate::{
    AgentDescriptor, Capability, CapabilityName, Catalog, Context, Definition, Excess, Goal, Path, PlanCheck, Problem,
    ProblemCode, Schema, StrategyId, TaskName, Variable, schema::Types,
};

impl Definition {
    /// Every problem of the definition and of the plans written in it.
    pub fn check(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        self.check_names(&mut problems);
        self.check_settings(&mut problems);
        self.check_models(&mut problems);
        self.check_agents(&mut problems);
        self.check_servers(&mut problems);
        self.check_team(&mut problems);
        self.check_reviewed(&mut problems);
        for capability in self.capabilities.iter() {
            check_capability(
                capability,
                &Path::ROOT.join("capabilities").join(capability.name.as_str()),
                &mut problems,
            );
        }
        for task in self.tasks.iter() {
            let at = Path::ROOT.join("tasks").join(task.name.as_str());
            if task.methods.is_empty() {
                let problem =
                    Problem::new(ProblemCode::MissingKey, at.clone(), format!("`{}` has no methods", task.name));
                problems.push(problem.hint("add `methods`, each with a `name` and `steps`"));
            }
            PlanCheck::new(self).methods(&task.methods, &at, &mut problems);
        }
        for domain in self.domains.iter() {
            let at = Path::ROOT.join("domains").join(domain.name.as_str()).join("words");
            let visible = Visible::default().with(Variable::Params, None);
            domain
                .words
                .iter()
                .for_each(|(task, it)| visible.check_template(it, &at.join(task.as_str()), &mut problems));
        }
        let constants = self.constants();
        for (at, goal) in self.placed_goals() {
            self.check_goal(goal, &constants, &at, &mut problems);
        }
        self.check_policy(&mut problems);
        problems
    }

    /// A problem for each strategy that the definition names and that is not among `known`.
    #[doc(hidden)]
    pub fn check_strategies(&self, known: &[StrategyId]) -> Vec<Problem> {
        let of_goals = self.placed_goals().map(|(at, goal)| (at, &goal.strategy));
        let lists = [(Path::ROOT, &self.strategy)].into_iter().chain(of_goals);
        let named =
            lists.flat_map(|(at, ids)| ids.iter().enumerate().map(move |(n, id)| (at.join("strategy").join(n), id)));
        let problem = |(at, id): (Path, &StrategyId)| {
            Problem::new(ProblemCode::UnknownStrategy, at, format!("there is no strategy `{id}`"))
                .suggest(id, known.iter().map(StrategyId::as_str))
        };
        named.filter(|(_, id)| !known.contains(id)).map(problem).collect()
    }

    /// The goals of every agent, each with its path, for a strategy that has problems to report.
    #[doc(hidden)]
    pub fn placed_goals(&self) -> impl Iterator<Item = (Path, &Goal)> {
        let of_agents =
            self.agents.iter().map(|agent| (Path::ROOT.join("agents").join(agent.name.as_str()), &agent.goals));
        [(Path::ROOT, &self.goals)]
            .into_iter()
            .chain(of_agents)
            .flat_map(|(at, goals)| goals.iter().map(move |goal| (at.join("goals").join(goal.name.as_str()), &**goal)))
    }

    /// The facts that an effect or a `save` writes.
    #[doc(hidden)]
    pub fn written_facts(&self) -> HashSet<&str> {
        let in_tasks = self.tasks.iter().flat_map(|task| &task.methods).map(|method| &method.steps);
        let in_goals = self.placed_goals().filter_map(|(_, goal)| goal.steps.as_ref());
        let saved = in_tasks.chain(in_goals).flat_map(|steps| steps.iter()).filter_map(|step| step.save.as_deref());
        saved.chain(self.capabilities.iter().flat_map(|capability| capability.writes())).collect()
    }

    /// The starting facts that no effect, no `save` and no HDDL action can change. An observation or an insight can
    /// change any.
    fn constants(&self) -> Context {
        if self.agents.iter().any(|agent| agent.ticks || agent.reflection.is_some()) {
            return Context::default();
        }
        let changed = self.written_facts();
        let has_hddl = self.placed_goals().any(|(_, goal)| goal.hddl.is_some());
        let may_be_relation = |value: &Value| has_hddl && (value.is_array() || value.is_boolean());
        let kept =
            self.context.iter().filter(|(key, value)| !changed.contains(key.as_str()) && !may_be_relation(value));
        kept.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    fn check_names(&self, problems: &mut Vec<Problem>) {
        check_catalog(&self.capabilities, &Path::ROOT.join("capabilities"), problems);
        check_catalog(&self.tasks, &Path::ROOT.join("tasks"), problems);
        check_catalog(&self.domains, &Path::ROOT.join("domains"), problems);
        check_catalog(&self.servers, &Path::ROOT.join("servers"), problems);
        check_catalog(&self.models, &Path::ROOT.join("models"), problems);
        check_catalog(&self.team, &Path::ROOT.join("team"), problems);
        check_catalog(&self.classifiers, &Path::ROOT.join("classifiers"), problems);
        check_catalog(&self.goals, &Path::ROOT.join("goals"), problems);
        check_catalog(&self.agents, &Path::ROOT.join("agents"), problems);
        for agent in self.agents.iter() {
            let at = Path::ROOT.join("agents").join(agent.name.as_str()).join("goals");
            check_catalog(&agent.goals, &at, problems);
            if agent.name == AgentDescriptor::DEFAULT {
                let twice = agent.goals.names().filter(|name| self.goals.get(name).is_some());
                problems.extend(twice.map(|name| named_twice(name, at.join(name))));
            }
        }
        for name in self.tasks.names().filter(|name| self.capabilities.get(name).is_some()) {
            let message = format!("`{name}` is both a capability and a task");
            let problem = Problem::new(ProblemCode::DuplicateName, Path::ROOT.join("tasks").join(name), message);
            problems.push(problem.hint("rename one, so that `do` can tell them apart"));
        }
    }

    fn check_settings(&self, problems: &mut Vec<Problem>) {
        let limits = Path::ROOT.join("limits");
        if self.limits.parallel == 0 {
            problems.push(zero(limits.join("parallel"), "no step could ever run"));
        }
        if self.limits.planning_timeout.duration().is_zero() {
            problems.push(zero(limits.join("planning_timeout"), "no goal could ever be planned"));
        }
        for (key, excess) in self.context.iter().filter_map(|(key, value)| Some((key, Excess::of(value)?))) {
            let message = format!("`{key}` {excess}");
            let problem =
                Problem::new(ProblemCode::InvalidValue, Path::ROOT.join("context").join(key.as_str()), message);
            problems.push(problem.hint(match excess {
                Excess::Depth => "flatten it, or give it as text",
                _ => "keep large data in a file of its own, for a worker to read",
            }));
        }
    }

    pub(super) fn check_goal(&self, goal: &Goal, constants: &Context, at: &Path, problems: &mut Vec<Problem>) {
        let name = &goal.name;
        if goal.steps.is_some() && goal.task.is_some() {
            let problem = Problem::new(
                ProblemCode::InvalidValue,
                at.join("task"),
                format!("`{name}` has both `steps` and `task`"),
            );
            problems.push(problem.hint("keep one; a step can `do` a task"));
        }
        if goal.steps.as_ref().is_some_and(|steps| steps.is_empty()) {
            let problem = Problem::new(ProblemCode::MissingKey, at.join("steps"), format!("`{name}` has no steps"));
            problems.push(problem.hint("add a step such as `{ do: NAME }`"));
        }
        let says_how = goal.is_written() || goal.hddl.is_some();
        if !says_how && goal.description.is_empty() && goal.achieved.is_none() && goal.strategy.is_empty() {
            let problem =
                Problem::new(ProblemCode::MissingKey, at.clone(), format!("`{name}` does not say what it wants"));
            problems.push(problem.hint("give it `steps`, a `task`, a `description` or `achieved`"));
        }
        problems.extend(goal.task.as_ref().and_then(|task| unknown_task(self, task, &at.join("task"))));
        problems.extend(unknown_capabilities(self, goal.capabilities.as_deref(), at));
        problems.extend(goal.demands.iter().flat_map(|demands| unfit_weights(demands, at.join("demands"))));
        problems.extend(unfit_abandon(goal.abandon, at));
        Visible::default().check_map(&goal.with, &at.join("with"), problems);
        goal.achieved.iter().for_each(|achieved| Visible::default().check(achieved, &at.join("achieved"), problems));
        if let Some(hddl) = &goal.hddl {
            let (visible, at) = (Visible::default().with(Variable::Params, None), at.join("hddl"));
            visible.check_template(&hddl.tasks, &at.join("tasks"), problems);
            hddl.goal.iter().for_each(|facts| visible.check_template(facts, &at.join("goal"), problems));
        }
        if let Some(steps) = &goal.steps {
            PlanCheck::new(self).goal(goal).constants(constants).written(steps, None, at, problems);
        }
    }
}

fn check_capability(capability: &Capability, at: &Path, problems: &mut Vec<Problem>) {
    let input = sound_schema(capability.input.as_ref(), &at.join("input"), problems);
    let output = sound_schema(capability.output.as_ref(), &at.join("output"), problems);
    if input.is_some_and(|schema| !schema.shape().types().overlap(Types::OBJECT)) {
        let message = format!("the input of `{}` can never fit its schema", capability.name);
        let problem = Problem::new(ProblemCode::InvalidSchema, at.join("input").join("type"), message);
        problems.push(problem.hint("an input is always an object: describe its keys under `properties`"));
    }
    if capability.effective_timeout().duration().is_zero() {
        problems.push(zero(at.join("timeout"), "every attempt would time out"));
    }
    problems.extend(capability.cost.and_then(|cost| negative(cost, at.join("cost"))));
    problems.extend(check_queue(capability, at.join("queue")));
    Visible::default().check_map(&capability.with, &at.join("with"), problems);

    let before = Visible::default().with(Variable::Input, input);
    capability.requires.iter().for_each(|requires| before.check(requires, &at.join("requires"), problems));
    for (within, worker) in capability.declared_workers() {
        check_worker(worker, &before, &at.extended(&within), problems);
    }
    for (index, skill) in capability.skills.iter().enumerate() {
        before.check_template(skill, &at.join("skills").join(index), problems);
    }
    capability.recall.iter().for_each(|cue| before.check_template(cue, &at.join("recall"), problems));

    let after = before.with(Variable::Output, output);
    after.check_map(&capability.effects, &at.join("effects"), problems);
    capability
        .remember
        .iter()
        .for_each(|it| after.check_template(&it.text, &at.join("remember").join("text"), problems));
    let with_state = after.with(Variable::State, None);
    capability.keeps.iter().for_each(|keeps| with_state.check_template(keeps, &at.join("keeps"), problems));
}

fn sound_schema<'a>(schema: Option<&'a Schema>, at: &Path, problems: &mut Vec<Problem>) -> Option<&'a Schema> {
    let Some(fault) = schema?.fault() else { return schema };
    let message = format!("this is not a valid JSON Schema: {}", fault.message);
    let hint = "a schema looks like `{ type: object, required: [n], properties: { n: { type: integer } } }`";
    problems.push(Problem::new(ProblemCode::InvalidSchema, at.extended(&fault.path), message).hint(hint));
    None
}

fn check_catalog<T>(catalog: &Catalog<T>, at: &Path, problems: &mut Vec<Problem>) {
    problems.extend(catalog.names().filter_map(|name| unfit_name(name, &at.join(name))));
    problems.extend(catalog.repeated().iter().map(|name| named_twice(name, at.join(name.as_str()))));
}

pub(super) fn unfit_name(name: &str, at: &Path) -> Option<Problem> {
    (name.is_empty() || name.contains(|c: char| c == '/' || c.is_control())).then(|| {
        Problem::new(ProblemCode::InvalidValue, at.clone(), format!("{name:?} cannot be a name"))
            .hint("a name is not empty, and has no `/` and no control character")
    })
}

/// The problems of the key `capabilities` under `at`.
pub(super) fn unknown_capabilities(
    definition: &Definition,
    names: Option<&[CapabilityName]>,
    at: &Path,
) -> Vec<Problem> {
    let unknown =
        names.into_iter().flatten().enumerate().filter(|(_, name)| definition.capabilities.get(name).is_none());
    let problems = unknown.map(|(index, name)| {
        let message = format!("there is no capability `{name}`");
        Problem::new(ProblemCode::UnknownCapability, at.join("capabilities").join(index), message)
            .suggest(name, definition.capabilities.names())
    });
    problems.collect()
}

pub(super) fn unknown_task(definition: &Definition, name: &TaskName, at: &Path) -> Option<Problem> {
    definition.tasks.get(name).is_none().then(|| {
        let problem = Problem::new(ProblemCode::UnknownTask, at.clone(), format!("there is no task `{name}`"));
        match definition.capabilities.get(name) {
            Some(_) => problem.hint(format!("it is a capability: write `steps: [{{ do: {name} }}]`")),
            None => problem.suggest(name, definition.tasks.names()),
        }
    })
}

fn named_twice(name: &str, at: Path) -> Problem {
    Problem::new(ProblemCode::DuplicateName, at, format!("`{name}` is declared twice")).hint("rename or remove one")
}

pub(super) fn negative(number: f64, at: Path) -> Option<Problem> {
    let problem = || Problem::new(ProblemCode::InvalidValue, at, format!("this cannot be {number}"));
    (!number.is_finite() || number < 0.0).then(|| problem().hint("use zero or more"))
}

pub(super) fn zero(at: Path, consequence: &str) -> Problem {
    Problem::new(ProblemCode::InvalidValue, at, format!("with zero here, {consequence}")).hint("use a value above zero")
}
