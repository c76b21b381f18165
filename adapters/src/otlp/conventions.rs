//! A span, in the words of OpenTelemetry's GenAI conventions, version 1.41.

use std::time::{Duration, SystemTime};

use opentelemetry::{
    InstrumentationScope, KeyValue, StringValue, Value,
    trace::{SpanContext, SpanId, SpanKind, Status, TraceFlags, TraceState},
};
use opentelemetry_sdk::trace::{SpanData, SpanEvents, SpanLinks};
use planwright_common_spi::{Activity, Ending, ModelReply, Span};
use planwright_engine_api::{ModelName, Timestamp};
use serde_json::json;

use super::content;

/// A span's name, kind and attributes, as they are gathered.
struct Draft {
    name: String,
    kind: SpanKind,
    attributes: Vec<KeyValue>,
}

pub(super) fn translate(span: &Span, with_content: bool) -> SpanData {
    let mut draft = match &span.activity {
        Activity::Case => Draft::of("invoke_workflow", "gen_ai.workflow.name", &span.definition.name),
        Activity::Goal { agent, name, .. } => {
            Draft::of("invoke_agent", "gen_ai.agent.name", agent).text("planwright.goal", name)
        }
        Activity::Task { step, target, .. } => Draft::named(format!("task {target}")).text("planwright.step", step),
        Activity::Action { step, capability, attempts, .. } => {
            Draft::of("execute_tool", "gen_ai.tool.name", capability)
                .text("gen_ai.tool.call.id", step)
                .text("planwright.step", step)
                .with("planwright.attempts", i64::from(*attempts))
        }
        Activity::Model { model, reply, .. } => chat(span, model, reply.as_deref()),
        _ => Draft::named("planwright".to_owned()),
    };
    draft = draft.text("gen_ai.conversation.id", &span.case).text("planwright.outcome", span.ending.as_str());
    if with_content {
        draft = content::of(&span.activity).into_iter().fold(draft, |draft, (key, it)| draft.with(key, it.to_string()));
    }
    let mut status = Status::Unset;
    if let Ending::Failed(error) = &span.ending {
        draft = draft.text("error.type", json!(error.kind).as_str().unwrap_or_default());
        // It may quote an input or a reply.
        status = Status::error(if with_content { error.message.clone() } else { String::new() });
    }
    SpanData {
        span_context: SpanContext::new(span.trace.into(), span.id.into(), TraceFlags::SAMPLED, false, TraceState::NONE),
        parent_span_id: span.parent.map_or(SpanId::INVALID, SpanId::from),
        parent_span_is_remote: false,
        span_kind: draft.kind,
        name: draft.name.into(),
        start_time: time(span.started),
        end_time: time(span.ended),
        attributes: draft.attributes,
        dropped_attributes_count: 0,
        events: SpanEvents::default(),
        links: SpanLinks::default(),
        status,
        instrumentation_scope: InstrumentationScope::builder("planwright")
            .with_version(env!("CARGO_PKG_VERSION"))
            .build(),
    }
}

/// A model that was given in code has no provider, and goes by the definition's name for it.
fn chat(span: &Span, name: &ModelName, reply: Option<&ModelReply>) -> Draft {
    let spec = span.definition.models.get(name);
    let model = spec.map(|spec| spec.model.as_str()).filter(|model| !model.is_empty()).unwrap_or(name);
    let provider = json!(spec.and_then(|spec| spec.provider));
    let draft = Draft { kind: SpanKind::Client, ..Draft::of("chat", "gen_ai.request.model", model) }
        .text("gen_ai.provider.name", provider.as_str().unwrap_or("custom"));
    let Some(reply) = reply else { return draft };
    let count = |tokens| i64::try_from(tokens).unwrap_or(i64::MAX);
    draft
        .with("gen_ai.usage.input_tokens", count(reply.tokens.input))
        .with("gen_ai.usage.output_tokens", count(reply.tokens.output))
        .with("gen_ai.response.finish_reasons", Value::Array(vec![StringValue::from(content::finish(reply))].into()))
}

impl Draft {
    fn named(name: String) -> Self {
        Draft { name, kind: SpanKind::Internal, attributes: Vec::new() }
    }

    /// An operation on a `subject`, which the attribute `key` repeats.
    fn of(operation: &'static str, key: &'static str, subject: &str) -> Self {
        Draft::named(format!("{operation} {subject}")).with("gen_ai.operation.name", operation).text(key, subject)
    }

    fn text(self, key: &'static str, text: &str) -> Self {
        self.with(key, text.to_owned())
    }

    fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.attributes.push(KeyValue::new(key, value));
        self
    }
}

fn time(at: Timestamp) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(at.millis())
}
