//! One session with a server. Dropping it stops the server.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use planwright_common_spi::WorkError;
use rmcp::{
    Peer, RoleClient, ServiceError,
    model::{ClientRequest, ErrorCode, PingRequest},
};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::{child::Child, remote, settings::Settings, sieve};
use crate::{http::excerpt, workers::program::ending};

/// How long a server that is in doubt has to answer a ping.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Connection {
    pub(super) peer: Peer<RoleClient>,
    /// None for a server on HTTP.
    child: Option<Child>,
    doubted: AtomicBool,
    stop: CancellationToken,
}

impl Connection {
    pub(super) fn new(peer: Peer<RoleClient>, child: Option<Child>, stop: CancellationToken) -> Self {
        Connection { peer, child, doubted: AtomicBool::new(false), stop }
    }

    pub(super) fn is_trusted(&self) -> bool {
        self.is_open() && !self.doubted.load(Relaxed)
    }

    fn is_open(&self) -> bool {
        !self.stop.is_cancelled()
            && !self.peer.is_transport_closed()
            && !self.child.as_ref().is_some_and(Child::is_over)
    }

    /// Notes that a request got no answer, which may be the fault of one tool or of the whole server.
    pub(super) fn doubt(&self) {
        self.doubted.store(true, Relaxed);
    }

    /// A server may keep state between calls, so it is replaced only if it is deaf. An error is an answer too: the
    /// newest protocol has no ping.
    pub(super) async fn regains_trust(&self) -> bool {
        let ping = self.peer.send_request(ClientRequest::PingRequest(PingRequest::default()));
        let answers =
            self.is_open() && matches!(timeout(PATIENCE, ping).await, Ok(Ok(_) | Err(ServiceError::McpError(_))));
        self.doubted.store(!answers, Relaxed);
        answers
    }

    /// The words, and after them the end of the server's stderr.
    pub(super) fn with_stderr(&self, words: String) -> String {
        match &self.child {
            Some(child) => child.with_stderr(words),
            None => words,
        }
    }

    /// What a request's error means for the work that it asked for.
    pub(super) async fn explain(&self, settings: &Settings, error: ServiceError) -> WorkError {
        match (error, &self.child) {
            (ServiceError::McpError(error), _) if error.code == sieve::REFUSED => {
                WorkError::Unknown(settings.say(excerpt(&error.message)))
            }
            (ServiceError::McpError(error), child) => {
                let reason = settings.say(format_args!("answered error {}: {}", error.code.0, excerpt(&error.message)));
                // On HTTP, rmcp itself gives this answer to a request whose session expired under it.
                let in_doubt = child.is_none() && error.code == ErrorCode::INTERNAL_ERROR;
                if in_doubt { WorkError::Unknown(reason) } else { WorkError::Failed(reason) }
            }
            (ServiceError::ResponseTooLarge { max_line_length }, _) => WorkError::Unknown(
                settings.say(format_args!("answered more than the limit of {} MiB", max_line_length >> 20)),
            ),
            (error @ (ServiceError::TransportClosed | ServiceError::TransportSend(_)), Some(child)) => {
                self.stop.cancel();
                let how = child.end().await.map_or_else(|| "was lost".to_owned(), ending);
                let reason = child.with_stderr(settings.say(how));
                match error {
                    // A line that could not be written to its end was never a request.
                    ServiceError::TransportSend(_) => WorkError::try_again(reason),
                    _ => WorkError::Unknown(reason),
                }
            }
            (ServiceError::TransportSend(error), None) => {
                self.doubt();
                remote::explain(settings, &error)
            }
            (ServiceError::TransportClosed, None) => {
                self.doubt();
                WorkError::Unknown(settings.say("closed the connection before it answered"))
            }
            (error, _) => WorkError::Unknown(
                self.with_stderr(settings.say(format_args!("gave no usable answer: {}", excerpt(&error.to_string())))),
            ),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}
