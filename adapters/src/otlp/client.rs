//! Lets the exporter's thread send its requests as every other adapter does, on the application's runtime.

use std::{fmt, sync::Arc, time::Duration};

use async_trait::async_trait;
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use reqwest::Url;
use tokio::runtime::Handle;

use crate::http::{Remote, root_cause};

const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Client {
    collector: Arc<Remote>,
    runtime: Handle,
}

impl Client {
    pub(super) fn new(collector: Url) -> Self {
        Client { collector: Arc::new(Remote::new(collector)), runtime: Handle::current() }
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
        Ok(sent.await??)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Client({})", self.collector)
    }
}
