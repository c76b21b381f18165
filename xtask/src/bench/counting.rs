//! Steps that count themselves, so that the output of a plan shows how many of them ran.

use planwright_runtime::{Capability, Definition, Engine, EngineBuilder, Goal, Repeat, Step};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Link {
    pub(super) count: u32,
}

/// An engine whose every case has one goal, with these steps.
pub(super) fn planned(steps: impl IntoIterator<Item = Step>) -> EngineBuilder {
    Engine::builder().definition(Definition::new("bench").goal(Goal::new("count", "Count the steps.").steps(steps)))
}

/// Adds the capability `pass`, which does nothing but answer the next count. It is not repeatable.
pub(super) fn with_pass(builder: EngineBuilder) -> EngineBuilder {
    builder.capability(Capability::new("pass", "Pass the count on."), async |link: Link| Ok(link.count + 1))
}

/// The steps `s0`, `s1` and so on, each of which is given the output of the one before as its `count`.
pub(super) fn chain(capability: &str, steps: u32) -> impl Iterator<Item = Step> {
    (0..steps).map(move |index| Step::new(capability).id(format!("s{index}")).with("count", count_before(index)))
}

/// One step whose passes count as those of a [`chain`] do.
pub(super) fn repeated(capability: &str, passes: u32) -> Step {
    let step = Step::new(capability).with("count", "${iteration == 0 ? 0 : previous}");
    step.repeat(Repeat::until(format!("output == {passes}"), passes))
}

pub(super) fn count_before(index: u32) -> String {
    index.checked_sub(1).map_or("${0}".to_owned(), |previous| format!("${{steps.s{previous}}}"))
}
