//! What a case is recalling and has recalled, and the lessons that its events leave for the memory store.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use planwright_engine_api::{AdaptationCause, ErrorKind, Memory, Note, NoteKind, Precedent, nests_too_deep};
use serde_json::json;

use super::{Phase, State};
use crate::kernel::{
    AgentId, Amendment, ItemId, Lesson, Recollection,
    memory::{Change, gist},
};

/// The most bytes of facts with which a plan is retained. Without its facts it could not be safely adapted.
const LARGEST_CONTEXT: usize = 16_384;
/// What a precedent's standing gains when its plan works, and when it does not.
const STANDING: (i8, i8) = (1, -3);

#[derive(Clone, Debug, Default)]
pub(in crate::kernel) struct Learning {
    /// Those that the store has yet to be given, each with the number of its event.
    pub(in crate::kernel) lessons: VecDeque<(u64, Lesson)>,
    /// The items that wait for the store, each with its cue for memories if it has one.
    pub(in crate::kernel) asked: HashMap<ItemId, Option<String>>,
    known: HashMap<ItemId, Arc<Recollection>>,
    /// Each way in which the store has failed.
    pub(in crate::kernel) warnings: Vec<String>,
}

impl Learning {
    pub(super) fn drop_lessons(&mut self, through: u64) {
        self.lessons.drain(..self.lessons.partition_point(|(seq, _)| *seq <= through));
    }

    pub(super) fn warn(&mut self, reason: &String) {
        if !self.warnings.contains(reason) {
            self.warnings.push(reason.clone());
        }
    }
}

impl State {
    pub(in crate::kernel) fn recollection(&self, item: ItemId) -> Option<&Recollection> {
        self.learning.known.get(&item).map(Arc::as_ref)
    }

    /// The memories that were recalled for an action if it has a cue of its own, and otherwise for its goal.
    pub(in crate::kernel) fn memories_at(&self, item: ItemId) -> Arc<[Note]> {
        let has_cue = self.capability(item).is_some_and(|capability| capability.recall.is_some());
        let recollection = self.recollection(if has_cue { item } else { self.goal_of(item).root });
        recollection.map(|it| Arc::clone(&it.memories)).unwrap_or_default()
    }

    pub(super) fn take_recollection(&mut self, item: ItemId, recollection: &Arc<Recollection>) {
        self.learning.asked.remove(&item);
        self.learning.known.insert(item, Arc::clone(recollection));
        let owner = self.goal_of(item).owner;
        if recollection.personality.is_some() && recollection.personality != self[owner].descriptor.personality {
            Arc::make_mut(&mut self.agent_mut(owner).descriptor).personality = recollection.personality;
            self.reorder_goals(owner);
        }
        let agent = self.agent_mut(owner);
        let has_mind = agent.has_mind();
        for note in recollection.memories.iter().filter(|_| has_mind) {
            if agent.memories.iter().all(|memory| memory.text != note.text) {
                agent.memories.add(Memory::new(&note.text, note.importance, agent.now()), &agent.descriptor.memory);
            }
        }
    }

    /// An item has ended. A goal's recollection stays, for the companions that outlive it.
    pub(super) fn stop_recalling(&mut self, item: ItemId) {
        if !self.learning.asked.is_empty() {
            self.learning.asked.remove(&item);
        }
        if !self.learning.known.is_empty() && !self[item].is_root() {
            self.learning.known.remove(&item);
        }
    }

    pub(super) fn teach(&mut self, lesson: Lesson) {
        self.learning.lessons.push_back((self.events, lesson));
    }

    pub(super) fn amend(&mut self, blank: Note, change: Change) {
        let key = format!("{}-{}", self.nonce, self.events);
        self.teach(Lesson::Amend(Amendment::new(key, blank, change)));
    }

    /// Makes a memory outlast the case, if its agent's memories do.
    pub(super) fn keep_memory(&mut self, agent: AgentId, memory: &Memory) {
        let agent = &self[agent].descriptor;
        if agent.memory.lasting {
            let note = Note::memory(&self.definition.name, &agent.name, &memory.text, self.latest);
            self.teach(Lesson::Keep(note.importance(memory.importance)));
        }
    }

    /// A task's planner has been asked, for a first plan or with a cause for another.
    pub(super) fn note_planning(&mut self, id: ItemId, cause: Option<&AdaptationCause>) {
        let root = self.goal_of(id).root;
        match cause {
            None if id == root && self.seeks_precedents(root) => {
                self.goal_mut(root).planned_from = Some(self.facts_at(root).clone());
            }
            Some(cause) if id == root && cause.is_setback() => self.judge_precedent(root, false),
            None | Some(_) => {}
        }
        if let Some(unmet @ AdaptationCause::GoalUnmet(_)) = cause {
            self.count_setback(root, unmet);
        }
    }

    /// A goal has ended. If it never started, or a person or a limit ended it, that says nothing of its plan or its agent.
    pub(super) fn learn_from_end(&mut self, root: ItemId) {
        if self.task(root).trouble.is_some_and(|trouble| self.kind_of(trouble) == ErrorKind::Rejected) {
            return;
        }
        self.remember_setbacks(root);
        if self[root].started.is_none() || self.halt.is_some() {
            return;
        }
        let done = self[root].phase == Phase::Completed;
        if let Some(note) = self.precedent_of(root).filter(|_| done) {
            self.amend(note, Change::Retain);
        }
        self.judge_precedent(root, done);
        if let Some(profile) = self.agent_profile(root) {
            let (demands, plasticity) = (self.goal_of(root).goal.demands, self.agent_of(root).descriptor.plasticity);
            self.amend(profile, Change::Experience { done, demands, plasticity });
        }
    }

    /// The plan that a goal has from a precedent has worked, or gone wrong. Only the first such news counts.
    fn judge_precedent(&mut self, root: ItemId, worked: bool) {
        let Some(id) = self.goal_mut(root).precedent.take() else { return };
        let mut note = Note::new(self.shelf(NoteKind::Plan, &self.goal_of(root).agent), "", "", self.latest);
        note.id = id;
        self.amend(note, Change::Standing(if worked { STANDING.0 } else { STANDING.1 }));
    }

    /// A plan is worth retaining if it needed no revision, and either cost a call to a model or was asked to be.
    fn precedent_of(&self, root: ItemId) -> Option<Note> {
        let (pursuit, params) = (self.goal_of(root), self[root].input.clone()?);
        let is_new = pursuit.revision == 0 && (pursuit.cost_a_call || self.names_recall(root));
        let facts = pursuit.planned_from.as_ref().filter(|_| is_new)?;
        let plan =
            self[root].expansion().filter(|it| it.plan.is_some() && it.assumes.is_empty() && it.precedent.is_none())?;
        let (goal, shelf) = (&pursuit.goal, self.shelf(NoteKind::Plan, &pursuit.agent));
        let key = json!([goal.description, params, facts.to_map(), plan]).to_string();
        let note = Note::new(shelf, &key, gist(goal, facts), self.latest);
        let mut precedent = Precedent::new(&note.id, goal, params, facts.to_map(), Arc::clone(plan));
        precedent.memories = self.memories_at(root);
        let mut data = json!(precedent);
        // The note itself has these two, and keeps them up to date.
        data.as_object_mut()?.retain(|key, _| key != "id" && key != "standing");
        (data["context"].to_string().len() <= LARGEST_CONTEXT && !nests_too_deep(&data)).then(|| note.data(data))
    }
}
