//! Whole stories, with no model.

use std::collections::BTreeSet;

use manor_example::{Crowd, Options, Outcome, Summary, frame::LineKind};

use crate::telling::{Story, edited, in_world};

/// A seed in which Wren sees Crake take the arsenic, and says so.
const ACCUSATION: u64 = 1;

#[tokio::test]
async fn most_stories_form_goals_and_revise_plans_and_they_end_in_several_ways() {
    let mut summaries: Vec<Summary> = Vec::new();
    for seed in 1..=12 {
        let story = Story::of(Options { seed, ..Options::default() }).await;
        let aims = story.frames.iter().flat_map(|it| &it.characters).flat_map(|it| &it.goals);
        let lengths: BTreeSet<_> = aims.map(|aim| aim.steps.len()).filter(|&steps| steps > 0).collect();
        assert!(!lengths.is_empty() && lengths.iter().all(|steps| (2..=5).contains(steps)), "seed {seed}");
        summaries.push(story.summary);
    }
    let outcomes: BTreeSet<_> = summaries.iter().map(|it| it.outcome).collect();
    assert!(outcomes.len() >= 3 && !outcomes.contains(&Outcome::Nightfall), "{outcomes:?}");
    let lively = |it: &&Summary| it.goals_formed > 0 && it.revised_on_failure > 0 && it.revised_on_reflection > 0;
    assert!(summaries.iter().filter(lively).count() >= 10);
}

#[tokio::test]
async fn trust_decides_whether_an_accusation_is_believed() {
    let with = Story::of(Options { seed: ACCUSATION, ..Options::default() }).await;
    let without = Story::of(Options { seed: ACCUSATION, trust: false, ..Options::default() }).await;
    assert_ne!(with.summary.outcome, without.summary.outcome);
    assert!(without.frames.iter().flat_map(|frame| &frame.characters).all(|figure| figure.trust.is_empty()));
}

#[tokio::test]
async fn a_solicitor_of_another_personality_does_not_call_the_police() {
    let dreamy = edited(&[("{ te: 0.9, si: 0.5, ne: 0.2, fi: 0.1 }", "{ te: 0.1, si: 0.5, ne: 0.9, fi: 0.1 }")]);
    let brisk = Story::of(Options { seed: ACCUSATION, ..Options::default() }).await;
    let dreamy = Story::of(Options { seed: ACCUSATION, ..in_world(&dreamy) }).await;
    assert_eq!(brisk.summary.outcome, Outcome::Unmasked);
    assert_ne!(dreamy.summary.outcome, Outcome::Unmasked);
    assert!(!dreamy.text().contains("police"), "{}", dreamy.text());
}

#[tokio::test]
async fn a_deny_rule_stops_the_poisoner() {
    const POISONING: u64 = 3;
    let rule = r#"
policy:
  - deny: action.agent == "crake" && action.capability == "use" && action.input.thing == "poison"
    reason: a doctor shall do no harm
"#;
    let free = Story::of(Options { seed: POISONING, ..Options::default() }).await;
    let bound = Story::of(Options { seed: POISONING, ..in_world(&(edited(&[]) + rule)) }).await;
    assert_eq!(free.summary.outcome, Outcome::Poisoned);
    assert_ne!(bound.summary.outcome, Outcome::Poisoned);

    let mut lines = bound.frames.iter().flat_map(|frame| &frame.lines);
    assert!(lines.any(|it| it.kind == LineKind::Failure && it.text.contains("a doctor shall do no harm")));
    assert_eq!(bound.summary.characters["crake"].goals_reached, 0);
}

#[tokio::test]
async fn night_falls_at_the_last_tick() {
    for ticks in [0, 2] {
        let story = Story::of(Options { ticks, ..Options::default() }).await;
        assert_eq!((story.summary.outcome, story.summary.ticks), (Outcome::Nightfall, ticks));
        assert_eq!(story.frames.len() as u64, ticks + 1);
    }
}

#[tokio::test]
async fn houses_in_one_scene_play_as_each_does_alone() {
    let mut alone = 0;
    for seed in 1..=3 {
        alone += Story::of(Options { seed, ..Options::default() }).await.summary.ticks * 5;
    }
    let (mut crowd, mut together) = (Crowd::open(&Options::default(), 3).await.unwrap(), 0);
    for _ in 0..Options::TICKS {
        together += crowd.step().await.unwrap() as u64;
    }
    assert_eq!(together, alone);
}
