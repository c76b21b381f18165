//! HDDL domains, and what a goal asks of one.

use std::{path::PathBuf, sync::Arc};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{CapabilityName, DomainName, Template};

/// A planning domain in HDDL, and the capabilities that carry out its actions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Domain")]
#[non_exhaustive]
pub struct DomainSpec {
    /// What goals call it.
    #[serde(skip)]
    pub name: DomainName,
    /// The HDDL file, relative to the case file. It is read when that is loaded, and a case keeps its text. Give this
    /// or `text`.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<PathBuf>,
    /// The HDDL itself. Give this or `file`.
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<Arc<str>>,
    /// The capability of each action, where it is not the one of the action's own name. With `null` an action runs
    /// nothing, and only changes the facts.
    #[serde(skip_serializing_if = "is_default")]
    pub actions: IndexMap<String, Option<CapabilityName>>,
    /// How a task or an action is worded where it is shown as a step, with its arguments as `params`. By default that
    /// is its name and its arguments.
    #[serde(skip_serializing_if = "is_default")]
    pub words: IndexMap<String, Template>,
}

impl DomainSpec {
    /// A domain with no text of its own, to map the actions of one that the strategy was given.
    pub fn named(name: impl Into<DomainName>) -> Self {
        DomainSpec { name: name.into(), ..DomainSpec::default() }
    }

    /// A domain with this HDDL text, as from `include_str!`.
    pub fn new(name: impl Into<DomainName>, text: impl Into<Arc<str>>) -> Self {
        DomainSpec { text: Some(text.into()), ..DomainSpec::named(name) }
    }

    /// Names the capability that carries out an action.
    #[must_use]
    pub fn action(mut self, action: impl Into<String>, capability: impl Into<CapabilityName>) -> Self {
        self.actions.insert(action.into(), Some(capability.into()));
        self
    }

    /// Says how a task or an action is worded where it is shown as a step, as in `Find the ${params.thing}`.
    #[must_use]
    pub fn words(mut self, task: impl Into<String>, words: impl Into<Template>) -> Self {
        self.words.insert(task.into(), words.into());
        self
    }

    /// Says that an action runs nothing, and only changes the facts.
    #[must_use]
    pub fn bookkeeping(mut self, action: impl Into<String>) -> Self {
        self.actions.insert(action.into(), None);
        self
    }
}

/// What a goal asks of an HDDL domain. Its templates may use `context` and `params`, and are evaluated at each planning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HddlGoal {
    /// One of `domains`. It may be left out where there is only one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub domain: Option<DomainName>,
    /// The tasks to do, in order: a list of `[name, argument, …]`.
    pub tasks: Template,
    /// Facts that must hold after the plan: a list of `[predicate, argument, …]`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub goal: Option<Template>,
}

impl HddlGoal {
    /// Asks for these tasks, as in `[["deliver", "p1", "${context.to}"]]`.
    pub fn new(tasks: impl Into<Template>) -> Self {
        HddlGoal { domain: None, tasks: tasks.into(), goal: None }
    }

    /// Names the domain.
    #[must_use]
    pub fn domain(self, domain: impl Into<DomainName>) -> Self {
        HddlGoal { domain: Some(domain.into()), ..self }
    }

    /// Sets the facts that must hold after the plan, as in `[["at", "van", "depot"]]`.
    #[must_use]
    pub fn goal(self, facts: impl Into<Template>) -> Self {
        HddlGoal { goal: Some(facts.into()), ..self }
    }
}
