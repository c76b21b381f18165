//! Checks who may do a capability's work, and how one of them is chosen.

use std::collections::BTreeSet;

use super::{
    agents::{unfit_nature, unfit_share, unfit_weights},
    definition::{negative, unfit_name, zero},
    expressions::{Visible, closed},
    policy::ACTION_BEFORE_RATING,
};
use crate::{Capability, Definition, Human, Path, Problem, ProblemCode, Routing, SignalSpec, Variable, WorkerSpec};

const WORKER: [&str; 10] =
    ["name", "skills", "groups", "personality", "load", "done", "failed", "similar_done", "similar_failed", "trust"];

impl Definition {
    pub(super) fn check_team(&self, problems: &mut Vec<Problem>) {
        for member in self.team.iter() {
            let at = Path::ROOT.join("team").join(member.name.as_str());
            problems.extend(unfit_nature(member.personality.as_ref(), member.plasticity, &at));
            problems.extend(member.trust.and_then(|trust| unfit_share(trust, at.join("trust"))));
        }
        check_routing(&self.routing, &Path::ROOT.join("routing"), problems);
        for capability in self.capabilities.iter() {
            self.check_staff(capability, &Path::ROOT.join("capabilities").join(capability.name.as_str()), problems);
        }
    }

    /// A problem for each weight of a signal that is neither built in, nor declared, nor among `registered`.
    #[doc(hidden)]
    pub fn check_signals(&self, registered: &[&str]) -> Vec<Problem> {
        let of_capabilities =
            self.capabilities.iter().map(|it| (Path::ROOT.join("capabilities").join(&*it.name), &it.routing));
        let mut problems = Vec::new();
        for (at, routing) in [(Path::ROOT, &self.routing)].into_iter().chain(of_capabilities) {
            let declared = self.routing.signals.keys().chain(routing.signals.keys()).map(String::as_str);
            let known = || Routing::BUILT_IN.into_iter().chain(registered.iter().copied()).chain(declared.clone());
            problems.extend(routing.weights.keys().filter(|name| known().all(|it| it != *name)).map(|name| {
                let at = at.join("routing").join("weights").join(name.as_str());
                Problem::new(ProblemCode::UnknownKey, at, format!("there is no routing signal `{name}`"))
                    .suggest(name, known())
            }));
        }
        problems
    }

    fn check_staff(&self, capability: &Capability, at: &Path, problems: &mut Vec<Problem>) {
        let invalid = |at, message: &str| Problem::new(ProblemCode::InvalidValue, at, message);
        if capability.worker.is_some() && !capability.workers.is_empty() {
            let problem = invalid(at.join("workers"), "a capability has `worker` or `workers`, and not both");
            problems.push(problem.hint("give that worker a name, and move it into `workers`"));
        }
        let mut humans = 0;
        for (name, spec) in &capability.workers {
            let at = at.join("workers").join(name.as_str());
            problems.extend(unfit_name(name, &at));
            humans += usize::from(matches!(spec, Some(WorkerSpec::Human(_))));
            let in_groups = |human: &Human| human.levels().any(|(groups, _)| self.members(groups).contains(&name));
            problems.extend(match spec {
                Some(WorkerSpec::Wait(_)) => {
                    Some(invalid(at, "a wait cannot be one of several workers").hint("to race it, use `join: any`"))
                }
                Some(WorkerSpec::Human(_)) => (humans > 1).then(|| {
                    invalid(at, "a capability has one `human` worker at most").hint("give that one several `groups`")
                }),
                _ => capability.human().is_some_and(in_groups).then(|| {
                    invalid(at, &format!("`{name}` is also a person who may take this task")).hint("rename one")
                }),
            });
        }
        for (within, spec) in capability.declared_workers() {
            if let WorkerSpec::Human(human) = spec {
                self.check_human(human, &at.extended(&within).join("human"), problems);
            }
        }

        problems.extend(capability.demands.iter().flat_map(|demands| unfit_weights(demands, at.join("demands"))));
        check_routing(&capability.routing, &at.join("routing"), problems);
    }

    fn check_human(&self, human: &Human, at: &Path, problems: &mut Vec<Problem>) {
        let known: BTreeSet<&str> = self.team.iter().flat_map(|member| &member.groups).map(String::as_str).collect();
        for (level, (groups, deadline)) in human.levels().enumerate() {
            let at = level.checked_sub(1).map_or_else(|| at.clone(), |index| at.join("escalate").join(index));
            for (index, group) in groups.iter().enumerate().filter(|(_, group)| !known.contains(group.as_str())) {
                let message = format!("nobody of the `team` is in the group `{group}`");
                let problem = Problem::new(ProblemCode::InvalidValue, at.join("groups").join(index), message);
                problems.push(match known.is_empty() {
                    true => problem.hint(format!("add `team: {{ NAME: {{ groups: [{group}] }} }}`")),
                    false => problem.suggest(group, known.iter().copied()),
                });
            }
            let missing = |message| Problem::new(ProblemCode::MissingKey, at.clone(), message);
            if groups.is_empty() && !human.escalate.is_empty() {
                problems.push(missing("a task escalates from some groups to others").hint("name these in `groups`"));
            }
            match deadline {
                None if level < human.escalate.len() => {
                    problems
                        .push(missing("with no deadline here, the task would never escalate").hint("add `deadline`"));
                }
                Some(deadline) if deadline.duration().is_zero() => {
                    problems.push(zero(at.join("deadline"), "nobody could answer in time"));
                }
                _ => {}
            }
        }
    }
}

fn check_routing(routing: &Routing, at: &Path, problems: &mut Vec<Problem>) {
    let weights = routing.weights.iter();
    problems.extend(weights.filter_map(|(name, weight)| negative(*weight, at.join("weights").join(name.as_str()))));
    if routing.effective_window().duration().is_zero() {
        problems.push(zero(at.join("window"), "no outcome would ever count"));
    }
    let (action, worker) = (closed(ACTION_BEFORE_RATING.into_iter().chain(["rating"])), closed(WORKER));
    let visible = Visible::default().with(Variable::Action, Some(&action)).with(Variable::Worker, Some(&worker));
    for (name, SignalSpec { exclude, escalate, score, .. }) in &routing.signals {
        let at = at.join("signals").join(name.as_str());
        if Routing::BUILT_IN.contains(&name.as_str()) {
            let problem = Problem::new(ProblemCode::DuplicateName, at.clone(), format!("`{name}` is built in"));
            problems.push(problem.hint("give this one another name; a weight of 0 turns that one off"));
        }
        let parts = [("exclude", exclude), ("escalate", escalate), ("score", score)];
        if parts.iter().all(|(_, part)| part.is_none()) {
            let problem = Problem::new(ProblemCode::MissingKey, at.clone(), format!("`{name}` has nothing to say"));
            problems.push(problem.hint("give it `score`, `exclude` or `escalate`"));
        }
        for (key, part) in parts {
            part.iter().for_each(|part| visible.check(part, &at.join(key), problems));
        }
    }
}
