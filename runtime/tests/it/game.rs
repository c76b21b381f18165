//! A game with one agent that matters, `ann`, whose acts work unless a test says otherwise.

use planwright_runtime::{
    Act, Definition, Engine, EngineBuilder, Event, Mind, Observation, Scene, StepStatus, VolatileJournal,
};
use serde_json::{Value, json};

use crate::world::{and, case};

pub(crate) struct Game {
    pub(crate) engine: Engine,
    pub(crate) scene: Scene,
    pub(crate) next: u64,
    /// The act whose outcome the next tick tells.
    pub(crate) act: Option<Act>,
}

/// An engine for a definition in which `ann` ticks, and the game does `go`, `take`, `say` and `nod`.
pub(crate) fn builder(ann: Value, more: Value, store: &VolatileJournal) -> EngineBuilder {
    let of_world = json!({ "worker": { "wait": { "world": true } } });
    let keys = json!({
        "name": "game",
        "capabilities": { "go": of_world, "take": of_world, "say": of_world, "nod": of_world },
        "agents": { "ann": and(json!({ "ticks": true }), ann) },
    });
    let definition: Definition = serde_json::from_value(and(keys, more)).unwrap();
    Engine::builder().definition(definition).store(store.clone())
}

impl Game {
    pub(crate) async fn new(ann: Value) -> Game {
        Game::with(ann, json!({}), |builder| builder).await
    }

    pub(crate) async fn with(ann: Value, more: Value, staff: impl FnOnce(EngineBuilder) -> EngineBuilder) -> Game {
        let engine = staff(builder(ann, more, &VolatileJournal::new())).build().unwrap();
        Game { scene: engine.scene(case()).await.unwrap(), engine, next: 0, act: None }
    }

    /// A tick in which nothing else is seen. It gives the act that follows, or `-`.
    pub(crate) async fn tick(&mut self) -> String {
        self.see(|seen| seen).await
    }

    pub(crate) async fn ticks(&mut self, count: usize) -> Vec<String> {
        let mut acts = Vec::new();
        for _ in 0..count {
            acts.push(self.tick().await);
        }
        acts
    }

    pub(crate) async fn see(&mut self, more: impl FnOnce(Observation) -> Observation) -> String {
        let seen = self.act.take().iter().fold(Observation::new(self.next), |seen, act| seen.done(act, Value::Null));
        self.scene.tick("ann", more(seen)).unwrap();
        self.next += 1;
        self.settle().await
    }

    pub(crate) async fn fail(&mut self, reason: &str) -> String {
        let act = self.act.take().unwrap();
        self.see(|seen| seen.failed(&act, reason)).await
    }

    pub(crate) async fn settle(&mut self) -> String {
        self.scene.idle().await.unwrap();
        let mut acts = self.scene.acts();
        self.act = acts.pop();
        assert_eq!(acts, [], "an agent takes one action a tick");
        self.act.as_ref().map_or("-".to_owned(), |act| {
            let arguments = act.input.as_object().into_iter().flatten().map(|(_, it)| it.as_str().unwrap());
            Vec::from_iter([act.capability.as_str()].into_iter().chain(arguments)).join(" ")
        })
    }

    pub(crate) async fn mind(&self) -> Mind {
        self.scene.mind("ann").await.unwrap()
    }

    pub(crate) async fn goals(&self) -> Vec<String> {
        self.mind().await.plans.iter().map(|plan| plan.goal.to_string()).collect()
    }

    pub(crate) async fn status_of(&self, step: &str) -> StepStatus {
        self.engine.report("c").await.unwrap().step(step).unwrap().status
    }

    /// What has happened since this was last asked, without the routine.
    pub(crate) async fn trace(&self) -> String {
        let entries = self.scene.news().await.unwrap().into_iter().filter(|entry| {
            !matches!(
                entry.event,
                Event::CaseStarted { .. }
                    | Event::GoalAdopted { .. }
                    | Event::GoalStarted { .. }
                    | Event::ModelAsked { .. }
                    | Event::ModelAnswered { .. }
                    | Event::TurnRequested { .. }
                    | Event::PlanningRequested { cause: None, .. }
            )
        });
        let indent = |event: &Event| if matches!(event, Event::Observed { .. }) { "" } else { "  " };
        Vec::from_iter(entries.map(|entry| format!("{}{entry}", indent(&entry.event)))).join("\n")
    }
}

/// A goal of written steps, each a word for `say`.
pub(crate) fn saying(words: &[&str]) -> Value {
    json!({ "steps": Value::from_iter(words.iter().map(|word| json!({ "do": "say", "with": { "word": word } }))) })
}
