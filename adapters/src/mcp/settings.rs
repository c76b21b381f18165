//! Everything that decides which server is meant.

use std::{path::PathBuf, sync::Arc};

use planwright_common_spi::WithEnv;
use planwright_engine_api::{Context, Definition, Expression, Scope, ServerSpec, Template, Variable};
use serde_json::{Map, Value};

use crate::workers::discreet::secrets;

#[derive(PartialEq)]
pub(super) struct Settings {
    pub(super) spec: Arc<ServerSpec>,
    pub(super) folder: Option<PathBuf>,
    /// Only the starting facts that `spec` names, so that cases which differ in others share a server.
    facts: Map<String, Value>,
}

impl Settings {
    pub(super) fn new(spec: &Arc<ServerSpec>, definition: &Definition) -> Self {
        let references = templates(spec).into_iter().flat_map(Template::expressions).flat_map(Expression::references);
        let named: Vec<_> = references.filter(|it| it.variable() == Variable::Context).map(|it| it.key()).collect();
        let facts = definition.context.iter().filter(|(key, _)| named.contains(&Some(key)) || named.contains(&None));
        let facts = facts.map(|(key, value)| (key.clone(), value.clone())).collect();
        Settings { spec: Arc::clone(spec), folder: definition.folder.clone(), facts }
    }

    pub(super) fn scope(&self) -> impl Scope + use<> {
        WithEnv(self.facts.clone().into_iter().collect::<Context>())
    }

    /// The text, with nothing that these settings read from `env`.
    pub(super) fn hide(&self, text: &str) -> String {
        secrets(templates(&self.spec), &self.scope()).hide(text)
    }

    /// What is said of the server, as a sentence.
    pub(super) fn say(&self, words: impl std::fmt::Display) -> String {
        format!("the server `{}` {words}", self.spec.name)
    }
}

/// Every setting that is rendered when the server starts.
pub(crate) fn templates(spec: &ServerSpec) -> Vec<&Template> {
    let named = spec.env.iter().chain(spec.headers.iter()).map(|(_, value)| value);
    spec.command.iter().chain(&spec.url).chain(named).collect()
}
