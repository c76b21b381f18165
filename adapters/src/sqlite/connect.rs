//! Opens the file, makes sure that it is a store, and sets up a new one.
//!
//! Only SQLite ever opens the file: closing any other descriptor of it would drop this process's POSIX locks.

use std::{
    fs, io,
    path::{self, Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, TransactionBehavior, config::DbConfig};

use super::fault::Fault;

/// "Plwr", in the header of every store.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Plwr");
pub(super) const FORMAT: i32 = 1;
/// How long another process may keep the store locked.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(1);
/// How long others may keep the log from being emptied. Every case of this process waits meanwhile.
const BRIEF_PATIENCE: Duration = Duration::from_millis(250);
/// Room for every statement that the store runs.
const CACHED_STATEMENTS: usize = 64;

/// A connection to a file that is known to be a store.
pub(super) struct Database {
    path: PathBuf,
    connection: Connection,
}

/// How long a commit must last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lasting {
    Always,
    /// It does not wait for the disk. Others see it at once, and the next commit that waits takes it along.
    UntilPowerCut,
}

#[derive(PartialEq)]
enum Content {
    Store,
    /// An empty file, or one that another process is still setting up.
    Blank,
}

pub(super) fn create(path: &Path) -> Result<Database, Fault> {
    if let Some(database) = existing(path)? {
        return Ok(database);
    }
    // To SQLite a relative path could be a URI, or `:memory:`.
    let path = path::absolute(path)?;
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut connection = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
    make_durable(&connection)?;
    set_up(&mut connection)?;
    Ok(Database { path: path.canonicalize()?, connection })
}

pub(super) fn existing(path: &Path) -> Result<Option<Database>, Fault> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(error.into()),
        Ok(found) if found.is_dir() => return Err(Fault::Folder),
        // SQLite would take a file of one byte for an empty one, and overwrite it.
        Ok(found) if !found.is_file() || found.len() == 1 => return Err(Fault::Foreign),
        Ok(_) => {}
    }
    let path = path.canonicalize()?;
    let (connection, content) = open_or_freeze(&path)?;
    Ok((content == Content::Store).then_some(Database { path, connection }))
}

impl Lasting {
    fn set(self, connection: &Connection) -> rusqlite::Result<()> {
        connection.execute_batch(match self {
            Lasting::Always => "PRAGMA synchronous = FULL",
            Lasting::UntilPowerCut => "PRAGMA synchronous = NORMAL",
        })
    }
}

impl Database {
    /// The canonical path.
    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// A read-only connection is made anew, since the cause may have been mended.
    pub(super) fn for_writing(&mut self, lasting: Lasting) -> Result<&mut Connection, Fault> {
        let connection = self.renewed(open)?;
        lasting.set(connection)?;
        Ok(connection)
    }

    /// A read-only connection is made anew, since a frozen one would never see what others have written.
    pub(super) fn for_reading(&mut self) -> Result<&mut Connection, Fault> {
        self.renewed(open_or_freeze)
    }

    /// Moves the write-ahead log into the file and empties it, since it has pages as they were before a deletion.
    /// If others go on using the log, it stays until it is overwritten or the last of them closes the store.
    pub(super) fn empty_log(&mut self) -> Result<(), Fault> {
        self.connection.busy_timeout(BRIEF_PATIENCE)?;
        let emptied = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
        make_patient(&mut self.connection)?;
        Ok(emptied?)
    }

    fn renewed(&mut self, open: fn(&Path) -> Result<(Connection, Content), Fault>) -> Result<&mut Connection, Fault> {
        if self.connection.is_readonly(MAIN_DB)? {
            (self.connection, _) = open(&self.path)?;
        }
        Ok(&mut self.connection)
    }
}

/// The path of a file that belongs to the store: its own, with a suffix.
pub(super) fn sibling(store: &Path, suffix: &str) -> PathBuf {
    let mut name = store.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn open(path: &Path) -> Result<(Connection, Content), Fault> {
    let connection = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let content = identify(&connection);
    if content.is_err() && has_log(path) {
        // Closing would otherwise move the log into a file that is not ours to change.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    }
    let content = content?;
    make_durable(&connection)?;
    Ok((connection, content))
}

/// To read a store SQLite creates two files beside it, which a read-only folder or a full disk prevents. With no log
/// to miss, it can be read without them as a file that does not change.
fn open_or_freeze(path: &Path) -> Result<(Connection, Content), Fault> {
    use ErrorCode::{CannotOpen, DiskFull, ReadOnly, SystemIoFailure};
    let frozen = || {
        let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = connect(format!("file:{escaped}?immutable=1").as_ref(), flags)?;
        identify(&connection).map(|content| (connection, content))
    };
    open(path).or_else(|fault| match fault.code() {
        Some(CannotOpen | DiskFull | ReadOnly | SystemIoFailure) if !has_log(path) => frozen(),
        _ => Err(fault),
    })
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection, Fault> {
    let mut connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    // It is on for every write, since to move a row would otherwise leave a copy that outlasts its deletion.
    connection.pragma_update(None, "secure_delete", true)?;
    make_patient(&mut connection)?;
    Ok(connection)
}

/// SQLite's own handler soon sleeps 100 ms at a time, and so starves beside a process that commits without pause.
fn make_patient(connection: &mut Connection) -> Result<(), Fault> {
    Ok(connection.busy_handler(Some(|tries: i32| {
        thread::sleep(PAUSE);
        PAUSE * tries.unsigned_abs() < PATIENCE
    }))?)
}

/// On macOS only `fullfsync` gets a write past the drive's cache; elsewhere it changes nothing.
fn make_durable(connection: &Connection) -> Result<(), Fault> {
    Ok(connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?)
}

fn identify(connection: &Connection) -> Result<Content, Fault> {
    // One statement sees one state of the file, even while another process sets it up.
    let sql = "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
               FROM pragma_application_id, pragma_user_version";
    match connection.query_row(sql, [], |row| row.try_into())? {
        (APPLICATION_ID, FORMAT, _) => Ok(Content::Store),
        (APPLICATION_ID, format, _) if format > FORMAT => Err(Fault::Newer(format)),
        (APPLICATION_ID, format, _) => Err(Fault::Damaged(format!("its header names format {format}"))),
        (0, 0, false) => Ok(Content::Blank),
        _ => Err(Fault::Foreign),
    }
}

fn set_up(connection: &mut Connection) -> Result<(), Fault> {
    let deadline = Instant::now() + PATIENCE;
    // When two switch at once SQLite fails one of them without asking the busy handler, since waiting could deadlock.
    while let Err(error) = connection.pragma_update(None, "journal_mode", "WAL") {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || Instant::now() > deadline {
            return Err(error.into());
        }
        thread::sleep(PAUSE * fastrand::u32(1..10));
    }
    // The first commit that must last takes the tables along.
    Lasting::UntilPowerCut.set(connection)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if identify(&transaction)? == Content::Blank {
        transaction.execute_batch(include_str!("schema.sql"))?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT)?;
    }
    Ok(transaction.commit()?)
}

fn has_log(store: &Path) -> bool {
    fs::metadata(sibling(store, "-wal")).is_ok_and(|log| log.len() > 0)
}
