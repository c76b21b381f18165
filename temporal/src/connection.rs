//! The way to a Temporal service.

use std::{error::Error, fmt, time::Duration};

use async_trait::async_trait;
use planwright_runtime::{BoxError, CaseId, Scheduler};
use temporalio_client::{
    Client, ClientOptions, ConnectionOptions, NamespacedClient, WorkflowStartOptions,
    envconfig::LoadClientConfigProfileOptions,
    tonic::{Code, IntoRequest},
};
use temporalio_common::{
    envconfig::load_client_config_profile, protos::temporal::api::workflowservice::v1::DescribeNamespaceRequest,
};

use crate::workflow::{CASES_QUEUE, CaseWorkflow};

/// How long a call may take, with the client's own retries.
const PATIENCE: Duration = Duration::from_secs(5);

/// A connection to one namespace of a Temporal service, as a [`Scheduler`]. It is cheap to clone.
///
/// A namespace serves one store, since a case's id is that of its workflow.
#[derive(Clone)]
pub struct Temporal {
    pub(crate) client: Client,
    address: String,
}

/// Why Temporal cannot be used. No message has a key or a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TemporalError {
    /// Mend what the message names: the address, the namespace, the credentials or the worker's options.
    #[error("{0}")]
    Unusable(String),
    /// Try again later.
    #[error("Temporal at {address} cannot be reached: {reason}")]
    #[non_exhaustive]
    Unreachable {
        /// Where it was looked for.
        address: String,
        /// What went wrong.
        reason: String,
    },
}

impl Temporal {
    /// Connects to `HOST:PORT`, and checks that the namespace exists.
    ///
    /// All else is read as Temporal's own tools read it: from `TEMPORAL_NAMESPACE`, `TEMPORAL_API_KEY`, the variables
    /// that begin with `TEMPORAL_TLS`, and the profile in `temporal.toml`.
    pub async fn connect(address: &str) -> Result<Self, TemporalError> {
        if address.is_empty() || address.contains(['@', '?']) {
            return Err(TemporalError::Unusable(
                "give Temporal's address as `HOST:PORT`, with no credentials".to_owned(),
            ));
        }
        let unusable = |error| TemporalError::Unusable(format!("the settings for Temporal cannot be used: {error}"));
        let mut profile =
            load_client_config_profile(LoadClientConfigProfileOptions::default(), None).map_err(unusable)?;
        profile.address = Some(address.to_owned());
        let namespace = ClientOptions::new(profile.namespace.as_deref().unwrap_or("default")).build();
        let mut options = ConnectionOptions::try_from(profile).map_err(unusable)?;
        options.identity = format!("{}@{}", std::process::id(), gethostname::gethostname().display());

        let client = within_patience(address, Client::connect(options, namespace)).await?;
        let client = client.map_err(|error| unreachable(address, &error))?;
        let temporal = Temporal { client, address: address.to_owned() };
        temporal.check().await.map(|()| temporal)
    }

    pub(crate) async fn check(&self) -> Result<(), TemporalError> {
        let (address, namespace) = (&self.address, self.client.namespace());
        let request = DescribeNamespaceRequest { namespace: namespace.clone(), ..Default::default() };
        let mut service = self.client.connection().workflow_service();
        let Err(status) = within_patience(address, service.describe_namespace(request.into_request())).await? else {
            return Ok(());
        };
        Err(match status.code() {
            Code::NotFound => TemporalError::Unusable(format!(
                "Temporal at {address} has no namespace `{namespace}`; create it, or set `TEMPORAL_NAMESPACE`"
            )),
            Code::Unauthenticated | Code::PermissionDenied => {
                TemporalError::Unusable(format!("Temporal at {address} refuses this client: {}", status.message()))
            }
            _ => unreachable(address, &status),
        })
    }
}

#[async_trait]
impl Scheduler for Temporal {
    async fn wake(&self, case: &CaseId) -> Result<(), BoxError> {
        let options = WorkflowStartOptions::new(CASES_QUEUE, case.as_str()).build();
        let signal =
            self.client.signal_with_start_workflow(CaseWorkflow::run, case.clone(), CaseWorkflow::wake, (), options);
        within_patience(&self.address, signal).await?.map_err(|error| unreachable(&self.address, &error))?;
        Ok(())
    }
}

impl fmt::Debug for Temporal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Temporal").field(&self.address).finish()
    }
}

async fn within_patience<T>(address: &str, call: impl Future<Output = T>) -> Result<T, TemporalError> {
    let reason = format!("it has not answered within {} s", PATIENCE.as_secs());
    let silent = |_| TemporalError::Unreachable { address: address.to_owned(), reason };
    tokio::time::timeout(PATIENCE, call).await.map_err(silent)
}

/// Only the innermost cause says what happened; the rest name the layers that passed it on.
fn unreachable(address: &str, error: &(dyn Error + 'static)) -> TemporalError {
    let innermost = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    let reason = match innermost.to_string() {
        dump if dump.contains("Status {") => {
            "what answers there is not Temporal, or needs other settings for TLS".to_owned()
        }
        reason => reason,
    };
    TemporalError::Unreachable { address: address.to_owned(), reason }
}
