//! The goal's facts, and how long each can wait.
//!
//! A stage is one of the problem's own tasks. After the last stage that may bring a fact about, it must hold for good.

use hashbrown::HashMap;

use crate::hddl::{
    Bound, Problem,
    analysis::{Effect, Slot},
    bounds::Meter,
    facts::Facts,
    model::{FactId, Formula, Id, Literal, ObjectId, Term},
    world::{World, ground},
};

pub(super) struct Goals<'p> {
    goals: Vec<Goal<'p>>,
    /// By fact, as far as the last that is a goal.
    by_fact: Vec<Option<u32>>,
    /// By stage: the goals that must hold from its start on.
    due: Vec<Vec<u32>>,
}

struct Goal<'p> {
    literal: &'p Literal,
    fact: FactId,
    due: u32,
}

impl<'p> Goals<'p> {
    /// None if the goal asks for a fact and for its negation.
    pub(super) fn new(problem: &'p Problem, world: &mut World<'_>, meter: &mut Meter) -> Result<Option<Self>, Bound> {
        let stages = &problem.network.subtasks;
        let mut goals = Goals { goals: Vec::new(), by_fact: Vec::new(), due: vec![Vec::new(); stages.len() + 1] };
        let mut undated = HashMap::<_, Vec<u32>>::new();
        for goal in &problem.goal {
            let Formula::Literal(literal) = goal else { continue };
            let fact = world.facts.intern(literal.atom.predicate, ground(&literal.atom.terms, &[]));
            goals.by_fact.resize(goals.by_fact.len().max(fact.index() + 1), None);
            match goals.of(fact) {
                Some(same) if same.literal.holds == literal.holds => continue,
                Some(_) => return Ok(None),
                None => goals.by_fact[fact.index()] = Some(goals.goals.len() as u32),
            }
            undated.entry((literal.atom.predicate, literal.holds)).or_default().push(goals.goals.len() as u32);
            goals.goals.push(Goal { literal, fact, due: 0 });
        }
        for (stage, subtask) in stages.iter().enumerate().rev() {
            for effect in &problem.domain.analysis.summaries.of(subtask.callee).effects {
                let Some(candidates) = undated.get_mut(&(effect.predicate, effect.holds)) else { continue };
                meter.spend(candidates.len() / 8)?;
                let may_make = |goal: &mut u32| {
                    may_make(effect, &subtask.arguments, world.facts.arguments(goals.goals[*goal as usize].fact), world)
                };
                goals.due[stage + 1].extend(candidates.extract_if(.., may_make));
            }
            goals.due[stage + 1].iter().for_each(|&goal| goals.goals[goal as usize].due = stage as u32 + 1);
        }
        goals.due[0] = (0..goals.goals.len() as u32).filter(|&goal| goals.goals[goal as usize].due == 0).collect();
        Ok(Some(goals))
    }

    pub(super) fn count_unmet(&self, facts: &Facts) -> u32 {
        self.goals.iter().filter(|goal| !goal.is_met(facts)).count() as u32
    }

    /// How many goals are unmet after these changes; none if one of them is lost for good.
    pub(super) fn after(&self, unmet: u32, changes: &[FactId], stage: u32, facts: &Facts) -> Option<u32> {
        changes.iter().filter_map(|&fact| self.of(fact)).try_fold(unmet, |unmet, goal| match goal.is_met(facts) {
            true => Some(unmet - 1),
            false => (stage < goal.due).then_some(unmet + 1),
        })
    }

    /// A goal that should hold by the start of this stage, and does not.
    pub(super) fn overdue(&self, stage: u32, facts: &Facts) -> Option<&'p Literal> {
        let mut due = self.due[stage as usize].iter().map(|&goal| &self.goals[goal as usize]);
        due.find(|goal| !goal.is_met(facts)).map(|goal| goal.literal)
    }

    fn of(&self, fact: FactId) -> Option<&Goal<'p>> {
        Some(&self.goals[(*self.by_fact.get(fact.index())?)? as usize])
    }
}

impl Goal<'_> {
    fn is_met(&self, facts: &Facts) -> bool {
        facts.holds(self.fact) == self.literal.holds
    }
}

fn may_make(effect: &Effect, arguments: &[Term], fact: &[ObjectId], world: &World<'_>) -> bool {
    effect.slots.iter().zip(fact).all(|(&slot, &object)| match slot {
        Slot::Object(own) => own == object,
        Slot::Parameter(position, _) if let Term::Object(own) = arguments[position] => own == object,
        Slot::Parameter(_, kind) | Slot::Any(kind) => world.is_a(object, kind),
    })
}
