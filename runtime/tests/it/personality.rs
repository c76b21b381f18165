//! Outcomes move a personality, and that moves routing and prompts.

use planwright_runtime::{MentalFunction, testing::ScriptedModel};
use serde_json::{Value, json};

use crate::world::{and, case, flow, play, play_with};

fn soothing(plasticity: f64, weights: Value) -> Value {
    let team = json!({
        "ann": { "personality": { "te": 0.6, "fe": 0.4 }, "plasticity": plasticity },
        "bob": { "personality": { "te": 0.5, "fe": 0.5 } },
    });
    let job = json!({
        "workers": { "ann": null, "bob": null }, "demands": { "fe": 1 }, "with": { "fails": "${context.fails}" },
        "routing": {
            "weights": and(json!({ "record": 0, "similar": 0 }), weights),
            "signals": { "absent": { "exclude": "worker.name == 'bob' && context.fails" } },
        },
    });
    and(
        flow(json!([{ "do": "job" }])),
        json!({ "team": team, "capabilities": { "job": job }, "context": { "fails": false } }),
    )
}

#[tokio::test(start_paused = true)]
async fn the_best_fit_gets_the_action_and_is_told_its_personality() {
    let played = play(soothing(0.0, json!({}))).await;
    assert_eq!(played.world.workers(), ["bob"]);
    assert_eq!(played.world.ledger().calls[0].personality.unwrap().summary(), "te 0.50, fe 0.50");
    assert_eq!(play(soothing(0.0, json!({ "personality": 0 }))).await.world.workers(), ["ann"]);
}

#[tokio::test(start_paused = true)]
async fn failures_bring_out_what_was_lacking_and_in_time_change_the_base() {
    for (plasticity, dominant, next) in [(0.1, MentalFunction::Fe, "ann"), (0.0, MentalFunction::Te, "bob")] {
        let played = play(soothing(plasticity, json!({}))).await;
        for failures in 0..4 {
            let profile = played.engine.profile("ann").await.unwrap().unwrap();
            assert_eq!(profile.base().dominant(), Some(MentalFunction::Te), "after {failures}");
            played.another(json!({ "fails": true })).await;
        }
        assert_eq!(played.engine.profile("ann").await.unwrap().unwrap().base().dominant(), Some(dominant));
        played.another(json!({})).await;
        assert_eq!(played.world.workers().last().unwrap(), next);
    }
}

#[tokio::test(start_paused = true)]
async fn an_agent_s_successes_reinforce_it_and_its_model_hears_of_that() {
    let agent = json!({ "personality": { "te": 0.55, "fe": 0.45 }, "plasticity": 0.3 });
    let goals = json!({ "calm": { "demands": { "fe": 1 }, "steps": [{ "intent": "Calm them." }] } });
    let model = ScriptedModel::new().says("Done.").says("Done.");
    let keys = json!({ "agents": { "default": agent }, "goals": goals });
    play_with(keys, case(), |builder| builder.model("m", model.clone())).await.another(json!({})).await;
    let asked = model.finish();
    assert!(asked[0].system.contains("Above all you take charge"), "{}", asked[0]);
    assert!(asked[1].system.contains("Above all you care for others"), "{}", asked[1]);
}

#[tokio::test(start_paused = true)]
async fn what_an_agent_has_become_orders_its_goals() {
    let goal = |function: &str, fails: bool| json!({ "demands": { function: 1 }, "steps": [{ "id": function, "do": "read", "with": { "fails": fails } }] });
    let keys = json!({
        "agents": { "default": { "personality": { "te": 0.55, "fe": 0.45 }, "plasticity": 0.3 } },
        "goals": { "sort": goal("te", false), "calm": goal("fe", true), "cheer": goal("fe", false) },
        "limits": { "parallel": 1 },
    });
    let played = play(keys).await;
    played.another(json!({})).await;
    assert_eq!(played.world.called(), ["te", "fe", "fe", "fe", "fe", "te"]);
}
