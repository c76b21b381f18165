//! Each bound ends a search, and is named.

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use planwright_planning::hddl::{Bound, Bounds, NoPlan, Problem, Rejection};

use super::problem;

/// Its one plan has two to the power of `levels` actions.
pub(super) fn doubling(levels: usize) -> Problem {
    let level = |id| {
        let (task, half) = (format!("t{id}"), format!("(t{})", id - 1));
        format!("(:task {task}) (:method m{id} :task ({task}) :ordered-subtasks (and {half} {half}))")
    };
    let domain = format!("(:action t0) {}", String::from_iter((1..=levels).map(level)));
    problem(&domain, &format!("(:htn :subtasks (t{levels}))"))
}

/// One pigeon more than there are holes: there is no plan, and a search must try a great many ways to learn that.
fn pigeons() -> Problem {
    let domain = "(:predicates (taken ?hole)) (:task roost)
        (:method m :parameters (?hole) :task (roost) :subtasks (enter ?hole))
        (:action enter :parameters (?hole) :precondition (not (taken ?hole)) :effect (taken ?hole))";
    let holes = String::from_iter((0..40).map(|id| format!("h{id} ")));
    problem(domain, &format!("(:objects {holes}) (:htn :ordered-subtasks (and {}))", "(roost)".repeat(41)))
}

/// One condition with a trillion cases.
fn vast_condition() -> Problem {
    let domain = "(:predicates (p ?a ?b ?c) (q ?a ?b ?c))
        (:action a :precondition (forall (?a ?b ?c ?d ?e ?f) (or (not (p ?a ?b ?c)) (q ?d ?e ?f))))";
    let objects = String::from_iter((0..100).map(|id| format!("o{id} ")));
    problem(domain, &format!("(:objects {objects}) (:htn :subtasks (a))"))
}

#[track_caller]
fn check(problem: &Problem, bounds: &Bounds, expected: Bound) {
    assert_eq!(problem.solve(bounds).err(), Some(NoPlan::Stopped(expected)));
}

#[test]
fn time() {
    for problem in [pigeons(), vast_condition()] {
        check(&problem, &Bounds::default().timeout(Duration::from_millis(20)), Bound::Time);
    }
}

#[test]
fn memory() {
    for problem in [pigeons(), doubling(60)] {
        check(&problem, &Bounds::default().memory(1 << 20), Bound::Memory);
    }
}

#[test]
fn work() {
    for problem in [pigeons(), vast_condition()] {
        check(&problem, &Bounds::default().work(100_000), Bound::Work);
    }
}

#[test]
fn a_flag() {
    check(&pigeons(), &Bounds::default().stop_on(Arc::new(AtomicBool::new(true))), Bound::Flag);
}

#[test]
fn the_verifier_is_bounded_too() {
    let stopped = |bound| Err(Rejection::Stopped(bound));
    let verdict = vast_condition().verify_within("==>\n0 a\nroot 0\n<==", &Bounds::default().work(100_000));
    assert_eq!(verdict, stopped(Bound::Work));

    let problem = doubling(12);
    let plan = problem.solve(&Bounds::default()).unwrap().to_string();
    assert_eq!(problem.verify_within(&plan, &Bounds::default().memory(100_000)), stopped(Bound::Memory));
}
