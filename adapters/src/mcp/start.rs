//! Starts or reaches a server, and agrees on a protocol with it, within `start_timeout`.

use std::time::Duration;

use planwright_common_spi::WorkError;
use rmcp::{
    Peer, RoleClient,
    model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion},
    service::{ClientInitializeError, ClientLifecycleMode, serve_client_with_lifecycle_and_ct},
    transport::IntoTransport,
};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{child::Child, connection::Connection, remote, server::Lifetime, settings::Settings};
use crate::{
    http::{Clients, excerpt},
    workers::program::{TRY_AGAIN, ending},
};

/// How long a session that is stopped has to say so to its server.
const FAREWELL: Duration = Duration::from_secs(2);

pub(super) async fn start(
    settings: &Settings,
    clients: &Clients,
    lifetime: &Lifetime,
) -> Result<Connection, WorkError> {
    let start = Start { settings, clients, lifetime, began: Instant::now() };
    let newest_first = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::LATEST],
        legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
    };
    let opened = match start.attempt(newest_first).await {
        // Some older servers exit when their first request is anything but `initialize`.
        Err(Miss::Rebuffed(_)) if !lifetime.stop.is_cancelled() => start.attempt(ClientLifecycleMode::Initialize).await,
        opened => opened,
    };
    if lifetime.stop.is_cancelled() {
        return Err(WorkError::try_again(settings.say("was closed as it started")));
    }
    opened.map_err(|(Miss::Rebuffed(error) | Miss::Other(error))| error)
}

/// Why a start gave no connection.
enum Miss {
    /// The program ran, and the handshake came to nothing.
    Rebuffed(WorkError),
    Other(WorkError),
}

struct Start<'a> {
    settings: &'a Settings,
    clients: &'a Clients,
    lifetime: &'a Lifetime,
    began: Instant,
}

impl Start<'_> {
    async fn attempt(&self, mode: ClientLifecycleMode) -> Result<Connection, Miss> {
        let Start { settings, clients, lifetime, .. } = *self;
        let stop = lifetime.stop.child_token();
        let unless_it_opens = stop.clone().drop_guard();
        let (shaken, child) = if let Some(url) = &settings.spec.url {
            let transport = remote::transport(settings, url, clients).await.map_err(Miss::Other)?;
            (self.shake_hands(transport, mode, &stop).await, None)
        } else {
            let (child, pipes) = Child::spawn(settings, &stop, &lifetime.tasks).await.map_err(Miss::Other)?;
            (self.shake_hands(pipes, mode, &stop).await, Some(child))
        };
        match (shaken, child) {
            (Some(Ok(peer)), child) => Ok(Connection::new(peer, child, unless_it_opens.disarm())),
            (Some(Err(error)), Some(child)) => {
                stop.cancel();
                Err(Miss::Rebuffed(rebuff(settings, last_cause(&error), &child).await))
            }
            (Some(Err(error)), None) => Err(Miss::Other(remote::explain_start(settings, last_cause(&error)))),
            (None, child) => {
                let limit = settings.spec.effective_start_timeout();
                let late = settings.say(format_args!("did not start within {limit} (`start_timeout`)"));
                Err(Miss::Other(WorkError::try_again(child.iter().fold(late, |late, child| child.with_stderr(late)))))
            }
        }
    }

    /// None if the time is up.
    async fn shake_hands<E: std::error::Error + Send + Sync + 'static, A>(
        &self,
        transport: impl IntoTransport<RoleClient, E, A>,
        mode: ClientLifecycleMode,
        stop: &CancellationToken,
    ) -> Option<Result<Peer<RoleClient>, ClientInitializeError>> {
        let us = Implementation::new("planwright", env!("CARGO_PKG_VERSION"));
        let us = ClientConfig::new(ClientCapabilities::default(), us)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let left = self.settings.spec.effective_start_timeout().duration().saturating_sub(self.began.elapsed());
        let served = timeout(left, serve_client_with_lifecycle_and_ct(us, transport, mode, stop.clone())).await.ok()?;
        Some(served.map(|service| {
            let (peer, stop) = (service.peer().clone(), stop.clone());
            // The session ends by itself or by `stop`, and fires `stop` as it does.
            self.lifetime.tasks.spawn(async move {
                tokio::select! {
                    _ = service.waiting() => {}
                    () = async { stop.cancelled().await; sleep(FAREWELL).await } => {}
                }
            });
            peer
        }))
    }
}

/// That the newest protocol was refused is no news.
fn last_cause(error: &ClientInitializeError) -> &ClientInitializeError {
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => fallback,
        error => error,
    }
}

async fn rebuff(settings: &Settings, error: &ClientInitializeError, child: &Child) -> WorkError {
    use ClientInitializeError::{Cancelled, ConnectionClosed, TransportError};
    let status = child.end().await;
    let reason = child.with_stderr(match (error, status) {
        (Cancelled | ConnectionClosed(_) | TransportError { .. }, Some(status)) => {
            settings.say(format_args!("{} as it started", ending(status)))
        }
        _ => settings.say(format_args!("failed its handshake: {}", excerpt(&error.to_string()))),
    });
    match status.and_then(|status| status.code()) {
        Some(TRY_AGAIN) => WorkError::try_again(reason),
        _ => WorkError::Failed(reason),
    }
}
