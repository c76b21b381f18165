//! Terms, conditions and effects, read among the names that are in scope.

use super::{
    MAX_NESTING,
    forms::{Variables, conjunction, refuse_unsupported, variables},
    sexp::{List, Sexp},
};
use crate::hddl::{
    Fault, Text,
    domain::{Declarations, Objects},
    model::{Atom, Formula, Literal, Subtask, Term},
    names::folded,
};

pub(super) struct Scope<'a> {
    declared: &'a Declarations,
    objects: &'a Objects,
    pub(super) variables: Variables,
    quantified: Vec<String>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(declared: &'a Declarations, objects: &'a Objects, variables: Variables) -> Self {
        Scope { declared, objects, variables, quantified: Vec::new() }
    }

    /// The conjuncts of a condition that may be left out.
    pub(super) fn conditions(&mut self, item: Option<Sexp<'_>>) -> Result<Vec<Formula>, Fault> {
        Ok(item.map(|item| self.formula(item, true)).transpose()?.map(Formula::conjuncts).unwrap_or_default())
    }

    pub(super) fn effects(&self, item: Option<Sexp<'_>>) -> Result<Vec<Literal>, Fault> {
        let effect = |list: List<'_>| match list.peek() {
            Some(head) if head.is("forall") => Err(head.fault("`forall`: universal effects are not supported")),
            _ => self.literal(list),
        };
        let mut effects = conjunction(item, "an effect")?.into_iter().map(effect).collect::<Result<Vec<_>, _>>()?;
        effects.sort_by_key(|effect| effect.holds);
        Ok(effects)
    }

    /// `(PREDICATE TERM…)`, or its negation.
    pub(super) fn literal(&self, mut list: List<'_>) -> Result<Literal, Fault> {
        if !list.peek().is_some_and(|head| head.is("not")) {
            return Ok(Literal { atom: self.atom(list)?, holds: true });
        }
        list.next();
        let atom = self.atom(list.expect("a fact")?.list("a fact")?)?;
        list.finish()?;
        Ok(Literal { atom, holds: false })
    }

    /// `(TASK TERM…)`
    pub(super) fn subtask(&self, mut list: List<'_>) -> Result<Subtask, Fault> {
        let head = list.expect("a task's name")?;
        let callee = head.place(self.declared.callee(head.word("a task's name")?, list.clone().count()))?;
        let arguments = self.terms(list.clone())?;
        // A method with such a subtask merely never applies, but a problem with one is sure to be a mistake.
        if head.text() == Text::Problem {
            for ((item, &term), parameter) in list.zip(&arguments).zip(self.declared.parameters(callee)) {
                item.place(self.declared.check_fit(term, parameter, self.objects))?;
            }
        }
        Ok(Subtask { callee, arguments })
    }

    /// Reads a formula, or with `holds` false its negation. It recurses no deeper than lists nest.
    fn formula(&mut self, item: Sexp<'_>, holds: bool) -> Result<Formula, Fault> {
        let whole = item.list("a condition in parentheses")?;
        let mut list = whole.clone();
        let junction = |all: bool, parts| if all == holds { Formula::All(parts) } else { Formula::Any(parts) };
        let Some(head) = list.next() else { return Ok(junction(true, Vec::new())) };
        let formula = match &*folded(head.word("a predicate or a connective")?) {
            connective @ ("and" | "or") => {
                let parts = list.by_ref().map(|part| self.formula(part, holds)).collect::<Result<_, _>>()?;
                junction(connective == "and", parts)
            }
            "not" => self.formula(list.expect("a condition")?, !holds)?,
            "imply" => {
                let premise = self.formula(list.expect("a condition")?, !holds)?;
                junction(false, vec![premise, self.formula(list.expect("what it implies")?, holds)?])
            }
            quantifier @ ("forall" | "exists") => {
                self.quantified(&mut list, (quantifier == "forall") == holds, holds)?
            }
            "=" => {
                let first = self.term(list.expect("two terms")?)?;
                Formula::Equal { terms: [first, self.term(list.expect("a second term")?)?], holds }
            }
            "sortof" if self.declared.predicates.get("sortof").is_none() => {
                let term = self.term(list.expect("a variable")?)?;
                let kind = list.find(|item| !item.is("-")).ok_or_else(|| head.fault("`sortof` needs a type"))?;
                Formula::Sort { term, kind: kind.place(self.declared.types.names.find(kind.word("a type")?))?, holds }
            }
            _ => return Ok(Formula::Literal(Literal { atom: self.atom(whole)?, holds })),
        };
        list.finish()?;
        Ok(formula)
    }

    fn quantified(&mut self, list: &mut List<'_>, universal: bool, holds: bool) -> Result<Formula, Fault> {
        let declaration = list.expect("a list of variables")?;
        let variables = variables(declaration.list("a list of variables")?, &self.declared.types)?;
        let outer = self.quantified.len();
        if outer + variables.len() > MAX_NESTING {
            return Err(declaration.fault(format_args!("quantified variables may nest {MAX_NESTING} deep")));
        }
        self.quantified.extend(variables.names().map(|name| folded(name).into_owned()));
        let body = self.formula(list.expect("a condition")?, holds)?;
        self.quantified.truncate(outer);
        let quantify = if universal { Formula::ForAll } else { Formula::Exists };
        Ok(variables.iter().rev().fold(body, |body, (_, &kind)| quantify(kind, Box::new(body))))
    }

    fn atom(&self, mut list: List<'_>) -> Result<Atom, Fault> {
        let head = list.expect("a predicate")?;
        let predicate = self.declared.predicate(head.word("a predicate")?, list.clone().count());
        if predicate.is_err() {
            refuse_unsupported(head)?;
        }
        Ok(Atom { predicate: head.place(predicate)?, terms: self.terms(list)? })
    }

    fn terms(&self, list: List<'_>) -> Result<Vec<Term>, Fault> {
        list.map(|item| self.term(item)).collect()
    }

    fn term(&self, item: Sexp<'_>) -> Result<Term, Fault> {
        let name = item.word("a variable or an object")?;
        if !name.starts_with('?') {
            return item.place(self.objects.find(name).map(Term::Object));
        }
        match self.quantified.iter().rposition(|quantified| *quantified == folded(name)) {
            Some(level) => Ok(Term::Quantified(level as u32)),
            None => item.place(self.variables.find(name).map(Term::Variable)),
        }
    }
}
