//! A solution in a few words: the subtasks of its top method.

use planwright_engine_api::{Scope, Stage, Variable};
use serde_json::Value;

use super::Job;
use crate::hddl::{
    Plan,
    model::{Callee, ObjectId},
    names::folded,
    plan::Visit,
    world::ground,
};

/// For a goal of several tasks, the stages are those tasks.
pub(super) fn of(job: &Job, solution: &Plan<'_>) -> Vec<Stage> {
    let methods = &solution.problem.domain.declared.methods;
    let is_one_task =
        matches!(&solution.problem.network.subtasks[..], [only] if matches!(only.callee, Callee::Task(_)));
    let (mut stages, mut depth, shown) = (Vec::<Stage>::new(), 0, 1 + usize::from(is_one_task));
    for visit in solution.walk() {
        match visit {
            Visit::Enter { task, binding, .. } => {
                if let Some(method) = task.filter(|_| depth == shown).map(|(_, method)| &methods[method]) {
                    stages.push(Stage::new(words(job, Callee::Task(method.task), ground(&method.head, binding)), 0));
                }
                depth += 1;
            }
            Visit::Act { action, arguments, binding, .. } => {
                if depth == shown {
                    stages.push(Stage::new(words(job, Callee::Action(action), ground(arguments, binding)), 0));
                }
                stages.last_mut().into_iter().for_each(|stage| stage.steps += 1);
            }
            Visit::Leave => depth -= 1,
        }
    }
    stages
}

/// As the domain's `words` have it; or else `(dispose-of poison)` as "Dispose of poison".
fn words(job: &Job, callee: Callee, arguments: impl Iterator<Item = ObjectId>) -> String {
    let (problem, spec) = (&job.situation.problem, job.definition.domains.get(&job.situation.wired.name));
    let (name, parameters) = (problem.domain.declared.name_of(callee), problem.domain.declared.parameters(callee));
    let arguments: Vec<&str> = arguments.map(|object| problem.objects.name(object)).collect();
    let template = spec.and_then(|spec| spec.words.iter().find(|(key, _)| folded(key) == folded(name)));
    let given = template.and_then(|(_, template)| {
        let params = Value::from_iter(parameters.iter().map(|it| &*it.name).zip(arguments.iter().copied()));
        template.render_text(&job.context.bind(Variable::Params, &params)).ok()
    });
    given.unwrap_or_else(|| {
        let plain = [&[name], &*arguments].concat().join(" ").replace(['-', '_'], " ");
        let (first, rest) = plain.split_at(plain.ceil_char_boundary(1));
        first.to_uppercase() + rest
    })
}
