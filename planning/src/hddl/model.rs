//! Domains and problems as they were written, with every name replaced by a number.

use super::Fault;

/// The number of a declaration.
pub(super) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(super) struct $name(pub(super) u32);

        impl Id for $name {
            fn new(index: usize) -> Self {
                $name(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(TypeId, ObjectId, PredicateId, ActionId, TaskId, MethodId, VariableId, FactId);

#[derive(Clone, Debug)]
pub(super) struct Action {
    pub(super) parameters: Vec<Parameter>,
    pub(super) conditions: Vec<Formula>,
    /// Deletions come first, so that an action that both deletes and adds a fact leaves it true.
    pub(super) effects: Vec<Literal>,
}

#[derive(Clone, Debug)]
pub(super) struct Task {
    pub(super) parameters: Vec<Parameter>,
    pub(super) methods: Vec<MethodId>,
}

#[derive(Clone, Debug)]
pub(super) struct Method {
    pub(super) task: TaskId,
    /// The arguments of its task.
    pub(super) head: Vec<Term>,
    pub(super) network: Network,
}

/// The body of a method, or what a problem asks for.
#[derive(Clone, Debug, Default)]
pub(super) struct Network {
    pub(super) parameters: Vec<Parameter>,
    /// Its precondition and its constraints, all of which hold where it starts.
    pub(super) conditions: Vec<Formula>,
    pub(super) subtasks: Vec<Subtask>,
    /// Where its ordering leaves a choice, of which `subtasks` has the one nearest to the written order.
    pub(super) partial_order: Option<Fault>,
}

#[derive(Clone, Debug)]
pub(super) struct Parameter {
    /// Without its `?`.
    pub(super) name: Box<str>,
    pub(super) kind: TypeId,
}

#[derive(Clone, Debug)]
pub(super) struct Subtask {
    pub(super) callee: Callee,
    pub(super) arguments: Vec<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Callee {
    Action(ActionId),
    Task(TaskId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Term {
    Object(ObjectId),
    /// A parameter of the action or network that it stands in.
    Variable(VariableId),
    /// The variable of an enclosing quantifier, counted from the outermost.
    Quantified(u32),
}

impl Term {
    pub(super) fn variable(self) -> Option<VariableId> {
        match self {
            Term::Variable(variable) => Some(variable),
            Term::Object(_) | Term::Quantified(_) => None,
        }
    }

    /// The term as a caller who gave these arguments would write it.
    pub(super) fn given(self, arguments: &[Term]) -> Term {
        self.variable().map_or(self, |variable| arguments[variable.index()])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Atom {
    pub(super) predicate: PredicateId,
    pub(super) terms: Vec<Term>,
}

/// An atom or its negation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Literal {
    pub(super) atom: Atom,
    pub(super) holds: bool,
}

impl Literal {
    pub(super) fn map(&self, change: &mut impl FnMut(Term) -> Term) -> Literal {
        let terms = self.atom.terms.iter().map(|&term| change(term)).collect();
        Literal { atom: Atom { predicate: self.atom.predicate, terms }, holds: self.holds }
    }
}

/// A condition, with its negations pushed inward. The reader bounds its depth.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Formula {
    Literal(Literal),
    Equal { terms: [Term; 2], holds: bool },
    Sort { term: Term, kind: TypeId, holds: bool },
    All(Vec<Formula>),
    Any(Vec<Formula>),
    ForAll(TypeId, Box<Formula>),
    Exists(TypeId, Box<Formula>),
}

impl Formula {
    /// The formula with each term replaced.
    pub(super) fn map(&self, change: &mut impl FnMut(Term) -> Term) -> Formula {
        match self {
            Formula::Literal(literal) => Formula::Literal(literal.map(change)),
            &Formula::Equal { terms, holds } => Formula::Equal { terms: terms.map(change), holds },
            &Formula::Sort { term, kind, holds } => Formula::Sort { term: change(term), kind, holds },
            Formula::All(parts) => Formula::All(parts.iter().map(|part| part.map(change)).collect()),
            Formula::Any(parts) => Formula::Any(parts.iter().map(|part| part.map(change)).collect()),
            Formula::ForAll(kind, body) => Formula::ForAll(*kind, Box::new(body.map(change))),
            Formula::Exists(kind, body) => Formula::Exists(*kind, Box::new(body.map(change))),
        }
    }

    /// The parameters that it mentions, each once.
    pub(super) fn variables(&self) -> Vec<VariableId> {
        let mut variables = Vec::new();
        self.map(&mut |term| {
            variables.extend(term.variable());
            term
        });
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// The formulas that must all hold for this one to.
    pub(super) fn conjuncts(self) -> Vec<Formula> {
        match self {
            Formula::All(parts) => parts.into_iter().flat_map(Formula::conjuncts).collect(),
            single => vec![single],
        }
    }
}
