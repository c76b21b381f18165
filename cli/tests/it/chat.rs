//! `planwright chat`, through a pipe and on a terminal.

use std::{
    fs::File,
    io::{Read, Write},
    process::Stdio,
    sync::{Arc, Mutex},
};

use insta::assert_snapshot;
use rustix::pty::{self, OpenptFlags};
use serde_json::json;

use crate::{
    model::{Model, Reply},
    sandbox::{Process, Sandbox, eventually},
    say::{DESK, HOSTILE},
};

fn chat(model: &Model) -> String {
    format!("chat case.yaml --id c {}", model.flags())
}

#[test]
fn a_conversation_with_a_refusal_an_approval_and_a_failure() {
    let model = Model::scripted([
        Reply::text("I will look.").and_call("weather", json!({ "town": "Hull" })),
        Reply::text("It rains."),
        Reply::error(400, "not today"),
        Reply::call("pay", json!({ "sum": 500 })),
        Reply::text("I did not pay."),
        Reply::call("pay", json!({ "sum": 5 })),
        Reply::text("Paid."),
    ]);
    let sandbox = Sandbox::new(DESK);
    let typed = ["How is Hull?", "", "And Rye?", "Pay.", "too dear", "Pay less.", "y"];
    sandbox.run_typing(&chat(&model), &typed).exits(0);
    sandbox.run("chat case.yaml --id c").exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["pay"]);
    assert!(model.requests()[4].body.to_string().contains("too dear"));
}

#[test]
fn it_goes_on_with_what_was_open_and_with_the_same_agent() {
    let model = Model::scripted([Reply::call("pay", json!({ "sum": 5 })), Reply::text("Paid."), Reply::text("Bye.")]);
    let sandbox = Sandbox::new(DESK);
    sandbox.run_typing(&format!("{} --agent poet", chat(&model)), &["Pay."]).exits(3);
    sandbox.run_typing("chat case.yaml --id c", &["YES", "Thanks."]).exits(0);
    assert_snapshot!(sandbox.transcript());
    assert!(model.requests()[2].body["messages"][0].to_string().contains("Rhyme."));
}

#[test]
fn the_default_is_no() {
    let model = Model::scripted([Reply::call("pay", json!({})), Reply::text("Not paid.")]);
    let sandbox = Sandbox::new(DESK);
    let report = sandbox.run_typing(&format!("{} --json", chat(&model)), &["Pay.", ""]).exits(0).json();
    assert_eq!(report["messages"][0]["steps"][0]["error"]["kind"], "rejected");
    assert!(sandbox.lines("started").is_empty());
}

#[test]
fn approvers_give_their_names_and_a_wrong_one_leaves_the_request_waiting() {
    let model = Model::scripted([Reply::call("pay", json!({ "sum": 5 })), Reply::text("Paid.")]);
    let rule = r#"{ hold: 'action.capability == "pay"', approvers: [ada, ben, cy], quorum: 2, reason: it is money }"#;
    let sandbox = Sandbox::new(&format!("{DESK}policy: [{rule}]"));
    sandbox.run_typing(&chat(&model), &["Pay.", "ada", "y", "ada"]).exits(3);
    sandbox.run_typing("chat case.yaml --id c", &[""]).exits(3);
    assert!(sandbox.lines("started").is_empty());
    sandbox.run_typing("chat case.yaml --id c", &["cy", "y"]).exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["pay"]);
}

#[test]
fn a_task_is_shown_with_the_commands_that_answer_it() {
    let model = Model::scripted([Reply::call("weather", json!({ "town": "Hull" })), Reply::text("It rains.")]);
    let sandbox = Sandbox::new(&DESK.replace(r#"value: "rain in ${input.town}""#, "human: { ask: Look outside. }"));
    sandbox.run_typing(&chat(&model), &["How is Hull?"]).exits(3);
    sandbox.run(r#"settle c r1 --output '"rain"' --quiet"#).exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn what_cannot_be_a_conversation_is_refused_before_the_first_word() {
    let (sandbox, model) = (Sandbox::new(DESK), Model::scripted([Reply::call("pay", json!({}))]));
    sandbox.run("chat case.yaml").exits(2);
    sandbox.run(&format!("{} --agent nobody", chat(&model))).exits(2);
    sandbox.run_typing(&chat(&model), &["Pay."]).exits(3);
    sandbox.run("cancel c").exits(0);
    assert!(sandbox.run("chat case.yaml --id c").exits(2).stderr.contains("cancelled"));
}

#[test]
fn ctrl_c_lets_a_write_finish_and_the_answer_comes_later() {
    let model = Model::scripted([Reply::call("pay", json!({})), Reply::text("Paid.")]);
    let sandbox = Sandbox::new(&DESK.replace("irreversible", "write"));
    sandbox.write("pay.gate", "");
    let (stdin, mut keyboard) = std::io::pipe().unwrap();
    let process = sandbox.start_with(&chat(&model), |command| command.stdin(stdin));
    writeln!(keyboard, "Pay.").unwrap();
    eventually("pay starts", || !sandbox.lines("started").is_empty());
    process.wait_until_it_says("▸ pay");
    process.signal("INT");
    process.wait_until_it_says("Stopping");
    sandbox.release("pay");
    process.finish().exits(130);
    sandbox.run("chat case.yaml --id c").exits(0);
    assert_snapshot!(sandbox.transcript());
    assert_eq!(sandbox.lines("started"), ["pay"]);
}

#[test]
fn an_answer_that_another_process_brought_about_is_shown_at_the_next_prompt() {
    let model = Model::scripted([Reply::call("weather", json!({})), Reply::text("It has cleared up.")]);
    let sandbox = Sandbox::new(&DESK.replace(r#"value: "rain in ${input.town}""#, "wait: { event: sun }"));
    let (mut terminal, process) = Terminal::start(&sandbox, &chat(&model));
    terminal.type_in("Tell me when it is dry.\n");
    terminal.wait_for("planwright signal c sun --data JSON\r\n\r\n> ");
    sandbox.run("signal c sun").exits(0);
    terminal.type_in("\n");
    terminal.wait_for("It has cleared up.");
    process.signal("INT");
    process.finish().exits(130);
}

#[test]
fn on_a_terminal_what_was_typed_ahead_approves_nothing() {
    let model = Model::scripted([Reply::call("pay", json!({})), Reply::text("Not paid.")]);
    let sandbox = Sandbox::new(DESK);
    let (mut terminal, process) = Terminal::start(&sandbox, &chat(&model));
    terminal.type_in("Pay.\ny\ny");
    terminal.wait_for("Approve?");
    terminal.type_in("\n");
    terminal.wait_for("Not paid.");
    terminal.type_in("\u{4}");
    process.finish().exits(0);
    assert!(sandbox.lines("started").is_empty());
}

#[test]
fn on_a_terminal_text_is_streamed_once_and_harmless_wherever_it_is_cut() {
    let model = Model::scripted([Reply::chunks(HOSTILE.chars())]);
    let sandbox = Sandbox::new(DESK);
    let (mut terminal, process) = Terminal::start(&sandbox, &chat(&model));
    terminal.type_in("Hello.\n\u{4}");
    let shown = terminal.wait_for("To go on");
    process.finish().exits(0);
    assert_eq!(shown.matches("ab�]0;c�d�e�f�g").count(), 1, "{shown:?}");
    assert!(!shown.contains('\u{1b}'), "{shown:?}");
    assert_eq!(model.requests()[0].body["stream"], true);
}

/// The person's side of a pseudo-terminal. With no `TERM`, it is sent neither colours nor spinners.
struct Terminal {
    keyboard: File,
    shown: Arc<Mutex<Vec<u8>>>,
}

impl Terminal {
    fn start<'a>(sandbox: &'a Sandbox, arguments: &str) -> (Terminal, Process<'a>) {
        let keyboard = File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
        pty::grantpt(&keyboard).and_then(|()| pty::unlockpt(&keyboard)).unwrap();
        let name = pty::ptsname(&keyboard, Vec::new()).unwrap();
        let flags = rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
        let end = || Stdio::from(rustix::fs::open(&name, flags, rustix::fs::Mode::empty()).unwrap());
        let process = sandbox.start_with(arguments, |command| command.stdin(end()).stdout(end()).stderr(end()));

        let terminal = Terminal { keyboard, shown: Arc::default() };
        let (mut screen, shown) = (terminal.keyboard.try_clone().unwrap(), Arc::clone(&terminal.shown));
        std::thread::spawn(move || {
            let mut buffer = [0; 1024];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                shown.lock().unwrap().extend(&buffer[..length]);
            }
        });
        (terminal, process)
    }

    fn type_in(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// All that has been shown by the time that these words are.
    fn wait_for(&self, words: &str) -> String {
        let shown = || String::from_utf8_lossy(&self.shown.lock().unwrap()).into_owned();
        eventually(&format!("the terminal shows `{words}`"), || shown().contains(words));
        shown()
    }
}
