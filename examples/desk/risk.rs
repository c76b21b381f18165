//! Four refunds through one capability. Classifiers rate each from its real input: the strictest wins, one that fails
//! holds the refund, and a critical one needs two of the three leads.

use std::io::{Write, stdout};

use anyhow::{Context, Result};
use desk::{INES, JONAS, MEI};
use planwright_runtime::{
    Action, Answer, BoxError, Capability, Classifier, Definition, Engine, EngineBuilder, EngineError, Event, Goal,
    Rating, Reply, Report, Rule, Step,
};

/// The third name is mistyped.
pub(crate) const REFUNDS: [(&str, u32); 4] = [(INES.name, 20), (JONAS.name, 30), ("Imes", 25), (MEI.name, 1200)];
const CHARGEBACKS: [(&str, u32); 3] = [(INES.name, 0), (JONAS.name, 4), (MEI.name, 0)];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    story(&mut stdout()).await
}

fn builder(definition: Definition) -> EngineBuilder {
    Engine::builder()
        .definition(definition)
        .capability(Capability::new("refund", "Pay money back."), async || Ok("paid"))
}

pub(crate) fn trusting() -> Result<Engine> {
    Ok(builder(Definition::new("desk")).build()?)
}

pub(crate) fn wary() -> Result<Engine> {
    let amount = Classifier::new("amount")
        .medium("action.input.euros > 50")
        .high("action.input.euros > 200")
        .critical("action.input.euros > 1000");
    let two_leads = Rule::hold("action.rating == 'critical'").approvers(2, ["dev", "eva", "finn"]);
    let definition = Definition::new("desk").classifier(amount).rule(two_leads.reason("it may be critical"));
    Ok(builder(definition).classifier("fraud", fraud).build()?)
}

fn fraud(action: &Action<'_>) -> Result<Option<(Rating, String)>, BoxError> {
    let account = CHARGEBACKS.iter().find(|(name, _)| action.input["to"] == *name);
    let (_, chargebacks) = account.ok_or("there is no such account")?;
    let rating = if *chargebacks > 2 { Rating::High } else { Rating::Low };
    Ok(Some((rating, format!("{chargebacks} chargebacks"))))
}

pub(crate) async fn refund(engine: &Engine, (to, euros): (&str, u32)) -> Result<Report> {
    let step = Step::new("refund").with("to", to).with("euros", euros);
    Ok(engine.run(Goal::new("refund", "Refund the customer.").steps([step])).await?)
}

pub(crate) async fn story(out: &mut impl Write) -> Result<()> {
    let (trusting, desk, mut last) = (trusting()?, wary()?, None);
    for request @ (to, euros) in REFUNDS {
        let (without, with) = (refund(&trusting, request).await?, refund(&desk, request).await?);
        writeln!(out, "€{euros} to {to}: {} without classifiers, {} with them", without.status, with.status)?;
        for entry in desk::events(&desk, &with).await? {
            match entry.event {
                Event::StepRated { ratings, .. } => ratings.iter().try_for_each(|it| writeln!(out, "  {it}"))?,
                Event::StepHeld { quorums, .. } => quorums.iter().try_for_each(|it| writeln!(out, "  needs {it}"))?,
                _ => {}
            }
        }
        last = Some(with);
    }

    writeln!(out, "\nApprovals for the last:")?;
    let held = last.context("there were no refunds")?;
    let request = &held.waiting.first().context("it was not held")?.id;
    for person in ["ada", "dev", "dev", "finn"] {
        match desk.send(&held.id, Answer::new(request, Reply::Approve).by(person)).await {
            Ok(_) => {
                writeln!(out, "  {person:<6}the case is {}", desk.resume(&held.id).await?.outcome().await?.status)?;
            }
            Err(EngineError::Refused(refusal)) => writeln!(out, "  {person:<6}refused: {refusal}")?,
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}
