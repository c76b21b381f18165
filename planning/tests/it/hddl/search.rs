//! Recursion ends, and a plan's length is no burden on the stack.

use std::thread;

use planwright_planning::hddl::{Bounds, Problem};

use super::{check, problem, solve};

const WALK: &str = "(:predicates (at ?p) (road ?a ?b)) (:task reach :parameters (?p))
    (:action walk :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b)) :effect (and (not (at ?a)) (at ?b)))";
const THERE: &str = "(:method there :parameters (?p) :task (reach ?p) :precondition (at ?p))";
const LEFT: &str =
    "(:method left :parameters (?a ?p) :task (reach ?p) :ordered-subtasks (and (reach ?a) (walk ?a ?p)))";
const RIGHT: &str =
    "(:method right :parameters (?a ?b ?p) :task (reach ?p) :ordered-subtasks (and (walk ?a ?b) (reach ?p)))";

#[test]
fn recursion_ends_on_either_side_with_or_without_a_plan() {
    let map = |roads| format!("(:objects a b c d) (:htn :subtasks (reach d)) (:init (at a) {roads})");
    for recursive in [LEFT, RIGHT] {
        let domain = format!("{WALK} {recursive} {THERE}");
        check(&domain, &map("(road a b) (road b c) (road c d)"), "walk a b, walk b c, walk c d");
        check(&domain, &map("(road a b) (road b c) (road c a) (road d a)"), "impossible");
    }
}

#[test]
fn left_recursion_goes_as_deep_as_the_goal_needs_in_one_state() {
    let domain = "(:predicates (at ?n) (next ?m ?n)) (:task count)
        (:method more :parameters (?m ?n) :task (count) :ordered-subtasks (and (count) (step ?m ?n)))
        (:method enough :task (count))
        (:action step :parameters (?m ?n) :precondition (and (at ?m) (next ?m ?n)) :effect (and (not (at ?m)) (at ?n)))";
    let sections = "(:objects n0 n1 n2 n3 n4) (:htn :subtasks (count))
        (:init (at n0) (next n0 n1) (next n1 n2) (next n2 n3) (next n3 n4)) (:goal (at n3))";
    check(domain, sections, "step n0 n1, step n1 n2, step n2 n3");
}

#[test]
fn tasks_that_only_call_each_other_have_no_plan() {
    let domain = "(:task ping) (:task pong)
        (:method i :task (ping) :subtasks (pong)) (:method o :task (pong) :ordered-subtasks (and (ping) (ping)))";
    check(domain, "(:htn :subtasks (ping))", "impossible");
}

#[test]
fn the_same_problem_gets_the_same_plan() {
    let sections = "(:objects a b c d) (:htn :subtasks (reach d))
        (:init (at a) (road a b) (road a c) (road b c) (road c b) (road b d) (road c d))";
    let plan = || solve(&problem(&format!("{WALK} {LEFT} {RIGHT} {THERE}"), sections));
    assert_eq!([plan(), plan()], [plan(), plan()]);
}

#[test]
fn a_very_long_plan_needs_little_stack() {
    assert_eq!(length_on_a_small_stack(super::bounds::doubling(17)), 1 << 17);
}

#[test]
fn a_very_deep_tree_needs_little_stack() {
    const DEPTH: usize = 20_000;
    let mut problem = problem(&format!("{WALK} {THERE} {RIGHT}"), "(:objects p0) (:htn) (:init (at p0))");
    let places = Vec::from_iter((0..=DEPTH).map(|id| format!("p{id}")));
    for pair in places.windows(2) {
        problem.object(&pair[1], "object").unwrap().fact("road", [&*pair[0], &*pair[1]]).unwrap();
    }
    problem.task("reach", [&*places[DEPTH]]).unwrap();
    assert_eq!(length_on_a_small_stack(problem), DEPTH);
}

/// Solves, prints, verifies and drops.
fn length_on_a_small_stack(problem: Problem) -> usize {
    let work = move || problem.verify(&problem.solve(&Bounds::default()).unwrap().to_string()).unwrap();
    thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap()
}
