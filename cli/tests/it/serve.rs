//! `serve` and `mcp`, as processes.

use planwright_browser::client;
use serde_json::{Value, json};

use crate::sandbox::{ORDER, Sandbox, eventually};

const SECRET: &str = "0123456789abcdef0123";
const HELD: &str = r#"
name: held
capabilities:
  nap: { worker: { wait: { for: 300ms } } }
  pay: { risk: irreversible, worker: { command: [sh, work.sh, pay] } }
goals:
  pay: { steps: [{ do: nap }, { do: pay }] }
"#;

/// The status of the answer.
pub(crate) fn post(url: &str, path: &str, body: Value) -> u16 {
    let request = async { client().post(format!("{url}{path}")).bearer_auth(SECRET).json(&body).send().await };
    block_on(request).unwrap().status().as_u16()
}

pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

pub(crate) fn reaches(sandbox: &Sandbox, id: &str, wanted: &str) {
    eventually(&format!("{id} has {wanted}"), || sandbox.run(&format!("status {id} --json")).stdout.contains(wanted));
}

#[test]
fn on_term_a_running_write_finishes_and_the_next_server_goes_on() {
    let sandbox = Sandbox::new(ORDER);
    sandbox.write("pay.gate", "");
    let first = sandbox.start("serve case.yaml --port 0");
    assert_eq!(post(&first.url(), "/api/cases", json!({ "definition": "order", "id": "c" })), 201);
    eventually("pay starts", || sandbox.lines("started").len() == 2);
    first.signal("TERM");
    first.wait_until_it_says("stopping once the running steps have ended");
    sandbox.release("pay");
    assert_eq!(first.finish().status.code(), Some(0));
    assert_eq!(sandbox.lines("finished"), ["quote", "pay"]);

    let _second = sandbox.start("serve case.yaml --port 0");
    reaches(&sandbox, "c", r#""status": "achieved""#);
    assert_eq!(sandbox.lines("started"), ["quote", "pay", "ship"]);
}

#[test]
fn asked_twice_it_stops_at_once_and_the_write_is_in_doubt() {
    let sandbox = Sandbox::new(ORDER);
    sandbox.write("pay.gate", "");
    let first = sandbox.start("serve case.yaml --port 0 --max-running 1");
    let start = |id| post(&first.url(), "/api/cases", json!({ "definition": "order", "id": id }));
    assert_eq!([start("c"), start("d")], [201, 429]);
    eventually("pay starts", || sandbox.lines("started").len() == 2);
    first.signal("INT");
    first.wait_until_it_says("asked again");
    first.signal("INT");
    assert_eq!(first.finish().status.code(), Some(130));

    let _second = sandbox.start("serve case.yaml --port 0");
    reaches(&sandbox, "c", r#""kind": "in_doubt""#);
}

#[test]
fn several_files_are_hosted_and_an_approval_is_by_its_tokens_name() {
    let sandbox = Sandbox::new(ORDER);
    sandbox.write("held.yaml", HELD);
    sandbox.write("tokens", &format!("\u{feff}# the team\r\n\r\n\"Zoë Ames\" : '{SECRET}'  # until May\r\n"));
    let server = sandbox.start("serve case.yaml held.yaml --port 0 --tokens tokens");
    for name in ["order", "held"] {
        assert_eq!(post(&server.url(), "/api/cases", json!({ "definition": name, "id": name })), 201);
    }
    reaches(&sandbox, "held", r#""kind": "approval""#);
    assert_eq!(post(&server.url(), "/api/cases/held/requests/r2/approve", json!({})), 202);
    ["order", "held"].iter().for_each(|id| reaches(&sandbox, id, r#""status": "achieved""#));
    assert!(sandbox.run("log held --json").stdout.contains(r#""by":"Zoë Ames""#));
}

#[test]
fn what_cannot_be_served_is_refused_before_anything_runs() {
    let sandbox = Sandbox::new(ORDER);
    sandbox.write("idle.yaml", "name: idle");
    for (file, text) in [
        ("empty", "# none\n"),
        ("bare", SECRET),
        ("short", "ada: 123"),
        ("spaced", "ada: two words"),
        ("unset", "ada: ${ADA_PLANWRIGHT_TOKEN}\n"),
        ("later", "ada: #fill-this-in-later"),
    ] {
        sandbox.write(file, text);
    }
    for flags in [
        "--bind 0.0.0.0",
        "case.yaml",
        "--tokens missing",
        "--tokens empty",
        "--tokens bare",
        "--tokens short",
        "--tokens spaced",
        "--tokens unset",
        "--tokens later",
        "--allow-host http://cases.example",
    ] {
        assert_eq!(sandbox.run(&format!("serve case.yaml {flags} --port 0")).status.code(), Some(2), "{flags}");
    }
    sandbox.run("mcp idle.yaml");
    insta::assert_snapshot!(sandbox.transcript());
}
