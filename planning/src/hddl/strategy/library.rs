//! Domains by name: compiled once, and joined to a definition's capabilities and context keys.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex, PoisonError},
};

use indexmap::{IndexMap, IndexSet};
use planwright_engine_api::{CapabilityName, Definition, DomainName, HddlGoal, Path, Position, Problem, ProblemCode};

use crate::hddl::{
    Domain, Fault,
    model::{ActionId, Id, PredicateId, TypeId},
    names::folded,
};

/// The domains that were given in code, and those of definitions that were used last.
#[derive(Clone, Debug, Default)]
pub(super) struct Library {
    given: IndexMap<DomainName, Arc<Compiled>>,
    recent: Arc<Mutex<Recent>>,
}

/// By their texts, the one that was used last first.
type Recent = VecDeque<(Arc<str>, Arc<Compiled>)>;

/// What follows from a domain's text alone.
#[derive(Debug)]
pub(super) struct Compiled {
    pub(super) domain: Domain,
    /// By each spelling of a context key, in lower case.
    meanings: HashMap<Box<str>, Meaning>,
    /// For each predicate, the key that gets its facts where the context has none.
    pub(super) default_keys: Vec<Arc<str>>,
}

/// What a key of the context stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Predicate(PredicateId),
    Type(TypeId),
}

/// A domain as one definition uses it.
pub(super) struct Wired {
    pub(super) name: DomainName,
    pub(super) compiled: Arc<Compiled>,
    /// For each action its capability, or none if it is bookkeeping.
    capabilities: Vec<Option<CapabilityName>>,
}

impl Library {
    const KEPT: usize = 32;

    pub(super) fn give(&mut self, name: DomainName, domain: Domain) {
        self.given.insert(name, Arc::new(Compiled::new(domain)));
    }

    pub(super) fn names<'a>(&'a self, definition: &'a Definition) -> IndexSet<&'a str> {
        definition.domains.names().chain(self.given.keys().map(DomainName::as_str)).collect()
    }

    pub(super) fn of_goal(&self, hddl: &HddlGoal, definition: &Definition) -> Result<Wired, Problem> {
        self.wire(self.name_for(hddl, definition)?, definition)
    }

    /// The domain that a goal names, or else the only one. The problem has no path, since the goal's is not known here.
    pub(super) fn name_for<'a>(&'a self, hddl: &'a HddlGoal, definition: &'a Definition) -> Result<&'a str, Problem> {
        let names = self.names(definition);
        match (&hddl.domain, names.len()) {
            (Some(name), _) if names.contains(name.as_str()) => Ok(name),
            (Some(name), _) => {
                let message = format!("there is no domain `{name}`");
                Err(Problem::new(ProblemCode::UnknownDomain, Path::ROOT, message).suggest(name, names))
            }
            (None, 1) => Ok(names[0]),
            (None, 0) => Err(Problem::new(ProblemCode::UnknownDomain, Path::ROOT, "there is no domain to plan with")
                .hint("add one, as in `domains: { NAME: { file: domain.hddl } }`")),
            (None, _) => {
                let message = "there are several domains, and `domain` does not say which";
                Err(Problem::new(ProblemCode::MissingKey, Path::ROOT, message).suggest("", names))
            }
        }
    }

    pub(super) fn wire(&self, name: &str, definition: &Definition) -> Result<Wired, Problem> {
        let spec = definition.domains.get(name);
        let at = || Path::ROOT.join("domains").join(name).join("text");
        let compiled = match (self.given.get(name), spec.and_then(|spec| spec.text.as_ref())) {
            (Some(given), _) => Arc::clone(given),
            (None, Some(text)) => self.compile(text).map_err(|fault| faulty(&fault, at()))?,
            (None, None) => {
                let problem = Problem::new(ProblemCode::MissingKey, at(), format!("the domain `{name}` has no text"));
                return Err(problem.hint("add `file` or `text`; in Rust, give the text, as from `include_str!`"));
            }
        };
        let actions = &compiled.domain.declared.actions;
        let mut capabilities = Vec::from_iter(actions.names().map(|own| Some(own.into())));
        for (action, capability) in spec.iter().flat_map(|spec| &spec.actions) {
            if let Some(action) = actions.get(action) {
                capabilities[action.index()].clone_from(capability);
            }
        }
        Ok(Wired { name: name.into(), compiled, capabilities })
    }

    /// The cases of one engine share their text, so as a rule a lookup compares only pointers.
    fn compile(&self, text: &Arc<str>) -> Result<Arc<Compiled>, Fault> {
        // Compiling under the lock keeps the goals that are planned side by side from each doing it.
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent.iter().position(|(known, _)| Arc::ptr_eq(known, text) || known == text);
        let compiled = match known.and_then(|position| recent.remove(position)) {
            Some((_, compiled)) => compiled,
            None => Arc::new(Compiled::new(Domain::parse(text)?)),
        };
        recent.push_front((Arc::clone(text), Arc::clone(&compiled)));
        recent.truncate(Library::KEPT);
        Ok(compiled)
    }
}

fn faulty(fault: &Fault, at: Path) -> Problem {
    super::check::with_hint(ProblemCode::InvalidDomain, at, &fault.message, "docs/hddl.md lists what a domain may hold")
        .position(Position::new(fault.line, fault.column))
}

impl Compiled {
    fn new(domain: Domain) -> Self {
        let (predicates, types) = (&domain.declared.predicates, &domain.declared.types.names);
        let of_predicates = predicates.iter().map(|(id, _)| (predicates.name(id), Meaning::Predicate(id)));
        let of_types = types.iter().map(|(id, _)| (types.name(id), Meaning::Type(id)));
        // The first claim to a spelling stands: a predicate's before a type's, and a name as it is before one with `_`.
        let mut meanings = HashMap::new();
        for names in [Vec::from_iter(of_predicates), Vec::from_iter(of_types)] {
            let as_written = names.iter().map(|&(name, meaning)| (folded(name).into_owned(), meaning));
            let for_cel = names.iter().map(|&(name, meaning)| (folded(name).replace('-', "_"), meaning));
            as_written.chain(for_cel).for_each(|(key, meaning)| _ = meanings.entry(key.into()).or_insert(meaning));
        }
        let default_key = |(id, _)| {
            let (name, for_cel) = (predicates.name(id), predicates.name(id).replace('-', "_"));
            Arc::from(if meanings.get(&*folded(&for_cel)) == Some(&Meaning::Predicate(id)) { &for_cel } else { name })
        };
        Compiled { default_keys: predicates.iter().map(default_key).collect(), meanings, domain }
    }

    pub(super) fn meaning(&self, key: &str) -> Option<Meaning> {
        self.meanings.get(&*folded(key)).copied()
    }
}

impl Wired {
    /// None for bookkeeping.
    pub(super) fn capability(&self, action: ActionId) -> Option<&CapabilityName> {
        self.capabilities[action.index()].as_ref()
    }

    /// The actions that are not bookkeeping.
    pub(super) fn actions(&self) -> impl Iterator<Item = (ActionId, &CapabilityName)> {
        self.capabilities.iter().enumerate().filter_map(|(id, it)| Some((ActionId::new(id), it.as_ref()?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_compiled_once_while_it_is_among_the_recent() {
        let library = Library::default();
        let compile = |n: usize| library.clone().compile(&format!("(define (domain d{n}))").into()).unwrap();
        let (first, second) = (compile(0), compile(1));
        for other in 2..=Library::KEPT {
            compile(other);
            assert!(Arc::ptr_eq(&first, &compile(0)));
        }
        assert!(!Arc::ptr_eq(&second, &compile(1)));
    }
}
