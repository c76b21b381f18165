//! Memory, personality, and the settings of a mind.

use planwright_engine_api::{Definition, Memories, Memory, MentalFunction, Personality, Remembering};
use serde_json::json;

fn memories(recall: &Remembering) -> Memories {
    let mut memories = Memories::default();
    for (text, importance, tick) in [
        ("The vial is in the cabinet.", 2, 0),
        ("The colonel fainted.", 10, 1),
        ("The clock struck.", 1, 2),
        ("The clock struck.", 1, 29),
        ("The cat came in.", 2, 30),
    ] {
        memories.add(Memory::new(text, importance, tick), recall);
    }
    memories
}

fn recalled(recall: &Remembering) -> Vec<String> {
    memories(recall).recall("Where are the VIALS?", 30, recall).iter().map(|memory| memory.text.clone()).collect()
}

#[test]
fn each_score_decides_what_is_recalled() {
    let one = Remembering::default().shown(1);
    assert_eq!(recalled(&one.clone().weights(1.0, 0.0, 0.0)), ["The vial is in the cabinet."]);
    assert_eq!(recalled(&one.clone().weights(0.0, 1.0, 0.0)), ["The cat came in."]);
    assert_eq!(recalled(&one.weights(0.0, 0.0, 1.0)), ["The colonel fainted."]);
}

#[test]
fn what_is_recalled_comes_oldest_first_and_once() {
    let all = ["The vial is in the cabinet.", "The colonel fainted.", "The clock struck.", "The cat came in."];
    assert_eq!(recalled(&Remembering::default()), all);
}

#[test]
fn the_old_and_unimportant_is_forgotten_first() {
    let ticks: Vec<u64> = memories(&Remembering::default().kept(3)).iter().map(|memory| memory.tick).collect();
    assert_eq!(ticks, [1, 29, 30]);
}

#[test]
fn fit_is_a_cosine() {
    let warm = Personality::new([(MentalFunction::Si, 3.0), (MentalFunction::Fe, 4.0)]);
    assert_eq!((warm.dominant(), warm.auxiliary()), (Some(MentalFunction::Fe), Some(MentalFunction::Si)));
    assert_eq!(warm.fit(&Personality::new([(MentalFunction::Fe, 0.5)])), 0.8);
    assert_eq!(warm.fit(&Personality::new([(MentalFunction::Ti, 1.0)])), 0.0);
    assert_eq!(warm.fit(&Personality::default()), 0.0);
}

#[test]
fn bad_settings_are_problems() {
    let stands = json!({ "description": "Stay.", "standing": true, "demands": {} });
    let definition = json!({
        "name": "faulty",
        "capabilities": { "go": { "worker": { "wait": { "world": true } } } },
        "goals": { "stay": stands },
        "agents": { "ann": {
            "capabilities": ["og"], "improvises": true, "patience": 2, "personality": { "fe": -1 },
            "trust": { "of": { "bob": 2 }, "rate": -1 }, "memory": { "recency": -1 },
            "reflection": { "memories": 0, "importance": 0, "max_goals": 0 }, "goals": { "stay": stands },
        } },
    });
    let problems = serde_json::from_value::<Definition>(definition).unwrap().check();
    insta::assert_snapshot!(Vec::from_iter(problems.iter().map(ToString::to_string)).join("\n"));
}

#[test]
fn the_top_level_goals_count_for_the_agent_that_has_them() {
    let agents = json!({ "default": { "reflection": { "strategy": "rules", "max_goals": 0 } } });
    let definition = json!({ "name": "full", "goals": { "stay": { "description": "Stay." } }, "agents": agents });
    let problems = serde_json::from_value::<Definition>(definition).unwrap().check();
    assert!(problems.iter().any(|it| it.message == "`default` starts with 1 goals, and may have 0"), "{problems:?}");
}
