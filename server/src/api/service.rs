//! The routes that are about the server itself.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::State,
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};
use planwright_runtime::{AgentName, Definition, GoalName, Listing};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::describe::{Api, Described};
use crate::{
    access::Caller,
    fault::{Code, Fault},
    hub::Hub,
};

/// A definition of which clients may start cases.
#[derive(Serialize, JsonSchema)]
pub(super) struct Hosted {
    name: String,
    description: String,
    /// The starting facts, which a case's `input` may replace.
    context: Map<String, Value>,
    goals: Vec<HostedGoal>,
    /// The agents that can be sent a message: none, unless it has a model.
    listeners: Vec<AgentName>,
}

#[derive(Serialize, JsonSchema)]
struct HostedGoal {
    name: GoalName,
    agent: AgentName,
    description: String,
}

/// Whom the server takes the caller for.
#[derive(Serialize, JsonSchema)]
pub(super) struct Me {
    /// The name under which answers are recorded. With none, an answer's `by` is taken on trust.
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub(super) enum Health {
    Ok,
}

pub(super) struct Scrape(String);

pub(super) async fn definitions(_: Caller, State(hub): State<Arc<Hub>>) -> Result<Json<Vec<Hosted>>, Fault> {
    Ok(Json(hub.engines().iter().map(|engine| Hosted::of(engine.definition())).collect()))
}

pub(super) async fn me(Caller(name): Caller) -> Result<Json<Me>, Fault> {
    Ok(Json(Me { name }))
}

/// Anyone may ask, so it gives no details.
pub(super) async fn health(State(hub): State<Arc<Hub>>) -> Result<Json<Health>, Fault> {
    if hub.draining.is_cancelled() {
        return Err(Code::Unavailable.because("the server is draining"));
    }
    match timeout(Duration::from_secs(3), hub.reader().cases(&Listing::all().limit(1))).await {
        Ok(Ok(_)) => return Ok(Json(Health::Ok)),
        Ok(Err(error)) => tracing::warn!(%error, "the store is failing"),
        Err(_) => tracing::warn!("the store does not answer"),
    }
    Err(Code::Unavailable.because("the store does not answer"))
}

pub(super) async fn metrics(_: Caller, State(hub): State<Arc<Hub>>) -> Result<Scrape, Fault> {
    Ok(Scrape(hub.metrics.scrape(&hub)))
}

impl Hosted {
    fn of(definition: &Definition) -> Self {
        let agents = definition.all_agents();
        let goals = agents.iter().flat_map(|agent| agent.goals.iter().map(move |goal| (agent, goal)));
        let goals = goals.map(|(agent, goal)| HostedGoal {
            name: goal.name.clone(),
            agent: agent.name.clone(),
            description: goal.description.clone(),
        });
        // `default` is there in any case, but beside declared agents it has no part.
        let has_a_part = |name: &AgentName| definition.agents.is_empty() || definition.agents.get(name).is_some();
        let names = agents.iter().map(|agent| agent.name.clone());
        Hosted {
            name: definition.name.clone(),
            description: definition.description.clone(),
            context: definition.context.clone(),
            goals: goals.collect(),
            listeners: names.filter(|name| !definition.models.is_empty() && has_a_part(name)).collect(),
        }
    }
}

impl IntoResponse for Scrape {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], self.0).into_response()
    }
}

impl Described for Scrape {
    fn describe(api: &mut Api) {
        api.response("200", "The metrics.", json!({ "application/openmetrics-text": {} }));
    }
}
