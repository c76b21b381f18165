//! What the journal reads.

use planwright_common_spi::{Backlog, CaseStatus, CaseSummary, JournalError, Letter, Listing};
use planwright_engine_api::{CaseId, Timestamp};
use tokio_postgres::{Row, types::ToSql};

use super::{database::Database, storable};
use crate::stored::{integer, time};

impl Database {
    pub(super) async fn events(&self, case: &CaseId, after: u64) -> Result<Vec<String>, JournalError> {
        let sql = "SELECT last, events, length FROM planwright.cases
                   LEFT JOIN planwright.commits ON case_number = number AND last > $2 WHERE id = $1 ORDER BY last";
        let rows = self.query(sql, &[&storable(case), &integer(after)]).await?;
        let (mut events, mut reached) = (Vec::new(), integer(after));
        for (last, text) in rows.iter().filter_map(|row| Some((row.get::<_, Option<i64>>(0)?, row.get::<_, &str>(1)))) {
            // Only the first row may begin with events that were not asked for.
            match usize::try_from(integer(text.split('\n').count()) - (last - reached)) {
                Ok(unasked) if unasked == 0 || events.is_empty() => {
                    events.extend(text.split('\n').skip(unasked).map(str::to_owned));
                }
                _ => break,
            }
            reached = last;
        }
        match rows.first().is_some_and(|row| reached < row.get(2)) {
            true => Err(self.corrupt(&format!("event {} of the case `{case}` is missing", reached + 1))),
            false => Ok(events),
        }
    }

    pub(super) async fn summaries(&self, listing: &Listing) -> Result<Vec<CaseSummary>, JournalError> {
        // A condition that may be void cannot use an index.
        let which = if listing.case.is_some() { "id = $1" } else { "$1::text IS NULL" };
        let order = if listing.newest_first { "DESC" } else { "ASC" };
        let filter = format!(
            "{which} AND name = coalesce($2, name) AND status = coalesce($3, status)
             AND NOT ($4 AND status IN ('completed', 'failed', 'cancelled')) AND number >= $5 AND number < $6
             ORDER BY number {order} LIMIT $7"
        );
        let (case, name) = (listing.case.as_deref().map(storable), listing.name.as_deref().map(storable));
        let (status, limit) = (listing.status.map(CaseStatus::as_str), listing.limit.map(integer));
        let [start, end] = [listing.numbers().start, listing.numbers().end].map(integer);
        self.cases(&filter, &[&case, &name, &status, &listing.unfinished, &start, &end, &limit]).await
    }

    pub(super) async fn backlog(&self, name: Option<&str>, now: Timestamp) -> Result<Backlog, JournalError> {
        /// The name `$1`, or else each in the index of what is due, by one leap for each.
        const NAMES: &str = "WITH RECURSIVE names (it) AS (
            SELECT coalesce($1::text, (SELECT min(name) FROM planwright.cases WHERE due IS NOT NULL))
            UNION ALL SELECT (SELECT min(name) FROM planwright.cases WHERE due IS NOT NULL AND name > it)
            FROM names WHERE $1 IS NULL AND it IS NOT NULL
        )";
        let filter = format!(
            "number = ANY (ARRAY(
                {NAMES} SELECT number FROM planwright.cases WHERE name = ANY (ARRAY(TABLE names)) AND due <= $2
                UNION ALL SELECT cases.number FROM planwright.letters JOIN planwright.cases ON id = case_id
                WHERE $1 IS NULL OR name = $1
            )) ORDER BY number"
        );
        let (name, now) = (name.map(storable), integer(now.millis()));
        let mut cases = self.cases(&filter, &[&name, &now]).await?;
        cases.retain(|case| !case.driven);
        let next = format!(
            "{NAMES} SELECT min((SELECT min(due) FROM planwright.cases WHERE name = it AND due > $2)) FROM names"
        );
        let next = self.query(&next, &[&name, &now]).await?.first().and_then(|row| row.get::<_, Option<_>>(0));
        Ok(Backlog::new(cases, next.map(time)))
    }

    pub(super) async fn letters_to(&self, case: &CaseId) -> Result<Vec<Letter>, JournalError> {
        let sql = "SELECT case_id, number, text FROM planwright.letters WHERE case_id = $1 ORDER BY number";
        Ok(self.query(sql, &[&storable(case)]).await?.iter().map(letter).collect())
    }

    pub(super) async fn letters_for(&self, owner: i32) -> Result<Vec<Letter>, JournalError> {
        let sql = "SELECT case_id, number, text FROM planwright.letters JOIN planwright.claims USING (case_id)
                   WHERE owner = $1 ORDER BY number";
        Ok(self.query(sql, &[&owner]).await?.iter().map(letter).collect())
    }

    async fn cases(&self, filter: &str, values: &[&(dyn ToSql + Sync)]) -> Result<Vec<CaseSummary>, JournalError> {
        let sql = format!(
            "SELECT number, id, name, status, started, updated, coalesce(planwright.is_live(owner), false)
             FROM planwright.cases LEFT JOIN planwright.claims ON case_id = id WHERE {filter}"
        );
        let summary = |row: &Row| {
            let id = CaseId::from(row.get::<_, &str>(1));
            let status = row.get::<_, &str>(3).parse();
            let status = status.map_err(|_| self.corrupt(&format!("the case `{id}` has no known status")))?;
            let (number, name) = (row.get::<_, i64>(0).cast_unsigned(), row.get::<_, &str>(2));
            Ok(CaseSummary::new(id, number, name, status, time(row.get(4)))
                .updated(time(row.get(5)))
                .driven(row.get(6)))
        };
        self.query(&sql, values).await?.iter().map(summary).collect()
    }

    pub(super) fn corrupt(&self, how: &str) -> JournalError {
        JournalError::Corrupt(format!("the store `{}` is corrupt: {how}; restore it from a copy", self.address.shown))
    }
}

fn letter(row: &Row) -> Letter {
    Letter::new(row.get::<_, &str>(0), row.get::<_, i64>(1).cast_unsigned(), row.get::<_, String>(2))
}
