//! One case is a shift with two chats. A bot that lives for a step forgets what Ines has just said, and one that lives
//! for the case tells Mei about Ines's order. One for each task is right. Beside each chat runs a slow search for an
//! offer, which as a companion keeps nobody waiting.

use std::{
    io::{Write, stdout},
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use anyhow::Result;
use desk::{INES, MEI};
use planwright_runtime::{
    Capability, Definition, Engine, Event, Goal, Job, Method, NewCase, Report, Step, Task, WorkError, Worker,
    WorkerScope,
};
use serde_json::{Value, json};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    story(&mut stdout()).await
}

/// `beside` are further steps of each chat.
pub(crate) fn engine(scope: WorkerScope, beside: Option<Step>) -> Result<Engine> {
    // The instance is lost in a crash. What `keeps` makes is stored, and comes back as the job's `state`.
    let reply = Capability::new("reply", "Answer in the chat.").scope(scope).keeps("${output.order}");
    let say = |id: &str, index: u8| Step::new("reply").id(id).with("said", format!("${{params.says[{index}]}}"));
    let steps = beside.into_iter().chain([say("first", 0).at_once(), say("second", 1)]);
    let definition =
        Definition::new("desk").capability(reply).task(Task::new("chat").method(Method::new("by-bot").steps(steps)));
    let sessions = AtomicU32::new(1);
    let builder = Engine::builder()
        .definition(definition)
        .scoped_worker("reply", move |_| Bot { session: sessions.fetch_add(1, Ordering::Relaxed) })
        .capability(Capability::new("find-offer", "Look for a discount.").read_only().save("offer"), find_offer);
    Ok(builder.build()?)
}

struct Bot {
    session: u32,
}

#[async_trait::async_trait]
impl Worker for Bot {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        let said = job.input["said"].as_str().unwrap_or_default();
        let order = said.split([' ', '.']).find_map(|word| word.parse().ok()).or(job.state.as_u64());
        let text = order.map_or("Which order?".to_owned(), |order| format!("Order {order} comes on Friday."));
        Ok(json!({ "session": self.session, "order": order, "text": text }))
    }
}

async fn find_offer() -> Result<&'static str, WorkError> {
    tokio::time::sleep(Duration::from_millis(400)).await;
    Ok("10% off descaler")
}

pub(crate) async fn shift(engine: &Engine) -> Result<Report> {
    let chat = |name: &str, says: [&str; 2]| Step::new("chat").id(name).with("says", json!(says));
    let chats = [
        chat(INES.name, ["I ordered 1042.", "When will it come?"]),
        chat(MEI.name, ["When will mine come?", "It is 1057."]),
    ];
    Ok(engine.run(NewCase::from(Goal::new("shift", "Answer the chats.").steps(chats))).await?)
}

pub(crate) async fn story(out: &mut impl Write) -> Result<()> {
    for scope in [WorkerScope::Step, WorkerScope::Task, WorkerScope::Case] {
        writeln!(out, "A bot for each {scope:?}:")?;
        for step in shift(&engine(scope, None)?).await?.steps().filter(|step| step.target == "reply") {
            let [said, text] = [&step.input["said"], &step.output["text"]].map(|it| it.as_str().unwrap_or_default());
            writeln!(out, "  {:<13}{said:<22}bot {}: {text}", step.id.as_str(), step.output["session"])?;
        }
    }

    let search = Step::new("find-offer");
    for (role, step) in [("a participant", search.clone()), ("a companion", search.companion())] {
        let desk = engine(WorkerScope::Task, Some(step))?;
        let report = shift(&desk).await?;
        let endings = desk::events(&desk, &report).await?.into_iter().filter_map(|entry| match entry.event {
            Event::StepCompleted { .. } => entry.step.map(|step| step.to_string()),
            Event::StepCancelled { .. } => entry.step.map(|step| format!("{step} (stopped)")),
            _ => None,
        });
        writeln!(out, "\nWith the search for an offer as {role}, the steps end in this order:")?;
        writeln!(out, "  {}", Vec::from_iter(endings.filter(|step| step.starts_with(INES.name))).join(", "))?;
        writeln!(out, "  the fact `offer` is {}", report.context.get("offer").unwrap_or(&Value::Null))?;
    }
    Ok(())
}
