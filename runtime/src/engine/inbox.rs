//! What waits for the outside, across cases.

use planwright_common_spi::Listing;
use planwright_engine_api::{CaseId, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Engine, EngineError};
use crate::{Waiting, WaitingKind};

/// What the unfinished cases of a store wait for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Inbox {
    /// The requests, case by case. [`Waiting::is_for`] picks one person's.
    pub entries: Vec<InboxEntry>,
    /// The cases that could not be read, each with the reason. They hide none of the others.
    pub unreadable: Vec<(CaseId, EngineError)>,
    /// The listing of the next page, if this one's had a limit and reached it.
    pub next: Option<Listing>,
}

/// One request of one case.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct InboxEntry {
    /// The case.
    pub case: CaseId,
    /// The name of its definition.
    pub name: String,
    /// The request.
    #[serde(flatten)]
    pub waiting: Waiting,
    /// Whether its time is up. It expires or goes on as soon as its case is resumed.
    pub overdue: bool,
}

impl Engine {
    /// What the unfinished cases of a listing wait for, but for games' ticks. It replays each, and needs no workers.
    pub async fn inbox(&self, listing: &Listing) -> Result<Inbox, EngineError> {
        let listing = listing.clone().unfinished();
        let cases = self.cases(&listing).await?;
        let mut inbox = Inbox { next: listing.following(&cases), ..Inbox::default() };
        for case in cases {
            match self.load_with_letters(&case.id).await {
                Ok((state, now)) => {
                    let requests = state.waiting().into_iter().filter(|waiting| waiting.kind != WaitingKind::Tick);
                    inbox.entries.extend(requests.map(|waiting| InboxEntry {
                        case: case.id.clone(),
                        name: case.name.clone(),
                        overdue: is_overdue(&waiting, now),
                        waiting,
                    }));
                }
                Err(EngineError::UnknownCase(_)) => {}
                Err(error) => inbox.unreadable.push((case.id, error)),
            }
        }
        Ok(inbox)
    }
}

fn is_overdue(waiting: &Waiting, now: Timestamp) -> bool {
    [waiting.expires, waiting.until].into_iter().flatten().any(|at| at <= now)
}
