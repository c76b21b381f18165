//! A case's events, as server-sent events.
//!
//! Each stream reads the store at its client's pace, and has no queue. So a slow reader holds up nothing but itself.

use std::{convert::Infallible, sync::Arc};

use axum::{
    extract::{FromRequestParts, State},
    http::{StatusCode, request::Parts},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::stream;
use planwright_runtime::{EngineError, Entry, History};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::OwnedSemaphorePermit;

use super::{
    describe::{Api, Described},
    extract::{OfCase, Path, Query},
};
use crate::{
    access::Caller,
    fault::{Code, Fault},
    hub::Hub,
};

const DESCRIPTION: &str = "Each event has its `seq` as its id, and a `Logged` as its data. The last is named `end`; or \
    `fault`, with a `Fault`. A stream that closes with neither is to be opened again with `Last-Event-ID`.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Reach {
    /// How many events to pass over. `Last-Event-ID` goes before it.
    #[serde(default)]
    after: u64,
    /// Whether to go on until the case has ended, or to stop at the last event so far. By default true.
    follow: Option<bool>,
}

pub(super) struct LastEventId(Option<u64>);

/// One event of a case.
#[derive(Serialize, JsonSchema)]
struct Logged {
    #[serde(flatten)]
    entry: Entry,
    /// What happened, in a sentence whose wording may change.
    sentence: String,
}

pub(super) enum Feed {
    Open(Box<Reader>),
    /// The client has had all of a case that has ended. Only this keeps a browser from asking again.
    Spent,
}

pub(super) struct Reader {
    history: History,
    after: u64,
    /// An event that has been read and not sent.
    ahead: Option<Entry>,
    _slot: OwnedSemaphorePermit,
}

pub(super) async fn stream(
    _: Caller,
    State(hub): State<Arc<Hub>>,
    Path(OfCase { case }): Path<OfCase>,
    Query(reach): Query<Reach>,
    LastEventId(last): LastEventId,
) -> Result<Feed, Fault> {
    let (_slot, summary) = (hub.capacity.streams.take()?, hub.summary(&case).await?);
    // The engine that drives the case hears of each commit at once.
    let engine = hub.hosting(&summary.name).unwrap_or(hub.reader());
    let after = last.unwrap_or(reach.after);
    let history = if reach.follow == Some(false) { engine.history(case).await? } else { engine.events(case, after) };
    let mut reader = Reader { history, after, ahead: None, _slot };
    if last.is_some() && summary.status.has_ended() {
        let Some(entry) = reader.next().await? else { return Ok(Feed::Spent) };
        reader.ahead = Some(entry);
    }
    Ok(Feed::Open(Box::new(reader)))
}

impl Reader {
    async fn next(&mut self) -> Result<Option<Entry>, EngineError> {
        if let Some(entry) = self.ahead.take() {
            return Ok(Some(entry));
        }
        loop {
            match self.history.next().await? {
                Some(entry) if entry.seq <= self.after => {}
                next => return Ok(next),
            }
        }
    }

    /// The next event to send, and the reader if more may follow.
    async fn advance(mut self: Box<Self>) -> Option<(Event, Option<Box<Self>>)> {
        let (event, more) = match self.next().await {
            Ok(Some(entry)) => {
                let event = Event::default().id(entry.seq.to_string());
                (event.json_data(Logged { sentence: entry.to_string(), entry }), Some(self))
            }
            Ok(None) => (Event::default().event("end").json_data(json!({})), None),
            Err(EngineError::ShutDown) => return None,
            Err(error) => (Event::default().event("fault").json_data(Fault::from(error)), None),
        };
        Some((event.expect("what was read from JSON can be written as JSON"), more))
    }
}

impl IntoResponse for Feed {
    fn into_response(self) -> Response {
        let Feed::Open(reader) = self else { return StatusCode::NO_CONTENT.into_response() };
        let events = stream::unfold(Some(reader), |reader| async {
            let (event, more) = reader?.advance().await?;
            Some((Ok::<_, Infallible>(event), more))
        });
        // The header keeps nginx from holding events back.
        ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response()
    }
}

impl<S: Sync> FromRequestParts<S> for LastEventId {
    type Rejection = Fault;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Fault> {
        let Some(header) = request.headers.get("last-event-id") else { return Ok(LastEventId(None)) };
        let seq = header.to_str().ok().and_then(|seq| seq.parse().ok());
        seq.map(|seq| LastEventId(Some(seq))).ok_or_else(|| Code::Malformed.because("`Last-Event-ID` is not a number"))
    }
}

impl Described for LastEventId {
    fn describe(api: &mut Api) {
        let (description, schema) = ("The `seq` of the last event that was received.", api.schema::<u64>());
        api.parameter(json!({ "name": "Last-Event-ID", "in": "header", "description": description, "schema": schema }));
    }
}

impl Described for Feed {
    fn describe(api: &mut Api) {
        // OpenAPI 3.1 has no word for the items of a stream.
        let content = json!({ "text/event-stream": { "x-data": api.schema::<Logged>() } });
        api.response("200", DESCRIPTION, content);
        api.response("204", "The case has ended, and `Last-Event-ID` is its last event.", json!({}));
    }
}
