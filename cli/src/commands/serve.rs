//! The commands that go on until they are stopped.

use std::{net::SocketAddr, sync::Arc};

use planwright_runtime::{Engine, MemoryJournal};
use planwright_server::{GoalTools, Server, ServerError};
use serde_json::json;

use super::Invocation;
use crate::{
    arguments::{Mcp, Serve, Source},
    exit::{Exit, Failure},
    show::{note, print, print_json},
    stops::Stops,
    tokens,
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
        let listening = server.bind(SocketAddr::new(serve.bind, serve.port)).await?;
        let url = format!("http://{}/", listening.address());
        if self.json {
            print_json(&json!({ "url": url }));
        } else {
            print(format_args!("listening on {url}"));
        }

        let mut again = Stops::listen()?;
        let serving = listening.serve(async { _ = stops.next().await });
        tokio::select! {
            () = serving => Ok(Exit::Success),
            exit = async { again.next().await; note(DRAINING); again.next().await } => Ok(exit),
        }
    }

    /// One for each file, on one store.
    async fn engines(&self, Serve { files, model, store, .. }: &Serve) -> Result<Vec<Engine>, Failure> {
        let mut definitions = Vec::new();
        for file in files {
            let loaded = self.load(&Source { file: file.clone(), input: None, model: model.clone() }, None).await?;
            loaded.warn();
            definitions.push(loaded.definition);
        }
        let journal = store.journal()?.unwrap_or_else(|| Arc::new(MemoryJournal::new()));
        let build = |definition| self.engine(self.builder().definition(definition).store(Arc::clone(&journal)));
        Ok(definitions.into_iter().map(build).collect::<Result<_, _>>()?)
    }

    pub(super) async fn mcp(&self, Mcp { source, store }: Mcp) -> Result<Exit, Failure> {
        let loaded = self.load(&source, None).await?;
        loaded.warn();
        if loaded.definition.all_agents().iter().all(|agent| agent.ticks || agent.goals.is_empty()) {
            let message = format!("{} has no goal to offer", source.file.display());
            return Err(Failure::usage(message, "add one under `goals`; each becomes a tool"));
        }
        let engine = self.create(&store, self.builder().definition(loaded.definition))?;

        prepare_for_the_long_run();
        let mut stops = Stops::listen()?;
        for (case, error) in engine.recover().await?.stuck {
            tracing::warn!(%case, %error, "it cannot be resumed");
        }
        let served =
            stops.unless_asked(GoalTools::new(engine.clone()).serve(tokio::io::stdin(), tokio::io::stdout())).await;
        stops.unless_asked(engine.shutdown()).await?;
        served.unwrap_or(Ok(()))?;
        Ok(Exit::Success)
    }
}

const DRAINING: &str = "stopping once the running steps have ended; asked again, it stops at once";

/// Nobody watches each case here, so warnings are logged; and a command that runs takes several open files.
fn prepare_for_the_long_run() {
    let log = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN).with_target(false);
    log.with_writer(std::io::stderr).init();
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
