//! Goodwill payments are for people to decide. Each task goes to somebody in support, by skill, load and past cases.
//! They claim it and answer in the form that the plan needs, or at its deadline it goes to a lead.

use std::{
    io::{Write, stdout},
    time::Duration,
};

use anyhow::{Context, Result};
use desk::{Customer, INES, JONAS, MEI};
use planwright_runtime::{
    Answer, Capability, Definition, Engine, EngineError, Escalation, Event, Goal, Human, Listing, Member, Reply,
    Report, Schema, Step,
};
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    story(&mut stdout()).await
}

pub(crate) fn support(deadline: Duration) -> Human {
    let task = Human::asks("What do we offer ${context.customer}?");
    task.groups(["support"]).deadline(deadline).escalate(Escalation::to(["leads"]))
}

pub(crate) fn engine(people: impl Fn(Duration) -> Human) -> Result<Engine> {
    let euros = json!({ "type": "integer", "minimum": 0, "maximum": 50 });
    let offer = Schema::from(json!({ "type": "object", "required": ["euros"], "properties": { "euros": euros } }));
    let decide = |name, deadline| {
        let capability = Capability::new(name, "Decide on a goodwill payment.").output(offer.clone());
        capability.skills(["${context.language}"]).worker(people(deadline))
    };
    let definition = Definition::new("desk")
        .member(Member::new("ada").groups(["support"]).skills(["english"]))
        .member(Member::new("ben").groups(["support"]).skills(["english", "german"]))
        .member(Member::new("dev").groups(["leads"]).skills(["english"]))
        .capability(decide("decide", Duration::from_secs(4 * 60 * 60)))
        .capability(decide("decide-now", Duration::from_millis(200)));
    Ok(Engine::builder().definition(definition).build()?)
}

/// It returns once only a person can move the case. A deadline as near as that of `decide-now` is waited for.
pub(crate) async fn open(engine: &Engine, id: &str, customer: Customer, text: &str, step: &str) -> Result<Report> {
    let goal = Goal::new("goodwill", "Make up for the trouble.").steps([Step::new(step).with("text", text)]);
    Ok(engine.run(customer.writes(text).id(id).goal(goal)).await?)
}

/// What came of a person's reply to the task of a case.
pub(crate) async fn reply(engine: &Engine, case: &Report, person: &str, reply: Reply) -> Result<String> {
    let request = &case.waiting.first().context("the case waits for nobody")?.id;
    match engine.send(&case.id, Answer::new(request, reply).by(person)).await {
        Ok(_) => Ok(format!("the case is {}", engine.resume(&case.id).await?.outcome().await?.status)),
        Err(EngineError::Refused(refusal)) => Ok(format!("refused: {refusal}")),
        Err(error) => Err(error.into()),
    }
}

pub(crate) async fn story(out: &mut impl Write) -> Result<()> {
    let desk = engine(support)?;
    open(&desk, "ticket-1", INES, "The lid was cracked.", "decide").await?;
    let late = open(&desk, "ticket-2", MEI, "The teapots came a week late.", "decide").await?;
    open(&desk, "ticket-3", JONAS, "Der Deckel fehlt.", "decide").await?;
    writeln!(out, "Three tickets, assigned by load and by language:")?;
    inbox(&desk, out).await?;

    writeln!(out, "\nOn {}:", late.id)?;
    let offer = |euros: u32| Reply::Output(json!({ "euros": euros }));
    let replies = [
        ("mei", "offers €50", offer(50)),
        ("ben", "claims it", Reply::Claim),
        ("ada", "offers €10", offer(10)),
        ("ben", "offers €500", offer(500)),
        ("ben", "offers €15", offer(15)),
    ];
    for (person, what, said) in replies {
        writeln!(out, "  {person} {what:<13}{}", reply(&desk, &late, person, said).await?)?;
    }

    writeln!(out, "\nAnother late delivery goes to the one who settled the last:")?;
    let again = open(&desk, "ticket-4", INES, "The kettle came a week late.", "decide").await?;
    desk::scores(&desk, &again, "decide").await?.iter().try_for_each(|line| writeln!(out, "  {line}"))?;

    writeln!(out, "\nNobody answers an urgent one in time:")?;
    let urgent = open(&desk, "ticket-5", MEI, "The urn leaks, and we open at nine.", "decide-now").await?;
    for entry in desk::events(&desk, &urgent).await? {
        if matches!(entry.event, Event::StepRouted { .. } | Event::TaskEscalated { .. }) {
            writeln!(out, "  {entry}")?;
        }
    }
    writeln!(out, "\nThe inbox, across cases:")?;
    inbox(&desk, out).await
}

async fn inbox(engine: &Engine, out: &mut impl Write) -> Result<()> {
    for entry in engine.inbox(&Listing::all()).await?.entries {
        let Some(task) = &entry.waiting.task else { continue };
        let candidates: Vec<&str> = task.candidates.iter().map(|name| name.as_str()).collect();
        let (ask, assignee) = (&entry.waiting.reason, task.assignee.as_deref().unwrap_or("nobody"));
        writeln!(out, "  {}  {ask:<26}with {assignee}, open to {}", entry.case, candidates.join(", "))?;
    }
    Ok(())
}
