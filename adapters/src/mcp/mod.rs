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

use crate::http::Clients;
pub(crate) use discover::discover;
use server::Server;
use settings::Settings;
pub(crate) use settings::templates;
pub(crate) use worker::ToolWorker;

/// Every server that has been asked for, running or not.
#[derive(Default)]
pub(crate) struct Servers(Mutex<Vec<Arc<Server>>>);

impl Servers {
    /// Starts nothing.
    pub(crate) fn get(&self, spec: &Arc<ServerSpec>, definition: &Definition, clients: &Arc<Clients>) -> Arc<Server> {
        let settings = Settings::new(spec, definition);
        let mut servers = lock(&self.0);
        servers.iter().find(|server| *server.settings == settings).cloned().unwrap_or_else(|| {
            let server = Arc::new(Server::new(settings, Arc::clone(clients)));
            servers.push(Arc::clone(&server));
            server
        })
    }

    pub(crate) async fn close(&self) {
        let servers = lock(&self.0).clone();
        join_all(servers.iter().map(|server| server.close())).await;
    }
}

/// No lock here is held across a change that a panic could leave half made.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
