//! A shop for the order saga to talk to. It keeps what it is sent, and does not ship to Atlantis.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    routing::{delete, get, post},
};
use serde_json::{Value, json};

/// Each record by its path. Its id is the idempotency key that it came with, so a repeat changes nothing.
type Records = Arc<Mutex<BTreeMap<String, Value>>>;

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:8411").await?;
    println!("the shop's records are at http://{}/", listener.local_addr()?);
    axum::serve(listener, router(Records::default())).await
}

pub(crate) fn router(records: Records) -> Router {
    let list = async |State(records): State<Records>| Json(json!(*records.lock().unwrap()));
    Router::new()
        .route("/", get(list))
        .route("/{kind}", post(create))
        .route("/{kind}/{id}", delete(remove))
        .with_state(records)
}

async fn create(
    State(records): State<Records>,
    Path(kind): Path<String>,
    headers: HeaderMap,
    Json(record): Json<Value>,
) -> Result<Json<Value>, (StatusCode, &'static str)> {
    let key = headers.get("idempotency-key").and_then(|key| key.to_str().ok());
    let id = key.ok_or((StatusCode::BAD_REQUEST, "there is no Idempotency-Key"))?;
    if record["country"] == "Atlantis" {
        return Err((StatusCode::UNPROCESSABLE_ENTITY, "no carrier goes there"));
    }
    records.lock().unwrap().insert(format!("{kind}/{id}"), record);
    Ok(Json(json!({ "id": id })))
}

async fn remove(State(records): State<Records>, Path((kind, id)): Path<(String, String)>) -> StatusCode {
    records.lock().unwrap().remove(&format!("{kind}/{id}"));
    StatusCode::NO_CONTENT
}
