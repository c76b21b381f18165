//! What waits, across cases.

use std::sync::Arc;

use axum::{Json, extract::State};
use planwright_runtime::{CaseId, Inbox, InboxEntry, Listing};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{cases::PageSize, extract::Query};
use crate::{access::Caller, fault::Fault, hub::Hub};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Filter {
    /// Only what this person could answer now.
    #[serde(rename = "for")]
    person: Option<String>,
    /// Only the cases of this definition.
    definition: Option<String>,
    /// The `next` of the page before.
    after: Option<u64>,
    /// How many unfinished cases a page covers. By default 100.
    #[serde(default)]
    limit: PageSize,
}

/// What some of the unfinished cases wait for, those of the oldest first.
#[derive(Serialize, JsonSchema)]
pub(super) struct InboxPage {
    entries: Vec<InboxEntry>,
    /// The cases whose journals could not be read.
    unreadable: Vec<CaseId>,
    /// The `after` of the next page, which may follow an empty one. With none, this is the last.
    next: Option<u64>,
}

pub(super) async fn list(
    _: Caller,
    State(hub): State<Arc<Hub>>,
    Query(filter): Query<Filter>,
) -> Result<Json<InboxPage>, Fault> {
    let mut listing = Listing::all().limit(filter.limit.0);
    (listing.name, listing.after) = (filter.definition, filter.after);
    let Inbox { mut entries, unreadable, next, .. } = hub.reader().inbox(&listing).await?;
    let is_theirs = |entry: &InboxEntry| filter.person.as_ref().is_none_or(|person| entry.waiting.is_for(person));
    entries.retain(|entry| hub.hosting(&entry.name).is_some() && is_theirs(entry));
    let unreadable = unreadable.into_iter().map(|(case, _)| case).collect();
    Ok(Json(InboxPage { entries, unreadable, next: next.and_then(|next| next.after) }))
}
