//! Who has a request, and whose word it still needs.

use planwright_runtime::{Quorum, TaskOffer, Waiting, WaitingKind};

use super::one_line;

/// In a few words, for a column.
pub(super) fn awaited(waiting: &Waiting) -> String {
    match (waiting.kind, &waiting.task) {
        (_, Some(TaskOffer { claimed_by: Some(claimant), .. })) => format!("{claimant} (claimed)"),
        (_, Some(task @ TaskOffer { assignee: Some(assignee), .. })) => match others(task) {
            Some(others) => format!("{assignee} (or {others})"),
            None => assignee.to_string(),
        },
        (_, Some(task)) => others(task).unwrap_or_else(|| "anyone".to_owned()),
        (WaitingKind::Approval | WaitingKind::InDoubt, None) => missing(waiting).unwrap_or_else(|| "anyone".to_owned()),
        (_, None) => "-".to_owned(),
    }
}

/// In a line of its own, unless anyone may answer.
pub(crate) fn standing(waiting: &Waiting) -> Option<String> {
    let parts = match &waiting.task {
        Some(TaskOffer { claimed_by: Some(claimant), .. }) => [Some(format!("claimed by {claimant}")), None],
        Some(task) => [
            task.assignee.as_ref().map(|assignee| format!("assigned to {assignee}")),
            others(task).map(|others| format!("open to {others}")),
        ],
        None => [
            listed(&waiting.approved_by).map(|approvers| format!("approved by {approvers}")),
            missing(waiting).map(|missing| format!("needs {missing}")),
        ],
    };
    parts.into_iter().flatten().reduce(|first, second| format!("{first}; {second}")).as_deref().map(one_line)
}

/// As in `1 more of ben, cy`.
fn missing(Waiting { quorums, approved_by, .. }: &Waiting) -> Option<String> {
    let rest = |Quorum { needed, of, .. }: &Quorum| {
        let (given, left): (Vec<_>, Vec<_>) = of.iter().partition(|approver| approved_by.contains(approver));
        let needed = needed.checked_sub(given.len()).filter(|&needed| needed > 0)?;
        Some(match (left.as_slice(), given.is_empty()) {
            ([only], _) => only.to_string(),
            (_, true) => format!("{needed} of {}", listed(left)?),
            (_, false) => format!("{needed} more of {}", listed(left)?),
        })
    };
    quorums.iter().filter_map(rest).reduce(|all, next| format!("{all} and {next}"))
}

/// The candidates to whom it is not assigned.
fn others(task: &TaskOffer) -> Option<String> {
    listed(task.candidates.iter().filter(|candidate| task.assignee.as_ref() != Some(candidate)))
}

fn listed(names: impl IntoIterator<Item = impl ToString>) -> Option<String> {
    names.into_iter().map(|name| name.to_string()).reduce(|all, next| format!("{all}, {next}"))
}
