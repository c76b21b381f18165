//! Plans and replies that are on record, through the same reader and checker as a live model's.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, ensure};
use async_trait::async_trait;
use clap::Args;
use planwright_runtime::{
    Capability, DagPlan, Decomposition, DecompositionRequest, DecompositionStrategy, Definition, Expansion, Goal,
    LlmDecompositionStrategy, Model, ModelError, ModelReply, ModelRequest,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{nestful, read_json, read_lines};

#[derive(Args)]
pub(crate) struct Corpora {
    /// The folder that holds `nestful`, `model-plans` and `model-replies`.
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Also show how each reply that is not strict JSON is read.
    #[arg(long)]
    replies: bool,
}

impl Corpora {
    pub(super) async fn run(self) -> Result<()> {
        references(&self.data.join("nestful")).await?;
        invented_tools(&self.data.join("model-plans")).await?;
        replies(&self.data.join("model-replies"), self.replies)
    }
}

async fn references(folder: &Path) -> Result<()> {
    let requests = nestful::load(folder).await?;
    let refused: Vec<_> = requests.iter().filter_map(|it| Some((&it.id, it.reference.as_ref().err()?))).collect();
    println!("nestful: {} of {} reference plans pass", requests.len() - refused.len(), requests.len());
    refused.iter().for_each(|(id, why)| println!("  {id}: {why}"));
    Ok(())
}

async fn invented_tools(folder: &Path) -> Result<()> {
    #[derive(Deserialize)]
    struct Tools {
        nodes: Vec<Tool>,
    }
    #[derive(Deserialize)]
    struct Tool {
        id: String,
        desc: String,
    }
    #[derive(Deserialize)]
    struct Plan {
        task_nodes: Vec<Node>,
    }
    #[derive(Deserialize)]
    struct Node {
        task: String,
        #[serde(default)]
        arguments: Value,
    }

    let Tools { nodes: tools } = read_json(&folder.join("tools.json"))?;
    let known: HashSet<&str> = tools.iter().map(|tool| tool.id.as_str()).collect();
    let capabilities = tools.iter().map(|tool| Capability::new(tool.id.as_str(), &tool.desc));
    let definition = capabilities.fold(Definition::new("tools"), Definition::capability);

    let plans: Vec<Plan> = read_lines(&folder.join("plans.jsonl"))?;
    let (mut inventive, mut caught, mut passed) = (0, 0, 0);
    for Plan { task_nodes: nodes } in &plans {
        let steps = nodes.iter().map(|node| json!({ "do": node.task, "with": { "arguments": node.arguments } }));
        let verdict = judge(&definition, &json!({ "steps": steps.collect::<Value>() })).await;
        let unknown: Vec<_> = nodes.iter().filter(|node| !known.contains(node.task.as_str())).collect();
        let named = |why: &str| unknown.iter().all(|node| why.contains(&format!("no capability `{}`", node.task)));
        inventive += usize::from(!unknown.is_empty());
        match verdict {
            Ok(_) if unknown.is_empty() => passed += 1,
            Err(why) if !unknown.is_empty() && named(&why) => caught += 1,
            other => println!("  unexpected: {}", other.err().unwrap_or_else(|| "a plan passed".to_owned())),
        }
    }
    println!("model-plans: {caught} of {inventive} plans that name an unknown tool are refused, naming each such tool");
    println!("model-plans: {passed} of the other {} pass", plans.len() - inventive);
    ensure!(caught == inventive, "a plan with an unknown tool was not refused for it");
    Ok(())
}

fn replies(folder: &Path, show: bool) -> Result<()> {
    #[derive(Deserialize)]
    struct Reply {
        name: String,
        reply: String,
    }

    let (mut strict, mut same, mut unwrapped, mut refused) = (0, 0, 0, 0);
    for Reply { name, reply } in read_lines(&folder.join("replies.jsonl"))? {
        let reading = ModelReply::new(&reply).json();
        if let Ok(value) = serde_json::from_str::<Value>(&reply) {
            strict += 1;
            // As text, so that the order of keys counts too.
            same += usize::from(reading.map(|read| read.to_string()) == Ok(value.to_string()));
            continue;
        }
        *(if reading.is_ok() { &mut unwrapped } else { &mut refused }) += 1;
        if show {
            let reading = reading.map_or_else(|why| format!("refused: {why}"), |value| format!("read: {value}"));
            println!("--- {name}\n{reply}\n=== {reading}");
        }
    }
    println!("model-replies: {same} of {strict} strict replies are read as serde_json reads them");
    println!("model-replies: of the other {}, {unwrapped} are unwrapped and {refused} refused", unwrapped + refused);
    ensure!(same == strict, "a strict reply was misread");
    Ok(())
}

/// What the `llm` strategy makes of a reply.
pub(super) async fn judge(definition: &Definition, reply: &Value) -> Result<DagPlan, String> {
    let mut definition = definition.clone();
    definition.limits.repairs = 0;
    let mut request = DecompositionRequest::new(definition, Goal::new("recorded", "Give the plan on record."));
    request.model = Some(Arc::new(Recital(reply.to_string())));
    plan(&request).await
}

pub(super) async fn plan(request: &DecompositionRequest) -> Result<DagPlan, String> {
    match LlmDecompositionStrategy::default().decompose(request).await {
        Decomposition::Planned(Expansion { plan: Some(plan), .. }) => Ok(plan),
        Decomposition::NoPlan(reasons) => Err(reasons.join("; ")),
        _ => Err("the plan has no steps".to_owned()),
    }
}

/// A model that has one thing to say.
struct Recital(String);

#[async_trait]
impl Model for Recital {
    async fn complete(&self, _: &ModelRequest) -> Result<ModelReply, ModelError> {
        Ok(ModelReply::new(&self.0))
    }
}
