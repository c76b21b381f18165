//! The objects of a problem and the facts that hold, and what is true of them.

use super::{
    Bound, Problem,
    bounds::Meter,
    facts::{Arguments, Facts},
    model::{Atom, FactId, Formula, Id, Literal, ObjectId, Term, TypeId},
    types::Types,
};

/// What a variable stands for: an object or, while it is open, any object of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Value(u32);

impl Value {
    const OPEN: u32 = 1 << 31;

    pub(super) fn open(kind: TypeId) -> Value {
        Value(kind.0 | Value::OPEN)
    }

    /// What a term outside of quantifiers stands for.
    #[inline]
    pub(super) fn of(term: Term, binding: &[Value]) -> Value {
        match term {
            Term::Object(object) => object.into(),
            Term::Variable(variable) => binding[variable.index()],
            Term::Quantified(_) => Value::open(Types::OBJECT),
        }
    }

    /// The object, or else the type.
    #[inline]
    pub(super) fn get(self) -> Result<ObjectId, TypeId> {
        if self.is_open() { Err(TypeId(self.0 ^ Value::OPEN)) } else { Ok(ObjectId(self.0)) }
    }

    /// The object, where the variable is known to be bound.
    #[inline]
    pub(super) fn object(self) -> ObjectId {
        debug_assert!(!self.is_open());
        ObjectId(self.0)
    }

    #[inline]
    pub(super) fn is_open(self) -> bool {
        self.0 >= Value::OPEN
    }

    pub(super) fn bits(self) -> u64 {
        self.0.into()
    }
}

impl From<ObjectId> for Value {
    fn from(object: ObjectId) -> Value {
        Value(object.0)
    }
}

/// The objects that terms stand for, where all their variables are bound.
#[inline]
pub(super) fn ground<'a>(terms: &'a [Term], binding: &'a [Value]) -> impl Arguments + 'a {
    terms.iter().map(|&term| Value::of(term, binding).object())
}

pub(super) struct World<'p> {
    pub(super) facts: Facts,
    pub(super) types: &'p Types,
    /// Whether every fact counts as false, besides being true if it holds, and no action changes any.
    pub(super) is_relaxed: bool,
    kinds: Vec<TypeId>,
    members: Vec<Vec<ObjectId>>,
}

impl<'p> World<'p> {
    /// The world at the start of a problem.
    pub(super) fn new(problem: &'p Problem, meter: &Meter) -> Result<Self, Bound> {
        let (declared, held) = (&*problem.domain.declared, problem.bytes());
        let types = &declared.types;
        let mut facts = Facts::new(declared);
        for (predicate, arguments) in problem.facts() {
            meter.spend(1)?;
            meter.hold(held + facts.bytes())?;
            let fact = facts.intern(predicate, arguments.iter().copied());
            if !facts.holds(fact) {
                facts.flip(fact);
            }
        }
        let members_of = |(wider, _)| {
            problem.objects.iter().filter(|&(_, &kind)| types.is_within(kind, wider)).map(|(it, _)| it).collect()
        };
        let members = types.names.iter().map(members_of).collect();
        Ok(World {
            facts,
            types,
            is_relaxed: false,
            kinds: problem.objects.iter().map(|(_, &kind)| kind).collect(),
            members,
        })
    }

    pub(super) fn members(&self, kind: TypeId) -> &[ObjectId] {
        &self.members[kind.index()]
    }

    #[inline]
    pub(super) fn is_a(&self, object: ObjectId, kind: TypeId) -> bool {
        self.types.is_within(self.kinds[object.index()], kind)
    }

    /// Makes a term stand for an object, if it can.
    #[inline]
    pub(super) fn bind(&self, term: Term, object: ObjectId, binding: &mut [Value]) -> bool {
        match (Value::of(term, binding).get(), term) {
            (Ok(own), _) => own == object,
            (Err(kind), Term::Variable(variable)) if self.is_a(object, kind) => {
                binding[variable.index()] = object.into();
                true
            }
            (Err(_), _) => false,
        }
    }

    /// Makes terms stand for these objects, if they can. If they cannot, the binding is spoilt.
    #[inline]
    pub(super) fn bind_all(
        &self,
        terms: &[Term],
        objects: impl Iterator<Item = ObjectId>,
        binding: &mut [Value],
    ) -> bool {
        terms.iter().zip(objects).all(|(&term, object)| self.bind(term, object, binding))
    }

    /// Hands a caller's value to a term of a method's head. An open one can only narrow the term's type.
    #[inline]
    pub(super) fn pass(&self, given: Value, term: Term, binding: &mut [Value]) -> bool {
        match (given.get(), Value::of(term, binding).get(), term) {
            (Ok(object), ..) => self.bind(term, object, binding),
            (Err(kind), Ok(own), _) => self.is_a(own, kind),
            (Err(kind), Err(own), Term::Variable(variable)) => {
                self.types.narrow(own, kind).map(|kind| binding[variable.index()] = Value::open(kind)).is_some()
            }
            (Err(_), Err(_), _) => false,
        }
    }

    /// Makes an effect true, and gives its fact if that changed.
    pub(super) fn apply(&mut self, effect: &Literal, binding: &[Value]) -> Option<FactId> {
        if self.is_relaxed {
            return None;
        }
        let (predicate, arguments) = (effect.atom.predicate, ground(&effect.atom.terms, binding));
        let fact = if effect.holds {
            self.facts.intern(predicate, arguments)
        } else {
            self.facts.find(predicate, arguments)?
        };
        (self.facts.holds(fact) != effect.holds).then(|| {
            self.facts.flip(fact);
            fact
        })
    }

    /// Whether a formula holds, where all its variables are bound.
    #[inline]
    pub(super) fn satisfies(&self, formula: &Formula, binding: &[Value], meter: &Meter) -> Result<bool, Bound> {
        match formula {
            Formula::Literal(Literal { atom, holds }) => Ok(self.agrees(atom, *holds, ground(&atom.terms, binding))),
            _ => Evaluation { world: self, binding, quantified: Vec::new(), meter }.of(formula),
        }
    }

    /// Whether a positive literal holds, for some objects in place of its open variables, as far as an index can tell.
    pub(super) fn may_have(&self, atom: &Atom, binding: &[Value]) -> bool {
        let known = atom.terms.iter().map(|&term| Value::of(term, binding).get().ok());
        match known.clone().all(|object| object.is_some()) {
            true => self.has(atom, ground(&atom.terms, binding)),
            false => !self.facts.candidates(atom.predicate, known).is_empty(),
        }
    }

    #[inline]
    fn agrees(&self, atom: &Atom, holds: bool, arguments: impl Arguments) -> bool {
        if holds { self.has(atom, arguments) } else { self.is_relaxed || !self.has(atom, arguments) }
    }

    #[inline]
    fn has(&self, atom: &Atom, arguments: impl Arguments) -> bool {
        self.facts.find(atom.predicate, arguments).is_some_and(|fact| self.facts.holds(fact))
    }
}

struct Evaluation<'a> {
    world: &'a World<'a>,
    binding: &'a [Value],
    quantified: Vec<ObjectId>,
    meter: &'a Meter,
}

impl Evaluation<'_> {
    fn of(&mut self, formula: &Formula) -> Result<bool, Bound> {
        self.meter.spend(1)?;
        match formula {
            Formula::Literal(Literal { atom, holds }) => {
                Ok(self.world.agrees(atom, *holds, atom.terms.iter().map(|&term| self.object(term))))
            }
            &Formula::Equal { terms: [one, other], holds } => Ok((self.object(one) == self.object(other)) == holds),
            &Formula::Sort { term, kind, holds } => Ok(self.world.is_a(self.object(term), kind) == holds),
            Formula::All(parts) => Ok(!self.some_part_is(false, parts)?),
            Formula::Any(parts) => self.some_part_is(true, parts),
            Formula::ForAll(kind, body) => Ok(!self.some_instance_is(false, *kind, body)?),
            Formula::Exists(kind, body) => self.some_instance_is(true, *kind, body),
        }
    }

    fn some_part_is(&mut self, wanted: bool, parts: &[Formula]) -> Result<bool, Bound> {
        for part in parts {
            if self.of(part)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn some_instance_is(&mut self, wanted: bool, kind: TypeId, body: &Formula) -> Result<bool, Bound> {
        for &object in self.world.members(kind) {
            self.quantified.push(object);
            let verdict = self.of(body)?;
            self.quantified.pop();
            if verdict == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn object(&self, term: Term) -> ObjectId {
        match term {
            Term::Quantified(level) => self.quantified[level as usize],
            Term::Object(_) | Term::Variable(_) => Value::of(term, self.binding).object(),
        }
    }
}
