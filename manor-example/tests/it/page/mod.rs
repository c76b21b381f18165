//! `--serve`: the server by itself, and the page in a browser.

mod browser;
mod server;
mod sketch;
mod watching;

use std::time::Duration;

/// The longest that anything is waited for.
const PATIENCE: Duration = Duration::from_secs(30);

fn client() -> reqwest::Client {
    // reqwest wants a provider even for plain HTTP. Another test may have installed it already.
    #[allow(deprecated, reason = "it is never used, and aws-lc takes minutes to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy().timeout(PATIENCE * 2).build().unwrap()
}
