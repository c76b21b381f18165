//! The facts that steps could write, whichever way they go.

use std::collections::HashSet;

use planwright_engine_api::{Definition, Method, Step};

pub(super) fn writable_in<'a>(methods: &'a [Method], definition: &'a Definition) -> HashSet<&'a str> {
    definition.reachable_steps(methods).into_iter().flat_map(|step| own(step, definition)).collect()
}

pub(super) fn writable_by<'a>(step: &'a Step, definition: &'a Definition) -> HashSet<&'a str> {
    let inside = definition.tasks.get(&step.target).map(|task| writable_in(&task.methods, definition));
    own(step, definition).chain(inside.into_iter().flatten()).collect()
}

/// An intent could use any capability that it is offered.
fn own<'a>(step: &'a Step, definition: &'a Definition) -> impl Iterator<Item = &'a str> {
    let offered = step.intent.iter().flat_map(|_| definition.capabilities.iter());
    let offered = offered.filter(|it| step.capabilities.as_ref().is_none_or(|scope| scope.contains(&it.name)));
    let capabilities = definition.capabilities.get(&step.target).into_iter().chain(offered);
    step.save.as_deref().into_iter().chain(capabilities.flat_map(|capability| capability.writes()))
}
