//! A world whose workers do as their input says, and keep a record of their own.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use planwright_runtime::{
    Answer, Definition, Delivery, Engine, EngineBuilder, Event, Job, Message, Model, ModelError, ModelReply,
    ModelRequest, NewCase, Reply, Report, WorkError, Worker, async_trait, testing::ScriptedModel,
};
use serde_json::{Value, json};

/// Understands these keys of an input:
///
/// - `ms`: how long each attempt takes
/// - `first`: how the first attempts end: `again`, `lost` (done, but the answer is lost) or `hang`
/// - `fails`: the work cannot be done
/// - `mishaps`: by the name of a worker, how each of its attempts ends: as for `first`, or `fails`
/// - `out`: the output; by default the input
#[derive(Clone, Default)]
pub(crate) struct World(Arc<Mutex<Ledger>>);

#[derive(Clone, Default)]
pub(crate) struct Ledger {
    pub(crate) calls: Vec<Job>,
    /// The work that was done, with its idempotency key. A repeatable worker does it once for each key.
    pub(crate) done: Vec<Job>,
    attempts: HashMap<String, usize>,
}

impl World {
    pub(crate) fn ledger(&self) -> Ledger {
        self.0.lock().unwrap().clone()
    }

    /// The steps whose workers were called, in order.
    pub(crate) fn called(&self) -> Vec<String> {
        self.ledger().calls.iter().map(|job| job.step.to_string()).collect()
    }

    /// The named workers that were called, in order.
    pub(crate) fn workers(&self) -> Vec<String> {
        self.ledger().calls.iter().filter_map(|job| job.worker.as_ref().map(ToString::to_string)).collect()
    }

    /// An engine for a definition that has, besides its own, the capabilities `read`, `write`, `idempotent`, and
    /// the waits `nap`, for its input's `for`, and `hook`, for its input's `event`.
    pub(crate) fn builder(&self, mut keys: Value) -> EngineBuilder {
        keys["name"] = json!("test");
        let standard = [
            ("read", json!({ "risk": "read" })),
            ("write", json!({})),
            ("idempotent", json!({ "repeatable": true })),
            ("nap", json!({ "worker": { "wait": { "for": "${input['for']}" } } })),
            ("hook", json!({ "worker": { "wait": { "event": "${input.event}" } } })),
        ];
        for (name, capability) in standard {
            if keys["capabilities"][name].is_null() {
                keys["capabilities"][name] = capability;
            }
        }
        let definition: Definition = serde_json::from_value(keys).unwrap();
        let unstaffed = definition.capabilities.iter().filter(|it| it.worker.is_none() && it.workers.is_empty());
        let mut builder = unstaffed.fold(Engine::builder(), |builder, it| builder.worker(&it.name, self.clone()));
        for capability in definition.capabilities.iter() {
            for (name, _) in capability.workers.iter().filter(|(_, spec)| spec.is_none()) {
                builder = builder.named_worker(&capability.name, name, self.clone());
            }
        }
        builder.definition(definition)
    }
}

fn output(input: &Value) -> Value {
    input.get("out").unwrap_or(input).clone()
}

#[async_trait]
impl Worker for World {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        let earlier = {
            let mut ledger = self.0.lock().unwrap();
            ledger.calls.push(job.clone());
            let attempts = ledger.attempts.entry(job.idempotency_key.clone()).or_default();
            std::mem::replace(attempts, *attempts + 1)
        };
        tokio::time::sleep(Duration::from_millis(job.input["ms"].as_u64().unwrap_or(1))).await;
        let of_worker = job.worker.as_ref().and_then(|worker| job.input["mishaps"][worker.as_str()].as_str());
        let mishap = of_worker.or(job.input["first"][earlier].as_str());
        match mishap {
            Some("again") => return Err(WorkError::try_again("busy")),
            Some("hang") => std::future::pending().await,
            _ if job.input["fails"] == true || mishap == Some("fails") => return Err(WorkError::failed("broke down")),
            _ => {}
        }
        let mut ledger = self.0.lock().unwrap();
        let repeats = ["read", "idempotent"].contains(&job.capability.as_str());
        if !(repeats && ledger.done.iter().any(|done| done.idempotency_key == job.idempotency_key)) {
            ledger.done.push(job.clone());
        }
        if mishap == Some("lost") { Err(WorkError::unknown("the line went dead")) } else { Ok(output(&job.input)) }
    }
}

/// A definition whose one goal has these steps.
pub(crate) fn flow(steps: Value) -> Value {
    json!({ "goals": { "main": { "steps": steps } } })
}

/// `keys`, with more.
pub(crate) fn and(mut keys: Value, more: Value) -> Value {
    keys.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    keys
}

/// A case called `c` that has been run as far as it goes.
pub(crate) struct Played {
    pub(crate) world: World,
    pub(crate) engine: Engine,
    pub(crate) report: Report,
}

pub(crate) async fn play(keys: Value) -> Played {
    play_with(keys, case(), |builder| builder).await
}

pub(crate) async fn play_with(keys: Value, case: NewCase, more: impl FnOnce(EngineBuilder) -> EngineBuilder) -> Played {
    let world = World::default();
    let engine = more(world.builder(keys)).build().unwrap();
    let report = engine.run(case).await.unwrap();
    Played { world, engine, report }
}

/// A model that takes this many milliseconds over each reply.
pub(crate) struct Slow(pub(crate) u64, pub(crate) ScriptedModel);

#[async_trait]
impl Model for Slow {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        tokio::time::sleep(Duration::from_millis(self.0)).await;
        self.1.complete(request).await
    }
}

pub(crate) fn case() -> NewCase {
    NewCase::new().id("c")
}

pub(crate) async fn answer(engine: &Engine, answer: impl Into<Message>) -> Report {
    let Delivery::Driving(handle) = engine.send("c", answer).await.unwrap() else { panic!("another engine drives it") };
    handle.outcome().await.unwrap()
}

impl Played {
    pub(crate) async fn reply(&mut self, request: &str, reply: Reply) {
        self.report = answer(&self.engine, Answer::new(request, reply)).await;
    }

    pub(crate) async fn send(&mut self, message: impl Into<Message>) {
        self.report = answer(&self.engine, message).await;
    }

    /// Runs a further case on the same engine, with these starting facts.
    pub(crate) async fn another(&self, facts: Value) -> Report {
        let case =
            facts.as_object().unwrap().iter().fold(NewCase::new(), |case, (key, it)| case.input(key, it.clone()));
        self.engine.run(case).await.unwrap()
    }

    /// Why a message is refused.
    pub(crate) async fn refusal(&self, message: impl Into<Message>) -> String {
        self.engine.send("c", message).await.unwrap_err().to_string()
    }

    /// The inputs that workers were given for one key, in order.
    pub(crate) fn given(&self, key: &str) -> Value {
        self.world.ledger().calls.iter().filter_map(|job| job.input.get(key).cloned()).collect()
    }

    /// The events that tell the story, each with the milliseconds since the first.
    pub(crate) async fn trace(&self) -> String {
        let mut history = self.engine.history("c").await.unwrap();
        let (mut lines, mut start) = (Vec::new(), None);
        while let Some(entry) = history.next().await.unwrap() {
            let since = entry.at.since(*start.get_or_insert(entry.at)).as_millis();
            match entry.event {
                Event::CaseStarted { .. }
                | Event::GoalAdopted { .. }
                | Event::ModelAsked { .. }
                | Event::RecallRequested { .. }
                | Event::LessonsKept { .. }
                | Event::PlanningRequested { cause: None, .. } => {}
                _ => lines.push(format!("{since:>5} {entry}")),
            }
        }
        lines.join("\n")
    }

    /// The same with and without the feature `planning`.
    pub(crate) async fn why(&self, step: &str) -> String {
        self.engine.why("c", step).await.unwrap().to_string().replace(" by the strategy `methods`", "")
    }

    /// Each step as `id status`.
    pub(crate) fn rows(&self) -> Vec<String> {
        self.report.steps().map(|step| format!("{} {}", step.id, json!(step.status).as_str().unwrap())).collect()
    }

    pub(crate) fn error(&self, step: &str) -> String {
        self.report
            .step(step)
            .and_then(|step| step.error.clone())
            .map(|it| format!("{:?}: {it}", it.kind))
            .unwrap_or_default()
    }

    /// When a step started, in milliseconds after the first step.
    pub(crate) fn started(&self, step: &str) -> u128 {
        let first = self.report.goals.iter().flat_map(|goal| &goal.steps).filter_map(|step| step.started).min();
        self.report.step(step).unwrap().started.unwrap().since(first.unwrap()).as_millis()
    }
}
