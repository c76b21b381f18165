//! A small problem is answered fast enough to plan inside a program's main loop.

use std::{fs, hint::black_box, time::Instant};

use anyhow::{Result, ensure};
use planwright_runtime::hddl::{Bounds, Domain, Problem};

use crate::{bench::median, workspace};

const RUNS: usize = 1001;
/// The most that reading and solving the problem may take together.
const WORST_MICROS: f64 = 1000.0;

pub(super) fn run() -> Result<()> {
    let read = |name| fs::read_to_string(workspace::root().join("examples/hddl").join(name));
    let (domain_text, problem_text) = (&read("domain.hddl")?, &read("problem.hddl")?);
    let (domain, bounds) = (Domain::parse(domain_text)?, Bounds::default());
    let problem = Problem::parse(&domain, problem_text)?;
    let actions = problem.verify(&problem.solve(&bounds)?.to_string())?;

    let compiling = micros(|| Domain::parse(black_box(domain_text)));
    let reading = micros(|| Problem::parse(&domain, black_box(problem_text)));
    let solving = micros(|| black_box(&problem).solve(&bounds).map(|plan| plan.actions().count()));

    println!("examples/hddl, a plan of {actions} actions (median of {RUNS})");
    for (stage, cost) in [("read the domain, once", compiling), ("read the problem", reading), ("solve it", solving)] {
        println!("{stage:>21}: {cost:7.1} µs");
    }
    ensure!(reading + solving <= WORST_MICROS, "reading and solving the problem takes over {WORST_MICROS} µs");
    Ok(())
}

fn micros<T>(work: impl Fn() -> T) -> f64 {
    let sample = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1e6
    };
    median((0..RUNS).map(sample).collect())
}
