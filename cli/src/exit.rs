//! How a command ends.

use std::process::ExitCode;

use console::style;
use planwright_adapters::LoadError;
use planwright_runtime::{CaseStatus, EngineError, JournalError, MemoryError};
use serde_json::json;

use crate::show::{note, one_line, print_json, printable};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Exit {
    Success = 0,
    Failed = 1,
    NothingRan = 2,
    Waiting = 3,
    Busy = 4,
    Interrupted = 130,
    Terminated = 143,
}

/// Why a command could not do its job.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    File(#[from] LoadError),
    #[error("{error}")]
    Engine { error: EngineError, hint: Option<String> },
    /// The case had begun to run, so it must be resumed.
    #[error("{error}")]
    Midway { error: EngineError, hint: String },
    #[error("{message}")]
    Usage { message: String, hint: String },
    #[error("stopped")]
    Stopped(Exit),
    #[error(transparent)]
    System(#[from] std::io::Error),
}

impl Failure {
    pub(crate) fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Failure::Usage { message: message.into(), hint: hint.into() }
    }

    /// Tells the user.
    pub(crate) fn report(self, json: bool) -> Exit {
        let (exit, hint) = match &self {
            Failure::File(error) => {
                if json {
                    print_json(&json!({ "problems": error.diagnostics(), "warnings": [] }));
                }
                note(error.render(console::colors_enabled_stderr()));
                return Exit::NothingRan;
            }
            Failure::Engine { error: EngineError::Store(JournalError::Busy(_)) | EngineError::HandedOver(_), hint } => {
                (Exit::Busy, hint.as_ref())
            }
            Failure::Engine { hint, .. } => (Exit::NothingRan, hint.as_ref()),
            Failure::Midway { hint, .. } => (Exit::Failed, Some(hint)),
            Failure::Usage { hint, .. } => (Exit::NothingRan, Some(hint)),
            Failure::Stopped(exit) => return *exit,
            Failure::System(_) => (Exit::NothingRan, None),
        };
        let message = match &self {
            // It may repeat the name that somebody else gave.
            Failure::Engine { error: EngineError::Refused(refusal), .. } => one_line(&refusal.to_string()),
            other => printable(&other.to_string()),
        };
        note(format_args!("{}: {message}", style("error").for_stderr().red().bold()));
        if let Some(hint) = hint {
            note(format_args!("{}: {}", style("help").for_stderr().cyan().bold(), printable(hint)));
        }
        exit
    }
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Self {
        Failure::Engine { error, hint: None }
    }
}

impl From<MemoryError> for Failure {
    fn from(error: MemoryError) -> Self {
        EngineError::from(error).into()
    }
}

impl From<CaseStatus> for Exit {
    fn from(status: CaseStatus) -> Self {
        match status {
            CaseStatus::Completed | CaseStatus::Planned => Exit::Success,
            CaseStatus::Failed | CaseStatus::Cancelled => Exit::Failed,
            CaseStatus::Waiting | CaseStatus::Running => Exit::Waiting,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        ExitCode::from(exit as u8)
    }
}
