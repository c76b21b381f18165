//! Faulty world files.

use insta::assert_snapshot;
use manor_example::World;

use crate::telling::edited;

/// A row for each problem: its column, the line of the file that it is on, and what is said of it.
fn problems(edits: &[(&str, &str)]) -> String {
    let text = edited(edits);
    let error = World::from_yaml("world.yaml", &text).unwrap_err();
    let rows = error.diagnostics().iter().map(|it| {
        let place: String = text.lines().nth(it.line - 1).unwrap().chars().skip(it.column - 1).take(24).collect();
        format!("{place:<24} | {} | {}\n", it.message, it.hint)
    });
    rows.collect()
}

#[test]
fn a_problem_is_shown_with_its_line_and_a_hint() {
    let error = World::from_yaml("world.yaml", &edited(&[("heiress: penelope", "heiress: penelop")])).unwrap_err();
    assert_snapshot!(error);
}

#[test]
fn all_faults_of_the_house_come_at_once() {
    assert_snapshot!(problems(&[
        ("doors: [library, still-room]", "doors: [libary, still-room, study]"),
        ("at: [2, 0]", "at: [1, 0]"),
        ("doors: [conservatory, kitchen]", "door: [conservatory]"),
        ("rooms:\n", "rooms:\n  Gun Room: { name: the gun room, at: [3, 0], doors: [hall] }\n"),
        ("rooms:\n", "rooms:\n  wren: { name: the aviary, at: [4, 0], doors: [hall] }\n"),
        ("starts: [study, library] }", "starts: [crake] }"),
        ("starts: [library, still-room, conservatory, hall, thrupp]", "starts: [cabinet]"),
        ("kind: keepsake,  starts: [study, library, conservatory, hall]", "kind: jewel, starts: []"),
    ]));
}

#[test]
fn all_faults_of_the_cast_come_at_once() {
    assert_snapshot!(problems(&[
        ("poisoner: crake", "poisoner: butler"),
        ("{ ne: 0.8, fi: 0.7,", "{ ne: 8, fi: -0.7, tx: 1,"),
        ("{ ni: 0.8, te: 0.7, se: 0.4, fi: 0.2 }", "{}"),
        ("trust: { pell: 0.7, wren: 0.3 }", "trust: { pel: 0.7, wren: 30 }"),
        ("knows: [poison, deed]", "knows: [poison, will]"),
        ("goals: [bring-deed]", "goals: [bring-deed, bring-deed, confront, bring-tea]"),
        ("    role: the housekeeper\n", ""),
    ]));
}

#[test]
fn all_faults_of_goals_insights_words_and_policy_come_at_once() {
    let policy = "policy:\n  - { deny: 'action.capability ==' }\n  - { hold: 'true' }\n  - { reason: none }\nwording:";
    assert_snapshot!(problems(&[
        ("task: recover locket", "task: recovr locket"),
        ("task: inherit deed tea table", "task: inherit deed tea"),
        ("task: envenom tea poison table", "task: envenom tea key table"),
        ("    until: [lies deed penelope]\n", ""),
        ("until: [burnt poison]", "until: [burned poison]"),
        ("wish: get back to the kitchen", "wish: get back to $who"),
        ("concludes: [fears $who]", "concludes: [trusts $who]"),
        ("conduct: -0.7", "conduct: -7"),
        ("  nightfall: >-", "  dusk: >-"),
        ("$who takes $thing.", "$who takes $thnig."),
        ("  intends: [$who means to $wish.]\n", ""),
        ("wording:", policy),
    ]));
}

#[test]
fn a_world_that_could_not_work_is_refused() {
    let policy = "policy:\n  - deny: action.capability == 'steel' && action.agent == 'Crake'\n";
    let edits = [
        ("poisoner: crake", "poisoner: penelope"),
        ("kind: telephone", "kind: table"),
        ("Not since Tuesday.", "Not for $5."),
    ];
    let error = manor_example::World::from_yaml("world.yaml", &(edited(&edits) + policy)).unwrap_err();
    let messages = Vec::from_iter(error.diagnostics().iter().map(|it| it.message.as_str()));
    assert_eq!(
        messages,
        [
            "the heiress cannot be the poisoner",
            "`report` needs a telephone, and the house has none",
            "there is no action `steel`",
            "there is no person `Crake`",
        ]
    );
}
