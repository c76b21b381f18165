//! What the table `cases` tells without any event being read.

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::Range,
};

use planwright_common_spi::{Backlog, CaseStatus, CaseSummary, Listing};
use planwright_engine_api::{CaseId, Timestamp};
use rusqlite::Params;

use super::{fault::Fault, locks::Owner, tables::Tables};
use crate::stored::{integer, time};

/// The name `?1`, or else each in the index of what is due, by one leap for each.
const NAMES: &str = "WITH RECURSIVE names (it) AS (
    SELECT coalesce(?1, (SELECT min(name) FROM cases WHERE due IS NOT NULL))
    UNION ALL SELECT (SELECT min(name) FROM cases WHERE due IS NOT NULL AND name > it)
    FROM names WHERE ?1 IS NULL AND it IS NOT NULL
)";

/// `CROSS JOIN` starts from the letters, which are usually none.
const NEEDS_A_DRIVER: &str = "number IN (
    SELECT number FROM cases WHERE name IN names AND due <= ?2
    UNION ALL SELECT cases.number FROM letters CROSS JOIN cases ON id = case_id WHERE ?1 IS NULL OR name = ?1
) ORDER BY number";

impl Tables<'_> {
    pub(super) fn summaries(&self, listing: &Listing) -> Result<Vec<CaseSummary>, Fault> {
        let Listing { case, name, status, unfinished, newest_first, limit, .. } = listing;
        // A condition that may be void cannot use an index.
        let which = if case.is_some() { "id = ?1" } else { "?1 IS NULL" };
        let order = if *newest_first { "DESC" } else { "ASC" };
        let filter = format!(
            "{which} AND name = coalesce(?2, name) AND status = coalesce(?3, status)
             AND NOT (?4 AND status IN ('completed', 'failed', 'cancelled')) AND number >= ?5 AND number < ?6
             ORDER BY number {order} LIMIT +?7"
        );
        let Range { start, end } = listing.numbers();
        let [start, end] = [start, end].map(|number| i64::try_from(number).unwrap_or(i64::MAX));
        let limit = limit.and_then(|limit| limit.try_into().ok()).unwrap_or(i64::MAX);
        let (case, status) = (case.as_ref().map(CaseId::as_str), status.map(CaseStatus::as_str));
        self.cases(&select(&filter), (case, name, status, unfinished, start, end, limit))
    }

    pub(super) fn backlog(&self, name: Option<&str>, now: Timestamp) -> Result<Backlog, Fault> {
        let mut cases = self.cases(&format!("{NAMES} {}", select(NEEDS_A_DRIVER)), (name, integer(now.millis())))?;
        cases.retain(|case| !case.driven);
        let next = format!("{NAMES} SELECT min((SELECT min(due) FROM cases WHERE name = it AND due > ?2)) FROM names");
        let next = self.find(&next, (name, integer(now.millis())), |row| Ok(row.get::<_, Option<_>>(0)?))?;
        Ok(Backlog::new(cases, next.flatten().map(time)))
    }

    fn cases(&self, sql: &str, params: impl Params) -> Result<Vec<CaseSummary>, Fault> {
        let mut probed = HashMap::new();
        self.select(sql, params, |row| {
            let (number, id, name, status, started, updated, owner): (i64, String, String, String, _, _, Option<_>) =
                row.try_into()?;
            let status = status.parse().map_err(|_| Fault::Damaged(format!("the case `{id}` has no known status")))?;
            let driven = match owner.map(|owner| probed.entry(Owner(owner))) {
                Some(Entry::Occupied(known)) => *known.get(),
                Some(Entry::Vacant(unknown)) => {
                    let live = self.locks.is_live(*unknown.key())?;
                    *unknown.insert(live)
                }
                None => false,
            };
            let (number, started, updated) = (number.cast_unsigned(), time(started), time(updated));
            Ok(CaseSummary::new(id, number, name, status, started).updated(updated).driven(driven))
        })
    }
}

fn select(filter: &str) -> String {
    format!(
        "SELECT number, id, name, status, started, updated, owner FROM cases LEFT JOIN claims ON claims.case_id = id
         WHERE {filter}"
    )
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;

    use super::*;

    #[test]
    fn the_backlog_is_found_with_no_scan_of_the_cases() {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch(include_str!("schema.sql")).unwrap();
        let mut plan = connection.prepare(&format!("EXPLAIN QUERY PLAN {NAMES} {}", select(NEEDS_A_DRIVER))).unwrap();
        let steps: Vec<String> = plan.query_map(("desk", 0), |row| row.get(3)).unwrap().map(Result::unwrap).collect();
        assert!(steps.iter().any(|step| step.contains("cases_by_due")), "{steps:?}");
        assert!(!steps.iter().any(|step| step.starts_with("SCAN cases")), "{steps:?}");
    }
}
