//! Problems.

use super::{
    forms::{Definition, Fields, Variables, typed_list},
    network::{self, network},
    scope::Scope,
    sexp::{Sexp, Tape},
};
use crate::hddl::{
    Domain, Fault, Problem, Text,
    model::{Literal, Term},
};

/// The name under `:domain` is not compared with the domain's own: published problems often differ in it.
pub(in crate::hddl) fn problem(domain: &Domain, text: &str) -> Result<Problem, Fault> {
    let tape = Tape::read(Text::Problem, text)?;
    let keys = [":domain", ":requirements", ":objects", ":htn", ":init", ":goal"];
    let definition = Definition::read(&tape, "problem", &keys)?;
    let (declared, mut problem) = (&*domain.declared, Problem::new(domain));

    for section in definition.sections(":objects") {
        for entry in typed_list(section)? {
            entry.place.place(problem.admit(entry.plain_name()?, entry.kind(&declared.types)?))?;
        }
    }
    let htn = definition.section(":htn")?;
    let htn = htn.ok_or_else(|| definition.whole.fault("the problem has no `(:htn …)` with the tasks to do"))?;
    let fields = Fields::read(htn, &network::KEYS)?;
    problem.network =
        network(&fields, &mut Scope::new(declared, &problem.objects, fields.parameters(&declared.types)?))?;

    for item in definition.sections(":init").flatten() {
        fact(item, &mut problem)?;
    }
    if let Some(mut section) = definition.section(":goal")? {
        problem.goal = ground_scope(&problem).conditions(section.next())?;
        section.finish()?;
    }
    Ok(problem)
}

/// A negated fact says only what leaving it out would.
fn fact(item: Sexp<'_>, problem: &mut Problem) -> Result<(), Fault> {
    let list = item.list("a fact in parentheses")?;
    if let Some(head) = list.peek().filter(|head| head.is("=")) {
        return Err(head.fault("`=`: numbers are not supported"));
    }
    if let Literal { atom, holds: true } = ground_scope(problem).literal(list)? {
        let object = |term| if let Term::Object(object) = term { Some(object) } else { None };
        problem.add_fact(atom.predicate, &Vec::from_iter(atom.terms.into_iter().filter_map(object)));
    }
    Ok(())
}

fn ground_scope(problem: &Problem) -> Scope<'_> {
    Scope::new(&problem.domain.declared, &problem.objects, Variables::new("variable"))
}
