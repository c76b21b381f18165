//! The `http` worker: from a job to a request, and from the response to an answer.

use std::{sync::Arc, time::SystemTime};

use async_trait::async_trait;
use percent_encoding::{CONTROLS, utf8_percent_encode};
use planwright_common_spi::{Job, WorkError, Worker};
use planwright_engine_api::{Excess, HttpSpec};
use reqwest::{
    Method, Response, StatusCode,
    header::{ACCEPT, CONTENT_TYPE},
};
use serde_json::Value;

use super::address::Address;
use crate::http::{Body, BodyError, Clients, cause, excerpt, retry_after};

const LARGEST_OUTPUT: usize = 16 << 20;
const LARGEST_ERROR: usize = 1 << 20;
const METHODS: [Method; 7] =
    [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE, Method::OPTIONS];

pub(super) struct HttpWorker {
    method: Method,
    address: Address,
    clients: Arc<Clients>,
}

#[async_trait]
impl Worker for HttpWorker {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        let (url, headers) = (self.address.url(&job.scope())?, self.address.headers(&job.scope())?);
        let call = format!("`{} {}`", self.method, self.address.show(&url));
        let unsendable = |why| WorkError::Failed(format!("{call} cannot be sent: {why}"));

        let client = self.clients.reaching(&url).await.map_err(unsendable)?;
        let mut request = client
            .request(self.method.clone(), url)
            .header("idempotency-key", utf8_percent_encode(&job.idempotency_key, CONTROLS).to_string())
            .header(ACCEPT, "application/json, */*;q=0.5");
        if !matches!(self.method, Method::GET | Method::HEAD) {
            request = request.header(CONTENT_TYPE, "application/json").body(job.input.to_string());
        }
        match request.headers(headers).send().await {
            Ok(response) if response.status().is_success() => output(&call, response).await,
            Ok(response) => Err(refusal(&call, response).await),
            Err(error) if error.is_builder() => Err(unsendable(cause(error))),
            Err(error) if error.is_connect() => {
                Err(WorkError::try_again(format!("{call} could not connect: {}", cause(error))))
            }
            Err(error) => Err(broken(&call, error)),
        }
    }
}

impl HttpWorker {
    pub(super) fn new(spec: &HttpSpec, clients: Arc<Clients>) -> Result<Self, String> {
        let written = spec.method.as_deref().unwrap_or("POST");
        let Some(method) = METHODS.into_iter().find(|method| written.eq_ignore_ascii_case(method.as_str())) else {
            let known = METHODS.map(|method| method.to_string()).join(", ");
            return Err(format!("{written:?} is not an HTTP method; choose from {known}"));
        };
        Ok(HttpWorker { method, address: Address::new(&spec.url, &spec.headers)?, clients })
    }
}

/// The work was done, so an output that cannot be read must not count as a failure after which it could be done again.
async fn output(call: &str, response: Response) -> Result<Value, WorkError> {
    let body = Body::new(response, LARGEST_OUTPUT).whole().await.map_err(|error| match error {
        BodyError::Broken(error) => broken(call, error),
        BodyError::TooLarge => {
            WorkError::Unknown(format!("{call} answered more than the limit of {} MiB", LARGEST_OUTPUT >> 20))
        }
    })?;
    match String::from_utf8(body) {
        Ok(text) if text.is_empty() => Ok(Value::Null),
        Ok(text) if let Some(excess) = Excess::of_json(&text) => {
            Err(WorkError::Unknown(format!("the answer to {call} {excess}")))
        }
        Ok(text) => Ok(serde_json::from_str(&text).unwrap_or_else(|_| text.into())),
        Err(_) => Err(WorkError::Unknown(format!("{call} answered with a body that is not UTF-8"))),
    }
}

async fn refusal(call: &str, response: Response) -> WorkError {
    let (status, wait) = (response.status(), retry_after(response.headers(), SystemTime::now()));
    // The status says enough, if the body cannot be had.
    let body = Body::new(response, LARGEST_ERROR).whole().await.unwrap_or_default();
    let reason = match excerpt(&String::from_utf8_lossy(&body)).as_str() {
        _ if status.is_redirection() => format!("{call} answered {status}, and redirects are not followed"),
        "" => format!("{call} answered {status}"),
        words => format!("{call} answered {status}: {words}"),
    };
    match status {
        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => match wait {
            Some(wait) => WorkError::try_after(wait, reason),
            None => WorkError::try_again(reason),
        },
        // This is how a server says that it has done the work, and that the result is elsewhere.
        StatusCode::SEE_OTHER => WorkError::Unknown(reason),
        _ if status.is_client_error() || status.is_redirection() => WorkError::Failed(reason),
        _ => WorkError::Unknown(reason),
    }
}

fn broken(call: &str, error: reqwest::Error) -> WorkError {
    WorkError::Unknown(format!("{call} lost its connection: {}", cause(error)))
}
