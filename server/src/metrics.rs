//! What a server counts, for Prometheus. No label's value comes from a client or a model.

use std::{sync::Arc, time::Instant};

use axum::{
    extract::{MatchedPath, Request, State},
    middleware::Next,
    response::Response,
};
use planwright_runtime::{Activity, Engine, Observer, Span};
use prometheus_client::{
    encoding::text,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use crate::hub::Hub;

type Labels = Vec<(&'static str, String)>;
type Durations = Family<Labels, Histogram>;

#[derive(Debug)]
pub(crate) struct Metrics {
    registry: Registry,
    running: Family<Labels, Gauge>,
    streams: Gauge,
    requests: Durations,
}

/// What is counted of the spans that end.
#[derive(Clone)]
struct Work {
    cases: Durations,
    actions: Durations,
    model_calls: Durations,
    tokens: Family<Labels, Counter>,
}

impl Metrics {
    pub(crate) fn of(engines: &[Engine]) -> Self {
        let mut registry = Registry::with_prefix("planwright");
        let mut durations = |name, help| {
            // From 1 ms to three days.
            let family = Durations::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 15)));
            registry.register(name, help, family.clone());
            family
        };
        let work = Work {
            cases: durations("case_duration_seconds", "Cases that have ended"),
            actions: durations("action_duration_seconds", "Actions that have ended, from their first attempt"),
            model_calls: durations("model_call_duration_seconds", "Calls to models"),
            tokens: Family::default(),
        };
        let requests = durations("http_request_duration_seconds", "Requests, until their response begins");
        let (running, streams) = (Family::default(), Gauge::default());
        registry.register("model_tokens", "Tokens that models have read and written", work.tokens.clone());
        registry.register("cases_running", "Cases that this server is driving", running.clone());
        registry.register("event_streams", "Streams of events that are open", streams.clone());
        engines.iter().for_each(|engine| engine.observe(work.clone()));
        Metrics { registry, running, streams, requests }
    }

    /// All of them, in the OpenMetrics text format.
    pub(crate) fn scrape(&self, hub: &Hub) -> String {
        for engine in hub.engines() {
            let labels = labels([("definition", &engine.definition().name)]);
            self.running.get_or_create(&labels).set(engine.driving() as i64);
        }
        self.streams.set(hub.capacity.streams.taken() as i64);
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("a string takes whatever is written to it");
        page
    }
}

impl Observer for Work {
    fn observe(&self, span: &Span) {
        let (definition, outcome) = (("definition", span.definition.name.as_str()), ("outcome", span.ending.as_str()));
        let (family, labels) = match &span.activity {
            Activity::Case => (&self.cases, labels([definition, outcome])),
            // A model may call what does not exist.
            Activity::Action { capability, .. } if span.definition.capabilities.get(capability).is_some() => {
                (&self.actions, labels([definition, ("capability", capability), outcome]))
            }
            Activity::Model { model, reply, .. } => {
                let used =
                    reply.iter().flat_map(|reply| [("input", reply.tokens.input), ("output", reply.tokens.output)]);
                for (direction, tokens) in used {
                    let labels = labels([definition, ("model", model), ("direction", direction)]);
                    self.tokens.get_or_create(&labels).inc_by(tokens);
                }
                (&self.model_calls, labels([definition, ("model", model), outcome]))
            }
            _ => return,
        };
        family.get_or_create(&labels).observe(span.ended.since(span.started).as_secs_f64());
    }
}

pub(crate) async fn measure(State(hub): State<Arc<Hub>>, request: Request, next: Next) -> Response {
    let (began, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let response = next.run(request).await;
    let labels =
        labels([("route", route.as_ref().map_or("", MatchedPath::as_str)), ("status", response.status().as_str())]);
    hub.metrics.requests.get_or_create(&labels).observe(began.elapsed().as_secs_f64());
    response
}

fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> Labels {
    pairs.into_iter().map(|(name, value)| (name, value.to_owned())).collect()
}
