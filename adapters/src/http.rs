//! What every adapter that speaks HTTP needs: a client, bounded bodies, `Retry-After`, and errors with no secrets.

use std::{
    error::Error,
    fmt,
    net::IpAddr,
    sync::Arc,
    time::{Duration, SystemTime},
};

use percent_encoding::percent_decode_str;
use reqwest::{
    Client, Request, Response, Url,
    header::{AUTHORIZATION, HeaderMap, RETRY_AFTER},
    redirect, retry,
};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::sync::OnceCell;

pub(crate) use crate::secrets::Secrets;

/// Clients that never retry, and follow no redirect, since one could carry a key to another host.
///
/// There is one for each way to connect, built when it is first needed: with TLS or without, by proxy or not.
#[derive(Default)]
pub(crate) struct Clients([[OnceCell<Client>; 2]; 2]);

impl Clients {
    pub(crate) async fn reaching(&self, url: &Url) -> Result<&Client, String> {
        let (secure, local) = (url.scheme() == "https", is_loopback(url));
        let build = || async {
            // Reading the platform's certificates blocks.
            let built = tokio::task::spawn_blocking(move || build_client(secure, local)).await;
            built.map_err(|error| error.to_string())?.map_err(|error| root_cause(&*error))
        };
        self.0[usize::from(secure)][usize::from(local)].get_or_try_init(build).await
    }
}

/// A URL, and the client that reaches it. It is shown without its user, password and query.
pub(crate) struct Remote {
    url: Url,
    clients: Clients,
}

impl Remote {
    /// Costs nothing: the client is built when it is first needed.
    pub(crate) fn new(url: Url) -> Self {
        Remote { url, clients: Clients::default() }
    }

    pub(crate) fn url(&self) -> &Url {
        &self.url
    }

    pub(crate) async fn client(&self) -> Result<&Client, String> {
        self.clients.reaching(&self.url).await
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }
}

fn build_client(secure: bool, local: bool) -> Result<Client, Box<dyn Error + Send + Sync>> {
    // The provider is this client's alone: the process-wide default is the application's to choose.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc takes minutes to build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let tls = if secure { tls.with_platform_verifier()? } else { tls.with_root_certificates(RootCertStore::empty()) };
    let builder = Client::builder()
        .tls_backend_preconfigured(tls.with_no_client_auth())
        .user_agent(concat!("planwright/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .retry(retry::never());
    Ok(if local { builder.no_proxy() } else { builder }.build()?)
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

/// Reads an `http` or `https` URL. The error does not repeat the text, which may hold a password.
pub(crate) fn parse_url(text: &str) -> Result<Url, String> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Err(error) if text.contains("://") => Err(format!("`url` is not a URL: {error}")),
        _ => Err("`url` must begin with `http://` or `https://`".to_owned()),
    }
}

/// A response's body, read up to a bound.
pub(crate) struct Body {
    response: Response,
    room: usize,
}

/// Why a body could not be read to its end.
pub(crate) enum BodyError {
    Broken(reqwest::Error),
    TooLarge,
}

impl Body {
    pub(crate) fn new(response: Response, most_bytes: usize) -> Self {
        Body { response, room: most_bytes }
    }

    /// The bytes that arrive next, or none at the end.
    pub(crate) async fn next(&mut self) -> Result<Option<Vec<u8>>, BodyError> {
        let Some(bytes) = self.response.chunk().await.map_err(BodyError::Broken)? else { return Ok(None) };
        self.room = self.room.checked_sub(bytes.len()).ok_or(BodyError::TooLarge)?;
        Ok(Some(bytes.into()))
    }

    pub(crate) async fn whole(mut self) -> Result<Vec<u8>, BodyError> {
        let mut whole = Vec::new();
        while let Some(bytes) = self.next().await? {
            whole.extend(bytes);
        }
        Ok(whole)
    }
}

/// How long a server asks to be left alone: by `retry-after-ms`, or else `retry-after` in seconds or as a date.
pub(crate) fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let span = |name, unit: f64| {
        let number = header(name)?.parse().ok().filter(|number: &f64| *number >= 0.0)?;
        Some(Duration::try_from_secs_f64(number * unit).unwrap_or(Duration::MAX))
    };
    span("retry-after-ms", 0.001).or_else(|| span(RETRY_AFTER.as_str(), 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(header(RETRY_AFTER.as_str())?).ok()?;
        Some(date.duration_since(now).unwrap_or_default())
    })
}

/// What a transport error comes down to, such as a refused connection. It leaves out the URL.
pub(crate) fn cause(error: reqwest::Error) -> String {
    root_cause(&error.without_url())
}

pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

impl Secrets {
    /// The password and the query of `url`, as written and decoded, and the credentials in the request's headers.
    pub(crate) fn of(url: &Url, request: &Request) -> Self {
        let values = url.query().into_iter().flat_map(|query| query.split('&'));
        let written = values.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value)).chain(url.password());
        let in_url = written.flat_map(|text| [text.to_owned(), percent_decode_str(text).decode_utf8_lossy().into()]);
        let sensitive = request.headers().iter().filter(|(_, value)| value.is_sensitive());
        let in_headers = sensitive.map(|(name, value)| {
            let value = String::from_utf8_lossy(value.as_bytes());
            let after_scheme = value.split_once(' ').filter(|_| name == AUTHORIZATION);
            after_scheme.map_or(&*value, |(_, credentials)| credentials).to_owned()
        });
        in_url.chain(in_headers).collect()
    }

    /// A server's words, fit for an error and with no secret.
    pub(crate) fn quote(&self, text: &str) -> String {
        const CONSIDERED: usize = 64 << 10;
        match text.split_at(text.floor_char_boundary(CONSIDERED)) {
            (whole, "") => excerpt(&self.hide(whole)),
            (start, _) => excerpt(&self.hide(&format!("{start}…"))),
        }
    }
}

/// The beginning of a server's words, on one short line.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 500;
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line = words.take(LONGEST).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_read_in_each_form() {
        let now = httpdate::parse_http_date("Sun, 06 Nov 1994 08:49:37 GMT").unwrap();
        let wait = |headers: &[(&str, &str)]| {
            let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            retry_after(&headers.collect(), now)
        };
        assert_eq!(wait(&[("retry-after", "1.5")]), Some(Duration::from_millis(1500)));
        assert_eq!(wait(&[("retry-after", "9"), ("retry-after-ms", "250")]), Some(Duration::from_millis(250)));
        assert_eq!(wait(&[("retry-after", "Sun, 06 Nov 1994 08:50:07 GMT")]), Some(Duration::from_secs(30)));
        assert_eq!(wait(&[("retry-after", "Sun, 06 Nov 1994 08:00:00 GMT")]), Some(Duration::ZERO));
        assert_eq!(wait(&[("retry-after", "1e99")]), Some(Duration::MAX));
        for nonsense in ["-1", "NaN", "soon", ""] {
            assert_eq!(wait(&[("retry-after", nonsense)]), None);
        }
    }

    #[test]
    fn only_this_machine_is_loopback() {
        let is = |host| is_loopback(&parse_url(&format!("http://{host}:1/v1")).unwrap());
        assert!(["127.0.0.1", "127.9.9.9", "[::1]", "[::ffff:127.0.0.1]", "LOCALHOST", "0.0.0.0"].into_iter().all(is));
        assert!(!["192.0.2.1", "localhost.example", "127.0.0.1.example"].into_iter().any(is));
    }
}
