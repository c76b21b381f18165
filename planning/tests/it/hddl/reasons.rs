//! What is said when there is no plan.

use planwright_planning::hddl::{Bounds, NoPlan};

use super::problem;

const KITCHEN: &str = "(:types dish stove) (:predicates (raw ?d - dish) (cooked ?d - dish) (clean) (famous))
    (:task meal :parameters (?d - dish)) (:task party) (:task dream)
    (:method reheat :parameters (?d - dish) :task (meal ?d) :ordered-subtasks (serve ?d))
    (:method afresh :parameters (?d - dish ?s - stove) :task (meal ?d) :ordered-subtasks (and (cook ?d ?s) (serve ?d)))
    (:method wildly :task (party) :ordered-subtasks (spill))
    (:action cook :parameters (?d - dish ?s - stove) :precondition (raw ?d) :effect (cooked ?d))
    (:action serve :parameters (?d - dish) :precondition (cooked ?d))
    (:action spill :effect (not (clean)))
    (:action inspect :precondition (clean))
    (:action wait)";

#[track_caller]
fn check(objects: &str, facts: &str, tasks: &str, goal: &str, expected: &str) {
    let sections = format!(
        "(:objects egg - dish {objects}) (:htn :ordered-subtasks (and {tasks})) (:init {facts}) (:goal (and {goal}))"
    );
    assert_eq!(problem(KITCHEN, &sections).solve(&Bounds::default()).err(), Some(NoPlan::Impossible(expected.into())));
}

#[test]
fn what_each_method_lacked() {
    let past = "the search found no way past (meal egg): what it tried lacked (cooked egg), or";
    check("hob - stove", "", "(wait) (meal egg)", "", &format!("{past} lacked (raw egg)"));
    check("", "(raw egg)", "(meal egg)", "", &format!("{past} had no object of type `stove`"));
}

#[test]
fn an_early_task_is_not_blamed_for_what_a_later_one_needs() {
    check("", "", "(wait) (wait) (inspect)", "", "the search found no way past (inspect): it lacked (clean)");
}

#[test]
fn a_fact_that_would_be_lost() {
    let expected = "the search found no way past (party): it would undo (clean), which is needed later";
    check("", "(clean)", "(party) (inspect)", "", expected);
    check("", "(clean)", "(party)", "(clean)", expected);
}

#[test]
fn a_goal_out_of_reach() {
    check("", "", "(wait)", "(famous)", "the search found no way to reach the goal (famous)");
    check("", "", "(wait)", "(clean) (not (clean))", "the goal asks for (clean) and for its negation");
}

#[test]
fn a_task_without_a_method() {
    let expected =
        "the task `dream` never comes down to actions: a task has no method, or only ones that recurse for ever";
    check("", "", "(wait) (dream)", "", expected);
}
