//! On Monday Ines says where her parcels should be left. On Friday, in another case and after a restart, the planner is
//! told of it and the worker puts it on the label. Then she asks to be forgotten.

use std::{
    io::{Write, stdout},
    path::Path,
};

use anyhow::Result;
use clap::Parser;
use desk::{Flags, INES, JONAS, MEI, Overheard, outcome};
use planwright_adapters::Sqlite;
use planwright_common_spi::testing::ScriptedModel;
use planwright_runtime::{
    AgentDescriptor, Capability, Definition, Engine, Goal, Job, Model, Note, NoteKind, Remembering, Report, Selection,
    Step, WorkError,
};
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    story(&Flags::parse(), &mut stdout()).await
}

/// Memories are per agent. The goals that a case is given are those of the agent `default`.
pub(crate) fn engine(store: &Path, agent: &str, model: impl Model + 'static) -> Result<Engine> {
    let clerk = AgentDescriptor::new(agent).memory(Remembering::lasting());
    let note = Capability::new("note", "Note a wish.").remember("${context.customer}: ${context.text}", 7);
    let ship = Capability::new("ship", "Post an item to a customer.").recall("${input.customer}");
    let builder = Engine::builder()
        .store(Sqlite::open(store)?)
        .definition(Definition::new("desk").agent(clerk))
        .model("main", model)
        .capability(note, async || Ok("noted"))
        .capability(ship, label);
    Ok(builder.build()?)
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Parcel {
    customer: String,
    item: String,
}

async fn label(Parcel { customer, item }: Parcel, job: Job) -> Result<String, WorkError> {
    let wishes: String = job.memories.iter().map(|memory| format!(" [{}]", memory.text)).collect();
    Ok(format!("a {item} for {customer}{wishes}"))
}

pub(crate) async fn monday(engine: &Engine) -> Result<()> {
    let wishes = [(INES, "Leave parcels at number 12."), (JONAS, "Bitte nicht anrufen."), (MEI, "We close at four.")];
    for (customer, wish) in wishes {
        engine.run(customer.writes(wish).goal(Goal::new("listen", "").steps([Step::new("note")]))).await?;
    }
    Ok(())
}

/// `llm` has the model plan it each time, where an earlier plan would otherwise be used again.
pub(crate) async fn friday(engine: &Engine) -> Result<Report> {
    Ok(engine.run(Goal::new("lid", "Send Ines a new lid.").capabilities(["ship"]).strategy("llm")).await?)
}

pub(crate) fn script() -> ScriptedModel {
    let plan = json!({ "steps": [{ "do": "ship", "with": { "customer": "Ines", "item": "lid" } }] });
    ScriptedModel::new().json(plan.clone()).json(plan)
}

pub(crate) async fn story(flags: &Flags, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{flags}")?;
    let (folder, model) = (tempfile::tempdir()?, flags.model_or(script())?);
    let start = || engine(&folder.path().join("desk.db"), "default", model.clone());

    let desk = start()?;
    monday(&desk).await?;
    desk.shutdown().await;

    let desk = start()?;
    let memories = desk.memory().list(&Selection::all().kind(NoteKind::Memory)).await?;
    writeln!(out, "\nAfter Monday and a restart, the store has:")?;
    memories.iter().try_for_each(|note| writeln!(out, "  {}  {}", note.id, note.text))?;

    writeln!(out, "\nOn Friday, Ines needs a new lid:")?;
    tell(&friday(&desk).await?, &model, &memories, out)?;

    let hers = memories.iter().filter(|note| note.text.starts_with(INES.name)).map(|note| note.id.clone());
    let forgotten = desk.memory().forget(&Vec::from_iter(hers)).await?;
    writeln!(out, "\nThe same, with {forgotten} memory forgotten at her request:")?;
    tell(&friday(&desk).await?, &model, &memories, out)
}

fn tell(report: &Report, model: &Overheard, memories: &[Note], out: &mut impl Write) -> Result<()> {
    let prompt = model.prompt().to_string();
    let told: Vec<&str> = memories.iter().map(|note| note.text.as_str()).filter(|text| prompt.contains(text)).collect();
    writeln!(out, "  in the planner's prompt: {told:?}")?;
    Ok(writeln!(out, "  {}", outcome(&report.goals[0]))?)
}
