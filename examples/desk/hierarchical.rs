//! Ines's kettle has arrived broken. The goal of putting that right is broken down by methods into a parallel plan,
//! which is revised when the warehouse turns out to have none left.

use std::io::{Write, stdout};

use anyhow::Result;
use desk::{INES, outcome};
use planwright_runtime::{
    Capability, Definition, Engine, Event, Goal, Limits, Method, NewCase, Step, StepKind, StepReport, StepStatus, Task,
    WorkError,
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    story(&mut stdout()).await
}

fn tasks() -> [Task; 2] {
    let replace = [
        Step::new("find-order"),
        Step::new("book-return").after(["find-order"]),
        Step::new("send-new").after(["find-order"]),
        Step::new("tell-customer").after(["book-return", "send-new"]),
    ];
    let put_right = Task::new("put-right")
        .method(Method::new("repair").when("context.days_old > 30").steps([Step::new("book-return")]))
        .method(Method::new("replace").steps(replace));
    let send_new = Task::new("send-new")
        .method(Method::new("from-stock").steps([Step::new("print-label"), Step::new("pick"), Step::new("ship")]))
        .method(Method::new("from-maker").steps([Step::new("print-label"), Step::new("order"), Step::new("ship")]));
    [put_right, send_new]
}

pub(crate) fn engine(limits: Limits) -> Result<Engine> {
    let goal = Goal::new("broken-kettle", "Put the broken kettle right.").task("put-right");
    let definition = tasks().into_iter().fold(Definition::new("desk"), Definition::task).goal(goal).limits(limits);
    let out_of_stock = async || Err::<(), _>(WorkError::failed("the shelf is empty"));
    let builder = Engine::builder()
        .definition(definition)
        .capability(Capability::new("find-order", "Look the order up.").read_only(), async || Ok(1042))
        .capability(Capability::new("book-return", "Have the old one collected."), async || Ok("Tuesday"))
        .capability(Capability::new("print-label", "Buy the postage."), async || Ok("PW-77"))
        .capability(Capability::new("pick", "Take one from the warehouse."), out_of_stock)
        .capability(Capability::new("order", "Get one from the maker."), async || Ok("ordered"))
        .capability(Capability::new("ship", "Hand it to the courier."), async || Ok("shipped"))
        .capability(Capability::new("tell-customer", "Write back."), async || Ok("a new kettle is on its way"));
    Ok(builder.build()?)
}

pub(crate) fn ticket() -> NewCase {
    INES.writes("My kettle arrived with a cracked lid.").input("days_old", 3)
}

pub(crate) async fn story(out: &mut impl Write) -> Result<()> {
    let desk = engine(Limits::default())?;
    let planned = desk.plan(ticket()).await?.report;
    writeln!(out, "The plan, by the method `{}`:", planned.goals[0].method.as_deref().unwrap_or_default())?;
    planned.steps().try_for_each(|step| writeln!(out, "  {}", row(step)))?;

    writeln!(out, "\nThe run:")?;
    let report = desk.run(ticket()).await?;
    let mut history = desk.history(&report.id).await?;
    while let Some(entry) = history.next().await? {
        let now = history.report();
        let running = now.steps().filter(|it| it.kind == StepKind::Action && it.status == StepStatus::Running);
        let running: Vec<&str> = running.map(|step| step.id.as_str()).collect();
        match (&entry.event, &entry.diff) {
            (Event::StepStarted { .. }, _) if running.len() > 1 => {
                writeln!(out, "  side by side: {}", running.join(", "))?;
            }
            (Event::StepFailed { .. } | Event::ResultClaimed { .. }, _) => writeln!(out, "  {entry}")?,
            (_, Some(diff)) => {
                writeln!(out, "  {entry}")?;
                diff.steps.iter().try_for_each(|line| writeln!(out, "    {line}"))?;
            }
            _ => {}
        }
    }

    let rigid = engine(Limits::default().revisions(0))?.run(ticket()).await?;
    writeln!(out, "\nWith revision, {}", outcome(&report.goals[0]))?;
    writeln!(out, "Without it, {}", outcome(&rigid.goals[0]))?;
    Ok(())
}

fn row(step: &StepReport) -> String {
    let method = step.method.iter().map(|method| format!("by `{method}`"));
    let after = (!step.after.is_empty()).then(|| format!("after {}", step.after.join(" and ")));
    format!("{:<22}{}", step.id.as_str(), Vec::from_iter(method.chain(after)).join(", ")).trim_end().to_owned()
}
