//! Traces, as a collector on loopback receives them.

use std::sync::{Arc, Mutex};

use axum::{Router, body::Bytes, routing::post};
use opentelemetry_proto::tonic::{
    collector::trace::v1::ExportTraceServiceRequest, common::v1::any_value::Value as Attribute, trace::v1::Span,
};
use prost::Message;
use serde_json::json;
use tokio::{net::TcpListener, runtime::Runtime};

use crate::{
    model::{Model, Reply},
    sandbox::Sandbox,
    transcript::Outcome,
};

const CASE: &str = r#"
name: refund
capabilities:
  look: { risk: read, worker: { value: a private balance } }
  flop: { worker: { command: [sh, -c, "echo a private error >&2; exit 1"] } }
  pay: { risk: irreversible, worker: { value: paid } }
tasks:
  prepare: { methods: [{ name: m, steps: [{ intent: a private prompt, capabilities: [look] }, { do: flop, catch: [failed] }] }] }
goals:
  refund: { steps: [{ do: prepare }, { do: pay }] }
"#;

struct Collector {
    url: String,
    bodies: Arc<Mutex<Vec<Bytes>>>,
    _runtime: Runtime,
}

impl Collector {
    fn open() -> Collector {
        let (runtime, bodies) = (Runtime::new().unwrap(), Arc::new(Mutex::new(Vec::new())));
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (url, received) = (format!("http://{}", listener.local_addr().unwrap()), Arc::clone(&bodies));
        let receive = post(async move |body: Bytes| received.lock().unwrap().push(body));
        runtime.spawn(axum::serve(listener, Router::new().route("/v1/traces", receive)).into_future());
        Collector { url, bodies, _runtime: runtime }
    }

    fn run(&self, sandbox: &Sandbox, arguments: &str, more: &[(&str, &str)]) -> Outcome {
        let settings = [("OTEL_EXPORTER_OTLP_ENDPOINT", self.url.as_str())].into_iter().chain(more.iter().copied());
        sandbox.start_with(arguments, |command| command.envs(settings)).finish()
    }

    /// Runs the case to its approval in one process, and to its end in another.
    fn refund(&self, more: &[(&str, &str)]) {
        let (sandbox, model) =
            (Sandbox::new(CASE), Model::scripted([Reply::call("look", json!({})), Reply::text("Seen.")]));
        assert_eq!(self.run(&sandbox, &format!("run case.yaml --id c {}", model.flags()), more).status.code(), Some(3));
        assert_eq!(self.run(&sandbox, "approve c r1", more).status.code(), Some(0));
    }

    fn spans(&self) -> Vec<Span> {
        let requests = self.bodies.lock().unwrap().clone().into_iter().map(ExportTraceServiceRequest::decode);
        let scopes = requests.flat_map(|request| request.unwrap().resource_spans).flat_map(|it| it.scope_spans);
        scopes.flat_map(|scope| scope.spans).collect()
    }

    fn has(&self, words: &str) -> bool {
        self.bodies.lock().unwrap().iter().any(|body| String::from_utf8_lossy(body).contains(words))
    }
}

fn draw(span: &Span, depth: usize, all: &[Span], lines: &mut Vec<String>) {
    let attributes = span.attributes.iter().filter_map(|it| match it.value.clone()?.value? {
        Attribute::StringValue(text) => Some(format!("{}={text}", it.key)),
        Attribute::IntValue(number) => Some(format!("{}={number}", it.key)),
        _ => None,
    });
    let (indent, status) = ("    ".repeat(depth), span.status.as_ref().unwrap().code());
    lines.push(format!(
        "{indent}{} ({:?}, {status:?})\n{indent}  {}",
        span.name,
        span.kind(),
        Vec::from_iter(attributes).join(" ")
    ));
    for child in all.iter().filter(|child| child.parent_span_id == span.span_id) {
        assert_eq!(child.trace_id, span.trace_id);
        assert!(
            span.start_time_unix_nano <= child.start_time_unix_nano
                && child.end_time_unix_nano <= span.end_time_unix_nano
        );
        draw(child, depth + 1, all, lines);
    }
}

#[test]
fn a_case_is_one_nested_trace_across_processes_with_nothing_that_was_said() {
    let collector = Collector::open();
    collector.refund(&[]);
    let (spans, mut lines) = (collector.spans(), Vec::new());
    draw(spans.iter().find(|span| span.parent_span_id.is_empty()).unwrap(), 0, &spans, &mut lines);
    assert_eq!(lines.len(), spans.len());
    assert!(!collector.has("private") && collector.has("service.name"));
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn content_is_sent_on_request_and_nothing_when_tracing_is_off() {
    let collector = Collector::open();
    collector.refund(&[("OTEL_SDK_DISABLED", "true")]);
    collector.refund(&[("OTEL_TRACES_EXPORTER", "none")]);
    assert_eq!(collector.spans(), []);
    collector
        .refund(&[("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true"), ("OTEL_SERVICE_NAME", "the-till")]);
    for words in ["a private prompt", "a private balance", "a private error", "tool_call_response", "the-till"] {
        assert!(collector.has(words), "{words}");
    }
}

#[test]
fn a_collector_that_cannot_be_used_costs_a_warning_and_not_the_case() {
    let (collector, sandbox) = (Collector::open(), Sandbox::new("{ name: done, goals: { g: { achieved: 'true' } } }"));
    let closed = format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let elsewhere = format!("{}/elsewhere", collector.url);
    for setting in [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", closed.as_str()),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", elsewhere.as_str()),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
    ] {
        let outcome = collector.run(&sandbox, "run case.yaml", &[setting]);
        assert!(outcome.status.success() && outcome.stderr.contains("warning: traces cannot be sent"), "{outcome}");
    }
}
