//! What a task may change.

use super::Summaries;
use crate::hddl::{
    domain::{Declarations, Objects},
    model::{Action, Callee, Id, Literal, Method, Network, ObjectId, PredicateId, Subtask, TaskId, Term, TypeId},
    types::Types,
};

/// Facts that may be made true, or false.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::hddl) struct Effect {
    pub(in crate::hddl) predicate: PredicateId,
    pub(in crate::hddl) holds: bool,
    pub(in crate::hddl) slots: Vec<Slot>,
}

/// What is known of one argument of such facts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::hddl) enum Slot {
    Object(ObjectId),
    /// The task's argument in this position, if it is of this type.
    Parameter(usize, TypeId),
    Any(TypeId),
}

/// A task with more effects than this on one predicate is taken to change any of its facts, which bounds the analysis.
const MOST_APART: usize = 32;

pub(super) fn of_action(action: &Action) -> Vec<Effect> {
    let slot = |term: &Term| match *term {
        Term::Object(object) => Slot::Object(object),
        Term::Variable(variable) => Slot::Parameter(variable.index(), action.parameters[variable.index()].kind),
        Term::Quantified(_) => Slot::Any(Types::OBJECT),
    };
    let effect = |Literal { atom, holds }: &Literal| Effect {
        predicate: atom.predicate,
        holds: *holds,
        slots: atom.terms.iter().map(slot).collect(),
    };
    action.effects.iter().map(effect).collect()
}

pub(super) fn of_task(task: TaskId, declared: &Declarations, summaries: &Summaries) -> Vec<Effect> {
    let mut known = summaries.of(Callee::Task(task)).effects.clone();
    for &method in &declared.tasks[task].methods {
        let Method { head, network, .. } = &declared.methods[method];
        let view = View { network, types: &declared.types, objects: &declared.constants };
        for subtask in &network.subtasks {
            for effect in &summaries.of(subtask.callee).effects {
                let slots = effect.slots.iter().map(|&slot| view.outward(slot, &subtask.arguments, head));
                if let Some(slots) = slots.collect() {
                    view.include(Effect { slots, ..*effect }, &mut known);
                }
            }
        }
    }
    known
}

/// Effects as one network sees them.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) network: &'a Network,
    pub(super) types: &'a Types,
    pub(super) objects: &'a Objects,
}

impl View<'_> {
    /// Whether a subtask may make the literal's fact true or, with `holds` false, false.
    pub(super) fn may_set(&self, subtask: &Subtask, literal: &Literal, holds: bool, summaries: &Summaries) -> bool {
        let may_be = |(&slot, &term)| match self.outward(slot, &subtask.arguments, &[]) {
            Some(Slot::Object(object)) => self.admits(term, object),
            Some(Slot::Any(kind) | Slot::Parameter(_, kind)) => self.narrow(term, kind).is_some(),
            None => false,
        };
        summaries.of(subtask.callee).effects.iter().any(|effect| {
            (effect.predicate, effect.holds) == (literal.atom.predicate, holds)
                && effect.slots.iter().zip(&literal.atom.terms).all(may_be)
        })
    }

    /// A slot of a subtask, in terms of the task with this `head`; none if the subtask's argument cannot fill it.
    fn outward(&self, slot: Slot, arguments: &[Term], head: &[Term]) -> Option<Slot> {
        let Slot::Parameter(position, kind) = slot else { return Some(slot) };
        let (term, kind) = (arguments[position], self.narrow(arguments[position], kind)?);
        Some(match (term, head.iter().position(|&own| own == term)) {
            (Term::Object(object), _) => Slot::Object(object),
            (_, Some(position)) => Slot::Parameter(position, kind),
            (_, None) => Slot::Any(kind),
        })
    }

    /// A type for a term that is also of `kind`; none if it cannot be.
    fn narrow(&self, term: Term, kind: TypeId) -> Option<TypeId> {
        match term {
            Term::Object(object) => self.types.is_within(self.objects[object], kind).then_some(kind),
            Term::Variable(variable) => self.types.narrow(self.network.parameters[variable.index()].kind, kind),
            Term::Quantified(_) => Some(kind),
        }
    }

    fn admits(&self, term: Term, object: ObjectId) -> bool {
        match term {
            Term::Object(own) => own == object,
            Term::Variable(variable) => {
                self.types.is_within(self.objects[object], self.network.parameters[variable.index()].kind)
            }
            Term::Quantified(_) => true,
        }
    }

    fn include(&self, mut effect: Effect, known: &mut Vec<Effect>) {
        if known.iter().any(|wider| self.covers(wider, &effect)) {
            return;
        }
        if known.iter().filter(|other| other.predicate == effect.predicate).count() >= MOST_APART {
            effect.slots.fill(Slot::Any(Types::OBJECT));
        }
        known.retain(|narrower| !self.covers(&effect, narrower));
        known.push(effect);
    }

    fn covers(&self, wider: &Effect, narrower: &Effect) -> bool {
        let covers = |slots| match slots {
            (&Slot::Any(wide), &(Slot::Any(kind) | Slot::Parameter(_, kind))) => self.types.is_within(kind, wide),
            (&Slot::Any(wide), &Slot::Object(object)) => self.types.is_within(self.objects[object], wide),
            (wide, narrow) => wide == narrow,
        };
        (wider.predicate, wider.holds) == (narrower.predicate, narrower.holds)
            && wider.slots.iter().zip(&narrower.slots).all(covers)
    }
}
