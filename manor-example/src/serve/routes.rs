//! What is served: the page's files, the feed and the controls.

use axum::{
    Json, Router,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Sse, sse::KeepAlive},
    routing::{get, post},
};
use planwright_server::page;

use super::{Stage, controls::Command, feed};

macro_rules! embed {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("../../page/", $name)))),+] };
}

#[rustfmt::skip]
const FILES: &[(&str, &str)] = embed![
    "icon.svg", "cast.css", "controls.css", "map.css", "playbill.css", "story.css",
    "bubbles.js", "cast.js", "company.js", "controls.js", "main.js", "map.js", "player.js", "story.js", "timeline.js"
];

pub(super) fn router(stage: Stage) -> Router {
    let page = page::router(include_str!("../../page/index.html"), FILES);
    page::loopback_only(page.route("/story", get(story)).route("/controls", post(control))).with_state(stage)
}

async fn story(State(stage): State<Stage>) -> impl IntoResponse {
    Sse::new(feed::events(stage)).keep_alive(KeepAlive::default())
}

async fn control(State(stage): State<Stage>, Json(command): Json<Command>) -> StatusCode {
    stage.prompter.obey(command);
    StatusCode::NO_CONTENT
}
