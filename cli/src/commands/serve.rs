//! The commands that go on until they are stopped.

use std::{net::SocketAddr, sync::Arc};

use planwright_runtime::{Engine, VolatileJournal};
use planwright_server::{GoalTools, Server, ServerError};
use serde_json::json;

use super::Invocation;
use crate::{
    arguments::{Mcp, Serve, Source, Worker},
    exit::{Exit, Failure},
    log,
    show::{note, print, print_json},
    stops::Stops,
    temporal, tokens,
};

impl Invocation {
    pub(super) async fn serve(&self, serve: Serve) -> Result<Exit, Failure> {
        let tokens = serve.tokens.as_deref().map(tokens::read).transpose()?.unwrap_or_default();
        let mut engines = self.engines(&serve).await?.into_iter();
        let first = Server::builder(engines.next().expect("clap asks for a file")).max_running(serve.max_running.get());
        let builder = engines.fold(first, |builder, engine| builder.engine(engine));
        let builder = tokens.into_iter().fold(builder, |builder, (name, secret)| builder.token(name, secret));
        let server = serve.allow_host.iter().fold(builder, |builder, host| builder.allow_host(host)).build()?;

        prepare_for_the_long_run();
        let mut stops = Stops::listen()?;
        let serving = async {
            let listening = server.bind(SocketAddr::new(serve.bind, serve.port)).await?;
            let url = format!("http://{}/", listening.address());
            if self.json {
                print_json(&json!({ "url": url }));
            } else {
                print(format_args!("listening on {url}"));
            }
            listening.serve(async { _ = stops.next().await }).await;
            Ok::<_, ServerError>(())
        };
        unless_asked_twice(serving).await??;
        Ok(Exit::Success)
    }

    pub(super) async fn worker(&self, flags: Worker) -> Result<Exit, Failure> {
        flags.store.check_shared()?;
        let engine = self.create(&flags.store, self.builder())?;
        prepare_for_the_long_run();
        let mut stops = Stops::listen()?;
        unless_asked_twice(temporal::work(&flags, engine, async { _ = stops.next().await })).await??;
        Ok(Exit::Success)
    }

    /// One for each file, on one store.
    async fn engines(&self, Serve { files, model, store, temporal, .. }: &Serve) -> Result<Vec<Engine>, Failure> {
        let mut definitions = Vec::new();
        for file in files {
            let loaded = self.load(&Source { file: file.clone(), input: None, model: model.clone() }, None).await?;
            loaded.warn();
            definitions.push(loaded.definition);
        }
        let journal = store.journal()?.unwrap_or_else(|| Arc::new(VolatileJournal::new()));
        let mut engines = Vec::new();
        for definition in definitions {
            let builder = self.builder_for(temporal, store).await?;
            engines.push(self.engine(builder.definition(definition).store(Arc::clone(&journal)))?);
        }
        Ok(engines)
    }

    pub(super) async fn mcp(&self, Mcp { source, store, temporal }: Mcp) -> Result<Exit, Failure> {
        let loaded = self.load(&source, None).await?;
        loaded.warn();
        if loaded.definition.all_agents().iter().all(|agent| agent.ticks || agent.goals.is_empty()) {
            let message = format!("{} has no goal to offer", source.file.display());
            return Err(Failure::usage(message, "add one under `goals`; each becomes a tool"));
        }
        let engine = self.create(&store, self.builder_for(&temporal, &store).await?.definition(loaded.definition))?;

        prepare_for_the_long_run();
        let mut stops = Stops::listen()?;
        let serving = async {
            engine.recover().await?;
            Ok::<_, Failure>(GoalTools::new(engine.clone()).serve(tokio::io::stdin(), tokio::io::stdout()).await?)
        };
        let served = stops.unless_asked(serving).await;
        stops.unless_asked(engine.shutdown()).await?;
        served.unwrap_or(Ok(()))?;
        Ok(Exit::Success)
    }
}

/// The work drains on the first request to stop, which it hears for itself.
async fn unless_asked_twice<T>(work: impl Future<Output = T>) -> Result<T, Failure> {
    let mut stops = Stops::listen()?;
    let twice = async {
        stops.next().await;
        note("stopping once the running steps have ended; asked again, it stops at once");
        stops.next().await
    };
    tokio::select! {
        done = work => Ok(done),
        exit = twice => Err(Failure::Stopped(exit)),
    }
}

/// Nobody watches each case here, so warnings are logged; and a command that runs takes several open files.
fn prepare_for_the_long_run() {
    log::start();
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        const ENOUGH: u64 = 65_536;
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let raised = current.map(|current| current.max(maximum.unwrap_or(ENOUGH).min(ENOUGH)));
        _ = setrlimit(Resource::Nofile, Rlimit { current: raised, maximum });
    }
}

impl From<ServerError> for Failure {
    fn from(error: ServerError) -> Self {
        let hint = match error {
            ServerError::Engine(error) => return error.into(),
            ServerError::SameName(_) => "give each file a `name` of its own",
            ServerError::Exposed(_) | ServerError::BadToken { .. } => tokens::HINT,
            ServerError::BadHost(_) => "write it as in `--allow-host cases.example.com`",
            _ => "`--port N` and `--bind ADDRESS` say where to listen",
        };
        Failure::usage(error.to_string(), hint)
    }
}
