//! Why an engine could not do what it was asked.

use planwright_common_spi::{JournalError, MemoryError};
use planwright_engine_api::{CaseId, Problem, StepId};

use crate::kernel::Refusal;

/// Why an engine could not do what it was asked. A case that fails is not among these: it has a report.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// The definition has problems, or needs a worker or a strategy that this engine lacks. Nothing ran.
    #[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Invalid(Vec<Problem>),
    /// The id cannot name a case.
    #[error(
        "{0:?} cannot be the id of a case: an id has 1 to 200 bytes and no control character, and is not `.` or `..`"
    )]
    InvalidId(CaseId),
    /// The store has no such case.
    #[error("there is no case `{0}`")]
    UnknownCase(CaseId),
    /// A fork or an import would take the place of a case.
    #[error("there is a case `{0}` already; give the new one another id")]
    CaseExists(CaseId),
    /// The case has no event of that number.
    #[error("the case `{case}` has no event {seq}: its events are 1 to {events}")]
    #[non_exhaustive]
    UnknownEvent {
        /// The case.
        case: CaseId,
        /// The number that was asked for.
        seq: u64,
        /// How many events it has.
        events: u64,
    },
    /// There is nothing to go on with from that event.
    #[error("the case `{case}` had ended at event {seq}; fork it at an earlier one")]
    #[non_exhaustive]
    EndedAt {
        /// The case.
        case: CaseId,
        /// The event.
        seq: u64,
    },
    /// The text is not a whole export that this release can read. Nothing was stored.
    #[error("line {line} of the export {fault}")]
    #[non_exhaustive]
    BadExport {
        /// The line, from 1.
        line: usize,
        /// What is wrong with it.
        fault: String,
    },
    /// No goal or message of the case has such a step.
    #[error("the case `{case}` has no step `{step}` ({hint})")]
    #[non_exhaustive]
    UnknownStep {
        /// The case.
        case: CaseId,
        /// The id that was asked for.
        step: StepId,
        /// The nearest id, or those that there are.
        hint: String,
    },
    /// The case is with a scheduler, and this engine has none. [`Engine::take_back`](crate::Engine::take_back) ends that.
    #[error("the case `{0}` is with a scheduler, whose workers drive it")]
    HandedOver(CaseId),
    /// The case could not follow the message.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The store refused or failed; [`JournalError::Busy`] means that another process is driving the case.
    #[error(transparent)]
    Store(#[from] JournalError),
    /// The memory store or the embedder failed. Inside a case that is only a warning.
    #[error(transparent)]
    Memory(#[from] MemoryError),
    /// The engine has been shut down, and drives nothing more. A message that was sent is stored all the same.
    #[error("the engine has been shut down")]
    ShutDown,
    /// The engine broke one of its own rules, or its runtime was shut down. What was stored is safe.
    #[error("internal error: {0}")]
    Internal(String),
}

impl EngineError {
    pub(super) fn unless_empty(problems: Vec<Problem>) -> Result<(), EngineError> {
        if problems.is_empty() { Ok(()) } else { Err(EngineError::Invalid(problems)) }
    }
}
