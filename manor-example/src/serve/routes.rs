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

macro_rules! embed {
    ($name:literal, $kind:expr) => {
        (concat!("/", $name), $kind, include_str!(concat!("../../page/", $name)))
    };
}

const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

/// The path, type and content of each file.
const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("../../page/index.html")),
    embed!("icon.svg", "image/svg+xml"),
    embed!("cast.css", CSS),
    embed!("controls.css", CSS),
    embed!("map.css", CSS),
    embed!("playbill.css", CSS),
    embed!("story.css", CSS),
    embed!("bubbles.js", SCRIPT),
    embed!("cast.js", SCRIPT),
    embed!("company.js", SCRIPT),
    embed!("controls.js", SCRIPT),
    embed!("dom.js", SCRIPT),
    embed!("main.js", SCRIPT),
    embed!("map.js", SCRIPT),
    embed!("player.js", SCRIPT),
    embed!("story.js", SCRIPT),
    embed!("timeline.js", SCRIPT),
];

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
