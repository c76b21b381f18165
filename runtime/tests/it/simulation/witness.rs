//! Reads each commit as it is stored, and holds it against the workers' ledger.

use std::collections::{BTreeMap, BTreeSet};

use planwright_runtime::{
    CaseStatus, Commit, Event, Job, ModelName, Report, Timestamp,
    kernel::{Effect, ItemId, ReplyKind, State, apply},
};
use serde::Deserialize;

use super::{
    CASE,
    echoes::Echoes,
    log::{Log, Promise},
    reach,
    workers::{Ledger, is_write, name},
};

pub(super) struct Witness {
    /// The case, from its stored events alone.
    pub(super) state: State,
    /// By name, what the journal says of each write.
    pub(super) accounts: BTreeMap<String, Account>,
    /// The case as it was stored each time that it was let go.
    pub(super) reports: Vec<Report>,
    writes: BTreeMap<ItemId, String>,
    /// The attempts that are on record and have not been made, by their keys.
    attempts: BTreeSet<(String, u32)>,
    /// Likewise for calls to models.
    calls: Vec<ModelName>,
    answered: BTreeSet<(ItemId, Option<u32>, ModelName, u32)>,
    keys: BTreeSet<(String, String)>,
    letters: BTreeSet<u64>,
    echoes: Echoes,
}

#[derive(Default)]
pub(super) struct Account {
    pub(super) is_done: bool,
    /// Whether the journal allows that it may have happened.
    pub(super) is_doubted: bool,
    pub(super) undos: u32,
    is_repeatable: bool,
}

#[derive(Deserialize)]
struct Stored {
    at: Timestamp,
    #[serde(flatten)]
    event: Event,
}

impl Witness {
    pub(super) fn new() -> Self {
        Witness {
            state: State::new(CASE.into()),
            accounts: BTreeMap::new(),
            reports: Vec::new(),
            writes: BTreeMap::new(),
            attempts: BTreeSet::new(),
            calls: Vec::new(),
            answered: BTreeSet::new(),
            keys: BTreeSet::new(),
            letters: BTreeSet::new(),
            echoes: Echoes::default(),
        }
    }

    pub(super) fn follow(&mut self, commit: &Commit, ledger: &mut Ledger, log: &mut Log) {
        let (first, mut messages) = (commit.expected as usize, 0);
        log.stored(first..first + commit.events.len());
        for text in &commit.events {
            let Stored { at, event } = serde_json::from_str(text).expect("a stored event can be read");
            if let Err(fault) = apply(&mut self.state, &event, at) {
                return log.breach(Promise::NothingLost, format_args!("{text} cannot be replayed: {fault}"));
            }
            let effect = event.requests_effect().and_then(|item| self.state.effect(item));
            if let (Some(item), Some(Effect::Work(work))) = (event.item(), &effect) {
                self.note_attempt(item, &work.job, log);
            }
            self.note_write(&event, ledger, log);
            self.note_repeats(&event, log);
            self.echoes.note(&self.state, &event, effect.as_ref());
            reach::feature(&event).into_iter().for_each(|feature| log.reach(feature));
            messages += usize::from(answers_a_letter(&event));
        }
        let (letters, status) = (commit.consumes.len(), self.state.status());
        let is_new = commit.consumes.iter().all(|&letter| self.letters.insert(letter));
        log.check(Promise::NothingRepeated, is_new && messages <= letters, format_args!("a letter is followed twice"));
        log.check(Promise::NothingLost, messages >= letters, format_args!("a letter is consumed and not answered"));
        log.check(Promise::NothingLost, commit.status == status, format_args!("replayed, the case is {status}"));
        self.echoes.sound(&self.state, log);
    }

    pub(super) fn let_go(&mut self) {
        self.reports.push(self.state.report());
    }

    /// A worker is being called.
    pub(super) fn attest(&mut self, job: &Job, log: &mut Log) {
        let is_recorded = self.attempts.remove(&(job.idempotency_key.clone(), job.attempt));
        log.check(Promise::RecordThenAct, is_recorded, format_args!("`{}` ran with no request on record", job.step));
    }

    /// A model is being called.
    pub(super) fn attest_call(&mut self, model: &ModelName, log: &mut Log) {
        match self.calls.iter().position(|asked| asked == model) {
            Some(place) => _ = self.calls.swap_remove(place),
            None => log.breach(Promise::RecordThenAct, format_args!("`{model}` was asked with no request on record")),
        }
    }

    fn note_attempt(&mut self, item: ItemId, job: &Job, log: &mut Log) {
        let name = name(&job.input);
        let is_denied = job.input["until_closed"] == true && job.context.get("closed").is_some();
        log.check(Promise::NothingForbidden, !is_denied, format_args!("`{name}` started after it came to be denied"));
        self.attempts.insert((job.idempotency_key.clone(), job.attempt));
        if is_write(job) {
            self.writes.insert(item, name.to_owned());
            self.accounts.entry(name.to_owned()).or_default().is_repeatable = job.capability == "idempotent";
        }
    }

    fn note_write(&mut self, event: &Event, ledger: &mut Ledger, log: &mut Log) {
        let item = match event {
            Event::UndoAdded { undoes: item, .. } | Event::ResultClaimed { from: item, .. } => Some(*item),
            _ => event.item(),
        };
        let Some(name) = item.and_then(|item| self.writes.get(&item)).cloned() else { return };
        let account = self.accounts.entry(name.clone()).or_default();
        match event {
            Event::ResultClaimed { item, .. } => _ = self.writes.insert(*item, name),
            Event::StepCompleted { .. } | Event::StepFailed { output: Some(_), .. } => {
                account.is_done = true;
                log.check(Promise::NothingLost, ledger.has_happened(&name), format_args!("`{name}` never happened"));
            }
            Event::StepInDoubt { .. }
            | Event::StepFailed { unsure: true, .. }
            | Event::RetryScheduled { unsure: true, .. } => account.is_doubted = true,
            Event::StepCancelled { .. } => account.is_doubted |= account.is_repeatable,
            Event::RequestAnswered { reply: ReplyKind::Retry | ReplyKind::Fail, .. } => {
                account.is_doubted = false;
                ledger.writes.entry(name).and_modify(|write| write.is_open = false);
            }
            Event::UndoAdded { .. } => account.undos += 1,
            _ => {}
        }
    }

    fn note_repeats(&mut self, event: &Event, log: &mut Log) {
        let is_new = match event {
            Event::ModelAsked { item, call, .. } => {
                self.calls.push(call.asked().clone());
                !self.answered.contains(&(*item, self.state.awaited_base(*item), call.model.clone(), call.ordinal))
            }
            Event::ModelAnswered { item, call, .. } => {
                self.answered.insert((*item, self.state.awaited_base(*item), call.model.clone(), call.ordinal))
            }
            Event::SignalReceived { name, key: Some(key), .. } => self.keys.insert((name.clone(), key.clone())),
            Event::MessageReceived { text, key: Some(key), .. } => self.keys.insert((text.clone(), key.clone())),
            _ => true,
        };
        log.check(Promise::NothingRepeated, is_new, format_args!("for the second time: {event:?}"));
    }
}

fn answers_a_letter(event: &Event) -> bool {
    matches!(
        event,
        Event::MessageReceived { .. }
            | Event::MessageRefused { .. }
            | Event::SignalReceived { .. }
            | Event::RequestAnswered { .. }
            | Event::ApprovalAdded { .. }
            | Event::TaskClaimed { .. }
            | Event::TaskReleased { .. }
            | Event::CaseHalted { status: CaseStatus::Cancelled, .. }
    )
}
