//! The client of every adapter that speaks HTTP, and the URLs that it takes.

#[cfg(any(feature = "models", feature = "otlp"))]
mod remote;
#[cfg(any(feature = "http", feature = "models"))]
mod response;

use std::net::IpAddr;

use planwright_common_spi::BoxError;
use reqwest::{Client, Url, redirect, retry};
use rustls::RootCertStore;
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::sync::OnceCell;

use crate::network::{self, root_cause};
#[cfg(any(feature = "models", feature = "otlp"))]
pub(crate) use remote::Remote;
#[cfg(any(feature = "http", feature = "models"))]
pub(crate) use response::{Body, BodyError, cause, excerpt, retry_after};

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
            built.map_err(|error| error.to_string())?.map_err(|error| root_cause(&*error).to_string())
        };
        self.0[usize::from(secure)][usize::from(local)].get_or_try_init(build).await
    }
}

fn build_client(secure: bool, local: bool) -> Result<Client, BoxError> {
    let tls = network::tls()?;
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

/// A URL without its user, password and query.
pub(crate) fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_loopback() {
        let is = |host| is_loopback(&parse_url(&format!("http://{host}:1/v1")).unwrap());
        assert!(["127.0.0.1", "127.9.9.9", "[::1]", "[::ffff:127.0.0.1]", "LOCALHOST", "0.0.0.0"].into_iter().all(is));
        assert!(!["192.0.2.1", "localhost.example", "127.0.0.1.example"].into_iter().any(is));
    }
}
