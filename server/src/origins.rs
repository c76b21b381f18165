//! Keeps out other web pages, which can reach a loopback port through their visitor's own browser.

use std::{net::IpAddr, sync::Arc};

use axum::{
    Router,
    extract::{Request, State},
    http::{
        Uri,
        header::{HOST, ORIGIN},
        uri::Authority,
    },
    middleware::map_request_with_state,
};

use crate::{
    ServerError,
    fault::{Code, Fault},
};

/// The names under which a server answers. By default those of loopback.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origins {
    names: Arc<[Authority]>,
    any_address: bool,
}

impl Origins {
    pub(crate) fn new(names: Vec<String>, any_address: bool) -> Result<Self, ServerError> {
        let read = |name: String| {
            let is_plain = !name.contains(['*', '@']);
            name.parse().ok().filter(|_| is_plain).ok_or(ServerError::BadHost(name))
        };
        Ok(Origins { names: names.into_iter().map(read).collect::<Result<_, _>>()?, any_address })
    }

    pub(crate) fn guard<S: Clone + Send + Sync + 'static>(&self, router: Router<S>) -> Router<S> {
        router.layer(map_request_with_state(self.clone(), admit))
    }

    /// Any port will do, since a tunnel may forward from another.
    fn is_ours(&self, host: &Authority) -> bool {
        self.names.iter().any(|name| name.host().eq_ignore_ascii_case(host.host()))
            || match host.host().trim_matches(['[', ']']).parse::<IpAddr>() {
                Ok(address) => self.any_address || address.to_canonical().is_loopback(),
                Err(_) => host.host().eq_ignore_ascii_case("localhost"),
            }
    }
}

async fn admit(State(origins): State<Origins>, request: Request) -> Result<Request, Fault> {
    // A site that points its own name at 127.0.0.1 is of the same origin, but it still sends that name.
    let host = match request.headers().get(HOST) {
        Some(header) => Authority::try_from(header.as_bytes()).ok(),
        None => request.uri().authority().cloned(),
    };
    let Some(host) = host.filter(|host| origins.is_ours(host)) else {
        return Err(
            Code::ForeignHost.because("the server does not answer to this `Host`, unless it is told to allow it")
        );
    };
    // A browser names the origin of every POST, so one that has none comes from no web page.
    let Some(origin) = request.headers().get(ORIGIN) else { return Ok(request) };
    let page = Uri::try_from(origin.as_bytes()).ok().filter(|origin| origin.scheme().is_some());
    // A proxy may have put its own idea of the host in place of the browser's.
    match page.as_ref().and_then(Uri::authority).is_some_and(|page| *page == host || origins.names.contains(page)) {
        true => Ok(request),
        false => Err(Code::ForeignOrigin.because(format!(
            "the `Origin` {origin:?} is neither the `Host` `{host}` nor one that the server is told to allow"
        ))),
    }
}
