//! Who may do a capability's work.

use crate::{Capability, Definition, Human, Path, WorkerName, WorkerSpec};

impl Capability {
    /// Each worker that it declares, with its path inside the capability.
    #[doc(hidden)]
    pub fn declared_workers(&self) -> impl Iterator<Item = (Path, &WorkerSpec)> {
        let named = self.workers.iter().filter_map(|(name, spec)| Some((name, spec.as_ref()?)));
        let named = named.map(|(name, spec)| (Path::ROOT.join("workers").join(name.as_str()), spec));
        self.worker.iter().map(|spec| (Path::ROOT.join("worker"), spec)).chain(named)
    }

    /// Its `human` worker, if it has one.
    pub fn human(&self) -> Option<&Human> {
        self.worker.iter().chain(self.workers.values().flatten()).find_map(|spec| match spec {
            WorkerSpec::Human(human) => Some(human),
            _ => None,
        })
    }

    /// Whether routing chooses who does each of its actions.
    pub fn is_routed(&self) -> bool {
        !self.workers.is_empty() || self.human().is_some_and(|human| !human.groups.is_empty())
    }

    /// The worker that an action has, if routing has given it to the one of that name, or to none. A person of the team
    /// has the `human` one.
    pub fn worker_of(&self, name: Option<&WorkerName>) -> Option<&WorkerSpec> {
        match name.and_then(|name| self.workers.get(name)) {
            Some(named) => named.as_ref(),
            None => {
                self.worker.as_ref().or(self.workers.values().flatten().find(|it| matches!(it, WorkerSpec::Human(_))))
            }
        }
    }
}

impl Definition {
    /// Those whom routing chooses among, in written order. A `human` worker with groups stands for their members.
    pub fn candidates<'a>(&'a self, capability: &'a Capability) -> Vec<&'a WorkerName> {
        let members = |spec: Option<&'a WorkerSpec>| match spec {
            Some(WorkerSpec::Human(human)) if !human.groups.is_empty() => Some(self.members(&human.groups)),
            _ => None,
        };
        let named = capability.workers.iter().flat_map(|(name, spec)| members(spec.as_ref()).unwrap_or(vec![name]));
        members(capability.worker.as_ref()).into_iter().flatten().chain(named).collect()
    }

    /// Those of the team who are in any of these groups, in written order.
    pub fn members(&self, groups: &[String]) -> Vec<&WorkerName> {
        self.team.iter().filter(|member| member.is_in(groups)).map(|member| &member.name).collect()
    }
}
