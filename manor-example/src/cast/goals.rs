//! From the goals of a world file to the engine's.

use planwright_runtime::{Fact, Goal, HddlGoal, Personality};
use serde_json::json;

use crate::world::{Id, Script, fill};

/// What finds the way to a goal.
#[derive(Clone, Copy)]
pub(super) enum Planner {
    Hddl,
    Model,
}

/// One of the world's goals, about `who` if it is about someone.
pub(super) fn goal(script: &Script, id: &Id, who: Option<&Id>, planner: Planner) -> Goal {
    let (motive, name, who) = (&script.goals[id], name(id, who), who.map_or("", Id::as_str));
    let description = fill("$wish.", &[("wish", &fill(&motive.wish, &[("who", script.name(who))]))]);
    let mut goal = Goal::new(name, description).priority(motive.priority);
    if motive.demands != Personality::default() {
        goal = goal.demands(motive.demands);
    }
    if motive.standing {
        goal = goal.standing();
    }
    if !motive.until.is_empty() {
        goal = goal.achieved(Vec::from_iter(motive.until.iter().map(|it| condition(&it.fact(who)))).join(" && "));
    }
    match planner {
        Planner::Hddl => goal.hddl(HddlGoal::new(json!([Vec::from_iter(motive.task.words(who))]))).strategy("hddl"),
        Planner::Model => goal.strategy("intents"),
    }
}

pub(super) fn name(id: &Id, who: Option<&Id>) -> String {
    who.map_or_else(|| id.to_string(), |who| format!("{id}-{who}"))
}

/// A fact in CEL. A key may be missing, since some come only with the first insight or rumour.
fn condition(Fact { key, of, not, .. }: &Fact) -> String {
    let entry = if let [name] = &of[..] { json!(name) } else { json!(of) };
    format!("{}(has(context.{key}) && {entry} in context.{key})", if *not { "!" } else { "" })
}
