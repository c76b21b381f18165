//! The facts that a run aims at, and how long each can wait.
//!
//! A stage is one of the problem's own tasks. After the last stage that may bring a fact about, it must hold for good.

use hashbrown::HashMap;

use crate::hddl::{
    Bound, Problem,
    analysis::{Effect, Slot},
    bounds::Meter,
    facts::Facts,
    model::{FactId, Formula, Id, Literal, ObjectId, Subtask, Term},
    world::{World, ground},
};

#[derive(Default)]
pub(super) struct Goals {
    /// By fact, as far as the last that is aimed at.
    aims: Vec<Aim>,
    /// By stage: what must hold from its start on.
    due: Vec<Vec<(FactId, Literal)>>,
}

#[derive(Clone, Copy)]
struct Aim {
    holds: bool,
    /// How many goals it counts for.
    worth: u32,
    /// The stage from which it must be met.
    due: u32,
}

impl Aim {
    const NONE: Aim = Aim { holds: true, worth: 0, due: u32::MAX };
}

impl Goals {
    /// Those of a problem that has no [`contradiction`].
    ///
    /// To the cautious, a fact is due after the last stage that also names one of its objects, if any does.
    pub(super) fn of(
        problem: &Problem,
        is_cautious: bool,
        world: &mut World<'_>,
        meter: &Meter,
    ) -> Result<Self, Bound> {
        let mut undated = HashMap::<_, Vec<_>>::new();
        for literal @ Literal { atom, holds } in literals(problem) {
            let fact = world.facts.intern(atom.predicate, ground(&atom.terms, &[]));
            undated.entry((atom.predicate, *holds)).or_default().push((fact, literal.clone()));
        }
        let stages = &problem.network.subtasks;
        let mut due = vec![Vec::new(); stages.len() + 1];
        for must_name in is_cautious.then_some(true).into_iter().chain([false]) {
            for (stage, Subtask { callee, arguments }) in stages.iter().enumerate().rev() {
                for effect in &problem.domain.analysis.summaries.of(*callee).effects {
                    let Some(candidates) = undated.get_mut(&(effect.predicate, effect.holds)) else { continue };
                    meter.spend(candidates.len() / 8)?;
                    due[stage + 1].extend(candidates.extract_if(.., |(fact, Literal { atom, .. })| {
                        may_make(effect, arguments, world.facts.arguments(*fact), world)
                            && (!must_name || atom.terms.iter().any(|term| arguments.contains(term)))
                    }));
                }
            }
        }
        due[0].extend(undated.into_values().flatten());
        due[0].sort_unstable();
        let mut goals = Goals::default();
        for (stage, (fact, literal)) in (0..).zip(&due).flat_map(|(stage, own)| own.iter().map(move |it| (stage, it))) {
            *goals.aim(*fact) = Aim { holds: literal.holds, worth: 1, due: stage };
        }
        Ok(Goals { due, ..goals })
    }

    /// Adds a fact that is worth reaching, though it is never due.
    pub(super) fn hint(&mut self, fact: FactId, worth: u32) {
        let aim = self.aim(fact);
        aim.worth += if aim.holds { worth } else { 0 };
    }

    /// The worth of what is not met.
    pub(super) fn unmet(&self, facts: &Facts) -> u32 {
        let aims = self.aims.iter().enumerate();
        aims.filter(|(fact, aim)| facts.holds(FactId::new(*fact)) != aim.holds).map(|(_, aim)| aim.worth).sum()
    }

    /// The same after these changes, from what it was before them.
    pub(super) fn unmet_after(&self, unmet: u32, changes: &[FactId], facts: &Facts) -> u32 {
        changes.iter().fold(unmet, |unmet, &fact| match self.aims.get(fact.index()) {
            None => unmet,
            Some(aim) if facts.holds(fact) == aim.holds => unmet - aim.worth,
            Some(aim) => unmet + aim.worth,
        })
    }

    /// Whether this is a goal that is not met, and that neither this stage nor a later one can meet.
    pub(super) fn is_lost(&self, fact: FactId, stage: u32, facts: &Facts) -> bool {
        self.aims.get(fact.index()).is_some_and(|aim| stage >= aim.due && facts.holds(fact) != aim.holds)
    }

    /// A goal that should hold by the start of this stage, and does not.
    pub(super) fn overdue(&self, stage: u32, facts: &Facts) -> Option<&Literal> {
        let mut due = self.due.get(stage as usize)?.iter();
        due.find(|(fact, literal)| facts.holds(*fact) != literal.holds).map(|(_, literal)| literal)
    }

    fn aim(&mut self, fact: FactId) -> &mut Aim {
        self.aims.resize(self.aims.len().max(fact.index() + 1), Aim::NONE);
        &mut self.aims[fact.index()]
    }
}

/// A fact that the goal asks for together with its negation.
pub(super) fn contradiction(problem: &Problem) -> Option<&Literal> {
    let mut literals: Vec<_> = literals(problem).collect();
    literals.sort_unstable_by_key(|literal| (&literal.atom, literal.holds));
    literals.windows(2).find(|pair| pair[0].atom == pair[1].atom && pair[0] != pair[1]).map(|pair| pair[1])
}

/// The goal's single facts.
pub(super) fn literals(problem: &Problem) -> impl Iterator<Item = &Literal> {
    problem.goal.iter().filter_map(|goal| if let Formula::Literal(literal) = goal { Some(literal) } else { None })
}

fn may_make(effect: &Effect, arguments: &[Term], fact: &[ObjectId], world: &World<'_>) -> bool {
    effect.slots.iter().zip(fact).all(|(&slot, &object)| match slot {
        Slot::Object(own) => own == object,
        Slot::Parameter(position, _) if let Term::Object(own) = arguments[position] => own == object,
        Slot::Parameter(_, kind) | Slot::Any(kind) => world.is_a(object, kind),
    })
}
