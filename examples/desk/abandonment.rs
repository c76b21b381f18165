//! Jonas wants a teapot that is no longer made, and asks again every day. Without a limit the desk holds his money and
//! rings every supplier each time. With one it gives up, says why, lets the money go, and does not plan it again.

use std::{
    io::{Write, stdout},
    time::Duration,
};

use anyhow::Result;
use desk::JONAS;
use planwright_runtime::{
    Abandon, Capability, Definition, Engine, Event, Goal, Method, Report, Step, Task, Undo, WorkError,
};

const SUPPLIERS: [&str; 4] = ["Arita", "Burslem", "Meissen", "Yixing"];
const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    story(&mut stdout()).await
}

pub(crate) fn stubborn() -> Goal {
    let hold = Step::new("hold-payment").undo(Undo::new("release-payment"));
    Goal::new("teapot", "Get Jonas the blue teapot.").steps([hold, Step::new("source")])
}

/// Setbacks count for the same goal in later cases, until a week has passed without one.
pub(crate) fn sensible() -> Goal {
    stubborn().abandon(Abandon::after(2).remembered_for(WEEK))
}

pub(crate) fn engine(goal: Goal) -> Result<Engine> {
    let from = |supplier| Method::new(supplier).steps([Step::new("order").with("supplier", supplier)]);
    let source = SUPPLIERS.map(from).into_iter().fold(Task::new("source"), Task::method);
    let builder = Engine::builder()
        .definition(Definition::new("desk").task(source).goal(goal))
        .capability(Capability::new("hold-payment", "Reserve the price on the card."), async || Ok("€80 held"))
        .capability(Capability::new("release-payment", "Let it go again."), async || Ok("€80 released"))
        .capability(Capability::new("order", "Order it from a supplier."), order);
    Ok(builder.build()?)
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Order {
    supplier: String,
}

async fn order(Order { supplier }: Order) -> Result<(), WorkError> {
    Err(WorkError::failed(format_args!("{supplier} has none")))
}

/// The report of one ticket, and what came of each action in it.
pub(crate) async fn ask(engine: &Engine) -> Result<(Report, Vec<String>)> {
    let report = engine.run(JONAS.writes("Gibt es die blaue Teekanne noch?")).await?;
    let actions = desk::events(engine, &report).await?.into_iter().filter_map(|entry| match entry.event {
        Event::StepCompleted { output, .. } => output.as_str().map(str::to_owned),
        Event::StepFailed { error, .. } if entry.step?.ends_with("order") => Some(error.message),
        _ => None,
    });
    Ok((report, actions.collect()))
}

pub(crate) async fn story(out: &mut impl Write) -> Result<()> {
    writeln!(out, "Without a limit:")?;
    let desk = engine(stubborn())?;
    for day in ["Monday", "Tuesday"] {
        let (report, actions) = ask(&desk).await?;
        writeln!(
            out,
            "  {day:<9}{:?} after {} actions: {}",
            report.goals[0].status,
            actions.len(),
            actions.join(", ")
        )?;
    }

    writeln!(out, "\nGiving up after two setbacks:")?;
    let desk = engine(sensible())?;
    for day in ["Monday", "Tuesday"] {
        let (report, actions) = ask(&desk).await?;
        let goal = &report.goals[0];
        let done = if goal.strategy.is_some() { actions.join(", ") } else { "it was not planned".to_owned() };
        writeln!(out, "  {day:<9}{:?} after {} actions: {done}", goal.status, actions.len())?;
        writeln!(out, "  {:<9}{}", "", goal.reason.as_deref().unwrap_or_default())?;
    }
    Ok(())
}
