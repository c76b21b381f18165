//! What a plan would do, apart from how it is written.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use crate::{DagPlan, Expression, Flow};

/// Equal for plans that use the same capabilities with the same inputs in the same order, whatever their ids, their
/// written order, the order of their keys, and the edges that other edges imply.
///
/// It is for comparing plans within one process, and is never stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Likeness(Vec<u64>);

impl Likeness {
    /// Of a whole plan.
    pub fn of(plan: &DagPlan) -> Likeness {
        Likeness::of_part(plan, |_| true)
    }

    /// Of the steps at the positions that `keep` picks, as if they were a plan. They know the others by id.
    #[doc(hidden)]
    pub fn of_part(plan: &DagPlan, keep: impl Fn(usize) -> bool) -> Likeness {
        let mut digests: HashMap<&str, u64> = HashMap::new();
        for &position in plan.order().iter().filter(|&&position| keep(position)) {
            let node = &plan.nodes()[position];
            let before: Vec<usize> = plan.dependencies(position).iter().copied().filter(|&it| keep(it)).collect();
            let direct = before.iter().filter(|&&it| !before.iter().any(|&other| plan.precedes(it, other)));
            let mut awaited: Vec<u64> = direct.map(|&it| digests[plan.nodes()[it].id.as_str()]).collect();
            awaited.sort_unstable();

            let mut hasher = DefaultHasher::new();
            (node.target(), &node.save, awaited).hash(&mut hasher);
            let rename = |id: &str| digests.get(id).map_or_else(|| id.to_owned(), u64::to_string);
            node.with.canonical(&rename).hash(&mut hasher);
            let Flow { when, join, for_each, repeat, .. } = node.flow();
            let templates = for_each.iter().chain(node.intent().map(|intent| &intent.words));
            templates.for_each(|template| template.canonical(&rename).hash(&mut hasher));
            (when.as_ref().map(Expression::source), join, repeat.as_ref().map(|it| (it.until.source(), it.max)))
                .hash(&mut hasher);
            node.intent().map(|intent| (&intent.capabilities, intent.max_turns)).hash(&mut hasher);
            digests.insert(&node.id, hasher.finish());
        }
        let mut digests: Vec<u64> = digests.into_values().collect();
        digests.sort_unstable();
        Likeness(digests)
    }
}
