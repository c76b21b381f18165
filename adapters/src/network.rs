//! What every adapter on a network needs.

use std::{error::Error, sync::Arc};

use rustls::{ClientConfig, ConfigBuilder, WantsVerifier};

/// The provider is each client's own: the process-wide default is the application's to choose.
pub(crate) fn tls() -> Result<ConfigBuilder<ClientConfig, WantsVerifier>, rustls::Error> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc takes minutes to build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()
}

/// A client's own words say only what it was doing, so the innermost cause is the one that helps.
pub(crate) fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error)
}
