//! Putting an engine together.

use std::{fmt, sync::Arc};

use planwright_common_spi::{
    ConsensusRule, Embedder, GoalDecomposer, GoalFormationStrategy, Guard, Job, Journal, MemoryStore, Model,
    ModelFactory, ReflectionStrategy, RiskClassifier, RoutingSignal, Worker, WorkerFactory,
};
use planwright_engine_api::{
    Capability, CapabilityName, Definition, ModelName, ModelSpec, Path, Problem, ProblemCode, Schema, StrategyId, Task,
    Timestamp, WorkerName, WorkerSpec,
};
use schemars::JsonSchema;

use super::{Alarms, Drivers, Engine, EngineError, Recent, Scheduler, Shared, Staff};
use crate::{
    VolatileJournal, WorkerFn,
    driver::{Clock, Hired},
    worker_fn,
};

/// Collects what an [`Engine`] needs. The order of the calls does not matter.
#[must_use]
pub struct EngineBuilder {
    definition: Definition,
    capabilities: Vec<Capability>,
    tasks: Vec<Task>,
    models: Vec<ModelName>,
    journal: Arc<dyn Journal>,
    memory: Option<Arc<dyn MemoryStore>>,
    staff: Staff,
    scheduler: Option<Arc<dyn Scheduler>>,
    reproducible_from: Option<Timestamp>,
}

impl EngineBuilder {
    /// Sets the definition that cases start from: facts, goals, policy and limits, written in Rust or read from a file.
    pub fn definition(self, definition: Definition) -> Self {
        EngineBuilder { definition, ..self }
    }

    /// Sets where cases are kept. By default that is in memory.
    pub fn store(self, journal: impl Journal + 'static) -> Self {
        EngineBuilder { journal: Arc::new(journal), ..self }
    }

    /// Leaves its cases to the processes of a scheduler, which must share its [store](Self::store).
    ///
    /// This engine then stores cases and messages, and its handles follow them through the store. Only a
    /// [`Scene`](crate::Scene) is still driven here.
    pub fn scheduler(self, scheduler: impl Scheduler + 'static) -> Self {
        EngineBuilder { scheduler: Some(Arc::new(scheduler)), ..self }
    }

    /// Sets where notes that outlast a case are kept. By default that is the [store](Self::store), or in memory if that
    /// cannot keep them.
    pub fn memory(self, memory: impl MemoryStore + 'static) -> Self {
        EngineBuilder { memory: Some(Arc::new(memory)), ..self }
    }

    /// Sets what gives the embeddings by which lasting memories are also found, in place of the definition's.
    pub fn embedder(mut self, embedder: impl Embedder + 'static) -> Self {
        self.staff.given.librarian.embedder = Some(Arc::new(embedder));
        self
    }

    /// Adds a capability that an async function does. Schemas that it lacks come from the function's types.
    pub fn capability<F, Args: 'static>(mut self, mut capability: Capability, function: F) -> Self
    where
        F: WorkerFn<Args, Input: JsonSchema, Output: JsonSchema>,
    {
        capability.input.get_or_insert_with(Schema::accepted_by::<F::Input>);
        capability.output.get_or_insert_with(Schema::produced_by::<F::Output>);
        let name = capability.name.clone();
        self.capabilities.push(capability);
        self.worker(name, worker_fn(function))
    }

    /// Adds a task.
    pub fn task(mut self, task: Task) -> Self {
        self.tasks.push(task);
        self
    }

    /// Gives a capability of the definition its worker, in place of any that the definition declares.
    pub fn worker(mut self, capability: impl Into<CapabilityName>, worker: impl Worker + 'static) -> Self {
        self.staff.given.workers.insert((capability.into(), None), Hired::Shared(Arc::new(worker)));
        self
    }

    /// Gives a capability of the definition one of several workers, in place of any that it declares by that name.
    pub fn named_worker(
        mut self,
        capability: impl Into<CapabilityName>,
        name: impl Into<WorkerName>,
        worker: impl Worker + 'static,
    ) -> Self {
        self.staff.given.workers.insert((capability.into(), Some(name.into())), Hired::Shared(Arc::new(worker)));
        self
    }

    /// Gives a capability of the definition a worker that is made for the first job in each of its `scope`s, and
    /// dropped when that ends.
    ///
    /// It is also dropped when its case is let go, as for an approval, and made anew for the next job. What must last
    /// through that, or through a crash, belongs in the capability's `keeps`, and comes back as the job's `state`.
    pub fn scoped_worker<W: Worker + 'static>(
        mut self,
        capability: impl Into<CapabilityName>,
        make: impl Fn(&Job) -> W + Send + Sync + 'static,
    ) -> Self {
        let make = Hired::Scoped(Arc::new(move |job| Box::new(make(job))));
        self.staff.given.workers.insert((capability.into(), None), make);
        self
    }

    /// Adds a signal by which workers are chosen, in place of any of that name.
    pub fn routing_signal(mut self, name: impl Into<String>, signal: impl RoutingSignal + 'static) -> Self {
        self.staff.given.gates = self.staff.given.gates.routing_signal(name, signal);
        self
    }

    /// Sets what builds the workers that definitions declare, such as `command`.
    pub fn worker_factory(mut self, factory: impl WorkerFactory + 'static) -> Self {
        self.staff.worker_factory = Some(Arc::new(factory));
        self
    }

    /// Adds a model; the first is the default. If the definition declares one of that name, this takes the place of its
    /// server, and its `price`, `fallback` and `tools` still hold.
    pub fn model(mut self, name: impl Into<ModelName>, model: impl Model + 'static) -> Self {
        let name = name.into();
        self.staff.given.models.insert(name.clone(), Arc::new(model));
        self.models.push(name);
        self
    }

    /// Sets what builds the models that definitions declare.
    pub fn model_factory(mut self, factory: impl ModelFactory + 'static) -> Self {
        self.staff.model_factory = Some(Arc::new(factory));
        self
    }

    /// Adds a guard, which judges every action beside the definition's policy.
    pub fn guard(mut self, guard: impl Guard + 'static) -> Self {
        self.staff.given.gates = self.staff.given.gates.guard(guard);
        self
    }

    /// Adds a classifier, which rates actions beside the definition's.
    pub fn classifier(mut self, name: impl Into<String>, classifier: impl RiskClassifier + 'static) -> Self {
        self.staff.given.gates = self.staff.given.gates.classifier(name, classifier);
        self
    }

    /// Sets how a proposal is chosen among those of the definition's `consensus`, in place of its quorum.
    pub fn consensus_rule(mut self, rule: impl ConsensusRule + 'static) -> Self {
        self.staff.given.gates = self.staff.given.gates.consensus_rule(rule);
        self
    }

    /// Sets what plans goals. With the feature `planning`, the default is a `DefaultGoalDecomposer`; give one that has
    /// your own strategies registered to add them.
    pub fn decomposer(mut self, decomposer: impl GoalDecomposer + 'static) -> Self {
        self.staff.given.decomposer = Some(Arc::new(decomposer));
        self
    }

    /// Registers a way for agents to draw insights from their memories, in place of any of that id. With the feature
    /// `planning` there is `llm`.
    pub fn reflection(mut self, id: impl Into<StrategyId>, strategy: impl ReflectionStrategy + 'static) -> Self {
        Arc::make_mut(&mut self.staff.given.reflection).insert(id.into(), Arc::new(strategy));
        self
    }

    /// Registers a way for agents to make goals of their insights, in place of any of that id. With the feature
    /// `planning` there is `llm`.
    pub fn goal_formation(mut self, id: impl Into<StrategyId>, strategy: impl GoalFormationStrategy + 'static) -> Self {
        Arc::make_mut(&mut self.staff.given.formation).insert(id.into(), Arc::new(strategy));
        self
    }

    /// For tests on tokio's paused clock: the same run then stores the same events, to the byte.
    ///
    /// The engine is built at the time `now`, and follows tokio's clock alone. A case's idempotency keys and the spread
    /// of its retries follow from its id and that time. What stays random is a fork's keys, the ids that the engine
    /// makes up, and the order in which your tasks wake if several wait on one case.
    pub fn reproducible(self, now: Timestamp) -> Self {
        EngineBuilder { reproducible_from: Some(now), ..self }
    }

    /// Every problem that [`build`](Self::build) would find, were this the definition.
    pub fn check(&self, definition: &Definition) -> Vec<Problem> {
        self.problems(&self.complete(definition.clone()))
    }

    /// The engine.
    ///
    /// # Errors
    ///
    /// [`EngineError::Invalid`], with every problem of the definition.
    pub fn build(self) -> Result<Engine, EngineError> {
        let definition = self.complete(self.definition.clone());
        EngineError::unless_empty(self.problems(&definition))?;
        let EngineBuilder { journal, memory, mut staff, scheduler, reproducible_from, .. } = self;
        memory.or_else(|| journal.memory()).into_iter().for_each(|store| staff.given.librarian.store = store);
        let engine = Engine(Arc::new(Shared {
            definition: Arc::new(definition),
            journal,
            staff,
            drivers: Drivers::default(),
            alarms: Alarms::default(),
            scheduler,
            recent: Recent::default(),
            clock: reproducible_from.map_or_else(Clock::new, Clock::reproducible),
        }));
        engine.listen_for_letters();
        Ok(engine)
    }

    fn complete(&self, definition: Definition) -> Definition {
        let mut definition = self.capabilities.iter().cloned().fold(definition, Definition::capability);
        for name in &self.models {
            if definition.models.get(name).is_none() {
                definition.models.add(ModelSpec::named(name));
            }
        }
        for (name, worker) in self.staff.given.workers.keys() {
            let staffed = definition.capabilities.get(name).and_then(|it| staffed(it, worker.as_ref()));
            staffed.into_iter().for_each(|capability| definition.capabilities.replace(capability));
        }
        self.tasks.iter().cloned().fold(definition, Definition::task)
    }

    fn problems(&self, definition: &Definition) -> Vec<Problem> {
        let idle = self.staff.given.workers.keys().filter(|(name, _)| definition.capabilities.get(name).is_none());
        let idle = idle.map(|(name, _)| {
            let message = format!("a worker was given for `{name}`, and there is no such capability");
            Problem::new(ProblemCode::UnknownCapability, Path::ROOT, message)
                .suggest(name, definition.capabilities.names())
        });
        let given = &self.staff.given.workers;
        let twice = given.keys().filter(|(name, worker)| worker.is_some() && given.contains_key(&(name.clone(), None)));
        let twice = twice.take(1).map(|(name, _)| {
            Problem::new(
                ProblemCode::InvalidValue,
                Path::ROOT,
                format!("`{name}` was given one worker, and also named ones"),
            )
            .hint("declare the capability in the definition, and give each of its workers as a `named_worker`")
        });
        let twice: Vec<Problem> = twice.collect();
        if twice.is_empty() { self.staff.check(definition).into_iter().chain(idle).collect() } else { twice }
    }
}

/// A capability as the kernel must see it, if that changes for its being given a worker in code. The kernel waits and
/// routes by itself, so it must know of each named worker, and of nothing that a worker takes the place of.
fn staffed(declared: &Capability, worker: Option<&WorkerName>) -> Option<Capability> {
    let (mut capability, risk) = (declared.clone(), Some(declared.effective_risk()));
    let waits = |spec: &Option<WorkerSpec>| spec.as_ref().is_some_and(WorkerSpec::only_waits);
    match worker.map(|name| capability.workers.entry(name.clone()).or_default()) {
        Some(spec) if waits(spec) => (*spec, capability.risk) = (None, risk),
        Some(_) => {}
        None if waits(&declared.worker) || declared.is_routed() => {
            capability.workers.clear();
            (capability.worker, capability.risk) = (None, risk);
        }
        None => return None,
    }
    Some(capability)
}

impl Default for EngineBuilder {
    fn default() -> Self {
        let builder = EngineBuilder {
            definition: Definition::new("case"),
            capabilities: Vec::new(),
            tasks: Vec::new(),
            models: Vec::new(),
            journal: Arc::new(VolatileJournal::new()),
            memory: None,
            staff: Staff::default(),
            scheduler: None,
            reproducible_from: None,
        };
        #[cfg(feature = "planning")]
        let builder = {
            use planwright_engine_api::Reflecting;
            use planwright_planning::{DefaultGoalDecomposer, LlmGoalFormationStrategy, LlmReflectionStrategy};
            builder
                .decomposer(DefaultGoalDecomposer::new())
                .reflection(Reflecting::BY_MODEL, LlmReflectionStrategy::default())
                .goal_formation(Reflecting::BY_MODEL, LlmGoalFormationStrategy::default())
        };
        builder
    }
}

impl fmt::Debug for EngineBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EngineBuilder").field("definition", &self.definition.name).finish_non_exhaustive()
    }
}
