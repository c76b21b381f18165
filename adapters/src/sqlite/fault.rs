//! What can go wrong with the file, and what to tell a person about it.

use std::{io, path::Path};

use planwright_common_spi::JournalError;
use rusqlite::{Error, ErrorCode};

use super::connect::{FORMAT, PATIENCE};

/// A failure of the store itself, as opposed to a refusal of one request.
#[derive(Debug)]
pub(super) enum Fault {
    Sqlite(Error),
    Io(io::Error),
    Locks(io::Error),
    Folder,
    Foreign,
    Newer(i32),
    Damaged(String),
    Stopped,
}

const FREE_SPACE: &str = "free some space, and try again";
const PERMIT: &str = "check the permissions of the file, its folder, and any `-wal` and `-shm` files beside it";

impl Fault {
    /// The error for the store at `path`: the cause, then the remedy.
    pub(super) fn at(self, path: &Path) -> JournalError {
        use JournalError::{Corrupt, NewerFormat, Unavailable};
        let say = |cause: &str, remedy: &str| format!("the store `{}` {cause}; {remedy}", path.display());
        let damaged = |how: &str| Corrupt(say(&format!("is corrupt: {how}"), "restore it from a copy"));
        match self {
            Fault::Folder => Unavailable(say("is a folder", "name a file, such as `store.db` inside it")),
            Fault::Foreign => Corrupt(say(
                "is not a Planwright store, and was left as it is",
                "name another file, or restore this one from a copy",
            )),
            Fault::Newer(format) => NewerFormat(say(
                &format!("has format {format}, which is newer than this release's {FORMAT}"),
                "upgrade Planwright to use it",
            )),
            Fault::Damaged(how) => damaged(&how),
            Fault::Stopped => Unavailable(say("has lost the thread that serves it", "open it again")),
            Fault::Io(error) => Unavailable(say(&format!("cannot be opened: {error}"), remedy(&error))),
            Fault::Locks(error) => {
                Unavailable(say(&format!("cannot use the `-locks` folder beside it: {error}"), remedy(&error)))
            }
            Fault::Sqlite(error) => match error.sqlite_error_code() {
                Some(ErrorCode::NotADatabase) => Fault::Foreign.at(path),
                Some(ErrorCode::DiskFull) => Unavailable(say("cannot be written: the disk is full", FREE_SPACE)),
                Some(ErrorCode::ReadOnly) => Unavailable(say("is read-only", PERMIT)),
                Some(ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                    Unavailable(say("cannot be opened for writing, and may be read-only", PERMIT))
                }
                Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Unavailable(say(
                    &format!("has been locked by another process for over {} seconds", PATIENCE.as_secs()),
                    "end that process's transaction, and try again",
                )),
                _ if shows_damage(&error) => damaged(&error.to_string()),
                _ => Unavailable(say(&format!("failed: {error}"), "check that its disk works and is not full")),
            },
        }
    }

    pub(super) fn code(&self) -> Option<ErrorCode> {
        match self {
            Fault::Sqlite(error) => error.sqlite_error_code(),
            _ => None,
        }
    }
}

/// The statements are fixed and the format is known, so a missing table, a broken constraint or a value of the wrong
/// type can only mean that the file has changed.
fn shows_damage(error: &Error) -> bool {
    error.sqlite_error_code().is_none_or(|code| {
        matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::ConstraintViolation | ErrorCode::Unknown)
    })
}

fn remedy(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => FREE_SPACE,
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => "make its folder writable",
        _ => "check the path, or name another",
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Fault::Sqlite(error)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Fault::Io(error)
    }
}
