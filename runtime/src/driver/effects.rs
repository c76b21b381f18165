//! The effects that a driver has under way, each a task of its own.

use std::{
    collections::HashMap,
    sync::{Arc, atomic::AtomicU32},
};

use planwright_common_spi::{CancellationToken, Listener, Model};
use tokio::{
    sync::mpsc,
    task::{AbortHandle, JoinSet},
};
use tracing::Instrument;

use super::{
    Extent, Link, Performers,
    crew::Crew,
    perform,
    recorder::{Errand, Recorder},
};
use crate::kernel::{Effect, ItemId, Payload, Planning, Reflect, Seat, State, Trip, Turn, Work};

pub(super) struct Effects {
    performers: Performers,
    crew: Crew,
    link: Arc<Link>,
    /// The one trip to the memory store, while it is under way.
    trip: JoinSet<Vec<Payload>>,
    /// A task answers `None` if it is stopped with nothing to record.
    tasks: JoinSet<Option<Payload>>,
    /// The tasks of each item, with the base that they answer to.
    running: HashMap<ItemId, (u32, Vec<AbortHandle>)>,
    errands: (mpsc::UnboundedSender<Errand>, mpsc::UnboundedReceiver<Errand>),
    /// The parent of the tokens of the workers that are running.
    work: CancellationToken,
}

/// Something for the kernel, and perhaps somebody who waits for what comes of it.
#[expect(clippy::large_enum_variant, reason = "nearly every arrival is a result, and a box would cost each one")]
pub(super) enum Arrival {
    Result(Payload),
    Errand(Errand),
    /// The answers of a trip.
    Trip(Vec<Payload>),
}

impl Effects {
    pub(super) fn new(mut performers: Performers, link: Arc<Link>) -> Self {
        let (tasks, running, work) = (JoinSet::new(), HashMap::new(), CancellationToken::new());
        let crew = Crew::new(std::mem::take(&mut performers.workers));
        Effects {
            performers,
            crew,
            trip: JoinSet::new(),
            link,
            tasks,
            running,
            errands: mpsc::unbounded_channel(),
            work,
        }
    }

    /// Drops the tasks whose answers would be stale: a cancelled step, or a model that a quorum did without.
    pub(super) fn drop_unawaited(&mut self, state: &State) {
        let stale = self.running.extract_if(|item, (base, _)| state.awaited_base(*item) != Some(*base));
        stale.flat_map(|(_, (_, tasks))| tasks).for_each(|task| task.abort());
        self.crew.dismiss(state);
    }

    /// Sets out for the memory store, unless a trip is under way or there is nothing to go for.
    pub(super) fn travel(&mut self, extent: Extent, trip: impl FnOnce() -> Option<Trip>) {
        if let Some(trip) = self.trip.is_empty().then(trip).flatten() {
            let librarian = self.performers.librarian.clone();
            self.trip
                .spawn(async move { librarian.travel(trip, extent).await }.instrument(tracing::debug_span!("memory")));
        }
    }

    /// Fires the token of each worker that is running, and of no later one.
    pub(super) fn ask_workers_to_end(&mut self) {
        std::mem::take(&mut self.work).cancel();
    }

    /// Whether an item awaits an attempt that another process could make.
    pub(super) fn can_spare(&self, item: ItemId, state: &State) -> bool {
        matches!(state.effect(item), Some(Effect::Work(work)) if self.crew.can_spare(&work))
    }

    /// Starts what an item awaits, unless that is under way or queued.
    pub(super) fn start(&mut self, item: ItemId, state: &State) {
        match state.effect(item).filter(|_| !self.running.contains_key(&item) && !state.is_queued(item)) {
            Some(Effect::Work(work)) => self.work(item, work),
            Some(Effect::Plan(planning)) => self.plan(item, *planning),
            Some(Effect::Turn(turn)) => self.turn(item, *turn, state),
            Some(Effect::Reflect(reflect)) => self.reflect(item, *reflect),
            None => {}
        }
    }

    fn work(&mut self, item: ItemId, mut work: Box<Work>) {
        let attempt = work.job.attempt;
        let span = tracing::debug_span!("work", step = %work.job.step, attempt);
        work.job.model = work.model.take().map(|seat| self.recorder(item, attempt, seat, CancellationToken::new()));
        work.job.cancellation = self.work.child_token();
        let (worker, link) = (self.crew.worker_for(&work), Arc::clone(&self.link));
        let task =
            async move { Some(Payload::Worked { item, attempt, outcome: perform::work(worker, work, &link).await }) };
        self.spawn(item, attempt, task.instrument(span));
    }

    /// The decomposer runs once for each model. The others wait until the first has turned out to need its model,
    /// since a plan that needs none would be the same for all.
    fn plan(&mut self, item: ItemId, planning: Planning) {
        let (base, consulted) = (planning.panel.base, CancellationToken::new());
        let mut seats: Vec<_> = planning.panel.seats.iter().cloned().map(Some).collect();
        seats.resize(seats.len().max(1), None);
        for (place, seat) in seats.into_iter().enumerate() {
            let span = tracing::debug_span!("plan", task = %planning.request.task.name);
            let (decomposer, consulted, mut planning) =
                (self.performers.decomposer.clone(), consulted.clone(), planning.clone());
            let voter = seat.as_ref().map(|seat| seat.model.clone());
            planning.request.model = seat.map(|seat| self.recorder(item, base, seat, consulted.clone()));
            let task = async move {
                if place > 0 {
                    consulted.cancelled().await;
                }
                let answer = perform::plan(decomposer, &planning).await;
                Payload::Planned { item, base, voter: voter.filter(|_| consulted.is_cancelled()), answer }
            };
            self.spawn_until_stopped(item, base, task.instrument(span));
        }
    }

    fn turn(&mut self, item: ItemId, Turn { panel, mut request, address }: Turn, state: &State) {
        request.listener = address.and_then(|address| self.listener(state, address));
        let (base, request) = (panel.base, Arc::new(request));
        for seat in panel.seats {
            let (voter, request) = (seat.model.clone(), Arc::clone(&request));
            let model = self.recorder(item, base, seat, CancellationToken::new());
            let task = async move {
                Payload::Replied { item, base, voter, reply: perform::turn(&*model, &request, panel.deadline).await }
            };
            self.spawn_until_stopped(item, base, task.instrument(tracing::debug_span!("turn")));
        }
    }

    /// An engine is given a case only if it has the strategies that the case names.
    fn reflect(&mut self, item: ItemId, mut reflect: Reflect) {
        let reflection = Arc::clone(&self.performers.reflection[&reflect.settings.strategy]);
        let formation = Arc::clone(&self.performers.formation[reflect.settings.effective_formation()]);
        let (base, seat) = (reflect.panel.base, reflect.panel.seats.pop());
        reflect.request.model = seat.map(|seat| self.recorder(item, base, seat, CancellationToken::new()));
        let task = async move {
            Payload::Reflected { item, base, conclusions: perform::reflect(&*reflection, &*formation, &reflect).await }
        };
        self.spawn_until_stopped(item, base, task.instrument(tracing::debug_span!("reflect")));
    }

    fn listener(&self, state: &State, address: String) -> Option<Listener> {
        let (audience, case) = (Arc::clone(&self.performers.audience), state.id().clone());
        audience.is_there(&case, &address).then(|| Listener::new(move |chunk| audience.hear(&case, &address, chunk)))
    }

    fn recorder(&self, item: ItemId, base: u32, seat: Seat, consulted: CancellationToken) -> Arc<dyn Model> {
        let models = [&seat.model].into_iter().chain(&seat.fallbacks);
        let chain =
            models.filter_map(|name| Some((name.clone(), Arc::clone(self.performers.models.get(name)?)))).collect();
        Arc::new(Recorder {
            item,
            base,
            seat,
            chain,
            driver: self.errands.0.clone(),
            calls: AtomicU32::new(0),
            consulted,
        })
    }

    fn spawn_until_stopped(&mut self, item: ItemId, base: u32, task: impl Future<Output = Payload> + Send + 'static) {
        let link = Arc::clone(&self.link);
        self.spawn(item, base, async move {
            tokio::select! {
                biased;
                payload = task => Some(payload),
                () = link.stopped() => None,
            }
        });
    }

    fn spawn(&mut self, item: ItemId, base: u32, task: impl Future<Output = Option<Payload>> + Send + 'static) {
        self.running.entry(item).or_insert((base, Vec::new())).1.push(self.tasks.spawn(task));
    }

    /// Waits for an effect to end or to ask for something. It is `None` for one that ends with nothing to say.
    pub(super) async fn next(&mut self) -> Option<Arrival> {
        tokio::select! {
            biased;
            Some(errand) = self.errands.1.recv() => Some(Arrival::Errand(errand)),
            Some(answers) = self.trip.join_next() => answers.ok().map(Arrival::Trip),
            Some(result) = self.tasks.join_next() => result.ok().flatten().map(Arrival::Result),
        }
    }

    /// All that has arrived, without waiting.
    pub(super) fn arrived(&mut self) -> impl Iterator<Item = Arrival> {
        let errands = std::iter::from_fn(|| self.errands.1.try_recv().ok()).map(Arrival::Errand);
        let results = std::iter::from_fn(|| self.tasks.try_join_next()).filter_map(|result| result.ok().flatten());
        errands.chain(results.map(Arrival::Result))
    }

    /// The results of all that are under way, once each has ended.
    pub(super) async fn drain(&mut self) -> Vec<Payload> {
        let mut results = Vec::new();
        while let Some(result) = self.tasks.join_next().await {
            results.extend(result.ok().flatten());
        }
        results
    }
}
