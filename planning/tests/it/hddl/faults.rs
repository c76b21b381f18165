//! Bad texts. In each, `^` stands before the place that the fault must name.

use planwright_planning::hddl::{Domain, Fault, MAX_NESTING, Problem, Text};

use super::check;

const DECLARED: &str = "(:types room) (:constants hall - room) (:predicates (in ?r - room))
    (:task go :parameters (?r - room)) (:action wait)";

#[track_caller]
fn check_fault<T>(marked: &str, text: Text, parse: impl FnOnce(&str) -> Result<T, Fault>, words: &str) {
    let before = marked.split_once('^').unwrap().0;
    let place = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
    let fault = parse(&marked.replace('^', "")).err().unwrap_or_else(|| panic!("{marked} was accepted"));
    assert_eq!((fault.text, (fault.line, fault.column)), (text, place), "{fault} in {marked}");
    assert!(fault.message.contains(words), "{fault} in {marked}");
}

#[track_caller]
fn in_text(marked: &str, words: &str) {
    check_fault(marked, Text::Domain, Domain::parse, words);
}

#[track_caller]
fn in_domain(sections: &str, words: &str) {
    in_text(&format!("(define (domain d) {DECLARED}\n{sections})"), words);
}

#[track_caller]
fn in_problem(sections: &str, words: &str) {
    let domain = Domain::parse(&format!("(define (domain d) {DECLARED})")).unwrap();
    let marked = format!("(define (problem p) (:domain d)\n{sections})");
    check_fault(&marked, Text::Problem, |text| Problem::parse(&domain, text), words);
}

#[test]
fn syntax() {
    in_text("^", "expected `(define (domain NAME) …)`");
    in_text("^(define (domain d) ; )\n (:types a)", "never closed");
    in_domain("^(:action a :effect (and (in hall))\n(:action b)", "never closed");
    in_text("(define (domain d))\r\n  ^)", "closes nothing");
    in_text("(define (domain d)) ^(more)", "expected nothing more");
    in_text("(define (^problem p))", "expected `domain`");
    in_text("(define (domain é) ^\0)", "control character");
    in_domain("(^:actoin a)", "did you mean `:action`?");
    in_domain("(:action a ^:effect)", "has no value");
    in_domain("(:action a :effect () ^:effect ())", "given twice");
    in_domain("(:action a :parameters (^r))", "expected a variable");
    in_domain("(:action a :parameters (?r ^-))", "a type must follow");
    in_domain("(:action a :precondition ^in)", "expected a condition");
    in_domain("(:action a :precondition (not (in hall) ^(in hall)))", "expected nothing more");
    in_domain("(:method ^m :subtasks (wait))", "has no `:task`");
    in_domain("(:method m :task ^(wait))", "only a task has methods");
    in_problem("(:htn) ^(:htn)", "given twice");
}

#[test]
fn undeclared_names() {
    in_domain("(:action a :parameters (?r - ^rooom))", "the type `rooom` is not declared; did you mean `room`?");
    in_domain("(:action a :effect (^out hall))", "the predicate `out` is not declared");
    in_domain("(:action a :effect (in ^?r))", "the variable `?r` is not declared");
    in_domain("(:action a :precondition (and (forall (?r) (in ?r)) (in ^?r)))", "the variable `?r` is not declared");
    in_domain("(:action a :effect (in ^attic))", "the object `attic` is not declared");
    in_domain("(:method m :task (^fly))", "the task or action `fly` is not declared");
    in_domain("(:method m :task (go hall) :subtasks (x (wait)) :ordering (< x ^y))", "the subtask `y` is not declared");
    in_problem("(:objects a - ^shed) (:htn)", "the type `shed` is not declared");
    in_problem("(:htn :subtasks (go ^attic))", "the object `attic` is not declared");
    in_problem("(:htn) (:init (^out hall))", "the predicate `out` is not declared");
    in_problem("(:htn) (:goal (in ^?r))", "the variable `?r` is not declared");
}

#[test]
fn names_declared_twice() {
    in_domain("(:action ^WAIT)", "declared twice");
    in_domain("(:action ^go)", "both as a task and as an action");
    in_domain("(:predicates (^in))", "declared twice");
    in_domain("(:action a :parameters (?r ^?R))", "declared twice");
    in_domain("(:types shed) (:constants ^hall - shed)", "an object has one type");
    in_problem("(:htn :ordered-subtasks (and (x (wait)) (^x (wait))))", "declared twice");
}

#[test]
fn wrong_arities() {
    in_domain("(:action a :precondition (^in))", "`in` takes 1 argument, not 0");
    in_domain("(:method m :task (^go hall hall))", "`go` takes 1 argument, not 2");
    in_domain("(:method m :task (go hall) :subtasks (^wait hall))", "`wait` takes 0 arguments, not 1");
    in_domain("(:action a :precondition ^(= hall))", "expected a second term");
    in_problem("(:htn :subtasks (^go))", "`go` takes 1 argument, not 0");
    in_problem("(:htn) (:init (^in hall hall))", "`in` takes 1 argument, not 2");
}

#[test]
fn a_task_of_the_problem_with_an_argument_of_another_type() {
    in_problem(
        "(:objects cat) (:htn :subtasks (go ^cat))",
        "`cat` is of type `object`, and `?r` must be of type `room`",
    );
}

#[test]
fn unsupported_features() {
    in_domain("(^:functions (fuel))", "numbers are not supported");
    in_domain("(:action a :effect (^increase (total-cost) 1))", "numbers are not supported");
    in_domain("(:action a :precondition (^< (fuel) 1))", "numbers are not supported");
    in_domain("(:action a :effect (^when (in hall) (in hall)))", "conditional effects are not supported");
    in_domain("(:action a :effect (^forall (?r) (in ?r)))", "universal effects are not supported");
    in_domain("(:action a :parameters (?r - (^either room object)))", "unions of types are not supported");
    in_domain("(^:derived (in ?r) (in hall))", "derived predicates are not supported");
    in_domain("(^:durative-action a)", "durations are not supported");
    in_problem("(:htn) (:init (^= (fuel) 1))", "numbers are not supported");
    in_problem("(:htn) (^:metric minimize (total-cost))", "numbers are not supported");
}

#[test]
fn an_ordering_with_a_cycle() {
    in_problem("(:htn :subtasks (and (x (wait)) (y (wait))) ^:ordering (and (< x y) (< y x)))", "has a cycle");
}

#[test]
fn nesting_is_handled_to_its_limit_and_refused_beyond_it() {
    let (pairs, connectives) = ((MAX_NESTING - 4) / 2, "(or (q) (and (p) ");
    let condition = format!("(and {}(p){})", connectives.repeat(pairs), "))".repeat(pairs));
    let domain = format!("(:predicates (p) (q)) (:action a :precondition {condition} :effect (not (q)))");
    check(&domain, "(:htn :subtasks (a)) (:init (p))", "a");

    in_text(&format!("{}^{}", "(".repeat(MAX_NESTING), "(".repeat(1_000_000)), "may nest 100 deep");
    let variables = String::from_iter((0..=MAX_NESTING).map(|id| format!("?v{id} ")));
    in_domain(&format!("(:action a :precondition (forall ^({variables}) (in hall)))"), "may nest 100 deep");
}

#[test]
fn no_word_that_is_left_out_makes_the_reader_panic() {
    let words = [
        "(define (domain d) (:types a b - c) (:constants k - a) (:predicates (p ?x - a)) (:task t :parameters (?x))",
        "(:method m :parameters (?x - b) :task (t ?x) :precondition (imply (p ?x) (forall (?y - a) (not (= ?x ?y))))",
        ":subtasks (and (i (t k)) (j (e))) :ordering (< j i) :constraints (sortof ?x - c)) (:action e :effect (p k)))",
    ];
    let text = words.join(" ").replace('(', " ( ").replace(')', " ) ");
    let words = Vec::from_iter(text.split_whitespace());
    Domain::parse(&text).unwrap();
    for start in 0..words.len() {
        for end in start..words.len().min(start + 8) {
            _ = Domain::parse(&[&words[..start], &words[end + 1..]].concat().join(" "));
        }
    }
}

#[test]
fn a_dash_from_a_word_processor_is_named() {
    let fault =
        planwright_planning::hddl::Domain::parse("(define (domain d\u{200b}) (:types port – thing))").unwrap_err();
    assert!(fault.to_string().contains("not the plain `-`"), "{fault}");
}
