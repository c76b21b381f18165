//! The real engine in a world made from a seed, where whatever may go wrong does.
//!
//! A seed gives a `script` and its `weather`. The `director` plays it on one `process` after another, against a fake
//! `store`, `workers`, `models` and `people`. The `witness` checks each commit, and the `audit` checks the end.
//!
//! `SEEDS=0..100000` runs those seeds in place of the usual ones, and `SEEDS=7` prints the trace of that one.

mod audit;
mod dice;
mod director;
mod echoes;
mod log;
mod models;
mod people;
mod process;
mod reach;
mod run;
mod script;
mod store;
mod weather;
mod witness;
mod workers;

use std::{collections::BTreeMap, ops::Range};

use planwright_runtime::{CaseStatus, GoalReport, Report, StepKind, StepReport};
use serde_json::{Value, json};

use dice::Dice;
use run::Run;
use script::Feature;
use weather::{Outage, Weather};

const CASE: &str = "c";
/// Enough to reach every fault and feature.
const USUAL_SEEDS: u64 = 300;

#[test]
fn every_seed_keeps_every_promise() {
    let (seeds, mut reached, mut failed) = (seeds(0..USUAL_SEEDS), BTreeMap::<_, (u64, u64)>::new(), Vec::new());
    for seed in seeds.clone() {
        let run = std::panic::catch_unwind(|| Run::of(seed)).unwrap_or_else(|_| panic!("seed {seed} panics"));
        let breach = run.breach();
        if seeds == (seed..seed + 1) || (breach.is_some() && failed.is_empty()) {
            println!("{}", run.trace());
        }
        if let Some(breach) = breach {
            println!("seed {seed} {breach}");
            failed.push(seed);
        }
        for (&what, times) in &run.world.lock().log.reached {
            let sum = reached.entry(what).or_default();
            *sum = (sum.0 + 1, sum.1 + times);
        }
    }
    println!("{:>8} {:>10}", "seeds", "times");
    reached.iter().for_each(|(what, (seeds, times))| println!("{seeds:>8} {times:>10}  {what}"));
    assert!(failed.is_empty(), "{} seeds fail; `SEEDS={}` shows the first", failed.len(), failed[0]);
    if seeds.end - seeds.start >= USUAL_SEEDS {
        assert_eq!(Vec::from_iter(reached.into_keys()), reach::ALL);
    }
}

#[test]
fn a_seed_gives_the_same_journal_every_time() {
    for seed in seeds(0..40) {
        let (first, second) = (Run::of(seed), Run::of(seed));
        let difference = first.journal.iter().zip(&second.journal).find(|(first, second)| first != second);
        assert_eq!((difference, first.journal.len()), (None, second.journal.len()), "seed {seed}");
    }
}

#[test]
fn an_outage_at_any_commit_breaks_no_promise() {
    for seed in seeds(0..4) {
        at_every_commit(seed, &Feature::some(&mut Dice::new(seed))).for_each(drop);
    }
}

#[test]
fn an_outage_at_any_commit_leads_to_the_same_end() {
    for seed in seeds(0..4) {
        let unbroken = ending(&Run::with(seed, Feature::ORDERLY, Weather::default()).report);
        for run in at_every_commit(seed, Feature::ORDERLY) {
            assert_eq!(ending(&run.report), unbroken, "seed {seed}\n{}", run.trace());
        }
    }
}

/// A run for each kind of outage in each commit of a case in which nothing else goes wrong. Each has kept its promises.
fn at_every_commit(seed: u64, features: &[Feature]) -> impl Iterator<Item = Run> {
    let commits = Run::with(seed, features, Weather::default()).world.lock().appends;
    (0..commits).flat_map(|commit| Outage::ALL.map(|outage| (commit, outage))).map(move |appointed| {
        let run = Run::with(seed, features, Weather { appointed: Some(appointed), ..Weather::default() });
        assert_eq!(run.breach(), None, "seed {seed}\n{}", run.trace());
        run
    })
}

/// How far an abandoned method, a failed loop or a losing branch had got depends on timing, so rows are compared only
/// where there was none.
fn ending(report: &Report) -> (CaseStatus, Vec<Value>) {
    let races =
        |step: &StepReport| step.id.contains("_any") || (step.kind == StepKind::ForEach && step.error.is_some());
    let goal = |goal: &GoalReport| {
        let is_calm = goal.revision == 0 && !goal.steps.iter().any(races);
        let rows = goal.steps.iter().filter(|_| is_calm).map(|step| json!([step.id, step.status, step.output]));
        json!([goal.status, goal.output, rows.collect::<Value>()])
    };
    (report.status, report.goals.iter().map(goal).collect())
}

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(seeds) = std::env::var("SEEDS") else { return usual };
    let number = |text: &str| text.parse::<u64>().expect("`SEEDS` is a seed or a range, such as 7 or 0..1000");
    match seeds.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(&seeds)..number(&seeds) + 1,
    }
}
