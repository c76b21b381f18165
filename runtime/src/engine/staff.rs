//! The workers, the models and the planner that an engine can call on.

use std::{collections::BTreeMap, sync::Arc};

use planwright_common_spi::{Model, ModelFactory, WorkerFactory};
use planwright_engine_api::{
    Capability, Definition, ModelSpec, Path, Problem, ProblemCode, StrategyId, WorkerName, WorkerSpec,
};

use crate::{
    driver::{Hired, Librarian, Performers},
    json_turns::JsonTurns,
    kernel::Work,
};

#[derive(Clone, Default)]
pub(super) struct Staff {
    /// What was given in code. Its workers and models go before those that a definition declares.
    pub(super) given: Performers,
    pub(super) worker_factory: Option<Arc<dyn WorkerFactory>>,
    pub(super) model_factory: Option<Arc<dyn ModelFactory>>,
}

impl Staff {
    /// The definition's own problems, and whatever it needs that is not here.
    pub(super) fn check(&self, definition: &Definition) -> Vec<Problem> {
        let strategies = self.given.decomposer.as_ref().map(|decomposer| decomposer.strategies()).unwrap_or_default();
        let mut problems = definition.check();
        problems.extend(definition.check_strategies(&strategies));
        problems.extend(self.given.decomposer.iter().flat_map(|decomposer| decomposer.check(definition)));
        problems.extend(self.hire(definition).err().into_iter().flatten());
        problems
    }

    /// Every worker of a definition but those that only wait, each of its models, and its embedder.
    pub(super) fn hire(&self, definition: &Definition) -> Result<Performers, Vec<Problem>> {
        let (mut performers, mut problems) =
            (self.given.clone(), definition.check_signals(&self.given.gates.signal_names()));
        for capability in definition.capabilities.iter() {
            let named = capability.workers.iter().map(|(name, spec)| (Some(name), spec.as_ref()));
            let posts =
                capability.workers.is_empty().then_some((None, capability.worker.as_ref())).into_iter().chain(named);
            for (name, spec) in posts.filter(|(_, spec)| !spec.is_some_and(WorkerSpec::only_waits)) {
                match self.worker(capability, name, spec, definition) {
                    Ok(worker) => _ = performers.workers.insert((capability.name.clone(), name.cloned()), worker),
                    Err(problem) => problems.push(problem),
                }
            }
        }
        match self.librarian(definition) {
            Ok(librarian) => performers.librarian = librarian,
            Err(problem) => problems.push(problem),
        }
        for spec in definition.models.iter() {
            let in_json = |model| -> Arc<dyn Model> {
                if spec.tools == Some(false) { Arc::new(JsonTurns(model)) } else { model }
            };
            match self.model(spec).map(in_json) {
                Ok(model) => _ = performers.models.insert(spec.name.clone(), model),
                Err(problem) => problems.push(problem),
            }
        }
        for (agent, settings) in definition.agents.iter().filter_map(|it| Some((&it.name, it.reflection.as_ref()?))) {
            let at = |key| Path::ROOT.join("agents").join(agent.as_str()).join("reflection").join(key);
            let formation = if settings.formation.is_some() { "formation" } else { "strategy" };
            let absent = unregistered("reflection", &settings.strategy, &self.given.reflection, at("strategy"));
            problems.extend(absent.or_else(|| {
                unregistered("goal-formation", settings.effective_formation(), &self.given.formation, at(formation))
            }));
        }
        if problems.is_empty() { Ok(performers) } else { Err(problems) }
    }

    /// The worker of one attempt. The case's other workers and its models need not be here.
    pub(super) fn hire_for(&self, work: &Work, definition: &Definition) -> Result<Hired, Problem> {
        self.worker(&work.capability, work.job.worker.as_ref(), work.spec(), definition)
    }

    pub(super) fn librarian(&self, definition: &Definition) -> Result<Librarian, Problem> {
        let mut librarian = self.given.librarian.clone();
        if let Some(spec) = definition.embeddings.as_ref().filter(|_| librarian.embedder.is_none()) {
            let problem = |why| Problem::new(ProblemCode::InvalidValue, Path::ROOT.join("embeddings"), why);
            let factory = self.model_factory.as_ref().ok_or_else(|| {
                problem("nothing can build the model for embeddings".to_owned())
                    .hint("give the engine's builder `.model_factory(StandardModels::new())`, from planwright-adapters")
            })?;
            librarian.embed_with(factory.embedder(spec).map_err(|why| problem(why.to_string()))?, &definition.name);
        }
        Ok(librarian)
    }

    fn model(&self, spec: &ModelSpec) -> Result<Arc<dyn Model>, Problem> {
        let name = &spec.name;
        let problem = |code, message| Problem::new(code, Path::ROOT.join("models").join(name.as_str()), message);
        match (self.given.models.get(name), spec.provider, &self.model_factory) {
            (Some(model), ..) => Ok(Arc::clone(model)),
            (None, Some(_), Some(factory)) => {
                factory.build(spec).map_err(|why| problem(ProblemCode::InvalidValue, why.to_string()))
            }
            (None, Some(_), None) => {
                Err(problem(ProblemCode::InvalidValue, format!("nothing can build the model `{name}`")).hint(
                    "give the engine's builder `.model_factory(StandardModels::new())`, from planwright-adapters",
                ))
            }
            (None, None, _) => Err(problem(ProblemCode::MissingKey, format!("`{name}` has no `provider`")).hint(
                "add `provider: openai`, `anthropic` or `ollama`; in Rust, give the engine's builder a model for it",
            )),
        }
    }

    fn worker(
        &self,
        capability: &Capability,
        worker: Option<&WorkerName>,
        spec: Option<&WorkerSpec>,
        definition: &Definition,
    ) -> Result<Hired, Problem> {
        let name = &capability.name;
        let of_capability = || Path::ROOT.join("capabilities").join(name.as_str());
        let at =
            || worker.map_or_else(|| of_capability().join("worker"), |it| of_capability().join("workers").join(&**it));
        let invalid = |reason| Problem::new(ProblemCode::InvalidValue, at(), reason);
        match (self.given.workers.get(&(name.clone(), worker.cloned())), spec, &self.worker_factory, worker) {
            (Some(given), ..) => Ok(given.clone()),
            (None, Some(spec), Some(factory), _) => {
                factory.build(spec, capability, definition).map(Hired::Shared).map_err(|why| invalid(why.to_string()))
            }
            (None, Some(_), None, _) => Err(invalid(format!("nothing can build the worker of `{name}`"))
                .hint("give the engine's builder `.worker_factory(StandardWorkers::new())`, from planwright-adapters")),
            (None, None, _, Some(worker)) => {
                Err(Problem::new(ProblemCode::MissingKey, at(), format!("nothing says what `{worker}` is"))
                    .hint("write `{ command: [PROGRAM, ARG] }`; in Rust, give the engine's builder a `named_worker`"))
            }
            (None, None, _, None) => {
                Err(Problem::new(ProblemCode::MissingKey, of_capability(), format!("`{name}` has no worker")).hint(
                    "add `worker: { command: [PROGRAM, ARG] }`; in Rust, give the engine's builder a function for it",
                ))
            }
        }
    }
}

fn unregistered<T>(sort: &str, id: &StrategyId, known: &BTreeMap<StrategyId, T>, at: Path) -> Option<Problem> {
    (!known.contains_key(id)).then(|| {
        Problem::new(ProblemCode::UnknownStrategy, at, format!("there is no {sort} strategy `{id}`"))
            .suggest(id, known.keys().map(StrategyId::as_str))
    })
}
