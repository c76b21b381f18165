//! What each call of the journal does to the tables of `schema.sql`.

use planwright_common_spi::{Commit, JournalError, Letter};
use planwright_engine_api::CaseId;
use rusqlite::{OptionalExtension, Params, Row, Transaction, params};

use super::{
    fault::Fault,
    locks::{Locks, Owner},
};
use crate::stored::{Ticket, integer};

/// The tables, as one transaction sees them.
pub(super) struct Tables<'a> {
    transaction: &'a Transaction<'a>,
    pub(super) locks: &'a Locks,
}

/// Whether a write was made. It is refused before it changes anything, so the rest of its transaction stands.
pub(super) type Verdict = Result<(), JournalError>;

/// Where a case's events are, how many, and when it is due.
#[derive(Clone, Copy)]
struct Extent {
    number: i32,
    length: u32,
    due: Option<i64>,
}

impl Extent {
    fn position(self, event: u32) -> i64 {
        i64::from(self.number) << 32 | i64::from(event)
    }
}

impl<'a> Tables<'a> {
    pub(super) fn new(transaction: &'a Transaction<'a>, locks: &'a Locks) -> Self {
        Tables { transaction, locks }
    }

    pub(super) fn append(&self, case: &CaseId, commit: &Commit) -> Result<Verdict, Fault> {
        if self.owner(case)? != Some(self.locks.owner()) {
            return Ok(Err(JournalError::Busy(case.clone())));
        }
        let extent = self.extent(case)?;
        let found = extent.map_or(0, |extent| extent.length.into());
        if found != commit.expected {
            return Ok(Err(JournalError::Conflict { case: case.clone(), expected: commit.expected, found }));
        }
        let Ok(length) = u32::try_from(found + commit.events.len() as u64) else {
            let message = format!("the case `{case}` cannot have more than {} events; start another", u32::MAX);
            return Ok(Err(JournalError::Unavailable(message)));
        };

        let (at, status, due) =
            (integer(commit.at.millis()), commit.status.as_str(), commit.due.map(|at| integer(at.millis())));
        let extent = match extent {
            Some(extent) => {
                let sql = "UPDATE cases SET status = ?2, length = ?3, updated = ?4 WHERE number = ?1";
                self.execute(sql, (extent.number, status, length, at))?;
                // To set an indexed column rewrites a page of the index, even if the value is the same.
                if due != extent.due {
                    self.execute("UPDATE cases SET due = ?2 WHERE number = ?1", (extent.number, due))?;
                }
                extent
            }
            None => {
                self.execute(
                    "INSERT INTO cases (id, name, status, length, started, updated, due)
                     VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                    (case.as_str(), &commit.name, status, length, integer(commit.started.millis()), at, due),
                )?;
                self.extent(case)?.ok_or_else(|| Fault::Damaged(format!("the case `{case}` was not kept")))?
            }
        };
        let events = commit.events.join("\n");
        self.execute(
            "INSERT INTO commits (position, checksum, events) VALUES (?1, ?2, ?3)",
            params![extent.position(length), checksum(case, &events), events],
        )?;
        for letter in &commit.consumes {
            let sql = "DELETE FROM letters WHERE number = ?1 AND case_id = ?2";
            self.execute(sql, params![letter.cast_signed(), case.as_str()])?;
        }
        Ok(Ok(()))
    }

    /// The file does not shrink: later cases use the pages that this frees.
    pub(super) fn remove(&self, case: &CaseId) -> Result<Verdict, Fault> {
        if self.owner(case)? != Some(self.locks.owner()) {
            return Ok(Err(JournalError::Busy(case.clone())));
        }
        if let Some(extent) = self.extent(case)? {
            let sql = "DELETE FROM commits WHERE position BETWEEN ?1 AND ?2";
            self.execute(sql, [extent.position(0), extent.position(u32::MAX)])?;
        }
        self.execute("DELETE FROM cases WHERE id = ?1", [case.as_str()])?;
        self.execute("DELETE FROM letters WHERE case_id = ?1", [case.as_str()]).map(Ok)
    }

    pub(super) fn events(&self, case: &CaseId, after: u64) -> Result<Vec<String>, Fault> {
        let (Some(extent), Ok(after)) = (self.extent(case)?, u32::try_from(after)) else { return Ok(Vec::new()) };
        let damaged = |event: usize, how| Fault::Damaged(format!("event {event} of the case `{case}` {how}"));
        let sql = "SELECT position & 0xFFFFFFFF, checksum, events FROM commits
                   WHERE position > ?1 AND position <= ?2 ORDER BY position";
        let mut statement = self.transaction.prepare_cached(sql)?;
        let mut rows = statement.query([extent.position(after), extent.position(u32::MAX)])?;

        let mut events = Vec::new();
        let mut reached = after as usize;
        while let Some(row) = rows.next()? {
            let (last, sum, text): (u32, u32, String) = row.try_into()?;
            if sum != checksum(case, &text) {
                return Err(damaged(last as usize, "is in a commit that has been altered"));
            }
            let lines: Vec<&str> = text.split('\n').collect();
            // Only the first row may begin with events that were not asked for.
            match lines.len().checked_sub(last as usize - reached) {
                Some(unasked) if unasked == 0 || events.is_empty() => {
                    events.extend(lines[unasked..].iter().map(|&line| line.to_owned()));
                }
                Some(_) => return Err(damaged(reached, "is there twice")),
                None => return Err(damaged(reached + 1, "is missing")),
            }
            reached = last as usize;
        }
        match extent.length.max(after) as usize {
            length if reached < length => Err(damaged(reached + 1, "is missing")),
            length if reached > length => Err(damaged(length + 1, "lies beyond its recorded end")),
            _ => Ok(events),
        }
    }

    pub(super) fn claim(&self, Ticket { case, number }: &Ticket) -> Result<Verdict, Fault> {
        if let Some(owner) = self.owner(case)?
            && self.locks.is_live(owner)?
        {
            return Ok(Err(JournalError::Busy(case.clone())));
        }
        let sql = "INSERT OR REPLACE INTO claims (case_id, owner, ticket) VALUES (?1, ?2, ?3)";
        self.execute(sql, params![case.as_str(), self.locks.owner().0, number]).map(Ok)
    }

    pub(super) fn release(&self, Ticket { case, number }: &Ticket) -> Result<(), Fault> {
        let sql = "DELETE FROM claims WHERE case_id = ?1 AND owner = ?2 AND ticket = ?3";
        self.execute(sql, params![case.as_str(), self.locks.owner().0, number])
    }

    pub(super) fn post(&self, case: &CaseId, text: &str) -> Result<(), Fault> {
        let sql = "INSERT INTO letters (case_id, checksum, text) VALUES (?1, ?2, ?3)";
        self.execute(sql, params![case.as_str(), checksum(case, text), text])
    }

    pub(super) fn letters(&self, case: Option<&CaseId>) -> Result<Vec<Letter>, Fault> {
        match case {
            Some(case) => self.select(
                "SELECT number, case_id, checksum, text FROM letters WHERE case_id = ?1 ORDER BY number",
                [case.as_str()],
                letter,
            ),
            // Drivers poll this. `CROSS JOIN` starts from the letters, which are usually none, not from the claims.
            None => self.select(
                "SELECT number, case_id, checksum, text FROM letters CROSS JOIN claims USING (case_id)
                 WHERE owner = ?1 ORDER BY number",
                [self.locks.owner().0],
                letter,
            ),
        }
    }

    fn owner(&self, case: &CaseId) -> Result<Option<Owner>, Fault> {
        let mut statement = self.transaction.prepare_cached("SELECT owner FROM claims WHERE case_id = ?1")?;
        Ok(statement.query_row([case.as_str()], |row| row.get(0).map(Owner)).optional()?)
    }

    fn extent(&self, case: &CaseId) -> Result<Option<Extent>, Fault> {
        let mut statement = self.transaction.prepare_cached("SELECT number, length, due FROM cases WHERE id = ?1")?;
        let extent = |row: &Row<'_>| Ok(Extent { number: row.get(0)?, length: row.get(1)?, due: row.get(2)? });
        Ok(statement.query_row([case.as_str()], extent).optional()?)
    }

    pub(super) fn execute(&self, sql: &str, params: impl Params) -> Result<(), Fault> {
        self.transaction.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    /// Runs a statement that answers one number.
    pub(super) fn number(&self, sql: &str, params: impl Params) -> Result<i64, Fault> {
        Ok(self.transaction.prepare_cached(sql)?.query_one(params, |row| row.get(0))?)
    }

    pub(super) fn find<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        self.transaction.prepare_cached(sql)?.query_and_then(params, read)?.next().transpose()
    }

    pub(super) fn select<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        self.transaction.prepare_cached(sql)?.query_and_then(params, read)?.collect()
    }
}

fn letter(row: &Row<'_>) -> Result<Letter, Fault> {
    let (number, case, sum, text): (i64, String, u32, String) = row.try_into()?;
    if sum != checksum(&case, &text) {
        return Err(Fault::Damaged(format!("letter {number} to the case `{case}` has been altered")));
    }
    Ok(Letter::new(case, number.cast_unsigned(), text))
}

/// SQLite checks the structure of its pages, but not what they hold. The id catches text in the wrong place.
pub(super) fn checksum(id: &str, text: &str) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(id.as_bytes());
    hasher.update(text.as_bytes());
    hasher.finalize()
}
