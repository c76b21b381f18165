//! What a revision changed.

use std::{
    collections::{HashMap, VecDeque},
    fmt,
};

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
        let mut new: Vec<Option<&PlanNode>> = expansion.nodes().iter().map(Some).collect();
        let mut places: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (place, node) in expansion.nodes().iter().enumerate() {
            places.entry(what_it_does(node)).or_default().push_back(place);
        }
        let mut steps = Vec::new();
        for old in earlier.steps().map(|step| &self[step]) {
            let twin = places.get_mut(&what_it_does(old.node())).and_then(VecDeque::pop_front);
            steps.push(match (twin.and_then(|twin| new[twin].take()), &old.phase) {
                (Some(twin), _) => line(Change::Kept, twin),
                (None, Phase::Completed) => line(Change::Done, old.node()),
                (None, _) => line(Change::Removed, old.node()),
            });
        }
        steps.extend(new.into_iter().flatten().map(|node| line(Change::Added, node)));
        Some(Diff { cause: cause.clone(), steps })
    }
}

fn what_it_does(node: &PlanNode) -> String {
    let mut parts = serde_json::json!([node.target(), node.with, node.intent()]);
    parts.sort_all_objects();
    parts.to_string()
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
