//! Why a request was not followed.

use axum::{
    Json,
    http::{
        Method, StatusCode, Uri,
        header::{RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{AppendHeaders, IntoResponse, Response},
};
use planwright_runtime::{EngineError, JournalError, Refusal};
use schemars::JsonSchema;
use serde::Serialize;

/// Why a request was not followed.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Fault {
    /// For programs. More may be added.
    code: Code,
    /// For people.
    reason: String,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Code {
    /// 400: the path, the query, a header or the body cannot be read.
    Malformed,
    /// 401: the token is missing or wrong.
    Unauthenticated,
    /// 403: the server does not answer to that name.
    ForeignHost,
    /// 403: it comes from another web page.
    ForeignOrigin,
    /// 403: the answer is somebody else's to give.
    NotEntitled,
    /// 404: there is no such route, definition, case, event, step or request.
    NotFound,
    /// 405: the route does not take that method.
    WrongMethod,
    /// 408: the body came too slowly.
    TooSlow,
    /// 409: the case, as it stands, cannot follow it.
    Conflict,
    /// 409: the case is of a definition that this server does not host.
    NotHosted,
    /// 413: the body is too large.
    TooLarge,
    /// 415: the body is not JSON.
    NotJson,
    /// 422: a value is of the right type, and cannot be used.
    Unfit,
    /// 429: the server is at one of its limits. Send it again after `Retry-After`.
    Overloaded,
    /// 500: the case's journal is damaged or too new, or the server has a bug.
    Internal,
    /// 503: the store is failing, or the server is draining. Send it again after `Retry-After`.
    Unavailable,
}

impl Code {
    pub(crate) fn because(self, reason: impl ToString) -> Fault {
        Fault { code: self, reason: reason.to_string() }
    }

    fn status(self) -> StatusCode {
        match self {
            Code::Malformed => StatusCode::BAD_REQUEST,
            Code::Unauthenticated => StatusCode::UNAUTHORIZED,
            Code::ForeignHost | Code::ForeignOrigin | Code::NotEntitled => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Code::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Code::Conflict | Code::NotHosted => StatusCode::CONFLICT,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::NotJson => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Code::Unfit => StatusCode::UNPROCESSABLE_ENTITY,
            Code::Overloaded => StatusCode::TOO_MANY_REQUESTS,
            Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

impl From<EngineError> for Fault {
    fn from(error: EngineError) -> Self {
        let code = match &error {
            EngineError::UnknownCase(_)
            | EngineError::UnknownEvent { .. }
            | EngineError::UnknownStep { .. }
            | EngineError::Refused(Refusal::UnknownRequest(_) | Refusal::UnknownAgent(_)) => Code::NotFound,
            EngineError::Invalid(_)
            | EngineError::InvalidId(_)
            | EngineError::Refused(Refusal::UnusableOutput(_) | Refusal::Empty) => Code::Unfit,
            EngineError::Refused(Refusal::NotEntitled { .. } | Refusal::Nameless(_)) => Code::NotEntitled,
            EngineError::Refused(_) => Code::Conflict,
            EngineError::ShutDown | EngineError::Store(JournalError::Unavailable(_) | JournalError::Busy(_)) => {
                Code::Unavailable
            }
            _ => {
                tracing::error!(%error, "a request has failed");
                Code::Internal
            }
        };
        code.because(error)
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let advice = match self.code {
            Code::Unauthenticated => Some((WWW_AUTHENTICATE, "Bearer")),
            Code::Overloaded | Code::Unavailable => Some((RETRY_AFTER, "1")),
            _ => None,
        };
        (self.code.status(), AppendHeaders(advice), Json(self)).into_response()
    }
}

pub(crate) async fn no_route(uri: Uri) -> Fault {
    Code::NotFound.because(format!("there is nothing at `{}`; `/openapi.json` lists the routes", uri.path()))
}

pub(crate) async fn no_method(method: Method, uri: Uri) -> Fault {
    Code::WrongMethod.because(format!("`{}` does not take {method}", uri.path()))
}
