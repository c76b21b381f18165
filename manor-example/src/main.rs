//! Tea at the manor, on Planwright's builder API alone: `cargo run -p manor-example`.
//!
//! The butler knows two ways to make tea, and does not know that the caddy has been tampered with. What happens is up
//! to the engine and the house: the story is read from the case's history afterwards.

mod house;

use planwright_runtime::{
    AgentDescriptor, Capability, Definition, Engine, EngineError, Entry, Event, Goal, Method, NewCase, Report, Step,
    Task,
};

use house::{House, Manor};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), EngineError> {
    println!("{}", afternoon(&Manor::new(House::with_poisoned_caddy()), "summer").await?);
    Ok(())
}

/// Lets the butler pursue his goal, and tells what came of it.
async fn afternoon(manor: &Manor, season: &str) -> Result<String, EngineError> {
    let engine = butler(manor)?;
    let report = engine.run(NewCase::new().input("season", season)).await?;

    let mut story = Vec::new();
    let mut history = engine.history(report.id).await?;
    while let Some(entry) = history.next().await? {
        story.extend(tell(&entry, &history.report()));
    }
    Ok(format!("{}\n\n{}", story.join("\n"), manor.house()))
}

/// What the butler wants and what he can do. Each capability's schemas come from the types of its deed.
fn butler(manor: &Manor) -> Result<Engine, EngineError> {
    let goal = Goal::new("tea", "Serve Penelope her tea.")
        .task("make-tea")
        .with("guest", "Penelope")
        .achieved("context.served == 'Penelope'");
    let definition = Definition::new("manor")
        .fact("caddy_stocked", manor.house().is_caddy_stocked())
        .fact("served", "nobody")
        .agent(AgentDescriptor::new("butler").goal(goal));

    let boil = Capability::new("boil", "Boil the kettle.").effect("water_hot", true);
    let lay = Capability::new("lay", "Lay the tray.").effect("tray_laid", true);
    let fetch = Capability::new("fetch", "Fetch some leaves.");
    let sniff = Capability::new("sniff", "Make sure of the leaves.").read_only();
    let brew = Capability::new("brew", "Brew a pot.").requires("context.water_hot");
    let serve =
        Capability::new("serve", "Take it in.").requires("context.tray_laid").effect("served", "${input.guest}");

    Engine::builder()
        .definition(definition)
        .capability(boil, manor.deed(House::boil))
        .capability(lay, manor.deed(House::lay))
        .capability(fetch, manor.deed(House::fetch))
        .capability(sniff, manor.deed(House::sniff))
        .capability(brew, manor.deed(House::brew))
        .capability(serve, manor.deed(House::serve))
        .task(
            Task::new("make-tea")
                .method(Method::new("the usual").when("context.caddy_stocked").steps(tea_from("caddy")))
                .method(Method::new("a tisane").when("context.season != 'winter'").steps(tea_from("garden"))),
        )
        .build()
}

/// The kettle, the tray and the leaves are seen to side by side.
fn tea_from(place: &str) -> [Step; 6] {
    [
        Step::new("boil").with("cups", 2).at_once(),
        Step::new("lay").with("guest", "${params.guest}").at_once(),
        Step::new("fetch").with("from", place).at_once(),
        Step::new("sniff").with("leaves", "${steps.fetch}"),
        Step::new("brew").with("leaves", "${steps.fetch}").after(["boil", "sniff"]),
        Step::new("serve").with("guest", "${params.guest}").after(["brew", "lay"]),
    ]
}

/// A line of the story, if the event is worth one. `report` is the case just after it.
fn tell(entry: &Entry, report: &Report) -> Option<String> {
    let step = entry.step.as_deref().unwrap_or_default();
    Some(match &entry.event {
        Event::GoalAdopted { agent, name, .. } => format!("The {agent} sets about the {name}."),
        Event::PlanAdopted { expansion, revision, .. } => {
            let verb = if revision.is_some() { "thinks again, and settles on" } else { "decides on" };
            format!("He {verb} {}.", expansion.method.as_ref()?)
        }
        Event::StepCompleted { .. } if report.step(step)?.reused.is_some() => format!("  {step:<5}  (seen to already)"),
        Event::StepCompleted { output, .. } => format!("  {step:<5}  {}", output.as_str()?),
        Event::StepFailed { error, .. } => format!("  {step:<5}  {}!", error.message),
        Event::GoalAchieved { .. } => "His duty is done.".to_owned(),
        Event::GoalFailed { reason, .. } => format!("He gives up: {reason}"),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn poison_changes_the_plan_and_the_kettle_is_boiled_once() {
        let manor = Manor::new(House::with_poisoned_caddy());
        insta::assert_snapshot!("poisoned_caddy", afternoon(&manor, "summer").await.unwrap());
        assert_eq!(manor.house().coal, House::new().coal - 1);
    }

    #[tokio::test]
    async fn with_a_sound_caddy_the_first_method_serves() {
        let story = afternoon(&Manor::new(House::new()), "summer").await.unwrap();
        assert!(story.contains("Penelope is drinking Darjeeling") && !story.contains("thinks again"), "{story}");
    }

    #[tokio::test]
    async fn in_winter_there_is_no_second_method_and_nobody_is_poisoned() {
        let story = afternoon(&Manor::new(House::with_poisoned_caddy()), "winter").await.unwrap();
        assert!(story.contains("He gives up") && story.contains("Nobody has had tea"), "{story}");
    }
}
