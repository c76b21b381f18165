//! The driver of one case: a flat loop of think, record, act, wait. Nothing in it re-enters the kernel.

mod audience;
mod clock;
mod crew;
mod effects;
mod exchange;
mod librarian;
mod link;
mod perform;
mod recorder;
mod tracer;

use std::{collections::VecDeque, sync::Arc, time::Duration};

use planwright_common_spi::{CaseStatus, Claim, Journal};
use tokio::sync::oneshot;

use crate::{
    EngineError,
    kernel::{Due, Effect, Event, Gates, ItemId, Outcome, Payload, Relay, ReplyPart, State, apply, inject_stimulus},
    record,
};
pub(crate) use audience::Audience;
pub(crate) use clock::{Clock, entropy};
pub(crate) use crew::{Hired, Post};
use effects::{Arrival, Effects};
use exchange::Cues;
pub(crate) use exchange::Exchange;
use librarian::Board;
pub(crate) use librarian::Librarian;
pub(crate) use link::{Charge, Link, Progress};
pub(crate) use perform::{Performers, work};
use recorder::Errand;
pub(crate) use tracer::Observers;
use tracer::Tracer;

/// A driver sleeps through a timer up to this long. For a longer one it lets the case go.
pub(crate) const LONGEST_SLEEP: Duration = Duration::from_secs(60);
/// After this many events a driver commits and yields, however much more the kernel has to say.
const LARGEST_BATCH: usize = 4_096;

pub(crate) struct Driver<'a> {
    state: &'a mut State,
    journal: &'a dyn Journal,
    claim: &'a Claim,
    link: &'a Arc<Link>,
    gates: Gates,
    audience: Arc<Audience>,
    extent: Extent,
    clock: Clock,
    queue: VecDeque<Arrival>,
    batch: Batch,
    effects: Effects,
    board: Board,
    tracer: Tracer,
    /// What a game has asked for, and is still waiting for.
    cues: Cues,
}

/// How far a driver takes its case.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// Until every goal has its plan.
    Plan,
    /// Until the case ends, or only the outside can move it.
    Run,
}

/// What the state has seen and the journal has not. Until it is committed, nothing outside the driver learns of it.
#[derive(Default)]
struct Batch {
    events: Vec<String>,
    letters: Vec<u64>,
    requested: Vec<ItemId>,
    receipts: Vec<(oneshot::Sender<Option<String>>, Option<String>)>,
    replies: Vec<(String, ReplyPart)>,
    /// The steps of a scene that have begun to wait or have stopped, some of them for its game.
    waits: Vec<ItemId>,
    halted: bool,
}

impl<'a> Driver<'a> {
    pub(crate) fn new(
        state: &'a mut State,
        journal: &'a dyn Journal,
        claim: &'a Claim,
        link: &'a Arc<Link>,
        performers: Performers,
        extent: Extent,
        clock: Clock,
    ) -> Self {
        let (gates, audience) = (performers.gates.clone(), Arc::clone(&performers.audience));
        let board = performers.librarian.board();
        let tracer = if extent == Extent::Run { performers.observers.tracer() } else { Observers::default().tracer() };
        let (queue, batch, effects) = (VecDeque::new(), Batch::default(), Effects::new(performers, Arc::clone(link)));
        Driver {
            state,
            journal,
            claim,
            link,
            gates,
            audience,
            extent,
            clock,
            queue,
            batch,
            effects,
            board,
            tracer,
            cues: Cues::default(),
        }
    }

    /// Drives the case, beginning with the `stimuli` that start it if it is new.
    pub(crate) async fn run(&mut self, stimuli: Vec<Payload>) -> Result<(), EngineError> {
        self.link.inherited.get_or_init(|| self.state.events());
        self.queue.extend(stimuli.into_iter().map(Arrival::Result));
        self.recover();
        let Err(error) = self.drive().await else { return Ok(()) };
        self.salvage().await;
        Err(error)
    }

    async fn drive(&mut self) -> Result<(), EngineError> {
        if self.state.events() > 0 {
            self.read_letters().await?;
            // What is known of an attempt goes before the guess that it was cut off.
            let is_receipt = |it: &Arrival| matches!(it, Arrival::Result(Payload::Relay(Relay::Receipt(_))));
            self.queue.make_contiguous().sort_by_key(|arrival| !is_receipt(arrival));
        }
        loop {
            self.take_cues();
            let thought = self.think()?;
            self.commit().await?;
            self.act();
            self.answer_cues();
            if thought == Thought::Through && self.is_done() {
                return Ok(());
            }
            if self.wait(thought).await == Woken::ByLetter {
                self.read_letters().await?;
            }
        }
    }

    /// Whatever an earlier driver had asked for died with it, unless it was queued. A planner or a model is asked again;
    /// a worker may have acted.
    fn recover(&mut self) {
        self.link.exchange.iter().for_each(|exchange| exchange.update(self.state.acting(), self.state));
        let is_scheduled = self.is_scheduled();
        for item in self.state.awaited().filter(|&item| !(is_scheduled && self.state.is_queued(item))) {
            match self.state.effect(item) {
                Some(Effect::Work(work)) => {
                    let lost = Payload::Worked { item, attempt: work.job.attempt, outcome: Outcome::Interrupted };
                    self.queue.push_back(Arrival::Result(lost));
                }
                _ => self.batch.requested.push(item),
            }
        }
    }

    /// Runs the kernel until it has nothing more to say, so that a result and the next request share a commit.
    fn think(&mut self) -> Result<Thought, EngineError> {
        loop {
            let moment = self.clock.moment_in(self.state);
            let wanted = |due: &Due| self.extent == Extent::Run || !matches!(due, Due::Ready(_) | Due::Reflection(_));
            let due = || self.state.due(moment.at).find(wanted).filter(|_| !self.link.is_stopping());
            if let Some(Arrival::Result(Payload::Message(_))) = self.queue.front()
                && let Some(overdue) = self.state.overdue_task(moment.at)
            {
                self.queue.push_front(Arrival::Result(Payload::Due(overdue)));
            }
            let (mut payload, receipt, request) = match self.queue.pop_front() {
                Some(Arrival::Trip(answers)) => {
                    self.queue.extend(answers.into_iter().map(Arrival::Result));
                    continue;
                }
                Some(Arrival::Result(payload)) => (payload, None, None),
                Some(Arrival::Errand(Errand { payload, request, receipt })) => (*payload, Some(receipt), Some(request)),
                None => match due() {
                    Some(_) if self.batch.events.len() >= LARGEST_BATCH => return Ok(Thought::Partly),
                    Some(due) => (Payload::Due(due), None, None),
                    None => return Ok(Thought::Through),
                },
            };
            if let Payload::Recalled { item, notes } = &mut payload
                && self.state.is_routed(*item)
            {
                self.board.complete(notes);
            }
            let signal = match payload {
                Payload::Start(_) | Payload::Message(_) | Payload::Observed { .. } => inject_stimulus(payload, moment),
                _ => self.state.signal(payload, moment),
            };
            let events = self.gates.process_signal(self.state, signal);
            let failure = |event: &Event| match event {
                Event::ModelFailed { reason, .. } => Some(reason.clone()),
                _ => None,
            };
            self.batch.receipts.extend(receipt.zip(events.first().map(failure)));
            for event in events {
                tracing::debug!(case = %self.state.id(), ?event);
                apply(self.state, &event, moment.at).map_err(|fault| EngineError::Internal(fault.to_string()))?;
                self.batch.events.push(record::encode(&event, moment.at));
                self.note(&event);
                self.tracer.note(self.state, &event, request.as_ref());
            }
        }
    }

    /// Takes note of what must be done once an event is durable.
    fn note(&mut self, event: &Event) {
        self.batch.requested.extend(event.requests_effect());
        if let &Event::StepStarted { item, .. } = event
            && self.is_scheduled()
            && self.effects.can_spare(item, self.state)
        {
            self.queue.push_front(Arrival::Result(Payload::Relay(Relay::Queue(item))));
        }
        self.state.newest_lessons().for_each(|lesson| self.board.post(lesson));
        if let Event::MemoryFailed { reason, .. } = event {
            tracing::warn!(case = %self.state.id(), "{reason}");
        }
        let is_wait =
            matches!(event, Event::StepWaiting { .. } | Event::StepFailed { .. } | Event::StepCancelled { .. });
        self.batch.waits.extend(event.item().filter(|_| is_wait && self.link.exchange.is_some()));
        self.batch.halted |= matches!(event, Event::CaseHalted { .. });
        let address = event.item().and_then(|item| self.state.reply_address(item));
        if let Some(address) = address.filter(|address| self.audience.is_there(self.state.id(), address)) {
            self.batch.replies.extend(self.state.reply_parts(event).into_iter().map(|part| (address.to_owned(), part)));
        }
    }

    async fn commit(&mut self) -> Result<(), EngineError> {
        let Batch { events, letters, .. } = &mut self.batch;
        if !events.is_empty() {
            let commit = record::commit(self.state, events.clone());
            self.journal.append(self.claim, commit.consuming(letters.clone())).await?;
            events.clear();
            letters.clear();
            self.tracer.publish(self.state);
        }
        self.link.publish(Progress::Committed);
        Ok(())
    }

    fn act(&mut self) {
        let Batch { requested, receipts, replies, waits, halted, .. } = &mut self.batch;
        if let Some(exchange) = &self.link.exchange {
            exchange.update(waits.drain(..), self.state);
        }
        replies.drain(..).for_each(|(address, part)| self.audience.tell(self.state.id(), &address, &part));
        receipts.drain(..).for_each(|(receipt, failure)| _ = receipt.send(failure));
        if std::mem::take(halted) || self.link.is_stopping() {
            self.effects.ask_workers_to_end();
        }
        self.effects.drop_unawaited(self.state);
        requested.drain(..).for_each(|item| self.effects.start(item, self.state));
        self.effects.travel(self.extent, || self.state.trip());
    }

    fn take_cues(&mut self) {
        let Some(Cues { observations, looks, idlers }) = self.link.exchange.as_ref().map(|it| it.take_cues()) else {
            return;
        };
        self.queue.extend(observations.into_iter().map(Arrival::Result));
        self.cues.looks.extend(looks);
        self.cues.idlers.retain(|idler| !idler.is_closed());
        self.cues.idlers.extend(idlers);
    }

    fn answer_cues(&mut self) {
        self.cues.looks.drain(..).for_each(|look| look(self.state));
        if self.state.status() != CaseStatus::Running {
            self.cues.idlers.drain(..).for_each(|idler| _ = idler.send(()));
        }
    }

    fn is_done(&self) -> bool {
        let exchange = self.link.exchange.as_ref();
        if self.state.awaits_memory() {
            return false;
        }
        let awaits_here = || self.state.awaited().any(|item| !self.state.is_queued(item));
        if self.link.is_stopping() {
            let queued = self.state.awaited().filter(|&item| self.is_scheduled() && self.state.is_queued(item)).count();
            return self.state.running() == queued && !exchange.is_some_and(|exchange| exchange.has_observations());
        }
        if exchange.is_some() {
            return self.state.status().has_ended();
        }
        let soon = self.state.next_timer().is_some_and(|at| at.since(self.clock.now()) <= LONGEST_SLEEP);
        (self.is_scheduled() || !soon) && !awaits_here()
    }

    fn is_scheduled(&self) -> bool {
        self.link.charge == Charge::Scheduled
    }

    /// Waits for something to happen, and queues all that is in, so that it shares a commit.
    async fn wait(&mut self, thought: Thought) -> Woken {
        let stopping = self.link.is_stopping();
        let timer = self.state.next_timer().filter(|_| !stopping);
        let mut woken = Woken::Otherwise;
        // Thousands of cases may be waiting, and room for one arrival is enough for most.
        self.queue.shrink_to(1);
        tokio::select! {
            biased;
            () = self.link.letter_posted() => woken = Woken::ByLetter,
            () = self.link.cued() => {}
            () = tokio::task::yield_now(), if thought == Thought::Partly => {}
            arrival = self.effects.next() => self.queue.extend(arrival),
            () = self.link.stopped(), if !stopping => {}
            () = self.clock.sleep_until(timer) => {}
        }
        self.queue.extend(self.effects.arrived());
        woken
    }

    /// Each letter gives rise to an event, even if only a refusal, and leaves the mailbox with that event's commit.
    async fn read_letters(&mut self) -> Result<(), EngineError> {
        for letter in self.journal.letters(Some(self.claim.case())).await? {
            self.queue.push_back(Arrival::Result(record::letter(&letter)?));
            self.batch.letters.push(letter.number);
        }
        Ok(())
    }

    /// The journal has failed. Writes that are under way may finish, and their results get one more chance to be stored.
    async fn salvage(&mut self) {
        self.link.stop();
        for item in std::mem::take(&mut self.batch.requested) {
            if let Some(Effect::Work(work)) = self.state.effect(item).filter(|_| !self.state.is_queued(item)) {
                let unsent = Payload::Worked { item, attempt: work.job.attempt, outcome: Outcome::NotStarted };
                self.queue.push_back(Arrival::Result(unsent));
            }
        }
        self.effects.ask_workers_to_end();
        self.queue.extend(self.effects.drain().await.into_iter().map(Arrival::Result));
        let stored = async {
            self.think()?;
            self.commit().await
        };
        if let Err(error) = stored.await {
            tracing::warn!(case = %self.state.id(), %error, "the last results could not be stored");
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Thought {
    Through,
    Partly,
}

#[derive(PartialEq)]
enum Woken {
    ByLetter,
    Otherwise,
}
