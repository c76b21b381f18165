//! Domains. Their sections may stand in any order, so each sort is read before those that may name it.

use super::{
    forms::{Definition, Fields, plain_name, typed_list, variables},
    network::{self, network},
    scope::Scope,
    sexp::{List, Sexp, Tape},
};
use crate::hddl::{
    Fault, Text,
    domain::Declarations,
    model::{Action, Callee, Method, Subtask, Task},
    names::Names,
    types::Types,
};

/// Each type has a bit for every other.
const MAX_TYPES: usize = 10_000;

pub(in crate::hddl) fn domain(text: &str) -> Result<Declarations, Fault> {
    let tape = Tape::read(Text::Domain, text)?;
    let keys = [":requirements", ":types", ":constants", ":predicates", ":task", ":method", ":action"];
    let definition = Definition::read(&tape, "domain", &keys)?;

    let mut hierarchy = Vec::new();
    for section in definition.sections(":types") {
        for entry in typed_list(section)? {
            if hierarchy.len() == MAX_TYPES {
                return Err(entry
                    .place
                    .fault(format_args!("a domain may declare {MAX_TYPES} types, and this is one more")));
            }
            hierarchy.push((entry.plain_name()?, entry.kind_name()));
        }
    }
    let mut declared = Declarations {
        name: definition.name.to_owned(),
        types: Types::new(&hierarchy),
        constants: Names::new("object"),
        predicates: Names::new("predicate"),
        actions: Names::new("action"),
        tasks: Names::new("task"),
        methods: Names::new("method"),
    };
    definition.sections(":constants").try_for_each(|section| constants(section, &mut declared))?;
    definition.sections(":predicates").flatten().try_for_each(|item| predicate(item, &mut declared))?;
    definition.sections(":task").try_for_each(|section| task(section, &mut declared))?;
    definition.sections(":action").try_for_each(|section| action(section, &mut declared))?;
    definition.sections(":method").try_for_each(|section| method(section, &mut declared))?;
    Ok(declared)
}

fn constants(section: List<'_>, Declarations { constants, types, .. }: &mut Declarations) -> Result<(), Fault> {
    for entry in typed_list(section)? {
        entry.place.place(constants.admit(entry.plain_name()?, entry.kind(types)?, types))?;
    }
    Ok(())
}

fn predicate(item: Sexp<'_>, declared: &mut Declarations) -> Result<(), Fault> {
    let mut list = item.list("a predicate in parentheses")?;
    let name = list.expect("a predicate's name")?;
    let parameters = variables(list, &declared.types)?.to_parameters();
    name.place(declared.predicates.declare(plain_name(name)?, parameters)).map(drop)
}

fn task(section: List<'_>, declared: &mut Declarations) -> Result<(), Fault> {
    let (place, name, fields) = named(section, &[":parameters"])?;
    let task = Task { parameters: fields.parameters(&declared.types)?.to_parameters(), methods: Vec::new() };
    place.place(declared.tasks.declare(name, task)).map(drop)
}

fn action(section: List<'_>, declared: &mut Declarations) -> Result<(), Fault> {
    let (place, name, fields) = named(section, &[":parameters", ":precondition", ":effect"])?;
    if declared.tasks.get(name).is_some() {
        return Err(place.fault(format_args!("`{name}` is declared both as a task and as an action")));
    }
    let mut scope = Scope::new(declared, &declared.constants, fields.parameters(&declared.types)?);
    let action = Action {
        parameters: scope.variables.to_parameters(),
        conditions: scope.conditions(fields.get(":precondition")?)?,
        effects: scope.effects(fields.get(":effect")?)?,
    };
    place.place(declared.actions.declare(name, action)).map(drop)
}

fn method(section: List<'_>, declared: &mut Declarations) -> Result<(), Fault> {
    let (place, name, fields) = named(section, &[&[":task", ":precondition"], &network::KEYS[..]].concat())?;
    let mut scope = Scope::new(declared, &declared.constants, fields.parameters(&declared.types)?);
    let head = fields.get(":task")?.ok_or_else(|| place.fault(format_args!("the method `{name}` has no `:task`")))?;
    let Subtask { callee: Callee::Task(task), arguments } = scope.subtask(head.list("a task in parentheses")?)? else {
        return Err(head.fault("this is an action, and only a task has methods"));
    };
    let method = Method { task, head: arguments, network: network(&fields, &mut scope)? };
    let id = place.place(declared.methods.declare(name, method))?;
    declared.tasks.get_mut(task).methods.push(id);
    Ok(())
}

/// `NAME :KEY VALUE …`
fn named<'a>(mut section: List<'a>, keys: &[&str]) -> Result<(Sexp<'a>, &'a str, Fields<'a>), Fault> {
    let place = section.expect("a name")?;
    Ok((place, plain_name(place)?, Fields::read(section, keys)?))
}
