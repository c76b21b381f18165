//! Where the database is, and how to speak of that without a password.

use std::{env, error::Error, time::Duration};

use percent_encoding::percent_decode_str;
use planwright_common_spi::JournalError;
use tokio_postgres::{
    Config,
    config::{SslMode, TargetSessionAttrs},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::{self, Trust};
use crate::network::root_cause;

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
        // The driver would read anything else as `key=value` pairs, in which no password could be found to hide.
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(JournalError::Unavailable(
                "the address of PostgreSQL must begin with `postgres://`".to_owned(),
            ));
        }
        let shown = redact(url);
        let refuse = |why: String| JournalError::Unavailable(format!("the store `{shown}` cannot be used: {why}"));
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        if is_ambiguous(url) {
            return Err(refuse("write `@`, `/` and `?` in a password as `%40`, `%2F` and `%3F`".to_owned()));
        }
        // The driver knows nothing of certificates.
        let (ours, theirs): (Vec<_>, Vec<_>) =
            query.split('&').partition(|pair| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert="));
        let setting = |key: &str, variable| {
            let given = ours.iter().rev().find_map(|pair| pair.strip_prefix(key));
            given.map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned()).or(env::var(variable).ok())
        };
        let mut config: Config =
            format!("{base}?{}", theirs.join("&")).parse().map_err(|error| refuse(words(&error)))?;

        let (mode, authority) = (setting("sslmode=", "PGSSLMODE"), setting("sslrootcert=", "PGSSLROOTCERT"));
        let (mode, trust) = match (mode.as_deref(), authority.as_deref()) {
            (Some("disable"), _) => (SslMode::Disable, Trust::Anyone),
            (None | Some("prefer"), None) => (SslMode::Prefer, Trust::Anyone),
            (Some("require"), None) => (SslMode::Require, Trust::Anyone),
            (None | Some("require" | "verify-full"), None | Some("system")) => (SslMode::Require, Trust::Platform),
            (None | Some("require" | "verify-full"), Some(file)) => (SslMode::Require, Trust::File(file.to_owned())),
            (Some("prefer"), Some(_)) => {
                return Err(refuse(
                    "`sslrootcert` or `PGSSLROOTCERT` needs `sslmode=verify-full` or `require`".to_owned(),
                ));
            }
            _ => {
                let modes = "`disable`, `prefer`, `require` or, to check a certificate, `verify-full`";
                return Err(refuse(format!("`sslmode` must be {modes}")));
            }
        };
        // A standby would seem well until the first write.
        if !query.contains("target_session_attrs=") {
            config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        }
        config.ssl_mode(mode).keepalives_idle(SILENCE / 2).keepalives_interval(SILENCE / 10).tcp_user_timeout(SILENCE);
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(SILENCE / 2);
        }
        if config.get_application_name().is_none() {
            config.application_name("planwright");
        }
        if let (None, Ok(password)) = (config.get_password(), env::var("PGPASSWORD")) {
            config.password(password);
        }
        Ok(Address { config, tls: tls::connector(&trust).map_err(refuse)?, shown })
    }

    pub(super) fn unavailable(&self, why: &str) -> JournalError {
        let hint = if why == "password missing" { "; give it in the URL, or in `PGPASSWORD`" } else { "" };
        JournalError::Unavailable(format!("PostgreSQL at `{}` is unavailable: {why}{hint}", self.shown))
    }
}

pub(super) fn words(error: &(dyn Error + 'static)) -> String {
    let cause = root_cause(error);
    cause
        .downcast_ref::<tokio_postgres::error::DbError>()
        .map_or_else(|| cause.to_string(), |it| it.message().to_owned())
}

/// It keeps only what is known to be no secret.
pub(super) fn redact(url: &str) -> String {
    const HARMLESS: [&str; 9] = [
        "application_name",
        "channel_binding",
        "connect_timeout",
        "dbname",
        "host",
        "port",
        "sslmode",
        "sslrootcert",
        "user",
    ];
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    if is_ambiguous(url) {
        return format!("{scheme}://…");
    }
    let (base, query) = rest.split_once('?').unwrap_or((rest, ""));
    let base = match base.split_once('@') {
        Some((who, place)) => format!("{}@{place}", who.split(':').next().unwrap_or_default()),
        None => base.to_owned(),
    };
    let is_harmless = |pair: &&str| pair.split_once('=').is_some_and(|(key, _)| HARMLESS.contains(&key));
    let query = Vec::from_iter(query.split('&').filter(is_harmless)).join("&");
    format!("{scheme}://{base}?{query}").trim_end_matches('?').to_owned()
}

/// Whether a password that is not percent-encoded could be taken in part for the host, and be looked up.
fn is_ambiguous(url: &str) -> bool {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    rest.rsplit_once('@').is_some_and(|(who, _)| who.contains(['@', '/', '?']))
}
