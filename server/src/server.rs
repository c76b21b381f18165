//! A server's life: it recovers, listens and drains.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use axum::{Router, middleware::from_fn_with_state, serve::ListenerExt};
use futures_util::future::join_all;
use planwright_runtime::{CancellationToken, Engine, EngineError};
use tokio::net::TcpListener;

use crate::{ServerBuilder, api, fault, hub::Hub, inspector, metrics};

/// How often the store is looked over for cases that other processes have left.
const TENDING: Duration = Duration::from_secs(1);
/// How long connections may stay open once the cases have drained.
const GRACE: Duration = Duration::from_secs(2);

/// Hosts definitions, each by an engine of its own. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Server(pub(crate) Arc<Hub>);

/// A server that has its port, and has taken up its unfinished cases.
#[derive(Debug)]
pub struct Listening {
    server: Server,
    listener: TcpListener,
    address: SocketAddr,
}

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// Clients could not tell two definitions apart.
    #[error("two definitions are named `{0}`")]
    SameName(String),
    /// A token is of no use.
    #[error("the token of `{name}` {fault}")]
    #[non_exhaustive]
    BadToken {
        /// Whose it is.
        name: String,
        /// What is wrong with it.
        fault: String,
    },
    /// No request could ever name that host.
    #[error("`{0}` is not the name of a host; give it with no scheme, path or wildcard")]
    BadHost(String),
    /// Whoever could reach the address could approve anything.
    #[error("{0} is not a loopback address, so the server needs a token")]
    Exposed(SocketAddr),
    /// The address cannot be had.
    #[error("cannot listen on {address}: {error}")]
    #[non_exhaustive]
    Listen {
        /// The address.
        address: SocketAddr,
        /// What the system said.
        error: io::Error,
    },
    /// The store failed.
    #[error(transparent)]
    Engine(#[from] EngineError),
}

impl Server {
    /// A builder for a server that hosts this engine's definition, and shows every case in its store.
    pub fn builder(engine: Engine) -> ServerBuilder {
        ServerBuilder::new(engine)
    }

    /// The API, the inspector and the metrics. It may be nested under any path, but not merged: it has a fallback.
    pub fn router<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        let routes = api::router(&self.0).merge(inspector::router());
        let routes =
            self.0.origins.guard(routes.fallback(fault::no_route).method_not_allowed_fallback(fault::no_method));
        routes.layer(from_fn_with_state(Arc::clone(&self.0), metrics::measure)).with_state(Arc::clone(&self.0))
    }

    /// Takes up the unfinished cases of its definitions, and until it is drained, those that other processes leave.
    ///
    /// A case that cannot be driven is left as it is, with a warning through `tracing`.
    pub async fn recover(&self) -> Result<(), ServerError> {
        for engine in self.0.engines() {
            engine.recover().await?;
            tokio::spawn(engine.clone().tend(TENDING));
        }
        Ok(())
    }

    /// Starts nothing new, and waits until the steps that are running are recorded. Cases can still be read, and
    /// messages are stored for the next server.
    pub async fn drain(&self) {
        self.0.draining.cancel();
        join_all(self.0.engines().iter().map(Engine::shutdown)).await;
    }

    /// Takes an address, and [recovers](Self::recover). With port 0 the system picks one.
    ///
    /// # Errors
    ///
    /// [`ServerError::Exposed`] for any address but loopback, unless the server has a token.
    pub async fn bind(self, address: SocketAddr) -> Result<Listening, ServerError> {
        if !address.ip().to_canonical().is_loopback() && self.0.tokens.is_empty() {
            return Err(ServerError::Exposed(address));
        }
        let failed = |error| ServerError::Listen { address, error };
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        self.recover().await?;
        Ok(Listening { server: self, listener, address })
    }
}

impl Listening {
    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers requests until `stop` is ready, and then [drains](Server::drain).
    pub async fn serve(self, stop: impl Future<Output = ()>) {
        let drained = CancellationToken::new();
        let listener = self.listener.tap_io(|stream| _ = stream.set_nodelay(true));
        let http = axum::serve(listener, self.server.router::<()>());
        let close = async {
            stop.await;
            self.server.drain().await;
            drained.cancel();
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            // It never fails: it waits, and accepts again.
            _ = http.with_graceful_shutdown(drained.clone().cancelled_owned()) => {}
            () = close => {}
        }
    }
}
