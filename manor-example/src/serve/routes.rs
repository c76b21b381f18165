//! What is served: the page's files, the feed and the controls.

use axum::{
    Json, Router,
    extract::State,
    http::{
        StatusCode,
        header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE},
    },
    middleware::map_request,
    response::{IntoResponse, Sse, sse::KeepAlive},
    routing::{get, post},
};

use super::{Stage, controls::Command, feed, guard};

const HTML: &str = "text/html; charset=utf-8";

/// The path, type and content of each file.
const FILES: &[(&str, &str, &str)] = &[("/", HTML, include_str!("../../page/index.html"))];

/// The page loads nothing from elsewhere, and no other page may frame it to borrow a click.
const POLICY: &str = "default-src 'self'; frame-ancestors 'none'";

pub(super) fn router(stage: Stage) -> Router {
    let mut router = Router::new().route("/story", get(story)).route("/controls", post(control));
    for &(path, kind, content) in FILES {
        let headers = [(CONTENT_TYPE, kind), (CONTENT_SECURITY_POLICY, POLICY), (CACHE_CONTROL, "no-cache")];
        router = router.route(path, get((headers, content)));
    }
    router.layer(map_request(guard::admit)).with_state(stage)
}

async fn story(State(stage): State<Stage>) -> impl IntoResponse {
    Sse::new(feed::events(stage)).keep_alive(KeepAlive::default())
}

async fn control(State(stage): State<Stage>, Json(command): Json<Command>) -> StatusCode {
    stage.prompter.obey(command);
    StatusCode::NO_CONTENT
}
