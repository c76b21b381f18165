//! The phrases of which events, reasons and `why` are put together.

use planwright_common_spi::{Call, Suggestion};
use planwright_engine_api::{Intent, PlanNode, Quorum};
use serde_json::{Value, json};

/// The steps or the calls that are proposed.
pub(super) fn proposal(suggestion: &Suggestion) -> String {
    let step = |node: &PlanNode| format!("{} {}", node.target(), quote(&shown_input(node)));
    match suggestion {
        Suggestion::Plan { expansion, .. } => some_of(expansion.nodes().iter().map(step)),
        Suggestion::Calls { calls, .. } => some_of(calls.iter().map(told)),
        _ => "an answer".to_owned(),
    }
}

/// A step's input as it is written. That of an intent is its words.
pub(super) fn shown_input(node: &PlanNode) -> Value {
    node.intent().map_or_else(|| json!(node.with), |intent| json!({ Intent::LABEL: intent.words }))
}

pub(super) fn told(call: &Call) -> String {
    let refused = call.fault.as_ref().map(|fault| format!(" (refused: {fault})")).unwrap_or_default();
    format!("{} {}{refused}", call.capability, quote(&call.input))
}

pub(super) fn quote(value: &Value) -> String {
    const LONGEST: usize = 200;
    let mut text = value.to_string();
    if text.len() > LONGEST {
        text.replace_range(text.floor_char_boundary(LONGEST).., "…");
    }
    text
}

pub(super) fn some_of(entries: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let more = entries.len().checked_sub(SHOWN).filter(|&more| more > 0).map(|more| format!("and {more} more"));
    let shown: Vec<String> = entries.take(SHOWN).chain(more).collect();
    if shown.is_empty() { "nothing to do".to_owned() } else { shown.join(", ") }
}

/// To follow "approval": ` by 2 of ada, ben, cy`.
pub(super) fn approvers(quorums: &[Quorum]) -> String {
    let each = quorums.iter().map(|quorum| format!(" by {quorum}"));
    each.reduce(|all, next| format!("{all} and{next}")).unwrap_or_default()
}

/// Who said so and why, to follow a verb: ` by Ada: too dear`.
pub(super) fn attribution(by: Option<&str>, reason: Option<&str>) -> String {
    by.map(|by| format!(" by {by}")).into_iter().chain(reason.map(|reason| format!(": {reason}"))).collect()
}
