//! The most that a store can do: bare SQLite, with one small row a commit.

use std::{path::Path, time::Instant};

use anyhow::{Result, ensure};
use rusqlite::Connection;

use super::sample::Sample;

pub(super) fn sample(commits: u32, store: &Path) -> Result<Sample> {
    let connection = Connection::open(store)?;
    let mode: String = connection.query_row("PRAGMA journal_mode = WAL", [], |row| row.get(0))?;
    ensure!(mode == "wal", "this disk cannot have a write-ahead log");
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; CREATE TABLE steps (count)")?;
    let mut insert = connection.prepare("INSERT INTO steps VALUES (?)")?;

    // Past its first checkpoint the log is overwritten, which syncs faster than a file that grows.
    (0..2 * commits).try_for_each(|count| insert.execute([count]).map(drop))?;
    let (start, mut steps) = (Instant::now(), 0);
    for count in 0..commits {
        steps += insert.execute([count])? as u64;
    }
    Ok(Sample { seconds: start.elapsed().as_secs_f64(), steps })
}
