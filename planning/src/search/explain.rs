//! Why there is no plan: from the goal, back through the providers of what is lacking, to where the trail ends.

use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::IndexSet;

use super::{action::Obstacle, domain::Domain};

const MAX_REASONS: usize = 10;
const MAX_NAMES: usize = 5;

/// What was learnt on the way to finding no plan.
#[derive(Default)]
pub(super) struct Findings {
    /// For each condition, whether it ever held.
    pub(super) reached: Vec<bool>,
    /// For an action, what first stood in its way where its conditions held.
    pub(super) obstacles: HashMap<usize, Obstacle>,
    /// A search pursues one lacking condition at a time, so it has learnt nothing of those after the first.
    is_complete: bool,
}

/// A condition that never held, and who asks for it.
struct Lack {
    condition: usize,
    /// An action and the condition that it would provide; none for the goal.
    asker: Option<(usize, usize)>,
}

impl Findings {
    /// For a goal that is out of reach even if nothing that has held ever stops holding.
    pub(super) fn without_search(reached: Vec<bool>) -> Self {
        Findings { reached, obstacles: HashMap::new(), is_complete: true }
    }

    fn lacking(&self, conditions: &[usize], asker: Option<(usize, usize)>) -> Vec<Lack> {
        let lacking = conditions.iter().filter(|&&it| !self.reached[it]).map(|&condition| Lack { condition, asker });
        lacking.take(if self.is_complete { usize::MAX } else { 1 }).collect()
    }
}

pub(super) fn reasons(domain: &Domain<'_>, findings: &Findings) -> Vec<String> {
    let mut pending = VecDeque::from(findings.lacking(&domain.goal, None));
    let (mut reasons, mut followed, mut waiting) = (IndexSet::new(), HashSet::new(), IndexSet::new());
    while let Some(lack) = pending.pop_front().filter(|_| reasons.len() < MAX_REASONS) {
        if !followed.insert(lack.condition) {
            continue;
        }
        let providers = &domain.conditions[lack.condition].providers;
        if providers.is_empty() {
            reasons.insert(lack.describe(domain, "which nothing provides"));
        }
        for &provider in providers {
            let (action, name) = (&domain.actions[provider], &domain.actions[provider].capability.name);
            let further = findings.lacking(&action.requires, Some((provider, lack.condition)));
            let ending = match action.barred.as_ref().or_else(|| findings.obstacles.get(&provider)) {
                Some(obstacle) => format!("and `{name}`, which could provide it, {obstacle}"),
                None if further.is_empty() => format!("and no order of steps lets `{name}` provide it"),
                None => {
                    waiting.insert(format!("`{name}`"));
                    pending.extend(further);
                    continue;
                }
            };
            reasons.insert(lack.describe(domain, &ending));
        }
    }
    if !reasons.is_empty() {
        return reasons.into_iter().take(MAX_REASONS).collect();
    }
    vec![match waiting.is_empty() {
        true => {
            "each part of `achieved` can be made true, but no order of steps makes them all true at once".to_owned()
        }
        false => {
            let more = (waiting.len() > MAX_NAMES).then(|| "…".to_owned());
            let names = Vec::from_iter(waiting.into_iter().take(MAX_NAMES).chain(more)).join(", ");
            format!("nothing can go first: each of {names} waits for a fact that only they provide")
        }
    }]
}

impl Lack {
    fn describe(&self, domain: &Domain<'_>, ending: &str) -> String {
        let condition = &domain.conditions[self.condition].condition;
        let Some((action, purpose)) = self.asker else { return format!("the goal requires `{condition}`, {ending}") };
        let (name, purpose) = (&domain.actions[action].capability.name, &domain.conditions[purpose].condition);
        format!("for `{purpose}`, `{name}` requires `{condition}`, {ending}")
    }
}
