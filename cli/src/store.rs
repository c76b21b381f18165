//! The store that `--store` names, and the commands that lead a user back to it.

use std::{fmt, path::Path, sync::Arc};

use planwright_adapters::{Postgres, Sqlite};
use planwright_runtime::{EngineError, Journal, JournalError, Refusal};

use crate::{arguments::StoreFlag, exit::Failure, show};

pub(crate) const DEFAULT: &str = ".planwright/store.db";
const MEMORY: &str = ":memory:";

enum Place<'a> {
    Nowhere,
    File(&'a Path),
    Postgres(&'a str),
}

impl StoreFlag {
    /// The store, which is created if need be; or none, if nothing is to be kept.
    pub(crate) fn journal(&self) -> Result<Option<Arc<dyn Journal>>, EngineError> {
        Ok(match self.place()? {
            Place::Nowhere => None,
            Place::File(path) => Some(Arc::new(Sqlite::open(path)?)),
            Place::Postgres(url) => Some(Arc::new(Postgres::new(url)?)),
        })
    }

    /// The store, if there is one.
    pub(crate) fn existing(&self) -> Result<Option<Arc<dyn Journal>>, EngineError> {
        match self.place()? {
            Place::File(path) => Ok(Sqlite::open_existing(path)?.map(|store| Arc::new(store) as _)),
            Place::Nowhere | Place::Postgres(_) => self.journal(),
        }
    }

    pub(crate) fn keeps_nothing(&self) -> bool {
        self.store == Path::new(MEMORY)
    }

    pub(crate) fn check_shared(&self) -> Result<(), Failure> {
        match self.keeps_nothing() {
            true => Err(Failure::usage("Temporal's workers cannot share `:memory:`", "give `--store postgres://…`")),
            false => Ok(()),
        }
    }

    /// A command line that works on this store, ready to paste.
    pub(crate) fn command(&self, verb: &str, arguments: &[&str]) -> String {
        let from_environment = std::env::var_os("PLANWRIGHT_STORE");
        let implied = from_environment.as_deref().map_or(Path::new(DEFAULT), Path::new);
        let store = self.to_string();
        let flag = (self.store != implied).then_some(["--store", &store]);
        show::command_line([verb].into_iter().chain(arguments.iter().copied()).chain(flag.into_iter().flatten()))
    }

    /// A sentence that gives the command by which a case goes on, if there is one.
    pub(crate) fn to_go_on(&self, verb: &str, arguments: &[&str]) -> String {
        match self.keeps_nothing() {
            true => "It was kept in memory only, so it cannot be resumed.".to_owned(),
            false => format!("To go on: {}", self.command(verb, arguments)),
        }
    }

    /// The error, with what to do next about the case `id`.
    pub(crate) fn explain(&self, id: &str, error: EngineError) -> Failure {
        let hint = match &error {
            EngineError::UnknownCase(_) => Some(format!("`{}` shows the cases in {self}", self.command("list", &[]))),
            EngineError::Refused(
                Refusal::UnusableOutput(_) | Refusal::NoModel | Refusal::UnknownAgent(_) | Refusal::Empty,
            ) => None,
            EngineError::Refused(Refusal::NotEntitled { by: None, .. } | Refusal::Nameless(_)) => {
                Some("`--by NAME` gives the name".to_owned())
            }
            EngineError::Refused(Refusal::Claimed { request, .. }) => {
                Some(format!("`{}` releases it", self.command("claim", &[id, request, "--by", "NAME", "--release"])))
            }
            EngineError::Refused(Refusal::Forgetful(_)) => Some("`--agent NAME` names another agent".to_owned()),
            EngineError::Refused(Refusal::Ended(_)) => {
                Some(format!("`{}` shows what became of it", self.command("status", &[id])))
            }
            EngineError::Refused(_) => {
                Some(format!("`{}` shows what the case waits for", self.command("status", &[id])))
            }
            EngineError::Store(JournalError::Busy(_)) => {
                Some(format!("`{}` shows how far it is", self.command("status", &[id])))
            }
            EngineError::HandedOver(_) => Some(format!(
                "that is Temporal: `--temporal ADDRESS` follows it there, and `{}` takes it back",
                self.command("resume", &[id, "--here"])
            )),
            EngineError::UnknownEvent { .. } | EngineError::EndedAt { .. } => {
                Some(format!("`{}` numbers its events", self.command("log", &[id])))
            }
            EngineError::CaseExists(_) => Some("`--id NEW` sets it".to_owned()),
            _ => None,
        };
        Failure::Engine { error, hint }
    }

    fn place(&self) -> Result<Place<'_>, JournalError> {
        match self.store.to_str().and_then(|url| Some((url.split_once("://")?.0, url))) {
            Some(("postgres" | "postgresql", url)) => Ok(Place::Postgres(url)),
            // Only the scheme is repeated, since the rest may hold a password.
            Some((scheme, _)) => Err(JournalError::Unavailable(format!(
                "there is no store for `{scheme}://`; give the path of a SQLite file, a `postgres://` URL, or `{MEMORY}`"
            ))),
            // As a file's name, libpq's other form would put the cases in the wrong place, and a password on the disk.
            None if self
                .store
                .to_string_lossy()
                .split(' ')
                .any(|word| word.starts_with("host=") || word.starts_with("dbname=")) =>
            {
                Err(JournalError::Unavailable("give PostgreSQL as a URL: `postgres://USER@HOST/DATABASE`".to_owned()))
            }
            None if self.keeps_nothing() => Ok(Place::Nowhere),
            None => Ok(Place::File(&self.store)),
        }
    }
}

/// With no password.
impl fmt::Display for StoreFlag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Postgres::redact(&self.store.to_string_lossy()))
    }
}
