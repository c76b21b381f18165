//! Every state in which a problem's tasks can end, found by trying every method with every choice of objects.
//!
//! The states in which a task can end depend only on its arguments and the state in which it starts. A table of them is
//! filled again and again until nothing is added, which is exact whatever the recursion.

use std::collections::{BTreeMap, BTreeSet};

use super::case::{Action, Atom, Callee, Case, Condition, Network, OBJECTS, PREDICATES, TYPES, Term, Type};

/// One bit a fact.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State(u64);

/// A task, its arguments, and the state in which it starts.
type Call = (usize, Vec<usize>, State);

/// The states that meet the goal, or nothing if the case is too large to try in full.
pub(super) fn endings(case: &Case) -> Option<Vec<State>> {
    let mut table = Table { case, endings: BTreeMap::new(), grew: false, steps_left: 20_000 };
    loop {
        let endings = table.network(&case.root, State::start(case), |_| true)?;
        for call in Vec::from_iter(table.endings.keys().cloned()) {
            table.fill(call)?;
        }
        if !std::mem::take(&mut table.grew) {
            return Some(endings.into_iter().filter(|state| state.meets(&case.goal, &[])).collect());
        }
    }
}

struct Table<'a> {
    case: &'a Case,
    endings: BTreeMap<Call, BTreeSet<State>>,
    grew: bool,
    steps_left: usize,
}

impl Table<'_> {
    fn fill(&mut self, call: Call) -> Option<()> {
        let (task, arguments, state) = &call;
        for method in self.case.methods.iter().filter(|method| method.task == *task) {
            for ending in
                self.network(&method.network, *state, |binding| ground(&method.head, binding) == *arguments)?
            {
                self.grew |= self.endings.get_mut(&call)?.insert(ending);
            }
        }
        Some(())
    }

    fn network(&mut self, network: &Network, start: State, fits: impl Fn(&[usize]) -> bool) -> Option<BTreeSet<State>> {
        let mut endings = BTreeSet::new();
        for binding in bindings(&network.parameters) {
            self.steps_left = self.steps_left.checked_sub(1)?;
            let applies = fits(&binding) && start.meets(&network.conditions, &binding);
            let mut states = BTreeSet::from_iter(applies.then_some(start));
            for (callee, terms) in &network.subtasks {
                self.steps_left = self.steps_left.checked_sub(states.len())?;
                states = states.iter().flat_map(|&state| self.call(*callee, ground(terms, &binding), state)).collect();
            }
            endings.extend(states);
        }
        Some(endings)
    }

    /// What is known so far of how a subtask can end.
    fn call(&mut self, callee: Callee, arguments: Vec<usize>, state: State) -> BTreeSet<State> {
        match callee {
            Callee::Action(id) if self.case.forbidden == Some(id) => BTreeSet::new(),
            Callee::Action(id) => state.after(&self.case.actions[id], &arguments).into_iter().collect(),
            Callee::Task(id) if are_of(&self.case.tasks[id], &arguments) => {
                let entry = self.endings.entry((id, arguments, state));
                entry
                    .or_insert_with(|| {
                        self.grew = true;
                        BTreeSet::new()
                    })
                    .clone()
            }
            Callee::Task(_) => BTreeSet::new(),
        }
    }
}

impl State {
    fn start(case: &Case) -> State {
        State(case.facts.iter().fold(0, |bits, fact| bits | bit(fact, &[])))
    }

    pub(super) fn has(self, fact: &Atom) -> bool {
        self.0 & bit(fact, &[]) != 0
    }

    pub(super) fn meets(self, conditions: &[Condition], binding: &[usize]) -> bool {
        conditions.iter().all(|condition| self.holds(condition, binding))
    }

    fn holds(self, condition: &Condition, binding: &[usize]) -> bool {
        let holds_for = |body, object| self.holds(body, &[binding, &[object]].concat());
        match condition {
            Condition::Fact(atom) => self.0 & bit(atom, binding) != 0,
            Condition::Equal(one, other) => object(*one, binding) == object(*other, binding),
            Condition::Sort(term, kind) => TYPES[*kind].1.contains(&object(*term, binding)),
            Condition::Not(inner) => !self.holds(inner, binding),
            Condition::Or(parts) => parts.iter().any(|part| self.holds(part, binding)),
            Condition::ForAll(kind, body) => TYPES[*kind].1.clone().all(|object| holds_for(body, object)),
            Condition::Exists(kind, body) => TYPES[*kind].1.clone().any(|object| holds_for(body, object)),
        }
    }

    /// A fact that an action both deletes and adds holds after it.
    fn after(self, action: &Action, arguments: &[usize]) -> Option<State> {
        let effects = |adds| {
            let own = action.effects.iter().filter(|(_, holds)| *holds == adds);
            own.fold(0, |bits, (atom, _)| bits | bit(atom, arguments))
        };
        let applies = are_of(&action.parameters, arguments) && self.meets(&action.conditions, arguments);
        applies.then(|| State((self.0 & !effects(false)) | effects(true)))
    }
}

/// Every fact that can be stated.
pub(super) fn all_facts() -> impl Iterator<Item = Atom> {
    PREDICATES.into_iter().enumerate().flat_map(|(predicate, arity)| {
        let atom =
            move |objects: Vec<usize>| Atom { predicate, terms: objects.into_iter().map(Term::Object).collect() };
        bindings(&vec![0; arity]).into_iter().map(atom)
    })
}

fn bindings(types: &[Type]) -> Vec<Vec<usize>> {
    types.iter().fold(vec![Vec::new()], |shorter, &kind| {
        shorter.iter().flat_map(|start| TYPES[kind].1.clone().map(|object| [&start[..], &[object]].concat())).collect()
    })
}

fn are_of(types: &[Type], objects: &[usize]) -> bool {
    types.iter().zip(objects).all(|(&kind, object)| TYPES[kind].1.contains(object))
}

fn bit(atom: &Atom, binding: &[usize]) -> u64 {
    let within = atom.terms.iter().fold(0, |index, &term| index * OBJECTS.len() + object(term, binding));
    1 << (atom.predicate * OBJECTS.len().pow(2) + within)
}

fn ground(terms: &[Term], binding: &[usize]) -> Vec<usize> {
    terms.iter().map(|&term| object(term, binding)).collect()
}

fn object(term: Term, binding: &[usize]) -> usize {
    match term {
        Term::Variable(variable) => binding[variable],
        Term::Object(object) => object,
    }
}
