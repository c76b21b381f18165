//! The program that `docs/learning.md` builds from an empty crate, so it shares nothing with the other examples. It
//! keeps what it learns in `desk.db`: run it twice.

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::Result;
use planwright_adapters::{HttpModel, Sqlite};
use planwright_common_spi::async_trait;
use planwright_runtime::{
    Abandon, AgentDescriptor, Capability, Definition, Engine, EngineBuilder, Goal, GoalChange, Insight, Job, Model,
    ModelError, ModelReply, ModelRequest, Reflecting, ReflectionRequest, Remembering, Schema, Step, WorkError,
    worker_fn,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

pub(crate) const TICKETS: [&str; 4] =
    ["Ship a lid to Ines.", "Ship a lid to Mei.", "Restock part 77.", "Restock part 77."];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let named = std::env::args().skip_while(|argument| argument != "--model").nth(1);
    println!("The model is {}.", named.as_deref().unwrap_or("scripted"));
    let engine = engine("desk.db".as_ref(), model(named)?).await?;
    for ticket in TICKETS {
        println!("{}", handle(&engine, ticket).await?);
    }
    Ok(())
}

pub(crate) async fn engine(store: &Path, model: Arc<dyn Model>) -> Result<Engine> {
    let agent = AgentDescriptor::new("default").memory(Remembering::lasting()).abandon(giving_up());
    let definition = Definition::new("desk").agent(agent.reflection(reflecting())).capability(shipping());
    let builder = Engine::builder().definition(definition).model("main", model).store(Sqlite::open(store)?);
    let engine = couriers(rules(capabilities(builder))).build()?;
    engine.remember("default", "Ines wants parcels left at number 12.", 5).await?;
    Ok(engine)
}

#[derive(Deserialize, JsonSchema)]
struct Part {
    number: u32,
}

async fn restock(Part { number }: Part) -> Result<(), WorkError> {
    Err(WorkError::failed(format_args!("part {number} is no longer made")))
}

fn capabilities(builder: EngineBuilder) -> EngineBuilder {
    builder
        .capability(Capability::new("restock", "Order a part from the maker."), restock)
        .capability(Capability::new("alert", "Tell the shop's buyer."), async || Ok("the buyer knows"))
}

pub(crate) fn model(named: Option<String>) -> Result<Arc<dyn Model>> {
    struct Script;

    #[async_trait]
    impl Model for Script {
        async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
            let step = match request.to_string().lines().find_map(|line| line.strip_prefix("Goal: ")) {
                Some("Ship a lid to Ines.") => json!({ "do": "ship", "with": { "customer": "Ines", "item": "lid" } }),
                Some("Restock part 77.") => json!({ "do": "restock", "with": { "number": 77 } }),
                _ => return Err(ModelError::Rejected("the script has no plan for this goal".to_owned())),
            };
            Ok(ModelReply::new(json!({ "steps": [step] }).to_string()))
        }
    }

    let Some(name) = named else { return Ok(Arc::new(Script)) };
    Ok(Arc::new(HttpModel::new(&name.parse()?)?))
}

pub(crate) async fn handle(engine: &Engine, ticket: &str) -> Result<String> {
    let report = engine.run(Goal::new("ticket", ticket)).await?;
    let mut lines = vec![format!("{ticket} (model calls: {})", report.usage.model_calls)];
    for goal in &report.goals {
        let attempts: u32 = goal.steps.iter().map(|step| step.attempts).sum();
        let result = goal.reason.clone().unwrap_or_else(|| goal.output.to_string());
        lines.push(format!("  {} {:?} (attempts: {attempts}): {result}", goal.name, goal.status));
    }
    Ok(lines.join("\n"))
}

#[derive(Deserialize, JsonSchema)]
struct Parcel {
    customer: String,
    item: String,
}

fn shipping() -> Capability {
    Capability::new("ship", "Send an item to a customer.")
        .input(Schema::accepted_by::<Parcel>())
        .recall("${input.customer}")
}

async fn by_van(Parcel { customer, item }: Parcel, job: Job) -> Result<String, WorkError> {
    let wishes: String = job.memories.iter().map(|memory| format!(" {}", memory.text)).collect();
    Ok(format!("A {item} for {customer}, by van.{wishes}"))
}

/// A failed action has an importance of 5, and a lost goal 8.
fn reflecting() -> Reflecting {
    Reflecting::by("rules").importance(10)
}

fn rules(builder: EngineBuilder) -> EngineBuilder {
    let notice = |request: &ReflectionRequest| {
        let gone = request.fresh.iter().any(|memory| memory.text.contains("no longer made"));
        Ok(Vec::from_iter(gone.then(|| Insight::new("We sell something that we cannot mend."))))
    };
    let resolve = |_: &ReflectionRequest, insights: &[Insight]| {
        let warn = |insight: &Insight| Goal::new("warn", &insight.text).steps([Step::new("alert")]);
        Ok(insights.iter().map(warn).map(GoalChange::Form).collect())
    };
    builder.reflection("rules", notice).goal_formation("rules", resolve)
}

fn giving_up() -> Abandon {
    Abandon::after(1).remembered_for(Duration::from_secs(24 * 60 * 60))
}

fn couriers(builder: EngineBuilder) -> EngineBuilder {
    let by_bike = async || Err::<(), _>(WorkError::try_again("it is too far"));
    builder.named_worker("ship", "bike", worker_fn(by_bike)).named_worker("ship", "van", worker_fn(by_van))
}
