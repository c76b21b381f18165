use insta::assert_snapshot;
use serde_json::json;

use super::{Rig, lines, none_is_left, skip_waits, stdio, under_shell, with};
use crate::peer::eventually;

fn capabilities(rig: &Rig) -> String {
    assert_eq!(rig.definition.check(), []);
    let rows = rig.definition.capabilities.iter().map(|it| format!("{} {}", it.name, json!(it)));
    rows.collect::<Vec<_>>().join("\n")
}

#[tokio::test]
async fn every_page_is_listed_and_hints_count_only_if_they_are_trusted() {
    let servers = json!({ "s": stdio(""), "trusted": with(stdio("newest"), json!({ "trust_hints": true })) });
    let mut rig = Rig::of(json!({ "servers": servers }));
    assert_eq!(rig.discover().await, "");
    assert_snapshot!(capabilities(&rig), @r#"
    s.echo {"description":"Says it back.","input":{"type":"object","required":["text"]},"output":{"type":"object","required":["text"]},"risk":"write","worker":{"mcp":{"server":"s","tool":"echo"}}}
    s.wipe {"input":{"type":"object"},"risk":"write","worker":{"mcp":{"server":"s","tool":"wipe"}}}
    s.put {"input":{"type":"object"},"risk":"write","worker":{"mcp":{"server":"s","tool":"put"}}}
    s.post {"input":{"type":"object"},"risk":"write","worker":{"mcp":{"server":"s","tool":"post"}}}
    trusted.echo {"description":"Says it back.","input":{"type":"object","required":["text"]},"output":{"type":"object","required":["text"]},"risk":"read","worker":{"mcp":{"server":"trusted","tool":"echo"}}}
    trusted.wipe {"input":{"type":"object"},"risk":"irreversible","worker":{"mcp":{"server":"trusted","tool":"wipe"}}}
    trusted.put {"input":{"type":"object"},"risk":"write","repeatable":true,"worker":{"mcp":{"server":"trusted","tool":"put"}}}
    trusted.post {"input":{"type":"object"},"risk":"write","worker":{"mcp":{"server":"trusted","tool":"post"}}}
    "#);

    rig.process().await;
    assert_eq!(lines(rig.folder.path(), "ids").len(), 2, "a worker uses the server that was listed");
}

#[tokio::test]
async fn an_entry_overrides_single_keys() {
    let server = with(stdio(""), json!({ "trust_hints": true, "tools": ["echo", "put"] }));
    let entries = json!({
        "s.echo": { "risk": "irreversible", "with": { "text": "hi" }, "output": true },
        "s.put": { "description": "Files it.", "repeatable": false, "input": { "required": ["id"] } },
        "s.own": { "worker": { "value": 1 } },
    });
    let mut rig = Rig::of(json!({ "servers": { "s": server }, "capabilities": entries }));
    assert_eq!(rig.discover().await, "");
    assert_snapshot!(capabilities(&rig), @r#"
    s.echo {"description":"Says it back.","input":{"type":"object","required":["text"]},"output":true,"with":{"text":"hi"},"risk":"irreversible","worker":{"mcp":{"server":"s","tool":"echo"}}}
    s.put {"description":"Files it.","input":{"required":["id"]},"risk":"write","repeatable":false,"worker":{"mcp":{"server":"s","tool":"put"}}}
    s.own {"worker":{"value":1}}
    "#);
}

#[tokio::test]
async fn an_entry_with_several_workers_keeps_them_and_gets_no_other() {
    let workers = json!({ "remote": { "mcp": { "server": "s", "tool": "put" } }, "local": { "value": 1 } });
    let entries = json!({ "s.put": { "workers": workers }, "s.own": { "workers": { "local": { "value": 1 } } } });
    let server = with(stdio(""), json!({ "tools": ["put"] }));
    let mut rig = Rig::of(json!({ "servers": { "s": server }, "capabilities": entries }));
    assert_eq!(rig.discover().await, "");
    assert_snapshot!(capabilities(&rig), @r#"
    s.put {"input":{"type":"object"},"risk":"write","workers":{"remote":{"mcp":{"server":"s","tool":"put"}},"local":{"value":1}}}
    s.own {"workers":{"local":{"value":1}}}
    "#);
}

#[tokio::test]
async fn a_name_that_misses_its_tool_gets_a_suggestion() {
    let server = with(stdio(""), json!({ "tools": ["echo", "wpie"] }));
    let entries = json!({ "s.ecko": { "risk": "read" }, "s.put": { "risk": "read" }, "other.thing": {} });
    assert_snapshot!(Rig::of(json!({ "servers": { "s": server }, "capabilities": entries })).discover().await, @r#"
    servers.s.tools[1]: the server `s` has no tool `wpie` (did you mean `wipe`?)
    capabilities["s.ecko"]: the server `s` has no tool `ecko` (did you mean `s.echo`?)
    capabilities["s.put"]: `put` is not among the `tools` of the server `s` (add it there, or remove this entry)
    "#);
}

#[tokio::test]
async fn an_odd_name_or_schema_costs_nothing_else() {
    let mut rig = Rig::new(stdio("odd"));
    assert_eq!(rig.discover().await, "");
    assert_snapshot!(capabilities(&rig), @r#"
    s.a_b_ {"input":{"type":"object","required":["text"]},"risk":"write","worker":{"mcp":{"server":"s","tool":"a/b\n"}}}
    s.bare {"risk":"write","worker":{"mcp":{"server":"s","tool":"bare"}}}
    s.typo {"output":{"type":"object","required":["text"]},"risk":"write","worker":{"mcp":{"server":"s","tool":"typo"}}}
    s.list {"risk":"write","worker":{"mcp":{"server":"s","tool":"list"}}}
    "#);
}

#[tokio::test]
async fn a_server_that_exits_at_the_newest_greeting_gets_the_old_one() {
    let mut rig = Rig::new(stdio("brittle"));
    assert_eq!(rig.discover().await, "");
    assert_eq!(rig.heard()[..3], ["server/discover", "initialize", "notifications/initialized"]);
}

#[tokio::test]
async fn each_server_that_gives_no_list_is_a_problem_and_the_others_go_on() {
    let mut rig = Rig::of(json!({ "servers": {
        "endless": stdio("endless"),
        "absent": { "command": ["no-such-server"] },
        "unset": { "command": ["true", "${env.PLANWRIGHT_TEST_NO_SUCH_KEY}"] },
        "crashing": { "command": ["sh", "-c", "echo bad key $0 >&2; exit 3", "${env.CARGO_PKG_NAME}"] },
        "s": stdio(""),
    } }));
    assert_snapshot!(rig.discover().await, @"
    servers.endless: the server `endless` listed more than 1000 pages of tools (run its `command` by hand: it must speak MCP on stdin and stdout)
    servers.absent: cannot start `no-such-server`: it was not found on the PATH (run its `command` by hand: it must speak MCP on stdin and stdout)
    servers.unset: `env.PLANWRIGHT_TEST_NO_SUCH_KEY` is missing (a server starts before any step, so it sees only the environment, the file's `context` and the input)
    servers.crashing: the server `crashing` exited with code 3 as it started: bad key [redacted] (run its `command` by hand: it must speak MCP on stdin and stdout)
    ");
    assert!(rig.definition.capabilities.get("s.echo").is_some());
}

/// Each of the two serves only once the other has started.
#[tokio::test]
async fn servers_start_side_by_side() {
    let after = |own, other| {
        let script = format!(r#"touch {own}; until [ -e {other} ]; do sleep 0.05; done; exec "$@""#);
        with(under_shell(&script), json!({ "start_timeout": "1m" }))
    };
    let mut rig = Rig::of(json!({ "servers": { "a": after("a", "b"), "b": after("b", "a") } }));
    assert_eq!(rig.discover().await, "");
}

#[tokio::test]
async fn a_server_that_never_answers_is_given_up_with_its_last_words() {
    let script = "echo $$ > ids; echo waiting for a password >&2; touch said; exec sleep 600";
    let mut rig = Rig::new(json!({ "command": ["sh", "-c", script], "start_timeout": "1h" }));
    let said = rig.folder.path().join("said");
    let an_hour_passes = async {
        eventually("it has spoken", || said.exists()).await;
        skip_waits().await;
    };
    let (problems, ()) = tokio::join!(rig.discover(), an_hour_passes);
    tokio::time::resume();
    assert_snapshot!(problems, @"servers.s: the server `s` did not start within 1h (`start_timeout`): waiting for a password (run its `command` by hand: it must speak MCP on stdin and stdout)");
    none_is_left(rig.folder.path()).await;
}

#[tokio::test]
async fn a_server_with_faulty_settings_is_left_to_the_checker() {
    let mut rig = Rig::new(json!({ "command": ["touch", "started"], "headers": { "a": "b" } }));
    assert_eq!(rig.discover().await, "");
    assert_eq!(rig.definition.check().len(), 1);
    assert!(!rig.folder.path().join("started").exists());
}
