//! The parts of a request, read strictly, with a reason in JSON for what cannot be read.

use std::time::Duration;

use axum::{
    extract::{self, FromRequest, FromRequestParts, Request},
    http::{header::CONTENT_TYPE, request::Parts},
};
use futures_util::StreamExt;
use planwright_runtime::{CaseId, Excess};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};

use super::describe::{Api, Described};
use crate::fault::{Code, Fault};

const LARGEST_BODY: usize = 1 << 20;
/// A client that dawdles holds a slot no longer than this.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Path<T>(pub(super) T);

pub(super) struct Query<T>(pub(super) T);

/// A JSON object. An empty body counts as an empty one.
pub(super) struct Body<T>(pub(super) T);

#[derive(Deserialize, JsonSchema)]
pub(super) struct OfCase {
    /// The id of the case.
    pub(super) case: CaseId,
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Fault;

    async fn from_request_parts(request: &mut Parts, state: &S) -> Result<Self, Fault> {
        let path = extract::Path::from_request_parts(request, state).await;
        path.map(|path| Path(path.0)).map_err(|error| Code::Malformed.because(error.body_text()))
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Fault;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Fault> {
        let query = extract::Query::try_from_uri(&request.uri);
        query.map(|query| Query(query.0)).map_err(|error| Code::Malformed.because(error.body_text()))
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Body<T> {
    type Rejection = Fault;

    async fn from_request(request: Request, _: &S) -> Result<Self, Fault> {
        let kind = request.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()?.split(';').next());
        let is_json = kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case("application/json"));
        let slow = |_| Code::TooSlow.because(format!("the body took longer than {PATIENCE:?}"));
        let bytes = tokio::time::timeout(PATIENCE, read(request)).await.map_err(slow)??;
        let text = match str::from_utf8(&bytes).map(|text| text.trim_start_matches('\u{feff}').trim()) {
            Ok("") => "{}",
            _ if !is_json => return Err(Code::NotJson.because("send the body as `Content-Type: application/json`")),
            Err(error) => return Err(Code::Malformed.because(format!("the body is not UTF-8: {error}"))),
            // Serde would take a list for the fields in their order.
            Ok(text) if !text.starts_with('{') => return Err(Code::Malformed.because("the body is not a JSON object")),
            Ok(text) => text,
        };
        if let Some(excess) = Excess::of_json(text) {
            return Err(Code::TooLarge.because(format!("the body {excess}")));
        }
        serde_json::from_str(text).map(Body).map_err(|error| Code::Malformed.because(format!("in the body: {error}")))
    }
}

async fn read(request: Request) -> Result<Vec<u8>, Fault> {
    let (mut chunks, mut bytes) = (request.into_body().into_data_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        bytes.extend(chunk.map_err(|error| Code::Malformed.because(format!("the body broke off: {error}")))?);
        if bytes.len() > LARGEST_BODY {
            return Err(Code::TooLarge.because(format!("the body is over the limit of {} MiB", LARGEST_BODY >> 20)));
        }
    }
    Ok(bytes)
}

impl<T: JsonSchema> Described for Path<T> {
    fn describe(api: &mut Api) {
        api.parameters::<T>("path");
    }
}

impl<T: JsonSchema> Described for Query<T> {
    fn describe(api: &mut Api) {
        api.parameters::<T>("query");
    }
}

impl<T: JsonSchema> Described for Body<T> {
    fn describe(api: &mut Api) {
        api.body::<T>();
    }
}
