//! What is asked for, and from where.

use super::{
    Bounds, Domain, Fault, NameError, NoPlan, Plan, Rejection,
    bounds::{Meter, bytes},
    domain::Objects,
    model::{ActionId, Atom, Callee, Formula, Id, Literal, Network, ObjectId, PredicateId, Subtask, Term, TypeId},
    names::check_arity,
    read, search, verify,
};

/// Objects, the facts about them, the tasks to do and the goal to end in, for one [`Domain`].
#[derive(Clone, Debug)]
pub struct Problem {
    pub(super) domain: Domain,
    pub(super) objects: Objects,
    /// The predicate of each starting fact. Their arguments follow each other in `arguments`.
    predicates: Vec<PredicateId>,
    arguments: Vec<ObjectId>,
    pub(super) network: Network,
    pub(super) goal: Vec<Formula>,
    /// Actions that no plan may have: with these arguments, or with any.
    pub(super) forbidden: Vec<(ActionId, Option<Vec<ObjectId>>)>,
}

impl Problem {
    /// Reads a problem, or says where its first fault is.
    pub fn parse(domain: &Domain, text: &str) -> Result<Problem, Fault> {
        read::problem(domain, text)
    }

    /// A problem with only the domain's constants in it.
    pub fn new(domain: &Domain) -> Problem {
        Problem {
            domain: domain.clone(),
            objects: domain.declared.constants.clone(),
            predicates: Vec::new(),
            arguments: Vec::new(),
            network: Network::default(),
            goal: Vec::new(),
            forbidden: Vec::new(),
        }
    }

    /// Searches for a plan. The same problem gets the same plan, however fast the machine.
    pub fn solve(&self, bounds: &Bounds) -> Result<Plan<'_>, NoPlan> {
        search::solve(self, Meter::start(bounds))
    }

    /// Checks a plan in the IPC 2020 format, however long that takes, and counts its actions.
    pub fn verify(&self, plan: &str) -> Result<usize, Rejection> {
        self.verify_within(plan, &Bounds::default().memory(usize::MAX))
    }

    /// The same, within bounds.
    pub fn verify_within(&self, plan: &str, bounds: &Bounds) -> Result<usize, Rejection> {
        verify::verify(self, plan, Meter::start(bounds))
    }

    /// Declares an object of a type.
    pub fn object(&mut self, name: &str, kind: &str) -> Result<&mut Self, NameError> {
        self.admit(name, self.domain.declared.types.names.find(kind)?)?;
        Ok(self)
    }

    /// Adds a fact that holds at the start.
    pub fn fact<'a>(
        &mut self,
        predicate: &str,
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> Result<&mut Self, NameError> {
        let arguments = self.find_objects(arguments)?;
        self.add_fact(self.domain.declared.predicate(predicate, arguments.len())?, &arguments);
        Ok(self)
    }

    /// Adds a task or an action to do after those that it has.
    pub fn task<'a>(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> Result<&mut Self, NameError> {
        let arguments = self.find_terms(arguments)?;
        let callee = self.domain.declared.callee(name, arguments.len())?;
        for (&term, parameter) in arguments.iter().zip(self.domain.declared.parameters(callee)) {
            self.domain.declared.check_fit(term, parameter, &self.objects)?;
        }
        self.network.subtasks.push(Subtask { callee, arguments });
        Ok(self)
    }

    /// Adds a fact that must hold at the end.
    pub fn goal<'a>(
        &mut self,
        predicate: &str,
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> Result<&mut Self, NameError> {
        let terms = self.find_terms(arguments)?;
        let predicate = self.domain.declared.predicate(predicate, terms.len())?;
        self.goal.push(Formula::Literal(Literal { atom: Atom { predicate, terms }, holds: true }));
        Ok(self)
    }

    /// Keeps an action with these arguments out of the search.
    pub fn forbid<'a>(
        &mut self,
        action: &str,
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> Result<&mut Self, NameError> {
        let (id, arguments) = (self.domain.declared.actions.find(action)?, self.find_objects(arguments)?);
        check_arity(action, self.domain.declared.actions[id].parameters.len(), arguments.len())?;
        self.forbidden.push((id, Some(arguments)));
        Ok(self)
    }

    /// Keeps an action out of the search, whatever its arguments.
    pub fn forbid_all(&mut self, action: &str) -> Result<&mut Self, NameError> {
        self.forbidden.push((self.domain.declared.actions.find(action)?, None));
        Ok(self)
    }

    /// Declares an object. A constant keeps its type, on which the analysis of the domain relies.
    pub(super) fn admit(&mut self, name: &str, kind: TypeId) -> Result<ObjectId, NameError> {
        let (constants, types) = (&self.domain.declared.constants, &self.domain.declared.types);
        match constants.get(name) {
            Some(constant) if !types.is_within(constants[constant], kind) => {
                let own = types.names.name(constants[constant]);
                Err(NameError(format!("`{name}` is a constant of the domain, and its type is `{own}`")))
            }
            _ => self.objects.admit(name, kind, types),
        }
    }

    pub(super) fn add_fact(&mut self, predicate: PredicateId, arguments: &[ObjectId]) {
        self.predicates.push(predicate);
        self.arguments.extend_from_slice(arguments);
    }

    /// The facts that hold at the start.
    pub(super) fn facts(&self) -> impl Iterator<Item = (PredicateId, &[ObjectId])> {
        self.predicates.iter().scan(&self.arguments[..], |rest, &predicate| {
            Some((predicate, rest.split_off(..self.domain.declared.predicates[predicate].len())?))
        })
    }

    /// A network that a plan could come to, and whose subtasks may come in several orders.
    pub(super) fn partial_order(&self) -> Option<&Fault> {
        let declared = &*self.domain.declared;
        let (mut seen, mut networks) = (vec![false; declared.tasks.len()], vec![&self.network]);
        while let Some(network) = networks.pop() {
            if network.partial_order.is_some() {
                return network.partial_order.as_ref();
            }
            for subtask in &network.subtasks {
                if let Callee::Task(task) = subtask.callee
                    && !std::mem::replace(&mut seen[task.index()], true)
                {
                    networks.extend(declared.tasks[task].methods.iter().map(|&it| &declared.methods[it].network));
                }
            }
        }
        None
    }

    /// A name with its arguments, as HDDL writes it. The variables are those of the problem's own network.
    pub(super) fn show(&self, name: &str, terms: &[Term]) -> String {
        let word = |term: &Term| match *term {
            Term::Object(object) => format!(" {}", self.objects.name(object)),
            Term::Variable(variable) => format!(" ?{}", self.network.parameters[variable.index()].name),
            Term::Quantified(_) => " ?".to_owned(),
        };
        format!("({name}{})", String::from_iter(terms.iter().map(word)))
    }

    pub(super) fn show_literal(&self, Literal { atom, holds }: &Literal) -> String {
        let atom = self.show(self.domain.declared.predicates.name(atom.predicate), &atom.terms);
        if *holds { atom } else { format!("(not {atom})") }
    }

    /// Roughly what it takes in memory.
    pub(super) fn bytes(&self) -> usize {
        /// A name with its entries, or a subtask or a goal with what is compiled from it.
        const EACH: usize = 256;
        let things = self.objects.len() + 2 * self.network.subtasks.len() + self.goal.len();
        bytes(&self.predicates) + bytes(&self.arguments) + EACH * things
    }

    fn find_objects<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<Vec<ObjectId>, NameError> {
        names.into_iter().map(|name| self.objects.find(name)).collect()
    }

    fn find_terms<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<Vec<Term>, NameError> {
        names.into_iter().map(|name| self.objects.find(name).map(Term::Object)).collect()
    }
}
