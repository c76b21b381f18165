//! A server for a test, and a client that holds each answer to the server's own description.

use std::{sync::Arc, time::Duration};

use planwright_browser::{PATIENCE, client};
use planwright_runtime::{Definition, Engine, EngineBuilder, Job, VolatileJournal, WorkError, Worker, async_trait};
use planwright_server::{Server, ServerBuilder};
use reqwest::{Client, Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

pub(crate) const ADA: &str = "a secret that is Ada's";
pub(crate) const BOB: &str = "a secret that is Bob's";

pub(crate) struct Desk {
    pub(crate) url: String,
    pub(crate) server: Server,
    pub(crate) store: VolatileJournal,
    /// Each step of the capability `slow` takes one permit.
    pub(crate) gate: Arc<Semaphore>,
    pub(crate) client: Client,
    description: Value,
}

/// Answers its input's `out`, unless that says `fails` or `lost`.
struct Echo(Option<Arc<Semaphore>>);

#[async_trait]
impl Worker for Echo {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        if let Some(gate) = &self.0 {
            gate.acquire().await.unwrap().forget();
        }
        match job.input["out"].as_str() {
            Some("fails") => Err(WorkError::failed("it broke down")),
            Some("lost") => Err(WorkError::unknown("the line went dead")),
            _ => Ok(job.input["out"].clone()),
        }
    }
}

/// A definition whose one goal has these steps.
pub(crate) fn flow(steps: Value) -> Value {
    json!({ "context": { "amount": 1 }, "goals": { "main": { "steps": steps } } })
}

/// A builder for a definition that is named `desk` unless it says otherwise, and has the desk's capabilities.
pub(crate) fn staffed(mut keys: Value, gate: &Arc<Semaphore>) -> EngineBuilder {
    keys["name"] = json!(keys["name"].as_str().unwrap_or("desk"));
    keys["capabilities"] = json!({
        "echo": {},
        "slow": {},
        "pay": { "risk": "irreversible" },
        "hook": { "worker": { "wait": { "event": "go" } } },
        "nap": { "worker": { "wait": { "for": "${input['for']}" } } },
        "rate": { "worker": { "human": { "ask": "How many stars?" } }, "output": {
            "type": "object", "required": ["stars"], "properties": { "stars": { "type": "integer" } },
        } },
    });
    let definition: Definition = serde_json::from_value(keys).unwrap();
    let builder = Engine::builder().definition(definition).worker("echo", Echo(None)).worker("pay", Echo(None));
    builder.worker("slow", Echo(Some(Arc::clone(gate))))
}

impl Desk {
    pub(crate) async fn open(keys: Value) -> Desk {
        Desk::with(keys, |engine| engine, |server| server).await
    }

    /// It needs a token, and has Ada's and Bob's.
    pub(crate) async fn locked(keys: Value) -> Desk {
        Desk::with(keys, |engine| engine, |server| server.token("ada", ADA).token("bob", BOB)).await
    }

    pub(crate) async fn with(
        keys: Value,
        engine: impl FnOnce(EngineBuilder) -> EngineBuilder,
        server: impl FnOnce(ServerBuilder) -> ServerBuilder,
    ) -> Desk {
        let (store, gate, client) = (VolatileJournal::new(), Arc::new(Semaphore::new(0)), client());
        let engine = engine(staffed(keys, &gate).store(store.clone())).build().unwrap();
        let server = server(Server::builder(engine)).build().unwrap();
        let listening = server.clone().bind(([127, 0, 0, 1], 0).into()).await.unwrap();
        let url = format!("http://{}", listening.address());
        tokio::spawn(listening.serve(std::future::pending()));
        let description = client.get(format!("{url}/openapi.json")).send().await.unwrap().json().await.unwrap();
        Desk { url, server, store, gate, client, description }
    }

    /// With Ada's token, which a server that has none ignores.
    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url)).bearer_auth(ADA)
    }

    pub(crate) async fn get(&self, path: &str) -> (u16, Value) {
        self.send(self.request(Method::GET, path)).await
    }

    pub(crate) async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.send(self.request(Method::POST, path).json(&body)).await
    }

    pub(crate) async fn start(&self, id: &str) {
        let (status, body) = self.post("/api/cases", json!({ "definition": "desk", "id": id })).await;
        assert_eq!(status, 201, "{body}");
    }

    /// The report, once the part at `pointer` has this value.
    pub(crate) async fn report_when(&self, id: &str, pointer: &str, value: &str) -> Value {
        let polling = async {
            loop {
                match self.get(&format!("/api/cases/{id}")).await.1 {
                    report if report.pointer(pointer) == Some(&json!(value)) => return report,
                    _ => tokio::time::sleep(Duration::from_millis(10)).await,
                }
            }
        };
        tokio::time::timeout(PATIENCE, polling).await.unwrap_or_else(|_| panic!("{pointer} never became {value}"))
    }

    pub(crate) async fn reaches(&self, id: &str, status: &str) -> Value {
        self.report_when(id, "/status", status).await
    }

    /// The events that a case has so far.
    pub(crate) async fn log(&self, id: &str) -> Vec<Value> {
        let request = self.request(Method::GET, &format!("/api/cases/{id}/events?follow=false"));
        let text = request.send().await.unwrap().text().await.unwrap();
        let data = text.lines().filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data: ")?).ok());
        let logged = json!({ "$ref": "#/components/schemas/Logged" });
        data.filter(|event| event.get("seq").is_some()).inspect(|event| self.check(&logged, event)).collect()
    }

    pub(crate) async fn send(&self, request: RequestBuilder) -> (u16, Value) {
        let request = request.build().unwrap();
        let (method, path) = (request.method().as_str().to_lowercase(), request.url().path().to_owned());
        let response = self.client.execute(request).await.unwrap();
        let status = response.status().as_u16();
        let body = response.json().await.unwrap_or_else(|error| panic!("{path}: {status} with no JSON: {error}"));
        let fits = |pattern: &str| {
            let mut pairs = pattern.split('/').zip(path.split('/'));
            pattern.matches('/').count() == path.matches('/').count()
                && pairs.all(|(a, b)| a == b || a.starts_with('{'))
        };
        let mut paths = self.description["paths"].as_object().unwrap().iter();
        let schema = match paths.find(|(pattern, _)| fits(pattern)).and_then(|(_, item)| item.get(&method)) {
            Some(operation) => {
                let responses = &operation["responses"];
                let response = responses.get(status.to_string()).unwrap_or(&responses[format!("{}XX", status / 100)]);
                response["content"]["application/json"]["schema"].clone()
            }
            None => json!({ "$ref": "#/components/schemas/Fault" }),
        };
        self.check(&schema, &body);
        (status, body)
    }

    fn check(&self, schema: &Value, value: &Value) {
        let whole = json!({ "allOf": [schema], "components": self.description["components"] });
        jsonschema::validate(&whole, value).unwrap_or_else(|error| panic!("{value} is not as described: {error}"));
    }
}

/// As in `404 not_found: there is no case`.
pub(crate) fn refusal((status, body): (u16, Value)) -> String {
    format!("{status} {}: {}", body["code"].as_str().unwrap_or("-"), body["reason"].as_str().unwrap_or("-"))
}
