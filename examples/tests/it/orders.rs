//! The axum service.

use axum::{body::Body, http::Request};
use planwright_runtime::{CaseStatus, Engine, Listing, VolatileJournal};
use tower::ServiceExt;

use crate::service;

async fn ask(engine: &Engine, method: &str, path: &str) -> u16 {
    let request = Request::builder().method(method).uri(path).header("content-type", "application/json");
    let response = service::router(engine.clone()).oneshot(request.body(Body::from(r#"{"cents": 900}"#)).unwrap());
    response.await.unwrap().status().as_u16()
}

#[tokio::test]
async fn an_order_outlives_its_service_and_repeated_requests_change_nothing() {
    let store = VolatileJournal::new();
    let first = service::engine(store.clone()).unwrap();
    assert_eq!([ask(&first, "PUT", "/orders/7").await, ask(&first, "PUT", "/orders/7").await], [202; 2]);
    first.shutdown().await;

    let second = service::engine(store).unwrap();
    assert!(second.recover().await.unwrap().stuck.is_empty());
    assert_eq!([ask(&second, "POST", "/orders/7/paid").await, ask(&second, "POST", "/orders/7/paid").await], [202; 2]);
    let order = second.resume("7").await.unwrap();
    assert_eq!(
        (order.ended().await.unwrap().status, second.cases(&Listing::all()).await.unwrap().len()),
        (CaseStatus::Completed, 1)
    );
    assert_eq!([ask(&second, "GET", "/orders/7").await, ask(&second, "POST", "/orders/8/paid").await], [200, 404]);
}
