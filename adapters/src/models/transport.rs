//! One attempt: a body is posted, and what comes back is read.

use std::time::SystemTime;

use planwright_common_spi::{Chunk, Listener, ModelRequest};
use planwright_engine_api::Period;
use reqwest::{
    Response,
    header::{CONTENT_TYPE, HeaderMap},
};
use serde_json::Value;

use super::{
    draft::Draft,
    endpoint::Endpoint,
    failure::Failure,
    protocol::{self, Flow, Protocol},
    sse::Events,
};
use crate::{
    http::{self, Body, BodyError},
    secrets::Secrets,
};

/// A stream spends some 300 bytes on each token, so this leaves room for the longest replies that models write.
const LARGEST_REPLY: usize = 64 << 20;
const LARGEST_ERROR: usize = 1 << 20;

/// The failure holds no secret, and whatever the listener heard of a failed attempt has been retracted.
pub(super) async fn attempt(
    endpoint: &Endpoint,
    headers: &HeaderMap,
    body: &Value,
    request: &ModelRequest,
    timeout: Period,
) -> Result<Draft, Failure> {
    let mut relay = Relay { listener: request.listener.as_ref(), text: 0, reasoning: 0 };
    let sent = exchange(endpoint, headers, body, timeout, |answer| receive(endpoint.protocol, answer, &mut relay));
    sent.await.inspect_err(|_| relay.retract())
}

/// An attempt whose answer is one JSON value. The failure holds no secret, even if it is that of `read`.
pub(super) async fn fetch<T>(
    endpoint: &Endpoint,
    headers: &HeaderMap,
    body: &Value,
    timeout: Period,
    read: impl FnOnce(&Value) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let read = |response| async move { read(&whole(Body::new(response, LARGEST_REPLY)).await?) };
    exchange(endpoint, headers, body, timeout, read).await
}

/// Posts a body, and has `read` take an answer whose status is 2xx.
async fn exchange<T, F: Future<Output = Result<T, Failure>>>(
    endpoint: &Endpoint,
    headers: &HeaderMap,
    body: &Value,
    timeout: Period,
    read: impl FnOnce(Response) -> F,
) -> Result<T, Failure> {
    let url = endpoint.remote.url();
    let client = endpoint.remote.client().await.map_err(Failure::unsendable)?;
    let post = client.post(url.clone()).headers(headers.clone()).body(body.to_string()).build();
    let post = post.map_err(|error| Failure::unsendable(http::cause(error)))?;
    let secrets = Secrets::of(url, &post);

    let answer = async {
        let response = client.execute(post).await?;
        if response.status().is_success() { read(response).await } else { Err(refusal(response).await) }
    };
    let outcome = tokio::time::timeout(timeout.duration(), answer).await;
    outcome.unwrap_or_else(|_| Err(Failure::timed_out(timeout))).map_err(|failure| failure.without(&secrets))
}

async fn refusal(response: Response) -> Failure {
    let (status, headers) = (response.status(), response.headers().clone());
    // The status says enough, if the body cannot be had.
    let body = Body::new(response, LARGEST_ERROR).whole().await.unwrap_or_default();
    Failure::refused(status, &headers, &String::from_utf8_lossy(&body), SystemTime::now())
}

async fn whole(body: Body) -> Result<Value, Failure> {
    protocol::parse(&String::from_utf8_lossy(&body.whole().await?))
}

async fn receive(protocol: &dyn Protocol, response: Response, relay: &mut Relay<'_>) -> Result<Draft, Failure> {
    // Some servers stream unasked, and some do not when asked.
    let kind = response.headers().get(CONTENT_TYPE);
    let streamed = kind.is_some_and(|kind| kind.as_bytes().to_ascii_lowercase().starts_with(b"text/event-stream"));
    let body = Body::new(response, LARGEST_REPLY);
    if streamed {
        return receive_stream(protocol, body, relay).await;
    }
    let mut draft = Draft::default();
    protocol.read_reply(&whole(body).await?, &mut draft)?;
    relay.catch_up(&draft);
    Ok(draft)
}

async fn receive_stream(protocol: &dyn Protocol, mut body: Body, relay: &mut Relay<'_>) -> Result<Draft, Failure> {
    let (mut events, mut draft) = (Events::default(), Draft::default());
    while let Some(bytes) = body.next().await? {
        for data in events.feed(&bytes) {
            if protocol.read_event(&data, &mut draft)? == Flow::Done {
                return Ok(draft);
            }
            relay.catch_up(&draft);
        }
    }
    // Not every server sends the closing event, but a reply that has not said why it ended is not whole.
    match draft.stop {
        Some(_) => Ok(draft),
        None => Err(Failure::broken("the stream ended before the reply did".to_owned())),
    }
}

/// Tells a listener what a draft has gained, by keeping count of the bytes that it has heard.
struct Relay<'a> {
    listener: Option<&'a Listener>,
    text: usize,
    reasoning: usize,
}

impl Relay<'_> {
    fn catch_up(&mut self, draft: &Draft) {
        let Some(listener) = self.listener else { return };
        if let Some(more) = unheard(&draft.reasoning, &mut self.reasoning) {
            listener.hear(Chunk::Reasoning(more));
        }
        if let Some(more) = unheard(&draft.text, &mut self.text) {
            listener.hear(Chunk::Text(more));
        }
    }

    fn retract(&self) {
        if let Some(listener) = self.listener.filter(|_| self.text + self.reasoning > 0) {
            listener.hear(Chunk::Retracted);
        }
    }
}

fn unheard<'a>(all: &'a str, heard: &mut usize) -> Option<&'a str> {
    all.get(std::mem::replace(heard, all.len())..).filter(|more| !more.is_empty())
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_connect() { Failure::unreachable(http::cause(error)) } else { Failure::broken(http::cause(error)) }
    }
}

impl From<BodyError> for Failure {
    fn from(error: BodyError) -> Self {
        match error {
            BodyError::Broken(error) => error.into(),
            BodyError::TooLarge => Failure::too_large(LARGEST_REPLY),
        }
    }
}
