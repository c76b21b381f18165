//! Input past each limit, given to a binary that has 1 GiB of address space.

#![cfg(target_os = "linux")]

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use serde_json::{Value, json};

use crate::{sandbox::Sandbox, transcript::Outcome};

fn capped(sandbox: &Sandbox, arguments: &str) -> Outcome {
    let script = format!(r#"ulimit -v 1048576 && exec "$0" {arguments}"#);
    let output = sandbox.command("sh").args(["-c", &script, env!("CARGO_BIN_EXE_planwright")]).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status, stdout, stderr }
}

#[track_caller]
fn assert_names(text: &str, limit: &str) {
    assert!(text.contains(limit), "no `{limit}` in: {text:.2000}");
}

fn case(mut keys: Value) -> Sandbox {
    keys["name"] = json!("limits");
    keys["capabilities"]["sound"] = json!({ "worker": { "value": 1 } });
    Sandbox::new(&keys.to_string())
}

/// The report on the step `it`, which runs beside one that is sound and must complete.
#[track_caller]
fn run_beside_another(mut keys: Value, exit: i32) -> Value {
    keys["goals"] = json!({ "g": { "steps": [{ "do": "it" }, { "do": "sound", "after": [] }] } });
    let sandbox = case(keys);
    let report = capped(&sandbox, "run case.yaml --id c --json").exits(exit).json();
    assert_eq!(report["goals"][0]["steps"][1]["status"], "completed");
    assert_eq!(capped(&sandbox, "resume c --json").exits(exit).json(), report, "nothing is done again");
    report
}

#[track_caller]
fn assert_fails(keys: Value, limit: &str) {
    assert_names(&run_beside_another(keys, 1)["goals"][0]["steps"][0]["error"].to_string(), limit);
}

#[track_caller]
fn assert_is_in_doubt(keys: Value, limit: &str) {
    let request = &run_beside_another(keys, 3)["waiting"][0];
    assert_eq!(request["kind"], "in_doubt");
    assert_names(request["reason"].as_str().unwrap(), limit);
}

fn worker(worker: Value) -> Value {
    json!({ "capabilities": { "it": { "worker": worker } } })
}

/// The URL of a server that answers one request with `start`, and then with `again` for as long as it is read.
fn server(content_type: &'static str, start: String, again: Option<String>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = listener.accept()?;
        let mut request = BufReader::new(stream.try_clone()?);
        request.fill_buf()?;
        let length = again.as_ref().map_or(format!("content-length: {}\r\n", start.len()), |_| String::new());
        write!(stream, "HTTP/1.1 200 OK\r\ncontent-type: {content_type}\r\n{length}\r\n{start}")?;
        again.iter().cycle().try_for_each(|more| stream.write_all(more.as_bytes()))?;
        // Closing with some of the request unread would reset the connection.
        std::io::copy(&mut request, &mut std::io::sink())
    });
    url
}

/// Under 16 MiB, and over 1 GiB once it is read.
fn many_small_maps() -> String {
    format!("[{}0]", r#"{"":0},"#.repeat(2_300_000))
}

#[test]
fn files_are_refused_before_they_fill_the_memory() {
    let sandbox = case(json!({}));
    let tenfold = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(10));
    sandbox.write("aliases.yaml", &format!("a0: &a0 x\n{}", String::from_iter((1..30).map(tenfold))));
    sandbox.write("values.json", &many_small_maps());
    sandbox.write("deep.json", &format!("{}{}", "[".repeat(1_000_000), "]".repeat(1_000_000)));
    sandbox.write("fact.json", &json!({ "big": "x".repeat((16 << 20) + 1) }).to_string());
    sandbox.write("domain.yaml", "name: d\ndomains: { d: { file: /dev/zero } }");
    for (arguments, limit) in [
        ("check /dev/zero", "the limit of 64 MiB"),
        ("check aliases.yaml", "the limit of 2000000 values"),
        ("check values.json", "the limit of 2000000 values"),
        ("check deep.json", "the limit of 100 levels"),
        ("import /dev/zero", "the limit of 256 MiB"),
        ("check domain.yaml", "the limit of 64 MiB"),
        ("check case.yaml --input @/dev/zero", "the limit of 64 MiB"),
        ("check case.yaml --input @aliases.yaml", "the limit of 2000000 values"),
        ("check case.yaml --input @fact.json", "the limit of 16 MiB of text"),
        (&format!("signal c s --data {}{}", "[".repeat(200), "]".repeat(200)), "more than 100 levels"),
    ] {
        assert_names(&capped(&sandbox, arguments).exits(2).stderr, limit);
    }
}

#[test]
fn the_hddl_commands_keep_to_their_own_limit_on_memory() {
    let outcome = capped(&case(json!({})), "hddl solve /dev/zero /dev/zero --memory 256MiB").exits(1);
    assert_names(&outcome.stderr, "`--memory` is 256.0 MiB");
}

#[test]
fn plans_are_refused_for_their_steps_and_their_depth() {
    let goal = |steps: Value| json!({ "g": { "steps": steps } });
    let task = |steps: Value| json!({ "methods": [{ "name": "m", "steps": steps }] });
    let twice = |n: usize| (format!("t{n}"), task(json!(vec![json!({ "do": format!("t{}", n - 1) }); 2])));
    let doubling: Value = (1..=60).map(twice).chain([("t0".to_owned(), task(json!([{ "do": "sound" }])))]).collect();
    for (tasks, steps, exit, limit) in [
        (json!({}), json!(vec![json!({ "do": "sound" }); 250_001]), 2, "the limit of 250000 steps"),
        (doubling, json!([{ "do": "t60" }]), 1, "the limit of 250000 steps"),
        (json!({ "t": task(json!([{ "do": "t" }])) }), json!([{ "do": "t" }]), 1, "more than 200 deep"),
    ] {
        let sandbox = case(json!({ "tasks": tasks, "goals": goal(steps) }));
        assert_names(&capped(&sandbox, "run case.yaml").exits(exit).to_string(), limit);
    }
}

#[test]
fn loops_stop_at_the_limit_on_steps() {
    let each = |target, items: usize| json!([{ "do": target, "for_each": format!("${{lists.range({items})}}") }]);
    // No pass ever ends, so the second of the inner loops is one too many.
    let capabilities = json!({ "wait": { "worker": { "wait": { "event": "never" } } } });
    let mut inner = each("wait", 125_000);
    inner[0]["parallel"] = json!(1);
    let tasks = json!({ "row": { "methods": [{ "name": "m", "steps": inner }] } });
    for (steps, exit) in [(each("sound", 250_000), 1), (each("row", 2), 3)] {
        let sandbox =
            case(json!({ "capabilities": capabilities, "tasks": tasks, "goals": { "g": { "steps": steps } } }));
        capped(&sandbox, "run case.yaml --id c --quiet").exits(exit);
        assert_names(&capped(&sandbox, "log c").stdout, "the case has more than the limit of 250000 steps");
    }
}

#[test]
fn an_expression_or_a_template_that_multiplies_fails_its_step() {
    let thousand = "lists.range(1000)";
    for (template, limit) in [
        (format!("${{['ab']{}}}", ".map(s, s + s + s + s)".repeat(15)), "costs more than the limit"),
        (format!("${{{thousand}.map(a, {thousand}.map(b, {thousand}))}}"), "costs more than the limit"),
        ("${context.text.replace('', context.text)}".to_owned(), "costs more than the limit"),
        ("${context.text}".repeat(10_000), "the limit of 16 MiB of text"),
    ] {
        let mut keys = worker(json!({ "value": template }));
        keys["context"] = json!({ "text": "x".repeat(200_000) });
        assert_fails(keys, limit);
    }
}

#[test]
fn a_command_that_floods_is_in_doubt_and_the_rest_goes_on() {
    let repeat = |text: &str, times: usize| format!("yes '{text}' | head -n {times} | tr -d '\\n'");
    for (script, limit) in [
        ("yes".to_owned(), "the limit of 16 MiB"),
        (format!("echo [; {}; echo 0]", repeat(r#"{"":0},"#, 2_300_000)), "the limit of 1000000 values"),
        (format!("{}; {}", repeat("[", 200), repeat("]", 200)), "more than 100 levels"),
    ] {
        assert_is_in_doubt(worker(json!({ "command": ["sh", "-c", script] })), limit);
    }
}

#[test]
fn a_tool_that_floods_is_in_doubt() {
    let flood =
        r#"result=$(printf '{"structuredContent":['; yes '{"":0},' | head -n 2300000 | tr -d '\n'; echo '0]}')"#;
    let script = include_str!("server.sh").replace(r#"result='{"content":[{"type":"text","text":"done"}]}'"#, flood);
    let steps = json!([{ "do": "pad.erase" }]);
    let sandbox =
        case(json!({ "servers": { "pad": { "command": ["sh", "server.sh"] } }, "goals": { "g": { "steps": steps } } }));
    sandbox.write("server.sh", &script);
    let request = &capped(&sandbox, "run case.yaml --json").exits(3).json()["waiting"][0];
    assert_eq!(request["kind"], "in_doubt");
    assert_names(request["reason"].as_str().unwrap(), "the limit of 1000000 values");
}

#[test]
fn of_a_flood_on_stderr_only_the_end_is_kept() {
    let script = "head -c 1100000000 /dev/zero >&2; echo the end >&2; exit 1";
    assert_fails(worker(json!({ "command": ["sh", "-c", script] })), "the end");
}

#[test]
fn a_request_whose_answer_floods_is_in_doubt() {
    for (url, limit) in [
        (server("text/plain", String::new(), Some("x".repeat(1 << 16))), "the limit of 16 MiB"),
        (server("application/json", many_small_maps(), None), "the limit of 1000000 values"),
    ] {
        assert_is_in_doubt(worker(json!({ "http": { "url": url } })), limit);
    }
}

#[test]
fn a_model_that_floods_fails_its_step() {
    let reply = |key: &str, bytes| json!({ "choices": [{ key: { "content": "x".repeat(bytes) } }] });
    for (url, limit) in [
        (server("application/json", reply("message", (4 << 20) + 1).to_string(), None), "the limit of 4 MiB"),
        (server("application/json", many_small_maps(), None), "the limit of 1000000 values"),
        (server("application/json", "a ".repeat(30 << 20), None), "no reply in its provider's protocol"),
        (
            server("text/event-stream", String::new(), Some(format!("data: {}\n\n", reply("delta", 1 << 16)))),
            "the limit of 64 MiB",
        ),
    ] {
        let mut keys = worker(json!({ "prompt": "Go on." }));
        keys["models"] = json!({ "m": { "provider": "openai", "model": "m", "url": url } });
        assert_fails(keys, limit);
    }
}

#[test]
fn chat_refuses_a_line_with_no_end() {
    let sandbox =
        case(json!({ "models": { "m": { "provider": "openai", "model": "m", "url": "http://127.0.0.1:1" } } }));
    assert_names(&capped(&sandbox, "chat case.yaml </dev/zero").stderr, "a line must be shorter than 16 MiB");
}
