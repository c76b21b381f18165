//! MCP servers, as data.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{Period, ServerName, Template, TemplateMap};

/// An MCP server, each of whose tools becomes the capability `NAME.TOOL`. Give one of `command` and `url`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Server")]
#[non_exhaustive]
pub struct ServerSpec {
    /// What its capabilities' names begin with.
    #[serde(skip)]
    pub name: ServerName,
    /// The program and its arguments, for a server on stdio.
    #[serde(skip_serializing_if = "is_default")]
    pub command: Vec<Template>,
    /// With `command`: variables to add to its environment.
    #[serde(skip_serializing_if = "is_default")]
    pub env: TemplateMap,
    /// The endpoint of a server on streamable HTTP.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<Template>,
    /// With `url`: headers to send.
    #[serde(skip_serializing_if = "is_default")]
    pub headers: TemplateMap,
    /// The only tools to take. By default all.
    #[serde(skip_serializing_if = "is_default")]
    pub tools: Option<Vec<String>>,
    /// Lets the server's own annotations set each tool's `risk` and `repeatable`. Otherwise each is a `write`.
    #[serde(skip_serializing_if = "is_default")]
    pub trust_hints: bool,
    /// How long it may take to start and to list its tools. By default `30s`.
    #[serde(skip_serializing_if = "is_default")]
    pub start_timeout: Option<Period>,
}

impl ServerSpec {
    /// A server that is started as a program, and spoken to on its stdin and stdout.
    pub fn command(name: impl Into<ServerName>, argv: impl IntoIterator<Item = impl Into<Template>>) -> Self {
        ServerSpec { name: name.into(), command: argv.into_iter().map(Into::into).collect(), ..ServerSpec::default() }
    }

    /// A server that is reached over HTTP.
    pub fn url(name: impl Into<ServerName>, url: impl Into<Template>) -> Self {
        ServerSpec { name: name.into(), url: Some(url.into()), ..ServerSpec::default() }
    }

    /// Takes only these tools.
    #[must_use]
    pub fn tools(self, tools: impl IntoIterator<Item = impl Into<String>>) -> Self {
        ServerSpec { tools: Some(tools.into_iter().map(Into::into).collect()), ..self }
    }

    /// Lets the server's own annotations set each tool's risk.
    #[must_use]
    pub fn trust_hints(self) -> Self {
        ServerSpec { trust_hints: true, ..self }
    }

    /// The bound on its start, as declared or by default.
    pub fn effective_start_timeout(&self) -> Period {
        self.start_timeout.unwrap_or(Duration::from_secs(30).into())
    }
}
