//! A server whose URL is known beforehand.

use std::fmt;

use reqwest::{Client, Url};

use super::{Clients, shown};

/// A URL, and the client that reaches it.
pub(crate) struct Remote {
    url: Url,
    clients: Clients,
}

impl Remote {
    /// Costs nothing: the client is built when it is first needed.
    pub(crate) fn new(url: Url) -> Self {
        Remote { url, clients: Clients::default() }
    }

    #[cfg(feature = "models")]
    pub(crate) fn url(&self) -> &Url {
        &self.url
    }

    pub(crate) async fn client(&self) -> Result<&Client, String> {
        self.clients.reaching(&self.url).await
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shown(&self.url))
    }
}
