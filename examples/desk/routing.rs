//! Who should answer a ticket: the bot, Ada or Ben? Signals choose, a step that the bot fails is rerouted, and the next
//! ticket of that kind goes to a person at once.

use std::io::{Write, stdout};

use anyhow::Result;
use desk::{Customer, INES, JONAS, MEI};
use planwright_runtime::{
    Action, Assessment, Candidate, Capability, Definition, Engine, Event, Goal, Member, Report, Routing, SignalSpec,
    Step, WorkError, worker_fn,
};

const TICKETS: [(Customer, &str); 6] = [
    (INES, "Where is my parcel?"),
    (MEI, "I was charged twice for a teapot."),
    (INES, "I was charged twice for a kettle."),
    (JONAS, "Meine Rechnung stimmt nicht."),
    (MEI, "Find my parcel, or I call my lawyer."),
    (MEI, "Where is my parcel now?"),
];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    story(&mut stdout()).await
}

/// The built-in signals, with more weight on similar cases, and one in CEL.
pub(crate) fn signals() -> Routing {
    Routing::new().weight("similar", 2.0).signal("cost", SignalSpec::score("worker.name == 'bot' ? 1.0 : 0.5"))
}

/// With nothing to go by, workers are tried in written order.
pub(crate) fn no_signals() -> Routing {
    Routing::BUILT_IN.into_iter().chain(["legal"]).fold(Routing::new(), |routing, name| routing.weight(name, 0.0))
}

/// A signal in Rust.
fn legal(action: &Action<'_>, candidate: &Candidate) -> Assessment {
    match action.input["text"].as_str() {
        Some(text) if text.contains("lawyer") && candidate.name == "bot" => {
            Assessment::Exclude("a threat needs a person".into())
        }
        _ => Assessment::Abstain,
    }
}

pub(crate) fn engine(routing: Routing) -> Result<Engine> {
    // It only drafts, so it is safe to give to another worker after a failure.
    let draft = Capability::new("draft", "Draft an answer.").read_only().skills(["${context.language}"]);
    let definition = Definition::new("desk")
        .member(Member::new("bot").skills(["english", "german"]))
        .member(Member::new("ada").skills(["english"]))
        .member(Member::new("ben").skills(["english", "german"]))
        .capability(draft.routing(routing))
        .goal(Goal::new("answer", "Answer the ticket.").steps([Step::new("draft").with("text", "${context.text}")]));
    let builder = Engine::builder()
        .definition(definition)
        .named_worker("draft", "bot", worker_fn(bot))
        .named_worker("draft", "ada", worker_fn(async || Ok("I have looked into it.")))
        .named_worker("draft", "ben", worker_fn(async || Ok("I will see to it.")))
        .routing_signal("legal", legal);
    Ok(builder.build()?)
}

#[derive(serde::Deserialize)]
struct Question {
    text: String,
}

async fn bot(question: Question) -> Result<&'static str, WorkError> {
    match question.text.contains("parcel") {
        true => Ok("Here is your tracking link."),
        false => Err(WorkError::failed("it knows only about parcels")),
    }
}

/// Each ticket's report, with those who had it in turn.
pub(crate) async fn morning(engine: &Engine) -> Result<Vec<(Report, String)>> {
    let mut handled = Vec::new();
    for (customer, text) in TICKETS {
        let report = engine.run(customer.writes(text)).await?;
        let hands = desk::events(engine, &report).await?.into_iter().filter_map(|entry| match entry.event {
            Event::StepRouted { worker, .. } => Some(worker.to_string()),
            _ => None,
        });
        handled.push((report, Vec::from_iter(hands).join(" → ")));
    }
    Ok(handled)
}

pub(crate) async fn story(out: &mut impl Write) -> Result<()> {
    let desk = engine(signals())?;
    let (without, with) = (morning(&engine(no_signals())?).await?, morning(&desk).await?);
    writeln!(out, "{:<40}{:<14}with signals", "ticket", "without")?;
    for (((_, text), (_, without)), (_, with)) in TICKETS.iter().zip(&without).zip(&with) {
        writeln!(out, "{text:<40}{without:<14}{with}")?;
    }

    for ((_, text), (report, _)) in TICKETS.iter().zip(&with).skip(2).take(3) {
        writeln!(out, "\nWhy, for {text:?}")?;
        desk::scores(&desk, report, "draft").await?.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
    }
    Ok(())
}
