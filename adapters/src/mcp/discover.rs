//! Lists the tools of a definition's servers, and adds them to its capabilities.

use std::{collections::HashSet, sync::Arc};

use futures_util::future::join_all;
use planwright_engine_api::{Capability, Definition, Path, Problem, ProblemCode, ServerSpec};
use rmcp::model::{ClientRequest, ListToolsRequest, PaginatedRequestParams};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::{Servers, connection::Connection, server::Server, settings::Settings, templates, tool::Tool};
use crate::http::Clients;

const MOST_PAGES: usize = 1000;

pub(crate) async fn discover(servers: &Servers, clients: &Arc<Clients>, definition: &mut Definition) -> Vec<Problem> {
    let sound = definition.servers.iter().filter(|spec| is_sound(spec));
    let servers: Vec<_> = sound.map(|spec| servers.get(spec, definition, clients)).collect();
    let lists = join_all(servers.iter().map(|server| list(server))).await;

    let mut problems = Vec::new();
    for (server, list) in servers.iter().zip(lists) {
        let spec = &*server.settings.spec;
        match list {
            Ok(tools) => {
                add(&tools, spec, definition);
                problems.extend(unknown_choices(&tools, spec));
                problems.extend(stray_entries(&tools, spec, definition));
            }
            Err(reason) => {
                let problem = Problem::new(ProblemCode::InvalidValue, place(spec), server.settings.hide(&reason));
                problems.push(problem.hint(remedy(&server.settings)));
            }
        }
    }
    problems
}

fn is_sound(spec: &ServerSpec) -> bool {
    Definition::new("").server(spec.clone()).check().is_empty()
}

fn place(spec: &ServerSpec) -> Path {
    Path::ROOT.join("servers").join(spec.name.as_str())
}

fn remedy(settings: &Settings) -> &'static str {
    let scope = settings.scope();
    match settings.spec.url {
        _ if templates(&settings.spec).iter().any(|setting| setting.render(&scope).is_err()) => {
            "a server starts before any step, so it sees only the environment, the file's `context` and the input"
        }
        Some(_) => "check its `url` and `headers`, and that it is running",
        None => "run its `command` by hand: it must speak MCP on stdin and stdout",
    }
}

async fn list(server: &Server) -> Result<Vec<Tool>, String> {
    let (settings, began) = (&*server.settings, Instant::now());
    let limit = settings.spec.effective_start_timeout();
    let connection = server.connection().await.map_err(|error| error.to_string())?;
    timeout(limit.duration().saturating_sub(began.elapsed()), pages(&connection, settings)).await.unwrap_or_else(|_| {
        connection.doubt();
        let late = settings.say(format_args!("did not list its tools within {limit} (`start_timeout`)"));
        Err(connection.with_stderr(late))
    })
}

async fn pages(connection: &Connection, settings: &Settings) -> Result<Vec<Tool>, String> {
    let (mut tools, mut cursor) = (Vec::new(), None);
    for _ in 0..MOST_PAGES {
        let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
        let mut page = match connection.peer.send_request(ClientRequest::ListToolsRequest(request)).await {
            Ok(page) => serde_json::to_value(page).unwrap_or_default(),
            Err(error) => return Err(connection.explain(settings, error).await.to_string()),
        };
        let Some(Value::Array(listed)) = page.get_mut("tools").map(Value::take) else {
            return Err(connection.with_stderr(settings.say("answered `tools/list` with no list of tools")));
        };
        tools.extend(listed.into_iter().filter_map(Tool::new));
        // A cursor is opaque, so an empty one is a cursor too.
        cursor = page["nextCursor"].as_str().map(str::to_owned);
        if cursor.is_none() {
            return Ok(tools);
        }
    }
    Err(connection.with_stderr(settings.say(format_args!("listed more than {MOST_PAGES} pages of tools"))))
}

/// Of two tools that come to one name, the first is taken.
fn add(tools: &[Tool], spec: &ServerSpec, definition: &mut Definition) {
    let mut taken = HashSet::new();
    for tool in tools.iter().filter(|tool| spec.tools.as_ref().is_none_or(|chosen| chosen.contains(&tool.name))) {
        let name = tool.capability_name(spec);
        if taken.insert(name.clone()) {
            let entry = definition.capabilities.get(&name).map(|entry| Capability::clone(entry));
            definition.capabilities.replace(tool.complete(entry.unwrap_or_else(|| Capability::new(name, "")), spec));
        }
    }
}

fn unknown_choices(tools: &[Tool], spec: &ServerSpec) -> Vec<Problem> {
    let names = || tools.iter().map(|tool| tool.name.as_str());
    let unknown = spec.tools.iter().flatten().enumerate().filter(|(_, chosen)| names().all(|name| name != *chosen));
    let problems = unknown.map(|(index, chosen)| {
        let message = format!("the server `{}` has no tool `{chosen}`", spec.name);
        Problem::new(ProblemCode::UnknownCapability, place(spec).join("tools").join(index), message)
            .suggest(chosen, names())
    });
    problems.collect()
}

/// Entries that were meant to override a tool, and missed. One that raises a risk must not be lost to a slip.
fn stray_entries(tools: &[Tool], spec: &ServerSpec, definition: &Definition) -> Vec<Problem> {
    let names: Vec<_> = tools.iter().map(|tool| tool.capability_name(spec)).collect();
    let entries = definition.capabilities.iter().filter(|entry| entry.worker.is_none() && entry.workers.is_empty());
    let problems = entries.filter_map(|entry| {
        let (server, tool) = split(&entry.name, definition).filter(|(server, _)| spec.name == *server)?;
        let at = Path::ROOT.join("capabilities").join(entry.name.as_str());
        let problem = |message| Problem::new(ProblemCode::UnknownCapability, at, message);
        Some(if names.iter().any(|name| entry.name == name.as_str()) {
            problem(format!("`{tool}` is not among the `tools` of the server `{server}`"))
                .hint("add it there, or remove this entry")
        } else {
            problem(format!("the server `{server}` has no tool `{tool}`"))
                .suggest(&entry.name, names.iter().map(String::as_str))
        })
    });
    problems.collect()
}

/// The server and the tool in `NAME.TOOL`. Either may hold a dot.
fn split<'a>(name: &'a str, definition: &Definition) -> Option<(&'a str, &'a str)> {
    let mut ways = name.rmatch_indices('.').map(|(at, _)| (&name[..at], &name[at + 1..]));
    ways.find(|(server, _)| definition.servers.get(server).is_some())
}
