//! What an expression can name, and where the values come from.

use std::{borrow::Cow, fmt};

use serde_json::Value;

use crate::{EvalError, Path, Segment};

/// Supplies the values that expressions name.
pub trait Scope {
    /// The value of `variable.key`, or with no key of the whole variable.
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_>;

    /// This scope, with one more variable.
    fn bind<'a>(&'a self, variable: Variable, value: &'a Value) -> BoundScope<'a>
    where
        Self: Sized,
    {
        BoundScope { outer: self, variable, value }
    }
}

/// A scope's answer.
#[derive(Debug)]
pub enum Lookup<'a> {
    /// It has this value.
    Found(Cow<'a, Value>),
    /// It is not there.
    Missing,
    /// It will be there, but only running can give its value.
    Promised,
    /// Only running can tell whether it will be there at all.
    Unknown,
}

impl<'a> Lookup<'a> {
    /// The answer for a variable that is one value: its field `key`, or with no key all of it.
    pub fn within(value: &'a Value, key: Option<&str>) -> Self {
        key.map_or(Some(value), |key| value.get(key)).into()
    }
}

impl<'a> From<Option<&'a Value>> for Lookup<'a> {
    fn from(value: Option<&'a Value>) -> Self {
        value.map_or(Lookup::Missing, |value| Lookup::Found(Cow::Borrowed(value)))
    }
}

impl From<Value> for Lookup<'_> {
    fn from(value: Value) -> Self {
        Lookup::Found(Cow::Owned(value))
    }
}

/// The result of [`Scope::bind`].
pub struct BoundScope<'a> {
    outer: &'a dyn Scope,
    variable: Variable,
    value: &'a Value,
}

impl Scope for BoundScope<'_> {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        if variable == self.variable { Lookup::within(self.value, key) } else { self.outer.lookup(variable, key) }
    }
}

/// A name that an expression may begin with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Variable {
    /// The facts of the case.
    Context,
    /// The outputs of the steps in the same list.
    Steps,
    /// In a method, the `with` of its task.
    Params,
    /// In `effects`, `until` and `undo`, what the step answered.
    Output,
    /// In `requires`, `effects`, `undo` and worker settings, the action's input.
    Input,
    /// In policy, the action that is being decided.
    Action,
    /// The caught errors of the steps in the same list.
    Errors,
    /// Under `for_each`, one entry of the list.
    Item,
    /// Under `repeat`, how many times the step has run.
    Iteration,
    /// Under `repeat`, its last output.
    Previous,
    /// In worker and server settings, the environment of the process.
    Env,
    /// In worker settings, the texts of the lasting memories that were recalled for the action.
    Memories,
    /// In worker settings and `keeps`, what the worker has kept in its scope.
    State,
    /// In a routing signal, the worker that is being assessed.
    Worker,
}

impl Variable {
    pub(crate) const ALL: &[Variable] = &[
        Variable::Context,
        Variable::Steps,
        Variable::Params,
        Variable::Output,
        Variable::Input,
        Variable::Action,
        Variable::Errors,
        Variable::Item,
        Variable::Iteration,
        Variable::Previous,
        Variable::Env,
        Variable::Memories,
        Variable::State,
        Variable::Worker,
    ];

    /// The name, as expressions spell it.
    pub fn name(self) -> &'static str {
        match self {
            Variable::Context => "context",
            Variable::Steps => "steps",
            Variable::Params => "params",
            Variable::Output => "output",
            Variable::Input => "input",
            Variable::Action => "action",
            Variable::Errors => "errors",
            Variable::Item => "item",
            Variable::Iteration => "iteration",
            Variable::Previous => "previous",
            Variable::Env => "env",
            Variable::Memories => "memories",
            Variable::State => "state",
            Variable::Worker => "worker",
        }
    }
}

/// A variable and a fixed path into it, such as `steps.data.rows[0]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub(crate) variable: Variable,
    pub(crate) path: Path,
}

impl Reference {
    /// The variable that it begins with.
    pub fn variable(&self) -> Variable {
        self.variable
    }

    /// The key right after the variable: the fact in `context.topic`, the step in `steps.data.rows`.
    pub fn key(&self) -> Option<&str> {
        match self.path.segments().first()? {
            Segment::Key(key) => Some(key),
            Segment::Index(_) => None,
        }
    }

    /// The step whose output or error it names.
    pub fn step(&self) -> Option<&str> {
        self.key().filter(|_| matches!(self.variable, Variable::Steps | Variable::Errors))
    }

    /// The moves after [`key`](Self::key).
    pub(crate) fn rest(&self) -> &[Segment] {
        &self.path.segments()[usize::from(self.key().is_some())..]
    }

    /// Whether it is sure to be there, although its value is not known.
    pub(crate) fn is_promised(&self, scope: &dyn Scope) -> bool {
        self.rest().is_empty() && matches!(scope.lookup(self.variable, self.key()), Lookup::Promised)
    }

    /// Hands the value to `read`, or names the first part of the path that is not there.
    pub(crate) fn resolve<T>(&self, scope: &dyn Scope, read: impl FnOnce(&Value) -> T) -> Result<T, EvalError> {
        let missing = |unvisited: usize| {
            let visited = self.path.segments().len() - unvisited;
            let path = self.path.segments()[..visited].iter().cloned().collect();
            EvalError::Missing(Reference { variable: self.variable, path })
        };
        let found = match scope.lookup(self.variable, self.key()) {
            Lookup::Found(value) => value,
            Lookup::Missing => return Err(missing(self.rest().len())),
            Lookup::Promised | Lookup::Unknown => return Err(EvalError::NotYetKnown(self.clone())),
        };
        let (mut value, mut rest) = (found.as_ref(), self.rest().iter());
        while let Some(segment) = rest.next() {
            value = segment.enter(value).ok_or_else(|| missing(rest.len()))?;
        }
        Ok(read(value))
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.variable.name())?;
        self.path.segments().iter().try_for_each(|segment| segment.fmt(f))
    }
}
