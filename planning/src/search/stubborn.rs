//! Which actions are worth trying in a state: a strong stubborn set.
//!
//! Every plan must provide the first of the goal's conditions that does not hold. The set starts from the providers,
//! and grows by what could enable a member that cannot run and by what conflicts with one that can. The first member
//! in any plan can then be moved to its front, so independent actions are tried in one order and not in all.

use std::collections::{BTreeMap, HashSet};

use super::domain::Domain;

/// The members that can run, in written order, each with what `attempt` made of it.
///
/// `attempt` is asked about actions whose conditions hold, and answers `None` if something else is in the way.
pub(super) fn choices<T>(
    domain: &Domain<'_>,
    holds: &[bool],
    mut attempt: impl FnMut(usize) -> Option<T>,
) -> BTreeMap<usize, T> {
    let providers = |conditions: &[usize]| {
        conditions.iter().find(|&&condition| !holds[condition]).map(|&unmet| &domain.conditions[unmet].providers)
    };
    let mut pending = providers(&domain.goal).cloned().unwrap_or_default();
    let (mut members, mut choices) = (HashSet::new(), BTreeMap::new());
    // A fact brings in its writers once and its readers once, however many members share it.
    let (mut writers_in, mut readers_in) = (HashSet::new(), HashSet::new());
    while let Some(number) = pending.pop() {
        let action = &domain.actions[number];
        if action.barred.is_some() || !members.insert(number) {
            continue;
        }
        if let Some(enablers) = providers(&action.requires) {
            pending.extend(enablers);
            continue;
        }
        let mut writes = Vec::new();
        if let Some(choice) = attempt(number) {
            choices.insert(number, choice);
            writes.extend(action.capability.writes());
        }
        let touched = action.reads.iter().chain(&writes).copied().filter(|&key| writers_in.insert(key));
        pending.extend(touched.filter_map(|key| domain.keys.get(key)).flat_map(|key| &key.writers));
        let written = writes.into_iter().filter(|&key| readers_in.insert(key));
        pending.extend(written.filter_map(|key| domain.keys.get(key)).flat_map(|key| &key.readers));
    }
    choices
}
