//! Keeps out other web pages, which can reach a loopback port through the audience's own browser.

use axum::{
    extract::Request,
    http::{
        HeaderMap, StatusCode,
        header::{HOST, ORIGIN},
        uri::Authority,
    },
};

pub(super) async fn admit(request: Request) -> Result<Request, (StatusCode, &'static str)> {
    objection(request.headers()).map_or(Ok(request), |reason| Err((StatusCode::FORBIDDEN, reason)))
}

fn objection(headers: &HeaderMap) -> Option<&'static str> {
    // A site that points its own name at 127.0.0.1 is of the same origin, but it still sends that name.
    let Some(host) = headers.get(HOST).and_then(|host| host.to_str().ok()).filter(|host| is_local(host)) else {
        return Some("The manor answers only as 127.0.0.1 or localhost.");
    };
    // A browser names the origin of every POST, so a command that has none comes from no web page.
    let is_foreign = headers.get(ORIGIN).is_some_and(|origin| *origin != format!("http://{host}"));
    is_foreign.then_some("The manor answers only its own page.")
}

/// Any port will do, since a tunnel may forward from another.
fn is_local(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|host| matches!(host.host(), "127.0.0.1" | "localhost"))
}
