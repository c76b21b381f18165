//! Ada is brisk and Ben is warm, so invoices go to her and complaints to him. Then Ben goes on leave. Ada's failures
//! bring out what she lacks, her successes confirm it, and in the end she has changed, as has her prompt.

use std::io::{Write, stdout};

use anyhow::{Context, Result};
use clap::Parser;
use desk::{Flags, outcome};
use planwright_adapters::StandardWorkers;
use planwright_common_spi::testing::ScriptedModel;
use planwright_runtime::{
    Capability, Definition, Engine, Goal, Job, Member,
    MentalFunction::{Fe, Ni, Si, Te},
    Model, NewCase, Personality, Report, Routing, SignalSpec, Step, StepReport, WorkError, WorkerSpec, worker_fn,
};
use serde_json::Value;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    story(&Flags::parse(), &mut stdout()).await
}

fn tact() -> Personality {
    Personality::new([(Fe, 0.8), (Ni, 0.2)])
}

pub(crate) fn engine(plasticity: f64, model: impl Model + 'static) -> Result<Engine> {
    let brisk = Personality::new([(Te, 0.6), (Si, 0.25), (Fe, 0.15)]);
    let warm = Personality::new([(Fe, 0.7), (Si, 0.3)]);
    let greeting = WorkerSpec::prompt("Greet a waiting customer, in one sentence.");
    let definition = Definition::new("desk")
        .member(Member::new("ada").personality(brisk).plasticity(plasticity))
        .member(Member::new("ben").personality(warm))
        .routing(Routing::new().signal("leave", SignalSpec::exclude("worker.name in context.away").reason("on leave")))
        .capability(Capability::new("audit", "Check an invoice.").demands(Personality::new([(Te, 0.6), (Si, 0.4)])))
        .capability(Capability::new("soothe", "Ring an angry customer.").demands(tact()))
        .capability(Capability::new("greet", "Open a chat.").named_worker("ada", greeting));
    let mut builder =
        Engine::builder().definition(definition).worker_factory(StandardWorkers::new()).model("main", model);
    for name in ["ada", "ben"] {
        builder = builder.named_worker("audit", name, worker_fn(async || Ok("it adds up")));
        builder = builder.named_worker("soothe", name, worker_fn(ring));
    }
    Ok(builder.build()?)
}

/// It stands in for the customer, who hangs up on anyone with too little tact.
async fn ring(_: Value, job: Job) -> Result<&'static str, WorkError> {
    match job.personality.is_some_and(|caller| caller.fit(&tact()) > 0.6) {
        true => Ok("calmed down"),
        false => Err(WorkError::failed("hung up")),
    }
}

pub(crate) async fn work(engine: &Engine, capability: &str, away: &[&str]) -> Result<Report> {
    let goal = Goal::new("ticket", "See to the ticket.").steps([Step::new(capability)]);
    Ok(engine.run(NewCase::new().input("away", away).goal(goal)).await?)
}

pub(crate) async fn story(flags: &Flags, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{flags}\n")?;
    let model = flags.model_or(ScriptedModel::new().says("Order number, please.").says("I am sorry for the wait."))?;
    let (desk, rigid) = (engine(0.15, model.clone())?, engine(0.0, model.clone())?);

    writeln!(out, "Work goes to the best fit:")?;
    for capability in ["audit", "soothe"] {
        let report = work(&rigid, capability, &[]).await?;
        for line in desk::scores(&rigid, &report, capability).await? {
            writeln!(out, "  {capability:<8}{line}")?;
        }
    }

    writeln!(out, "\nBen goes on leave, and Ada rings the angry customers:")?;
    writeln!(out, "  {:<13}{:<13}{:<28}lasting base", "if rigid", "adapting", "her profile afterwards")?;
    for _ in 0..5 {
        let without = ending(&work(&rigid, "soothe", &["ben"]).await?);
        let with = ending(&work(&desk, "soothe", &["ben"]).await?);
        let ada = desk.profile("ada").await?.context("Ada has no personality")?;
        writeln!(out, "  {without:<13}{with:<13}{:<28}{}", ada.personality().summary(), ada.base().summary())?;
    }

    for (which, engine) in [("as she was", &rigid), ("as she is now", &desk)] {
        let report = work(engine, "greet", &[]).await?;
        writeln!(out, "\nThe prompt for Ada {which}: {}", model.prompt().system)?;
        writeln!(out, "  {}", outcome(&report.goals[0]))?;
    }
    Ok(())
}

/// What came of the one call in a case.
fn ending(report: &Report) -> String {
    let words = |step: &StepReport| match &step.error {
        Some(error) => error.message.clone(),
        None => step.output.as_str().unwrap_or_default().to_owned(),
    };
    report.steps().map(words).collect()
}
