//! The workers, the models and the planner that an engine can call on.

use std::{collections::BTreeMap, sync::Arc};

use planwright_common_spi::{Model, ModelFactory, Worker, WorkerFactory};
use planwright_engine_api::{Capability, Definition, ModelSpec, Path, Problem, ProblemCode, StrategyId};

use crate::{driver::Performers, json_turns::JsonTurns};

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

    /// A worker for every capability of a definition but its waits, and each of its models.
    pub(super) fn hire(&self, definition: &Definition) -> Result<Performers, Vec<Problem>> {
        let (mut performers, mut problems) = (self.given.clone(), Vec::new());
        for capability in definition.capabilities.iter().filter(|capability| capability.wait().is_none()) {
            match self.worker(capability, definition) {
                Ok(worker) => _ = performers.workers.insert(capability.name.clone(), worker),
                Err(problem) => problems.push(problem),
            }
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

    fn model(&self, spec: &ModelSpec) -> Result<Arc<dyn Model>, Problem> {
        let name = &spec.name;
        let problem = |code, message| Problem::new(code, Path::ROOT.join("models").join(name.as_str()), message);
        match (self.given.models.get(name), spec.provider, &self.model_factory) {
            (Some(model), ..) => Ok(Arc::clone(model)),
            (None, Some(_), Some(factory)) => {
                factory.build(spec).map_err(|why| problem(ProblemCode::InvalidValue, why))
            }
            (None, Some(_), None) => {
                Err(problem(ProblemCode::InvalidValue, format!("nothing can build the model `{name}`"))
                    .hint("give the engine's builder `.models(StandardModels::new())`, from planwright-adapters"))
            }
            (None, None, _) => Err(problem(ProblemCode::MissingKey, format!("`{name}` has no `provider`")).hint(
                "add `provider: openai`, `anthropic` or `ollama`; in Rust, give the engine's builder a model for it",
            )),
        }
    }

    fn worker(&self, capability: &Capability, definition: &Definition) -> Result<Arc<dyn Worker>, Problem> {
        let name = &capability.name;
        let at = || Path::ROOT.join("capabilities").join(name.as_str());
        match (self.given.workers.get(name), &capability.worker, &self.worker_factory) {
            (Some(worker), ..) => Ok(Arc::clone(worker)),
            (None, Some(spec), Some(factory)) => {
                let built = factory.build(spec, capability, definition);
                built.map_err(|reason| Problem::new(ProblemCode::InvalidValue, at().join("worker"), reason))
            }
            (None, Some(_), None) => Err(Problem::new(
                ProblemCode::InvalidValue,
                at().join("worker"),
                format!("nothing can build the worker of `{name}`"),
            )
            .hint("give the engine's builder `.workers(StandardWorkers::new())`, from planwright-adapters")),
            (None, None, _) => Err(Problem::new(ProblemCode::MissingKey, at(), format!("`{name}` has no worker"))
                .hint(
                    "add `worker: { command: [PROGRAM, ARG] }`; in Rust, give the engine's builder a function for it",
                )),
        }
    }
}

fn unregistered<T>(sort: &str, id: &StrategyId, known: &BTreeMap<StrategyId, T>, at: Path) -> Option<Problem> {
    (!known.contains_key(id)).then(|| {
        Problem::new(ProblemCode::UnknownStrategy, at, format!("there is no {sort} strategy `{id}`"))
            .suggest(id, known.keys().map(StrategyId::as_str))
    })
}
