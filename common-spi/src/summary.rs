//! What a journal can tell of its cases without reading their events.

use std::{fmt, ops::Range, str::FromStr};

use planwright_engine_api::{CaseId, ParseError, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a store knows of a case without reading its events.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CaseSummary {
    /// The case.
    pub id: CaseId,
    /// Higher than that of every stored case that began earlier, and never 0. [`Listing::after`] takes it.
    #[serde(skip)]
    pub number: u64,
    /// The name of its definition.
    pub name: String,
    /// Where it stood at its last commit.
    pub status: CaseStatus,
    /// Whether a live process holds its claim.
    pub driven: bool,
    /// When it started, as its first commit says.
    pub started: Timestamp,
    /// The time of its last commit.
    pub updated: Timestamp,
}

impl CaseSummary {
    /// Of a case that nobody drives, and that has not changed since it started.
    pub fn new(
        id: impl Into<CaseId>,
        number: u64,
        name: impl Into<String>,
        status: CaseStatus,
        started: Timestamp,
    ) -> Self {
        CaseSummary { id: id.into(), number, name: name.into(), status, driven: false, started, updated: started }
    }

    /// Sets the time of its last commit.
    #[must_use]
    pub fn updated(self, updated: Timestamp) -> Self {
        CaseSummary { updated, ..self }
    }

    /// Says whether a live process holds its claim.
    #[must_use]
    pub fn driven(self, driven: bool) -> Self {
        CaseSummary { driven, ..self }
    }
}

/// Which cases to list. Each field that is set must match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Listing {
    /// The one case of this id.
    pub case: Option<CaseId>,
    /// Those of the definition of this name.
    pub name: Option<String>,
    /// Those that stand so.
    pub status: Option<CaseStatus>,
    /// Only those that have not [ended](CaseStatus::has_ended).
    pub unfinished: bool,
    /// Whether they come by falling [`number`](CaseSummary::number), and not by rising.
    pub newest_first: bool,
    /// Those that come after the case of this number, in that order.
    pub after: Option<u64>,
    /// At most so many: the first.
    pub limit: Option<usize>,
}

impl Listing {
    /// Every case.
    pub fn all() -> Self {
        Listing::default()
    }

    /// The case of this id, if there is one.
    pub fn case(id: impl Into<CaseId>) -> Self {
        Listing { case: Some(id.into()), ..Listing::all() }
    }

    /// Leaves those of the definition of this name.
    pub fn name(self, name: impl Into<String>) -> Self {
        Listing { name: Some(name.into()), ..self }
    }

    /// Leaves those that stand so.
    pub fn status(self, status: CaseStatus) -> Self {
        Listing { status: Some(status), ..self }
    }

    /// Leaves those that have not ended.
    pub fn unfinished(self) -> Self {
        Listing { unfinished: true, ..self }
    }

    /// Turns the order round.
    pub fn newest_first(self) -> Self {
        Listing { newest_first: true, ..self }
    }

    /// Leaves those that come after the case of this number: the last of one page leads to the next page.
    pub fn after(self, number: u64) -> Self {
        Listing { after: Some(number), ..self }
    }

    /// Leaves the first so many.
    pub fn limit(self, limit: usize) -> Self {
        Listing { limit: Some(limit), ..self }
    }

    /// Whether a case passes all but the limit.
    pub fn admits(&self, case: &CaseSummary) -> bool {
        self.case.as_ref().is_none_or(|id| *id == case.id)
            && self.name.as_ref().is_none_or(|name| *name == case.name)
            && self.status.is_none_or(|status| status == case.status)
            && !(self.unfinished && case.status.has_ended())
            && self.numbers().contains(&case.number)
    }

    /// The numbers that its cases may have.
    pub fn numbers(&self) -> Range<u64> {
        match self.after {
            None => 0..u64::MAX,
            Some(after) if self.newest_first => 0..after,
            Some(after) => after.saturating_add(1)..u64::MAX,
        }
    }

    /// The listing of the next page, unless this one is the last.
    pub fn following(&self, page: &[CaseSummary]) -> Option<Listing> {
        page.last().filter(|_| self.limit == Some(page.len())).map(|last| self.clone().after(last.number))
    }
}

/// The cases that need a driver, at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Backlog {
    /// Those that are [due](crate::Commit::due) by now or have letters, and that no live process drives. Oldest first.
    pub cases: Vec<CaseSummary>,
    /// The earliest later time at which one is due.
    pub next: Option<Timestamp>,
}

impl Backlog {
    /// These cases now, and perhaps another later.
    pub fn new(cases: Vec<CaseSummary>, next: Option<Timestamp>) -> Self {
        Backlog { cases, next }
    }
}

/// Where a case stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CaseStatus {
    /// Every goal has a plan, and nothing was run.
    Planned,
    /// It has work to do.
    Running,
    /// Only the outside can move it.
    Waiting,
    /// Every goal is achieved.
    Completed,
    /// It has ended with a goal not achieved.
    Failed,
    /// It was ended from outside.
    Cancelled,
}

impl CaseStatus {
    /// Whether nothing more can happen to the case.
    pub fn has_ended(self) -> bool {
        matches!(self, CaseStatus::Completed | CaseStatus::Failed | CaseStatus::Cancelled)
    }

    /// The status as reports and stores spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            CaseStatus::Planned => "planned",
            CaseStatus::Running => "running",
            CaseStatus::Waiting => "waiting",
            CaseStatus::Completed => "completed",
            CaseStatus::Failed => "failed",
            CaseStatus::Cancelled => "cancelled",
        }
    }
}

impl fmt::Display for CaseStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for CaseStatus {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        CaseStatus::deserialize(&serde_json::Value::from(text)).map_err(ParseError::new)
    }
}
