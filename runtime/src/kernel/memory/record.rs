//! From the notes on a worker to its record.

use std::collections::{BTreeMap, BTreeSet};

use planwright_common_spi::{Query, Selection, WorkerRecord};
use planwright_engine_api::{
    CapabilityName, CaseId, Note, NoteKind, Remembering, Timestamp, Trust, WorkerName, keywords,
};
use serde::{Deserialize, Serialize};

use super::{Inquiry, Whose, blank_profile, read_profile, words_of};
use crate::kernel::{ItemId, State};

/// How many bytes of an action's input its outcome quotes, to be found by.
pub(in crate::kernel) const QUOTED: usize = 300;
/// How many of a worker's latest outcomes count for trust.
const LATEST: usize = 50;
/// How many of those of one capability count for its record, and how many older ones are searched for likeness.
const RECORD: usize = 20;
/// In how many cases its load is counted.
const LOAD: usize = 1_000;
/// The part of their keywords that two inputs must share to be alike.
const ALIKE: f64 = 0.2;
/// What part of the way to 1 a success moves trust, and what part of the way to 0 a failure does.
const TRUST_MOVES: (f64, f64) = (0.1, 0.3);

/// The data of a note of the kind `outcome`.
#[derive(Serialize, Deserialize)]
pub(in crate::kernel) struct Ending {
    pub(in crate::kernel) case: CaseId,
    pub(in crate::kernel) capability: CapabilityName,
    pub(in crate::kernel) done: bool,
}

/// The data of a note of the kind `assignment`.
#[derive(Serialize, Deserialize)]
pub(in crate::kernel) struct Assignment {
    pub(in crate::kernel) case: CaseId,
    pub(in crate::kernel) actions: u32,
    /// When they stop counting, should their case never say that they are over.
    pub(in crate::kernel) until: Timestamp,
}

impl State {
    pub(crate) fn is_routed(&self, item: ItemId) -> bool {
        self.capability(item).is_some_and(|capability| capability.is_routed())
    }

    /// All who could come to have an action, those whom it could escalate to included.
    fn everyone_for(&self, item: ItemId) -> BTreeSet<&WorkerName> {
        let Some(capability) = self.capability(item) else { return BTreeSet::new() };
        let later = capability.human().into_iter().flat_map(|human| &human.escalate);
        let later = later.flat_map(|level| self.definition.members(&level.groups));
        self.definition.candidates(capability).into_iter().chain(later).collect()
    }

    fn window_opens(&self, item: ItemId) -> Timestamp {
        let window = self.capability(item).map(|it| self.definition.routing_of(it).effective_window().duration());
        self.latest() - window.unwrap_or_default()
    }

    pub(super) fn inquiries_on_workers(&self, item: ItemId) -> Vec<Inquiry> {
        let (since, cue) = (self.window_opens(item), words_of(self[item].input.as_deref(), QUOTED));
        let by_words = Remembering::default().shown(RECORD).weights(1.0, 0.1, 0.0);
        let mut all = Vec::new();
        for worker in self.everyone_for(item) {
            let outcomes = self.shelf(NoteKind::Outcome, worker);
            all.extend([
                Inquiry::List(Selection::shelf(outcomes.clone()).since(since).limit(LATEST)),
                Inquiry::Search(Query::new(outcomes, &cue, self.latest()).settings(by_words.clone())),
                Inquiry::List(Selection::shelf(self.shelf(NoteKind::Assignment, worker)).limit(LOAD)),
            ]);
            all.extend(self.worker_profile(worker).map(|note| Inquiry::List(Selection::note(note.id))));
        }
        all
    }

    /// The note on a worker's personality, if experience changes that.
    pub(in crate::kernel) fn worker_profile(&self, worker: &WorkerName) -> Option<Note> {
        let member = self.definition.team.get(worker).filter(|member| member.plasticity > 0.0)?;
        Some(blank_profile(&self.definition.name, Whose::Worker, worker, member.personality?, self.latest()))
    }

    pub(super) fn records(&self, item: ItemId, notes: &[Note]) -> BTreeMap<WorkerName, WorkerRecord> {
        let record = |worker: &WorkerName| {
            self.record(item, worker, &Vec::from_iter(notes.iter().filter(|note| note.shelf.owner == worker.as_str())))
        };
        self.everyone_for(item).into_iter().map(|worker| (worker.clone(), record(worker))).collect()
    }

    /// The latest outcomes come first among `notes`, newest first, since they were asked for first.
    fn record(&self, item: ItemId, worker: &WorkerName, notes: &[&Note]) -> WorkerRecord {
        let of_kind = |kind| notes.iter().copied().filter(move |note| note.shelf.kind == kind);
        let (since, member) = (self.window_opens(item), self.definition.team.get(worker));
        let outcomes = of_kind(NoteKind::Outcome).filter(|note| note.at >= since);
        let outcomes: Vec<_> =
            outcomes.filter_map(|it| Some((&it.text, Ending::deserialize(&it.data).ok()?))).collect();
        let of_capability = || outcomes.iter().filter(|(_, ending)| ending.capability == self[item].node().target());
        let words = keywords(&words_of(self[item].input.as_deref(), QUOTED));
        let similar = of_capability().filter(|(text, _)| are_alike(&words, &keywords(text)));
        let assignments = of_kind(NoteKind::Assignment).filter_map(|note| Assignment::deserialize(&note.data).ok());

        let mut record = WorkerRecord::default();
        (record.done, record.failed) = tally(of_capability().take(RECORD).map(|(_, ending)| ending));
        (record.similar_done, record.similar_failed) = tally(similar.map(|(_, ending)| ending));
        let elsewhere = assignments.filter(|it| it.case != self.id && it.until > self.latest());
        record.load = elsewhere.fold(0, |load, it| load.saturating_add(it.actions));
        let at_first = member.and_then(|member| member.trust).unwrap_or(Trust::NEUTRAL);
        record.trust = outcomes.iter().take(LATEST).rev().fold(at_first, |trust, (_, ending)| match ending.done {
            true => trust + (1.0 - trust) * TRUST_MOVES.0,
            false => trust - trust * TRUST_MOVES.1,
        });
        let learnt = of_kind(NoteKind::Profile).find_map(read_profile).map(|profile| profile.personality());
        record.personality = learnt.or(member.and_then(|member| member.personality));
        record
    }
}

fn tally<'a>(endings: impl Iterator<Item = &'a Ending>) -> (u32, u32) {
    endings.fold((0, 0), |(done, failed), it| (done + u32::from(it.done), failed + u32::from(!it.done)))
}

fn are_alike(one: &BTreeSet<String>, other: &BTreeSet<String>) -> bool {
    let shared = one.intersection(other).count();
    shared > 0 && shared as f64 >= ALIKE * one.union(other).count() as f64
}
