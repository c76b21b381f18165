//! Where the database is, and how to speak of that without a password.

use std::{error::Error, time::Duration};

use percent_encoding::percent_decode_str;
use planwright_common_spi::JournalError;
use tokio_postgres::{Config, config::SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::{self, Trust};

/// About how long either side takes to find that the other has vanished. A dead machine's claims last this long.
pub(super) const SILENCE: Duration = Duration::from_secs(20);

pub(super) struct Address {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
    /// The URL, with no password.
    pub(super) shown: String,
}

impl Address {
    pub(super) fn parse(url: &str) -> Result<Address, JournalError> {
        let shown = redact(url);
        let refuse = |why: String| JournalError::Unavailable(format!("the store `{shown}` cannot be used: {why}"));
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        // Or else a part of the password would be taken for the host, and be looked up.
        if url.matches('@').count() > 1 || query.contains('@') || base.split('/').skip(3).any(|it| it.contains('@')) {
            return Err(refuse("write `@`, `/` and `?` in a password as `%40`, `%2F` and `%3F`".to_owned()));
        }
        // The driver knows nothing of certificates.
        let (ours, theirs): (Vec<_>, Vec<_>) =
            query.split('&').partition(|pair| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert="));
        let setting = |key: &str| {
            Some(percent_decode_str(ours.iter().rev().find_map(|it| it.strip_prefix(key))?).decode_utf8_lossy())
        };
        let mut config: Config =
            format!("{base}?{}", theirs.join("&")).parse().map_err(|error| refuse(words(&error)))?;

        let authority = setting("sslrootcert=").filter(|file| file != "system");
        let (mode, trust) = match (setting("sslmode=").as_deref(), authority) {
            (Some("disable"), _) => (SslMode::Disable, Trust::Anyone),
            (None | Some("require" | "verify-full"), Some(file)) => (SslMode::Require, Trust::File(file.into_owned())),
            (None | Some("prefer"), _) if setting("sslrootcert=").is_none() => (SslMode::Prefer, Trust::Anyone),
            (Some("require"), None) if setting("sslrootcert=").is_none() => (SslMode::Require, Trust::Anyone),
            (None | Some("require" | "verify-full"), None) => (SslMode::Require, Trust::Platform),
            _ => {
                return Err(refuse(
                    "`sslmode` must be `disable`, `prefer`, `require` or, to check a certificate, `verify-full`"
                        .to_owned(),
                ));
            }
        };
        config.ssl_mode(mode).keepalives_idle(SILENCE / 2).keepalives_interval(SILENCE / 10).tcp_user_timeout(SILENCE);
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(SILENCE / 2);
        }
        if config.get_application_name().is_none() {
            config.application_name("planwright");
        }
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        Ok(Address { config, tls: tls::connector(&trust).map_err(refuse)?, shown })
    }

    pub(super) fn unavailable(&self, why: &str) -> JournalError {
        JournalError::Unavailable(format!("PostgreSQL at `{}` is unavailable: {why}", self.shown))
    }
}

/// The driver's own words say only what it was doing, so the innermost cause is the one that helps.
pub(super) fn words(error: &(dyn Error + 'static)) -> String {
    let cause = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    cause
        .downcast_ref::<tokio_postgres::error::DbError>()
        .map_or_else(|| cause.to_string(), |it| it.message().to_owned())
}

/// The last `@` ends the password, even one that should have been percent-encoded.
pub(super) fn redact(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    // What follows may be a password too, whatever it looks like.
    let (rest, after) = match rest.split_once("password=") {
        Some((before, secret)) => (before, secret.split_once('&').map_or("", |(_, after)| after)),
        None => (rest, ""),
    };
    let (user, place) = match rest.rsplit_once('@') {
        Some((who, place)) => (format!("{}@", who.split(':').next().unwrap_or_default()), place),
        None => (String::new(), rest),
    };
    format!("{scheme}://{user}{place}{after}").trim_end_matches(['?', '&']).to_owned()
}
