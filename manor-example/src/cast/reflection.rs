//! Reflection and goal formation for characters with no model: the world's rules, matched against their beliefs.

use planwright_runtime::{Context, Fact, GoalChange, Insight, MentalFunction, Mind, Personality, ReflectionRequest};

use super::goals::{self, Planner};
use crate::world::{Id, Pattern, Script, fill};

/// The rules are tried in written order, and each sees what those before it have concluded.
pub(super) fn insights(script: &Script, ReflectionRequest { mind, .. }: &ReflectionRequest) -> Vec<Insight> {
    let my_turn = script.cast.keys().position(|id| is_me(mind, id)).unwrap_or_default();
    let (mut beliefs, mut insights) = (mind.context.clone(), Vec::new());
    for (id, inference) in script.insights.iter().filter(|(_, it)| has_temper(mind, &it.temper)) {
        for who in bindings(script, mind, inference.is_about_someone()) {
            let once = Fact::new("realised", [goals::name(id, who)]);
            if !believes(&beliefs, &inference.when, who) || beliefs.agrees_with(&once) {
                continue;
            }
            let (who, thought) = (who.map_or("", Id::as_str), &inference.thoughts[my_turn % inference.thoughts.len()]);
            let insight = Insight::new(fill(thought, &[("who", script.name(who))])).believing(once);
            let insight = inference.concludes.iter().map(|it| it.fact(who)).fold(insight, Insight::believing);
            insight.beliefs.iter().for_each(|fact| beliefs.establish(fact));
            insights.push(insight);
        }
    }
    insights
}

/// Proposes every goal that fits. The engine takes up the two that are most urgent, and most in character.
pub(super) fn goals(script: &Script, request: &ReflectionRequest, insights: &[Insight]) -> Vec<GoalChange> {
    let ReflectionRequest { mind, .. } = request;
    let mut beliefs = mind.context.clone();
    insights.iter().flat_map(|insight| &insight.beliefs).for_each(|fact| beliefs.establish(fact));

    let mut changes = Vec::new();
    for (id, motive) in &script.goals {
        for who in bindings(script, mind, motive.is_about_someone()) {
            let name = goals::name(id, who);
            let is_pointless = believes(&beliefs, &motive.dropped, who);
            if mind.agent.goals.get(&name).is_some() {
                let reason = "there is no point in it any more".to_owned();
                changes.extend(is_pointless.then(|| GoalChange::abandon(name, reason)));
            } else if believes(&beliefs, &motive.when, who)
                && has_temper(mind, &motive.temper)
                && !(is_pointless || believes(&beliefs, &motive.until, who))
                && mind.fate(&name).is_none()
            {
                changes.push(GoalChange::Form(goals::goal(script, id, who, Planner::Hddl)));
            }
        }
    }
    changes
}

/// The people for whom `$who` may stand; or nobody, once, for a rule that is about nobody.
fn bindings<'a>(script: &'a Script, mind: &Mind, is_about_someone: bool) -> Vec<Option<&'a Id>> {
    let others = script.cast.keys().filter(|id| !is_me(mind, id));
    if is_about_someone { others.map(Some).collect() } else { vec![None] }
}

fn is_me(mind: &Mind, id: &Id) -> bool {
    mind.context.agrees_with(&Fact::new("me", [id.as_str()]))
}

/// An empty list is a condition that was left out, and never holds.
fn believes(beliefs: &Context, facts: &[Pattern], who: Option<&Id>) -> bool {
    !facts.is_empty() && facts.iter().all(|it| beliefs.agrees_with(&it.fact(who.map_or("", Id::as_str))))
}

fn has_temper(mind: &Mind, least: &Personality) -> bool {
    let personality = mind.agent.personality.unwrap_or_default();
    MentalFunction::ALL.into_iter().all(|function| personality.weight(function) >= least.weight(function))
}
