//! How an attempt failed, and what may be done about it.

use std::{
    fmt,
    time::{Duration, SystemTime},
};

use planwright_engine_api::{Excess, Period};
use reqwest::{StatusCode, header::HeaderMap};
use serde_json::Value;

use crate::{http, secrets::Secrets};

/// Servers share no code for a prompt that does not fit, and some send it as a 500. These are the words that they use.
const TOO_LONG: [&str; 8] = [
    "context_length_exceeded",
    "context length",
    "context limit",
    "context size",
    "context window",
    "input is too long",
    "maximum model length",
    "prompt is too long",
];

/// It is shown as the rest of a sentence about the server.
pub(super) struct Failure {
    pub(super) remedy: Remedy,
    what: String,
    /// The words of the server, or of the network.
    detail: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Remedy {
    /// Send it again, after as long as the server asks, if it does.
    Retry {
        after: Option<Duration>,
    },
    /// The server is in trouble, and says that another attempt is no use.
    GiveUp,
    /// The server did not take the request, but may take it in another form.
    Rephrase,
    MendKey,
    SayLess,
    MendSettings,
}

const RETRY: Remedy = Remedy::Retry { after: None };

impl Failure {
    /// An answer with a status other than 2xx.
    pub(super) fn refused(status: StatusCode, headers: &HeaderMap, body: &str, now: SystemTime) -> Self {
        let code = status.as_u16();
        let retry = Remedy::Retry { after: http::retry_after(headers, now) };
        let advice = headers.get("x-should-retry").and_then(|advice| advice.to_str().ok()?.parse().ok());
        let remedy = match (code, advice) {
            (_, Some(true)) => retry,
            (401 | 403, _) => Remedy::MendKey,
            (413, _) => Remedy::SayLess,
            (400 | 422 | 500, _) if says_too_long(body) => Remedy::SayLess,
            (400 | 422, _) => Remedy::Rephrase,
            (408 | 409 | 429 | 500..=599, None) => retry,
            (408 | 409 | 429 | 500..=599, Some(false)) => Remedy::GiveUp,
            _ => Remedy::MendSettings,
        };
        let what = match status.canonical_reason() {
            _ if status.is_redirection() => format!("answered {code}, a redirect, which is never followed"),
            Some(reason) => format!("answered {code} {reason}"),
            None => format!("answered {code}"),
        };
        let detail = serde_json::from_str(body).map_or_else(|_| body.to_owned(), |body| message(&body));
        Failure { remedy, what, detail }
    }

    /// An error inside an answer whose status was 200.
    pub(super) fn reported(body: &Value) -> Self {
        let remedy = if says_too_long(&body["error"].to_string()) { Remedy::SayLess } else { RETRY };
        Failure { remedy, what: "reported an error".to_owned(), detail: message(body) }
    }

    pub(super) fn unreachable(cause: String) -> Self {
        Failure { remedy: RETRY, what: "could not be reached".to_owned(), detail: cause }
    }

    pub(super) fn broken(cause: String) -> Self {
        Failure { remedy: RETRY, what: "broke off".to_owned(), detail: cause }
    }

    pub(super) fn timed_out(timeout: Period) -> Self {
        Failure { remedy: RETRY, what: format!("took longer than its `timeout` of {timeout}"), detail: String::new() }
    }

    pub(super) fn unsendable(cause: String) -> Self {
        Failure { remedy: Remedy::MendSettings, what: "cannot be called".to_owned(), detail: cause }
    }

    pub(super) fn nonsense(body: impl ToString) -> Self {
        let what = "sent something that is no reply in its provider's protocol".to_owned();
        Failure { remedy: Remedy::MendSettings, what, detail: body.to_string() }
    }

    pub(super) fn too_large(limit: usize) -> Self {
        let what = format!("sent more than the limit of {} MiB", limit >> 20);
        Failure { remedy: Remedy::MendSettings, what, detail: String::new() }
    }

    pub(super) fn excessive(excess: Excess) -> Self {
        Failure { remedy: Remedy::MendSettings, what: format!("sent JSON that {excess}"), detail: String::new() }
    }

    /// The same failure, fit to be shown.
    pub(super) fn without(self, secrets: &Secrets) -> Self {
        Failure { detail: secrets.quote(&self.detail), ..self }
    }

    pub(super) fn mentions(&self, words: &str) -> bool {
        self.detail.to_lowercase().contains(words)
    }

    pub(super) fn is_about_tools(&self) -> bool {
        ["tools", "tool use", "tool call", "tool choice", "tool_choice"].into_iter().any(|words| self.mentions(words))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.detail.trim_end_matches('.') {
            "" => f.write_str(&self.what),
            detail => write!(f, "{}: {detail}", self.what),
        }
    }
}

fn says_too_long(body: &str) -> bool {
    let body = body.to_lowercase();
    TOO_LONG.iter().any(|words| body.contains(words))
}

/// The message of an error, from wherever its server puts it.
fn message(body: &Value) -> String {
    let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
    let found = places.into_iter().find_map(|place| body.pointer(place)?.as_str());
    found.map_or_else(|| body.to_string(), str::to_owned)
}
