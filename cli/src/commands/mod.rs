//! What each command does.

mod archive;
mod drive;
mod file;
mod hddl;
mod inspect;
mod memory;
mod serve;
mod setup;

use planwright_adapters::{Otlp, StandardModels, StandardWorkers};
use planwright_runtime::{Engine, EngineBuilder, EngineError, Reply};

use crate::{
    arguments::{Arguments, Command, Driving, Settlement, StoreFlag, TemporalFlag},
    exit::{Exit, Failure},
    log,
    show::warn,
    stops::Stops,
    temporal,
};

/// What all commands have in common.
pub(crate) struct Invocation {
    pub(crate) json: bool,
    pub(crate) workers: StandardWorkers,
    traces: Option<Otlp>,
}

pub(crate) async fn perform(Arguments { command, json }: Arguments) -> Exit {
    // The variables may be meant for other programs too, so a fault in them stops nothing.
    let traces = Otlp::from_env().map_err(warn).unwrap_or_default();
    let invocation = Invocation { json, workers: StandardWorkers::new(), traces };
    let exit = invocation.perform(command).await.unwrap_or_else(|failure| failure.report(json));
    invocation.workers.close().await;
    if let Some(traces) = invocation.traces {
        traces.close().await.unwrap_or_else(warn);
    }
    exit
}

impl Invocation {
    async fn perform(&self, command: Command) -> Result<Exit, Failure> {
        match command {
            Command::Init { folder } => self.init(&folder),
            Command::Schema => Ok(setup::schema()),
            Command::Completions { shell } => Ok(setup::completions(shell)),
            Command::Check(source) => self.check(&source).await,
            Command::Tools { source, agent } => self.tools(&source, agent.as_deref()).await,
            Command::Plan(plan) => self.plan(&plan).await,
            Command::Run(run) => self.run(run).await,
            Command::Chat(chat) => self.chat(chat).await,
            Command::Serve(serve) => self.serve(serve).await,
            Command::Mcp(mcp) => self.mcp(mcp).await,
            Command::Worker(worker) => self.worker(worker).await,
            Command::Resume { id, here: false, driving } => self.resume(&id, &driving).await,
            Command::Resume { id, here: true, driving } => self.take_back(&id, driving).await,
            Command::Status { id, store } => self.status(&id, &store).await.map_err(|error| store.explain(&id, error)),
            Command::Log { id, store } => self.log(&id, &store).await.map_err(|error| store.explain(&id, error)),
            Command::Why { id, step, store } => {
                self.why(&id, &step, &store).await.map_err(|error| store.explain(&id, error))
            }
            Command::List(store) => self.list(&store).await,
            Command::Inbox { person, store } => self.inbox(person.as_deref(), &store).await,
            Command::Approve(answering) => self.answer(answering, Reply::Approve).await,
            Command::Reject(answering) => self.answer(answering, Reply::Reject).await,
            Command::Claim(claim) => self.claim(claim).await,
            Command::Settle { answering, settlement: Settlement { output, retry, .. } } => {
                let otherwise = if retry { Reply::Retry } else { Reply::Fail };
                self.answer(answering, output.map_or(otherwise, Reply::Output)).await
            }
            Command::Signal(signal) => self.signal(signal).await,
            Command::Cancel { id, attribution, driving } => self.cancel(&id, attribution, &driving).await,
            Command::Fork(fork) => self.fork(fork).await,
            Command::Export { id, out, store } => self.export(&id, out.as_deref(), &store).await,
            Command::Import { file, id, store } => self.import(&file, id, &store).await,
            Command::Prune { older_than, dry_run, store } => self.prune(older_than, dry_run, &store).await,
            Command::Memory(command) => self.memory(command).await,
            Command::Hddl(command) => self.hddl(command),
        }
    }

    /// A builder with the workers and the models that case files can declare, and no store.
    pub(crate) fn builder(&self) -> EngineBuilder {
        Engine::builder().worker_factory(self.workers.clone()).model_factory(StandardModels::new())
    }

    /// The same, for an engine that leaves its cases to Temporal if the flag says so.
    pub(crate) async fn builder_for(
        &self,
        temporal: &TemporalFlag,
        store: &StoreFlag,
    ) -> Result<EngineBuilder, Failure> {
        let Some(address) = temporal.address() else { return Ok(self.builder()) };
        store.check_shared()?;
        log::start();
        Ok(self.builder().scheduler(Stops::listen()?.unless_asked(temporal::connect(address)).await??))
    }

    /// An engine that moves the cases that are stored.
    pub(crate) async fn driver(&self, driving: &Driving) -> Result<Engine, Failure> {
        Ok(self.open(&driving.store, self.builder_for(&driving.temporal, &driving.store).await?)?)
    }

    /// An engine on the store, which is created if need be.
    pub(crate) fn create(&self, store: &StoreFlag, builder: EngineBuilder) -> Result<Engine, EngineError> {
        self.engine(store.journal()?.into_iter().fold(builder, EngineBuilder::store))
    }

    /// An engine for the cases that are stored. Where there is no store it has none, and creates nothing.
    pub(crate) fn open(&self, store: &StoreFlag, builder: EngineBuilder) -> Result<Engine, EngineError> {
        self.engine(store.existing()?.into_iter().fold(builder, EngineBuilder::store))
    }

    fn engine(&self, builder: EngineBuilder) -> Result<Engine, EngineError> {
        builder.build().inspect(|engine| self.traces.iter().for_each(|traces| engine.observe(traces.clone())))
    }
}
