//! Checks the models of a definition, and everything that names one.

use std::collections::HashMap;

use super::definition::{negative, zero};
use crate::{Consensus, Definition, ModelName, ModelSpec, Path, Price, Problem, ProblemCode, WorkerSpec};

impl Definition {
    pub(super) fn check_models(&self, problems: &mut Vec<Problem>) {
        for model in self.models.iter() {
            self.check_model(model, &Path::ROOT.join("models").join(model.name.as_str()), problems);
        }
        for agent in self.agents.iter().filter(|agent| agent.model.is_some()) {
            let at = Path::ROOT.join("agents").join(agent.name.as_str()).join("model");
            problems.extend(self.absent_model(agent.model.as_ref(), at));
        }
        if let Some(model) = &self.embeddings {
            let mut model = model.clone();
            // Its calls are not among those that the limits count, so it needs no price.
            (model.name, model.price) = ("embeddings".into(), model.price.or(Some(Price { input: 0.0, output: 0.0 })));
            self.check_model(&model, &Path::ROOT.join("embeddings"), problems);
        }
        for (at, worker) in self.placed_workers() {
            if let WorkerSpec::Prompt { model, .. } = worker {
                problems.extend(self.absent_model(model.as_ref(), at.join("model")));
            }
        }
        if let Some(consensus) = &self.consensus {
            self.check_consensus(consensus, &Path::ROOT.join("consensus"), problems);
        }
        if !self.models.is_empty() {
            self.check_tool_names(problems);
        }
        let limits = Path::ROOT.join("limits");
        problems.extend(self.limits.cost.and_then(|cost| negative(cost, limits.join("cost"))));
        if self.limits.window.is_some_and(|window| window.duration().is_zero()) {
            problems.push(zero(limits.join("window"), "no call would ever count"));
        }
    }

    /// A problem if there is no model of that name or, with no name, no model at all.
    pub(super) fn absent_model(&self, name: Option<&ModelName>, at: Path) -> Option<Problem> {
        let problem = |message: String| Problem::new(ProblemCode::UnknownModel, at, message);
        match name {
            _ if self.models.is_empty() => Some(
                problem("this needs a model, and there is none".to_owned())
                    .hint("add one under `models`, or pass `--model PROVIDER:NAME`"),
            ),
            Some(name) if self.models.get(name).is_none() => {
                Some(problem(format!("there is no model `{name}`")).suggest(name, self.models.names()))
            }
            _ => None,
        }
    }

    fn check_consensus(&self, consensus: &Consensus, at: &Path, problems: &mut Vec<Problem>) {
        for (index, name) in consensus.models.iter().enumerate() {
            let at = at.join("models").join(index);
            if consensus.models[..index].contains(name) {
                let problem =
                    Problem::new(ProblemCode::DuplicateName, at.clone(), format!("`{name}` would vote twice"));
                problems.push(problem.hint("to ask one model twice, declare it under two names"));
            }
            problems.extend(self.absent_model(Some(name), at));
        }
        let (quorum, voters) = (consensus.effective_quorum(), consensus.models.len());
        if quorum > voters {
            let message = format!("{voters} models can never make a quorum of {quorum}");
            let problem = Problem::new(ProblemCode::InvalidValue, at.join("quorum"), message);
            problems.push(problem.hint("list more `models`, or lower `quorum`"));
        }
        if consensus.deadline.is_some_and(|deadline| deadline.duration().is_zero()) {
            problems.push(zero(at.join("deadline"), "no model could ever vote"));
        }
    }

    fn check_tool_names(&self, problems: &mut Vec<Problem>) {
        let mut tools = HashMap::new();
        for name in self.capabilities.iter().map(|capability| &capability.name) {
            if let Some(other) = tools.insert(name.as_tool(), name) {
                let message = format!("a model would know both `{other}` and `{name}` as `{}`", name.as_tool());
                let at = Path::ROOT.join("capabilities").join(name.as_str());
                problems.push(Problem::new(ProblemCode::DuplicateName, at, message).hint("rename one"));
            }
        }
    }

    fn check_model(&self, model: &ModelSpec, at: &Path, problems: &mut Vec<Problem>) {
        let name = &model.name;
        let invalid = |key, message: &str| Problem::new(ProblemCode::InvalidValue, at.join(key), message);
        let missing = |key| Problem::new(ProblemCode::MissingKey, at.clone(), format!("`{name}` has no `{key}`"));
        if model.provider.is_some() && model.model.is_empty() {
            problems.push(missing("model").hint("add `model`, with the name that its server knows it by"));
        }
        if model.price.is_none() && self.limits.cost.is_some() {
            let hint = "`limits.cost` needs `price: { input: N, output: N }`, each for a million tokens";
            problems.push(missing("price").hint(hint));
        }
        let is_variable = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if model.key_env.as_deref().is_some_and(|name| !is_variable(name)) {
            let problem = invalid("key_env", "this is not the name of an environment variable");
            problems.push(problem.hint("put the key in a variable, and write that variable's name here"));
        }
        let authority = model.url.as_deref().and_then(|url| url.split_once("://")?.1.split(['/', '?', '#']).next());
        if authority.is_some_and(|authority| authority.contains('@')) {
            let problem = invalid("url", "a case stores its models' URLs, so they cannot hold credentials");
            problems.push(problem.hint("put the key in a variable, and name that in `key_env`"));
        }
        if model.effective_timeout().duration().is_zero() {
            problems.push(zero(at.join("timeout"), "every call would time out"));
        }
        problems.extend(model.temperature.and_then(|temperature| negative(temperature, at.join("temperature"))));
        for (key, price) in model.price.iter().flat_map(|price| [("input", price.input), ("output", price.output)]) {
            problems.extend(negative(price, at.join("price").join(key)));
        }
        if model.fallback.is_some() {
            problems.extend(self.absent_model(model.fallback.as_ref(), at.join("fallback")));
        }
    }
}
