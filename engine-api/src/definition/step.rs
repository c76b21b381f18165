//! Steps, as they are written.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{CapabilityName, ErrorKind, Expression, Flow, Join, Repeat, StepId, Template, TemplateMap, Undo};

/// One use of a capability or a task, as it is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Step {
    /// Unique in its list. By default the name in `do`, and then that name with `-2`, `-3` and so on.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<StepId>,
    /// The capability or the task. Give this or `intent`.
    #[serde(rename = "do", skip_serializing_if = "is_default")]
    pub target: String,
    /// Words that the agent pursues turn by turn. Its answer is the output, and it is shown the step's `with`.
    #[serde(skip_serializing_if = "is_default")]
    pub intent: Option<Template>,
    /// With `intent`: the only capabilities that it is offered. By default all that the goal may use.
    #[serde(skip_serializing_if = "is_default")]
    pub capabilities: Option<Vec<CapabilityName>>,
    /// With `intent`: how many turns it may take. By default 10.
    #[serde(skip_serializing_if = "is_default")]
    pub max_turns: Option<NonZeroU32>,
    /// The input of a capability, over its binding; or the `params` of a task.
    #[serde(skip_serializing_if = "is_default")]
    pub with: TemplateMap,
    /// The steps that it waits for; `[]` starts at once. By default the step before it. A reference to `steps.X` also
    /// waits for X.
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<Vec<StepId>>,
    /// The fact that receives the output. By default the capability's.
    #[serde(skip_serializing_if = "is_default")]
    pub save: Option<String>,
    /// Asked when the step is ready. If it is false the step is skipped, its output is null, and later steps go on.
    /// One that names `item` is asked for each item.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<Expression>,
    /// How many of its `after` it waits for.
    #[serde(skip_serializing_if = "is_default")]
    pub join: Join,
    /// A list. The step runs once for each `item`, and its output is the list of their outputs, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub for_each: Option<Template>,
    /// With `for_each`: how many items run at a time. By default all.
    #[serde(skip_serializing_if = "is_default")]
    pub parallel: Option<NonZeroU32>,
    /// Runs it again until a condition holds. Under `for_each`, each item repeats by itself.
    #[serde(skip_serializing_if = "is_default")]
    pub repeat: Option<Repeat>,
    /// After these failures the output is null, `errors.ID` is `{kind, message}`, and later steps go on. It applies to
    /// each item, and to a task once its methods are spent.
    #[serde(skip_serializing_if = "is_default")]
    pub catch: Vec<ErrorKind>,
    /// What takes each completed run of it back, if its goal fails or is cancelled.
    #[serde(skip_serializing_if = "is_default")]
    pub undo: Option<Undo>,
    /// It runs beside the other steps. Once it has begun nothing waits for it, and its failure harms nothing. When the
    /// task around it ends (or the case, if that is its capability's `scope`) it is stopped, and its output is dropped.
    #[serde(skip_serializing_if = "is_default")]
    pub companion: bool,
}

impl Step {
    /// A step that does a capability or a task, after the step before it.
    pub fn new(target: impl Into<String>) -> Self {
        Step { target: target.into(), ..Step::default() }
    }

    /// A step that the agent pursues turn by turn, after the step before it.
    pub fn intent(words: impl Into<Template>) -> Self {
        Step { intent: Some(words.into()), ..Step::default() }
    }

    /// Restricts an intent to these capabilities.
    #[must_use]
    pub fn capabilities(self, names: impl IntoIterator<Item = impl Into<CapabilityName>>) -> Self {
        Step { capabilities: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Sets how many turns an intent may take. There is always one.
    #[must_use]
    pub fn max_turns(self, turns: u32) -> Self {
        Step { max_turns: NonZeroU32::new(turns.max(1)), ..self }
    }

    /// Sets the id.
    #[must_use]
    pub fn id(self, id: impl Into<StepId>) -> Self {
        Step { id: Some(id.into()), ..self }
    }

    /// Sets one key of the input.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<Template>) -> Self {
        self.with.insert(key, value);
        self
    }

    /// Makes it wait for these steps, and not for the one before it.
    #[must_use]
    pub fn after(self, steps: impl IntoIterator<Item = impl Into<StepId>>) -> Self {
        Step { after: Some(steps.into_iter().map(Into::into).collect()), ..self }
    }

    /// Makes it wait only for the steps whose outputs it uses.
    #[must_use]
    pub fn at_once(self) -> Self {
        Step { after: Some(Vec::new()), ..self }
    }

    /// Names the fact that receives the output.
    #[must_use]
    pub fn save(self, key: impl Into<String>) -> Self {
        Step { save: Some(key.into()), ..self }
    }

    /// Skips it unless the condition holds.
    #[must_use]
    pub fn when(self, condition: impl Into<Expression>) -> Self {
        Step { when: Some(condition.into()), ..self }
    }

    /// Makes it wait for the first of these steps to complete.
    #[must_use]
    pub fn after_any(self, steps: impl IntoIterator<Item = impl Into<StepId>>) -> Self {
        Step { join: Join::Any, ..self.after(steps) }
    }

    /// Runs it once for each `item` of a list.
    #[must_use]
    pub fn for_each(self, list: impl Into<Template>) -> Self {
        Step { for_each: Some(list.into()), ..self }
    }

    /// Sets how many items run at a time. There is always one.
    #[must_use]
    pub fn parallel(self, items: u32) -> Self {
        Step { parallel: NonZeroU32::new(items.max(1)), ..self }
    }

    /// Runs it again until a condition holds.
    #[must_use]
    pub fn repeat(self, repeat: Repeat) -> Self {
        Step { repeat: Some(repeat), ..self }
    }

    /// Lets later steps go on after these failures.
    #[must_use]
    pub fn catch(self, kinds: impl IntoIterator<Item = ErrorKind>) -> Self {
        Step { catch: kinds.into_iter().collect(), ..self }
    }

    /// Says what takes it back.
    #[must_use]
    pub fn undo(self, undo: Undo) -> Self {
        Step { undo: Some(undo), ..self }
    }

    /// Makes it run beside the other steps, until the task around it ends.
    #[must_use]
    pub fn companion(self) -> Self {
        Step { companion: true, ..self }
    }

    pub(crate) fn flow(&self) -> Flow {
        Flow {
            when: self.when.clone(),
            join: self.join,
            for_each: self.for_each.clone(),
            parallel: self.parallel,
            repeat: self.repeat.clone(),
            catch: self.catch.clone(),
            undo: self.undo.clone(),
            companion: self.companion,
        }
    }

    /// What its default id is made from.
    pub(crate) fn label(&self) -> &str {
        if self.intent.is_some() { crate::Intent::LABEL } else { &self.target }
    }
}
