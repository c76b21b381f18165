//! Tiny domains, on which the search must agree with trying everything.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashSet},
};

use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy};
use planwright_engine_api::{Capability, Context, DagPlan, Scope, Variable};
use planwright_planning::SearchStrategy;
use proptest::{
    collection::{btree_map, vec},
    option,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use super::case;
use crate::request;

fn key() -> impl Strategy<Value = &'static str> {
    select(&["a", "b", "c", "d", "e"][..])
}

/// One of these texts, with facts for `X` and `Y` and a small number for `N`.
fn filled(texts: &'static [&'static str]) -> impl Strategy<Value = String> {
    (select(texts), key(), key(), 0..3_u8).prop_map(|(text, x, y, n)| {
        text.replace('X', &format!("context.{x}")).replace('Y', &format!("context.{y}")).replace('N', &n.to_string())
    })
}

fn condition() -> impl Strategy<Value = String> {
    filled(&["X == N", "X == N", "X > 0", "X != N", "has(X)", "!has(X)", "X < Y", "(X == N || Y == 1)"])
}

/// Seldom true at the start and seldom out of reach, so that most cases need a plan.
fn wish() -> impl Strategy<Value = String> {
    prop_oneof![3 => filled(&["X == 2", "X > 0"]), 1 => condition()]
}

fn capability() -> impl Strategy<Value = Value> {
    let effect = filled(&["${N}", "${N}", "${N}", "${(X + 1) % 3}", "${X}", "${input.v}", "${has(X) ? X : N}"]);
    let requires = vec(prop_oneof![5 => condition(), 1 => filled(&["input.v != N"])], 0..3);
    (filled(&["${N}", "${N}", "${X}"]), requires, btree_map(key(), effect, 1..3), 0..4).prop_map(
        |(v, requires, effects, cost)| {
            let requires = (!requires.is_empty()).then(|| requires.join(" && "));
            json!({ "with": { "v": v }, "requires": requires, "effects": effects, "cost": cost })
        },
    )
}

fn cases() -> impl Strategy<Value = Value> {
    let context = vec(option::weighted(0.8, 0..2_u8), 5).prop_map(|values: Vec<Option<u8>>| {
        Value::from_iter(["a", "b", "c", "d", "e"].into_iter().zip(values).filter_map(|(key, it)| Some((key, it?))))
    });
    (context, vec(capability(), 6..14), vec(wish(), 2..4)).prop_map(|(context, capabilities, achieved)| {
        let capabilities = capabilities.into_iter().enumerate().map(|(n, capability)| (format!("do{n}"), capability));
        case(context, capabilities.collect(), &achieved.join(" && "))
    })
}

/// The facts after an action, as the engine would run it.
fn run(capability: &Capability, facts: &Context) -> Option<Context> {
    let input = capability.with.render(facts).ok()?;
    let scope = facts.bind(Variable::Input, &input);
    if capability.requires.as_ref().is_some_and(|requires| requires.holds(&scope) != Ok(true)) {
        return None;
    }
    let mut after = facts.clone();
    for (key, effect) in capability.effects.iter() {
        after.insert(key, effect.render(&scope).ok()?);
    }
    Some(after)
}

fn is_achieved(request: &DecompositionRequest, facts: &Context) -> bool {
    request.goal.achieved.as_ref().unwrap().holds(facts) == Ok(true)
}

/// The least cost and then the least number of steps, by Dijkstra's algorithm over every state.
fn cheapest(request: &DecompositionRequest) -> Option<(u32, usize)> {
    let (mut states, mut seen) = (vec![request.context.clone()], HashSet::new());
    let mut queue = BinaryHeap::from([Reverse((0, 0, 0))]);
    while let Some(Reverse((cost, steps, state))) = queue.pop() {
        let facts = states[state].clone();
        if !seen.insert(facts.to_map()) {
            continue;
        }
        if is_achieved(request, &facts) {
            return Some((cost, steps));
        }
        for capability in request.definition.capabilities.iter() {
            let Some(after) = run(capability, &facts) else { continue };
            queue.push(Reverse((cost + capability.effective_cost() as u32, steps + 1, states.len())));
            states.push(after);
        }
    }
    None
}

fn every_order_works(request: &DecompositionRequest, plan: &DagPlan, done: &[usize], facts: &Context) -> bool {
    if done.len() == plan.nodes().len() {
        return is_achieved(request, facts);
    }
    let is_ready = |step: &usize| !done.contains(step) && plan.dependencies(*step).iter().all(|it| done.contains(it));
    (0..plan.nodes().len()).filter(is_ready).all(|step| {
        let after = run(plan.nodes()[step].capability(&request.definition).unwrap(), facts);
        after.is_some_and(|after| every_order_works(request, plan, &[done, &[step]].concat(), &after))
    })
}

/// The same cases every time, unless `PROPTEST_CASES` asks for a longer hunt.
fn seeded(cases: u32) -> Config {
    let config = Config { failure_persistence: None, ..Config::default() };
    match std::env::var_os("PROPTEST_CASES") {
        Some(_) => config,
        None => Config { cases, rng_seed: RngSeed::Fixed(3), ..config },
    }
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_plan_is_found_if_there_is_one_and_is_the_cheapest_and_works_in_every_order(keys in cases()) {
        let request = request(keys);
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let found = match runtime.block_on(SearchStrategy::default().decompose(&request)) {
            Decomposition::AlreadySatisfied => Some((0, 0)),
            Decomposition::NoPlan(reasons) => {
                prop_assert!(!reasons.is_empty());
                None
            }
            Decomposition::Planned(expansion) => {
                let plan = expansion.plan.unwrap();
                prop_assert!(every_order_works(&request, &plan, &[], &request.context), "{plan:?}");
                let costs = plan.nodes().iter().map(|node| node.capability(&request.definition).unwrap().effective_cost());
                Some((costs.sum::<f64>() as u32, plan.nodes().len()))
            }
            other => panic!("{other:?}"),
        };
        prop_assert_eq!(found, cheapest(&request));
    }
}
