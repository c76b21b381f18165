//! Each feature of the language decides a plan.

use planwright_planning::hddl::{Bounds, Domain, NoPlan, Problem, Rejection, Text};

use super::{check, problem, solve};

const STEPS: &str = "(:task main) (:action a) (:action b) (:action c)";
const MAIN: &str = "(:htn :subtasks (main))";

/// Checks which of a cat, a dog and a stone a method with these fields picks.
#[track_caller]
fn check_pick(fields: &str, facts: &str, expected: &str) {
    let domain = format!(
        "(:types cat dog - pet stone unicorn) (:constants rex - dog) (:predicates (fed ?x) (likes ?x ?y))
         (:task main) (:action pick :parameters (?x)) (:method m :task (main) :subtasks (pick ?x) {fields})"
    );
    check(&domain, &format!("(:objects tom - cat flint - stone) {MAIN} (:init {facts})"), expected);
}

#[test]
fn a_type_has_the_objects_of_those_below_it() {
    check_pick(":parameters (?x - cat)", "", "pick tom");
    check_pick(":parameters (?x - pet) :precondition (fed ?x)", "(fed flint) (fed rex)", "pick rex");
    check_pick(":parameters (?x - object) :precondition (fed ?x)", "(fed flint)", "pick flint");
    check_pick(":parameters (?x - unicorn)", "", "impossible");
    check_pick(":parameters (?x - cat ?unused - unicorn)", "", "impossible");
}

#[test]
fn a_type_may_have_two_parents() {
    let domain = "(:types duck - swimmer duck - flier) (:task main)
        (:method m :parameters (?x - swimmer) :task (main) :subtasks (fly ?x))
        (:action fly :parameters (?x - flier))";
    check(domain, &format!("(:objects cod - swimmer owl - flier don - duck) {MAIN}"), "fly don");
    check(domain, &format!("(:objects cod - swimmer owl - flier) {MAIN}"), "impossible");
}

#[test]
fn constants() {
    check_pick(":parameters (?x) :precondition (likes rex ?x)", "(likes tom rex) (likes rex flint)", "pick flint");
    let domain = "(:constants left right) (:task turn :parameters (?way)) (:action a) (:action b)
        (:method l :task (turn left) :subtasks (a)) (:method r :task (turn right) :subtasks (b))";
    check(domain, "(:htn :ordered-subtasks (and (turn right) (turn left)))", "b, a");
}

#[test]
fn a_method_precondition_is_checked_where_the_method_starts() {
    let domain = "(:predicates (lit)) (:task main) (:action read) (:action light :effect (lit))
        (:method m :task (main) :precondition (lit) :subtasks (read))";
    check(domain, "(:htn :ordered-subtasks (and (light) (main)))", "light, read");
    check(domain, "(:htn :ordered-subtasks (and (main) (light)))", "impossible");
}

#[test]
fn negation() {
    check_pick(":parameters (?x) :precondition (not (fed ?x))", "(fed rex) (fed flint)", "pick tom");
    check_pick(":parameters (?x - pet) :precondition (not (fed ?x))", "(fed rex) (fed tom)", "impossible");
    check_pick(":parameters (?x - cat) :precondition (not (fed ?x))", "(not (fed tom))", "pick tom");
}

#[test]
fn equality() {
    check_pick(":parameters (?x) :precondition (= ?x rex)", "", "pick rex");
    check_pick(":parameters (?x - pet) :precondition (not (= ?x rex))", "", "pick tom");
    let facts = "(likes rex tom) (likes flint flint)";
    check_pick(":parameters (?x ?y) :precondition (and (= ?x ?y) (likes ?x ?y))", facts, "pick flint");
}

#[test]
fn quantifiers() {
    let facts = "(likes rex tom) (likes tom rex) (likes tom tom)";
    check_pick(":parameters (?x) :precondition (forall (?y - pet) (likes ?x ?y))", facts, "pick tom");
    check_pick(":parameters (?x) :precondition (not (exists (?y) (likes ?x ?y)))", facts, "pick flint");
    check_pick(":parameters (?x - cat) :precondition (forall (?y - unicorn) (fed ?y))", "", "pick tom");
    check_pick(":parameters (?x - cat) :precondition (forall (?x - dog) (fed ?x))", "(fed rex)", "pick tom");
}

#[test]
fn or_and_imply() {
    check_pick(":parameters (?x) :precondition (or (fed ?x) (likes ?x ?x))", "(likes tom tom)", "pick tom");
    let facts = "(fed rex) (fed tom) (likes rex rex)";
    check_pick(":parameters (?x - pet) :precondition (imply (fed ?x) (likes ?x ?x))", facts, "pick rex");
}

#[test]
fn constraints_and_sortof() {
    check_pick(":parameters (?x) :constraints (sortof ?x - stone)", "", "pick flint");
    check_pick(":parameters (?x - pet) :constraints (not (sortof ?x - dog))", "", "pick tom");
    check_pick(":parameters (?x - pet ?y - cat) :constraints (and (not (= ?x ?y)))", "", "pick rex");
}

#[test]
fn the_four_spellings_of_subtasks() {
    for network in [
        ":ordered-subtasks (and (b) (a))",
        ":ordered-tasks (and (one (b)) (two (a)))",
        ":subtasks (and (one (b)) (two (a))) :ordering (< one two)",
        ":tasks (and (one (b)) (two (a))) :order (and (one < two))",
    ] {
        check(&format!("{STEPS} (:method m :task (main) {network})"), MAIN, "b, a");
        check(STEPS, &format!("(:htn {network})"), "b, a");
    }
}

#[test]
fn an_ordering_overrides_the_written_order() {
    let network = ":subtasks (and (x (a)) (y (b)) (z (c))) :ordering (and (< x y) (< z x) (< z y))";
    check(&format!("{STEPS} (:method m :task (main) {network})"), MAIN, "c, a, b");
    check(STEPS, &format!("(:htn {network})"), "c, a, b");
}

#[test]
fn empty_methods_and_networks() {
    for network in ["", ":subtasks ()", ":ordered-subtasks (and)", ":precondition () :tasks () :ordering ()"] {
        check(&format!("{STEPS} (:method m :task (main) {network})"), MAIN, "");
    }
    check(STEPS, "(:htn)", "");
    check(STEPS, MAIN, "impossible");
}

#[test]
fn a_variable_that_only_a_later_subtask_binds() {
    let domain = "(:predicates (fits ?key)) (:task main) (:task find :parameters (?key))
        (:method m :parameters (?key) :task (main) :ordered-subtasks (and (find ?key) (turn ?key)))
        (:method any :parameters (?key) :task (find ?key) :subtasks (take ?key))
        (:action take :parameters (?key)) (:action turn :parameters (?key) :precondition (fits ?key))";
    check(domain, &format!("(:objects tin brass iron) {MAIN} (:init (fits brass))"), "take brass, turn brass");
}

#[test]
fn parameters_of_the_problem_are_shared_by_its_tasks() {
    let domain = "(:predicates (ripe ?x)) (:action pick :parameters (?x))
        (:action eat :parameters (?x) :precondition (ripe ?x))";
    let htn = ":parameters (?x) :ordered-subtasks (and (pick ?x) (eat ?x)) :constraints (not (= ?x fig))";
    check(
        domain,
        &format!("(:objects fig plum pear) (:htn {htn}) (:init (ripe fig) (ripe pear))"),
        "pick pear, eat pear",
    );
}

#[test]
fn the_goal_chooses_among_plans() {
    let domain = "(:predicates (on ?x)) (:action press :parameters (?x) :effect (on ?x))";
    for (goal, expected) in [
        ("(on b)", "press b"),
        ("(and (not (on a)) (not (on b)))", "press c"),
        ("(exists (?x) (and (on ?x) (= ?x a)))", "press a"),
        ("(and (on a) (on b))", "impossible"),
        ("(and (on a) (not (on a)))", "impossible"),
    ] {
        check(
            domain,
            &format!("(:objects a b c) (:htn :parameters (?x) :subtasks (press ?x)) (:goal {goal})"),
            expected,
        );
    }
}

#[test]
fn a_fact_that_is_deleted_and_added_holds() {
    let domain = "(:predicates (p)) (:action both :effect (and (p) (not (p))))";
    check(domain, "(:htn :subtasks (both)) (:goal (p))", "both");
}

#[test]
fn letter_case_is_ignored_and_a_plan_has_names_as_declared() {
    let domain = Domain::parse(
        "(DEFINE (DOMAIN Loud) (:TYPES Room) (:Predicates (Dark ?R - ROOM)) (:TASK Visit :PARAMETERS (?r - room))
           (:METHOD ByDay :Parameters (?R - Room) :TASK (VISIT ?r) :Ordered-Subtasks (AND (enter ?R)))
           (:ACTION Enter :parameters (?r - room) :PRECONDITION (NOT (DARK ?R))))",
    )
    .unwrap();
    let text = "(define (problem p) (:domain LOUD) (:OBJECTS Café - ROOM) (:HTN :TASKS (visit CAFÉ)))";
    let problem = Problem::parse(&domain, text).unwrap();
    let plan = problem.solve(&Bounds::default()).unwrap().to_string();
    assert_eq!(plan, "==>\n1 Enter Café\nroot 0\n0 Visit Café -> ByDay 1\n<==\n");
    assert_eq!(problem.verify(&plan.to_uppercase()), Ok(1));
}

#[test]
fn a_partial_order_is_solved_or_reported_and_never_called_impossible() {
    let domain = "(:predicates (lit)) (:task main) (:action light :effect (lit)) (:action read :precondition (lit))
        (:method m :task (main) :subtasks (and (read) (light)))";
    check(domain, "(:htn :subtasks (and (light) (read)))", "light, read");
    for (sections, text) in [(MAIN, Text::Domain), ("(:htn :subtasks (and (read) (light)))", Text::Problem)] {
        let ending = problem(domain, sections).solve(&Bounds::default()).map(drop);
        assert!(matches!(&ending, Err(NoPlan::PartialOrder(fault)) if fault.text == text), "{ending:?}");
    }
    let other_order = "==>\n1 light\n2 read\nroot 0\n0 main -> m 2 1\n<==";
    assert!(matches!(problem(domain, MAIN).verify(other_order), Err(Rejection::PartialOrder(_))));
}

#[test]
fn a_partial_order_that_no_task_leads_to_does_not_matter() {
    let domain = "(:predicates (lit)) (:task other) (:action read :precondition (lit))
        (:method m :task (other) :subtasks (and (read) (read)))";
    check(domain, "(:htn :subtasks (read))", "impossible");
}

#[test]
fn a_problem_can_be_built_in_code() {
    let domain = "(define (domain lamps) (:types lamp) (:predicates (wired ?x - lamp) (lit)) (:task light)
        (:method m :parameters (?x - lamp) :task (light) :subtasks (press ?x))
        (:action press :parameters (?x - lamp) :precondition (wired ?x) :effect (lit)))";
    let mut problem = Problem::new(&Domain::parse(domain).unwrap());
    for lamp in ["desk", "wall"] {
        problem.object(lamp, "lamp").unwrap().fact("wired", [lamp]).unwrap();
    }
    problem.task("light", []).unwrap().goal("lit", []).unwrap().forbid("press", ["desk"]).unwrap();
    assert_eq!(solve(&problem), "press wall");
    assert_eq!(solve(problem.forbid_all("press").unwrap()), "impossible");
    assert_eq!(problem.fact("wired", []).unwrap_err().to_string(), "`wired` takes 1 argument, not 0");
}
