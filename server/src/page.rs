//! What the inspector shares with a page of your own, such as the manor's.

use axum::{
    Router,
    extract::OriginalUri,
    http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS},
    response::IntoResponse,
    routing::get,
};

use crate::origins::Origins;

/// The page loads nothing from elsewhere, and no other page may frame it to borrow a click.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// Serves `index` at `/`, and each of `files` under its name, with the type that its ending implies.
///
/// It adds `dom.js`, which makes elements so that text stays text. `index` must refer to files as `"./NAME"`, and
/// then the router can be nested under any path.
pub fn router<S: Clone + Send + Sync + 'static>(
    index: &'static str,
    files: &[(&'static str, &'static str)],
) -> Router<S> {
    let home = move |OriginalUri(uri): OriginalUri| async move {
        // To a browser, the folder of `/cases/planwright` is `/cases/`.
        let page = match uri.path().rsplit('/').next().filter(|last| !last.is_empty()) {
            Some(last) => index.replace("\"./", &format!("\"./{}/", last.replace('"', "%22"))),
            None => index.to_owned(),
        };
        file("index.html", page)
    };
    let files = files.iter().copied().chain([("dom.js", include_str!("../page/dom.js"))]);
    files.fold(Router::new().route("/", get(home)), |router, (name, content)| {
        router.route(&format!("/{name}"), get(move || async move { file(name, content) }))
    })
}

/// Refuses with 403 whatever does not name a loopback host, or comes from another site's page.
pub fn loopback_only<S: Clone + Send + Sync + 'static>(router: Router<S>) -> Router<S> {
    Origins::default().guard(router)
}

fn file(name: &'static str, content: impl IntoResponse) -> impl IntoResponse {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        (CONTENT_TYPE, kind),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-cache"),
    ];
    (headers, content)
}
