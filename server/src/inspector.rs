//! The inspector's files, which are part of the binary.

use axum::Router;

use crate::page;

macro_rules! embed {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("../page/", $name)))),+] };
}

#[rustfmt::skip]
const FILES: &[(&str, &str)] = embed![
    "icon.svg", "base.css", "case.css", "graph.css", "vendor/dagre.js", "vendor/dagre.LICENSE",
    "agents.js", "api.js", "case.js", "cases.js", "forms.js", "graph.js", "inbox.js", "journal.js", "layout.js",
    "main.js", "parts.js", "plan.js", "records.js", "request.js", "step.js", "timeline.js", "viewer.js", "watch.js"
];

pub(crate) fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    page::router(include_str!("../page/index.html"), FILES)
}
