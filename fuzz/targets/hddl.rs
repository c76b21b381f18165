//! Any text, as an HDDL domain, a problem for it and a plan for that, with a line `%%` between them.

#![no_main]

use planwright_planning::hddl::{Bounds, Domain, Fault, Problem, Rejection};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.splitn(3, "\n%%\n");
    let [domain, problem, plan] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let Ok(domain) = Domain::parse(domain).inspect_err(|fault| lies_in(domain, fault)) else { return };
    let Ok(problem) = Problem::parse(&domain, problem).inspect_err(|fault| lies_in(problem, fault)) else { return };

    let bounds = Bounds::default().work(20_000).memory(64 << 20);
    if let Err(Rejection::Unreadable(fault)) = problem.verify_within(plan, &bounds) {
        lies_in(plan, &fault);
    }
    if let Ok(found) = problem.solve(&bounds) {
        match problem.verify_within(&found.to_string(), &bounds) {
            Ok(length) => assert_eq!(length, found.actions().count()),
            Err(Rejection::Stopped(_)) => {}
            Err(rejection) => panic!("the verifier refuses the planner's own plan: {rejection}\n{found}"),
        }
    }
});

fn lies_in(text: &str, fault: &Fault) {
    let line = text.split('\n').nth(fault.line - 1).expect("a fault is on a line of its text");
    assert!(fault.column <= line.chars().count() + 1, "{fault} is beyond the end of its line");
}
