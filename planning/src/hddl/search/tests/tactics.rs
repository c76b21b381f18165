//! Each setting of a tactic, on a problem where it makes the difference between a moment and an age.

use crate::hddl::{
    Bound, Bounds, Domain, NoPlan, Problem,
    bounds::Meter,
    search::{
        solve_by,
        tactics::{Order, PORTFOLIO, Tactic, Weights},
    },
};

/// Whoever fidgets with the switches has 2^24 states to visit, and none of them is of any use.
const WORKSHOP: &str = "
    (:types switch place)
    (:predicates (on ?s - switch) (at ?p - place) (road ?a ?b - place) (whole) (glue) (marked ?s - switch))
    (:task fidget) (:task job) (:task perhaps-mend) (:task choose :parameters (?s - switch)) (:task perhaps-mark)
    (:task roam) (:task rest)
    (:method fidget-on :parameters (?s - switch) :task (fidget) :ordered-subtasks (and (flip ?s) (fidget)))
    (:method fidget-off :task (fidget))
    (:method rest :task (rest) :ordered-subtasks (and (wait) (wait)))
    (:method mend :task (perhaps-mend) :ordered-subtasks (mend))
    (:method leave :task (perhaps-mend))
    (:method pass :parameters (?s - switch) :task (choose ?s))
    (:method mark :parameters (?s - switch) :task (choose ?s) :ordered-subtasks (mark ?s))
    (:method mark-late :parameters (?s - switch) :task (perhaps-mark) :precondition (glue) :ordered-subtasks (mark ?s))
    (:method mark-none :task (perhaps-mark))
    (:method roam-flip :parameters (?s - switch) :task (roam) :ordered-subtasks (and (flip ?s) (roam)))
    (:method roam-back :parameters (?s - switch) :task (roam) :ordered-subtasks (and (unflip ?s) (roam)))
    (:method roam-walk :parameters (?a ?b - place) :task (roam) :ordered-subtasks (and (walk ?a ?b) (roam)))
    (:method roam-end :task (roam))
    (:action flip :parameters (?s - switch) :precondition (not (on ?s)) :effect (on ?s))
    (:action unflip :parameters (?s - switch) :precondition (on ?s) :effect (not (on ?s)))
    (:action walk :parameters (?a ?b - place)
      :precondition (and (at ?a) (road ?a ?b)) :effect (and (not (at ?a)) (at ?b)))
    (:action mark :parameters (?s - switch) :effect (marked ?s))
    (:action smash :effect (not (whole)))
    (:action mend :precondition (glue) :effect (whole))
    (:action use :precondition (whole))
    (:action wait)";

const WORK: u64 = 1_000_000;

fn each_switch(write: impl Fn(String) -> String) -> String {
    (0..24).map(|number| write(format!("s{number}")) + " ").collect()
}

/// A problem in the workshop, with some `methods` for the task `job`.
fn problem(methods: &str, tasks: &str, goal: &str) -> Problem {
    let domain = Domain::parse(&format!("(define (domain workshop) {WORKSHOP} {methods})")).unwrap();
    let switches = each_switch(|switch| switch);
    let places = String::from_iter((0..=16).map(|place| format!("p{place} ")));
    let roads = String::from_iter((0..16).map(|place| format!("(road p{place} p{})", place + 1)));
    let text = format!(
        "(define (problem chores) (:domain workshop) (:objects {switches} - switch {places} - place)
           (:htn :ordered-subtasks (and {tasks})) (:init (whole) (at p0) {roads}) (:goal (and {goal})))"
    );
    Problem::parse(&domain, &text).unwrap()
}

fn solve(tactics: &[Tactic], problem: &Problem, bounds: &Bounds) -> Result<String, NoPlan> {
    let plan = solve_by(tactics, problem, Meter::start(bounds))?.to_string();
    problem.verify(&plan).unwrap();
    Ok(plan)
}

/// The portfolio and the `better` tactic solve the problem, with work that is not enough for the `worse`.
#[track_caller]
fn check(problem: &Problem, better: Tactic, worse: Tactic) {
    let bounds = Bounds::default().work(WORK);
    assert_eq!(solve(&[worse], problem, &bounds), Err(NoPlan::Stopped(Bound::Work)));
    solve(&[better], problem, &bounds).unwrap();
    solve(PORTFOLIO, problem, &bounds.work(10 * WORK)).unwrap();
}

const CAUTIOUS: Tactic = Tactic { is_cautious: true, ..Tactic::DIVE };
const UNWEIGHTED: Tactic = Tactic::by(Weights::NONE);
const GREEDY: Tactic = Tactic::by(Weights { unmet: Weights::DECISIVE, ..Weights::NONE });

/// The first way to do the job breaks what its last step needs, and shows that only after any amount of fidgeting.
fn doomed_start() -> Problem {
    let methods = "(:method badly :task (job) :ordered-subtasks (and (smash) (fidget) (perhaps-mend) (use)))
                   (:method well :task (job) :ordered-subtasks (and (wait) (wait) (wait) (rest) (use)))";
    problem(methods, "(job)", "")
}

#[test]
fn caution_spares_what_a_later_task_needs() {
    let methods = "(:method rough :task (job) :ordered-subtasks (and (smash) (fidget)))
                   (:method gentle :task (job) :ordered-subtasks (rest))";
    check(&problem(methods, "(job) (perhaps-mend) (use)", ""), CAUTIOUS, Tactic::DIVE);
}

#[test]
fn caution_expects_a_goal_of_the_task_that_names_it() {
    let tasks = each_switch(|switch| format!("(choose {switch})")) + "(perhaps-mark)";
    check(&problem("", &tasks, &each_switch(|switch| format!("(marked {switch})"))), CAUTIOUS, Tactic::DIVE);
}

#[test]
fn a_plan_that_caution_misses_is_still_found() {
    let methods = "(:method rough :task (job) :ordered-subtasks (smash))
                   (:task patch) (:method patch :task (patch) :ordered-subtasks (weld)) (:method skip :task (patch))
                   (:action weld :effect (whole))";
    let problem = problem(methods, "(job) (patch) (use)", "");
    assert!(solve(&[CAUTIOUS], &problem, &Bounds::default()).is_err());
    assert!(solve(&[CAUTIOUS, Tactic::DIVE], &problem, &Bounds::default()).unwrap().contains("weld"));
}

#[test]
fn unmet_goals_lead_the_way() {
    check(&problem("", "(roam)", "(on s3) (not (on s4)) (on s20) (not (on s0))"), GREEDY, UNWEIGHTED);
}

#[test]
fn hints_lead_to_a_goal_that_shows_no_progress() {
    let weights = Weights { unmet: Weights::DECISIVE, depth: 1, ..Weights::NONE };
    check(&problem("", "(roam)", "(at p16)"), Tactic { takes_hints: true, ..Tactic::by(weights) }, Tactic::by(weights));
}

#[test]
fn staleness_turns_from_facts_that_were_seen() {
    check(
        &problem("", "(roam)", "(at p16) (not (on s0))"),
        Tactic::by(Weights { staleness: 1, ..Weights::NONE }),
        UNWEIGHTED,
    );
}

#[test]
fn depth_gives_an_early_alternative_its_turn() {
    check(&doomed_start(), Tactic::by(Weights { depth: 1, ..Weights::NONE }), UNWEIGHTED);
}

#[test]
fn a_false_hope_puts_a_method_last() {
    check(&doomed_start(), Tactic::by(Weights { hope: 1, ..Weights::NONE }), UNWEIGHTED);
}

#[test]
fn size_turns_from_a_network_that_keeps_growing() {
    let methods = "(:task dig) (:method deeper :parameters (?s - switch) :task (dig)
                     :ordered-subtasks (and (flip ?s) (dig) (wait)))
                   (:method strike :task (dig) :ordered-subtasks (and (smash) (perhaps-mend) (use)))
                   (:method mine :task (job) :ordered-subtasks (dig))
                   (:method buy :task (job) :ordered-subtasks (and (rest) (rest)))";
    check(&problem(methods, "(job)", ""), Tactic::by(Weights { size: 1, ..Weights::NONE }), UNWEIGHTED);
}

#[test]
fn shuffling_gives_another_plan_and_the_same_one_every_time() {
    let problem =
        problem("(:method any :parameters (?s - switch) :task (job) :ordered-subtasks (mark ?s))", "(job) (job)", "");
    let plan = |order| solve(&[Tactic { order, ..Tactic::DIVE }], &problem, &Bounds::default()).unwrap();
    assert_ne!(plan(Order::Shuffled), plan(Order::SmallestFirst));
    assert_eq!(plan(Order::Shuffled), plan(Order::Shuffled));
}

#[test]
fn the_order_of_methods_is_the_authors_or_by_size() {
    let methods = "(:method slowly :task (job) :ordered-subtasks (rest)) (:method at-once :task (job))";
    let (problem, bounds) = (problem(methods, "(job)", ""), Bounds::default());
    assert!(solve(PORTFOLIO, &problem, &bounds).unwrap().contains("slowly"));
    assert!(solve(&[Tactic::DIVE], &problem, &bounds).unwrap().contains("at-once"));
}

#[test]
fn a_run_that_sets_records_keeps_its_turn() {
    let methods = "(:method slowly :task (job) :ordered-subtasks (rest)) (:method at-once :task (job))";
    let tactics = [Tactic { order: Order::Written, ..Tactic::DIVE }, Tactic { share: 100, ..Tactic::DIVE }];
    let plan = solve(&tactics, &problem(methods, &"(job)".repeat(5000), ""), &Bounds::default()).unwrap();
    assert!(!plan.contains("at-once"));
}

#[test]
fn what_is_hopeless_in_the_relaxed_world_is_impossible() {
    let methods = "(:method glued :task (job) :precondition (glue))
                   (:method round :parameters (?p - place) :task (job) :ordered-subtasks (walk ?p ?p))";
    let why =
        solve(PORTFOLIO, &problem(methods, "(fidget) (job)", ""), &Bounds::default().work(10 * WORK)).unwrap_err();
    let words = "the search found no way past (job): it lacked (glue)";
    assert_eq!(why, NoPlan::Impossible(words.to_owned()));
}

#[test]
fn a_goal_that_even_the_relaxed_world_lacks_is_impossible() {
    let problem = problem(
        "(:action stick :precondition (glue) :effect (glue)) (:method stick :task (job) :ordered-subtasks (stick))
         (:method idle :task (job))",
        "(fidget) (job)",
        "(glue)",
    );
    let why = solve(PORTFOLIO, &problem, &Bounds::default().work(10 * WORK));
    assert_eq!(why, Err(NoPlan::Impossible("no actions lead to the goal (glue)".to_owned())));
}

#[test]
fn a_larger_share_keeps_the_others_waiting_for_longer() {
    let tactics = |share| [Tactic { share, ..Tactic::DIVE }, Tactic::SWEEP];
    let bounds = Bounds::default().work(WORK);
    assert!(solve(&tactics(1), &doomed_start(), &bounds).is_ok());
    assert_eq!(solve(&tactics(100), &doomed_start(), &bounds), Err(NoPlan::Stopped(Bound::Work)));
}

#[test]
fn a_run_that_fills_the_memory_makes_room_for_the_others() {
    let (glutton, bounds) = (Tactic { share: 1 << 30, ..Tactic::DIVE }, Bounds::default().memory(1 << 20));
    assert_eq!(solve(&[glutton], &doomed_start(), &bounds), Err(NoPlan::Stopped(Bound::Memory)));
    assert!(solve(&[glutton, Tactic::SWEEP], &doomed_start(), &bounds).is_ok());
}
