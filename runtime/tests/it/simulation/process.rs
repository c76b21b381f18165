//! A process: an engine whose every tie to the world can be cut at once.
//!
//! All processes share one runtime, and so one clock. The tasks of a dead one are not stopped, but whatever they ask of
//! the world never happens and never answers.

use std::{
    collections::BTreeSet,
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use planwright_runtime::{Claim, Definition, Engine, VolatileJournal, VolatileMemory, WorkerScope};
use tokio::time::Instant;

use super::{dice::Dice, log::Log, models::Voice, weather::Weather, witness::Witness, workers::Ledger};

/// All that outlasts a process.
pub(super) struct World {
    pub(super) dice: Dice,
    pub(super) weather: Weather,
    pub(super) log: Log,
    pub(super) ledger: Ledger,
    pub(super) witness: Witness,
    pub(super) journal: VolatileJournal,
    pub(super) memory: VolatileMemory,
    /// The claim on the case, with the number of the process that holds it.
    pub(super) claim: Option<(u32, Claim)>,
    pub(super) appends: usize,
    /// When the journal was last in use.
    pub(super) stirred: Instant,
    /// Whether something has gone wrong since the case was last claimed. Only then may it need to be resumed.
    pub(super) is_disturbed: bool,
    dead: BTreeSet<u32>,
}

#[derive(Clone)]
pub(super) struct Shared(Arc<Mutex<World>>);

#[derive(Clone)]
pub(super) struct Process {
    pub(super) number: u32,
    pub(super) world: Shared,
}

impl Shared {
    pub(super) fn new(dice: Dice, weather: Weather) -> Self {
        Shared(Arc::new(Mutex::new(World {
            dice,
            weather,
            log: Log::new(),
            ledger: Ledger::default(),
            witness: Witness::new(),
            journal: VolatileJournal::new(),
            memory: VolatileMemory::new(),
            claim: None,
            appends: 0,
            stirred: Instant::now(),
            is_disturbed: true,
            dead: BTreeSet::new(),
        })))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn with<T>(&self, act: impl FnOnce(&mut World) -> T) -> T {
        act(&mut self.lock())
    }
}

impl Process {
    pub(super) fn boot(&self, definition: &Definition) -> Engine {
        let now = self.world.lock().log.now();
        let mut builder = Engine::builder().reproducible(now).store(self.clone()).memory(self.clone());
        for capability in definition.capabilities.iter().filter(|it| it.worker.is_none()) {
            let (name, process) = (&capability.name, self.clone());
            builder = match (capability.workers.is_empty(), capability.scope) {
                (true, WorkerScope::Step) => builder.worker(name, process),
                (true, _) => builder.scoped_worker(name, move |_| process.clone()),
                (false, _) => {
                    capability.workers.keys().fold(builder, |it, one| it.named_worker(name, one, self.clone()))
                }
            };
        }
        for model in definition.models.iter() {
            builder = builder.model(&model.name, Voice { process: self.clone(), model: model.name.clone() });
        }
        builder.definition(definition.clone()).build().unwrap_or_else(|problems| panic!("{problems}"))
    }

    pub(super) fn is_dead(&self) -> bool {
        self.world.lock().dead.contains(&self.number)
    }

    pub(super) fn die(&self) {
        self.release();
        self.world.with(|world| {
            world.dead.insert(self.number);
            world.is_disturbed = true;
            world.log.say(format_args!("{self} is gone"));
        });
    }

    pub(super) fn release(&self) {
        self.world.with(|world| {
            if world.claim.take_if(|(holder, _)| *holder == self.number).is_some() {
                world.stirred = Instant::now();
                world.witness.let_go();
                world.log.say(format_args!("{self} lets the case go"));
            }
        });
    }

    /// Never returns to a process that is dead.
    pub(super) async fn live(&self) {
        if self.is_dead() {
            std::future::pending::<()>().await;
        }
    }

    /// Lets up to this many milliseconds pass, in which the process may die.
    pub(super) async fn dawdle(&self, most: u64) {
        self.live().await;
        match self.world.with(|world| world.dice.up_to(most)) {
            0 => tokio::task::yield_now().await,
            ms => tokio::time::sleep(Duration::from_millis(ms)).await,
        }
        self.live().await;
    }
}

impl fmt::Display for Process {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "process {}", self.number)
    }
}
