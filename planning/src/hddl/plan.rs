//! A solution: the tree of tasks, and the actions at its leaves.

use std::fmt;

use super::{
    Problem,
    model::{ActionId, Callee, MethodId, Network, ObjectId, Term},
    world::{Value, ground},
};

/// A plan for a [`Problem`]. It displays in the IPC 2020 format, with names as they were declared.
#[derive(Clone, Debug)]
pub struct Plan<'p> {
    pub(super) problem: &'p Problem,
    /// The method of each task, parents first and then left to right.
    pub(super) methods: Vec<MethodId>,
    /// The objects for the parameters of the problem's network, and then for those of each method.
    pub(super) values: Vec<Value>,
}

/// An action with its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GroundAction<'p> {
    /// The action's name.
    pub name: &'p str,
    /// The names of its objects.
    pub arguments: Vec<&'p str>,
}

impl<'p> Plan<'p> {
    /// The actions, in order.
    pub fn actions(&self) -> impl Iterator<Item = GroundAction<'p>> {
        let Problem { domain, objects, .. } = self.problem;
        self.walk().filter_map(move |visit| match visit {
            Visit::Act { action, arguments, binding, .. } => Some(GroundAction {
                name: domain.declared.actions.name(action),
                arguments: ground(arguments, binding).map(|object| objects.name(object)).collect(),
            }),
            Visit::Enter { .. } | Visit::Leave => None,
        })
    }

    /// Goes through the tree, depth first.
    pub(super) fn walk(&self) -> impl Iterator<Item = Visit<'_>> {
        Walk { problem: self.problem, methods: &self.methods, values: &self.values, path: Vec::new(), numbered: None }
    }

    fn write_call(
        &self,
        f: &mut fmt::Formatter<'_>,
        id: usize,
        callee: Callee,
        objects: impl Iterator<Item = ObjectId>,
    ) -> fmt::Result {
        write!(f, "{id} {}", self.problem.domain.declared.name_of(callee))?;
        objects.into_iter().try_for_each(|object| write!(f, " {}", self.problem.objects.name(object)))
    }
}

/// One step of a walk. The tasks and actions are numbered, those of one network in a row.
pub(super) enum Visit<'a> {
    /// The problem's own network, which has no method, or that of a task.
    Enter {
        task: Option<(usize, MethodId)>,
        network: &'a Network,
        binding: &'a [Value],
        first_child: usize,
    },
    /// An action of the network that was entered last, and not left. Its `arguments` are in that network's terms.
    Act {
        id: usize,
        action: ActionId,
        arguments: &'a [Term],
        binding: &'a [Value],
    },
    Leave,
}

struct Walk<'a> {
    problem: &'a Problem,
    methods: &'a [MethodId],
    values: &'a [Value],
    path: Vec<Place<'a>>,
    /// How many numbers are given out; none before the start.
    numbered: Option<usize>,
}

struct Place<'a> {
    network: &'a Network,
    binding: &'a [Value],
    first_child: usize,
    done: usize,
}

impl<'a> Walk<'a> {
    fn enter(&mut self, task: Option<(usize, MethodId)>, network: &'a Network) -> Option<Visit<'a>> {
        let (binding, first_child) = (self.values.split_off(..network.parameters.len())?, self.numbered.unwrap_or(0));
        self.numbered = Some(first_child + network.subtasks.len());
        self.path.push(Place { network, binding, first_child, done: 0 });
        Some(Visit::Enter { task, network, binding, first_child })
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Visit<'a>;

    fn next(&mut self) -> Option<Visit<'a>> {
        if self.numbered.is_none() {
            return self.enter(None, &self.problem.network);
        }
        let place = self.path.last_mut()?;
        let (id, Some(subtask)) = (place.first_child + place.done, place.network.subtasks.get(place.done)) else {
            self.path.pop();
            return Some(Visit::Leave);
        };
        place.done += 1;
        match subtask.callee {
            Callee::Action(action) => {
                Some(Visit::Act { id, action, arguments: &subtask.arguments, binding: place.binding })
            }
            Callee::Task(_) => {
                let method = *self.methods.split_off_first()?;
                self.enter(Some((id, method)), &self.problem.domain.declared.methods[method].network)
            }
        }
    }
}

impl fmt::Display for Plan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let methods = &self.problem.domain.declared.methods;
        writeln!(f, "==>")?;
        for visit in self.walk() {
            if let Visit::Act { id, action, arguments, binding } = visit {
                self.write_call(f, id, Callee::Action(action), ground(arguments, binding))?;
                writeln!(f)?;
            }
        }
        for visit in self.walk() {
            let Visit::Enter { task, network, binding, first_child } = visit else { continue };
            if let Some((id, method)) = task {
                self.write_call(f, id, Callee::Task(methods[method].task), ground(&methods[method].head, binding))?;
                write!(f, " -> {}", methods.name(method))?;
            } else {
                write!(f, "root")?;
            }
            (first_child..first_child + network.subtasks.len()).try_for_each(|child| write!(f, " {child}"))?;
            writeln!(f)?;
        }
        writeln!(f, "<==")
    }
}

impl fmt::Display for GroundAction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {argument}"))
    }
}
