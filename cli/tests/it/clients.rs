//! `serve` and `mcp`, under other people's clients.

use std::{env, path::PathBuf, process::Command};

use serde_json::{Value, json};

use crate::{sandbox::Sandbox, serve::post};

const CLIENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients");
const CASE: &str = r#"
name: desk
context: { amount: 1 }
capabilities:
  double: { worker: { value: "${context.amount * 2}" } }
  hook: { worker: { wait: { event: go } } }
  pay: { risk: irreversible, worker: { value: paid } }
  rate: { output: { type: integer }, worker: { human: { ask: How many stars? } } }
goals:
  double: { steps: [{ do: double }] }
  pay: { steps: [{ do: pay }, { do: rate, after: [] }, { do: hook, after: [] }] }
"#;

/// A program of the Python environment in which `tests/clients/requirements.txt` is installed.
fn program(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("CLIENTS_VENV").expect("set CLIENTS_VENV")).join("bin").join(name)
}

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    assert!(output.status.success(), "{command:?}\n{stdout}\n{stderr}");
    stdout
}

#[test]
#[ignore = "needs the MCP SDK for Python"]
fn the_official_client_calls_a_goal() {
    let sandbox = Sandbox::new(CASE);
    let mut client = sandbox.command(program("python").to_str().unwrap());
    client.arg(format!("{CLIENTS}/call_tool.py")).args(["double", r#"{"amount": 21}"#]);
    let heard: Value = stdout(client.args([env!("CARGO_BIN_EXE_planwright"), "mcp", "case.yaml"])).parse().unwrap();
    assert_eq!(heard["tools"], json!(["double", "pay", "case_status"]));
    assert_eq!((&heard["result"]["status"], &heard["result"]["output"]), (&json!("completed"), &json!(42)));
    assert!(heard["progress"].to_string().contains("step double completed"), "{heard}");
    assert!(sandbox.run(&format!("status {}", heard["result"]["case_id"])).status.success());
}

#[test]
#[ignore = "needs schemathesis"]
fn schemathesis_finds_no_fault_and_no_mismatch() {
    let sandbox = Sandbox::new(CASE);
    sandbox.write("tokens", "ada: 0123456789abcdef0123");
    let server = sandbox.start("serve case.yaml --port 0 --tokens tokens");
    for id in ["c", "d", "e"] {
        assert_eq!(post(&server.url(), "/api/cases", json!({ "definition": "desk", "id": id })), 201);
    }
    let mut tester = sandbox.command(program("schemathesis").to_str().unwrap());
    tester.args(["--config-file", &format!("{CLIENTS}/schemathesis.toml"), "run", "--url", &server.url()]);
    println!("{}", stdout(tester.arg(format!("{}/openapi.json", server.url()))));
}
