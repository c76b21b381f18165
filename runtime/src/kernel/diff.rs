//! What a revision changed.

use std::fmt;

use planwright_engine_api::{AdaptationCause, PlanNode, StepId, TemplateMap};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Event, State, state::Phase};

/// A revision, beside the plan that it replaces.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Diff {
    /// Why there was one.
    pub cause: AdaptationCause,
    /// The steps of the earlier plan, and then those that are new.
    pub steps: Vec<DiffLine>,
}

/// One step of a [`Diff`].
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DiffLine {
    /// What became of it.
    pub change: Change,
    /// Its id, in the newest plan that has it.
    pub id: StepId,
    /// Its capability or task.
    #[serde(rename = "do")]
    pub target: String,
    /// Its input, as it is written.
    pub with: TemplateMap,
}

/// What a revision did with a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// It had completed, and stays so.
    Done,
    /// Both plans have it.
    Kept,
    /// Only the earlier plan has it.
    Removed,
    /// Only the revision has it.
    Added,
}

impl State {
    /// The diff, if the event just applied is a revision.
    pub(crate) fn diff(&self, event: &Event) -> Option<Diff> {
        let Event::PlanAdopted { item, revision: Some(_), expansion, .. } = event else { return None };
        let (earlier, cause) = self[*item].task.as_ref()?.earlier.last()?;
        let mut new: Vec<&PlanNode> = expansion.nodes().iter().collect();
        let mut steps = Vec::new();
        for old in earlier.steps().map(|step| &self[step]) {
            let twin = new.iter().position(|it| does_the_same(it, old.node()));
            steps.push(match (twin.map(|twin| new.remove(twin)), &old.phase) {
                (Some(twin), _) => line(Change::Kept, twin),
                (None, Phase::Completed) => line(Change::Done, old.node()),
                (None, _) => line(Change::Removed, old.node()),
            });
        }
        steps.extend(new.into_iter().map(|node| line(Change::Added, node)));
        Some(Diff { cause: cause.clone(), steps })
    }
}

fn does_the_same(one: &PlanNode, other: &PlanNode) -> bool {
    one.target() == other.target() && one.with == other.with && one.intent() == other.intent()
}

fn line(change: Change, node: &PlanNode) -> DiffLine {
    DiffLine { change, id: node.id.clone(), target: node.target().to_owned(), with: node.with.clone() }
}

/// As in a patch: `+ van {"to":"Dover"}`. A step that is done has a `✓`.
impl fmt::Display for DiffLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.change {
            Change::Done => '✓',
            Change::Kept => ' ',
            Change::Removed => '-',
            Change::Added => '+',
        };
        write!(f, "{mark} {}", self.id)?;
        if self.id != self.target.as_str() {
            write!(f, " ({})", self.target)?;
        }
        if self.with.is_empty() { Ok(()) } else { write!(f, " {}", serde_json::json!(self.with)) }
    }
}
