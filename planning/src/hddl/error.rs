//! What can go wrong, sorted by what to do about it.

use std::fmt;

/// Something wrong at one place in a text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
#[non_exhaustive]
pub struct Fault {
    /// The text that it is in.
    pub text: Text,
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
}

impl Fault {
    pub(super) fn at(text: Text, source: &str, offset: usize, message: impl fmt::Display) -> Self {
        let before = source[..offset].trim_start_matches('\u{feff}');
        let line = before.rfind('\n').map_or(before, |newline| &before[newline + 1..]);
        Fault {
            text,
            line: before.matches('\n').count() + 1,
            column: line.chars().count() + 1,
            message: message.to_string(),
        }
    }
}

/// The texts that the planner reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Text {
    /// Types, predicates, tasks, methods and actions.
    Domain,
    /// Objects, facts, tasks to do and a goal.
    Problem,
    /// A plan in the IPC 2020 format.
    Plan,
}

/// A name that is not declared, is declared twice, or is given the wrong arguments.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct NameError(pub(super) String);

/// Why a search gave no plan.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoPlan {
    /// There is none. The text says how far the search got.
    #[error("no plan exists: {0}")]
    Impossible(String),
    /// There may be one beyond this bound.
    #[error("{0}")]
    Stopped(#[from] Bound),
    /// There is none in the one order that was tried of subtasks that may come in several.
    #[error("{0}")]
    PartialOrder(Fault),
}

/// The one of the [`Bounds`](super::Bounds) that ended a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Bound {
    /// The timeout.
    #[error("ran out of time")]
    Time,
    /// The memory.
    #[error("ran out of memory")]
    Memory,
    /// The work.
    #[error("ran out of work")]
    Work,
    /// The flag.
    #[error("was told to stop")]
    Flag,
}

/// Why a plan was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// It is not in the format.
    #[error("{0}")]
    Unreadable(Fault),
    /// It does not solve the problem.
    #[error("{0}")]
    Invalid(Fault),
    /// It does not solve the problem in the one order that was tried of subtasks that may come in several.
    #[error("{0}")]
    PartialOrder(Fault),
    /// A bound ended the check.
    #[error("{0}")]
    Stopped(#[from] Bound),
}
