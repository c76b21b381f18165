//! Tiny domains, on which the search must agree with trying everything.
//!
//! `HDDL_CASES` says how many domains are made, and `HDDL_SEED` gives the seed of the first.

mod brute_force;
mod case;
mod dice;

use std::{env, iter};

use crate::hddl::{
    Bounds, Domain, NoPlan, Problem,
    bounds::Meter,
    search::{
        solve_by,
        tactics::{PORTFOLIO, Tactic},
    },
};
use case::Case;
use dice::Dice;

const GOALS_PER_DOMAIN: usize = 16;
/// Far more than any of these cases needs: it ends a search that would go on for ever.
const WORK: u64 = 200_000_000;

#[test]
fn the_search_finds_a_plan_exactly_when_there_is_one() {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse::<u64>().expect(name));
    let (first, count) = (setting("HDDL_SEED", 0), setting("HDDL_CASES", 200));
    let (mut solvable, mut impossible, mut too_large) = (0, 0, 0);
    for seed in first..first + count {
        let mut dice = Dice::new(seed);
        let mut case = dice.case();
        let Some(endings) = brute_force::endings(&case) else {
            too_large += 1;
            continue;
        };
        let goals = if endings.is_empty() { 0 } else { GOALS_PER_DOMAIN.min(2 * endings.len()) };
        for goal in iter::once(Vec::new()).chain(iter::repeat_with(|| dice.goal(&endings)).take(goals)) {
            case.goal = goal;
            let has_plan = endings.iter().any(|state| state.meets(&case.goal, &[]));
            if let Err(fault) = compare(&case, has_plan) {
                let (case, fault) = shrink(case, fault);
                panic!(
                    "HDDL_SEED={seed}, with the action {:?} forbidden: {fault}\n{}\n{}",
                    case.forbidden,
                    case.domain(),
                    case.problem()
                );
            }
            *(if has_plan { &mut solvable } else { &mut impossible }) += 1;
        }
    }
    let tally = format!("{solvable} solvable, {impossible} impossible, {too_large} of {count} domains too large");
    println!("{tally}");
    assert!(count < 100 || (solvable > count && impossible > count / 2 && too_large < count / 10), "{tally}");
}

fn compare(case: &Case, has_plan: bool) -> Result<(), String> {
    let domain = Domain::parse(&case.domain()).unwrap();
    let mut problem = match Problem::parse(&domain, &case.problem()) {
        Err(fault) if !has_plan && fault.message.contains("must be of type") => return Ok(()),
        read => read.map_err(|fault| fault.to_string())?,
    };
    let forbidden = case.forbidden.map(|action| format!("a{action}"));
    if let Some(action) = &forbidden {
        problem.forbid_all(action).unwrap();
    }
    let check = |tactics: &[Tactic]| match solve_by(tactics, &problem, Meter::start(&Bounds::default().work(WORK))) {
        Ok(plan) if !has_plan => Err(format!("there is no plan, but the search gave\n{plan}")),
        Ok(plan) if plan.actions().any(|action| Some(action.name) == forbidden.as_deref()) => {
            Err(format!("the forbidden action is in\n{plan}"))
        }
        Ok(plan) => problem.verify(&plan.to_string()).map(drop).map_err(|fault| format!("{fault} in\n{plan}")),
        Err(NoPlan::Impossible(_)) if !has_plan => Ok(()),
        Err(ending) => {
            Err(format!("there is {} plan, and the search said: {ending}", if has_plan { "a" } else { "no" }))
        }
    };
    // A tiny case is over in the first turn, so each tactic gets to go first.
    (0..PORTFOLIO.len()).try_for_each(|first| check(&PORTFOLIO[first..]).map_err(|it| format!("tactic {first}: {it}")))
}

/// Takes parts out of a failing case for as long as it still fails.
fn shrink(case: Case, fault: String) -> (Case, String) {
    let still_failing = |case: Case| {
        let endings = brute_force::endings(&case)?;
        compare(&case, !endings.is_empty()).err().map(|fault| (case, fault))
    };
    let smaller = |(case, _): &(Case, String)| without_one_part(case).into_iter().find_map(still_failing);
    iter::successors(Some((case, fault)), smaller).last().unwrap()
}

fn without_one_part(case: &Case) -> Vec<Case> {
    fn without<T>(case: &Case, list: impl Fn(&mut Case) -> &mut Vec<T>) -> Vec<Case> {
        let remove = |position| {
            let mut smaller = case.clone();
            list(&mut smaller).remove(position);
            smaller
        };
        (0..list(&mut case.clone()).len()).map(remove).collect()
    }

    let mut smaller = without(case, |case| &mut case.methods);
    smaller.extend(without(case, |case| &mut case.root.subtasks));
    smaller.extend(without(case, |case| &mut case.root.conditions));
    smaller.extend(without(case, |case| &mut case.goal));
    for method in 0..case.methods.len() {
        smaller.extend(without(case, |case| &mut case.methods[method].network.subtasks));
        smaller.extend(without(case, |case| &mut case.methods[method].network.conditions));
    }
    for action in 0..case.actions.len() {
        smaller.extend(without(case, |case| &mut case.actions[action].conditions));
        smaller.extend(without(case, |case| &mut case.actions[action].effects));
    }
    smaller.extend(without(case, |case| &mut case.facts));
    smaller
}
