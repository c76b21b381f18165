//! A story in figures.

use std::collections::{BTreeMap, BTreeSet};

use planwright_runtime::{AdaptationCause, Entry, Event};
use serde::Serialize;

use super::{household::Household, setback::Setback};
use crate::{
    cast::true_facts,
    house::{Action, Happening, House},
    world::{Id, Outcome, Script},
};

/// A story in figures. With no model, it is the same for the same options.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How it ended.
    pub outcome: Outcome,
    /// How many ticks it took.
    pub ticks: u64,
    /// How many goals were formed on reflection.
    pub goals_formed: u64,
    /// How many times a plan was revised because an action had failed.
    pub revised_on_failure: u64,
    /// How many times a reflection changed a plan.
    pub revised_on_reflection: u64,
    /// Each character's part in it, by id.
    pub characters: BTreeMap<String, Part>,
}

/// One character's part in a story.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// How many actions they tried.
    pub actions: u64,
    /// How many of those failed, were denied by policy, or were no valid action.
    pub failed_actions: u64,
    /// How many were the same as one of the two before, and in the same room.
    pub repeated_actions: u64,
    /// How many of their starting goals have an `until` to be judged by.
    pub starting_goals: usize,
    /// How many of those were so at some tick, in the real house and whatever they believed.
    pub goals_reached: usize,
    /// How many model calls were answered for them.
    pub model_calls: u64,
    /// How many model calls had no answer.
    pub model_failures: u64,
    /// How many tokens their calls read and wrote.
    pub tokens: u64,
}

/// The figures so far.
#[derive(Default)]
pub(super) struct Tally {
    goals_formed: u64,
    revised_on_failure: u64,
    revised_on_reflection: u64,
    records: BTreeMap<Id, Record>,
}

struct Record {
    part: Part,
    unreached: BTreeSet<Id>,
    /// Their last two actions, each with the room in which they tried it. Two are enough to see someone pace to and fro.
    latest: [Option<(Action, Id)>; 2],
}

impl Tally {
    pub(super) fn new(script: &Script) -> Tally {
        let record = |goals: &[Id]| {
            let judged = goals.iter().filter(|goal| !script.goals[*goal].until.is_empty());
            let unreached: BTreeSet<Id> = judged.cloned().collect();
            Record {
                part: Part { starting_goals: unreached.len(), ..Part::default() },
                unreached,
                latest: [None, None],
            }
        };
        let records = script.cast.iter().map(|(id, character)| (id.clone(), record(&character.goals))).collect();
        Tally { records, ..Tally::default() }
    }

    pub(super) fn count(&mut self, Household { house, acts, .. }: &Household, entries: &[Entry]) {
        entries.iter().for_each(|entry| self.count_event(entry));
        for (who, record) in &mut self.records {
            if let Some(((_, act), outcome)) = acts.iter().find(|(it, _)| it == who).zip(house.outcome_for(who)) {
                record.count_action(Action::read(&act.capability, &act.input), outcome);
            }
            let (script, facts) = (house.script(), true_facts(house.script(), &house.truth, who));
            record.unreached.retain(|goal| !script.goals[goal].until.iter().all(|it| facts.agrees_with(&it.fact(""))));
            record.part.goals_reached = record.part.starting_goals - record.unreached.len();
        }
    }

    pub(super) fn sum_up(self, house: &House) -> Summary {
        let Tally { goals_formed, revised_on_failure, revised_on_reflection, records } = self;
        Summary {
            outcome: house.ending.as_ref().map_or(Outcome::Nightfall, |(outcome, _)| *outcome),
            ticks: house.tick,
            goals_formed,
            revised_on_failure,
            revised_on_reflection,
            characters: records.into_iter().map(|(id, record)| (id.to_string(), record.part)).collect(),
        }
    }

    fn count_event(&mut self, entry: &Entry) {
        let record = entry.agent.as_deref().and_then(|who| self.records.get_mut(who));
        let Some(Record { part, .. }) = record else { return };
        match Setback::of(entry) {
            Some(Setback::Denied { .. } | Setback::Invalid { .. }) => {
                part.actions += 1;
                part.failed_actions += 1;
            }
            Some(Setback::Unanswered { .. }) => part.model_failures += 1,
            None => {}
        }
        match (&entry.event, entry.diff.as_ref().map(|diff| &diff.cause)) {
            (Event::GoalFormed { .. }, _) => self.goals_formed += 1,
            (Event::PlanAdopted { .. }, Some(AdaptationCause::ActionFailed(_))) => self.revised_on_failure += 1,
            (Event::PlanAdopted { .. }, Some(AdaptationCause::Reflection(_))) => self.revised_on_reflection += 1,
            (Event::ModelAnswered { reply, .. }, _) => {
                part.model_calls += 1;
                part.tokens += reply.tokens.input + reply.tokens.output;
            }
            _ => {}
        }
    }
}

impl Record {
    fn count_action(&mut self, action: Action, outcome: &Happening) {
        let tried = Some((action, outcome.room.clone()));
        self.part.actions += 1;
        self.part.failed_actions += u64::from(outcome.is_failure());
        self.part.repeated_actions += u64::from(self.latest.contains(&tried));
        self.latest = [self.latest[1].take(), tried];
    }
}
