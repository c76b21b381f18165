//! From a case file and its flags to a checked definition.

use std::{path::Path, sync::Arc};

use planwright_adapters::{CaseFile, Diagnostic, StandardModels};
use planwright_runtime::{AgentDescriptor, Definition, ModelFactory, ModelSpec, slips, suggestion};

use crate::{
    arguments::{ModelFlags, Source},
    commands::Invocation,
    exit::Failure,
    show::{note, warn},
    stops::Stops,
};

pub(crate) struct Loaded {
    pub(crate) definition: Definition,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Invocation {
    /// Reads the file, lists the tools of its servers, and checks it all.
    pub(crate) async fn load(&self, source: &Source, plans: Option<&Path>) -> Result<Loaded, Failure> {
        let input = source.input.as_deref().map(CaseFile::read_input).transpose()?.unwrap_or_default();
        let file = CaseFile::open(&source.file)?;
        for (key, meant) in slips(input.keys().map(String::as_str), file.fact_names()) {
            warn(format_args!("the input has `{key}`, and the file has no such fact; did you mean `{meant}`?"));
        }
        let file = plans.into_iter().try_fold(file.with_input(input), CaseFile::with_plans)?;
        let mut flags = Ok(());
        let checking = file.check_async(async |definition| {
            flags = source.model.apply(definition);
            if flags.is_err() {
                return Vec::new();
            }
            let mut problems = self.workers.discover(definition).await;
            problems.extend(self.builder().check(definition));
            problems
        });
        let definition = Stops::listen()?.unless_asked(checking).await??;
        flags?;
        Ok(Loaded { warnings: file.warnings(definition.warnings()), definition })
    }
}

impl Loaded {
    pub(crate) fn warn(&self) {
        for warning in &self.warnings {
            note(format_args!("{}\n", warning.render(console::colors_enabled_stderr())));
        }
    }

    /// Fails unless the agent could answer a message. The engine would too, but later and knowing no flags.
    pub(crate) fn check_listener(&self, agent: Option<&str>) -> Result<(), Failure> {
        agent.map(|name| agent_in(&self.definition, name)).transpose()?;
        match self.definition.models.is_empty() {
            true => Err(Failure::usage("there is no model to answer with", ADD_A_MODEL)),
            false => Ok(()),
        }
    }
}

const ADD_A_MODEL: &str = "add one under `models`, or pass `--model PROVIDER:NAME`";

pub(crate) fn agent_in(definition: &Definition, name: &str) -> Result<Arc<AgentDescriptor>, Failure> {
    let agents = definition.all_agents();
    agents.iter().find(|agent| agent.name == name).cloned().ok_or_else(|| {
        Failure::usage(
            format!("there is no agent `{name}`"),
            suggestion(name, agents.iter().map(|it| it.name.as_str())),
        )
    })
}

impl ModelFlags {
    fn apply(&self, definition: &mut Definition) -> Result<(), Failure> {
        let mut model = match (&self.name, definition.models.iter().next()) {
            _ if self.words().next().is_none() => return Ok(()),
            (Some(name), _) => named(name, definition)?,
            (None, Some(default)) => ModelSpec::clone(default),
            (None, None) => return Err(Failure::usage("there is no model for these flags to change", ADD_A_MODEL)),
        };
        // The file's key is meant for the file's server.
        if self.url.is_some() && self.url != model.url {
            (model.url, model.key_env) = (self.url.clone(), None);
        }
        model.key_env = self.key_env.clone().or(model.key_env);
        if self.url.is_some() || self.key_env.is_some() {
            let hint = "`--model-url` sets its `url`, and `--model-key-env` its `key_env`";
            let refuse = |why| Failure::usage(format!("the model `{}` cannot be used: {why}", model.name), hint);
            StandardModels::new().build(&model).map_err(refuse)?;
        }
        definition.models.put_first(model);
        if self.name.is_some() {
            definition.consensus = None;
            for agent in definition.agents.clone().iter() {
                let mut agent = AgentDescriptor::clone(agent);
                agent.model = None;
                definition.agents.replace(agent);
            }
        }
        Ok(())
    }

    /// The flags as they were given.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        let flags = [("--model", &self.name), ("--model-url", &self.url), ("--model-key-env", &self.key_env)];
        flags.into_iter().filter_map(|(flag, value)| Some([flag, value.as_deref()?])).flatten()
    }
}

fn named(name: &str, definition: &Definition) -> Result<ModelSpec, Failure> {
    match definition.models.get(name) {
        Some(declared) => Ok(ModelSpec::clone(declared)),
        None => {
            name.parse::<ModelSpec>().map_err(|why| why.to_string()).map_err(|why| match definition.models.is_empty() {
                true => Failure::usage(why, "write it as in `--model ollama:qwen3:8b`"),
                false => {
                    let hint = format!("for one of the file's own, {}", suggestion(name, definition.models.names()));
                    Failure::usage(why, hint)
                }
            })
        }
    }
}
