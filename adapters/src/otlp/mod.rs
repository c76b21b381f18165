//! Traces over OTLP.

mod client;
mod content;
mod conventions;

use std::{env, fmt, sync::Arc};

use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::{
    Resource,
    trace::{BatchConfigBuilder, BatchSpanProcessor, SpanProcessor},
};
use planwright_common_spi::{Observer, Span};

use crate::http::parse_url;
use client::Client;

/// The usual 2,048 would drop most of a plan whose steps end together.
const QUEUED_SPANS: usize = 65_536;

/// Sends spans to an OpenTelemetry collector, by the GenAI conventions, as protobuf over HTTP. It is cheap to clone.
///
/// Spans go in batches, from a thread of their own, so a collector that is slow or down holds up no case. What does not
/// fit in the queue meanwhile is dropped.
#[derive(Clone)]
pub struct Otlp {
    processor: Arc<BatchSpanProcessor>,
    client: Client,
    with_content: bool,
}

/// Why traces cannot be sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("traces cannot be sent: {0}")]
pub struct OtlpError(String);

impl Otlp {
    /// Sends to this URL, which usually ends in `:4318/v1/traces`. It must be called in a tokio runtime.
    ///
    /// OpenTelemetry's variables for headers, batches, the service's name and the resource are obeyed.
    pub fn new(url: &str) -> Result<Self, OtlpError> {
        let client = Client::new(parse_url(url).map_err(OtlpError)?);
        let exporter = SpanExporter::builder().with_http().with_protocol(Protocol::HttpBinary).with_endpoint(url);
        let exporter =
            exporter.with_http_client(client.clone()).build().map_err(|error| OtlpError(error.to_string()))?;
        let mut batches = BatchConfigBuilder::default();
        if setting("OTEL_BSP_MAX_QUEUE_SIZE").is_none() {
            batches = batches.with_max_queue_size(QUEUED_SPANS);
        }
        let mut processor = BatchSpanProcessor::builder(exporter).with_batch_config(batches.build()).build();
        let is_named = setting("OTEL_SERVICE_NAME").is_some()
            || setting("OTEL_RESOURCE_ATTRIBUTES").is_some_and(|it| it.contains("service.name="));
        let resource = if is_named { Resource::builder() } else { Resource::builder().with_service_name("planwright") };
        processor.set_resource(&resource.build());
        Ok(Otlp { processor: Arc::new(processor), client, with_content: false })
    }

    /// As OpenTelemetry's variables say: none, unless `OTEL_EXPORTER_OTLP_ENDPOINT` or its form for traces is set.
    ///
    /// `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true` stands for [`with_content`](Self::with_content).
    pub fn from_env() -> Result<Option<Self>, OtlpError> {
        let is = |name, value| setting(name).is_some_and(|it| it.eq_ignore_ascii_case(value));
        let base = || Some(format!("{}/v1/traces", setting("OTEL_EXPORTER_OTLP_ENDPOINT")?.trim_end_matches('/')));
        let is_off = is("OTEL_SDK_DISABLED", "true") || is("OTEL_TRACES_EXPORTER", "none");
        let Some(url) = setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT").or_else(base).filter(|_| !is_off) else {
            return Ok(None);
        };
        let protocol = setting("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL").or_else(|| setting("OTEL_EXPORTER_OTLP_PROTOCOL"));
        if let Some(protocol) = protocol.filter(|protocol| protocol != "http/protobuf") {
            return Err(OtlpError(format!("the protocol must be `http/protobuf`, and is `{protocol}`")));
        }
        let with_content = is("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true");
        Ok(Some(Otlp { with_content, ..Otlp::new(&url)? }))
    }

    /// Adds what is left out by default: prompts, replies, inputs, outputs, and the words of errors.
    #[must_use]
    pub fn with_content(self) -> Self {
        Otlp { with_content: true, ..self }
    }

    /// Sends what is still queued, for up to 5 s. Later spans are dropped.
    pub async fn close(self) -> Result<(), OtlpError> {
        let closed = tokio::task::spawn_blocking(move || self.processor.force_flush().and(self.processor.shutdown()));
        let closed = closed.await.map_err(|error| OtlpError(error.to_string()))?;
        self.client.fault().take().or(closed.err().map(|error| error.to_string())).map(OtlpError).map_or(Ok(()), Err)
    }
}

impl Observer for Otlp {
    fn observe(&self, span: &Span) {
        self.processor.on_end(conventions::translate(span, self.with_content));
    }
}

impl fmt::Debug for Otlp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Otlp").field("with_content", &self.with_content).finish_non_exhaustive()
    }
}

fn setting(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
