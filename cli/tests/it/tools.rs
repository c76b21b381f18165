//! `planwright tools`, and MCP servers.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

const OFFICE: &str = r#"
name: office
models: { local: { provider: openai, model: m, url: "http://127.0.0.1:1/v1" } }
capabilities:
  greet: { description: Say hello., worker: { value: hello } }
  file: { repeatable: true, input: { required: [name] }, worker: { command: [sh, work.sh, file] } }
  shred: { description: "Destroy\na paper.", risk: irreversible, worker: { command: [sh, work.sh, shred] } }
agents:
  intern: { goals: { tidy: { description: Tidy up., capabilities: [greet, file] } } }
"#;

#[test]
fn capabilities_are_listed_with_their_risks() {
    let sandbox = Sandbox::new(OFFICE);
    sandbox.run("tools case.yaml").exits(0);
    sandbox.run("tools case.yaml --agent intern --json").exits(0);
    sandbox.run("tools case.yaml --agent intren").exits(2);
    assert_snapshot!(sandbox.transcript());
}

const NOTES: &str = r#"
name: notes
servers:
  pad: { command: [sh, server.sh], trust_hints: true }
capabilities:
  pad.erase: { risk: irreversible }
goals:
  tidy: { steps: [{ do: pad.read }, { do: pad.erase }] }
"#;

fn with_server(case: &str) -> Sandbox {
    let sandbox = Sandbox::new(case);
    sandbox.write("server.sh", include_str!("server.sh"));
    sandbox
}

#[test]
fn a_servers_tools_are_listed_once_and_it_is_closed_before_every_exit() {
    let sandbox = with_server(NOTES);
    for arguments in ["check case.yaml", "tools case.yaml", "plan case.yaml"] {
        sandbox.run(arguments).exits(0);
        assert_eq!(sandbox.lines("served"), ["initialize", "tools/list", "closed"]);
    }
    sandbox.run("run case.yaml --id n --quiet").exits(3);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("served"), ["initialize", "tools/list", "tools/call", "closed"]);

    sandbox.write("served", "");
    sandbox.run("run case.yaml --id n").exits(3);
    assert!(sandbox.lines("served").is_empty());
    assert_eq!(sandbox.run("approve n r1").exits(0).stdout, "done\n");
    assert_eq!(sandbox.lines("served"), ["initialize", "tools/call", "closed"]);
}

#[test]
fn a_server_that_fails_is_the_only_problem() {
    let sandbox = with_server(&NOTES.replace("[sh, server.sh]", "[sh, -c, 'echo no pad here >&2; exit 1']"));
    let problems = sandbox.run("check case.yaml --json").exits(2).json()["problems"].take();
    let [problem] = problems.as_array().unwrap().as_slice() else { panic!("{problems:#}") };
    assert!(problem["line"] == 3 && problem["message"].as_str().unwrap().contains("no pad here"), "{problem:#}");
}

#[test]
fn a_slip_in_a_tools_name_is_shown_once() {
    let sandbox = with_server(&NOTES.replace("pad.erase: {", "pad.earse: {").replace("pad.read", "pad.raed"));
    sandbox.run("run case.yaml").exits(2);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("served").last().unwrap(), "closed");
}

#[test]
fn ctrl_c_ends_the_wait_for_a_server() {
    let sandbox = with_server(&NOTES.replace("server.sh", "-c, 'echo server >>started; while read -r _; do :; done'"));
    let check = sandbox.start_until("server", "check case.yaml");
    check.signal("INT");
    check.finish().exits(130);
}
