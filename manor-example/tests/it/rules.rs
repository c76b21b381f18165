//! The house's rules, with every character's actions written out.

use insta::assert_snapshot;
use manor_example::{Mode, Options, Outcome};

use crate::{
    puppet::Puppet,
    telling::{Story, edited, in_world},
};

/// Everyone starts in the kitchen but Pell, who is in the hall. The cabinet and the table are in the kitchen too.
fn kitchen() -> String {
    edited(&[
        ("starts: [study, library] }", "starts: [kitchen] }"),
        ("starts: [drawing-room] }", "starts: [kitchen] }"),
        ("starts: [kitchen, still-room] }", "starts: [kitchen] }"),
        ("starts: [cabinet, cabinet, study, conservatory, kitchen] }", "starts: [crake] }"),
        ("starts: [library, still-room, conservatory, hall, thrupp] }", "starts: [kitchen] }"),
        ("starts: [study, library, conservatory, hall] }", "starts: [study] }"),
        ("starts: [drawing-room, library, conservatory]\n", "starts: [kitchen]\n"),
        ("starts: [hall, drawing-room, kitchen, conservatory]\n", "starts: [kitchen]\n"),
        ("starts: [hall, drawing-room, conservatory]\n", "starts: [hall]\n"),
        ("starts: [kitchen, still-room, hall]\n", "starts: [kitchen]\n"),
        ("starts: [conservatory, kitchen, drawing-room]\n", "starts: [kitchen]\n"),
    ])
}

/// Those who have no part, or have played it, are left out of the story.
async fn play(parts: &[(&str, &str)]) -> Story {
    let options = in_world(&kitchen());
    let model = Puppet::new(parts).playing(options.world.cast());
    let mut story = Story::of(Options { model, mode: Mode::Scratchpad, ticks: 8, seed: 0, ..options }).await;
    let is_idle = |text: &str| text.ends_with("lost in thought.") || text.ends_with("what to do.");
    story.frames.iter_mut().for_each(|frame| frame.lines.retain(|line| !is_idle(&line.text)));
    story
}

#[tokio::test]
async fn a_locked_cabinet_needs_the_key_and_a_hidden_key_needs_a_search() {
    let wren = "take thing=deed; take thing=key; look; take thing=key; use thing=key on=cabinet; take thing=deed; \
                use thing=deed; give thing=deed to=penelope";
    let story = play(&[("wren", wren)]).await;
    assert_eq!(story.summary.characters["wren"].failed_actions, 3);
    assert_eq!(story.frames[8].characters[0].holds, ["the deed"]);
    assert_snapshot!(story.text());
}

#[tokio::test]
async fn words_come_first_and_then_deeds_in_the_order_of_the_cast() {
    let story = play(&[
        ("penelope", "take thing=tea; move to=study; move to=study; move to=study"),
        ("crake", "take thing=tea; give thing=poison to=penelope"),
        ("wren", "wait; talk to=penelope words=Stay!; talk to=penelope words=Miss?"),
    ])
    .await;
    let rooms = Vec::from_iter(story.frames[2..5].iter().map(|frame| frame.characters[0].room.as_str()));
    assert_eq!(rooms, ["hall", "library", "study"], "a move goes one room nearer");
    assert_snapshot!(story.text());
}

#[tokio::test]
async fn a_question_is_answered_from_belief_and_the_poisoner_lies() {
    let wren = "talk to=thrupp topic=ask about=locket; talk to=crake topic=ask about=poison; \
                talk to=crake topic=ask about=locket; talk to=crake topic=accuse about=moriarty";
    assert_snapshot!(play(&[("wren", wren)]).await.text());
}

#[tokio::test]
async fn a_theft_may_be_caught_and_costs_the_thief_trust() {
    let wren = "steal thing=poison from=crake; steal thing=poison from=crake; steal thing=tea from=thrupp";
    let story = play(&[("thrupp", "take thing=tea"), ("wren", wren)]).await;
    let trust_in_wren = |tick: usize| story.frames[tick].characters[3].trust.last().unwrap().1;
    assert_eq!(story.frames[8].characters[4].holds, ["the arsenic"]);
    assert!(trust_in_wren(8) < trust_in_wren(0));
    assert_snapshot!(story.text());
}

#[tokio::test]
async fn each_ending_follows_from_a_deed() {
    let brew = "take thing=tea; use thing=tea on=stove; use thing=tea on=table";
    let twice = format!("{brew}; wait; take thing=tea; use thing=tea on=stove; use thing=tea on=table");
    let (lace, unlock) = ("wait; wait; wait; use thing=poison on=tea", "take thing=key; use thing=key on=cabinet");
    let after = |ticks, action| format!("{}{action}", "wait;".repeat(ticks));
    let (early, late) = (after(4, "use thing=tea"), after(7, "use thing=tea"));
    let (sign, burn) = (after(2, "use thing=deed"), after(2, "take thing=deed; use thing=deed on=stove"));
    let cases: [(&[(&str, &str)], _, _); 6] = [
        (&[("thrupp", brew), ("crake", lace), ("penelope", &early)], Outcome::Poisoned, 5),
        (&[("thrupp", &twice), ("crake", lace), ("penelope", &late)], Outcome::Nightfall, 8),
        (&[("thrupp", unlock), ("penelope", &sign)], Outcome::Inherited, 3),
        (&[("thrupp", unlock), ("crake", &burn)], Outcome::Disinherited, 4),
        (&[("pell", "use thing=telephone on=crake")], Outcome::Unmasked, 4),
        (&[("pell", "use thing=telephone on=wren; use thing=telephone on=crake")], Outcome::Wronged, 4),
    ];
    for (parts, outcome, ticks) in cases {
        let story = play(parts).await;
        assert_eq!((story.summary.outcome, story.summary.ticks), (outcome, ticks), "{}", story.text());
    }
}

#[tokio::test]
async fn a_character_knows_only_what_they_have_seen() {
    let options = in_world(&kitchen());
    let puppet =
        Puppet::new(&[("thrupp", "take thing=key; use thing=key on=cabinet"), ("wren", "wait; wait; take thing=deed")]);
    let model = puppet.playing(options.world.cast());
    Story::of(Options { model, mode: Mode::Scratchpad, ticks: 4, ..options }).await;

    let asked = puppet.asked.lock().unwrap();
    let last_of = |who: &str| asked.iter().map(ToString::to_string).rfind(|it| it.contains(who)).unwrap();
    assert!(last_of("You are penelope,").contains("deed with wren"));
    assert!(last_of("You are pell,").contains("deed in cabinet"), "he was in the hall");
    assert!(!last_of("You are penelope,").contains("poison with"), "it is in a pocket");
}
