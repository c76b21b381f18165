//! What a caller is told of a case: less than a report, since a model must read it.

use planwright_runtime::{CaseId, CaseStatus, Report};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

/// Where a case stands.
#[derive(Serialize, JsonSchema)]
pub(super) struct Outcome {
    case_id: CaseId,
    status: CaseStatus,
    /// What the goal has come to, once it is achieved.
    output: Value,
    /// Why it has failed.
    reason: Option<String>,
    /// The facts.
    context: Map<String, Value>,
    /// What it waits for, in words.
    waiting: Vec<String>,
}

impl Outcome {
    pub(super) fn of(report: Report) -> Self {
        let waiting = report.waiting.iter().map(|it| format!("{} ({}): {}", it.step, it.id, it.reason));
        Outcome {
            output: report.goals.first().map(|goal| Value::clone(&goal.output)).unwrap_or_default(),
            waiting: waiting.collect(),
            case_id: report.id,
            status: report.status,
            reason: report.reason,
            context: report.context,
        }
    }

    pub(super) fn into_result(self) -> CallToolResult {
        match self.status {
            CaseStatus::Failed | CaseStatus::Cancelled => CallToolResult::structured_error(json!(self)),
            _ => CallToolResult::structured(json!(self)),
        }
    }
}
