//! A server on streamable HTTP.

use planwright_common_spi::WorkError;
use planwright_engine_api::Template;
use reqwest::Client;
use rmcp::{
    service::ClientInitializeError,
    transport::{
        DynamicTransportError, StreamableHttpClientTransport,
        streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError},
    },
};

use super::settings::Settings;
use crate::{
    http::{Clients, excerpt},
    network::root_cause,
    workers::address::Address,
};

/// High enough that `limits.parallel` is what bounds the calls.
const MOST_CALLS: usize = 1024;

pub(super) async fn transport(
    settings: &Settings,
    url: &Template,
    clients: &Clients,
) -> Result<StreamableHttpClientTransport<Client>, WorkError> {
    let address = Address::new(url, &settings.spec.headers).map_err(WorkError::Failed)?;
    let (url, headers) = (address.url(&settings.scope())?, address.headers(&settings.scope())?);
    let client = clients.reaching(&url).await.map_err(WorkError::Failed)?;
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
        .custom_headers(headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect())
        .max_concurrent_requests(MOST_CALLS);
    Ok(StreamableHttpClientTransport::with_client(client.clone(), config))
}

/// Sorts the error of a request as the `http` worker would.
pub(super) fn explain(settings: &Settings, error: &DynamicTransportError) -> WorkError {
    use StreamableHttpError as Http;
    let say = |what: &str, why: &dyn ToString| settings.say(format_args!("{what}: {}", excerpt(&why.to_string())));
    match error.error.downcast_ref::<Http<reqwest::Error>>() {
        Some(Http::Client(error)) if error.is_connect() => {
            WorkError::try_again(say("cannot be reached", &root_cause(error)))
        }
        Some(Http::Client(error)) => {
            // The error itself shows the URL.
            let cause = std::error::Error::source(error)
                .map_or("no cause is known".to_owned(), |it| root_cause(it).to_string());
            WorkError::Unknown(say("lost its connection", &cause))
        }
        Some(Http::HttpStatus(http)) => match http.status {
            status @ (429 | 503) => WorkError::try_again(settings.say(format_args!("answered HTTP {status}"))),
            status => WorkError::Unknown(settings.say(format_args!("answered HTTP {status}"))),
        },
        Some(Http::AuthRequired(_) | Http::InsufficientScope(_)) => {
            WorkError::Failed(settings.say("refused access; give it a valid `Authorization` under `headers`"))
        }
        // rmcp has no variant for these statuses.
        Some(Http::UnexpectedServerResponse(words)) if words.starts_with("HTTP 3") || words.starts_with("HTTP 4") => {
            WorkError::Failed(settings.say(format_args!("answered {}", excerpt(words).trim_end_matches(':'))))
        }
        Some(error @ Http::ReservedHeaderConflict(_)) => WorkError::Failed(say("has a header that MCP sets", error)),
        _ => WorkError::Unknown(say("gave no usable answer", &error.error)),
    }
}

/// A handshake changes nothing, so its outcome is never in doubt.
pub(super) fn explain_start(settings: &Settings, error: &ClientInitializeError) -> WorkError {
    match error {
        ClientInitializeError::TransportError { error, .. } => match explain(settings, error) {
            WorkError::Unknown(reason) => WorkError::try_again(reason),
            certain => certain,
        },
        _ => WorkError::Failed(settings.say(format_args!("failed its handshake: {}", excerpt(&error.to_string())))),
    }
}
