//! Steps that count themselves, so that the output of a plan shows how many of them ran.

use planwright_runtime::{Capability, EngineBuilder, Step};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Link {
    pub(super) count: u32,
}

/// Adds the capability `pass`, which does nothing but answer the next count. It is not repeatable.
pub(super) fn with_pass(builder: EngineBuilder) -> EngineBuilder {
    builder.capability(Capability::new("pass", "Pass the count on."), async |link: Link| Ok(link.count + 1))
}

/// The steps `s0`, `s1` and so on, each of which is given the output of the one before as its `count`.
pub(super) fn chain(capability: &str, steps: u32) -> impl Iterator<Item = Step> {
    (0..steps).map(move |index| Step::new(capability).id(format!("s{index}")).with("count", count_before(index)))
}

pub(super) fn count_before(index: u32) -> String {
    index.checked_sub(1).map_or("${0}".to_owned(), |previous| format!("${{steps.s{previous}}}"))
}
