//! Lets the exporter's thread send its requests as every other adapter does, on the application's runtime.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use reqwest::Url;
use tokio::runtime::Handle;

use crate::{http::Remote, network::root_cause};

const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(super) struct Client {
    collector: Arc<Remote>,
    runtime: Handle,
    /// Why the latest request has failed, if it has.
    fault: Arc<Mutex<Option<String>>>,
}

impl Client {
    pub(super) fn new(collector: Url) -> Self {
        Client { collector: Arc::new(Remote::new(collector)), runtime: Handle::current(), fault: Arc::default() }
    }

    pub(super) fn fault(&self) -> MutexGuard<'_, Option<String>> {
        self.fault.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One warning is enough for an outage.
    fn note(&self, fault: Option<String>) {
        if let (None, Some(fault)) = (std::mem::replace(&mut *self.fault(), fault.clone()), fault) {
            tracing::warn!("traces cannot be sent: {fault}");
        }
    }
}

#[async_trait]
impl HttpClient for Client {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (collector, mut request) = (Arc::clone(&self.collector), reqwest::Request::try_from(request)?);
        *request.timeout_mut() = Some(TIMEOUT);
        let sent = self.runtime.spawn(async move {
            let answer = collector.client().await?.execute(request).await;
            let answer = answer.map_err(|error| format!("{collector}: {}", root_cause(&error)))?;
            let mut response = Response::new(Bytes::new());
            (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
            Ok::<_, String>(response)
        });
        let answer = sent.await?;
        self.note(match &answer {
            Ok(response) if response.status().is_success() => None,
            Ok(response) => Some(format!("{} has answered {}", self.collector, response.status())),
            Err(fault) => Some(fault.clone()),
        });
        Ok(answer?)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Client({})", self.collector)
    }
}
