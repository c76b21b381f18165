//! One case, from its seed to its audit.

use planwright_runtime::{Engine, Entry, Journal, MemoryStore, NoteKind, Report, Selection, VolatileJournal};

use super::{
    CASE,
    dice::Dice,
    director::Director,
    log::Promise,
    process::Shared,
    reach,
    script::{Feature, Script},
    weather::Weather,
};

pub(super) struct Run {
    script: Script,
    history: Vec<Entry>,
    pub(super) world: Shared,
    pub(super) report: Report,
    /// The events as they are stored.
    pub(super) journal: Vec<String>,
}

impl Run {
    pub(super) fn of(seed: u64) -> Run {
        let mut dice = Dice::new(("mix", seed));
        Run::with(seed, &Feature::some(&mut dice), Weather::rough(&mut dice))
    }

    pub(super) fn with(seed: u64, features: &[Feature], weather: Weather) -> Run {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        runtime.block_on(async {
            let mut dice = Dice::new(seed);
            let script = Script::write(&mut dice, features);
            let world = Shared::new(dice, weather);
            Director::new(world.clone(), &script).play().await;

            let (journal, memory, report) =
                world.with(|it| (it.journal.clone(), it.memory.clone(), it.witness.state.report()));
            let (history, events) = (history(&journal).await, journal.read(&CASE.into(), 0).await.unwrap());
            let loads = memory.list(&Selection::all().kind(NoteKind::Assignment)).await.unwrap();
            world.with(|world| {
                world.audit(&report, &history);
                let is_idle = loads.is_empty() || world.weather.lapses > 0.0;
                world.log.check(Promise::NothingLost, is_idle, format_args!("workers are left with loads: {loads:?}"));
                report.steps().filter_map(reach::shape).for_each(|shape| world.log.reach(shape));
            });
            Run { script, history, world, report, journal: events }
        })
    }

    /// The promise that was broken, and how.
    pub(super) fn breach(&self) -> Option<String> {
        self.world.lock().log.broken.as_ref().map(|(promise, how)| format!("breaks {promise:?}: {how}"))
    }

    /// The definition, and all that happened to its case.
    pub(super) fn trace(&self) -> String {
        self.world
            .with(|world| format!("{}\n{:?}\n{}", self.script.keys, world.weather, world.log.trace(&self.history)))
    }
}

/// As much as can be replayed.
async fn history(journal: &VolatileJournal) -> Vec<Entry> {
    let (engine, mut entries) = (Engine::builder().store(journal.clone()).build().unwrap(), Vec::new());
    if let Ok(mut history) = engine.history(CASE).await {
        while let Ok(Some(entry)) = history.next().await {
            entries.push(entry);
        }
    }
    entries
}
