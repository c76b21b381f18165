//! A small MCP server, with a choice of bad habits. It notes what it hears, and its id, in files.

use std::{env, fs::File, io::Write, process, thread};

use serde_json::{Value, json};

pub(super) const HABIT: &str = "PLANWRIGHT_TEST_SERVER";

pub(super) fn serve(habit: &str) -> ! {
    // The test harness has begun a line, which a client must pass over.
    println!();
    note("ids", &process::id().to_string());
    let mut waiting = None;
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let (method, params) = (request["method"].as_str().unwrap(), &request["params"]);
        let subject = params["name"].as_str().unwrap_or(method);
        match subject {
            "noisy" => eprint!("{}", "noise\n".repeat(200_000)),
            "ignore" | "hang" | "die" => eprintln!("last words {}", env::var("KEY").unwrap_or_default()),
            _ => {}
        }
        note("heard", subject);
        match (habit, subject) {
            ("brittle", "server/discover") | (_, "die") => process::exit(3),
            (_, "hang") => loop {
                thread::park();
            },
            (_, "ignore") => {}
            // It answers only when two calls are open at once, and the later one first.
            (_, "meet") => match waiting.take() {
                Some(first) => [request, first].iter().flat_map(|it| reply(habit, it)).for_each(|it| println!("{it}")),
                None => waiting = Some(request),
            },
            _ => reply(habit, &request).into_iter().for_each(|reply| println!("{reply}")),
        }
    }
    note("heard", "the end of stdin");
    process::exit(0)
}

fn note(file: &str, line: &str) {
    File::options().create(true).append(true).open(file).unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
}

/// None for a notification.
pub(super) fn reply(habit: &str, request: &Value) -> Option<Value> {
    let (id, params) = (request.get("id")?, &request["params"]);
    let (us, can) = (json!({ "name": "test", "version": "1" }), json!({ "tools": {} }));
    let result = match (request["method"].as_str()?, habit == "newest") {
        ("server/discover", true) => Some(json!({
            "supportedVersions": ["2026-07-28"], "capabilities": can, "ttlMs": 0, "cacheScope": "private",
        })),
        ("initialize", false) => {
            Some(json!({ "protocolVersion": "2025-06-18", "capabilities": can, "serverInfo": us }))
        }
        ("ping", false) => Some(json!({})),
        ("tools/list", _) => Some(page(habit, params["cursor"].as_str())),
        ("tools/call", _) => call(params["name"].as_str()?, &params["arguments"]),
        _ => None,
    };
    Some(match result {
        Some(mut result) => {
            if habit == "newest" {
                result["resultType"] = "complete".into();
            }
            json!({ "jsonrpc": "2.0", "id": id, "result": result })
        }
        None => json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32601, "message": "no such thing" } }),
    })
}

fn page(habit: &str, cursor: Option<&str>) -> Value {
    let (any, text) = (json!({ "type": "object" }), json!({ "type": "object", "required": ["text"] }));
    let hinted = |name, hints| json!({ "name": name, "inputSchema": any, "annotations": hints });
    match (habit, cursor) {
        ("endless", _) => json!({ "tools": [], "nextCursor": "again" }),
        ("odd", _) => json!({ "tools": [
            { "name": "a/b\n", "inputSchema": text },
            { "name": "a_b_", "inputSchema": any },
            { "name": "bare", "description": 7 },
            { "name": "typo", "inputSchema": { "type": "strnig" }, "outputSchema": text },
            { "name": "list", "inputSchema": { "type": "array" }, "outputSchema": { "$ref": "#/$defs/gone" } },
            { "inputSchema": any },
        ] }),
        (_, None) => json!({ "nextCursor": "", "tools": [{
            "name": "echo", "description": "Says it back.", "inputSchema": text, "outputSchema": text,
            "annotations": { "readOnlyHint": true, "destructiveHint": true },
        }] }),
        (_, Some("")) => json!({ "nextCursor": "last", "tools": [hinted("wipe", json!({ "destructiveHint": true }))] }),
        (_, Some(_)) => {
            json!({ "tools": [hinted("put", json!({ "idempotentHint": true })), hinted("post", json!({}))] })
        }
    }
}

fn call(tool: &str, input: &Value) -> Option<Value> {
    let says = |text: String| json!({ "content": [{ "type": "text", "text": text }] });
    Some(match tool {
        "echo" | "meet" | "noisy" => json!({ "content": [], "structuredContent": input }),
        "answer" => input.clone(),
        "process" => says(process::id().to_string()),
        "key" => says(env::var("KEY").unwrap()),
        "flood" => says("a".repeat(17 << 20)),
        _ => return None,
    })
}
