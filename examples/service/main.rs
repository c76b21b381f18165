//! An order service. `PUT /orders/7` with `{"cents": 900}` starts an order, `POST /orders/7/paid` lets it ship, and
//! `GET /orders/7` shows it. Stop the process at any point and start it again: each order goes on where it was.

use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::{post, put},
};
use planwright_adapters::Sqlite;
use planwright_runtime::{
    Capability, Definition, Engine, EngineError, ExternalSignal, Goal, Job, Journal, NewCase, Report, Step, WorkerSpec,
};
use serde_json::Value;

type Reply<T> = Result<T, (StatusCode, String)>;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = engine(Sqlite::open("orders.db")?)?;
    for (case, error) in engine.recover().await?.stuck {
        eprintln!("order {case} cannot go on: {error}");
    }
    tokio::spawn(engine.clone().tend(std::time::Duration::from_secs(5)));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:8412").await?;
    let interrupt = async { _ = tokio::signal::ctrl_c().await };
    axum::serve(listener, router(engine.clone())).with_graceful_shutdown(interrupt).await?;
    engine.shutdown().await;
    Ok(())
}

pub(crate) fn engine(store: impl Journal + 'static) -> Result<Engine, EngineError> {
    let steps = [Step::new("invoice").with("cents", "${context.order.cents}"), Step::new("paid"), Step::new("ship")];
    let orders = Definition::new("orders")
        .capability(Capability::new("paid", "Wait for the payment.").worker(WorkerSpec::event("paid")))
        .goal(Goal::new("fulfil", "Get paid, then ship.").steps(steps));
    let invoice = async |order: Value, job: Job| Ok(format!("invoice {} for {}", job.idempotency_key, order["cents"]));
    let builder = Engine::builder().store(store).definition(orders);
    builder
        .capability(Capability::new("invoice", "Send the invoice."), invoice)
        .capability(Capability::new("ship", "Ship the order."), async || Ok("shipped"))
        .build()
}

pub(crate) fn router(engine: Engine) -> Router {
    Router::new().route("/orders/{id}", put(start).get(show)).route("/orders/{id}/paid", post(paid)).with_state(engine)
}

/// A client that sends this twice gets one order.
async fn start(engine: State<Engine>, Path(id): Path<String>, Json(order): Json<Value>) -> Reply<StatusCode> {
    engine.start(NewCase::new().id(id).input("order", order)).await.map_err(refuse)?;
    Ok(StatusCode::ACCEPTED)
}

async fn paid(engine: State<Engine>, Path(id): Path<String>) -> Reply<StatusCode> {
    engine.send(id, ExternalSignal::new("paid").key("once")).await.map_err(refuse)?;
    Ok(StatusCode::ACCEPTED)
}

async fn show(engine: State<Engine>, Path(id): Path<String>) -> Reply<Json<Report>> {
    engine.report(id).await.map(Json).map_err(refuse)
}

fn refuse(error: EngineError) -> (StatusCode, String) {
    let status = match error {
        EngineError::UnknownCase(_) => StatusCode::NOT_FOUND,
        EngineError::Refused(_) | EngineError::InvalidId(_) | EngineError::Invalid(_) => StatusCode::BAD_REQUEST,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    };
    (status, error.to_string())
}
