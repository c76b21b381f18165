//! What can be done in a world, whatever the problem.

use std::{fmt, sync::Arc};

use super::{
    Fault, NameError, Text,
    analysis::{Analysis, MAX_WORK},
    model::{Action, ActionId, Callee, Method, MethodId, ObjectId, Parameter, PredicateId, Task, TaskId, Term, TypeId},
    names::{Names, check_arity, undeclared},
    read,
    types::Types,
};

/// An HDDL domain, read and analysed. A clone is cheap, and shares that work.
#[derive(Clone)]
pub struct Domain {
    pub(super) declared: Arc<Declarations>,
    pub(super) analysis: Arc<Analysis>,
}

impl Domain {
    /// Reads a domain, or says where its first fault is.
    pub fn parse(text: &str) -> Result<Domain, Fault> {
        let declared = read::domain(text)?;
        let analysis = Analysis::of(&declared).ok_or_else(|| {
            let message = format!("analysing these tasks takes more than the limit of {MAX_WORK} units of work");
            Fault::at(Text::Domain, text, 0, message)
        })?;
        Ok(Domain { analysis: Arc::new(analysis), declared: Arc::new(declared) })
    }

    /// The name that it gives itself.
    pub fn name(&self) -> &str {
        &self.declared.name
    }
}

impl fmt::Debug for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Domain").field(&self.name()).finish()
    }
}

/// What a domain's text declares.
#[derive(Debug)]
pub(super) struct Declarations {
    pub(super) name: String,
    pub(super) types: Types,
    pub(super) constants: Objects,
    pub(super) predicates: Names<PredicateId, Vec<Parameter>>,
    pub(super) actions: Names<ActionId, Action>,
    pub(super) tasks: Names<TaskId, Task>,
    pub(super) methods: Names<MethodId, Method>,
}

impl Declarations {
    /// The predicate of this name, if it takes this many arguments.
    pub(super) fn predicate(&self, name: &str, arguments: usize) -> Result<PredicateId, NameError> {
        let predicate = self.predicates.find(name)?;
        check_arity(name, self.predicates[predicate].len(), arguments)?;
        Ok(predicate)
    }

    /// The task or action of this name, if it takes this many arguments.
    pub(super) fn callee(&self, name: &str, arguments: usize) -> Result<Callee, NameError> {
        let found = self.tasks.get(name).map(Callee::Task).or_else(|| self.actions.get(name).map(Callee::Action));
        let callee =
            found.ok_or_else(|| undeclared("task or action", name, self.tasks.names().chain(self.actions.names())))?;
        check_arity(name, self.parameters(callee).len(), arguments)?;
        Ok(callee)
    }

    /// Refuses an object that is not of a parameter's type.
    pub(super) fn check_fit(&self, term: Term, parameter: &Parameter, objects: &Objects) -> Result<(), NameError> {
        match term {
            Term::Object(object) if !self.types.is_within(objects[object], parameter.kind) => {
                let [own, wanted] = [objects[object], parameter.kind].map(|kind| self.types.names.name(kind));
                let (name, parameter) = (objects.name(object), &parameter.name);
                Err(NameError(format!("`{name}` is of type `{own}`, and `?{parameter}` must be of type `{wanted}`")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn parameters(&self, callee: Callee) -> &[Parameter] {
        match callee {
            Callee::Action(action) => &self.actions[action].parameters,
            Callee::Task(task) => &self.tasks[task].parameters,
        }
    }

    pub(super) fn name_of(&self, callee: Callee) -> &str {
        match callee {
            Callee::Action(action) => self.actions.name(action),
            Callee::Task(task) => self.tasks.name(task),
        }
    }
}

/// Objects with their types. A problem's begin with its domain's constants.
pub(super) type Objects = Names<ObjectId, TypeId>;

impl Objects {
    /// Declares an object. One that is declared again keeps the narrower of its types.
    pub(super) fn admit(&mut self, name: &str, kind: TypeId, types: &Types) -> Result<ObjectId, NameError> {
        let Some(object) = self.get(name) else { return self.declare(name, kind) };
        if types.is_within(kind, self[object]) {
            *self.get_mut(object) = kind;
        } else if !types.is_within(self[object], kind) {
            let (first, second) = (types.names.name(self[object]), types.names.name(kind));
            return Err(NameError(format!(
                "`{name}` is declared as `{first}` and as `{second}`; an object has one type, so declare one below both"
            )));
        }
        Ok(object)
    }
}
