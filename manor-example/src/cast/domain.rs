//! The HDDL domain, with the capability behind each action and the words for each step.

use planwright_runtime::DomainSpec;

/// The planner tells apart what the house takes as one action, since it expects different things of each.
const ACTIONS: [(&str, &[&str]); 2] = [
    ("use", &["try-door", "unlock", "brew", "burn", "lay", "lace", "drink", "sign", "ring"]),
    ("wait", &["await-thing", "await-tea", "await-quiet"]),
];

/// Each step that the audience sees, with its words and the parameter whose name follows them.
const STEPS: [(&str, &str, &str); 17] = [
    ("find", "Find", "thing"),
    ("get", "Get hold of", "thing"),
    ("receive", "Wait for", "thing"),
    ("go", "Go to", "to"),
    ("go-to", "Go to", "fixture"),
    ("meet", "Find", "who"),
    ("make-tea", "Scald and fill", "tea"),
    ("come-to-tea", "Get near", "tea"),
    ("take-tea", "Take a cup from", "tea"),
    ("give", "Hand over", "thing"),
    ("talk", "Have a word about", "about"),
    ("burn", "Burn", "thing"),
    ("lay", "Set down", "thing"),
    ("slip-in", "Slip in", "poison"),
    ("sign", "Sign", "thing"),
    ("ring", "Ring the police about", "on"),
    ("wait", "Stay in", "room"),
];

pub(super) fn domain() -> DomainSpec {
    let mut domain = DomainSpec::new("manor", include_str!("../../manor.hddl")).bookkeeping("have");
    for (capability, actions) in ACTIONS {
        domain = actions.iter().fold(domain, |domain, action| domain.action(*action, capability));
    }
    STEPS.into_iter().fold(domain, |domain, (step, words, parameter)| {
        domain.words(step, format!("{words} ${{context.called[params.{parameter}]}}"))
    })
}
