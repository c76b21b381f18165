//! The tools of MCP servers, through rmcp.
//!
//! [`Servers`] has one `server` for each distinct `settings`. It keeps one `connection` in service, which `start` makes
//! to a `child` on stdio or a `remote` on HTTP. `discover` makes a capability of each `tool`, and a `worker` calls it.

mod child;
mod connection;
mod discover;
mod remote;
mod server;
mod settings;
mod sieve;
mod start;
mod tool;
mod worker;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::join_all;
use planwright_engine_api::{Definition, ServerSpec};
use tokio_util::task::TaskTracker;

use crate::http::Clients;
pub(crate) use discover::discover;
use server::Server;
use settings::Settings;
pub(crate) use settings::templates;
pub(crate) use worker::ToolWorker;

/// Settings may use a case's input, so a service could otherwise keep a process for every case that it has had.
const MOST_IDLE: usize = 32;

/// The servers that have been asked for, running or not.
#[derive(Default)]
pub(crate) struct Servers(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// The one that was asked for last comes last.
    servers: Vec<Arc<Server>>,
    /// What has yet to stop of those that were dropped.
    leaving: Vec<TaskTracker>,
}

impl Servers {
    /// Starts nothing.
    pub(crate) fn get(&self, spec: &Arc<ServerSpec>, definition: &Definition, clients: &Arc<Clients>) -> Arc<Server> {
        let settings = Settings::new(spec, definition);
        let Known { servers, leaving } = &mut *lock(&self.0);
        let known = servers.extract_if(.., |server| *server.settings == settings).next();
        let server = known.unwrap_or_else(|| Arc::new(Server::new(settings, Arc::clone(clients))));
        servers.push(Arc::clone(&server));

        let is_idle = |server: &Arc<Server>| Arc::strong_count(server) == 1;
        let excess = servers.iter().filter(|server| is_idle(server)).count().saturating_sub(MOST_IDLE);
        leaving.extend(servers.extract_if(.., |server| is_idle(server)).take(excess).map(|server| server.close()));
        leaving.retain(|tasks| !tasks.is_empty());
        server
    }

    pub(crate) async fn close(&self) {
        let stopping: Vec<_> = {
            let Known { servers, leaving } = &*lock(&self.0);
            servers.iter().map(|server| server.close()).chain(leaving.iter().cloned()).collect()
        };
        join_all(stopping.iter().map(TaskTracker::wait)).await;
    }
}

/// No lock here is held across a change that a panic could leave half made.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
