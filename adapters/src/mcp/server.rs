//! Keeps one connection to a server in service, and replaces it when it dies or hangs.

use std::{
    mem,
    sync::{Arc, Mutex},
};

use futures_util::future::{BoxFuture, FutureExt, Shared};
use planwright_common_spi::WorkError;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{connection::Connection, lock, settings::Settings, start::start};
use crate::http::Clients;

pub(crate) struct Server {
    pub(super) settings: Arc<Settings>,
    clients: Arc<Clients>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Calls that come while it is under way all get its result.
    latest: Option<Connecting>,
    lifetime: Lifetime,
}

type Connecting = Shared<BoxFuture<'static, Result<Arc<Connection>, WorkError>>>;

/// What has been started since the server was last closed. A connection that was replaced may still have calls.
#[derive(Clone, Default)]
pub(super) struct Lifetime {
    pub(super) stop: CancellationToken,
    /// Each ends within a bound once `stop` has fired.
    pub(super) tasks: TaskTracker,
}

impl Server {
    pub(super) fn new(settings: Settings, clients: Arc<Clients>) -> Self {
        Server { settings: Arc::new(settings), clients, state: Mutex::default() }
    }

    /// An error is never [`WorkError::Unknown`], since no tool has been called.
    pub(super) fn connection(&self) -> Connecting {
        let mut state = lock(&self.state);
        let doubted = match state.latest.as_ref().map(|latest| (latest, latest.peek())) {
            Some((under_way, None)) => return under_way.clone(),
            Some((latest, Some(Ok(connection)))) if connection.is_trusted() => return latest.clone(),
            Some((_, Some(Ok(connection)))) => Some(Arc::clone(connection)),
            Some((_, Some(Err(_)))) | None => None,
        };
        let (settings, clients) = (Arc::clone(&self.settings), Arc::clone(&self.clients));
        let lifetime = state.lifetime.clone();
        let renew = async move {
            if let Some(connection) = doubted
                && connection.regains_trust().await
            {
                return Ok(connection);
            }
            start(&settings, &clients, &lifetime).await.map(Arc::new)
        };
        let connecting = renew.boxed().shared();
        // A start goes on without its caller, or a server that takes longer than one attempt could never be used.
        state.lifetime.tasks.spawn(connecting.clone().map(drop));
        state.latest.insert(connecting).clone()
    }

    /// Begins to stop what is running. The tracker tells when it has.
    pub(super) fn close(&self) -> TaskTracker {
        let State { lifetime: Lifetime { stop, tasks }, .. } = mem::take(&mut *lock(&self.state));
        stop.cancel();
        tasks.close();
        tasks
    }
}
