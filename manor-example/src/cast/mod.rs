//! The characters as the engine's agents: what they can do, want and conclude, and what they are told each tick.

mod capabilities;
mod domain;
mod facts;
mod goals;
mod observation;
mod reflection;

use std::{sync::Arc, time::Duration};

use planwright_runtime::{AgentDescriptor, Definition, Engine, EngineBuilder, Limits, Reflecting, Trust};

pub(crate) use facts::true_facts;
pub(crate) use observation::observe;

use crate::{
    options::{Mode, Options},
    world::{Id, Script},
};
use goals::Planner;

/// The id under which the world's insights and goals are registered as strategies.
const RULES: &str = "rules";

/// For how many ticks a character leaves alone what has just failed, and keeps a goal for which they see no way.
const PATIENCE: u64 = 3;

/// A model that is given long for a turn has as long for a plan.
const LEAST_TO_PLAN: Duration = Duration::from_secs(120);
const MOST_TO_PLAN: Duration = Duration::from_secs(3_600);

/// An engine in which the cast appears once for each prefix, under names that start with it.
pub(crate) fn engine(options: &Options, prefixes: &[String]) -> EngineBuilder {
    let script = &options.world.0;
    // The ticks bound a story, so the engine's own bounds need not.
    let limits = Limits::default().revisions(u32::MAX).model_calls(u64::MAX).tokens(u64::MAX);
    let limits = limits.planning_timeout(options.turn_time.clamp(LEAST_TO_PLAN, MOST_TO_PLAN));
    let definition = Definition::new("manor").domain(domain::domain()).limits(limits);
    let definition = capabilities::all(script).into_iter().fold(definition, Definition::capability);
    let definition = script.policy.iter().cloned().fold(definition, Definition::rule);
    let definition = options.model.iter().map(|it| it.spec.clone()).fold(definition, Definition::model);
    let agents = prefixes.iter().flat_map(|prefix| script.cast.keys().map(move |id| agent(options, prefix, id)));

    let (one, other) = (Arc::clone(&options.world), Arc::clone(&options.world));
    let builder = Engine::builder()
        .definition(agents.fold(definition, Definition::agent))
        .reflection(RULES, move |request: &_| Ok(reflection::insights(&one.0, request)))
        .goal_formation(RULES, move |request: &_, insights: &[_]| Ok(reflection::goals(&other.0, request, insights)));
    options.model.iter().fold(builder, |builder, it| builder.model(&it.spec.name, Arc::clone(&it.model)))
}

fn agent(options: &Options, prefix: &str, id: &Id) -> AgentDescriptor {
    let (script, character) = (&options.world.0, &options.world.0.cast[id]);
    let mut agent =
        AgentDescriptor::new(format!("{prefix}{id}")).ticks().personality(character.personality).patience(PATIENCE);
    if options.trust {
        let opinions = character.trust.iter();
        agent = agent.trust(opinions.fold(Trust::default(), |trust, (other, level)| trust.of(other.as_str(), *level)));
    }
    let with_goals = |agent, planner| {
        let goals = character.goals.iter().map(|goal| goals::goal(script, goal, None, planner));
        goals.fold(agent, AgentDescriptor::goal)
    };
    let Some(casting) = options.model_for(id) else {
        // Rules cost nothing, so they are consulted far more often than a model would be.
        let reflecting = Reflecting::by(RULES).memories(8).importance(observation::STRIKING.into()).cooldown(1);
        return with_goals(agent, Planner::Hddl).reflection(reflecting);
    };
    let agent = agent.model(&casting.spec.name).improvises().instructions(instructions(script, id, options.mode));
    match options.mode {
        Mode::Layers => with_goals(agent, Planner::Model).reflection(Reflecting::default()),
        Mode::Scratchpad => agent,
    }
}

fn instructions(script: &Script, id: &Id, mode: Mode) -> String {
    let character = &script.cast[id];
    let part = format!("You are {id}, {}, in a country house. {}", character.role, character.manner);
    let aims = Vec::from_iter(character.goals.iter().map(|goal| script.goals[goal].wish.as_str())).join("; ");
    match mode {
        Mode::Layers => part,
        Mode::Scratchpad => format!("{part}\nYour aims: {aims}.\nKeep your notes and plans in your thinking."),
    }
}
