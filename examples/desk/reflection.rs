//! The desk is only asked to inspect three returns. It reflects on what it found, sees that all are of one batch, and
//! gives itself the goal of taking that batch off sale.

use std::io::{Write, stdout};

use anyhow::Result;
use clap::Parser;
use desk::{Flags, outcome};
use planwright_common_spi::testing::ScriptedModel;
use planwright_runtime::{
    AgentDescriptor, Capability, Definition, Engine, Event, Goal, Limits, Model, NewCase, Reflecting, Report, Step,
    WorkError,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    story(&Flags::parse(), &mut stdout()).await
}

pub(crate) fn clerk() -> AgentDescriptor {
    let inspect = Step::new("inspect").for_each(json!([1042, 1057, 1063])).with("order", "${item}");
    AgentDescriptor::new("clerk")
        .instructions("You work at the support desk of a kettle shop. Keep faults from reaching more customers.")
        .goal(Goal::new("returns", "Inspect today's returns.").steps([inspect]))
}

/// Each outcome is a memory: here three inspections, and the goal that they achieve.
pub(crate) fn thoughtful_clerk() -> AgentDescriptor {
    clerk().reflection(Reflecting::default().memories(4).new_goals(1))
}

pub(crate) fn engine(clerk: AgentDescriptor, model: impl Model + 'static) -> Result<Engine> {
    // The depth bounds how often an agent with no clock reflects in one case.
    let definition =
        Definition::new("desk").fact("off_sale", json!([])).agent(clerk).limits(Limits::default().depth(2));
    let withdraw = Capability::new("withdraw", "Take a batch off sale.");
    let builder = Engine::builder()
        .definition(definition)
        .model("main", model)
        .capability(Capability::new("inspect", "Examine a returned order.").read_only(), inspect)
        .capability(withdraw.effect("off_sale", "${context.off_sale + [input.batch]}"), take_off_sale);
    Ok(builder.build()?)
}

#[derive(Deserialize, JsonSchema)]
struct Return {
    order: u32,
}

async fn inspect(Return { order }: Return) -> Result<String, WorkError> {
    Ok(format!("the kettle of order {order}, from batch B7, has a cracked lid"))
}

#[derive(Deserialize, JsonSchema)]
struct Batch {
    batch: String,
}

async fn take_off_sale(Batch { batch }: Batch) -> Result<String, WorkError> {
    Ok(format!("batch {batch} is off sale"))
}

/// The insight, the goal that is made of it, and that goal's plan.
pub(crate) fn script() -> ScriptedModel {
    let goal = json!({ "change": "form", "goal": "withdraw-b7", "text": "Stop selling batch B7.", "priority": 5 });
    ScriptedModel::new()
        .json(json!({ "insights": ["Every cracked lid is from batch B7, so the batch is faulty."] }))
        .json(json!({ "changes": [goal] }))
        .json(json!({ "steps": [{ "do": "withdraw", "with": { "batch": "B7" } }] }))
}

pub(crate) async fn story(flags: &Flags, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{flags}")?;
    for (title, clerk) in [("Without reflection", clerk()), ("With reflection", thoughtful_clerk())] {
        writeln!(out, "\n{title}:")?;
        let engine = engine(clerk, flags.model_or(script())?)?;
        let report = engine.run(NewCase::new()).await?;
        tell(&engine, &report, out).await?;
    }
    Ok(())
}

async fn tell(engine: &Engine, report: &Report, out: &mut impl Write) -> Result<()> {
    for entry in desk::events(engine, report).await? {
        match &entry.event {
            Event::StepCompleted { output, .. } if output.is_string() => writeln!(out, "  {output}")?,
            Event::Reflected { .. } | Event::ReflectionFailed { .. } | Event::GoalFormed { .. } => {
                writeln!(out, "  {entry}")?;
            }
            _ => {}
        }
    }
    report.goals.iter().try_for_each(|goal| writeln!(out, "  goal {} {}", goal.name, outcome(goal)))?;
    Ok(writeln!(out, "  off sale: {}", report.context["off_sale"])?)
}
