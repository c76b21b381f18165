//! Facts that a plan is likely to pass through, found by solving an easier problem.
//!
//! In the relaxed world every fact that actions could ever make true is true, and nothing changes. A plan there is
//! cheap to find. The facts that it and the goal rely on, with those that it took to reach them, are the hints.
//! If there is no plan even there, there is none at all.

use hashbrown::HashMap;

use super::{
    Setting,
    goals::{self, Goals},
    run::{Ending, Run},
    tactics::Tactic,
};
use crate::hddl::{
    Bound, Plan,
    facts::Facts,
    join::{Query, Refined},
    model::{Action, FactId, Formula, Id, Literal, VariableId},
    plan::Visit,
    world::{Value, World, ground},
};

pub(super) enum Outlook {
    /// Each with its worth: the more actions it takes to reach, the more.
    Hints(Vec<(FactId, u32)>),
    /// The relaxed world takes more work to build than was allowed.
    TooCostly,
    /// Even the relaxed problem has no plan, for this reason.
    Hopeless(String),
}

/// The hints are given as some of these `facts`.
pub(super) fn find(setting: &Setting<'_>, facts: &mut Facts, work: u64, held: usize) -> Result<Outlook, Bound> {
    let mut world = World::new(setting.problem, &setting.meter)?;
    world.is_relaxed = true;
    let Some(mut reached) = saturate(setting, &mut world, work, held)? else { return Ok(Outlook::TooCostly) };
    for goal in goals::literals(setting.problem) {
        if goal.holds && !world.may_have(&goal.atom, &[]) {
            return Ok(Outlook::Hopeless(format!(
                "no actions lead to the goal {}",
                setting.problem.show_literal(goal)
            )));
        }
    }
    let held = held + SUPPORT * reached.len();
    let mut run = Run::new(setting, Tactic::SWEEP, world, Goals::default());
    let mut wanted = match run.search(work, held)? {
        Ending::Solved(trace) => relied_on(&run.plan(trace, held)?, &run.world),
        Ending::Exhausted => return Ok(Outlook::Hopeless(run.obstacle())),
        // The goal alone still gives some.
        Ending::Tired | Ending::Full => Vec::new(),
    };
    wanted.extend(facts_of(&setting.problem.goal, &[], &run.world));
    let (relaxed, mut hints) = (&run.world.facts, Vec::new());
    while let Some(fact) = wanted.pop() {
        if let Some(Support { round, conditions }) = reached.remove(&fact) {
            hints.push((facts.intern(relaxed.predicate(fact), relaxed.arguments(fact).iter().copied()), round));
            wanted.extend(conditions);
        }
    }
    Ok(Outlook::Hints(hints))
}

/// How a fact was first reached.
struct Support {
    round: u32,
    conditions: Vec<FactId>,
}

/// About the bytes that a support takes in a table, or a binding on the agenda.
const SUPPORT: usize = 160;

/// Applies every action in rounds, until no fact is new. None if that takes more than this much work.
fn saturate(
    Setting { problem, meter, .. }: &Setting<'_>,
    world: &mut World<'_>,
    work: u64,
    held: usize,
) -> Result<Option<HashMap<FactId, Support>>, Bound> {
    let actions = problem.domain.declared.actions.iter().map(|(_, action)| action);
    let actions: Vec<_> = actions.filter(|it| it.effects.iter().any(|it| it.holds)).map(|it| (it, query(it))).collect();
    let (limit, mut reached, mut pending) = (meter.spent() + work, HashMap::new(), Vec::new());
    for round in 1.. {
        let mut new = Vec::new();
        for (action, query) in &actions {
            let mut agenda: Vec<Vec<_>> = vec![action.parameters.iter().map(|it| Value::open(it.kind)).collect()];
            while let Some(mut binding) = agenda.pop() {
                meter.spend(4)?;
                meter.hold(held + world.facts.bytes() + SUPPORT * (reached.len() + agenda.len()))?;
                if meter.spent() > limit {
                    return Ok(None);
                }
                match query.refine(world, &mut binding, &mut pending, meter)? {
                    Refined::Failed => {}
                    Refined::Choose(choice) => {
                        meter.spend(choice.len())?;
                        agenda.extend((0..choice.len()).rev().filter_map(|way| {
                            let mut binding = binding.clone();
                            choice.take(way, world, &mut binding).then_some(binding)
                        }));
                    }
                    Refined::Met => {
                        for Literal { atom, .. } in action.effects.iter().filter(|effect| effect.holds) {
                            let fact = world.facts.intern(atom.predicate, ground(&atom.terms, &binding));
                            if !world.facts.holds(fact) && !reached.contains_key(&fact) {
                                let conditions = facts_of(&action.conditions, &binding, world).collect();
                                reached.insert(fact, Support { round, conditions });
                                new.push(fact);
                            }
                        }
                    }
                }
            }
        }
        if new.is_empty() {
            break;
        }
        new.into_iter().for_each(|fact| world.facts.flip(fact));
    }
    Ok(Some(reached))
}

/// The single facts that a plan's methods and actions ask for.
fn relied_on(plan: &Plan<'_>, world: &World<'_>) -> Vec<FactId> {
    let mut facts = Vec::new();
    for visit in plan.walk() {
        match visit {
            Visit::Enter { network, binding, .. } => facts.extend(facts_of(&network.conditions, binding, world)),
            Visit::Act { action, arguments, binding, .. } => {
                let own: Vec<_> = ground(arguments, binding).map(Value::from).collect();
                facts.extend(facts_of(&plan.problem.domain.declared.actions[action].conditions, &own, world));
            }
            Visit::Leave => {}
        }
    }
    facts
}

fn query(action: &Action) -> Query {
    let mut query = Query::default();
    action.conditions.iter().for_each(|condition| query.require(condition.clone()));
    query.want((0..action.parameters.len()).map(VariableId::new));
    query
}

/// The single facts that conditions ask for.
fn facts_of(conditions: &[Formula], binding: &[Value], world: &World<'_>) -> impl Iterator<Item = FactId> {
    conditions.iter().filter_map(|condition| match condition {
        Formula::Literal(Literal { atom, holds: true }) => {
            world.facts.find(atom.predicate, ground(&atom.terms, binding))
        }
        _ => None,
    })
}
