//! Whether a step runs, how often, and what happens when it or its goal fails.

use std::{num::NonZeroU32, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ErrorKind, Expression, Period, Template, TemplateMap, Variable, definition::is_default};

/// The keys of a step that make it more than one plain run. [`Step`](crate::Step) explains each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Flow {
    /// Whether it runs.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<Expression>,
    /// How many of its `after` it waits for.
    #[serde(skip_serializing_if = "is_default")]
    pub join: Join,
    /// The list that it runs over.
    #[serde(skip_serializing_if = "is_default")]
    pub for_each: Option<Template>,
    /// How many items run at a time.
    #[serde(skip_serializing_if = "is_default")]
    pub parallel: Option<NonZeroU32>,
    /// Until when it runs again.
    #[serde(skip_serializing_if = "is_default")]
    pub repeat: Option<Repeat>,
    /// The failures after which later steps go on.
    #[serde(skip_serializing_if = "is_default")]
    pub catch: Vec<ErrorKind>,
    /// What takes it back.
    #[serde(skip_serializing_if = "is_default")]
    pub undo: Option<Undo>,
    /// Whether it runs beside the others, and holds none of them up.
    #[serde(skip_serializing_if = "is_default")]
    pub companion: bool,
}

/// How many of the steps in its `after` a step waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Join {
    /// All of them.
    #[default]
    All,
    /// The first that completes. The others are null to it until they are done, and may fail without harm; their
    /// waits are cancelled.
    Any,
}

/// Runs a step again and again. `iteration` counts from 0, and `previous` is the last output, at first null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Repeat {
    /// Asked after each run, with its `output`. When it is true, that is the step's output.
    pub until: Expression,
    /// The step fails if `until` is still false after this many runs.
    pub max: NonZeroU32,
    /// The pause between two runs, which is a durable timer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub every: Option<Period>,
}

/// What takes a completed step back, when its goal fails or is cancelled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Undo {
    /// The capability or the task.
    #[serde(rename = "do")]
    pub target: String,
    /// Its input, which may use the `input` and the `output` of the step.
    #[serde(default, skip_serializing_if = "is_default")]
    pub with: TemplateMap,
}

impl Flow {
    pub(super) const PLAIN: &Flow = &Flow {
        when: None,
        join: Join::All,
        for_each: None,
        parallel: None,
        repeat: None,
        catch: Vec::new(),
        undo: None,
        companion: false,
    };

    /// Whether the step may run more than once.
    pub fn loops(&self) -> bool {
        self.for_each.is_some() || self.repeat.is_some()
    }

    /// Whether `when` picks among the items of `for_each`, rather than deciding on the whole step.
    pub fn filters(&self) -> bool {
        self.for_each.is_some() && self.when.as_ref().is_some_and(|when| when.names(Variable::Item))
    }

    /// The expressions that decide whether and how often the step runs.
    pub(super) fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let until = self.repeat.iter().map(|repeat| &repeat.until);
        self.when.iter().chain(self.for_each.iter().flat_map(Template::expressions)).chain(until)
    }
}

impl Repeat {
    /// Runs until the condition holds, at least once and at most `max` times.
    pub fn until(condition: impl Into<Expression>, max: u32) -> Self {
        Repeat { until: condition.into(), max: NonZeroU32::new(max).unwrap_or(NonZeroU32::MIN), every: None }
    }

    /// Sets the pause between two runs.
    #[must_use]
    pub fn every(self, pause: Duration) -> Self {
        Repeat { every: Some(pause.into()), ..self }
    }
}

impl Undo {
    /// An undo by a capability or a task.
    pub fn new(target: impl Into<String>) -> Self {
        Undo { target: target.into(), with: TemplateMap::default() }
    }

    /// Sets one key of its input.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<Template>) -> Self {
        self.with.insert(key, value);
        self
    }
}
