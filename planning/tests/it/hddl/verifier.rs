//! A good plan, and the ways to spoil it.

use planwright_planning::hddl::{Problem, Rejection};

use super::problem;

const DOMAIN: &str = "
    (:types room key)
    (:predicates (in ?r - room) (door ?a ?b - room) (lit ?r - room))
    (:task visit :parameters (?r - room))
    (:task rest)
    (:method go :parameters (?from ?to - room) :task (visit ?to) :precondition (lit ?to)
      :ordered-subtasks (and (walk ?from ?to) (look ?to)))
    (:method idle :task (rest))
    (:action walk :parameters (?from ?to - room) :precondition (and (in ?from) (door ?from ?to))
      :effect (and (not (in ?from)) (in ?to)))
    (:action look :parameters (?r - room))";

const PROBLEM: &str = "
    (:objects hall attic shed - room brass - key)
    (:htn :parameters (?r - room) :ordered-subtasks (and (visit ?r) (rest)) :constraints (not (= ?r hall)))
    (:init (in hall) (door hall attic) (door hall shed) (door hall hall) (lit attic) (lit hall))
    (:goal (not (in hall)))";

const PLAN: &str = "\
==>
1 walk hall attic
2 look attic
root 3 4
3 visit attic -> go 1 2
4 rest -> idle
<==
";

fn house() -> Problem {
    problem(DOMAIN, PROBLEM)
}

#[track_caller]
fn check(problem: &Problem, plan: &str, expected: &str) {
    let verdict = match problem.verify(plan) {
        Err(Rejection::Invalid(fault)) => format!("invalid {fault}"),
        Err(Rejection::Unreadable(fault)) => format!("unreadable {fault}"),
        other => format!("{other:?}"),
    };
    assert!(verdict.starts_with(expected), "{verdict}\n{plan}");
}

#[track_caller]
fn check_edit(old: &str, new: &str, expected: &str) {
    check(&house(), &PLAN.replace(old, new), expected);
}

#[test]
fn a_plan_is_accepted_as_other_planners_write_it() {
    for plan in [
        PLAN.to_owned(),
        format!("searching…\n{PLAN}done in 1 s"),
        PLAN.replace('\n', " \r\n\r\n"),
        PLAN.replace("walk hall attic", "(walk hall attic)"),
        PLAN.replace("root 3 4", "root 9\n9 __top -> __top_method 3 4"),
    ] {
        assert_eq!(house().verify(&plan), Ok(2), "{plan}");
    }
}

#[test]
fn conditions_must_hold() {
    check_edit("walk hall", "walk shed", "invalid 2:1: the precondition of (walk shed attic) does not hold: (in shed)");
    check_edit("attic", "shed", "invalid 5:1: the precondition of `go` does not hold for (visit shed)");
    check_edit("attic", "hall", "invalid 4:1: the constraints of the problem's tasks do not hold");
    let other_goal = problem(DOMAIN, &PROBLEM.replace("(not (in hall))", "(in shed)"));
    check(&other_goal, PLAN, "invalid 4:1: the goal does not hold at the end: (in shed) is false");
}

#[test]
fn the_actions_must_be_those_of_the_tree_in_its_order() {
    let swapped = "2 look attic\n1 walk hall attic";
    check_edit(
        "1 walk hall attic\n2 look attic",
        swapped,
        "invalid 2:1: the tasks put the action with id 1 here, not the one with id 2",
    );
    check_edit("root", "5 look hall\nroot", "invalid 4:1: 5 does not come from any of the problem's tasks");
    check_edit("2 look attic\n", "", "invalid 4:23: no line has the id 2");
    check_edit("2 look", "1 look", "invalid 3:1: the id 1 is used twice");
}

#[test]
fn each_task_must_be_split_as_its_method_says() {
    check_edit("go 1 2", "go 1", "invalid 5:1: subtasks: 2 expected, 1 given");
    check_edit("go 1 2", "go 2 1", "invalid 5:1: (look attic) does not fit subtask 1");
    check_edit("look attic", "look shed", "invalid 5:1: (look shed) does not fit subtask 2");
    check_edit("walk hall", "walk brass", "invalid 5:1: (walk brass attic) does not fit subtask 1");
    check_edit("-> idle", "-> go", "invalid 6:3: `go` is not a method of `rest`");
    check_edit("root 3 4", "root 4 3", "invalid 4:1: (rest) does not fit subtask 1");
    check_edit("root 3 4", "root 3", "invalid 4:1: subtasks: 2 expected, 1 given");
}

#[test]
fn a_line_cannot_serve_twice() {
    let endless = problem("(:task t) (:method m :task (t) :subtasks (t))", "(:htn :subtasks (t))");
    check(&endless, "==>\nroot 0\n0 t -> m 0\n<==", "invalid 3:1: 0 is a subtask more than once");
}

#[test]
fn names_must_be_declared() {
    check_edit("look", "peer", "invalid 3:3: the task or action `peer` is not declared");
    check_edit("walk hall", "walk moon", "invalid 2:8: the object `moon` is not declared");
    check_edit("look attic", "look", "invalid 3:3: `look` takes 1 argument, not 0");
    check_edit("look attic", "visit attic", "invalid 3:3: `visit` is a task, not an action");
}

#[test]
fn a_text_that_is_not_a_plan_is_told_from_a_wrong_plan() {
    check_edit("==>", "", "unreadable 1:1: there is no line `==>`");
    check_edit("<==", "", "unreadable 1:1: no line `<==`");
    check_edit("root 3 4\n", "", "unreadable 4:1: expected `ID ACTION OBJECT…` or `root ID…`");
    check_edit("-> idle", "", "unreadable 6:1: expected `ID TASK OBJECT… -> METHOD ID…`");
}
