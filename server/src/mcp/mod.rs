//! A definition's goals, as the tools of an MCP server.

mod offer;
mod outcome;

use std::{
    collections::HashMap,
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use planwright_runtime::{CaseHandle, Engine, EngineError, Report};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, CancelledNotificationParam, ContentBlock,
        Implementation, JsonObject, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, RequestId,
        ServerCapabilities, ServerConfig,
    },
    service::{NotificationContext, RequestContext, ServerInitializeError},
};
use tokio::io::{AsyncRead, AsyncWrite};

use offer::{CASE_ID, Offer, Purpose};
use outcome::Outcome;

/// Offers each goal of an engine's definition as an MCP tool. A call is a case that pursues that goal alone.
///
/// A caller can set the facts that the definition's `context` declares, and can look at a case again. It cannot approve
/// or settle anything.
#[derive(Debug)]
pub struct GoalTools {
    engine: Engine,
    offers: Vec<Offer>,
    /// The cases that were given no id, by the calls that wait for them. Nobody else could ask what became of one.
    nameless: Mutex<HashMap<RequestId, CaseHandle>>,
}

/// Keeps rmcp's trait out of the public API.
struct Handler(Arc<GoalTools>);

impl GoalTools {
    /// The tools for this engine's goals.
    pub fn new(engine: Engine) -> Self {
        GoalTools { offers: Offer::all(engine.definition()), engine, nameless: Mutex::default() }
    }

    /// Serves one client, such as on stdin and stdout, until it goes. The cases that it has started go on.
    pub async fn serve(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> io::Result<()> {
        match Handler(Arc::new(self)).serve((input, output)).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    async fn call(
        &self,
        offer: &Offer,
        arguments: JsonObject,
        context: &RequestContext<RoleServer>,
    ) -> Result<Report, String> {
        let (id, case) = offer.read(arguments)?;
        if let Some(id) = &id {
            match self.engine.report(id).await {
                Ok(report) if report.name != self.engine.definition().name || !offer.purpose.fits(&report) => {
                    return Err(format!("`{id}` is the id of a case with another goal; choose a new one"));
                }
                Ok(report) if offer.purpose == Purpose::Status || report.status.has_ended() => return Ok(report),
                Ok(_) => {}
                Err(EngineError::UnknownCase(_)) if offer.purpose != Purpose::Status => {}
                Err(error) => return Err(error.to_string()),
            }
        }
        let handle = self.engine.start(case).await.map_err(|error| error.to_string())?;
        if id.is_none() {
            self.nameless().insert(context.id.clone(), handle.clone());
            // The word to cancel may have come while the case was being stored.
            if context.ct.is_cancelled() {
                self.cancel(&context.id).await;
            }
        }
        let report = follow(&handle, context).await;
        self.nameless().remove(&context.id);
        // Another call may have taken the id meanwhile.
        let report = report.map_err(|error| error.to_string())?;
        if offer.purpose.fits(&report) { Ok(report) } else { Err(format!("`{}` has another goal", report.id)) }
    }

    async fn cancel(&self, call: &RequestId) {
        let handle = self.nameless().remove(call);
        if let Some(handle) = handle
            && let Err(error) = handle.cancel().await
        {
            tracing::warn!(case = %handle.id(), %error, "its call was cancelled, and it could not be");
        }
    }

    fn nameless(&self) -> MutexGuard<'_, HashMap<RequestId, CaseHandle>> {
        self.nameless.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Waits for the outcome, and tells a client that has asked for progress of each event.
async fn follow(handle: &CaseHandle, context: &RequestContext<RoleServer>) -> Result<Report, EngineError> {
    if let Some(token) = context.meta.get_progress_token() {
        let mut history = handle.follow();
        while let Some(entry) = history.next().await?.filter(|_| !context.ct.is_cancelled()) {
            let progress = ProgressNotificationParam::new(token.clone(), entry.seq as f64);
            _ = context.peer.notify_progress(progress.with_message(entry.to_string())).await;
        }
    }
    handle.outcome().await
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let definition = self.0.engine.definition();
        let instructions = format!(
            "Each tool pursues one goal of `{}`, as a case. A case whose status is `waiting` needs a person, a signal \
             or more time: do not start it again, and look at it later by its `{CASE_ID}`.\n{}",
            definition.name, definition.description
        );
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("planwright", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions.trim_end())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.0.offers.iter().map(|offer| offer.tool().with_output_schema::<Outcome>());
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(offer) = self.0.offers.iter().find(|offer| offer.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None));
        };
        // What a model can mend is a result, and not an error of the protocol.
        Ok(match self.0.call(offer, request.arguments.unwrap_or_default(), &context).await {
            Ok(report) => Outcome::of(report).into_result(),
            Err(reason) => CallToolResult::error(vec![ContentBlock::text(reason)]),
        }
        .into())
    }

    async fn on_cancelled(&self, cancelled: CancelledNotificationParam, _: NotificationContext<RoleServer>) {
        if let Some(call) = cancelled.request_id {
            self.0.cancel(&call).await;
        }
    }
}
