//! A server's settings.

use std::{collections::HashSet, sync::Arc};

use planwright_runtime::Engine;

use crate::{Server, ServerError, access::Tokens, capacity::Capacity, hub::Hub, origins::Origins};

/// Sets a [`Server`] up.
#[derive(Debug)]
#[must_use]
pub struct ServerBuilder {
    engines: Vec<Engine>,
    tokens: Tokens,
    hosts: Vec<String>,
    requests: usize,
    streams: usize,
    running: usize,
}

impl ServerBuilder {
    pub(crate) fn new(engine: Engine) -> Self {
        let (engines, tokens, hosts) = (vec![engine], Tokens::default(), Vec::new());
        ServerBuilder { engines, tokens, hosts, requests: 512, streams: 512, running: 1_000 }
    }

    /// Hosts one more definition. Its engine must have the same store as the first.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.engines.push(engine);
        self
    }

    /// Admits whoever sends this secret as a bearer token, and records their answers under this name.
    ///
    /// Once there is a token, the API and the metrics need one. A name may have several.
    pub fn token(mut self, name: impl Into<String>, secret: impl Into<String>) -> Self {
        self.tokens.add(name.into(), secret.into());
        self
    }

    /// Lets clients reach the server by this name, such as that of a proxy before it: with the port, if a browser shows one.
    ///
    /// `localhost` and loopback addresses are always allowed, and so is any address once there is a token.
    pub fn allow_host(mut self, name: impl Into<String>) -> Self {
        self.hosts.push(name.into());
        self
    }

    /// Sets how many requests to the API are answered at once; one more gets 429. By default 512.
    pub fn max_requests(self, requests: usize) -> Self {
        ServerBuilder { requests, ..self }
    }

    /// Sets how many streams of events may be open; one more gets 429. By default 512.
    pub fn max_streams(self, streams: usize) -> Self {
        ServerBuilder { streams, ..self }
    }

    /// Sets how many cases may be running before a new one gets 429. Those that only wait do not count. By default 1,000.
    pub fn max_running(self, running: usize) -> Self {
        ServerBuilder { running, ..self }
    }

    /// Checks the settings. Nothing runs yet.
    pub fn build(self) -> Result<Server, ServerError> {
        let mut seen = HashSet::new();
        if let Some(name) = self.engines.iter().map(|it| &it.definition().name).find(|name| !seen.insert(*name)) {
            return Err(ServerError::SameName(name.clone()));
        }
        self.tokens.check()?;
        let origins = Origins::new(self.hosts, !self.tokens.is_empty())?;
        let capacity = Capacity::new(self.requests, self.streams, self.running);
        Ok(Server(Arc::new(Hub::new(self.engines, self.tokens, origins, capacity))))
    }
}
