//! From a goal and a context to a problem.

use std::sync::Arc;

use planwright_common_spi::DecompositionRequest;
use planwright_engine_api::{Context, HddlGoal, Scope, Template, Variable};
use serde_json::Value;

use super::library::{Meaning, Wired};
use crate::hddl::{
    Problem,
    model::{Id, ObjectId, Parameter, PredicateId, TypeId},
};

pub(super) struct Situation {
    pub(super) wired: Wired,
    pub(super) problem: Problem,
    /// For each predicate, the key that the context has for it, if it has one.
    keys: Vec<Option<Arc<str>>>,
}

impl Situation {
    /// The error is a reason for "no plan".
    pub(super) fn read(wired: Wired, hddl: &HddlGoal, request: &DecompositionRequest) -> Result<Situation, String> {
        let (problem, keys) = (Problem::new(&wired.compiled.domain), vec![None; wired.compiled.default_keys.len()]);
        let mut situation = Situation { wired, problem, keys };
        situation.read_context(&request.context)?;

        let scope = request.context.bind(Variable::Params, &request.params);
        each_call("tasks", &hddl.tasks, &scope, |name, arguments| situation.add_task(name, arguments))?;
        if let Some(goal) = &hddl.goal {
            each_call("goal", goal, &scope, |name, arguments| situation.add_goal(name, arguments))?;
        }
        Ok(situation)
    }

    /// Where the facts of a predicate are read and written.
    pub(super) fn key(&self, predicate: PredicateId) -> &Arc<str> {
        self.keys[predicate.index()].as_ref().unwrap_or(&self.wired.compiled.default_keys[predicate.index()])
    }

    fn read_context(&mut self, context: &Context) -> Result<(), String> {
        let compiled = Arc::clone(&self.wired.compiled);
        let declared = &*compiled.domain.declared;
        for (key, value) in context.iter() {
            match compiled.meaning(key) {
                Some(Meaning::Predicate(predicate)) => {
                    if let Some(other) = self.keys[predicate.index()].replace(key.into()) {
                        let name = declared.predicates.name(predicate);
                        return Err(format!("the keys `{other}` and `{key}` both stand for the predicate `{name}`"));
                    }
                    self.read_facts(key, value, predicate, &declared.predicates[predicate])?;
                }
                Some(Meaning::Type(kind)) => {
                    let shape = || format!("a list of the names of type `{}`", declared.types.names.name(kind));
                    each_entry(&|| format!("context.{key}"), value, &shape, |entry| {
                        self.admit(entry.as_str().ok_or("expected a name")?, kind).map(drop)
                    })?;
                }
                None => {}
            }
        }
        Ok(())
    }

    fn read_facts(&mut self, key: &str, value: &Value, id: PredicateId, takes: &[Parameter]) -> Result<(), String> {
        let one = || match takes {
            [only] => format!("a name, for `?{}`", only.name),
            _ => format!(
                "{} names, as in `[{}]`",
                takes.len(),
                Vec::from_iter(takes.iter().map(|it| &*it.name)).join(", ")
            ),
        };
        match (takes, value) {
            ([], Value::Bool(true)) => self.problem.add_fact(id, &[]),
            ([], Value::Bool(false) | Value::Null) => {}
            ([], _) => return Err(format!("`context.{key}` is {}: expected true or false", brief(value))),
            _ => {
                each_entry(
                    &|| format!("context.{key}"),
                    value,
                    &|| format!("a list, each entry {}", one()),
                    |entry| {
                        let names = names(entry.as_array().map_or(std::slice::from_ref(entry), Vec::as_slice));
                        let names = names.filter(|names| names.len() == takes.len());
                        let objects = self.admit_all(&names.ok_or_else(|| format!("expected {}", one()))?, takes)?;
                        self.problem.add_fact(id, &objects);
                        Ok(())
                    },
                )?;
            }
        }
        Ok(())
    }

    fn add_task(&mut self, name: &str, arguments: &[&str]) -> Result<(), String> {
        let declared = Arc::clone(&self.problem.domain.declared);
        let callee = declared.callee(name, arguments.len()).map_err(|error| error.0)?;
        self.admit_all(arguments, declared.parameters(callee))?;
        self.problem.task(name, arguments.iter().copied()).map(drop).map_err(|error| error.0)
    }

    fn add_goal(&mut self, name: &str, arguments: &[&str]) -> Result<(), String> {
        let declared = Arc::clone(&self.problem.domain.declared);
        let predicate = declared.predicate(name, arguments.len()).map_err(|error| error.0)?;
        self.admit_all(arguments, &declared.predicates[predicate])?;
        self.problem.goal(name, arguments.iter().copied()).map(drop).map_err(|error| error.0)
    }

    fn admit_all(&mut self, names: &[&str], parameters: &[Parameter]) -> Result<Vec<ObjectId>, String> {
        names.iter().zip(parameters).map(|(name, parameter)| self.admit(name, parameter.kind)).collect()
    }

    /// Gives an object the widest type that fits both this place and those in which it has stood before.
    fn admit(&mut self, name: &str, kind: TypeId) -> Result<ObjectId, String> {
        let (objects, types) = (&self.problem.objects, &self.problem.domain.declared.types);
        let kind = match objects.get(name) {
            None => kind,
            Some(object) if types.is_within(objects[object], kind) => return Ok(object),
            Some(object) => {
                let fit_both = types.names[kind].intersection(&types.names[objects[object]]).map(TypeId::new);
                fit_both.max_by_key(|&it| types.names[it].count_ones(..)).ok_or_else(|| {
                    let [here, before] = [kind, objects[object]].map(|it| types.names.name(it));
                    format!("`{name}` must be of type `{here}` here, but it is of type `{before}` elsewhere")
                })?
            }
        };
        self.problem.admit(name, kind).map_err(|error| error.0)
    }
}

pub(super) const CALL: &str = "a list of names, as in `[deliver, parcel, mill]`";

fn each_call(
    key: &str,
    template: &Template,
    scope: &dyn Scope,
    mut add: impl FnMut(&str, &[&str]) -> Result<(), String>,
) -> Result<(), String> {
    let calls = template.render(scope).map_err(|error| format!("`hddl.{key}` cannot be evaluated: {error}"))?;
    each_entry(&|| format!("hddl.{key}"), &calls, &|| format!("a list, each entry {CALL}"), |entry| {
        match entry.as_array().and_then(|words| names(words)).as_deref() {
            Some([name, arguments @ ..]) => add(name, arguments),
            _ => Err(format!("expected {CALL}")),
        }
    })
}

/// Reads a list, and says where it is wrong. The words are made only then, since this runs for every planning.
fn each_entry(
    place: &dyn Fn() -> String,
    value: &Value,
    shape: &dyn Fn() -> String,
    mut read: impl FnMut(&Value) -> Result<(), String>,
) -> Result<(), String> {
    match value {
        Value::Null => Ok(()),
        Value::Array(entries) => entries.iter().enumerate().try_for_each(|(index, entry)| {
            read(entry).map_err(|why| format!("`{}[{index}]` is {}: {why}", place(), brief(entry)))
        }),
        _ => Err(format!("`{}` is {}: expected {}", place(), brief(value), shape())),
    }
}

fn names(values: &[Value]) -> Option<Vec<&str>> {
    values.iter().map(Value::as_str).collect()
}

fn brief(value: &Value) -> String {
    format!("{:.80}", value.to_string())
}
