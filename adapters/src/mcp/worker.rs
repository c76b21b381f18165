//! The worker that calls one tool.

use std::{future::pending, sync::Arc, time::Duration};

use async_trait::async_trait;
use planwright_common_spi::{Job, WorkError, Worker};
use planwright_engine_api::{Capability, Period};
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ResourceContents};
use serde_json::Value;
use tokio::time::sleep;

use super::{connection::Connection, server::Server, settings::Settings};

pub(crate) struct ToolWorker {
    server: Arc<Server>,
    tool: String,
    timeout: Period,
    repeatable: bool,
}

#[async_trait]
impl Worker for ToolWorker {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        let settings = &*self.server.settings;
        let connection = tokio::select! {
            connection = self.server.connection() => connection?,
            () = self.last_moment() => {
                return Err(WorkError::try_again(settings.say(format_args!("did not start within {} (`timeout`)", self.timeout))));
            }
        };
        let arguments = job.input.as_object().cloned().unwrap_or_default();
        let request = CallToolRequestParams::new(self.tool.clone()).with_arguments(arguments);
        let mut call = Call { connection: &connection, settings, job: &job, answered: false };
        // Dropping this sends `notifications/cancelled`.
        let response = connection.peer.call_tool_once(request).await;
        call.answered = true;
        match response {
            Ok(CallToolResponse::Complete(result)) => self.output(result),
            Ok(CallToolResponse::InputRequired(_)) => {
                Err(WorkError::Failed(settings.say("asked for more input, which a step cannot give")))
            }
            Ok(_) => Err(WorkError::Unknown(settings.say("began a task in place of an answer"))),
            Err(error) => Err(connection.explain(settings, error).await),
        }
    }
}

impl ToolWorker {
    pub(crate) fn new(server: Arc<Server>, tool: &str, capability: &Capability) -> Self {
        let (timeout, repeatable) = (capability.effective_timeout(), capability.is_repeatable());
        ToolWorker { server, tool: tool.to_owned(), timeout, repeatable }
    }

    /// A timeout would leave a step that is not repeatable in doubt, so it gives up on a start just before that.
    async fn last_moment(&self) {
        const MARGIN: Duration = Duration::from_millis(20);
        let timeout = self.timeout.duration();
        if self.repeatable { pending().await } else { sleep(timeout - MARGIN.min(timeout / 10)).await }
    }

    fn output(&self, result: CallToolResult) -> Result<Value, WorkError> {
        const LONGEST_ERROR: usize = 4 << 10;
        let text = || result.content.iter().map(text_of).collect::<Vec<_>>().join("\n");
        if result.is_error != Some(true) {
            return Ok(result.structured_content.unwrap_or_else(|| text().into()));
        }
        let text = text();
        Err(WorkError::Failed(match (text.trim(), &result.structured_content) {
            ("", None) => format!("`{}` failed, and did not say why", self.tool),
            ("", Some(content)) => crate::http::excerpt(&content.to_string()),
            (text, _) if text.len() > LONGEST_ERROR => format!("{}…", &text[..text.floor_char_boundary(LONGEST_ERROR)]),
            (text, _) => text.to_owned(),
        }))
    }
}

/// What is not text is named, so that whoever reads the output knows that something was there.
fn text_of(block: &ContentBlock) -> &str {
    match block {
        ContentBlock::Text(text) => &text.text,
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => text,
            _ => "[binary resource]",
        },
        ContentBlock::ResourceLink(link) => &link.uri,
        ContentBlock::Image(_) => "[image]",
        ContentBlock::Audio(_) => "[audio]",
        _ => "[content of an unknown kind]",
    }
}

/// If it is dropped with no answer, it casts doubt on its connection and passes on the end of the server's stderr.
struct Call<'a> {
    connection: &'a Connection,
    settings: &'a Settings,
    job: &'a Job,
    answered: bool,
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        if !self.answered {
            self.connection.doubt();
            let words = self.connection.with_stderr(self.settings.say("left a call unanswered"));
            self.job.last_words.set(self.settings.hide(&words));
        }
    }
}
