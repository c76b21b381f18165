//! What a plan may not use, and when a new plan is no change.

use std::collections::HashMap;

use planwright_common_spi::DecompositionRequest;
use planwright_engine_api::{AdaptationContext, Context, Expansion, Goal, PlanNode};
use serde_json::Value;

use super::situation::Situation;
use crate::past::Failure;

/// Forbids the actions that the goal may not use and the calls that have failed, and says in words which those are.
///
/// A call is a capability with its input, so it rules out every action that would make it again.
pub(super) fn restrict(situation: &mut Situation, goal: &Goal, failures: &[Failure<'_>]) -> Vec<String> {
    let Situation { wired, problem, .. } = situation;
    let actions = &wired.compiled.domain.declared.actions;
    let mut hindrances = Vec::new();
    for (action, capability) in wired.actions() {
        let name = actions.name(action);
        if !goal.may_use(capability) {
            problem.forbidden.push((action, None));
            hindrances.push(format!("`{name}` was left out, since the goal may not use `{capability}`"));
            continue;
        }
        for Failure { input, .. } in failures.iter().filter(|it| *capability == it.capability && it.is_to_blame()) {
            let parameters = actions[action].parameters.iter();
            let names: Option<Vec<&str>> = parameters.map(|parameter| input.get(&*parameter.name)?.as_str()).collect();
            let call = match names {
                // An object that no longer exists is in no plan anyway.
                Some(names) if problem.forbid(name, names.iter().copied()).is_ok() => [&[name], &*names].concat(),
                // With no input on record, any call may be the one that failed.
                None if input.is_null() && problem.forbid_all(name).is_ok() => vec![name],
                _ => continue,
            };
            hindrances.push(format!("`{}` was left out, since it has failed", call.join(" ")));
        }
    }
    hindrances
}

/// Whether nothing has gone wrong, what remains of the plan can still run, and the new plan would do just that.
pub(super) fn keeps(new: &Expansion, request: &DecompositionRequest, adaptation: &AdaptationContext) -> bool {
    let AdaptationContext { plan, cause, completed, .. } = adaptation;
    if cause.is_setback() {
        return false;
    }
    let DecompositionRequest { definition, context, .. } = request;
    let completed: HashMap<_, _> = completed.iter().map(|done| (&done.step, done)).collect();
    let remaining = plan.order().iter().map(|&it| &plan.nodes()[it]).filter(|node| !completed.contains_key(&node.id));

    let input = |node: &PlanNode| node.input(definition).predict(context).value;
    let mut owed = tally(remaining.clone().map(|node| (node.target(), input(node))));
    let mut done = tally(completed.values().map(|done| (done.target.as_str(), Value::clone(&done.input))));
    let is_accounted_for = |node: &'_ PlanNode| {
        let call = (node.target().to_owned(), input(node));
        // The tasks are planned from their start, so they may bring up again what is done and still stands.
        let stands = || node.gives.iter().all(|fact| context.agrees_with(fact));
        take(&mut owed, &call) || (stands() && (node.is_bookkeeping() || take(&mut done, &call)))
    };
    new.nodes().iter().all(is_accounted_for) && owed.values().all(|&left| left == 0) && can_run(remaining, context)
}

/// How many there are of each call.
type Tally = HashMap<(String, Value), usize>;

fn tally<'a>(calls: impl Iterator<Item = (&'a str, Value)>) -> Tally {
    let mut tally = Tally::new();
    calls.for_each(|(target, input)| *tally.entry((target.to_owned(), input)).or_default() += 1);
    tally
}

fn take(tally: &mut Tally, call: &(String, Value)) -> bool {
    tally.get_mut(call).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
}

fn can_run<'a>(mut steps: impl Iterator<Item = &'a PlanNode>, context: &Context) -> bool {
    let mut context = context.clone();
    steps.all(|step| {
        let is_ready = step.needs.iter().all(|fact| context.agrees_with(fact));
        step.gives.iter().for_each(|fact| context.establish(fact));
        is_ready
    })
}
