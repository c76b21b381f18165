//! What an item asks of the memory store, and what it makes of the notes that come back.

use std::collections::HashSet;

use planwright_common_spi::{Query, Selection};
use planwright_engine_api::{Context, Goal, Note, NoteKind, Precedent, Remembering, Shelf};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Inquiry, Recollection, Setbacks, Whose, blank_profile, read_profile, words_of};
use crate::kernel::{Event, ItemId, State, state::Sort};

/// How many bytes of params and facts go into a cue.
const CUE: usize = 2_000;
/// How many precedents a planner is given. Twice as many are read, since some will have lost their standing.
const PRECEDENTS: usize = 8;

impl State {
    /// The request that a root makes before it is first planned or takes a turn, unless it has nothing to ask.
    pub(in crate::kernel) fn first_recall(&self, root: ItemId) -> Option<Event> {
        if !self[root].is_root() || self.recollection(root).is_some() {
            return None;
        }
        let cue = self.agent_of(root).descriptor.memory.lasting.then(|| self.cue(root));
        let asks = cue.is_some() || !self.inquiries(root).is_empty();
        asks.then_some(Event::RecallRequested { item: root, input: None, cue })
    }

    fn cue(&self, root: ItemId) -> String {
        let (goal, view) = (self.goal_of(root), &self.agent_of(root).view);
        let matter = match &goal.sort {
            Sort::Reflection(fresh) => Value::from_iter(fresh.iter().rev().map(|memory| memory.text.as_str())),
            Sort::Goal if goal.goal.description.is_empty() => json!([goal.goal.name, view]),
            Sort::Goal | Sort::Message(_) | Sort::Improvising => json!([goal.goal.description, view]),
        };
        let facts = self.facts_at(root).iter().map(|(_, value)| value).filter(|_| view.is_empty());
        words_of([&matter].into_iter().chain(self[root].input.as_deref()).chain(facts), CUE)
    }

    pub(super) fn inquiries(&self, item: ItemId) -> Vec<Inquiry> {
        let search = |kind, cue: &str, settings| {
            Inquiry::Search(
                Query::new(self.shelf(kind, &self.goal_of(item).agent), cue, self.latest()).settings(settings),
            )
        };
        let cue = self.learning.asked.get(&item).and_then(Option::as_deref);
        let mut all =
            Vec::from_iter(cue.map(|cue| search(NoteKind::Memory, cue, self.agent_of(item).descriptor.memory.clone())));
        if !self[item].is_root() {
            all.extend(self.inquiries_on_workers(item));
            return all;
        }
        if self.seeks_precedents(item) {
            let by_words = Remembering::default().shown(2 * PRECEDENTS).weights(1.0, 0.1, 0.2);
            all.push(search(NoteKind::Plan, &gist(&self.goal_of(item).goal, self.facts_at(item)), by_words));
        }
        all.extend(self.agent_profile(item).map(|note| Inquiry::List(Selection::note(note.id))));
        let setbacks =
            self.setback_note(item).map(|(note, period)| Selection::note(note.id).since(self.latest() - period));
        all.extend(setbacks.map(Inquiry::List));
        all
    }

    /// A note that cannot be read is passed over, as if it had been forgotten.
    pub(in crate::kernel) fn digest(&self, item: ItemId, mut notes: Vec<Note>) -> Recollection {
        let mut seen = HashSet::new();
        notes.retain(|note| note.shelf.definition == self.definition.name && seen.insert(note.id.clone()));
        notes.iter_mut().for_each(|note| note.embedding = None);
        let of_kind = |kind| notes.iter().filter(move |note| note.shelf.kind == kind);
        let in_good_standing = of_kind(NoteKind::Plan).filter(|note| note.importance >= Precedent::GOOD_STANDING);
        let precedents = in_good_standing.filter_map(|note| {
            let mut precedent = Precedent::deserialize(&note.data).ok()?;
            (precedent.id, precedent.standing) = (note.id.clone(), note.importance);
            Some(precedent)
        });
        let profile = of_kind(NoteKind::Profile).filter(|_| self[item].is_root()).find_map(read_profile);
        Recollection {
            memories: of_kind(NoteKind::Memory).cloned().collect(),
            precedents: precedents.take(PRECEDENTS).collect(),
            personality: profile.map(|profile| profile.personality()),
            setbacks: of_kind(NoteKind::Setback).find_map(|note| Setbacks::deserialize(&note.data).ok()),
            workers: self.records(item, &notes),
        }
    }

    pub(in crate::kernel) fn shelf(&self, kind: NoteKind, owner: &str) -> Shelf {
        Shelf::new(&self.definition.name, kind, owner)
    }

    /// Whether the strategy `recall` could be asked to plan a goal.
    pub(in crate::kernel) fn seeks_precedents(&self, root: ItemId) -> bool {
        let (pursuit, definition) = (self.goal_of(root), &self.definition);
        let goal = &pursuit.goal;
        let is_left_to_a_model = goal.strategy.is_empty()
            && definition.strategy.is_empty()
            && !goal.is_written()
            && goal.hddl.is_none()
            && definition.model_of(&pursuit.agent).is_some();
        let could_recur = pursuit.is_goal() && !goal.description.is_empty() && !self.agent_of(root).ticks();
        could_recur && definition.reviewed.is_none() && (is_left_to_a_model || self.names_recall(root))
    }

    pub(in crate::kernel) fn names_recall(&self, root: ItemId) -> bool {
        let goal = &self.goal_of(root).goal;
        let named =
            if goal.strategy.is_empty() && !goal.is_written() { &self.definition.strategy } else { &goal.strategy };
        named.iter().any(|id| *id == Precedent::STRATEGY)
    }

    /// The note on the personality of an item's agent, if experience changes that.
    pub(in crate::kernel) fn agent_profile(&self, item: ItemId) -> Option<Note> {
        let agent = self.definition.agents.get(&self.goal_of(item).agent).filter(|agent| agent.plasticity > 0.0)?;
        Some(blank_profile(&self.definition.name, Whose::Agent, &agent.name, agent.personality?, self.latest()))
    }
}

/// What a precedent is found by. A goal such as "Resolve the ticket" says little, so the sentences among its facts follow.
pub(in crate::kernel) fn gist(goal: &Goal, facts: &Context) -> String {
    const SENTENCES: usize = 300;
    let (mut open, mut sentences) = (Vec::from_iter(facts.iter().map(|(_, value)| value)), Vec::new());
    while let Some(value) = open.pop() {
        match value {
            Value::Object(fields) => open.extend(fields.values()),
            Value::String(text) if text.split_whitespace().nth(4).is_some() => sentences.push(value),
            _ => {}
        }
    }
    format!("{} {}", goal.description, words_of(sentences, SENTENCES)).trim_end().to_owned()
}
