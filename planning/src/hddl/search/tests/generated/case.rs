//! A tiny domain with its problem, as data and as HDDL. It shares nothing with the planner's own model.

use std::ops::Range;

/// The type of each object.
pub(super) const OBJECTS: [&str; 3] = ["red", "ball", "round"];
/// Each type with its objects. `red` and `round` overlap, and `ghost` is empty.
pub(super) const TYPES: [(&str, Range<usize>); 5] =
    [("object", 0..3), ("red", 0..2), ("round", 1..3), ("ball", 1..2), ("ghost", 0..0)];
/// The arity of each predicate.
pub(super) const PREDICATES: [usize; 7] = [0, 0, 1, 1, 2, 1, 2];
/// Actions change only the predicates before this one.
pub(super) const FIRST_STATIC: usize = 5;

/// An index into [`TYPES`].
pub(super) type Type = usize;

#[derive(Clone)]
pub(super) struct Case {
    /// How many of the objects the domain declares, and so may name.
    pub(super) constants: usize,
    pub(super) actions: Vec<Action>,
    pub(super) tasks: Vec<Vec<Type>>,
    pub(super) methods: Vec<Method>,
    pub(super) root: Network,
    pub(super) facts: Vec<Atom>,
    pub(super) goal: Vec<Condition>,
    /// An action that the plan must do without.
    pub(super) forbidden: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Action {
    pub(super) parameters: Vec<Type>,
    pub(super) conditions: Vec<Condition>,
    pub(super) effects: Vec<(Atom, bool)>,
}

#[derive(Clone)]
pub(super) struct Method {
    pub(super) task: usize,
    pub(super) head: Vec<Term>,
    pub(super) network: Network,
}

#[derive(Clone)]
pub(super) struct Network {
    pub(super) parameters: Vec<Type>,
    pub(super) conditions: Vec<Condition>,
    pub(super) subtasks: Vec<(Callee, Vec<Term>)>,
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Action(usize),
    Task(usize),
}

#[derive(Clone)]
pub(super) enum Condition {
    Fact(Atom),
    Equal(Term, Term),
    Sort(Term, Type),
    Not(Box<Condition>),
    Or(Box<[Condition; 2]>),
    /// It declares the next variable after those in scope.
    ForAll(Type, Box<Condition>),
    Exists(Type, Box<Condition>),
}

#[derive(Clone)]
pub(super) struct Atom {
    pub(super) predicate: usize,
    pub(super) terms: Vec<Term>,
}

#[derive(Clone, Copy)]
pub(super) enum Term {
    Variable(usize),
    Object(usize),
}

impl Case {
    pub(super) fn domain(&self) -> String {
        let predicates = each(PREDICATES.iter().enumerate(), |(id, &arity)| {
            format!("(p{id} {})", each(0..arity, |variable| format!("?v{variable}")))
        });
        let tasks = self.tasks.iter().enumerate().map(|(id, task)| format!("(:task t{id} {})", parameters(task)));
        let methods = self.methods.iter().enumerate().map(|(id, Method { task, head, network })| {
            format!("(:method m{id} :task (t{task} {}) {})", terms(head), network.text(":precondition"))
        });
        let actions = self.actions.iter().enumerate().map(|(id, action)| format!("(:action a{id} {})", action.text()));
        format!(
            "(define (domain tiny)\n  (:types ball - red ball - round ghost)\n  (:constants {})\n  \
             (:predicates {predicates})\n  {})",
            objects(0..self.constants),
            Vec::from_iter(tasks.chain(methods).chain(actions)).join("\n  "),
        )
    }

    pub(super) fn problem(&self) -> String {
        format!(
            "(define (problem tiny) (:domain tiny)\n  (:objects {})\n  (:htn {})\n  (:init {})\n  (:goal {}))",
            objects(self.constants..OBJECTS.len()),
            self.root.text(":constraints"),
            each(&self.facts, Atom::text),
            conjunction(&self.goal, 0),
        )
    }
}

impl Action {
    fn text(&self) -> String {
        let effect = |(atom, holds): &(Atom, bool)| Condition::literal(atom.clone(), *holds).text(0);
        let conditions = conjunction(&self.conditions, self.parameters.len());
        let effects = each(&self.effects, effect);
        format!("{} :precondition {conditions} :effect (and {effects})", parameters(&self.parameters))
    }
}

impl Network {
    fn text(&self, conditions_key: &str) -> String {
        let subtasks = each(&self.subtasks, |(callee, arguments)| match callee {
            Callee::Action(action) => format!("(a{action} {})", terms(arguments)),
            Callee::Task(task) => format!("(t{task} {})", terms(arguments)),
        });
        let conditions = conjunction(&self.conditions, self.parameters.len());
        format!("{} {conditions_key} {conditions} :ordered-subtasks (and {subtasks})", parameters(&self.parameters))
    }
}

impl Condition {
    pub(super) fn literal(atom: Atom, holds: bool) -> Condition {
        if holds { Condition::Fact(atom) } else { Condition::Not(Box::new(Condition::Fact(atom))) }
    }

    fn text(&self, scope: usize) -> String {
        let quantified = |word, kind: Type, body: &Condition| {
            format!("({word} (?v{scope} - {}) {})", TYPES[kind].0, body.text(scope + 1))
        };
        match self {
            Condition::Fact(atom) => atom.text(),
            Condition::Equal(one, other) => format!("(= {})", terms(&[*one, *other])),
            Condition::Sort(term, kind) => format!("(sortof {} - {})", terms(&[*term]), TYPES[*kind].0),
            Condition::Not(inner) => format!("(not {})", inner.text(scope)),
            Condition::Or(parts) => format!("(or {})", each(&**parts, |part| part.text(scope))),
            Condition::ForAll(kind, body) => quantified("forall", *kind, body),
            Condition::Exists(kind, body) => quantified("exists", *kind, body),
        }
    }
}

impl Atom {
    fn text(&self) -> String {
        format!("(p{} {})", self.predicate, terms(&self.terms))
    }
}

fn conjunction(conditions: &[Condition], scope: usize) -> String {
    format!("(and {})", each(conditions, |condition| condition.text(scope)))
}

fn parameters(types: &[Type]) -> String {
    format!(":parameters ({})", each(types.iter().enumerate(), |(id, &kind)| format!("?v{id} - {}", TYPES[kind].0)))
}

fn objects(ids: Range<usize>) -> String {
    each(ids, |id| format!("o{id} - {}", OBJECTS[id]))
}

fn terms(terms: &[Term]) -> String {
    each(terms, |term| match term {
        Term::Variable(id) => format!("?v{id}"),
        Term::Object(id) => format!("o{id}"),
    })
}

fn each<T>(items: impl IntoIterator<Item = T>, text: impl Fn(T) -> String) -> String {
    Vec::from_iter(items.into_iter().map(text)).join(" ")
}
