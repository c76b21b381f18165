//! Finding objects for variables, one choice at a time.
//!
//! A join is never enumerated whole: three free variables over 500 objects have more answers than memory has room.
//! [`Query::refine`] makes every binding that is forced, and then offers the narrowest choice that is left.

use super::{
    Bound,
    bounds::Meter,
    model::{FactId, Formula, Id, Literal, ObjectId, Term, TypeId, VariableId},
    world::{Value, World},
};

/// Conditions to meet, and variables to bind.
#[derive(Debug, Default)]
pub(super) struct Query {
    tests: Vec<Test>,
    /// The variables that may not stay open.
    wanted: Vec<VariableId>,
}

#[derive(Debug)]
struct Test {
    formula: Formula,
    variables: Vec<VariableId>,
    /// While one of these is open, its facts are worth choosing from.
    triggers: Vec<VariableId>,
}

/// How a query stands.
pub(super) enum Refined<'a> {
    Failed,
    Met,
    Choose(Choice<'a>),
}

/// What would have met a query.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Lack {
    /// Its arguments are objects, or quantified where any would have done.
    Fact(Literal),
    Object(TypeId),
}

/// The ways to bind some more variables.
#[derive(Clone, Copy)]
pub(super) enum Choice<'a> {
    Facts(&'a [Term], &'a [FactId]),
    Objects(VariableId, &'a [ObjectId]),
}

impl Query {
    /// Adds a condition that must be decided here.
    pub(super) fn require(&mut self, formula: Formula) {
        let variables = formula.variables();
        self.want(variables.iter().copied());
        self.expect(formula, &variables);
    }

    /// Adds a condition that is decided later, and can only prune here or find objects for the variables `at_stake`.
    pub(super) fn expect(&mut self, formula: Formula, at_stake: &[VariableId]) {
        if self.tests.iter().all(|test| test.formula != formula) {
            let variables = formula.variables();
            let triggers = variables.iter().copied().filter(|variable| at_stake.contains(variable)).collect();
            self.tests.push(Test { formula, variables, triggers });
        }
    }

    pub(super) fn want(&mut self, variables: impl IntoIterator<Item = VariableId>) {
        self.wanted.extend(variables);
        self.wanted.sort_unstable();
        self.wanted.dedup();
    }

    /// Binds what is forced. `pending` is only room to work in.
    pub(super) fn refine<'a>(
        &'a self,
        world: &'a World<'_>,
        binding: &mut [Value],
        pending: &mut Vec<usize>,
        meter: &Meter,
    ) -> Result<Refined<'a>, Bound> {
        pending.clear();
        pending.extend(0..self.tests.len());
        loop {
            let (mut narrowest, mut has_bound, mut kept) = (None::<Choice<'_>>, false, 0);
            for turn in 0..pending.len() {
                meter.spend(1)?;
                match self.tests[pending[turn]].attempt(world, binding, meter)? {
                    Attempt::Failed => return Ok(Refined::Failed),
                    Attempt::Passed => {}
                    Attempt::Bound => has_bound = true,
                    Attempt::Undecided(choice) => {
                        narrowest = narrowest.into_iter().chain(choice).min_by_key(Choice::len);
                        pending[kept] = pending[turn];
                        kept += 1;
                    }
                }
            }
            pending.truncate(kept);
            if has_bound && kept > 0 {
                continue;
            }
            match narrowest.or_else(|| self.by_type(world, binding)) {
                None => return Ok(Refined::Met),
                Some(only) if only.len() == 1 && only.take(0, world, binding) => {}
                Some(choice) if choice.len() > 1 => return Ok(Refined::Choose(choice)),
                Some(_) => return Ok(Refined::Failed),
            }
        }
    }

    /// What it failed for want of, where that is a single thing.
    pub(super) fn lack(&self, world: &World<'_>, binding: &[Value]) -> Option<Lack> {
        let known = |term| Value::of(term, binding).get().map_or(Term::Quantified(0), Term::Object);
        let fact = self.tests.iter().find_map(|Test { formula, variables, .. }| {
            let Formula::Literal(literal) = formula else { return None };
            let is_decided = literal.holds || variables.iter().all(|variable| !binding[variable.index()].is_open());
            let is_false = is_decided && world.may_have(&literal.atom, binding) != literal.holds;
            (is_false && (literal.holds || !world.is_relaxed)).then(|| Lack::Fact(literal.map(&mut { known })))
        });
        let mut kinds = self.wanted.iter().filter_map(|variable| binding[variable.index()].get().err());
        fact.or_else(|| kinds.find(|&kind| world.members(kind).is_empty()).map(Lack::Object))
    }

    /// The choice of an object for a variable that no fact narrows down.
    fn by_type<'a>(&self, world: &'a World<'_>, binding: &[Value]) -> Option<Choice<'a>> {
        let choice = |&variable: &VariableId| {
            Some(Choice::Objects(variable, world.members(binding[variable.index()].get().err()?)))
        };
        self.wanted.iter().filter_map(choice).min_by_key(Choice::len)
    }
}

enum Attempt<'a> {
    Failed,
    Passed,
    /// It passed, by binding variables in the only way that could.
    Bound,
    Undecided(Option<Choice<'a>>),
}

impl Test {
    #[inline]
    fn attempt<'a>(&'a self, world: &'a World<'_>, binding: &mut [Value], meter: &Meter) -> Result<Attempt<'a>, Bound> {
        let has_open = |variables: &[VariableId]| variables.iter().any(|variable| binding[variable.index()].is_open());
        if !has_open(&self.variables) {
            return Ok(if world.satisfies(&self.formula, binding, meter)? { Attempt::Passed } else { Attempt::Failed });
        }
        let bound = |fits| if fits { Attempt::Bound } else { Attempt::Failed };
        let known = |term| Value::of(term, binding).get().ok();
        Ok(match &self.formula {
            Formula::Literal(Literal { atom, holds: true }) => {
                let facts = world.facts.candidates(atom.predicate, atom.terms.iter().map(|&term| known(term)));
                let choice = Choice::Facts(&atom.terms, facts);
                match facts.len() {
                    0 => Attempt::Failed,
                    1 => bound(choice.take(0, world, binding)),
                    _ => Attempt::Undecided(has_open(&self.triggers).then_some(choice)),
                }
            }
            &Formula::Equal { terms: [one, other], holds: true } => match (known(one), known(other)) {
                (Some(object), _) => bound(world.bind(other, object, binding)),
                (_, Some(object)) => bound(world.bind(one, object, binding)),
                (None, None) => Attempt::Undecided(None),
            },
            _ => Attempt::Undecided(None),
        })
    }
}

impl Choice<'_> {
    pub(super) fn len(&self) -> usize {
        match self {
            Choice::Facts(_, facts) => facts.len(),
            Choice::Objects(_, objects) => objects.len(),
        }
    }

    /// Binds variables in one of the ways, if it fits those that are bound. If it does not, the binding is spoilt.
    #[inline]
    pub(super) fn take(&self, way: usize, world: &World<'_>, binding: &mut [Value]) -> bool {
        match *self {
            Choice::Facts(terms, facts) => {
                world.bind_all(terms, world.facts.arguments(facts[way]).iter().copied(), binding)
            }
            Choice::Objects(variable, objects) => world.bind(Term::Variable(variable), objects[way], binding),
        }
    }
}
