//! What an observation means for an agent: how its act ended, what it now believes, and whom it trusts.

use std::{collections::BTreeMap, sync::Arc};

use planwright_engine_api::{AgentName, Memory, StepError, Trust};

use super::outcome;
use crate::kernel::{Act, Event, Observation, Percept, State, state::Agent};

/// There are no events for a tick that the agent has had, unless it brings an outcome that the agent still waits for.
pub(super) fn read(state: &State, name: AgentName, observation: Observation) -> Vec<Event> {
    let is_fit = state.ending.is_none() && observation.check(&name, &state.definition).is_ok();
    let Observation { tick, outcome, mut facts, mut beliefs, text, percepts } = observation;
    let Some(id) = state.agent_id(&name).filter(|_| is_fit) else {
        return Vec::new();
    };

    let told = outcome.and_then(|(Act { id: request, .. }, result)| {
        let step = *state.requests.get(&request)?;
        let act = state.act(step).filter(|act| act.id == request && act.agent == name)?;
        let ending = match result {
            Ok(output) => outcome::worked(state, step, Arc::new(output)),
            Err(reason) => outcome::failed(state, step, StepError::failed(reason)),
        };
        Some((ending, Arc::new(act)))
    });
    if told.is_none() && Some(tick) <= state[id].tick {
        return Vec::new();
    }
    let (tick, (ending, resolves)) = (tick.max(state[id].now()), told.unzip());
    // Only what is news is stored. A fact that the act is about to change may be news even if it is as it was.
    facts.retain(|key, value| changes(ending.as_ref(), key) || state.facts_of(id).get(key) != Some(&*value));

    let (mut trust, mut memories) = (BTreeMap::new(), Vec::new());
    for Percept { mut text, importance, about, teller, claims } in percepts {
        let credit = teller.map_or(Some(1.0), |teller| credit(&state[id], &trust, &teller));
        match credit {
            Some(_) => beliefs.extend(claims),
            None => text += " (You do not believe it.)",
        }
        let moved = about.filter(|(other, _)| *other != name).zip(credit).zip(state[id].descriptor.trust.as_ref());
        if let Some((((other, conduct), credit), settings)) = moved {
            let after = settings.after(trust_in(&state[id], &trust, &other), conduct * credit);
            trust.insert(other, after);
        }
        memories.push(Arc::new(Memory::new(text, importance, tick)));
    }
    let observed = Event::Observed { agent: name, tick, resolves, view: text.into(), facts, beliefs, memories, trust };
    ending.into_iter().chain([observed]).collect()
}

fn changes(ending: Option<&Event>, key: &str) -> bool {
    let Some(Event::StepCompleted { effects, gives, save, .. }) = ending else { return false };
    effects.contains_key(key) || gives.iter().any(|fact| *fact.key == *key) || save.as_deref() == Some(key)
}

/// How far a teller's word counts, if it is believed at all.
fn credit(agent: &Agent, moved: &BTreeMap<AgentName, f64>, teller: &AgentName) -> Option<f64> {
    match agent.descriptor.trust {
        Some(_) => Some(trust_in(agent, moved, teller)).filter(|&trust| Trust::believes(trust)),
        None => Some(1.0),
    }
}

fn trust_in(agent: &Agent, moved: &BTreeMap<AgentName, f64>, other: &AgentName) -> f64 {
    moved.get(other).or(agent.trust.get(other)).copied().unwrap_or(Trust::NEUTRAL)
}
