//! Plays a solution through, to learn which ground facts each action rests on and which it changes.

use std::ops::Range;

use indexmap::IndexMap;

use crate::hddl::{
    Bound, Plan,
    bounds::Meter,
    model::{ActionId, Atom, FactId, Formula, Literal, ObjectId, PredicateId, Term},
    plan::Visit,
    world::{Value, World, ground},
};

pub(super) struct Trace<'p> {
    pub(super) acts: Vec<Act>,
    /// For each use of a method, and first for the goal's own tasks: the positions of all the actions under it.
    pub(super) spans: Vec<Range<usize>>,
    pub(super) world: World<'p>,
}

pub(super) struct Act {
    pub(super) action: ActionId,
    pub(super) arguments: Vec<ObjectId>,
    /// The span of the method that lists it.
    pub(super) method: usize,
    pub(super) needs: Vec<Ground>,
    pub(super) gives: Vec<Ground>,
}

/// A literal with no variables.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    pub(super) fact: FactId,
    pub(super) predicate: PredicateId,
    pub(super) holds: bool,
}

impl<'p> Trace<'p> {
    /// Roughly what a step, and one of its facts, take in the plan that is made of this.
    const STEP_BYTES: usize = 1024;
    const FACT_BYTES: usize = 160;

    pub(super) fn of(solution: &Plan<'p>, meter: &Meter) -> Result<Self, Bound> {
        let (declared, mut bytes) = (&*solution.problem.domain.declared, solution.problem.bytes());
        let mut trace = Trace { acts: Vec::new(), spans: Vec::new(), world: World::new(solution.problem, meter)? };
        // The methods that are open, and what those that have begun since the last action rest on.
        let (mut open, mut needs) = (Vec::new(), Vec::new());
        for visit in solution.walk() {
            let position = trace.acts.len();
            match visit {
                Visit::Enter { network, binding, .. } => {
                    open.push(trace.spans.len());
                    trace.spans.push(position..position);
                    trace.support(&network.conditions, binding, &mut needs, meter)?;
                }
                Visit::Act { action, arguments, binding, .. } => {
                    let arguments: Vec<ObjectId> = ground(arguments, binding).collect();
                    let own = Vec::from_iter(arguments.iter().copied().map(Value::from));
                    trace.support(&declared.actions[action].conditions, &own, &mut needs, meter)?;
                    let needs = last_of_each(needs.drain(..));
                    let gives = trace.play(&declared.actions[action].effects, &own);
                    bytes += Trace::STEP_BYTES + Trace::FACT_BYTES * (needs.len() + gives.len());
                    meter.hold(bytes + trace.world.facts.bytes())?;
                    trace.acts.push(Act { action, arguments, method: open.last().copied().unwrap_or(0), needs, gives });
                }
                Visit::Leave => {
                    let span = &mut trace.spans[open.pop().unwrap_or(0)];
                    span.end = position;
                    // An empty method guards the action that follows it. One that ends a method with actions only says
                    // what those have achieved, and would make the next, unrelated, action wait for them.
                    if span.start < span.end {
                        needs.clear();
                    }
                }
            }
        }
        Ok(trace)
    }

    fn support(
        &mut self,
        conditions: &[Formula],
        binding: &[Value],
        found: &mut Vec<Ground>,
        meter: &Meter,
    ) -> Result<(), Bound> {
        let mut support = Support { world: &mut self.world, binding, quantified: Vec::new(), found, meter };
        conditions.iter().try_for_each(|condition| support.of(condition).map(drop))
    }

    fn play(&mut self, effects: &[Literal], binding: &[Value]) -> Vec<Ground> {
        last_of_each(effects.iter().map(|effect @ Literal { atom: Atom { predicate, terms }, holds }| {
            self.world.apply(effect, binding);
            let fact = self.world.facts.intern(*predicate, ground(terms, binding));
            Ground { fact, predicate: *predicate, holds: *holds }
        }))
    }
}

fn last_of_each(literals: impl Iterator<Item = Ground>) -> Vec<Ground> {
    literals.map(|literal| (literal.fact, literal)).collect::<IndexMap<_, _>>().into_values().collect()
}

/// Finds literals that are enough to make a formula true. Of alternatives, it takes the first that holds.
struct Support<'a, 'p> {
    world: &'a mut World<'p>,
    binding: &'a [Value],
    quantified: Vec<ObjectId>,
    found: &'a mut Vec<Ground>,
    meter: &'a Meter,
}

impl Support<'_, '_> {
    /// Whether the formula holds. If it does not, nothing is added to what was found.
    fn of(&mut self, formula: &Formula) -> Result<bool, Bound> {
        self.meter.spend(1)?;
        let mark = self.found.len();
        let holds = match formula {
            &Formula::Literal(Literal { atom: Atom { predicate, ref terms }, holds }) => {
                let arguments = terms.iter().map(|&term| object(term, self.binding, &self.quantified));
                let fact = self.world.facts.intern(predicate, arguments);
                self.found.push(Ground { fact, predicate, holds });
                self.world.facts.holds(fact) == holds
            }
            &Formula::Equal { terms, holds } => {
                let [one, other] = terms.map(|term| object(term, self.binding, &self.quantified));
                (one == other) == holds
            }
            &Formula::Sort { term, kind, holds } => {
                self.world.is_a(object(term, self.binding, &self.quantified), kind) == holds
            }
            Formula::All(parts) => !self.some(false, parts.iter().map(|part| (part, None)))?,
            Formula::Any(parts) => self.some(true, parts.iter().map(|part| (part, None)))?,
            Formula::ForAll(kind, body) | Formula::Exists(kind, body) => {
                let (wanted, members) = (matches!(formula, Formula::Exists(..)), self.world.members(*kind).to_vec());
                self.some(wanted, members.into_iter().map(|member| (&**body, Some(member))))? == wanted
            }
        };
        if !holds {
            self.found.truncate(mark);
        }
        Ok(holds)
    }

    /// Whether some part comes out as wanted. A quantifier's parts each come with the object for its variable.
    fn some<'f>(
        &mut self,
        wanted: bool,
        parts: impl Iterator<Item = (&'f Formula, Option<ObjectId>)>,
    ) -> Result<bool, Bound> {
        let depth = self.quantified.len();
        for (part, member) in parts {
            self.quantified.extend(member);
            let holds = self.of(part)?;
            self.quantified.truncate(depth);
            if holds == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn object(term: Term, binding: &[Value], quantified: &[ObjectId]) -> ObjectId {
    match term {
        Term::Quantified(level) => quantified[level as usize],
        Term::Object(_) | Term::Variable(_) => Value::of(term, binding).object(),
    }
}
