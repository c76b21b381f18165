//! The HDDL planner: texts in, and a plan or a fault out.

mod bounds;
mod faults;
mod language;
mod reasons;
mod search;
mod verifier;

use planwright_planning::hddl::{Bounds, Domain, NoPlan, Problem};

/// A problem from the sections of its domain and its own.
#[track_caller]
fn problem(domain: &str, problem: &str) -> Problem {
    let domain = Domain::parse(&format!("(define (domain test) {domain})")).unwrap();
    Problem::parse(&domain, &format!("(define (problem test) (:domain test) {problem})")).unwrap()
}

/// The actions of a plan that the verifier accepts, or `impossible`.
#[track_caller]
fn solve(problem: &Problem) -> String {
    match problem.solve(&Bounds::default().work(100_000_000)) {
        Ok(plan) => {
            assert_eq!(problem.verify(&plan.to_string()), Ok(plan.actions().count()), "{plan}");
            Vec::from_iter(plan.actions().map(|action| action.to_string())).join(", ")
        }
        Err(NoPlan::Impossible(_)) => "impossible".to_owned(),
        Err(other) => panic!("{other}"),
    }
}

/// Each problem given here has one plan at most, so that the order of the search makes no difference.
#[track_caller]
fn check(domain: &str, sections: &str, expected: &str) {
    assert_eq!(solve(&problem(domain, sections)), expected, "{sections}");
}
