//! Most tickets are the same few goals with other numbers. The model plans a refund once, and later ones use that plan
//! with no call. A different goal in like words does not get it, and when it stops working it loses its standing.

use std::io::{Write, stdout};

use anyhow::Result;
use clap::Parser;
use desk::{Flags, outcome};
use planwright_common_spi::testing::ScriptedModel;
use planwright_runtime::{Capability, Definition, Engine, Goal, Model, NoteKind, Report, Selection, WorkError};
use serde_json::json;

pub(crate) const GOALS: [&str; 8] = [
    "Refund order 1042.",
    "Refund order 1057.",
    "Refund order 1063.",
    "Refuse to refund order 1070.",
    "Refund order 2001.",
    "Refund order 2002.",
    "Refund order 2003.",
    "Refund order 2004.",
];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    story(&Flags::parse(), &mut stdout()).await
}

/// An agent with a model recalls plans by default. A definition with `.strategy("llm")` does not.
pub(crate) fn engine(definition: Definition, model: impl Model + 'static) -> Result<Engine> {
    let transfer = async |it: Order| Ok(format!("order {} refunded by transfer", it.order));
    let decline = async |it: Order| Ok(format!("order {} declined", it.order));
    let builder = Engine::builder()
        .definition(definition)
        .model("main", model)
        .capability(Capability::new("refund-card", "Refund an order to its card."), refund_card)
        .capability(Capability::new("transfer", "Refund an order by bank transfer."), transfer)
        .capability(Capability::new("decline", "Say that an order will not be refunded."), decline);
    Ok(builder.build()?)
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Order {
    order: u32,
}

/// From order 2000 on, the shop has another payment provider.
async fn refund_card(Order { order }: Order) -> Result<String, WorkError> {
    match order {
        ..2000 => Ok(format!("order {order} refunded to the card")),
        _ => Err(WorkError::failed("the new provider does not refund cards")),
    }
}

/// A model that answers with these plans of one step, in turn.
pub(crate) fn script(plans: &[(&str, u32)]) -> ScriptedModel {
    let plan =
        |&(capability, order): &(&str, u32)| json!({ "steps": [{ "do": capability, "with": { "order": order } }] });
    plans.iter().map(plan).fold(ScriptedModel::new(), ScriptedModel::json)
}

pub(crate) async fn pursue(engine: &Engine, words: &str) -> Result<Report> {
    Ok(engine.run(Goal::new("ticket", words)).await?)
}

pub(crate) async fn story(flags: &Flags, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{flags}\nThe standing is that of the first plan.\n\nWithout recall:")?;
    let model = flags.model_or(script(&[("refund-card", 1042), ("refund-card", 1057), ("refund-card", 1063)]))?;
    tell(&engine(Definition::new("desk").strategy("llm"), model)?, &GOALS[..3], out).await?;

    writeln!(out, "\nWith recall:")?;
    let plans = [("refund-card", 1042), ("decline", 1070), ("transfer", 2001), ("transfer", 2002), ("transfer", 2003)];
    tell(&engine(Definition::new("desk"), flags.model_or(script(&plans))?)?, &GOALS, out).await
}

async fn tell(engine: &Engine, goals: &[&str], out: &mut impl Write) -> Result<()> {
    writeln!(out, "  {:<30}{:<7}{:<11}{:<10}outcome", "goal", "calls", "revisions", "standing")?;
    for words in goals {
        let report = pursue(engine, words).await?;
        let plans = engine.memory().list(&Selection::all().kind(NoteKind::Plan)).await?;
        let first = plans.iter().find(|plan| plan.text == GOALS[0]);
        let standing = first.map_or("-".to_owned(), |plan| plan.importance.to_string());
        let (calls, goal) = (report.usage.model_calls, &report.goals[0]);
        writeln!(out, "  {words:<30}{calls:<7}{:<11}{standing:<10}{}", goal.revision, outcome(goal))?;
    }
    Ok(())
}
