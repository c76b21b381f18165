//! Settings of routing and of human tasks that change nothing.

use crate::{Capability, Definition, Path, Problem, ProblemCode, Routing};

impl Definition {
    pub(super) fn idle_routing(&self, warnings: &mut Vec<Problem>) {
        for capability in self.capabilities.iter() {
            self.idle_settings(capability, &Path::ROOT.join("capabilities").join(capability.name.as_str()), warnings);
        }
        let heeds_trust = |routing: Routing| routing.effective_weight("trust") > 0.0 || !routing.signals.is_empty();
        if !self.capabilities.iter().any(|capability| heeds_trust(self.routing_of(capability))) {
            warnings.extend(self.team.iter().find(|member| member.trust.is_some()).map(|member| {
                let at = Path::ROOT.join("team").join(member.name.as_str()).join("trust");
                Problem::new(ProblemCode::NoEffect, at, "the signal `trust` has no weight, so trust decides nothing")
                    .hint("add `routing: { weights: { trust: 1 } }`")
            }));
        }
    }

    fn idle_settings(&self, capability: &Capability, at: &Path, warnings: &mut Vec<Problem>) {
        let Capability { skills, demands, routing, timeout, workers, .. } = capability;
        let idle = |at, message: String| Problem::new(ProblemCode::NoEffect, at, message);
        // With no worker at all, a program may yet give it several.
        if capability.worker.is_some() && !capability.is_routed() {
            let set = [
                ("skills", !skills.is_empty()),
                ("demands", demands.is_some()),
                ("routing", *routing != Routing::new()),
            ];
            warnings.extend(set.into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| {
                idle(
                    at.join(key),
                    format!("`{}` has nobody to choose among, so its `{key}` decide nothing", capability.name),
                )
                .hint("give it several `workers`, or give its `human` some `groups`")
            }));
        }
        if !skills.is_empty() && self.routing_of(capability).effective_weight("skills") > 0.0 {
            let candidates = self.candidates(capability).into_iter();
            warnings.extend(candidates.filter(|name| self.team.get(name).is_none()).map(|name| {
                let message = format!("`{name}` is not in the `team`, so it has no skills, and is always excluded");
                idle(at.join("workers").join(name.as_str()), message).suggest(name, self.team.names())
            }));
        }
        let deadline = capability.human().filter(|_| workers.is_empty()).and_then(|human| human.deadline);
        if let Some((timeout, deadline)) = timeout.zip(deadline).filter(|(timeout, deadline)| timeout < deadline) {
            let message = format!("the task times out after {timeout}, so its deadline of {deadline} never comes");
            warnings.push(idle(at.join("timeout"), message).hint("remove `timeout`, or make it longer"));
        }
    }
}
