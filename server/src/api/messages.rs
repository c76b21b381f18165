//! What people and programs say to a case.

use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use planwright_runtime::{
    AgentName, Answer, Cancel, CaseId, Delivery, EngineError, ExternalSignal, Message, Reply, RequestId, Say,
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{
    describe::{Api, Described},
    extract::{Body, OfCase, Path},
};
use crate::{
    access::Caller,
    fault::{Code, Fault},
    hub::Hub,
};

/// A message for an agent.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Words {
    /// What is said.
    text: String,
    /// To whom. By default the only agent, or else `default`.
    agent: Option<AgentName>,
    /// Makes it safe to send again: a case takes one message for each key.
    key: Option<String>,
}

/// An event in the world.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Signal {
    /// The `event` of a `wait` worker. A signal that comes early is kept.
    name: String,
    /// The output of the step that takes it.
    #[serde(default)]
    data: Value,
    /// Makes it safe to send again: a case takes one signal of a name for each key.
    key: Option<String>,
}

/// Who says so, and why.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Attribution {
    /// With a token, it can only be that token's name, which is recorded in any case.
    by: Option<String>,
    /// For the record.
    reason: Option<String>,
}

/// Exactly one of `output`, `retry` and `fail`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("oneOf" = [{ "required": ["output"] }, { "required": ["retry"] }, { "required": ["fail"] }]))]
pub(super) struct Settlement {
    /// The answer to a task. Of a step in doubt: it happened, with this output.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    output: Option<Value>,
    /// The step in doubt did not happen: run it again, under the same idempotency key.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(extend("const" = true))]
    retry: Option<bool>,
    /// Decline a task, or count a step in doubt as failed.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(extend("const" = true))]
    fail: Option<bool>,
    /// With a token, it can only be that token's name, which is recorded in any case.
    by: Option<String>,
    /// For the record.
    reason: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct OfRequest {
    /// The id of the case.
    case: CaseId,
    /// The request, as the report's `waiting` and the inbox list it.
    request: RequestId,
}

/// A message that is stored. The case's events tell what comes of it.
#[derive(Serialize, JsonSchema)]
pub(super) struct Receipt {
    /// The case that has it.
    case: CaseId,
}

pub(super) async fn say(
    _: Caller,
    State(hub): State<Arc<Hub>>,
    Path(OfCase { case }): Path<OfCase>,
    Body(words): Body<Words>,
) -> Result<Receipt, Fault> {
    send(&hub, case, Say::from(words).into()).await
}

pub(super) async fn signal(
    _: Caller,
    State(hub): State<Arc<Hub>>,
    Path(OfCase { case }): Path<OfCase>,
    Body(Signal { name, data, key }): Body<Signal>,
) -> Result<Receipt, Fault> {
    send(&hub, case, key.into_iter().fold(ExternalSignal::new(name).data(data), ExternalSignal::key).into()).await
}

pub(super) async fn cancel(
    caller: Caller,
    State(hub): State<Arc<Hub>>,
    Path(OfCase { case }): Path<OfCase>,
    Body(Attribution { by, reason }): Body<Attribution>,
) -> Result<Receipt, Fault> {
    let mut cancel = Cancel::new();
    (cancel.by, cancel.reason) = (caller.author(by)?, reason);
    send(&hub, case, cancel.into()).await
}

macro_rules! answers {
    ($($verb:ident => $reply:expr),+) => {$(
        pub(super) async fn $verb(
            caller: Caller,
            State(hub): State<Arc<Hub>>,
            Path(request): Path<OfRequest>,
            Body(attribution): Body<Attribution>,
        ) -> Result<Receipt, Fault> {
            answer(&hub, caller, request, $reply, attribution).await
        }
    )+};
}

answers!(approve => Reply::Approve, reject => Reply::Reject, claim => Reply::Claim, release => Reply::Release);

pub(super) async fn settle(
    caller: Caller,
    State(hub): State<Arc<Hub>>,
    Path(request): Path<OfRequest>,
    Body(Settlement { output, retry, fail, by, reason }): Body<Settlement>,
) -> Result<Receipt, Fault> {
    let reply = match (output, retry, fail) {
        (Some(output), None, None) => Reply::Output(output),
        (None, Some(true), None) => Reply::Retry,
        (None, None, Some(true)) => Reply::Fail,
        _ => {
            return Err(
                Code::Malformed.because(r#"give exactly one of `"output"`, `"retry": true` and `"fail": true`"#)
            );
        }
    };
    answer(&hub, caller, request, reply, Attribution { by, reason }).await
}

async fn answer(
    hub: &Hub,
    caller: Caller,
    OfRequest { case, request }: OfRequest,
    reply: Reply,
    Attribution { by, reason }: Attribution,
) -> Result<Receipt, Fault> {
    let mut answer = Answer::new(request, reply);
    (answer.by, answer.reason) = (caller.author(by)?, reason);
    send(hub, case, answer.into()).await
}

async fn send(hub: &Hub, case: CaseId, message: Message) -> Result<Receipt, Fault> {
    match hub.driver_of(&case).await?.send(&case, message).await {
        Ok(Delivery::Unstaffed(problems)) => {
            tracing::warn!(%case, error = %EngineError::Invalid(problems), "a message is stored, and the case cannot go on here");
            Ok(Receipt { case })
        }
        // While the server drains, a message is stored for the next one.
        Ok(_) | Err(EngineError::ShutDown) => Ok(Receipt { case }),
        Err(error) => Err(error.into()),
    }
}

/// Keeps a value of null apart from no value.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

impl From<Words> for Say {
    fn from(Words { text, agent, key }: Words) -> Self {
        let mut say = Say::new(text);
        (say.agent, say.key) = (agent, key);
        say
    }
}

impl IntoResponse for Receipt {
    fn into_response(self) -> Response {
        (StatusCode::ACCEPTED, Json(self)).into_response()
    }
}

impl Described for Receipt {
    fn describe(api: &mut Api) {
        api.json::<Receipt>("202", "It is stored, and will be followed even after a crash.");
    }
}
