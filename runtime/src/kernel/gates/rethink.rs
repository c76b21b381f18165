//! Which of the changes that a reflection proposes are made to an agent's goals.

use std::{cmp::Reverse, collections::HashSet, sync::Arc};

use planwright_common_spi::GoalChange;
use planwright_engine_api::{Context, Goal, Memory};
use serde_json::Value;

use super::outcome;
use crate::kernel::{Conclusions, Event, ItemId, State, state::Agent};

/// The reflection's own event, with the reason for each change that is refused, and then one for each that is not.
pub(super) fn decide(state: &State, item: ItemId, conclusions: Conclusions) -> Vec<Event> {
    let Conclusions { insights, changes } = conclusions;
    let (fault, mut changes) = (changes.as_ref().err().cloned(), changes.unwrap_or_default());
    let agent = state.agent_of(item);
    let beliefs: Vec<_> = insights.iter().flat_map(|insight| insight.beliefs.clone()).collect();
    let mut facts = state.facts_at(item).clone();
    beliefs.iter().for_each(|belief| facts.establish(belief));

    // Goals that end make room for new ones, and of those the most urgent come first.
    changes.sort_by_key(|change| match change {
        GoalChange::Form(goal) => Some(Reverse(agent.descriptor.urgency(goal))),
        _ => None,
    });
    let mut review = Review { state, agent, facts, events: Vec::new() };
    let (mut named, mut refused) = (HashSet::new(), Vec::new());
    for change in changes {
        let name = change.goal().clone();
        let verdict = match named.insert(name.clone()) {
            true => review.judge(change),
            false => Err("it is named twice".to_owned()),
        };
        match verdict {
            Ok(event) => review.events.push(event),
            Err(why) => refused.push(format!("`{name}`: {why}")),
        }
    }
    let insights = insights.into_iter().map(|it| Memory::new(it.text, it.importance, agent.now()).into()).collect();
    [Event::Reflected { item, insights, beliefs, refused, fault }].into_iter().chain(review.events).collect()
}

struct Review<'a> {
    state: &'a State,
    agent: &'a Agent,
    /// With what the agent has just come to believe.
    facts: Context,
    /// Of the changes that have been allowed so far.
    events: Vec<Event>,
}

impl Review<'_> {
    fn judge(&self, change: GoalChange) -> Result<Event, String> {
        let Review { state, agent, .. } = self;
        let root = agent.goals.iter().copied().find(|&root| state.goal_of(root).goal.name == *change.goal());
        match (change, root) {
            (GoalChange::Form(_), Some(_)) => Err("the agent has a goal of that name".to_owned()),
            (GoalChange::Form(goal), None) if agent.has_despaired_of(&goal) => {
                Err("it has been abandoned for going wrong too often".to_owned())
            }
            (GoalChange::Form(goal), None) => {
                let (params, name) = (self.params(&goal)?, goal.name.clone());
                self.has_room()?;
                Ok(Event::GoalFormed { agent: agent.descriptor.name.clone(), name, goal: Arc::new(goal), params })
            }
            (_, None) => Err("the agent has no such goal".to_owned()),
            (_, Some(root)) if state[root].halted => Err("it is already ending".to_owned()),
            (GoalChange::Revise(goal), Some(item)) => {
                Ok(Event::GoalRevised { item, params: self.params(&goal)?, goal: Arc::new(goal) })
            }
            (GoalChange::Achieve(_), Some(item)) => {
                self.may_end(item).map(|()| Event::GoalAchieved { item, output: Arc::default() })
            }
            (GoalChange::Abandon { reason, .. }, Some(item)) => {
                Ok(Event::GoalFailing { item, reason, abandoned: true })
            }
            (unknown, Some(_)) => Err(format!("{unknown:?} cannot be followed")),
        }
    }

    fn params(&self, goal: &Goal) -> Result<Arc<Value>, String> {
        let problems = self.state.definition.check_new_goal(&self.agent.descriptor, goal);
        match problems.iter().map(ToString::to_string).reduce(|all, next| format!("{all}; {next}")) {
            Some(problems) => Err(problems),
            None => outcome::recordable(goal.with.render(&self.facts)).map_err(|error| error.message),
        }
    }

    fn has_room(&self) -> Result<(), String> {
        let count = |is: fn(&Event) -> bool| self.events.iter().filter(|event| is(event)).count();
        let ending = count(|event| matches!(event, Event::GoalAchieved { .. } | Event::GoalFailing { .. }));
        match self.agent.room(ending)? > count(|event| matches!(event, Event::GoalFormed { .. })) {
            true => Ok(()),
            false => Err("there is no room for it (`max_goals`, `new_goals`)".to_owned()),
        }
    }

    /// A strategy's word is only a proposal: where the goal says how to tell, that decides.
    fn may_end(&self, root: ItemId) -> Result<(), String> {
        let (state, goal) = (self.state, &self.state.goal_of(root).goal);
        match &goal.achieved {
            _ if goal.standing => Err("it stands for ever".to_owned()),
            Some(achieved) if achieved.holds(&self.facts) != Ok(true) => Err(format!("`{achieved}` does not hold")),
            _ if state.descendants(root).iter().any(|&step| state[step].is_under_way()) => {
                Err("it has a step under way".to_owned())
            }
            _ => Ok(()),
        }
    }
}
