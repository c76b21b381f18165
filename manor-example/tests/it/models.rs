//! A model plays one character among those who plan for themselves.

use std::time::Duration;

use insta::assert_snapshot;
use manor_example::{
    Mode, Options, Play,
    frame::{Frame, LineKind},
};

use crate::{
    puppet::Puppet,
    telling::{Story, edited, in_world},
};

/// Pell starts beside the cabinet.
fn options() -> Options {
    let world = edited(&[
        ("starts: [study, library] }", "starts: [study] }"),
        ("starts: [hall, drawing-room, conservatory]\n", "starts: [study]\n"),
    ]);
    Options { ticks: 3, ..in_world(&world) }
}

#[tokio::test]
async fn a_model_plans_acts_thinks_and_revises() {
    let puppet = Puppet::new(&[("pell", "take thing=deed; look; look")]);
    let story = Story::of(Options { model: puppet.playing(["pell"]), ..options() }).await;

    let pell = |tick: usize| &story.frames[tick].characters[2];
    assert_eq!(pell(1).goals[0].steps[0].0, "Open the cabinet");
    assert_eq!(pell(1).thinking, "I shall take.");
    assert_eq!(pell(2).goals[0].steps[0].0, "Find the key");
    let part = &story.summary.characters["pell"];
    assert_eq!((part.actions, part.failed_actions, part.repeated_actions), (3, 1, 1));
    assert!(part.model_calls >= 5 && story.summary.characters["wren"].model_calls == 0);
    assert_snapshot!(puppet.asked.lock().unwrap().iter().filter(|it| it.schema.is_none()).nth(1).unwrap());
}

#[tokio::test]
async fn with_a_scratchpad_alone_the_aims_are_in_the_instructions() {
    let puppet = Puppet::new(&[("pell", "look; look; look")]);
    let story = Story::of(Options { model: puppet.playing(["pell"]), mode: Mode::Scratchpad, ..options() }).await;

    assert!(story.frames.iter().all(|frame| frame.characters[2].goals.is_empty()));
    let part = &story.summary.characters["pell"];
    assert_eq!((part.model_calls, part.starting_goals, part.goals_reached), (3, 1, 0));
    let second = puppet.asked.lock().unwrap()[1].to_string();
    assert!(second.contains("Your aims: bring Penelope the deed") && second.contains("I shall look."), "{second}");
}

#[tokio::test(start_paused = true)]
async fn a_failing_or_slow_model_costs_its_character_a_turn_and_no_more() {
    for mode in [Mode::Layers, Mode::Scratchpad] {
        for actions in ["fail; take thing=deed; take thing=deed", "dawdle take thing=deed; take thing=deed"] {
            let model = Puppet::new(&[("pell", actions)]).playing(["pell"]);
            let story = Story::of(Options { model, mode, turn_time: Duration::from_secs(60), ..options() }).await;
            let tries = |frame: &Frame| frame.lines.iter().any(|it| it.who == "pell" && it.text.contains("cabinet"));
            assert_eq!(Vec::from_iter(story.frames[1..].iter().map(tries)), [false, true, true], "{mode:?} {actions}");
            assert!(story.frames[1].lines.iter().any(|it| it.who == "pell" && it.kind == LineKind::Failure));
            assert_eq!(story.summary.characters["thrupp"].actions, 3);
        }
    }
}

#[tokio::test]
async fn an_invalid_call_is_told_and_counted_and_so_is_pacing() {
    let actions = "take thing=arsenic; move to=library; move to=study; move to=library";
    let model = Puppet::new(&[("pell", actions)]).playing(["pell"]);
    let story = Story::of(Options { model, mode: Mode::Scratchpad, ticks: 4, ..options() }).await;
    assert!(story.text().contains("Mr Pell is stopped: the input breaks its schema"), "{}", story.text());
    let part = &story.summary.characters["pell"];
    assert_eq!((part.actions, part.failed_actions, part.repeated_actions), (4, 1, 1));
}

#[tokio::test]
async fn a_part_that_the_world_lacks_is_refused() {
    let refusal = Play::open(Options { model: Puppet::new(&[]).playing(["butler"]), ..options() }).await.err().unwrap();
    let message =
        "there is no character `butler` for the model to play; choose from penelope, crake, pell, thrupp, wren";
    assert_eq!(refusal.to_string(), message);
}
