//! The routes. Each is declared once, and its handler's types give its description.

mod cases;
mod describe;
mod events;
mod extract;
mod inbox;
mod messages;
mod service;

use std::sync::Arc;

use axum::{Json, Router, extract::OriginalUri, middleware::from_fn_with_state, routing::get};
use serde_json::{Value, json};

use crate::{capacity, hub::Hub};
use describe::Api;

pub(crate) fn router(hub: &Arc<Hub>) -> Router<Arc<Hub>> {
    let mut api = Api::new(!hub.tokens.is_empty());
    api.get("/api/definitions", "definitions", "Lists the hosted definitions.", service::definitions);
    api.get("/api/me", "me", "Tells whom the server takes the caller for.", service::me);
    api.get("/api/inbox", "inbox", "Lists what the cases of hosted definitions wait for.", inbox::list);
    api.get("/api/cases", "list", "Lists the cases in the store.", cases::list);
    api.post("/api/cases", "start", "Starts a case of a hosted definition, once for each id.", cases::start);
    api.get("/api/cases/{case}", "report", "Tells where a case stands, or stood.", cases::report);
    api.get("/api/cases/{case}/why", "why", "Tells how a step came to run, or not to.", cases::why);
    api.get("/api/cases/{case}/events", "events", "Streams a case's events.", events::stream);
    api.post("/api/cases/{case}/say", "say", "Sends one of a case's agents a message.", messages::say);
    api.post("/api/cases/{case}/signal", "signal", "Sends an event that a step waits for, or will.", messages::signal);
    api.post("/api/cases/{case}/cancel", "cancel", "Ends a case, and undoes what can be undone.", messages::cancel);
    let request = |verb| format!("/api/cases/{{case}}/requests/{{request}}/{verb}");
    api.post(&request("approve"), "approve", "Lets a held action run.", messages::approve);
    api.post(&request("reject"), "reject", "Refuses a held action.", messages::reject);
    api.post(&request("settle"), "settle", "Answers a task, or settles a step in doubt.", messages::settle);
    api.post(&request("claim"), "claim", "Takes a task, so that nobody else may answer it.", messages::claim);
    api.post(&request("release"), "release", "Opens a task to all its candidates again.", messages::release);
    // What follows must answer most of all when the server is overloaded.
    api.wrap(|routes| routes.route_layer(from_fn_with_state(Arc::clone(hub), capacity::shed)));
    api.get(
        "/health",
        "health",
        "Answers 200 while the store answers and the server is not draining.",
        service::health,
    );
    api.get("/metrics", "metrics", "Gives the metrics, for Prometheus.", service::metrics);

    let (router, description) = api.finish();
    let description = Arc::new(description);
    let describe = async move |OriginalUri(uri): OriginalUri| {
        let mut description = Value::clone(&description);
        let mount = uri.path().strip_suffix("/openapi.json").filter(|mount| !mount.is_empty());
        description["servers"] = json!([{ "url": mount.unwrap_or("/") }]);
        Json(description)
    };
    router.route("/openapi.json", get(describe))
}
