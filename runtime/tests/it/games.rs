//! Games of any shape go the same way, however often they are closed and taken up again.

use planwright_runtime::{
    Engine, Goal, GoalChange, Insight, Model, ModelError, ModelReply, ModelRequest, Observation, Percept,
    ReflectionRequest, VolatileJournal, async_trait,
};
use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use crate::{
    generated::seeded,
    world::{World, and, case},
};

const AGENTS: [&str; 2] = ["ann", "bob"];

#[derive(Clone, Debug)]
struct Script {
    keys: Value,
    /// What a reflection proposes, by its tick.
    changes: Vec<GoalChange>,
    ticks: Vec<Weather>,
}

/// What one tick brings to both agents.
#[derive(Clone, Copy, Debug)]
struct Weather {
    open: bool,
    won: bool,
    acts_fail: bool,
    shocks: bool,
}

fn steps(targets: &'static [&str]) -> impl Strategy<Value = Value> {
    let flows = vec![
        json!({}),
        json!({ "after": [] }),
        json!({ "when": "context.open" }),
        json!({ "for_each": "${[1, 2]}" }),
        json!({ "repeat": { "until": "context.open", "max": 3 } }),
        json!({ "catch": ["failed"] }),
        json!({ "undo": { "do": "nod" } }),
    ];
    let step = (select(targets), select(flows)).prop_map(|(target, flow)| and(json!({ "do": target }), flow));
    vec(step, 1..4).prop_map(Value::from)
}

fn goal() -> impl Strategy<Value = Value> {
    let written = steps(&["say", "say", "nod", "swear", "idempotent", "chore"]).prop_map(|it| json!({ "steps": it }));
    let how = prop_oneof![3 => written, 1 => Just(json!({ "description": "Anything." }))];
    let more = select(vec![json!({}), json!({ "achieved": "context.won" }), json!({ "revise": "after_each_step" })]);
    (how, more, 0..3, any::<bool>()).prop_map(|(how, more, priority, standing)| {
        and(and(how, more), json!({ "priority": priority, "standing": standing }))
    })
}

fn change() -> impl Strategy<Value = GoalChange> {
    (goal(), select(&["a", "b", "c"]), 0..5).prop_map(|(goal, name, verb)| {
        let mut goal: Goal = serde_json::from_value(goal).unwrap();
        goal.name = name.into();
        match verb {
            0 => GoalChange::Revise(goal),
            1 => GoalChange::Achieve(goal.name),
            2 => GoalChange::abandon(goal.name, "a whim"),
            _ => GoalChange::Form(goal),
        }
    })
}

fn script() -> impl Strategy<Value = Script> {
    let agent = || {
        (goal(), goal(), any::<bool>(), 0..4).prop_map(|(a, b, improvises, patience)| {
            let reflection = json!({ "strategy": "whim", "importance": 10, "cooldown": 1 });
            let settings = json!({ "ticks": true, "improvises": improvises, "patience": patience });
            and(settings, json!({ "reflection": reflection, "goals": { "a": a, "b": b } }))
        })
    };
    let method = || steps(&["say", "nod", "swear"]);
    let keys = (agent(), agent(), method(), method()).prop_map(|(ann, bob, first, second)| {
        let of_world = json!({ "worker": { "wait": { "world": true } } });
        let methods =
            json!([{ "name": "x", "when": "context.open", "steps": first }, { "name": "y", "steps": second }]);
        json!({
            "capabilities": { "say": of_world, "nod": of_world, "swear": of_world },
            "tasks": { "chore": { "methods": methods } },
            "policy": [{ "deny": "action.capability == 'swear'" }],
            "agents": { "ann": ann, "bob": bob },
            "limits": { "model_calls": 10_000 },
        })
    });
    let weather = (any::<bool>(), 0..6, 0..5, 0..3).prop_map(|(open, won, fail, shock)| Weather {
        open,
        won: won == 0,
        acts_fail: fail == 0,
        shocks: shock == 0,
    });
    (keys, vec(change(), 5), vec(weather, 12)).prop_map(|(keys, changes, ticks)| Script { keys, changes, ticks })
}

/// Its answer follows from the question alone, and is as often bad as good.
struct Fickle;

#[async_trait]
impl Model for Fickle {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        Ok(match (request.to_string().len() % 7, request.tools.is_empty()) {
            (0, _) => return Err(ModelError::Unavailable("it is down".to_owned())),
            (choice, true) => ModelReply::new(json!({ "steps": [format!("Way {}", choice % 2), "Go"] }).to_string()),
            (1 | 2, false) => ModelReply::new("Done."),
            (3, false) => ModelReply::new("Up!").call("fly", "{}"),
            (_, false) => ModelReply::new("Hm.").call("nod", "{}"),
        })
    }
}

fn engine(script: &Script) -> Engine {
    let changes = script.changes.clone();
    let form = move |request: &ReflectionRequest, _: &[Insight]| {
        Ok(vec![changes[request.mind.tick as usize % changes.len()].clone()])
    };
    let builder = World::default().builder(script.keys.clone()).store(VolatileJournal::new()).model("m", Fickle);
    builder.reflection("whim", |_: &ReflectionRequest| Ok(Vec::new())).goal_formation("whim", form).build().unwrap()
}

/// The acts of a game. With `reopens`, it is closed in each tick before the agents have had time to think.
async fn play(script: &Script, reopens: bool) -> Vec<String> {
    let (engine, mut log) = (engine(script), Vec::new());
    let mut scene = engine.scene(case()).await.unwrap();
    for (tick, weather) in (0..).zip(&script.ticks) {
        let acts = scene.acts();
        assert!(acts.is_sorted_by(|one, next| one.agent < next.agent), "one act an agent, in order: {acts:?}");
        log.extend(acts.iter().map(|act| format!("{tick} {} {} {}", act.agent, act.goal, act.capability)));
        let observations = AGENTS.map(|agent| {
            let seen = Observation::new(tick).fact("open", weather.open).fact("won", weather.won);
            let seen = if weather.shocks { seen.percept(Percept::new("A scream.").importance(10)) } else { seen };
            match acts.iter().find(|act| act.agent == agent) {
                Some(act) if weather.acts_fail => (agent, seen.failed(act, "it slips")),
                Some(act) => (agent, seen.done(act, Value::Null)),
                None => (agent, seen),
            }
        });
        scene.tick_all(observations).unwrap();
        if reopens {
            scene.close().await.unwrap();
            scene = engine.scene(case()).await.unwrap();
        }
        scene.idle().await.unwrap();
    }
    let report = scene.close().await.unwrap();
    assert_eq!(engine.report("c").await.unwrap(), report, "a replay comes to the same");
    log
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_game_that_is_reopened_in_every_tick_goes_as_an_unbroken_one(script in script()) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        prop_assert_eq!(runtime.block_on(play(&script, false)), runtime.block_on(play(&script, true)));
    }
}
